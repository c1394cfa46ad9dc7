"""Accepting readers' reports into `Queue.REPORTED`, subject to rate limits, and dismissing them."""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.kinds import compute_signature
from wordlists.models import Project, Queue, Report, ReportState
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE, PENDING_REPORT, build_item, update_items
from wordlists.store.words import find_or_build_words, find_words

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SENDER_HOURLY_LIMIT, SENDER_DAILY_LIMIT, PROJECT_DAILY_LIMIT = 30, 100, 1000
MAX_REPORTS_PER_WORD = 8  # for one release. The desk has a keyboard shortcut for each hyphenation.
MAX_NOTE_LENGTH = 500


class ReportLimitError(InputError):
    """A rate limit is reached. The same report may be accepted later."""


def hash_sender(remote_addr: str) -> str:
    """Return a keyed hash of `remote_addr`. An IPv6 address counts as its /64, which one household has."""
    try:
        ip = ip_address(remote_addr)
    except ValueError:
        network = remote_addr
    else:
        is_ipv6 = isinstance(ip, IPv6Address)
        network = str(
            getattr(ip, "ipv4_mapped", None) or (ip_network((ip, 64), strict=False) if is_ipv6 else ip)
        )
    return salted_hmac("report", network, algorithm="sha256").hexdigest()[:32]


def receive_report(report: Report) -> None:
    """Save `report`, and queue its word unless members have already handled that hyphenation.

    The reader is not told which happened, because the lists are private. Raise ReportLimitError at a rate
    limit.
    """
    project = report.project
    with store.lock_project(project):
        project.reports.filter(created__lt=timezone.now() - DAY).exclude(sender="").update(sender="")
        earlier_reports = list(project.reports.filter(key=report.key))
        equivalent_reports = [
            other
            for other in earlier_reports
            if compute_signature(other.reading) == compute_signature(report.reading)
        ]
        if any((other.sender, other.note) == (report.sender, report.note) for other in equivalent_reports):
            return  # a double click, or a reload
        _check_limits(report, earlier_reports)
        _close_answered_reports(project, [report.key])
        report.state = _determine_state(report, equivalent_reports)
        report.save()
        if report.state == ReportState.QUEUED:
            _enqueue_reported_words(project, [report.key])


def _determine_state(report: Report, equivalent_reports: list[Report]) -> ReportState:
    """Return the state of the new `report`. A decided word is requeued only for a new hyphenation."""
    if equivalent_reports and all(other.state == ReportState.DISMISSED for other in equivalent_reports):
        return ReportState.DISMISSED
    if find_pending_reports(report.project).filter(key=report.key).exists():
        return ReportState.QUEUED
    word = find_words(report.project, [report.key]).get(report.key)
    is_decided = word and word.entry.status in (Status.REVIEWED, Status.EXCLUDED)
    if (
        word
        and is_decided
        and (equivalent_reports or word.entry.marked_text == report.adapt_to_entry(word.entry))
    ):
        return ReportState.ANSWERED
    return ReportState.QUEUED


def _close_answered_reports(project: Project, keys: Collection[str]) -> None:
    """Close the answered reports on `keys`, so that requeuing a word does not reopen them."""
    queued_reports = project.reports.filter(key__in=keys, state=ReportState.QUEUED)
    queued_reports.exclude(PENDING_REPORT).update(state=ReportState.ANSWERED)


def _check_limits(report: Report, earlier_reports: list[Report]) -> None:
    project, now = report.project, timezone.now()
    recent_reports = project.reports.filter(created__gte=now - DAY)
    sender_reports = recent_reports.filter(sender=report.sender)
    if sender_reports.count() >= SENDER_DAILY_LIMIT:
        message = _("One network address may send %(limit)d reports a day. Please send the rest tomorrow.")
        raise ReportLimitError(message % {"limit": SENDER_DAILY_LIMIT})
    if sender_reports.filter(created__gte=now - HOUR).count() >= SENDER_HOURLY_LIMIT:
        message = _("One network address may send %(limit)d reports an hour. Please send the rest later.")
        raise ReportLimitError(message % {"limit": SENDER_HOURLY_LIMIT})
    open_items = project.review_items.filter(reason=Queue.REPORTED, is_open=True)
    if recent_reports.count() >= PROJECT_DAILY_LIMIT or open_items.count() >= MAX_QUEUE_SIZE:
        raise ReportLimitError(_("This project has more reports than it can read. Please try another day."))
    release_report_count = sum(
        other.release == report.release and other.state != ReportState.DISMISSED for other in earlier_reports
    )
    if release_report_count >= MAX_REPORTS_PER_WORD:
        raise ReportLimitError(_("Thank you, but this word has been reported many times already."))


def _enqueue_reported_words(project: Project, keys: Collection[str]) -> None:
    """Queue each of `keys` with its most reported hyphenation as the proposal, ranked by its report count."""
    reports = list(project.reports.filter(key__in=keys, state=ReportState.QUEUED))
    words = find_or_build_words(project, {report.key: report.reading for report in reversed(reports)})
    counts_by_key: dict[str, Counter[str]] = {}
    for report in reports:
        counts_by_key.setdefault(report.key, Counter())[report.adapt_to_entry(words[report.key].entry)] += 1
    new_items = [
        build_item(Queue.REPORTED, words[key], counts.most_common(1)[0][0], counts.total())
        for key, counts in counts_by_key.items()
    ]
    update_items(project, {key: word if word.entries else None for key, word in words.items()}, new_items)


def find_pending_reports(project: Project) -> QuerySet[Report]:
    """Return the reports whose word still waits for a decision."""
    return project.reports.filter(PENDING_REPORT)


def dismiss_reports(project: Project, report_ids: Collection[int]) -> None:
    """Dismiss the pending reports `report_ids`, changing no list.

    A word leaves the queue with its last report.
    """
    with store.lock_project(project):
        keys_by_id = dict(find_pending_reports(project).filter(pk__in=report_ids).values_list("pk", "key"))
        project.reports.filter(pk__in=keys_by_id).update(state=ReportState.DISMISSED)
        project.review_items.filter(reason=Queue.REPORTED, key__in=keys_by_id.values()).delete()
        _enqueue_reported_words(project, set(keys_by_id.values()))


def restore_reports(project: Project, report_ids: Collection[int]) -> None:
    """Requeue the dismissed reports `report_ids`."""
    with store.lock_project(project):
        keys_by_id = dict(
            project.reports.filter(pk__in=report_ids, state=ReportState.DISMISSED).values_list("pk", "key")
        )
        _close_answered_reports(project, keys_by_id.values())
        project.reports.filter(pk__in=keys_by_id).update(state=ReportState.QUEUED)
        _enqueue_reported_words(project, set(keys_by_id.values()))
