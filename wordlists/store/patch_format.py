"""The serialisation of a patch. docs/development/storage.md describes the format."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np

from hyphsite.files import compress_bytes, decompress_bytes
from wordlists.core.blocks import Block, Column, Entries, FieldCodec, find_narrowest_dtype, get_field_codecs
from wordlists.core.entries import Entry
from wordlists.core.text.strings import Mask, Rows, Strings

FORMAT_VERSION = 3
T = TypeVar("T", bound=msgspec.Struct)


class PackedColumns(msgspec.Struct, array_like=True, gc=False):
    """The content of a patch: the format version, the number of entries, and each field's column.

    Strings are lines. Numbers are signed and little-endian, or a single int if all are equal.
    """

    format: int
    size: int
    columns: dict[str, bytes | int]


_decode = msgspec.msgpack.Decoder(PackedColumns).decode


def pack_entries(entries: Block[Any], bounds: Rows, page_mask: Mask) -> Iterator[bytes]:
    """Yield a patch for each page in `page_mask`. Page i is `entries[bounds[i]:bounds[i + 1]]`."""
    struct_type: type[msgspec.Struct] = entries.struct_type
    page_indices = np.flatnonzero(page_mask).tolist()
    codecs = {name: codec for name, codec in get_field_codecs(struct_type).items() if name in entries.columns}
    packed = [
        _pack_column(entries.columns[name], codec, bounds, page_indices) for name, codec in codecs.items()
    ]
    for size, *columns in zip(np.diff(bounds)[page_indices].tolist(), *packed, strict=True):
        stored_columns = {
            name: column for name, column in zip(codecs, columns, strict=True) if size and column is not None
        }
        yield compress_bytes(msgspec.msgpack.encode((FORMAT_VERSION, size, stored_columns)))


def _pack_column(
    column: Column, codec: FieldCodec, bounds: Rows, page_indices: list[int]
) -> Iterator[memoryview | int | None]:
    """Yield each page's slice of `column`, or None if all its entries have the default."""
    rows = bounds.tolist()
    if isinstance(column, Strings):
        data, offsets = column.data, (column.offsets[bounds] - column.offsets[0]).tolist()
        for page in page_indices:
            lines = data[offsets[page] : offsets[page + 1]]
            yield lines if len(lines) > rows[page + 1] - rows[page] else None
        return
    # The padding gives empty pages at the end a valid start index for `reduceat`.
    padded = np.append(column, column[-1:] if len(column) else 0)
    minimums, maximums = (ufunc.reduceat(padded, bounds[:-1]).tolist() for ufunc in (np.minimum, np.maximum))
    as_type = cache(column.astype)
    for page in page_indices:
        if minimums[page] < maximums[page]:
            dtype = find_narrowest_dtype(minimums[page], maximums[page]).newbyteorder("<")
            yield as_type(dtype)[rows[page] : rows[page + 1]].data
        else:
            yield None if minimums[page] == codec.default else minimums[page]


def unpack_columns(data: bytes) -> PackedColumns:
    """Decompress and decode the patch `data`. Raise ValueError if it has another format version."""
    columns = _decode(decompress_bytes(data))
    if columns.format != FORMAT_VERSION:
        raise ValueError(f"unsupported patch format version {columns.format}; expected {FORMAT_VERSION}")
    return columns


def load_entries(patches: Iterable[PackedColumns]) -> Entries:
    """Return the entries of `patches`, concatenated."""
    return load_block(patches, Entry)


def load_block(patches: Iterable[PackedColumns], struct_type: type[T]) -> Block[T]:
    """Return the rows of `patches`, which are instances of `struct_type`, concatenated."""
    parts, codecs = [part for part in patches if part.size], get_field_codecs(struct_type)
    names = {"key"}.union(*(part.columns for part in parts))
    return Block(struct_type, {name: _load_column(name, codecs[name], parts) for name in names})


def _load_column(name: str, codec: FieldCodec, parts: Sequence[PackedColumns]) -> Column:
    if not codec.is_number:
        return Strings.from_lines(b"".join([part.columns.get(name) or b"\n" * part.size for part in parts]))  # type: ignore[misc]
    values = [part.columns.get(name, codec.default) for part in parts]
    constants = [value if isinstance(value, int) else 0 for value in values]
    max_item_size = max(
        len(value) // part.size if isinstance(value, bytes) else 1
        for value, part in zip(values, parts, strict=True)
    )
    dtype = np.promote_types(find_narrowest_dtype(min(constants), max(constants)), f"i{max_item_size}")
    column, start = np.array(constants, dtype).repeat([part.size for part in parts]), 0
    for value, part in zip(values, parts, strict=True):
        if isinstance(value, bytes):
            column[start : start + part.size] = np.frombuffer(value, f"<i{len(value) // part.size}")
        start += part.size
    return column
