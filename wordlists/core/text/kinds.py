"""Compares and combines the kinds of breaks in two marked texts of one word.

A plain break does not conflict with a kind, since most lists cannot mark any. So `an-bey` and `an<bey` agree,
and they combine to `an<bey`. But `an=bey` and `an<bey` conflict.
"""

from collections.abc import Sequence

from wordlists.core.text.breaks import (
    Break,
    format_marked_text,
    has_kinds,
    make_spelling_change,
    parse_marked_text,
    to_plain_text,
    with_plain_breaks,
)
from wordlists.core.text.spelling import is_inner_gap, parse_breaks
from wordlists.core.text.spelling_changes import SpellingChange, strip_spelling_changes

BreakSignature = tuple[int | Break, ...]
BREAK_FEATURES = ("prefix", "suffix", "joint", "ranked", "discouraged", "change")  # for search filters


def _parse_lower_case_breaks(marked: str) -> list[Break]:
    # İ would become two characters.
    return parse_marked_text(marked.replace("İ", "i").lower())[1]


def compute_signature(marked: str) -> BreakSignature:
    """Return a value that is equal for texts of a word that differ only in case.

    For a plain text it is its breaks.
    """
    return tuple(_parse_lower_case_breaks(marked)) if has_kinds(marked) else parse_breaks(marked)


def find_differing_gaps(first: str, second: str) -> set[int]:
    """Return the gaps where the marked texts `first` and `second` differ in anything but case."""
    return {
        break_.gap for break_ in set(_parse_lower_case_breaks(first)) ^ set(_parse_lower_case_breaks(second))
    }


def find_kind_conflicts(first: str, second: str) -> set[int]:
    """Return the gaps where breaks of `first` and `second` have conflicting marks or spelling changes."""
    first_breaks, second_breaks = (
        {break_.gap: break_ for break_ in _parse_lower_case_breaks(marked)} for marked in (first, second)
    )
    return {
        gap
        for gap in first_breaks.keys() & second_breaks.keys()
        if _has_kind_conflict(first_breaks[gap], second_breaks[gap])
    }


def _has_kind_conflict(first: Break, second: Break) -> bool:
    if (
        first.change
        and second.change
        and _count_added_letters(first.change) != _count_added_letters(second.change)
    ):
        return True
    return first.marks != second.marks and "-" not in (first.marks, second.marks)


def _count_added_letters(change: SpellingChange) -> int:
    """Return how many letters `change` adds, regardless of how much of the word is in the braces."""
    return len(change.before + change.after) - (change.end - change.start)


def has_break_with_feature(marked: str, feature: str) -> bool:
    """Return whether a break of `marked` has `feature`, which is one of BREAK_FEATURES."""
    return any(_has_feature(break_, feature) for break_ in parse_marked_text(marked)[1])


def _has_feature(break_: Break, feature: str) -> bool:
    flags = {"ranked": break_.rank > 1, "discouraged": break_.discouraged, "change": bool(break_.change)}
    return flags.get(feature, break_.kind == feature)


def transfer_to_spelling(marked: str, spelling: str) -> str:
    """Return the breaks of `marked` on `spelling`, which may differ in case or in its real hyphens."""
    old_spelling, breaks = parse_marked_text(marked)
    if old_spelling == spelling:
        return marked
    letter_indices = [index for index, letter in enumerate(spelling) if letter != "-"] + [len(spelling)]

    def map_gap(gap: int) -> int:
        return letter_indices[gap - old_spelling.count("-", 0, gap)]

    new_breaks = []
    for gap, marks, change in breaks:
        if change:
            start = map_gap(change.start)
            old = spelling[start : start + change.end - change.start]
            change = make_spelling_change(start, old, *_match_case(spelling, start, change))
            new_breaks.append(Break(change.gap, marks, change))
        elif is_inner_gap(spelling, map_gap(gap)):
            new_breaks.append(Break(map_gap(gap), marks))
    return format_marked_text(spelling, new_breaks)


def _match_case(spelling: str, start: int, change: SpellingChange) -> tuple[str, str]:
    if spelling.isupper():
        return change.before.upper(), change.after.upper()
    is_capital = spelling[start : start + 1].isupper()
    return change.before.capitalize() if is_capital else change.before.lower(), change.after.lower()


def merge_kinds(marked: str, other: str) -> str:
    """Return `marked`, with the kinds of `other` at the gaps where `marked` has no kind.

    Its plain text stays the same.
    """
    if not has_kinds(other):
        return marked
    spelling, own_breaks = parse_marked_text(marked)
    breaks = {break_.gap: break_ for break_ in own_breaks}
    other_breaks = parse_marked_text(transfer_to_spelling(other, spelling))[1]
    # The break of `Zu-cker` is an alternative to the one in `Zu{ck/k-k}er`, though it is in another gap.
    unshared_gaps = breaks.keys() - {break_.gap for break_ in other_breaks}
    for new in (break_ for break_ in other_breaks if unshared_gaps.isdisjoint(break_.span)):
        old = breaks.get(new.gap)
        adds_kind = old == new._replace(marks="-") and not new.discouraged
        if adds_kind or not (new.is_in_text or any(_has_overlap(new, break_) for break_ in breaks.values())):
            breaks[new.gap] = new
    return format_marked_text(spelling, breaks.values())


def _has_overlap(break_: Break, other: Break) -> bool:
    (start, end), (other_start, other_end) = break_.span, other.span
    return break_.gap == other.gap or (start < other_end and other_start < end)


def intersect_breaks(texts: Sequence[str]) -> str:
    """Return the breaks that all `texts` have, in the first one's spelling.

    A break whose kinds differ becomes plain.
    """
    spelling, first_breaks = parse_marked_text(texts[0])
    breaks = {break_.gap: break_ for break_ in first_breaks}
    for text in texts[1:]:
        other_breaks = {
            break_.gap: break_ for break_ in parse_marked_text(transfer_to_spelling(text, spelling))[1]
        }
        breaks = {
            gap: break_ if break_ == other_breaks[gap] else Break(gap)
            for gap, break_ in breaks.items()
            if gap in other_breaks
            and (break_ == other_breaks[gap] or (break_.is_in_text and other_breaks[gap].is_in_text))
        }
    return format_marked_text(spelling, breaks.values())


def inherit_kinds(listed: str, new: str) -> str:
    """Return the marked text `new`. If it has no kind, its unchanged gaps inherit those of `listed`.

    A spelling change does not count as a kind: `Zu{ck/k-k}er-hut` keeps the joint of `Zucker=hut`.
    """
    if not has_kinds(listed):
        return new
    spelling, breaks = parse_marked_text(new)
    if any(break_.marks != "-" for break_ in breaks):
        return new
    if any(break_.change for break_ in breaks):
        return merge_kinds(new, strip_spelling_changes(listed))
    return transfer_to_spelling(with_plain_breaks(listed, parse_breaks(new)), spelling)


def restore_unseen_kinds(marked: str, listed: str, shown: str) -> str:
    """Return `marked`, which a reviewer chose on seeing `shown`, with the other kinds of `listed`.

    The gaps at which `shown` has a kind count as judged, and take nothing from `listed`.
    """
    if not has_kinds(listed):
        return marked
    judged_gaps = find_differing_gaps(shown, to_plain_text(shown))
    return merge_kinds(marked, strip_kinds_at(listed, judged_gaps))


def strip_kinds_at(marked: str, gaps: set[int]) -> str:
    """Return `marked` with each of `gaps` reduced to what the plain text has there."""
    spelling, breaks = parse_marked_text(marked)
    remaining_breaks = (break_ for break_ in breaks if break_.is_in_text or break_.gap not in gaps)
    return format_marked_text(
        spelling, (Break(break_.gap) if break_.gap in gaps else break_ for break_ in remaining_breaks)
    )
