"""What a round starts from: nothing, or the patterns and the model of the previous round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import QuerySet, Sum

from patterns.engine.score import Training
from patterns.models import Round
from patterns.models.round_data import RoundStart, StartKind
from patterns.training.freshness import StaleReason, assess_freshness
from wordlists import store
from wordlists.core.blocks import Block
from wordlists.core.entries import Entry
from wordlists.core.text.strings import Strings
from wordlists.models import ChangeSet, ChangeSetKind, ListUse, Project, WordList

# Changed words, as a share of the verified ones. A repair counts them since the last full optimisation.
MAX_REPAIR_SHARE, MAX_REVISION_SHARE = 0.01, 0.25
# A few frequent words change the lexicon much, so a repair allows only small imports.
MAX_REPAIR_BULK_COUNT = 200


@dataclass(frozen=True)
class StartingPoint:
    """The `training` to continue from. It is repaired for `changed_keys` or, if that is None, revised."""

    training: Training
    changed_keys: Strings | None


def plan_start(project: Project, lists: Sequence[WordList]) -> RoundStart | None:
    """Return how a round of `project` on `lists`, with its own recipe, continues; None if it cannot."""
    previous = project.rounds.exclude(bad_cost=None).first()
    if not previous or not _can_continue(previous, lists):
        return None
    assert previous.lexicon
    verified_count = sum(
        word_list.counts["sourced"] + word_list.counts["reviewed"]
        for word_list in lists
        if word_list.use == ListUse.TRAINING
    )
    unlearnt_changes = filter_unlearnt_changes(previous, previous.lexicon.revision)
    if (
        _count_words(unlearnt_changes) <= MAX_REPAIR_SHARE * verified_count
        and _count_words(unlearnt_changes.filter(interactive=False)) <= MAX_REPAIR_BULK_COUNT
    ):
        return RoundStart(previous.number, StartKind.REPAIR)
    if _count_words(project.changes.filter(pk__gt=previous.revision)) <= MAX_REVISION_SHARE * verified_count:
        return RoundStart(previous.number, StartKind.REVISION)
    return None


def get_previous_round(round_: Round) -> Round:
    """Return the round that `round_` continues from."""
    assert round_.start
    return round_.project.rounds.get(number=round_.start.round_number)


def filter_unlearnt_changes(round_: Round, revision: int) -> QuerySet[ChangeSet]:
    """Return the change sets after `revision`, except the predictions that `round_` had already read."""
    changes = round_.project.changes.filter(pk__gt=revision)
    return changes.exclude(kind=ChangeSetKind.PREDICTION, pk__lte=round_.revision)


def load_changed_keys(changes: QuerySet[ChangeSet]) -> Strings:
    """Return the keys that `changes` changed, sorted."""
    return Strings.from_items(sorted(store.find_changed_keys(changes)))


def load_starting_points(round_: Round) -> tuple[StartingPoint | None, StartingPoint | None]:
    """Return what `round_` trains from: with all its words, and without the held-out ones."""
    if not round_.start:
        return None, None
    previous, changed_keys = get_previous_round(round_), None
    if round_.start.kind == StartKind.REPAIR:
        changes = round_.project.changes.filter(pk__gt=previous.revision, pk__lte=round_.revision)
        changed_keys = load_changed_keys(changes)
    training = Training(tuple(previous.pattern_set.patterns.split()), (), previous.bad_cost)
    if not hasattr(previous, "held_out_patterns"):
        return StartingPoint(training, changed_keys), None
    holdout_training = replace(training, patterns=tuple(previous.held_out_patterns.patterns.split()))
    return StartingPoint(training, changed_keys), StartingPoint(holdout_training, changed_keys)


def _count_words(changes: QuerySet[ChangeSet]) -> int:
    return int(changes.aggregate(total=Sum("word_count"))["total"] or 0)


def _can_continue(previous: Round, lists: Sequence[WordList]) -> bool:
    """Return whether `previous` had the current settings, and learnt only from what `lists` still teach."""
    reasons = assess_freshness(previous.pattern_set).reasons
    if not previous.lexicon or {StaleReason.MINIMUMS, StaleReason.RECIPE} & set(reasons):
        return False
    old_settings, new_settings = (
        {word_list.pk: (word_list.use, word_list.weight, word_list.pinned) for word_list in word_lists}
        for word_lists in (previous.word_lists, lists)
    )
    # A list that was a lexicon has become a training list without any change set.
    old_ids = {*old_settings, *previous.lexicon.list_ids}
    lexicon_ids = set(previous.project.lists.filter(use=ListUse.LEXICON).values_list("pk", flat=True))
    return (
        old_settings == {pk: settings for pk, settings in new_settings.items() if pk in old_ids}
        and old_ids - old_settings.keys() <= lexicon_ids
    )


def has_new_validation_words(round_: Round) -> bool:
    """Return whether `round_` has a validation word that may have trained the round it continues from."""
    old_revision = get_previous_round(round_).revision

    def load_keys(word_list: WordList, revision: int) -> Strings:
        blocks = store.iter_blocks(word_list, revision=revision)
        return Block.concat((block.select_fields() for block in blocks), Entry).key

    return any(
        not load_keys(word_list, round_.revision).is_in(load_keys(word_list, old_revision)).all()
        for word_list in round_.word_lists
        if word_list.use == ListUse.VALIDATION
    )
