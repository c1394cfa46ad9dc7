"""Ten-fold cross-validation of several recipes on several lists."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import islice

from django.utils.translation import gettext as _
from msgspec import convert, to_builtins

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from hyphsite.threads import THREAD_COUNT
from patterns.engine import opinion
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import Recipe, parse_recipe
from patterns.engine.score import Score
from patterns.engine.train import assign_folds, cross_validate
from patterns.engine.tuning.distillation import train_recipe
from patterns.running_text.results import TextScore, sum_text_scores
from patterns.running_text.scoring import WordFrequencies
from patterns.training.config import ProgressRange
from patterns.training.running_text import load_frequencies, score_verified_words
from patterns.training.training_set import TrainingSet, load_training_words
from wordlists import store
from wordlists.core.entries import VERIFIED_STATUSES
from wordlists.models import Analysis, AnalysisTopic, ListUse, Project, WordList
from wordlists.store import analyses

FOLD_COUNT = 10
# A worker trains one fold per core. There are at least two parts, so that workers can share the job.
FOLDS_PER_PART = min(THREAD_COUNT, FOLD_COUNT // 2)


def build_score_table(
    project: Project, lists: Sequence[WordList], recipes: Mapping[str, Recipe], left: int, right: int
) -> Analysis:
    """Cross-validate `recipes`, and save a table with a row for each of `lists`.

    Several lists also get a row for their union. Raise InputError if no row has FOLD_COUNT verified words.
    """
    revision = store.get_latest_revision(project)
    validation_ids = list(project.lists.filter(use=ListUse.VALIDATION).values_list("pk", flat=True))
    groups = [[word_list] for word_list in lists] + ([list(lists)] if len(lists) > 1 else [])
    max_pattern_length = max(level.longest for recipe in recipes.values() for level in recipe.profile)
    rows = []
    for index, group in enumerate(groups):
        name = " + ".join(word_list.name for word_list in group)
        load_params = {
            "list_ids": [*(word_list.pk for word_list in group), *validation_ids],
            "frequency_list_ids": [word_list.pk for word_list in project.lists if word_list not in group],
            "revision": revision,
            "max_pattern_length": max_pattern_length,
        }
        progress = ProgressRange(name, index / len(groups), (index + 1) / len(groups))
        rows.append({"name": name, **_compute_row(load_params, recipes, left, right, progress)})
    if not any(row["cells"] for row in rows):
        raise InputError(_("Cross-validation needs a list with at least ten sourced or reviewed words."))
    result = {
        "rows": rows,
        "recipes": {name: recipe.as_dict() for name, recipe in recipes.items()},
        "left": left,
        "right": right,
        "has_running_text": any("running_text" in cell for row in rows for cell in row["cells"]),
    }
    return analyses.save_analysis(
        Analysis(project=project, topic=AnalysisTopic.SCORES, revision=revision, result=result)
    )


def _compute_row(
    load_params: Json, recipes: Mapping[str, Recipe], left: int, right: int, progress: ProgressRange
) -> Json:
    """Return the row for the words that `load_params` selects: a cell per recipe, and the detector's score.

    With fewer than FOLD_COUNT words, the row has no cells.
    """
    words, frequencies = _load_words(**load_params)
    if len(words) < FOLD_COUNT:
        return {"words": len(words), "cells": []}
    fold_groups = [
        list(range(start, min(start + FOLDS_PER_PART, FOLD_COUNT)))
        for start in range(0, FOLD_COUNT, FOLDS_PER_PART)
    ]
    parts = [
        {"recipe": recipe.as_dict(), "left": left, "right": right, "fold_indices": fold_indices}
        for recipe in recipes.values()
        for fold_indices in fold_groups
    ]
    results = jobs.run_parts(score_folds, parts, (words, frequencies), load_params, progress.report_progress)
    folds = (fold for result in results for fold in result["folds"])
    cells = [{"name": name, **_summarise_folds(list(islice(folds, FOLD_COUNT)))} for name in recipes]
    jobs.report_progress(_("%(list)s: the error detector") % {"list": progress.label}, progress.end)
    detector_score = opinion.learn(words.corpus, left, right).judge(words.corpus).score()
    return {"words": len(words), "cells": cells, "opinion": detector_score.as_dict()}


def _load_words(
    list_ids: list[int], frequency_list_ids: list[int], revision: int, max_pattern_length: int
) -> tuple[TrainingSet, WordFrequencies]:
    """Load the verified words of `list_ids` at `revision`, and the frequencies of `frequency_list_ids` too.

    The corpus is indexed for patterns of up to `max_pattern_length` letters.
    """
    words = load_training_words(
        WordList.objects.filter(pk__in=list_ids), revision, VERIFIED_STATUSES
    ).drop_weights()
    words.corpus.get_index(max_pattern_length)
    return words, load_frequencies(WordList.objects.filter(pk__in=list_ids + frequency_list_ids), revision)


@jobs.task("lab.score_folds", queue_name="long", load=_load_words)
def score_folds(
    data: tuple[TrainingSet, WordFrequencies], recipe: Json, left: int, right: int, fold_indices: list[int]
) -> Json:
    """For each of `fold_indices`, train `recipe` on the other folds, and score it on that fold.

    `data` is the result of `_load_words`.
    """
    words, frequencies = data
    parsed_recipe = parse_recipe(recipe)
    fold_by_line = assign_folds(words.corpus, FOLD_COUNT)
    if parsed_recipe == Recipe(parsed_recipe.profile):
        fold_results = cross_validate(
            words.corpus, parsed_recipe.profile, FOLD_COUNT, left, right, fold_indices=fold_indices
        )
        trainings = [fold.training for fold in fold_results]
    else:
        trainings = [
            train_recipe(parsed_recipe, words.select(fold_by_line != fold_index).corpus, left, right)
            for fold_index in fold_indices
        ]
    results = []
    for fold_index, training in zip(fold_indices, trainings, strict=True):
        held_out = words.select(fold_by_line == fold_index)
        hyphenator = Hyphenator(training.patterns, (), left, right)
        [text_score] = score_verified_words(held_out, frequencies, [hyphenator])
        results.append(
            {
                "score": astuple(hyphenator.score(held_out.corpus)),
                "running_text": to_builtins(text_score),
                "patterns": len(training.patterns),
                "trie_nodes": hyphenator.trie_nodes,
            }
        )
    return {"folds": results}


def _summarise_folds(folds: list[Json]) -> Json:
    """Return the summed score of `folds`, their mean sizes, and the spread of their F-scores."""
    scores = [Score(*fold["score"]) for fold in folds]
    f_scores = [score.f_score for score in scores]
    text_score = sum_text_scores([convert(fold["running_text"], TextScore) for fold in folds])
    return {
        **sum(scores, Score()).as_dict(),
        **({"running_text": to_builtins(text_score)} if text_score.tokens else {}),
        **{
            size_key: round(statistics.mean(fold[size_key] for fold in folds))
            for size_key in ("patterns", "trie_nodes")
        },
        "deviation": statistics.stdev(f_scores),
        "lowest": min(f_scores),
        "highest": max(f_scores),
    }
