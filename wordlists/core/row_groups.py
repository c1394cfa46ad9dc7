"""Applies a function that merges the entries of one word to millions of words. No Django.

Most rows are equal in everything that the function reads: for example, a sourced entry and a bare one from
another file. One example row of each group is merged, and the result is broadcast to the other rows.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np

from wordlists.core.blocks import Block, Column, Entries, group_rows
from wordlists.core.entries import Entry, Status
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.strings import Mask, Rows

PER_WORD_FIELDS = ("text", "frequency")  # differ by word; a merge copies them from one of its inputs
# These fields describe the gaps of one word, so a row that has any of them is a group by itself.
GAP_FIELDS = ("conflicting_hyphenations", "variants", "gap_weights", "marked", "source_line")


class RowGroups:
    """Groups of rows that a merge treats in the same way. The `blocks` have the same keys, row by row."""

    def __init__(
        self, blocks: Sequence[Entries], *columns: Column | Mask, singleton_mask: Mask | bool = False
    ) -> None:
        """Group the rows of `blocks`. The rows of a group are also equal in `columns`.

        Each row in `singleton_mask` is a group by itself.
        """
        row_count, group_columns = len(blocks[0]), list(columns)
        for first, second in combinations(blocks, 2):
            text_differs = first.differs(second, ["text"])
            singleton_mask = singleton_mask | _needs_individual_merge(first, second, text_differs)
            group_columns += [
                text_differs,
                np.sign(first.get_numbers("frequency") - second.get_numbers("frequency")),
            ]
        for block in blocks:
            singleton_mask = singleton_mask | block.has_value(*GAP_FIELDS)
            group_columns += [
                column
                for name, column in block.columns.items()
                if name not in ("key", *PER_WORD_FIELDS, *GAP_FIELDS)
            ]
        self.blocks = blocks
        self.example_rows, self.group_ids = group_rows(
            [*group_columns, np.where(singleton_mask, np.arange(row_count), -1)], row_count
        )

    def broadcast(self, merged: Iterable[Entry]) -> Entries:
        """Return the entry of every row, given `merged`, the results for `example_rows`."""
        examples = Block.from_items(merged, Entry)
        return broadcast_examples(examples, self.blocks, self.example_rows, self.group_ids, PER_WORD_FIELDS)[
            0
        ]


def broadcast_examples(
    examples: Entries, blocks: Sequence[Entries], example_rows: Rows, group_ids: Rows, names: Iterable[str]
) -> tuple[Entries, Mask]:
    """Return the result for every row of `blocks`, given `examples`, the results for `example_rows`.

    Each field in `names` is copied from the first block that has the example's value. Also return the mask of
    the examples that have a value which no block has.
    """
    result = examples[group_ids].replace(key=blocks[0].key)
    has_new_value = np.zeros(len(examples), bool)
    for name in names:
        is_unmatched = np.ones(len(examples), bool)
        for block in (block.select_fields(name) for block in blocks):
            if (is_matched := is_unmatched & ~examples.differs(block[example_rows], [name])).any():
                rows, is_unmatched = is_matched[group_ids], is_unmatched & ~is_matched
                result = result.replace_rows(rows, block[rows], [name])
        has_new_value |= is_unmatched & examples.has_value(name)
    return result, has_new_value


def merge_pairs(first: Entries, second: Entries, merge: Callable[[Entry, Entry], Entry]) -> Entries:
    """Return the result of `merge` for each pair of rows of `first` and `second`.

    `merge` is called once per group of rows, so it must not depend on the particular word or have a side
    effect.
    """
    row_groups = RowGroups([first, second])
    return row_groups.broadcast(map(merge, first[row_groups.example_rows], second[row_groups.example_rows]))


def _needs_individual_merge(first: Entries, second: Entries, text_differs: Mask) -> Mask:
    """Return the mask of the rows whose result depends on their actual letters and breaks."""
    first_status, second_status = first.get_numbers("status"), second.get_numbers("status")
    min_status = np.minimum(first_status, second_status)
    # A bare or predicted entry is overridden by one of a higher status, whatever its breaks are.
    is_overridden = (min_status <= Status.BARE) | (
        (min_status == Status.PREDICTED) & (first_status != second_status)
    )
    mask: Mask = ~is_overridden & (text_differs | first.differs(second, ["left_margin", "right_margin"]))
    rows = text_differs & (min_status > Status.ABSENT)
    mask[rows] |= extract_spellings(first.get_strings("text")[rows]).differs(
        extract_spellings(second.get_strings("text")[rows])
    )
    return mask
