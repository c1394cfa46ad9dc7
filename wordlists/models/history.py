"""The sources of words, and the change sets that make up a project's history."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from wordlists.models.lists import WordList
from wordlists.models.projects import HYPHEN_MINIMUM_VALIDATORS, Project


class Source(models.Model):
    """An imported file, or a file that an imported export cites."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    citation = models.CharField(_("source"), max_length=1000, blank=True)
    licence = models.CharField(_("licence"), max_length=200, blank=True)
    left_margin = models.PositiveSmallIntegerField(
        _("left margin"), default=2, validators=HYPHEN_MINIMUM_VALIDATORS
    )
    right_margin = models.PositiveSmallIntegerField(
        _("right margin"), default=2, validators=HYPHEN_MINIMUM_VALIDATORS
    )
    predicted = models.BooleanField(_("a machine made its breaks"), default=False)
    options = models.JSONField(default=dict)  # how the file was read
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class ChangeSetKind(models.TextChoices):
    """The operation that produced a change set."""

    IMPORT = "import", _("import")
    PREDICTION = "prediction", _("prediction")
    DECISION = "decision", _("decision")
    RULE = "rule", _("rule")
    PREPARATION = "preparation", _("preparation")
    PATTERNS = "patterns", _("pattern edit")  # It changes no word.
    UNDO = "undo", _("undo")


# Nearly all change sets of a long history are decisions. A query that lists the other kinds, instead of
# excluding this one, can use an index.
NON_DECISION_KINDS = [kind for kind in ChangeSetKind if kind != ChangeSetKind.DECISION]


class ChangeSet(models.Model):
    """One atomic change to a project's lists.

    Within a project, ids increase in the order of publishing, so an id identifies a revision of every list.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes", db_index=False)
    # A migration gives its table the index `changes_by_list`, which Django cannot declare here.
    word_lists = models.ManyToManyField(WordList, related_name="changes")
    kind = models.CharField(max_length=12, choices=ChangeSetKind)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    created = models.DateTimeField(auto_now_add=True)
    note = models.TextField(blank=True)
    size = models.PositiveIntegerField(default=0)  # entries changed
    word_count = models.PositiveIntegerField(default=0)  # a word that changed in several lists counts once
    # A person's change to a few words. It takes precedence over a large change that is still being computed.
    interactive = models.BooleanField(default=False)
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="changes")
    # The sources that an imported export cites.
    cited = models.ManyToManyField(Source, related_name="citing_changes")

    class Meta:
        # Each index begins with the project. PostgreSQL would scan any other across all projects' change
        # sets.
        indexes = [
            models.Index(fields=["project", "id"], name="changes_in_order"),
            models.Index(fields=["project", "kind", "id"], name="changes_by_kind"),
            models.Index(fields=["project", "author", "id"], name="changes_by_author"),
            models.Index(
                fields=["project", "id"],
                condition=~models.Q(kind=ChangeSetKind.DECISION),
                name="rare_changes",
            ),
            models.Index(
                fields=["project", "id"], condition=models.Q(interactive=False), name="large_changes"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"


class PagePatch(models.Model):
    """The entries that one change set wrote to one page of a list. See docs/development/storage.md."""

    word_list = models.ForeignKey(WordList, models.CASCADE, db_index=False)
    start = models.BinaryField()  # UTF-8, which every database sorts in code-point order
    change = models.ForeignKey(ChangeSet, models.CASCADE, related_name="patches")
    whole = models.BooleanField()  # `data` is the whole page, not only the entries that changed
    # A bit mask: one bit for each status in `data`, and one for conflicts.
    holds = models.PositiveSmallIntegerField()
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["word_list", "start", "change"])]

    def __str__(self) -> str:
        return f"patch {self.pk}"


class Reversal(models.Model):
    """The record of an undo: the change sets that it reverted, and the words that it had to skip."""

    change = models.OneToOneField(ChangeSet, models.CASCADE, primary_key=True, related_name="reversal")
    reverted_changes = models.ManyToManyField(ChangeSet, related_name="reversals")
    skipped_count = models.PositiveIntegerField()
    examples = models.JSONField()  # the list id and the key of the first skipped words

    def __str__(self) -> str:
        return f"reversal {self.pk}"


class FileVersion(models.Model):
    """A version of a file that was imported, synced or written back."""

    word_list = models.ForeignKey(WordList, models.CASCADE, related_name="file_versions")
    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    change = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="+")  # if it changed words
    revision = models.PositiveBigIntegerField()  # the project's revision at the time
    written = models.BooleanField(default=False)  # written by Hyphsite; the user may have discarded it
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    options = models.JSONField(default=dict)  # how it was read
    is_first = models.BooleanField(default=False)  # an import, not a sync or a write-back
    # All the lines of a first version; otherwise those that differ from the previous version.
    words = models.BinaryField()
    row_count = models.PositiveBigIntegerField(default=0)  # of `words`
    last_keys = models.JSONField(
        default=list
    )  # of the file's last two words, to detect a truncated successor
    content = models.BinaryField()  # the whole text of a wortliste, which an export starts from

    def __str__(self) -> str:
        return f"version {self.pk} of {self.source}"


class Sentences(models.Model):
    """The sentences in which one version of a document uses one word. See `importing.sentences`."""

    version = models.ForeignKey(FileVersion, models.CASCADE, related_name="+")
    key = models.TextField()
    text = models.TextField()  # one sentence per line

    class Meta:
        indexes = [models.Index(fields=["key", "version"], name="sentences_by_word")]

    def __str__(self) -> str:
        return f"sentences {self.pk}"
