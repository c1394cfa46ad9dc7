"""What a model says about each line of a list: how doubtful it is, what to propose, and what to ask first."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import Corpus
from patterns.engine.kernels import Array
from patterns.engine.opinion.active_learning import (
    WordValues,
    add_variances,
    collect_gap_features,
    select_informative_words,
)
from patterns.engine.opinion.features import FEATURE_RATES
from patterns.engine.opinion.fit import GapModel
from patterns.engine.opinion.words import UNKNOWN, WordArrays

BAD_BREAK_COST = 4  # In missed breaks.
# A break is added only if that lowers the expected cost, and removed only if it is probably wrong.
MIN_ADDED_PROBABILITY, MIN_KEPT_PROBABILITY = BAD_BREAK_COST / (BAD_BREAK_COST + 1), 0.5
# Of a change that a card proposes, and of a new break that no person has seen. With less, a card only asks.
MIN_PROPOSAL_PROBABILITY, MIN_NEW_BREAK_PROBABILITY = 0.7, 0.95
MIN_LABEL_VARIANCE = 0.03  # Even a label that was predicted raises the model's precision a little.


@dataclass(frozen=True, eq=False)
class LinePredictions:
    """Probabilities for the lines of `corpus`, and the hyphenation that they are compared with."""

    corpus: Corpus
    probabilities: Array  # For each position, of a break. It is 0 where the model has no opinion.
    breaks: Array  # For each position, whether it is broken unless a person decides otherwise.

    @cached_property
    def risks(self) -> Array:
        """For each position, the probability that `breaks` is wrong."""
        return np.asarray(np.abs(self.probabilities - self.breaks) * (self.probabilities > 0))

    @cached_property
    def doubts(self) -> Array:
        """For each line, roughly the probability that it is wrong."""
        return find_line_maximums(self.risks, self.corpus)

    @property
    def costs(self) -> Array:
        """For each line, the expected cost of its errors, in missed breaks."""
        bad_risks = self.risks * self.breaks
        missed_risks = find_line_maximums(self.risks - bad_risks, self.corpus)
        return np.asarray(BAD_BREAK_COST * find_line_maximums(bad_risks, self.corpus) + missed_risks)

    def _slice_line(self, values: Array, line: int) -> Array:
        return values[self.corpus.line_starts[line] : self.corpus.line_starts[line + 1]]

    def get_probabilities(self, line: int) -> list[float]:
        """Return the `probabilities` of `line`, by offset."""
        return list(self._slice_line(self.probabilities, line).tolist())

    def get_breaks(self, line: int) -> tuple[int, ...]:
        """Return the offsets of the `breaks` of `line`."""
        return tuple(np.flatnonzero(self._slice_line(self.breaks, line)).tolist())

    def propose_breaks(self, line: int, current_breaks: Collection[int]) -> tuple[int, ...]:
        """Return `current_breaks` of `line`, changed only at the gaps where the model is sure enough."""
        probabilities = self.get_probabilities(line)
        removed = {gap for gap in current_breaks if 0 < probabilities[gap] < 1 - MIN_PROPOSAL_PROBABILITY}
        # A break that moves replaces a worse one, so it needs less evidence than a new one.
        added = {
            gap
            for gap, probability in enumerate(probabilities)
            if probability
            > (MIN_PROPOSAL_PROBABILITY if removed & {gap - 1, gap + 1} else MIN_NEW_BREAK_PROBABILITY)
        }
        return tuple(sorted(set(current_breaks) - removed | added))

    def find_doubted_gap(self, line: int) -> int:
        """Return the offset in `line` of the gap with the highest risk."""
        return int(self._slice_line(self.risks, line).argmax())


def find_line_maximums(values: Array, corpus: Corpus) -> Array:
    """Return the highest of `values`, which has one for each position, in each line of `corpus`."""
    return np.maximum.reduceat(values, corpus.line_starts)[:-1].astype(float)


class PredictedWords(NamedTuple):
    """Words with the probability of a break at each position."""

    words: WordArrays
    probabilities: Array

    @property
    def variances(self) -> Array:
        return np.asarray(self.probabilities * (1 - self.probabilities))


@dataclass(frozen=True, eq=False)
class OnlineFit:
    """A `model` that is fitted on the `decided` words, and its `predictions` for the `pool_words`."""

    model: GapModel
    decided: PredictedWords
    pool_words: WordArrays
    predictions: LinePredictions
    base_precisions: Array  # By weight row, before any decision.

    def select_lines(self, line_values: WordValues, max_count: int) -> dict[int, float]:
        """Return the priorities of up to `max_count` lines of the pool, highest first, by line index."""
        decided, precisions = self.decided, 1 + self.base_precisions
        is_labelled = (decided.words.labels > UNKNOWN) & (decided.probabilities > 0)
        variances = np.maximum(decided.variances, MIN_LABEL_VARIANCE) * is_labelled
        decided_gaps = collect_gap_features(self.model, decided.words, variances)
        add_variances(decided_gaps, np.ones(decided.words.word_count), FEATURE_RATES, precisions)
        pool = PredictedWords(self.pool_words, self.predictions.probabilities)
        # Each side of a real hyphen is a word to the model.
        corpus = self.predictions.corpus
        line_by_word = np.repeat(np.arange(corpus.line_count), np.diff(corpus.line_words))
        words, priorities = select_informative_words(
            collect_gap_features(self.model, pool.words, pool.variances),
            WordValues(*(values[line_by_word].astype(float) for values in line_values)),
            precisions,
            max_count + min(len(line_by_word) - corpus.line_count, 3 * max_count),
        )
        priority_by_line: dict[int, float] = {}
        for line, priority in zip(line_by_word[words].tolist(), priorities.tolist(), strict=True):
            if len(priority_by_line) < max_count:
                priority_by_line.setdefault(line, priority)
        return priority_by_line
