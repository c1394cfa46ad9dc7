"""A project's status: the recommended next action, a round's metrics, and the plots of rounds over time."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec import structs, to_builtins

from patterns.loop.progress import ReviewProgress, load_progress
from patterns.models import Round
from patterns.models.round_data import ScoreMetrics
from patterns.running_text.results import TextEstimate, TextScores
from patterns.training.base_file import get_current_set
from patterns.training.freshness import (
    MAX_DECISION_COUNT,
    Freshness,
    StaleReason,
    assess_freshness,
    describe_reasons,
)
from patterns.training.recipes import load_setup
from wordlists.models import Project, Queue
from wordlists.review.items.lifecycle import MANUAL_QUEUES
from wordlists.review.items.queries import count_open_items, sum_training_counts, sum_undecided

# With fewer new decisions than this, further review is more useful than another round.
RETRAIN_DECISION_COUNT = 100
BOOTSTRAP_DECISION_COUNT = 300

PLOT_WIDTH, PLOT_HEIGHT = 360, 130
SIDE_PADDING, TOP_PADDING, BOTTOM_PADDING = 24, 22, 24
MAX_LABEL_COUNT = 7


class Recommendation(NamedTuple):
    """The next action that the overview recommends, and the reason to show."""

    action: str  # import, retrain, review, patch or release
    reason: str


@dataclass
class ProjectStatus:
    """What the overview shows of a project."""

    counts: Counter[str]  # over the training lists
    queue_counts: dict[str, int]
    round: Round | None  # the latest
    freshness: Freshness  # of the current set
    progress: ReviewProgress
    base_file_id: int | None

    @property
    def has_base_file(self) -> bool:
        return self.base_file_id is not None

    @property
    def decision_count(self) -> int:
        return self.freshness.decision_count

    @property
    def open_item_count(self) -> int:
        return sum(self.queue_counts.values())

    @property
    def decision_count_label(self) -> str:
        return f"{intcomma(self.decision_count)}{'+' * (self.decision_count == MAX_DECISION_COUNT)}"

    @property
    def verified_count(self) -> int:
        return self.counts["sourced"] + self.counts["reviewed"]

    @property
    def running_text(self) -> TextScores | None:
        """The latest round's scores on running text, if it has any. `progress` has a newer estimate."""
        scores = self.round.running_text if self.round else None
        return structs.replace(scores, estimate=None) if scores else None

    @property
    def is_review_productive(self) -> bool:
        """Whether more review is useful.

        It always is while a conflict, a changed word or a requested word is open.
        """
        has_requested_items = any(
            self.queue_counts[queue] for queue in (Queue.CONFLICTS, Queue.CHANGED, *MANUAL_QUEUES)
        )
        return has_requested_items or (
            bool(self.open_item_count or sum_undecided(self.counts)) and self.progress.is_productive
        )

    @property
    def recommendation(self) -> Recommendation:
        review_action = Recommendation(
            "review", _("Each decision corrects the list, and improves what is proposed and asked next.")
        )
        if not self.counts["total"]:
            return Recommendation("import", _("Start from what you have. You can add the others later."))
        if self.has_base_file:
            return self._recommend_for_base_file(review_action)
        # While few words are verified, the stream learns everything that a round would.
        is_starting = not self.counts["sourced"] and self.counts["reviewed"] < BOOTSTRAP_DECISION_COUNT
        if is_starting and not self.round and self.counts["bare"] and self.is_review_productive:
            return review_action
        if not self.round:
            return Recommendation(
                "retrain", _("The first round learns patterns and finds the words worth a look.")
            )
        if reasons := [reason for reason in self.freshness.reasons if reason != StaleReason.DECISIONS]:
            return Recommendation("retrain", describe_reasons(reasons))
        if self.decision_count >= RETRAIN_DECISION_COUNT or (
            self.decision_count and not self.is_review_productive
        ):
            reason = ngettext(
                "%(count)s decision has not reached the patterns yet.",
                "%(count)s decisions have not reached the patterns yet.",
                self.decision_count,
            )
            return Recommendation("retrain", reason % {"count": self.decision_count_label})
        if self.is_review_productive:
            return review_action
        return Recommendation(
            "release", _("Little is left to find, and the patterns have seen every change.")
        )

    def _recommend_for_base_file(self, review_action: Recommendation) -> Recommendation:
        """Return the recommendation for a project with a base file.

        A single decision justifies a round, and nobody needs to review the whole list.
        """
        if self.freshness.reasons:
            return Recommendation("retrain", self.freshness.description)
        if not self.round or self.round.base_id != self.base_file_id:  # The file has hyphenated no list yet.
            return Recommendation("retrain", _("The pattern file has not seen the latest changes yet."))
        if any(self.queue_counts[queue] for queue in (Queue.CHANGED, *MANUAL_QUEUES)):
            return review_action
        return Recommendation(
            "patch", _("Correct a word in its list, or edit the patterns. Then send the diff.")
        )


def get_text_estimate(progress: ReviewProgress) -> TextEstimate | None:
    """Return the estimate for running text in `progress`, or None if it has none."""
    if not (estimate := progress.estimate) or estimate.in_text is None:
        return None
    return TextEstimate(estimate.checks, round(10_000 * estimate.in_text) or None)


def load_project_status(project: Project) -> ProjectStatus:
    """Return the status of `project`, relative to its latest round."""
    round_ = (
        project.rounds.select_related("pattern_set")
        .defer("pattern_set__patterns", "pattern_set__exceptions")
        .first()
    )
    current_set = get_current_set(project)
    return ProjectStatus(
        sum_training_counts(project),
        count_open_items(project),
        round_,
        assess_freshness(current_set) if current_set else Freshness(),
        load_progress(project),
        load_setup(project).base_file_id,
    )


def serialise_round(round_: Round) -> dict[str, Any]:
    """Return the metrics of `round_` as JSON for scripts.

    Each score's key names the words that it was computed on.
    """
    score = {name: getattr(round_.training_score, name) for name in ScoreMetrics.__struct_fields__}
    levels, correction = to_builtins(round_.levels), None
    if patch := round_.correction:
        # The public format has a last level for every round, so that scripts need not check its kind.
        levels = [{"level": 1, "patterns": len(round_.pattern_set.patterns.split()), **score}]
        correction = {"mended": list(map(list, patch.fixed_words)), "changed": patch.changed_count}
    return {
        "round": round_.number,
        "recipe": round_.method_name,
        "start": to_builtins(round_.start),
        "running_text": to_builtins(round_.running_text),
        "patterns": round_.pattern_set.size,
        "trie_nodes": round_.trie_nodes,
        "predictions": round_.predictions,
        "training": {"words": round_.words, **score},
        "held_out": to_builtins(round_.held_out),
        "trial": to_builtins(round_.trial),
        "levels": levels,
        "queues": round_.queues,
        "seconds": round(round_.seconds, 2),
        "correction": correction,
    }


@dataclass
class TrendPoint:
    """One round's value in a trend plot, at the SVG coordinates `x` and `y`."""

    x: int
    y: int
    round_number: int
    value: int
    has_label: bool


@dataclass
class Trend:
    """A line plot of one metric over the rounds."""

    title: str
    points: list[TrendPoint]
    width: int = PLOT_WIDTH
    height: int = PLOT_HEIGHT
    baseline_y: int = PLOT_HEIGHT - BOTTOM_PADDING


def build_trend(title: str, value_by_round: dict[int, int]) -> Trend:
    """Lay out `value_by_round`, which is ordered oldest first.

    The scale starts at zero, so that a small change looks small.
    """
    max_value, last_index = max([1, *value_by_round.values()]), len(value_by_round) - 1
    label_interval = last_index // MAX_LABEL_COUNT + 1
    points = [
        TrendPoint(
            x=SIDE_PADDING + (PLOT_WIDTH - 2 * SIDE_PADDING) * index // max(last_index, 1),
            y=PLOT_HEIGHT
            - BOTTOM_PADDING
            - (PLOT_HEIGHT - BOTTOM_PADDING - TOP_PADDING) * value // max_value,
            round_number=number,
            value=value,
            has_label=(last_index - index) % label_interval == 0,
        )
        for index, (number, value) in enumerate(value_by_round.items())
    ]
    return Trend(title, points)
