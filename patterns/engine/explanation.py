"""The patterns that match a word, and which of them decide its breaks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from patterns.engine.pattern_table import iter_matches, split_pattern
from wordlists.core.text.spelling import split_spelling_at_hyphens
from wordlists.core.text.spelling_changes import (
    SpellingChange,
    apply_spelling_changes,
    insert_breaks_and_changes,
)

STRIP_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True)
class PatternMatch:
    """A pattern that matches a word. In `banana`, `.ba2n` starts at -1 and has the digits {2: 2}."""

    pattern: str
    start: int  # The index of its first letter in the spelling. A leading dot is at -1.
    digits: Mapping[int, int]  # By gap. A gap is numbered by the characters before it.

    @property
    def letters(self) -> str:
        return self.pattern.partition("/")[0].translate(STRIP_DIGITS)


class AppliedLine(NamedTuple):
    """A `line` of a `.dic` file that was applied to the part `word[begin:end]`."""

    line: str
    is_joint: bool  # Whether the line is in the first level.
    start: int  # As in `PatternMatch`.
    begin: int
    end: int


@dataclass(frozen=True)
class Explanation:
    """The breaks of one spelling, with the patterns and exceptions that produce them."""

    spelling: str
    breaks: tuple[int, ...]  # The result, after exceptions, minimums and combining marks.
    matches: tuple[PatternMatch, ...]
    exceptions: tuple[str, ...]  # Those that override the patterns in the word or a part of it.
    changes: tuple[SpellingChange, ...] = ()  # Breaks that change the spelling; not among `breaks`.
    joints: Mapping[int, str] = field(default_factory=dict)  # By gap, the first level's pattern for it.

    @property
    def text(self) -> str:
        """The spelling with its breaks and spelling changes marked."""
        return insert_breaks_and_changes(self.spelling, self.breaks, self.changes)

    @property
    def printed(self) -> str:
        return apply_spelling_changes(self.text)

    @property
    def parts(self) -> list[str]:
        """The spelling split at its joints. The second level runs on each part."""
        return [self.spelling[start:end] for start, end in pairwise([0, *self.joints, len(self.spelling)])]

    @property
    def winners(self) -> dict[int, PatternMatch]:
        """For each inner gap that has a digit, the first match with the highest digit."""
        gaps = {gap for match in self.matches for gap in match.digits if 0 < gap < len(self.spelling)}
        return {gap: max(self.matches, key=lambda match: match.digits.get(gap, 0)) for gap in sorted(gaps)}

    @property
    def digits(self) -> dict[int, int]:
        """The highest digit at each gap of `winners`."""
        return {gap: match.digits[gap] for gap, match in self.winners.items()}


def group_by_letters(patterns: Iterable[str]) -> dict[str, list[str]]:
    """Group `patterns` by their text without digits."""
    patterns_by_letters: dict[str, list[str]] = {}
    for pattern in patterns:
        patterns_by_letters.setdefault(pattern.translate(STRIP_DIGITS), []).append(pattern)
    return patterns_by_letters


def find_matches(key: str, patterns_by_letters: Mapping[str, list[str]]) -> tuple[PatternMatch, ...]:
    """Return the matches in `key`, a lower-case spelling, from left to right."""
    max_length = max(map(len, patterns_by_letters), default=0)
    matches = []
    offset = -1
    for part in split_spelling_at_hyphens(key):
        for start, _end, patterns in iter_matches(patterns_by_letters, f".{part}.", max_length):
            matches += [_build_match(pattern, offset + start) for pattern in patterns]
        offset += len(part) + 1
    return tuple(matches)


def build_explanation(
    spelling: str,
    breaks: tuple[int, ...],
    changes: Sequence[SpellingChange],
    applied_lines: Iterable[AppliedLine],
) -> Explanation:
    """Build the explanation of `spelling` from the `applied_lines` of a `.dic` file.

    The matches of a part stay in the order in which they were applied, which decides between equal digits.
    """
    joint_matches: dict[tuple[int, int], list[PatternMatch]] = {}
    part_matches: list[PatternMatch] = []
    for line, is_joint, start, begin, end in sorted(
        applied_lines, key=lambda applied_line: applied_line.begin
    ):
        match = _build_match(line, start)
        if match.digits:
            match = replace(
                match, digits={gap: digit for gap, digit in match.digits.items() if begin < gap < end}
            )
            (joint_matches.setdefault((begin, end), []) if is_joint else part_matches).append(match)
    joints = {
        gap: winner.pattern
        for matches in joint_matches.values()
        for gap, winner in Explanation(spelling, (), tuple(matches), ()).winners.items()
        if winner.digits[gap] % 2
    }
    return Explanation(
        spelling, breaks, tuple(part_matches), (), tuple(changes), dict(sorted(joints.items()))
    )


def _build_match(pattern: str, start: int) -> PatternMatch:
    """Return the match of `pattern` whose first letter is at index `start`."""
    digits = split_pattern(pattern.partition("/")[0])[1]
    return PatternMatch(pattern, start, {gap: digit for gap, digit in enumerate(digits, start) if digit})
