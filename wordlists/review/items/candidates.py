"""Candidates: the words that a round or a refresh of the stream selects for review."""

from typing import NamedTuple

from wordlists.core.entries import Status
from wordlists.core.text.spelling import insert_breaks, parse_breaks
from wordlists.models import AUDIT_SAMPLE, Queue, ReviewItem
from wordlists.review.items.lifecycle import build_item
from wordlists.store.words import WordInLists

SCORED_REASONS = (Queue.CHANGED, Queue.BAD, Queue.MISSED, Queue.SUSPECTS, Queue.UNSURE)  # by the model


class Candidate(NamedTuple):
    """A word that is selected for review. The fields are those of `ReviewItem`."""

    key: str
    reason: str
    proposal: tuple[int, ...]  # the breaks
    priority: float  # ignored for the reasons in `GAIN_FACTORS`
    doubt: float | None = None
    gap: int = 0
    text: str = ""  # the hyphenation that was scored, if the candidate is valid only for those breaks
    alternative: tuple[int, ...] | None = None  # the breaks

    @classmethod
    def from_item(cls, item: ReviewItem) -> "Candidate":
        """Return the candidate that selects the stored `item`."""
        proposal = parse_breaks(item.proposal)
        alternative = parse_breaks(item.alternative) if item.alternative else None
        return cls(item.key, item.reason, proposal, item.priority, item.doubt, item.gap, "", alternative)


def build_candidate_item(candidate: Candidate, word: WordInLists | None) -> ReviewItem | None:
    """Return the unsaved item for `candidate`, or None if its `word` is not eligible for it now.

    A word in conflict has its own item, and a decided word is eligible only for a second look.
    """
    if not word or (candidate.text and word.entry.breaks != parse_breaks(candidate.text)):
        return None
    entry = word.entry
    if candidate.reason == Queue.SECOND_LOOK:
        is_eligible = entry.status == Status.REVIEWED and not entry.variants
    else:
        is_eligible = (Status.PREDICTED if candidate.text else Status.BARE) <= entry.status < Status.REVIEWED
    if not is_eligible or (entry.conflicting_hyphenations and candidate.reason != AUDIT_SAMPLE):
        return None
    proposal = insert_breaks(entry.spelling, candidate.proposal)
    alternative = (
        "" if candidate.alternative is None else insert_breaks(entry.spelling, candidate.alternative)
    )
    return build_item(
        candidate.reason, word, proposal, candidate.priority, candidate.doubt, candidate.gap, alternative
    )
