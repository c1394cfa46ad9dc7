"""Applying the list's general rule to the beginnings and endings that the list has too few examples of.

A dictionary lists base forms. An ending that is among the commonest in text may occur in it only in a few
loanwords, from which a model would learn an exception for all the inflected forms.
"""

import numpy as np

from patterns.engine.kernels import Array
from patterns.engine.opinion.batches import CLASS, PREFIX, SUFFIX, LetterTable
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.units import collect_unit_rows
from patterns.engine.opinion.words import BREAK, LOAN_HINT, NO_BREAK, UNKNOWN, WordArrays

MAX_SAMPLE_SIZE = 50_000  # Labelled words.
# A context is thin if this many words of the text have it, and the list has under 1 / MIN_COUNT_RATIO of the
# examples that their share predicts.
MIN_TEXT_COUNT, MIN_COUNT_RATIO = 10, 4
MIN_RULE_SHARE = 0.95  # Of the labelled gaps with the same vowels and consonants around them.
CONTEXT_RADIUS, CLASS_BITS = 3, 2


def label_thin_contexts(letter_table: LetterTable, labelled: WordArrays, lexicon: Lexicon) -> WordArrays:
    """Return the words of the text that `labelled` lacks, and that have a gap in a thin context.

    Only such gaps are labelled, and only where the vowels and consonants around them follow a general rule.
    """
    text_words = lexicon.words.select_words(np.flatnonzero(lexicon.frequencies)).exclude_words(labelled)
    text_words = lexicon.add_loan_hints(text_words)
    if not text_words.word_count or not labelled.word_count:
        return text_words.select_words(np.arange(0))
    labelled = labelled.sample_words(MAX_SAMPLE_SIZE)
    list_mask, text_mask = labelled.labels > UNKNOWN, _find_inner_gaps(text_words)
    *list_sides, list_shapes = _describe_gaps(letter_table, labelled, list_mask)
    *text_sides, text_shapes = _describe_gaps(letter_table, text_words, text_mask)
    is_thin = np.logical_or.reduce(list(map(_find_thin_keys, list_sides, text_sides)))
    shape_count = 1 << 2 * CONTEXT_RADIUS * CLASS_BITS
    total_counts = np.bincount(list_shapes, minlength=shape_count) + 1
    labels = np.full(len(text_shapes), UNKNOWN)
    for label in BREAK, NO_BREAK:
        counts = np.bincount(list_shapes[labelled.labels[list_mask] == label], minlength=shape_count)
        labels[is_thin & (counts > MIN_RULE_SHARE * total_counts)[text_shapes]] = label
    text_words.labels[text_mask] = labels
    return text_words.select_words(np.flatnonzero(text_words.any_per_word(text_words.labels > UNKNOWN)))


def _find_inner_gaps(words: WordArrays) -> Array:
    """Return a mask of the gaps that have two letters on each side, in the `words` that are no loanwords."""
    is_letter = words.letters > 0
    is_inner = is_letter & np.roll(is_letter, 1) & np.roll(is_letter, 2) & np.roll(is_letter, -1)
    return np.asarray(is_inner & (words.labels == UNKNOWN) & (words.hints < LOAN_HINT))


def _describe_gaps(letter_table: LetterTable, words: WordArrays, mask: Array) -> tuple[Array, Array, Array]:
    """Return the hashes of the letters before and after each gap in `mask`, and its letter classes."""
    heads, tails, classes = collect_unit_rows(letter_table, words, [PREFIX, SUFFIX, CLASS])
    positions, classes = np.flatnonzero(mask), np.pad(classes, (0, CONTEXT_RADIUS))
    shapes = np.zeros(len(positions), np.int64)
    for offset in range(-CONTEXT_RADIUS, CONTEXT_RADIUS):
        shapes = shapes << CLASS_BITS | classes[positions + offset]
    return heads[positions], tails[positions], shapes


def _find_thin_keys(list_keys: Array, text_keys: Array) -> Array:
    """Return for each of `text_keys` whether it is common there, and much rarer in `list_keys`."""
    keys, indices, text_counts = np.unique(text_keys, return_inverse=True, return_counts=True)
    list_keys = np.sort(list_keys)
    list_counts = list_keys.searchsorted(keys, "right") - list_keys.searchsorted(keys)
    expected_counts = text_counts * len(list_keys) / max(len(text_keys), 1)
    is_thin = (text_counts >= MIN_TEXT_COUNT) & (expected_counts > MIN_COUNT_RATIO * (list_counts + 1))
    return np.asarray(is_thin[indices])
