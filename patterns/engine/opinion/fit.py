"""The loops over words: fitting the weights by stochastic gradient descent, and predicting with them."""

from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import Array, append_set_bits, inline, kernel
from patterns.engine.opinion.batches import HINT, POSITION, WordBatch, allocate_batch, fill_batch
from patterns.engine.opinion.crf import PROBABILITY, SCORE, run_forward_backward, score_edits
from patterns.engine.opinion.features import (
    FEATURE_COUNT,
    BatchFeatures,
    allocate_features,
    compute_features,
)
from patterns.engine.opinion.language import LanguageTables
from patterns.engine.opinion.words import BREAK, FORBIDDEN, UNKNOWN, WordArrays

# By hint: what related patterns, or the breaks of a loanword's own language, add to a gap's initial score.
HINT_SCORES = np.array([0, 0, -3, 3, 0, 0, 0, 0, -1.5, 0.5, -2.25, 0.75])
MIN_PROBABILITY = 1e-9  # The probability is 0 only where no break is possible.
PART_LEARNING_RATE = 0.5
MIN_GRADIENT = 0.002  # A smaller gradient causes no update.


class GapModel(NamedTuple):
    """The parameters of the model. It puts no break outside `left_margin` and `right_margin`.

    weights: float32[2ᵏ + WEIGHT_PADDING], by row; row 0 is for an absent feature, and stays 0
    part_scores: float64[kinds], by the result of `classify_part`
    """

    language: LanguageTables
    weights: Array
    part_scores: Array
    left_margin: int
    right_margin: int


class Predictions(NamedTuple):
    """The model's output for one `WordArrays`.

    scores: float32[positions], each gap's own score, which a second model can use as its base scores
    probabilities: float32[positions], the probability of a break
    flips: bool[positions], whether the proposed hyphenation differs from the listed one
    error_odds: float64[words], the odds that the listed hyphenation is wrong by a single-break edit
    """

    scores: Array
    probabilities: Array
    flips: Array
    error_odds: Array


class AdaGradState(NamedTuple):
    """The learning rates and accumulators of AdaGrad.

    rates: float32[FEATURE_COUNT], the learning rate of each feature
    square_sums: float32[weights], the sum of each weight's squared gradients
    part_square_sums: float64[kinds], the same for the part scores
    """

    rates: Array
    square_sums: Array
    part_square_sums: Array


class BatchBuffers(NamedTuple):
    """A batch, and the values that are computed for each of its columns.

    free_labels: int8[columns], UNKNOWN inside the model's margins, and FORBIDDEN outside
    labels: int8[columns], the gap's label inside the margins, and FORBIDDEN outside
    gap_table: float64[6, columns], see `crf`
    """

    batch: WordBatch
    features: BatchFeatures
    free_labels: Array
    labels: Array
    gap_table: Array


def _allocate_buffers(words: WordArrays) -> BatchBuffers:
    batch = allocate_batch(words)
    width = batch.units.shape[1]
    free_labels, labels = np.zeros((2, width), np.int8)
    return BatchBuffers(batch, allocate_features(batch), free_labels, labels, np.zeros((6, width)))


def fit_weights(
    model: GapModel,
    words: WordArrays,
    base_scores: Array,
    order: Array,
    rates: Array,
    square_sums: Array,
    *,
    fits_part_scores: bool = True,
) -> None:
    """Update `model` in place by one AdaGrad step on the labels of each word of `order`.

    `rates` and `square_sums` are as in `AdaGradState`, and the latter is updated too. `base_scores` has the
    initial score of each position, or is empty to use the prior scores.
    """
    part_square_sums = np.full(len(model.part_scores), 1.0 if fits_part_scores else np.inf)
    _fit_weights(
        model,
        words,
        base_scores,
        order,
        AdaGradState(rates, square_sums, part_square_sums),
        _allocate_buffers(words),
    )


def predict_words(
    model: GapModel, words: WordArrays, base_scores: Array, word_indices: Array, predictions: Predictions
) -> None:
    """Write to `predictions` for the words at `word_indices`. Those with labels also get a proposal."""
    _predict_words(model, words, base_scores, word_indices, predictions, _allocate_buffers(words))


@kernel
def _load_batch(
    model: GapModel, words: WordArrays, base_scores: Array, word_indices: Array, buffers: BatchBuffers
) -> int:
    """Load as many words as fit into `buffers`, with features, labels and initial SCORE. Return their number.

    base_scores: float32[positions], the initial scores; if empty, the prior and hint scores are used
    word_indices: int64[n], indices into `words`, of which the first ones are loaded
    """
    batch, features, free_labels, labels, gap_table = buffers
    word_count = fill_batch(model.language.letter_table, words, word_indices, batch)
    compute_features(model.language, batch, features, len(model.weights))
    for index in range(word_count):
        word = word_indices[index]
        start = words.starts[word] + 1 + model.left_margin
        end = words.starts[word + 1] + 1 - model.right_margin
        for gap in range(np.uint32(batch.bounds[index, 0] + 1), np.uint32(batch.bounds[index, 1])):
            position = np.uint32(batch.units[POSITION, gap])
            is_inside, label = (start <= position) & (position < end), words.labels[position]
            free_labels[gap] = UNKNOWN if is_inside else FORBIDDEN
            labels[gap] = label if is_inside else FORBIDDEN
            hint = np.uint32(batch.units[HINT, gap])
            gap_table[SCORE, gap] = (
                base_scores[position] if len(base_scores) else features.prior_scores[gap] + HINT_SCORES[hint]
            )
    return word_count


@kernel
def _score_word(weights: Array, buffers: BatchBuffers, index: int) -> tuple[int, int]:
    """Add the feature weights to the SCORE of each gap of the batch's word `index`. Return its span.

    weights: float32[weights], as in `GapModel`
    buffers: `gap_table` is written
    """
    batch, features, free_labels, _, gap_table = buffers
    first, last = batch.bounds[index, 0], batch.bounds[index, 1]
    rows, start, end = features.rows, first + 1, last
    while start < end and free_labels[np.uint32(start)] == FORBIDDEN:
        start += 1
    while start < end and free_labels[np.uint32(end - 1)] == FORBIDDEN:
        end -= 1
    # Each addition depends on the previous one, so two independent sums take hardly longer than one.
    for gap in range(np.uint32(start), np.uint32(end), np.uint32(2)):
        first_sum = second_sum = np.float32(0)
        for feature in range(len(rows)):
            first_sum += weights[rows[feature, gap]]
            second_sum += weights[rows[feature, gap + np.uint32(1)]]
        gap_table[SCORE, gap] += first_sum
        gap_table[SCORE, gap + np.uint32(1)] += second_sum
    return first, last


@kernel
def _fit_weights(
    model: GapModel,
    words: WordArrays,
    base_scores: Array,
    order: Array,
    optimiser: AdaGradState,
    buffers: BatchBuffers,
) -> None:
    """Take one gradient step for each word of `order`, updating `model` and `optimiser` in place.

    The gradient is the expectation given the word's labels, minus the expectation without them.

        base_scores: float32[positions] or empty, as in `_load_batch`
        order: int64[steps], indices into `words`
        buffers: scratch
    """
    (units, _, _), features, free_labels, labels, gap_table = buffers
    predicted, updates, rows = np.zeros(len(labels)), np.zeros(FEATURE_COUNT, np.float32), features.rows
    part_gradients, part_odds = np.zeros(len(model.part_scores)), _compute_part_odds(model.part_scores)
    kinds, offset = np.zeros(len(part_gradients), np.uint32), 0
    while offset < len(order):
        word_count = _load_batch(model, words, base_scores, order[offset:], buffers)
        offset += word_count
        for index in range(word_count):
            span = first, last = _score_word(model.weights, buffers, index)
            part_gradients[:] = 0
            run_forward_backward(units, free_labels, span, part_odds, gap_table, part_gradients)
            for gap in range(np.uint32(first + 1), np.uint32(last)):
                predicted[gap] = gap_table[PROBABILITY, gap]
            for kind in range(len(part_gradients)):
                part_gradients[kind] = -part_gradients[kind]
            run_forward_backward(units, labels, span, part_odds, gap_table, part_gradients)
            _update_part_scores(
                model.part_scores, optimiser.part_square_sums, part_gradients, part_odds, kinds
            )
            for gap in range(np.uint32(first + 1), np.uint32(last)):
                gradient = np.float32(gap_table[PROBABILITY, gap] - predicted[gap])
                if abs(gradient) > MIN_GRADIENT:
                    _update_weights(model.weights, optimiser, rows[:, gap], gradient, updates)


@inline
def _update_part_scores(
    scores: Array, square_sums: Array, gradients: Array, odds: Array, kinds: Array
) -> None:
    """Apply one AdaGrad step to the part scores whose gradient exceeds MIN_GRADIENT.

    scores, square_sums, odds: float64[kinds], updated in place; `odds` is exp of `scores`
    gradients: float64[kinds]
    kinds: uint32[kinds], scratch
    """
    # Few kinds have a gradient. In a single loop, vector instructions would compute exp for all of them.
    bits = 0
    for kind in range(len(gradients)):
        bits |= (1 << kind) * (abs(gradients[kind]) > MIN_GRADIENT)
    for kind in kinds[: append_set_bits(kinds, 0, 0, bits)]:
        square_sums[kind] += gradients[kind] ** 2
        scores[kind] += PART_LEARNING_RATE * gradients[kind] / np.sqrt(square_sums[kind])
        odds[kind] = np.float32(np.exp(scores[kind]))


@inline
def _update_weights(
    weights: Array, optimiser: AdaGradState, rows: Array, gradient: np.float32, updates: Array
) -> None:
    """Apply one AdaGrad step with `gradient` to the weights of one gap, and to `optimiser.square_sums`.

    There are three loops, so that the slow square roots and divisions are vectorised.

        weights: float32[weights], updated in place
        rows: uint32[FEATURE_COUNT], the row of each of the gap's features
        updates: float32[FEATURE_COUNT], scratch
    """
    rates, square_sums, _ = optimiser
    for feature in range(len(rows)):
        square_sums[rows[feature]] += gradient * gradient
        updates[feature] = square_sums[rows[feature]]
    for feature in range(FEATURE_COUNT):
        updates[feature] = rates[feature] * gradient / np.sqrt(updates[feature])
    for feature in range(len(rows)):
        weights[rows[feature]] += updates[feature]
    weights[0] = 0


@kernel
def _compute_part_odds(scores: Array) -> Array:
    """Return exp of `scores` (float64[kinds]), rounded to float32 precision."""
    odds = np.empty(len(scores))
    for kind in range(len(scores)):
        odds[kind] = np.float32(np.exp(scores[kind]))
    return odds


@kernel
def _predict_words(
    model: GapModel,
    words: WordArrays,
    base_scores: Array,
    word_indices: Array,
    predictions: Predictions,
    buffers: BatchBuffers,
) -> None:
    """Write to `predictions` for some words. `flips` and `error_odds` are written only for labelled words.

    base_scores: float32[positions] or empty, as in `_load_batch`
    word_indices: int64[n], indices into `words`
    buffers: scratch
    """
    scores, probabilities, flips, error_odds = predictions
    (units, _, _), _, free_labels, labels, gap_table = buffers
    part_odds = _compute_part_odds(model.part_scores)
    no_part_counts = np.zeros(0)
    hyphenation = np.zeros(len(labels), np.bool_)
    offset = 0
    while offset < len(word_indices):
        word_count = _load_batch(model, words, base_scores, word_indices[offset:], buffers)
        for index in range(word_count):
            span = first, last = _score_word(model.weights, buffers, index)
            run_forward_backward(units, free_labels, span, part_odds, gap_table, no_part_counts)
            has_labels = False
            for gap in range(np.uint32(first + 1), np.uint32(last)):
                if free_labels[gap] == UNKNOWN:
                    position = np.uint32(units[POSITION, gap])
                    scores[position] = gap_table[SCORE, gap]
                    probabilities[position] = max(gap_table[PROBABILITY, gap], MIN_PROBABILITY)
                    has_labels |= labels[gap] > UNKNOWN
            if has_labels:
                run_forward_backward(units, labels, span, part_odds, gap_table, no_part_counts)
                error_odds[word_indices[offset + index]] = _propose_hyphenation(
                    units, labels, span, model.part_scores, gap_table, hyphenation
                )
                for gap in range(first + 1, last):
                    flips[units[POSITION, gap]] = (labels[gap] > UNKNOWN) & (
                        hyphenation[gap] != (labels[gap] == BREAK)
                    )
        offset += word_count


@inline
def _propose_hyphenation(
    units: Array,
    labels: Array,
    span: tuple[int, int],
    part_scores: Array,
    gap_table: Array,
    hyphenation: Array,
) -> float:
    """Apply the best single-break edit to the listed hyphenation until none gains. Return its error odds.

    units, labels, part_scores: as in `score_edits`
    gap_table: float64[6, columns], with the PROBABILITY given `labels`, which decides unlabelled gaps
    hyphenation: bool[columns], written within `span`: the breaks after the edits
    """
    for gap in range(span[0] + 1, span[1]):
        hyphenation[gap] = gap_table[PROBABILITY, gap] > 0.5
    error_odds, start, stop = score_edits(units, labels, span, part_scores, gap_table, hyphenation)
    while stop:
        for gap in range(start, stop):
            hyphenation[gap] = not hyphenation[gap]
        _, start, stop = score_edits(units, labels, span, part_scores, gap_table, hyphenation)
    return error_odds
