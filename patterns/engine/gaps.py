"""The weight of each gap of a corpus, and whether the list and the patterns break it.

Training reads the gaps in random order, so they must be small. Each has a *state* of one byte:

    bits   7 6 5 4 3 2     1        0
           weight          LISTED   BROKEN
"""

from typing import Any, NamedTuple

import numpy as np

from hyphsite.errors import InputError
from hyphsite.threads import map_to_list
from patterns.engine.corpus import LISTED, WEIGHT_SHIFT, Corpus
from patterns.engine.kernels import (
    Array,
    append_set_bits,
    inline,
    kernel,
    split_for_scan,
    split_range,
)
from patterns.engine.score import Score
from wordlists.core.text.characters import is_combining

BROKEN = 1
OUTCOME_MASK = LISTED | BROKEN
GOOD, BAD, MISSED = LISTED | BROKEN, BROKEN, LISTED
WEIGHT_OVERFLOW = 63  # The largest weight in a state. The real weight is in `Gaps.large_weights`.
MAX_DIGIT = 9


class Gaps(NamedTuple):
    """The state of every gap of a corpus.

    states: uint8[positions], weight << WEIGHT_SHIFT | LISTED | BROKEN
    large_weights: int64[positions], the weight where the state has WEIGHT_OVERFLOW; empty if none can
    """

    states: Array
    large_weights: Array

    def compute_score(self) -> Score:
        """Return the summed weights of the good, bad and missed breaks."""
        parts = split_for_scan(len(self.states))
        return sum(
            map_to_list(
                lambda part: Score(*_sum_weights(self.states[part], self.large_weights[part])), parts
            ),
            Score(),
        )

    def find_positions(self, outcome: int, part: slice = slice(0, None)) -> Array:
        """Return the positions in `part` that have non-zero weight and `outcome`: GOOD, BAD or MISSED."""
        states = self.states[part]
        positions = np.empty(len(states), np.uint32)
        return positions[: _find_positions(states, part.start, outcome, positions)]


def validate_minimums(left: int, right: int) -> None:
    """Raise InputError unless the hyphen minimums `left` and `right` are from 1 to 99."""
    if not (1 <= left <= 99 and 1 <= right <= 99):
        raise InputError(f"Hyphen minimums must be from 1 to 99, not {left} and {right}.")


def build_unbroken_gaps(corpus: Corpus, left: int, right: int) -> Gaps:
    """Return the gaps of `corpus` with none BROKEN. Those outside `left` and `right` have weight 0."""
    validate_minimums(left, right)
    states = np.empty_like(corpus.marks)
    map_to_list(lambda part: np.copyto(states[part], corpus.marks[part]), split_for_scan(len(states)))
    large_weights = np.zeros(
        len(states) if corpus.weights.max(initial=1) * MAX_DIGIT >= WEIGHT_OVERFLOW else 0, np.int64
    )
    gaps, minimums = Gaps(states, large_weights), (int(left), int(right))

    def apply_weights(part: slice) -> None:
        line_words = corpus.line_words[part.start : part.stop + 1]
        margins = corpus.left_margins[part], corpus.right_margins[part]
        _apply_weights(gaps, corpus.word_starts, line_words, corpus.weights[part], margins, minimums)

    map_to_list(apply_weights, split_range(corpus.line_count))
    return gaps


def build_broken_gaps(corpus: Corpus, left: int, right: int, broken: Array) -> Gaps:
    """Return the gaps of `corpus`, with BROKEN set where `broken` is 1.

    A gap before a combining mark is cleared, because the hyphenator never breaks there.
    """
    gaps = build_unbroken_gaps(corpus, left, right)
    np.bitwise_or(gaps.states, broken, out=gaps.states)
    is_combining_letter = np.array([is_combining(chr(code)) for code in corpus.alphabet])
    if is_combining_letter.any():
        gaps.states[is_combining_letter[corpus.letters]] = 0
    return gaps


@inline
def get_gap_weight(states: Array, large_weights: Array, gap: Any) -> Any:
    """Return the weight of `gap`. `states` and `large_weights` are as in `Gaps`."""
    weight = states[gap] >> WEIGHT_SHIFT
    return large_weights[gap] if weight == WEIGHT_OVERFLOW else np.int64(weight)


@kernel
def _apply_weights(
    gaps: Gaps,
    word_starts: Array,
    line_words: Array,
    weights: Array,
    margins: tuple[Array, Array],
    minimums: tuple[int, int],
) -> None:
    """Multiply gap weights by line weights, and zero the gaps that `margins` or `minimums` leave unknown.

    gaps: both arrays are written
    word_starts: int32[words + 1], of the whole corpus
    line_words: int32[n + 1], a slice of `Corpus.line_words` for the n lines to process
    weights: int64[n], or empty if all are 1
    margins: left and right, each int16[n] or empty
    """
    (states, large_weights), (left_margins, right_margins), (left, right) = gaps, margins, minimums
    for line in range(len(line_words) - 1):
        for word in range(line_words[line], line_words[line + 1]):
            start, end = word_starts[word], word_starts[word + 1] - 1
            for gap in range(start, min(start + left, end)):
                states[gap] = 0
            for gap in range(max(start, end - right + 1), end):
                states[gap] = 0
            if len(left_margins):
                for gap in range(start + left, min(start + left_margins[line], end)):
                    states[gap] *= states[gap] & LISTED != 0
            if len(right_margins):
                for gap in range(max(start, end - right_margins[line] + 1), end - right + 1):
                    states[gap] *= states[gap] & LISTED != 0
            if len(weights) and weights[line] != 1:
                for gap in range(start, end):
                    weight = (states[gap] >> WEIGHT_SHIFT) * weights[line]
                    states[gap] = min(weight, WEIGHT_OVERFLOW) << WEIGHT_SHIFT | states[gap] & LISTED
                    if weight >= WEIGHT_OVERFLOW:
                        large_weights[gap] = weight


@kernel
def _sum_weights(states: Array, large_weights: Array) -> tuple[int, int, int]:
    """Return the summed weights of the good, bad and missed gaps.

    states: uint8[n], a slice of `Gaps.states`
    large_weights: int64[n] or empty, the same slice of `Gaps.large_weights`
    """
    good = bad = missed = 0
    for gap in range(len(states)):
        weight: Any = (
            get_gap_weight(states, large_weights, gap)
            if len(large_weights)
            else np.int64(states[gap] >> WEIGHT_SHIFT)
        )
        outcome = states[gap] & OUTCOME_MASK
        good += weight if outcome == GOOD else 0
        bad += weight if outcome == BAD else 0
        missed += weight if outcome == MISSED else 0
    return good, bad, missed


@kernel
def _find_positions(states: Array, offset: int, outcome: int, positions: Array) -> int:
    """Write the positions of the gaps that have `outcome` and non-zero weight, and return their count.

    states: uint8[n], the slice of `Gaps.states` that starts at position `offset`
    positions: uint32[n], written from index 0, in ascending order
    """
    count = 0
    for start in range(0, len(states), 64):
        window, bits = states[start : start + 64], 0
        for i in range(len(window)):
            bits |= (1 << i) * ((window[i] & OUTCOME_MASK == outcome) & (window[i] > OUTCOME_MASK))
        count = append_set_bits(positions, count, offset + start, bits)
    return count
