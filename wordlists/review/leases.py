"""Leases: a word that is assigned to one reviewer is not assigned to another for LEASE_DURATION."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet, Value
from django.utils import timezone

from wordlists import store
from wordlists.models import NAMED_QUEUES, Lease, Project, Queue, ReviewItem, Role

LEASE_DURATION, SKIP_DURATION = timedelta(minutes=5), timedelta(hours=12)
MIN_BATCH_SIZE, MAX_BATCH_SIZE = 2, 8
CANDIDATES_PER_CARD = 6  # several, since colleagues compete for the same items at the same time


class QueueCounts(NamedTuple):
    """The count of a queue's open items, and of those unavailable to a reviewer. The names are JSON keys."""

    open: int
    held: int
    skipped: int
    answered: int

    @property
    def batch_size(self) -> int:
        """How many cards a desk holds at once: fewer in a short queue, to leave items for colleagues."""
        return min(max(self.open // 4, MIN_BATCH_SIZE), MAX_BATCH_SIZE)


class UnavailableKeys(NamedTuple):
    """The keys that cannot be assigned to a reviewer, by reason.

    The field names match those of `QueueCounts`.
    """

    held: set[str]  # leased by others
    skipped: set[str]
    answered: set[str]  # or under discussion, and so waiting for someone else

    @property
    def keys(self) -> set[str]:
        return self.held | self.skipped | self.answered


class LeaseResult(NamedTuple):
    """The result of `lease_items`."""

    new_items: list[ReviewItem]
    lost_keys: list[str]  # held by the reviewer, but since dequeued or leased by a colleague
    unavailable: UnavailableKeys


def find_unavailable_keys(project: Project, user: User) -> UnavailableKeys:
    """Return the keys that cannot be assigned to `user`.

    It uses one query, because it also runs under the lock.
    """
    leases = project.leases.filter(until__gt=timezone.now())
    queries_by_reason: dict[str, QuerySet[Any]] = {
        "held": leases.filter(skipped=False).exclude(holder=user),
        "skipped": leases.filter(skipped=True, holder=user),
        "answered": project.votes.pending().filter(submission__author=user),
        "discussed": project.review_items.filter(reason=Queue.DISCUSSION, is_open=True),
    }
    first_query, *other_queries = (
        rows.values_list("key", Value(reason)) for reason, rows in queries_by_reason.items()
    )
    keys: dict[str, set[str]] = {reason: set() for reason in queries_by_reason}
    for key, reason in first_query.union(*other_queries, all=True):
        keys[reason].add(key)
    held_keys, skipped_keys, answered_keys, discussed_keys = keys.values()
    # Only a maintainer is assigned a word under discussion. Everyone else answers in its thread.
    if discussed_keys and project.get_role(user) == Role.MAINTAINER:
        return UnavailableKeys(held_keys, skipped_keys, answered_keys - discussed_keys)
    return UnavailableKeys(held_keys, skipped_keys, answered_keys | discussed_keys)


def count_queue(items: QuerySet[ReviewItem], unavailable: UnavailableKeys) -> QueueCounts:
    """Count `items`, in total and for each reason in `unavailable`."""
    counts = {name: Count("pk", filter=Q(key__in=keys)) for name, keys in unavailable._asdict().items()}
    return QueueCounts(**items.aggregate(open=Count("pk"), **counts))


def find_next_queue(project: Project, unavailable: UnavailableKeys, excluded_queue: str = "") -> Queue | None:
    """Return the first named queue, other than `excluded_queue`, that has an available item, or None."""
    available_items = project.review_items.filter(is_open=True).exclude(key__in=unavailable.keys)
    return next(
        (
            queue
            for queue in NAMED_QUEUES
            if queue != excluded_queue and available_items.filter_queue(queue).exists()
        ),
        None,
    )


def lease_items(
    project: Project,
    user: User,
    items: QuerySet[ReviewItem],
    max_count: int,
    held_keys: Collection[str],
    unavailable: UnavailableKeys,
) -> LeaseResult:
    """Lease up to `max_count` more of `items`, in their order, and renew the leases on `held_keys`."""
    max_count = max(max_count, 0)
    # Select before taking the lock. Under it, only check that no colleague has leased them meanwhile.
    while True:
        other_items = items.exclude(key__in={*unavailable.keys, *held_keys})
        candidate_keys = list(other_items.values_list("key", flat=True)[: CANDIDATES_PER_CARD * max_count])
        with store.lock_project(project):
            unavailable = find_unavailable_keys(project, user)
            requested_keys = {*held_keys, *candidate_keys} - unavailable.keys
            available_ids = dict(items.filter(key__in=requested_keys).order_by().values_list("key", "pk"))
            new_keys = [key for key in candidate_keys if key in available_ids][:max_count]
            if len(new_keys) == max_count or len(candidate_keys) < CANDIDATES_PER_CARD * max_count:
                _create_leases(project, user, available_ids.keys() & {*held_keys, *new_keys})
                break
    items_by_id = (
        items.order_by().select_related("opened_by__author").in_bulk([available_ids[key] for key in new_keys])
    )
    # An item may have been closed or deleted since the lock was released.
    new_items = [items_by_id[available_ids[key]] for key in new_keys if available_ids[key] in items_by_id]
    return LeaseResult(new_items, [key for key in held_keys if key not in available_ids], unavailable)


def lease_words(project: Project, user: User, keys: Collection[str]) -> set[str]:
    """Lease those of `keys` that are available to `user`, queued or not, and return them."""
    with store.lock_project(project):
        available_keys = set(keys) - find_unavailable_keys(project, user).keys
        _create_leases(project, user, available_keys)
    return available_keys


def _create_leases(project: Project, user: User, keys: Collection[str]) -> None:
    until = timezone.now() + LEASE_DURATION
    _upsert_leases([Lease(project=project, key=key, holder=user, until=until) for key in keys])


def skip_word(project: Project, user: User, key: str) -> None:
    """Withhold the word `key` from `user` for SKIP_DURATION, leaving it to other reviewers."""
    with store.lock_project(project):
        _upsert_leases(
            [Lease(project=project, key=key, holder=user, until=timezone.now() + SKIP_DURATION, skipped=True)]
        )


def unskip_words(project: Project, user: User, keys: Collection[str] | None = None) -> None:
    """Make the skipped `keys`, or all skipped words if None, available to `user` again.

    `keys` return to the desk, so they stay leased. The stream may drop any word that is not.
    """
    skip_leases = project.leases.filter(holder=user, skipped=True)
    with store.lock_project(project):
        (skip_leases if keys is None else skip_leases.filter(key__in=keys)).delete()
        if keys:
            lease_words(project, user, keys)


def reclaim_words(project: Project, user: User, keys: Collection[str]) -> None:
    """Lease those of `keys` that no colleague holds, even if they have a pending decision or a discussion."""
    with store.lock_project(project):
        _create_leases(project, user, set(keys) - find_unavailable_keys(project, user).held)


def release_leases(
    project: Project, user: User, keys: Collection[str], leased_by: datetime | None = None
) -> None:
    """Delete the leases of `user` on `keys`, except those taken after `leased_by`.

    The exception matters because a page's last request may arrive after the next page's first. All expired
    leases are deleted here too, since this runs far less often than assignment.
    """
    now = timezone.now()
    own_leases = Q(holder=user, skipped=False, key__in=keys, until__lte=(leased_by or now) + LEASE_DURATION)
    with store.lock_project(project):
        project.leases.filter(own_leases | Q(until__lt=now)).delete()


def _upsert_leases(leases: Sequence[Lease]) -> None:
    Lease.objects.bulk_create(
        leases,
        update_conflicts=True,
        unique_fields=["project", "key", "holder"],
        update_fields=["until", "skipped"],
    )
