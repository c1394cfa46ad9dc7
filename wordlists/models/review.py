"""The models of review: submissions, votes, comments, queued items and leases."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from wordlists.models.history import ChangeSet
from wordlists.models.projects import Project


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def set_undone(self, undone: bool) -> None:
        """Set `undone`, and recompute `is_pending` of the votes that these submissions made or spent."""
        self.update(undone=undone)
        is_pending = models.Exists(Vote.objects.filter(PENDING_VOTE, pk=models.OuterRef("pk")))
        Vote.objects.filter(written=False, submission__in=self).update(is_pending=is_pending)
        Vote.objects.filter(spent_by__in=self).update(is_pending=is_pending)


class Submission(models.Model):
    """One request of a reviewer: decisions, a comment or words for review. `token` is its idempotency key."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="submissions", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    token = models.CharField(max_length=64)
    created = models.DateTimeField(auto_now_add=True)
    note = models.TextField(blank=True)
    change = models.OneToOneField(ChangeSet, models.CASCADE, null=True, related_name="submission")
    results = models.JSONField(default=dict)  # a DecisionResult for each key
    undone = models.BooleanField(default=False)
    sheet = models.CharField(max_length=12, default="")  # for an uploaded spreadsheet, the name of its queue

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "author", "token"], name="sent_once")]

    def __str__(self) -> str:
        return f"submission {self.pk}"

    @property
    def agreed_with(self) -> list[str]:
        """The usernames of the co-authors: those whose independent first decisions this confirmed."""
        first_votes = self.spent.filter(key__in=self.votes.filter(agrees=True).values("key"))
        names = first_votes.exclude(submission__author=self.author_id).values_list(
            "submission__author__username"
        )
        return sorted(name for (name,) in names.distinct())


ACTIVE_VOTE = models.Q(withdrawn=False, submission__undone=False)
# The condition that `Vote.is_pending` caches.
PENDING_VOTE = (
    ACTIVE_VOTE & models.Q(written=False) & (models.Q(spent_by=None) | models.Q(spent_by__undone=True))
)


class VoteQuerySet(models.QuerySet["Vote"]):
    def active(self) -> "VoteQuerySet":
        """Return the votes that are neither withdrawn nor undone."""
        return self.filter(ACTIVE_VOTE)

    def pending(self) -> "VoteQuerySet":
        """Return the votes that wait for a second reviewer or for a maintainer."""
        return self.filter(is_pending=True)


class Vote(models.Model):
    """One reviewer's decision on one word, whether or not it was written to the lists."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="votes", db_index=False)
    key = models.TextField()
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="votes")
    # Space-separated hyphenations; several if ambiguous, none if not a word.
    reading = models.TextField(blank=True)
    written = models.BooleanField()  # to the lists
    # The submission that ended its pending state, by deciding the word or by replacing this vote.
    spent_by = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="spent")
    agrees = models.BooleanField(null=True)  # with the first, if this is a second independent decision
    withdrawn = models.BooleanField(default=False)  # individually, without the rest of its submission
    # PENDING_VOTE, stored so that a partial index can find it.
    is_pending = models.BooleanField(default=False)
    is_loanword = models.BooleanField(default=False)

    # What its author was shown. The stream trains on the difference.
    before = models.TextField(default="")  # the entry's text, unless it was bare
    offered = models.TextField(default="")  # a queue's proposal
    alternative = models.TextField(default="")  # that of its review item
    shown = models.TextField(default="")  # the hyphenation that its author confirmed or corrected, if any
    was_listed = models.BooleanField(default=False)  # `before` was not the loop's own prediction
    is_audit_sample = models.BooleanField(default=False)  # the word was chosen at random
    is_proofread = models.BooleanField(default=False)  # the word was chosen by its frequency alone
    stems = models.TextField(default="")  # the word's stems, space-separated

    objects = VoteQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["key", "project"], name="votes_by_word"),
            # Only a query that names the condition can use this. One for a few words must not name it.
            models.Index(
                fields=["project", "id"], condition=models.Q(withdrawn=False), name="votes_in_order"
            ),
            models.Index(
                fields=["project", "key"], condition=models.Q(is_pending=True), name="pending_votes"
            ),
            models.Index(
                fields=["project", "id"], condition=models.Q(is_audit_sample=True), name="audit_votes"
            ),
            models.Index(
                fields=["project", "id"], condition=models.Q(agrees__isnull=False), name="second_votes"
            ),
        ]

    def __str__(self) -> str:
        return f"vote on {self.key}"


class Comment(models.Model):
    """A comment or a question in a word's thread."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments", db_index=False)
    key = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    reading = models.TextField(default="")  # for a question, the hyphenation that it asks about
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="comments")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project", "key"])]

    def __str__(self) -> str:
        return f"comment on {self.key}"


class Queue(models.TextChoices):
    """The review queues."""

    CONFLICTS = "conflicts", _("Conflicts")
    CHANGED = "changed", _("Changed by a correction")
    BAD = "bad", _("Bad breaks")
    MISSED = "missed", _("Missed breaks")
    SUSPECTS = "suspects", _("Suspects")
    UNSURE = "unsure", _("Unsure predictions")
    SECOND_LOOK = "second_look", _("Second look")
    EDGES = "edges", _("Edges")
    SENT = "sent", _("Sent for review")
    REPORTED = "reported", _("Reported by readers")
    DISCUSSION = "discussion", _("Discussion")
    # The stream: the highest-priority words, reselected continually. No item has it as its reason.
    NEXT = "next", _("Next")


NAMED_QUEUES = [queue for queue in Queue if queue != Queue.NEXT]
AUDIT_SAMPLE = "check"  # the `ReviewItem.reason` of a word that the stream chooses at random


class ReviewItemQuerySet(models.QuerySet["ReviewItem"]):
    def filter_queue(self, queue: str) -> "ReviewItemQuerySet":
        """Return the items of `queue`, open or not, in its order."""
        if queue == Queue.NEXT:
            return self.filter(position__isnull=False).order_by("position", "key")
        return self.filter(reason=queue, is_transient=False).order_by("-priority", "key")

    def filter_open(self, queue: str) -> "ReviewItemQuerySet":
        """Return the open items of `queue`, in its order."""
        return self.filter_queue(queue).filter(is_open=True)


class ReviewItem(models.Model):
    """One word and one reason to review it. A decided item is kept, so that an undo can reopen it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="review_items", db_index=False)
    reason = models.CharField(max_length=12)  # one of NAMED_QUEUES, or AUDIT_SAMPLE
    key = models.TextField()
    text = models.TextField()  # the listed hyphenation
    proposal = models.TextField()
    # What existing or trained patterns give, or what the base file gave before a patch. It is not proposed.
    alternative = models.TextField(default="")
    # `text` and `proposal` with the kinds of their breaks, like `Entry.marked`.
    marked = models.TextField(default="")
    marked_proposal = models.TextField(default="")
    stamp = models.CharField(max_length=16)  # of the entry that the proposal was made for
    # The expected gain of a decision. For an item that a person opened, only its order within `reason`.
    priority = models.FloatField(default=0)
    # In the stream, lowest first. At most one item of a word has one.
    position = models.IntegerField(null=True)
    # The item is in no named queue, and is deleted when it leaves the stream.
    is_transient = models.BooleanField(default=False)
    # `text` and `proposal` are two hyphenations in random order, and the listed one must not be shown.
    is_blind = models.BooleanField(default=False)
    doubt = models.FloatField(null=True)  # the error detector's doubt about the listed hyphenation
    gap = models.PositiveSmallIntegerField(default=0)  # the least certain gap, if nothing is proposed
    # From the check of a document: how the checked patterns break the word, and why that may be wrong.
    checked_text = models.TextField(default="")
    finding = models.TextField(default="")  # a key of FINDING_TEMPLATES
    finding_probability = models.FloatField(null=True)
    group = models.TextField(default="")
    is_open = models.BooleanField(default=True)
    # Undoing this submission closes the item. It is null for a discussion with several participants.
    opened_by = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="opened")
    closed_by = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="closed")

    # Copied from the entries, for filtering. Ids are delimited by commas: ",3,14,".
    frequency = models.PositiveBigIntegerField(default=0)
    lists = models.TextField(default="")
    sources = models.TextField(default="")
    disagreeing = models.TextField(default="")  # the lists whose only conflict is with another list

    # Not stored: `find_open_items` sets it on the items that it returns for the stream.
    in_stream = False

    objects = ReviewItemQuerySet.as_manager()

    class Meta:
        # The key is first, or PostgreSQL might look up a few words by scanning all the project's rows.
        constraints = [
            models.UniqueConstraint(fields=["key", "project", "reason"], name="unique_item_reason")
        ]
        indexes = [
            # `is_transient` is included so that a queue is counted from the index alone.
            models.Index(
                fields=["project", "reason", "-priority", "key", "is_transient"],
                condition=models.Q(is_open=True),
                name="items_by_priority",
            ),
            models.Index(
                fields=["project", "position", "key"],
                condition=models.Q(is_open=True, position__isnull=False),
                name="stream_items",
            ),
            models.Index(
                fields=["project", "reason"], condition=models.Q(reason=Queue.CONFLICTS), name="conflicts"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.key} ({self.reason})"

    @property
    def listed(self) -> str:
        return self.marked or self.text

    @property
    def proposed(self) -> str:
        return self.marked_proposal or self.proposal

    @property
    def compared_text(self) -> str:
        """The hyphenation that `text` is compared with: the proposal or, without one, the alternative."""
        return self.proposal if self.proposal != self.text else self.alternative or self.text

    @property
    def queue(self) -> Queue:
        """The queue whose page lists the item."""
        return Queue.NEXT if self.is_transient else Queue(self.reason)


class Lease(models.Model):
    """Reserves a word for `holder` until `until` or, if `skipped`, withholds the word from `holder`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="leases", db_index=False)
    key = models.TextField()
    holder = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    until = models.DateTimeField()
    skipped = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key", "holder"], name="one_lease_a_word")]

    def __str__(self) -> str:
        return f"lease of {self.key}"


class DownloadedRow(models.Model):
    """The stamp cell of a downloaded spreadsheet row, for uploads that have lost that column."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="downloaded_rows", db_index=False)
    key = models.TextField()
    stamp = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key", "stamp"], name="downloaded_once")]

    def __str__(self) -> str:
        return f"downloaded row of {self.key}"


class QueueState(models.Model):
    """The revision and the set of lists with which a project's queues were last synchronised."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    seen_revision = models.PositiveBigIntegerField(default=0)  # a change set's id
    # The id and use of each list, which can change without a change set.
    lists = models.JSONField(default=list)
    more_conflicts = models.BooleanField(default=False)  # there are more conflicts than the queue can hold
    # The count of conflicts beyond the queue's size, by `ReviewItem.disagreeing`.
    unqueued = models.JSONField(default=dict)
    candidate_counts = models.JSONField(null=True)  # the count of words that the last round found, by queue

    def __str__(self) -> str:
        return f"queues of {self.project}"


class ExampleSample(models.Model):
    """A bounded sample of a project's sourced words, from which cards take their examples."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples")
    created = models.DateTimeField(auto_now_add=True)
    total_count = models.PositiveIntegerField()
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"sample of {self.project}"
