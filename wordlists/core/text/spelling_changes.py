"""Breaks that change the spelling, written as in the German `wortliste`.

spelling  asszony
text      a{ssz/sz-sz}ony
printed   asz-szony
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from wordlists.core.text.spelling import escape_hyphens, insert_breaks

_CHANGE = re.compile(r"\{(.*?)/(.*?)\}")


class SpellingChange(NamedTuple):
    """If the line ends at `gap`, `spelling[start:end]` becomes `before`, a hyphen, and `after`."""

    gap: int
    start: int
    end: int
    before: str
    after: str

    def apply_to(self, spelling: str) -> tuple[str, str]:
        """Return the parts of `spelling` that are printed before and after the line break."""
        return spelling[: self.start] + self.before, self.after + spelling[self.end :]


def fit_change(change: SpellingChange, spelling: str, breaks: Collection[int]) -> SpellingChange:
    """Return `change` in the case of `spelling`, extended over a doubled sound that has none of `breaks`.

    `{s/sz-}sz` becomes `{ssz/sz-sz}`.
    """
    gap, start, end, before, after = change
    next_letters = spelling[end : end + len(before)]
    is_unbroken = not any(end <= other_gap < end + len(before) for other_gap in breaks)
    if not after and next_letters.lower() == before and is_unbroken:
        after, end = before, end + len(before)
    if spelling.isupper():
        before, after = before.upper(), after.upper()
    elif spelling[start : start + 1].isupper():
        before = before[:1].upper() + before[1:]
    return SpellingChange(gap, start, end, before, after)


def insert_breaks_and_changes(
    spelling: str, breaks: Collection[int], changes: Iterable[SpellingChange]
) -> str:
    """Return the marked text of `spelling` with the plain `breaks` and the spelling `changes`.

    `changes` must be in order, and none may overlap another or contain a plain break.
    """

    def format_span(start: int, end: int) -> str:
        return insert_breaks(spelling[start:end], (gap - start for gap in breaks if start <= gap <= end))

    text, position = "", 0
    for _gap, start, end, before, after in changes:
        old, new = escape_hyphens(spelling[start:end]), insert_breaks(before + after, [len(before)])
        text, position = f"{text}{format_span(position, start)}{{{old}/{new}}}", end
    return text + format_span(position, len(spelling))


def apply_spelling_changes(text: str) -> str:
    """Return `text` as it is printed if every break is taken: `a{ssz/sz-sz}ony` gives `asz-szony`."""
    return _CHANGE.sub(r"\2", text)


def strip_spelling_changes(text: str) -> str:
    """Return `text` without the breaks that change the spelling: `a{ssz/sz-sz}o-nya` gives `asszo-nya`."""
    return _CHANGE.sub(r"\1", text)
