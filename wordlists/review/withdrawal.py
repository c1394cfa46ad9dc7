"""Withdrawing one's own work: a whole submission, or a single pending decision."""

from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.history.undo import undo
from wordlists.models import Project, Queue, Submission
from wordlists.review.items.lifecycle import UNDECIDED, reconcile_items
from wordlists.review.leases import reclaim_words, release_leases


class WithdrawalResult(NamedTuple):
    """The keys that a withdrawn submission affected."""

    keys: list[str]
    skipped_message: str = ""  # empty unless some of the words have changed since


def undo_submission(project: Project, author: User, token: str) -> WithdrawalResult:
    """Withdraw the submission of `author` with `token`, and requeue its words. It is idempotent.

    Raise InputError if nothing was saved, or if someone else has decided one of its words since.
    """
    with store.lock_project(project):
        submission = project.submissions.filter(author=author, token=token).first()
        if not submission or not ((keys := _collect_submission_keys(submission)) or submission.change):
            raise InputError(_("Nothing of it had been saved."))
        if submission.undone:
            return WithdrawalResult(keys)
        dependent_votes = submission.votes.filter(spent_by__undone=False).exclude(spent_by__author=author)
        closed_items = project.review_items.filter(
            key__in=keys, closed_by__gt=submission.pk, closed_by__undone=False
        )
        if dependent_votes.exists() or (not submission.change and closed_items.exists()):
            raise InputError(_("Someone has resolved the word since."))
        # The desk is about to show these words again. The stream would drop them if they were not leased.
        item_keys = project.review_items.filter(key__in=keys).values_list("key", flat=True)
        reclaim_words(project, author, stream_keys := set(item_keys.exclude(position=None)))
        if not submission.change:
            project.submissions.filter(pk=submission.pk).set_undone(True)
    skipped_message = ""
    # Outside the lock, as a change set may be large. Its undo marks the submission as undone.
    if submission.change:
        undo_result = undo(submission.change, author)
        if not undo_result.change:
            raise InputError(undo_result.summary)
        skipped_message = undo_result.summary if undo_result.left_alone else ""
    reconcile_items(project, keys)
    # A word that stays in the discussion does not return to the desk, and is left to a maintainer.
    if discussed_keys := stream_keys.intersection(item_keys.filter(reason=Queue.DISCUSSION, is_open=True)):
        release_leases(project, author, discussed_keys)
    return WithdrawalResult(keys, skipped_message)


def _collect_submission_keys(submission: Submission) -> list[str]:
    related_managers = submission.votes, submission.comments, submission.opened, submission.closed
    return sorted({key for manager in related_managers for key in manager.values_list("key", flat=True)})


def withdraw_vote(project: Project, author: User, vote_id: int) -> str:
    """Withdraw the pending vote `vote_id` of `author`, and return its key.

    Raise InputError if it is not pending.
    """
    with store.lock_project(project):
        own_votes = project.votes.filter(pk=vote_id, submission__author=author)
        if not (vote := (own_votes.pending() | own_votes.filter(withdrawn=True)).first()):
            raise InputError(_("This decision no longer waits: it has been resolved, replaced or undone."))
        if not vote.withdrawn:
            own_votes.update(withdrawn=True, is_pending=False)
            # The word leaves the queues in which only its author's decisions had put it.
            opened_items = project.review_items.filter(UNDECIDED, key=vote.key, opened_by__author=author)
            opened_items.filter(opened_by__votes__key=vote.key).delete()
            reconcile_items(project, [vote.key])
    return vote.key
