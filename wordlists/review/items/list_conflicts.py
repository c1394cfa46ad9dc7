"""Finding the words on which training lists disagree. No list's entry records such a conflict."""

from collections.abc import Sequence
from itertools import pairwise

from hyphsite.threads import map_parallel
from wordlists import store
from wordlists.core.blocks import Block, Entries, align_streams, group_rows, select_by_keys
from wordlists.core.entries import Entry, Status
from wordlists.core.text.columns import compute_shapes
from wordlists.core.text.strings import Strings
from wordlists.models import ListUse, Project, WordList
from wordlists.review.items.lifecycle import format_disagreeing_lists

COMPARED_FIELDS = ("text", "marked", "status", "left_margin", "right_margin", "conflicting_hyphenations")


def find_sourced_lists(project: Project) -> list[WordList]:
    """Return the training lists that have sourced words, in ascending order of their count."""
    sourced_counts = {
        word_list: word_list.counts["sourced"] for word_list in project.lists.filter(use=ListUse.TRAINING)
    }
    return sorted(filter(sourced_counts.get, sourced_counts), key=sourced_counts.__getitem__)


def find_list_conflicts(lists: Sequence[WordList], revision: int) -> tuple[Strings, Strings]:
    """Return the sorted keys on which `lists` disagree at `revision`, and their `disagreeing` values."""
    if len(lists) < 2:
        return Strings.make_blank(0), Strings.make_blank(0)
    streams = [
        store.iter_blocks(word_list, revision=revision, statuses=[Status.SOURCED]) for word_list in lists
    ]
    differing_batches = list(map_parallel(_select_differing_entries, align_streams(*streams)))
    if not differing_batches:
        return Strings.make_blank(0), Strings.make_blank(0)
    list_blocks = [Block.concat(blocks, Entry) for blocks in zip(*differing_batches, strict=True)]
    # Whether hyphenations disagree does not depend on their letters, so one word of each shape is enough.
    shape_columns = [compute_shapes(block.get_strings("text")) for block in list_blocks]
    other_columns = [
        block.get_column(name) for block in list_blocks for name in ("left_margin", "right_margin", "marked")
    ]
    representative_rows, group_indices = group_rows(
        [
            *shape_columns,
            *other_columns,
            *(block.has_value("conflicting_hyphenations") for block in list_blocks),
        ],
        len(list_blocks[0]),
    )
    disagreeing = Strings.from_items(
        format_disagreeing_lists(
            {word_list: entry for word_list, entry in zip(lists, entries, strict=True) if entry.status}
        )
        for entries in zip(*(block[representative_rows] for block in list_blocks), strict=True)
    )[group_indices]
    return list_blocks[0].key[disagreeing.nonempty_mask], disagreeing[disagreeing.nonempty_mask]


def _select_differing_entries(aligned_blocks: list[Entries]) -> list[Entries]:
    """Return each list's entries, aligned by row, for the words whose text differs between any two lists."""
    merged, differing_keys = Block.from_items([], Entry), []
    for previous_block, block in pairwise(
        list_block.select_fields("text", "marked") for list_block in aligned_blocks
    ):
        merged = merged.upsert(previous_block)
        rows = block.key.find_rows(merged.key)
        common_entries = merged[rows >= 0]
        differing_keys.append(common_entries.key[common_entries.differs(block[rows[rows >= 0]])])
    keys = Strings.concat(differing_keys).deduplicate()
    keys = keys[keys.argsort()]
    return [select_by_keys(block.select_fields(*COMPARED_FIELDS), keys) for block in aligned_blocks]
