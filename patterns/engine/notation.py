"""Conversion between patterns in TeX's notation and arrays.

pattern   .ab3c2
letters   . a b c
digits   0 0 0 3 2
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import DOT, NEWLINE, NINE, ZERO
from patterns.engine.kernels import Array, to_codes, to_text

EDGE_CODE = 1  # The code of the dot, which patgen sorts before every letter.


class PatternArrays(NamedTuple):
    """A table with one pattern per row.

    letters: uint32[patterns, width], code points, with EDGE_CODE for the dot, padded with 0
    digits: uint8[patterns, width + 1], the digit before each letter and after the last, or 0
    """

    letters: Array
    digits: Array

    @property
    def lengths(self) -> Array:
        return np.count_nonzero(self.letters, axis=1)  # type: ignore[no-any-return]


def parse_patterns(patterns: Sequence[str]) -> PatternArrays:
    """Return `patterns`, which are in TeX's notation, as a table in the same order."""
    codes = to_codes("\n".join([*patterns, ""]))
    is_end = codes == NEWLINE
    is_digit = (codes >= ZERO) & (codes <= NINE)
    is_letter = ~is_end & ~is_digit
    rows = is_end.cumsum() - is_end
    letters_before = is_letter.cumsum() - is_letter
    columns = letters_before - np.concatenate([[0], letters_before[is_end]])[rows]
    width = columns.max(initial=1)
    letters = np.zeros((len(patterns), width), np.uint32)
    letters[rows[is_letter], columns[is_letter]] = np.where(codes == DOT, EDGE_CODE, codes)[is_letter]
    digits = np.zeros((len(patterns), width + 1), np.uint8)
    digits[rows[is_digit], columns[is_digit]] = codes[is_digit] - ZERO
    return PatternArrays(letters, digits)


def merge_tables(tables: Sequence[PatternArrays]) -> tuple[PatternArrays, Array]:
    """Merge `tables` into one row per letter sequence, in patgen's order, with the highest digit at each gap.

    Also return the new row index of each row of the concatenated `tables`.
    """
    width = max(table.letters.shape[1] for table in tables)
    letters = np.zeros((sum(len(table.letters) for table in tables), width), np.uint32)
    digits = np.zeros((len(letters), width + 1), np.uint8)
    row = 0
    for table in tables:
        row_count, column_count = table.letters.shape
        letters[row : row + row_count, :column_count] = table.letters
        digits[row : row + row_count, : column_count + 1] = table.digits
        row += row_count
    distinct_letters, new_rows = np.unique(letters.view(f"U{width}").ravel(), return_inverse=True)
    max_digits = np.zeros((len(distinct_letters), width + 1), np.uint8)
    old_rows, gaps = np.nonzero(digits)
    np.maximum.at(max_digits, (new_rows[old_rows], gaps), digits[old_rows, gaps])
    return PatternArrays(distinct_letters.view(np.uint32).reshape(-1, width), max_digits), new_rows


def format_patterns(table: PatternArrays) -> tuple[str, ...]:
    """Return the rows of `table` in TeX's notation. A row with no digit or no letter is omitted."""
    codes = np.empty((len(table.letters), 2 * table.digits.shape[1]), np.uint32)
    codes[:, 0::2] = np.where(table.digits, table.digits + ZERO, 0)
    codes[:, 1:-1:2] = np.where(table.letters == EDGE_CODE, DOT, table.letters)
    codes[:, -1] = NEWLINE
    codes = codes[table.digits.any(axis=1) & (table.letters[:, 0] > 0)]
    return tuple(to_text(codes[codes > 0]).split("\n")[:-1])


def count_trie_nodes(table: PatternArrays) -> int:
    """Return the size of `table` as patgen and hyph-bench report it.

    That is 256 for the root, plus one for each distinct prefix of two or more letters.
    """
    letters = merge_tables([table])[0].letters
    is_new_prefix = np.ones(letters.shape, bool)
    is_new_prefix[1:] = np.logical_or.accumulate(letters[1:] != letters[:-1], axis=1)
    return 256 + int(np.count_nonzero((is_new_prefix & (letters > 0))[:, 1:]))
