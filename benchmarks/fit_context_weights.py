"""Fit the weights in patterns/patching/context_matches.py: `python -m benchmarks.fit_context_weights`.

None of these pattern files is among those that the benchmark patches.
"""

import json

import numpy as np

from benchmarks.corrections import get_upstream_path, sample_corrections
from patterns.engine.corpus import encode
from patterns.engine.opinion.model import Priors
from patterns.generating.lexicon import build_lexicon
from patterns.notebook import load
from patterns.patching.context_matches import FEATURE_WEIGHTS, MAX_CONTEXT_LENGTH, ContextMatches, GapTable
from patterns.patching.evidence import assess_vocabulary
from patterns.patching.pattern_search import build_site, select_corrected_words
from tests.patterns.engine.word_lists import join_lines
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Strings

LIST_BY_LANGUAGE = {
    "en-gb": "en-moby",
    "sk": "cs-ujc",
    "ru": "uk-wiktionary",
    "la": "la-liturgical",
    "la-x-classic": "la-liturgical",
    "cu": "corrected/cu-after",
}
CORRECTION_COUNTS = (1, *[5] * 6, *[50] * 2, 200)
# Matches sampled from each window, so that a few huge groups do not dominate the fit.
SAMPLES_PER_WINDOW = 25


def iter_examples(hyphenator, sample, rng):
    """Yield the features of changed matches. Then come the checker's probability, and whether the list
    confirms the change.
    """
    corrections, vocabulary = encode(join_lines(sample.corrections)), encode(join_lines(sample.words))
    corpora = corrections, encode(""), vocabulary
    spellings = Strings.from_items(map(strip_breaks, sample.words))
    priors = Priors(lexicon=build_lexicon(spellings, np.zeros(len(spellings), int)))
    gap_table = GapTable(hyphenator, corpora, assess_vocabulary(hyphenator, corpora, priors))
    listed_breaks = np.concatenate(
        [gap_table.listed_mask[: -len(vocabulary.marks)], vocabulary.marks & 2 > 0]
    )
    for word in select_corrected_words(gap_table, corrections):
        site = build_site(gap_table, gap_table.find_wrong_gaps(word), word)
        matches = ContextMatches(gap_table, site)
        safe_mask = (
            matches.sum_by_window(matches.conflict_mask)[matches.left_lengths, matches.right_lengths] == 0
        )
        self_mask = (matches.left_lengths == matches.max_left_length) & (
            matches.right_lengths == matches.max_right_length
        )
        indices = np.flatnonzero(matches.changed_mask & safe_mask & ~matches.verified_mask & ~self_mask)
        windows = (
            matches.left_lengths[indices].astype(int) * (MAX_CONTEXT_LENGTH + 1)
            + matches.right_lengths[indices]
        )
        indices = indices[rng.random(len(indices)) < SAMPLES_PER_WINDOW / np.bincount(windows)[windows]]
        features, gaps = matches.compute_features(indices), matches.gaps[indices]
        correct_mask = np.ones(len(indices), bool)
        for offset, digit in enumerate(site.digits):
            positions = gaps + offset
            correct_mask &= (
                (listed_breaks[positions] == digit % 2)
                | (digit == 0)
                | (gap_table.get_break_mask(positions) == digit % 2)
                | ~gap_table.breakable_mask[positions]
            )
        yield np.column_stack(
            [
                *np.broadcast_arrays(*(features[name] for name in FEATURE_WEIGHTS)),
                matches.checker_probabilities[indices],
                correct_mask,
            ]
        )


def fit_weights(rows, prior_precision=0.0):
    """Fit a logistic regression to `rows`, whose last column is the label, by Newton's method."""
    features, labels = rows[:, :-1], rows[:, -1]
    weights = np.zeros(features.shape[1])
    for _ in range(20):
        probabilities = 1 / (1 + np.exp(-features @ weights))
        hessian = (features.T * (probabilities * (1 - probabilities))) @ features
        gradient = features.T @ (labels - probabilities) - prior_precision * weights
        weights += np.linalg.solve(hessian + prior_precision * np.eye(len(weights)), gradient)
    return weights


def main():
    rng, rows = np.random.default_rng(1), []
    for language, name in LIST_BY_LANGUAGE.items():
        hyphenator = load(get_upstream_path(language), 2, 2)
        for seed, count in enumerate(CORRECTION_COUNTS):
            rows += iter_examples(hyphenator, sample_corrections(hyphenator, name, seed, count), rng)
    rows = np.concatenate(rows)
    weights = fit_weights(np.delete(rows, -2, axis=1))
    print(json.dumps(dict(zip(FEATURE_WEIGHTS, weights.round(2).tolist(), strict=True)), indent=4))
    rows = rows[(rows[:, -2] > 0) & (rows[:, -2] < 1)]
    checker_scores = np.log(rows[:, -2] / (1 - rows[:, -2]))
    judged_rows = np.column_stack([rows[:, 0], rows[:, :-2] @ weights, checker_scores, rows[:, -1]])
    print("JUDGED_WEIGHTS =", fit_weights(judged_rows).round(2).tolist())


if __name__ == "__main__":
    main()
