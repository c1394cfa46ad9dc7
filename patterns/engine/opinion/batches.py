"""A few dozen words in one table, so that one loop can process all their gaps.

A word is read as *units*: a letter with its combining marks, and a dot at each end. Each unit has a column in
the batch, and a gap has the column of the unit after it. With three dots between two words, a loop can read
four units on either side of a gap without reaching the next word.

    column        8 9 10 11 12 13 14 15 16 17 18 19
    LETTER        . a  b  .  .  .  c  h  e  .  .  .
    UNITS_AFTER   4 3  2  1  0  5  4  3  2  1  0
    bounds          9    11       14       17

A loop over `iter_columns` with no branch and few arrays is compiled to vector instructions, which process 4
to 16 columns at once. That is why the work on a batch is split into many small loops.
"""

from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import Array, inline, kernel
from patterns.engine.opinion.words import FORBIDDEN, WordArrays, update_hash

EDGE, CONSONANT, VOWEL, DIGRAPH_END, SYLLABIC = range(5)  # DIGRAPH_END is a digraph's second letter.
# The rows of `WordBatch.units`. POSITION is the unit's position in the `WordArrays`.
POSITION, LETTER, CLASS = 0, 1, 2
MARKS_HASH = 3  # A hash of the combining marks, or 0.
HINT = 4
UNITS_AFTER = 5  # The number of units from here to the word's end, including its closing dot.
UNITS_BEFORE = 6  # The number of units before the gap, excluding the opening dot.
# Running sums. For the units between two gaps, NUCLEI_END of the second minus NUCLEI_START of the first is
# VOWEL_NUCLEUS for each run of vowels, plus 1 for each consonant that can be a nucleus there.
NUCLEI_START, NUCLEI_END = 7, 8
PREFIX, SUFFIX = 9, 10  # Hashes of all the letters before the gap, and after it.
ONSET, CODA = 11, 12  # How many consonants follow the gap, and precede it.
VOWEL_NUCLEUS = 1 << 31
MAX_HASHED_LENGTH = 7
COLUMN_PADDING = MAX_HASHED_LENGTH + 1  # Empty columns at both ends, so that no window leaves the arrays.
MIN_COLUMN_COUNT = 256


class LetterTable(NamedTuple):
    """`LetterClasses` in the form that the kernels read.

    classes: uint8[CODE_POINT_COUNT], EDGE, CONSONANT, VOWEL or SYLLABIC for each code point
    digraphs: uint32[digraphs, 2], the code points of each digraph
    """

    classes: Array
    digraphs: Array


class WordBatch(NamedTuple):
    """The words that are being processed.

    units: int64[13, columns], one row for each property, from POSITION to CODA
    gram_hashes: uint64[MAX_HASHED_LENGTH + 1, columns], the hash of the n-gram of each length that
        starts at each column, or 0 if the word ends sooner
    bounds: int64[columns, 2], for each word, the columns of the gaps at its start and its end
    """

    units: Array
    gram_hashes: Array
    bounds: Array


def allocate_batch(words: WordArrays) -> WordBatch:
    """Return an empty batch that is wide enough for any of `words`."""
    # Rows whose length is a power of two would all compete for the same cache lines.
    width = max(MIN_COLUMN_COUNT, words.max_length) + 2 * COLUMN_PADDING
    return WordBatch(
        np.zeros((CODA + 1, width), np.int64),
        np.zeros((MAX_HASHED_LENGTH + 1, width), np.uint64),
        np.zeros((width, 2), np.int64),
    )


@inline
def iter_columns(batch: WordBatch) -> range:
    """Return the range of the columns of `batch`, without the padding."""
    # With 32 bits the compiler can prove that no index is negative, which it needs to vectorise the loop.
    return range(COLUMN_PADDING, np.int32(batch.units.shape[1] - COLUMN_PADDING))


@kernel
def fill_batch(letter_table: LetterTable, words: WordArrays, word_indices: Array, batch: WordBatch) -> int:
    """Fill `batch` with as many words as fit, and return their number, which is at least one.

    word_indices: int64[n], indices into `words`, of which the first ones are read
    batch: all arrays are written
    """
    units, bounds, word_count = batch.units, batch.bounds, 0
    for column in iter_columns(batch):
        units[LETTER, column] = units[MARKS_HASH, column] = 0
        units[UNITS_AFTER, column] = units[CLASS, column] = 0
    dot_column = COLUMN_PADDING
    for word in word_indices:
        start, end = words.starts[word] + 1, words.starts[word + 1]
        if dot_column + end - start + 2 > units.shape[1] - COLUMN_PADDING:
            break
        last_column = _write_units(letter_table.classes, words, start, end, units, dot_column)
        bounds[word_count, 0], bounds[word_count, 1] = dot_column + 1, last_column
        dot_column, word_count = last_column + 2, word_count + 1
    for pair in range(len(letter_table.digraphs)):
        first_code, second_code = letter_table.digraphs[pair, 0], letter_table.digraphs[pair, 1]
        for column in iter_columns(batch):
            is_pair = (units[LETTER, column - 1] == first_code) & (units[LETTER, column] == second_code)
            units[CLASS, column] = DIGRAPH_END if is_pair else units[CLASS, column]
    _count_nuclei_and_clusters(batch)
    for length in range(1, MAX_HASHED_LENGTH + 1):
        shorter_hashes = batch.gram_hashes[length - 1]
        hashes = batch.gram_hashes[length]
        letters = units[LETTER, length - 1 :]
        for column in iter_columns(batch):
            digest = update_hash(shorter_hashes[column], letters[column])
            hashes[column] = digest if length <= units[UNITS_AFTER, column] else np.uint64(0)
    return word_count


@inline
def _write_units(
    classes: Array, words: WordArrays, start: int, end: int, units: Array, dot_column: int
) -> int:
    """Write the units of the positions from `start` to before `end`, and return the closing dot's column.

    classes: uint8[CODE_POINT_COUNT], `LetterTable.classes`
    units: int64[13, columns], `WordBatch.units`; written from `dot_column`, that of the opening dot
    """
    last_column = dot_column + 1
    for position in range(np.uint32(start), np.uint32(end)):
        letter, column = words.letters[position], np.uint32(last_column)
        if words.labels[position] == FORBIDDEN and position > start:
            units[MARKS_HASH, last_column - 1] = units[MARKS_HASH, last_column - 1] * 31 + letter & 0xFFFFFFFF
            continue
        units[POSITION, column], units[HINT, column] = position, words.hints[position]
        units[LETTER, column], units[CLASS, column] = letter, classes[letter]
        last_column += 1
    prefix = suffix = np.uint64(0)
    for step in range(1, last_column - dot_column + 1):
        forward, backward = np.uint32(dot_column + step), np.uint32(last_column + 1 - step)
        units[PREFIX, forward], units[UNITS_BEFORE, forward] = prefix, step - 1
        prefix = update_hash(prefix, units[LETTER, forward])
        suffix = update_hash(suffix, units[LETTER, backward])
        units[SUFFIX, backward], units[UNITS_AFTER, backward] = suffix, step
    units[UNITS_AFTER, dot_column] = last_column + 1 - dot_column
    return last_column


@inline
def _count_nuclei_and_clusters(batch: WordBatch) -> None:
    """Write the rows NUCLEI_START, NUCLEI_END, ONSET and CODA of `batch`. SYLLABIC becomes CONSONANT."""
    units, classes = batch.units, batch.units[CLASS]
    # First compute what each unit adds to the running sum, and then the sum.
    for column in iter_columns(batch):
        previous_class, current_class, next_class = classes[column - 1], classes[column], classes[column + 1]
        is_syllabic = (
            (current_class == SYLLABIC)
            & (previous_class != VOWEL)
            & (previous_class != EDGE)
            & (next_class != VOWEL)
        )
        units[NUCLEI_END, column] = (
            VOWEL_NUCLEUS * ((current_class == VOWEL) & (previous_class != VOWEL)) + is_syllabic
        )
        units[NUCLEI_START, column] = -VOWEL_NUCLEUS * ((current_class == VOWEL) & (previous_class == VOWEL))
    for column in iter_columns(batch):
        classes[column] = CONSONANT if classes[column] == SYLLABIC else classes[column]
    total = onset = coda = 0
    for column in iter_columns(batch):
        units[NUCLEI_START, column] += total
        units[NUCLEI_END, column], total = total, total + units[NUCLEI_END, column]
        # The classes of consonants are the odd ones.
        mirrored_column = np.uint32(len(classes) - 1 - column)
        units[CODA, column], coda = coda, (coda + 1) & -(classes[column] & 1)
        units[ONSET, mirrored_column] = onset = (onset + 1) & -(classes[mirrored_column] & 1)
