"""Storing a fitted tagger, and teaching it a few more words without changing its general rules."""

from collections.abc import Mapping
from dataclasses import fields, replace

import numpy as np

from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import Corpus
from patterns.engine.kernels import Array
from patterns.engine.opinion.batches import LetterTable
from patterns.engine.opinion.features import FEATURE_COUNT, GRAM_STARTS, MAX_GRAM_LENGTH
from patterns.engine.opinion.fit import GapModel, fit_weights
from patterns.engine.opinion.language import JointTables, LanguageTables
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.model import (
    BREAK_THRESHOLD,
    EMPTY_SCORES,
    INITIAL_SQUARE_SUM,
    Priors,
    Tagger,
    build_training_order,
    predict_probabilities,
)
from patterns.engine.opinion.words import BREAK, UNKNOWN, WordArrays, concatenate_words

CONTEXT_LENGTH = 5  # Only n-grams of at least this length are updated, where the gap is inside them.
UPDATE_RATE, UPDATE_EPOCH_COUNT = 0.3, 8
MAX_SIMILAR_WORD_COUNT = 40_000
LANGUAGE_ARRAY_NAMES = ("edge_levels", "prefix_levels", "suffix_levels", "edge_scores")


def pack_tagger(tagger: Tagger) -> dict[str, Array]:
    """Return the arrays of the model of `tagger` and of its lexicon, which it must have, by name."""
    model, language = tagger.model, tagger.model.language
    return {
        "weights": model.weights,
        "part_scores": model.part_scores,
        "margins": np.array([model.left_margin, model.right_margin]),
        **language.letter_table._asdict(),
        **language.joints._asdict(),
        **{name: getattr(language, name) for name in LANGUAGE_ARRAY_NAMES},
        **{field.name: getattr(tagger.priors.lexicon, field.name) for field in fields(Lexicon)},
    }


def unpack_tagger(arrays: Mapping[str, Array], priors: Priors) -> Tagger:
    """Return the tagger that `pack_tagger` converted to `arrays`, with `priors` and its own lexicon."""
    language = LanguageTables(
        letter_table=LetterTable(*(arrays[name] for name in LetterTable._fields)),
        joints=JointTables(*(arrays[name] for name in JointTables._fields)),
        **{name: arrays[name] for name in LANGUAGE_ARRAY_NAMES},
    )
    model = GapModel(language, arrays["weights"], arrays["part_scores"], *arrays["margins"].tolist())
    return Tagger(model, replace(priors, lexicon=Lexicon(*(arrays[field.name] for field in fields(Lexicon)))))


def update_tagger(tagger: Tagger, changed: Corpus, listed: Corpus) -> tuple[Tagger, tuple[str, ...]]:
    """Return a copy of `tagger` that has learnt the `changed` words, and the contexts of its errors in them.

    The contexts are patterns, which break each word whose prediction can change much. The `listed` words that
    they break are learnt again, so that one exception does not overrule them.
    """
    words = tagger.build_words(changed)
    is_broken = predict_probabilities(tagger.model, words) > BREAK_THRESHOLD
    contexts = _extract_contexts(
        words, np.flatnonzero((words.labels > UNKNOWN) & (is_broken != (words.labels == BREAK)))
    )
    if not contexts.digits.any():
        return tagger, ()
    words = tagger.build_words(listed)
    has_context = words.any_per_word(Automaton(contexts).find_corpus_breaks(listed) > 0)
    similar_words = words.select_words(np.flatnonzero(has_context)).sample_words(MAX_SIMILAR_WORD_COUNT)
    words = concatenate_words(tagger.build_words(changed), similar_words)
    model = tagger.model._replace(weights=tagger.model.weights.copy())
    order = build_training_order(np.arange(words.word_count), UPDATE_EPOCH_COUNT * words.word_count, [0])
    rates = np.zeros(FEATURE_COUNT, np.float32)
    for length in range(CONTEXT_LENGTH, MAX_GRAM_LENGTH + 1):
        rates[GRAM_STARTS[length - 1] + 1 : GRAM_STARTS[length] - 1] = UPDATE_RATE
    square_sums = np.full_like(model.weights, INITIAL_SQUARE_SUM)
    fit_weights(model, words, EMPTY_SCORES, order, rates, square_sums, fits_part_scores=False)
    return Tagger(model, tagger.priors), notation.format_patterns(contexts)


def _extract_contexts(words: WordArrays, gaps: Array) -> notation.PatternArrays:
    """Return a pattern with the digit 1 for each n-gram of CONTEXT_LENGTH that has one of `gaps` inside."""
    digit_indices = np.tile(np.arange(1, CONTEXT_LENGTH), len(gaps))
    starts = np.repeat(gaps, CONTEXT_LENGTH - 1) - digit_indices
    letters = words.letters[starts[:, None] + np.arange(CONTEXT_LENGTH)]
    digits = (digit_indices[:, None] == np.arange(CONTEXT_LENGTH + 1)).astype(np.uint8)
    is_in_one_word = letters[:, 1:-1].all(axis=1)
    letters = np.where(letters, letters, np.uint32(notation.EDGE_CODE))
    return notation.merge_tables([notation.PatternArrays(letters[is_in_one_word], digits[is_in_one_word])])[0]
