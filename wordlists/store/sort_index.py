"""The index that lists words in the language's alphabetical order, by beginning or by ending.

It is a bucket sort whose last step is deferred. A *bucket* is an unordered set of about a thousand keys whose
sort keys begin in one range, and is sorted when it is read.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hyphsite.files import compress_bytes, decompress_bytes
from hyphsite.threads import map_parallel
from wordlists.core.text.collation import SORT_KEY_CHUNK_SIZE, compute_sort_key_prefixes, compute_sort_keys
from wordlists.core.text.strings import CHUNK_SIZE, Strings
from wordlists.models import SortBucket, WordList
from wordlists.store.bulk_insert import bulk_insert

BUCKET_SIZE = 1024
PREFIX_BYTE_COUNT = 16
SAMPLES_PER_BUCKET = 32


def _compute_list_sort_keys(keys: list[str], word_list: WordList, by_ending: bool) -> list[bytes]:
    return compute_sort_keys(keys, word_list.project.language, backwards=by_ending)


def _unpack_keys(data: bytes | memoryview) -> list[str]:
    text = decompress_bytes(data).decode()
    return text.split("\n") if text else []


def _unpack_filtered_keys(data: bytes | memoryview, filter_lines: Callable[[str], list[int]]) -> list[str]:
    text = decompress_bytes(data).decode()
    if not text or not (line_indices := filter_lines(text)):
        return []
    keys = text.split("\n")
    return [keys[index] for index in line_indices]


def _pack_keys(keys: list[str]) -> bytes:
    return compress_bytes("\n".join(keys).encode())


def walk_sort_index(
    word_list: WordList,
    *,
    by_ending: bool = False,
    start: bytes | None = None,
    reverse: bool = False,
    filter_lines: Callable[[str], list[int]] | None = None,
) -> Iterator[list[tuple[bytes, str]]]:
    """Yield sorted lists of (sort key, key), from the sort key `start` on.

    With `reverse`, they descend from just before `start`.

    `filter_lines` receives a bucket's keys, one per line, and returns the indices of the lines to include. If
    it returns none, the list has only the bucket's start with an empty key, which tells the caller the
    current position.
    """
    buckets = SortBucket.objects.filter(word_list=word_list, by_ending=by_ending).values_list("start", "data")
    batch_size = 1
    while True:
        if reverse:
            earlier_buckets = buckets if start is None else buckets.filter(start__lt=start)
            rows = list(earlier_buckets.order_by("-start")[:batch_size])
        else:
            first_start = buckets.filter(start__lte=start or b"").order_by("-start").values("start")[:1]
            rows = list(buckets.filter(start__gte=first_start).order_by("start")[: batch_size + 1])
        for bucket_start, data in rows[:batch_size]:
            keys = _unpack_filtered_keys(data, filter_lines) if filter_lines else _unpack_keys(data)
            pairs = sorted(
                zip(_compute_list_sort_keys(keys, word_list, by_ending), keys, strict=True), reverse=reverse
            )
            if filter_lines and not pairs:
                pairs = [(bytes(bucket_start), "")]
            if start is not None:
                pairs = [pair for pair in pairs if (pair[0] < start) == reverse]
            if pairs:
                yield pairs
        if len(rows) < batch_size + (not reverse):
            return
        start, batch_size = bytes(rows[-1][0]), min(2 * batch_size, 32)


@dataclass
class SortIndexUpdate:
    """The buckets to delete and to insert when a change set is published."""

    stale_ids: list[int] = field(default_factory=list)
    # Data by `by_ending` and start, in order.
    new_buckets: dict[tuple[bool, bytes], bytes] = field(default_factory=dict)

    def restore_key(self, word_list: WordList, key: str) -> None:
        """Cancel the planned removal of `key`."""
        bucket_keys = list(self.new_buckets)
        for by_ending in False, True:
            [sort_key] = _compute_list_sort_keys([key], word_list, by_ending)
            bucket_key = bucket_keys[bisect_right(bucket_keys, (by_ending, sort_key)) - 1]
            self.new_buckets[bucket_key] = _pack_keys([*_unpack_keys(self.new_buckets[bucket_key]), key])

    def save(self, word_list: WordList) -> None:
        """Replace the stale buckets of `word_list`.

        An empty bucket is stored only if it is the first of its order.
        """
        for offset in range(0, len(self.stale_ids), 500):
            SortBucket.objects.filter(pk__in=self.stale_ids[offset : offset + 500]).delete()
        empty_data = _pack_keys([])
        if rows := [
            (word_list.pk, by_ending, start, data)
            for (by_ending, start), data in self.new_buckets.items()
            if data != empty_data or not start
        ]:
            bulk_insert(SortBucket, rows)


def plan_update(
    word_list: WordList, added_keys: Strings, removed_keys: Strings, *, from_scratch: bool = False
) -> SortIndexUpdate:
    """Return the update of both sort orders for `added_keys` and `removed_keys`.

    `from_scratch` ignores stored buckets.
    """
    plan = SortIndexUpdate()
    planners = (
        _BucketPlanner(word_list, by_ending, added_keys, removed_keys, from_scratch)
        for by_ending in (False, True)
    )
    for part in map_parallel(_BucketPlanner.distribute_keys, planners) if added_keys or removed_keys else ():
        plan.stale_ids += part.stale_ids
        plan.new_buckets |= part.new_buckets
    return plan


class _BucketPlanner:
    """Plans the update of one of the two sort orders.

    The constructor loads the affected buckets, so that `distribute_keys` needs no database.
    """

    def __init__(
        self,
        word_list: WordList,
        by_ending: bool,
        added_keys: Strings,
        removed_keys: Strings,
        from_scratch: bool,
    ) -> None:
        self.by_ending, self.added_keys, self.removed_keys = by_ending, added_keys, removed_keys
        self.language = word_list.project.language
        buckets = SortBucket.objects.filter(word_list=word_list, by_ending=by_ending)
        ids_by_start = (
            {} if from_scratch else {bytes(start): pk for start, pk in buckets.values_list("start", "pk")}
        )
        self.starts = starts = np.array(sorted(ids_by_start) or [b""], f"S{PREFIX_BYTE_COUNT}")
        self.added_prefixes = self._compute_prefixes(added_keys)
        self.added_bucket_indices = _find_bucket_indices(starts, self.added_prefixes)
        self.affected_mask = np.bincount(self.added_bucket_indices, minlength=len(starts)) > 0
        # Many removed words affect nearly every bucket, so computing their buckets would save nothing.
        affects_all = len(removed_keys) > 4 * len(starts)
        self.affected_mask[
            slice(None) if affects_all else _find_bucket_indices(starts, self._compute_prefixes(removed_keys))
        ] = True
        self.stale_ids = [ids_by_start.get(start, 0) for start in starts[self.affected_mask].tolist()]
        self.buckets_by_id = buckets.in_bulk(self.stale_ids)

    def _compute_prefixes(self, keys: Strings) -> NDArray[Any]:
        compute_chunk = partial(
            compute_sort_key_prefixes,
            width=PREFIX_BYTE_COUNT,
            language=self.language,
            backwards=self.by_ending,
        )
        return np.concatenate(
            [
                np.empty(0, f"S{PREFIX_BYTE_COUNT}"),
                *map_parallel(compute_chunk, keys.iter_chunks(SORT_KEY_CHUNK_SIZE)),
            ]
        )

    def _load_remaining_keys(self) -> tuple[Strings, NDArray[Any]]:
        """Return the keys that remain in the affected buckets, and the bucket index of each."""
        lines = [
            (data := decompress_bytes(self.buckets_by_id[pk].data)) and data + b"\n"
            if pk in self.buckets_by_id
            else b""
            for pk in self.stale_ids
        ]
        keys = Strings.from_lines(b"".join(lines))
        ends = keys.offsets.searchsorted(np.cumsum([0, *map(len, lines)]))
        bucket_indices = (
            np.flatnonzero(self.affected_mask).astype(self.added_bucket_indices.dtype).repeat(np.diff(ends))
        )
        keep_mask = ~keys.is_in(self.removed_keys) if self.removed_keys else slice(None)
        return keys[keep_mask], bucket_indices[keep_mask]

    def distribute_keys(self) -> SortIndexUpdate:
        """Assign the added and remaining keys to buckets, and split those that reach twice BUCKET_SIZE."""
        starts, (remaining_keys, remaining_indices) = self.starts, self._load_remaining_keys()
        keys, bucket_indices = (
            Strings.concat([self.added_keys, remaining_keys]),
            np.concatenate([self.added_bucket_indices, remaining_indices]),
        )
        is_full = np.bincount(bucket_indices, minlength=len(starts)) >= 2 * BUCKET_SIZE
        split_prefixes = np.concatenate(
            [
                self.added_prefixes[is_full[self.added_bucket_indices]],
                self._compute_prefixes(remaining_keys[is_full[remaining_indices]]),
            ]
        )
        del self.added_prefixes
        new_starts = np.union1d(
            starts[self.affected_mask], _choose_split_prefixes(starts[is_full], split_prefixes)
        )
        new_indices = new_starts.searchsorted(starts).astype(np.min_scalar_type(len(new_starts)))[
            bucket_indices
        ]
        new_indices[is_full[bucket_indices]] = _find_bucket_indices(new_starts, split_prefixes)
        del split_prefixes
        keys = keys[np.argsort(new_indices, kind="stable")]
        bounds = pairwise([0, *np.bincount(new_indices, minlength=len(new_starts)).cumsum().tolist()])
        new_buckets = {
            (self.by_ending, start): compress_bytes(keys[low:high].data[:-1])
            for start, (low, high) in zip(new_starts.tolist(), bounds, strict=True)
        }
        return SortIndexUpdate(list(filter(None, self.stale_ids)), new_buckets)


def _choose_split_prefixes(starts: NDArray[Any], prefixes: NDArray[Any]) -> NDArray[Any]:
    """Return the `prefixes` at which to split the full buckets at `starts`.

    Sizes may be approximate, so it samples.
    """
    step = BUCKET_SIZE // SAMPLES_PER_BUCKET + 1
    sample, rows = np.sort(prefixes[::step]), list[int]()
    for low, high in pairwise([*sample.searchsorted(starts).tolist(), len(sample)]):
        part_count = (high - low) * step // BUCKET_SIZE
        rows += [low + part * (high - low) // part_count for part in range(1, part_count)]
    return sample[rows]


def _find_bucket_indices(starts: NDArray[Any], prefixes: NDArray[Any]) -> NDArray[Any]:
    """Return the bucket index of each of `prefixes`, in the narrowest dtype, which numpy sorts by radix."""
    chunks = np.array_split(prefixes, len(prefixes) // CHUNK_SIZE + 1)
    ends = map_parallel(
        lambda chunk: starts.searchsorted(chunk, "right").astype(np.min_scalar_type(len(starts))), chunks
    )
    return np.concatenate([chunk_ends - 1 for chunk_ends in ends])
