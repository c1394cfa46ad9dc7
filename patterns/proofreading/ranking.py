"""The *ranking*: the keys of a project's most frequent undecided words, stored as an `Analysis`.

Building it reads every list. Decisions do not invalidate it, so a page reads only its own words.
"""

from datetime import timedelta

import numpy as np
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from hyphsite.jobs.models import Job, JobState
from wordlists import store
from wordlists.core.blocks import has_status
from wordlists.core.entries import HYPHENATED_STATUSES, Status
from wordlists.core.text.columns import extract_spellings
from wordlists.models import Analysis, AnalysisTopic, ChangeSetKind, Project
from wordlists.models.history import NON_DECISION_KINDS
from wordlists.store import analyses

MAX_RANKED_COUNT = 10_000
MAX_INLINE_WORD_COUNT = 200_000  # The ranking of a larger project is built by a job.
JOB_RETRY_DELAY = timedelta(minutes=1)
UNDECIDED_STATUSES = (Status.PREDICTED, Status.SOURCED)
# The change sets that can add words, change their frequencies or give bare words breaks.
INVALIDATING_KINDS = (ChangeSetKind.IMPORT, ChangeSetKind.PREDICTION, ChangeSetKind.PREPARATION)


def find_ranking(project: Project) -> Analysis | None:
    """Return the stored ranking of `project`, which may be outdated, or None."""
    return analyses.find_analysis(project, AnalysisTopic.FREQUENT, project.pk)


def is_outdated(ranking: Analysis) -> bool:
    """Return whether the lists have changed since `ranking`, other than by later decisions and their undo."""
    later_changes = ranking.project.changes.filter(pk__gt=ranking.revision, kind__in=NON_DECISION_KINDS)
    invalidating_changes = later_changes.filter(
        Q(kind__in=INVALIDATING_KINDS)
        | Q(reversal__reverted_changes__kind__in=INVALIDATING_KINDS)
        | Q(reversal__reverted_changes__lte=ranking.revision)
    )
    return ranking.result["uses"] != ranking.current_uses or invalidating_changes.exists()


def refresh_ranking(project: Project) -> Analysis | None:
    """Build and return the ranking of a small `project`. For a large one, enqueue a job and return None.

    Raise InputError if that job has failed within JOB_RETRY_DELAY.
    """
    if sum(word_list.counts["total"] for word_list in project.lists) <= MAX_INLINE_WORD_COUNT:
        return _build_ranking(project)
    scope = f"ranking {project.pk}"
    recent_jobs = Job.objects.filter(scope=scope, finished__gt=timezone.now() - JOB_RETRY_DELAY)
    if recent_jobs.filter(state=JobState.FAILED).exists():
        raise InputError(_("The frequent words could not be collected. Try again in a minute."))
    jobs.enqueue(rank_words, {"project_id": project.pk}, title="Finding the frequent words", scope=scope)
    return None


@jobs.task("proofreading.rank_words", queue_name="short", repeatable=True)
def rank_words(project_id: int) -> Json:
    """Build the ranking of the project `project_id`, unless it has been deleted."""
    if project := Project.objects.filter(pk=project_id, deleted_at=None).first():
        _build_ranking(project)
    return {}


def _build_ranking(project: Project) -> Analysis:
    """Save and return the ranking of up to MAX_RANKED_COUNT hyphenated training words of `project`.

    Its `result` also says why there may be no more words.
    """
    from patterns.training.running_text import load_frequencies
    from patterns.training.training_set import load_training_words

    revision, lists = store.get_latest_revision(project), list(project.lists)
    words = load_training_words(lists, revision, [Status.BARE, *HYPHENATED_STATUSES])
    frequencies = load_frequencies(lists, revision)
    counts = frequencies.count_tokens(words.texts)  # 0 for a word shorter than MIN_WORD_LENGTH
    lines = np.flatnonzero(has_status(words.block, UNDECIDED_STATUSES) & (counts > 0))
    ranked_lines = lines[np.argsort(-counts[lines], kind="stable")[:MAX_RANKED_COUNT]]
    result = {
        "has_frequencies": bool(counts.any()),
        "has_bare_words": bool(counts[has_status(words.block, [Status.BARE])].any()),
        "is_truncated": len(lines) > MAX_RANKED_COUNT,
    }
    subject = analyses.format_subject(project.pk)
    return analyses.save_analysis(
        Analysis(
            project=project, topic=AnalysisTopic.FREQUENT, subject=subject, revision=revision, result=result
        ),
        {"keys": extract_spellings(words.texts[ranked_lines]).tolist()},
    )
