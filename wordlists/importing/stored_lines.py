"""The lines of a file version, as a block of words sorted by key, and their compressed form.

A row with an empty text records that its word was removed from the file.
"""

from collections.abc import Iterable

import msgspec
import numpy as np

from hyphsite.threads import map_parallel
from wordlists.core.blocks import Block, Entries, get_field_codecs
from wordlists.core.entries import Entry, Status
from wordlists.core.text.strings import Strings
from wordlists.formats.batches import ParsedWord
from wordlists.formats.word_blocks import ENTRY_FIELDS, WordBlock, convert_to_entries
from wordlists.models import Source
from wordlists.store.patch_format import load_block, pack_entries, unpack_columns

STORED_FIELDS = (*ENTRY_FIELDS, "hyphenated", "stem", "predicted")
NO_LINES: WordBlock = Block.from_items([], ParsedWord)


def pack_lines(lines: WordBlock) -> bytes:
    """Return the keys and STORED_FIELDS of `lines` as the value of `FileVersion.words`: a list of patches."""

    def pack_chunk(chunk: WordBlock) -> bytes:
        return next(pack_entries(chunk, np.array([0, len(chunk)]), np.ones(1, bool)))

    chunks = lines.select_fields(*STORED_FIELDS).iter_chunks()
    return msgspec.msgpack.encode(list(map_parallel(pack_chunk, chunks))) if lines else b""


def unpack_lines(data: bytes | memoryview) -> WordBlock:
    """Return the lines that `pack_lines` stored in `data`."""
    patches = msgspec.msgpack.decode(data, type=list[bytes]) if data else []
    return load_block(map_parallel(unpack_columns, patches), ParsedWord)


def overlay_lines(layers: Iterable[WordBlock]) -> WordBlock:
    """Return, for each key, its rows in the last of `layers` that has it."""
    lines = NO_LINES
    for layer in reversed(list(layers)):  # the first is much the largest, so it is copied only once
        if not lines:
            lines = layer
        elif retained := layer[~layer.key.is_in(lines.key)]:
            row_count = len(retained)
            rows = np.insert(
                np.arange(row_count),
                retained.key.search_sorted(lines.key),
                np.arange(row_count, row_count + len(lines)),
            )
            lines = Block.concat([retained, lines], ParsedWord)[rows]
    return lines


def make_removal_lines(keys: Strings) -> WordBlock:
    """Return the rows that record the removal of the sorted `keys`."""
    return Block(ParsedWord, {"key": keys})


def convert_to_claims(lines: WordBlock, source: Source) -> Entries:
    """Return the entry that each of `lines` of `source` gives in an empty list."""
    claims = _convert_with_status(lines, Status.PREDICTED if source.predicted else Status.SOURCED).replace(
        source=source.pk,
        left_margin=source.left_margin,
        right_margin=source.right_margin,
    )
    if lines.has_value("stem").any():
        stems = [(stem,) if stem else () for stem in lines.get_strings("stem")]
        claims = claims.replace(stems=get_field_codecs(Entry)["stems"].encode_column(stems))
    return claims


def project_hyphenations(lines: WordBlock) -> Entries:
    """Return `lines` as entries with only their texts, and the status SOURCED, PREDICTED or BARE."""
    return _convert_with_status(lines, Status.SOURCED).select_fields("text", "marked", "status")


def _convert_with_status(lines: WordBlock, hyphenated_status: Status) -> Entries:
    """Return `lines` as entries that have `hyphenated_status`, or are bare or predicted."""
    statuses = np.where(lines.has_value("hyphenated"), np.int8(hyphenated_status), np.int8(Status.BARE))
    statuses[lines.has_value("predicted")] = Status.PREDICTED
    return convert_to_entries(lines).replace(status=statuses)
