"""Projects and their members."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from wordlists.core.text.house_style import HouseStyle

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from wordlists.models.lists import WordList

MAX_HYPHEN_MINIMUM = 15  # in letters before or after a break
HYPHEN_MINIMUM_VALIDATORS = [MinValueValidator(1), MaxValueValidator(MAX_HYPHEN_MINIMUM)]
LANGUAGE_TAG_VALIDATOR = RegexValidator(
    r"^[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8})*\Z", _("Give a language tag such as cs, de-1996 or pt-BR.")
)


class Role(models.IntegerChoices):
    """A member's role. Each role has the permissions of the lower ones."""

    VIEWER = 1, _("viewer")
    LINGUIST = 2, _("linguist")
    MAINTAINER = 3, _("maintainer")


class ProjectQuerySet(models.QuerySet["Project"]):
    def exclude_deleted(self) -> "ProjectQuerySet":
        return self.filter(deleted_at=None)

    def filter_scope(self, scope: str) -> "ProjectQuerySet":
        """Return the project whose `Project.scope` is `scope`."""
        return self.filter(pk=int(scope.removeprefix("project:")))

    def filter_accessible(self, user: "User") -> "ProjectQuerySet":
        """Return the projects of which `user` is a member, or all projects for a superuser."""
        return self if user.is_superuser else self.filter(memberships__user=user)


class Project(models.Model):
    """The lists and patterns of one language, or of a family of languages that shares patterns."""

    slug = models.SlugField(unique=True, allow_unicode=True)
    name = models.CharField(_("name"), max_length=100)
    language = models.CharField(
        _("language tag"), max_length=35, blank=True, validators=[LANGUAGE_TAG_VALIDATOR]
    )
    left = models.PositiveSmallIntegerField(
        _("letters before a break"), default=2, validators=HYPHEN_MINIMUM_VALIDATORS
    )
    right = models.PositiveSmallIntegerField(
        _("letters after a break"), default=2, validators=HYPHEN_MINIMUM_VALIDATORS
    )
    whole_syllables = models.BooleanField(_("mark whole syllables"), default=False)
    # It is never turned off, since exports and the history rely on it.
    marks_kinds = models.BooleanField(_("mark the kinds of breaks"), default=False)
    double_review = models.BooleanField(_("ask for two independent decisions a word"), default=False)
    unbroken_words = models.TextField(_("words that never break"), blank=True, default="")  # space-separated
    unbroken_names = models.BooleanField(_("never break capitalised names"), default=False)
    publishes_releases = models.BooleanField(_("publish releases"), default=False)
    takes_reports = models.BooleanField(_("take reports from anyone"), default=False)
    deleted_at = models.DateTimeField(null=True, editable=False)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    @property
    def scope(self) -> str:
        """The `scope` of this project's jobs and links."""
        return f"project:{self.pk}"

    @property
    def lists(self) -> "models.QuerySet[WordList]":
        """The word lists that are not deleted."""
        return self.word_lists.filter(deleted_at=None)

    @property
    def house_style(self) -> HouseStyle:
        return HouseStyle(tuple(self.unbroken_words.split()), self.unbroken_names, self.language)

    def enable_break_kinds(self) -> None:
        """Set `marks_kinds`. Call it in the transaction that saves a hyphenation with kinds of breaks."""
        self.marks_kinds = True  # a new project has no row yet, and is saved later in the transaction
        Project.objects.filter(pk=self.pk).update(marks_kinds=True)

    def get_role(self, user: "User") -> Role | None:
        """Return the role of `user`, or None for a non-member. A superuser is always a maintainer."""
        if user.is_superuser:
            return Role.MAINTAINER
        membership = self.memberships.filter(user=user).first()
        return Role(membership.role) if membership else None


class Membership(models.Model):
    """A user's role in a project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(_("role"), choices=Role, default=Role.LINGUIST)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
