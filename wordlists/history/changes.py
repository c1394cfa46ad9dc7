"""What a change set did to each word, and who may undo it."""

from collections.abc import Collection
from datetime import datetime
from itertools import islice, starmap
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from wordlists import store
from wordlists.core.entries import Entry, Status
from wordlists.core.text.spelling import escape_hyphens
from wordlists.models import ChangeSet, ChangeSetKind, Project, Reversal, Role, Submission, Vote, WordList
from wordlists.models.first_rows import NO_LIMIT, fetch_first_rows
from wordlists.models.history import NON_DECISION_KINDS
from wordlists.review.decisions.verdicts import DecisionResult


class WordPreview(NamedTuple):
    """A word's text and status after a change set."""

    text: str
    status: Status


class WordChange(NamedTuple):
    """A word's entry before and after a change set. None means that the list did not have the word."""

    before: Entry | None
    after: Entry | None

    @property
    def key(self) -> str:
        entry = self.before or self.after
        assert entry
        return entry.key

    @property
    def preview(self) -> WordPreview:
        entry = self.after or self.before
        assert entry
        return WordPreview(entry.marked_text, entry.status if self.after else Status.ABSENT)

    @property
    def changes_hyphenation(self) -> bool:
        before, after = self
        return (
            not before
            or not after
            or (before.marked_text, before.status) != (after.marked_text, after.status)
        )

    @property
    def remarks(self) -> list[str]:
        """Descriptions of what changed, other than the breaks and the status."""
        before, after = self
        if not before or not after:
            return [_("added") if after else _("removed")]
        remarks = []
        if new_conflicts := [
            conflict.marked_text
            for conflict in after.conflicting_hyphenations
            if conflict not in before.conflicting_hyphenations
        ]:
            remarks.append(
                _("in conflict with %(hyphenations)s") % {"hyphenations": ", ".join(new_conflicts)}
            )
        elif len(after.conflicting_hyphenations) < len(before.conflicting_hyphenations):
            remarks.append(_("conflict ended"))
        elif after.sources != before.sources:
            remarks.append(_("a further source") if after.sources > before.sources else _("sources changed"))
        if after.variants and after.variants != before.variants:
            remarks.append(_("ambiguous: %(hyphenations)s") % {"hyphenations": ", ".join(after.variants)})
        if after.is_loanword != before.is_loanword:
            remarks.append(_("marked as a loanword") if after.is_loanword else _("no longer a loanword"))
        if after.weight != before.weight:
            remarks.append(_("weight %(old)d → %(new)d") % {"old": before.weight, "new": after.weight})
        if after.frequency != before.frequency:
            remarks.append(
                _("frequency %(old)d → %(new)d") % {"old": before.frequency, "new": after.frequency}
            )
        if (after.left_margin, after.right_margin) != (before.left_margin, before.right_margin):
            remarks.append(
                _("margins %(left)d and %(right)d") % {"left": after.left_margin, "right": after.right_margin}
            )
        return remarks


def undoable(project: Project, user: User) -> QuerySet[ChangeSet]:
    """Return the change sets that `user` may undo.

    A maintainer may undo all of them, and a linguist only their own decisions, policies and undos.
    """
    role = project.get_role(user)
    if role == Role.MAINTAINER:
        return project.changes.all()
    if role == Role.LINGUIST:
        is_policy = Q(kind=ChangeSetKind.RULE, submission__isnull=False)
        return project.changes.filter(
            Q(kind__in=[ChangeSetKind.DECISION, ChangeSetKind.UNDO]) | is_policy, author=user
        )
    return project.changes.none()


def find_newest_change_ids(
    project: Project,
    limit: int,
    *,
    kind: str | None,
    word_list: WordList | None,
    author: User | None,
    before: int | None,
) -> list[int]:
    """Return the ids of the newest `limit` change sets that match every filter that is not None.

    The query uses the index of one of the filters.
    """
    lookups = {"kind": kind, "author": author and author.pk, "pk__lt": before}
    filters = {lookup: value for lookup, value in lookups.items() if value}
    if word_list:
        links = ChangeSet.word_lists.through.objects.filter(
            **{f"changeset__{lookup}": value for lookup, value in filters.items()}
        )
        rows = fetch_first_rows(
            links.order_by("-changeset_id").values_list("changeset"), limit, wordlist=word_list.pk
        )
    else:
        filters["project"] = project.pk
        indexed_field = "kind" if kind in NON_DECISION_KINDS else "author" if author else "project"
        index_prefix = {indexed_field: filters.pop(indexed_field)}
        rows = fetch_first_rows(
            ChangeSet.objects.filter(**filters).order_by("-pk").values_list("pk"), limit, **index_prefix
        )
    return [pk for (pk,) in rows]


def find_authors(changes: QuerySet[ChangeSet]) -> QuerySet[User]:
    """Return the authors of `changes`.

    It probes the index once per user, as users are far fewer than changes.
    """
    # With EXISTS, PostgreSQL would scan the table, expecting an early match.
    next_author = changes.filter(author__gte=OuterRef("pk")).order_by("author").values("author")[:1]
    return User.objects.filter(pk=Subquery(next_author)).order_by("username")


def filter_by_author_and_period(
    changes: QuerySet[ChangeSet], author: User, since: datetime, until: datetime
) -> QuerySet[ChangeSet]:
    """Return the `changes` that `author` made from `since` up to, but excluding, `until`."""
    return changes.filter(author=author, created__gte=since, created__lt=until)


def find_undo_ids(change_ids: Collection[int]) -> dict[int, int]:
    """Return the id of the undo of each of `change_ids` that has one, ignoring reverted undos."""
    if not change_ids:
        return {}
    links = Reversal.reverted_changes.through.objects.filter(changeset__in=change_ids).order_by("reversal")
    pairs = list(links.values_list("changeset", "reversal"))
    reverted_undos = find_undo_ids({undo for _change, undo in pairs})
    return {change: undo for change, undo in pairs if undo not in reverted_undos}


def load_word_changes(
    change: ChangeSet, word_list: WordList, limit: int, start: str = ""
) -> list[WordChange]:
    """Return up to `limit` of the words that `change` changed in `word_list`, from the key `start` on."""
    return list(
        islice(starmap(WordChange, store.iter_changed_entries(change, word_list, start=start)), limit)
    )


def load_word_previews(changes: Collection[ChangeSet], limit: int) -> dict[int, list[WordPreview]]:
    """Return the first `limit` words of each interactive change set in `changes`, by its id.

    For a decision they come from its votes, without reading the lists.
    """
    interactive_changes = [change for change in changes if change.interactive]
    previews: dict[int, list[WordPreview]] = {change.pk: [] for change in interactive_changes}
    submissions = (
        Submission.objects.filter(change__in=interactive_changes).only("change", "results").in_bulk()
    )
    for pk, key, hyphenation, before in sorted(
        _fetch_votes(submissions, "key", "reading", "before", written=True)
    ):
        change_id = submissions[pk].change_id
        if change_id and submissions[pk].results.get(key) != DecisionResult.ALREADY:
            vote_previews = [WordPreview(text, Status.REVIEWED) for text in hyphenation.split()]
            previews[change_id] += vote_previews or [
                WordPreview(before or escape_hyphens(key), Status.EXCLUDED)
            ]
    for change in interactive_changes:
        for word_list in [] if previews[change.pk] else change.word_lists.all()[:1]:
            previews[change.pk] = [
                word_change.preview for word_change in load_word_changes(change, word_list, limit)
            ]
    return {pk: words[:limit] for pk, words in previews.items()}


def find_coauthored_ids(changes: Collection[ChangeSet]) -> set[int]:
    """Return the ids of the `changes` that confirmed a colleague's first decision."""
    change_id_by_submission = {
        change.submission.pk: change.pk for change in changes if hasattr(change, "submission")
    }
    return {change_id_by_submission[pk] for (pk,) in _fetch_votes(change_id_by_submission, agrees=True)}


def _fetch_votes(submission_ids: Collection[int], *fields: str, **filters: bool) -> list[tuple[Any, ...]]:
    votes = Vote.objects.filter(submission__in=submission_ids, **filters).order_by("submission_id")
    return fetch_first_rows(votes.values_list("submission", *fields), NO_LIMIT) if submission_ids else []


def is_single_word_change(change: ChangeSet, key: str) -> bool:
    """Return whether `change` changed no word other than `key`, in any list."""
    word_lists = change.word_lists.all()
    return change.size == len(word_lists) and all(
        load_word_changes(change, word_list, 1)[0].key == key for word_list in word_lists
    )
