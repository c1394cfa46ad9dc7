"""Everything that the desk shows about a word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from wordlists.core.entries import Entry, Status
from wordlists.core.text.kinds import find_differing_gaps, transfer_to_spelling
from wordlists.core.text.spelling import escape_hyphens
from wordlists.importing.sentences import Quotation, load_quotations
from wordlists.models import AUDIT_SAMPLE, Project, Queue, Report, ReviewItem, Source
from wordlists.review.decisions.threads import Post, Thread, load_threads
from wordlists.review.decisions.verdicts import format_vote
from wordlists.review.desk.evidence import Evidence, WordEvidence
from wordlists.review.desk.segments import WordSegment, build_segments
from wordlists.review.items.findings import describe_finding
from wordlists.review.items.queries import QUEUE_DESCRIPTIONS
from wordlists.store.words import WordInLists, complete_conflict_texts, compute_stamp, find_or_build_words

MAX_DISMISSED_DOUBT = 0.3
REASON_DESCRIPTIONS = {
    Queue.UNSURE.value: gettext_lazy(
        "Its marked gap is uncertain, and your answer resolves many words like it."
    ),
    Queue.SUSPECTS.value: gettext_lazy("The model suspects an error in it."),
    AUDIT_SAMPLE: gettext_lazy("Shown at random, to measure how many words are still wrong."),
}


class Proposal(NamedTuple):
    """An alternative hyphenation, and a description of its origin."""

    text: str
    origin: str


@dataclass
class Card:
    """The data with which the desk renders one review item."""

    item: ReviewItem
    in_lists: WordInLists
    origin: str
    proposals: list[Proposal]
    gaps: list[int]  # the gaps in question
    evidence: WordEvidence
    thread: Thread
    group_peer_count: int  # the other open words of its group
    quotations: list[Quotation]

    @property
    def entry(self) -> Entry:
        return self.in_lists.entry

    @property
    def stamp(self) -> str:
        return compute_stamp(self.entry)

    @property
    def is_bare(self) -> bool:
        """Whether the word has no hyphenation to show."""
        return self.item.is_blind or (self.entry.status == Status.BARE and not self.is_stream_prediction)

    @property
    def is_excluded(self) -> bool:
        return self.entry.status == Status.EXCLUDED

    @property
    def is_stream_prediction(self) -> bool:
        return _is_stream_prediction(self.item, self.in_lists)

    @property
    def listed_text(self) -> str:
        """The entry's marked text. A blind card has only the spelling."""
        return escape_hyphens(self.entry.spelling) if self.item.is_blind else self.entry.marked_text

    @property
    def initial_text(self) -> str:
        """The marked text with which the card's editor starts."""
        return self.item.proposed if self.is_stream_prediction else self.listed_text

    @property
    def reason_description(self) -> str:
        """Why the stream or a document's check selected the word; otherwise empty, unless it is blind."""
        if self.item.finding:
            return describe_finding(self.item.finding, self.item.finding_probability or 0)
        if self.item.is_blind:
            return _("Two pattern sets break this word differently. Choose the right one, or set the breaks.")
        reason = self.item.reason if self.item.in_stream else ""
        if reason == Queue.SUSPECTS and not self.proposals:
            if self.gaps:
                return _("The model is unsure of the marked gap.")
            return _("Nothing speaks against this word, but it is the least certain one left.")
        return str(REASON_DESCRIPTIONS.get(reason) or QUEUE_DESCRIPTIONS[Queue(reason)]) if reason else ""

    @property
    def question(self) -> tuple[str, str] | None:
        """The letters before and after the gap that the card asks about, if it proposes nothing."""
        if self.proposals or not self.gaps:
            return None
        return self.entry.spelling[: self.gaps[0]], self.entry.spelling[self.gaps[0] :]

    @property
    def alternative(self) -> str:
        """The item's alternative, unless the card already shows the same breaks."""
        shown_texts = self.item.text, self.item.proposal
        return (
            ""
            if self.item.reason == AUDIT_SAMPLE or self.item.alternative in shown_texts
            else self.item.alternative
        )

    @property
    def segments(self) -> list[WordSegment]:
        return build_segments(self.initial_text, self.gaps)

    @property
    def detector_summary(self) -> str:
        """The error detector's assessment of a bad or missed break; empty for other queues."""
        if self.item.reason not in (Queue.BAD, Queue.MISSED) or self.item.doubt is None:
            return ""
        if not _is_question(self.item):
            return _("The model favours the proposal.")
        if self.item.doubt > MAX_DISMISSED_DOUBT:
            return _("The model is unsure.")
        return _("The model favours the listed hyphenation.")


def _is_stream_prediction(item: ReviewItem, word: WordInLists) -> bool:
    """Return whether the card shows only the stream's prediction, which is newer than a stored one."""
    if _is_question(item) and word.entry.status == Status.BARE:
        return False
    return item.in_stream and item.reason in (Queue.UNSURE, AUDIT_SAMPLE) and not word.is_listed


def _is_question(item: ReviewItem) -> bool:
    """Return whether `item` names a doubtful gap instead of proposing another hyphenation."""
    return bool(item.gap) and item.proposal == item.text


def _find_questioned_gaps(item: ReviewItem, entry: Entry, proposals: list[Proposal]) -> list[int]:
    if item.is_blind:
        return sorted(find_differing_gaps(item.text, item.proposal))
    if item.checked_text:
        return sorted(find_differing_gaps(item.checked_text, item.proposal))
    gaps = {gap for proposal in proposals for gap in find_differing_gaps(entry.marked_text, proposal.text)}
    return sorted(gaps or {item.gap} - {0})


def build_cards(
    project: Project, viewer: User, items: Sequence[ReviewItem], assignable_items: QuerySet[ReviewItem]
) -> list[Card]:
    """Return a card for each of `items`. Group sizes are counted among `assignable_items`."""
    if not items:
        return []
    words = find_or_build_words(project, {item.key: item.text for item in items})
    evidence = Evidence(project)
    sources = project.sources.in_bulk()
    groups = {item.group for item in items} - {""}
    group_sizes = Counter(
        assignable_items.filter(group__in=groups).order_by().values_list("group", flat=True)
    )
    threads = load_threads(project, words, viewer)
    quotations = load_quotations(project, words)

    def build_card(item: ReviewItem) -> Card:
        key, entry, thread = item.key, words[item.key].entry, threads[item.key]
        is_prediction = _is_stream_prediction(item, words[key])
        proposals = [] if is_prediction else collect_proposals(entry, thread, sources, item)
        if item.is_blind:
            proposals = [Proposal(item.text, ""), Proposal(item.proposal, "")]
        gaps = _find_questioned_gaps(item, entry, proposals)
        return Card(
            item,
            words[key],
            describe_origin(entry, thread, sources),
            proposals,
            gaps,
            evidence.collect_for_word(words[key], gaps),
            thread,
            max(group_sizes[item.group] - 1, 0),
            quotations[key],
        )

    return [build_card(item) for item in items]


def describe_origin(entry: Entry, thread: Thread, sources: dict[int, Source]) -> str:
    """Describe the origin of the listed hyphenation, whose pending decision keeps it, and who removed it."""
    pending_posts = [post for post in thread.open_posts if post.kind == "pending"]
    supporters = [_describe_post(post) for post in pending_posts if post.hyphenation == format_vote(entry)]
    removals = [
        _("but removed from %s") % sources[conflict.source]
        for conflict in entry.conflicting_hyphenations
        if conflict.removed
    ]
    return "; ".join([_describe_entry_origin(entry, thread, sources), *supporters, *removals])


def _describe_post(post: Post) -> str:
    origin = _("%(name)s’s question") if post.kind == "question" else _("%(name)s’s decision")
    return origin % {"name": post.author.get_username()}


def _describe_entry_origin(entry: Entry, thread: Thread, sources: dict[int, Source]) -> str:
    if entry.reviewer:
        template = (
            _("excluded by %(names)s") if entry.status == Status.EXCLUDED else _("decided by %(names)s")
        )
        return template % {"names": thread.format_reviewers(entry)}
    if entry.status == Status.BARE:
        return _("no breaks are known yet")
    if entry.status == Status.PREDICTED:
        return _("predicted; nobody has checked it")
    if not entry.source and entry.other_sources:
        return _("changed by a rule or in preparing the list")
    return _describe_source(sources.get(entry.source))


def _describe_source(source: Source | None) -> str:
    if not source:
        return _("typed in")
    return _("from %(source)s") % {"source": source.citation or source.name}


def collect_proposals(
    entry: Entry, thread: Thread, sources: dict[int, Source], item: ReviewItem | None = None
) -> list[Proposal]:
    """Return the distinct unlisted hyphenations from `thread`, the conflicts, the reports and `item`."""
    proposals = [
        Proposal(text, _describe_post(post))
        for post in thread.open_posts
        for text in post.hyphenation.split()
    ]
    conflicts = zip(complete_conflict_texts(entry), entry.conflicting_hyphenations, strict=True)
    proposals += [
        Proposal(text, _describe_source(sources.get(conflict.source))) for text, conflict in conflicts
    ]
    reported_proposals = (
        _build_report_proposals(entry, thread.open_reports)
        if not item or item.reason == Queue.REPORTED
        else []
    )
    proposals += reported_proposals
    if (
        item
        and not _is_question(item)
        and item.reason not in (Queue.CONFLICTS, Queue.DISCUSSION, Queue.REPORTED)
    ):
        proposals.append(Proposal(item.proposed, _describe_proposer(item)))
    if item and item.checked_text:
        proposals.append(Proposal(item.checked_text, _("what your patterns do")))
    # A hyphenation keeps its own case, since `Po-lish` and `pol-ish` may both be correct.
    texts: dict[str, str] = {}
    origins: dict[str, dict[str, None]] = {}
    for text, origin in proposals:
        texts.setdefault(respelled := transfer_to_spelling(text, entry.spelling), text)
        origins.setdefault(respelled, {})[origin] = None
    # An excluded or ambiguous word may have its own breaks proposed, which differs from keeping it.
    # A reader or a check may ask for no break at all.
    if not ((reported_proposals or (item and item.checked_text)) and entry.status == Status.BARE):
        origins.pop(format_vote(entry), None)
    return [Proposal(texts[respelled], "; ".join(names)) for respelled, names in origins.items()]


def _build_report_proposals(entry: Entry, reports: list[Report]) -> list[Proposal]:
    """Return the hyphenations in `reports`, most frequent first.

    For a bare `entry` the released hyphenation is added, in case the reader is wrong.
    """
    hyphenations = Counter(report.adapt_to_entry(entry) for report in reports).most_common()
    proposals = [Proposal(text, _("reported by a reader")) for text, _count in hyphenations]
    if reports and entry.status == Status.BARE:
        proposals.append(
            Proposal(
                transfer_to_spelling(reports[-1].released_text, entry.spelling),
                _("as in release %(name)s") % {"name": reports[-1].release},
            )
        )
    return proposals


def _describe_proposer(item: ReviewItem) -> str:
    if item.checked_text:
        return _("what the check suggests")
    if item.opened_by:
        return _("sent by %(name)s") % {"name": item.opened_by.author.get_username()}
    if item.proposal != item.alternative or item.reason == AUDIT_SAMPLE:
        return _("what the model suggests")
    return _("what the patterns do, and the model agrees")
