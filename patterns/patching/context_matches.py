"""The words that a new pattern would change, and the probability that each is currently wrong.

An *error site* is a wrong gap of a corrected word, or the gaps of a break that moves by one or two letters.
A *window* is the site with some letters on each side, including the dots. A *match* is the corresponding
position in any word that shares a window with the site.

    corrected    . s u b l i n h a r .      su-blinhar becomes sub-linhar
    site              ^ ^
    match        . s u b l i m e .          shares 3 letters on the left, and 2 on the right
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import LISTED, WEIGHT_SHIFT, Corpus
from patterns.engine.gaps import OUTCOME_MASK, build_broken_gaps
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array
from patterns.patching.evidence import VocabularyEvidence

MAX_CONTEXT_LENGTH = 8  # Letters on each side of a window. It must stay below the corpus's padding.
# Letters on the left and on the right. It is selected when no other word gives evidence.
DEFAULT_WINDOW = 4, 3
ERRORS_PER_WORD = 1 / 3  # The typical rate of published patterns on a real list.

# A logistic regression on `ContextMatches.compute_features`, fitted by benchmarks/fit_context_weights.py.
FEATURE_WEIGHTS = {
    "constant": -0.77,
    "letters on the left": 0.86,
    "letters on the right": 1.2,
    "same ending": 0.51,
    "same digits": 0.64,
    "adds a break": 0.88,
    "moves a break": 0.52,
    "same breaks beside": 0.23,
    "leaves one letter": -1.01,
    "corrections for": 0.57,
}
# Where the pattern checker has judged a gap: a constant, and the weights of that regression's log-odds and of
# the checker's.
JUDGED_WEIGHTS = 1.0, 0.5, 0.7

_TOP_LEVEL_BY_BITS = np.array([bits.bit_length() for bits in range(1 << 11)], np.uint8)


class GapTable:
    """The three `corpora`, concatenated: the corrected words, the protected words and the vocabulary.

    Arrays have one item per gap.
    """

    def __init__(
        self, hyphenator: Hyphenator, corpora: Sequence[Corpus], evidence: VocabularyEvidence
    ) -> None:
        self.alphabet = np.concatenate(
            [corpora[0].alphabet[:1], np.unique(np.concatenate([corpus.alphabet[1:] for corpus in corpora]))]
        )
        self.letters = np.concatenate([self._remap_letters(corpus) for corpus in corpora])
        self.digits = np.concatenate([hyphenator.find_digits(corpus) for corpus in corpora])
        self.levels = _TOP_LEVEL_BY_BITS[self.digits]
        # Whether a break is permitted at the gap.
        self.breakable_mask = np.concatenate(
            [_compute_gap_states(_clear_marks(corpus), hyphenator) > OUTCOME_MASK for corpus in corpora]
        )
        states = np.concatenate([_compute_gap_states(corpus, hyphenator) for corpus in corpora[:2]])
        self.verified_mask, self.listed_mask = np.zeros((2, len(self.letters)), bool)
        self.verified_mask[: len(states)] = states > OUTCOME_MASK
        self.listed_mask[: len(states)] = states & LISTED
        self.probabilities, self.frequencies = (np.pad(values, (len(states), 0)) for values in evidence)
        self.word_count = sum(corpus.line_count for corpus in corpora)
        site_count = 1 + np.count_nonzero(np.diff(self.find_wrong_gaps(slice(0, len(states)))) > 1)
        # The estimated number of error sites in all the words, per known site.
        self.errors_per_site = ERRORS_PER_WORD * self.word_count / site_count
        self._gaps_by_pair: dict[tuple[int, int], Array] = {}
        self._order = np.argsort(self.letters, kind="stable").astype(np.int32)
        self._letter_starts = np.concatenate(
            [[0], np.bincount(self.letters, minlength=len(self.alphabet)).cumsum()]
        )

    def get_break_mask(self, gaps: Array | slice) -> Array:
        """Return whether the current levels put a break at each of `gaps`."""
        return self.breakable_mask[gaps] & (self.levels[gaps] % 2 == 1)  # type: ignore[no-any-return]

    def find_wrong_gaps(self, gaps: slice) -> Array:
        """Return the verified gaps within `gaps` where the current levels disagree with the list."""
        return np.flatnonzero(
            self.verified_mask[gaps] & (self.get_break_mask(gaps) != self.listed_mask[gaps])
        ) + int(gaps.start)

    def find_word(self, gap: int) -> slice:
        """Return the positions of the word that has `gap`."""
        edges = self._order[: self._letter_starts[EDGE + 1]]
        index = edges.searchsorted(np.int32(gap))
        return slice(int(edges[index - 1]) + 1, int(edges[index]))

    def get_spelling(self, start: int, end: int) -> str:
        """Return the letters from position `start` up to `end`."""
        return "".join(map(chr, self.alphabet[self.letters[start:end]]))

    def find_similar_gaps(self, gap: int) -> Array:
        """Return the gaps that lie between the same two letters as `gap`."""
        pair = before, after = int(self.letters[gap - 1]), int(self.letters[gap])
        if pair not in self._gaps_by_pair:
            gaps = self._order[self._letter_starts[after] : self._letter_starts[after + 1]]
            self._gaps_by_pair[pair] = gaps[self.letters[gaps - 1] == before]
        return self._gaps_by_pair[pair]

    def _remap_letters(self, corpus: Corpus) -> Array:
        letter_ids = np.searchsorted(self.alphabet[1:], corpus.alphabet) + 1
        letter_ids[EDGE] = EDGE
        return letter_ids.astype(np.min_scalar_type(len(self.alphabet))).take(corpus.letters)


def _clear_marks(corpus: Corpus) -> Corpus:
    """Return `corpus` with no breaks, weights or margins, so that every gap is known."""
    no_weights = np.empty(0, np.int64)
    marks = np.where(corpus.letters == EDGE, np.uint8(0), np.uint8(1 << WEIGHT_SHIFT))
    margins = corpus.left_margins[:0]
    return replace(corpus, marks=marks, weights=no_weights, left_margins=margins, right_margins=margins)


def _compute_gap_states(corpus: Corpus, hyphenator: Hyphenator) -> Array:
    return build_broken_gaps(corpus, hyphenator.left, hyphenator.right, np.zeros(1, np.uint8)).states


class ErrorSite(NamedTuple):
    """A wrong gap of a corrected word, or the gaps of a break that moves by one or two letters."""

    gap: int
    # For `gap` and up to two more gaps: the lowest digits that override the levels, or 0 for no change.
    digits: tuple[int, ...]
    word: slice


class ContextMatches:
    """The matches of one error site. Arrays have one item per match.

    A result per window is a matrix indexed by `[left_length, right_length]`.
    """

    def __init__(self, gap_table: GapTable, site: ErrorSite) -> None:
        self.gap_table, self.site = gap_table, site
        self.last_gap = last_gap = site.gap + len(site.digits) - 1
        self.max_left_length = min(MAX_CONTEXT_LENGTH, site.gap - site.word.start + 1)
        self.max_right_length = min(MAX_CONTEXT_LENGTH, site.word.stop - last_gap + 1)
        gaps = gap_table.find_similar_gaps(site.gap)
        for offset in range(1, len(site.digits)):
            gaps = gaps[gap_table.letters[gaps + offset] == gap_table.letters[site.gap + offset]]
        self.gaps = gaps
        self.left_lengths = self._count_shared_letters(range(-1, -self.max_left_length - 1, -1))
        self.right_lengths = self._count_shared_letters(
            range(last_gap - site.gap, last_gap - site.gap + self.max_right_length)
        )
        self._window_indices = (
            self.left_lengths.astype(np.intp) * (MAX_CONTEXT_LENGTH + 1) + self.right_lengths
        )

        self.changed_mask, self.conflict_mask, self.verified_mask = np.zeros((3, len(gaps)), bool)
        self.adds_break_mask = np.zeros(len(gaps), bool)
        # The checker's probability for the least likely of a match's changes; 0 if it has not judged them.
        self.checker_probabilities = np.ones(len(gaps))
        for offset, digit in enumerate(site.digits):
            positions = gaps + offset
            levels, breakable_mask, verified_mask = (
                gap_table.levels[positions],
                gap_table.breakable_mask[positions],
                gap_table.verified_mask[positions],
            )
            is_changed = breakable_mask & (levels < digit) & (levels % 2 != digit % 2)
            self.changed_mask |= is_changed
            self.adds_break_mask |= is_changed & bool(digit % 2)
            probabilities = gap_table.probabilities[positions]
            probabilities = probabilities if digit % 2 else (1 - probabilities) * (probabilities > 0)
            np.minimum(
                self.checker_probabilities, probabilities, out=self.checker_probabilities, where=is_changed
            )
            self.conflict_mask |= (
                verified_mask & (levels < digit) & (gap_table.listed_mask[positions] != digit % 2)
            )
            self.verified_mask |= verified_mask
        self.support_mask = self._deduplicate_families(
            self.changed_mask & self.verified_mask & ~self.conflict_mask
        )

    def sum_by_window(self, values: Array, rows: Array | slice = slice(None)) -> Array:
        """Return, for each window, the sum of `values` over the matches in `rows` that contain it."""
        sums = np.bincount(self._window_indices[rows], values, (MAX_CONTEXT_LENGTH + 1) ** 2).reshape(
            MAX_CONTEXT_LENGTH + 1, MAX_CONTEXT_LENGTH + 1
        )
        return sums[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1]

    def predict_fix_probabilities(self, rows: Array) -> Array:
        """Return the probability that the change fixes each of the changed matches in `rows`."""
        features, checker_probabilities = self.compute_features(rows), self.checker_probabilities[rows]
        scores = sum(weight * np.asarray(features[name], float) for name, weight in FEATURE_WEIGHTS.items())
        constant, own_weight, checker_weight = JUDGED_WEIGHTS
        checker_scores = np.log((checker_probabilities + 1e-9) / (1 - checker_probabilities + 1e-9))
        judged_scores = constant + own_weight * scores + checker_weight * checker_scores
        odds = np.exp(np.where(checker_probabilities > 0, judged_scores, scores))
        return np.asarray(odds / (1 + odds))

    def compute_features(self, rows: Array) -> dict[str, Array | float]:
        """Return the regression features of the matches in `rows`, with the keys of FEATURE_WEIGHTS."""
        gap_table, (gap, digits, word) = self.gap_table, self.site
        gaps, left_lengths, right_lengths = self.gaps[rows], self.left_lengths[rows], self.right_lengths[rows]
        break_before, break_after = (
            gap_table.get_break_mask(gaps - 1),
            gap_table.get_break_mask(gaps + len(digits)),
        )
        site_break_before, site_break_after = (
            gap_table.listed_mask[gap - 1],
            gap_table.listed_mask[self.last_gap + 1],
        )
        # Corrections in a small group of words are stronger evidence than those in a large group.
        expected_site_count = np.count_nonzero(self.changed_mask) / gap_table.errors_per_site
        # A site in an unreviewed word has the support of the correction that it is related to.
        support_count = np.count_nonzero(self.support_mask) or 1
        return {
            "constant": np.ones(len(gaps)),
            "letters on the left": np.log(left_lengths, dtype=float),
            "letters on the right": np.log(right_lengths, dtype=float),
            "same ending": right_lengths == word.stop - self.last_gap + 1,
            "same digits": (gap_table.digits[gaps] == gap_table.digits[gap])
            & (gap_table.digits[gaps + len(digits) - 1] == gap_table.digits[self.last_gap]),
            "adds a break": len(digits) == 1 and digits[0] % 2,
            "moves a break": len(digits) > 1,
            "same breaks beside": (break_before == site_break_before) & (break_after == site_break_after),
            "leaves one letter": (break_before & ~site_break_before & digits[0] % 2)
            | (break_after & ~site_break_after & digits[-1] % 2),
            "corrections for": np.log(support_count / (1 + expected_site_count)),
        }

    def _deduplicate_families(self, mask: Array) -> Array:
        """Return `mask` reduced to one match per family, so that the forms of a word count once."""
        rows, (left_length, right_length) = np.flatnonzero(mask), DEFAULT_WINDOW
        # The match with the longest shared context represents its family.
        rows = rows[np.argsort(-self._window_indices[rows], kind="stable")]
        contexts = []
        for offsets in -1 - np.arange(left_length), np.arange(right_length + len(self.site.digits) - 1):
            letters = self.gap_table.letters[self.gaps[rows, None] + offsets]
            contexts.append(letters * np.logical_and.accumulate(letters != EDGE, axis=1))
        selected_mask = np.zeros(len(mask), bool)
        selected_mask[rows[np.unique(np.hstack(contexts), axis=0, return_index=True)[1]]] = True
        return selected_mask

    def _count_shared_letters(self, offsets: range) -> Array:
        """Return how many letters at `offsets` each match shares with the site, until one differs."""
        letters, counts = self.gap_table.letters, np.zeros(len(self.gaps), np.uint8)
        rows = np.arange(len(self.gaps))
        for offset in offsets:
            rows = rows[letters[self.gaps[rows] + offset] == letters[self.site.gap + offset]]
            counts[rows] += 1
        return counts
