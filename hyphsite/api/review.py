"""Routes for reading the review queues and submitting decisions."""

from operator import not_
from typing import Any

from ninja import Query, Router, Schema
from pydantic import ConfigDict, Field

from hyphsite.api.base import (
    ApiRequest,
    InputText,
    MarkedText,
    PageSize,
    RequestParameters,
    StrictInput,
    get_project_or_404,
    get_word_list_or_404,
)
from patterns.loop.progress import load_progress
from wordlists.models import Queue, Role
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import MAX_DECISION_COUNT, save_decisions
from wordlists.review.items.queries import count_open_items, find_open_items

router = Router(tags=["Review"])


class QueueIn(RequestParameters):
    offset: int = Field(0, ge=0, le=10**9)
    size: PageSize = 100


class DisputeOut(Schema):
    word: str = Field(validation_alias="key", examples=["sestra"])
    text: str = Field(description="The listed hyphenation.", examples=["ses-tra"])
    proposal: str = Field(examples=["se-stra"])
    alternative: str = Field(
        "",
        description="What the patterns give, or what the base file gave before a patch. Omitted if empty.",
        exclude_if=not_,
    )
    marked: MarkedText = ""
    marked_proposal: MarkedText = ""
    blind: bool = Field(
        validation_alias="is_blind",
        description="`text` and `proposal` are from two sets, in random order. Decide with `readings`.",
    )
    doubt: float | None
    frequency: int
    stamp: str = Field(description="Send it as `seen` with a decision.", examples=["s3ff10fdc0a0c"])


class QueueOut(Schema):
    count: int
    words: list[DisputeOut]


class NextIn(RequestParameters):
    size: PageSize = 10


class NextWordOut(DisputeOut):
    reason: str = Field(
        description="The queue that the word is from or resembles; or `check`, for a random sample.",
        examples=["unsure"],
    )


class EstimateOut(Schema):
    """Fractions of all the words. `low` and `high` are a 95% interval."""

    checks: int = Field(description="The number of random samples that it is based on.", examples=[120])
    wrong: float = Field(examples=[0.06])
    low: float = Field(examples=[0.03])
    high: float = Field(examples=[0.12])
    in_text: float | None = Field(
        description="The same fraction, weighted by word frequency.", examples=[0.015]
    )


class ProgressOut(Schema):
    estimate: EstimateOut | None = Field(description="Of the words that are still wrong.")
    decisions: int = Field(
        validation_alias="decision_count",
        description="The number of recent decisions, up to 100.",
        examples=[100],
    )
    corrections: int = Field(
        validation_alias="correction_count",
        description="The corrections among those decisions.",
        examples=[4],
    )
    pays: bool = Field(
        validation_alias="is_productive", description="Whether review still finds enough errors to continue."
    )


class NextOut(Schema):
    count: int
    words: list[NextWordOut]
    progress: ProgressOut


class DecisionIn(StrictInput):
    word: InputText = Field(description="Its spelling, in any case.")
    verdict: Verdict = Verdict.BREAKS
    readings: list[InputText] = Field(
        [], max_length=10, description="One for `breaks`, more for `ambiguous`."
    )
    seen: InputText = Field(
        "", description="The word's `stamp`. If the word has changed since, it is skipped."
    )
    edges: bool = Field(False, description="The gaps beside the first and last letter were judged too.")
    kinds: bool = Field(False, description="Make the breaks plain if a hyphenation has no sign of a kind.")
    loanword: bool | None = Field(
        None, description="Mark it as a loanword, or remove the mark. By default the mark stays as it is."
    )


class DecisionsIn(StrictInput):
    # With `add`, the example works in any project that has a training list.
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"decisions": [{"word": "sestra", "readings": ["se-stra"]}], "add": True}]
        }
    )

    decisions: list[DecisionIn] = Field(min_length=1, max_length=MAX_DECISION_COUNT)
    word_list: InputText = Field(
        "", description="A list to write to, besides every training list with the word."
    )
    add: bool = Field(False, description="Add words that no list has.")
    note: InputText = ""
    token: InputText = Field(
        "", description="A request that repeats a token does nothing, and reports the first."
    )


class OutcomeOut(Schema):
    change: int | None = Field(validation_alias="change.pk", default=None)
    saved: list[str] = Field(examples=[["sestra"]])
    waiting: list[str] = Field(description="For a second person's decision.", examples=[[]])
    discussed: list[str] = Field(
        description="Left for a maintainer, since a colleague disagrees.", examples=[[]]
    )
    stale: list[str] = Field(description="Changed since `seen`.", examples=[[]])
    message: str = Field(examples=["Saved: sestra."])


@router.get("/projects/{project}/queues", response=dict[str, int])
def count_queues(request: ApiRequest, project: str) -> dict[str, int]:
    return count_open_items(get_project_or_404(request, project))


@router.get("/projects/{project}/queues/{queue}", response=QueueOut)
def read_queue(request: ApiRequest, project: str, queue: Queue, payload: Query[QueueIn]) -> dict[str, Any]:
    """Most doubtful first. Reading a queue does not reserve its words."""
    review_items = find_open_items(get_project_or_404(request, project), queue)
    return {
        "count": review_items.count(),
        "words": review_items[payload.offset : payload.offset + payload.size],
    }


@router.get("/projects/{project}/next", response=NextOut)
def next_words(request: ApiRequest, project: str, payload: Query[NextIn]) -> dict[str, Any]:
    """The undecided words with the highest priority. Every saved decision updates it, without a round."""
    from patterns.loop.stream import refresh_stream

    target_project = get_project_or_404(request, project)
    refresh_stream(target_project, payload.size, second_looks=False)
    voted_keys = target_project.votes.pending().filter(submission__author=request.user).values("key")
    words = list(find_open_items(target_project, Queue.NEXT).exclude(key__in=voted_keys)[: payload.size])
    return {"count": len(words), "words": words, "progress": load_progress(target_project)}


@router.post("/projects/{project}/decisions", response=OutcomeOut, summary="Decide", url_name="decide")
def submit_decisions(request: ApiRequest, project: str, payload: DecisionsIn) -> Any:
    """One change set. If any decision is invalid, all are rejected."""
    target_project = get_project_or_404(request, project, Role.LINGUIST)
    return save_decisions(
        target_project,
        request.user,
        [
            Decision(
                decision.word,
                decision.verdict,
                tuple(decision.readings),
                decision.seen,
                decision.edges,
                kinds=decision.kinds,
                loanword=decision.loanword,
            )
            for decision in payload.decisions
        ],
        word_list=get_word_list_or_404(request, project, payload.word_list) if payload.word_list else None,
        token=payload.token,
        note=payload.note,
        add=payload.add,
    )
