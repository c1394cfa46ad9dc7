"""The features of each gap. Every feature is hashed to a row in one table of weights.

For `po|dpis`:

    n-grams       every run of up to six letters that touches the gap: `o`, `d`, `od`, `.po`, `dpis.` ...
    classes       each nearby letter, together with the vowels and consonants around the gap: `d`, CV|CC
    clusters      whether `dp` begins words, and whether a longer cluster would
    vocabulary    whether `po` is a common prefix, and how much of `dpis` begins some other word
    hints         whether related patterns, the word's source, or a loanword's own language break the gap
    splits        how well the two sides of the gap's consonant cluster end and begin words
    joints        how likely this gap and its neighbours are to be the joint of a compound

The cluster, vocabulary, split and joint features need only bare words. They let the model generalise from a
few decisions.

Features are computed at every column of a batch. Those of columns outside a word are meaningless.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import Array, inline, kernel
from patterns.engine.opinion.batches import (
    CLASS,
    CODA,
    DIGRAPH_END,
    HINT,
    LETTER,
    MARKS_HASH,
    MAX_HASHED_LENGTH,
    ONSET,
    PREFIX,
    SUFFIX,
    UNITS_AFTER,
    UNITS_BEFORE,
    WordBatch,
    iter_columns,
)
from patterns.engine.opinion.language import (
    BEGINS,
    COMMON_START,
    EDGE_SCORE_SCALE,
    ENDS,
    ENDS_SHIFT,
    JOINT_SCORE_SCALE,
    LEVEL_MASK,
    WHOLE_WORD,
    JointTables,
    LanguageTables,
    get_slot,
)
from patterns.engine.opinion.words import update_hash

MAX_GRAM_LENGTH, CONTEXT_RADIUS = 6, 4
# The n-grams of n letters are n + 1 features. This has the first feature of each length, then the end.
GRAM_STARTS = tuple(accumulate(range(2, MAX_GRAM_LENGTH + 2), initial=0))
GRAM_FEATURE_COUNT = GRAM_STARTS[-1]
WEIGHT_PADDING = MAX_GRAM_LENGTH + 1  # A table of weights is this much longer than a power of two.
# Each feature other than an n-gram has a key. These are the first key of each group, then the end.
SINGLES, PAIRS, MARKS, SIDES, CLUSTERS, AFFIXES, HINTS = 0, 8, 12, 15, 17, 20, 26
JOINTS, SPLITS, KEY_COUNT = 29, 32, 33  # These groups are absent without a lexicon.
FEATURE_COUNT = GRAM_FEATURE_COUNT + KEY_COUNT
ABSENT = -1
# In joint scores: the bonus if both parts are words, and the range in which a score favours a break.
TWO_WORDS_SCORE, MIN_JOINT_SCORE, MAX_JOINT_SCORE = 1.5, 4.5, 8.5
# The prior score of a cluster's best split, the lowest one, and the loss per unit of log-probability.
BEST_SPLIT_SCORE, MIN_SPLIT_SCORE, SPLIT_WEIGHT = 0.5, -3.0, 0.7
WEAKER_JOINT_FACTOR = 0.3  # For a gap within two letters of one with a higher joint score.
# The relative learning rate of each feature. Short, general ones learn fastest, so that long ones only hold
# exceptions.
FEATURE_RATES = np.array(
    [*(rate for length, rate in enumerate((1, 2, 1, 0.5, 0.5, 0.5), 1) for _ in range(length + 1))]
    + [0.5, 1, 2, 2, 2, 2, 1, 0.5]
    + [1] * 4  # pairs of letters, and classes alone
    + [2] * 3  # units with their marks
    + [2] * 2  # the whole word before the gap, and after it
    + [1] * 3  # clusters
    + [1, 1, 1, 1, 2, 2]  # vocabulary
    + [2] * 3  # hints
    + [2, 1, 1]  # joints
    + [1],  # splits
    np.float32,
)


class BatchFeatures(NamedTuple):
    """The features of one batch.

    rows: uint32[FEATURE_COUNT, columns], each feature's row in the weights, or 0 if the gap lacks it
    prior_scores: float64[columns], the score of each gap before training
    keys: int64[KEY_COUNT, columns], for each feature but the n-grams, the value to hash, or ABSENT
    scratch: int64[3, columns], intermediate values that a later loop reads
    """

    rows: Array
    prior_scores: Array
    keys: Array
    scratch: Array


def allocate_features(batch: WordBatch) -> BatchFeatures:
    """Return zeroed feature arrays for the columns of `batch`."""
    width = batch.units.shape[1]
    return BatchFeatures(
        np.zeros((FEATURE_COUNT, width), np.uint32),
        np.zeros(width),
        np.zeros((KEY_COUNT, width), np.int64),
        np.zeros((3, width), np.int64),
    )


@kernel
def compute_features(
    language: LanguageTables, batch: WordBatch, features: BatchFeatures, weight_count: int
) -> None:
    """Write all arrays of `features` for `batch`, with rows in a table of `weight_count` weights."""
    rows, mask = features.rows, np.uint64(weight_count - WEIGHT_PADDING - 1)
    for length in range(1, MAX_GRAM_LENGTH + 1):
        _compute_gram_rows(batch, length, mask, rows[GRAM_STARTS[length - 1] :])
    _compute_letter_keys(batch, features)
    _compute_cluster_keys(batch, features, language.edge_levels)
    _compute_stem_keys(batch, features, language.edge_levels)
    _compute_side_keys(batch, features, language)
    if len(language.joints.heads) > 1:
        _compute_split_keys(batch, features, language.edge_scores)
        _compute_joint_keys(batch, features, language.joints)
    else:
        features.keys[JOINTS:] = ABSENT
    for key in range(KEY_COUNT):
        for gap in iter_columns(batch):
            value = features.keys[key, gap]
            row = update_hash(update_hash(np.uint64(key << 48), value), 0) & mask
            rows[GRAM_FEATURE_COUNT + key, gap] = np.uint32(row) + 1 if value != ABSENT else 0


@kernel
def _compute_gram_rows(batch: WordBatch, length: int, mask: np.uint64, rows: Array) -> None:
    """Compute the weight rows of the n-grams of `length` letters, by masking their hashes with `mask`.

    An n-gram has one weight for each offset of the gap in it. These are adjacent, and so are loaded together.

        rows: uint32[length + 1 or more, columns], `BatchFeatures.rows` from this length's first; written
    """
    hashes, first_rows = batch.gram_hashes[length], rows[0]
    for gap in iter_columns(batch):
        first_rows[gap] = np.uint32((hashes[gap] & mask) + np.uint64(1)) * (hashes[gap] != 0)
    for offset in range(1, length + 1):
        shifted_rows = rows[offset, offset:]
        for column in iter_columns(batch):
            shifted_rows[column] = first_rows[column] + offset * (first_rows[column] != 0)


@inline
def _compute_letter_keys(batch: WordBatch, features: BatchFeatures) -> None:
    """Write the keys of the groups SINGLES, PAIRS, MARKS and HINTS to `features`."""
    letters, classes, mark_hashes = batch.units[LETTER], batch.units[CLASS], batch.units[MARKS_HASH]
    keys, hints, context = features.keys, batch.units[HINT], features.scratch[0]
    # The classes of two units on each side of the gap, and then of three. Each takes two bits.
    for gap in iter_columns(batch):
        context[gap] = classes[gap - 2] << 6 | classes[gap - 1] << 4 | classes[gap] << 2 | classes[gap + 1]
        keys[PAIRS + 3, gap] = classes[gap - 3] << 10 | context[gap] << 2 | classes[gap + 2]
    for single in range(2 * CONTEXT_RADIUS):
        for gap in iter_columns(batch):
            keys[SINGLES + single, gap] = letters[gap + single - CONTEXT_RADIUS] << 8 | context[gap]
    for pair in range(3):
        for gap in iter_columns(batch):
            keys[PAIRS + pair, gap] = _pack_pair(letters, gap + pair - 1) << 8 | context[gap]
    for gap in iter_columns(batch):
        marks_before = mark_hashes[gap - 1]
        marks_after = mark_hashes[gap]
        adjacent_classes = context[gap] >> 2 & 15
        letter_pair = _pack_pair(letters, gap)
        keys[MARKS, gap] = marks_before << 4 | adjacent_classes if marks_before else ABSENT
        keys[MARKS + 1, gap] = marks_after << 4 | adjacent_classes if marks_after else ABSENT
        keys[MARKS + 2, gap] = (
            (letter_pair * 31 + marks_before) * 1009 + marks_after if marks_before | marks_after else ABSENT
        )
    for gap in iter_columns(batch):
        hint, gap_context, letter_pair = hints[gap], context[gap], _pack_pair(letters, gap)
        keys[HINTS, gap] = hint if hint else ABSENT
        hint_bits = hint & 7 | hint >> 3 << 45  # The bits between them are for the context.
        keys[HINTS + 1, gap] = gap_context << 3 | hint_bits if hint else ABSENT
        keys[HINTS + 2, gap] = letter_pair << 3 | hint_bits if hint else ABSENT


@inline
def _pack_pair(letters: Array, gap: int) -> int:
    """Return the two code points around `gap` in `letters` (int64[columns]), packed into one integer."""
    return letters[gap - 1] << 21 | letters[gap]  # type: ignore[no-any-return]


@inline
def _compute_cluster_keys(batch: WordBatch, features: BatchFeatures, edge_levels: Array) -> None:
    """Write the keys of the group CLUSTERS, and the prior scores, to `features`.

    The onset is the consonants after the gap, and the coda those before it.

        edge_levels: uint8[slots], as in `LanguageTables`
    """
    onsets, codas, classes = batch.units[ONSET], batch.units[CODA], batch.units[CLASS]
    keys, gram_hashes, scratch = features.keys, batch.gram_hashes, features.scratch
    # The levels of the onset, of the onset with one more consonant, and of the coda.
    onset_levels, longer_levels, coda_levels = scratch[0], scratch[1], scratch[2]
    for gap in iter_columns(batch):
        onset, coda = min(onsets[gap], MAX_HASHED_LENGTH - 1), min(codas[gap], MAX_HASHED_LENGTH)
        onset_levels[gap] = edge_levels[get_slot(edge_levels, gram_hashes[np.uint32(onset), gap])] * (
            onset > 0
        )
        longer_levels[gap] = edge_levels[
            get_slot(edge_levels, gram_hashes[np.uint32(onset + 1), gap - 1])
        ] * (coda > 0)
        coda_levels[gap] = edge_levels[
            get_slot(edge_levels, gram_hashes[np.uint32(coda), np.uint32(gap - coda)])
        ] * (coda > 0)
    for gap in iter_columns(batch):
        onset, coda = onsets[gap], codas[gap]
        onset_flags = (onset_levels[gap] & COMMON_START > 0) * 2 + (longer_levels[gap] & COMMON_START > 0)
        shape = min(onset, 2) * 4 + min(coda, 2)
        keys[CLUSTERS, gap] = (min(onset, 3) * 4 + min(coda, 3)) * 4 + onset_flags
        keys[CLUSTERS + 1, gap] = (shape * 8 + (onset_levels[gap] & LEVEL_MASK)) * 8 + (
            longer_levels[gap] & LEVEL_MASK
        )
        keys[CLUSTERS + 2, gap] = shape * 8 + (coda_levels[gap] >> ENDS_SHIFT)
    # Most languages give a vowel the consonant before it, and more only if they can begin a word.
    for gap in iter_columns(batch):
        onset = onsets[gap]
        is_one_sound = (onset == 1) | (onset == 2) & (classes[gap + 1] == DIGRAPH_END)
        is_inseparable = (classes[gap] == DIGRAPH_END) | (codas[gap] > 0) & (onset == 0)
        cluster_score = 0.0 if onset_levels[gap] & COMMON_START else -2.0
        features.prior_scores[gap] = (
            -3.0 if is_inseparable else -1.0 if onset == 0 else 0.5 if is_one_sound else cluster_score
        )


@inline
def _look_up_hashes(batch: WordBatch, table: Array, digests: Array) -> None:
    """Replace each hash in `digests` with its value in `table`.

    Most of the time is spent waiting for memory, so callers pass 0 for each hash that they do not need.

        table: uint8[slots], a hash table of `LanguageTables`
        digests: int64[columns], overwritten
    """
    for column in iter_columns(batch):
        digests[column] = table[get_slot(table, np.uint64(digests[column]))]


@inline
def _compute_stem_keys(batch: WordBatch, features: BatchFeatures, edge_levels: Array) -> None:
    """Write the first three AFFIXES keys: how many letters after the gap begin a word, and before it end one.

    edge_levels: uint8[slots], as in `LanguageTables`
    """
    letters, units_after, keys = batch.units[LETTER], batch.units[UNITS_AFTER], features.keys
    stem_after, stem_before, levels = features.scratch[0], features.scratch[1], features.scratch[2]
    for gap in iter_columns(batch):
        stem_after[gap] = stem_before[gap] = 0
    for length in range(1, MAX_HASHED_LENGTH + 1):
        for column in iter_columns(batch):
            digest = np.int64(batch.gram_hashes[length, column])
            is_needed = (stem_after[column] == length - 1) | (stem_before[column + length] == length - 1)
            levels[column] = digest if is_needed & (length < units_after[column]) else 0
        _look_up_hashes(batch, edge_levels, levels)
        for gap in iter_columns(batch):
            begins_word = (length < units_after[gap]) & (levels[gap] & LEVEL_MASK > 0)
            ends_word = (letters[gap - length] != 0) & (levels[gap - length] >> ENDS_SHIFT > 0)
            stem_after[gap] += begins_word & (stem_after[gap] == length - 1)
            stem_before[gap] += ends_word & (stem_before[gap] == length - 1)
    for gap in iter_columns(batch):
        keys[AFFIXES, gap] = stem_after[gap] * 2 + (stem_after[gap] == units_after[gap] - 1)
        keys[AFFIXES + 1, gap] = stem_before[gap] * 2 + (stem_before[gap] == batch.units[UNITS_BEFORE, gap])
        keys[AFFIXES + 2, gap] = (stem_after[gap] >> 1) * 8 + (stem_before[gap] >> 1)


@inline
def _compute_side_keys(batch: WordBatch, features: BatchFeatures, language: LanguageTables) -> None:
    """Write the SIDES keys and the last three AFFIXES keys to `features`.

    They describe all letters before the gap (the head) and after it (the tail): as hashes, words and affixes.
    """
    units, keys = batch.units, features.keys
    heads, tails = keys[AFFIXES + 4], keys[AFFIXES + 5]
    head_words, tail_words = features.scratch[0], features.scratch[1]
    for gap in iter_columns(batch):
        keys[SIDES, gap], keys[SIDES + 1, gap] = units[PREFIX, gap], units[SUFFIX, gap]
    for gap in iter_columns(batch):
        heads[gap], tails[gap] = units[PREFIX, gap] * (units[UNITS_AFTER, gap] > 1), 0
    # A tail of over MAX_HASHED_LENGTH letters is not looked up.
    for length in range(1, MAX_HASHED_LENGTH + 1):
        for gap in iter_columns(batch):
            tails[gap] |= np.int64(batch.gram_hashes[length, gap]) * (units[UNITS_AFTER, gap] - 1 == length)
    for gap in iter_columns(batch):
        head_words[gap] = update_hash(np.uint64(heads[gap]), WHOLE_WORD)
        tail_words[gap] = update_hash(np.uint64(tails[gap]), WHOLE_WORD)
    _look_up_hashes(batch, language.prefix_levels, heads)
    _look_up_hashes(batch, language.suffix_levels, tails)
    _look_up_hashes(batch, language.edge_levels, head_words)
    _look_up_hashes(batch, language.edge_levels, tail_words)
    for gap in iter_columns(batch):
        head_length, tail_length = units[UNITS_BEFORE, gap], units[UNITS_AFTER, gap] - 1
        is_short = tail_length <= MAX_HASHED_LENGTH
        head = min(head_length, 5) * (head_words[gap] & LEVEL_MASK > 0)
        tail = min(tail_length, 5) * (is_short & (tail_words[gap] & LEVEL_MASK > 0))
        keys[AFFIXES + 3, gap] = head * 8 + tail
        tails[gap] |= ABSENT * (not is_short)


@inline
def _compute_split_keys(batch: WordBatch, features: BatchFeatures, edge_scores: Array) -> None:
    """Write the SPLITS key and replace the prior score, at each gap before a consonant between two vowels.

    The best split of a cluster leaves the coda that most often ends words, and the onset that most often
    begins them. An onset of one sound is favoured.

        edge_scores: uint8[slots, 2], as in `LanguageTables`
    """
    units, hashes, scores = batch.units, batch.gram_hashes, features.scratch[0]
    for gap in iter_columns(batch):
        onset, coda = units[ONSET, gap], units[CODA, gap]
        is_inner = coda < units[UNITS_BEFORE, gap] and 0 < onset < units[UNITS_AFTER, gap] - 1
        scores[gap] = ABSENT
        if is_inner and onset + coda <= MAX_HASHED_LENGTH and units[CLASS, gap] != DIGRAPH_END:
            is_one_sound = onset == 1 or (onset == 2 and units[CLASS, gap + 1] == DIGRAPH_END)
            onset_score = np.int64(edge_scores[get_slot(edge_scores, hashes[onset, gap]), BEGINS])
            coda_score = np.int64(edge_scores[get_slot(edge_scores, hashes[coda, gap - coda]), ENDS])
            scores[gap] = onset_score + coda_score + EDGE_SCORE_SCALE * is_one_sound
    for gap in iter_columns(batch):
        features.keys[SPLITS, gap] = ABSENT
        if scores[gap] != ABSENT:
            best_score = scores[gap]
            for other_gap in range(gap - units[CODA, gap], gap + units[ONSET, gap]):
                best_score = max(best_score, scores[other_gap])
            loss = (best_score - scores[gap]) / EDGE_SCORE_SCALE
            features.keys[SPLITS, gap] = min(int(np.ceil(loss)), 5) << 2 | min(units[ONSET, gap], 3)
            features.prior_scores[gap] = max(BEST_SPLIT_SCORE - SPLIT_WEIGHT * loss, MIN_SPLIT_SCORE)


@inline
def _compute_joint_keys(batch: WordBatch, features: BatchFeatures, joints: JointTables) -> None:
    """Write the JOINTS keys to `features`, and raise the prior score of a probable joint."""
    units, keys, scores = batch.units, features.keys, features.scratch[0]
    for gap in iter_columns(batch):
        head = joints.heads[get_slot(joints.heads, np.uint64(units[PREFIX, gap]))]
        tail = joints.tails[get_slot(joints.tails, np.uint64(units[SUFFIX, gap]))]
        score = (head >> 1) + (tail >> 1) + int(TWO_WORDS_SCORE * JOINT_SCORE_SCALE) * (head & tail & 1)
        is_inner = (
            (units[LETTER, gap - 2] != 0) & (units[LETTER, gap - 1] != 0) & (units[UNITS_AFTER, gap] > 2)
        )
        scores[gap] = max(score, 0) * is_inner
    for gap in iter_columns(batch):
        is_highest = scores[gap] >= max(scores[gap - 2], scores[gap - 1], scores[gap + 1], scores[gap + 2])
        level = min(scores[gap] // JOINT_SCORE_SCALE, 9)
        keys[JOINTS, gap] = 2 * level + is_highest
        keys[JOINTS + 1, gap] = level // 2 << 4 | units[CLASS, gap - 1] << 2 | units[CLASS, gap]
        before, after = _grade_neighbour(scores[gap - 1]), _grade_neighbour(scores[gap + 1])
        keys[JOINTS + 2, gap] = level // 4 << 4 | before << 2 | after
        excess = min(max(scores[gap] / JOINT_SCORE_SCALE, MIN_JOINT_SCORE), MAX_JOINT_SCORE) - MIN_JOINT_SCORE
        features.prior_scores[gap] += excess * (1 if is_highest else WEAKER_JOINT_FACTOR)


@inline
def _grade_neighbour(score: int) -> int:
    """Return a level from 0 to 3 for the joint `score` of a neighbouring gap."""
    return min(max(score // (2 * JOINT_SCORE_SCALE) - 1, 0), 3)
