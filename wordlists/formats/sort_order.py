"""Detecting the sort order of a user's file, and finding the insertion points of new words."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from operator import gt, le, lt
from typing import Any, NamedTuple

import numpy as np

from wordlists.core.text.collation import compute_sort_keys
from wordlists.core.text.spelling import convert_marks, strip_breaks
from wordlists.core.text.strings import Mask, Rows
from wordlists.formats.word_blocks import WordBlock

MAX_SAMPLE_PAIRS = 20_000
MIN_SORTED_RATIO = 0.8  # of adjacent pairs that are in order; a shuffled file has 0.5


class InsertionPoints(NamedTuple):
    """New `words`, each with the number of an adjacent line and whether it goes after that line's word."""

    words: WordBlock
    line_numbers: Rows
    is_after: Mask


SortOrder = Callable[[WordBlock], Sequence[Any]]  # returns a sort key for each word


def _build_sort_orders(language: str, break_mark: str, *, has_frequencies: bool) -> list[SortOrder]:
    """Return the candidate orders. If several match a file equally well, the earliest is used."""

    def build_text_order(convert: Callable[[str], str]) -> SortOrder:
        return lambda words: words.get_strings("text").map_lines(convert).tolist()

    def build_collation_order(language_tag: str) -> SortOrder:
        return lambda words: compute_sort_keys(words.key.tolist(), language_tag)

    def build_numeric_orders(primary_order: SortOrder) -> list[SortOrder]:
        def add_tiebreaker(order: SortOrder) -> SortOrder:
            return lambda words: list(zip(primary_order(words), order(words), strict=True))

        return [add_tiebreaker(build_collation_order(language)), add_tiebreaker(list_keys), primary_order]

    def list_keys(words: WordBlock) -> list[str]:
        return words.key.tolist()

    return [
        build_collation_order(language),
        build_collation_order(""),
        list_keys,
        build_text_order(strip_breaks),
        build_text_order(lambda text: convert_marks(text, break_mark)),  # as `sort` does in the C locale
        *(
            build_numeric_orders(lambda words: (-words.get_numbers("frequency")).tolist())
            if has_frequencies
            else ()
        ),
        lambda words: [key[::-1] for key in words.key],
        lambda words: compute_sort_keys(list_keys(words), language, backwards=True),
        *build_numeric_orders(lambda words: list(map(len, words.key))),
    ]


def _score_order(order: SortOrder, first_words: WordBlock, second_words: WordBlock) -> float:
    """Return the fraction of pairs (`first_words[i]`, `second_words[i]`) that ascend in `order`.

    Ties are ignored.
    """
    keys = order(first_words), order(second_words)
    ascending_count, descending_count = sum(map(lt, *keys)), sum(map(gt, *keys))
    return ascending_count / (ascending_count + descending_count) if ascending_count else 0


def _find_sorted_subsequence(keys: Sequence[Any]) -> list[int]:
    """Return the indices of a longest non-decreasing subsequence of `keys`. It omits the misplaced words."""
    if all(map(le, keys, keys[1:])):
        return list(range(len(keys)))
    tail_indices: list[int] = []  # for each length, the index that ends the best subsequence so far
    tail_keys: list[Any] = []  # and its key
    predecessors = []
    for index, key in enumerate(keys):
        length = (
            len(tail_indices) if not tail_indices or key >= tail_keys[-1] else bisect_right(tail_keys, key)
        )
        predecessors.append(tail_indices[length - 1] if length else -1)
        tail_indices[length : length + 1], tail_keys[length : length + 1] = [index], [key]
    indices = [tail_indices[-1]]
    while predecessors[indices[-1]] >= 0:
        indices.append(predecessors[indices[-1]])
    return indices[::-1]


def _select_insertion_ranges(
    words: WordBlock, step: int, order: SortOrder, new_keys: Sequence[Any]
) -> WordBlock:
    """Return the ranges of `words` that `new_keys` fall into, estimated from every `step`-th word."""
    keys = order(words[np.arange(0, len(words), step)])
    sorted_indices, mask = _find_sorted_subsequence(keys), np.zeros(len(words), bool)
    bounds = [0, *(index * step for index in sorted_indices), len(words)]
    for next_index in set(map(partial(bisect_right, [keys[index] for index in sorted_indices]), new_keys)):
        mask[bounds[next_index] : bounds[next_index + 1] + 1] = True
    return words[mask]


def _detect_order(words: WordBlock, step: int, language: str, break_mark: str) -> SortOrder | None:
    """Return the order of `words`, judging by every `step`-th pair of neighbours, or None."""
    orders = _build_sort_orders(
        language, break_mark, has_frequencies=bool(words.has_value("frequency").any())
    )
    rows = np.arange(0, len(words) - 1, step)
    neighbours, scores = (words[rows], words[rows + 1]), []
    for order in orders:
        scores.append(_score_order(order, *neighbours) if rows.size else 1)
        if scores[-1] == 1:
            break
    return orders[scores.index(max(scores))] if max(scores) >= MIN_SORTED_RATIO else None


def find_insertion_points(
    words: WordBlock, new_words: WordBlock, language: str, break_mark: str
) -> InsertionPoints:
    """Return `new_words` in the sort order of the file's `words`, with their insertion points.

    If the file has no recognised order, they are appended in their given order.
    """
    words = words[words.get_numbers("line").argsort(kind="stable")]
    step = len(words) // MAX_SAMPLE_PAIRS + 1
    if not (order := _detect_order(words, step, language, break_mark)):
        last_lines = np.full(len(new_words), words.get_numbers("line")[-1])
        return InsertionPoints(new_words, last_lines, np.ones(len(new_words), bool))
    new_keys = order(new_words)
    if len(new_words) < MAX_SAMPLE_PAIRS < len(words):
        words = _select_insertion_ranges(words, step, order, new_keys)
    keys = order(words)
    sorted_indices = _find_sorted_subsequence(keys)
    new_rows = sorted(new_words.get_strings("text").argsort().tolist(), key=new_keys.__getitem__)
    next_rows = np.fromiter(
        map(partial(bisect_right, [keys[index] for index in sorted_indices]), new_keys), np.intp
    )
    return _choose_neighbours(
        words[np.array(sorted_indices)], new_words[np.array(new_rows)], next_rows[new_rows]
    )


def _choose_neighbours(words: WordBlock, new_words: WordBlock, next_rows: Rows) -> InsertionPoints:
    """Return the insertion points of `new_words`, each of which sorts before its row `next_rows` of `words`.

    A heading such as `# B` may separate the two neighbours, so prefer the one with the same first letter.
    """
    initials, new_initials = (np.array(block.key.tolist(), "U1") for block in (words, new_words))
    matches_previous, matches_next = (
        initials.take(rows, mode="clip") == new_initials for rows in (next_rows - 1, next_rows)
    )
    is_after = (next_rows > 0) & (matches_previous | ~matches_next)
    return InsertionPoints(new_words, words.get_numbers("line")[next_rows - is_after], is_after)
