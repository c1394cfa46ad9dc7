"""Whether a pattern set is stale, and why. Every download, draft and overview uses `assess_freshness`."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import convert

from hyphsite.errors import InputError
from patterns.engine.recipe import LetterClasses
from patterns.models import PatternSet, Release, Round, Setup
from patterns.training.base_file import get_current_set, load_active_edits
from patterns.training.pattern_sets import query_pattern_sets
from patterns.training.recipes import load_setup, resolve_recipe
from wordlists.models import ChangeSet, ChangeSetKind, ListUse, Project, Reversal
from wordlists.models.first_rows import fetch_first_rows
from wordlists.models.history import NON_DECISION_KINDS
from wordlists.rules.saved import load_saved_rules

MAX_DECISION_COUNT = 1000  # Decisions since a round are counted up to this limit.


class StaleReason(TextChoices):
    """An input of a round that has changed since a set was built. The values are public in the API."""

    BASE_FILE = "base_file", gettext_lazy("The choice of base file has changed.")
    EDITS = "edits", gettext_lazy("The manual edits have changed.")
    MINIMUMS = "minimums", gettext_lazy("The hyphen minimums have changed.")
    RECIPE = "recipe", gettext_lazy("The training settings have changed.")
    LISTS = "lists", gettext_lazy("The lists have changed.")
    DECISIONS = "decisions", gettext_lazy("More words have been decided.")


@dataclass(frozen=True)
class Freshness:
    """The `reasons` why a set is stale. It is up to date if there are none."""

    reasons: tuple[StaleReason, ...] = ()
    decision_count: int = 0  # words decided since the set was built, up to MAX_DECISION_COUNT
    is_patched_file: bool = False  # whether the set is the base file or the result of a patch round

    @property
    def description(self) -> str:
        return describe_reasons(self.reasons)

    @property
    def export_blockers(self) -> list[StaleReason]:
        """The reasons that forbid exporting the set as the project's current patterns.

        A patched file promises every decision. Trained patterns only promise the minimums.
        """
        return [reason for reason in self.reasons if self.is_patched_file or reason == StaleReason.MINIMUMS]

    @property
    def release_blockers(self) -> list[StaleReason]:
        """The `export_blockers` that a release cannot resolve. It adds the decided words itself."""
        return [reason for reason in self.export_blockers if reason != StaleReason.DECISIONS]

    @property
    def release_reasons(self) -> list[StaleReason]:
        """The `reasons` that also apply to a release of the set."""
        return [reason for reason in self.reasons if reason != StaleReason.DECISIONS]


def describe_reasons(reasons: Collection[StaleReason]) -> str:
    """Return one sentence for each of `reasons`."""
    return " ".join(str(reason.label) for reason in reasons)


def reject_stale_set(pattern_set: PatternSet, reasons: Collection[StaleReason]) -> None:
    """Raise InputError if there are any `reasons` why `pattern_set` is stale."""
    if reasons:
        message = _("“%(set)s” is out of date. %(reasons)s Retrain first.")
        raise InputError(message % {"set": pattern_set, "reasons": describe_reasons(reasons)})


def assess_freshness(pattern_set: PatternSet) -> Freshness:
    """Compare the inputs of `pattern_set` with those that a new round would have.

    A derived set is as stale as its parent. A release, or an imported set other than the base file, has no
    inputs that can change.
    """
    pattern_set = pattern_set.parent_set or pattern_set
    project = pattern_set.project
    setup = load_setup(project)
    round_: Round | None = getattr(pattern_set, "round", None)
    if round_:
        decision_count = _count_decided_words(project, round_.revision)
        checks = _compare_patch_inputs(round_, setup) if round_.is_patch else _compare_settings(round_, setup)
        checks[StaleReason.LISTS] = _have_lists_changed(round_)
    elif pattern_set.pk == setup.base_file_id:
        lists = project.lists.filter(use=ListUse.TRAINING)
        decision_count = min(sum(word_list.counts["reviewed"] for word_list in lists), MAX_DECISION_COUNT)
        checks = {StaleReason.EDITS: bool(load_active_edits(pattern_set))}
    else:
        return Freshness()
    checks[StaleReason.DECISIONS] = decision_count > 0
    reasons = tuple(reason for reason, has_changed in checks.items() if has_changed)
    return Freshness(reasons, decision_count, not round_ or round_.is_patch)


def describe_release_staleness(release: Release) -> str:
    """Return why a new release would differ from `release`, or an empty string if it is up to date.

    A release has the inputs of its origin, and the decisions up to its own revision.
    """
    project = release.project
    origin = query_pattern_sets(project).get(pk=release.origin_id)
    reasons = set(assess_freshness(origin).release_reasons)
    if _count_decided_words(project, release.revision):
        reasons.add(StaleReason.DECISIONS)
    later_changes = project.changes.filter(pk__gt=release.revision, kind=ChangeSetKind.UNDO)
    if later_changes.filter(reversal__reverted_changes__lte=release.revision).exists():
        reasons.add(StaleReason.LISTS)
    if reasons:
        return describe_reasons([reason for reason in StaleReason if reason in reasons])
    current_set = get_current_set(project)
    if not current_set or current_set.created < release.created:
        return ""
    origin_patterns = PatternSet.objects.filter(pk=origin.pk).values("patterns")
    is_equal = PatternSet.objects.filter(pk=current_set.pk, patterns__in=origin_patterns).exists()
    return "" if is_equal else _("There are newer patterns.")


def _compare_patch_inputs(round_: Round, setup: Setup) -> dict[StaleReason, bool]:
    """Return whether the base file in `setup`, its edits or the letters differ from the patch `round_`'s."""
    assert round_.correction
    if round_.base_id != setup.base_file_id:
        return {StaleReason.BASE_FILE: True}
    edits = load_active_edits(PatternSet(pk=round_.base_id))
    return {
        StaleReason.EDITS: round_.correction.edit_ids != [pattern_edit.pk for pattern_edit in edits],
        StaleReason.RECIPE: bool(round_.lexicon) and _have_letters_changed(round_, setup),
    }


def _compare_settings(round_: Round, setup: Setup) -> dict[StaleReason, bool]:
    """Return whether each setting of the project and its `setup` differs from the training `round_`'s."""
    assert round_.project_settings and round_.recipe
    settings, project = round_.project_settings, round_.project
    return {
        StaleReason.BASE_FILE: setup.base_file_id is not None,
        StaleReason.MINIMUMS: (settings.left, settings.right) != (project.left, project.right),
        StaleReason.RECIPE: settings.recipe != resolve_recipe(setup)
        or round_.base_id != setup.base_id
        or round_.rules != load_saved_rules(project)
        or (
            bool(round_.recipe.teaching)
            and (round_.related_id != setup.related_id or _have_letters_changed(round_, setup))
        ),
    }


def _have_letters_changed(round_: Round, setup: Setup) -> bool:
    """Return whether the letter classes that a person has set in `setup` differ from those of `round_`."""
    letters = convert(setup.letters, LetterClasses) if setup.letters else None
    return letters != (None if round_.has_inferred_letters else round_.letters)


def _get_lexicon_ids(round_: Round) -> set[int] | None:
    """Return the ids of the lexicon lists that `round_` read, or None if it reads none by design."""
    if round_.correction:
        return set(round_.correction.lexicon_ids)
    if not round_.lexicon:
        return None
    return set(round_.lexicon.list_ids) - {settings.id for settings in round_.lists}


def _have_lists_changed(round_: Round) -> bool:
    """Return whether the lists or their settings have changed since `round_`, other than by decisions."""
    lists = list(round_.project.lists.exclude(use=ListUse.LEXICON))
    new_settings, old_settings = (
        {word_list.pk: (word_list.use, word_list.weight, word_list.pinned) for word_list in word_lists}
        for word_lists in (lists, round_.word_lists)
    )
    if new_settings != old_settings:
        return True
    if (lexicon_ids := _get_lexicon_ids(round_)) is not None:
        lexicons = list(round_.project.lists.filter(use=ListUse.LEXICON))
        if lexicon_ids != {word_list.pk for word_list in lexicons}:
            return True
        lists += lexicons
    later_changes = round_.project.changes.filter(pk__gt=round_.revision)
    bulk_changes = later_changes.filter(interactive=False)
    if round_.is_patch:  # A patch round predicts after its revision.
        bulk_changes = bulk_changes.exclude(kind=ChangeSetKind.PREDICTION)
    # Undoing a decision made since the round restores the lists to what the round saw.
    is_relevant = (
        Q(reversal=None)
        | Q(reversal__reverted_changes__lte=round_.revision)
        | Q(reversal__reverted_changes__kind__in=NON_DECISION_KINDS)
    )
    return any(
        changes.filter(is_relevant, word_lists__in=lists).exists()
        for changes in (bulk_changes, later_changes.filter(kind=ChangeSetKind.UNDO))
    )


def _count_decided_words(project: Project, since_revision: int) -> int:
    """Count the words with an active decision after `since_revision`, up to MAX_DECISION_COUNT."""
    reversals = Reversal.reverted_changes.through.objects.filter(changeset=OuterRef("pk"))
    decisions = ChangeSet.objects.filter(
        ~Exists(reversals), kind=ChangeSetKind.DECISION, pk__gt=since_revision
    )
    rows = fetch_first_rows(
        decisions.order_by("pk").values_list("word_count"), MAX_DECISION_COUNT, project=project.pk
    )
    return min(sum(word_count for (word_count,) in rows), MAX_DECISION_COUNT)
