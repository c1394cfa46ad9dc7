"""The search for the best recipe within a time budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, TypeVar

from msgspec import structs

from hyphsite.errors import InputError
from patterns.engine.corpus import Corpus
from patterns.engine.opinion.model import MAX_WORD_COUNT, NO_PRIORS, Priors, compute_step_count
from patterns.engine.recipe import (
    MAX_ADDED_LETTERS,
    MAX_SIZE_FACTOR,
    PROFILES,
    DistillationConfig,
    Recipe,
)
from patterns.engine.score import Score
from patterns.engine.tuning.distillation import train_recipe, warm_up
from patterns.engine.tuning.goals import DEFAULT_GOAL, DEFAULT_MAX_SIZE, Goal
from patterns.engine.tuning.trials import REFERENCE_PROFILE, TUNED_METHOD, Trial, TuningData

SAMPLE_WORDS_PER_SECOND, MIN_SAMPLE_SIZE = 1_000, 10_000

R = TypeVar("R")

PUBLISHED_TIME_FRACTION = 0.1  # For trials of the published profiles.
PILOT_LETTERS_PER_SECOND, MAX_PILOT_TRIALS = 8_000, 3
PLANNED_FULL_TRIALS, MAX_FULL_TRIALS = 3, 6
FRONTIER_TIME_FRACTION = 0.15  # For pilot trials that show the trade-off.
# Each is a bad-break cost and a fraction of the maximum size. The first few already vary both.
FRONTIER_SETTINGS = (
    *((4.0, 1.0), (16.0, 1.0), (2.0, 0.3), (1.0, 1.0), (8.0, 0.3), (2.0, 0.1)),
    *((8.0, 1.0), (2.0, 1.0), (32.0, 1.0), (8.0, 0.1), (32.0, 0.3), (0.7, 0.3)),
)
MIN_FRONTIER_TRIALS = 3  # If they take at most half of the spare time.
CYCLE_COUNT = 2
AMPLE_LETTER_COUNT = 12_000_000
MAX_GROWTH_RATIO = 200  # New letters per letter of the list. More give little further gain.
SAFETY_FACTOR = 1.35  # Durations are estimates, and other processes may use the cores.
FINAL_SAFETY_FACTOR = 1.8  # A limit on missed breaks may need more cycles than it did in the trial.
GRACE_SECONDS = 2  # An overrun this long is preferred to skipping distillation.


TrialRunner = Callable[[TuningData, list[Recipe]], list[Trial]]


def run_trials_locally(data: TuningData, recipes: list[Recipe]) -> list[Trial]:
    """Run a trial of each of `recipes` in this process, in order."""
    return [data.run_trial(recipe) for recipe in recipes]


@dataclass(frozen=True)
class TuningResult:
    """The trials of a search, and the patterns of the selected recipe."""

    trials: list[Trial]
    selected_trial: Trial  # With the recipe of the final training, which may have more new words.
    reference: Trial  # correctopt
    detector_score: Score  # On the same words as each trial's `score`.
    patterns: tuple[str, ...]  # `recipe`, trained on all the words.
    data: TuningData

    @property
    def recipe(self) -> Recipe:
        return self.selected_trial.recipe

    @property
    def test_word_count(self) -> int:
        return self.data.test_word_count

    def as_dict(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.as_dict(),
            "patterns": len(self.patterns),
            "trials": [trial.as_dict() for trial in self.trials],
            "pick": self.trials.index(self.selected_trial),
            "reference": self.trials.index(self.reference),
            "opinion": self.detector_score.as_dict(),
            "test_words": self.test_word_count,
        }


class TimeBudget:
    """A search's time budget. The elapsed fraction is also its progress."""

    def __init__(self, seconds: float, on_progress: Callable[[str, float], None] | None) -> None:
        self.seconds, self._on_progress, self._start = seconds, on_progress, monotonic()

    @property
    def elapsed(self) -> float:
        return monotonic() - self._start

    @property
    def remaining(self) -> float:
        return self.seconds - self.elapsed

    def report_progress(self, message: str) -> None:
        """Pass `message` and the elapsed fraction, at most 0.99, to the progress callback."""
        if self._on_progress:
            self._on_progress(message, min(self.elapsed / self.seconds, 0.99))

    def time_call(self, function: Callable[..., R], *args: Any) -> tuple[float, R]:
        """Call `function(*args)`, and return its duration in seconds and its result."""
        start = self.elapsed
        result = function(*args)
        return self.elapsed - start, result


class RecipeSearch:
    """Schedules trials within a time budget.

    Pilot trials on a small distillation set find approximate settings. They also measure the machine's speed,
    which determines the size of the full distillation set.
    """

    def __init__(self, data: TuningData, budget: TimeBudget, goal: Goal) -> None:
        max_patterns = goal.compute_recipe_limit(data.reference_patterns)
        self.trials = [data.reference]
        self.data, self.budget, self.goal, self.max_patterns = data, budget, goal, max_patterns
        self.pattern_limit = max_patterns or DEFAULT_MAX_SIZE * max(data.reference.patterns, 1)
        self.max_size = min(self.pattern_limit / max(data.reference.patterns, 1), MAX_SIZE_FACTOR)
        self.bad_cost, self.size = goal.get_initial_settings()
        self.max_letter_count = min(MAX_GROWTH_RATIO * data.total_letter_count, MAX_ADDED_LETTERS)
        self.tagger_seconds = 0.0  # To train the tagger on all the words.
        self.preparation_rate = self.trial_rate = 0.0  # Seconds per letter of a distillation set.

    def run(self, run_trials: TrialRunner) -> None:
        """Try the published profiles and the baselines, run pilot trials, and full ones if time allows."""
        data, budget = self.data, self.budget
        published_recipes = [
            Recipe(profile) for name, profile in PROFILES.items() if name != REFERENCE_PROFILE
        ]
        seconds = self._run_trial(published_recipes[0])[0]
        trial_count = max(int(PUBLISHED_TIME_FRACTION * budget.remaining / (2 * seconds)), 0)
        self.trials += run_trials(data, published_recipes[1 : 1 + trial_count])
        pilot_letter_count = min(int(PILOT_LETTERS_PER_SECOND * budget.seconds), self.max_letter_count // 4)
        budget.report_progress("Training the error detector")
        growth = compute_step_count(data.total_word_count) / compute_step_count(data.word_count)
        self.tagger_seconds = budget.time_call(lambda: data.tagger)[0] * growth
        for recipe in filter(self._is_new, self.goal.baselines):
            self._run_trial(recipe)
        self._refine_settings(pilot_letter_count, MAX_PILOT_TRIALS)
        self._explore_frontier(pilot_letter_count, FRONTIER_TIME_FRACTION)
        trial_count = PLANNED_FULL_TRIALS if self.goal.needs_cost_search else 1
        seconds_per_letter = SAFETY_FACTOR * (2 * self.preparation_rate + (trial_count + 1) * self.trial_rate)
        letter_count = min(
            int((budget.remaining - self._estimate_final_seconds(0)) / seconds_per_letter)
            - data.letter_count,
            self.max_letter_count,
        )
        # Unless full trials are needed, the final training has the first claim on the time.
        can_spare_time = letter_count >= min(AMPLE_LETTER_COUNT, self.max_letter_count)
        if letter_count > 1.5 * pilot_letter_count and (self.goal.needs_cost_search or can_spare_time):
            self._refine_settings(letter_count, MAX_FULL_TRIALS)
            self._explore_frontier(letter_count, 0.7)

    def rank_candidates(self) -> list[Trial]:
        """Return the trials within the size limit, best first. Those too slow to train in time come last."""

        def is_too_slow(trial: Trial) -> bool:
            distillation = trial.recipe.teaching
            return bool(
                distillation
                and self._estimate_final_seconds(distillation.letters) / SAFETY_FACTOR > allowed_seconds
            )

        allowed_seconds = max(self.budget.remaining, 0) + GRACE_SECONDS + 0.05 * self.budget.seconds
        eligible_trials = [trial for trial in self.trials if trial.patterns <= self.pattern_limit]
        return sorted(
            self.goal.rank_trials(eligible_trials, self.data.reference),
            key=lambda trial: (not self.goal.allows_missed_breaks(trial.search_score), is_too_slow(trial)),
        )

    def build_final_recipe(self, trial: Trial) -> Recipe:
        """Return the recipe of `trial`, for training on all the words.

        If it needs no further trial to find its cost, it gets as many new letters as the time allows.
        """
        recipe, distillation = trial.recipe, trial.recipe.teaching
        if not distillation or recipe in self.goal.baselines:
            return recipe
        if not self.goal.needs_cost_search:
            seconds_per_letter = FINAL_SAFETY_FACTOR * (self.preparation_rate + self.trial_rate)
            affordable_count = int(self._compute_spare_seconds(0) / seconds_per_letter)
            bad_cost = trial.final_bad_cost or distillation.bad_cost
            if self.goal.name == "f-score":
                bad_cost = self.goal.propose_settings(trial, self.data.reference)[0]
            distillation = structs.replace(
                distillation,
                letters=max(distillation.letters, min(affordable_count, self.max_letter_count)),
                bad_cost=bad_cost,
            )
        max_patterns = self.goal.compute_recipe_limit(trial.pattern_lines)
        return structs.replace(recipe, teaching=distillation, max_patterns=max_patterns)

    def _estimate_final_seconds(self, letter_count: int) -> float:
        """Return the seconds to reserve for training on all the words and `letter_count` added letters."""
        return SAFETY_FACTOR * (
            self.tagger_seconds
            + (self.preparation_rate + self.trial_rate) * (self.data.total_letter_count + letter_count)
        )

    def _refine_settings(self, letter_count: int, max_trial_count: int) -> None:
        """Run up to `max_trial_count` trials on one distillation set, until convergence or timeout."""
        data, budget = self.data, self.budget
        total_letter_count = data.letter_count + letter_count
        budget.report_progress("Hyphenating new words with the error detector")
        self.preparation_rate = (
            budget.time_call(data.get_distillation_set, letter_count)[0] / total_letter_count
        )
        tried_recipes: list[Recipe] = []
        for _ in range(max_trial_count):
            tried_recipes.append(
                self._build_recipe(letter_count, self.bad_cost, self.size, self.goal.max_missed_rate)
            )
            seconds, trial = self._run_trial(tried_recipes[-1])
            self.trial_rate = seconds / total_letter_count
            if trial.final_bad_cost:
                self.bad_cost = trial.final_bad_cost
                break
            if not self.goal.has_converged(trial, data.reference):
                self.bad_cost, self.size = self.goal.propose_settings(trial, data.reference)
            if (
                self._build_recipe(letter_count, self.bad_cost, self.size) in tried_recipes
                or self._compute_spare_seconds(letter_count) < seconds
            ):
                break

    def _explore_frontier(self, letter_count: int, time_fraction: float) -> None:
        """Try other costs and sizes on one distillation set, for `time_fraction` of the spare time."""
        trial_seconds = self.trial_rate * (self.data.letter_count + letter_count)
        spare_trial_count = max(self._compute_spare_seconds(letter_count) / trial_seconds, 0)
        trial_count = max(time_fraction * spare_trial_count, min(MIN_FRONTIER_TRIALS, spare_trial_count / 2))
        recipes = [
            self._build_recipe(letter_count, bad_cost, size_fraction * self.max_size)
            for bad_cost, size_fraction in FRONTIER_SETTINGS
        ]
        for recipe in list(filter(self._is_new, recipes))[: int(trial_count)]:
            self._run_trial(recipe)

    def _run_trial(self, recipe: Recipe) -> tuple[float, Trial]:
        """Run and record a trial of `recipe`. Return its duration in seconds, and the trial."""
        seconds, trial = self.budget.time_call(self.data.run_trial, recipe, self._report_progress)
        if self._is_new(recipe):
            self.trials.append(trial)
        return seconds, trial

    def _compute_spare_seconds(self, letter_count: int) -> float:
        return self.budget.remaining - self._estimate_final_seconds(letter_count)

    def _build_recipe(
        self, letter_count: int, bad_cost: float, size: float, max_missed_rate: float | None = None
    ) -> Recipe:
        distillation = DistillationConfig(
            letter_count,
            bad_cost,
            min(size, self.max_size),
            method=TUNED_METHOD,
            cycles=CYCLE_COUNT,
            max_missed_rate=max_missed_rate,
        )
        return Recipe(PROFILES[REFERENCE_PROFILE], distillation, self.max_patterns)

    def _is_new(self, recipe: Recipe) -> bool:
        return all(trial.recipe != recipe for trial in self.trials)

    def _report_progress(self) -> None:
        self.budget.report_progress("Trying distilled patterns")


def tune_recipe(
    corpus: Corpus,
    seconds: float = 120,
    goal: Goal = DEFAULT_GOAL,
    vocabulary: Corpus | None = None,
    minimums: tuple[int, int] = (2, 2),
    on_progress: Callable[[str, float], None] | None = None,
    run_trials: TrialRunner = run_trials_locally,
    priors: Priors = NO_PRIORS,
) -> TuningResult:
    """Search for the best recipe and train it on all of `corpus`, within about `seconds`.

    `on_progress(message, fraction)` may raise to cancel. `run_trials` receives the independent trials, and
    may distribute them among workers. Raises InputError if `seconds` is not positive, there are too few
    words, or no set fits the size limit of `goal`.
    """
    if seconds <= 0:
        raise InputError("The time must be above zero.")
    left, right = minimums
    budget = TimeBudget(seconds, on_progress)
    budget.report_progress("Trying the published profiles")
    warm_up()  # Compiling later would distort the time estimates.
    sample_size = min(max(int(SAMPLE_WORDS_PER_SECOND * seconds), MIN_SAMPLE_SIZE), MAX_WORD_COUNT)
    data = TuningData(corpus, vocabulary, left, right, sample_size, priors)
    search = RecipeSearch(data, budget, goal)
    search.run(run_trials)
    detector_score = data.finish_trials()

    def report_progress(completed: int, total: int) -> None:
        budget.report_progress("Training on all the words")

    for trial in search.rank_candidates():
        recipe = search.build_final_recipe(trial)
        while True:
            patterns = train_recipe(
                recipe, corpus, left, right, (), vocabulary, report_progress, priors
            ).patterns
            excess = goal.count_patterns(patterns) - goal.max_patterns if goal.max_patterns else 0
            if excess <= 0:
                selected_trial = replace(trial, recipe=recipe)
                trials = [selected_trial if other is trial else other for other in search.trials]
                reference = selected_trial if trial is data.reference else data.reference
                return TuningResult(trials, selected_trial, reference, detector_score, patterns, data)
            if not recipe.teaching or excess >= len(patterns):
                break
            recipe = structs.replace(recipe, max_patterns=len(patterns) - excess)
    raise InputError(f"No set fits in {goal.max_patterns} patterns, with those that every export must add.")
