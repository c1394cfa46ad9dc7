"""The import pages: upload, preview and report."""

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from wordlists.formats.options import FORMATS
from wordlists.importing.forms import AffixesForm, ImportForm, WordsForm
from wordlists.importing.report import OUTCOME_LABELS, ImportReport
from wordlists.importing.tasks import import_pending
from wordlists.models import PendingImport, Project, Role, Upload
from wordlists.projects.web import ProjectRequest, build_download_response, require_role, start_job

# Pages say "rejected". The JSON key and the command's output are public, and remain "refused".
PREVIEW_OUTCOME_LABELS = OUTCOME_LABELS | {"refused": gettext_lazy("rejected")}


@require_role(Role.MAINTAINER)
def upload(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the upload form or, for a valid POST, store the file and start its preview."""
    if request.method != "POST":
        words_form, form = WordsForm(), ImportForm(project, initial={"into": request.GET.get("list")})
    else:
        words_form = WordsForm(request.POST, request.FILES)
        name, data = words_form.read_upload() if words_form.is_valid() else ("", b"")
        form = ImportForm(project, name, data=request.POST)
        if words_form.is_valid() and form.is_valid():
            affixes = words_form.cleaned_data["affixes"]
            pending = PendingImport.objects.create(
                upload=Upload.create_from_bytes(project, name, data),
                affixes=affixes and Upload.create_from_bytes(project, affixes.name, affixes.read()),
                answers=form.get_raw_values(),
            )
            return _start_import_job(request, pending, form, publish=False)
    return render(request, "importing/upload.html", {"words_form": words_form, "form": form})


@require_role(Role.MAINTAINER)
def preview(request: ProjectRequest, project: Project, import_id: int) -> HttpResponse:
    """Show the preview or report of `import_id`. A valid POST starts the import, or a new preview."""
    pending = get_object_or_404(
        PendingImport.objects.defer("rejected_text"), pk=import_id, upload__project=project
    )
    data = request.POST.dict() or pending.answers
    if "answer" in data:  # a button that sets one option
        option, _equals, value = data["answer"].partition("=")
        data[option] = value
    form = ImportForm(project, pending.upload.name, data=data)
    affixes_form = AffixesForm(request.POST, request.FILES) if "with_affixes" in data else AffixesForm()
    if request.method == "POST" and not pending.done and form.is_valid() and not affixes_form.errors:
        if affixes_form.is_bound:
            file = affixes_form.cleaned_data["affixes"]
            pending.affixes = Upload.create_from_bytes(project, file.name, file.read())
            pending.save(update_fields=["affixes"])
        # Import only with the options that were previewed. Changed options start a new preview.
        is_previewed = pending.report is not None and form.get_raw_values() == pending.answers
        return _start_import_job(request, pending, form, publish=is_previewed and "import" in request.POST)
    context = {
        "pending": pending,
        "form": form,
        "affixes_form": affixes_form,
        "file_name": pending.upload.name or _("pasted text"),
    }
    if pending.report:
        report = msgspec.convert(pending.report, ImportReport)
        outcomes = [
            (name, label, report.counts[name], report.examples[name])
            for name, label in PREVIEW_OUTCOME_LABELS.items()
        ]
        context |= {"report": report, "outcomes": outcomes, "format_label": FORMATS[report.format]}
    return render(request, "importing/preview.html", context)


@require_role(Role.MAINTAINER)
def rejected_lines(request: ProjectRequest, project: Project, import_id: int) -> HttpResponse:
    """Download the rejected lines of `import_id` as a text file."""
    pending = get_object_or_404(PendingImport, pk=import_id, upload__project=project)
    return build_download_response("refused-lines.txt", pending.rejected_text, "text/plain; charset=utf-8")


def _start_import_job(
    request: ProjectRequest, pending: PendingImport, form: ImportForm, *, publish: bool
) -> HttpResponse:
    title = _("Importing %(name)s") if publish else _("Reading %(name)s")
    params = {
        "import_id": pending.pk,
        "answers": form.get_raw_values(),
        "author_id": request.user.pk,
        "publish": publish,
    }
    return start_job(
        request, import_pending, params, title % {"name": pending.upload.name or _("pasted text")}
    )
