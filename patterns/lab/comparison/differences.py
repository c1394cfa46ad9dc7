"""Finding the words that a change of hyphenator fixes, breaks or changes."""

from collections import defaultdict
from itertools import compress
from operator import ne
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from patterns.engine.hyphenator import Disagreements, Hyphenator
from patterns.training.training_set import (
    TrainingSet,
)
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks

MAX_ROW_COUNT = 50_000  # per group; further rows are only counted
LINE_STRIDE = 1024  # exceeds any word's gap count, so that one integer encodes a line and a gap


class WordDifference(NamedTuple):
    """One word's listed text, and its hyphenation by two hyphenators. It is stored as an array."""

    listed: str
    scored: str  # the listed breaks that are scored: within the minimums, and not in conflict
    before: str
    after: str
    bad_changed: bool  # whether a bad break appeared or disappeared
    missed_changed: bool


class DifferenceGroup(NamedTuple):
    """The `total` count of fixed or broken words, and the first of their `rows`."""

    total: int
    rows: list[WordDifference]


def find_fixed_and_broken(
    words: TrainingSet, before: Hyphenator, after: Hyphenator, max_row_count: int = MAX_ROW_COUNT
) -> tuple[DifferenceGroup, DifferenceGroup]:
    """Return the `words` that `after` fixes and those that it breaks, with up to `max_row_count` rows each.

    A word with any new error is broken. A word that only loses errors is fixed.
    """
    old_errors, new_errors = before.disagreements(words.corpus), after.disagreements(words.corpus)
    added_mask = _compute_difference_mask(new_errors, old_errors)
    removed_mask = _compute_difference_mask(old_errors, new_errors)
    removed_mask &= ~np.isin(old_errors.lines, new_errors.lines[added_mask])
    fixed, broken = (
        _build_difference_group(words, before, after, new_errors, *change, max_row_count)
        for change in ((old_errors, removed_mask), (new_errors, added_mask))
    )
    return fixed, broken


def find_changed_words(
    words: TrainingSet, before: Hyphenator, after: Hyphenator
) -> tuple[int, list[tuple[str, str]]]:
    """Return how many of the unverified `words` change, and the old and new texts of the most frequent."""
    spellings = words.spellings
    old_texts, new_texts = before.hyphenate(spellings).split(), after.hyphenate(spellings).split()
    lines = np.fromiter(compress(range(len(old_texts)), map(ne, old_texts, new_texts)), np.int64)
    order = np.argsort(-words.columns["frequency"][lines], kind="stable")
    return len(lines), [(old_texts[line], new_texts[line]) for line in lines[order[:MAX_ROW_COUNT]].tolist()]


def _compute_difference_mask(errors: Disagreements, other_errors: Disagreements) -> NDArray[np.bool_]:
    """Return a mask over `errors` that is True for those absent from `other_errors`."""
    error_ids, other_ids = (
        disagreements.lines.astype(np.int64) * LINE_STRIDE + disagreements.offsets
        for disagreements in (errors, other_errors)
    )
    return ~np.isin(error_ids, other_ids)


def _build_difference_group(
    words: TrainingSet,
    before: Hyphenator,
    after: Hyphenator,
    remaining_errors: Disagreements,
    errors: Disagreements,
    error_mask: NDArray[np.bool_],
    max_row_count: int,
) -> DifferenceGroup:
    """Return the words with one of `errors` in `error_mask`: those with bad breaks first, then by frequency.

    `remaining_errors` are the errors of `after`.
    """
    all_lines = np.unique(errors.lines[error_mask])
    has_bad, has_missed = (
        np.isin(all_lines, errors.lines[error_mask & kind_mask]) for kind_mask in (errors.bad, ~errors.bad)
    )
    order = np.lexsort((-words.columns["frequency"][all_lines], ~has_bad))[:max_row_count]
    lines = all_lines[order]
    wrong_gaps = defaultdict(set)
    shown_mask = np.isin(remaining_errors.lines, lines)
    for line, gap in zip(
        remaining_errors.lines[shown_mask].tolist(),
        remaining_errors.offsets[shown_mask].tolist(),
        strict=True,
    ):
        wrong_gaps[line].add(gap)

    listed_texts = words.texts[lines].tolist()
    old_texts, new_texts = (
        hyphenator.hyphenate(strip_breaks("\n".join(listed_texts))).split() for hyphenator in (before, after)
    )
    scored_texts = [
        insert_breaks(strip_breaks(text), set(parse_breaks(text)) ^ wrong_gaps[line])
        for line, text in zip(lines.tolist(), new_texts, strict=True)
    ]
    rows = map(
        WordDifference,
        listed_texts,
        scored_texts,
        old_texts,
        new_texts,
        has_bad[order].tolist(),
        has_missed[order].tolist(),
    )
    return DifferenceGroup(len(all_lines), list(rows))
