"""`Block`, a columnar collection of entries. No Django.

Code that processes a whole list selects rows by a mask, and creates objects only for the rows that need them:

    conflicts = block[block.has_value("conflicting_hyphenations")]
    for entry in conflicts: ...
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice, repeat
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from wordlists.core.entries import Entry, Status
from wordlists.core.text.breaks import has_kinds, to_plain_text
from wordlists.core.text.strings import CHUNK_SIZE, Mask, Rows, Strings

T = TypeVar("T", bound=msgspec.Struct)
Numbers = NDArray[np.integer[Any]]
Column = Numbers | Strings

ITERATION_CHUNK_SIZE = 4096
MIN_STEP_ROW_COUNT = 20_000  # for each stream of `align_streams`; smaller steps are mostly overhead


class FieldCodec(NamedTuple):
    """Converts between the values of a struct's field and its column.

    Numbers and strings are stored as they are. A tuple is stored as JSON, and an empty tuple as an empty
    string. Columns are compared undecoded, so equal tuples must have the same JSON.
    """

    type: Any
    default: Any

    @property
    def is_number(self) -> bool:
        return isinstance(self.default, int)

    def encode_column(self, values: Sequence[Any]) -> Column:
        """Return the column that stores `values`."""
        if self.is_number:
            return downcast_numbers(np.array(values, np.int64))
        if self.type is str:
            return Strings.from_items(values)
        return Strings.from_lines(msgspec.json.Encoder().encode_lines(values).replace(b"[]\n", b"\n"))

    def decode_column(self, column: Column) -> list[Any]:
        """Return the values that `column` stores, as the field's type."""
        values: list[Any] = column.tolist()
        if self.type in (int, str):
            return values
        if self.is_number:
            return msgspec.convert(values, list[self.type], strict=False)  # type: ignore[name-defined]
        json_arrays = ",".join([value or "[]" for value in values])
        return msgspec.json.decode(f"[{json_arrays}]", type=list[self.type])  # type: ignore[name-defined]

    def differs(self, first: Any, second: Any) -> Mask:
        """Return the mask of the rows in which the columns `first` and `second` have different values."""
        mask: Mask = first != second if self.is_number else first.differs(second)
        return mask


@cache
def get_field_codecs(struct_type: type[msgspec.Struct]) -> dict[str, FieldCodec]:
    """Return the codec of each field of `struct_type`, by name.

    A required field defaults to 0 or an empty string.
    """
    return {
        field.name: FieldCodec(
            field.type, ("" if field.type is str else 0) if field.required else field.default
        )
        for field in msgspec.structs.fields(struct_type)
    }


@dataclass(frozen=True, eq=False)
class Block(Generic[T]):
    """Structs that have a `key`, stored by column.

    A field that has its default in every row may have no column.
    """

    struct_type: type[T]
    columns: dict[str, Column]

    @classmethod
    def from_items(cls, items: Iterable[T], struct_type: type[T]) -> "Block[T]":
        """Build a block from `items`, which are instances of `struct_type`."""
        columns: dict[str, Column] = {"key": Strings.make_blank(0)}
        values_by_field = zip(*map(msgspec.structs.astuple, items), strict=True)
        for (name, codec), values in zip(
            get_field_codecs(struct_type).items(), values_by_field, strict=False
        ):
            if name == "key" or values.count(codec.default) < len(values):
                columns[name] = codec.encode_column(values)
        return cls(struct_type, columns)

    @classmethod
    def concat(cls, blocks: Iterable["Block[T]"], struct_type: type[T]) -> "Block[T]":
        """Return one block with the rows of all `blocks`, in order."""
        parts = list(filter(None, blocks))
        if len(parts) < 2:
            return parts[0] if parts else cls.from_items([], struct_type)
        names = {name for part in parts for name in part.columns}
        return cls(
            struct_type, {name: _concat_columns([part.get_column(name) for part in parts]) for name in names}
        )

    def __len__(self) -> int:
        return len(self.key)

    def __iter__(self) -> Iterator[T]:
        return (item for chunk in self.iter_chunks(ITERATION_CHUNK_SIZE) for item in chunk.tolist())

    def __getitem__(self, rows: slice | Mask | Rows) -> "Block[T]":
        if not isinstance(rows, slice) and rows.dtype == bool and rows.all():
            return self
        return Block(self.struct_type, {name: column[rows] for name, column in self.columns.items()})

    def tolist(self) -> list[T]:
        """Return a struct for each row."""
        values = (
            codec.decode_column(self.get_column(name))
            if name in self.columns or (codec.is_number and type(codec.default) is not codec.type)
            else repeat(codec.default)
            for name, codec in get_field_codecs(self.struct_type).items()
        )
        return list(map(self.struct_type, *values))

    def iter_chunks(self, size: int = CHUNK_SIZE) -> Iterator["Block[T]"]:
        """Yield consecutive slices of up to `size` rows."""
        return (self[start : start + size] for start in range(0, len(self), size))

    @property
    def key(self) -> Strings:
        return self.columns["key"]  # type: ignore[return-value]

    def get_column(self, name: str) -> Column:
        """Return the column of the field `name`.

        If none is stored, return one that is filled with the default.
        """
        if name in self.columns:
            return self.columns[name]
        codec = get_field_codecs(self.struct_type)[name]
        return (
            np.full(len(self), codec.default, np.int8) if codec.is_number else Strings.make_blank(len(self))
        )

    def get_strings(self, name: str) -> Strings:
        """Return the column of the string or tuple field `name`."""
        column = self.get_column(name)
        assert isinstance(column, Strings)
        return column

    def get_numbers(self, name: str) -> NDArray[np.int64]:
        """Return the column `name` as int64, for arithmetic. The stored column may have a narrower dtype."""
        return np.asarray(self.get_column(name), np.int64)

    def has_value(self, *names: str) -> Mask:
        """Return the mask of the rows in which any of the fields `names` is neither zero nor empty."""
        mask = np.zeros(len(self), bool)
        for name in names:
            if name in self.columns or get_field_codecs(self.struct_type)[name].default:
                column = self.get_column(name)
                mask |= column.nonempty_mask if isinstance(column, Strings) else column != 0
        return mask

    def differs(self, other: "Block[T]", names: Iterable[str] | None = None) -> Mask:
        """Return the mask of the rows that differ from `other` in the fields `names`, by default in any."""
        stored_names = self.columns.keys() | other.columns.keys()
        mask = np.zeros(len(self), bool)
        for name in stored_names if names is None else stored_names.intersection(names):
            mask |= get_field_codecs(self.struct_type)[name].differs(
                self.get_column(name), other.get_column(name)
            )
        return mask

    def select_fields(self, *names: str) -> "Block[T]":
        """Return a block with only the keys and the fields `names`. The other fields have their defaults."""
        return Block(
            self.struct_type,
            {name: column for name, column in self.columns.items() if name in ("key", *names)},
        )

    def replace(self, **fields: Column | int | None) -> "Block[T]":
        """Return a copy with the columns in `fields`.

        An int applies to every row, and None restores the default.
        """
        columns = self.columns | {
            name: np.full(len(self), value, find_narrowest_dtype(value, value))
            if isinstance(value, int)
            else value
            for name, value in fields.items()
        }
        return Block(
            self.struct_type, {name: column for name, column in columns.items() if column is not None}
        )

    def replace_rows(
        self, rows: Mask | Rows, items: "Block[T] | Iterable[T]", names: Iterable[str] = ()
    ) -> "Block[T]":
        """Return a copy with `items` in `rows`. If `names` is not empty, only those fields are replaced."""
        replacements = items if isinstance(items, Block) else Block.from_items(items, self.struct_type)
        if not replacements:
            return self
        stored_names = self.columns.keys() | replacements.columns.keys()
        changed_names = stored_names.intersection(names or stored_names)
        if rows.dtype == bool and len(replacements) == len(self):
            return self.replace(**{name: replacements.columns.get(name) for name in changed_names})
        source_rows = np.arange(len(self))
        source_rows[rows] = np.arange(len(self), len(self) + len(replacements))
        return self.replace(
            **{
                name: _concat_columns([self.get_column(name), replacements.get_column(name)])[source_rows]
                for name in changed_names
            }
        )

    def map(self, function: Callable[[T], int], names: Iterable[str]) -> NDArray[Any]:
        """Return the result of `function` for each row, as int64.

        `function` must read only the fields `names`: it is called once for all rows that are equal in them.
        """
        example_rows, group_ids = group_rows(map(self.get_column, names), len(self))
        return np.array([function(item) for item in self[example_rows]], np.int64)[group_ids]

    def iter_key_aligned_chunks(self) -> Iterator["Block[T]"]:
        """Yield chunks of this sorted block. Rows with equal keys are always in the same chunk."""
        start = 0
        while start < len(self):
            end = self.key.bisect(self.key[min(start + CHUNK_SIZE, len(self)) - 1], "right")
            yield self[start:end]
            start = end

    def sort_by_key(self) -> "Block[T]":
        """Return the rows in the order of their keys. The sort is stable."""
        return self if self.key.is_increasing() else self[self.key.argsort()]

    def upsert(self, changes: "Block[T]", rows: Rows | None = None) -> "Block[T]":
        """Return this block with the rows of `changes` replaced or inserted, like a dict's `|`.

        Both blocks must be sorted, with unique keys. Pass `rows` if `self.key.find_rows(changes.key)` is
        already known.
        """
        if not self or not changes or self.key.array.equals(changes.key.array):
            return changes or self
        rows = self.key.find_rows(changes.key) if rows is None else rows
        if not (is_new := rows < 0).any():
            value_names = (self.columns.keys() | changes.columns.keys()) - {"key"}
            return self.replace_rows(rows, changes, value_names) if value_names else self
        change_rows, source_rows = np.arange(len(self), len(self) + len(changes)), np.arange(len(self))
        source_rows[rows[~is_new]] = change_rows[~is_new]
        source_rows = np.insert(source_rows, self.key.search_sorted(changes.key[is_new]), change_rows[is_new])
        return Block.concat([self, changes], self.struct_type)[source_rows]


Entries = Block[Entry]


def _concat_columns(columns: list[Any]) -> Column:
    return Strings.concat(columns) if isinstance(columns[0], Strings) else np.concatenate(columns)


def find_narrowest_dtype(minimum: int, maximum: int) -> np.dtype[Any]:
    """Return the smallest signed integer dtype that can represent `minimum` and `maximum`."""
    return np.min_scalar_type(min(minimum, -1 - maximum, -1))


def downcast_numbers(numbers: Numbers) -> Numbers:
    """Return `numbers` in the smallest signed dtype that can represent them."""
    return numbers.astype(find_narrowest_dtype(int(numbers.min(initial=0)), int(numbers.max(initial=0))))


def batch_into_blocks(items: Iterable[Any]) -> Iterator[Entries]:
    """Yield `items`, a mixture of entries and blocks, as non-empty blocks. Runs of entries are batched."""
    for is_block, group in groupby(items, lambda item: isinstance(item, Block)):
        if is_block:
            yield from filter(None, group)
        while entries := list(islice(group, CHUNK_SIZE)):
            yield Block.from_items(entries, Entry)


def has_status(block: Block[Any], statuses: Iterable[Status]) -> Mask:
    """Return the mask of the rows of `block` that have one of `statuses`."""
    column, mask = block.get_column("status"), np.zeros(len(block), bool)
    for status in statuses:
        mask |= column == int(status)
    return mask


def make_absent_entries(keys: Strings) -> Entries:
    """Return an entry with the status ABSENT for each of `keys`."""
    return Block(Entry, {"key": keys})


def get_marked_texts(entries: Entries) -> Strings:
    """Return the column of `Entry.marked_text` for `entries`."""
    rows = entries.has_value("marked")
    return entries.get_strings("text").replace_rows(rows, entries.get_strings("marked")[rows])


def with_texts(block: Block[T], marked_texts: Strings) -> Block[T]:
    """Return `block` with the columns `text` and `marked` derived from `marked_texts`, one for each row."""
    if not has_kinds(marked_texts.lines):
        return block.replace(text=marked_texts, marked=None)
    texts = marked_texts.map_lines(to_plain_text)
    mask = texts.differs(marked_texts)
    return block.replace(
        text=texts, marked=Strings.make_blank(len(texts)).replace_rows(mask, marked_texts[mask])
    )


def has_any_kinds(entries: Entries) -> bool:
    """Return whether any hyphenation of `entries` has kinds of breaks.

    The tuple columns are searched undecoded: the JSON around a hyphenation contains no sign of a kind.
    """
    names = entries.columns.keys() & {"marked", "variants", "conflicting_hyphenations"}
    return any(has_kinds(entries.get_strings(name).lines) for name in names)


def iter_optional_entries(entries: Entries) -> Iterator[Entry | None]:
    """Yield `entries`, with None for each absent one."""
    return (entry if entry.status else None for entry in entries)


def select_by_keys(block: Entries, keys: Strings) -> Entries:
    """Return a row for each of `keys`: its entry in the sorted `block`, or an absent entry."""
    if not block:
        return make_absent_entries(keys)
    rows = block.key.find_rows(keys)
    matches = (
        block if len(rows) == len(block) and (rows == np.arange(len(rows))).all() else block[rows[rows >= 0]]
    )
    return (
        matches if len(matches) == len(keys) else make_absent_entries(keys).replace_rows(rows >= 0, matches)
    )


def group_by_key(block: Block[T]) -> defaultdict[str, list[T]]:
    """Return the structs of `block` by key, in order. A missing key gives an empty list."""
    items_by_key = defaultdict[str, list[T]](list)
    for key, item in zip(block.key, block, strict=True):
        items_by_key[key].append(item)
    return items_by_key


def group_rows(columns: Iterable[Column | Mask], row_count: int) -> tuple[Rows, Rows]:
    """Group the rows that are equal in all `columns`.

    Return one row index of each group, and each row's group id.
    """
    group_ids = np.zeros(row_count, np.intp)
    for column in columns:
        values = column.encode_as_ids() if isinstance(column, Strings) else column
        if row_count and values.min() != values.max():
            codes = _compute_dense_ranks(values.astype(np.int64))
            group_ids = _compute_dense_ranks(group_ids * (codes.max() + 1) + codes)
    example_rows = np.zeros(group_ids.max(initial=-1) + 1, np.intp)
    example_rows[group_ids] = np.arange(row_count)
    return example_rows, group_ids


def _compute_dense_ranks(values: NDArray[np.int64]) -> Rows:
    """Return each value's index among the sorted distinct `values`. A narrow range needs no sort."""
    values = values - values.min()
    if values.max() > 4 * len(values):
        return np.unique(values, return_inverse=True)[1]
    ranks: Rows = ((np.bincount(values) > 0).cumsum() - 1)[values]
    return ranks


def sample_evenly(blocks: Iterable[Block[T]], step: int) -> Iterator[Block[T]]:
    """Yield the first row of `blocks`, and every `step`-th row after it, counted across blocks."""
    start = 0
    for block in blocks:
        yield block[np.arange(start, len(block), step)]
        start = (start - len(block)) % step


def align_streams(*streams: Iterable[Block[Any]]) -> Iterator[list[Block[Any]]]:
    """Yield a block from each of the sorted `streams`, for one range of keys at a time.

    The rows of one key must not be divided between two blocks of a stream.
    """
    open_streams = {index: filter(None, stream) for index, stream in enumerate(streams)}
    buffers: list[Block[Any]] = [Block.from_items([], Entry)] * len(streams)
    while open_streams:
        for index, iterator in list(open_streams.items()):
            while len(buffers[index]) < MIN_STEP_ROW_COUNT:
                if not (block := next(iterator, None)):
                    del open_streams[index]
                    break
                buffers[index] = Block.concat([buffers[index], block], block.struct_type)
        last_key = min((buffers[index].key[-1] for index in open_streams), default="")
        ends = [block.key.bisect(last_key, "right") if last_key else len(block) for block in buffers]
        if any(ends):
            yield [block[:end] for block, end in zip(buffers, ends, strict=True)]
        buffers = [block[end:] for block, end in zip(buffers, ends, strict=True)]
