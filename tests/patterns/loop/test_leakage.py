"""A score is shown as held out only if no input of its round can have learnt the words."""

import pytest

from patterns.engine.recipe import PROFILES, Recipe
from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import run_round
from patterns.loop.status import serialise_round
from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from patterns.training.recipes import set_active_recipe
from tests.factories import make_list, make_member
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from tests.upgrades.migration_state import migrate_back_to

RECIPE = Recipe(PROFILES["init1"])


@pytest.fixture
def bare_list(project):
    set_active_recipe(project, "init1", RECIPE)
    make_list(project, generate_word_text(80))
    return make_list(project, "kamulo\nrutina", "bare", file="bare.wls")


@pytest.mark.slow
def test_a_list_pinned_to_an_earlier_round_biases_the_score_everywhere(project, bare_list, client):
    first_round = run_round(project)
    assert "seen_by" not in serialise_round(first_round)["held_out"]
    pin_word_list(bare_list, first_round.pattern_set)
    round_ = run_round(project)
    assert serialise_round(round_)["held_out"]["seen_by"] == ["Round 1"]
    release = publish_draft(create_draft(project, ReleasePlan("1", round_.pattern_set_id, 2, 2)), None)
    assert b"held-out" not in bytes(release.files.get(format="tex").data)
    client.force_login(make_member(project))
    for url in (
        round_.get_absolute_url(),
        release.get_absolute_url(),
        project.get_absolute_url(),
        build_url("lab", project),
        build_url("releases", project),
    ):
        page = client.get(url).text
        assert "not held out" in page and "Precision, held-out" not in page, url


@pytest.mark.slow
def test_a_base_that_held_out_the_same_validation_list_does_not_bias_the_score(project, bare_list):
    make_list(project, generate_word_text(10, seed=5), "held", "validation")
    set_active_recipe(project, "init1", RECIPE, run_round(project).pattern_set)
    assert run_round(project).held_out.seen_by == []
    set_active_recipe(project, "init1", RECIPE, make_pattern_set(project, "1n", "upstream"))
    assert run_round(project).held_out.seen_by == ["upstream"]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_migration_marks_biased_scores(project, bare_list):
    pin_word_list(bare_list, make_pattern_set(project, "1n", "upstream"))
    run_round(project)
    with migrate_back_to("patterns", "0016_bundled_files") as apps:
        old_round = apps.get_model("patterns", "Round").objects.get()
        del old_round.held_out["seen_by"]
        old_round.save()
    assert project.rounds.get().held_out.seen_by == ["upstream"]
