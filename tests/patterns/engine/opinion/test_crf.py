"""The conditional random field's sums, compared with an enumeration of all hyphenations."""

from itertools import pairwise, product

import numpy as np
import pytest

from patterns.engine.corpus import encode
from patterns.engine.opinion.batches import COLUMN_PADDING, allocate_batch, fill_batch
from patterns.engine.opinion.crf import (
    INITIAL_PART_SCORES,
    PROBABILITY,
    SCORE,
    classify_part,
    run_forward_backward,
    score_edits,
)
from patterns.engine.opinion.language import build_language_tables
from patterns.engine.opinion.words import UNKNOWN, build_word_arrays
from patterns.engine.recipe import LetterClasses

WORD = "strnaulit"
SPAN = START, END = COLUMN_PADDING + 1, COLUMN_PADDING + 1 + len(WORD)
INNER_GAPS = range(START + 1, END)


@pytest.fixture(scope="module")
def units():
    words = build_word_arrays(encode(WORD), 1, 1)
    batch = allocate_batch(words)
    fill_batch(
        build_language_tables(LetterClasses("aiu", "r"), words).letter_table, words, np.arange(1), batch
    )
    assert tuple(batch.bounds[0]) == SPAN
    return batch.units


def generate_scores(rng):
    gaps = np.zeros((6, END + 1))
    gaps[SCORE] = rng.normal(0, 2, END + 1)
    return gaps, rng.normal(0, 1, len(INITIAL_PART_SCORES))


def score_hyphenation(units, gaps, part_scores, hyphenation):
    breaks = [gap for gap in INNER_GAPS if hyphenation[gap]]
    parts = (classify_part(units, start, end, *SPAN) for start, end in pairwise([START, *breaks, END]))
    return gaps[SCORE, breaks].sum() + sum(part_scores[kind] for kind in parts)


@pytest.mark.parametrize("seed", range(5))
def test_probabilities_are_sums_over_the_hyphenations_consistent_with_the_marks(units, seed):
    rng = np.random.default_rng(seed)
    (gaps, part_scores), marks = generate_scores(rng), rng.choice([UNKNOWN, UNKNOWN, 0, 1], END + 1)
    candidates = (
        np.array([*[0] * INNER_GAPS.start, *bits, 0]) for bits in product((0, 1), repeat=len(INNER_GAPS))
    )
    hyphenations = [
        candidate for candidate in candidates if ((marks == candidate) | (marks == UNKNOWN))[INNER_GAPS].all()
    ]
    weights = np.exp(
        [score_hyphenation(units, gaps, part_scores, hyphenation) for hyphenation in hyphenations]
    )
    run_forward_backward(units, marks.astype(np.int8), SPAN, np.exp(part_scores), gaps, np.zeros(0))
    assert gaps[PROBABILITY, INNER_GAPS] == pytest.approx(
        np.average(hyphenations, 0, weights)[INNER_GAPS], abs=1e-6
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_best_edit_is_the_likeliest_single_break_edit(units, seed):
    rng = np.random.default_rng(seed)
    (gaps, part_scores), hyphenation = generate_scores(rng), rng.random(END + 1) < 0.4
    edits = [(0, 0), *((gap, gap + 1) for gap in INNER_GAPS)]
    edits += [(gap, gap + 2) for gap in INNER_GAPS[:-1] if hyphenation[gap] != hyphenation[gap + 1]]
    flipped = {edit: hyphenation ^ np.isin(range(END + 1), range(*edit)) for edit in edits}
    best = max(edits, key=lambda edit: score_hyphenation(units, gaps, part_scores, flipped[edit]))
    assert score_edits(units, hyphenation.astype(np.int8), SPAN, part_scores, gaps, hyphenation)[1:] == best
