"""Knowledge distillation: fitting patterns to the output of a more accurate model.

The tagger hyphenates far more words than the list has, and the patterns are selected to minimise the expected
errors on all of them. A recipe's JSON calls this `teaching`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.corpus import Corpus, encode
from patterns.engine.gaps import build_broken_gaps
from patterns.engine.opinion.model import NO_PRIORS, Priors, train_tagger
from patterns.engine.recipe import PROFILES, DistillationConfig, Recipe
from patterns.engine.score import LevelMetrics, Score, Training
from patterns.engine.train import ProgressCallback, train
from patterns.engine.tuning.balancing import (
    build_profile_balancer,
    build_rate_balancer,
    select_calibration_lines,
)
from patterns.engine.tuning.distillation_set import build_distillation_set
from patterns.engine.tuning.fitting import SWEEP_STEP_COUNT, PatternFitter

MAX_AUGMENTATION_RATIO = 16  # Added letters per real letter, in a scaled recipe.
MAX_BALANCED_COST = 4.0
MIN_BALANCED_WORD_COUNT = 5000
PREPARATION_STEP_COUNT = SWEEP_STEP_COUNT // 2  # Progress steps before the sweeps.


def train_recipe(
    recipe: Recipe,
    corpus: Corpus,
    left: int = 2,
    right: int = 2,
    base: Sequence[str] = (),
    vocabulary: Corpus | None = None,
    on_progress: ProgressCallback | None = None,
    priors: Priors = NO_PRIORS,
) -> Training:
    """Train patterns on `corpus` with `recipe`, on top of `base`. The result is deterministic.

    Only distillation uses `vocabulary` and `priors`, and it ignores the breaks in `vocabulary`.
    `on_progress(completed, total)` may raise to cancel.
    """
    if not recipe.teaching:
        return train(corpus, recipe.profile, left, right, base, on_progress)
    return distil_recipe(recipe, corpus, (left, right), base, vocabulary, on_progress, priors)


def distil_recipe(
    recipe: Recipe,
    corpus: Corpus,
    minimums: tuple[int, int],
    base: Sequence[str],
    vocabulary: Corpus | None,
    on_progress: ProgressCallback | None,
    priors: Priors,
    previous: Training | None = None,
) -> Training:
    """Do what `train_recipe` does, for a `recipe` that distils.

    With a `previous` training by the same recipe, its patterns are revised, and `base` must be empty.
    """
    distillation, (left, right) = recipe.teaching, minimums
    assert distillation

    def report_progress(step: int) -> None:
        if on_progress:
            on_progress(step, PREPARATION_STEP_COUNT + SWEEP_STEP_COUNT)

    report_progress(0)
    corpora, letter_count = [corpus], distillation.letters
    if distillation.scaled:
        corpora += filter(None, [vocabulary])
        letter_count = min(
            letter_count, MAX_AUGMENTATION_RATIO * sum(len(words.letters) for words in corpora)
        )
    profile_patterns = [train(words, recipe.profile, left, right).patterns for words in corpora]
    max_count = recipe.compute_pattern_limit(max(map(len, profile_patterns)), len(base))
    calibration_mask = select_calibration_lines(corpus) if distillation.max_missed_rate else None
    tagger_corpus = corpus if calibration_mask is None else corpus.weighted(~calibration_mask)
    tagger = train_tagger(tagger_corpus, vocabulary, left, right, priors, recipe.seed)
    report_progress(PREPARATION_STEP_COUNT // 3)
    examples = build_distillation_set(
        corpus, vocabulary, tagger, letter_count, minimums, recipe.seed, distillation.method, calibration_mask
    )
    fitter = PatternFitter(
        examples,
        max_count,
        (previous and previous.bad_cost) or distillation.bad_cost,
        lambda step: report_progress(PREPARATION_STEP_COUNT + step),
    )
    if distillation.max_missed_rate:
        fitter.balancer = build_rate_balancer(examples, distillation.max_missed_rate)
        fitter.learns_calibration = True
    elif distillation.balanced:
        # The profile misses too many breaks to be a target, if the list is short or unlike the vocabulary.
        can_raise_cost = not vocabulary and corpus.line_count >= MIN_BALANCED_WORD_COUNT
        max_cost = max(distillation.bad_cost, MAX_BALANCED_COST * can_raise_cost)
        fitter.balancer = build_profile_balancer(examples, profile_patterns[0], max_cost)
    base_table = notation.parse_patterns(base)
    added_table = (
        fitter.revise_patterns(notation.parse_patterns(previous.patterns))
        if previous
        else fitter.fit(distillation, base_table)
    )
    report_progress(PREPARATION_STEP_COUNT + SWEEP_STEP_COUNT)
    return score_levels(build_training(base_table, added_table, fitter.bad_cost), corpus, left, right)


def build_training(
    base: notation.PatternArrays, added: notation.PatternArrays, bad_cost: float | None
) -> Training:
    """Return the training that has `base` and the `added` patterns, with `bad_cost` and with no scores."""
    table = notation.merge_tables([base, added])[0]
    level_metrics = tuple(
        LevelMetrics(level, int(np.count_nonzero(added.digits == level)), Score())
        for level in range(1, int(table.digits.max(initial=1)) + 1)
    )
    return Training(notation.format_patterns(table), level_metrics, bad_cost)


def score_levels(training: Training, corpus: Corpus, left: int, right: int) -> Training:
    """Return `training` with each level's score computed on `corpus`."""
    table, levels = notation.parse_patterns(training.patterns), []
    for metrics in training.levels:
        automaton = Automaton(table._replace(digits=table.digits * (table.digits <= metrics.level)))
        levels.append(
            replace(
                metrics,
                score=build_broken_gaps(
                    corpus, left, right, automaton.find_corpus_breaks(corpus)
                ).compute_score(),
            )
        )
    return replace(training, levels=tuple(levels))


def warm_up() -> None:
    """Compile or load the distillation kernels."""
    train_recipe(
        Recipe(PROFILES["correctopt"], DistillationConfig(100, 1.0, 1.0)), encode("ba-na-na\nba-nal\n")
    )
