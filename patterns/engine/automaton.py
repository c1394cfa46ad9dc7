"""Matching all patterns at once, with one step for each letter: an Aho-Corasick automaton.

The states are the nodes of the patterns' trie, numbered breadth first. Each state has the digits of all
the patterns that end there. A digit d is stored as bit d − 1, so digits merge by a bitwise or.
A gap takes as many bits as the highest digit, so 7 gaps or more fit in one 64-bit *lane*. Gaps are counted
backwards from the last letter read.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine import notation
from patterns.engine.corpus import Corpus
from patterns.engine.index import EDGE
from patterns.engine.kernels import CHUNK_SIZE, Array, inline, kernel, to_codes

UNKNOWN_SYMBOL = 1  # The symbol of every letter that no pattern has.
LANE_BITS = 63
EXCEPTION_BIT = 1 << 9  # The digit 10.
SEGMENT_COUNT = 4
ODD_DIGITS, EVEN_DIGITS = 0b10101010101, 0b01010101010
# With a huge alphabet, deep states get no row of transitions, and their children are searched instead.
MAX_TRANSITIONS = 1 << 24


class SymbolTable:
    """Maps code points to symbols: 0 is EDGE, 1 is UNKNOWN_SYMBOL, and the letters follow in sorted order."""

    def __init__(self, codes: Array) -> None:
        codes = np.unique(codes)
        self._codes = codes[codes > notation.EDGE_CODE]
        self.size = len(self._codes) + 2

    def to_symbols(self, codes: Array) -> Array:
        """Return the symbol of each code point in `codes`, as uint32."""
        indices = np.searchsorted(self._codes, codes)
        return np.where(np.append(self._codes, 0)[indices] == codes, indices + 2, UNKNOWN_SYMBOL).astype(
            np.uint32
        )


class Trie(NamedTuple):
    """The trie of a set of patterns, with failure links. State 0 is the root.

    transitions: uint32[dense states, symbols], the next state; only the first states have a row
    children: int64[states + 1], the first child of each state, then the end of the last one's children
    labels: uint32[states], the symbol that leads to each state from its parent
    failure_links: uint32[states], the state of each state's longest proper suffix
    """

    transitions: Array
    children: Array
    labels: Array
    failure_links: Array


def build_trie(table: notation.PatternArrays, symbol_table: SymbolTable) -> tuple[Trie, Array]:
    """Return the trie of `table`, which must come from `merge_tables`, and the end state of each row."""
    symbols = np.where(table.letters == notation.EDGE_CODE, EDGE, symbol_table.to_symbols(table.letters))
    parents, labels, end_states = _build_nodes(symbols, table.lengths)
    state_count = len(parents)
    children = np.searchsorted(parents[1:], np.arange(state_count + 1)) + 1
    transitions = np.zeros(
        (min(state_count, MAX_TRANSITIONS // symbol_table.size), symbol_table.size), np.uint32
    )
    trie = Trie(transitions, children, labels, np.zeros(state_count, np.uint32))
    _set_failure_links(*trie)
    return trie, end_states


class Automaton:
    """Finds the digits that a set of patterns puts on each gap of a text."""

    def __init__(
        self,
        patterns: notation.PatternArrays,
        exceptions: Sequence[str] = (),
        extra_letters: str = "",
        longest_only: bool = False,
    ) -> None:
        """Build the automaton of `patterns`. `extra_letters` get symbols too, even if no pattern has them.

        `exceptions` are whole-word patterns, such as `.ta1ble.`, that override all others. With
        `longest_only`, a state has only its own digits and not those of its suffixes, as in libhyphen.
        """
        exception_table = notation.parse_patterns(exceptions)
        blank_table = exception_table._replace(digits=np.zeros_like(exception_table.digits))
        table, rows = notation.merge_tables([patterns, blank_table])
        # A dot inside a pattern would match across two words.
        table.digits[((table.letters[:, 1:-1] == notation.EDGE_CODE) & (table.letters[:, 2:] > 0)).any(1)] = 0
        self.symbol_table = SymbolTable(np.append(table.letters, to_codes(extra_letters)))
        self._trie, end_states = build_trie(table, self.symbol_table)
        state_count, self._max_length = len(self._trie.labels), table.letters.shape[1]
        self._gap_bits = int(table.digits.max(initial=1))
        self._lanes = _build_lanes(table, end_states, state_count, self._gap_bits)
        if not longest_only:
            _inherit_digits(self._lanes, self._trie.failure_links)
        self._exception_by_state = np.full(state_count, -1, np.int32)
        self._exception_by_state[end_states[rows[len(patterns.letters) :]]] = np.arange(len(exceptions))
        self._exceptions = exception_table.digits, exception_table.lengths

    def find_breaks(self, symbols: Array) -> Array:
        """Return a uint8 array: 1 for each symbol that a break precedes. `symbols` must end with EDGE."""
        broken = np.empty(len(symbols), np.uint8)
        _mark_odd_digits(self.find_digits(symbols), broken)
        return broken

    def find_digits(self, symbols: Array) -> Array:
        """Return a uint16 array with bit d − 1 set for each digit d on the gap before each of `symbols`.

        An exception counts as the digit 10, or 11 at a break.
        """
        states = np.empty(len(symbols), np.uint32)
        _compute_states(symbols, self._max_length, *self._trie, states)
        digits = np.zeros(len(symbols) + 1, np.uint16)
        for lane_index, lane in enumerate(self._lanes):
            _unpack_lane(states[lane_index * (LANE_BITS // self._gap_bits) :], lane, self._gap_bits, digits)
        if len(self._exceptions[0]):
            _apply_exceptions(states, self._exception_by_state, *self._exceptions, digits)
        return digits[:-1]

    def find_corpus_breaks(self, corpus: Corpus) -> Array:
        """Return `find_breaks` for every position of `corpus`. No minimums are applied."""
        return self._map_corpus(self.find_breaks, corpus, np.zeros(len(corpus.letters), np.uint8))

    def find_corpus_digits(self, corpus: Corpus) -> Array:
        """Return `find_digits` for every position of `corpus`."""
        return self._map_corpus(self.find_digits, corpus, np.zeros(len(corpus.letters), np.uint16))

    def _map_corpus(self, function: Callable[[Array], Array], corpus: Corpus, result: Array) -> Array:
        """Fill `result` by applying `function` in parallel to the symbols of `corpus`, in whole lines."""
        symbols = self.symbol_table.to_symbols(corpus.alphabet)
        symbols[EDGE] = EDGE
        line_starts = corpus.line_starts
        chunk_starts = line_starts[np.searchsorted(line_starts, np.arange(0, line_starts[-1], CHUNK_SIZE))]

        def run_chunk(bounds: tuple[int, int]) -> None:
            result[slice(*bounds)] = function(symbols.take(corpus.letters[slice(*bounds)]))

        map_to_list(run_chunk, zip(chunk_starts, [*chunk_starts[1:], line_starts[-1]], strict=True))
        return result


def _build_nodes(symbols: Array, lengths: Array) -> tuple[Array, Array, Array]:
    """Return each trie node's parent and label, and the end node of each row of the sorted `symbols`."""
    parents, labels = [np.zeros(1, np.int64)], [np.zeros(1, np.uint32)]
    nodes = np.zeros(len(symbols), np.int64)
    node_count = 1
    for depth in range(symbols.shape[1]):
        rows = np.flatnonzero(lengths > depth)
        parent, label = nodes[rows], symbols[rows, depth]
        is_new = np.ones(len(rows), bool)
        is_new[1:] = (parent[1:] != parent[:-1]) | (label[1:] != label[:-1])
        nodes[rows] = node_count - 1 + is_new.cumsum()
        parents.append(parent[is_new])
        labels.append(label[is_new])
        node_count += len(parents[-1])
    return np.concatenate(parents), np.concatenate(labels), nodes


def _build_lanes(table: notation.PatternArrays, end_states: Array, state_count: int, gap_bits: int) -> Array:
    """Return int64[lanes, states]: the digits of each state's own pattern, `gap_bits` bits per gap."""
    rows, gaps = np.nonzero(table.digits * (table.letters[:, :1] > 0))
    lane, slot = np.divmod(table.lengths[rows] - gaps, LANE_BITS // gap_bits)
    lanes = np.zeros((lane.max(initial=0) + 1, state_count), np.int64)
    np.bitwise_or.at(lanes, (lane, end_states[rows]), 1 << (slot * gap_bits + table.digits[rows, gaps] - 1))
    return lanes


@inline
def advance_state(
    state: int, symbol: int, transitions: Array, children: Array, labels: Array, failure_links: Array
) -> int:
    """Return the state that follows `state` on `symbol`. The arrays are the fields of a `Trie`."""
    while state >= len(transitions):
        for child in range(children[state], children[state + 1]):
            if labels[child] == symbol:
                return np.uint32(child)  # type: ignore[return-value]
        state = failure_links[state]
    return transitions[state, symbol]  # type: ignore[no-any-return]


@kernel
def _set_failure_links(transitions: Array, children: Array, labels: Array, failure_links: Array) -> None:
    """Compute the failure link of each state, and its transitions, which default to those of that link.

    The arrays are the fields of a `Trie`. `transitions` and `failure_links` are initially 0, and are written.
    """
    for state in range(len(labels)):
        suffix_state = failure_links[state]
        if state < len(transitions):
            for symbol in range(transitions.shape[1]):
                transitions[state, symbol] = transitions[suffix_state, symbol]
        for child in range(children[state], children[state + 1]):
            if state:
                failure_links[child] = advance_state(
                    suffix_state, labels[child], transitions, children, labels, failure_links
                )
            if state < len(transitions):
                transitions[state, labels[child]] = child


@kernel
def _inherit_digits(lanes: Array, failure_links: Array) -> None:
    """Add to each state the digits of its suffixes.

    lanes: int64[lanes, states], packed digits; updated in place
    failure_links: uint32[states], as in `Trie`
    """
    for lane in lanes:
        for state in range(len(failure_links)):
            lane[state] |= lane[failure_links[state]]


@kernel
def _compute_states(
    symbols: Array,
    max_length: int,
    transitions: Array,
    children: Array,
    labels: Array,
    failure_links: Array,
    states: Array,
) -> None:
    """Compute the state after each symbol.

    Each step waits for memory, so the text is split into SEGMENT_COUNT segments whose steps are interleaved.
    A segment may start inside a word, so its first `max_length` states can be wrong. The previous segment
    continues for `max_length` more symbols, and overwrites them.

        symbols: uint32[n], the text
        transitions, children, labels, failure_links: the fields of a `Trie`
        states: uint32[n], written
    """
    segment_length = len(symbols) // SEGMENT_COUNT + 1
    current_states = np.full(SEGMENT_COUNT, transitions[0, EDGE])
    for offset in range(segment_length + max_length):
        for segment in range(SEGMENT_COUNT):
            i = np.uint32(segment * segment_length + offset)
            if i < len(symbols):
                states[i] = current_states[segment] = advance_state(
                    current_states[segment], symbols[i], transitions, children, labels, failure_links
                )


@kernel
def _unpack_lane(states: Array, lane: Array, gap_bits: int, digits: Array) -> None:
    """Add one lane's digits to the gaps. Going backwards, each step completes the lowest pending gap.

    states: uint32[n], the state after each symbol, without as many first ones as earlier lanes have gaps
    lane: int64[states], the packed digits of each state, `gap_bits` bits per gap
    digits: uint16[n + 1 or more], the digit bits of the gap before each symbol; updated in place
    """
    pending_digits = 0
    for i in range(len(states), 0, -1):
        pending_digits = pending_digits >> gap_bits | lane[states[np.uint32(i - 1)]]
        digits[np.uint32(i)] |= pending_digits & (1 << gap_bits) - 1


@kernel
def _mark_odd_digits(digits: Array, broken: Array) -> None:
    """Mark the gaps whose highest digit is odd.

    digits: uint16[n], bit d − 1 for each digit d on the gap
    broken: uint8[n], written: 1 for a break, else 0
    """
    for gap in range(len(broken)):
        broken[gap] = digits[gap] & ODD_DIGITS > digits[gap] & EVEN_DIGITS


@kernel
def _apply_exceptions(
    states: Array, exception_by_state: Array, breaks: Array, lengths: Array, digits: Array
) -> None:
    """Overwrite the digits of each word that is an exception, with 11 at its breaks and 10 elsewhere.

    states: uint32[n], the state after each symbol
    exception_by_state: int32[states], the row of the exception that ends at each state, or -1
    breaks: uint8[exceptions, width + 1], 1 at each break
    lengths: int64[exceptions], the length of each exception, including both dots
    digits: uint16[n + 1], the digit bits of the gap before each symbol; written
    """
    for end in range(len(states)):
        row = exception_by_state[states[end]]
        if row >= 0:
            for gap in range(1, lengths[row]):
                digits[end + 1 - lengths[row] + gap] = EXCEPTION_BIT << breaks[row, gap]
