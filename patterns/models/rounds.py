"""A project's training setup, the record of each round, and the stored state of its stream."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from hyphsite.errors import InputError
from patterns.engine.recipe import AUTOMATIC, LetterClasses, Recipe
from patterns.models.fields import StructField
from patterns.models.round_data import (
    ComparableScore,
    HeldOutScore,
    LevelScore,
    LexiconSource,
    ListSettings,
    PatchSummary,
    ProjectSettings,
    RoundStart,
    ScoreMetrics,
    TrialScores,
)
from patterns.models.sets import PatternSet
from patterns.running_text.results import TextScores
from wordlists.models import Project, WordList


class CustomProfile(models.Model):
    """A project's own training parameters, in addition to the built-in profiles."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="profiles")
    name = models.CharField(gettext_lazy("name"), max_length=60)
    levels = models.JSONField()  # five numbers per level

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_profile_a_name")]

    def __str__(self) -> str:
        return self.name


class Setup(models.Model):
    """The training settings that a project's rounds use."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    name = models.CharField(max_length=200, default=AUTOMATIC)
    recipe = models.JSONField(null=True)  # a Recipe; None means the built-in recipe called `name`
    base = models.ForeignKey(PatternSet, models.PROTECT, null=True, related_name="+")
    # If set, a round patches this set's file, and the recipe is not used.
    base_file = models.ForeignKey(PatternSet, models.PROTECT, null=True, related_name="+")
    base_file_since = models.DateTimeField(default=timezone.now)  # when `base_file` was chosen
    letters = models.JSONField(null=True)  # Letters that a person has set; None lets the model infer them
    # A related language's patterns, as hints for the model.
    related = models.ForeignKey(PatternSet, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name


class RoundKind(models.TextChoices):
    """How a round builds its patterns."""

    TRAIN = "train"  # from the lists, by a recipe
    PATCH = "patch"  # by patching the file of `Round.base`


class Round(models.Model):
    """One round of the loop. It stores all the inputs that `loop.rounds.repeat` needs to build it again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    seconds = models.FloatField()

    kind = models.CharField(max_length=5, choices=RoundKind, default=RoundKind.TRAIN)
    revision = models.PositiveBigIntegerField()  # the last change set that it read
    lists: StructField[list[ListSettings]] = StructField(list[ListSettings])  # all but the lexicons
    # The base patterns of a training round, or the base file of a patch round.
    base = models.ForeignKey(PatternSet, models.PROTECT, null=True, related_name="+")
    # What the model knew of the language. A round that uses no model has no lexicon.
    lexicon: StructField[LexiconSource | None] = StructField(LexiconSource, null=True)
    letters: StructField[LetterClasses | None] = StructField(LetterClasses, null=True)
    has_inferred_letters = models.BooleanField(default=False)  # no person had set `letters`

    # Training rounds only.
    project_settings: StructField[ProjectSettings | None] = StructField(ProjectSettings, null=True)
    recipe_name = models.CharField(max_length=200, blank=True)
    recipe: StructField[Recipe | None] = StructField(Recipe, null=True)
    start: StructField[RoundStart | None] = StructField(RoundStart, null=True)  # None: from scratch
    bad_cost = models.FloatField(null=True)  # at the end of its distillation, if a later round can continue
    related = models.ForeignKey(PatternSet, models.PROTECT, null=True, related_name="+")
    overrules = models.BooleanField(default=False)  # whether verified breaks could override pinned lists
    rules = models.JSONField(default=list)  # each `SavedRule` that was applied to its predictions
    levels: StructField[list[LevelScore]] = StructField(list[LevelScore], default=list)
    trial: StructField[TrialScores | None] = StructField(TrialScores, null=True)  # if the words have joints

    # Patch rounds only.
    correction: StructField[PatchSummary | None] = StructField(PatchSummary, null=True)

    pattern_set = models.OneToOneField(PatternSet, models.PROTECT, related_name="round")
    words = models.PositiveIntegerField()  # the number of words that `training_score` is computed on
    trie_nodes = models.PositiveIntegerField()
    held_out: StructField[HeldOutScore | None] = StructField(HeldOutScore, null=True)
    # None without word frequencies. A patch round's scores are compared with those of `base`.
    running_text: StructField[TextScores | None] = StructField(TextScores, null=True)
    # The recent rounds up to this one, oldest first, all scored on its held-out words.
    comparable: StructField[list[ComparableScore]] = StructField(list[ComparableScore], default=list)
    predictions = models.PositiveIntegerField()  # the number of entries that it changed
    queues = models.JSONField(default=dict)  # open review item counts by queue, after the round
    alphabet = models.TextField(default="")  # the letters of its words, which the patterns may not all have
    notes = models.JSONField(default=list)  # messages for the user

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_run_a_number")]

    def __str__(self) -> str:
        return _("Round %(number)d") % {"number": self.number}

    def get_absolute_url(self) -> str:
        return reverse("round", args=[self.project.slug, self.number])

    @property
    def is_patch(self) -> bool:
        return self.kind == RoundKind.PATCH

    @property
    def method_name(self) -> str:
        """What pages and the API show under "recipe": the recipe's name, or "corrections" for a patch."""
        return "corrections" if self.is_patch else self.recipe_name

    @property
    def training_score(self) -> ScoreMetrics:
        """The score of the final patterns on the training words: for a patch round, the verified words."""
        return self.correction.score if self.correction else self.levels[-1]

    @property
    def has_unbiased_score(self) -> bool:
        """Whether it was scored on held-out words that none of its inputs may have learnt."""
        return bool(self.held_out and not self.held_out.seen_by)

    @property
    def word_lists(self) -> list[WordList]:
        """Unsaved WordList instances with the settings that this round used. They must not be saved."""
        field_names = "id", "name", "use", "weight", "pinned"
        return [
            WordList(project=self.project, **{name: getattr(list_settings, name) for name in field_names})
            for list_settings in self.lists
        ]


class HeldOutPatterns(models.Model):
    """The patterns that a round trained without the held-out words.

    Later rounds rescore them on current data.
    """

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="held_out_patterns")
    patterns = models.TextField()  # one per line

    def __str__(self) -> str:
        return f"held-out patterns of {self.round}"


class StoredTagger(models.Model):
    """The model that `round` fitted: see `loop.stored_tagger`. It is a cache, at most one a project."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="+")
    format = models.PositiveSmallIntegerField()
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"tagger of {self.round}"


class Pool(models.Model):
    """The sample from which a project's stream selects words: see `loop.pool`.

    It is a cache, and can be rebuilt.
    """

    project = models.OneToOneField(Project, models.CASCADE, related_name="pool")
    revision = models.PositiveBigIntegerField()  # the last change set that it read
    settings = models.JSONField()  # the other inputs that it depends on
    first_vote = models.PositiveBigIntegerField()  # Each refresh learns from the votes from this id on.
    is_quick = models.BooleanField(default=False)  # built with fewer words, to keep a request short
    created = models.DateTimeField()
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"pool of {self.project}"


class Stream(models.Model):
    """The times and the error estimate of the last refresh of a project's stream."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    started = models.DateTimeField(null=True)  # The refresh included every decision before this time.
    finished = models.DateTimeField(null=True)
    estimate = models.JSONField(null=True)  # a `loop.progress.ErrorEstimate`

    def __str__(self) -> str:
        return f"stream of {self.project}"


def get_round_revision(project: Project, number: int | None) -> int | None:
    """Return the revision that round `number` of `project` trained on, or None if `number` is None.

    Raise InputError if there is no such round.
    """
    if number is None:
        return None
    if not (round_ := project.rounds.filter(number=number).first()):
        raise InputError(_("The project has no round %(number)d.") % {"number": number})
    return round_.revision
