"""The import jobs. The browser, the API and the command each store the file and the report differently."""

import re
from functools import partial
from pathlib import Path

import msgspec
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.forms import require_valid
from hyphsite.jobs import Json
from wordlists.formats.archives import Sidecars
from wordlists.formats.decoding import strip_compression_suffix
from wordlists.formats.input_files import read_input_file
from wordlists.formats.options import AmbiguousInputError
from wordlists.importing.forms import ImportForm
from wordlists.importing.imports import run_import
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.report import ImportReport
from wordlists.models import PendingImport, Upload, WordList
from wordlists.projects.lists import split_list_path


@jobs.task("importing.import_pending", queue_name="short")
def import_pending(import_id: int, answers: dict[str, str], author_id: int, publish: bool) -> Json:
    """Preview the `PendingImport` `import_id` or, with `publish`, import it. The browser starts this job.

    `answers` are the raw values of `ImportForm`. An `InputError` is stored and shown on the preview page,
    where the options can be changed.
    """
    pending = PendingImport.objects.defer("rejected_text").get(pk=import_id)
    upload, author = pending.upload, User.objects.get(pk=author_id)
    result = {"url": reverse("import_preview", args=[upload.project.slug, pending.pk])}
    # A preview that finishes after the import must not overwrite the import's report.
    unfinished_import = PendingImport.objects.filter(pk=import_id, done=False)

    def build_result(word_list: WordList, file: ParsedFile, report: ImportReport) -> Json:
        preview_data = {
            "first": [msgspec.structs.asdict(word) for word in file.preview_words],
            "columns": file.columns,
            "list": word_list.slug,
            "list_name": word_list.name,
        }
        rejected_text = "".join(
            f"line {line.line}: {line.text} {line.reason}\n" for line in file.stats.rejected_lines
        )
        field_values = {
            "preview_data": preview_data,
            "report": msgspec.to_builtins(report),
            "rejected_text": rejected_text,
        }
        if not unfinished_import.update(answers=answers, done=publish, **field_values):
            raise InputError(_("This file has been imported already."))
        return result

    if pending.done:
        return result
    try:
        form = ImportForm(upload.project, upload.name, data=answers)
        require_valid(form)
        run_import(
            (upload.project.slug, form.get_list_name()),
            upload.name,
            lambda: upload.data,
            form.get_option_values(),
            author,
            preview=not publish,
            sidecars=Sidecars(pending.affixes.data if pending.affixes else b""),
            build_result=build_result,
        )
    except InputError as error:
        preview_data: Json = {"error": str(error)}
        if isinstance(error, AmbiguousInputError):
            preview_data |= {"option": error.option, "file_option": error.file_option}
            preview_data["answers"] = list(error.choices.items())
        unfinished_import.update(answers=answers, preview_data=preview_data, report=None, rejected_text="")
    else:
        if publish:
            upload.chunks.all().delete()
            Upload.objects.filter(pk=pending.affixes_id or 0).delete()
    return result


@jobs.task("importing.import_upload", queue_name="short")
def import_upload(
    upload_id: int, list_path: str, option_values: Json, author_id: int, affixes_id: int | None = None
) -> Json:
    """Import the upload `upload_id` into `list_path` (PROJECT/LIST) for the API.

    The uploads are deleted even on failure.
    """
    upload, author = Upload.objects.get(pk=upload_id), User.objects.get(pk=author_id)
    affixes = Upload.objects.filter(pk=affixes_id or 0).first()

    def build_result(word_list: WordList, _file: ParsedFile, report: ImportReport) -> Json:
        return {"list": word_list.slug, "message": report.summary, **msgspec.to_builtins(report)}

    try:
        return run_import(
            split_list_path(list_path),
            upload.name,
            lambda: upload.data,
            option_values,
            author,
            preview=option_values["preview"],
            sidecars=Sidecars(affixes.data if affixes else b""),
            build_result=build_result,
        )
    except AmbiguousInputError as error:
        raise InputError(error.format_for_api()) from None
    finally:
        Upload.objects.filter(pk__in=[upload_id, affixes_id or 0]).delete()


@jobs.task("importing.import_path", queue_name="short")
def import_path(list_path: str, path: str, option_values: Json, affixes: str = "") -> Json:
    """Import the file at `path` into `list_path` (PROJECT/LIST) for the command.

    Sidecars are read from the same directory. Run it only in the calling process, because a worker may have
    no access to the file.
    """

    def build_result(_list: WordList, file: ParsedFile, report: ImportReport) -> Json:
        rejected_lines = [f"{line.line}: {line.text} {line.reason}" for line in file.stats.rejected_lines]
        return {"message": report.summary, "refusals": rejected_lines, **msgspec.to_builtins(report)}

    file = Path(path)
    base_path, is_uppercase = re.subn(r"\.DIC$", "", strip_compression_suffix(path).removesuffix(".dic"))
    sidecar_paths = [
        Path(affixes or base_path + (".AFF" if is_uppercase else ".aff")),
        Path(f"{path}.credits.txt"),
    ]
    affix_data, credits = (
        sidecar_path.read_bytes() if sidecar_path.exists() else b"" for sidecar_path in sidecar_paths
    )
    sidecars = Sidecars(affix_data, credits)
    return run_import(
        split_list_path(list_path),
        file.name,
        partial(read_input_file, file),
        option_values,
        sidecars=sidecars,
        build_result=build_result,
    )
