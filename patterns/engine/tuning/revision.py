"""Coordinate descent that starts from an earlier pattern set, and prefers its patterns to new ones."""

import numpy as np

from patterns.engine import notation
from patterns.engine.corpus import Corpus, concatenate_ranges
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array
from patterns.engine.tuning.descent import (
    CELL_INCREMENTS,
    LEVEL_MASK,
    MAX_TRAINED_LEVEL,
    PlacedDigits,
    SweepParams,
)
from patterns.engine.tuning.distillation_set import GAP_VALUE
from patterns.engine.tuning.pruning import PruningOptimiser

RETENTION_FACTOR = 2.0  # Multiplies the gain of an initial pattern, when the set is pruned.
RETAINED_DIGIT_PENALTY = 1.0  # An initial digit stays as long as it gains anything.
MIN_EXTRA_DIGIT_PENALTY = 2.0 * GAP_VALUE  # Another digit changes an initial pattern's line.
PENALTY_QUANTILE = 0.25  # A new pattern must gain more than this share of the initial ones do.


class RevisingOptimiser(PruningOptimiser):
    """A `PruningOptimiser` that starts with the `initial` patterns, except those that match no word."""

    def __init__(
        self, corpus: Corpus, values: Array, initial: notation.PatternArrays, max_length: int
    ) -> None:
        super().__init__(corpus, values, notation.parse_patterns([]), max_length)
        self._initial_grams = {length: self._place_patterns(initial, length) for length in self._digits}
        self.reoptimise(RETAINED_DIGIT_PENALTY, MAX_TRAINED_LEVEL)

    def estimate_penalty(self, max_count: int) -> float:
        """Return the penalty for a new pattern with which the set should grow to about `max_count`."""
        gains = np.concatenate([PruningOptimiser.compute_pattern_gains(self, n)[1] for n in self._digits])
        size_ratio = min(len(gains) / max(max_count, 1), 1)
        return (
            float(np.quantile(gains, PENALTY_QUANTILE) * size_ratio * np.sqrt(size_ratio))
            if len(gains)
            else 0
        )

    def compute_pattern_gains(self, length: int) -> tuple[Array, Array]:
        grams, gains = super().compute_pattern_gains(length)
        return grams, gains * np.where(np.isin(grams, self._initial_grams[length]), RETENTION_FACTOR, 1)

    def _optimise_digits(
        self, digits: PlacedDigits, length: int, digit_index: int, params: SweepParams
    ) -> None:
        is_initial, is_placed = np.isin(digits.grams, self._initial_grams[length]), digits.levels > 0
        for mask, penalty, extra_digit_penalty in (
            (is_initial & is_placed, RETAINED_DIGIT_PENALTY, RETAINED_DIGIT_PENALTY),
            (is_initial & ~is_placed, params.penalty, max(params.penalty, MIN_EXTRA_DIGIT_PENALTY)),
            (~is_initial, params.penalty, params.extra_digit_penalty),
        ):
            part = PlacedDigits(*(column[mask] for column in digits))
            part_params = params._replace(penalty=penalty, extra_digit_penalty=extra_digit_penalty)
            super()._optimise_digits(part, length, digit_index, part_params)
            digits.levels[mask], digits.gains[mask] = part.levels, part.gains

    def _place_patterns(self, table: notation.PatternArrays, length: int) -> Array:
        """Place the digits of the patterns of `length` letters in `table`, and return their gram ids."""
        rows = np.flatnonzero(table.lengths == length)
        if not len(rows):
            return np.empty(0, np.uint32)
        grams = self._find_grams(table.letters[rows, :length])
        order = np.argsort(grams)[np.count_nonzero(grams < 0) :]
        grams, pattern_digits = grams[order].astype(np.uint32), table.digits[rows[order]]
        starts = self._index.grams[length].starts
        for digit_index in self._digits[length]:
            mask = pattern_digits[:, digit_index] > 0
            digits = PlacedDigits(grams[mask], pattern_digits[mask, digit_index], np.zeros(mask.sum()))
            self._digits[length][digit_index] = digits
            self._digit_counts[length][digits.grams] += 1
            range_starts, range_ends = (starts[digits.grams + offset].astype(np.int64) for offset in (0, 1))
            gaps = self._index.order[concatenate_ranges(range_starts, range_ends, 0)[0][:-1]] + digit_index
            levels, states = np.repeat(digits.levels, range_ends - range_starts), self._states[gaps]
            self._cells[gaps] += CELL_INCREMENTS[levels]
            self._states[gaps] = np.maximum(states, states & ~LEVEL_MASK | levels << 1)
        return grams

    def _find_grams(self, codes: Array) -> Array:
        """Return the id of the gram in each row of `codes`, or -1 if it does not occur, by bisection."""
        length = codes.shape[1]
        alphabet, starts = self._corpus.alphabet.copy(), self._index.grams[length].starts
        alphabet[EDGE] = notation.EDGE_CODE

        def read_grams(grams: Array) -> Array:
            positions = self._index.order[starts[grams]][:, None] + np.arange(length)
            return np.asarray(alphabet[self._corpus.letters[positions]].view(f"U{length}")[:, 0])

        targets = np.ascontiguousarray(codes).view(f"U{length}")[:, 0]
        low, high = np.zeros(len(codes), np.int64), np.full(len(codes), len(starts) - 2)
        while (low < high).any():
            middle = (low + high) // 2
            is_before = read_grams(middle) < targets
            low, high = (
                np.where(is_before, np.minimum(middle + 1, high), low),
                np.where(is_before, high, middle),
            )
        return np.where(read_grams(low) == targets, low, -1)
