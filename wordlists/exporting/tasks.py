"""The write-back job that the browser starts."""

import msgspec
from django.db import transaction
from django.urls import reverse

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from wordlists import store
from wordlists.exporting.write_back import write_back
from wordlists.exporting.write_back_settings import WriteBackSettings
from wordlists.formats.options import AmbiguousInputError, ReadOptions
from wordlists.models import Upload, WordList


@jobs.task("exporting.write_into_upload", queue_name="short")
def write_into_upload(list_id: int, upload_id: int, option_values: Json) -> Json:
    """Write the changes of the list `list_id` into the upload `upload_id`.

    A new `Upload` of the result replaces it. `option_values` has fields of `ReadOptions` and
    `WriteBackSettings`.
    """
    word_list, upload = WordList.objects.get(pk=list_id), Upload.objects.get(pk=upload_id)
    project = word_list.project
    options = msgspec.convert(option_values, ReadOptions)
    settings = msgspec.convert(option_values, WriteBackSettings)
    try:
        data, report = write_back(
            word_list, store.get_latest_revision(project), upload.data, upload.name, options, settings
        )
    except AmbiguousInputError as error:
        raise InputError(error.format_for_page(WriteBackSettings)) from None
    output_upload = Upload.create_from_bytes(project, upload.name, data)
    url = reverse("written_back", args=[project.slug, word_list.slug, output_upload.pk])
    result = {
        "url": url,
        "message": report.summary,
        "file": output_upload.pk,
        "report": msgspec.to_builtins(report),
    }
    with transaction.atomic():
        upload.delete()
        jobs.confirm_commit(result)
    return result
