"""A semi-Markov conditional random field: from scores of single gaps to probabilities of hyphenations.

A hyphenation's score is the sum of the scores of its breaks and of its parts. A part's score depends on its
position in the word, its length and its number of nuclei. A hyphenation's probability is proportional to
exp(score). So two breaks that are each likely can still exclude one another, and `js-me` is unlikely because
`js` has no nucleus.

Gaps are indexed by their columns in a batch. Gap `first` is the word's start and gap `last` its end. A word's
*gap table* is float64[6, columns], with these rows:

    SCORE               the input: the score of a break
    PROBABILITY         the output: the marginal probability of a break
    BROKEN, UNBROKEN    the factors for a break and for none, from the gap's own score or label
    FORWARD, BACKWARD   the sums over all hyphenations up to a break there, and from it
"""

import numpy as np

from patterns.engine.kernels import Array, inline, kernel
from patterns.engine.opinion.batches import NUCLEI_END, NUCLEI_START, VOWEL_NUCLEUS
from patterns.engine.opinion.words import BREAK, UNKNOWN

POSITION_COUNT, LENGTH_COUNT = 3, 4
# The initial scores of a part with no nucleus, only a syllabic consonant, and 1, 2 or more vowels.
NUCLEUS_SCORES = (-7.0, -0.5, 0.0, -2.0, -4.0)
INITIAL_PART_SCORES = np.tile(np.repeat(NUCLEUS_SCORES, LENGTH_COUNT), POSITION_COUNT)
MAX_SCORE = 25.0  # Scores are clamped to ± this, so that products stay within floating-point range.
SCORE, PROBABILITY, BROKEN, UNBROKEN, FORWARD, BACKWARD = range(6)  # The rows of a gap table.


@inline
def classify_part(units: Array, start: int, end: int, first: int, last: int) -> int:
    """Return the kind of the part between the gaps `start` and `end`: an index into the part scores.

    units: int64[13, columns], `WordBatch.units`
    """
    nuclei = units[NUCLEI_END, np.uint32(end)] - units[NUCLEI_START, np.uint32(start)]
    nucleus_class = min(nuclei // VOWEL_NUCLEUS, 3) + (nuclei > 0)
    position_class = (start != first) * (1 + (end == last))
    return np.uint32(
        (position_class * len(NUCLEUS_SCORES) + nucleus_class) * LENGTH_COUNT
        + min(end - start, LENGTH_COUNT)
        - 1
    )  # type: ignore[return-value]


@kernel
def run_forward_backward(
    units: Array, labels: Array, span: tuple[int, int], part_odds: Array, gap_table: Array, part_counts: Array
) -> None:
    """Compute the probability of a break at each gap of a word, among the hyphenations that match `labels`.

    `span` is the word's first and last gap.

        units: int64[13, columns], `WordBatch.units`
        labels: int8[columns], UNKNOWN for a free gap, BREAK for a forced break; any other forbids one
        part_odds: float64[kinds], exp of the part scores
        gap_table: float64[6, columns]; SCORE is read, and the other rows are written within `span`
        part_counts: float64[kinds] or empty; the expected number of parts of each kind is added to it
    """
    first, last = span
    broken = gap_table[BROKEN]
    unbroken = gap_table[UNBROKEN]
    forward = gap_table[FORWARD]
    backward = gap_table[BACKWARD]
    for gap in range(np.uint32(first + 1), np.uint32(last)):
        if labels[gap] == UNKNOWN:
            # Rounding to float32 removes the last bits, in which maths libraries differ.
            odds = np.float64(np.float32(np.exp(min(max(gap_table[SCORE, gap], -MAX_SCORE), MAX_SCORE))))
            unbroken[gap] = 1 / (1 + odds)
            broken[gap] = odds * unbroken[gap]
        else:
            broken[gap], unbroken[gap] = labels[gap] == BREAK, labels[gap] != BREAK
    forward[first] = broken[last] = backward[last] = broken[first] = 1
    unbroken[first] = unbroken[last] = 0
    for end in range(first + 1, last + 1):
        total, weight, start = 0.0, broken[np.uint32(end)], end - 1
        while weight > 0:
            total += (
                forward[np.uint32(start)] * weight * part_odds[classify_part(units, start, end, first, last)]
            )
            weight *= unbroken[np.uint32(start)]
            start -= 1
        forward[np.uint32(end)] = total
    scale = 1 / max(forward[last], 1e-300)
    for start in range(last - 1, first - 1, -1):
        total, weight, end, forward_share = 0.0, 1.0, start + 1, forward[np.uint32(start)] * scale
        while weight > 0 and forward_share > 0:
            kind = classify_part(units, start, end, first, last)
            term = weight * broken[np.uint32(end)] * part_odds[kind] * backward[np.uint32(end)]
            total += term
            if len(part_counts):
                part_counts[kind] += forward_share * term
            weight *= unbroken[np.uint32(end)]
            end += 1
        backward[np.uint32(start)], gap_table[PROBABILITY, np.uint32(start)] = total, forward_share * total


@kernel
def score_edits(
    units: Array,
    labels: Array,
    span: tuple[int, int],
    part_scores: Array,
    gap_table: Array,
    hyphenation: Array,
) -> tuple[float, int, int]:
    """Compare `hyphenation` with each single-break edit: a labelled break added, dropped or moved by one.

    Return the odds that it is itself such an edit of the correct one, and the start and stop of the gaps
    whose flipping gains most. Both are 0 if no edit gains. `span` is the word's first and last gap.

        units: int64[13, columns], `WordBatch.units`
        labels: int8[columns]; only gaps labelled BREAK or NO_BREAK are edited
        part_scores: float64[kinds]
        gap_table: float64[6, columns]; only SCORE is read
        hyphenation: bool[columns], true at each break; both ends of `span` are set to true
    """
    scores = gap_table[SCORE]
    first, last = span
    break_count = unbroken_count = 0
    for gap in range(first + 1, last):
        break_count += (labels[gap] > UNKNOWN) & hyphenation[gap]
        unbroken_count += (labels[gap] > UNKNOWN) & ~hyphenation[gap]
    hyphenation[first] = hyphenation[last] = True

    def score_with_break(start: int, gap: int, end: int) -> float:
        """Return the score from the break at `start` to that at `end`, with one break between, at `gap`."""
        kind_before = classify_part(units, start, gap, first, last)
        kind_after = classify_part(units, gap, end, first, last)
        return part_scores[kind_before] + scores[gap] + part_scores[kind_after]  # type: ignore[no-any-return]

    error_odds, best_gain, best_start, best_stop = 0.0, 1e-6, 0, 0
    start = first
    for gap in range(first + 1, last):
        start = gap - 1 if hyphenation[gap - 1] else start
        if labels[gap] <= UNKNOWN:
            continue
        is_movable = gap + 1 < last and labels[gap + 1] > UNKNOWN and hyphenation[gap] != hyphenation[gap + 1]
        for stop in range(gap + 1, gap + 2 + is_movable):
            # An edit changes only the parts between the breaks on its two sides.
            end = stop
            while not hyphenation[end]:
                end += 1
            # `edit_count` is how many edits of this kind the other hyphenation has. Only one leads here.
            if stop > gap + 1:
                other_score, edit_count = score_with_break(start, gap + 1, end), 2 * break_count
            else:
                other_score = part_scores[classify_part(units, start, end, first, last)]
                edit_count = unbroken_count + 1 if hyphenation[gap] else break_count + 1
            gain = (other_score - score_with_break(start, gap, end)) * (1 if hyphenation[gap] else -1)
            error_odds += float(np.float32(np.exp(min(gain, 2 * MAX_SCORE)))) / edit_count
            if gain > best_gain:
                best_gain, best_start, best_stop = gain, gap, stop
    return error_odds, best_start, best_stop
