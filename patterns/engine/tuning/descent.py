"""Pattern selection by coordinate descent: one digit is optimised while all the others stay fixed.

Each gap has a *value*: the gain from breaking it, which is negative if it should stay unbroken. A *sweep*
evaluates every digit at every position of every gram, and keeps the best digit if its gain exceeds a penalty.
Unlike in patgen, a digit that is already placed is evaluated again, so it can change level or be removed.

A gap's *cell* is a 64-bit integer that counts the digits on the gap, with six bits for each of the nine
levels. Random access to gaps dominates the running time, so each gap also has a two-byte *state*:

    bits   13 ... 5         4 3 2 1      0
           absolute value   top level    1 if the value is negative

The low five bits are the gap's *kind*.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import Corpus
from patterns.engine.index import EDGE, find_gram
from patterns.engine.kernels import (
    PREFETCH_DISTANCE,
    Array,
    append_set_bits,
    inline,
    kernel,
    prefetch,
    split_range,
)
from patterns.engine.passes import Pass, list_digit_indices
from patterns.engine.recipe import MAX_LEVEL

LEVEL_BITS = 6
# What a digit of each level adds to a cell.
CELL_INCREMENTS = 1 << LEVEL_BITS * np.arange(MAX_LEVEL + 1) >> LEVEL_BITS
MAGNITUDE_SHIFT = 5
KIND_COUNT = 1 << MAGNITUDE_SHIFT
LEVEL_MASK = KIND_COUNT - 2
MAX_VALUE = 511
MIN_GAIN_PER_OCCURRENCE = 0.1  # A gram whose maximum gain per occurrence is lower is not evaluated.

MAX_TRAINED_LEVEL = 7  # Exports write exceptions with 8 and 9.


class SweepParams(NamedTuple):
    """The gain that a digit must exceed in a sweep, and its maximum level."""

    penalty: float
    extra_digit_penalty: float  # For a digit on a gram that already has one, which adds no pattern.
    regression_weight: float  # The multiplier of the loss from making a correct gap wrong.
    max_level: int


class PlacedDigits(NamedTuple):
    """The digits at one position of grams of one length. The arrays are parallel.

    grams: uint32[n], the gram ids, in ascending order
    levels: uint8[n], each gram's digit, or 0 for none
    gains: float64[n], the digit's gain when it was last evaluated
    """

    grams: Array
    levels: Array
    gains: Array


@inline
def _replace_top_level(state: int, cell: int) -> int:
    """Return `state` with its top level set to the highest digit that `cell` counts."""
    level = 0
    for digit in range(MAX_LEVEL):
        level += cell >> digit * LEVEL_BITS != 0
    return state & ~LEVEL_MASK | level << 1


@kernel
def find_wrong_gaps(states: Array, buffer: Array) -> Array:
    """Return the gaps with an odd level and a negative value, or an even level and a positive value.

    states: int16[gaps], the state of each gap
    buffer: uint32[gaps], written; the result is a view of its start
    """
    count = 0
    for start in range(0, len(states), 64):
        chunk, bits = states[start : start + 64], 0
        for i in range(len(chunk)):
            bits |= (1 << i) * ((chunk[i] >= KIND_COUNT) & ((chunk[i] ^ chunk[i] >> 1) & 1 == 0))
        count = append_set_bits(buffer, count, start, bits)
    return buffer[:count]


@kernel
def find_candidate_grams(
    states: Array, wrong_gaps: Array, groups: Array, current_pass: Pass, penalty: float, gains: Array
) -> Array:
    """Return the ids of the grams whose wrong gaps have a total value above `penalty`.

    states: int16[gaps], the state of each gap
    wrong_gaps: uint32[n], the result of `find_wrong_gaps`
    groups: integer[gaps], the index's group of each position
    gains: int64[grams], a scratch buffer, all zero before and after the call
    """
    (starts, blocks), digit_index = current_pass.grams, current_pass.digit_index
    grams = np.empty(len(wrong_gaps) + 1, np.uint32)
    for index, gap in enumerate(wrong_gaps):
        prefetch(
            groups, wrong_gaps[np.uint32(min(index + PREFETCH_DISTANCE, len(wrong_gaps) - 1))] - digit_index
        )
        grams[index] = find_gram(blocks, groups[np.uint32(gap - digit_index)])
        prefetch(gains, grams[index])
    count = 0
    for index, gap in enumerate(wrong_gaps):
        grams[np.uint32(count)] = gram = grams[index]
        count += gains[gram] == 0
        gains[gram] += states[gap] >> MAGNITUDE_SHIFT
    kept_count = 0
    for gram in grams[:count]:
        grams[np.uint32(kept_count)] = gram
        kept_count += gains[gram] > penalty and gains[gram] > MIN_GAIN_PER_OCCURRENCE * (
            starts[gram + 1] - starts[gram]
        )
        gains[gram] = 0
    return grams[:kept_count]


@kernel
def optimise_levels(
    digits: PlacedDigits,
    gap_arrays: tuple[Array, Array],
    letters: Array,
    order: Array,
    current_pass: Pass,
    digit_counts: Array,
    params: SweepParams,
) -> None:
    """Give each gram in `digits` its best level, or 0, and write its `levels` and `gains`.

    No two of the grams share a gap, so their order does not matter and threads can process disjoint subsets.

        gap_arrays: (int64[gaps], int16[gaps]), the cells and the states, both written
        letters: integer[gaps], the corpus's letter ids
        order: integer[positions], the index's positions, sorted by gram
        digit_counts: uint8[grams], the number of digits on each gram of this length, written
    """
    starts, length, digit_index = current_pass.grams.starts, current_pass.length, current_pass.digit_index
    cells, states = gap_arrays[0][digit_index:], gap_arrays[1][digit_index:]
    sums = np.zeros(KIND_COUNT, np.int64)
    break_values, no_break_values = sums[0::2], sums[1::2]  # Indexed by a gap's top level without this digit.
    for row, gram in enumerate(digits.grams):
        # Most grams have few occurrences, so prefetch the first occurrences of later grams.
        prefetch(starts, digits.grams[min(row + 8, len(digits.grams) - 1)])
        prefetch(order, starts[digits.grams[min(row + 4, len(digits.grams) - 1)]])
        prefetch(letters, order[starts[digits.grams[min(row + 2, len(digits.grams) - 1)]]])
        occurrences = order[starts[gram] : starts[gram + 1]]
        spans_words = False
        for position in range(occurrences[0] + 1, occurrences[0] + length - 1):
            spans_words |= letters[position] == EDGE
        if spans_words:
            continue
        old_level = int(np.int64(digits.levels[row]))
        sums[:] = 0
        for i, position in enumerate(occurrences):
            prefetch_position = occurrences[np.uint32(min(i + PREFETCH_DISTANCE, len(occurrences) - 1))]
            prefetch(states, prefetch_position)
            state = int(np.int64(states[position]))
            if old_level:
                prefetch(cells, prefetch_position)
                state = _replace_top_level(state, cells[position] - CELL_INCREMENTS[old_level])
            sums[state & KIND_COUNT - 1] += state >> MAGNITUDE_SHIFT
        digit_counts[gram] -= old_level > 0
        best_gain, new_level = params.extra_digit_penalty if digit_counts[gram] else params.penalty, 0
        break_gain = no_break_gain = 0.0
        for level in range(1, params.max_level + 1):
            if level % 2:
                break_gain += break_values[level - 1] - params.regression_weight * no_break_values[level - 1]
            else:
                no_break_gain += (
                    no_break_values[level - 1] - params.regression_weight * break_values[level - 1]
                )
            gain = break_gain if level % 2 else no_break_gain
            if gain > best_gain:  # On a tie the lower level wins, which leaves more levels free.
                best_gain, new_level = gain, level
        digit_counts[gram] += new_level > 0
        digits.levels[row], digits.gains[row] = new_level, best_gain
        if new_level != old_level:
            for i, position in enumerate(occurrences):
                prefetch(cells, occurrences[np.uint32(min(i + PREFETCH_DISTANCE, len(occurrences) - 1))])
                cells[position] += CELL_INCREMENTS[new_level] - CELL_INCREMENTS[old_level]
                states[position] = _replace_top_level(states[position], cells[position])


def compute_top_levels(corpus: Corpus, patterns: notation.PatternArrays) -> Array:
    """Return the highest digit that `patterns` put on each gap of `corpus`."""
    levels = np.zeros(len(corpus.letters), np.uint8)
    for level in np.unique(patterns.digits[patterns.digits > 0]):
        level_patterns = patterns._replace(digits=(patterns.digits == level).astype(np.uint8))
        levels[Automaton(level_patterns).find_corpus_breaks(corpus) > 0] = level
    return levels


class PatternOptimiser:
    """Selects patterns of up to `max_length` letters to add to `base`, given each gap's `values`."""

    def __init__(self, corpus: Corpus, values: Array, base: notation.PatternArrays, max_length: int) -> None:
        self._corpus, self._index = corpus, corpus.get_index(max_length)
        self._states = np.zeros(len(values), np.int16)
        self.set_values(values)
        self._cells = np.zeros(len(values), np.int64)
        if base.digits.any():
            levels = compute_top_levels(corpus, base)
            self._cells += CELL_INCREMENTS[levels]
            self._states |= levels << 1
        lengths = range(1, max_length + 1)
        no_digits = PlacedDigits(np.empty(0, np.uint32), np.empty(0, np.uint8), np.empty(0))
        self._digits = {length: dict.fromkeys(list_digit_indices(length), no_digits) for length in lengths}
        self._digit_counts = {
            length: np.zeros(len(self._index.grams[length].starts), np.uint8) for length in lengths
        }
        # Scratch buffers: one for the wrong gaps, and one of gains for each thread.
        self._wrong_gap_buffer = np.empty(len(values), np.uint32)
        self._gain_buffers = [
            np.zeros(len(self._digit_counts[max_length]), np.int64) for _ in split_range(len(values))
        ]

    @property
    def pattern_count(self) -> int:
        return sum(map(np.count_nonzero, self._digit_counts.values()))

    def set_values(self, values: Array) -> None:
        """Replace the value of each gap, and keep the patterns."""
        values = np.clip(values, -MAX_VALUE, MAX_VALUE).astype(np.int16)
        self._states &= LEVEL_MASK
        self._states |= np.abs(values) << MAGNITUDE_SHIFT | (values < 0)

    def get_break_mask(self) -> Array:
        """Return whether the patterns break each gap."""
        return np.asarray(self._states & 2 > 0)

    def sweep(self, params: SweepParams, length: int) -> None:
        """Evaluate the placed and the candidate digits on grams of `length` letters, and keep the best."""
        candidates = self._find_candidates(length, params.extra_digit_penalty)
        for digit_index, old_digits in self._digits[length].items():
            grams = candidates[digit_index]
            digits = PlacedDigits(grams, np.zeros(len(grams), np.uint8), np.zeros(len(grams)))
            digits.levels[np.searchsorted(grams, old_digits.grams)] = old_digits.levels
            self._optimise_digits(digits, length, digit_index, params)
            self._digits[length][digit_index] = PlacedDigits(
                *(column[digits.levels > 0] for column in digits)
            )

    def build_table(self, max_count: int | None = None) -> notation.PatternArrays:
        """Return the selected patterns, limited to the `max_count` with the highest gains."""
        tables, gains = [], []
        for length, digits_by_index in self._digits.items():
            for digit_index, digits in digits_by_index.items():
                starts = self._index.order[self._index.grams[length].starts[digits.grams]]
                letters = self._corpus.letters[starts[:, None] + np.arange(length)]
                codes = np.where(letters == EDGE, notation.EDGE_CODE, self._corpus.alphabet[letters])
                tables.append(
                    notation.PatternArrays(
                        codes, np.outer(digits.levels, np.arange(length + 1) == digit_index)
                    )
                )
                gains.append(digits.gains)
        table, rows = notation.merge_tables(tables)
        selected_rows = np.argsort(-np.bincount(rows, np.concatenate(gains)), kind="stable")[:max_count]
        selected_rows.sort()
        return notation.PatternArrays(table.letters[selected_rows], table.digits[selected_rows])

    def _find_candidates(self, length: int, penalty: float) -> dict[int, Array]:
        """Return the sorted gram ids to evaluate, by digit index. The indices are divided among threads."""
        wrong_gaps = find_wrong_gaps(self._states, self._wrong_gap_buffer)
        digits_by_index = self._digits[length]
        groups, thread_count, grams_by_index = self._index.groups, len(self._gain_buffers), {}

        def find_for_thread(thread_index: int) -> None:
            for digit_index in range(thread_index, length + 1, thread_count):
                current_pass = Pass(self._index.grams[length], length, digit_index)
                old_grams = digits_by_index[digit_index].grams
                new_grams = find_candidate_grams(
                    self._states, wrong_gaps, groups, current_pass, penalty, self._gain_buffers[thread_index]
                )
                grams_by_index[digit_index] = np.sort(
                    np.concatenate([old_grams, new_grams[~np.isin(new_grams, old_grams, assume_unique=True)]])
                )

        map_to_list(find_for_thread, range(thread_count))
        return grams_by_index

    def _optimise_digits(
        self, digits: PlacedDigits, length: int, digit_index: int, params: SweepParams
    ) -> None:
        """Run `optimise_levels` on `digits` in parallel, in chunks with similar occurrence counts."""
        starts = self._index.grams[length].starts
        cumulative_counts = (starts[digits.grams + 1] - starts[digits.grams]).cumsum()
        chunk_starts = [chunk.start for chunk in split_range(int(cumulative_counts.max(initial=0)), 2)]
        boundaries = [*np.searchsorted(cumulative_counts, chunk_starts), len(cumulative_counts)]
        corpus_arrays = (self._cells, self._states), self._corpus.letters, self._index.order
        current_pass = Pass(self._index.grams[length], length, digit_index)

        def optimise_chunk(bounds: tuple[int, int]) -> None:
            chunk = PlacedDigits(*(column[slice(*bounds)] for column in digits))
            optimise_levels(chunk, *corpus_arrays, current_pass, self._digit_counts[length], params)

        map_to_list(optimise_chunk, pairwise(boundaries))
