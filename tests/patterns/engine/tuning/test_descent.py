"""The descent, compared with applying the patterns and trying every digit change by brute force."""

import numpy as np
import pytest

from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.opinion.words import UNKNOWN, build_word_arrays
from patterns.engine.tuning.descent import PatternOptimiser, SweepParams, compute_top_levels
from tests.patterns.engine.opinion.synthetic_language import build_corpus
from tests.patterns.engine.word_lists import generate_words

DIGIT_COST, MAX_PATTERN_LENGTH = 60.0, 3


def test_top_levels_are_the_highest_digit_on_each_gap():
    corpus = build_corpus(["banana"])
    levels = compute_top_levels(corpus, notation.parse_patterns(["1n", "a2na.", "5a", "b4a"]))
    assert list(levels[corpus.word_starts[0] :][:6]) == [0, 5, 1, 5, 2, 5]


@pytest.mark.slow
@pytest.mark.parametrize("base", [(), ("1a", "b2a", "3c.")])
@pytest.mark.parametrize("seed", range(3))
def test_no_digit_change_improves_the_objective(seed, base):
    corpus = build_corpus(generate_words(seed, 150, "abc"))
    marks = build_word_arrays(corpus, 1, 1).labels
    values = np.where(marks > UNKNOWN, marks * 70 - 40, 0)
    optimiser = PatternOptimiser(corpus, values, notation.parse_patterns(base), MAX_PATTERN_LENGTH)
    for length in [*range(1, MAX_PATTERN_LENGTH + 1)] * 8:
        optimiser.sweep(SweepParams(DIGIT_COST, DIGIT_COST, 1.0, 5), length)
    table = optimiser.build_table()

    def compute_objective(digits):
        merged = notation.merge_tables([notation.parse_patterns(base), table._replace(digits=digits)])[0]
        return values @ Automaton(merged).find_corpus_breaks(corpus) - DIGIT_COST * np.count_nonzero(digits)

    assert optimiser.pattern_count == len(table.letters) > 0
    best_objective = compute_objective(table.digits)
    assert best_objective > compute_objective(table.digits * 0)
    for index in zip(*np.nonzero(table.digits), strict=True):
        for level in range(6):
            changed = table.digits.copy()
            changed[index] = level
            assert compute_objective(changed) <= best_objective
