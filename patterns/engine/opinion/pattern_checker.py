"""The *pattern checker*: the probability that existing patterns are wrong at each gap of a vocabulary.

It is a logistic regression with two kinds of features. The *signs of error* mean the same in every language,
so their coefficients start from PRIOR_COEFFICIENTS: for example, the patterns treat similar words otherwise,
or leave a part without a vowel. The model's usual features start from 0, and learn which contexts people
correct. So the patterns are overruled only as far as the verified words give evidence against them.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import NEWLINE, Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array, to_text
from patterns.engine.opinion.active_learning import collect_gap_features
from patterns.engine.opinion.baseline import BaselineModel, ScoredWords
from patterns.engine.opinion.batches import CLASS, NUCLEI_END, NUCLEI_START, VOWEL
from patterns.engine.opinion.features import FEATURE_RATES, GRAM_FEATURE_COUNT, GRAM_STARTS, HINTS, JOINTS
from patterns.engine.opinion.fit import GapModel
from patterns.engine.opinion.learner import MODEL_POSITION_COUNT
from patterns.engine.opinion.line_predictions import LinePredictions, OnlineFit, PredictedWords
from patterns.engine.opinion.logistic import Examples, fit_logistic
from patterns.engine.opinion.model import build_training_order, create_model, predict_probabilities
from patterns.engine.opinion.units import collect_unit_rows
from patterns.engine.opinion.words import (
    BREAK,
    LOAN_HINT,
    PATTERNS_HINT,
    UNKNOWN,
    WordArrays,
    concatenate_words,
)

# For each sign, the log-odds of an error that it adds at an unbroken gap, and at a break. They are fitted by
# benchmarks/fit_checker_coefficients.py.
PRIOR_COEFFICIENTS = {
    "constant": (-0.4, -2.5),
    "similar words agree": (-0.9, -1.1),
    "the prior agrees": (-2.0, -2.0),
    "verified words agree": (-2.8, -2.8),
    "a part has no nucleus": (-1.2, 0.2),
    "a part has one letter": (0.4, 0.4),
    "a loanword's language disagrees": (0.2, 0.6),
    "between vowels": (-1.3, 0.5),
    "after a vowel": (-0.5, 0.1),
    "before a vowel": (-2.1, -0.8),
}
# Added to the constant. Those coefficients come from files and lists with different conventions, while a
# project's patterns are presumed to follow its own, until decisions show otherwise.
PRESUMPTION = -1.5
COEFFICIENT_VARIANCE = 0.5
# The prior variance of each feature's weight. Long n-grams have more, because an error recurs in a word's
# family. So have the hints, which hold the error rate of each class of contexts.
WEIGHT_VARIANCES = 0.2 * FEATURE_RATES.astype(float)
WEIGHT_VARIANCES[GRAM_STARTS[4] : GRAM_FEATURE_COUNT] *= 3
WEIGHT_VARIANCES[GRAM_FEATURE_COUNT + HINTS : GRAM_FEATURE_COUNT + JOINTS] *= 3
EPOCH_COUNT = 8
HALF_WEIGHT_COUNT = 1000  # The opinion of a baseline of this many verified words counts half.
MAX_VERIFIED_SAMPLE_SIZE = 2000  # The other words of the verified baseline count through its scores.
LOG_ODDS_SCALE, MIN_LOG_ODDS, MAX_LOG_ODDS = 4, -6, 10  # For a model's agreement, as a sign.


class DescribedWords(NamedTuple):
    """Words whose hints are the patterns' breaks, with the signs of error at the gaps inside the minimums.

    positions: int64[gaps]
    breaks: bool[gaps]
    signs: float32[len(PRIOR_COEFFICIENTS), gaps]
    """

    words: WordArrays
    positions: Array
    breaks: Array
    signs: Array

    def compute_scores(self, coefficients: Array) -> Array:
        """Return the log-odds of a break at each gap, for `coefficients` like PRIOR_COEFFICIENTS."""
        error_scores = np.zeros(len(self.positions), np.float32)
        # One feature at a time, because the result of a matrix product depends on the machine.
        for values, (if_unbroken, if_broken) in zip(self.signs, coefficients.astype(np.float32), strict=True):
            error_scores += values * np.where(self.breaks, if_broken, if_unbroken)
        return np.where(self.breaks, -error_scores, error_scores)


def encode_output(hyphenator: Hyphenator, words: WordArrays) -> Corpus:
    """Return `words`, none of which is empty, as `hyphenator` breaks them."""
    codes = words.letters[words.starts[0] + 1 : words.starts[-1] + 1]
    return encode(hyphenator.hyphenate(to_text(np.where(codes, codes, NEWLINE))))


class PatternChecker:
    """Checks the words of `patterns`, a baseline that is fitted on the output of `hyphenator`.

    `verified` is the baseline of the words that a source or a person has hyphenated, if any.
    """

    def __init__(self, hyphenator: Hyphenator, patterns: BaselineModel, verified: BaselineModel) -> None:
        self.hyphenator, self.patterns, self.verified = hyphenator, patterns, verified
        words = patterns.listed.words
        self._language = patterns.model.language if patterns.model else patterns.priors.build_language(words)

    def _create_model(self) -> GapModel:
        return create_model(self._language, MODEL_POSITION_COUNT, self.patterns.minimums)

    @cached_property
    def _vocabulary(self) -> DescribedWords:
        return self.describe_words(self.patterns.listed.words)

    def describe_words(self, words: WordArrays) -> DescribedWords:
        """Return the signs of error in `words`, whose labels are the patterns' breaks."""
        positions = np.flatnonzero(words.labels > UNKNOWN)
        breaks, hints = words.labels[positions] == BREAK, words.hints[positions]

        def compute_agreement(probabilities: Array) -> Array:
            probabilities = probabilities[positions].astype(float)
            log_odds = np.log((probabilities + 1e-9) / (1 - probabilities + 1e-6)) * (probabilities > 0)
            agreements = np.where(breaks, log_odds, -log_odds).clip(MIN_LOG_ODDS, MAX_LOG_ODDS)
            return np.asarray(agreements / LOG_ODDS_SCALE)

        classes, nuclei_starts, nuclei_ends = collect_unit_rows(
            self._language.letter_table, words, [CLASS, NUCLEI_START, NUCLEI_END]
        )
        # The two parts that a break at the gap makes.
        boundaries = np.flatnonzero((words.labels == BREAK) | (words.letters == 0))
        starts = boundaries[boundaries.searchsorted(positions) - 1]
        starts += words.letters[starts] == 0
        ends = boundaries[boundaries.searchsorted(positions, "right")]
        is_after_vowel, is_before_vowel = classes[positions - 1] == VOWEL, classes[positions] == VOWEL
        verified_weight = self.verified.corpus.line_count / (
            self.verified.corpus.line_count + HALF_WEIGHT_COUNT
        )
        signs = {
            "constant": np.ones(len(positions)),
            "similar words agree": compute_agreement(self.patterns.predict_words(words).probabilities),
            "the prior agrees": compute_agreement(predict_probabilities(self._create_model(), words)),
            "verified words agree": verified_weight
            * compute_agreement(self.verified.predict_words(words).probabilities),
            "a part has no nucleus": (nuclei_ends[positions] == nuclei_starts[starts])
            | (nuclei_ends[ends] == nuclei_starts[positions]),
            "a part has one letter": (positions - starts == 1) | (ends - positions == 1),
            "a loanword's language disagrees": (hints >= LOAN_HINT) & (hints % 2 != breaks),
            "between vowels": is_after_vowel & is_before_vowel,
            "after a vowel": is_after_vowel & ~is_before_vowel,
            "before a vowel": ~is_after_vowel & is_before_vowel,
        }
        hinted_words = words._replace(hints=(PATTERNS_HINT + (words.labels == BREAK)).astype(np.int8))
        sign_rows = np.array([signs[name] for name in PRIOR_COEFFICIENTS], np.float32)
        return DescribedWords(hinted_words, positions, breaks, sign_rows)

    def check_words(self, decided_corpus: Corpus) -> OnlineFit:
        """Fit the checker on `decided_corpus` and some verified words, and apply it to the vocabulary."""
        sample = self.verified.listed.words.sample_words(MAX_VERIFIED_SAMPLE_SIZE)
        correct_words = concatenate_words(self.patterns.build_words(decided_corpus), sample)
        correct_words = correct_words.select_words(
            np.flatnonzero(correct_words.any_per_word(correct_words.labels > UNKNOWN))
        )
        words = self.patterns.build_words(encode_output(self.hyphenator, correct_words))
        described = self.describe_words(words.select_words(np.arange(words.word_count)))
        model, labels = self._create_model(), correct_words.labels
        coefficients = _fit_examples(model, described, labels)
        decided_words = described.words._replace(labels=labels)
        decided = PredictedWords(decided_words, _predict_words(model, coefficients, described))
        vocabulary = self._vocabulary
        predictions = LinePredictions(
            self.patterns.corpus,
            _predict_words(model, coefficients, vocabulary),
            vocabulary.words.labels == BREAK,
        )
        return OnlineFit(model, decided, vocabulary.words, predictions, np.zeros(len(model.weights)))


def _fit_examples(model: GapModel, described: DescribedWords, labels: Array) -> Array:
    """Write the weights of `model` for the correct `labels` of `described`, and return the coefficients."""
    words, positions, breaks, signs = described
    coefficients = np.array(list(PRIOR_COEFFICIENTS.values()))
    coefficients[0] += PRESUMPTION
    # Each sign has two columns, for unbroken gaps and for breaks. A score is the log-odds of a break.
    values = (signs.T[:, :, None] * np.column_stack([~breaks, -1 * breaks])[:, None]).astype(np.float32)
    examples = Examples(
        collect_gap_features(model, words, (words.labels > UNKNOWN).astype(np.float32)).rows,
        np.ascontiguousarray(values.reshape(len(positions), coefficients.size)),
        described.compute_scores(coefficients),
        labels[positions] == BREAK,
    )
    gaps = np.flatnonzero(labels[positions] > UNKNOWN)
    changes, variances = np.zeros(coefficients.size), np.full(coefficients.size, COEFFICIENT_VARIANCE)
    order = build_training_order(gaps, EPOCH_COUNT * len(gaps), [0])
    fit_logistic(examples, order, (WEIGHT_VARIANCES, variances), model.weights, changes)
    return np.asarray(coefficients + changes.reshape(coefficients.shape))


def _predict_words(model: GapModel, coefficients: Array, described: DescribedWords) -> Array:
    """Return the probability of a break at each position of `described`; 0 outside the minimums."""
    positions = described.positions
    base_scores, probabilities = np.zeros((2, len(described.words.letters)), np.float32)
    base_scores[positions] = described.compute_scores(coefficients)
    scores = ScoredWords(described.words, base_scores).clear_labels().predict(model).scores[positions]
    probabilities[positions] = 1 / (1 + np.exp(-scores.clip(-15, 15).astype(float)))
    return probabilities
