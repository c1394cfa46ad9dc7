"""Stored results of jobs that read whole lists."""

from django.db import models

from wordlists.models.projects import Project


class AnalysisTopic(models.TextChoices):
    """The type of an `Analysis`."""

    HEALTH = "health"
    LISTS = "lists"  # two lists compared
    COMPARISON = "comparison"  # two pattern sets compared
    BLIND = "blind"  # a sample of the words in which two pattern sets differ, sent for blind review
    CORRECTION = "correction"  # what a round changed in the base file
    PATTERN = "pattern"
    PATTMP = "pattmp"
    SCORES = "scores"
    TUNING = "tuning"
    RELEASE = "release"
    FREQUENT = "frequent"  # the words to proofread
    DOCUMENT = "document"  # the words of a document that a pattern set may break wrongly


class Analysis(models.Model):
    """The result of a job that read whole lists, stored so that no page has to read them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="analyses")
    topic = models.CharField(max_length=10, choices=AnalysisTopic)
    subject = models.TextField(blank=True)  # a newer analysis of the same subject replaces this one
    revision = models.PositiveBigIntegerField()  # the revision that the job read
    lists = models.JSONField(null=True)  # the ids of the lists that it read; None for all of them
    created = models.DateTimeField(auto_now_add=True)
    result = models.JSONField(default=dict)
    counts = models.JSONField(default=dict)  # the row count of each group

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.topic} {self.pk}"

    @property
    def is_stale(self) -> bool:
        later_changes = self.project.changes.filter(pk__gt=self.revision)
        if self.lists is not None:
            return later_changes.filter(word_lists__in=self.lists).exists()
        return later_changes.exists() or self.result["uses"] != self.current_uses

    @property
    def current_uses(self) -> dict[str, str]:
        """The use of each list, by id.

        Deleting a list or changing its use affects metrics but not the revision.
        """
        return {str(pk): use for pk, use in self.project.lists.values_list("pk", "use")}


class AnalysisChunk(models.Model):
    """One page of rows from one group of an analysis, as compressed MessagePack."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="chunks", db_index=False)
    group = models.CharField(max_length=20)
    number = models.PositiveIntegerField()
    packed = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["analysis", "group", "number"], name="one_chunk_a_place")
        ]

    def __str__(self) -> str:
        return f"chunk {self.pk}"
