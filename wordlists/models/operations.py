"""Uploaded files, and the imports, preparations and rules that change many words at once."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from hyphsite.files import compress_bytes, decompress_bytes
from wordlists.models.history import ChangeSet, Source
from wordlists.models.lists import WordList
from wordlists.models.projects import Project
from wordlists.models.review import Submission

UPLOAD_RETENTION = timedelta(days=7)


class Upload(models.Model):
    """An uploaded file for a job.

    It is stored in the database because workers share no disk with the web server.
    """

    project = models.ForeignKey(Project, models.CASCADE)
    name = models.CharField(max_length=255)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def create_from_bytes(cls, project: Project, name: str, data: bytes) -> "Upload":
        """Store `data` as a new upload, and delete the uploads that are older than UPLOAD_RETENTION."""
        cls.objects.filter(created__lt=timezone.now() - UPLOAD_RETENTION).delete()
        upload = cls.objects.create(project=project, name=name[-255:])
        # One chunk at a time, so that a large file never blocks another writer.
        for offset in range(0, len(data), UploadChunk.MAX_BYTES):
            chunk = memoryview(data)[offset : offset + UploadChunk.MAX_BYTES]
            upload.chunks.create(packed=compress_bytes(chunk))
        return upload

    @property
    def data(self) -> bytes:
        return b"".join(decompress_bytes(chunk.packed) for chunk in self.chunks.order_by("pk"))


class UploadChunk(models.Model):
    """Up to MAX_BYTES of an upload, compressed."""

    MAX_BYTES = 16 * 2**20

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk of {self.upload}"


class PendingImport(models.Model):
    """An import started in the browser, from its preview to its report."""

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True)
    affixes = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")  # a Hunspell .aff file
    answers = models.JSONField()  # the submitted data of the import form
    # The first words and the columns, or an `error` or a question.
    preview_data = models.JSONField(default=dict)
    report = models.JSONField(null=True)
    rejected_text = models.TextField(blank=True)  # every rejected line, for downloading
    done = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"import of {self.upload}"


class Preparation(models.Model):
    """One operation on a list, from its preview to its change set."""

    word_list = models.ForeignKey(WordList, models.CASCADE, related_name="preparations")
    operation = models.CharField(max_length=20)
    answers = models.JSONField()  # the submitted data of its form
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    revision = models.PositiveBigIntegerField(default=0)  # the revision that the report describes
    report = models.JSONField(null=True)
    done = models.BooleanField(default=False)

    change = models.OneToOneField(ChangeSet, models.CASCADE, null=True, related_name="preparation")
    new_list = models.ForeignKey(WordList, models.CASCADE, null=True, related_name="+")
    sources = models.ManyToManyField(Source, related_name="+")  # of the words that it added to the new list
    # Training lists that it turned into lexicons.
    retired = models.ManyToManyField(WordList, related_name="+")

    def __str__(self) -> str:
        return f"{self.operation} of {self.word_list}"

    def get_absolute_url(self) -> str:
        return reverse("preparation", args=[self.word_list.project.slug, self.word_list.slug, self.pk])


class RuleQuerySet(models.QuerySet["Rule"]):
    def active(self) -> "RuleQuerySet":
        """Return the rules whose submission, if they have one, is not undone."""
        return self.exclude(submission__undone=True)


class Rule(models.Model):
    """A saved search and replacement, applied to the project's words after each prediction."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    search = models.TextField()
    replacement = models.TextField(blank=True)
    exceptions = models.JSONField(default=list)  # the keys that it skips, besides its `policy_exceptions`
    note = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    # Set for a policy that was applied at the desk. The rule is inactive while that submission is undone.
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="rules")

    objects = RuleQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.search} → {self.replacement}"

    @property
    def active_exceptions(self) -> list[str]:
        """The sorted keys that it skips: `exceptions`, and those of the policies that are not undone."""
        policy_keys = self.policy_exceptions.filter(submission__undone=False).values_list("key", flat=True)
        return sorted({*self.exceptions, *policy_keys})


class PolicyException(models.Model):
    """A word that was unticked in a policy whose rule was already saved. It is void while that is undone."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="policy_exceptions")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    key = models.TextField()

    def __str__(self) -> str:
        return self.key
