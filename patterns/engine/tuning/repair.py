"""Adding the few patterns that a set needs after some words have changed. No pattern is removed."""

from collections.abc import Sequence

import numpy as np

from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import Corpus
from patterns.engine.kernels import Array
from patterns.engine.opinion.words import BREAK, UNKNOWN, build_word_arrays
from patterns.engine.score import Training
from patterns.engine.tuning.distillation import build_training
from patterns.engine.tuning.distillation_set import GAP_VALUE, REAL_WORD_WEIGHT
from patterns.engine.tuning.fitting import MAX_PATTERN_LENGTH, NO_PATTERNS
from patterns.engine.tuning.lossless import extend_patterns

# In predicted gaps. In the last sweep one verified gap pays for a pattern, and one predicted gap does not.
SWEEP_PENALTIES = (6, 1.5)
REGRESSION_WEIGHT = 4.0


def repair_training(
    previous: Training,
    corpus: Corpus,
    changed_mask: Array,
    verified_mask: Array,
    minimums: tuple[int, int],
    max_count: int | None,
) -> Training:
    """Return `previous` with the patterns from `repair_patterns`, and with no scores."""
    patterns = repair_patterns(corpus, changed_mask, verified_mask, previous.patterns, minimums, max_count)
    return build_training(NO_PATTERNS, notation.parse_patterns(patterns), previous.bad_cost)


def repair_patterns(
    corpus: Corpus,
    changed_mask: Array,
    verified_mask: Array,
    patterns: Sequence[str],
    minimums: tuple[int, int],
    max_count: int | None,
) -> tuple[str, ...]:
    """Return `patterns`, extended to at most `max_count`, for the lines of `corpus` in `changed_mask`.

    Correcting any other line gains nothing, since the set was optimised with that error. Making a correct gap
    wrong is a loss in every line. A line in `verified_mask` counts more than a predicted one.
    """
    labels = build_word_arrays(corpus, *minimums).labels
    is_correct = (labels == BREAK) == (
        Automaton(notation.parse_patterns(patterns)).find_corpus_breaks(corpus) > 0
    )

    def broadcast_lines(line_mask: Array) -> Array:
        mask = np.zeros(len(labels), bool)
        mask[corpus.line_starts[0] : corpus.line_starts[-1]] = np.repeat(
            line_mask, np.diff(corpus.line_starts)
        )
        return mask

    is_counted = (labels > UNKNOWN) & (is_correct | broadcast_lines(changed_mask))
    if is_correct[is_counted].all():
        return tuple(patterns)
    values = np.where(labels == BREAK, np.int16(GAP_VALUE), np.int16(-GAP_VALUE)) * is_counted
    values[broadcast_lines(verified_mask)] *= REAL_WORD_WEIGHT
    penalties = [penalty * GAP_VALUE for penalty in SWEEP_PENALTIES]
    added_count = max_count and max(max_count - len(patterns), 0)
    return extend_patterns(
        corpus, values, patterns, penalties, REGRESSION_WEIGHT, MAX_PATTERN_LENGTH, added_count
    )
