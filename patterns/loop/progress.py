"""Review progress: the estimated fraction of words that are still wrong, and whether to go on reviewing."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from statistics import mean
from typing import NamedTuple

from django.db.models import Q
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec import Struct, convert

from patterns.models import Stream
from wordlists.models import ChangeSetKind, Project, Vote
from wordlists.models.first_rows import fetch_first_rows
from wordlists.review.decisions.recent import RecentDecision, find_first_recent_vote_id, load_recent_decisions

Z_SCORE = 1.96  # for a 95% confidence interval
MIN_AUDIT_SAMPLE_COUNT = 10
DECISION_WINDOW_SIZE = 100
MIN_CORRECTION_COUNT = 5  # Review is productive with this many corrections in the window.


class ErrorEstimate(Struct):
    """The fraction of all words that are wrong, from 0 to 1, with its confidence interval.

    The field names are stored in `Stream.estimate`.
    """

    checks: int  # the number of audit samples that it is based on
    wrong: float
    low: float
    high: float
    in_text: float | None  # weighted by word frequency; None if frequencies are unknown


def _find_last_bulk_change_time(project: Project) -> datetime:
    """Return when the lists of `project` last changed in bulk, or the epoch if they never did.

    Earlier decisions say little about the current words.
    """
    bulk_changes = project.changes.filter(interactive=False, submission=None).filter(
        Q(kind__in=[ChangeSetKind.IMPORT, ChangeSetKind.PREPARATION, ChangeSetKind.RULE])
        | Q(reversal__reverted_changes__kind__in=[ChangeSetKind.IMPORT, ChangeSetKind.PREPARATION])
    )
    last_time = bulk_changes.order_by("pk").values_list("created", flat=True).last()
    return last_time or datetime.fromtimestamp(0, UTC)


def filter_counted_decisions(project: Project, decisions: Iterable[RecentDecision]) -> list[RecentDecision]:
    """Return those of `decisions` that were made after the last bulk change of `project`."""
    cutoff_time = _find_last_bulk_change_time(project)
    return [decision for decision in decisions if decision.created > cutoff_time]


def compute_wilson_interval(success_count: int, sample_count: int) -> tuple[float, float]:
    """Return the 95% Wilson interval for `success_count` out of `sample_count`.

    It includes the continuity correction, without which a small sample's interval is often too narrow.
    """

    def compute_bound(successes: float, sign: int) -> float:
        half_width = Z_SCORE * math.sqrt(
            successes * (sample_count - successes) / sample_count + Z_SCORE**2 / 4
        )
        return (successes + Z_SCORE**2 / 2 + sign * half_width) / (sample_count + Z_SCORE**2)

    low = compute_bound(max(success_count - 0.5, 0), -1)
    high = compute_bound(min(success_count + 0.5, sample_count), 1)
    return low, high


def estimate_error_rate(
    project: Project,
    decisions: Sequence[RecentDecision],
    wrong_sample_count: int,
    undecided_count: int,
    word_count: int,
    text_factor: float | None,
) -> ErrorEstimate | None:
    """Estimate the fraction of the `word_count` words that are still wrong.

    `wrong_sample_count` of the audit samples among `decisions` were wrong. Each sample was drawn from the
    words that were undecided at the time, of which `undecided_count` remain. `text_factor` converts the error
    rate of undecided words to that of running text.

    Listed words corrected after a sample are no longer wrong. A corrected prediction might have become right
    without the correction, so it lowers only the interval's lower bound.

    Return None if there are no words, or fewer than MIN_AUDIT_SAMPLE_COUNT samples.
    """
    correction_count = listed_correction_count = 0
    counts_per_sample = []
    for age, decision in enumerate(reversed(decisions), 1):
        if decision.is_correction(project):
            correction_count += 1
            listed_correction_count += decision.was_listed
        if decision.is_audit_sample and decision.is_trainable:
            counts_per_sample.append((undecided_count + age, correction_count, listed_correction_count))
    if len(counts_per_sample) < MIN_AUDIT_SAMPLE_COUNT or not word_count:
        return None
    mean_undecided, mean_corrections, mean_listed_corrections = (
        mean(column) for column in zip(*counts_per_sample, strict=True)
    )

    def count_remaining_errors(error_rate: float, fixed_count: float) -> float:
        return min(max(error_rate * mean_undecided - fixed_count, 0), undecided_count)

    low, high = compute_wilson_interval(wrong_sample_count, len(counts_per_sample))
    wrong_word_count = count_remaining_errors(
        wrong_sample_count / len(counts_per_sample), mean_listed_corrections
    )
    text_error_rate = (
        None if text_factor is None else min(text_factor * wrong_word_count / max(undecided_count, 1), 1)
    )
    low, high = (
        count_remaining_errors(low, mean_corrections),
        count_remaining_errors(high, mean_listed_corrections),
    )
    return ErrorEstimate(
        len(counts_per_sample),
        wrong_word_count / word_count,
        low / word_count,
        high / word_count,
        text_error_rate,
    )


class ReviewProgress(NamedTuple):
    """The error estimate of a project, and the yield of its latest decisions."""

    estimate: ErrorEstimate | None
    decision_count: int  # the latest decisions, up to DECISION_WINDOW_SIZE
    correction_count: int  # among those decisions

    @property
    def is_productive(self) -> bool:
        """Whether the latest decisions include enough corrections, or are too few to tell."""
        return self.decision_count < DECISION_WINDOW_SIZE or self.correction_count >= MIN_CORRECTION_COUNT

    @property
    def summary(self) -> str:
        """The progress as translated text for the user."""
        parts = []
        if estimate := self.estimate:
            percentages = {
                name: _format_percent(getattr(estimate, name) or 0)
                for name in ErrorEstimate.__struct_fields__[1:]
            }
            estimate_message = _("About %(wrong)s%% of words (%(low)s to %(high)s) are still wrong")
            if not estimate.wrong:
                estimate_message = _("At most %(high)s%% of words are still wrong")
            elif estimate.in_text is not None:
                estimate_message += _(", %(in_text)s%% in running text")
            parts.append(estimate_message % percentages + ".")
        if self.decision_count:
            window_message = ngettext(
                "Corrections in the last decision: %(corrections)d.",
                "The last %(decisions)d decisions corrected %(corrections)d.",
                self.decision_count,
            )
            parts.append(
                window_message % {"decisions": self.decision_count, "corrections": self.correction_count}
            )
        return " ".join(parts)


def _format_percent(fraction: float) -> str:
    """Format `fraction` as a percentage without the sign, with one decimal from 0.05% to about 3%."""
    return number_format(f"{100 * fraction:.{1 if 0.0005 <= fraction < 0.0295 else 0}f}")


def _has_min_audit_samples(project: Project) -> bool:
    """Return whether MIN_AUDIT_SAMPLE_COUNT audit samples were decided since the last bulk change."""
    sample_votes = (
        Vote.objects.active().filter(is_audit_sample=True).order_by("-pk").values_list("submission__created")
    )
    newest_rows = fetch_first_rows(sample_votes, MIN_AUDIT_SAMPLE_COUNT, project=project.pk)
    if len(newest_rows) < MIN_AUDIT_SAMPLE_COUNT:
        return False
    return bool(newest_rows[-1][0] > _find_last_bulk_change_time(project))


def load_progress(project: Project) -> ReviewProgress:
    """Return the review progress of `project`, with the estimate that the last stream refresh stored."""
    decisions_by_key = load_recent_decisions(
        project, find_first_recent_vote_id(project, 3 * DECISION_WINDOW_SIZE)
    )
    # Proofread words are mostly right, which says nothing about the words that the stream would select.
    desk_decisions = (decision for decision in decisions_by_key.values() if not decision.is_proofread)
    last_decisions = filter_counted_decisions(project, desk_decisions)[-DECISION_WINDOW_SIZE:]
    stored_estimate = Stream.objects.filter(project=project).values_list("estimate", flat=True).first()
    if stored_estimate and not _has_min_audit_samples(project):
        stored_estimate = None  # It predates the last bulk change.
    correction_count = sum(decision.is_correction(project) for decision in last_decisions)
    return ReviewProgress(
        convert(stored_estimate, ErrorEstimate) if stored_estimate else None,
        len(last_decisions),
        correction_count,
    )
