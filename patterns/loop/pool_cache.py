"""Storing a project's pool, caching it in each process, and replacing it when it is outdated."""

import io
import threading
from datetime import timedelta

import numpy as np
from django.db.models import Q
from django.utils import timezone

from hyphsite import jobs
from hyphsite.files import compress_bytes, decompress_bytes
from hyphsite.jobs import Json
from hyphsite.jobs.models import Job, JobState
from patterns.loop.pool import MAX_LISTED_COUNT, LoadedPool, build_pool_arrays
from patterns.models import Pool
from patterns.training.config import TrainingConfig
from patterns.training.recipes import load_setup
from wordlists import store
from wordlists.models import ChangeSetKind, Project
from wordlists.models.history import NON_DECISION_KINDS
from wordlists.review.decisions.recent import (
    RECENT_VOTE_COUNT,
    find_first_recent_vote_id,
)
from wordlists.review.items.samples import sample_lists
from wordlists.store.words import find_reviewable_lists

POOL_FORMAT = 2  # Raise it when the arrays or the model change, so that stored pools are built again.
QUICK_LISTED_COUNT = 30_000  # the limit inside a request; a worker then builds the full pool
# If no worker has started the refresh job by then, a request rebuilds the pool.
POOL_REFRESH_TIMEOUT = timedelta(minutes=1)
MAX_CACHED_POOL_COUNT = 4  # per process
MAX_VOTE_COUNT = RECENT_VOTE_COUNT * 3 // 2  # Beyond this, a rebuild moves the older votes into the baseline.


_POOL_CACHE: dict[int, LoadedPool] = {}  # by project id, least recently used first
_POOL_CACHE_LOCK = threading.Lock()


def get_current_pool(project: Project, config: TrainingConfig) -> LoadedPool:
    """Return the pool of `project` from the process's cache, building or loading it first if necessary.

    A missing or outdated pool is replaced at once by a quick one. A valid pool that needs a refresh is
    rebuilt here only if no worker does so in time.
    """
    pool = _find_valid_pool(project, config) or _build_pool(project, config, QUICK_LISTED_COUNT)
    if _needs_refresh(pool) and not _request_refresh(pool):
        pool = _build_pool(project, config, MAX_LISTED_COUNT)
    with _POOL_CACHE_LOCK:
        loaded_pool = _POOL_CACHE.pop(project.pk, None)
        if not loaded_pool or loaded_pool.created != pool.created:
            del loaded_pool  # Free the old pool before loading the new one.
            loaded_pool = _load_pool(project)
        _POOL_CACHE[project.pk] = loaded_pool
        if len(_POOL_CACHE) > MAX_CACHED_POOL_COUNT:
            del _POOL_CACHE[next(iter(_POOL_CACHE))]
    return loaded_pool


def load_full_pool(project: Project) -> LoadedPool:
    """Return the full pool of `project`, building it first if necessary. This process does not cache it."""
    config = TrainingConfig.from_project(project)
    pool = _find_valid_pool(project, config)
    if not pool or _needs_refresh(pool):
        _build_pool(project, config, MAX_LISTED_COUNT)
    return _load_pool(project)


def _find_valid_pool(project: Project, config: TrainingConfig) -> Pool | None:
    """Return the stored pool of `project` without its contents, or None if it is missing or outdated."""
    pool = Pool.objects.filter(project=project).defer("packed").first()
    is_valid = pool and pool.settings == _build_pool_settings(project, config) and not _is_outdated(pool)
    return pool if is_valid else None


def _build_pool_settings(project: Project, config: TrainingConfig) -> Json:
    """Return the settings of `project` and `config` that a pool depends on, for `Pool.settings`."""
    return {
        "format": POOL_FORMAT,
        "lists": [list(row) for row in project.lists.values_list("pk", "use", "pinned", "pin__pattern_set")],
        "base_file": load_setup(project).base_file_id,
        "minimums": [project.left, project.right],
        "letters": config.letters
        and [config.letters.vowels, config.letters.syllabic, *config.letters.digraphs],
        "related": config.related and config.related.pk,
    }


def _is_outdated(pool: Pool) -> bool:
    """Return whether a change set after `pool.revision` invalidates `pool`.

    Later decisions, the undoing of those decisions and the loop's own predictions do not.
    """
    later_changes = pool.project.changes.filter(pk__gt=pool.revision, kind__in=NON_DECISION_KINDS)
    return later_changes.filter(
        ~Q(kind__in=[ChangeSetKind.UNDO, ChangeSetKind.PREDICTION])
        | Q(kind=ChangeSetKind.PREDICTION, word_lists__pinned=True)
        | Q(reversal__reverted_changes__lte=pool.revision)
        | Q(reversal__reverted_changes__kind__in=set(NON_DECISION_KINDS) - {ChangeSetKind.UNDO})
    ).exists()


def _needs_refresh(pool: Pool) -> bool:
    """Return whether `pool` is quick, or over MAX_VOTE_COUNT votes old. It stays valid until replaced."""
    return pool.is_quick or find_first_recent_vote_id(pool.project, MAX_VOTE_COUNT) > pool.first_vote


def _request_refresh(pool: Pool) -> bool:
    """Enqueue the refresh of `pool`, once per pool, and return whether to go on waiting for a worker.

    The job has a scope of its own, because no page needs to show it.
    """
    scope = f"pool {pool.project_id}"
    job = Job.objects.filter(scope=scope, created__gte=pool.created).last() or jobs.enqueue(
        refresh_pool, {"project_id": pool.project_id}, title="Sampling the words to ask about", scope=scope
    )
    return (
        job.state == JobState.RUNNING or timezone.now() < (job.finished or job.created) + POOL_REFRESH_TIMEOUT
    )


@jobs.task("loop.refresh_pool", queue_name="long", repeatable=True)
def refresh_pool(project_id: int) -> Json:
    """Build the full pool of project `project_id`, if its current pool still needs a refresh."""
    pool = Pool.objects.filter(project=project_id, project__deleted_at=None).defer("packed").first()
    if pool and _needs_refresh(pool):
        _build_pool(pool.project, TrainingConfig.from_project(pool.project), MAX_LISTED_COUNT)
    return {}


def _build_pool(project: Project, config: TrainingConfig, max_listed_count: int) -> Pool:
    """Sample the words, with up to `max_listed_count` listed ones, fit the baseline, and save the pool."""
    settings, lists = _build_pool_settings(project, config), find_reviewable_lists(project)
    pool = Pool(project=project, revision=store.get_latest_revision(project), settings=settings)
    pool.first_vote = find_first_recent_vote_id(project)
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **build_pool_arrays(pool, lists, max_listed_count))
    pool.packed, pool.created = compress_bytes(buffer.getbuffer()), timezone.now()
    if not project.samples.exists():
        sample_lists(project, pool.revision)
    with store.lock_project(project):
        Pool.objects.filter(project=project).delete()
        pool.save()
    return pool


def _load_pool(project: Project) -> LoadedPool:
    """Read and unpack the stored pool of `project`."""
    pool = Pool.objects.get(project=project)
    return LoadedPool(pool, dict(np.load(io.BytesIO(decompress_bytes(pool.packed)))))
