"""Online learning: two small models that are refitted after each decision, on top of a baseline's scores.

The baseline is that of the *listed* words, which a source or a person has hyphenated.

    the predictor   hyphenates the *unlisted* words
    the checker     also sees the source's breaks, and learns which of them reviewers correct
"""

from functools import cached_property, lru_cache

import numpy as np

from patterns.engine.corpus import Corpus
from patterns.engine.kernels import Array
from patterns.engine.opinion.active_learning import add_variances, collect_gap_features
from patterns.engine.opinion.baseline import BaselineModel, ScoredWords
from patterns.engine.opinion.crf import INITIAL_PART_SCORES
from patterns.engine.opinion.features import FEATURE_COUNT, FEATURE_RATES
from patterns.engine.opinion.fit import GapModel, fit_weights
from patterns.engine.opinion.language import build_language_tables
from patterns.engine.opinion.letters import SAMPLE_SIZE, infer_letter_classes
from patterns.engine.opinion.line_predictions import (
    LinePredictions,
    OnlineFit,
    PredictedWords,
    find_line_maximums,
)
from patterns.engine.opinion.model import (
    BREAK_THRESHOLD,
    INITIAL_SQUARE_SUM,
    LEARNING_RATE,
    TARGET_VOCABULARY_SIZE,
    build_training_order,
    compute_step_count,
    create_model,
)
from patterns.engine.opinion.thin_contexts import label_thin_contexts
from patterns.engine.opinion.words import BREAK, LOAN_HINT, SOURCE_HINT, UNKNOWN, WordIndex, concatenate_words
from patterns.engine.recipe import LetterClasses

MODEL_POSITION_COUNT = 16_000  # Sets the size of the small models.
STABLE_WORD_COUNT = 1000  # With this many listed words, decisions no longer affect the letter classes.
# The checker scales down and clamps the baseline's scores, because related words often share a mistake.
BASELINE_WEIGHT, MAX_BASELINE_SCORE, SOURCE_SCORE = 0.5, 6, 2.5
CHECKER_LEARNING_RATE, CHECKER_SQUARE_SUM, CHECKER_EPOCH_COUNT = 0.3, 0.3, 5
MAX_ERROR_SHARE = 0.05  # At most this share of the listed words is presumed to be wrong.
MIN_WINDOW_PROBABILITY = 0.8  # Three adjacent gaps get a break if their probabilities sum to more.
# The probability that a loanword keeps the breaks of its own language, however sure the predictor is.
FOREIGN_BREAK_SHARE = 0.2
MAX_THIN_SCORE = 0.5  # A break in a thin context stays doubtful until a person confirms one.


class Learner:
    """Fits the predictor and the checker for a fixed pool of words. It caches what no decision affects."""

    def __init__(self, baseline: BaselineModel, unlisted: Corpus) -> None:
        self.baseline, self.unlisted, self._priors = baseline, unlisted, baseline.priors
        self._listed_words = baseline.listed.words
        self._unlisted = baseline.score_words(baseline.build_words(unlisted).clear_labels())
        self._lower_thin_scores()
        self._vocabulary = concatenate_words(
            self._listed_words.sample_words(TARGET_VOCABULARY_SIZE),
            self._unlisted.words.sample_words(TARGET_VOCABULARY_SIZE),
        )
        # Decisions seldom change the letter classes, so the values that depend on them are cached.
        self._get_language = lru_cache(1)(
            lambda letters: build_language_tables(letters, self._vocabulary, self._priors.joint_tables)
        )
        self._get_precisions = lru_cache(1)(self._compute_precisions)

    def _lower_thin_scores(self) -> None:
        """Cap the scores of the unlisted breaks that rest only on the list's general rule."""
        if (model := self.baseline.model) and (lexicon := self._priors.lexicon):
            thin_words = label_thin_contexts(model.language.letter_table, self._listed_words, lexicon)
            positions, thin_positions = WordIndex(thin_words).match_positions(self._unlisted.words)
            positions, scores = positions[thin_words.labels[thin_positions] == BREAK], self._unlisted.scores
            scores[positions] = np.minimum(scores[positions], MAX_THIN_SCORE)

    def infer_letters(self, decided: Corpus) -> LetterClasses:
        """Return the priors' letter classes, or else infer them from the listed and `decided` words."""
        if self._listed_words.word_count >= STABLE_WORD_COUNT:
            return self._listed_letters
        labelled_words = concatenate_words(self._listed_words, self.baseline.build_words(decided))
        return self._priors.letters or infer_letter_classes(self._vocabulary, labelled_words)

    @cached_property
    def _listed_letters(self) -> LetterClasses:
        return self._priors.letters or infer_letter_classes(self._vocabulary, self._listed_words)

    def _create_model(self, letters: LetterClasses) -> GapModel:
        model = create_model(self._get_language(letters), MODEL_POSITION_COUNT, self.baseline.margins)
        baseline_model = self.baseline.model
        return model._replace(part_scores=baseline_model.part_scores.copy()) if baseline_model else model

    def _fit_predictor(self, decided: Corpus, letters: LetterClasses) -> tuple[GapModel, PredictedWords]:
        """Return the predictor for the `decided` words, and its output for them."""
        model = self._create_model(letters)
        scored = self.baseline.score_words(self.baseline.build_words(decided))
        word_indices = np.flatnonzero(scored.words.any_per_word(scored.words.labels > UNKNOWN))
        order = build_training_order(word_indices, compute_step_count(len(word_indices), 2), [0])
        square_sums = (INITIAL_SQUARE_SUM + self._get_precisions(letters)).astype(np.float32)
        fit_weights(model, *scored, order, LEARNING_RATE * FEATURE_RATES, square_sums)
        return model, PredictedWords(scored.words, _predict_probabilities(model, scored))

    def predict_unlisted_words(self, decided: Corpus, letters: LetterClasses) -> OnlineFit:
        """Fit the predictor on the `decided` words, and return its results for the unlisted words."""
        model, decided_words = self._fit_predictor(decided, letters)
        probabilities, hints = _predict_probabilities(model, self._unlisted), self._unlisted.words.hints
        is_loan = (hints >= LOAN_HINT) & (probabilities > 0)
        probabilities[is_loan] += FOREIGN_BREAK_SHARE * (hints[is_loan] % 2 - probabilities[is_loan])
        predictions = _select_breaks(self.unlisted, probabilities)
        return OnlineFit(
            model, decided_words, self._unlisted.words, predictions, self._get_precisions(letters)
        )

    def predict_decided_words(self, decided: Corpus, letters: LetterClasses) -> LinePredictions:
        """Fit the predictor on `decided`, and predict the same words. Lines of weight 0 are held out."""
        return _select_breaks(decided, self._fit_predictor(decided, letters)[1].probabilities)

    def _compute_precisions(self, letters: LetterClasses) -> Array:
        """Return the baseline's precision by weight row, so that one decision cannot override it."""
        model = self._create_model(letters)
        precisions, sample = np.zeros(len(model.weights)), self._listed_words.sample_words(SAMPLE_SIZE // 4)
        if self.baseline.model:
            probabilities = _predict_probabilities(model, self.baseline.score_words(sample))
            gaps = collect_gap_features(model, sample, probabilities * (1 - probabilities))
            weights = np.full(sample.word_count, self._listed_words.word_count / sample.word_count)
            add_variances(gaps, weights, np.ones(FEATURE_COUNT, np.float32), precisions)
        return precisions

    def check_listed_words(
        self, original: Corpus, decided: Corpus, letters: LetterClasses
    ) -> LinePredictions:
        """Fit the checker on the decisions, and return its results for the listed words.

        `original` and `decided` have the same words: as their source had them, and as decided.
        """
        model, corpus = self._create_checker(letters), self.baseline.corpus
        words, scores = _add_source_hints(self.baseline.score_words(self.baseline.build_words(original)))
        words = words._replace(labels=self.baseline.build_words(decided).labels)
        order = build_training_order(np.arange(words.word_count), CHECKER_EPOCH_COUNT * words.word_count, [0])
        square_sums = np.full_like(model.weights, CHECKER_SQUARE_SUM)
        fit_weights(model, words, scores, order, CHECKER_LEARNING_RATE * FEATURE_RATES, square_sums)
        risks = self._compute_risks(model)
        # A mistake may be systematic, which the checker learns. Or it may be an isolated single-break error,
        # which the baseline finds best; then only part of what the checker has learnt applies.
        systematic_odds = _to_odds(find_line_maximums(risks, corpus))
        odds = systematic_odds + self.baseline.error_odds * np.sqrt(systematic_odds / self._initial_odds)
        odds *= self._reliability
        factors = odds / (1 + odds) * (1 + systematic_odds) / systematic_odds
        line_slice = slice(corpus.line_starts[0], corpus.line_starts[-1])
        risks[line_slice] *= np.repeat(factors.astype(np.float32), np.diff(corpus.line_starts))
        breaks = self._listed_words.labels == BREAK
        return LinePredictions(corpus, np.abs(breaks - np.minimum(risks, 1 - 1e-7)), breaks)

    def _create_checker(self, letters: LetterClasses) -> GapModel:
        return self._create_model(letters)._replace(part_scores=BASELINE_WEIGHT * INITIAL_PART_SCORES)

    def _compute_risks(self, checker: GapModel) -> Array:
        """Return the probability, by `checker`, that each position of the listed words has a wrong label."""
        labels, probabilities = self._listed_words.labels, _predict_probabilities(checker, self._hinted_words)
        return np.asarray(
            np.abs(probabilities - (labels == BREAK)) * (labels > UNKNOWN) * (probabilities > 0)
        )

    @cached_property
    def _reliability(self) -> float:
        """The factor for the odds of an error: under 1 if the baseline disputes too many of the listed words.

        A short or atypical list is hard to predict, which is no evidence against it.
        """
        disputed_count = int(np.count_nonzero(self.baseline.error_odds > 1))
        return float(min(MAX_ERROR_SHARE * self.baseline.corpus.line_count / max(disputed_count, 1), 1) ** 2)

    @cached_property
    def _initial_odds(self) -> Array:
        """For each listed line, the odds of an error according to an untrained checker."""
        risks = self._compute_risks(self._create_checker(self._listed_letters))
        return _to_odds(find_line_maximums(risks, self.baseline.corpus))

    @cached_property
    def _hinted_words(self) -> ScoredWords:
        return _add_source_hints(self.baseline.listed)


def _to_odds(probabilities: Array) -> Array:
    probabilities = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.asarray(probabilities / (1 - probabilities))


def _add_source_hints(scored_words: ScoredWords) -> ScoredWords:
    """Return the checker's input: the labels of `scored_words` become hints, and are added to the scores."""
    words, scores = scored_words
    is_labelled, is_break = words.labels > UNKNOWN, words.labels == BREAK
    baseline_scores = (
        BASELINE_WEIGHT * np.clip(scores, -MAX_BASELINE_SCORE, MAX_BASELINE_SCORE) if len(scores) else 0
    )
    scores = baseline_scores + SOURCE_SCORE * (2 * is_break - 1) * is_labelled
    return ScoredWords(
        words._replace(hints=((SOURCE_HINT + is_break) * is_labelled).astype(np.int8)),
        scores.astype(np.float32),
    )


def _predict_probabilities(model: GapModel, scored_words: ScoredWords) -> Array:
    return scored_words.clear_labels().predict(model).probabilities


def _select_breaks(corpus: Corpus, probabilities: Array) -> LinePredictions:
    """Return `probabilities` for `corpus`, with the breaks that they predict."""
    # If a break may be before a letter or after it, neither is likely. It goes to the likelier gap.
    before, after = np.roll(probabilities, 1), np.roll(probabilities, -1)
    is_best = (
        (probabilities > before)
        & (probabilities >= after)
        & (before + probabilities + after > MIN_WINDOW_PROBABILITY)
    )
    return LinePredictions(corpus, probabilities, (probabilities > BREAK_THRESHOLD) | is_best)
