"""The patterns that compete for a word, laid out as Liang drew them.

.   b   a   n   a   n   a   .
.   b   a 2 n                     .ba2n
          1 n                     1n
                  1 n             1n
    b   a 2 n   a 1 n   a
"""

from dataclasses import dataclass
from typing import NamedTuple

from patterns.engine.explanation import Explanation, PatternMatch
from wordlists.core.text.characters import is_combining
from wordlists.core.text.spelling import insert_breaks


class StackCell(NamedTuple):
    """One cell of the diagram: a letter or a gap."""

    text: str
    kind: str  # "letter", "gap", or "winner" for a digit that is the highest of its gap


class StackRow(NamedTuple):
    """One matching pattern, aligned with the word."""

    pattern: str
    cells: list[StackCell]
    has_winner: bool


class GapResult(NamedTuple):
    """The outcome at a gap where some pattern has an odd digit."""

    before: str
    after: str
    pattern: str
    digit: int
    overridden_pattern: str  # the strongest pattern of the opposite parity, or ""
    is_break: bool
    respelt: str  # the word as it is printed, if the break changes the spelling


@dataclass(frozen=True)
class PatternStack:
    """An `explanation`, arranged for the template that draws the diagram."""

    explanation: Explanation

    @property
    def text(self) -> str:
        return insert_breaks(self.explanation.spelling, self.explanation.breaks)

    @property
    def joints(self) -> list[tuple[str, str, str]]:
        """For each joint: the letters before it, the letters after it, and the first level's pattern."""
        word = self.explanation.spelling
        return [(word[:gap], word[gap:], pattern) for gap, pattern in self.explanation.joints.items()]

    @property
    def header(self) -> list[StackCell]:
        return self._build_cells(-1, f".{self.explanation.spelling}.", {})

    @property
    def rows(self) -> list[StackRow]:
        rows = []
        for match in self.explanation.matches:
            cells = self._build_cells(match.start, match.letters, dict(match.digits))
            rows.append(StackRow(match.pattern, cells, any(cell.kind == "winner" for cell in cells)))
        return rows

    @property
    def footer(self) -> list[StackCell]:
        return self._build_cells(0, self.explanation.spelling, self.explanation.digits)

    @property
    def gap_results(self) -> list[GapResult]:
        """The outcome at each gap where some pattern has an odd digit."""
        spelling, results = self.explanation.spelling, []
        respelt_by_gap = {
            change.gap: "-".join(change.apply_to(spelling)) for change in self.explanation.changes
        }
        for gap, winner in self.explanation.winners.items():
            digit = winner.digits[gap]
            opposing_match = self._find_strongest_opposing(gap, digit)
            if digit % 2 or opposing_match:
                is_break = gap in self.explanation.breaks or gap in respelt_by_gap
                overridden_pattern = opposing_match.pattern if opposing_match else ""
                results.append(
                    GapResult(
                        spelling[:gap],
                        spelling[gap:],
                        winner.pattern,
                        digit,
                        overridden_pattern,
                        is_break,
                        respelt_by_gap.get(gap, ""),
                    )
                )
        return results

    def _find_strongest_opposing(self, gap: int, digit: int) -> PatternMatch | None:
        """Return the match with the highest digit at `gap` of the opposite parity to `digit`, or None."""
        matches = self.explanation.matches
        opposing_matches = [
            match for match in matches if gap in match.digits and (digit - match.digits[gap]) % 2
        ]
        return max(opposing_matches, key=lambda match: match.digits[gap], default=None)

    def _build_cells(self, start: int, letters: str, digits: dict[int, int]) -> list[StackCell]:
        """Return a row with `letters` from the position `start` on, and with `digits` by gap.

        It has a letter cell for each position from the first dot to the last, with gap cells between them.
        """
        max_digits = self.explanation.digits
        cells = []
        for position in range(-1, len(self.explanation.spelling) + 1):
            digit = digits.get(position)
            cells.append(
                StackCell(
                    str(digit or ""), "winner" if digit and digit == max_digits.get(position) else "gap"
                )
            )
            letter = letters[position - start] if 0 <= position - start < len(letters) else ""
            cells.append(StackCell(f"◌{letter}" if letter and is_combining(letter) else letter, "letter"))
        return cells[1:]
