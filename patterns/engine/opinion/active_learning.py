"""Active learning: selecting the words whose labels would tell a model most about the other words.

The uncertainty of each weight is treated as independent (a diagonal Laplace approximation). Labelling a gap
raises the precision of its features' weights. That has high priority if their precision is low, and if many
other uncertain gaps have the same features. So one word with `-dp-` is selected, and an isolated foreign word
is not.
"""

from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import Array, kernel
from patterns.engine.opinion.batches import POSITION, WordBatch, allocate_batch, fill_batch
from patterns.engine.opinion.features import (
    FEATURE_COUNT,
    FEATURE_RATES,
    BatchFeatures,
    allocate_features,
    compute_features,
)
from patterns.engine.opinion.fit import GapModel
from patterns.engine.opinion.words import WordArrays

VARIANCE_THRESHOLD = 0.01  # A gap whose variance is not above this is ignored.


class GapFeatures(NamedTuple):
    """The uncertain gaps of some words, in order.

    rows: uint32[gaps, FEATURE_COUNT], each feature's row in the weights
    variances: float64[gaps], p(1 − p) for the break probability p
    starts: int64[words + 1], the first gap of each word, then the end of the last
    """

    rows: Array
    variances: Array
    starts: Array


class WordValues(NamedTuple):
    """What a label is worth, for each word. Its priority is `gains` + `factors` × its influence on others.

    gains: float64[words], the expected gain in the word itself
    importances: float64[words], the weight of the word in the influence of other words
    factors: float64[words]; 0 excludes the word
    """

    gains: Array
    importances: Array
    factors: Array


def collect_gap_features(model: GapModel, words: WordArrays, variances: Array) -> GapFeatures:
    """Return the features of the gaps whose item of `variances`, by position, exceeds VARIANCE_THRESHOLD."""
    starts = np.append(0, words.sum_per_word((variances > VARIANCE_THRESHOLD).astype(np.int32)).cumsum())
    gaps = GapFeatures(np.zeros((starts[-1], FEATURE_COUNT), np.uint32), np.zeros(starts[-1]), starts)
    batch = allocate_batch(words)
    _fill_gap_features(
        model, words, np.flatnonzero(np.diff(starts)), variances, (batch, allocate_features(batch)), gaps
    )
    return gaps


@kernel
def _fill_gap_features(
    model: GapModel,
    words: WordArrays,
    word_indices: Array,
    variances: Array,
    buffers: tuple[WordBatch, BatchFeatures],
    gaps: GapFeatures,
) -> None:
    """Write `gaps.rows` and `gaps.variances` for each gap whose variance exceeds VARIANCE_THRESHOLD.

    word_indices: int64[n], the words that have such a gap, in ascending order
    variances: float32[positions]
    buffers: scratch
    """
    batch, features = buffers
    offset = gap_count = 0
    while offset < len(word_indices):
        word_count = fill_batch(model.language.letter_table, words, word_indices[offset:], batch)
        compute_features(model.language, batch, features, len(model.weights))
        offset += word_count
        for index in range(word_count):
            for gap in range(batch.bounds[index, 0] + 1, batch.bounds[index, 1]):
                variance = variances[batch.units[POSITION, gap]]
                if variance > VARIANCE_THRESHOLD:
                    for feature in range(FEATURE_COUNT):
                        gaps.rows[gap_count, feature] = features.rows[feature, gap]
                    gaps.variances[gap_count] = variance
                    gap_count += 1


@kernel
def add_variances(gaps: GapFeatures, word_weights: Array, rates: Array, totals: Array) -> None:
    """Add each gap's variance, times its word's weight and the feature's rate, to the row of each feature.

    word_weights: float64[words]
    rates: float32[FEATURE_COUNT]
    totals: float64[weights], updated in place
    """
    for word in range(len(word_weights)):
        for gap in range(gaps.starts[word], gaps.starts[word + 1]):
            for feature in range(FEATURE_COUNT):
                totals[gaps.rows[gap, feature]] += gaps.variances[gap] * word_weights[word] * rates[feature]


@kernel
def _compute_influence(gaps: GapFeatures, word: int, precisions: Array, pool_variances: Array) -> float:
    """Return how much labelling the gaps of `word` is expected to improve the predictions for the pool.

    precisions: float64[weights], the precision of each weight
    pool_variances: float64[weights], the weighted variance of all gaps that have each row
    """
    total = 0.0
    for gap in range(gaps.starts[word], gaps.starts[word + 1]):
        influence = 0.0
        for feature in range(FEATURE_COUNT):
            row = gaps.rows[gap, feature]
            influence += (row > 0) * pool_variances[row] * (FEATURE_RATES[feature] / precisions[row]) ** 2
        total += gaps.variances[gap] * np.sqrt(influence)
    return total


@kernel
def select_informative_words(
    gaps: GapFeatures, values: WordValues, precisions: Array, max_count: int
) -> tuple[Array, Array]:
    """Return the indices of up to `max_count` words with a non-zero factor, and their descending priorities.

    Each selected word counts as labelled, so the next one has different features.

        precisions: float64[weights], the precision of each weight; raised in place for the selected words
    """
    gains, importances, factors = values
    pool_variances, priorities = np.zeros(len(precisions)), np.full(len(gains), -1.0)
    add_variances(gaps, importances, np.ones(FEATURE_COUNT, np.float32), pool_variances)
    eligible_count = 0
    for word in range(len(priorities)):
        if factors[word]:
            priorities[word] = gains[word] + factors[word] * _compute_influence(
                gaps, word, precisions, pool_variances
            )
            eligible_count += 1
    selected_words = np.empty(min(max_count, eligible_count), np.int64)
    selected_priorities = np.empty(len(selected_words))
    for rank in range(len(selected_words)):
        # Priorities only decrease, so a word that is still the highest after recomputing is the best.
        word, best_word = -1, int(priorities.argmax())
        while word != best_word:
            word = best_word
            priorities[word] = gains[word] + factors[word] * _compute_influence(
                gaps, word, precisions, pool_variances
            )
            best_word = int(priorities.argmax())
        selected_words[rank], selected_priorities[rank], priorities[word] = word, priorities[word], -1
        for gap in range(gaps.starts[word], gaps.starts[word + 1]):
            for feature in range(FEATURE_COUNT):
                precisions[gaps.rows[gap, feature]] += gaps.variances[gap] * FEATURE_RATES[feature]
    return selected_words, selected_priorities
