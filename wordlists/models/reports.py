"""Words that readers report, without an account."""

from django.db import models

from wordlists.core.entries import Entry
from wordlists.core.text.kinds import restore_unseen_kinds, transfer_to_spelling
from wordlists.models.projects import Project


class ReportState(models.TextChoices):
    """The processing state of a reader's report."""

    QUEUED = "queued"  # It is pending whenever its word's review item is undecided, so an undo restores it.
    ANSWERED = "answered"  # by a decision, permanently
    DISMISSED = "dismissed"


class Report(models.Model):
    """A hyphenation that a reader suggests.

    It is unverified, so only a member's decision writes it to a list.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports", db_index=False)
    key = models.TextField()
    reading = models.TextField()  # the suggested hyphenation
    released_text = models.TextField()  # the hyphenation that the release produced
    release = models.CharField(max_length=60)  # the release's name
    note = models.TextField(blank=True)
    sender = models.CharField(max_length=32)  # a keyed hash of the network address, for the rate limit
    created = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=ReportState, default=ReportState.QUEUED)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project", "key"]), models.Index(fields=["project", "created"])]

    def __str__(self) -> str:
        return f"report of {self.key}"

    def adapt_to_entry(self, entry: Entry) -> str:
        """Return the suggested hyphenation as marked text in the spelling of `entry`.

        A reader sees spelling changes but no other kinds of breaks, so those are copied from `entry`.
        """
        return restore_unseen_kinds(
            transfer_to_spelling(self.reading, entry.spelling), entry.marked, self.released_text
        )
