"""Listing and counting the items of the queues."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Value
from django.utils.translation import gettext_lazy as _

from wordlists.core.text.expressions import build_regex_search
from wordlists.models import (
    NAMED_QUEUES,
    ListUse,
    Project,
    Queue,
    QueueState,
    ReviewItem,
    Source,
    Vote,
    WordList,
)
from wordlists.models.first_rows import fetch_first_rows
from wordlists.models.review import ACTIVE_VOTE
from wordlists.review.items.lifecycle import UNDECIDED
from wordlists.review.items.sync import sync_queues
from wordlists.store.words import find_reviewable_lists

AGREEMENT_WINDOW_SIZE = 1000
QUEUE_DESCRIPTIONS = {
    Queue.CONFLICTS: _("Two sources or two lists break the word differently."),
    Queue.BAD: _("The patterns break where the list does not."),
    Queue.MISSED: _("The list has a break that the patterns do not find."),
    Queue.SUSPECTS: _("Similar words, or the decisions so far, suggest an error in the listed breaks."),
    Queue.UNSURE: _("Nobody has checked these breaks yet, and they are among the least certain."),
    Queue.CHANGED: _("A correction of the pattern file has changed this word too. Keep it if it is right."),
    Queue.SECOND_LOOK: _("Already decided, but very unlike similar words. Each comes back only once."),
    Queue.EDGES: _("The first or last letter may be a syllable of its own."),
    Queue.SENT: _("Someone asked for these words to be looked at."),
    Queue.REPORTED: _("Readers say that the released patterns break these words wrongly."),
    Queue.DISCUSSION: _("Two people disagree, or one has asked. A maintainer resolves these."),
    Queue.NEXT: _("The words most worth a decision now. Each decision changes what comes next."),
}


@dataclass(frozen=True)
class QueueFilter:
    """Restricts a queue to the items that match every field that is set."""

    word_list: WordList | None = None
    source: Source | None = None
    frequency: int | None = None  # the minimum
    expression: str = ""  # matches the listed hyphenation if it has a hyphen, otherwise the key


def count_open_items(project: Project) -> dict[str, int]:
    """Return the count of open items by queue name. The conflicts include those beyond the queue's size."""
    state = sync_queues(project)
    items = project.review_items.filter(is_open=True, is_transient=False)
    counts = dict(items.values_list("reason").annotate(Count("pk")))
    if state.more_conflicts:
        within_list_count = sum(word_list.counts["conflicts"] for word_list in find_reviewable_lists(project))
        # If only one list is named, the other has conflicting hyphenations and already counts the word.
        between_list_count = sum(
            count for lists, count in _count_by_disagreeing_lists(state).items() if lists.count(",") > 2
        )
        counts[Queue.CONFLICTS] = within_list_count + between_list_count
    return {queue: counts.get(queue, 0) for queue in map(str, NAMED_QUEUES)}


def sum_training_counts(project: Project) -> Counter[str]:
    """Return the sum of `WordList.counts` over the training lists.

    A word counts once for each list that has it.
    """
    counts: Counter[str] = Counter()
    for word_list in project.lists.filter(use=ListUse.TRAINING):
        counts.update(word_list.counts)
    return counts


def sum_undecided(counts: Counter[str]) -> int:
    """Return the number of bare, predicted and sourced words in `counts`, which the stream can assign."""
    return counts["bare"] + counts["predicted"] + counts["sourced"]


def count_undecided(project: Project) -> int:
    """Return the number of undecided entries in the project's training lists."""
    return sum_undecided(sum_training_counts(project))


def count_list_conflicts(word_list: WordList) -> int:
    """Return how many words of `word_list` are in conflict only because another training list disagrees."""
    if word_list.use != ListUse.TRAINING or word_list.project.lists.filter(use=ListUse.TRAINING).count() < 2:
        return 0
    counts = _count_by_disagreeing_lists(sync_queues(word_list.project))
    return sum(count for lists, count in counts.items() if f",{word_list.pk}," in lists)


def _count_by_disagreeing_lists(state: QueueState) -> Counter[str]:
    """Return the word count for each value of `ReviewItem.disagreeing`, including words under discussion."""
    queued = ReviewItem.objects.filter(UNDECIDED, project=state.project_id, reason=Queue.CONFLICTS)
    counts = queued.exclude(disagreeing="").values_list("disagreeing").annotate(Count("pk"))
    return Counter(dict(counts)) + Counter(state.unqueued)


def find_open_items(
    project: Project, queue: str, queue_filter: QueueFilter | None = None
) -> QuerySet[ReviewItem]:
    """Synchronise the queues, and return the open items of `queue` that match `queue_filter`, in order."""
    sync_queues(project)
    items = project.review_items.filter_open(queue)
    items = items.annotate(in_stream=Value(queue == Queue.NEXT))  # type: ignore[no-redef]
    if not queue_filter:
        return items
    if queue_filter.word_list:
        items = items.filter(lists__contains=f",{queue_filter.word_list.pk},")
    if queue_filter.source:
        items = items.filter(sources__contains=f",{queue_filter.source.pk},")
    if queue_filter.frequency:
        items = items.filter(frequency__gte=queue_filter.frequency)
    if queue_filter.expression:
        search = build_regex_search(queue_filter.expression, project.language)
        rows = list(items.values_list("pk", "text" if search.hyphenated else "key"))
        items = items.filter(pk__in=[rows[i][0] for i in search.find_matches([word for _pk, word in rows])])
    return items


def count_agreements(project: Project) -> tuple[int, int]:
    """Return how many of the latest second decisions agreed with the first, and how many were examined.

    A disagreement counts even if it is undone, since its author has seen the first decision by then.
    """
    second_votes = Vote.objects.filter(Q(ACTIVE_VOTE) | Q(agrees=False), agrees__isnull=False).order_by("-pk")
    rows = fetch_first_rows(second_votes.values_list("agrees"), AGREEMENT_WINDOW_SIZE, project=project.pk)
    return sum(agrees for (agrees,) in rows), len(rows)
