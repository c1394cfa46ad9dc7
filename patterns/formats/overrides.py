"""Whole-word patterns that override the other patterns, for formats that have no exceptions.

`levels` and `digits` have an item for each gap of `.word.`, so the gap after n letters is at index n + 1.
"""

from collections.abc import Container, Iterable, Sequence

from patterns.engine.pattern_table import Digits, PatternTable, compute_word_levels, iter_matches
from wordlists.core.text.spelling import parse_breaks, strip_breaks

MAX_DIGIT = 9


def find_wrong_gaps(levels: Sequence[int], gaps: Iterable[int], breaks: Container[int]) -> list[int]:
    """Return those `gaps` where the parity of `levels` disagrees with `breaks`."""
    return [gap for gap in gaps if levels[gap + 1] % 2 != (gap in breaks)]


def compute_override_digits(levels: Sequence[int], gaps: Iterable[int]) -> list[int]:
    """Return the lowest digits that invert `levels` at `gaps`, and 0 elsewhere. They may exceed MAX_DIGIT."""
    digits = [0] * len(levels)
    for gap in gaps:
        digits[gap + 1] = levels[gap + 1] + 1
    return digits


def build_whole_word_patterns(table: PatternTable, exceptions: Iterable[str]) -> PatternTable:
    """Return the changes to `table` that override its digits at the wrong gaps of `exceptions`."""
    table, changes = dict(table), PatternTable()
    for text in filter(None, exceptions):
        word, breaks = strip_breaks(text), parse_breaks(text)
        dotted = f".{word}."
        wrong_gaps = find_wrong_gaps(compute_word_levels(table, word), range(1, len(word)), breaks)
        for gap in wrong_gaps:
            changes |= _lower_nines(table, dotted, gap + 1)
            table |= changes
        levels = compute_word_levels(table, word)
        new_digits = compute_override_digits(levels, find_wrong_gaps(levels, wrong_gaps, breaks))
        if any(digits := tuple(map(max, new_digits, table.get(dotted, new_digits)))):
            table[dotted] = changes[dotted] = digits
    return changes


def _lower_nines(table: PatternTable, dotted: str, gap: int) -> PatternTable:
    """Return the changes that lower each 9 on `gap` of `dotted` to 7, since no digit overrides a 9.

    In other words such a 9 may have overridden an 8. A pattern that combines the two contexts restores it
    there.
    """
    changes: PatternTable = {}
    for start, end, old_digits in iter_matches(table, dotted, len(dotted)):
        letters, offset = dotted[start:end], gap - start
        if not start <= gap <= end or old_digits[offset] != MAX_DIGIT:
            continue
        changes[letters] = _replace_digit(changes.get(letters, old_digits), offset, MAX_DIGIT - 2)
        for prefix, suffix in _iter_overlaps_with_eights(table, letters[:offset], letters[offset:]):
            if not (dotted[:gap].endswith(prefix) and dotted[gap:].startswith(suffix)):
                context = prefix + suffix
                digits = changes.get(context) or table.get(context) or (0,) * (len(context) + 1)
                changes[context] = _replace_digit(digits, len(prefix), MAX_DIGIT)
    return changes


def _iter_overlaps_with_eights(table: PatternTable, prefix: str, suffix: str) -> Iterable[tuple[str, str]]:
    """Yield each combined context in which an 8 of `table` falls on the gap between `prefix` and `suffix`."""
    for letters, digits in table.items():
        for gap in (gap for gap, digit in enumerate(digits) if digit == MAX_DIGIT - 1):
            before, after = sorted([prefix, letters[:gap]], key=len), sorted([suffix, letters[gap:]], key=len)
            if before[1].endswith(before[0]) and after[1].startswith(after[0]):
                yield before[1], after[1]


def _replace_digit(digits: Digits, gap: int, digit: int) -> Digits:
    return (*digits[:gap], digit, *digits[gap + 1 :])
