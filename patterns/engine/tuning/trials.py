"""Scoring recipes on held-out words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hyphsite.errors import InputError
from patterns.engine import notation
from patterns.engine.corpus import Corpus, concatenate_ranges
from patterns.engine.gaps import build_broken_gaps
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from patterns.engine.opinion.model import NO_PRIORS, Priors, Tagger, predict_probabilities, train_tagger
from patterns.engine.opinion.words import UNKNOWN, build_word_arrays
from patterns.engine.recipe import AUTOMATIC, AUTOMATIC_RECIPE, PROFILES, Recipe
from patterns.engine.score import Score
from patterns.engine.tuning.balancing import build_rate_balancer, compute_line_digests
from patterns.engine.tuning.distillation import train_recipe
from patterns.engine.tuning.distillation_set import DistillationSet, build_distillation_set
from patterns.engine.tuning.fitting import NO_PATTERNS, PatternFitter

REFERENCE_PROFILE = "correctopt"
NAME_BY_RECIPE = {Recipe(profile): name for name, profile in PROFILES.items()} | {AUTOMATIC_RECIPE: AUTOMATIC}
TUNED_METHOD = 3  # The method of the recipes that a search proposes.
MIN_WORD_COUNT = 100
PARTITION_COUNT, TEST_PARTITIONS, SEARCH_PARTITIONS = 20, 2, 3


@dataclass(frozen=True)
class Trial:
    """A recipe, its pattern count, and its scores on held-out words."""

    recipe: Recipe
    name: str  # Of a published profile or the automatic recipe; empty for any other recipe.
    patterns: int
    search_score: Score  # On the words by which the search chooses.
    score: Score  # On words that neither the search nor the tagger saw.
    final_bad_cost: float | None = None  # Set if a limit on missed breaks has adjusted the recipe's cost.
    pattern_lines: tuple[str, ...] = field(default=(), compare=False, repr=False)  # Empty from a worker.

    @property
    def letter_count(self) -> int:
        """The number of letters that distillation added."""
        return self.recipe.teaching.letters if self.recipe.teaching else 0

    @property
    def label(self) -> str:
        if not self.name and (distillation := self.recipe.teaching):
            return (
                f"distilled: {distillation.letters:,} letters, "
                f"cost {self.final_bad_cost or distillation.bad_cost:g}, size {distillation.size:.3g}"
            )
        return self.name

    def as_dict(self) -> dict[str, Any]:
        scores = {"search_score": self.search_score.as_dict(), "score": self.score.as_dict()}
        return {"recipe": self.recipe.as_dict(), "name": self.name, "patterns": self.patterns, **scores}


class TuningData:
    """A split of a corpus by spelling: 75% for training, 15% for the search and 10% for the reported scores.

    The constructor raises InputError if fewer than MIN_WORD_COUNT distinct words have a known gap.
    """

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Corpus | None,
        left: int,
        right: int,
        max_word_count: int,
        priors: Priors = NO_PRIORS,
    ) -> None:
        self.priors = priors
        self.vocabulary, self.left, self.right, self.max_word_count = vocabulary, left, right, max_word_count
        words = build_word_arrays(corpus, left, right)
        lines = np.flatnonzero(
            np.logical_or.reduceat(words.any_per_word(words.labels > UNKNOWN), corpus.line_words[:-1])
        )
        digests = compute_line_digests(corpus)[lines]
        ranks = np.unique(digests, return_inverse=True)[1]
        self.total_word_count = int(ranks.max(initial=0)) + 1
        if self.total_word_count < MIN_WORD_COUNT:
            raise InputError(f"Tuning needs at least {MIN_WORD_COUNT} different words with room for a break.")
        self.total_letter_count = int(np.diff(corpus.line_starts)[lines].sum())
        sample = _select_lines(corpus, lines[ranks < max_word_count])
        partitions = ranks[ranks < max_word_count] % PARTITION_COUNT
        test_mask = partitions < TEST_PARTITIONS
        training_mask = partitions >= TEST_PARTITIONS + SEARCH_PARTITIONS
        # Held-out words stay in with weight 0, so that distillation excludes them from the vocabulary.
        self.training_corpus = sample.weighted(training_mask)
        self._search_mask = ~test_mask & ~training_mask
        self._distilled_corpus = sample.weighted(~test_mask)  # The search words are its calibration words.
        self.word_count = (
            min(self.total_word_count, max_word_count)
            * (PARTITION_COUNT - TEST_PARTITIONS - SEARCH_PARTITIONS)
            // PARTITION_COUNT
        )
        self.letter_count = int(np.diff(sample.line_starts)[training_mask].sum())
        self._search_corpus = _select_lines(sample, np.flatnonzero(self._search_mask))
        self._test_corpus = _select_lines(sample, np.flatnonzero(test_mask))
        self.test_word_count = self._test_corpus.line_count
        self._distillation_sets: dict[int, DistillationSet] = {}
        reference_recipe = Recipe(PROFILES[REFERENCE_PROFILE])
        self.reference_patterns = self.train_patterns(reference_recipe)
        self.reference = self._build_trial(reference_recipe, self.reference_patterns)

    @cached_property
    def tagger(self) -> Tagger:
        return train_tagger(self.training_corpus, self.vocabulary, self.left, self.right, self.priors)

    def finish_trials(self) -> Score:
        """Free the cached distillation set, and return the tagger's score on the test words."""
        self._distillation_sets.clear()
        probabilities = predict_probabilities(self.tagger.model, self.tagger.build_words(self._test_corpus))
        return build_broken_gaps(
            self._test_corpus, self.left, self.right, probabilities > 0.5
        ).compute_score()

    def get_distillation_set(self, letter_count: int) -> DistillationSet:
        """Return the distillation set with `letter_count` added letters. Only the latest set is cached."""
        if letter_count not in self._distillation_sets:
            self._distillation_sets.clear()
            self._distillation_sets[letter_count] = build_distillation_set(
                self._distilled_corpus,
                self.vocabulary,
                self.tagger,
                letter_count,
                (self.left, self.right),
                seed=0,
                method=TUNED_METHOD,
                calibration_mask=self._search_mask,
            )
        return self._distillation_sets[letter_count]

    def run_trial(self, recipe: Recipe, on_step: Callable[[], None] = lambda: None) -> Trial:
        """Train and score `recipe`.

        Instances built from equal arguments return the same trial in any process.
        """
        distillation = recipe.teaching
        if (
            not distillation
            or distillation.scaled
            or distillation.balanced
            or distillation.method != TUNED_METHOD
        ):
            return self._build_trial(recipe, self.train_patterns(recipe))
        examples = self.get_distillation_set(distillation.letters)
        max_count = recipe.compute_pattern_limit(self.reference.patterns)
        fitter = PatternFitter(examples, max_count, distillation.bad_cost, lambda step: on_step())
        if distillation.max_missed_rate:
            fitter.balancer = build_rate_balancer(examples, distillation.max_missed_rate)
        trial = self._build_trial(recipe, notation.format_patterns(fitter.fit(distillation, NO_PATTERNS)))
        return replace(trial, final_bad_cost=fitter.bad_cost) if fitter.balancer else trial

    def train_patterns(self, recipe: Recipe, base: Sequence[str] = ()) -> tuple[str, ...]:
        """Train `recipe` on the training words, on top of `base`."""
        return train_recipe(
            recipe, self.training_corpus, self.left, self.right, base, self.vocabulary, priors=self.priors
        ).patterns

    def score_test_words(self, hyphenator: Hyphenator) -> Score:
        """Return the score of `hyphenator` on the words of each trial's `score`."""
        return hyphenator.score(self._test_corpus)

    def _build_trial(self, recipe: Recipe, patterns: Sequence[str]) -> Trial:
        hyphenator = Hyphenator(patterns, (), self.left, self.right)
        scores = hyphenator.score(self._search_corpus), self.score_test_words(hyphenator)
        return Trial(
            recipe, NAME_BY_RECIPE.get(recipe, ""), len(patterns), *scores, pattern_lines=tuple(patterns)
        )


def _select_lines(corpus: Corpus, lines: Array) -> Corpus:
    """Return a corpus of only the `lines` of `corpus`."""
    padding = corpus.word_starts[0]
    positions = concatenate_ranges(corpus.line_starts[lines], corpus.line_starts[lines + 1], 0)[0][:-1]
    words, line_words = concatenate_ranges(corpus.line_words[lines], corpus.line_words[lines + 1], 0)
    word_starts = np.append(0, np.diff(corpus.word_starts)[words[:-1]].cumsum()) + padding
    line_columns = corpus.weights, corpus.left_margins, corpus.right_margins
    weights, left_margins, right_margins = (
        values[lines] if len(values) else values for values in line_columns
    )
    return Corpus(
        corpus.alphabet,
        np.pad(corpus.letters[positions], padding),
        np.pad(corpus.marks[positions], padding),
        word_starts.astype(np.int32),
        line_words.astype(np.int32),
        weights,
        left_margins,
        right_margins,
    )
