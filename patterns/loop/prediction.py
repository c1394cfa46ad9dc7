"""Hyphenating bare and predicted words, with pinned patterns or by learning from the verified words."""

import dataclasses
import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from patterns.engine.hyphenator import Hyphenator
from patterns.engine.opinion.model import Tagger, train_tagger
from patterns.engine.opinion.updating import update_tagger
from patterns.loop.predictors import ListPredictor, PartialPrediction
from patterns.loop.stored_tagger import EarlierTagger
from patterns.models import PatternSet
from patterns.training.config import (
    ProgressRange,
    TrainingConfig,
    find_loop_predictions,
)
from patterns.training.pattern_sets import get_pinned_set, save_pin
from patterns.training.training_set import MIN_TRAINING_WORDS, TrainingSet, load_training_words
from wordlists import store
from wordlists.core.blocks import Block
from wordlists.core.entries import VERIFIED_STATUSES, Entry, Status
from wordlists.core.text.columns import extract_spellings
from wordlists.models import ChangeSet, ChangeSetKind, ListUse, Project, Source, WordList
from wordlists.review.items.sync import sync_queues

PinByList = dict[WordList, PatternSet | None]


def list_predictable_statuses(word_list: WordList, pin: PatternSet | None) -> list[Status]:
    """Return the statuses that occur in `word_list` and whose words are to be predicted.

    A pinned list whose `pin` is None keeps its imported predictions.
    """
    counts = word_list.counts
    statuses = [Status.BARE] if word_list.pinned and not pin else [Status.BARE, Status.PREDICTED]
    return [status for status in statuses if counts[status.name.lower()]]


def pin_word_list(word_list: WordList, pattern_set: PatternSet, author: User | None = None) -> int:
    """Hyphenate `word_list` with `pattern_set`, now and in every round until it is unpinned.

    Return the number of words changed.
    """
    return _pin_lists([word_list], pattern_set, pattern_set.get_hyphenator(), author)


def apply_patched_file(
    base_file: PatternSet, patched_hyphenator: Hyphenator, lists: list[WordList], author: User | None
) -> int:
    """Hyphenate `lists` with `patched_hyphenator`, and pin them to `base_file`.

    A list that is pinned to anything else keeps its pin, and only its bare words are hyphenated. Return the
    number of words changed.
    """
    pins = {word_list: get_pinned_set(word_list) for word_list in lists if word_list.use != ListUse.LEXICON}
    target_lists = [
        word_list
        for word_list, pin in pins.items()
        if (pin == base_file or not word_list.pinned) and list_predictable_statuses(word_list, base_file)
    ]
    changed_count = _pin_lists(target_lists, base_file, patched_hyphenator, author)
    for word_list, pin in pins.items():
        if word_list not in target_lists and word_list.counts["bare"]:
            hyphenator = pin.get_hyphenator() if pin else patched_hyphenator
            changed_count += _hyphenate_lists(
                [word_list], [Status.BARE], pin or base_file, hyphenator, author, lambda: None
            )
    return changed_count


def _pin_lists(
    lists: list[WordList], pattern_set: PatternSet, hyphenator: Hyphenator, author: User | None
) -> int:
    """Hyphenate `lists` with `hyphenator`, pin them to `pattern_set`, and return the changed word count."""

    def save_pins() -> None:
        for word_list in lists:
            save_pin(word_list, pattern_set)

    return _hyphenate_lists(
        lists, [Status.BARE, Status.PREDICTED], pattern_set, hyphenator, author, save_pins
    )


def _hyphenate_lists(
    lists: list[WordList],
    statuses: list[Status],
    pattern_set: PatternSet,
    hyphenator: Hyphenator,
    author: User | None,
    on_publish: Callable[[], None],
) -> int:
    """Hyphenate the words of `lists` that have one of `statuses`, as one change set, and return its size.

    The change set credits `pattern_set`. `on_publish` runs in the publishing transaction.
    """
    project = pattern_set.project
    predictor = ListPredictor.from_hyphenator(hyphenator, TrainingConfig.from_project(project))
    note = _("Hyphenated by “%(patterns)s”") % {"patterns": pattern_set.name}
    progress = ProgressRange(_("Hyphenating %(list)s") % {"list": ", ".join(map(str, lists))}, 0, 1)
    change = ChangeSet(project=project, kind=ChangeSetKind.PREDICTION, author=author, note=note)

    def finalise_change() -> None:
        on_publish()
        if change.pk and pattern_set.imported:
            change.source = _get_or_create_source(pattern_set, author)
            change.save(update_fields=["source"])

    store.write_bulk(
        change,
        lambda revision: {
            word_list: predictor.iter_changed_entries(word_list, revision, statuses, progress)
            for word_list in lists
        },
        on_publish=finalise_change,
    )
    sync_queues(project)
    return change.size


def _get_or_create_source(pattern_set: PatternSet, author: User | None) -> Source:
    """Return the Source for `pattern_set`, so that exports of a pinned list credit the patterns' authors."""
    source, _created = Source.objects.get_or_create(
        project=pattern_set.project,
        name=pattern_set.name,
        sha256=hashlib.sha256(pattern_set.patterns.encode()).hexdigest(),
        defaults={
            "citation": pattern_set.citation_with_notice,
            "licence": pattern_set.licence,
            "predicted": True,
            "author": author,
        },
    )
    return source


@dataclass
class PredictionResult:
    """The outcome of a round's prediction step."""

    seed_words: TrainingSet | None = None  # the predictor's training words; None if none was trained
    fitted_tagger: Tagger | None = None  # None if the step fitted no new model
    changed_count: int = 0

    @property
    def notes(self) -> list[str]:
        """A warning for the user if the predictor had too few training words."""
        if self.seed_words is None or len(self.seed_words) >= MIN_TRAINING_WORDS:
            return []
        if not len(self.seed_words):
            return [_("No word has been decided yet, so the breaks are a guess from the shape of the words.")]
        message = _("The predictions were learnt from only %(count)d words, so expect mistakes.")
        return [message % {"count": len(self.seed_words)}]


def predict_lists(
    project: Project,
    pins: PinByList,
    config: TrainingConfig,
    author: User | None,
    *,
    is_continued: bool = False,
    earlier: EarlierTagger | None = None,
) -> PredictionResult:
    """Run a round's first step: predict the words of the lists in `pins`, and publish them as one change set.

    `pins` has all the round's lists. If the round `is_continued`, a prediction changes only for a clear gain.
    An `earlier` tagger is updated instead of fitting a new one. The caller must synchronise the queues.
    """
    result = PredictionResult()
    statuses_by_list = {
        word_list: statuses
        for word_list, pin in pins.items()
        if (statuses := list_predictable_statuses(word_list, pin))
    }
    predictors, descriptions = {}, []
    for word_list in statuses_by_list:
        if pin := pins[word_list]:
            predictors[word_list] = ListPredictor.from_hyphenator(pin.get_hyphenator(), config)
            descriptions.append(_("%(list)s by “%(patterns)s”") % {"list": word_list, "patterns": pin})
    if unpinned_lists := [word_list for word_list in statuses_by_list if word_list not in predictors]:
        verified_words, seed_words = _load_seed_words(project, list(pins))
        if len(seed_words) or config.uses_model:
            result.seed_words = seed_words
            verified_entries = Block(
                Entry, {"key": extract_spellings(verified_words.texts), "text": verified_words.texts}
            ).sort_by_key()
            seed_config = config.adapt_to_margins(seed_words)
            progress = ProgressRange(_("Learning from the verified words"), 0, 0.1)
            progress.report_progress()
            if not config.uses_model:
                training = seed_config.train(seed_words, list(pins), progress)
                predictor = ListPredictor.from_hyphenator(seed_config.build_hyphenator(training), seed_config)
            elif earlier:
                predictor = _update_predictor(earlier, seed_words, seed_config)
            else:
                result.fitted_tagger = tagger = _fit_tagger(seed_words, seed_config)
                predictor = ListPredictor.from_tagger(tagger, seed_config, is_continued)
            predictors |= dict.fromkeys(
                unpinned_lists, dataclasses.replace(predictor, verified_entries=verified_entries)
            )
            message = _("%(lists)s by patterns learnt from %(count)s words")
            if config.uses_model:
                message = _("%(lists)s by a model learnt from %(count)s words")
            descriptions.append(
                message % {"lists": ", ".join(map(str, unpinned_lists)), "count": f"{len(seed_words):,}"}
            )

    def compute_edits(revision: int) -> store.Edits:
        progress = ProgressRange(_("Hyphenating the bare and predicted words"), 0.1, 0.5)
        return {
            word_list: predictor.iter_changed_entries(
                word_list, revision, statuses_by_list[word_list], progress
            )
            for word_list, predictor in predictors.items()
        }

    note = _("Hyphenated %(descriptions)s") % {"descriptions": "; ".join(descriptions)}
    change = ChangeSet(project=project, kind=ChangeSetKind.PREDICTION, author=author, note=note)
    store.write_bulk(change, compute_edits)
    result.changed_count = change.size
    return result


def _fit_tagger(seed_words: TrainingSet, config: TrainingConfig) -> Tagger:
    return train_tagger(
        seed_words.native_corpus, None, config.left, config.right, config.priors, config.recipe.seed
    )


def _update_predictor(
    earlier: EarlierTagger, seed_words: TrainingSet, config: TrainingConfig
) -> ListPredictor:
    """Return a predictor that has learnt the changed `seed_words`, and revisits only similar words."""
    changed_words = seed_words.select(extract_spellings(seed_words.texts).is_in(earlier.changed_keys))
    tagger, contexts = update_tagger(earlier.tagger, changed_words.native_corpus, seed_words.native_corpus)
    selection = PartialPrediction(Hyphenator(contexts, (), 1, 1), earlier.changed_keys)
    return dataclasses.replace(ListPredictor.from_tagger(tagger, config, True), selection=selection)


def _load_seed_words(project: Project, lists: list[WordList]) -> tuple[TrainingSet, TrainingSet]:
    """Return the verified words of `lists`, and the words to train the predictor on.

    While few words are verified, the second set also has the words of pinned lists.
    """
    revision = store.get_latest_revision(project)
    verified_words = load_training_words(lists, revision, VERIFIED_STATUSES)
    if len(verified_words) >= MIN_TRAINING_WORDS:
        return verified_words, verified_words
    all_words = load_training_words(lists, revision)
    return verified_words, all_words.select(~find_loop_predictions(all_words, lists))
