"""A page is a range of a list's keys in code-point order, stored as a stack of patches, oldest first."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordlists.core.blocks import Entries, make_absent_entries
from wordlists.core.entries import Entry, Status
from wordlists.core.text.strings import Mask, Rows, Strings
from wordlists.store.patch_format import load_entries, pack_entries, unpack_columns

CONFLICT_BIT = 1 << 7  # in `Layer.holds`, beside a bit for each status
COUNTER_NAMES = (*(status.name.lower() for status in Status), "conflicts")
MAX_BYTE_SEARCH_KEY_COUNT = 4  # up to this, searching a patch's bytes is faster than decoding it


def encode_status_bits(statuses: Iterable[int]) -> int:
    """Return the bit mask of `statuses`, as in `Layer.holds`."""
    return sum(1 << status for status in set(statuses))


class Layer(NamedTuple):
    """A patch in memory. The field names are those of `PagePatch`, and are used in queries.

    `change` is the id of its change set, or 0 until it is published. `whole` says that it replaces the whole
    page. `holds` has a bit for each status among its entries, and CONFLICT_BIT.
    """

    change: int
    whole: bool
    holds: int
    data: bytes


def count_entries(entries: Entries, bounds: Rows, rows: Rows | slice = slice(None)) -> Rows:
    """Count the `entries` in `rows`.

    The result has a row for each page in `bounds`, and a column per COUNTER_NAMES.
    """
    page_count = len(bounds) - 1
    page_offsets = np.repeat(np.arange(page_count) * len(COUNTER_NAMES), np.diff(bounds))[rows]
    conflict_bins = page_offsets[entries.has_value("conflicting_hyphenations")[rows]] + len(Status)
    bins = np.concatenate([page_offsets + np.asarray(entries.get_column("status"))[rows], conflict_bins])
    return np.bincount(bins, minlength=page_count * len(COUNTER_NAMES)).reshape(page_count, -1)


def build_layers(
    entries: Entries, bounds: Rows, page_mask: Mask, *, whole: bool, change: int = 0
) -> dict[int, Layer]:
    """Return a layer for each page in `page_mask`, by index. `bounds` come from `Strings.find_bounds`."""
    if not page_mask.any():
        return {}
    status_bits = (
        (count_entries(entries, bounds) > 0) @ np.append(1 << np.arange(len(Status)), CONFLICT_BIT)
    ).tolist()
    packed = zip(np.flatnonzero(page_mask).tolist(), pack_entries(entries, bounds, page_mask), strict=True)
    return {page_index: Layer(change, whole, status_bits[page_index], data) for page_index, data in packed}


def unpack_layers(layers: Iterable[Layer]) -> Entries:
    """Return the entries of `layers`, concatenated."""
    return load_entries(unpack_columns(layer.data) for layer in layers)


def find_entries(layers: Iterable[Layer], keys: Collection[str]) -> list[Entry]:
    """Return the entries that `layers` have for `keys`, in the order of the layers."""
    patches = [unpack_columns(layer.data) for layer in layers]
    if len(keys) <= MAX_BYTE_SEARCH_KEY_COUNT:
        # A decision looks its word up in every list, and most lists do not have it.
        lines = [f"{key}\n".encode() for key in keys]
        patches = [
            patch
            for patch in patches
            if patch.size and any(line in patch.columns["key"] for line in lines)  # type: ignore[operator]
        ]
    if not patches:
        return []
    entries = load_entries(patches)
    return entries[np.flatnonzero(entries.key.is_in(Strings.from_items(keys)))].tolist()


@dataclass
class Page:
    """The layers, oldest first, of the range of keys that begins at `start`."""

    start: str
    layers: list[Layer]

    @cached_property
    def live_layers(self) -> list[Layer]:
        """The layers from the last whole one on. The earlier ones are only history."""
        return self.layers[max((i for i, layer in enumerate(self.layers) if layer.whole), default=0) :]

    @cached_property
    def entries(self) -> Entries:
        return merge_layers([self])

    def rewind_before(self, change_id: int) -> "Page":
        """Return the page as it was before the change set `change_id`."""
        return Page(self.start, [layer for layer in self.layers if layer.change < change_id])

    def find_keys_changed_after(self, revision: int) -> set[str]:
        """Return the keys that were changed after `revision`, even if they were restored later."""
        page_versions = (
            self.rewind_before(layer.change + 1) for layer in self.layers if layer.change > revision
        )
        return {key for page in page_versions for key in diff_last_layers([page])[1].key}

    def split(self, split_keys: Sequence[str]) -> list["Page"]:
        """Split the page before each of `split_keys`, and return the parts, each with its history."""
        parts, keys = [Page(start, []) for start in (self.start, *split_keys)], Strings.from_items(split_keys)
        for layer in self.layers:
            entries = unpack_layers([layer])
            bounds = entries.key.find_bounds(keys)
            page_mask = (np.diff(bounds) > 0) | np.array(
                [layer.whole and bool(part.layers) for part in parts]
            )
            for index, part_layer in build_layers(
                entries, bounds, page_mask, whole=layer.whole, change=layer.change
            ).items():
                parts[index].layers.append(part_layer)
        return parts


def get_split_keys(pages: Sequence[Page]) -> Strings:
    """Return the keys that separate `pages`: the start of each but the first."""
    return Strings.from_items(page.start for page in pages[1:])


def merge_layers(pages: Sequence[Page], status_bits: int = 0) -> Entries:
    """Return the entries of the sorted `pages`, with all their layers applied.

    If `status_bits` is not 0, entries that have none of those bits may be missing. A scan for a few reviewed
    words then skips each page's large base layer.
    """
    base_layers = (page.live_layers[0] for page in pages if page.layers)
    entries = unpack_layers(layer for layer in base_layers if not status_bits or layer.holds & status_bits)
    if later_layers := [layer for page in pages for layer in reversed(page.live_layers[1:])]:
        newest_first = unpack_layers(later_layers).sort_by_key()
        return apply_edits(entries, newest_first[newest_first.key.is_run_start()])
    return entries


def apply_edits(entries: Entries, edits: Entries, rows: Rows | None = None) -> Entries:
    """Return `entries` with `edits` applied. An absent edit removes its word.

    `rows`, if known, has the row of `entries` that each edit replaces, or a negative number for a new word.
    """
    rows, is_present = entries.key.find_rows(edits.key) if rows is None else rows, edits.has_value("status")
    if is_present.all():
        return entries.upsert(edits, rows)
    keep_mask = np.ones(len(entries), bool)
    keep_mask[rows[~is_present & (rows >= 0)]] = False
    shifted_rows = np.append(keep_mask.cumsum() - 1, -1)[rows[is_present].clip(-1)]
    return entries[keep_mask].upsert(edits[is_present], shifted_rows)


def filter_effective_edits(old: Entries, edits: Entries) -> tuple[Entries, Rows]:
    """Return the `edits` that change `old`, and for each the row of `old` that it replaces, or -1."""
    rows = old.key.find_rows(edits.key)
    is_listed, is_changed = rows >= 0, edits.has_value("status")
    if is_listed.any():
        replaced = old if len(old) == is_listed.sum() else old[rows[is_listed]]
        is_changed[is_listed] = edits[is_listed].differs(replaced)
    return edits[is_changed], rows[is_changed]


def diff_entries(old: Entries, new: Entries) -> Entries:
    """Return the edits that turn `old` into `new`, with an absent entry for each removed word."""
    return filter_effective_edits(old, new)[0].upsert(
        make_absent_entries(old.key[new.key.find_rows(old.key) < 0])
    )


def diff_last_layers(pages: Sequence[Page]) -> tuple[Entries, Entries]:
    """Return the entries that the last layer of each of `pages` changed: before and after, row by row."""
    old = merge_layers([Page(page.start, page.layers[:-1]) for page in pages])
    new = unpack_layers(page.layers[-1] for page in pages)
    rows = old.key.find_rows(new.key)
    # A whole layer removes the words that it lacks.
    is_removed = np.repeat(
        [page.layers[-1].whole for page in pages], np.diff(old.key.find_bounds(get_split_keys(pages)))
    )
    is_removed[rows[rows >= 0]] = ~new.has_value("status")[rows >= 0]
    before = make_absent_entries(new.key).replace_rows(rows >= 0, old[rows[rows >= 0]])
    is_changed = new.has_value("status") & before.differs(new)
    return before[is_changed].upsert(old[is_removed]), new[is_changed].upsert(
        make_absent_entries(old.key[is_removed])
    )
