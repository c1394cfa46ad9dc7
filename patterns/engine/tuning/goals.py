"""The goals of a tuning: how each ranks trials, and which settings it tries next."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hyphsite.errors import InputError
from patterns.engine.recipe import GOALS, MAX_BAD_COST, MIN_BAD_COST, Recipe
from patterns.engine.score import BETA, Score
from patterns.engine.tuning.balancing import compute_missed_limit
from patterns.engine.tuning.trials import Trial

DEFAULT_MAX_SIZE = 2.9  # As a multiple of the reference's pattern count.
# Multiplies the few, noisy bad breaks of a trial with fewer added letters, which rarely is really better.
PILOT_ERROR_FACTOR = 1.15
# Of the cost that the F-score's derivative gives. With all of it, distillation gives up too many breaks.
F_SCORE_COST_FACTOR = 0.8


@dataclass(frozen=True)
class Goal:
    """What a tuning optimises. The constructor raises InputError for an invalid combination.

    "accurate" minimises bad breaks, and misses at most the share `max_missed_rate` of the breaks, or by
    default no more than the reference. "smallest" minimises the pattern count, without more errors of either
    kind than the reference. "f-score" maximises F(1/7).
    """

    name: str = "accurate"
    max_missed_rate: float | None = None
    max_patterns: int | None = None
    # What `max_patterns` limits. It may include the patterns that an export adds.
    count_patterns: Callable[[tuple[str, ...]], int] = len
    baselines: tuple[Recipe, ...] = ()  # Recipes to improve on, which are always tried.

    def __post_init__(self) -> None:
        if self.name not in GOALS:
            raise InputError(f"The goal must be one of {', '.join(GOALS)}, not {self.name!r}.")
        if self.max_patterns is not None and self.max_patterns < 1:
            raise InputError("The number of patterns must be above zero.")
        if self.max_missed_rate is None:
            return
        if not 0 < self.max_missed_rate < 1:
            raise InputError(
                f"The missed rate must be between 0 and 1 (0.05 is 5%), not {self.max_missed_rate}."
            )
        if self.name != "accurate":
            raise InputError(f"A limit on missed breaks cannot be combined with the goal {self.name}.")

    @property
    def needs_cost_search(self) -> bool:
        """Whether the cost from a pilot trial may be wrong for more new words, with no way to adjust it."""
        return not self.max_missed_rate and self.name != "f-score"

    def allows_missed_breaks(self, score: Score) -> bool:
        """Return whether `score` is within `max_missed_rate`, if there is one."""
        return score.missed <= (self.max_missed_rate or 1) * (score.good + score.missed)

    def compute_recipe_limit(self, patterns: tuple[str, ...]) -> int | None:
        """Return `max_patterns` less what `count_patterns` may add to a set like `patterns`, at least 1."""
        if not self.max_patterns:
            return None
        sample = patterns[:: len(patterns) // self.max_patterns + 1]
        added_count = self.count_patterns(sample) - len(sample)
        # The margin of three standard errors makes a second training unlikely.
        return max(self.max_patterns - added_count - math.ceil(3 * math.sqrt(added_count)), 1)

    def get_initial_settings(self) -> tuple[float, float]:
        """Return the bad-break cost and the size of the first distilled trial."""
        if self.name == "smallest":
            return 1.2, 0.5
        return 25.0 if self.name == "f-score" else 10.0 if self.max_missed_rate else 1.8, math.inf

    def rank_trials(self, trials: Sequence[Trial], reference: Trial) -> list[Trial]:
        """Return `trials` sorted, best first. Of the two scores, only `search_score` is read."""
        max_letter_count = max((trial.letter_count for trial in trials), default=0)

        def compute_sort_key(trial: Trial) -> tuple[float, ...]:
            bad, missed = self._compute_error_ratios(trial, reference)
            factor = PILOT_ERROR_FACTOR if 0 < trial.letter_count < max_letter_count else 1
            if self.name == "f-score":
                return (1 - trial.search_score.f_score) * factor, trial.patterns
            if self.name == "accurate" and missed <= 1:
                return 0, bad * factor, missed, trial.patterns
            if self.name == "smallest" and max(bad, missed) <= 1:
                return max(bad, missed) > _compute_significance_ratio(reference), trial.patterns
            return 2, missed if self.max_missed_rate else bad + missed

        return sorted(trials, key=compute_sort_key)

    def has_converged(self, trial: Trial, reference: Trial) -> bool:
        """Return whether the distilled `trial` is so near the goal that other settings would not help."""
        assert trial.recipe.teaching
        bad, missed = self._compute_error_ratios(trial, reference)
        if self.name == "f-score":
            return 0.8 < trial.recipe.teaching.bad_cost / _compute_f_score_cost(trial.search_score) < 1.25
        if self.name == "accurate":
            return 0.975 <= missed <= 1
        target_ratio = _compute_significance_ratio(reference)
        return 0.95 * target_ratio <= min(bad, missed) <= max(bad, missed) <= target_ratio

    def propose_settings(self, trial: Trial, reference: Trial) -> tuple[float, float]:
        """Return the bad-break cost and the size that should bring the distilled `trial` nearer to the goal.

        Bad breaks fall and missed ones rise roughly as the square root of the cost, and both fall as the cube
        root of a small size.
        """
        assert trial.recipe.teaching
        bad_cost, size = trial.recipe.teaching.bad_cost, math.inf
        bad, missed = self._compute_error_ratios(trial, reference)
        if self.name == "f-score":
            bad_cost = _compute_f_score_cost(trial.search_score)
        elif self.name == "accurate":
            bad_cost *= _clamp((0.985 / missed) ** 1.7, 1 / 5, 5)
        else:
            bad_cost *= _clamp(bad / missed, 1 / 2, 2)
            error_ratio = math.sqrt(bad * missed) / (0.97 * _compute_significance_ratio(reference))
            size = min(trial.recipe.teaching.size, trial.patterns / max(reference.patterns, 1))
            size = round(_clamp(size * _clamp(error_ratio**3, 1 / 3, 2), 0.01, DEFAULT_MAX_SIZE), 3)
        return round(_clamp(bad_cost, MIN_BAD_COST, MAX_BAD_COST), 2), size

    def _compute_error_ratios(self, trial: Trial, reference: Trial) -> tuple[float, float]:
        """Return the ratios of the bad breaks of `trial` to `reference`, and its missed ones to the limit."""
        score, missed_limit = trial.search_score, float(reference.search_score.missed)
        if self.max_missed_rate:
            missed_limit = compute_missed_limit(self.max_missed_rate, score.good + score.missed)
        return (score.bad + 1) / (reference.search_score.bad + 1), (score.missed + 1) / (missed_limit + 1)


DEFAULT_GOAL = Goal()


def _compute_significance_ratio(reference: Trial) -> float:
    """Return the error ratio below which a trial is significantly better than `reference`."""
    return 1 - min(2 / math.sqrt(min(reference.search_score.bad, reference.search_score.missed) + 1), 0.12)


def _compute_f_score_cost(score: Score) -> float:
    """Return how many missed breaks lower the F-score as much as one bad break does, near `score`."""
    cost = (score.good + 1) / (score.bad + BETA**2 * (score.good + score.missed + 1))
    return F_SCORE_COST_FACTOR * cost


def _clamp(value: float, minimum: float, maximum: float) -> float:
    return min(max(value, minimum), maximum)
