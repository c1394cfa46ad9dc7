"""Streaming an export, and the pages that update a user's own file."""

from itertools import chain
from typing import Any

import msgspec
from django import forms
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from hyphsite.jobs.tasks import get_task_name
from wordlists.exporting.exports import ListExport
from wordlists.exporting.tasks import write_into_upload
from wordlists.exporting.write_back_report import WriteBackReport
from wordlists.exporting.write_back_settings import READ_OPTION_NAMES, iter_write_back_options
from wordlists.importing.forms import build_option_field
from wordlists.models import Project, Role, Upload, WordList
from wordlists.projects.web import (
    ProjectRequest,
    build_download_headers,
    build_download_response,
    require_role,
    start_job,
)


def stream_export(export: ListExport, *, with_credits: bool) -> StreamingHttpResponse:
    """Return `export` as a download, zipped with its credits if `with_credits` is true.

    Raise `InputError` if it has no words.
    """
    chunks = export.iter_archive_chunks() if with_credits else export.iter_chunks()
    # Buffer the chunks up to the first word, so that an error can still be shown as a message.
    initial_chunks = []
    for chunk in chunks:
        initial_chunks.append(chunk)
        if export.word_count:
            break
    else:
        raise InputError(gettext("There is nothing to export.") + " " + export.summary)
    content_type = "application/zip" if with_credits else "text/plain; charset=utf-8"
    filename = export.filename + ".zip" * with_credits
    return StreamingHttpResponse(
        chain(initial_chunks, chunks), content_type, headers=build_download_headers(filename)
    )


class WriteBackForm(forms.Form):
    """The file to update, and the write-back options."""

    read_option_names = READ_OPTION_NAMES

    file = forms.FileField(
        label=_("Your file"), help_text=_("A .wlh, .wl, wortliste, Paratext, CSV or TSV file.")
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields |= {
            name: build_option_field(option, default) for name, option, default in iter_write_back_options()
        }


@require_role(Role.LINGUIST)
def write_back(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Show the write-back form or, for a valid POST, store the file and start the job."""
    form = WriteBackForm(request.POST, request.FILES) if request.method == "POST" else WriteBackForm()
    if not form.is_valid():
        return render(request, "exporting/write_back.html", {"word_list": word_list, "form": form})
    option_values = {name: value for name, value in form.cleaned_data.items() if value}
    file = option_values.pop("file")
    upload = Upload.create_from_bytes(project, file.name, file.read())
    params = {"list_id": word_list.pk, "upload_id": upload.pk, "option_values": option_values}
    return start_job(request, write_into_upload, params, gettext("Updating %(name)s") % {"name": upload.name})


@require_role(Role.LINGUIST)
def written_back(request: ProjectRequest, project: Project, word_list: WordList, number: int) -> HttpResponse:
    """Show the report of a write-back, or download its result, which is the upload `number`."""
    # Serve only a file that a write-back job produced. Other uploads are restricted to maintainers.
    job = get_object_or_404(
        Job, scope=project.scope, task_name=get_task_name(write_into_upload), result__file=number
    )
    file = get_object_or_404(Upload, pk=number, project=project)
    if "download" in request.GET:
        return build_download_response(file.name, file.data)
    report = msgspec.convert(job.result["report"], WriteBackReport)
    return render(
        request, "exporting/written_back.html", {"word_list": word_list, "file": file, "report": report}
    )
