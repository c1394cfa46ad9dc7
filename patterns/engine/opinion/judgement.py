"""Error detection: each word of a list is judged by a model that was not trained on it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hyphsite.threads import map_to_list
from patterns.engine.corpus import LISTED, Corpus
from patterns.engine.gaps import build_broken_gaps
from patterns.engine.kernels import Array
from patterns.engine.opinion.fit import GapModel, Predictions
from patterns.engine.opinion.model import (
    MAX_WORD_COUNT,
    NO_PRIORS,
    Priors,
    allocate_predictions,
    average_models,
    build_training_order,
    compute_step_count,
    fit_model,
    predict_into,
)
from patterns.engine.opinion.words import WordArrays, deduplicate_words, hash_words, infer_margins
from patterns.engine.score import Score

FOLD_COUNT, EPOCH_COUNT = 4, 2

# Thresholds on a doubt: the listed hyphenation is probably wrong; and it is almost certainly wrong.
SUSPECT_THRESHOLD, STRONG_THRESHOLD = 0.5, 0.95


@dataclass(frozen=True, eq=False)
class Judgement:
    """The error detector's results for each line of `corpus`. Offsets count characters of the spelling."""

    corpus: Corpus
    left: int
    right: int
    scores: Array  # For each position of the corpus, the score that its probability was computed from.
    probabilities: Array  # For each position, the probability of a break before it.
    flips: Array  # For each position, whether the proposal differs from the list.
    doubts: Array  # For each line, from 0 to 1: how likely it is that a labelled gap is wrong.

    @property
    def unsure(self) -> Array:
        """For each line, the expected number of gaps that the model itself predicts wrongly."""
        error_probabilities = np.minimum(self.probabilities, 1 - self.probabilities)
        return np.asarray(np.add.reduceat(error_probabilities, self.corpus.line_starts)[:-1])

    @property
    def disputed(self) -> Array:
        """For each line, whether its proposal differs from the list."""
        return np.logical_or.reduceat(self.flips, self.corpus.line_starts)[:-1]

    def chances_at(self, lines: ArrayLike, offsets: ArrayLike) -> Array:
        """Return the probability of a break at each gap that `lines` and `offsets` identify."""
        positions = self.corpus.line_starts[np.asarray(lines, int)] + np.asarray(offsets, int)
        return np.asarray(self.probabilities[positions])

    def proposal(self, line: int) -> tuple[int, ...]:
        """Return the breaks of `line` after the best edits, each of which adds, drops or moves one break."""
        positions = slice(*self.corpus.word_starts[self.corpus.line_words[line : line + 2]])
        return tuple(
            np.flatnonzero((self.corpus.marks[positions] & LISTED > 0) ^ self.flips[positions]).tolist()
        )

    def score(self, threshold: float = 0.5) -> Score:
        """Return the score of breaking where the probability exceeds `threshold`. Every word is held out."""
        return build_broken_gaps(
            self.corpus, self.left, self.right, self.probabilities > threshold
        ).compute_score()


def build_judgement(corpus: Corpus, left: int, right: int, predictions: Predictions) -> Judgement:
    """Return the judgement of the lines of `corpus`, from the `predictions` for its words."""
    scores, probabilities, flips, error_odds = predictions
    error_odds = np.add.reduceat(np.append(error_odds, 0), corpus.line_words)[:-1]
    return Judgement(corpus, left, right, scores, probabilities, flips, error_odds / (1 + error_odds))


@dataclass(frozen=True, eq=False)
class ErrorDetector:
    """A model for each fold of the spellings, fitted on the other folds. Their mean judges a new word."""

    models: tuple[GapModel, ...]
    digests: Array  # The sorted hashes of the spellings that it was trained on.
    priors: Priors
    left: int
    right: int

    def judge(self, corpus: Corpus) -> Judgement:
        """Judge `corpus`: the training corpus or any other. Gaps of weight 0 are never doubted."""
        predictions = self.predict_held_out(self.priors.build_words(corpus, self.left, self.right))
        return build_judgement(corpus, self.left, self.right, predictions)

    def predict_held_out(self, words: WordArrays) -> Predictions:
        """Predict each of `words` by a model that has not seen it. All 0 if `digests` is empty."""
        predictions, digests = allocate_predictions(words), hash_words(words)
        if len(self.digests):
            folds = np.where(np.isin(digests, self.digests), digests % FOLD_COUNT, FOLD_COUNT)
            for fold, model in enumerate([*self.models, average_models(self.models)]):
                predict_into(predictions, model, words, np.flatnonzero(folds == fold))
        return predictions


def learn(
    corpus: Corpus,
    left: int = 2,
    right: int = 2,
    priors: Priors = NO_PRIORS,
    max_step_count: int | None = None,
) -> ErrorDetector:
    """Fit an error detector on the gaps of `corpus` that have non-zero weight.

    Of more than MAX_WORD_COUNT spellings, a sample is used. Each fold's model reads at most `max_step_count`
    words, which trades accuracy for time.
    """
    words, digests = deduplicate_words(priors.build_words(corpus, left, right), MAX_WORD_COUNT)
    language, margins = priors.build_language(words), infer_margins(words, left, right)
    words = priors.add_thin_contexts(language, words)
    folds = np.append(digests % FOLD_COUNT, np.full(words.word_count - len(digests), FOLD_COUNT, np.uint64))

    def fit_fold(fold: int) -> GapModel:
        training_indices = np.flatnonzero(folds != fold)
        step_count = compute_step_count(len(training_indices), EPOCH_COUNT)
        order = build_training_order(training_indices, step_count, [fold])
        return fit_model(language, words, margins, order[:max_step_count])

    return ErrorDetector(tuple(map_to_list(fit_fold, range(FOLD_COUNT))), digests, priors, left, right)
