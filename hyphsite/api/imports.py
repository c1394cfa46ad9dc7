"""Routes that take a file: importing it in a job, and writing a list's changes into it."""

from typing import Annotated, Any

import msgspec
from django.http import HttpResponse
from django.utils.translation import gettext as _
from ninja import File, Form, Router, Status, UploadedFile
from ninja.errors import HttpError
from pydantic import BeforeValidator, Field, ValidationInfo, WithJsonSchema, create_model, model_validator

from hyphsite import jobs
from hyphsite.api.base import (
    ApiRequest,
    InputText,
    RequestParameters,
    get_project_or_404,
    get_word_list_or_404,
    make_choice_schema,
)
from hyphsite.api.projects import JobOut
from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from wordlists import store
from wordlists.exporting.write_back import write_back
from wordlists.exporting.write_back_settings import WriteBackSettings, iter_write_back_options
from wordlists.formats.options import AmbiguousInputError, OptionSpec, ReadOptions
from wordlists.importing.settings import iter_import_options
from wordlists.importing.tasks import import_upload
from wordlists.models import Role, Upload
from wordlists.projects.lists import find_or_build_list
from wordlists.projects.web import build_download_response, check_role

MAX_ACTIVE_JOB_COUNT = 20

router = Router(tags=["Words"])


# The reference page fills its form from the schema, and would send `true` for a boolean with no default.
OptionalBool = Annotated[
    bool | None,
    BeforeValidator(lambda value: None if value == "" else value),
    WithJsonSchema({"type": "string", "enum": ["", "true", "false"]}),
]


def _build_field(option: OptionSpec, default: Any) -> tuple[Any, Any]:
    """Return the pydantic type and field for `option`."""
    description = f"{option.label}. {option.help}".strip()
    if option.choices:
        choices = make_choice_schema([*([] if default else [""]), *option.choices])
        return Annotated[str, choices], Field(default, description=description)
    if default is None:
        return OptionalBool, Field("", validate_default=True, description=description)
    if isinstance(default, bool):
        return bool, Field(default, description=description)
    if isinstance(default, int):
        return int, Field(default, ge=1, le=option.limit, description=description)
    return InputText, Field(default, max_length=option.limit, description=description)


class ImportParameters(RequestParameters):
    @model_validator(mode="before")
    @classmethod
    def restore_unknown_fields(cls, known_fields: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        """Also drop an empty `affixes`: a form sends a file that was not chosen as an empty string."""
        fields: dict[str, Any] = super().restore_unknown_fields(known_fields, info)  # type: ignore[operator]
        if not (info.context or {})["request"].POST.get("affixes"):
            fields.pop("affixes", None)
        return fields


_IMPORT_FIELDS: dict[str, Any] = {
    name: _build_field(option, default) for name, option, default in iter_import_options()
}
ImportIn: Any = create_model(
    "ImportIn",
    __base__=ImportParameters,
    preview=(bool, Field(False, description="Report what would happen, and change nothing.")),
    **_IMPORT_FIELDS,
)


@router.post("/projects/{project}/lists/{word_list}/import", response={202: JobOut})
def import_words(
    request: ApiRequest,
    project: str,
    word_list: str,
    file: File[UploadedFile],
    payload: Form[ImportIn],
    affixes: File[UploadedFile] = None,  # type: ignore[assignment]
) -> Status[Job]:
    """Creates the list if it is missing. The job's result is the report.

    `affixes` is for the .aff file of a Hunspell dictionary.
    """
    target_project = get_project_or_404(request, project, Role.MAINTAINER)
    list_path = f"{target_project.slug}/{word_list}"
    # Reject an invalid name or use before queueing.
    find_or_build_list(target_project.slug, word_list, payload.use)
    if Job.objects.active().filter(user=request.user).count() >= MAX_ACTIVE_JOB_COUNT:
        raise HttpError(429, _("You have %d unfinished jobs. Wait for one to end.") % MAX_ACTIVE_JOB_COUNT)
    upload = Upload.create_from_bytes(target_project, file.name or "", file.read())
    affixes_upload = affixes and Upload.create_from_bytes(target_project, affixes.name or "", affixes.read())
    params = {
        "upload_id": upload.pk,
        "list_path": list_path,
        "option_values": payload.model_dump(mode="json"),
        "author_id": request.user.pk,
        "affixes_id": affixes_upload.pk if affixes_upload else None,
    }
    title = (_("Reading %(name)s") if payload.preview else _("Importing %(name)s")) % {"name": upload.name}
    return Status(
        202, jobs.enqueue(import_upload, params, title=title, scope=target_project.scope, user=request.user)
    )


_WRITE_BACK_FIELDS: dict[str, Any] = {
    name: _build_field(option, default) for name, option, default in iter_write_back_options()
}
IntoIn: Any = create_model("IntoIn", __base__=RequestParameters, **_WRITE_BACK_FIELDS)


@router.post("/projects/{project}/lists/{word_list}/export/into")
def export_into(
    request: ApiRequest, project: str, word_list: str, file: File[UploadedFile], payload: Form[IntoIn]
) -> HttpResponse:
    """Your own file, with only the lines of changed words rewritten.

    The header `Hyphsite-Report` counts the changed, added and removed lines, and the words not written.
    """
    target_list = get_word_list_or_404(request, project, word_list)
    check_role(target_list.project.get_role(request.user), Role.LINGUIST)
    values, name = payload.model_dump(), file.name or ""
    options, settings = msgspec.convert(values, ReadOptions), msgspec.convert(values, WriteBackSettings)
    try:
        data, report = write_back(
            target_list, store.get_latest_revision(target_list.project), file.read(), name, options, settings
        )
    except AmbiguousInputError as error:
        raise InputError(error.format_for_api()) from None
    counts = {"changed": report.changed, "added": report.added, "removed": report.removed}
    skipped_counts = {reason: words.count for reason, words in report.left.items()}
    response = build_download_response(name, data)
    response["Hyphsite-Report"] = msgspec.json.encode(counts | {"not_written": skipped_counts}).decode()
    return response
