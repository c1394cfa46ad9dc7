"""The latest decisions, with what their authors were shown. The stream and the policies learn from these."""

from datetime import datetime
from typing import NamedTuple

from wordlists.core.entries import Hyphenation
from wordlists.core.text.breaks import to_plain_text
from wordlists.models import Project, Vote
from wordlists.models.first_rows import NO_LIMIT, fetch_first_rows
from wordlists.models.review import ACTIVE_VOTE

RECENT_VOTE_COUNT = 5000


class RecentDecision(NamedTuple):
    """A vote. The field names, except `created`, are queried as columns of `Vote`, so they must match."""

    key: str
    reading: str
    before: str
    offered: str
    alternative: str
    shown: str
    was_listed: bool
    is_audit_sample: bool
    is_proofread: bool
    is_loanword: bool
    created: datetime

    @property
    def is_trainable(self) -> bool:
        """Whether the vote gives exactly one hyphenation: the word is neither excluded nor ambiguous."""
        return bool(self.reading) and " " not in self.reading

    def differs_from(self, text: str, project: Project) -> bool:
        """Return whether the decision disagrees with `text` within the project's hyphen minimums."""
        decided, other = (
            Hyphenation(plain_text, 0, project.left, project.right) for plain_text in (self.reading, text)
        )
        return self.is_trainable and text != self.reading and bool(decided.find_conflicting_gaps(other))

    def is_correction(self, project: Project) -> bool:
        """Return whether the decision corrects the hyphenation that its author was shown."""
        return bool(self.shown) and self.differs_from(self.shown, project)


def find_first_recent_vote_id(project: Project, count: int = RECENT_VOTE_COUNT) -> int:
    """Return the id of the oldest of the last `count` votes, or 0 if there are fewer."""
    votes = Vote.objects.filter(withdrawn=False).order_by("-pk")
    newest_rows = fetch_first_rows(votes.values_list("pk"), count, project=project.pk)
    return newest_rows[-1][0] if len(newest_rows) == count else 0


def load_recent_decisions(project: Project, first_vote_id: int) -> dict[str, RecentDecision]:
    """Return the active votes from `first_vote_id` on, by key, oldest first.

    A word that was decided again has its latest hyphenation and loanword mark, and the other fields of its
    first vote.
    """
    decisions: dict[str, RecentDecision] = {}
    votes = Vote.objects.active().filter(pk__gte=first_vote_id).order_by("pk")
    for row in fetch_first_rows(
        votes.values_list(*RecentDecision._fields[:-1], "submission__created"), NO_LIMIT, project=project.pk
    ):
        vote = RecentDecision._make(row)._replace(reading=to_plain_text(row[1]))
        decisions[vote.key] = decisions.get(vote.key, vote)._replace(
            reading=vote.reading, is_loanword=vote.is_loanword
        )
    return decisions


def is_marked_as_loanword(project: Project, key: str) -> bool:
    """Return whether the latest active vote on `key`, which may be pending, marks it as a loanword."""
    votes = project.votes.filter(key=key).annotate(is_active=ACTIVE_VOTE).order_by("-pk")
    marks = votes.values_list("is_loanword", "is_active")
    return next((is_loanword for is_loanword, is_active in marks if is_active), False)
