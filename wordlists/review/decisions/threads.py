"""A word's thread: every hyphenation that people have given it, with their notes, questions and comments."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Literal, NamedTuple

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from wordlists.core.entries import Entry
from wordlists.models import Project, Queue, Report, ReportState, Vote
from wordlists.review.decisions.verdicts import format_vote
from wordlists.review.items.lifecycle import PENDING_REPORT

PostKind = Literal["comment", "question", "sent", "decided", "pending", "earlier", "withdrawn", "hidden"]


class Post(NamedTuple):
    """One vote, question or comment in a thread."""

    kind: PostKind
    author: User
    created: datetime
    text: str = ""
    hyphenation: str = ""  # in the format of `Vote.reading`
    vote_id: int = 0  # set only if the viewer may withdraw the vote
    is_loanword: bool = False


@dataclass
class Thread:
    """The posts and readers' reports on one word."""

    key: str
    is_discussed: bool = False
    posts: list[Post] = field(default_factory=list)  # oldest first
    reports: list[Report] = field(default_factory=list)  # from readers, oldest first
    open_reports: list[Report] = field(default_factory=list)  # those of them that wait for a decision

    @property
    def open_posts(self) -> list[Post]:
        """The pending decisions, and the questions of the current discussion."""
        last_decided_index = max(
            (index for index, post in enumerate(self.posts) if post.kind == "decided"), default=-1
        )
        return [
            post
            for index, post in enumerate(self.posts)
            if post.kind == "pending"
            or (post.kind == "question" and self.is_discussed and index > last_decided_index)
        ]

    def format_reviewers(self, entry: Entry) -> str:
        """Return the names of all whose last decision matches `entry`, which records only one reviewer."""
        if not entry.reviewer:
            return ""
        latest_by_author = {post.author: post for post in self.posts if post.kind in ("decided", "earlier")}
        agreeing_authors = [
            author for author, post in latest_by_author.items() if post.hyphenation == format_vote(entry)
        ]
        if entry.reviewer not in [author.pk for author in agreeing_authors]:
            agreeing_authors += User.objects.filter(pk=entry.reviewer)
        return get_text_list([*sorted(author.get_username() for author in agreeing_authors)], _("and"))


def build_thread_url(project: Project, key: str) -> str:
    return reverse("thread", args=[project.slug], query={"w": key})


def load_threads(project: Project, keys: Collection[str], viewer: User) -> dict[str, Thread]:
    """Return the thread of each of `keys`, as `viewer` may see it. No lease is taken."""
    threads = {key: Thread(key) for key in keys}
    items = project.review_items.filter(key__in=threads, reason__in=(Queue.SENT, Queue.DISCUSSION))
    for item in items.select_related("opened_by__author"):
        thread, submission = threads[item.key], item.opened_by
        if item.reason == Queue.DISCUSSION:
            thread.is_discussed = item.is_open
        # The note of a submission with results belongs to its votes.
        elif submission and submission.note and not submission.results:
            thread.posts.append(Post("sent", submission.author, submission.created, submission.note))
    comments = project.comments.filter(key__in=threads).exclude(submission__undone=True)
    for comment in comments.select_related("author"):
        post = Post(
            "question" if comment.reading else "comment",
            comment.author,
            comment.created,
            comment.text,
            comment.reading,
        )
        threads[comment.key].posts.append(post)
    reports = project.reports.filter(key__in=threads).exclude(state=ReportState.DISMISSED)
    for report in reports.annotate(is_pending=PENDING_REPORT):
        threads[report.key].reports.append(report)
        if report.is_pending:
            threads[report.key].open_reports.append(report)
    votes_by_key: dict[str, list[Vote]] = {key: [] for key in threads}
    all_votes = project.votes.filter(key__in=threads).exclude(written=True, submission__undone=True)
    for vote in (
        all_votes.select_related("submission__author").defer("submission__results").order_by("key", "pk")
    ):
        votes_by_key[vote.key].append(vote)
    for key, thread in threads.items():
        thread.posts += _iter_vote_posts(votes_by_key[key], viewer, thread.is_discussed)
        thread.posts.sort(key=attrgetter("created"))
    return threads


def _iter_vote_posts(votes: list[Vote], viewer: User, is_discussed: bool) -> Iterator[Post]:
    """Yield the posts for `votes`.

    A colleague's first decision is hidden until there is an independent second.
    """
    last_written_id = max((vote.pk for vote in votes if vote.written), default=0)
    for vote in votes:
        submission, kind = vote.submission, _classify_vote(vote)
        is_own = submission.author == viewer
        if is_own or is_discussed or vote.pk <= last_written_id:
            withdrawable_id = vote.pk if is_own and kind == "pending" else 0
            yield Post(
                kind,
                submission.author,
                submission.created,
                submission.note,
                vote.reading,
                withdrawable_id,
                vote.is_loanword,
            )
        elif kind == "pending":
            yield Post("hidden", submission.author, submission.created)


def _classify_vote(vote: Vote) -> PostKind:
    if vote.withdrawn or vote.submission.undone:
        return "withdrawn"
    return "decided" if vote.written else "pending" if vote.is_pending else "earlier"
