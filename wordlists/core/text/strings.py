"""`Strings`, a column of strings in one buffer, with no Python object for each string."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, overload
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

CHUNK_SIZE = 50_000  # strings that are processed at a time, so that they fit in the CPU cache
_UNSTORABLE_CHARACTER = re.compile(r"[\n\ud800-\udfff]")  # a line end, and what UTF-8 cannot encode


class Strings:
    """An Arrow array of UTF-8 strings, each stored with a line end, so that the buffer is the text of a file.

    A line end is lower than any letter, and UTF-8 sorts as code points do, so the order is that of `str`.
    """

    def __init__(self, array: pa.Array) -> None:
        self.array = array

    @classmethod
    def from_items(cls, strings: Iterable[str]) -> "Strings":
        """Build a column from `strings`. Raise ValueError if one contains a line end."""
        items = [*strings, ""]
        column = cls.from_lines("\n".join(items))
        if len(column) != len(items) - 1:
            raise ValueError("an item of `strings` contains a line end")
        return column

    @classmethod
    def from_lines(cls, lines: str | bytes | memoryview) -> "Strings":
        """Build a column from `lines`, in which every string, including the last, has a line end."""
        data = lines.encode() if isinstance(lines, str) else lines
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        offsets = np.zeros(len(ends) + 1, np.int64)
        np.add(ends, 1, out=offsets[1:])
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        return cls(pa.Array.from_buffers(pa.large_binary(), len(ends), buffers))

    @classmethod
    def make_blank(cls, size: int) -> "Strings":
        """Return a column of `size` empty strings."""
        return cls.from_lines(b"\n" * size)

    @classmethod
    def concat(cls, parts: Sequence["Strings"]) -> "Strings":
        """Return one column with the rows of all `parts`, in order."""
        if len(parts := list(filter(None, parts))) < 2:
            return parts[0] if parts else cls.make_blank(0)
        return cls(pa.concat_arrays([part.array for part in parts]))

    @classmethod
    def from_numbers(cls, numbers: NDArray[np.int64]) -> "Strings":
        """Return a column with the decimal form of each of `numbers`."""
        digits = pa.array(numbers).cast(pa.large_string()).view(pa.large_binary())
        return cls(pc.binary_join_element_wise(digits, _to_scalar("\n"), _to_scalar("")))

    @classmethod
    def join_columns(cls, columns: Sequence["Strings"], separator: str = "") -> "Strings":
        """Return a column in which each row has that row's strings of `columns`, joined by `separator`."""
        cells = (pc.binary_replace_slice(column.array, -1, 2**31, "") for column in columns[:-1])
        return cls(pc.binary_join_element_wise(*cells, columns[-1].array, _to_scalar(separator)))

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        return (string for chunk in self.iter_chunks() for string in chunk.tolist())

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> str: ...
    @overload
    def __getitem__(self, rows: slice | NDArray[Any] | list[int]) -> "Strings": ...
    def __getitem__(self, rows: Any) -> "str | Strings":
        """Select `rows` as numpy does: by an index, a slice, a mask or an array of indices."""
        if isinstance(rows, int | np.integer):
            return str(self.array[int(rows)].as_py()[:-1], "utf-8")
        if isinstance(rows, slice):
            return Strings(self.array[rows])
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            return (
                self if len(rows) == len(self) and rows.all() else Strings(self.array.filter(pa.array(rows)))
            )
        return Strings(self.array.take(pa.array(np.asarray(rows, np.int64))))

    @property
    def offsets(self) -> Rows:
        """The byte offset of each string in the buffer, followed by the end of the last."""
        return np.frombuffer(self.array.buffers()[1], np.int64, len(self) + 1, 8 * self.array.offset)

    @property
    def data(self) -> memoryview:
        """The lines, as UTF-8."""
        offsets = self.offsets
        return memoryview(self.array.buffers()[2]).cast("B")[offsets[0] : offsets[-1]]

    @property
    def lines(self) -> str:
        return str(self.data, "utf-8")

    @property
    def nonempty_mask(self) -> Mask:
        """The mask of the strings that are not empty."""
        return np.diff(self.offsets) > 1

    def tolist(self) -> list[str]:
        return self.lines.split("\n")[:-1]

    def iter_chunks(self, size: int = CHUNK_SIZE) -> Iterator["Strings"]:
        """Yield consecutive slices of up to `size` rows."""
        return (self[start : start + size] for start in range(0, len(self), size))

    def map_lines(self, transform: Callable[[str], str]) -> "Strings":
        """Apply `transform` to each chunk. It receives many lines as one string, and must return as many."""
        return Strings.concat([Strings.from_lines(transform(chunk.lines)) for chunk in self.iter_chunks()])

    def replace_rows(self, rows: Mask | Rows, strings: "Strings") -> "Strings":
        """Return a copy with `strings` in `rows`."""
        if not len(strings):
            return self
        mask = np.zeros(len(self), bool)
        mask[rows] = True
        replacements = strings if rows.dtype == bool else strings[np.argsort(rows)]
        return Strings(pc.replace_with_mask(self.array, pa.array(mask), replacements.array))

    def differs(self, other: "Strings") -> Mask:
        """Return the mask of the rows that differ from the same row of `other`."""
        if self.array.equals(other.array):
            return np.zeros(len(self), bool)
        return _to_numpy(pc.not_equal(self.array, other.array))

    def is_in(self, others: "Strings") -> Mask:
        """Return the mask of the strings that occur in `others`."""
        if not others or self.array.equals(others.array):  # common in merges, and needs no hashing
            return np.full(len(self), bool(others))
        return _to_numpy(pc.is_in(self.array, others.array))

    def contains(self, substring: str) -> Mask:
        """Return the mask of the strings that contain `substring`."""
        return _to_numpy(pc.match_substring(self.array, substring))

    def matches_regex(self, pattern: str) -> Mask:
        """Return the mask of the strings that, with their line ends, contain the RE2 regex `pattern`."""
        return _to_numpy(pc.match_substring_regex(self.array.view(pa.large_string()), pattern))

    def deduplicate(self) -> "Strings":
        """Return each distinct string once, in the order of first occurrence."""
        return Strings(self.array.unique())

    def encode_as_ids(self) -> Rows:
        """Return an integer for each string, the same for equal strings."""
        return _to_numpy(self.array.dictionary_encode().indices)

    def compute_checksums(self) -> Rows:
        """Return the CRC-32 of each string, for pseudo-random samples that are the same on every machine."""
        return np.fromiter(map(crc32, bytes(self.data).splitlines()), np.intp, len(self))

    def argsort(self) -> Rows:
        """Return the row indices in code-point order. The sort is stable."""
        return _to_numpy(pc.array_sort_indices(self.array)).view(np.intp)

    def is_increasing(self) -> bool:
        """Return whether the strings are sorted and distinct."""
        return len(self) < 2 or bool(pc.all(pc.less(self.array[:-1], self.array[1:])).as_py())

    def is_duplicated(self) -> Mask:
        """Return the mask of the strings that occur more than once. The column must be sorted."""
        is_unique = self.is_run_start()
        is_unique[:-1] &= is_unique[1:].copy()
        return ~is_unique

    def is_run_start(self) -> Mask:
        """Return the mask of the strings that differ from the previous one. The first string is included."""
        return np.concatenate([np.ones(min(len(self), 1), bool), self[1:].differs(self[:-1])])

    def search_sorted(self, others: "Strings", side: str = "left") -> Rows:
        """Return the insertion index of each of `others` in this sorted column."""
        return _to_numpy(pc.search_sorted(self.array, others.array, side=side)).astype(np.intp)

    def find_bounds(self, split_keys: "Strings") -> Rows:
        """Split this sorted column before each of `split_keys`.

        Return each part's first row, followed by the row count.
        """
        return (
            np.concatenate([[0], self.search_sorted(split_keys), [len(self)]])
            if split_keys
            else np.array([0, len(self)])
        )

    def bisect(self, string: str, side: str = "left") -> int:
        """Return the insertion index of `string` in this sorted column."""
        return int(self.search_sorted(Strings.from_items([sanitise_search_text(string)]), side)[0])

    def find_rows(self, others: "Strings") -> Rows:
        """Return the row of each of `others`, or -1. This column must be sorted and distinct."""
        if self.array.equals(others.array):
            return np.arange(len(self))
        if 4 * len(others) >= len(self):  # then a hash table is faster than binary search
            return _to_numpy(pc.index_in(others.array, self.array).fill_null(-1)).astype(np.intp)
        rows = np.minimum(self.search_sorted(others), len(self) - 1)
        return np.where(self[rows].differs(others), -1, rows)


def sanitise_search_text(text: str) -> str:
    """Return `text` in a form that a column can store. If that changes it, it matches no word."""
    return _UNSTORABLE_CHARACTER.sub("\v", text)


def _to_scalar(string: str) -> pa.Scalar:
    return pa.scalar(string.encode(), pa.large_binary())


def _to_numpy(array: pa.Array) -> NDArray[Any]:
    result: NDArray[Any] = array.to_numpy(zero_copy_only=False, writable=True)
    return result
