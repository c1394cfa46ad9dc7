"""The *baseline*: the error detector's result for a fixed list, in a form that can be stored.

The error detector takes seconds to fit, so it is fitted once. The small models that follow each decision are
fitted on top of its scores.
"""

from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import Corpus
from patterns.engine.kernels import Array
from patterns.engine.opinion.crf import INITIAL_PART_SCORES
from patterns.engine.opinion.fit import GapModel, Predictions
from patterns.engine.opinion.judgement import ErrorDetector, Judgement, build_judgement, learn
from patterns.engine.opinion.language import LanguageTables
from patterns.engine.opinion.model import (
    EMPTY_SCORES,
    MAX_WORD_COUNT,
    Priors,
    allocate_predictions,
    average_models,
    create_model,
    predict_into,
)
from patterns.engine.opinion.words import WordArrays, WordIndex, deduplicate_words


class Baseline(NamedTuple):
    """The part of the error detector that is stored. The field names are keys in the stored file."""

    scores: Array  # For each position of the list, from a model that has not seen the word.
    error_odds: Array  # For each word, the odds that it is wrong by a single-break edit.
    weights: Array  # Of the model for any other word. Empty if there were no training words.
    part_scores: Array
    margins: Array


def fit_baseline(corpus: Corpus, left: int, right: int, priors: Priors) -> Baseline:
    """Fit the error detector on `corpus`, and return its held-out scores and its mean model."""
    return _build_baseline(learn(corpus, left, right, priors), corpus)


def _build_baseline(detector: ErrorDetector, corpus: Corpus) -> Baseline:
    """Return the baseline of `detector`, which is fitted on `corpus`."""
    left, right, priors = detector.left, detector.right, detector.priors
    if not len(detector.digests):
        no_odds = np.zeros(len(corpus.word_starts) - 1)
        return Baseline(EMPTY_SCORES, no_odds, EMPTY_SCORES, INITIAL_PART_SCORES, np.array([left, right]))
    predictions = detector.predict_held_out(priors.build_words(corpus, left, right))
    model = average_models(detector.models)
    scores, weights = (array.astype(np.float16) for array in (predictions.scores, model.weights))
    margins = np.array([model.left_margin, model.right_margin])
    return Baseline(scores, predictions.error_odds, weights, model.part_scores, margins)


class ScoredWords(NamedTuple):
    """Words with the base score of each position."""

    words: WordArrays
    scores: Array  # EMPTY_SCORES stands for the prior scores.

    def predict(self, model: GapModel) -> Predictions:
        """Return the output of `model` on top of `scores`. Words with labels also get a proposal."""
        predictions = allocate_predictions(self.words)
        predict_into(predictions, model, self.words, np.arange(self.words.word_count), self.scores)
        return predictions

    def clear_labels(self) -> "ScoredWords":
        """Return a copy without labels, which is quicker to predict."""
        return self._replace(words=self.words.clear_labels())


class BaselineModel:
    """Scores any word with the `baseline` of `corpus`, and never by a model that has seen that word."""

    def __init__(
        self,
        corpus: Corpus,
        baseline: Baseline,
        priors: Priors,
        minimums: tuple[int, int],
        language: LanguageTables | None = None,
    ) -> None:
        """`language` has the tables with which `baseline` was fitted. By default they are built again."""
        self.corpus, self.priors, self.minimums = corpus, priors, minimums
        self.margins: tuple[int, int] = tuple(baseline.margins.tolist())
        self.listed = ScoredWords(self.build_words(corpus), baseline.scores.astype(np.float32))
        self.error_odds = np.add.reduceat(np.append(baseline.error_odds, 0), corpus.line_words)[:-1]
        self.index = WordIndex(self.listed.words)
        self.model = None
        if len(baseline.weights):
            language = language or priors.build_language(
                deduplicate_words(self.listed.words, MAX_WORD_COUNT)[0]
            )
            weights = baseline.weights.astype(np.float32)
            self.model = GapModel(language, weights, baseline.part_scores, *self.margins)

    @classmethod
    def fit(
        cls, corpus: Corpus, priors: Priors, minimums: tuple[int, int], max_step_count: int | None = None
    ) -> "BaselineModel":
        """Return the model of a new baseline for `corpus`. `max_step_count` is that of `learn`."""
        detector = learn(corpus, *minimums, priors, max_step_count)
        return cls(corpus, _build_baseline(detector, corpus), priors, minimums, detector.models[0].language)

    def build_words(self, corpus: Corpus) -> WordArrays:
        """Return `corpus` as `WordArrays`, with this model's minimums and hints."""
        return self.priors.build_words(corpus, *self.minimums)

    def score_words(self, words: WordArrays) -> ScoredWords:
        """Return `words` with their scores, which are empty if there were no training words."""
        if words is self.listed.words:
            return self.listed
        if not self.model:
            return ScoredWords(words, EMPTY_SCORES)
        scores = ScoredWords(words.clear_labels(), EMPTY_SCORES).predict(self.model).scores
        # The mean model has seen the listed words, so they keep their held-out scores.
        positions, listed_positions = self.index.match_positions(words)
        scores[positions] = self.listed.scores[listed_positions]
        return ScoredWords(words, scores)

    def predict_words(self, words: WordArrays) -> Predictions:
        """Return the predictions for `words`. They are all 0 if there were no training words."""
        if not self.model:
            return allocate_predictions(words)
        unweighted_model = create_model(self.model.language, 0, self.margins)
        return self.score_words(words).predict(unweighted_model._replace(part_scores=self.model.part_scores))

    def judge(self, corpus: Corpus) -> Judgement:
        """Judge the hyphenations of `corpus`, as the error detector does."""
        return build_judgement(corpus, *self.minimums, self.predict_words(self.build_words(corpus)))
