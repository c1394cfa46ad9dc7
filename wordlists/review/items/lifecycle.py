"""Creating, opening and closing review items. A review item is one word and one reason to review it.

`reconcile_items` determines which of a word's items are open. An item closes when the word is decided, or
changes so that the proposal no longer applies. While a word is in the discussion, its other items are hidden.
A blind item hides all but the discussion, since they would reveal which of its hyphenations is listed.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from math import log1p
from operator import attrgetter
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from wordlists import store
from wordlists.core.entries import Entry, Status
from wordlists.core.text.breaks import to_plain_text, to_text_fields
from wordlists.core.text.contexts import compute_group_key
from wordlists.core.text.kinds import inherit_kinds
from wordlists.core.text.running_text import compute_importance
from wordlists.core.text.spelling import escape_hyphens
from wordlists.models import (
    AUDIT_SAMPLE,
    ChangeSet,
    Lease,
    Project,
    Queue,
    ReportState,
    ReviewItem,
    Submission,
    WordList,
)
from wordlists.models.first_rows import NO_LIMIT, fetch_first_rows
from wordlists.models.review import ACTIVE_VOTE
from wordlists.store.words import (
    WordInLists,
    build_new_word,
    complete_conflict_texts,
    compute_stamp,
    find_disagreeing_lists,
    find_words,
    get_default_list,
)

MAX_QUEUE_SIZE = 5000
BUSY_REVIEWER_COUNT = 4  # from this many reviewers on, batches are smaller and pauses longer
BATCH_SIZE, BUSY_BATCH_SIZE = 1000, 100  # words per transaction, which may block a reviewer's save
MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.02, 0.2

_FIELDS = [field for field in ReviewItem._meta.fields if not field.primary_key]
T = TypeVar("T")

UNDECIDED = (Q(closed_by=None) | Q(closed_by__undone=True)) & (Q(opened_by=None) | Q(opened_by__undone=False))
MANUAL_QUEUES = (Queue.SENT, Queue.REPORTED, Queue.DISCUSSION)
MODEL_PROPOSAL_REASONS = (Queue.SUSPECTS, Queue.UNSURE, AUDIT_SAMPLE)  # The stream renews their proposals.
# The priority for these reasons is the word's importance, times the factor and any doubt of the item.
GAIN_FACTORS = {Queue.CONFLICTS: 0.8, Queue.SECOND_LOOK: 0.6, Queue.EDGES: 0.4}
PENDING_REPORT = Q(state=ReportState.QUEUED) & Exists(
    ReviewItem.objects.filter(
        UNDECIDED, reason=Queue.REPORTED, project=OuterRef("project"), key=OuterRef("key")
    )
)

WordsByKey = Mapping[str, WordInLists | None]  # None for a word that no list has
ProposeItems = Callable[[WordsByKey], list[ReviewItem]]


def build_filter_fields(word: WordInLists) -> dict[str, str | int]:
    """Return the fields that a review item copies from the entries of `word`, for filtering."""
    sources = {source for entry in word.entries.values() for source in entry.sources}
    return {
        "frequency": word.frequency,
        "lists": _format_ids(word_list.pk for word_list in word.entries),
        "sources": _format_ids(sources),
        "disagreeing": format_disagreeing_lists(word.entries),
    }


def format_disagreeing_lists(entries: Mapping[WordList, Entry]) -> str:
    """Return the value of `ReviewItem.disagreeing` for a word's `entries`; empty if no lists disagree.

    A list whose entry has conflicting hyphenations is omitted, since it already counts the word as a
    conflict.
    """
    list_ids = [
        word_list.pk
        for word_list in find_disagreeing_lists(entries)
        if not entries[word_list].conflicting_hyphenations
    ]
    return _format_ids(list_ids) if list_ids else ""


def _format_ids(ids: Iterable[int]) -> str:
    return "".join(f",{pk}" for pk in sorted(ids)) + ","


def build_item(
    reason: str,
    word: WordInLists,
    proposal: str,
    priority: float = 0,
    doubt: float | None = None,
    gap: int = 0,
    alternative: str = "",
) -> ReviewItem:
    """Return an unsaved item that proposes the hyphenation `proposal` for `word`, for `reason`."""
    entry = word.entry
    # A conflicting hyphenation may differ from the listed one only by lacking a kind.
    proposal, marked = to_text_fields(
        proposal if reason == Queue.CONFLICTS else inherit_kinds(entry.marked, proposal)
    )
    item = ReviewItem(
        project_id=word.word_list.project_id,
        reason=reason,
        key=entry.key,
        text=entry.text,
        proposal=proposal,
        marked=entry.marked,
        marked_proposal=marked,
        stamp=compute_stamp(entry),
        priority=priority,
        doubt=doubt,
        gap=gap,
        alternative=alternative,
        **build_filter_fields(word),
    )
    if entry.status > Status.BARE:
        item.group = compute_group_key(entry.key, entry.text, item.compared_text)
    return item


def build_manual_item(submission: Submission, queue: Queue, word: WordInLists, proposal: str) -> ReviewItem:
    """Return an unsaved item opened by `submission`, ranked by submission age and then by frequency."""
    item = build_item(queue, word, proposal, priority=log1p(word.frequency) / 100 - submission.pk)
    item.opened_by = submission
    return item


def save_items(items: Iterable[ReviewItem]) -> None:
    """Insert `items`, each replacing the existing row for its word and reason.

    This uses raw SQL: for the ten thousand items of a round, `bulk_create` takes several times as long as the
    database does.
    """
    columns = [f'"{field.column}"' for field in _FIELDS]
    statement = f"""
        INSERT INTO {ReviewItem._meta.db_table} ({", ".join(columns)})
        VALUES ({", ".join(["%s"] * len(columns))})
        ON CONFLICT (project_id, "key", reason)
        DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in columns)}
    """
    if rows := list(map(attrgetter(*(field.attname for field in _FIELDS)), items)):
        with connection.cursor() as cursor:
            cursor.executemany(statement, rows)


def join_discussions(project: Project, author: User, keys: Collection[str]) -> None:
    """Record that `author` joins the discussions of `keys`, so that their openers cannot undo them."""
    discussions = project.review_items.filter(UNDECIDED, reason=Queue.DISCUSSION, key__in=keys)
    discussions.exclude(opened_by=None).exclude(opened_by__author=author).update(opened_by=None)


def iter_throttled_batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Yield `items` in batches, sleeping between them so that reviewers can acquire the project's lock."""
    reviewer_count = len(items) > BUSY_BATCH_SIZE and _count_active_reviewers()
    is_busy = reviewer_count >= BUSY_REVIEWER_COUNT
    batch_size, pause = BUSY_BATCH_SIZE if is_busy else BATCH_SIZE, 0.0
    for offset in range(0, len(items), batch_size):
        time.sleep(pause)
        start_time = time.monotonic()
        yield items[offset : offset + batch_size]
        pause = (
            min(time.monotonic() - start_time, MAX_PAUSE_SECONDS)
            if is_busy
            else MIN_PAUSE_SECONDS * bool(reviewer_count)
        )


def _count_active_reviewers() -> int:
    return Lease.objects.filter(until__gt=timezone.now(), skipped=False).values("holder").distinct().count()


def reconcile_items(
    project: Project, keys: Collection[str], propose: ProposeItems = lambda words: []
) -> None:
    """Open, close and add the items of `keys` to match the current entries.

    `propose` returns the new items for a batch of words. It may be called twice for the same batch.
    """

    def load_batch(batch: Sequence[str]) -> tuple[WordsByKey, list[ReviewItem]]:
        words = dict.fromkeys(batch) | find_words(project, batch)
        return words, propose(words)

    for batch in iter_throttled_batches(sorted(keys)):
        # Load before taking the lock, which blocks reviewers' saves, and again only if the result is stale.
        revision, prefetched = store.get_latest_revision(project), load_batch(batch)
        with store.lock_project(project):
            update_items(
                project, *(load_batch(batch) if _may_have_changed(project, batch, revision) else prefetched)
            )


def _may_have_changed(project: Project, keys: Collection[str], base_revision: int) -> bool:
    """Return whether a change set after `base_revision` may have changed any of `keys`.

    A decision's submission lists its words. Any other change set may have changed any word.
    """
    later_results = (
        ChangeSet.objects.filter(pk__gt=base_revision).order_by("pk").values_list("submission__results")
    )
    return any(
        not results or results.keys() & keys
        for (results,) in fetch_first_rows(later_results, NO_LIMIT, project=project.pk)
    )


def update_items(project: Project, words: WordsByKey, new_items: Sequence[ReviewItem] = ()) -> None:
    """Reconcile the items of `words` and add `new_items`.

    The caller holds the lock, and read `words` under it.
    """
    rows = project.review_items.filter(key__in=words).annotate(undecided=UNDECIDED)
    undecided = {(item.key, item.reason) for item in rows if item.undecided}  # type: ignore[attr-defined]
    items: dict[tuple[str, str], ReviewItem] = {(item.key, item.reason): item for item in rows}
    # Replacing blind items, as by sending a comparison's broken words, would bias their sample.
    frozen = {item_key for item_key in undecided if items[item_key].is_blind}
    changed_items = {
        (item.key, item.reason): item for item in new_items if (item.key, item.reason) not in frozen
    }
    for key, word in words.items():
        item_key = key, Queue.CONFLICTS.value
        if not word or not word.entry.conflicting_hyphenations:
            continue
        if item_key not in undecided or items[item_key].stamp != compute_stamp(word.entry):
            changed_items[item_key] = build_item(
                Queue.CONFLICTS, word, complete_conflict_texts(word.entry)[0]
            )
    for item_key in undecided & changed_items.keys():  # A replaced item may be on a desk.
        changed_items[item_key].position = items[item_key].position
    undecided |= changed_items.keys()
    items |= changed_items
    second_look_keys = [key for key, reason in undecided if reason == Queue.SECOND_LOOK]
    undecided -= {(key, Queue.SECOND_LOOK) for key in _find_confirmed_keys(project, words, second_look_keys)}
    blind_keys = {key for key, reason in undecided if items[key, reason].is_blind}
    for item_key, item in items.items():
        is_hidden = item.reason != Queue.DISCUSSION and (
            (item.key, Queue.DISCUSSION) in undecided or (item.key in blind_keys and not item.is_blind)
        )
        fields = _compute_item_fields(item, words[item.key], item_key in undecided and not is_hidden)
        if any(getattr(item, name) != value for name, value in fields.items()):
            vars(item).update(fields, id=None)
            changed_items[item_key] = item
    unqueued_keys = words.keys() - {item.key for item in items.values() if item.is_open}
    save_items((changed_items | _build_second_review_items(project, words, unqueued_keys)).values())


def _find_confirmed_keys(project: Project, words: WordsByKey, keys: Collection[str]) -> set[str]:
    """Return those of `keys` whose listed hyphenation is the latest decision of at least two people."""
    votes = project.votes.filter(key__in=keys).annotate(is_active=ACTIVE_VOTE).order_by("key", "pk")
    latest_texts = {
        (key, author): to_plain_text(reading)
        for key, author, reading, is_active in votes.values_list(
            "key", "submission__author", "reading", "is_active"
        )
        if is_active  # As a filter, it would let PostgreSQL choose the index of all the project's votes.
    }
    author_counts = Counter(
        key
        for (key, _author), text in latest_texts.items()
        if (word := words[key]) and text == word.entry.text
    )
    return {key for key, count in author_counts.items() if count > 1}


def _compute_item_fields(item: ReviewItem, word: WordInLists | None, should_be_open: bool) -> dict[str, Any]:
    """Return the field values that `item` should have, given the current `word`.

    An item from a round closes when the entry changes. An item that a person opened is updated instead.
    """
    if not word:
        return {"is_open": should_be_open and item.reason in MANUAL_QUEUES, "disagreeing": ""}
    entry = word.entry
    fields: dict[str, Any] = {"is_open": should_be_open, **build_filter_fields(word)}
    if item.reason in GAIN_FACTORS:
        importance = float(compute_importance(word.frequency, len(item.key)))
        fields["priority"] = importance * GAIN_FACTORS[Queue(item.reason)] * (item.doubt or 1)
    if not should_be_open or item.stamp == compute_stamp(entry):
        return fields
    if item.is_blind:
        return {**fields, "stamp": compute_stamp(entry)}
    # The stream's proposal remains valid for a word that a round has just predicted.
    is_predicted = (
        item.position is not None
        and item.reason in MODEL_PROPOSAL_REASONS
        and entry.status == Status.PREDICTED
    )
    # A round proposes plain breaks, so its proposal remains valid if only the kinds have changed.
    only_kinds_changed = entry.text == item.text and item.stamp == compute_stamp(entry.with_text(item.listed))
    if not (item.reason in MANUAL_QUEUES or is_predicted or only_kinds_changed):
        return {**fields, "is_open": False}
    group = compute_group_key(entry.key, entry.text, item.compared_text)
    fields["marked_proposal"] = to_text_fields(inherit_kinds(entry.marked, item.proposed))[1]
    return {
        **fields,
        "text": entry.text,
        "marked": entry.marked,
        "stamp": compute_stamp(entry),
        "group": group,
    }


def _build_second_review_items(
    project: Project, words: WordsByKey, keys: set[str]
) -> dict[tuple[str, str], ReviewItem]:
    """Return items for those of the unqueued `keys` that wait for a second decision.

    Each proposes the listed hyphenation, so that it does not reveal the first decision.
    """
    items = {}
    for vote in project.votes.pending().filter(key__in=keys).select_related("submission"):
        word = words[vote.key] or build_new_word(get_default_list(project), escape_hyphens(vote.key))
        items[vote.key, Queue.SENT.value] = build_manual_item(
            vote.submission, Queue.SENT, word, word.entry.text
        )
    return items
