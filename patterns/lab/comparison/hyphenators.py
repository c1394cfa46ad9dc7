"""Comparing two hyphenators on all of a project's words."""

from typing import Any

from django.utils.translation import gettext as _
from msgspec import structs, to_builtins

from hyphsite import jobs
from patterns.engine.hyphenator import Hyphenator
from patterns.lab.comparison.differences import MAX_ROW_COUNT, find_changed_words, find_fixed_and_broken
from patterns.lab.comparison.scores import HyphenatorPair, compute_text_intervals, score_pair
from patterns.training.running_text import (
    compute_text_scores,
    load_frequencies,
    merge_frequencies,
    score_verified_words,
)
from patterns.training.training_set import (
    TrainingSet,
    concatenate_sets,
    load_training_words,
    load_validation_words,
)
from patterns.training.vocabulary import load_vocabulary
from wordlists.core.entries import HYPHENATED_STATUSES, Status
from wordlists.models import ListUse, Project

RowsByGroup = dict[str, list[Any]]


def compare_hyphenators(
    project: Project, revision: int, before: Hyphenator, after: Hyphenator, holdout_pair: HyphenatorPair = ()
) -> tuple[dict[str, Any], RowsByGroup]:
    """Compare `before` with `after` on the words of `project` at `revision`.

    Return the metrics of both, and the rows of the words that are fixed, broken, changed while unverified, or
    changed outside the lists. The keys of both dicts are stored in the analysis. If there are no validation
    words, `holdout_pair` is scored on the held-out tenth, without which it was trained.
    """
    frequencies = load_frequencies(project.lists, revision)
    training_set = merge_frequencies(
        load_training_words(project.lists, revision, (Status.BARE, *HYPHENATED_STATUSES)), frequencies
    )
    validation_set = merge_frequencies(load_validation_words(project.lists, revision), frequencies)
    words_by_use = {
        "training": training_set.select(training_set.verified_mask).drop_weights(),
        "validation": validation_set.drop_weights(),
    }
    jobs.report_progress(_("Hyphenating the words both ways"))
    pair: HyphenatorPair = before, after
    metrics = {name: score_pair(words, pair) for name, words in words_by_use.items() if len(words)}
    test_words, test_pair = words_by_use["validation"], pair
    if holdout_pair and not test_words and (mask := words_by_use["training"].holdout_mask).any():
        test_words, test_pair = words_by_use["training"].select(mask), holdout_pair
        metrics["held_out"] = score_pair(test_words, test_pair)
    verified_words = (
        concatenate_sets(list(words_by_use.values())) if len(validation_set) else words_by_use["training"]
    )
    fixed, broken = find_fixed_and_broken(verified_words, before, after)
    changed_count, changed_rows = find_changed_words(
        training_set.select(~training_set.verified_mask), before, after
    )
    jobs.report_progress(_("Hyphenating words from outside the lists"))
    unlisted_count, unlisted_rows = find_unlisted_changes(
        project, revision, [training_set, validation_set], before, after
    )
    result = {
        "minimums": [after.left, after.right],
        "trie_nodes": [before.trie_nodes, after.trie_nodes],
        "figures": metrics,
        "totals": {
            "fixed": fixed.total,
            "broken": broken.total,
            "changed": changed_count,
            "unlisted": len(unlisted_rows),
        },
        "tried": len(training_set) + len(validation_set) + unlisted_count,
    }
    if frequencies.token_count:
        text_scores = compute_text_scores(frequencies, training_set, validation_set, after, before)
        if "held_out" in metrics:
            old_score, new_score = score_verified_words(test_words, frequencies, test_pair)
            if new_score.tokens:
                text_scores = structs.replace(text_scores, held_out=new_score, held_out_before=old_score)
        result["running_text"] = to_builtins(text_scores)
        result["text_intervals"] = {
            "verified": compute_text_intervals(verified_words, frequencies, pair),
            "held_out": compute_text_intervals(test_words, frequencies, test_pair),
        }
    return result, {
        "fixed": fixed.rows,
        "broken": broken.rows,
        "changed": changed_rows,
        "unlisted": unlisted_rows[:MAX_ROW_COUNT],
    }


def find_unlisted_changes(
    project: Project, revision: int, listed_sets: list[TrainingSet], before: Hyphenator, after: Hyphenator
) -> tuple[int, list[tuple[str, str]]]:
    """Compare `before` with `after` on the lexicons and the language's common words, excluding `listed_sets`.

    Return the number of words compared, and the old and new hyphenation of each that changes.
    """
    unlisted_keys = dict.fromkeys(
        load_vocabulary(project, project.lists.filter(use=ListUse.LEXICON), revision)
    )
    for words in listed_sets if unlisted_keys else ():
        for key in unlisted_keys.keys() & words.keys:
            del unlisted_keys[key]
    return len(unlisted_keys), before.find_differences(after, "\n".join(unlisted_keys))


def find_libreoffice_changes(
    project: Project, revision: int, tex_pair: HyphenatorPair, libhyphen_pair: HyphenatorPair
) -> list[tuple[str, str]]:
    """Return the old and new hyphenations of the words that change in `libhyphen_pair`.

    Words that change in the same way in `tex_pair` are omitted.
    """
    if not any(hyphenator.rules and hyphenator.rules.tex_loss_reason for hyphenator in libhyphen_pair):
        return []
    jobs.report_progress(_("Hyphenating the words as LibreOffice does"))
    words = "\n".join(load_vocabulary(project, project.lists, revision))
    tex_changes = set(tex_pair[0].find_differences(tex_pair[1], words))
    return [
        change
        for change in libhyphen_pair[0].find_differences(libhyphen_pair[1], words, changes=True)
        if change not in tex_changes
    ]
