"""Rounds and pattern sets: retraining, exporting and hyphenating."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import File, Form, Router, Schema, Status
from ninja.files import UploadedFile
from pydantic import Field

from hyphsite.api.base import (
    ApiRequest,
    InputText,
    RequestParameters,
    StrictInput,
    get_project_or_404,
    make_choice_schema,
)
from hyphsite.api.projects import JobOut
from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from patterns.documents.hyphenation import hyphenate_upload
from patterns.formats.reader import MAX_BYTES
from patterns.formats.writer import FORMATS
from patterns.loop.status import serialise_round
from patterns.loop.tasks import start_round
from patterns.models import PatternSet, Round
from patterns.training import base_file, pattern_sets
from patterns.training.freshness import assess_freshness, reject_stale_set
from wordlists.core.text.normalisation import parse_spelling
from wordlists.core.text.spelling_changes import insert_breaks_and_changes
from wordlists.formats.options import AmbiguousInputError
from wordlists.models import Role
from wordlists.projects.web import build_download_response

router = Router(tags=["Patterns"])

MAX_WORD_COUNT = 10_000

SetId = int | Literal["latest"]


@router.post("/projects/{project}/retrain", response={202: JobOut})
def retrain(request: ApiRequest, project: str, from_scratch: bool = False) -> Status[Job]:
    """Starts a round, or returns the active one. The job's result has its number as `run`.

    With `from_scratch`, it does not continue from the previous round.
    """
    maintained_project = get_project_or_404(request, project, Role.MAINTAINER)
    return Status(202, start_round(maintained_project, request.user, from_scratch=from_scratch))


@router.get("/projects/{project}/rounds/{int:number}", response=dict[str, Any])
def read_round(request: ApiRequest, project: str, number: int) -> dict[str, Any]:
    """What `hyphsite retrain --json` prints, with the id of the round's pattern set and its notes."""
    round_ = get_object_or_404(Round, project=get_project_or_404(request, project), number=number)
    return serialise_round(round_) | {"pattern_set": round_.pattern_set_id, "notes": round_.notes}


class SetOut(Schema):
    id: int
    name: str
    size: int
    left: int
    right: int
    created: datetime
    round: int | None = Field(validation_alias="round_number")
    release: str | None = Field(validation_alias="release_name")
    for_libhyphen: int | None = Field(
        validation_alias="for_libhyphen_id", description="The set that its `dic` and `oxt` exports hold."
    )
    better: int | None = Field(
        validation_alias="better_id", description="The set of its better breaks alone."
    )


class HyphenateIn(StrictInput):
    words: list[InputText] = Field(
        max_length=MAX_WORD_COUNT,
        description="Spellings: `-` is a real hyphen.",
        examples=[["sestra", "koleno"]],
    )


class ChangeOut(Schema):
    """If the line ends here, the letters from `start` up to `end` become `before`, a hyphen, and `after`."""

    start: int
    end: int
    before: str
    after: str


class HyphenatedOut(Schema):
    word: str = Field(description="As it was sent.")
    text: str | None = None
    breaks: list[int] | None = None
    changes: list[ChangeOut] | None = Field(None, description="The breaks that change the spelling.")
    refused: str | None = Field(None, description="Why the word was rejected.")


def get_pattern_set_or_404(request: ApiRequest, project: str, set_id: SetId) -> PatternSet:
    """Return the pattern set `set_id` of `project`.

    "latest" is the current set. Raise InputError if the project has none.
    """
    target_project = get_project_or_404(request, project)
    if set_id != "latest":
        return get_object_or_404(target_project.pattern_sets, pk=set_id)
    if current := base_file.get_current_set(target_project):
        return current
    raise InputError(_("The project has had no round yet. Retrain, or name a pattern set by its id."))


def _serve_export(
    request: ApiRequest, project: str, set_id: SetId, export: Callable[[PatternSet], tuple[str, bytes]]
) -> HttpResponse:
    """Return the file that `export` makes of the set `set_id`, with any reasons why it is stale in a header.

    Raise InputError if `set_id` is "latest", and that set is too stale to export.
    """
    pattern_set = get_pattern_set_or_404(request, project, set_id)
    freshness = assess_freshness(pattern_set)
    if set_id == "latest":
        reject_stale_set(pattern_set, freshness.export_blockers)
    response = build_download_response(*export(pattern_set))
    if freshness.reasons:
        response["Hyphsite-Stale"] = ", ".join(freshness.reasons)
    return response


@router.get("/projects/{project}/patterns", response=list[SetOut])
def list_pattern_sets(request: ApiRequest, project: str) -> Any:
    """Newest first: those of rounds and releases, and imported ones."""
    project_sets = pattern_sets.query_pattern_sets(get_project_or_404(request, project))
    return project_sets.annotate(round_number=F("round__number"), release_name=F("release__name"))


@router.get("/projects/{project}/patterns/{set_id}/export/{format}")
def export_patterns(
    request: ApiRequest, project: str, set_id: SetId, format: Annotated[str, make_choice_schema(FORMATS)]
) -> HttpResponse:
    """`latest` is the last round's set. A release's files are sent as they were released."""
    return _serve_export(request, project, set_id, partial(pattern_sets.export_set, format=format))


@router.post("/projects/{project}/patterns/{set_id}/hyphenate", response=list[HyphenatedOut])
def hyphenate(request: ApiRequest, project: str, set_id: SetId, payload: HyphenateIn) -> list[dict[str, Any]]:
    """One result for each word, in order."""
    pattern_set = get_pattern_set_or_404(request, project, set_id)
    spellings, result_by_word = {}, dict[str, dict[str, Any]]()
    for word in payload.words:
        try:
            spellings[word] = parse_spelling(word, pattern_set.project.language)
        except InputError as error:
            result_by_word[word] = {"refused": str(error)}
    hyphenations = pattern_set.compute_hyphenations(list(spellings.values()))
    for (word, spelling), (breaks, changes) in zip(spellings.items(), hyphenations, strict=True):
        text = insert_breaks_and_changes(spelling, breaks, changes)
        result_by_word[word] = {
            "text": text,
            "breaks": breaks,
            "changes": [change._asdict() for change in changes],
        }
    return [{"word": word, **result_by_word[word]} for word in payload.words]


class DocumentIn(RequestParameters):
    language: InputText = Field(
        "", max_length=50, description="The language mark of the text to hyphenate, if not the project's."
    )


@router.post("/projects/{project}/patterns/{set_id}/hyphenate-document")
def hyphenate_document(
    request: ApiRequest, project: str, set_id: SetId, file: File[UploadedFile], payload: Form[DocumentIn]
) -> HttpResponse:
    """The HTML, EPUB, `.docx` or `.odt` file with soft hyphens, and no other change. It is not stored."""
    pattern_set = get_pattern_set_or_404(request, project, set_id)
    try:
        document = hyphenate_upload(pattern_set, file.read(), file.name or "", payload.language)
    except AmbiguousInputError as error:
        raise InputError(error.format_for_api()) from None
    return build_download_response(*document)


@router.get("/projects/{project}/patterns/{set_id}/patch")
def export_patch(request: ApiRequest, project: str, set_id: SetId) -> HttpResponse:
    """The unified diff from the base file, as imported, to this set's file. Empty if they are the same."""
    return _serve_export(request, project, set_id, base_file.export_diff)


class PatternFileIn(RequestParameters):
    keep: bool = Field(True, description="Make it the base file, which every later round patches.")
    encoding: InputText = Field("utf-8", max_length=40)
    citation: InputText = Field("", max_length=1000)
    licence: InputText = Field("", max_length=200)


class ImportedOut(Schema):
    id: int
    notes: list[str]


@router.post("/projects/{project}/import-patterns", response=ImportedOut)
def import_pattern_file(
    request: ApiRequest, project: str, file: File[list[UploadedFile]], payload: Form[PatternFileIn]
) -> dict[str, Any]:
    """A `.pat`, `.tex` or `.dic` file. Any further `file` is one that the first reads by `\\input`."""
    target_project = get_project_or_404(request, project, Role.MAINTAINER)
    data_by_name = {upload.name or "": upload.read(MAX_BYTES + 1) for upload in file}
    name, credit = file[0].name or "", payload.model_dump(exclude={"keep"})
    pattern_set, notes = pattern_sets.import_patterns(
        target_project, data_by_name[name], name, load_included=data_by_name.get, **credit
    )
    if payload.keep:
        notes += base_file.set_base_file(pattern_set)
    return {"id": pattern_set.pk, "notes": notes}


class EditIn(StrictInput):
    write: list[InputText] = Field(
        [], description="Patterns and exceptions to add or change.", examples=[["a2b"]]
    )
    remove: list[InputText] = Field([], examples=[[]])
    note: InputText = Field("", max_length=1000, examples=[""])
    preview: bool = Field(False, description="Only report what would change.", examples=[True])


class EditOut(Schema):
    change: int | None = Field(description="The change set, unless this is a preview.")
    better: int
    worse: int
    changed: int = Field(description="Words that are not verified.")
    examples: dict[str, list[tuple[str, str]]] = Field(description="Of each kind: old and new hyphenations.")


@router.post("/projects/{project}/edit-patterns", response=EditOut)
def edit_patterns(request: ApiRequest, project: str, payload: EditIn) -> dict[str, Any]:
    """Edits the base file manually. The next round includes the edit."""
    from patterns.lab.edit_preview import compute_edit_preview

    target_project = get_project_or_404(request, project, Role.MAINTAINER)
    base_set = base_file.require_base_file_set(target_project)
    edit_texts = " ".join(payload.write), " ".join(payload.remove)
    file = base_file.load_current_file(base_set)
    effect = compute_edit_preview(base_set, file, base_file.parse_manual_edit(file, *edit_texts))
    groups = {"better": effect.fixed, "worse": effect.broken}
    examples = {name: [(row.before, row.after) for row in group.rows] for name, group in groups.items()}
    change_id = None
    if not payload.preview:
        change_id = base_file.save_edit(target_project, request.user, *edit_texts, payload.note).pk
    return {
        "change": change_id,
        **{name: group.total for name, group in groups.items()},
        "changed": effect.changed_count,
        "examples": examples | {"changed": effect.examples},
    }
