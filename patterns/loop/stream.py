"""The stream: learning from the decisions so far, and selecting the words with the highest priority."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from msgspec import to_builtins

from hyphsite.locks import acquire_named_lock
from patterns.engine.recipe import LetterClasses
from patterns.loop.audit import compute_error_estimate
from patterns.loop.progress import MIN_AUDIT_SAMPLE_COUNT
from patterns.loop.scorer import CandidateSelector
from patterns.models import Stream
from wordlists.models import Lease, Project, Queue
from wordlists.review.decisions.recent import RecentDecision
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.queries import find_open_items
from wordlists.review.items.stream import rank_words, replace_stream
from wordlists.review.items.sync import sync_queues

BASE_UNLEASED_COUNT, UNLEASED_PER_COLLEAGUE = 32, 8  # unleased words that a refresh provides
MAX_PAUSE_SECONDS = 4
MAX_POLLS_PER_SECOND = 5  # by all of a project's desks together
# Every AUDIT_INTERVAL-th word is a random audit sample, for the error estimate. The sparse interval applies
# from SPARSE_AUDIT_THRESHOLD samples on.
AUDIT_INTERVAL, SPARSE_AUDIT_INTERVAL, SPARSE_AUDIT_THRESHOLD = 10, 30, 200
# Until there is an estimate, sample n is due at decision n * INITIAL_AUDIT_INTERVAL. Overdue samples are
# MIN_AUDIT_INTERVAL apart, or adjacent while the decision count is in CATCH_UP_RANGE.
INITIAL_AUDIT_INTERVAL, MIN_AUDIT_INTERVAL = 8, 3
CATCH_UP_RANGE = range(64, 100)


def refresh_stream(project: Project, min_count: int, *, second_looks: bool = True) -> None:
    """Ensure that the stream has `min_count` unleased words, if the project has as many. It needs no round.

    The result reflects every decision saved before the call. Callers that have waited for the lock together
    share one refresh. If `second_looks` is false, the stream gets no words from that queue.
    """
    call_time, items = timezone.now(), find_open_items(project, Queue.NEXT)
    with _lock_stream(project):
        is_fresh = Stream.objects.filter(project=project, started__gte=call_time).exists()
        has_excluded_items = not second_looks and items.filter(reason=Queue.SECOND_LOOK).exists()
        if not is_fresh or has_excluded_items or _count_unleased_items(project) < min_count:
            _rebuild_stream(project, min_count, second_looks)


class RefreshResult(NamedTuple):
    """The response to a desk's refresh request. The desk's script reads the field names as JSON keys."""

    wait: float  # 0 if the stream was refreshed, otherwise the seconds after which to retry
    has_more: bool = True  # The project may have words beyond those in the stream.


def refresh_for_desk(project: Project, user: User) -> RefreshResult:
    """Refresh the stream for the desk of `user`, or tell it when to retry. This never waits for the lock.

    While colleagues hold leases, refreshes are separated by a pause, which leaves the server time for their
    saves.
    """
    colleague_count = (
        _filter_active_leases(project)
        .filter(skipped=False)
        .exclude(holder=user)
        .values("holder")
        .distinct()
        .count()
    )
    retry_seconds = 1 + colleague_count / MAX_POLLS_PER_SECOND
    with _lock_stream(project, wait=False) as is_acquired:
        if not is_acquired:
            return RefreshResult(retry_seconds)
        if (
            pause_seconds := _compute_remaining_pause(project, colleague_count)
        ) > 0 and _count_unleased_items(project) > 2 * colleague_count:
            return RefreshResult(max(pause_seconds, retry_seconds))
        return RefreshResult(
            0,
            _rebuild_stream(
                project, BASE_UNLEASED_COUNT + UNLEASED_PER_COLLEAGUE * colleague_count, True, user
            ),
        )


def infer_letters(project: Project) -> LetterClasses:
    """Return the letter classes that the model infers from the pool and the decisions of `project`."""
    with _lock_stream(project):
        return CandidateSelector(project).letters


def _lock_stream(project: Project, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Return the cross-process lock for building the pool of `project` and fitting its models."""
    return acquire_named_lock(f"stream-{project.pk}", wait=wait)


def _filter_active_leases(project: Project) -> QuerySet[Lease]:
    return project.leases.filter(until__gt=timezone.now())


def _count_unleased_items(project: Project) -> int:
    items = project.review_items.filter_open(Queue.NEXT)
    return items.exclude(key__in=_filter_active_leases(project).values("key")).count()


def _compute_remaining_pause(project: Project, colleague_count: int) -> float:
    """Return the seconds until the next refresh is due, which are not positive if it is due now.

    The pause is the last refresh's duration times `colleague_count`, up to MAX_PAUSE_SECONDS.
    """
    last_refresh = Stream.objects.filter(project=project).first()
    if not last_refresh or not last_refresh.started or not last_refresh.finished:
        return 0
    pause_seconds = min(
        (last_refresh.finished - last_refresh.started).total_seconds() * colleague_count, MAX_PAUSE_SECONDS
    )
    return pause_seconds - abs(timezone.now() - last_refresh.finished).total_seconds()


def _rebuild_stream(
    project: Project, target_count: int, second_looks: bool, user: User | None = None
) -> bool:
    """Refit the models, replace the stream with `target_count` unleased words, and store the error estimate.

    Words leased to anyone but `user` stay as they were assigned. Return whether enough words were found.
    """
    start_time, leases = timezone.now(), _filter_active_leases(project)
    sync_queues(project)
    colleague_keys = leases.filter(skipped=False).exclude(holder=user).values("key")
    assigned_items = project.review_items.filter_open(Queue.NEXT).filter(key__in=colleague_keys)
    assigned_keys = set(assigned_items.values_list("key", flat=True))
    target_count += max(leases.values("key").distinct().count() - len(assigned_keys), 0)
    # Assigned words are selected again and then dropped, so that no similar word repeats their question.
    selector, selection_count = CandidateSelector(project), target_count + len(assigned_keys)
    scored = selector.select_candidates(selection_count)
    ranked = rank_words(project, scored, selection_count, second_looks=second_looks)
    candidates = _insert_audit_samples(
        [candidate for candidate in ranked if candidate.key not in assigned_keys],
        selector,
        target_count,
        assigned_keys,
    )
    replace_stream(project, candidates)
    fields = {
        "estimate": to_builtins(compute_error_estimate(selector)),
        "started": start_time,
        "finished": timezone.now(),
    }
    Stream.objects.update_or_create(project=project, defaults=fields)
    return len(candidates) >= target_count


def iter_audit_indices(decisions: Sequence[RecentDecision], max_count: int) -> Iterator[int]:
    """Yield the indices below `max_count` at which the stream has an audit sample, after `decisions`.

    Cards that a desk holds or has not saved delay a sample. The first ones are due at fixed decision counts,
    so that these delays do not add up.
    """
    sample_count = sum(decision.is_audit_sample and decision.is_trainable for decision in decisions)
    # The index of the last decided sample, which is negative.
    index = -next(
        (age for age, decision in enumerate(reversed(decisions), 1) if decision.is_audit_sample),
        len(decisions) + 1,
    )
    min_interval = 1 if len(decisions) in CATCH_UP_RANGE else MIN_AUDIT_INTERVAL
    while True:
        sample_count += 1
        if sample_count <= MIN_AUDIT_SAMPLE_COUNT:
            due_index = sample_count * INITIAL_AUDIT_INTERVAL - len(decisions) - 1
            index = max(due_index, index + min_interval, 0)
        else:
            interval = AUDIT_INTERVAL if sample_count <= SPARSE_AUDIT_THRESHOLD else SPARSE_AUDIT_INTERVAL
            index = max(index + interval, 0)
        if index >= max_count:
            return
        yield index


def _insert_audit_samples(
    candidates: list[Candidate], selector: CandidateSelector, max_count: int, excluded_keys: set[str]
) -> list[Candidate]:
    """Return up to `max_count` of `candidates`, with random words that are not in `excluded_keys`."""
    sample_by_index = dict(
        zip(
            iter_audit_indices(selector.counted_decisions, max_count),
            selector.iter_audit_samples(excluded_keys),
            strict=False,
        )
    )
    sample_keys = {sample.key for sample in sample_by_index.values()}
    candidates = [candidate for candidate in candidates if candidate.key not in sample_keys]
    for index, sample in sample_by_index.items():
        candidates.insert(index, sample)
    return candidates[:max_count]
