"""Rewriting patterns so that FOP can read all their digits, without changing any break.

FOP packs two digits into a signed byte, and reads a 7, 8 or 9 in the first half as negative. So a high
digit is lost if an even number of characters stand before it in its pattern: `7ba` is lost, `a7ba` is not.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from hyphsite.errors import InputError
from patterns.engine.pattern_table import PatternTable, parse_pattern_table
from patterns.formats.fop_tree import MAX_INDEX

MAX_SAFE_DIGIT = 6


class GapContext(NamedTuple):
    """The letters on the two sides of one digit."""

    before: str
    after: str

    def overlaps(self, other: "GapContext") -> bool:
        """Return whether this context and `other` can both match at the same gap of a word."""
        return (self.before.endswith(other.before) or other.before.endswith(self.before)) and (
            self.after.startswith(other.after) or other.after.startswith(self.after)
        )


def rewrite_unsafe_digits(
    table: PatternTable, alphabet: Sequence[str], minimums: tuple[int, int]
) -> PatternTable:
    """Return patterns equivalent to `table` in which FOP loses no digit.

    The levels are minimised first. Most remaining unsafe digits are shifted by one position: `7ba` becomes
    `.7ba`, `a7ba`, `b7ba` and so on. That is impossible after an opening dot, so `.a7b` becomes `.a5b`, and
    each 6 that it overrode is restricted to other contexts. Raises InputError if the result is too large.
    """
    if all(max(digits[::2]) <= MAX_SAFE_DIGIT for digits in table.values()):
        return table
    neighbours = [".", *alphabet]
    contexts_by_digit: dict[int, set[GapContext]] = defaultdict(set)
    for letters, digits in minimise_levels(table).items():
        for gap, digit in enumerate(digits):
            if digit and _is_within_minimums(context := GapContext(letters[:gap], letters[gap:]), *minimums):
                contexts_by_digit[digit].add(context)
    for digit in range(9, MAX_SAFE_DIGIT, -1):
        for unsafe_context in sorted(
            context for context in contexts_by_digit[digit] if len(context.before) % 2 == 0
        ):
            contexts_by_digit[digit].remove(unsafe_context)
            if unsafe_context.before.startswith("."):
                contexts_by_digit[digit - 2].add(unsafe_context)
                conflicts = set(filter(unsafe_context.overlaps, contexts_by_digit[digit - 1]))
                contexts_by_digit[digit - 1] -= conflicts
                contexts_by_digit[digit - 1].update(
                    part
                    for gap_context in conflicts
                    for part in _subtract_context(gap_context, unsafe_context, neighbours)
                )
            else:
                contexts_by_digit[digit].update(
                    GapContext(letter + unsafe_context.before, unsafe_context.after) for letter in neighbours
                )
            if len(contexts_by_digit[digit]) + len(contexts_by_digit[digit - 1]) > MAX_INDEX:
                raise InputError(
                    f"FOP loses digits over {MAX_SAFE_DIGIT} at every second gap, and has no room for the "
                    "patterns that would make up for that. Use a recipe with fewer levels."
                )
    reachable = (
        (digit, gap_context)
        for digit in contexts_by_digit
        for gap_context in contexts_by_digit[digit]
        if _is_within_minimums(gap_context, *minimums)
    )
    return parse_pattern_table(f"{before}{digit}{after}" for digit, (before, after) in reachable)


def _is_within_minimums(context: GapContext, left: int, right: int) -> bool:
    """Return whether the gap of `context` can be a break under the minimums `left` and `right`."""
    too_early = context.before.startswith(".") and len(context.before) <= left
    too_late = context.after.endswith(".") and len(context.after) <= right
    is_outside_word = context.after.startswith(".") or context.before.endswith(".")
    return not (too_early or too_late or is_outside_word)


def _subtract_context(
    context: GapContext, other: GapContext, neighbours: Sequence[str]
) -> Iterator[GapContext]:
    """Yield longer contexts that match where `context` does and `other` does not.

    Each follows `other` up to some letter, and differs there: `|b` minus `.a|b` is `x|b` for every x except
    `a`, and `xa|b` for every x except the dot.
    """
    before, after = context
    for letter in reversed(other.before[: max(len(other.before) - len(before), 0)]):
        yield from (GapContext(neighbour + before, after) for neighbour in neighbours if neighbour != letter)
        before = letter + before
    for letter in other.after[len(after) :]:
        yield from (GapContext(before, after + neighbour) for neighbour in neighbours if neighbour != letter)
        after += letter


def minimise_levels(table: PatternTable) -> PatternTable:
    """Return `table` with each digit lowered as far as its conflicts allow: `a3b c8d` gives `a1b` alone.

    A conflict is a lower digit of the other parity with an overlapping context. An index of contexts finds
    them.
    """
    positions_by_digit = defaultdict(list)
    for letters, digits in table.items():
        for gap, digit in enumerate(digits):
            positions_by_digit[digit].append((letters, gap))
    lowered = {letters: [0] * len(digits) for letters, digits in table.items()}
    # For even and for odd digits: the highest new level so far, by the context on the gap's two sides.
    max_levels: tuple[dict[tuple[str, ...], int], ...] = ({}, {})
    for digit in sorted(positions_by_digit.keys() - {0}):
        same_parity, other_parity = max_levels[digit % 2], max_levels[1 - digit % 2]
        for letters, gap in positions_by_digit[digit]:
            sides = letters[:gap][::-1], letters[gap:]
            conflict_level = max(other_parity.get(key, 0) for key in product(*map(_build_lookup_keys, sides)))
            lowered[letters][gap] = level = conflict_level + (digit - conflict_level) % 2
            for key in product(*map(_build_index_keys, sides)):
                same_parity[key] = max(level, same_parity.get(key, 0))
    return {letters: tuple(digits) for letters, digits in lowered.items() if any(digits)}


def _build_index_keys(side: str) -> list[str]:
    """Return the index keys of `side`: `ab` gives `ab`, `*` and `a*`. The star is one or more letters."""
    return [side, *(side[:end] + "*" for end in range(len(side)))]


def _build_lookup_keys(side: str) -> list[str]:
    """Return the keys of the sides that overlap `side`: `ab` gives `ab*`, and every prefix of `ab`."""
    return [side + "*", *(side[:end] for end in range(len(side) + 1))]
