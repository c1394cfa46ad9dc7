"""Searching for a better recipe on a project's words."""

from dataclasses import replace

import msgspec
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from patterns.engine.corpus import Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import AUTOMATIC_RECIPE, Recipe, parse_recipe
from patterns.engine.tuning.goals import Goal
from patterns.engine.tuning.search import tune_recipe
from patterns.engine.tuning.trials import MIN_WORD_COUNT, Trial, TuningData
from patterns.formats.bundled import find_language, load_bundled_file
from patterns.training.config import TrainingConfig
from patterns.training.recipes import load_setup
from patterns.training.training_set import TrainingSet, load_training_words
from wordlists import store
from wordlists.core.entries import HYPHENATED_STATUSES, Status
from wordlists.models import Analysis, AnalysisTopic, Project
from wordlists.store import analyses


def tune_project(project: Project, seconds: int, goal: Goal) -> Analysis:
    """Search for `seconds` for the recipe that best meets `goal`, and save the trials as an analysis.

    Recipes are scored on the verified words. The other words are the vocabulary for distillation. Raise
    InputError if too few words are verified.
    """
    revision, left, right = store.get_latest_revision(project), project.left, project.right
    verified_words, vocabulary = _load_words(project, revision)
    if len(verified_words) < MIN_WORD_COUNT:
        message = _(
            "Tuning needs at least %(minimum)d sourced or reviewed words in the training lists, and there "
            "are %(count)d. Predicted words cannot score patterns. Review more, or import a hyphenated list."
        )
        raise InputError(message % {"minimum": MIN_WORD_COUNT, "count": len(verified_words)})

    config = _load_config(project, revision)

    def run_trials(data: TuningData, recipes: list[Recipe]) -> list[Trial]:
        """Run a trial of each of `recipes`, distributed over the workers."""
        load_params = {
            "project_id": project.pk,
            "revision": revision,
            "left": left,
            "right": right,
            "max_word_count": data.max_word_count,
        }
        parts = [{"recipe": recipe.as_dict()} for recipe in recipes]
        return msgspec.convert(jobs.run_parts(run_trial, parts, data, load_params), list[Trial])

    tuning = tune_recipe(
        verified_words.corpus,
        seconds,
        replace(goal, baselines=(config.recipe, AUTOMATIC_RECIPE)),
        vocabulary,
        (left, right),
        jobs.report_progress,
        run_trials,
        priors=config.priors,
    )
    result = tuning.as_dict() | {
        "goal": goal.name,
        "max_missed_rate": goal.max_missed_rate,
        "existing": _score_existing_patterns(project, config, tuning.data),
        "weighted": bool((verified_words.columns["weight"] != 1).any()),
    }
    return analyses.save_analysis(
        Analysis(project=project, topic=AnalysisTopic.TUNING, revision=revision, result=result)
    )


def _load_config(project: Project, revision: int) -> TrainingConfig:
    """Return the configuration with which a round of `project` at `revision` would train."""
    return TrainingConfig.from_project(project).with_lexicon(project, revision)


def _score_existing_patterns(project: Project, config: TrainingConfig, data: TuningData) -> list[Json]:
    """Return the name, size and score of each set that may have been trained on the test words of `data`.

    These are the base file or else the language's bundled patterns, and the recipe in use on top of its base.
    """
    minimums, sets = (data.left, data.right), []
    if base_file := load_setup(project).base_file:
        sets.append((str(base_file), base_file.size, base_file.get_hyphenator(minimums)))
    elif language := find_language(project.language):
        contents = load_bundled_file(language.tag).contents
        sets.append(
            ("LibreOffice", len(contents.patterns), contents.build_hyphenator(minimums, project.language))
        )
    if config.base:
        patterns = data.train_patterns(config.recipe, config.base.patterns.split())
        sets.append((f"{config.base} + {config.name}", len(patterns), Hyphenator(patterns, (), *minimums)))
    return [
        {"name": name, "patterns": size, "score": data.score_test_words(hyphenator).as_dict()}
        for name, size, hyphenator in sets
    ]


def _load_tuning_data(
    project_id: int, revision: int, left: int, right: int, max_word_count: int
) -> TuningData:
    """Load the tuning data of the project `project_id`, in a worker that runs trials."""
    project = Project.objects.get(pk=project_id)
    verified_words, vocabulary = _load_words(project, revision)
    priors = _load_config(project, revision).priors
    return TuningData(verified_words.corpus, vocabulary, left, right, max_word_count, priors)


@jobs.task("lab.run_trial", queue_name="long", load=_load_tuning_data)
def run_trial(data: TuningData, recipe: Json) -> Json:
    """Train and score `recipe` on `data`, and return the trial as JSON."""
    return data.run_trial(parse_recipe(recipe)).as_dict()


def _load_words(project: Project, revision: int) -> tuple[TrainingSet, Corpus | None]:
    """Return the verified training words at `revision`, and a corpus of the others if there are any."""
    words = load_training_words(project.lists, revision, (Status.BARE, *HYPHENATED_STATUSES))
    unverified_words = words.select(~words.verified_mask)
    vocabulary = encode("\n".join(unverified_words.texts.tolist())) if len(unverified_words) else None
    return words.select(words.verified_mask), vocabulary
