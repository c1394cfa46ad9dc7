"""The storage of entries. All other code reads and writes entries through these functions."""

from wordlists.store.match_counts import count_matches
from wordlists.store.read import (
    find_changed_keys,
    find_written_keys,
    get_entry,
    get_latest_revision,
    iter_blocks,
    iter_changed_blocks,
    iter_changed_entries,
    iter_entries,
    load_history,
    lookup,
    lookup_block,
    lookup_in_lists,
)
from wordlists.store.sort_index import walk_sort_index
from wordlists.store.write import Edits, lock_project, rebuild_sort_indexes, write_bulk, write_interactive

__all__ = [
    "Edits",
    "count_matches",
    "find_changed_keys",
    "find_written_keys",
    "get_entry",
    "get_latest_revision",
    "iter_blocks",
    "iter_changed_blocks",
    "iter_changed_entries",
    "iter_entries",
    "load_history",
    "lock_project",
    "lookup",
    "lookup_block",
    "lookup_in_lists",
    "rebuild_sort_indexes",
    "walk_sort_index",
    "write_bulk",
    "write_interactive",
]
