import json

import msgspec
import pytest

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs.tasks import get_task_name, load_task
from patterns.engine.recipe import AUTOMATIC_RECIPE, PROFILES, DistillationConfig, Recipe, parse_recipe
from patterns.engine.tuning.goals import Goal
from patterns.engine.tuning.search import tune_recipe
from patterns.engine.tuning.trials import TuningData
from patterns.lab import tuning
from patterns.lab.plot import build_plot
from patterns.loop.rounds import repeat, run_round
from patterns.training.recipes import load_setup, resolve_recipe, set_active_recipe
from patterns.training.training_set import load_training_words
from tests.factories import make_list
from tests.patterns.lab.helpers import build_url, generate_word_text
from wordlists.models import Analysis, AnalysisTopic
from wordlists.store.analyses import save_analysis


def make_trial(bad, missed, pattern_count, name=""):
    return {
        "name": name,
        "recipe": {},
        "patterns": pattern_count,
        "score": {"good": 1000 - missed, "bad": bad, "missed": missed, "f_score": 0},
    }


@pytest.mark.slow
def test_a_distilled_point_becomes_the_recipe_and_repeats_exactly(client, project, maintainer, run_jobs):
    make_list(project, generate_word_text(600))
    make_list(project, generate_word_text(200, seed=1).replace("-", ""), name="bare", file="bare.wls")
    job_page = client.post(
        build_url("tune", project), {"seconds": 1, "goal": "accurate", "max_patterns": 40}
    ).url
    run_jobs()
    page_url = client.get(job_page).url
    assert load_setup(project).name == "automatic"
    trials = project.analyses.get().result["trials"]
    assert "automatic, default, in use" in client.get(page_url).text
    point = next(index for index, trial in enumerate(trials) if not trial["name"])
    assert "Distilled from the error detector" in client.get(page_url, {"point": point}).text
    assert client.get(page_url, {"point": len(trials)}).status_code == 404

    client.post(f"{page_url}?point={point}")
    assert resolve_recipe(load_setup(project)) == parse_recipe(trials[point]["recipe"])
    round_ = run_round(project)
    assert list(repeat(round_).patterns) == round_.pattern_set.patterns.split()
    assert round_.pattern_set.size <= 40


@pytest.mark.slow
def test_only_verified_training_words_are_scored(project, monkeypatch):
    words = generate_word_text(400).split()
    make_list(project, " ".join(words[:300]))
    make_list(project, " ".join(words[250:320]), name="held", use="validation")
    make_list(project, " ".join(words[300:]), name="guesses", predicted=True)
    tune_arguments = []
    monkeypatch.setattr(
        tuning,
        "tune_recipe",
        lambda *args, **options: tune_arguments.extend(args) or tune_recipe(*args, **options),
    )
    tuning.tune_project(project, 1, Goal("smallest"))
    assert (tune_arguments[0].line_count, tune_arguments[3].line_count) == (250, 80)


@pytest.mark.slow
def test_a_trial_on_another_worker_equals_a_local_one(project, monkeypatch):
    words = generate_word_text(400).split()
    make_list(project, " ".join(words[:300]))
    make_list(project, " ".join(words[300:]), name="guesses", predicted=True)
    recipes = [Recipe(PROFILES["liang"]), Recipe(PROFILES["correctopt"], DistillationConfig(3000, 1.5, 0.5))]
    remote_trials, local_trials = [], []

    def run_through_json(function, parts, data, load_params):
        data = load_task(get_task_name(function)).load(**json.loads(json.dumps(load_params)))
        return json.loads(json.dumps([function(data, **part) for part in parts]))

    def tune_and_record(*arguments, **options):
        corpus, _, _, vocabulary, minimums, _, run_trials = arguments
        data = TuningData(corpus, vocabulary, *minimums, 200, options["priors"])
        local_trials.extend(map(data.run_trial, recipes))
        remote_trials.extend(run_trials(data, recipes))
        return tune_recipe(*arguments[:-1])

    monkeypatch.setattr(jobs, "run_parts", run_through_json)
    monkeypatch.setattr(tuning, "tune_recipe", tune_and_record)
    tuning.tune_project(project, 1, Goal())
    assert remote_trials == local_trials
    assert [trial.name for trial in local_trials] == ["liang", ""]


def save_tuning(project, active_errors, goal="accurate"):
    """Save a tuning whose pick has 116 bad and 100 missed breaks, and return the URL of its page."""
    trials = [
        make_trial(200, 100, 500, "correctopt") | {"recipe": Recipe(PROFILES["correctopt"]).as_dict()},
        make_trial(*active_errors, 700, "automatic") | {"recipe": AUTOMATIC_RECIPE.as_dict()},
    ]
    for cost, metrics in enumerate([(116, 100, 400), (20, 300, 400), (150, 310, 50)], 1):
        recipe = Recipe(PROFILES["correctopt"], DistillationConfig(1000, cost, 1))
        trials.append(make_trial(*metrics) | {"recipe": recipe.as_dict()})
    result = {"trials": trials, "pick": 2, "reference": 0, "goal": goal, "opinion": trials[0]["score"]}
    result |= {"test_words": 300, "existing": [make_trial(1, 1, 900, "LibreOffice")]}
    analysis = save_analysis(Analysis(project=project, topic=AnalysisTopic.TUNING, revision=0, result=result))
    return f"{build_url('tune', project)}{analysis.pk}/"


@pytest.mark.parametrize(
    ("active_errors", "goal", "expected_index"),
    [((70, 90), "accurate", 1), ((70, 101), "accurate", 2), ((70, 90), "smallest", 2)],
)
def test_a_point_that_the_recipe_in_use_beats_is_not_advised(
    client, project, maintainer, active_errors, goal, expected_index
):
    context = client.get(save_tuning(project, active_errors, goal)).context
    assert context["recommended_point"].index == expected_index
    assert context["reference"].bad == 70


def test_limits_select_the_point_with_the_fewest_bad_breaks(client, project, maintainer):
    url = save_tuning(project, (70, 90))
    for limits, expected_index in [
        ({"max_missed_rate": 30}, 3),
        ({"max_missed_rate": 29}, 1),
        ({"max_patterns": 400}, 2),
        ({"max_patterns": 60}, 4),
    ]:
        assert client.get(url, limits).context["selected_point"].index == expected_index
    assert "No point is within" in client.get(url, {"max_missed_rate": 5}).text
    assert client.get(url, {"point": 5}).status_code == 404  # The existing patterns have no recipe.


@pytest.mark.slow
def test_the_recipe_in_use_and_the_existing_patterns_are_scored(client, project, maintainer):
    project.language = "cs"
    project.save()
    make_list(project, generate_word_text(300))
    recipe = Recipe(PROFILES["correctopt"], DistillationConfig(3000, 1.5, 0.2))
    set_active_recipe(project, "distilled", recipe)
    analysis = tuning.tune_project(project, 1, Goal(max_missed_rate=0.3))
    response = client.get(f"{build_url('tune', project)}{analysis.pk}/")
    assert {"in use", "automatic, default", "LibreOffice*"} <= {
        label.text for label in response.context["plot"].labels
    }
    assert "may have seen these words" in response.text


def test_a_missed_limit_needs_the_goal_of_fewest_bad_breaks(client, project, maintainer):
    response = client.post(
        build_url("tune", project), {"seconds": 1, "goal": "f-score", "max_missed_rate": 5}
    )
    assert "applies only to the goal" in response.text


def test_bare_words_alone_cannot_be_tuned_on(project):
    make_list(project, "banana", file="bare.wls")
    with pytest.raises(InputError, match="sourced or reviewed"):
        tuning.tune_project(project, 1, Goal())


def test_the_plot_puts_better_points_lower_and_further_left():
    best, dominated, small = build_plot(
        [make_trial(0, 10, 90), make_trial(5, 20, 100), make_trial(50, 900, 4)]
    ).points
    assert [point.is_pareto_optimal for point in (best, dominated, small)] == [True, False, True]
    assert best.x < dominated.x < small.x
    assert best.y > dominated.y > small.y
    assert small.radius < dominated.radius


def test_names_of_equal_points_do_not_cover_each_other():
    labels = build_plot([make_trial(0, 0, 0, name) for name in ("base", "liang", "init1")]).labels
    assert len({(label.x, label.y) for label in labels}) == 3


def test_the_error_counts_the_scorable_words(project):
    make_list(project, generate_word_text(30))
    make_list(project, generate_word_text(300, seed=1), name="guesses", predicted=True)
    with pytest.raises(InputError, match="sourced or reviewed words in the training lists, and there are 30"):
        tuning.tune_project(project, 1, Goal())


@pytest.mark.slow
def test_a_distilled_rounds_metrics_cover_all_its_words(project):
    make_list(project, generate_word_text(300))
    make_list(project, generate_word_text(200, seed=1).replace("-", ""), name="bare", file="bare.wls")
    set_active_recipe(
        project, "distilled", Recipe(PROFILES["correctopt"], DistillationConfig(3000, 1.5, 0.2))
    )
    round_ = run_round(project)
    score = round_.pattern_set.get_hyphenator().score(
        load_training_words(project.lists, round_.revision).corpus
    )
    last_level = msgspec.to_builtins(round_.levels[-1])
    assert last_level | score.as_dict() == last_level
