"""The properties that `batches` computes for each letter, as arrays by position, for use in numpy."""

from collections.abc import Sequence

import numpy as np

from patterns.engine.kernels import Array
from patterns.engine.opinion.batches import POSITION, UNITS_AFTER, LetterTable, allocate_batch, fill_batch
from patterns.engine.opinion.words import WordArrays

BATCH_COLUMN_COUNT = 8000  # Large enough that the loop in Python takes little of the time.


def collect_unit_rows(letter_table: LetterTable, words: WordArrays, rows: Sequence[int]) -> Array:
    """Return int64[len(rows), positions]: the `rows` of `WordBatch.units`, for all of `words`.

    The dot after a word has the values of the gap at that word's end. A combining mark has zeros.
    """
    batch = allocate_batch(words._replace(max_length=max(words.max_length, BATCH_COLUMN_COUNT)))
    values, word_indices = np.zeros((len(rows), len(words.letters)), np.int64), np.arange(words.word_count)
    while len(word_indices):
        word_count = fill_batch(letter_table, words, word_indices, batch)
        first_columns, last_columns = batch.bounds[:word_count].T
        batch.units[POSITION, last_columns] = words.starts[word_indices[:word_count] + 1]
        batch.units[UNITS_AFTER, first_columns - 1] = 0  # Excludes the opening dots.
        columns = np.flatnonzero(batch.units[UNITS_AFTER])
        values[:, batch.units[POSITION, columns]] = batch.units[np.ix_(np.array(rows), columns)]
        word_indices = word_indices[word_count:]
    return values
