"""Weighting words by their frequency, on top of the weights that a file or a merge gave them."""

import math
from typing import NamedTuple, cast

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from wordlists import store
from wordlists.core.blocks import Entries
from wordlists.history.changes import find_undo_ids
from wordlists.models import ChangeSet, Preparation, WordList
from wordlists.prepare.context import BlockIterator, PreparationContext

MAX_WEIGHT = 9  # one digit, so that every format can represent it


def weigh_by_frequency(context: PreparationContext, base: int, replace_weights: bool) -> BlockIterator:
    """Multiply each word's own weight by 1 + ⌊log frequency⌋ in the base `base`, up to MAX_WEIGHT.

    The factor replaces that of an earlier run, also on the lists that this one was merged from. With
    `replace_weights`, every own weight counts as 1. A weight of 0 is deliberate, and is preserved. Words
    without a frequency are unchanged.
    """
    thresholds = np.array([min(base**power, 2**62) for power in range(MAX_WEIGHT)])
    history = _load_weight_history(context.word_list, context.revision)
    for entries in context.iter_blocks():
        has_frequency = entries.has_value("frequency")
        own_weights = (
            np.ones(len(entries), np.int64) if replace_weights else _load_own_weights(history, entries)
        )
        factors = thresholds.searchsorted(entries.get_numbers("frequency"), "right")
        weights = np.maximum(np.minimum(own_weights * factors, MAX_WEIGHT), own_weights)
        changed_mask = (
            has_frequency & entries.has_value("weight") & (entries.get_numbers("weight") != weights)
        )
        changed_entries = entries.replace(weight=weights)[changed_mask]
        is_multiplied = own_weights[changed_mask] > 1
        context.report.record_outcome("uncounted", entries[~has_frequency])
        context.report.record_outcome("kept", entries[has_frequency & ~changed_mask])
        context.report.record_outcome("weighted", changed_entries[~is_multiplied])
        context.report.record_outcome("multiplied", changed_entries[is_multiplied])
        yield changed_entries


class WeightHistory(NamedTuple):
    """The preparations that set the weights of `word_list`, up to `revision`."""

    word_list: WordList
    revision: int
    runs: list[tuple[int, bool]]  # each weighting's change set id and `replace_weights`, newest first
    parents: list[tuple["WeightHistory", int]]  # each list that it was merged from, and its factor

    @property
    def has_runs(self) -> bool:
        return bool(self.runs) or any(parent.has_runs for parent, _factor in self.parents)


def _load_weight_history(word_list: WordList, revision: int) -> WeightHistory:
    """Return the weightings of `word_list` and its parent lists that are in force at `revision`."""
    preparations = Preparation.objects.filter(
        Q(operation="weights", word_list=word_list) | Q(operation="merge", new_list=word_list),
        change__lte=revision,
    ).order_by("-change_id")
    history = WeightHistory(word_list, revision, [], [])
    for preparation in preparations.select_related("change"):
        change, answers = cast(ChangeSet, preparation.change), preparation.answers
        if find_undo_ids([change.pk]).get(change.pk, math.inf) <= revision:
            continue
        if preparation.operation == "weights":
            history.runs.append((change.pk, bool(answers.get("replace_weights"))))
            continue
        for parent in word_list.project.word_lists.exclude(deleted_at__lt=change.created):
            factor = answers.get(f"weight_{parent.slug}")
            if factor or str(parent.pk) == str(answers.get("corrections")):
                history.parents.append((_load_weight_history(parent, preparation.revision), int(factor or 1)))
        break
    return history


def _load_own_weights(history: WeightHistory, entries: Entries) -> NDArray[np.int64]:
    """Return the weights of `entries` without the factors of the weightings in `history`.

    A weight that has changed since a weighting or a merge is the word's own.
    """
    word_list, weights = history.word_list, entries.get_numbers("weight").astype(np.int64)
    for change_id, replaced_weights in history.runs:
        after = store.lookup_block(word_list, entries.key, change_id)
        is_from_run = after.has_value("frequency") & (after.get_numbers("weight") == weights)
        weights[is_from_run] = (
            1
            if replaced_weights
            else store.lookup_block(word_list, entries.key, change_id - 1).get_numbers("weight")[is_from_run]
        )
        if replaced_weights:
            return weights
    if not any(parent.has_runs for parent, _factor in history.parents):
        return weights
    merged_weights = np.zeros((2, len(entries)), np.int64)  # with the parents' weightings, and without them
    for parent, factor in history.parents:
        parent_entries = store.lookup_block(parent.word_list, entries.key, parent.revision)
        parent_weights = np.stack(
            [parent_entries.get_numbers("weight"), _load_own_weights(parent, parent_entries)]
        )
        scaled_weights = np.minimum(parent_weights * factor, MAX_WEIGHT) * parent_entries.has_value("status")
        merged_weights = np.maximum(merged_weights, scaled_weights)
    return np.where(weights == merged_weights[0], merged_weights[1], weights)
