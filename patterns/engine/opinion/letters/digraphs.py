"""Finding the pairs of letters that are one sound."""

import numpy as np

from patterns.engine.kernels import Array
from patterns.engine.opinion.letters.counts import (
    MIN_COUNT,
    EncodedWords,
    PairCounts,
    count_pairs,
    find_consonants,
)
from patterns.engine.opinion.words import BREAK, NO_BREAK

MIN_USUAL_SHARE = 0.8  # Of the occurrences of a letter or a pair.
MIN_ONSET_SHARE, MIN_BOUND_SHARE, MIN_MUTUAL_SHARE, MIN_MAJOR_SHARE = 0.04, 0.7, 0.36, 0.3  # Of digraphs.
MAX_SPLIT_SHARE, MAX_UNSPLIT_SHARE = 0.15, 0.03  # The share of breaks among a pair's labels.
# See `_find_modifier_pairs`.
MIN_PAIR_SHARE, MIN_MODIFIER_SHARE, MIN_OPEN_MODIFIER_SHARE, MIN_CLOSED_SHARE = 0.04, 0.4, 0.55, 0.05
MIN_DEPENDENT_SHARE, MIN_DEPENDENT_COUNT = 0.6, 8  # See `_find_dependent_pairs`.
MIN_SOLE_ONSET_SHARE, MIN_FIRST_SHARE, MIN_SECOND_SHARE = 0.75, 0.1, 0.2  # See `_find_sole_onsets`.
MIN_SOLE_ONSET_COUNT = 10
MIN_FREQUENT_SHARE = 0.02  # Of all letters.
MIN_SIGN_RATE, MAX_INITIAL_SHARE = 0.02, 0.005  # See `find_signs`.


def find_signs(pairs: PairCounts, is_vowel: Array, base_ids: Array) -> Array:
    """Return a mask of the signs, such as `ь`: letters that follow consonants in `pairs` and begin no word.

    A rare letter may do so by chance, so it must be a form (by `base_ids`) of a frequent sign.
    """
    counts, is_consonant = pairs.total.sum(0), find_consonants(is_vowel)
    is_sign = (
        is_consonant
        & (pairs.total[is_consonant].sum(0) > MIN_USUAL_SHARE * counts)
        & (pairs.total[0] < MAX_INITIAL_SHARE * counts)
    )
    return np.asarray(is_sign & (is_sign & (counts > MIN_SIGN_RATE * pairs.word_count + MIN_COUNT))[base_ids])


def find_digraphs(
    pairs: PairCounts, is_vowel: Array, is_syllabic: Array, is_sign: Array, labelled_text: EncodedWords
) -> Array:
    """Return bool[ids, ids]: the pairs that are one sound according to `pairs` and `labelled_text`.

    Unless it ends in a sign, a digraph occurs in onsets, as `nd` and `nt` do not.
    """
    counts, is_consonant = pairs.total.sum(0), find_consonants(is_vowel)
    is_cluster = np.outer(is_consonant, is_consonant & ~is_syllabic) & (pairs.total > 0)
    is_onset = (pairs.in_onset >= MIN_ONSET_SHARE * pairs.total) & (pairs.in_onset >= MIN_COUNT)
    # The letters seldom occur apart (`ch`). The second may be a vowel that precedes another (`qu`).
    is_glide = np.outer(is_consonant, is_vowel) & (pairs.before_vowel > MIN_USUAL_SHARE * pairs.total)
    is_bound = is_onset & (
        (is_cluster | is_glide) & (pairs.total > MIN_BOUND_SHARE * counts[:, None])
        | is_cluster & (pairs.total > MIN_MUTUAL_SHARE * np.sqrt(np.outer(counts, counts)))
    )
    # A trigraph is stored as two overlapping pairs: `sch` is `sc` and `ch`.
    is_trigraph = (
        is_onset & is_cluster & (is_bound & is_cluster).any(1) & (pairs.total > MIN_MAJOR_SHARE * counts)
    )
    is_modified = _find_modifier_pairs(pairs, is_onset & is_cluster, is_vowel)
    is_modified |= is_cluster & (
        _find_dependent_pairs(pairs) | is_onset & _find_sole_onsets(pairs, is_consonant)
    )
    is_split, is_unsplit = _classify_labelled_pairs(labelled_text, len(is_vowel))
    # A less frequent pair qualifies if it is never split, and also closes syllables, as `pr` does not.
    is_confirmed = (
        is_onset
        & is_cluster
        & is_unsplit
        & (pairs.total > MIN_MAJOR_SHARE * counts)
        & (pairs.total - pairs.before_vowel > MIN_CLOSED_SHARE * pairs.total)
    )
    is_digraph = (is_bound | is_trigraph | is_modified | is_confirmed | is_cluster & is_sign) & ~is_split
    np.fill_diagonal(is_digraph, False)
    return np.asarray(is_digraph)


def _find_modifier_pairs(pairs: PairCounts, is_candidate: Array, is_vowel: Array) -> Array:
    """Return the pairs in `is_candidate` whose second letter modifies the first, as in `sz` and `cz`.

    Such pairs are a large share of that letter's count. Unlike `pr` and `tr`, they also close syllables,
    unless they are most of its occurrences after another letter.
    """
    counts = pairs.total.sum(0)
    is_frequent = is_candidate & (pairs.total > MIN_PAIR_SHARE * np.maximum.outer(counts, counts))
    pair_counts = (pairs.total * is_frequent).sum(0)
    closed_counts = ((pairs.total - pairs.before_vowel) * is_frequent).sum(0)
    # The `pr` of `prz` closes no syllable.
    closed_counts -= (pairs.after_initial * ~is_vowel).max(1)
    # A frequent letter reaches a larger share in ordinary clusters, such as `st`.
    min_shares = np.where(counts > MIN_FREQUENT_SHARE * counts.sum(), MIN_MODIFIER_SHARE, MIN_MAJOR_SHARE)
    is_modifier = (pair_counts > min_shares * counts) & (closed_counts > MIN_CLOSED_SHARE * pair_counts)
    return np.asarray(
        is_frequent & (is_modifier | (pair_counts > MIN_OPEN_MODIFIER_SHARE * pairs.total[1:].sum(0)))
    )


def _find_dependent_pairs(pairs: PairCounts) -> Array:
    """Return the pairs that begin words, and whose second letter seldom follows any other letter.

    This finds a rare pair of a frequent first letter, such as Romanian `ch`.
    """
    min_counts = np.maximum(MIN_DEPENDENT_SHARE * pairs.total[1:].sum(0), MIN_DEPENDENT_COUNT)
    return np.asarray((pairs.total >= min_counts) & (pairs.in_onset >= MIN_ONSET_SHARE * pairs.total))


def _find_sole_onsets(pairs: PairCounts, is_consonant: Array) -> Array:
    """Return the frequent pairs whose first letter begins hardly any other onset cluster, such as `lj`.

    The commonest second letter of such clusters is excluded: it is a liquid, which follows many consonants.
    """
    cluster_mask = np.outer(is_consonant, is_consonant)
    onset_counts, cluster_counts = pairs.in_onset * cluster_mask, pairs.total * cluster_mask
    first_shares = cluster_counts / pairs.total.sum(1, keepdims=True).clip(1)
    second_shares = cluster_counts / cluster_counts.sum(0).clip(1)
    is_sole = (
        (onset_counts > MIN_SOLE_ONSET_SHARE * onset_counts.sum(1, keepdims=True))
        & (cluster_counts >= MIN_SOLE_ONSET_COUNT)
        & (first_shares > MIN_FIRST_SHARE)
        & (second_shares > MIN_SECOND_SHARE)
        & (np.maximum(first_shares, second_shares) > MIN_MAJOR_SHARE)
    )
    is_sole[:, onset_counts.sum(0).argmax()] = False
    return np.asarray(is_sole)


def _classify_labelled_pairs(labelled_text: EncodedWords, size: int) -> tuple[Array, Array]:
    """Return two bool[size, size]: the pairs that `labelled_text` splits often, and almost never."""
    labels = np.roll(labelled_text.labels, -1)
    groups = (labels == BREAK) * 2 + (labels == NO_BREAK)
    _, unsplit_counts, split_counts = count_pairs(labelled_text.letters, size, groups, 3)
    counts = split_counts + unsplit_counts
    return split_counts > MAX_SPLIT_SHARE * counts + 1, split_counts + 1 < MAX_UNSPLIT_SHARE * counts
