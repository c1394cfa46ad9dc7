"""Replacing the items that the last round queued. Leases, votes, comments and sent words are unaffected."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from django.db import connection

from wordlists import store
from wordlists.core.text.spelling import parse_breaks
from wordlists.models import Project, Queue, QueueState, ReviewItem
from wordlists.review.items import sync
from wordlists.review.items.candidates import SCORED_REASONS, Candidate, build_candidate_item
from wordlists.review.items.lifecycle import (
    MAX_QUEUE_SIZE,
    UNDECIDED,
    WordsByKey,
    iter_throttled_batches,
    reconcile_items,
)

REFILLED_QUEUES = (*SCORED_REASONS, Queue.EDGES)


def refill_queues(
    project: Project, candidates: Iterable[Candidate], candidate_counts: Mapping[Queue, int]
) -> None:
    """Replace the last round's items with `candidates`, of which those of one reason are sorted best first.

    `candidate_counts` is the size that each queue would have without its limit. Old items are deleted last,
    so a crash empties no queue.
    """
    sync.sync_queues(project)
    # A word gets only one second look, and a word that waits for its second decision keeps its proposal.
    waiting_items = project.review_items.filter_open(Queue.NEXT).filter(
        key__in=project.votes.pending().values("key")
    )
    frozen_pairs = {
        *project.review_items.filter(reason=Queue.SECOND_LOOK).values_list("key", "reason"),
        *waiting_items.values_list("key", "reason"),
    }
    candidates_by_key: dict[str, list[Candidate]] = {}
    counts: Counter[str] = Counter()
    for candidate in candidates:
        counts[candidate.reason] += 1
        if (
            counts[candidate.reason] <= MAX_QUEUE_SIZE
            and (candidate.key, candidate.reason) not in frozen_pairs
        ):
            candidates_by_key.setdefault(candidate.key, []).append(candidate)
    queued_pairs = _reprioritise_unchanged_items(project, candidates_by_key)
    unqueued_keys = [
        key
        for key, word_candidates in candidates_by_key.items()
        if any((key, candidate.reason) not in queued_pairs for candidate in word_candidates)
    ]

    def propose_items(words: WordsByKey) -> list[ReviewItem]:
        new_items = [
            item
            for key, word in words.items()
            for candidate in candidates_by_key[key]
            if (item := build_candidate_item(candidate, word))
        ]
        queued_pairs.update((item.key, item.reason) for item in new_items)
        return new_items

    reconcile_items(project, unqueued_keys, propose_items)
    delete_obsolete_items(project, REFILLED_QUEUES, queued_pairs)
    QueueState.objects.filter(project=project).update(candidate_counts=candidate_counts)


def _reprioritise_unchanged_items(
    project: Project, candidates_by_key: Mapping[str, list[Candidate]]
) -> set[tuple[str, str]]:
    """Update the open items that differ from their candidate only in priority and doubt.

    Return their keys and reasons. After a small change most items are such, and need no lookup of their word.
    """
    items = project.review_items.filter(is_open=True, is_transient=False, reason__in=SCORED_REASONS)
    rows, unchanged_pairs = [], set()
    for pk, key, reason, text, proposal, alternative, gap in items.values_list(
        "pk", "key", "reason", "text", "proposal", "alternative", "gap"
    ):
        for candidate in candidates_by_key.get(key, ()):
            if (
                (candidate.reason, candidate.gap) == (reason, gap)
                and (not candidate.text or parse_breaks(candidate.text) == parse_breaks(text))
                and {*candidate.proposal} == {*parse_breaks(proposal)}
                and (candidate.alternative is None) == (not alternative)
                and {*(candidate.alternative or ())} == {*parse_breaks(alternative)}
            ):
                rows.append((candidate.priority, candidate.doubt, pk))
                unchanged_pairs.add((key, reason))
    # `bulk_update` takes many times as long as the database does.
    statement = f"UPDATE {ReviewItem._meta.db_table} SET priority = %s, doubt = %s WHERE id = %s"
    for batch in iter_throttled_batches(rows):
        with store.lock_project(project), connection.cursor() as cursor:
            cursor.executemany(statement, batch)
    return unchanged_pairs


def delete_obsolete_items(
    project: Project, queues: Sequence[Queue], queued_pairs: set[tuple[str, str]]
) -> None:
    """Delete the undecided items of `queues` whose (key, reason) is not in `queued_pairs`.

    The item of a word that waits for its second decision is kept. One in the stream becomes transient, since
    it may be on a desk.
    """
    pending_keys = set(project.votes.pending().values_list("key", flat=True))
    rows = project.review_items.filter(UNDECIDED, reason__in=queues).values_list("pk", "key", "reason")
    obsolete_ids = [
        pk for pk, key, reason in rows if (key, reason) not in queued_pairs and key not in pending_keys
    ]
    for batch in iter_throttled_batches(obsolete_ids):
        with store.lock_project(project):
            items = ReviewItem.objects.filter(UNDECIDED, pk__in=batch)
            items.filter(position=None).delete()
            items.update(is_transient=True)
