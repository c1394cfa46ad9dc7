"""Where each n-gram (a *gram*: n letters in a row) occurs. Every training on a corpus shares this index.

It is a suffix array, cut off at the longest pattern. For the words `aba` and `ab`, and two letters:

    position   0   1   2   3   4   5   6
    letter     a   b   a   .   a   b   .

    order      2   0   4   5   1          positions, sorted by what follows them (dots left out here)
    reads      a.  ab  ab  b.  ba
    group      0   1   1   2   3
    1-grams    [   a    ]  [ b  ]         grams[1].starts = 0, 3, 5
    2-grams    [ ] [    ]  [ ] [ ]        grams[2].starts = 0, 1, 3, 4, 5

So all occurrences of a gram are one slice of `order`, for every n at once. The other way round, a position
leads to its *group*, and `find_gram` leads from the group to its gram of any length.

A group is a set of positions that have the same letters up to the cut-off. Words repeat their stems and
endings, so groups are found first, by hashing, and only one position of each is sorted.
"""

import threading
from typing import Any, NamedTuple

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine.kernels import (
    PREFETCH_DISTANCE,
    Array,
    count_bits,
    inline,
    kernel,
    prefetch,
    split_range,
)
from patterns.engine.sorting import IDENTICAL, sort_positions

EDGE = 0  # The letter id of the dot around words.
BLOCK_SIZE = 32
RING_SIZE = 64  # Holds positions between prefetch and use. A power of two, over PREFETCH_DISTANCE.
BATCH_SIZE = 512  # Positions that `_fill_order` handles at a time.
CACHE_BITS = 20
HASH_MULTIPLIER = 0x4F1BBCDCBFA53E0B  # An odd multiplier whose product has well-mixed high bits.


class GramTable(NamedTuple):
    """The grams of one length.

    starts: uint32[grams + 1], the start of each gram in `GramIndex.order`, then the end of the last
    blocks: int64[blocks], a bit vector with ranks, one item per BLOCK_SIZE groups. The low half has a
        bit for each group that starts a gram; the high half counts those bits in earlier blocks
    """

    starts: Array
    blocks: Array


class GramIndex(NamedTuple):
    """The truncated suffix array of a corpus. It omits the last `max_length` positions, which are padding.

    order: uint32[positions], the positions, sorted by the letters that follow them
    groups: uint32[positions], the group of each position; groups are numbered in sorted order
    grams: the `GramTable` of each length from 1 to `max_length`
    """

    order: Array
    groups: Array
    grams: dict[int, GramTable]


class LazyIndex:
    """Caches the index with the greatest `max_length` so far. It is immutable, so threads share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._index: GramIndex | None = None

    def get_or_build(self, letters: Array, alphabet_size: int, max_length: int) -> GramIndex:
        """Return the cached index if it covers `max_length`, and otherwise build one from `letters`."""
        with self._lock:
            if self._index is None or max_length not in self._index.grams:
                self._index = None  # Free the old one first.
                self._index = _build_index(letters, alphabet_size, max_length)
            return self._index


@inline
def find_gram(blocks: Array, group: int) -> int:
    """Return the index of the gram that contains `group`, by a rank query.

    blocks: int64[blocks], `GramTable.blocks` of the gram's length
    """
    block = blocks[group // BLOCK_SIZE]
    return (block >> BLOCK_SIZE) + count_bits(block & (2 << group % BLOCK_SIZE) - 1) - 1  # type: ignore[no-any-return]


def _build_index(letters: Array, alphabet_size: int, max_length: int) -> GramIndex:
    """Build the index of `letters` for grams of up to `max_length` letters."""
    groups = np.empty(len(letters) - max_length, np.uint32)
    parts = split_range(len(groups))
    part_groups = map_to_list(
        lambda part: _find_groups(letters, alphabet_size, max_length, part, groups), parts
    )
    # Each part has numbered its own groups from 0.
    group_offsets = np.cumsum([0, *(len(sizes) for _, sizes in part_groups)])
    representatives, sizes = map(np.concatenate, zip(*part_groups, strict=True))
    del part_groups
    prefix_lengths = sort_positions(letters, alphabet_size, representatives, max_length)
    starts = np.empty(len(representatives) + 1, np.uint32)
    placements = np.empty((len(representatives), 2), np.uint32)
    _compute_placements(
        representatives,
        groups,
        np.array([part.stop for part in parts]),
        group_offsets,
        sizes,
        starts,
        placements,
    )
    del representatives, sizes
    order = np.empty(len(groups), np.uint32)
    map_to_list(
        lambda i: _fill_order(groups[parts[i]], parts[i].start, placements[group_offsets[i] :], order),
        range(len(parts)),
    )
    prefix_lengths = np.concatenate(
        [prefix_lengths, np.array([0] + [IDENTICAL] * (-(len(prefix_lengths) + 1) % BLOCK_SIZE), np.uint8)]
    )
    grams = {
        length: _build_gram_table(prefix_lengths < length, starts) for length in range(1, max_length + 1)
    }
    return GramIndex(order, groups, grams)


def _find_groups(
    letters: Array, alphabet_size: int, max_length: int, part: slice, groups: Array
) -> tuple[Array, Array]:
    """Write to `groups` the group of each position in `part`, numbered from 0.

    Return one representative position of each group, and the size of each group.
    """
    size = part.stop - part.start
    representatives, sizes = np.empty(size + 1, np.uint32), np.zeros(size, np.uint32)
    cache = np.full((1 << min(CACHE_BITS, (size // 8).bit_length()), 2), -1, np.int64)
    letter_bits = alphabet_size.bit_length()
    group_count = _assign_groups(
        letters, (part.start, part.stop), letter_bits, max_length, cache, groups, representatives, sizes
    )
    return representatives[:group_count], sizes[:group_count]


def _build_gram_table(is_start: Array, group_starts: Array) -> GramTable:
    """Build the table of one gram length. `is_start` says for each group whether it starts a gram."""
    bits = np.packbits(is_start, bitorder="little").view("<u4")
    counts = np.bitwise_count(bits)
    ranks = counts.cumsum(dtype=np.int64) - counts
    return GramTable(group_starts.take(np.flatnonzero(is_start)), ranks << BLOCK_SIZE | bits)


@kernel
def _assign_groups(
    letters: Array,
    span: tuple[int, int],
    letter_bits: int,
    max_length: int,
    cache: Array,
    groups: Array,
    representatives: Array,
    sizes: Array,
) -> int:
    """Assign each position in `span` to its letters' cached group, or a new one. Return the group count.

    The cache may evict a group. That is harmless, as equal groups are adjacent after sorting. It never
    confuses two groups, because its key is the letters themselves: 63 bits in `near_key`, and 31 more in
    `far_key`. If the letters do not fit in those bits, every position gets its own group.

        letters: uint16[positions], letter ids of up to `letter_bits` bits
        cache: int64[a power of two, 2], initially -1; written: `near_key`, and `far_key` << 32 | group
        groups: uint32[positions], written within `span`
        representatives: uint32[span length + 1], written: one position of each group
        sizes: uint32[span length], initially 0; written: the position count of each group
    """
    start, end = span
    near_bits = min(max_length, 63 // letter_bits) * letter_bits
    far_bits = max_length * letter_bits - near_bits
    near_mask, far_mask = ~(-1 << near_bits), ~(-1 << min(far_bits, 31))
    near_key: Any = 0
    far_key = group_count = 0
    ring = np.zeros((RING_SIZE, 3), np.int64)
    for position in range(end + max_length - 1, start - 1 - PREFETCH_DISTANCE, -1):
        if position >= start:
            word_mask = -np.int64(near_key & (1 << letter_bits) - 1 != EDGE)
            far_key = (
                (far_key << letter_bits | near_key >> near_bits - letter_bits) & far_mask & word_mask
                if far_bits <= 31
                else position
            )
            near_key = (near_key << letter_bits & near_mask & word_mask) | letters[np.uint32(position)]
            row = (near_key + far_key) * HASH_MULTIPLIER >> 40 & len(cache) - 1
            slot = position & RING_SIZE - 1
            ring[slot, 0], ring[slot, 1], ring[slot, 2] = near_key, far_key, row
            prefetch(cache, 2 * row)
        # The cache row of this position was prefetched PREFETCH_DISTANCE iterations ago.
        ready_position = position + PREFETCH_DISTANCE
        if ready_position < end:
            slot = ready_position & RING_SIZE - 1
            ready_near, ready_far, ready_row = ring[slot, 0], ring[slot, 1], np.uint32(ring[slot, 2])
            if (cache[ready_row, 0] != ready_near) | (cache[ready_row, 1] >> 32 != ready_far):
                cache[ready_row, 0], cache[ready_row, 1] = ready_near, ready_far << 32 | group_count
                representatives[group_count] = ready_position
                group_count += 1
            groups[np.uint32(ready_position)] = np.uint32(cache[ready_row, 1])
    for position in range(start, end):
        sizes[groups[np.uint32(position)]] += 1
    return group_count


@kernel
def _compute_placements(
    representatives: Array,
    groups: Array,
    part_ends: Array,
    group_offsets: Array,
    sizes: Array,
    starts: Array,
    placements: Array,
) -> None:
    """Compute the sorted number of each group, and its start in `GramIndex.order`.

    A group's global number is its number within its part plus the offset of that part.

        representatives: uint32[groups], one position of each group, sorted
        groups: uint32[positions], the group of each position, numbered within its part
        part_ends: int64[parts], the end position of each part
        group_offsets: int64[parts + 1], the number of groups in earlier parts
        sizes: uint32[groups], the position count of each group, by global number
        starts: uint32[groups + 1], written: each group's start, by sorted number, then the end
        placements: uint32[groups, 2], written: the sorted number and the start, by global number
    """
    for rank, position in enumerate(representatives):
        prefetch(groups, representatives[min(rank + PREFETCH_DISTANCE, len(representatives) - 1)])
        part = 0
        for end in part_ends:
            part += position >= end
        starts[rank] = group_offsets[part] + groups[position]
    start = 0
    for rank in range(len(representatives)):
        next_group = starts[min(rank + PREFETCH_DISTANCE, len(representatives) - 1)]
        prefetch(sizes, next_group)
        prefetch(placements, 2 * next_group)
        group = starts[rank]
        placements[group, 0], placements[group, 1] = rank, start
        starts[rank] = start
        start += sizes[group]
    starts[-1] = start


@kernel
def _fill_order(groups: Array, first_position: int, placements: Array, order: Array) -> None:
    """Write the positions of one part, which begins at `first_position`, to their slots in `order`.

    groups: uint32[part length], each position's group in the part; overwritten with its sorted number
    placements: uint32[groups, 2], from this part's first group on; column 1, the next slot, is advanced
    order: uint32[positions], written
    """
    slots = np.empty(BATCH_SIZE, np.uint32)
    for batch_start in range(0, len(groups), BATCH_SIZE):
        batch = groups[batch_start : batch_start + BATCH_SIZE]
        for i in range(len(batch)):
            group = batch[i]
            batch[i], slots[i] = placements[group, 0], placements[group, 1]
            placements[group, 1] = slots[i] + 1
            prefetch(order, slots[i])
        for i in range(len(batch)):
            order[slots[i]] = first_position + batch_start + i
