"""Converting batches to columnar blocks of words.

This module imports numpy and Arrow, which most commands on files do not need, so they import it lazily.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import attrgetter

import numpy as np

from wordlists.core.blocks import Block, Column, Entries, get_field_codecs
from wordlists.core.entries import Entry
from wordlists.core.text.normalisation import DIGITS
from wordlists.core.text.spelling import compute_key, strip_breaks
from wordlists.core.text.strings import Strings
from wordlists.formats.batches import GapWeights, NormalisedBatch, ParsedWord

WordBlock = Block[ParsedWord]
# The fields that `Entry` and `ParsedWord` share.
ENTRY_FIELDS = ("text", "marked", "weight", "frequency", "gap_weights", "source_line")


def convert_to_entries(words: WordBlock) -> Entries:
    """Return `words` as entries that have no status or source yet."""
    return Block(Entry, words.select_fields(*ENTRY_FIELDS).columns)


def iter_word_blocks(batches: Iterable[NormalisedBatch], language: str) -> Iterator[WordBlock]:
    """Yield a block of words for each of `batches`, omitting empty lines.

    A weight carries over between batches.
    """
    weight, codecs = 1, get_field_codecs(ParsedWord)
    for batch in batches:
        lines = batch.strip_weights() + "\n"
        texts, line_count = Strings.from_lines(lines), len(batch.line_numbers)
        columns: dict[str, Column] = {
            "key": Strings.from_lines(compute_key(lines, language)),
            "text": texts,
            "line": np.fromiter(batch.line_numbers, np.int32, line_count),
            "hyphenated": np.full(line_count, batch.is_hyphenated, np.int8),
        }
        weights = [weight] * line_count if weight != 1 or batch.rows else []
        if batch.has_weights:
            weights, gap_weights = _parse_weights(batch.text.split("\n"), weight)
            weight, columns["gap_weights"] = weights[-1], codecs["gap_weights"].encode_column(gap_weights)
        if rows := batch.rows:
            weights = [
                active_weight if row.weight is None else row.weight
                for row, active_weight in zip(rows, weights, strict=True)
            ]
            columns["hyphenated"] = np.array([bool(row.hyphenation) for row in rows], np.int8)
            for name in "frequency", "source_line", "origin", "stem", "predicted":
                if any(values := list(map(attrgetter(name), rows))):
                    columns[name] = codecs[name].encode_column(values)
        if weights:
            columns["weight"] = codecs["weight"].encode_column(weights)
        if batch.marked_by_index:
            columns["marked"] = Strings.from_items(
                batch.marked_by_index.get(index, "") for index in range(line_count)
            )
        yield Block(ParsedWord, columns)[texts.nonempty_mask]


def _parse_weights(lines: list[str], weight: int) -> tuple[list[int], list[GapWeights]]:
    """Return the active word weight and the gap weights for each of `lines`.

    `weight` is the word weight before the first line.
    """
    weights, gap_weights = [], []
    for raw_line in lines:
        line = raw_line
        if line[:1] in DIGITS:
            weight, line = int(line[0]), line[1:]
        parts = [] if DIGITS.isdisjoint(line) else re.split("([0-9])", line)
        positions = accumulate(len(strip_breaks(part)) for part in parts[:-1:2])
        weights.append(weight)
        gap_weights.append(tuple(zip(positions, map(int, parts[1::2]), strict=True)) if parts else ())
    return weights, gap_weights
