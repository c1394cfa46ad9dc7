"""A pending write is a change to one list that is computed and packed, but not yet published."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hyphsite.threads import map_parallel
from wordlists.core.blocks import Block, Entries, batch_into_blocks, has_any_kinds, make_absent_entries
from wordlists.core.entries import Entry
from wordlists.core.text.strings import Mask, Rows, Strings
from wordlists.models import ChangeSet, PagePatch, WordList
from wordlists.store import pages, sort_index
from wordlists.store.bulk_insert import bulk_insert
from wordlists.store.pages import COUNTER_NAMES, Layer, Page
from wordlists.store.read import MAX_PAGES_PER_QUERY, load_contents, load_pages

PAGE_SIZE = 1024  # a page is split when it exceeds twice this number of entries
MAX_LAYER_COUNT = 24  # at this count the page is written whole again, which bounds the cost of reading it
MIN_COMPACTION_BYTES = 3000  # more than MAX_LAYER_COUNT decisions take


class ConcurrentChange(Exception):
    """The list changed in a way that a pending write cannot be rebased onto."""


class PagePlan(NamedTuple):
    """What to write for one page. `layer` is None if the page only receives `moved_layers`."""

    moved_layers: list[Layer]  # the page's history, if a split has to store it again
    layer: Layer | None
    count_deltas: Rows  # the change in each of COUNTER_NAMES
    keys: Strings  # of the changed entries


class RangeDiff(NamedTuple):
    """The effect of edits on a range of keys."""

    old: Entries
    changed: Entries
    replaced_rows: Rows  # each changed entry's row in `old`; negative for a new word

    @classmethod
    def from_edits(cls, old: Entries, edits: Entries) -> "RangeDiff":
        """Compare `edits` with `old`, and keep those that change something."""
        return cls(old, *pages.filter_effective_edits(old, edits))

    def slice_pages(self, batch: list[Page], first_index: int, end_index: int) -> "RangeDiff":
        """Return the part of the diff that lies in the pages `batch[first_index:end_index]`."""
        split_keys = Strings.from_items(
            page.start for page in [batch[first_index], *batch[end_index : end_index + 1]]
        )
        (low, high), changed_rows = (
            self.old.key.find_bounds(split_keys)[1:3],
            slice(*self.changed.key.find_bounds(split_keys)[1:3]),
        )
        return RangeDiff(
            self.old[low:high], self.changed[changed_rows], self.replaced_rows[changed_rows] - low
        )

    def compute_split_keys(self) -> list[str]:
        """Return the keys at which to split an oversized page into pages of about PAGE_SIZE entries."""
        keys = (
            make_absent_entries(self.old.key)
            .upsert(make_absent_entries(self.changed.key), self.replaced_rows)
            .key
        )
        return keys[np.arange(PAGE_SIZE, len(keys) - PAGE_SIZE, PAGE_SIZE)].tolist()

    def find_oversized_pages(self, batch: list[Page]) -> Mask:
        """Return the mask of the pages in `batch` that grow beyond twice PAGE_SIZE."""
        split_keys = pages.get_split_keys(batch)
        added_counts = np.diff(
            np.flatnonzero(self.replaced_rows < 0).searchsorted(self.changed.key.find_bounds(split_keys))
        )
        return (added_counts > 0) & (
            np.diff(self.old.key.find_bounds(split_keys)) + added_counts > 2 * PAGE_SIZE
        )

    def plan_pages(
        self, batch: list[Page], *, is_split: bool, skip_mask: Mask | np.bool_ = np.False_
    ) -> dict[str, PagePlan]:
        """Return a plan for each changed page of `batch` that is not in `skip_mask`, by its start.

        The new layer has only the changed entries, or the whole page if most of them change or the page needs
        compaction. With `is_split`, the pages are the parts of a split page: each gets a plan, which includes
        its history.
        """
        old, changed, rows = self
        if skip_mask.all():
            return {}
        split_keys = pages.get_split_keys(batch)
        old_bounds, bounds = old.key.find_bounds(split_keys), changed.key.find_bounds(split_keys)
        write_mask = (np.diff(bounds) > 0) & ~skip_mask
        compaction_mask = np.array(list(map(_needs_compaction, batch)))
        whole_mask = (2 * np.diff(bounds) > np.diff(old_bounds)) | compaction_mask
        layers = pages.build_layers(changed, bounds, write_mask & ~whole_mask, whole=False)
        if (write_mask & whole_mask).any():
            new = pages.apply_edits(old, changed, rows)
            layers |= pages.build_layers(
                new, new.key.find_bounds(split_keys), write_mask & whole_mask, whole=True
            )
        count_deltas = pages.count_entries(changed, bounds) - pages.count_entries(
            old, old_bounds, rows[rows >= 0]
        )
        return {
            page.start: PagePlan(
                page.layers if is_split else [], layers.get(index), count_deltas[index], changed.key[low:high]
            )
            for index, (page, (low, high)) in enumerate(zip(batch, pairwise(bounds.tolist()), strict=True))
            if is_split or index in layers
        }


def _needs_compaction(page: Page) -> bool:
    """Return whether the layers after the last whole one have made `page` slow to read."""
    base_size, *later_sizes = [len(layer.data) for layer in page.live_layers] or [0]
    return len(later_sizes) >= MAX_LAYER_COUNT - 1 or sum(later_sizes) > max(
        base_size // 2, MIN_COMPACTION_BYTES
    )


class BatchPlan(NamedTuple):
    """The result of planning one batch of pages."""

    diff: RangeDiff
    plans: dict[str, PagePlan]  # by the page's start
    oversized: dict[str, RangeDiff]  # the pages that must be split first, by start


def _plan_batch(pages_and_edits: tuple[list[Page], Entries]) -> BatchPlan:
    batch, edits = pages_and_edits
    diff = RangeDiff.from_edits(pages.merge_layers(batch), edits)
    oversized_mask = diff.find_oversized_pages(batch)
    oversized = {
        batch[index].start: diff.slice_pages(batch, index, index + 1)
        for index in np.flatnonzero(oversized_mask).tolist()
    }
    return BatchPlan(diff, diff.plan_pages(batch, is_split=False, skip_mask=oversized_mask), oversized)


class PendingWrite:
    """The patches and the sort index update that apply `edits` to `word_list` at `revision`.

    `edits` must be in code-point order, with unique keys. Those that change nothing are not written.
    """

    def __init__(self, word_list: WordList, edits: Iterable[Entry | Entries], revision: int) -> None:
        self.word_list, self.revision = word_list, revision
        self.contents = load_contents(word_list)
        self.starts = self.contents.page_starts.split("\n")
        self.plans: dict[str, PagePlan] = {}
        self.split_starts: set[str] = set()  # starts of the stored pages that are being split
        self.has_kinds = False  # whether a changed entry has kinds of breaks
        added_keys, removed_keys = [], []
        batches = (
            (self._load_pages(starts, revision), entries) for starts, entries in self._batch_by_pages(edits)
        )
        for diff, plans, oversized in map_parallel(_plan_batch, batches):
            self.plans |= plans
            for start, page_diff in oversized.items():
                self._plan_split(start, page_diff)
            self.has_kinds |= has_any_kinds(diff.changed)
            keys = diff.changed.key
            added_keys.append(keys[diff.replaced_rows < 0])
            removed_keys.append(keys[~diff.changed.has_value("status")])
        self.changes_words = any(added_keys) or any(removed_keys)
        self.index_update = sort_index.plan_update(
            word_list, Strings.concat(added_keys), Strings.concat(removed_keys)
        )

    @property
    def size(self) -> int:
        """The number of changed entries."""
        return sum(len(plan.keys) for plan in self.plans.values())

    def get_changed_keys(self, candidate_keys: set[str] | None = None) -> Strings:
        """Return the keys that this write changes: all, or those in the small set `candidate_keys`."""
        starts = sorted(self.plans)
        if candidate_keys is not None:
            starts = list(
                {starts[index - 1] for key in candidate_keys if (index := bisect_right(starts, key))}
            )
        keys = Strings.concat([self.plans[start].keys for start in starts])
        return keys if candidate_keys is None else keys[keys.is_in(Strings.from_items(candidate_keys))]

    def _batch_by_pages(self, edits: Iterable[Entry | Entries]) -> Iterator[tuple[list[str], Entries]]:
        """Yield the starts of a batch of pages, with all the `edits` for those pages."""
        buffer: list[Entries] = []  # edits for the last page so far, which the next block may add to
        last_key = ""
        for block in batch_into_blocks(edits):
            if block.key[0] <= last_key or not block.key.is_increasing():
                raise ValueError("edits must be in code-point order, with unique keys")
            last_key = block.key[-1]
            start = self.starts[bisect_right(self.starts, last_key) - 1]
            if (buffer[0] if buffer else block).key[0] < start:
                end = block.key.bisect(start)
                yield from self._split_into_batches(Block.concat([*buffer, block[:end]], Entry))
                buffer, block = [], block[end:]
            buffer.append(block)
        if buffer:
            buffer[:] = [Block.concat(buffer, Entry)]
            yield from self._split_into_batches(buffer.pop())

    def _split_into_batches(self, edits: Entries) -> Iterator[tuple[list[str], Entries]]:
        """Yield `edits`, which are complete for their pages, in batches of MAX_PAGES_PER_QUERY pages."""
        first_index, end_index = (bisect_right(self.starts, edits.key[row]) for row in (0, -1))
        starts = self.starts[first_index - 1 : end_index]
        bounds = np.append(edits.key.search_sorted(Strings.from_items(starts)), len(edits))
        edited_indices = np.flatnonzero(np.diff(bounds)).tolist()
        for offset in range(0, len(edited_indices), MAX_PAGES_PER_QUERY):
            batch = edited_indices[offset : offset + MAX_PAGES_PER_QUERY]
            yield [starts[index] for index in batch], edits[bounds[batch[0]] : bounds[batch[-1] + 1]]

    def _load_pages(self, starts: list[str], min_revision: int) -> list[Page]:
        """Load the pages at `starts`, with the layers for the revisions from `min_revision` on."""
        patches = PagePatch.objects.filter(
            word_list=self.word_list, start__in=[start.encode() for start in starts]
        )
        # If another change has split a page concurrently, this reads only its first part. `rebase` then
        # raises.
        pages_by_start = {page.start: page for page in load_pages(patches, min_revision, self.revision)}
        return [pages_by_start.get(start) or Page(start, []) for start in starts]

    def _plan_split(self, start: str, diff: RangeDiff) -> None:
        """Plan the parts of the stored page at `start`. Each receives its range of the page's history."""
        self.split_starts.add(start)
        parts = self._load_pages([start], 0)[0].split(diff.compute_split_keys())

        def plan_parts(first_index: int) -> dict[str, PagePlan]:
            end_index = first_index + MAX_PAGES_PER_QUERY
            return diff.slice_pages(parts, first_index, end_index).plan_pages(
                parts[first_index:end_index], is_split=True
            )

        for plans in map_parallel(plan_parts, range(0, len(parts), MAX_PAGES_PER_QUERY)):
            self.plans |= plans

    def rebase(self, revision: int, resolutions: Iterable[Entry | Entries] = ()) -> None:
        """Move the write to a later `revision`. Interactive changes in between take precedence.

            revision 7    the write is computed       ko-lo → kol-o    vo-da → vod-a
            revision 8    a linguist keeps `vo-da`
            rebase(8)                                 ko-lo → kol-o

        Only the pages of such words are planned again. `resolutions` are new entries for some of those words,
        as when an import turns its hyphenation into a conflict. Raise ConcurrentChange if the list had a
        non-interactive change, or if words were added or removed.
        """
        changes = self.word_list.changes.filter(pk__gt=self.revision, pk__lte=revision)
        self.contents = load_contents(self.word_list)
        if changes.filter(interactive=False).exists() or self.contents.edition > self.revision:
            raise ConcurrentChange
        new_patches = PagePatch.objects.filter(change__in=changes, word_list=self.word_list)
        resolutions_by_start: dict[str, list[Entry]] = {
            bytes(start).decode(): [] for start in new_patches.values_list("start", flat=True)
        }
        for block in batch_into_blocks(resolutions):
            for entry in block:
                resolutions_by_start.setdefault(
                    self.starts[bisect_right(self.starts, entry.key) - 1], []
                ).append(entry)
        base_revision, self.revision = self.revision, revision
        planned_starts = sorted({*self.starts, *self.plans})
        for start, page_resolutions in resolutions_by_start.items():
            if start in self.plans or page_resolutions:
                is_split = start in self.split_starts
                [stored_page] = self._load_pages([start], 0 if is_split else base_revision)
                # One stored page may be split into thousands. Only the parts with these keys change.
                keys = {
                    *stored_page.find_keys_changed_after(base_revision),
                    *(entry.key for entry in page_resolutions),
                }
                for next_index in {bisect_right(planned_starts, key) for key in keys}:
                    part_resolutions = [
                        entry
                        for entry in page_resolutions
                        if bisect_right(planned_starts, entry.key) == next_index
                    ]
                    page = (
                        stored_page.split(planned_starts[next_index - 1 : next_index + 1])[1]
                        if is_split
                        else stored_page
                    )
                    self._replan_page(
                        page,
                        base_revision,
                        Block.from_items(part_resolutions, Entry).sort_by_key(),
                        is_split=is_split,
                    )

    def _replan_page(self, page: Page, base_revision: int, resolutions: Entries, *, is_split: bool) -> None:
        """Plan `page` again, with `resolutions` instead of its edits of words changed concurrently.

        Those are the words that changed after `base_revision`.
        """
        base_page = page.rewind_before(base_revision + 1)
        plan = self.plans.get(page.start)
        planned_page = Page(page.start, [*base_page.layers, plan.layer]) if plan and plan.layer else base_page
        edits = pages.diff_entries(base_page.entries, planned_page.entries)
        is_superseded = edits.key.is_in(pages.diff_entries(base_page.entries, page.entries).key)
        for key in edits.key[is_superseded & ~edits.has_value("status")]:
            self.index_update.restore_key(self.word_list, key)
        diff = RangeDiff.from_edits(page.entries, edits[~is_superseded].upsert(resolutions))
        self.plans.pop(page.start, None)
        self.plans |= diff.plan_pages([page], is_split=is_split)
        self.has_kinds |= has_any_kinds(resolutions)

    def save(self, change: ChangeSet) -> None:
        """Store the patches, the sort index update and the counts as part of `change`.

        Call it inside the same `lock_project` block in which the write was created or last rebased.
        """
        encoded_starts = [start.encode() for start in self.split_starts]
        for offset in range(0, len(encoded_starts), 500):
            PagePatch.objects.filter(
                word_list=self.word_list, start__in=encoded_starts[offset : offset + 500]
            ).delete()
        patches = (
            (self.word_list.pk, start.encode(), *layer._replace(change=layer.change or change.pk))
            for start, plan in self.plans.items()
            for layer in filter(None, [*plan.moved_layers, plan.layer])
        )
        bulk_insert(PagePatch, patches)
        self.index_update.save(self.word_list)
        if self.has_kinds:
            change.project.enable_break_kinds()

        contents = self.contents
        count_deltas = np.sum([plan.count_deltas for plan in self.plans.values()], axis=0).tolist()
        counts = zip(COUNTER_NAMES[1:], count_deltas[1:], strict=True)
        contents.counts = {name: contents.counts.get(name, 0) + delta for name, delta in counts}
        if self.changes_words or self.split_starts:
            contents.page_starts = "\n".join(sorted({*self.starts, *self.plans}))
            contents.edition = change.pk
            contents.save()
        else:
            contents.save(update_fields=["counts"])


def count_duplicate_keys(writes: list[PendingWrite], candidate_keys: set[str] | None = None) -> int:
    """Return how many more entries than distinct words `writes` change, because their lists share words.

    With `candidate_keys`, only those keys are counted.
    """
    if len(writes := [pending for pending in writes if pending.plans]) < 2:
        return 0
    *smaller_writes, largest_write = sorted(writes, key=lambda pending: pending.size)
    keys = Strings.concat([pending.get_changed_keys(candidate_keys) for pending in smaller_writes])
    distinct_keys = keys.deduplicate()
    return (
        len(keys)
        - len(distinct_keys)
        + int(largest_write.get_changed_keys(candidate_keys).is_in(distinct_keys).sum())
    )
