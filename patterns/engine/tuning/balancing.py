"""Adjusting the cost of a bad break, so that distilled patterns miss a given number of breaks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import Corpus
from patterns.engine.kernels import Array
from patterns.engine.opinion.words import build_word_arrays, hash_words
from patterns.engine.recipe import MAX_BAD_COST, MIN_BAD_COST
from patterns.engine.tuning.distillation_set import DistillationSet

MIN_BALANCED_COST = 0.7
# Of the breaks that the tagger expects two sets to miss. On real words the ratio is then about 1.
TARGET_MISSED_RATIO = 0.88
CALIBRATION_SHARE, MAX_CALIBRATION_LINE_COUNT = 0.1, 15_000
MAX_COST_FACTOR = 4  # in one adjustment


@dataclass(frozen=True, eq=False)
class CostBalancer:
    """Aims at `target_count` missed breaks among `gaps`, whose break `probabilities` are given."""

    gaps: slice
    probabilities: Array
    target_count: float
    cost_range: tuple[float, float]
    # The target is a limit that must be met. Otherwise it is an estimate, and is approached more slowly.
    is_limit: bool

    def compute_ratio(self, break_mask: Array) -> float:
        """Return the missed breaks of patterns that give `break_mask`, divided by the target."""
        missed_count = _count_missed(self.probabilities, break_mask[self.gaps])
        return (missed_count + 1) / (self.target_count + 1)

    def adjust_cost(self, bad_cost: float, break_mask: Array) -> float:
        """Return the cost to use instead of `bad_cost`, with which the patterns give `break_mask`."""
        factor = 1 / self.compute_ratio(break_mask)
        if self.is_limit:  # Missed breaks rise as about the square root of the cost.
            factor = (0.98 * factor) * (0.98 * factor)
        cost = bad_cost * np.clip(factor, 1 / MAX_COST_FACTOR, MAX_COST_FACTOR)
        return round(float(np.clip(cost, *self.cost_range)), 2)


def build_profile_balancer(
    examples: DistillationSet, patterns: Sequence[str], max_cost: float
) -> CostBalancer:
    """Return a balancer that misses as many breaks as a profile's `patterns`, in the added words.

    The tagger estimates the missed breaks of both sets, so no listed word needs to be held out.
    """
    gaps = slice(examples.calibration_gaps.stop, None)
    break_mask = Automaton(notation.parse_patterns(patterns)).find_corpus_breaks(examples.corpus) > 0
    probabilities = examples.probabilities[gaps]
    target_count = TARGET_MISSED_RATIO * _count_missed(probabilities, break_mask[gaps])
    return CostBalancer(
        gaps, probabilities, target_count, (min(MIN_BALANCED_COST, max_cost), max_cost), False
    )


def build_rate_balancer(examples: DistillationSet, max_missed_rate: float) -> CostBalancer:
    """Return a balancer that misses at most `max_missed_rate` of the breaks in the calibration words."""
    labels = examples.probabilities[examples.calibration_gaps] > 0
    target_count = compute_missed_limit(max_missed_rate, int(labels.sum()))
    return CostBalancer(examples.calibration_gaps, labels, target_count, (MIN_BAD_COST, MAX_BAD_COST), True)


def compute_missed_limit(max_missed_rate: float, break_count: int) -> float:
    """Return `max_missed_rate` of `break_count`, less a standard error, so that it holds on other words."""
    limit = max_missed_rate * break_count
    return max(limit - math.sqrt(limit), 0)


def compute_line_digests(corpus: Corpus) -> Array:
    """Return a hash of the spelling of each line of `corpus`."""
    return np.add.reduceat(hash_words(build_word_arrays(corpus, 1, 1)), corpus.line_words[:-1])


def select_calibration_lines(corpus: Corpus) -> Array:
    """Return the mask of the lines of `corpus` on which to measure the missed rate, chosen by spelling."""
    share = min(CALIBRATION_SHARE, MAX_CALIBRATION_LINE_COUNT / max(corpus.line_count, 1))
    return np.asarray(compute_line_digests(corpus) % 9973 < share * 9973)


def _count_missed(probabilities: Array, break_mask: Array) -> float:
    return float(probabilities[~break_mask].sum(dtype=float))
