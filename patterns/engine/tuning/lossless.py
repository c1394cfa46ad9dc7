"""Patterns and exceptions that reproduce a list exactly."""

from collections.abc import Sequence

import numpy as np

from patterns.engine import notation
from patterns.engine.corpus import LISTED, Corpus
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array, to_text
from patterns.engine.opinion.words import BREAK, NO_BREAK, build_word_arrays
from patterns.engine.patch_result import PatchResult
from patterns.engine.tuning.descent import MAX_TRAINED_LEVEL, MAX_VALUE, PatternOptimiser, SweepParams
from wordlists.core.text.spelling import insert_breaks

MAX_PATTERN_LENGTH = 12
SWEEP_PENALTIES = (8, 1.5, 0.5, 0.5)  # In corrected gaps. The most useful patterns are selected first.
PROHIBITIVE_REGRESSION_WEIGHT = 1e12


def make_lossless(corpus: Corpus, patterns: Sequence[str], left: int = 2, right: int = 2) -> PatchResult:
    """Extend `patterns`, and add exceptions, until every known gap of `corpus` is reproduced.

    The added patterns have levels up to 7 and make no correct gap wrong. Words that are still wrong become
    exceptions. If two lines disagree on a word, only one can be reproduced.
    """
    words = build_word_arrays(corpus, left, right)
    values = ((words.labels == BREAK).astype(np.int16) - (words.labels == NO_BREAK)) * MAX_VALUE
    penalties = [penalty * MAX_VALUE for penalty in SWEEP_PENALTIES]
    extended_patterns = extend_patterns(
        corpus, values, patterns, penalties, PROHIBITIVE_REGRESSION_WEIGHT, MAX_PATTERN_LENGTH
    )
    errors = Hyphenator(extended_patterns, (), left, right).disagreements(corpus)
    exceptions = {}
    for word_index in np.searchsorted(words.starts, corpus.line_starts[errors.lines] + errors.offsets) - 1:
        cells = slice(words.starts[word_index] + 1, words.starts[word_index + 1])
        letters, breaks = words.letters[cells], np.flatnonzero(corpus.marks[cells] & LISTED)
        exceptions[to_text(letters)] = insert_breaks(to_text(letters), breaks.tolist())
    return PatchResult(extended_patterns, tuple(exceptions[spelling] for spelling in sorted(exceptions)))


def extend_patterns(
    corpus: Corpus,
    values: Array,
    patterns: Sequence[str],
    penalties: Sequence[float],
    regression_weight: float,
    max_length: int,
    max_count: int | None = None,
) -> tuple[str, ...]:
    """Return `patterns` merged with new patterns of up to `max_length` letters that fix gaps of `corpus`.

    values: int16[positions], the gain of a break at each gap, which is negative where a break is wrong
    penalties: the cost of a pattern in each sweep, in the unit of `values`
    regression_weight: as in `SweepParams`
    max_count: the maximum number of new patterns, or None
    """
    base = notation.parse_patterns(patterns)
    optimiser = PatternOptimiser(corpus, values, base, max_length)
    for penalty in penalties:
        params = SweepParams(penalty, penalty / 2, regression_weight, MAX_TRAINED_LEVEL)
        for length in range(1, max_length + 1):
            optimiser.sweep(params, length)
    return notation.format_patterns(notation.merge_tables([base, optimiser.build_table(max_count)])[0])
