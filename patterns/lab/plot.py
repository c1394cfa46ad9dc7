"""Layout of the scatter plot of tuning trials: bad against missed breaks, with pattern count as area."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from patterns.engine.recipe import AUTOMATIC

WIDTH = 720  # of the viewBox in templates/lab/plot.html
LEFT, RIGHT, TOP, BOTTOM = 60, 700, 14, 394
MAX_RADIUS = 14
LETTER_WIDTH, LINE_HEIGHT = 6.5, 13


@dataclass
class TrialPoint:
    """One trial's metrics, and its position and radius in the plot."""

    index: int  # into the trials
    name: str  # of a built-in recipe or of existing patterns
    bad: int
    missed: int
    pattern_count: int
    f_score: float
    missed_percentage: float
    is_distilled: bool
    is_existing: bool  # Not a trial, but patterns that may have seen the test words.
    is_active: bool  # The recipe in use.
    is_pareto_optimal: bool = False
    x: int = 0
    y: int = 0
    radius: int = 0

    @property
    def label(self) -> str:
        """The text beside the point, if any."""
        notes = [_("default")] * (self.name == AUTOMATIC) + [_("in use")] * self.is_active
        return ", ".join(filter(None, [self.name + "*" * self.is_existing, *notes]))


class PlotLabel(NamedTuple):
    """A profile's name, positioned beside its point."""

    text: str
    x: int  # of its left edge
    y: int  # of its centre

    @property
    def width(self) -> int:
        return round(LETTER_WIDTH * len(self.text))

    def overlaps(self, x: float, y: float, half_width: float, half_height: float) -> bool:
        """Return whether the label overlaps the rectangle centred at `x`, `y`."""
        overlaps_horizontally = abs(self.x + self.width / 2 - x) < self.width / 2 + half_width
        return overlaps_horizontally and abs(self.y - y) < LINE_HEIGHT / 2 + half_height


class LogAxis(NamedTuple):
    """An axis that maps `low`..`high`, in log1p units, to the coordinates `start`..`end`.

    It is logarithmic because profiles differ tenfold, while the best ones lie close together.
    """

    low: float
    high: float
    start: int
    end: int

    @classmethod
    def from_values(cls, values: Sequence[int], start: int, end: int) -> "LogAxis":
        """Return an axis from the coordinate `start` to `end` that spans `values` with some padding."""
        return cls(math.log1p(min(values)) - 0.15, math.log1p(max(values)) + 0.15, start, end)

    def to_coordinate(self, value: int) -> int:
        return round(
            self.start + (self.end - self.start) * (math.log1p(value) - self.low) / (self.high - self.low)
        )

    @property
    def ticks(self) -> list[tuple[int, int]]:
        """The round values in the axis's range, each with its coordinate."""
        steps = (10, 20, 50) if self.high - self.low > 2.5 else (10, 15, 20, 30, 40, 50, 70)
        values = {0, *(step * 10**power // 10 for step in steps for power in range(12))}
        return [
            (value, self.to_coordinate(value))
            for value in sorted(values)
            if self.low <= math.log1p(value) <= self.high
        ]


class TuningPlot(NamedTuple):
    """The points, axes and labels of the plot."""

    points: list[TrialPoint]
    x_axis: LogAxis
    y_axis: LogAxis
    labels: list[PlotLabel]


def build_plot(
    trials: Sequence[dict[str, Any]], existing: Sequence[dict[str, Any]] = (), active_index: int | None = None
) -> TuningPlot:
    """Lay out `trials` and then the `existing` patterns, as a tuning analysis stores them.

    `active_index` is that of the trial of the recipe in use.
    """
    points = [
        TrialPoint(
            index,
            trial["name"],
            trial["score"]["bad"],
            trial["score"]["missed"],
            trial["patterns"],
            trial["score"]["f_score"],
            100 * trial["score"]["missed"] / max(trial["score"]["good"] + trial["score"]["missed"], 1),
            is_distilled=bool(trial.get("recipe", {}).get("teaching")),
            is_existing=index >= len(trials),
            is_active=index == active_index,
        )
        for index, trial in enumerate([*trials, *existing])
    ]
    x_axis = LogAxis.from_values([point.missed for point in points], LEFT, RIGHT)
    y_axis = LogAxis.from_values([point.bad for point in points], BOTTOM, TOP)
    max_pattern_count = max(1, *(point.pattern_count for point in points))
    for point in points:
        point.x, point.y = x_axis.to_coordinate(point.missed), y_axis.to_coordinate(point.bad)
        point.radius = max(3, round(MAX_RADIUS * math.sqrt(point.pattern_count / max_pattern_count)))
    _mark_pareto_front(points[: len(trials)])
    return TuningPlot(points, x_axis, y_axis, _position_labels(points))


def _mark_pareto_front(points: list[TrialPoint]) -> None:
    """Set `is_pareto_optimal` on the `points` that no other dominates in bad breaks, missed breaks and size.

    Of equal points, only the first is marked.
    """
    front: list[TrialPoint] = []
    for point in sorted(points, key=lambda point: (point.bad, point.missed, point.pattern_count)):
        if not any(
            other.missed <= point.missed and other.pattern_count <= point.pattern_count for other in front
        ):
            point.is_pareto_optimal = True
            front.append(point)


def _position_labels(points: list[TrialPoint]) -> list[PlotLabel]:
    """Return a label beside each named point, positioned to overlap the fewest labels, then points."""
    labels: list[PlotLabel] = []

    def compute_overlap_cost(candidate: PlotLabel) -> tuple[bool, int, int]:
        is_outside = not LEFT <= candidate.x <= WIDTH - candidate.width
        label_overlap_count = sum(
            candidate.overlaps(other.x + other.width / 2, other.y, other.width / 2, LINE_HEIGHT / 2)
            for other in labels
        )
        return (
            is_outside,
            label_overlap_count,
            sum(candidate.overlaps(point.x, point.y, point.radius, point.radius) for point in points),
        )

    for point in sorted(
        (point for point in points if point.label),
        key=lambda point: (not point.is_active, point.name != "correctopt"),
    ):
        label = PlotLabel(point.label, point.x, point.y)
        offset = point.radius + 5
        side_xs = point.x + offset, point.x - offset - label.width
        centred_x = point.x - label.width // 2
        positions = [(x, point.y) for x in side_xs] + [
            (centred_x, point.y + sign * (offset + 5)) for sign in (1, -1)
        ]
        positions += [(x, point.y + sign * LINE_HEIGHT) for sign in (1, -1) for x in side_xs]
        labels.append(min((label._replace(x=x, y=y) for x, y in positions), key=compute_overlap_cost))
    return labels
