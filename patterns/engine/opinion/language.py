"""What the model knows of a language without any break: its letter classes, and statistics of its words.

The statistics count how many words begin or end with an n-gram, and how often that n-gram is an affix. The
features need only rough counts, so each is quantised to a *level* of a few bits, and stored by the n-gram's
hash. Such tables are small enough to stay in the CPU cache.
"""

from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import CODE_POINT_COUNT, Array, inline, kernel, to_codes
from patterns.engine.opinion.batches import (
    CONSONANT,
    EDGE,
    MAX_HASHED_LENGTH,
    PREFIX,
    SYLLABIC,
    VOWEL,
    LetterTable,
    WordBatch,
    allocate_batch,
    fill_batch,
)
from patterns.engine.opinion.words import WordArrays, update_hash
from patterns.engine.recipe import LetterClasses

BEGINS, ENDS, PREFIXES, SUFFIXES = range(4)  # The columns of the counts.
WHOLE_WORD = 1 << 21  # Mixed into a hash, as a letter that no word has.
LEVEL_MASK = 7  # The bits of a level.
COMMON_START, ENDS_SHIFT = 8, 4
JOINT_SCORE_SCALE, EDGE_SCORE_SCALE = 4, 8


class JointTables(NamedTuple):
    """The scores of `joints`, by the hash of all letters before a gap, and of all letters after it.

    heads, tails: int8[slots], 2 × JOINT_SCORE_SCALE × the score, plus 1 if the letters are a word
    """

    heads: Array
    tails: Array


NO_JOINTS = JointTables(np.zeros(1, np.int8), np.zeros(1, np.int8))


class LanguageTables(NamedTuple):
    """The letter classes, and hash tables of n-grams, whose size is a power of two.

    edge_levels: uint8[slots], in LEVEL_MASK, the level of the count of words that the n-gram begins;
        COMMON_START if it begins enough of them to begin a syllable too; and from bit ENDS_SHIFT,
        the level of the count of words that it ends
    prefix_levels, suffix_levels: uint8[slots], the result of `_quantise_affix`
    edge_scores: uint8[slots, 2], the logarithm of the counts BEGINS and ENDS, times EDGE_SCORE_SCALE. The
        empty n-gram ends the words that end in a vowel.
    """

    letter_table: LetterTable
    edge_levels: Array
    prefix_levels: Array
    suffix_levels: Array
    edge_scores: Array
    joints: JointTables


def build_language_tables(
    letters: LetterClasses, vocabulary: WordArrays, joints: JointTables = NO_JOINTS
) -> LanguageTables:
    """Build the tables from the classes in `letters`, the spellings in `vocabulary`, and `joints`."""
    classes = np.full(CODE_POINT_COUNT, CONSONANT, np.uint8)
    classes[to_codes(letters.syllabic)], classes[to_codes(letters.vowels)], classes[0] = SYLLABIC, VOWEL, EDGE
    letter_table = LetterTable(classes, to_codes("".join(letters.digraphs)).reshape(-1, 2).copy())
    counts = np.zeros((16 << vocabulary.word_count.bit_length(), 4), np.uint16)
    for count_affixes in False, True:
        _count_grams(
            letter_table,
            vocabulary,
            np.arange(vocabulary.word_count),
            count_affixes,
            counts,
            allocate_batch(vocabulary),
        )
    edge_levels, prefix_levels, suffix_levels = np.zeros((3, len(counts)), np.uint8)
    edge_scores = np.zeros((len(counts), 2), np.uint8)
    language = LanguageTables(letter_table, edge_levels, prefix_levels, suffix_levels, edge_scores, joints)
    _set_levels(language, counts, vocabulary.word_count // 2000 + 1)
    edge_scores[0, ENDS] = _score_count(
        np.count_nonzero(classes[vocabulary.letters[vocabulary.starts[1:] - 1]] == VOWEL)  # type: ignore[arg-type]
    )
    return language


@inline
def get_slot(table: Array, digest: np.uint64) -> np.uint64:
    """Return the index of the hash `digest` in `table`, whose length is a power of two."""
    return digest & np.uint64(len(table) - 1)


@inline
def _increment_count(counts: Array, digest: np.uint64, column: int) -> None:
    """Add 1 to `column` in the slot of `digest` in `counts` (uint16[slots, 4]), saturating at 0xFFFF."""
    counts[get_slot(counts, digest), column] = min(counts[get_slot(counts, digest), column] + 1, 0xFFFF)


@kernel
def _count_grams(
    letter_table: LetterTable,
    vocabulary: WordArrays,
    word_indices: Array,
    count_affixes: bool,
    counts: Array,
    batch: WordBatch,
) -> None:
    """Count the n-grams that begin and end words or, with `count_affixes`, those that are affixes.

    Affixes need the first counts: a word's beginning is a prefix if the next five letters begin some word,
    and likewise for suffixes.

        word_indices: int64[n], the words of `vocabulary` to count
        counts: uint16[slots, 4], BEGINS, ENDS, PREFIXES and SUFFIXES by hash; updated in place
        batch: scratch
    """
    (units, gram_hashes, bounds), offset = batch, 0
    while offset < len(word_indices):
        word_count = fill_batch(letter_table, vocabulary, word_indices[offset:], batch)
        offset += word_count
        for index in range(word_count):
            first, last = bounds[index, 0], bounds[index, 1]
            if count_affixes:
                for length in range(2, min(MAX_HASHED_LENGTH, last - first - 4) + 1):
                    stem_length = min(last - first - length, 5)
                    if counts[get_slot(counts, gram_hashes[stem_length, first + length]), BEGINS]:
                        _increment_count(counts, gram_hashes[length, first], PREFIXES)
                    if counts[get_slot(counts, gram_hashes[stem_length, last - length - stem_length]), ENDS]:
                        _increment_count(counts, gram_hashes[length, last - length], SUFFIXES)
            else:
                _increment_count(counts, update_hash(np.uint64(units[PREFIX, last]), WHOLE_WORD), BEGINS)
                for length in range(1, min(MAX_HASHED_LENGTH, last - first) + 1):
                    _increment_count(counts, gram_hashes[length, first], BEGINS)
                    _increment_count(counts, gram_hashes[length, last - length], ENDS)


@inline
def _quantise_count(count: int) -> int:
    """Return the level of `count`, from 0 to 5."""
    return (count > 0) + (count > 1) + (count > 4) + (count > 19) + (count > 99)


@kernel
def _score_count(count: int) -> int:
    """Return the value of `count` in `LanguageTables.edge_scores`."""
    return round(EDGE_SCORE_SCALE * np.log1p(3.0 * count)) if count else 0


@inline
def _quantise_affix(affix_count: int, total_count: int) -> int:
    """Return 8 × the level of `affix_count`, plus its share of `total_count` in fifths; 0 if it is 0."""
    return (
        _quantise_count(affix_count) * 8 + min(5 * affix_count // (total_count + 2), 4) if affix_count else 0
    )


@kernel
def _set_levels(language: LanguageTables, counts: Array, min_common_count: int) -> None:
    """Quantise `counts`, and write the hash tables of `language`.

    counts: uint16[slots, 4], from `_count_grams`
    """
    _, edge_levels, prefix_levels, suffix_levels, edge_scores, _ = language
    for slot in range(len(counts)):
        begin_count, end_count = counts[slot, BEGINS], counts[slot, ENDS]
        edge_levels[slot] = (
            _quantise_count(begin_count)
            | COMMON_START * (begin_count >= min_common_count)
            | _quantise_count(end_count) << ENDS_SHIFT
        )
        edge_scores[slot, BEGINS] = _score_count(np.int64(begin_count))  # type: ignore[arg-type]
        edge_scores[slot, ENDS] = _score_count(np.int64(end_count))  # type: ignore[arg-type]
        prefix_levels[slot] = _quantise_affix(counts[slot, PREFIXES], begin_count)
        suffix_levels[slot] = _quantise_affix(counts[slot, SUFFIXES], end_count)
