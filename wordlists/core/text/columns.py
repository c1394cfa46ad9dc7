"""Vectorised forms of the functions in `spelling`, for a column of texts."""

from functools import partial
from typing import NamedTuple

import numpy as np

from wordlists.core.text.spelling import to_lower
from wordlists.core.text.strings import Mask, Rows, Strings

MAX_BITSET_LENGTH = 52  # of a word for `BreakBitsets`; a float64 has that many exact bits
_SHAPE_TABLE = bytes(byte if byte in b"-\n" else ord("x") for byte in range(256))
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # in UTF-8, a character's bytes after its first


def compute_shapes(texts: Strings) -> Strings:
    """Return `texts` with `x` for every letter: `čes-ký` gives `xxx-xx`."""
    return Strings.from_lines(bytes(texts.data).translate(_SHAPE_TABLE, _CONTINUATION_BYTES))


class BreakBitsets(NamedTuple):
    """The breaks of a column of texts, as an integer for each text, in which bit i stands for gap i."""

    breaks: Rows
    lengths: Rows  # of the spellings
    is_valid: Mask  # False for a text with a real hyphen, or with more than MAX_BITSET_LENGTH letters

    @classmethod
    def from_texts(cls, texts: Strings) -> "BreakBitsets":
        """Return the bitsets of the plain `texts`."""
        shapes = compute_shapes(texts)
        positions = np.flatnonzero(np.frombuffer(shapes.data, np.uint8) == ord("-"))
        first_indices = positions.searchsorted(shapes.offsets)
        starts = shapes.offsets - first_indices  # as if the texts had no breaks
        rows, lengths = np.repeat(np.arange(len(texts)), np.diff(first_indices)), np.diff(starts) - 1
        gaps = np.minimum(positions - np.arange(len(positions)) - starts[rows], MAX_BITSET_LENGTH)
        breaks = np.bincount(rows, 1 << gaps, len(texts)).astype(np.intp)
        is_valid = (lengths <= MAX_BITSET_LENGTH) & ~shapes.contains("--")
        return cls(breaks, np.minimum(lengths, MAX_BITSET_LENGTH), is_valid)

    def compute_inner_gaps(self, left_margin: int | Rows, right_margin: int | Rows) -> Rows:
        """Return the bitsets of the gaps that lie outside the margins `left_margin` and `right_margin`."""
        gaps: Rows = ((1 << np.maximum(self.lengths - right_margin + 1, 0)) - 1) >> left_margin << left_margin
        return gaps


def extract_spellings(texts: Strings) -> Strings:
    """Return the spellings of `texts`: `Noord--Hol-land` gives `Noord-Holland`. No text may contain `---`."""
    data = np.frombuffer(texts.data, np.uint8)
    keep_mask = data != ord("-")
    keep_mask[:-1] |= ~keep_mask[1:] & ~keep_mask[:-1]
    return Strings.from_lines(data.compress(keep_mask).data)


def lower_texts(texts: Strings, keys: Strings, language: str) -> Strings:
    """Return `texts` in the lower case of `language`.

    Only the rows whose spelling differs from `keys` are converted: they are few, and comparing is faster than
    converting.
    """
    rows = extract_spellings(texts).differs(keys)
    return texts.replace_rows(rows, texts[rows].map_lines(partial(to_lower, language=language)))
