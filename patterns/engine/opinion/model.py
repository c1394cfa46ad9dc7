"""Fitting and applying the model that gives each gap a break probability.

It is used for prediction, distillation and error detection.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial, reduce

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import LISTED, PADDING, Corpus, encode, insert_hyphens
from patterns.engine.kernels import Array, Utf8, map_chunks, to_codes, to_text
from patterns.engine.opinion.crf import INITIAL_PART_SCORES
from patterns.engine.opinion.features import FEATURE_RATES, WEIGHT_PADDING
from patterns.engine.opinion.fit import GapModel, Predictions, fit_weights, predict_words
from patterns.engine.opinion.language import NO_JOINTS, JointTables, LanguageTables, build_language_tables
from patterns.engine.opinion.letters import infer_letter_classes
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.thin_contexts import label_thin_contexts
from patterns.engine.opinion.words import (
    WordArrays,
    build_word_arrays,
    concatenate_words,
    deduplicate_words,
    infer_margins,
)
from patterns.engine.recipe import LetterClasses
from wordlists.core.text import spelling

MAX_WORD_COUNT = 250_000  # The number of spellings that it trains on.
TARGET_VOCABULARY_SIZE = 50_000  # With this many labelled words, bare ones add little.
MIN_STEP_COUNT, MAX_EPOCH_COUNT, EPOCH_COUNT = 60_000, 10, 4  # A step reads one word.
LEARNING_RATE, INITIAL_SQUARE_SUM = 0.15, 0.1  # AdaGrad's parameters.
MAX_WEIGHT_COUNT = 1 << 21
BREAK_THRESHOLD = 0.55  # A break is predicted above this probability. A bad one is worse than a missed one.
# A stored prediction stays while each probability is within this distance of agreeing with it.
RETENTION_MARGIN = 0.15
EMPTY_SCORES = np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class Priors:
    """What is known about a language, besides its hyphenated words."""

    letters: LetterClasses | None = None  # Inferred from the words, if None.
    related: Sequence[str] = ()  # Patterns of a similar language.
    rules: Callable[[list[str]], list[str]] | None = None  # Corrects the texts that the model predicts.
    lexicon: Lexicon | None = None

    @property
    def joint_tables(self) -> JointTables:
        return self.lexicon.joint_tables if self.lexicon else NO_JOINTS

    @cached_property
    def _automaton(self) -> Automaton | None:
        return Automaton(notation.parse_patterns(self.related)) if self.related else None

    def build_words(self, corpus: Corpus, left: int, right: int) -> WordArrays:
        """Return `corpus` as `WordArrays`, with hints from the `related` patterns and the `lexicon`."""
        words = build_word_arrays(corpus, left, right, self._automaton)
        return self.lexicon.add_loan_hints(words) if self.lexicon else words

    def build_language(
        self, labelled_words: WordArrays, bare_words: WordArrays | None = None
    ) -> LanguageTables:
        """Return the tables of `labelled_words`, plus `bare_words` up to TARGET_VOCABULARY_SIZE in all."""
        missing_count = TARGET_VOCABULARY_SIZE - labelled_words.word_count
        vocabulary = (
            concatenate_words(labelled_words, bare_words.sample_words(missing_count))
            if bare_words and missing_count > 0
            else labelled_words
        )
        return build_language_tables(
            self.letters or infer_letter_classes(vocabulary, labelled_words), vocabulary, self.joint_tables
        )

    def add_thin_contexts(self, language: LanguageTables, words: WordArrays) -> WordArrays:
        """Return `words`, followed by the result of `label_thin_contexts` for them."""
        if not self.lexicon or not self.lexicon.frequencies.any():
            return words
        return concatenate_words(words, label_thin_contexts(language.letter_table, words, self.lexicon))


NO_PRIORS = Priors()


def compute_step_count(word_count: int, epoch_count: int = EPOCH_COUNT) -> int:
    """Return the number of training steps for `epoch_count` epochs over `word_count` words.

    A small list gets more epochs, up to MAX_EPOCH_COUNT, to reach MIN_STEP_COUNT.
    """
    return max(
        epoch_count * min(word_count, MAX_WORD_COUNT), min(MAX_EPOCH_COUNT * word_count, MIN_STEP_COUNT)
    )


def create_model(language: LanguageTables, position_count: int, margins: tuple[int, int]) -> GapModel:
    """Return an untrained model, with a weight table sized for the features of `position_count` positions."""
    size = min(MAX_WEIGHT_COUNT, 32 << max(position_count, 4096).bit_length())
    return GapModel(
        language, np.zeros(size + WEIGHT_PADDING, np.float32), INITIAL_PART_SCORES.copy(), *margins
    )


def build_training_order(word_indices: Array, step_count: int, seed: Sequence[int]) -> Array:
    """Return `step_count` items of `word_indices`, shuffled again for each epoch."""
    rng = np.random.default_rng(seed)
    epochs = [rng.permutation(word_indices) for _ in range(0, step_count, max(len(word_indices), 1))]
    return np.concatenate([word_indices[:0], *epochs])[:step_count]


def fit_model(
    language: LanguageTables, words: WordArrays, margins: tuple[int, int], order: Array
) -> GapModel:
    """Return a new model fitted on `words`, which are read in the `order` of their indices."""
    model = create_model(language, len(words.letters), margins)
    fit_weights(
        model,
        words,
        EMPTY_SCORES,
        order,
        LEARNING_RATE * FEATURE_RATES,
        np.full_like(model.weights, INITIAL_SQUARE_SUM),
    )
    return model


def average_models(models: Sequence[GapModel]) -> GapModel:
    """Return a model with the mean weights and part scores of `models`."""
    return models[0]._replace(
        weights=reduce(np.add, (model.weights for model in models)) / len(models),
        part_scores=reduce(np.add, (model.part_scores for model in models)) / len(models),
    )


def allocate_predictions(words: WordArrays) -> Predictions:
    """Return zeroed prediction arrays for `words`."""
    scores, probabilities = np.zeros((2, len(words.letters)), np.float32)
    return Predictions(scores, probabilities, np.zeros(len(scores), bool), np.zeros(words.word_count))


def predict_into(
    predictions: Predictions,
    model: GapModel,
    words: WordArrays,
    word_indices: Array,
    base_scores: Array = EMPTY_SCORES,
) -> None:
    """Run `predict_words` in parallel on the words at `word_indices`, and write to `predictions`."""
    chunks = np.array_split(word_indices, len(word_indices) // 5000 + 1)
    map_to_list(lambda chunk: predict_words(model, words, base_scores, chunk, predictions), chunks)


def predict_probabilities(model: GapModel, words: WordArrays, first_word: int = 0) -> Array:
    """Return the probability of a break before each position of `words`, ignoring their labels.

    It is 0 in the words before index `first_word`.
    """
    predictions = allocate_predictions(words)
    predict_into(predictions, model, words.clear_labels(), np.arange(first_word, words.word_count))
    return predictions.probabilities


@dataclass(frozen=True, eq=False)
class Tagger:
    """A model fitted on all the labelled words. It memorises them, so it cannot detect errors in them."""

    model: GapModel
    priors: Priors

    def build_words(self, corpus: Corpus) -> WordArrays:
        """Return `corpus` as `WordArrays`, with the model's margins and hints."""
        return self.priors.build_words(corpus, self.model.left_margin, self.model.right_margin)

    def hyphenate(self, spellings: str, language: str = "") -> str:
        """Hyphenate `spellings`, one per line, in the format of `Hyphenator.hyphenate`."""
        return self.hyphenate_utf8(spellings.encode(), language).decode()

    def hyphenate_utf8(self, spellings: Utf8, language: str = "") -> bytes:
        """Do what `hyphenate` does, for `spellings` in UTF-8."""
        return map_chunks(lambda chunk: self._hyphenate_lines(bytes(chunk), language), spellings)

    def accepts_lines(self, corpus: Corpus) -> Array:
        """Return for each line of `corpus` whether no change of its breaks would clearly be better."""
        probabilities = predict_probabilities(self.model, self.build_words(corpus))
        is_rejected = np.where(
            corpus.marks & LISTED,
            probabilities < BREAK_THRESHOLD - RETENTION_MARGIN,
            probabilities > BREAK_THRESHOLD + RETENTION_MARGIN,
        )
        return ~np.logical_or.reduceat(is_rejected, corpus.line_starts)[:-1]

    def _hyphenate_lines(self, lines: bytes, language: str) -> bytes:
        # Only Σ has a lower case that depends on its neighbours. Otherwise lowering the alphabet suffices.
        lookup_text = spelling.to_lower(lines.decode(), language).encode() if "Σ".encode() in lines else lines
        corpus = encode(lookup_text.replace(b"-", b"--"))
        corpus = replace(corpus, alphabet=to_codes(spelling.to_lower(to_text(corpus.alphabet), language)))
        probabilities = predict_probabilities(self.model, self.build_words(corpus))
        # The corpus has no position for a digit, dot or star, which no spelling should have.
        broken = np.pad(probabilities[PADDING:] > BREAK_THRESHOLD, (0, len(lines)))
        return insert_hyphens(lines, broken.view(np.uint8))


def train_tagger(
    corpus: Corpus,
    vocabulary: Corpus | None,
    left: int,
    right: int,
    priors: Priors = NO_PRIORS,
    seed: int = 0,
) -> Tagger:
    """Fit a tagger on `corpus`. Its bare words are the lexicon of `priors`, or else those of `vocabulary`.

    If `corpus` has no labelled word, the tagger predicts from the letters' classes and statistics alone.
    """
    listed_words = priors.build_words(corpus, left, right)
    words, _ = deduplicate_words(listed_words, MAX_WORD_COUNT)
    bare_words, missing_count = None, TARGET_VOCABULARY_SIZE - words.word_count
    if missing_count > 0 and priors.lexicon:
        bare_words = priors.lexicon.words.exclude_words(listed_words).sample_words(missing_count)
    elif missing_count > 0 and vocabulary:
        bare_words = (
            build_word_arrays(vocabulary, 1, 1).exclude_words(listed_words).sample_words(missing_count)
        )
    digest = hashlib.sha256()
    for array in words.letters, words.labels, words.hints, *([bare_words.letters] if bare_words else []):
        digest.update(hashlib.sha256(array.data).digest())
    request = _FitRequest(
        digest.digest(),
        priors.letters,
        priors.lexicon,
        infer_margins(words, left, right),
        seed,
        words,
        bare_words,
    )
    return Tagger(_fit_cached(request), priors)


@dataclass(frozen=True)
class _FitRequest:
    """The arguments of `_fit_cached`, hashable so that they can be its cache key."""

    digest: bytes  # Of `words` and `bare_words`, which are not compared.
    letters: LetterClasses | None
    lexicon: Lexicon | None
    margins: tuple[int, int]
    seed: int
    words: WordArrays = field(compare=False)
    bare_words: WordArrays | None = field(compare=False)


@lru_cache(maxsize=1)  # A round uses the same model for prediction and distillation.
def _fit_cached(request: _FitRequest) -> GapModel:
    """Return the mean of two models, fitted on the words of `request` in different orders."""
    priors = Priors(request.letters, lexicon=request.lexicon)
    language = priors.build_language(request.words, request.bare_words)
    words = priors.add_thin_contexts(language, request.words)
    word_count = words.word_count
    orders = [
        build_training_order(np.arange(word_count), compute_step_count(word_count), [request.seed, fit_index])
        for fit_index in range(2)
    ]
    return average_models(map_to_list(partial(fit_model, language, words, request.margins), orders))
