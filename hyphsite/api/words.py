"""Searching, reading and exporting a list's words."""

from datetime import datetime
from itertools import chain
from operator import not_
from typing import Annotated, Any

from django.http import Http404, HttpResponseBase
from django.utils.translation import gettext as _
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from hyphsite.api.base import (
    ApiRequest,
    InputText,
    MarkedText,
    PageSize,
    RequestParameters,
    get_word_list_or_404,
    make_choice_schema,
    make_enum_schema,
)
from hyphsite.api.patterns import SetId, get_pattern_set_or_404
from hyphsite.errors import InputError
from patterns.models.rounds import get_round_revision
from wordlists.browse import query
from wordlists.browse.forms import MODE_LABELS, SearchForm
from wordlists.browse.search import search
from wordlists.browse.words import load_provenance
from wordlists.core.entries import Entry
from wordlists.core.text.breaks import BreakKind, has_kinds, parse_marked_text, to_plain_text
from wordlists.core.text.kinds import BREAK_FEATURES
from wordlists.core.text.spelling import compute_input_key
from wordlists.exporting.export_formats import EXPORT_FORMATS
from wordlists.exporting.exports import ListExport, resolve_revision
from wordlists.exporting.views import stream_export
from wordlists.models import STATUS_LABELS, WordList
from wordlists.store.words import compute_stamp

SEARCH_TIMEOUT_SECONDS = 20

router = Router(tags=["Words"])


class SearchFilters(RequestParameters):
    q: InputText = ""
    mode: Annotated[str, make_choice_schema(MODE_LABELS)] = "prefix"
    hyphenated: bool = Field(False, description="Match the word with its breaks.")
    ignore_accents: bool = False
    status: Annotated[str, make_choice_schema(["", *(status.name.lower() for status in STATUS_LABELS)])] = ""
    conflicts: bool = Field(False, description="Only words in conflict.")
    source: int | None = Field(None, description="A source's id.")
    kind: Annotated[str, make_choice_schema(["", *BREAK_FEATURES])] = Field(
        "", description="Only words with such a break."
    )

    def build_query(self, word_list: WordList) -> query.Query:
        """Return the query for these filters on `word_list`. Raise InputError if they are invalid."""
        form = SearchForm(word_list, self.model_dump())
        if not form.is_valid():
            messages = ((f"{name}:", *map(str, errors)) for name, errors in form.errors.items())
            raise InputError(" ".join(chain(*messages)))
        return form.query


class SearchIn(SearchFilters):
    by_ending: bool | None = Field(None, description="Sort from the last letter; the default for an ending.")
    after: InputText = Field("", description="The `next` of the previous page.")
    size: PageSize = 100


class ExportIn(SearchFilters):
    format: Annotated[str, make_choice_schema(EXPORT_FORMATS)] = "wlh"
    weights: bool = Field(False, description="Write patgen's weight digits.")
    credits: bool = Field(False, description="Send a zip that has CREDITS.txt too.")
    round: int | None = Field(None, description="The revision that this round trained on.")
    change: int | None = Field(None, description="The revision after this change set.")
    differing_from: SetId | None = Field(
        None,
        description="A pattern set's id, or `latest`: only the verified words that it breaks differently.",
    )


class BreakOut(Schema):
    gap: int = Field(description="As in `breaks`.", examples=[2])
    kind: Annotated[str, make_enum_schema("Kind", BreakKind)] = Field(examples=["prefix"])
    rank: int = Field(description="Among the breaks of its kind, from 1.", examples=[1])
    discouraged: bool = Field(examples=[False])
    lines: tuple[str, str] | None = Field(
        description="What it prints, if it changes the spelling.", examples=[None]
    )


class KindsOut(Schema):
    """Marked texts, which show the kinds of breaks."""

    marked: str = Field(examples=["an<bey"])
    breaks: list[BreakOut] = Field(description="Also those that `text` lacks.")
    rivals: list[str] = Field(examples=[[]])
    variants: list[str] = Field(examples=[[]])


class WordOut(Schema):
    word: str
    text: str = Field(description="With `-` at each break and `--` for a real hyphen.")
    breaks: list[int] = Field(description="How many characters of `word` stand before each break.")
    status: str
    frequency: int
    weight: int
    rivals: list[str] = Field(description="Hyphenations in conflict with `text`.")
    variants: list[str] = Field(description="All hyphenations of an ambiguous word.")
    stems: list[str] = Field(description="Its stems, if it was generated from a dictionary.")
    loanword: bool = Field(False, description="Present if a reviewer has marked it.", exclude_if=not_)
    stamp: str = Field(description="Send it as `seen` with a decision.")
    kinds: KindsOut | None = Field(None, description="Absent if all its breaks are plain.", exclude_if=not_)


class WordsOut(Schema):
    words: list[WordOut]
    next: str | None


class SourceOut(Schema):
    id: int
    name: str
    citation: str
    licence: str


class VersionOut(Schema):
    change: int
    kind: str
    author: str | None
    created: datetime
    note: str
    text: str | None = Field(description="Null if the change set removed the word.")
    status: str | None
    marked: MarkedText = ""


class ProvenanceOut(WordOut):
    source: SourceOut | None
    reviewer: str | None
    history: list[VersionOut] = Field(description="Newest first.")


def _serialise_entry(entry: Entry) -> dict[str, Any]:
    """Return the fields of `WordOut` for `entry`."""
    return {
        **{name: getattr(entry, name) for name in ("text", "breaks", "frequency", "weight", "stems")},
        "word": entry.spelling,
        "status": entry.status.name.lower(),
        "rivals": [conflict.text for conflict in entry.conflicting_hyphenations],
        "variants": list(map(to_plain_text, entry.variants)),
        "loanword": entry.is_loanword,
        "stamp": compute_stamp(entry),
        "kinds": _serialise_kinds(entry),
    }


def _serialise_kinds(entry: Entry) -> dict[str, Any] | None:
    """Return the fields of `KindsOut` for `entry`, or None if all its breaks are plain."""
    conflict_texts = [conflict.marked_text for conflict in entry.conflicting_hyphenations]
    if not any(map(has_kinds, [entry.marked, *conflict_texts, *entry.variants])):
        return None
    spelling, breaks = parse_marked_text(entry.marked_text)
    break_fields = [
        {name: getattr(break_, name) for name in ("gap", "kind", "rank", "discouraged")}
        | {"lines": break_.change and break_.change.apply_to(spelling)}
        for break_ in breaks
    ]
    return {
        "marked": entry.marked_text,
        "breaks": break_fields,
        "rivals": conflict_texts,
        "variants": entry.variants,
    }


@router.get("/projects/{project}/lists/{word_list}/words", response=WordsOut)
def search_words(
    request: ApiRequest, project: str, word_list: str, payload: Query[SearchIn]
) -> dict[str, Any]:
    """One page, in the language's order: from the first letter or, with `by_ending`, the last."""
    target_list = get_word_list_or_404(request, project, word_list)
    search_query = payload.build_query(target_list)
    page = search(
        target_list,
        search_query,
        by_ending=search_query.prefers_ending_order if payload.by_ending is None else payload.by_ending,
        after=compute_input_key(payload.after, target_list.project.language),
        size=payload.size,
        timeout=SEARCH_TIMEOUT_SECONDS,
    )
    if page.resume:
        raise HttpError(
            503, _("The search took over %d seconds. Export the words instead.") % SEARCH_TIMEOUT_SECONDS
        )
    return {
        "words": list(map(_serialise_entry, page.entries)),
        "next": page.entries[-1].key if page.more else None,
    }


@router.get("/projects/{project}/lists/{word_list}/words/{word}", response=ProvenanceOut)
def read_word(request: ApiRequest, project: str, word_list: str, word: str) -> dict[str, Any]:
    """A word, by its spelling in any case, with the source and history of its hyphenation."""
    target_list = get_word_list_or_404(request, project, word_list)
    provenance = load_provenance(target_list, compute_input_key(word, target_list.project.language))
    if not provenance.entry:
        raise Http404
    history = [
        {
            **{name: getattr(change, name) for name in ("kind", "created", "note")},
            "change": change.pk,
            "author": change.author and change.author.username,
            "text": after and after.text,
            "marked": after.marked if after else "",
            "status": after and after.status.name.lower(),
        }
        for change, (_before, after) in provenance.history
    ]
    reviewer = provenance.reviewer and provenance.reviewer.username
    return _serialise_entry(provenance.entry) | {
        "source": provenance.source,
        "reviewer": reviewer,
        "history": history,
    }


@router.get("/projects/{project}/lists/{word_list}/export")
def export_words(
    request: ApiRequest, project: str, word_list: str, payload: Query[ExportIn]
) -> HttpResponseBase:
    """The list, or the words that a search finds, as a file."""
    target_list = get_word_list_or_404(request, project, word_list)
    revision = resolve_revision(
        target_list.project, payload.change, get_round_revision(target_list.project, payload.round)
    )
    set_id = payload.differing_from
    export = ListExport(
        target_list,
        payload.format,
        payload.build_query(target_list),
        revision=revision,
        weights=payload.weights,
        differing_from=None
        if set_id is None
        else get_pattern_set_or_404(request, project, set_id).get_hyphenator(),
    )
    return stream_export(export, with_credits=payload.credits)
