"""Training patterns with the same result as patgen, and cross-validating a profile."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hyphsite.errors import InputError
from hyphsite.threads import map_to_list
from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import HYPHEN, Corpus
from patterns.engine.gaps import BAD, BROKEN, MISSED, Gaps, build_broken_gaps, build_unbroken_gaps
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array
from patterns.engine.passes import PassResult, run_level
from patterns.engine.recipe import MAX_LEVEL, Profile, build_profile
from patterns.engine.score import LevelMetrics, Score, Training
from patterns.engine.sorting import IDENTICAL, sort_positions

ProgressCallback = Callable[[int, int], None]


def train(
    corpus: Corpus,
    profile: Profile,
    left: int = 2,
    right: int = 2,
    base: Sequence[str] = (),
    on_progress: ProgressCallback | None = None,
) -> Training:
    """Train the levels of `profile` on `corpus`, numbered upwards from the highest digit in `base`.

    `on_progress(finished_count, level_count)` is called at the start and after each level; it may raise to
    cancel. Raises InputError if `profile` or the minimums are invalid, or if a level would exceed MAX_LEVEL.
    """
    return _train_with_gaps(corpus, profile, left, right, base, on_progress)[0]


def _train_with_gaps(
    corpus: Corpus,
    profile: Profile,
    left: int,
    right: int,
    base: Sequence[str],
    on_progress: ProgressCallback | None,
) -> tuple[Training, Gaps]:
    """Do what `train` does, and also return the final state of all gaps, including those of weight 0."""
    profile = build_profile(profile)
    report_progress = on_progress or (lambda finished_count, total: None)
    tables = [notation.parse_patterns(base)]
    base_level = int(tables[0].digits.max(initial=0))
    if base_level + len(profile) > MAX_LEVEL:
        raise InputError(
            f"The base patterns reach level {base_level}, which leaves room for "
            f"{MAX_LEVEL - base_level} more, but the profile has {len(profile)}."
        )
    report_progress(0, len(profile))
    gaps = build_unbroken_gaps(corpus, left, right)
    if base_level:
        np.bitwise_or(gaps.states, Automaton(tables[0]).find_corpus_breaks(corpus), out=gaps.states)
    index = corpus.get_index(max(level.longest for level in profile))
    score = gaps.compute_score()
    level_metrics = []
    for digit, level in enumerate(profile, base_level + 1):
        results = list(run_level(corpus.letters, index, gaps, MISSED if digit % 2 else BAD, level))
        score = sum((result.score_delta for result in results), score)
        if results:
            tables.append(_build_pattern_table(corpus, results, digit))
        level_metrics.append(LevelMetrics(digit, sum(len(result.starts) for result in results), score))
        report_progress(len(level_metrics), len(profile))
    return Training(notation.format_patterns(notation.merge_tables(tables)[0]), tuple(level_metrics)), gaps


def _build_pattern_table(corpus: Corpus, results: list[PassResult], digit: int) -> notation.PatternArrays:
    """Return the patterns of one level's `results` as a table, each with `digit`."""
    starts = np.concatenate([result.starts for result in results])
    counts = [len(result.starts) for result in results]
    lengths, digit_indices = np.repeat(
        [(result.length, result.digit_index) for result in results], counts, axis=0
    ).T
    columns = np.arange(lengths.max())
    codes = corpus.alphabet.copy()
    codes[EDGE] = notation.EDGE_CODE
    letters = codes.take(corpus.letters.take(starts[:, None] + columns))
    digits = np.zeros((len(starts), len(columns) + 1), np.uint8)
    digits[np.arange(len(starts)), digit_indices] = digit
    return notation.PatternArrays(letters * (columns < lengths[:, None]), digits)


class FoldResult(NamedTuple):
    """The result of holding out one fold."""

    training: Training  # Trained on the words of the other folds.
    score: Score  # On the words of this fold.


def assign_folds(corpus: Corpus, fold_count: int) -> Array:
    """Return the fold of each line of `corpus`.

    Of the distinct spellings in code-point order, the i-th is in fold i mod `fold_count`.
    """
    codes = np.append(corpus.alphabet[1:], HYPHEN)
    ranks = np.append(EDGE, codes.argsort().argsort() + 1).astype(np.uint16)
    letters = ranks[corpus.letters]
    starts = corpus.line_starts
    letters[corpus.word_starts[1:] - 1] = ranks[-1]
    letters[starts - 1] = EDGE
    nonempty_lines = np.flatnonzero(np.diff(starts) > 1)
    order = starts[nonempty_lines].astype(np.uint32)
    is_new = sort_positions(letters, len(ranks), order, len(letters)) != IDENTICAL
    line_folds = np.zeros(corpus.line_count, np.int64)
    line_folds[nonempty_lines] = ((is_new.cumsum() - 1) % fold_count)[order.argsort(kind="stable")]
    return line_folds


def cross_validate(
    corpus: Corpus,
    profile: Profile,
    folds: int = 10,
    left: int = 2,
    right: int = 2,
    base: Sequence[str] = (),
    fold_indices: Iterable[int] | None = None,
    on_progress: ProgressCallback | None = None,
) -> list[FoldResult]:
    """Hold out each of `folds` folds in turn, or each of `fold_indices`: train on the rest, and score on it.

    A fold is held out by giving its words weight 0, so all folds share one index.
    `on_progress(finished_count, total_count)` is called from worker threads, one at a time; it may raise to
    cancel. Raises InputError if `folds` is under 2, or over the number of distinct spellings.
    """
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    line_folds = assign_folds(corpus, folds)
    if line_folds.max(initial=0) < folds - 1:
        raise InputError(f"The list has fewer different words than the {folds} folds asked for.")
    selected_folds = list(range(folds) if fold_indices is None else fold_indices)
    finished_folds: list[int] = []
    lock = threading.Lock()

    def run_fold(fold: int) -> FoldResult:
        holdout_mask = line_folds == fold
        training, gaps = _train_with_gaps(corpus.weighted(~holdout_mask), profile, left, right, base, None)
        score = build_broken_gaps(
            corpus.weighted(holdout_mask), left, right, gaps.states & BROKEN
        ).compute_score()
        with lock:
            finished_folds.append(fold)
            if on_progress:
                on_progress(len(finished_folds), len(selected_folds))
        return FoldResult(training, score)

    return map_to_list(run_fold, selected_folds)
