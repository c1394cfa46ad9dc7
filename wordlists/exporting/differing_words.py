"""Finding the words that a set of patterns breaks differently from the list."""

from typing import Protocol

import numpy as np

from wordlists.core.blocks import Entries
from wordlists.core.entries import Entry, Status
from wordlists.core.text.breaks import parse_marked_text
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.spelling import satisfies_minimums
from wordlists.core.text.strings import Mask


class WordHyphenator(Protocol):
    """The interface of `patterns.engine.hyphenator.Hyphenator`, which this package cannot import."""

    left: int
    right: int

    def hyphenate(self, text: str, *, changes: bool = False) -> str: ...


def find_differing_words(entries: Entries, hyphenator: WordHyphenator) -> Mask:
    """Return the mask of the `entries` that `hyphenator` breaks differently, within its minimums."""
    texts = entries.get_strings("text")
    actual = extract_spellings(texts).map_lines(lambda lines: hyphenator.hyphenate(lines, changes=True))
    mask = actual.differs(texts) | entries.get_strings("marked").contains("{") | entries.has_value("variants")
    minimums = hyphenator.left, hyphenator.right
    pairs = zip(entries[mask], actual[mask], strict=True)
    mask[mask.copy()] = np.array([_differs(entry, text, minimums) for entry, text in pairs], bool)
    return mask


def _differs(entry: Entry, actual: str, minimums: tuple[int, int]) -> bool:
    """Return whether the marked text `actual` differs from `entry` at a gap that the list knows.

    A gap in conflict, or with no break outside the margins of the word's source, is unknown.
    """
    spelling, actual_gaps = entry.spelling, _index_gaps_by_lines(actual)
    unresolved_gaps = set() if entry.status == Status.REVIEWED else entry.conflicting_gaps
    differing_gaps = set[int]()
    for listed in entry.case_variants or [entry.marked_text]:
        listed_gaps = _index_gaps_by_lines(transfer_to_spelling(listed, spelling))
        differing_gaps |= {listed_gaps[lines] for lines in listed_gaps.keys() - actual_gaps.keys()}
        bad_gaps = {actual_gaps[lines] for lines in actual_gaps.keys() - listed_gaps.keys()}
        differing_gaps |= bad_gaps and bad_gaps & entry.hyphenation.known_gaps
    return any(
        satisfies_minimums(spelling[:gap], spelling[gap:], *minimums)
        for gap in differing_gaps - unresolved_gaps
    )


def _index_gaps_by_lines(marked: str) -> dict[tuple[str, str], int]:
    """Return the gap of each break of `marked` that is not discouraged, by the two lines that it prints."""
    spelling, breaks = parse_marked_text(marked)
    return {
        change.apply_to(spelling) if change else (spelling[:gap], spelling[gap:]): gap
        for gap, _marks, change in (break_ for break_ in breaks if not break_.discouraged)
    }
