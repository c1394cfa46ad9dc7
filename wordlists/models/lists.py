"""Word lists, and the tables in which `wordlists.store` indexes them."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from wordlists.core.entries import Status
from wordlists.models.projects import Project

STATUS_LABELS = {
    Status.BARE: _("bare"),
    Status.PREDICTED: _("predicted"),
    Status.SOURCED: _("sourced"),
    Status.REVIEWED: _("reviewed"),
    Status.EXCLUDED: _("excluded"),
}


class ListUse(models.TextChoices):
    """The purpose of a word list."""

    TRAINING = "training", _("training")
    VALIDATION = "validation", _("validation")
    LEXICON = "lexicon", _("lexicon")


class WordList(models.Model):
    """A list of words in a project. Its entries are read and written through `wordlists.store`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="word_lists")
    slug = models.SlugField(allow_unicode=True)
    name = models.CharField(_("name"), max_length=100)
    use = models.CharField(_("use"), max_length=10, choices=ListUse, default=ListUse.TRAINING)
    weight = models.PositiveSmallIntegerField(
        _("weight"), default=1, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    # A round does not overwrite a pinned list's predicted breaks, which came from other patterns or a file.
    pinned = models.BooleanField(_("pinned"), default=False)
    deleted_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "slug"], name="one_list_a_slug")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("list", args=[self.project.slug, self.slug])

    @property
    def counts(self) -> dict[str, int]:
        """The word counts by status name, plus `conflicts` and `total`. Every change set updates them."""
        stored_counts = (
            ListContents.objects.filter(word_list=self).values_list("counts", flat=True).first() or {}
        )
        counts = {status.name.lower(): stored_counts.get(status.name.lower(), 0) for status in STATUS_LABELS}
        return {**counts, "conflicts": stored_counts.get("conflicts", 0), "total": sum(counts.values())}


class ExportedRevision(models.Model):
    """A revision at which a list's breaks were exported. An import compares its file with these revisions."""

    word_list = models.ForeignKey(WordList, models.CASCADE, related_name="exported_revisions", db_index=False)
    revision = models.PositiveBigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["word_list", "revision"], name="unique_exported_revision")
        ]

    def __str__(self) -> str:
        return f"export of {self.word_list} at {self.revision}"


class ListContents(models.Model):
    """A list's page index and counts.

    It is separate from `WordList` so that saving a form cannot overwrite it.
    """

    word_list = models.OneToOneField(WordList, models.CASCADE, primary_key=True)
    page_starts = models.TextField(default="")  # the lowest key of each page, one per line
    edition = models.PositiveBigIntegerField(default=0)  # the last change set that added or removed words
    counts = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"contents of {self.word_list}"


class SortBucket(models.Model):
    """The keys in one range of the language's collation order."""

    word_list = models.ForeignKey(WordList, models.CASCADE, db_index=False)
    by_ending = models.BooleanField()
    start = models.BinaryField()
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["word_list", "by_ending", "start"])]

    def __str__(self) -> str:
        return f"sort bucket {self.pk}"
