"""Sorts the positions of a corpus by the letters that follow them."""

from typing import NamedTuple

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine.kernels import Array, kernel

IDENTICAL = 255  # In `prefix_lengths`: no difference from the previous position was found.


class SortBuffers(NamedTuple):
    """Scratch arrays for sorting n positions. A *bucket* is a range of positions with a common prefix.

    positions: uint32[n], a copy of the bucket that is being split
    keys: uint16[n], their letters at the current depth
    stack: int64[n // 2 + 1, 3], the start, end and depth of each bucket that is still to be split
    counts: uint32[alphabet size], the count of each letter; all 0 between buckets
    distinct_keys: uint16[alphabet size + 1], the letters that occur in `keys`
    """

    positions: Array
    keys: Array
    stack: Array
    counts: Array
    distinct_keys: Array


def _allocate_buffers(size: int, alphabet_size: int) -> SortBuffers:
    return SortBuffers(
        np.empty(size, np.uint32),
        np.empty(size, np.uint16),
        np.empty((size // 2 + 1, 3), np.int64),
        np.zeros(alphabet_size, np.uint32),
        np.empty(alphabet_size + 1, np.uint16),
    )


def sort_positions(letters: Array, alphabet_size: int, order: Array, max_depth: int) -> Array:
    """Sort `order` in place by up to `max_depth` items of `letters`, and no further than the next letter 0.

    Return a uint8 array: the length of each position's common prefix with the previous position, or
    IDENTICAL.
    """
    prefix_lengths = np.full(len(order), IDENTICAL, np.uint8)

    def sort_bucket(bucket: slice, depth: int, max_depth: int) -> None:
        size = bucket.stop - bucket.start
        _radix_sort(
            letters,
            order[bucket],
            prefix_lengths[bucket],
            depth,
            max_depth,
            _allocate_buffers(size, alphabet_size),
        )

    # The first letter splits the positions into buckets that can be sorted independently.
    sort_bucket(slice(0, len(order)), 0, 1)
    prefix_lengths[:1] = 0
    if max_depth > 1:
        bounds = [*np.flatnonzero(prefix_lengths == 0).tolist(), len(order)]
        buckets = sorted(map(slice, bounds, bounds[1:]), key=lambda bucket: bucket.start - bucket.stop)
        map_to_list(lambda bucket: sort_bucket(bucket, 1, max_depth), buckets)
    return prefix_lengths


@kernel
def _radix_sort(
    letters: Array, order: Array, prefix_lengths: Array, depth: int, max_depth: int, buffers: SortBuffers
) -> None:
    """Sort `order` by the letters at offsets from `depth` to before `max_depth`, most significant first.

    The traversal is depth first, so that the words of a bucket stay in the CPU cache.

        letters: uint16[positions], letter ids
        order: uint32[n], positions whose first `depth` letters are equal; sorted in place
        prefix_lengths: uint8[n], written where a position differs from the previous one
    """
    positions, keys, stack, counts, distinct_keys = buffers
    stack[0, 0], stack[0, 1], stack[0, 2] = 0, len(order), depth
    stack_size = 1
    while stack_size:
        stack_size -= 1
        start, end, depth = stack[stack_size, 0], stack[stack_size, 1], stack[stack_size, 2]
        bucket = order[start:end]
        for i in range(len(bucket)):
            positions[i] = bucket[i]
            keys[i] = letters[np.uint32(bucket[i] + depth)]
        key_count = 0
        for i in range(len(bucket)):
            distinct_keys[key_count] = keys[i]
            key_count += counts[keys[i]] == 0
            counts[keys[i]] += 1
        for i in range(1, key_count):
            while i and distinct_keys[i - 1] > distinct_keys[i]:
                distinct_keys[i - 1], distinct_keys[i] = distinct_keys[i], distinct_keys[i - 1]
                i -= 1
        cursor = 0
        for i in range(key_count):
            count = counts[distinct_keys[i]]
            counts[distinct_keys[i]] = cursor
            if i:
                prefix_lengths[start + cursor] = min(depth, IDENTICAL - 1)
            stack[stack_size, 0], stack[stack_size, 1] = start + cursor, start + cursor + count
            stack[stack_size, 2] = depth + 1
            stack_size += (count > 1) & (distinct_keys[i] != 0) & (depth + 1 < max_depth)
            cursor += count
        if key_count > 1:
            for i in range(len(bucket)):
                bucket[counts[keys[i]]] = positions[i]
                counts[keys[i]] += 1
        for i in range(key_count):
            counts[distinct_keys[i]] = 0
