"""The order of the sweeps that fit patterns to a distillation set, for each method of a recipe."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from patterns.engine import notation
from patterns.engine.kernels import Array
from patterns.engine.recipe import MAX_LEVEL, DistillationConfig
from patterns.engine.tuning.balancing import CostBalancer
from patterns.engine.tuning.descent import MAX_TRAINED_LEVEL, SweepParams
from patterns.engine.tuning.distillation_set import GAP_VALUE, DistillationSet, compute_scale
from patterns.engine.tuning.pruning import PruningOptimiser
from patterns.engine.tuning.revision import RevisingOptimiser

MAX_PATTERN_LENGTH = 8
MIN_PENALTY = 1.0 * GAP_VALUE  # A pattern must correct more than one synthetic gap.
INITIAL_PENALTY_PER_LETTER = 0.0005  # Per letter of the distillation set.
EXTRA_DIGIT_FACTOR = 0.3  # Multiplies the penalty for another digit on the same gram.
GROWTH_PENALTY_FACTOR = 0.5  # Multiplies the gain of the weakest pattern that fits.
MIN_SWEEP_COUNT = 5
REVISION_SWEEP_COUNT = 2
# Further cycles to meet a limit on missed breaks: in all, and to come as near as MIN_LIMIT_RATIO.
MAX_LIMIT_CYCLE_COUNT, MAX_APPROACH_CYCLE_COUNT, MIN_LIMIT_RATIO = 8, 3, 0.95
SWEEP_STEP_COUNT = 56  # Progress steps.
NO_PATTERNS = notation.parse_patterns([])


class Stage(NamedTuple):
    """The settings of one sweep before the cycles."""

    added_levels: int  # above the highest level of the base patterns
    regression_weight: float = 1.0
    cost_exponent: float = 1.0  # A bad break costs the recipe's `bad_cost` to this power.


class Schedule(NamedTuple):
    """The stages of a method. A stored recipe names its method, so a schedule never changes."""

    stages: tuple[Stage, ...]
    growth_regression_weight: float | None = None  # In all cycles but the last; None if there are no cycles.
    initial_penalty_factor: float = 1.0
    min_penalty_ratio: float = 0.27  # of one stage's penalty to the previous one's


SCHEDULE_BY_METHOD = {
    1: Schedule(tuple(map(Stage, range(2, 9), (2.0, 1.5, 1.2, 1.0, 1.0, 1.0, 1.0)))),
    2: Schedule(tuple(map(Stage, range(2, 6))), 0.7),
    # At first a bad break costs no more than a missed one. This selects a few general patterns, whose
    # exceptions take less space than the many narrow patterns that a high cost would select.
    3: Schedule(tuple(map(Stage, (2, 2, 3, 3, 4, 5), [1.0] * 6, (0, 0, 0.3, 0.6, 0.8, 1))), 0.85, 8, 0.35),
}


@dataclass
class PatternFitter:
    """Selects up to `max_count` patterns for `examples`, once. `on_step` gets steps up to SWEEP_STEP_COUNT.

    `bad_cost` is the current cost of a bad break. A `balancer` adjusts it between sweeps. With
    `learns_calibration`, the last sweep also learns the calibration words.
    """

    examples: DistillationSet
    max_count: int
    bad_cost: float
    on_step: Callable[[int], None]
    balancer: CostBalancer | None = None
    learns_calibration: bool = False

    def fit(self, config: DistillationConfig, base: notation.PatternArrays) -> notation.PatternArrays:
        """Return the patterns to add to `base`, by the method and the cycles of `config`."""
        schedule, base_level = SCHEDULE_BY_METHOD[config.method], int(base.digits.max(initial=0))
        cycle_count = config.cycles if schedule.growth_regression_weight else 0
        values = self._compute_values(schedule.stages[0])
        self._start(
            PruningOptimiser(self.examples.corpus, values, base, MAX_PATTERN_LENGTH),
            len(schedule.stages) + cycle_count,
            min(MAX_LEVEL, max(MAX_TRAINED_LEVEL, base_level + 2)),
        )
        del values
        self._penalty = self._run_stages(schedule, base_level)
        if weight := schedule.growth_regression_weight:
            for remaining_count in reversed(range(cycle_count)):
                self._balance_cost()
                self._run_cycle(weight if remaining_count else 1.0)
            self._reoptimise()
        return self._finish(self._run_final_cycle)

    def revise_patterns(self, initial: notation.PatternArrays) -> notation.PatternArrays:
        """Return the `initial` patterns, with only the changes that gain clearly."""
        examples = self.examples
        optimiser = RevisingOptimiser(
            examples.corpus, examples.compute_values(self.bad_cost), initial, MAX_PATTERN_LENGTH
        )
        self._start(optimiser, REVISION_SWEEP_COUNT, MAX_TRAINED_LEVEL)
        self._penalty = optimiser.estimate_penalty(self.max_count)
        self._run_revision_sweep()
        self._balance_cost()
        self._run_revision_sweep()
        return self._finish(self._run_revision_sweep)

    def _finish(self, improve: Callable[[], None]) -> notation.PatternArrays:
        """Call `improve` until any limit on missed breaks is met, and return the patterns."""
        for index in range(MAX_LIMIT_CYCLE_COUNT if self.balancer and self.balancer.is_limit else 0):
            assert self.balancer
            ratio, old_cost = self.balancer.compute_ratio(self._optimiser.get_break_mask()), self.bad_cost
            if ratio <= 1 and (ratio >= MIN_LIMIT_RATIO or index >= MAX_APPROACH_CYCLE_COUNT):
                break
            self._balance_cost()
            if self.bad_cost == old_cost:
                break
            improve()
        if self.learns_calibration:
            self._optimiser.set_values(self.examples.compute_values(self.bad_cost, includes_calibration=True))
            improve()
        return self._optimiser.build_table(self.max_count)

    def _start(self, optimiser: PruningOptimiser, sweep_count: int, max_level: int) -> None:
        self._optimiser, self._max_level = optimiser, max_level
        self._steps, self._step_count = count(), sweep_count * MAX_PATTERN_LENGTH
        self._min_penalty = MIN_PENALTY * compute_scale(self.examples.corpus)

    def _compute_values(self, stage: Stage) -> Array:
        # Rounding removes the last bits of a power, in which maths libraries differ.
        exponent = stage.cost_exponent
        return self.examples.compute_values(
            self.bad_cost if exponent == 1 else round(self.bad_cost**exponent, 3)
        )

    def _run_stages(self, schedule: Schedule, base_level: int) -> float:
        """Run the stages of `schedule`, and return the last penalty.

        The penalty starts high and decreases, so that general patterns are selected before their exceptions.
        It stops decreasing when the set reaches `max_count`.
        """
        optimiser, min_penalty = self._optimiser, self._min_penalty
        penalty = max(INITIAL_PENALTY_PER_LETTER * len(self.examples.probabilities), 40 * min_penalty)
        penalty *= schedule.initial_penalty_factor
        for index, stage in enumerate(schedule.stages):
            if index and stage.cost_exponent != schedule.stages[index - 1].cost_exponent:
                optimiser.set_values(self._compute_values(stage))
            level = min(base_level + stage.added_levels, self._max_level)
            self._run_sweep(penalty, stage.regression_weight, level)
            has_converged = penalty == min_penalty and optimiser.pattern_count <= self.max_count
            if has_converged and index >= MIN_SWEEP_COUNT - 1 and stage.cost_exponent == 1:
                break
            size_ratio = optimiser.pattern_count / max(self.max_count, 1)
            # The pattern count is roughly proportional to penalty ** (-2/3).
            penalty_ratio = min(max(size_ratio * float(np.sqrt(size_ratio)), schedule.min_penalty_ratio), 4)
            penalty = max(penalty * penalty_ratio, min_penalty)
        return penalty

    def _run_cycle(self, regression_weight: float) -> None:
        """Grow the set past `max_count`, and prune it back.

        Coordinate descent alone never adds a general pattern that pays only with its exceptions, so a
        `regression_weight` below 1 discounts errors.
        """
        penalty = max(self._penalty * GROWTH_PENALTY_FACTOR, self._min_penalty)
        self._run_sweep(penalty, regression_weight, self._max_level)
        threshold = 0.0
        for excess_share in 1 / 3, 0:
            self._reoptimise()
            excess = int(max(self._optimiser.pattern_count - self.max_count, 0) * excess_share)
            threshold = self._optimiser.prune(self.max_count + excess) or threshold
        self._penalty = threshold or self._penalty / 2

    def _run_final_cycle(self) -> None:
        self._run_cycle(1.0)
        self._reoptimise()

    def _run_revision_sweep(self) -> None:
        self._run_sweep(max(self._penalty, self._min_penalty), 1.0, self._max_level)
        self._reoptimise()
        self._penalty = self._optimiser.prune(self.max_count) or self._penalty

    def _reoptimise(self) -> None:
        self._optimiser.reoptimise(self._min_penalty / 2, self._max_level)

    def _balance_cost(self) -> None:
        if self.balancer:
            self.bad_cost = self.balancer.adjust_cost(self.bad_cost, self._optimiser.get_break_mask())
            self._optimiser.set_values(self.examples.compute_values(self.bad_cost))

    def _run_sweep(self, penalty: float, regression_weight: float, max_level: int) -> None:
        params = SweepParams(penalty, penalty * EXTRA_DIGIT_FACTOR, regression_weight, max_level)
        for length in range(1, MAX_PATTERN_LENGTH + 1):
            self.on_step(min(next(self._steps) * SWEEP_STEP_COUNT // self._step_count, SWEEP_STEP_COUNT))
            self._optimiser.sweep(params, length)
