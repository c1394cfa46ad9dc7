"""A pattern as letters and a digit for each gap, and a set of patterns as a table of the two.

    pattern   .ba2n
    letters     .   b   a   n
    digits    0   0   0   2   0

This is the only parsed form of a pattern apart from the arrays of `notation`, and `iter_matches` is the only
implementation of TeX's matching apart from `automaton`. The module imports neither numpy nor numba.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

Digits = tuple[int, ...]
PatternTable = dict[str, Digits]
Value = TypeVar("Value")

# Not `\d`: the digits of other scripts are letters to TeX and libhyphen.
_DIGIT = re.compile("[0-9]")
_LETTER = re.compile("[^0-9]")


def split_pattern(pattern: str) -> tuple[str, Digits]:
    """Return the letters and digits of `pattern`: `a1b` gives `ab` and (0, 1, 0).

    Of two digits on one gap the last is used, as in libhyphen.
    """
    return _DIGIT.sub("", pattern), tuple(int(run[-1:] or 0) for run in _LETTER.split(pattern))


def join_pattern(letters: str, digits: Digits) -> str:
    """Return the pattern with `letters` and `digits`: `ab` and (0, 1, 0) give `a1b`."""
    return "".join(f"{digit or ''}{letter}" for digit, letter in zip(digits, [*letters, ""], strict=True))


def parse_pattern_table(patterns: Iterable[str]) -> PatternTable:
    """Return `patterns` as a table.

    Patterns with equal letters are merged, with the highest digit on each gap.
    """
    table: PatternTable = {}
    for pattern in patterns:
        letters, digits = split_pattern(pattern)
        if any(digits):
            table[letters] = tuple(map(max, digits, table.get(letters, digits)))
    return table


def format_pattern_table(table: PatternTable) -> tuple[str, ...]:
    """Return the patterns of `table` that have a digit, in code-point order of their letters."""
    return tuple(join_pattern(letters, digits) for letters, digits in sorted(table.items()) if any(digits))


def iter_matches(table: Mapping[str, Value], text: str, max_length: int) -> Iterator[tuple[int, int, Value]]:
    """Yield `(start, end, value)` for each key `text[start:end]` of `table`, by `start` and then by `end`.

    Keys longer than `max_length` are not looked up.
    """
    for start in range(len(text)):
        for end in range(start + 1, min(start + max_length, len(text)) + 1):
            if (value := table.get(text[start:end])) is not None:
                yield start, end, value


def compute_word_levels(table: PatternTable, word: str) -> list[int]:
    """Return the highest digit that `table` puts on each gap of `.word.`."""
    dotted = f".{word}."
    levels = [0] * (len(dotted) + 1)
    for start, end, digits in iter_matches(table, dotted, len(dotted)):
        levels[start : end + 1] = map(max, levels[start : end + 1], digits)
    return levels


def compute_suffix_digits(table: PatternTable, letters: str, min_start: int = 0) -> Digits:
    """Return the highest digit on each gap of `letters` from the patterns that end where `letters` ends.

    Patterns that start before index `min_start` are ignored.
    """
    digits = [0] * (len(letters) + 1)
    for start in range(min_start, len(letters)):
        if suffix_digits := table.get(letters[start:]):
            digits[start:] = map(max, digits[start:], suffix_digits)
    return tuple(digits)
