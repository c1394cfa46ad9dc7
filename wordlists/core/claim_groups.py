"""Applies `apply_claim_change` to millions of words. No Django.

For plain breaks, its result does not depend on the letters. It depends on the breaks near the edges, and on
which combinations of the texts share a break further inside. Words that are equal in those form a group. One
example of each group is merged, and every text of its result is traced to the input that it was copied from.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import msgspec
import numpy as np

from wordlists.core.blocks import Block, Column, Entries, group_rows, select_by_keys
from wordlists.core.entries import Entry, Hyphenation
from wordlists.core.row_groups import broadcast_examples
from wordlists.core.text.columns import BreakBitsets, extract_spellings
from wordlists.core.text.strings import Mask, Rows, Strings

MAX_OTHER_CLAIMS = 3  # a word with more is a group by itself
_CONFLICTS = "conflicting_hyphenations"
_COPIED_FIELDS = ("text", "frequency", "source_line", "stems")  # a merge copies them from one of its inputs
_SINGLETON_FIELDS = ("variants", "gap_weights", "marked", "spellings")
# The JSON of one plain conflicting hyphenation is _CONFLICT_PREFIX, its text, and a suffix.
_CONFLICT_PREFIX = '[["'
_PLAIN_CONFLICT = r'^\[\["[^"\\]*",[^"]*""\]\]\n'


class ClaimGroups:
    """Groups of the words of `current` that `apply_claim_change` treats in the same way."""

    def __init__(
        self, current: Entries, base: Entries, incoming: Entries, others: Entries, singleton_mask: Mask
    ) -> None:
        """Group the rows of `current` by their claims in the sorted `base`, `incoming` and `others`.

        Each row in `singleton_mask` is a group by itself.
        """
        keys, others = (
            current.key,
            others.select_fields("text", "marked", "status", "source", "left_margin", "right_margin"),
        )
        conflicts, suffixes, is_irregular = _split_conflicts(current)
        singleton_mask = singleton_mask | is_irregular | keys.is_in(incoming.key[incoming.has_value("stems")])
        self.blocks = [current.replace(conflicting_hyphenations=None), conflicts]
        for claims, max_count in (base, 1), (incoming, 1), (others, MAX_OTHER_CLAIMS):
            layers, excess_keys = _split_layers(claims, keys, max_count)
            self.blocks += layers
            singleton_mask |= keys.is_in(excess_keys)
        spellings = extract_spellings(current.get_strings("text"))
        bitsets = [BreakBitsets.from_texts(block.get_strings("text")) for block in self.blocks]
        singleton_mask |= ~bitsets[0].is_valid | spellings.matches_regex(r'["\\]')  # JSON escapes these
        for block in self.blocks:
            is_respelt = extract_spellings(block.get_strings("text")).differs(spellings)
            singleton_mask |= block.has_value(*_SINGLETON_FIELDS) | (block.has_value("text") & is_respelt)
        margins = _find_max_margins(self.blocks, suffixes)
        columns = [suffixes, *_iter_field_columns(self.blocks), *_iter_break_columns(bitsets, *margins)]
        self.blocks.append(Block(Entry, {"key": keys, "text": spellings}))  # for a word that becomes bare
        self._assign_groups(columns, singleton_mask)

    def _assign_groups(self, columns: Sequence[Column | Mask], singleton_mask: Mask) -> None:
        row_ids = np.where(singleton_mask, np.arange(len(singleton_mask)), -1)
        self.example_rows, self.group_ids = group_rows([*columns, row_ids], len(row_ids))

    def merge_rows(self, merge: Callable[[Rows], list[Entry]]) -> Entries:
        """Return the result for every row. `merge` returns the results for the given rows.

        If an example's result is not a copy of its inputs, its group is split into single rows.
        """
        examples = Block.from_items(merge(self.example_rows), Entry)
        broadcast = partial(
            broadcast_examples, blocks=self.blocks, example_rows=self.example_rows, group_ids=self.group_ids
        )
        example_conflicts, suffixes, is_irregular = _split_conflicts(examples)
        entries, has_new_value = broadcast(examples, names=_COPIED_FIELDS)
        conflicts, has_new_conflict = broadcast(example_conflicts, names=["text"])
        is_inexact = (has_new_value | has_new_conflict | is_irregular) & (np.bincount(self.group_ids) > 1)
        if is_inexact.any():
            self._assign_groups([self.group_ids], is_inexact[self.group_ids])
            return self.merge_rows(merge)
        rows = conflicts.has_value("text")
        prefixes = Strings.from_lines(f"{_CONFLICT_PREFIX}\n" * int(rows.sum()))
        joined = Strings.join_columns(
            [prefixes, conflicts.get_strings("text")[rows], suffixes[self.group_ids[rows]]]
        )
        return entries.replace(
            conflicting_hyphenations=entries.get_strings(_CONFLICTS).replace_rows(rows, joined)
        )


def _split_conflicts(entries: Entries) -> tuple[Entries, Strings, Mask]:
    """Return the text of each entry's conflicting hyphenation, as a block, and the suffix of its JSON.

    Both are empty unless it has exactly one, which is plain. Also return the mask of those that have others.
    """
    column, blank = entries.get_strings(_CONFLICTS), Strings.make_blank(len(entries))
    is_plain = column.matches_regex(_PLAIN_CONFLICT)
    texts, suffixes = (
        blank.replace_rows(is_plain, column[is_plain].map_lines(partial(re.sub, pattern, "")))
        for pattern in (r'\[\["|".*', r'\[\["[^"]*')
    )
    return Block(Entry, {"key": entries.key, "text": texts}), suffixes, column.nonempty_mask & ~is_plain


def _split_layers(claims: Entries, keys: Strings, max_count: int) -> tuple[list[Entries], Strings]:
    """Return up to `max_count` blocks, with the first, second… of `claims` for each of `keys`.

    Also return the keys that have more claims.
    """
    layers: list[Entries] = []
    while claims and len(layers) < max_count:
        is_first = claims.key.is_run_start()
        layers.append(select_by_keys(claims[is_first], keys))
        claims = claims[~is_first]
    return layers, claims.key


def _find_max_margins(blocks: Sequence[Entries], suffixes: Strings) -> tuple[int, int]:
    """Return the largest left and right margin of `blocks`, and of the conflicts with the JSON `suffixes`."""
    conflicts = [
        msgspec.json.decode(_CONFLICT_PREFIX + suffix, type=tuple[Hyphenation])[0]
        for suffix in suffixes.deduplicate()
        if suffix
    ]
    left, right = (
        max(
            [
                *(int(block.get_numbers(name).max()) for block in blocks),
                *(getattr(conflict, name) for conflict in conflicts),
            ]
        )
        for name in ("left_margin", "right_margin")
    )
    return left, right


def _iter_field_columns(blocks: Sequence[Entries]) -> Iterator[Column | Mask]:
    """Yield the columns that describe the rows of `blocks`, apart from their breaks."""
    for block in blocks:
        for name, column in block.columns.items():
            if name in _COPIED_FIELDS:
                yield block.has_value(name)
            elif name not in ("key", *_SINGLETON_FIELDS):
                yield column
    for first, second in combinations(blocks, 2):
        if "frequency" in first.columns and "frequency" in second.columns:
            yield np.sign(first.get_numbers("frequency") - second.get_numbers("frequency"))
        for name in first.columns.keys() & second.columns.keys() & {"source_line", "stems"}:
            yield first.differs(second, [name])


def _iter_break_columns(
    bitsets: Sequence[BreakBitsets], left_margin: int, right_margin: int
) -> Iterator[Column | Mask]:
    """Yield the columns that describe the breaks in `bitsets`, the first of which has every word."""
    lengths = bitsets[0].lengths
    yield np.minimum(lengths, left_margin + right_margin)
    gap_classes = [bitsets[0].compute_inner_gaps(left_margin, right_margin)]  # by which texts break there
    for breaks, _lengths, _is_valid in bitsets:
        yield breaks & ((1 << left_margin) - 1)
        yield breaks >> np.maximum(lengths - right_margin + 1, 0)
        gap_classes = [part for gaps in gap_classes for part in (gaps & breaks, gaps & ~breaks) if part.any()]
    yield from (gaps != 0 for gaps in gap_classes)
