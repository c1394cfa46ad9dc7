"""Releases and their files."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from patterns.models.sets import PatternSet
from wordlists.models import Project


class Release(models.Model):
    """A named, published pattern set. It is immutable."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=60)
    slug = models.CharField(max_length=60)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    origin = models.ForeignKey(PatternSet, models.PROTECT, related_name="+")  # the set it was built from
    pattern_set = models.OneToOneField(PatternSet, models.PROTECT, related_name="release")
    revision = models.PositiveBigIntegerField()  # the last change set whose decisions it includes
    plan = models.JSONField()  # the maintainer's request: a `ReleasePlan`
    facts = models.JSONField()  # recipe, scores, credits and sizes: a `ReleaseMetadata`

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "slug"], name="one_release_a_slug")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.project.slug, self.slug])


class ReleaseFile(models.Model):
    """One file of a release, stored as written, so that a later version of the exporter cannot change it."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="files")
    format = models.CharField(max_length=10)
    name = models.CharField(max_length=200)
    size = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
