"""The passes of one level. A pass decides on all patterns of one length with the digit at one index.

An example: level 1, two letters, the digit between them, and the rule good − 2 × bad ≥ 1.

    the list          ba-na-na   ba-nal   pan-da
    wrong gaps        a|n a|n    a|n      n|d        the listed breaks that no pattern makes yet
    candidates        a1n gains 3         n1d gains 1
    other matches     pa|nda loses 1      none
    the rule          3 − 2 × 1 ≥ 1       1 − 0 ≥ 1    both are accepted; `pa-nda` is left for level 2

patgen counts every candidate on every gap. Here only the wrong gaps propose candidates. The index then gives
a candidate's other occurrences, which are read only until its loss is too high. Most candidates fail after a
few.

patgen also keeps track of hopeless patterns and dropped positions. That only saves it time: a pattern that
contains a hopeless one cannot match more wrong gaps than the hopeless one did.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine.corpus import LISTED, WEIGHT_SHIFT
from patterns.engine.gaps import BROKEN, MISSED, OUTCOME_MASK, WEIGHT_OVERFLOW, Gaps, get_gap_weight
from patterns.engine.index import EDGE, GramIndex, GramTable, find_gram
from patterns.engine.kernels import PREFETCH_DISTANCE, Array, kernel, prefetch, split_for_scan
from patterns.engine.recipe import Level
from patterns.engine.score import Score

GRAM, START = 0, 1  # The columns of `PatternCandidates.rows`.


class PassResult(NamedTuple):
    """The patterns that one pass accepted."""

    starts: Array  # uint32[patterns], a position where the letters of each pattern occur.
    length: int
    digit_index: int  # How many of the letters come before the digit.
    score_delta: Score


class Pass(NamedTuple):
    """The grams of one `length`, and how many of their letters precede the digit."""

    grams: GramTable
    length: int
    digit_index: int


class LevelRule(NamedTuple):
    """A level's acceptance rule, in the form that the kernels read.

    loss_by_state: int64[256], the weight that a pattern of this level would make wrong at a gap with
        each state; WEIGHT_OVERFLOW refers to `Gaps.large_weights`
    """

    good_weight: float
    bad_weight: float
    threshold: float
    loss_by_state: Array


class PatternCandidates(NamedTuple):
    """The grams that cover a wrong gap in the current pass.

    rows: uint32[candidates, 2], the index of the gram (GRAM) and a position where it occurs (START)
    gains: int64[grams], the weight of the wrong gaps that each gram covers; all 0 between passes
    """

    rows: Array
    gains: Array

    @classmethod
    def create_empty(cls, gram_count: int) -> "PatternCandidates":
        """Return arrays with capacity for `gram_count` grams, and all gains 0."""
        return cls(np.empty((gram_count + 1, 2), np.uint32), np.zeros(gram_count, np.int64))


class _ThreadState:
    """One thread's slice of the wrong gaps, and the candidates that they propose."""

    def __init__(self, gaps: Gaps, outcome: int, gram_count: int, part: slice) -> None:
        self.gaps, self.outcome = gaps, outcome
        self.wrong_gaps = gaps.find_positions(outcome, part)
        self.candidates = PatternCandidates.create_empty(gram_count)

    def propose_candidates(self, groups: Array, current_pass: Pass) -> PatternCandidates:
        """Drop the gaps that are no longer wrong, and return the candidates of the others."""
        remaining_count, candidate_count = _propose_candidates(
            self.wrong_gaps, self.outcome, self.gaps, groups, current_pass, self.candidates
        )
        self.wrong_gaps = self.wrong_gaps[:remaining_count]
        return PatternCandidates(self.candidates.rows[:candidate_count], self.candidates.gains)


def run_level(
    letters: Array, index: GramIndex, gaps: Gaps, outcome: int, level: Level
) -> Iterator[PassResult]:
    """Run the passes of `level` on the gaps with `outcome`, MISSED or BAD, and update `gaps` in place.

    Yield the result of each pass that accepts a pattern.
    """
    max_gram_count = len(index.grams[level.longest].starts)
    thread_states = map_to_list(
        partial(_ThreadState, gaps, outcome, max_gram_count), split_for_scan(len(letters))
    )
    all_candidates = PatternCandidates.create_empty(max_gram_count)
    states = np.arange(256)
    loss_by_state = np.where(states & OUTCOME_MASK == outcome ^ LISTED, states >> WEIGHT_SHIFT, 0)
    rule = LevelRule(float(level.good_weight), float(level.bad_weight), float(level.threshold), loss_by_state)
    for length in range(level.shortest, level.longest + 1):
        for digit_index in list_digit_indices(length):
            current_pass = Pass(index.grams[length], length, digit_index)
            candidate_count = 0
            propose = partial(_ThreadState.propose_candidates, groups=index.groups, current_pass=current_pass)
            for proposals in map_to_list(propose, thread_states):
                candidate_count = _merge_proposals(all_candidates, candidate_count, proposals)
            if not candidate_count:
                return
            candidates = PatternCandidates(all_candidates.rows[:candidate_count], all_candidates.gains)
            is_accepted = np.zeros(candidate_count, bool)
            accept = partial(
                _accept_candidates, candidates, current_pass, rule, gaps, letters, index.order, is_accepted
            )
            sums = map_to_list(
                accept, [(first_row, len(thread_states)) for first_row in range(len(thread_states))]
            )
            total_gain, total_loss = map(sum, zip(*sums, strict=True))
            if total_gain:
                score_delta = (
                    Score(total_gain, total_loss, -total_gain)
                    if outcome == MISSED
                    else Score(-total_loss, -total_gain, total_loss)
                )
                yield PassResult(candidates.rows[:, START][is_accepted], length, digit_index, score_delta)


def list_digit_indices(length: int) -> list[int]:
    """Return the digit indices of a pattern of `length` letters in patgen's order: 2, 1, 3, 0, 4 for four."""
    return sorted(range(length + 1), key=lambda index: abs(2 * index - length))


@kernel
def _propose_candidates(
    wrong_gaps: Array,
    outcome: int,
    gaps: Gaps,
    groups: Array,
    current_pass: Pass,
    candidates: PatternCandidates,
) -> tuple[int, int]:
    """Add each wrong gap's weight to the gain of the gram that starts `digit_index` letters before it.

    Return the number of gaps that are still wrong, and the number of candidates.

        wrong_gaps: uint32[n], positions; compacted in place to those that still have `outcome`
        groups: uint32[positions], `GramIndex.groups`
        candidates: both arrays are written
    """
    (states, large_weights), (rows, gains) = gaps, candidates
    blocks, digit_index = current_pass.grams.blocks, current_pass.digit_index
    remaining_count = 0
    for i, gap in enumerate(wrong_gaps):
        prefetch(states, wrong_gaps[min(i + PREFETCH_DISTANCE, len(wrong_gaps) - 1)])
        wrong_gaps[np.uint32(remaining_count)] = gap
        remaining_count += states[gap] & OUTCOME_MASK == outcome
    candidate_count = 0
    for i, gap in enumerate(wrong_gaps[:remaining_count]):
        prefetch(groups, wrong_gaps[min(i + PREFETCH_DISTANCE, remaining_count - 1)] - digit_index)
        start = np.uint32(gap - digit_index)
        gram = np.uint32(find_gram(blocks, groups[start]))
        if not gains[gram]:
            rows[candidate_count, GRAM], rows[candidate_count, START] = gram, start
            candidate_count += 1
        gains[gram] += get_gap_weight(states, large_weights, gap)
    return remaining_count, candidate_count


@kernel
def _merge_proposals(target: PatternCandidates, count: int, proposals: PatternCandidates) -> int:
    """Move one thread's `proposals` into `target`, which has `count` rows, and return the new count.

    Both arrays of `target` are written, and `proposals.gains` is reset to 0.
    """
    (rows, gains), (new_rows, new_gains) = target, proposals
    for row in range(len(new_rows)):
        gram = new_rows[row, GRAM]
        rows[count, GRAM], rows[count, START] = gram, new_rows[row, START]
        count += gains[gram] == 0
        gains[gram] += new_gains[gram]
        new_gains[gram] = 0
    return count


@kernel
def _accept_candidates(
    candidates: PatternCandidates,
    current_pass: Pass,
    rule: LevelRule,
    gaps: Gaps,
    letters: Array,
    order: Array,
    is_accepted: Array,
    row_stride: tuple[int, int],
) -> tuple[int, int]:
    """Accept the candidates that satisfy `rule`, apply them to `gaps`, and return the total gain and loss.

    `row_stride` is this thread's first row and its step. No two candidates cover the same gap, so their order
    does not matter.

        candidates: the `gains` of this thread's rows are reset to 0
        gaps: the BROKEN bit of `states` is written
        letters: uint16[positions], letter ids
        order: uint32[positions], `GramIndex.order`
        is_accepted: bool[candidates], set for each accepted row
    """
    good_weight, bad_weight, threshold, loss_by_state = rule
    (states, large_weights), (rows, gains), (first_row, step) = gaps, candidates, row_stride
    starts, length, digit_index = current_pass.grams.starts, current_pass.length, current_pass.digit_index
    # Only an odd level, whose patterns add breaks, has a loss at an unbroken, unlisted gap.
    broken_bit = BROKEN if loss_by_state[WEIGHT_OVERFLOW << WEIGHT_SHIFT] else 0
    digit_states = states[digit_index:]
    total_gain = total_loss = 0
    for row in range(first_row, len(rows), step):
        gram, start = rows[row, GRAM], rows[row, START]
        gain, gains[gram] = gains[gram], 0
        surplus = good_weight * gain - threshold
        spans_words = False
        for position in range(start + 1, start + length - 1):
            spans_words |= letters[position] == EDGE
        if surplus < 0 or spans_words:
            continue
        max_loss = int(min(surplus / bad_weight, 2.0**62))
        occurrences = order[starts[gram] : starts[gram + 1]]
        last_index = len(occurrences) - 1
        loss = 0
        for i, position in enumerate(occurrences):
            prefetch(digit_states, occurrences[np.uint32(min(i + PREFETCH_DISTANCE, last_index))])
            gap_loss = loss_by_state[digit_states[position]]
            loss += large_weights[position + digit_index] if gap_loss == WEIGHT_OVERFLOW else gap_loss
            if loss > max_loss:
                break
        else:
            for i, position in enumerate(occurrences):
                prefetch(digit_states, occurrences[np.uint32(min(i + PREFETCH_DISTANCE, last_index))])
                digit_states[position] = digit_states[position] & ~BROKEN | broken_bit
            is_accepted[row] = True
            total_gain += gain
            total_loss += loss
    return total_gain, total_loss
