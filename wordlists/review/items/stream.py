"""The stream: the open items with the highest priority, each word once.

A refresh numbers only the few items that are assigned next, in `ReviewItem.position`. So its work and a
desk's queries do not grow with the queues, and an item whose priority is stale needs no update.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from django.utils import timezone

from wordlists import store
from wordlists.models import AUDIT_SAMPLE, Project, Queue, ReviewItem
from wordlists.models.review import ReviewItemQuerySet
from wordlists.review.items.candidates import SCORED_REASONS, Candidate, build_candidate_item
from wordlists.review.items.lifecycle import (
    GAIN_FACTORS,
    MODEL_PROPOSAL_REASONS,
    WordsByKey,
    reconcile_items,
    save_items,
)

WAITING_POSITION, DROPPED_POSITION = -1, 1_000_000  # A candidate's position is its index.
MAX_WAITING_COUNT = 200

ItemsByKeyAndReason = dict[tuple[str, str], ReviewItem]


def find_top_items(project: Project, queue: Queue, count: int) -> list[ReviewItem]:
    """Return the first `count` open items of `queue` whose word has no pending vote."""
    items = project.review_items.filter_open(queue)
    return list(items.exclude(key__in=project.votes.pending().values("key"))[:count])


def rank_words(
    project: Project, scored: Sequence[Candidate], count: int, *, second_looks: bool = True
) -> list[Candidate]:
    """Return the model's `scored` candidates and up to `count` open items of each reason, each word once.

    Sent and then reported words come first, and the others by descending priority. Items that the model has
    not scored again come last. If `second_looks` is false, that reason is omitted.
    """

    def load_candidates(*queues: Queue) -> list[Candidate]:
        return [
            Candidate.from_item(item) for queue in queues for item in find_top_items(project, queue, count)
        ]

    unscored = load_candidates(
        *(queue for queue in GAIN_FACTORS if second_looks or queue != Queue.SECOND_LOOK)
    )
    stale = load_candidates(*SCORED_REASONS) if len(scored) < count else []
    candidate_by_key: dict[str, Candidate] = {}
    for candidate in chain(
        load_candidates(Queue.SENT, Queue.REPORTED),
        sort_by_priority([*scored, *unscored]),
        sort_by_priority(stale),
    ):
        candidate_by_key.setdefault(candidate.key, candidate)
    return list(candidate_by_key.values())


def sort_by_priority(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return `candidates` by descending priority. Ties keep their order."""
    return sorted(candidates, key=lambda candidate: -candidate.priority)


def replace_stream(project: Project, candidates: Sequence[Candidate]) -> None:
    """Make the items of `candidates` the stream, in that order.

    A word that waits for its second decision comes first, with the proposal that the first reviewer saw. A
    leased word keeps its item, but is not assigned again unless it is among `candidates`.
    """
    pending_keys = set(project.votes.pending().values_list("key", flat=True))
    candidate_by_key = {
        candidate.key: candidate for candidate in candidates if candidate.key not in pending_keys
    }
    _save_proposals(project, candidate_by_key)
    # Under the lock, since any of the items may be assigned or decided at any moment.
    with store.lock_project(project):
        selected_ids = _save_positions(project, candidate_by_key)
        _drop_unselected_items(project, selected_ids)
        _prepend_waiting_items(project)


def _load_open_items(project: Project, keys: Collection[str]) -> ItemsByKeyAndReason:
    # `is_open` as a filter would let the database choose an index of all the project's open items.
    return {
        (item.key, item.reason): item for item in project.review_items.filter(key__in=keys) if item.is_open
    }


def _find_item(items: ItemsByKeyAndReason, candidate: Candidate) -> ReviewItem | None:
    """Return the one of `items` that `candidate` selects.

    For a scored candidate, a round's item that shows what the patterns do takes precedence.
    """
    if candidate.reason in SCORED_REASONS:
        for reason in Queue.CHANGED, Queue.BAD, Queue.MISSED:
            if (item := items.get((candidate.key, reason))) and not item.is_transient:
                return item
    return items.get((candidate.key, candidate.reason))


def _is_renewable(item: ReviewItem) -> bool:
    """Return whether the proposal of `item` is the model's, and so follows the decisions."""
    has_model_proposal = bool(item.alternative) and item.reason != Queue.CHANGED
    return item.is_transient or item.reason in MODEL_PROPOSAL_REASONS or has_model_proposal


def _save_proposals(project: Project, candidate_by_key: dict[str, Candidate]) -> None:
    """Update the model's proposals from `candidate_by_key`, adding a transient item if a word has none."""
    items = _load_open_items(project, candidate_by_key)
    renewed_by_key, is_transient_by_key = {}, {}
    for key, candidate in candidate_by_key.items():
        if candidate.reason in (*SCORED_REASONS, AUDIT_SAMPLE):
            item = _find_item(items, candidate)
            if item and not _is_renewable(item):
                continue
            is_transient_by_key[key] = not item or item.is_transient
            renewed_by_key[key] = (
                Candidate.from_item(item)._replace(proposal=candidate.proposal, doubt=candidate.doubt)
                if item and item.reason != candidate.reason
                else candidate
            )

    def propose_items(words: WordsByKey) -> list[ReviewItem]:
        new_items = list(
            filter(None, (build_candidate_item(renewed_by_key[key], words[key]) for key in words))
        )
        for new_item in new_items:
            new_item.is_transient = is_transient_by_key[new_item.key]
        return new_items

    reconcile_items(project, is_transient_by_key, propose_items)


def _save_positions(project: Project, candidate_by_key: dict[str, Candidate]) -> dict[str, int]:
    """Give the open item of each candidate its position and priority, and return the items' ids by key."""
    items, id_by_key, changed_items = _load_open_items(project, candidate_by_key), {}, []
    for position, candidate in enumerate(candidate_by_key.values()):
        if item := _find_item(items, candidate):
            id_by_key[item.key] = item.pk
            if (item.position, item.priority) != (position, candidate.priority):
                item.position, item.priority = position, candidate.priority
                changed_items.append(item)
    save_items(changed_items)
    return id_by_key


def _drop_unselected_items(project: Project, selected_ids: dict[str, int]) -> None:
    """Remove all items but `selected_ids` from the stream, except those of other leased or waiting words."""
    # Closed items are included, since an undo would return the word to the stream twice.
    same_word_items = project.review_items.filter(key__in=selected_ids).exclude(pk__in=selected_ids.values())
    _remove_from_stream(same_word_items)
    other_items = project.review_items.filter_open(Queue.NEXT).exclude(pk__in=selected_ids.values())
    other_items = other_items.exclude(key__in=project.votes.pending().values("key"))
    leased_keys = project.leases.filter(until__gt=timezone.now()).values("key")
    _remove_from_stream(other_items.exclude(key__in=leased_keys))
    other_items.exclude(position=DROPPED_POSITION).update(position=DROPPED_POSITION)


def _remove_from_stream(items: ReviewItemQuerySet) -> None:
    items.filter(is_transient=True).delete()
    items.exclude(position=None).update(position=None)


def _prepend_waiting_items(project: Project) -> None:
    """Move the words that wait for a second decision to the start, adding up to MAX_WAITING_COUNT."""
    items = project.review_items.filter(is_open=True, key__in=project.votes.pending().values("key"))
    stream_items = items.filter_queue(Queue.NEXT)
    stream_items.exclude(position=WAITING_POSITION).update(position=WAITING_POSITION)
    other_items = items.exclude(reason=Queue.DISCUSSION).exclude(key__in=stream_items.values("key"))
    if id_by_key := dict(other_items.values_list("key", "pk")[:MAX_WAITING_COUNT]):
        _remove_from_stream(project.review_items.filter(key__in=id_by_key).exclude(pk__in=id_by_key.values()))
        project.review_items.filter(pk__in=id_by_key.values()).update(position=WAITING_POSITION)
