"""Comparing every pattern of a set with the shorter patterns that are its suffixes, on whole arrays.

A large `.dic` file has 200,000 lines, too many for `compute_suffix_digits` on each. numba is not used,
because reading a file must not load it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from patterns.formats.pattern_file import can_match
from wordlists.core.text.characters import to_code_points

Array = NDArray[Any]
CODE_POINT_COUNT = 0x110000
ROOT = 0


class PatternTrie(NamedTuple):
    """The prefixes of a set of patterns, as nodes in breadth-first order. Gaps count from a prefix's end.

    keys: int64[nodes], ascending: parent × CODE_POINT_COUNT + last letter, and -1 for ROOT
    levels: the nodes of each depth, from depth 1
    end_nodes: int64[patterns], the node of each pattern
    own_digits: uint8[nodes, gaps], the digits of the pattern that ends at each node, or 0
    inherited_digits: uint8[nodes, gaps], the highest digits of the patterns that are its proper suffixes
    """

    keys: Array
    levels: list[slice]
    end_nodes: Array
    own_digits: Array
    inherited_digits: Array


def measure_preparation(patterns: Sequence[str]) -> tuple[int, int]:
    """Return how many lines that libhyphen requires `patterns` lack, and how many repeat a shorter pattern.

    No two of `patterns` may have the same letters. Lines that no word can match are not counted.
    """
    trie = _build_trie(patterns)
    required_mask = _find_matchable_nodes(trie) & trie.inherited_digits.any(axis=1)
    missing_mask = (trie.inherited_digits > trie.own_digits).any(axis=1)
    return int((required_mask & missing_mask).sum()), int((required_mask & ~missing_mask).sum())


def find_essential_patterns(patterns: Sequence[str]) -> list[bool]:
    """Return, for each of `patterns`, whether it has a digit above those of its suffixes among `patterns`.

    No two of `patterns` may have the same letters.
    """
    trie = _build_trie(patterns)
    essential_mask: Array = np.asarray((trie.own_digits > trie.inherited_digits).any(axis=1))
    return list(essential_mask[trie.end_nodes].tolist())


def _build_trie(patterns: Sequence[str]) -> PatternTrie:
    """Return the trie of `patterns`, each of which has a letter."""
    codes = to_code_points("\n".join([*patterns, ""]))
    digit_mask = (codes >= ord("0")) & (codes <= ord("9"))
    positions = np.flatnonzero(~digit_mask)
    letters = codes[positions]  # A newline follows each pattern, and takes its last digit.
    ends = np.flatnonzero(letters == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    starts, end_nodes, rows = ends - lengths, np.zeros(len(ends), np.int64), np.arange(len(ends))
    key_arrays, levels, node_count = [np.full(1, -1)], [], 1
    for depth in range(lengths.max(initial=0)):
        rows = rows[lengths[rows] > depth]
        level_keys, indices = np.unique(
            end_nodes[rows] * CODE_POINT_COUNT + letters[starts[rows] + depth], return_inverse=True
        )
        end_nodes[rows] = node_count + indices
        key_arrays.append(level_keys)
        levels.append(slice(node_count, node_count + len(level_keys)))
        node_count += len(level_keys)
    keys = np.concatenate(key_arrays)

    own_digits, inherited_digits = np.zeros((2, node_count, len(levels) + 1), np.uint8)
    gaps = np.flatnonzero(digit_mask[positions - 1])
    rows = np.searchsorted(ends, gaps)
    own_digits[end_nodes[rows], ends[rows] - gaps] = codes[positions[gaps] - 1] - ord("0")
    failure_links = _compute_failure_links(keys, levels)
    for level in levels:
        suffixes = failure_links[level]
        inherited_digits[level] = np.maximum(own_digits[suffixes], inherited_digits[suffixes])
    return PatternTrie(keys, levels, end_nodes, own_digits, inherited_digits)


def _compute_failure_links(keys: Array, levels: list[slice]) -> Array:
    """Return the node of each node's longest proper suffix. `keys` and `levels` are as in `PatternTrie`."""
    parents, labels = np.divmod(keys, CODE_POINT_COUNT)
    failure_links = np.full(len(keys), ROOT)
    for level in levels[1:]:
        nodes, candidates = np.arange(level.start, level.stop), failure_links[parents[level]]
        while len(nodes):
            child_keys = candidates * CODE_POINT_COUNT + labels[nodes]
            children = np.searchsorted(keys[: level.start + 1], child_keys)
            has_child_mask = keys[children] == child_keys
            failure_links[nodes[has_child_mask]] = children[has_child_mask]
            pending_mask = ~has_child_mask & (candidates != ROOT)
            nodes, candidates = nodes[pending_mask], failure_links[candidates[pending_mask]]
    return failure_links


def _find_matchable_nodes(trie: PatternTrie) -> Array:
    """Return a mask of the nodes of `trie` for whose letters `can_match` is true."""
    parents, labels = np.divmod(trie.keys, CODE_POINT_COUNT)
    word_codes = [code for code in np.unique(labels[1:]).tolist() if can_match(chr(code))]
    letter_mask, dot_mask = np.isin(labels, word_codes), labels == ord(".")
    # The nodes that a letter may follow: an optional dot, and then only letters.
    open_mask = (parents == ROOT) & (letter_mask | dot_mask)
    open_mask[ROOT] = True
    for level in trie.levels[1:]:
        open_mask[level] = open_mask[parents[level]] & letter_mask[level]
    matchable_mask: Array = open_mask[parents] & (letter_mask | (dot_mask & letter_mask[parents]))
    return matchable_mask
