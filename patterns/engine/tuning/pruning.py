"""Limiting the size of a pattern set, by removing the patterns that gain least."""

import math

import numpy as np

from patterns.engine.kernels import Array
from patterns.engine.tuning.descent import PatternOptimiser, PlacedDigits, SweepParams

REMOVE_ALL = SweepParams(math.inf, math.inf, 1.0, 0)


class PruningOptimiser(PatternOptimiser):
    """A `PatternOptimiser` that also treats whole patterns: all the digits on one gram."""

    def compute_pattern_gains(self, length: int) -> tuple[Array, Array]:
        """Return the ids of the grams of `length` letters that have digits, and each one's total gain."""
        placed_digits = self._digits[length].values()
        grams, rows = np.unique(
            np.concatenate([digits.grams for digits in placed_digits]), return_inverse=True
        )
        return grams, np.bincount(rows, np.concatenate([digits.gains for digits in placed_digits]))

    def prune(self, max_count: int) -> float:
        """Keep the `max_count` patterns with the highest gains. Return the highest gain removed, or 0."""
        patterns_by_length = {length: self.compute_pattern_gains(length) for length in self._digits}
        sorted_gains = np.sort(np.concatenate([gains for _, gains in patterns_by_length.values()]))
        if len(sorted_gains) <= max_count:
            return 0
        threshold = float(sorted_gains[-max_count - 1])
        for length, (grams, gains) in patterns_by_length.items():
            self.remove_patterns(length, grams[gains <= threshold])
        return threshold

    def remove_patterns(self, length: int, grams: Array) -> None:
        """Remove all the digits on `grams`, which are of `length` letters."""
        for digit_index, digits in self._digits[length].items():
            mask = np.isin(digits.grams, grams)
            self._optimise_digits(
                PlacedDigits(*(column[mask] for column in digits)), length, digit_index, REMOVE_ALL
            )
            self._digits[length][digit_index] = PlacedDigits(*(column[~mask] for column in digits))

    def reoptimise(self, penalty: float, max_level: int) -> None:
        """Optimise every digit of the existing patterns, with `penalty` for each. This adds no pattern."""
        params = SweepParams(penalty, penalty, 1.0, max_level)
        for length in self._digits:
            grams = self.compute_pattern_gains(length)[0]
            if not len(grams):
                continue
            for digit_index, old_digits in self._digits[length].items():
                digits = PlacedDigits(grams, np.zeros(len(grams), np.uint8), np.zeros(len(grams)))
                digits.levels[np.searchsorted(grams, old_digits.grams)] = old_digits.levels
                self._optimise_digits(digits, length, digit_index, params)
                self._digits[length][digit_index] = PlacedDigits(
                    *(column[digits.levels > 0] for column in digits)
                )
