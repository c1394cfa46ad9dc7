"""Finding the letters that can be the nucleus of a syllable: vowels and syllabic consonants."""

import numpy as np

from patterns.engine.kernels import Array
from patterns.engine.opinion.letters.counts import (
    MIN_COUNT,
    MIN_RATE,
    EncodedWords,
    PairCounts,
    count_pair_contexts,
    count_pairs,
    find_consonants,
)
from patterns.engine.opinion.words import BREAK

MIN_VOWEL_SCORE = 0.25  # Relative to the mean score on the vowels' side of the cut.
# The share of a letter's occurrences as a word's first nucleus. See `find_vowels`.
MIN_RETAINED_SHARE, MIN_SYLLABIC_SHARE = 0.03, 0.2
NUCLEUS_THRESHOLDS = (0.006, 0.8), (0.06, 0.5)  # See `_find_first_nuclei`.
MAX_NEIGHBOUR_SHARE, MIN_GLIDE_SHARE = 0.6, 0.5  # See `find_vowels`.
VOWELLESS_PART_COST = 5  # See `refine_vowels`.
MIN_INNER_SHARE, MIN_BETWEEN_SHARE, MIN_VARIED_SHARE = 0.9, 0.02, 0.25  # See `find_syllabic`.


def find_vowels(letters: Array, base_ids: Array) -> tuple[Array, Array]:
    """Return masks of the vowels in `letters`, and of the forms of consonants that are always nuclei (`ĺ`).

    Alternation alone misses a vowel that often follows another (`ю`), and includes a sign that follows
    consonants (`ь`). A real vowel is often a word's first nucleus. Forms with the same `base_ids` share a
    class, unless their own occurrences contradict it.
    """
    pair_counts = count_pairs(letters, len(base_ids))[0]
    counts = pair_counts.sum(0)
    # The letters of `ch` also alternate like vowels, but a vowel has many different neighbours.
    max_counts = MAX_NEIGHBOUR_SHARE * counts + MIN_COUNT
    is_vowel = _find_alternating_letters(pair_counts, base_ids) & (
        np.maximum(pair_counts[:, 1:].max(1), pair_counts[1:].max(0)) <= max_counts
    )
    pairs = count_pair_contexts(letters, is_vowel)
    noise_count = min(MIN_COUNT, MIN_RATE * pairs.word_count)
    is_nucleus = _find_first_nuclei(pairs, noise_count)
    is_often_between = pairs.in_onset_before_other[1:].sum(0) > MIN_SYLLABIC_SHARE * counts
    if (is_nucleus & ~is_vowel).any():
        pairs = count_pair_contexts(letters, is_vowel | is_nucleus)
        is_nucleus &= _find_first_nuclei(pairs, noise_count)
    is_vowel &= pairs.in_onset_before_other.sum(0) > MIN_RETAINED_SHARE * counts + noise_count
    is_vowel |= is_nucleus
    is_glide = (
        np.minimum(pairs.before_vowel.sum(0), counts - pair_counts[find_consonants(is_vowel)].sum(0))
        > MIN_GLIDE_SHARE * counts + MIN_COUNT
    )
    return is_vowel[base_ids] & (is_vowel | ~is_glide), is_nucleus & is_often_between & ~is_vowel[base_ids]


def _find_first_nuclei(pairs: PairCounts, noise_count: float) -> Array:
    """Return a mask of the letters that are nuclei, although `pairs` may count them as part of an onset.

    There they seldom precede a vowel, and over `noise_count` times they lie between various consonants. The
    more often they do the latter, the more often they may precede a vowel, as `u` does in `qu`.
    """
    predecessor_counts, counts = pairs.in_onset_before_other[1:], pairs.total.sum(0)
    # In a fixed cluster, such as `sch`, both neighbours are always the same.
    cluster_counts = np.minimum(predecessor_counts.max(0), pairs.after_initial.max(1))
    varied_counts = predecessor_counts.sum(0) - cluster_counts - noise_count
    nucleus_shares = pairs.in_onset_before_other.sum(0) / pairs.in_onset.sum(0).clip(1)
    is_nucleus = np.zeros(len(counts), bool)
    for min_varied_share, min_nucleus_share in NUCLEUS_THRESHOLDS:
        is_nucleus |= (varied_counts > min_varied_share * counts) & (nucleus_shares > min_nucleus_share)
    return np.pad(is_nucleus[1:-1], 1)


def _find_alternating_letters(pair_counts: Array, base_ids: Array) -> Array:
    """Return a mask of the likely vowels, from the `pair_counts` of adjacent letters.

    Vowels and consonants tend to alternate, so they are the two sides of the maximum cut of the graph of
    adjacent letters. The eigenvector of its lowest eigenvalue approximates that cut. The side with fewer
    base letters (by `base_ids`) is the vowels.
    """
    adjacency = (pair_counts + pair_counts.T).astype(float)
    adjacency[[0, -1]] = adjacency[:, [0, -1]] = 0
    np.fill_diagonal(adjacency, 0)
    if not adjacency.any():
        return np.zeros(len(pair_counts), bool)
    degrees = adjacency.sum(1) + 1
    scores = np.linalg.eigh(adjacency / np.sqrt(np.outer(degrees, degrees)))[1][:, 0] / np.sqrt(degrees)
    scores = np.round(scores / np.abs(scores).max(), 6)

    def count_effective_letters(mask: Array) -> float:
        base_degrees = np.bincount(base_ids, degrees * mask)
        return float(base_degrees.sum() ** 2 / (base_degrees**2).sum())

    scores *= 1 if count_effective_letters(scores > 0) <= count_effective_letters(scores < 0) else -1
    return np.asarray(scores > MIN_VOWEL_SCORE * np.average(scores[scores > 0], weights=degrees[scores > 0]))


def refine_vowels(is_vowel: Array, labelled_text: EncodedWords) -> Array:
    """Return `is_vowel` with letters toggled in turn, while more syllables get exactly one vowel.

    Removing a vowel costs VOWELLESS_PART_COST for each syllable that is left with none, so that a vowel which
    is usually in a diphthong stays.
    """
    parts = ((labelled_text.labels == BREAK) | (labelled_text.letters == 0)).cumsum()
    # A word's first part is excluded: inside the margin it may be two syllables.
    starts_at_break = np.zeros(parts[-1] + 1, bool)
    starts_at_break[parts[labelled_text.labels == BREAK]] = True
    is_used = starts_at_break[parts] & (labelled_text.letters < len(is_vowel) - 1)
    keys, counts = np.unique(
        parts[is_used] * len(is_vowel) + labelled_text.letters[is_used], return_counts=True
    )
    parts, letters = np.divmod(keys, len(is_vowel))
    is_vowel = is_vowel.copy()
    while len(parts):
        vowel_counts = np.bincount(parts, counts * is_vowel[letters])[parts]
        toggled_counts = vowel_counts + np.where(is_vowel[letters], -counts, counts)
        changes = np.where(
            toggled_counts, (toggled_counts == 1) * 1 - (vowel_counts == 1), -VOWELLESS_PART_COST
        )
        gains = np.bincount(letters, changes, len(is_vowel))
        # Ignore a gain that could be random noise.
        gains -= 1 + np.sqrt(np.bincount(letters, minlength=len(is_vowel)))
        if gains.max() <= 0:
            break
        is_vowel[gains.argmax()] ^= True
    return is_vowel


def find_syllabic(pairs: PairCounts, is_vowel: Array) -> Array:
    """Return a mask of the syllabic consonants, from the counts in `pairs`.

    Such a letter is sonorous: in an onset it almost always follows the other consonant. It also lies between
    consonants there, and various ones: a single neighbour means a digraph or a cluster (`chl`, `thr`).
    """
    is_consonant = find_consonants(is_vowel)
    inner_counts = pairs.in_onset_before_vowel[is_consonant].sum(0)
    outer_counts = (pairs.in_onset_before_vowel - pairs.after_initial).clip(0)[:, is_consonant].sum(1)
    successor_counts = pairs.after_initial * is_consonant
    predecessor_counts = pairs.in_onset_before_other[is_consonant]
    between_counts = successor_counts.sum(1)
    varied_counts = between_counts - np.maximum(successor_counts.max(1), predecessor_counts.max(0, initial=0))
    is_candidate = (
        is_consonant
        & (inner_counts > MIN_INNER_SHARE * (inner_counts + outer_counts))
        & (varied_counts > MIN_VARIED_SHARE * between_counts)
    )
    # The evidence, as a multiple of the minimum. One syllabic consonant makes a second much likelier.
    scores = is_candidate * np.minimum(
        between_counts / (MIN_RATE * pairs.word_count + 1),
        varied_counts / np.maximum(MIN_BETWEEN_SHARE * inner_counts, MIN_COUNT),
    )
    return np.asarray(scores >= (0.5 if scores.max() >= 1 else 1))


def _count_between_consonants(text: EncodedWords, is_vowel: Array) -> Array:
    """Return for each letter id how often it is a consonant between two consonants in `text`."""
    is_consonant = ~is_vowel[text.letters] & (text.letters > 0)
    is_between = is_consonant[:-2] & is_consonant[1:-1] & is_consonant[2:]
    return np.bincount(text.letters[1:-1][is_between], minlength=len(is_vowel))


def find_non_nuclei(labelled_text: EncodedWords, is_vowel: Array) -> Array:
    """Return a mask of the letters that are often between consonants, but seldom in a part with no vowel."""
    parts = ((labelled_text.labels == BREAK) | (labelled_text.letters == 0)).cumsum()
    is_vowelless = np.bincount(parts, is_vowel[labelled_text.letters])[parts] == 0
    vowelless_counts = np.bincount(labelled_text.letters[is_vowelless], minlength=len(is_vowel))
    return np.asarray(_count_between_consonants(labelled_text, is_vowel) > 4 + 8 * vowelless_counts)
