"""A project's training configuration: its recipe, base patterns, minimums and model priors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from msgspec import convert

from hyphsite import jobs
from patterns.engine.dic_rules import DicRules, derive_tex_rules
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.model import Priors
from patterns.engine.recipe import LetterClasses, Recipe
from patterns.engine.score import Training
from patterns.engine.tuning.distillation import distil_recipe, score_levels, train_recipe
from patterns.engine.tuning.repair import repair_training
from patterns.models import PatternSet, Round
from patterns.models.round_data import LexiconSource
from patterns.training.continuation import StartingPoint
from patterns.training.lexicon import build_lexicon_source, load_lexicon
from patterns.training.overrides import override_predictions
from patterns.training.pattern_sets import get_inherited_exceptions
from patterns.training.recipes import load_setup, resolve_recipe
from patterns.training.training_set import FrequencySampler, TrainingSet, load_training_words
from wordlists.core.blocks import has_status
from wordlists.core.entries import Status
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.strings import Mask
from wordlists.models import Project, WordList
from wordlists.rules.saved import SavedRule, apply_saved_rules, load_saved_rules

MAX_VOCABULARY_WORDS = 100_000  # Predicted words that distillation uses.


@dataclass(frozen=True)
class TrainingConfig:
    """The settings that, with the words, determine the result of a training."""

    name: str
    recipe: Recipe
    base: PatternSet | None
    left: int
    right: int
    language: str
    letters: LetterClasses | None
    related: PatternSet | None
    rules: list[SavedRule]
    overrides_predictions: bool = True
    lexicon_source: LexiconSource | None = None
    lexicon: Lexicon | None = None  # loaded from `lexicon_source`

    @classmethod
    def from_project(cls, project: Project) -> "TrainingConfig":
        """Return the current configuration of `project`."""
        setup = load_setup(project)
        return cls(
            name=setup.name,
            recipe=resolve_recipe(setup),
            base=setup.base,
            left=project.left,
            right=project.right,
            language=project.language,
            letters=convert(setup.letters, LetterClasses) if setup.letters else None,
            related=setup.related,
            rules=load_saved_rules(project),
        )

    @classmethod
    def from_round(cls, round_: Round) -> "TrainingConfig":
        """Return the configuration that `round_` was trained with. It must not be a patch round."""
        assert round_.recipe
        return cls(
            name=round_.recipe_name,
            recipe=round_.recipe,
            base=round_.base,
            left=round_.pattern_set.left,
            right=round_.pattern_set.right,
            language=round_.project.language,
            letters=round_.letters,
            related=round_.related,
            rules=round_.rules,
            overrides_predictions=round_.overrules,
            lexicon_source=round_.lexicon,
            lexicon=load_lexicon(round_.project, round_.lexicon) if round_.lexicon else None,
        )

    def with_lexicon(self, project: Project, revision: int) -> "TrainingConfig":
        """Return a copy with the lexicon of `project` at `revision`."""
        source = build_lexicon_source(project, revision)
        return replace(self, lexicon_source=source, lexicon=load_lexicon(project, source))

    def copy_to_round(self, round_: Round) -> None:
        """Set the fields of `round_` that `from_round` reads. Its pattern set stores the minimums."""
        round_.recipe_name, round_.recipe, round_.base = self.name, self.recipe, self.base
        round_.letters, round_.rules, round_.lexicon = self.letters, self.rules, self.lexicon_source
        round_.related = self.related if self.recipe.teaching else None
        round_.overrules = self.overrides_predictions

    @property
    def uses_model(self) -> bool:
        """Whether the model hyphenates the bare words. It cannot take base patterns into account."""
        return bool(self.recipe.teaching) and not self.base

    @cached_property
    def priors(self) -> Priors:
        return Priors(
            self.letters,
            self.related.patterns.split() if self.related else (),
            partial(apply_saved_rules, self.rules, language=self.language) if self.rules else None,
            self.lexicon,
        )

    def adapt_to_margins(self, words: TrainingSet) -> "TrainingConfig":
        """Return a copy with minimums of at least the margins of `words`.

        Breaks nearer the edge would be arbitrary.
        """
        left_margin, right_margin = words.known_margins
        return replace(self, left=max(self.left, left_margin), right=max(self.right, right_margin))

    def select_words(self, words: TrainingSet, lists: Iterable[WordList]) -> TrainingSet:
        """Return the subset of `words` to train on.

        Distillation needs only a sample of the loop's own predictions.
        """
        if not self.recipe.teaching:
            return words
        predicted_mask = find_loop_predictions(words, lists)
        return words.select(
            ~predicted_mask | FrequencySampler(words, 0).sample(predicted_mask, MAX_VOCABULARY_WORDS)
        )

    def train(
        self,
        words: TrainingSet,
        lists: Sequence[WordList],
        progress: "ProgressRange",
        *,
        holdout_mask: Mask | None = None,
        start: StartingPoint | None = None,
    ) -> Training:
        """Train on `words`, a result of `select_words` for `lists`, except the lines in `holdout_mask`.

        If `holdout_mask` is None, the scores are computed on all of `words`. Without `start`, it trains from
        scratch.
        """
        base = self.base.patterns.split() if self.base else ()
        training_words, redundant_mask = self.apply_overrides(words, lists, holdout_mask)
        vocabulary_mask = (find_loop_predictions(words, lists) | redundant_mask) & bool(self.recipe.teaching)
        minimums = self.left, self.right
        if start and start.changed_keys is not None:
            corpus = training_words.native_corpus
            training = repair_training(
                start.training,
                # The predictions come from a model that has learnt the held-out words.
                corpus if holdout_mask is None else corpus.weighted(~holdout_mask & ~vocabulary_mask),
                extract_spellings(words.texts).is_in(start.changed_keys),
                words.verified_mask,
                minimums,
                self.recipe.max_patterns,
            )
            return score_levels(training, words.corpus, *minimums) if holdout_mask is None else training
        corpus = training_words.select(~vocabulary_mask).native_corpus
        vocabulary = training_words.select(vocabulary_mask).corpus if vocabulary_mask.any() else None
        corpus = corpus if holdout_mask is None else corpus.weighted(~holdout_mask[~vocabulary_mask])
        on_progress, priors = progress.report_progress, self.priors
        training = (
            distil_recipe(
                self.recipe, corpus, minimums, base, vocabulary, on_progress, priors, start.training
            )
            if start
            else train_recipe(
                self.recipe, corpus, self.left, self.right, base, vocabulary, on_progress, priors
            )
        )
        needs_rescoring = holdout_mask is None and (vocabulary or training_words is not words)
        return score_levels(training, words.corpus, *minimums) if needs_rescoring else training

    def apply_overrides(
        self, words: TrainingSet, lists: Sequence[WordList], holdout_mask: Mask | None = None
    ) -> tuple[TrainingSet, Mask]:
        """Apply `override_predictions` to `words`, so that pinned lists do not outweigh verified words."""
        verified_mask = (
            words.verified_mask if holdout_mask is None else words.verified_mask & ~holdout_mask
        ) & self.overrides_predictions
        return override_predictions(
            words,
            verified_mask,
            ~words.verified_mask & ~find_loop_predictions(words, lists),
            self.left,
            self.right,
        )

    def train_at_revision(
        self,
        lists: Sequence[WordList],
        revision: int,
        progress: "ProgressRange",
        start: StartingPoint | None = None,
    ) -> Training:
        """Train on `lists` as they were at `revision`, from `start` or from scratch."""
        words = self.select_words(load_training_words(lists, revision), lists)
        return self.train(words, lists, progress, start=start)

    def build_hyphenator(self, training: Training, rules: DicRules | None = None) -> Hyphenator:
        """Return a hyphenator with the patterns of `training`, the exceptions of `base`, and `rules`."""
        exceptions = get_inherited_exceptions(self.base)
        return Hyphenator(training.patterns, exceptions, self.left, self.right, self.language, rules)


def derive_trained_rules(words: TrainingSet) -> DicRules | None:
    """Return the rules of a set trained on `words`. An apostrophe ends a word, unless they have one."""
    return derive_tex_rules(map(chr, words.corpus.alphabet))


@dataclass(frozen=True)
class ProgressRange:
    """The interval from `start` to `end` of a job's progress fraction, with its `label`."""

    label: str
    start: float
    end: float

    def report_progress(self, completed: float = 0, total: float = 1) -> None:
        """Report the fraction `completed` / `total` of this range to the current job."""
        jobs.report_progress(self.label, self.start + (self.end - self.start) * completed / max(total, 1))


def find_loop_predictions(words: TrainingSet, lists: Iterable[WordList]) -> Mask:
    """Return a mask of the predicted `words` that come from the unpinned `lists`."""
    is_unpinned = np.zeros(len(words), bool)
    for word_list in lists:
        if not word_list.pinned:
            is_unpinned |= words.columns["word_list"] == word_list.pk
    return is_unpinned & has_status(words.block, [Status.PREDICTED])
