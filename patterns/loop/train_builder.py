"""The builder that trains new patterns from a project's lists."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from msgspec import convert

from hyphsite.errors import InputError
from hyphsite.memory import release_memory
from hyphsite.threads import SubmitFunction
from patterns.engine.recipe import Profile, Recipe
from patterns.engine.score import Training
from patterns.loop.builder import Build, BuildOutputs, RoundBuilder, build_list_settings
from patterns.loop.prediction import PredictionResult, predict_lists
from patterns.loop.scoring import HeldOutEvaluation, score_earlier_rounds, train_without_holdout
from patterns.loop.stored_tagger import EarlierTagger, load_earlier_tagger, serialise_tagger
from patterns.models import Round, RoundKind
from patterns.models.round_data import LevelScore, ProjectSettings, StartKind, TrialScores
from patterns.training.config import (
    ProgressRange,
    TrainingConfig,
    derive_trained_rules,
    find_loop_predictions,
)
from patterns.training.continuation import (
    StartingPoint,
    get_previous_round,
    has_new_validation_words,
    load_starting_points,
    plan_start,
)
from patterns.training.derived_sets import describe_failed_words, train_derived_sets
from patterns.training.exceptions import find_exceptions
from patterns.training.letters import resolve_letters
from patterns.training.lexicon import build_lexicon_source, load_lexicon
from patterns.training.pattern_sets import get_inherited_exceptions, get_pinned_set
from patterns.training.training_set import TrainingSet, load_training_words
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import ListUse, Project
from wordlists.review.items.sync import sync_queues


class TrainBuilder(RoundBuilder):
    """Trains a predictor on the verified words, then patterns on the verified and predicted words.

    `profile`, a name and its levels, overrides the recipe of `project`. Unless `from_scratch`, the model's
    rounds continue from the previous one where they can.
    """

    prediction: PredictionResult  # set by `predict_words`
    training: Training  # set by `build_patterns`
    holdout_start: StartingPoint | None  # set by `build_patterns`

    def __init__(
        self, project: Project, author: User | None, profile: tuple[str, Profile] | None, from_scratch: bool
    ) -> None:
        config = TrainingConfig.from_project(project)
        project_settings = ProjectSettings(config.left, config.right, config.recipe)
        if profile:
            config = replace(config, name=profile[0], recipe=Recipe(profile[1]))
        lists = list(project.lists.exclude(use=ListUse.LEXICON))
        self.requested_config = self.config = config
        round_ = Round(project=project, author=author, kind=RoundKind.TRAIN)
        round_.project_settings = project_settings
        round_.start = plan_start(project, lists) if config.uses_model and not from_scratch else None
        super().__init__(round_, lists)

    @property
    def is_repair(self) -> bool:
        return self.round.start is not None and self.round.start.kind == StartKind.REPAIR

    def predict_words(self) -> int:
        round_ = self.round
        pins = {word_list: get_pinned_set(word_list) for word_list in self.lists}
        earlier_tagger = None
        if self.is_repair:
            earlier_tagger = self._adopt_previous_priors()
        elif self.config.recipe.teaching:
            revision = store.get_latest_revision(round_.project)
            config = self.config.with_lexicon(round_.project, revision)
            self.config = resolve_letters(config, round_, self.lists)
        self.prediction = predict_lists(
            round_.project,
            pins,
            self.config,
            round_.author,
            is_continued=bool(round_.start),
            earlier=earlier_tagger,
        )
        round_.revision = store.get_latest_revision(round_.project)
        round_.lists = build_list_settings(pins)
        if round_.start and has_new_validation_words(round_):
            round_.start = None
        return self.prediction.changed_count

    def _adopt_previous_priors(self) -> EarlierTagger | None:
        """Give `config` the letters and the lexicon of the previous round, and return any stored tagger."""
        project, previous = self.round.project, get_previous_round(self.round)
        assert previous.lexicon
        source = build_lexicon_source(project, previous.lexicon.revision)
        config = replace(self.config, letters=previous.letters, lexicon_source=source)
        earlier = load_earlier_tagger(project, config.priors)
        lexicon = earlier.tagger.priors.lexicon if earlier else load_lexicon(project, source)
        self.config = replace(config, lexicon=lexicon)
        self.round.has_inferred_letters = previous.has_inferred_letters
        return earlier

    def build_patterns(self, submit: SubmitFunction) -> Build:
        """Train in the background while the queues are synchronised. Raise InputError without words."""
        words = self.config.select_words(load_training_words(self.lists, self.round.revision), self.lists)
        if not len(words):
            raise InputError(
                _("There is nothing to learn from yet. Import words into a training list, and review some.")
            )
        self.config = self.config.adapt_to_margins(words)
        release_memory()
        progress = ProgressRange(_("Training"), 0.5, 0.7)
        start, self.holdout_start = load_starting_points(self.round)
        training_future = submit(partial(self.config.train, words, self.lists, progress, start=start))
        sync_queues(self.round.project)
        self.training = training_future.result()
        model_predicted_mask = find_loop_predictions(words, self.lists) & self.config.uses_model
        hyphenator = self.config.build_hyphenator(self.training, derive_trained_rules(words))
        return Build(hyphenator, words, model_predicted_mask)

    def evaluate_holdout(self, build: Build) -> HeldOutEvaluation | None:
        progress = ProgressRange(_("Scoring on held-out words"), 0.7, 0.9)
        return train_without_holdout(
            build.words, self.lists, self.config, self.prediction, progress, self.holdout_start
        )

    def finish_build(self, build: Build, held_out: HeldOutEvaluation | None) -> BuildOutputs:
        round_, config, training = self.round, self.config, self.training
        exceptions = _compute_exceptions(build.words, config, training)
        progress = ProgressRange(_("Learning joints and changes of spelling"), 0.9, 1)
        derived_sets = train_derived_sets(
            config, build.words, self.lists, training.patterns, exceptions, progress
        )
        config.copy_to_round(round_)
        round_.bad_cost = training.bad_cost if config.uses_model else None
        round_.words = len(build.words)
        round_.levels = [convert(level.as_dict(), LevelScore) for level in training.levels]
        round_.trial = convert(derived_sets.trial.as_dict(), TrialScores) if derived_sets.trial else None
        round_.comparable = score_earlier_rounds(round_, self.lists, held_out) if held_out else []
        round_.notes = [
            *self.prediction.notes,
            *_build_config_notes(self.requested_config, config),
            *describe_failed_words(derived_sets),
        ]
        return BuildOutputs(exceptions, derived_sets, packed_tagger=self._pack_tagger())

    def _pack_tagger(self) -> bytes | None:
        """Return the value of `BuildOutputs.packed_tagger`."""
        if tagger := self.prediction.fitted_tagger:
            return serialise_tagger(tagger)
        return b"" if self.config.uses_model and not self.is_repair else None


def _build_config_notes(requested: TrainingConfig, effective: TrainingConfig) -> list[str]:
    """Return a note for the user on each difference between the `requested` and `effective` configs."""
    notes = []
    if (requested.left, requested.right) != (effective.left, effective.right):
        message = _(
            "The patterns keep to minimums of %(left)d and %(right)d, because the lists say too little "
            "about the gaps nearer to a word's ends. If a file does mark those gaps, import it with "
            "smaller margins."
        )
        notes.append(message % {"left": effective.left, "right": effective.right})
    return notes


def _compute_exceptions(words: TrainingSet, config: TrainingConfig, training: Training) -> Sequence[str]:
    """Return the base patterns' exceptions, and the reviewed `words` that `training` hyphenates wrongly."""
    reviewed_words = words.select(words.columns["status"] == Status.REVIEWED).drop_weights()
    base_exceptions = get_inherited_exceptions(config.base)
    return find_exceptions(
        reviewed_words, training.patterns, base_exceptions, config.left, config.right
    ).exceptions
