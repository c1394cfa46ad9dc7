"""The decisions that a reviewer can make on a word, their effect on its entry, and their results."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct
from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.entries import Entry, Status, clear_conflicts, with_marked, with_variants
from wordlists.core.text.breaks import extract_spelling, to_plain_text
from wordlists.core.text.kinds import inherit_kinds, merge_kinds, transfer_to_spelling
from wordlists.core.text.normalisation import parse_hyphenation
from wordlists.core.text.spelling import parse_breaks
from wordlists.models import ChangeSet, Project, Submission
from wordlists.store.words import compute_stamp


class Verdict(StrEnum):
    """The type of a decision."""

    KEEP = "keep"
    BREAKS = "breaks"
    AMBIGUOUS = "ambiguous"
    NOT_A_WORD = "not_a_word"


class Decision(Struct, frozen=True):
    """A reviewer's decision on one word. The field names are JSON keys in the desk's requests and in jobs."""

    word: str  # its key or spelling
    verdict: Verdict
    readings: tuple[str, ...] = ()  # the typed hyphenations; for KEEP, optionally the one that was shown
    seen: str = ""  # the stamp of the entry that was shown; if empty, a later change is not detected
    edges: bool = False  # the reviewer also judged the gaps beside the first and last letter
    offered: str = ""  # the proposal that was shown; the stream may have a newer one by now
    kinds: bool = False  # `readings` specify every kind, so a `-` is always a plain break
    loanword: bool | None = None  # sets or removes the mark; None leaves it unchanged
    shown: str = ""  # the hyphenation that the reviewer was asked to confirm or correct
    is_proofread: bool = False  # the word was on a proofreading page, which selects by frequency alone


def split_typed_words(text: str) -> list[str]:
    """Return the distinct words of `text`, split at whitespace, commas and semicolons.

    Raise InputError if none.
    """
    if words := re.findall(r"[^\s,;]+", text):
        return list(dict.fromkeys(words))
    raise InputError(_("Type a word."))


def parse_decision(word: str, text: str, seen_stamp: str, *, kinds: bool = False) -> Decision:
    """Return the decision for the hyphenations in `text`. Several of them make `word` ambiguous."""
    hyphenations = tuple(split_typed_words(text))
    return Decision(
        word, Verdict.AMBIGUOUS if hyphenations[1:] else Verdict.BREAKS, hyphenations, seen_stamp, kinds=kinds
    )


def _parse_hyphenations(entry: Entry, decision: Decision, project: Project) -> list[str]:
    """Return the sorted marked texts of `decision`.

    They are in the spelling of `entry`, unless their case distinguishes them.
    """
    joints = project.marks_kinds
    parsed = [
        parse_hyphenation(text, entry.spelling, project.language, joints=joints) for text in decision.readings
    ]
    if not decision.kinds:
        parsed = [inherit_kinds(entry.marked, text) for text in parsed]
    respelled = {transfer_to_spelling(text, entry.spelling) for text in parsed}
    hyphenations = (
        set(parsed) if len(respelled) > 1 and len(set(map(extract_spelling, parsed))) > 1 else respelled
    )
    return sort_hyphenations(hyphenations)


def sort_hyphenations(hyphenations: Iterable[str]) -> list[str]:
    """Return the marked texts `hyphenations` in the order in which an ambiguous word stores them."""
    return sorted(hyphenations, key=lambda marked: (parse_breaks(to_plain_text(marked)), marked))


def apply_decision(entry: Entry, decision: Decision, project: Project, reviewer: int) -> Entry:
    """Return `entry` as `decision` changes it. Raise InputError if the decision is invalid for the entry."""
    hyphenations = _parse_hyphenations(entry, decision, project)
    # Keeping what was shown must not keep an exclusion or a second hyphenation that was added since.
    is_outdated = (
        decision.verdict == Verdict.KEEP and hyphenations and decision.seen not in ("", compute_stamp(entry))
    )
    new_entry, status = _apply_verdict(
        entry, Verdict.BREAKS if is_outdated else decision.verdict, hyphenations
    )
    if new_entry.hyphenation.find_conflicting_gaps(entry.hyphenation):
        # The breaks are attributed to the source of the conflicting hyphenation that had them, if any.
        source = next(
            (
                conflict.source
                for conflict in entry.conflicting_hyphenations
                if not conflict.find_conflicting_gaps(new_entry.hyphenation)
            ),
            entry.source,
        )
        new_entry = replace(new_entry, source=source, other_sources=tuple(entry.sources))
    left_margin, right_margin = (
        (1, 1)
        if decision.edges
        else (min(entry.left_margin, project.left), min(entry.right_margin, project.right))
    )
    is_loanword = entry.is_loanword if decision.loanword is None else decision.loanword
    return replace(
        clear_conflicts(new_entry),
        status=status,
        reviewer=reviewer,
        left_margin=left_margin,
        right_margin=right_margin,
        is_loanword=is_loanword and status == Status.REVIEWED,
    )


def _apply_verdict(entry: Entry, verdict: Verdict, hyphenations: list[str]) -> tuple[Entry, Status]:
    message_params = {"word": entry.spelling}
    if verdict == Verdict.NOT_A_WORD:
        return entry, Status.EXCLUDED
    if verdict == Verdict.AMBIGUOUS:
        if len(hyphenations) < 2:
            raise InputError(
                _("To be ambiguous, “%(word)s” needs two different hyphenations.") % message_params
            )
        return with_variants(entry, hyphenations), Status.REVIEWED
    if verdict == Verdict.KEEP and hyphenations in ([], [entry.marked_text]):
        if entry.status == Status.BARE:
            raise InputError(
                _("“%(word)s” has no breaks to keep. Type it with its hyphens.") % message_params
            )
        return entry, max(entry.status, Status.REVIEWED)
    if len(hyphenations) != 1:
        raise InputError(_("Give one hyphenation of “%(word)s”, with its hyphens.") % message_params)
    return replace(with_marked(entry, hyphenations[0]), variants=()), Status.REVIEWED


def format_vote(entry: Entry) -> str:
    """Return `entry` as a `Vote.reading`: its space-separated hyphenations, or "" if it is excluded."""
    return "" if entry.status == Status.EXCLUDED else " ".join(entry.variants) or entry.marked_text


def parse_vote(entry: Entry, hyphenation: str, project: Project) -> Entry:
    """Return the entry that a vote's `hyphenation` represents for the word of `entry`."""
    texts = tuple(hyphenation.split())
    if not texts:
        return replace(entry, status=Status.EXCLUDED)
    variants = texts if len(texts) > 1 else ()
    return Entry.from_text(
        entry.key,
        texts[0],
        Status.REVIEWED,
        left_margin=project.left,
        right_margin=project.right,
        variants=variants,
    )


def is_contradiction(new: Entry, old: Entry) -> bool:
    """Return whether `new` contradicts `old`. Adding a break or a kind that `old` left unknown does not."""
    if old.variants or new.variants or Status.EXCLUDED in (old.status, new.status):
        return format_vote(new) != format_vote(old)
    drops_a_kind = merge_kinds(new.marked_text, old.marked) != new.marked_text
    return drops_a_kind or bool(new.hyphenation.find_conflicting_gaps(old.hyphenation))


class DecisionResult(StrEnum):
    """What happened to one decision. docs/development/review.md has the rules."""

    SAVED = "saved"
    ALREADY = "already"  # the word was decided the same way in the meantime
    WAITING = "waiting"
    DISCUSSED = "discussed"
    STALE = "stale"
    REPEATED = "repeated"  # a row that its author has uploaded before


RESULT_MESSAGES = {
    DecisionResult.SAVED: gettext_lazy("Saved: %(words)s."),
    DecisionResult.ALREADY: gettext_lazy("Already decided the same way: %(words)s."),
    DecisionResult.WAITING: gettext_lazy("Waiting for a second person’s decision: %(words)s."),
    DecisionResult.DISCUSSED: gettext_lazy("In the discussion, for a maintainer to resolve: %(words)s."),
    DecisionResult.STALE: gettext_lazy(
        "Not saved, since it changed while you were looking: %(words)s. Have another look."
    ),
    DecisionResult.REPEATED: gettext_lazy("The same as in your earlier upload: %(words)s."),
}
MAX_LISTED_KEY_COUNT = 3


@dataclass(frozen=True)
class DecisionOutcome:
    """The results of a saved submission, as lists of keys and as a message for its author."""

    submission: Submission

    @property
    def change(self) -> ChangeSet | None:
        return self.submission.change

    def _filter_keys(self, *results: DecisionResult) -> list[str]:
        return [key for key, result in self.submission.results.items() if result in results]

    @property
    def saved(self) -> list[str]:
        return self._filter_keys(DecisionResult.SAVED, DecisionResult.ALREADY)

    @property
    def waiting(self) -> list[str]:
        return self._filter_keys(DecisionResult.WAITING)

    @property
    def discussed(self) -> list[str]:
        return self._filter_keys(DecisionResult.DISCUSSED)

    @property
    def stale(self) -> list[str]:
        return self._filter_keys(DecisionResult.STALE)

    @property
    def is_all_written(self) -> bool:
        return len(self._filter_keys(DecisionResult.SAVED)) == len(self.submission.results)

    @property
    def message(self) -> str:
        return " ".join(
            template % {"words": format_keys(keys)}
            for result, template in RESULT_MESSAGES.items()
            if (keys := self._filter_keys(result))
        )


def format_keys(keys: list[str]) -> str:
    """Return the first MAX_LISTED_KEY_COUNT of `keys`, and the count of the others, for a message."""
    listed_keys = ", ".join(keys[:MAX_LISTED_KEY_COUNT])
    if len(keys) <= MAX_LISTED_KEY_COUNT:
        return listed_keys
    return _("%(words)s and %(count)s more") % {
        "words": listed_keys,
        "count": intcomma(len(keys) - MAX_LISTED_KEY_COUNT),
    }
