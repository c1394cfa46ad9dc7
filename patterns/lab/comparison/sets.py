"""Saving the comparison of two pattern sets, or of a set with and without one pattern."""

from django.contrib.auth.models import User
from django.db.models import Count
from django.utils.translation import gettext as _
from msgspec import convert, to_builtins

from hyphsite.errors import InputError
from patterns.engine.hyphenator import Hyphenator
from patterns.lab.comparison.differences import MAX_ROW_COUNT
from patterns.lab.comparison.hyphenators import compare_hyphenators
from patterns.lab.comparison.respellings import compare_respellings
from patterns.lab.comparison.scores import HyphenatorPair, score_each_list
from patterns.models import PatternSet
from patterns.running_text.results import TextScores
from patterns.training.config import ProgressRange, TrainingConfig, derive_trained_rules
from patterns.training.exceptions import find_exceptions, reset_weights
from patterns.training.pattern_sets import compute_shared_minimums, get_inherited_exceptions
from patterns.training.running_text import (
    add_round_estimates,
)
from patterns.training.training_set import (
    load_training_words,
)
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import Analysis, AnalysisTopic, ChangeSetKind, ListUse, Project
from wordlists.store import analyses


def compare_sets(old_set: PatternSet, new_set: PatternSet) -> Analysis:
    """Save and return an analysis of what changes from `old_set` to `new_set`, on the current lists."""
    project = old_set.project
    revision = store.get_latest_revision(project)
    minimums = compute_shared_minimums(old_set, new_set)
    before, after = old_set.get_hyphenator(minimums), new_set.get_hyphenator(minimums)
    holdout_pair = _build_holdout_pair([old_set, new_set], minimums)
    result, groups = compare_hyphenators(project, revision, before, after, holdout_pair)
    result["lists"] = score_each_list(project, revision, (before, after))
    if text_scores := convert(result.get("running_text"), TextScores | None):
        result["running_text"] = to_builtins(add_round_estimates(text_scores, new_set))
    old_patterns, new_patterns = old_set.patterns.split(), new_set.patterns.split()
    groups |= {
        "added": _subtract_patterns(new_patterns, old_patterns),
        "dropped": _subtract_patterns(old_patterns, new_patterns),
    }
    result["respelt"], respelling_rows = compare_respellings(old_set, new_set, revision, minimums)
    groups["respelt"] = respelling_rows[:MAX_ROW_COUNT]
    if old_set.revision is not None and new_set.revision is not None:
        start_revision, end_revision = sorted([old_set.revision, new_set.revision])
        groups["decisions"] = find_decisions_between(project, start_revision, end_revision)
        changes = project.changes.filter(pk__gt=start_revision, pk__lte=end_revision).exclude(
            kind=ChangeSetKind.PREDICTION
        )
        result["changes"] = dict(changes.values_list("kind").annotate(Count("pk")))
    subject = analyses.format_subject(old_set.pk, new_set.pk)
    analysis = Analysis(
        project=project, topic=AnalysisTopic.COMPARISON, subject=subject, revision=revision, result=result
    )
    return analyses.save_analysis(analysis, groups)


def _build_holdout_pair(pattern_sets: list[PatternSet], minimums: tuple[int, int]) -> HyphenatorPair:
    """Return the hyphenators that the rounds of `pattern_sets` trained without the held-out tenth.

    The result is empty unless both have one, and it is unbiased.
    """
    pair = []
    for pattern_set in pattern_sets:
        round_ = getattr(pattern_set, "round", None)
        if not (round_ and round_.has_unbiased_score and hasattr(round_, "held_out_patterns")):
            return ()
        patterns, exceptions = (
            round_.held_out_patterns.patterns.split(),
            get_inherited_exceptions(round_.base),
        )
        pair.append(
            Hyphenator(patterns, exceptions, *minimums, pattern_set.project.language, pattern_set.rules)
        )
    return pair


def compare_with_retrained(current_set: PatternSet, subject: str) -> Analysis:
    """Train patterns with the project's recipe, and save their comparison with `current_set` under `subject`.

    The new patterns are not stored. Raise InputError if there are no words to train on.
    """
    project = current_set.project
    revision = store.get_latest_revision(project)
    lists = list(project.lists.exclude(use=ListUse.LEXICON))
    config = TrainingConfig.from_project(project)
    words = config.select_words(load_training_words(lists, revision), lists)
    if not len(words):
        raise InputError(_("There is nothing to learn from yet. Import words into a training list."))
    config = config.adapt_to_margins(words)
    patterns = config.train(words, lists, ProgressRange(_("Training on everything"), 0, 0.8)).patterns
    reviewed_words = reset_weights(words.select(words.columns["status"] == Status.REVIEWED))
    exceptions = find_exceptions(
        reviewed_words, patterns, get_inherited_exceptions(config.base), config.left, config.right
    )
    minimums = max(current_set.left, config.left), max(current_set.right, config.right)
    retrained_hyphenator = Hyphenator(
        patterns, exceptions.exceptions, *minimums, project.language, derive_trained_rules(words)
    )
    result, groups = compare_hyphenators(
        project, revision, current_set.get_hyphenator(minimums), retrained_hyphenator
    )
    result |= {"patterns": len(patterns), "words": len(words)}
    analysis = Analysis(
        project=project, topic=AnalysisTopic.COMPARISON, subject=subject, revision=revision, result=result
    )
    return analyses.save_analysis(analysis, groups)


def analyse_pattern_effect(pattern_set: PatternSet, pattern: str) -> Analysis:
    """Save and return an analysis of the words that `pattern` fixes or breaks within `pattern_set`.

    Raise InputError if the set does not contain `pattern`.
    """
    project = pattern_set.project
    revision = store.get_latest_revision(project)
    full_hyphenator = pattern_set.get_hyphenator()
    if pattern not in full_hyphenator.patterns:
        raise InputError(_("“%(set)s” has no such pattern.") % {"set": pattern_set})
    other_patterns = _subtract_patterns(list(full_hyphenator.patterns), [pattern])
    reduced_hyphenator = Hyphenator(
        other_patterns,
        pattern_set.exceptions.split(),
        full_hyphenator.left,
        full_hyphenator.right,
        project.language,
        full_hyphenator.rules,
    )
    result, groups = compare_hyphenators(project, revision, reduced_hyphenator, full_hyphenator)
    subject = analyses.format_subject(pattern_set.pk, pattern)
    analysis = Analysis(
        project=project, topic=AnalysisTopic.PATTERN, subject=subject, revision=revision, result=result
    )
    return analyses.save_analysis(analysis, groups)


def find_decisions_between(
    project: Project, start_revision: int, end_revision: int
) -> list[tuple[str, str, int, str]]:
    """Return a row for each word that a person decided between `start_revision` and `end_revision`.

    A row has the old text, the new text, the new status and the reviewer's name.
    """
    decisions_by_key = {}
    for word_list in project.lists:
        entries = store.iter_entries(
            word_list, revision=end_revision, statuses=(Status.REVIEWED, Status.EXCLUDED)
        )
        decided_entries = [entry for entry in entries if entry.reviewer]
        old_entries = store.lookup(
            word_list, [entry.key for entry in decided_entries], revision=start_revision
        )
        for entry in decided_entries:
            old_entry = old_entries.get(entry.key)
            old_text = old_entry.marked_text if old_entry else ""
            if not old_entry or (old_text, old_entry.status) != (entry.marked_text, entry.status):
                decisions_by_key[entry.key] = old_text, entry
    reviewers = User.objects.in_bulk({entry.reviewer for _old_text, entry in decisions_by_key.values()})
    return [
        (old_text, entry.marked_text, int(entry.status), str(reviewers.get(entry.reviewer, "")))
        for _key, (old_text, entry) in sorted(decisions_by_key.items())
    ]


def _subtract_patterns(patterns: list[str], excluded: list[str]) -> list[str]:
    excluded_set = set(excluded)
    return [pattern for pattern in patterns if pattern not in excluded_set]
