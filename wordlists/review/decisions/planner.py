"""Determining each decision's result: saved, waiting for a second reviewer, sent to the discussion, or stale.

docs/development/review.md has the same rules as a table.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import F
from django.utils.translation import gettext as _
from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.entries import Entry, Status
from wordlists.models import AUDIT_SAMPLE, Project, Queue, Role, Submission
from wordlists.models.review import ACTIVE_VOTE
from wordlists.review.decisions.verdicts import (
    Decision,
    DecisionResult,
    Verdict,
    apply_decision,
    format_vote,
    is_contradiction,
    parse_vote,
)
from wordlists.review.items.lifecycle import UNDECIDED
from wordlists.store.words import WordInLists, compute_stamp


class VoteSummary(NamedTuple):
    """The fields of an active `Vote` that planning needs."""

    pk: int
    reading: str
    author: int
    is_pending: bool
    sheet: str
    is_loanword: bool


@dataclass
class WordReview:
    """The review state of one word."""

    item_ids: dict[str, int] = field(default_factory=dict)  # of the undecided items, by queue
    votes: list[VoteSummary] = field(default_factory=list)  # the active votes, oldest first
    proposal: str = ""  # from one of its items, preferably the stream's
    alternative: str = ""  # from the same item
    is_audit_sample: bool = False
    is_blind: bool = False  # one of its undecided items is

    @property
    def is_discussed(self) -> bool:
        return Queue.DISCUSSION in self.item_ids

    @property
    def pending_votes(self) -> list[VoteSummary]:
        return [vote for vote in self.votes if vote.is_pending]


ReviewsByKey = defaultdict[str, WordReview]


def load_reviews(project: Project, keys: Collection[str]) -> ReviewsByKey:
    """Return the review state of each of `keys`. A word with no item or vote has an empty one."""
    reviews: ReviewsByKey = defaultdict(WordReview)
    items = project.review_items.filter(UNDECIDED, key__in=keys).order_by(
        F("position").asc(nulls_first=True), "pk"
    )
    for key, reason, pk, proposal, alternative, position, is_blind in items.values_list(
        "key", "reason", "pk", "proposal", "alternative", "position", "is_blind"
    ):
        review = reviews[key]
        review.is_blind |= is_blind
        review.item_ids[reason], review.is_audit_sample = pk, reason == AUDIT_SAMPLE
        review.proposal, review.alternative = proposal, alternative
        if position is not None:
            review.item_ids[Queue.NEXT] = pk
    votes = project.votes.filter(key__in=keys).annotate(is_active=ACTIVE_VOTE).order_by("key", "pk")
    fields = "pk", "reading", "submission__author", "is_pending", "submission__sheet", "is_loanword"
    for key, is_active, *vote in votes.values_list("key", "is_active", *fields):
        if is_active:  # As a filter, it would let PostgreSQL choose the index of all the project's votes.
            reviews[key].votes.append(VoteSummary._make(vote))
    return reviews


class PlannedDecision(NamedTuple):
    """The entry that a decision would produce, and whether it can be saved now."""

    word: WordInLists
    new_entry: Entry
    result: DecisionResult
    agrees: bool | None = None  # with a colleague's independent decision, if there is one


class DecisionPlanner:
    """Plans the decisions of one submission."""

    def __init__(self, submission: Submission) -> None:
        self.submission, self.project, self.author_id = submission, submission.project, submission.author_id

    @cached_property
    def is_maintainer(self) -> bool:
        return self.project.get_role(self.submission.author) == Role.MAINTAINER

    def plan_decision(self, word: WordInLists, decision: Decision, review: WordReview) -> PlannedDecision:
        """Return the new entry and the result of `decision` on `word`, without saving anything."""
        if review.is_blind:
            decision = _adapt_to_blind_item(decision)
        new_entry = apply_decision(word.entry, decision, self.project, self.author_id)
        result, agrees = self._determine_result(word.entry, new_entry, decision, review)
        if result == DecisionResult.SAVED and decision.loanword is None:
            new_entry = _apply_pending_loanword_mark(new_entry, review)
        return PlannedDecision(word, new_entry, result, agrees)

    def _determine_result(
        self, entry: Entry, new_entry: Entry, decision: Decision, review: WordReview
    ) -> tuple[DecisionResult, bool | None]:
        """Return the result of `decision`, and whether it agrees with a colleague's pending vote.

        The second value is None if there is no such vote.
        """
        uploaded_hyphenation = self._find_previous_upload(review)
        if uploaded_hyphenation == format_vote(new_entry) and not self._is_queued_for_author(review):
            return DecisionResult.REPEATED, None
        # A sheet keeps the stamps of its download, also after its own rows have changed the entries.
        corrects_sheet = entry.reviewer == self.author_id and _is_decided_as(entry, uploaded_hyphenation)
        overturns = self._contradicts_colleague(entry, new_entry, review)
        if decision.seen not in ("", compute_stamp(entry)) and not corrects_sheet:
            if overturns:
                return DecisionResult.DISCUSSED, None
            if _is_decided_as(entry, format_vote(new_entry)) and entry.is_loanword == new_entry.is_loanword:
                return DecisionResult.DISCUSSED if review.is_discussed else DecisionResult.ALREADY, None
            # A new prediction does not make a typed hyphenation stale.
            if entry.status > Status.PREDICTED or (decision.verdict, decision.readings) == (Verdict.KEEP, ()):
                return DecisionResult.STALE, None
        # Whoever filled in another queue's sheet has not seen the discussion.
        if review.is_discussed and self.submission.sheet not in ("", Queue.DISCUSSION):
            return DecisionResult.DISCUSSED, None
        if review.is_discussed or overturns:
            return DecisionResult.SAVED if self.is_maintainer else DecisionResult.DISCUSSED, None
        if first_votes := [vote for vote in review.pending_votes if vote.author != self.author_id]:
            agrees = first_votes[-1].reading == format_vote(new_entry)
            return DecisionResult.SAVED if agrees else DecisionResult.DISCUSSED, agrees
        needs_second_review = self.project.double_review and not self._is_decided_by_colleague(entry)
        return DecisionResult.WAITING if needs_second_review else DecisionResult.SAVED, None

    def _is_decided_by_colleague(self, entry: Entry) -> bool:
        return entry.status >= Status.REVIEWED and entry.reviewer not in (0, self.author_id)

    def _contradicts_colleague(self, entry: Entry, new_entry: Entry, review: WordReview) -> bool:
        """Return whether `new_entry` contradicts a colleague's decision that `entry` reflects.

        An entry records only its last reviewer, so the votes are checked for others who decided the same.
        """
        if entry.status < Status.REVIEWED or not is_contradiction(new_entry, entry):
            return False
        latest_by_author = {
            vote.author: vote.reading for vote in review.votes if vote.author != self.author_id
        }
        voted_entries = (
            parse_vote(entry, hyphenation, self.project) for hyphenation in latest_by_author.values()
        )
        return self._is_decided_by_colleague(entry) or any(
            is_contradiction(new_entry, voted_entry) and not is_contradiction(entry, voted_entry)
            for voted_entry in voted_entries
        )

    def _find_previous_upload(self, review: WordReview) -> str | None:
        """Return the hyphenation that the author last uploaded for the word.

        Return None if there is none, or if this submission is not an upload.
        """
        own_uploads = [vote.reading for vote in review.votes if vote.sheet and vote.author == self.author_id]
        return own_uploads[-1] if own_uploads and self.submission.sheet else None

    def _is_queued_for_author(self, review: WordReview) -> bool:
        """Return whether the sheet's queue has the word and needs the author's decision on it."""
        if review.is_discussed:
            return self.submission.sheet == Queue.DISCUSSION and self.is_maintainer
        has_voted = any(vote.author == self.author_id for vote in review.pending_votes)
        return self.submission.sheet in review.item_ids and not has_voted


def _adapt_to_blind_item(decision: Decision) -> Decision:
    """Return `decision` as it applies to a blind item, which shows no listed hyphenation and no kinds.

    Raise InputError if it keeps a hyphenation without naming it.
    """
    if decision.verdict != Verdict.KEEP:
        return replace(decision, kinds=False)
    if not decision.readings:
        message = _("“%(word)s” is in a blind sample, so it has nothing to keep. Give its hyphenation.")
        raise InputError(message % {"word": decision.word})
    return replace(decision, verdict=Verdict.BREAKS, kinds=False)


def _apply_pending_loanword_mark(entry: Entry, review: WordReview) -> Entry:
    """Return `entry` with the loanword mark that a pending vote for the same hyphenation has changed.

    The second reviewer does not see the first decision, so only the hyphenations have to agree.
    """
    marks = {vote.is_loanword for vote in review.pending_votes if vote.reading == format_vote(entry)}
    return replace(entry, is_loanword=not entry.is_loanword) if marks - {entry.is_loanword} else entry


def _is_decided_as(entry: Entry, hyphenation: str | None) -> bool:
    return (
        entry.status >= Status.REVIEWED
        and format_vote(entry) == hyphenation
        and not entry.conflicting_hyphenations
    )
