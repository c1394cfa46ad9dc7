import statistics

import pytest

from patterns.engine.corpus import encode
from patterns.engine.recipe import PROFILES, DistillationConfig, Recipe
from patterns.engine.train import cross_validate, train
from patterns.lab import cross_validation
from patterns.models import CustomProfile
from patterns.training.recipes import load_recipes, save_profile
from patterns.training.training_set import load_training_words
from tests.external_resources import require_shared_file
from tests.factories import make_list
from tests.patterns.lab.helpers import build_url, generate_word_text
from wordlists.core.text.spelling import strip_breaks


def compute_score_rows(project, lists, *names, minimum=2):
    recipes = {name: Recipe(PROFILES[name]) for name in names}
    return cross_validation.build_score_table(project, lists, recipes, minimum, minimum).result["rows"]


@pytest.mark.slow
@pytest.mark.database_independent
def test_the_published_ukrainian_scores(project):
    word_list = make_list(
        project, require_shared_file("data/uk-wiktionary.wlh").read_bytes(), left=1, right=1
    )
    published = {"base": 0.9517, "correctopt": 0.9602, "wortliste": 0.9564, "wortliste8": 0.9552}
    [row] = compute_score_rows(project, [word_list], *published, minimum=1)
    assert {cell["name"]: cell["f_score"] for cell in row["cells"]} == pytest.approx(published, abs=0.001)


@pytest.mark.slow
def test_validation_and_predicted_words_are_excluded(project):
    words = generate_word_text(300).split()
    word_list = make_list(project, " ".join(words))
    make_list(project, " ".join(words[:50]), name="held", use="validation")
    predicted_list = make_list(project, generate_word_text(99, seed=1), name="guesses", predicted=True)
    single_list_row, empty_row, combined_row = compute_score_rows(
        project, [word_list, predicted_list], "correctopt"
    )
    folds = cross_validate(encode("\n".join(words[50:])), PROFILES["correctopt"])
    [cell] = single_list_row["cells"]
    assert cell["bad"] == sum(fold.score.bad for fold in folds) > 0
    assert cell["deviation"] == pytest.approx(statistics.stdev(fold.score.f_score for fold in folds))
    assert (empty_row["cells"], combined_row["cells"]) == ([], [cell])
    assert (
        single_list_row["opinion"]["good"] + single_list_row["opinion"]["missed"]
        == cell["good"] + cell["missed"]
    )


@pytest.mark.slow
def test_another_lists_frequencies_give_errors_in_running_text(client, project, maintainer):
    word_list = make_list(project, generate_word_text(200))
    rows = [f"{strip_breaks(text)},7" for text in generate_word_text(300).split()]
    make_list(project, "\n".join(["word,frequency", *rows]).encode(), name="counts", file="words.csv")
    [cell] = compute_score_rows(project, [word_list], "sizeopt")[0]["cells"]
    texts = [text for text in generate_word_text(200).split() if len(strip_breaks(text)) >= 5]
    score = cell["running_text"]
    assert (score["words"], score["tokens"]) == (len(texts), 7 * len(texts))
    assert 0 < score["missed_tokens"] <= 7 * cell["missed"]
    assert score["missed_per_10000"] == round(10_000 * score["missed_tokens"] / score["tokens"], 1)
    assert f"{score['coverage']:.1%} of the text" in client.get(build_url("scores", project)).text


@pytest.mark.slow
def test_a_distilled_recipe_never_trains_on_its_test_fold(project, monkeypatch):
    word_list = make_list(project, generate_word_text(100))
    recipe = Recipe(PROFILES["correctopt"], DistillationConfig(2000, 2.0, 1.0))
    training_calls = []

    def train_without_distillation(chosen_recipe, corpus, left, right):
        training_calls.append((chosen_recipe, corpus.line_count))
        return train(corpus, chosen_recipe.profile, left, right)

    monkeypatch.setattr(cross_validation, "train_recipe", train_without_distillation)
    recipes = {"distilled": recipe, "plain": Recipe(recipe.profile)}
    distilled_cell, plain_cell = cross_validation.build_score_table(
        project, [word_list], recipes, 2, 2
    ).result["rows"][0]["cells"]
    assert training_calls == [(recipe, 90)] * 10
    assert distilled_cell | {"name": "plain"} == plain_cell


@pytest.mark.slow
def test_a_job_reads_each_list_once(client, project, maintainer, run_jobs, monkeypatch):
    word_list = make_list(project, generate_word_text(100))
    reads, read = [], load_training_words
    monkeypatch.setattr(
        cross_validation, "load_training_words", lambda *args: reads.append(args) or read(*args)
    )
    form = {"lists": [word_list.pk], "names": ["correctopt", "sizeopt"], "left": 2, "right": 3}
    job_page = client.post(build_url("scores", project), form).url
    run_jobs()
    page = client.get(job_page, follow=True).text
    assert "On held-out words, at minimums of 2 and 3" in page
    assert "error detector" in page
    assert len(reads) == 1


@pytest.mark.slow
def test_a_table_says_that_a_profile_has_been_edited_since(client, project, maintainer):
    profile = save_profile(CustomProfile(project=project), "mine", [(1, 3, 1, 1, 1)])
    word_list = make_list(project, generate_word_text(100))
    cross_validation.build_score_table(project, [word_list], {"mine": load_recipes(project)["mine"]}, 2, 2)
    assert "since been edited" not in client.get(build_url("scores", project)).text
    save_profile(profile, "mine", [(1, 3, 1, 1, 9)])
    assert "since been edited" in client.get(build_url("scores", project)).text
