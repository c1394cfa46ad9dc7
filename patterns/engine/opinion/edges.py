"""Proposes the breaks next to a word's first and last letter, which a list with margins of 2 lacks.

`ome-le-ta` becomes `o-me-le-ta` if `o` and the rest of its syllable each have a vowel, and the tagger would
break the same letters inside a word (`tato-meleta`). Words whose edges are labelled then correct that
estimate for the words that begin or end as they do.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import LISTED, Corpus, concatenate_ranges
from patterns.engine.kernels import Array, to_codes
from patterns.engine.opinion.batches import VOWEL
from patterns.engine.opinion.fit import GapModel
from patterns.engine.opinion.model import NO_PRIORS, Priors, predict_probabilities, train_tagger
from patterns.engine.opinion.words import BREAK, UNKNOWN, WordArrays, build_word_arrays

SYLLABLE_COUNT = 3  # How many of the commonest syllables are attached, one at a time.
MAX_CONTEXT_LENGTH = 5  # Labelled edges are compared on up to this many letters.
ESTIMATE_WEIGHT = 1.0  # The weight of an estimate, in labelled words.


class EdgeProposals(NamedTuple):
    """One item in each array for each proposed break, in the list's order."""

    lines: Array
    offsets: Array  # How many characters of the line's spelling come before the break.
    confidences: Array  # From 0.5 to 1.


def propose_edges(corpus: Corpus, priors: Priors = NO_PRIORS) -> EdgeProposals:
    """Propose breaks after the first letter and before the last letter of the words of `corpus`.

    Only unknown gaps get a proposal, so `corpus` must be encoded with its lines' margins.
    """
    words = build_word_arrays(corpus, 1, 1)
    # Outside a line's margins only breaks are labelled, so using them as examples would be biased.
    is_labelled = (
        build_word_arrays(replace(corpus, marks=corpus.marks & ~np.uint8(LISTED)), 1, 1).labels > UNKNOWN
    )
    model = train_tagger(corpus, None, 2, 2, Priors(priors.letters)).model
    is_vowel = model.language.letter_table.classes[words.letters] == VOWEL
    syllables = _find_open_syllables(words, is_vowel)
    word_indices = np.flatnonzero(np.diff(words.starts) > 2)
    confidences = np.zeros(len(words.letters), np.float32)
    for step in (-1, 1):  # From the last letter inwards, then from the first.
        dot_positions = words.starts[word_indices + (step < 0)]
        gaps = dot_positions + (2 if step > 0 else -1)
        is_possible = is_vowel[dot_positions + step] & _has_vowel_beside(words, is_vowel, gaps, step)
        estimates = np.zeros(len(gaps))
        for syllable in syllables:
            estimates[is_possible] += (
                _predict_with_context(model, words, word_indices[is_possible], syllable, step)
                / SYLLABLE_COUNT
            )
        confidences[gaps] = _calibrate_estimates(
            estimates, words, dot_positions, words.labels[gaps], is_labelled[gaps], step
        )
    positions = np.flatnonzero((confidences > 0.5) & (words.labels == UNKNOWN))
    lines = np.searchsorted(corpus.line_starts, positions, side="right") - 1
    return EdgeProposals(lines, positions - corpus.line_starts[lines], confidences[positions])


def _find_open_syllables(words: WordArrays, is_vowel: Array) -> list[str]:
    """Return the SYLLABLE_COUNT commonest syllables of one consonant and one vowel in `words`."""
    is_break = words.labels == BREAK
    starts = np.flatnonzero(is_break[:-2] & ~is_vowel[:-2] & is_vowel[1:-1] & is_break[2:])
    pairs = words.letters[starts].astype(np.int64) << 32 | words.letters[starts + 1]
    pairs, counts = np.unique(pairs, return_counts=True)
    return [
        chr(pair >> 32) + chr(pair & 0xFFFFFFFF)
        for pair in pairs[np.argsort(-counts, kind="stable")][:SYLLABLE_COUNT]
    ]


def _has_vowel_beside(words: WordArrays, is_vowel: Array, gaps: Array, step: int) -> Array:
    """Return whether a vowel lies between each of `gaps` and the next break or dot in direction `step`."""
    boundaries = np.flatnonzero((words.labels == BREAK) | (words.letters == 0))
    next_boundaries = boundaries[np.searchsorted(boundaries, gaps + (step > 0)) - (step < 0)]
    vowels_before = is_vowel.cumsum(dtype=np.int32) - is_vowel
    return np.asarray(vowels_before[next_boundaries] != vowels_before[gaps])


def _predict_with_context(
    model: GapModel, words: WordArrays, word_indices: Array, syllable: str, step: int
) -> Array:
    """Return the probability of each word's edge break, with `syllable` attached to make it an inner gap.

    `step` is 1 for the gap after the first letter, and -1 for the gap before the last.
    """
    prefix, suffix = (syllable + syllable[0], "") if step > 0 else ("", syllable)
    letters = np.concatenate([to_codes(f"\0{prefix}{suffix}"), words.letters])
    shift = len(letters) - len(words.letters)
    range_starts, range_ends = np.zeros((2, len(word_indices), 3), np.int64)
    range_starts[:, 1], range_starts[:, 2] = words.starts[word_indices] + 1 + shift, 1 + len(prefix)
    range_ends[:, 0] = 1 + len(prefix)
    range_ends[:, 1] = words.starts[word_indices + 1] + shift
    range_ends[:, 2] = shift
    positions, starts = concatenate_ranges(range_starts.ravel(), range_ends.ravel(), 0)
    labels = np.full(len(positions), UNKNOWN, np.int8)
    extended_words = WordArrays(
        letters[positions], labels, starts[::3].copy(), words.max_length + shift, np.zeros_like(labels)
    )
    probabilities = predict_probabilities(model, extended_words)
    return np.asarray(probabilities[starts[1::3] + 1 if step > 0 else starts[2::3] - 1])


def _calibrate_estimates(
    estimates: Array, words: WordArrays, dot_positions: Array, labels: Array, is_labelled: Array, step: int
) -> Array:
    """Correct `estimates` by the mean error on labelled words with the same edge letters.

    The correction is repeated for 2 to MAX_CONTEXT_LENGTH letters.

    """
    groups = np.zeros(len(dot_positions), np.int64)
    is_past_end = np.zeros(len(dot_positions), bool)
    for length in range(1, MAX_CONTEXT_LENGTH + 1):
        letters = words.letters[dot_positions + step * length] * ~is_past_end
        is_past_end |= letters == 0
        groups = np.unique(groups << 21 | letters, return_inverse=True)[1]
        if length > 1:
            errors = np.bincount(groups, (labels - estimates) * is_labelled) / (
                np.bincount(groups, is_labelled) + ESTIMATE_WEIGHT
            )
            estimates = np.clip(estimates + errors[groups], 0, 1)
    return estimates
