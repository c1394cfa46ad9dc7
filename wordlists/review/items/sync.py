"""Synchronising the queues with the lists.

`QueueState.seen_revision` is the last change set that the queues reflect. Each large operation calls
`sync_queues` after publishing, so that no page has to do that work. Readers of a queue call it too, in case a
process died in between. A decision needs no sync: it updates its items in its own transaction.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from hyphsite.jobs.models import Job, JobState
from hyphsite.jobs.tasks import CURRENT_ATTEMPT
from wordlists import store
from wordlists.core.text.strings import Strings
from wordlists.models import ChangeSet, ChangeSetKind, Project, Queue, QueueState, ReviewItem, Submission
from wordlists.models.review import SubmissionQuerySet
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE, UNDECIDED, reconcile_items
from wordlists.review.items.list_conflicts import find_list_conflicts, find_sourced_lists
from wordlists.review.items.samples import sample_lists
from wordlists.store.words import find_reviewable_lists

# Above this, rechecking the queued words is faster than listing the changed ones.
MAX_INCREMENTAL_WORD_COUNT = 200
MAX_REVISION_LAG = 500  # `seen_revision` may lag by this many decisions, so that most calls need not write it


def sync_queues(project: Project) -> QueueState:
    """Update the queues for every published change set, and return their state.

    Large changes are left to a running job that has published and is about to synchronise.
    """
    state, _created = QueueState.objects.get_or_create(project=project)
    revision = store.get_latest_revision(project)
    lists = [[word_list.pk, word_list.use] for word_list in find_reviewable_lists(project)]
    conflicts = project.review_items.filter(reason=Queue.CONFLICTS, is_open=True)
    needs_more_conflicts = state.more_conflicts and conflicts.count() < MAX_QUEUE_SIZE // 10
    lists_unchanged = state.lists == lists and not needs_more_conflicts
    changes = project.changes.filter(pk__gt=state.seen_revision, pk__lte=revision).exclude(
        kind=ChangeSetKind.DECISION, interactive=True
    )
    pending_changes = list(changes.only("project", "kind", "size", "interactive").order_by("pk"))
    if lists_unchanged and not pending_changes and revision < state.seen_revision + MAX_REVISION_LAG:
        return state
    pending_size = sum(change.size for change in pending_changes)
    if pending_size > MAX_INCREMENTAL_WORD_COUNT and _has_job_about_to_sync(project):
        return state

    keys = _find_undone_keys(pending_changes)
    large_changes = [change for change in pending_changes if not change.interactive]
    more_conflicts, unqueued = state.more_conflicts, state.unqueued
    sourced_lists = find_sourced_lists(project)
    # If lists would have to be compared, looking up more changed words is still faster.
    max_word_count = MAX_QUEUE_SIZE if len(sourced_lists) > 1 and not unqueued else MAX_INCREMENTAL_WORD_COUNT
    if lists_unchanged and sum(change.size for change in large_changes) <= max_word_count:
        keys |= store.find_changed_keys(changes)
    elif lists_unchanged and all(change.kind == ChangeSetKind.PREDICTION for change in large_changes):
        keys |= store.find_changed_keys(changes.filter(interactive=True))
        keys |= _find_repredicted_keys(project, large_changes)
    else:
        list_conflict_keys, disagreeing = find_list_conflicts(sourced_lists, revision)
        within_list_keys = _find_conflict_keys(project, revision)
        conflict_keys = list(dict.fromkeys([*within_list_keys, *list_conflict_keys[: MAX_QUEUE_SIZE + 1]]))
        # A resolved conflict gets a new item if it recurs.
        queued = project.review_items.filter(UNDECIDED).exclude(reason=Queue.CONFLICTS, is_open=False)
        keys |= {*queued.values_list("key", flat=True), *conflict_keys[:MAX_QUEUE_SIZE]}
        more_conflicts = len(conflict_keys) > MAX_QUEUE_SIZE
        unqueued = Counter(disagreeing[~list_conflict_keys.is_in(Strings.from_items(keys))])
    reconcile_items(project, keys)
    if conflicts.exists() and not project.samples.exists():
        sample_lists(project, revision)
    unchanged_state = QueueState.objects.filter(project=project, seen_revision=state.seen_revision)
    unchanged_state.update(
        seen_revision=revision, lists=lists, more_conflicts=more_conflicts, unqueued=unqueued
    )
    state.refresh_from_db()
    return state


def _find_repredicted_keys(project: Project, changes: list[ChangeSet]) -> set[str]:
    """Return the queued keys that the predictions `changes` wrote.

    They create no conflicts, so no others matter.
    """
    queued_keys = Strings.from_items(project.review_items.filter(UNDECIDED).values_list("key", flat=True))
    return store.find_written_keys(changes, queued_keys) if queued_keys else set()


def _has_job_about_to_sync(project: Project) -> bool:
    """Return whether a running job has published and will synchronise, and the caller is not itself a job.

    Pages then skip the seconds of work that it takes. Meanwhile stamps prevent stale decisions.
    """
    running_jobs = Job.objects.filter(scope=project.scope, state=JobState.RUNNING, published=True)
    return not CURRENT_ATTEMPT.get() and running_jobs.exists()


def _find_conflict_keys(project: Project, revision: int) -> list[str]:
    """Return up to MAX_QUEUE_SIZE + 1 keys that are in conflict within a list at `revision`."""
    lists_with_conflicts = [
        word_list for word_list in find_reviewable_lists(project) if word_list.counts["conflicts"]
    ]
    blocks = chain.from_iterable(
        store.iter_blocks(word_list, revision=revision, conflicts=True) for word_list in lists_with_conflicts
    )
    return list(islice(chain.from_iterable(block.key for block in blocks), MAX_QUEUE_SIZE + 1))


def iter_undone_submissions(
    undo: ChangeSet, undone: bool = True
) -> Iterator[tuple[SubmissionQuerySet, bool]]:
    """Yield the submissions that `undo` affects, and whether they are now undone.

    Undoing an undo restores them.
    """
    targets = ChangeSet.objects.filter(reversals__change=undo)
    yield Submission.objects.filter(change__in=targets), undone
    for earlier_undo in targets.filter(kind=ChangeSetKind.UNDO).distinct():
        yield from iter_undone_submissions(earlier_undo, not undone)


def _find_undone_keys(changes: list[ChangeSet]) -> set[str]:
    keys: set[str] = set()
    for change in changes:
        if change.kind != ChangeSetKind.UNDO:
            continue
        for submissions, _undone in iter_undone_submissions(change):
            keys.update(*submissions.values_list("results", flat=True))
            keys.update(ReviewItem.objects.filter(closed_by__in=submissions).values_list("key", flat=True))
    return keys
