"""Comparing two sets on the breaks that change the spelling, which the other metrics omit."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from patterns.formats.libhyphen import has_spelling_changes
from patterns.lab.comparison.bootstrap import compute_intervals
from patterns.models import PatternSet
from patterns.training.training_set import concatenate_sets, load_training_words, load_validation_words
from wordlists.core.entries import HYPHENATED_STATUSES, Status
from wordlists.core.text.breaks import parse_marked_text

Respellings = dict[str, list[str]]  # By spelling, the printed form of each change: `ösz-szeg`.
OUTCOMES = ("good", "bad", "missed")


def compare_respellings(
    old_set: PatternSet, new_set: PatternSet, revision: int, minimums: tuple[int, int]
) -> tuple[dict[str, Any], list[Any]]:
    """Return both sets' metrics on the verified words, and a row for each word whose spelling changes differ.

    Both results are empty if neither `old_set` nor `new_set` changes any spelling.
    """
    libhyphen_sets = [pattern_set.for_libhyphen or pattern_set for pattern_set in (old_set, new_set)]
    if not any(has_spelling_changes(pattern_set.rules) for pattern_set in libhyphen_sets):
        return {}, []
    lists = old_set.project.lists
    words = concatenate_sets(
        [
            load_training_words(lists, revision, (Status.BARE, *HYPHENATED_STATUSES)),
            load_validation_words(lists, revision),
        ]
    )
    spellings = words.spellings
    old, new = (
        _extract_respellings(pattern_set.get_hyphenator(minimums).hyphenate(spellings, changes=True).split())
        for pattern_set in libhyphen_sets
    )
    verified_words = words.select(words.verified_mask)
    listed = _extract_respellings(verified_words.marked[verified_words.marked.nonempty_mask])
    verified_keys = set(verified_words.keys)
    differing_words = sorted(word for word in old.keys() | new.keys() if old.get(word) != new.get(word))
    rows = [
        (
            word,
            old.get(word, []),
            new.get(word, []),
            listed.get(word, []) if listed and word in verified_keys else None,
        )
        for word in differing_words
    ]
    if not listed:
        return {"total": len(rows), "pair": None}, rows
    keys = sorted((old.keys() | new.keys()) & verified_keys | listed.keys())
    counts = [_count_outcomes(respellings, listed, keys, len(verified_words)) for respellings in (old, new)]
    metrics = {name: itemgetter(index) for index, name in enumerate(OUTCOMES)}
    return {
        "total": len(rows),
        "pair": [dict(zip(OUTCOMES, side.sum(axis=0).tolist(), strict=True)) for side in counts],
        "intervals": compute_intervals(counts[0], counts[1], metrics),
    }, rows


def _extract_respellings(texts: Iterable[str]) -> Respellings:
    """Return the printed forms of the spelling changes in the marked `texts`, except discouraged ones."""
    respellings: Respellings = {}
    for word, breaks in (parse_marked_text(text) for text in texts if "{" in text):
        for break_ in breaks:
            if break_.change and not break_.discouraged:
                respellings.setdefault(word, []).append("-".join(break_.change.apply_to(word)))
    return respellings


def _count_outcomes(
    predicted: Respellings, listed: Respellings, keys: list[str], word_count: int
) -> NDArray[np.int16]:
    """Return int16[word_count, 3]: the OUTCOMES of `predicted` against `listed` for `keys`, then zeros."""
    counts = np.zeros((word_count, len(OUTCOMES)), np.int16)
    for index, key in enumerate(keys):
        actual, expected = set(predicted.get(key, ())), set(listed.get(key, ()))
        counts[index] = len(actual & expected), len(actual - expected), len(expected - actual)
    return counts
