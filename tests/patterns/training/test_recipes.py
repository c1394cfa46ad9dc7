import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from patterns.engine.recipe import PROFILES, Level
from patterns.loop.rounds import run_round
from patterns.training.recipes import load_setup, resolve_recipe
from tests.factories import make_list
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set


def build_profile_form(name, *levels):
    numbers = {
        f"{key}_{number}": value
        for number, level in enumerate(levels, 1)
        for key, value in zip(Level._fields, level, strict=False)
    }
    return {"name": name, **numbers}


@pytest.mark.slow
def test_retrain_follows_an_own_profile_through_edits(client, project, maintainer):
    make_list(project, generate_word_text(100))
    client.post(
        build_url("new_profile", project), build_profile_form("mine", (1, 2, 1, 1, 1), (2, 3, 1, 1, 1))
    )
    client.post(build_url("recipe", project), {"name": "mine"})
    profile = project.profiles.get()
    client.post(build_url("profile", project, profile.pk), build_profile_form("ours", (1, 3, 1, 2, 5)))
    round_ = run_round(project)
    assert (round_.recipe_name, len(round_.levels)) == ("ours", 1)
    assert "Choose another" in client.post(build_url("delete_profile", project, profile.pk), follow=True).text
    client.post(build_url("recipe", project), {"name": "sizeopt"})
    client.post(build_url("delete_profile", project, profile.pk))
    assert not project.profiles.exists()
    assert resolve_recipe(load_setup(project)).profile == PROFILES["sizeopt"]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (build_profile_form("mine", (3, 2, 1, 1, 1)), "shortest first"),
        (build_profile_form("mine", (1, 2, 1, 1, 1), (), (1, 2, 1, 1, 1)), "Level 2 needs five numbers"),
        (build_profile_form("mine", (1, 2, 1, 0, 1)), "greater than or equal to 1"),
        (build_profile_form("mine"), "1 to 9 levels"),
        (build_profile_form("CorrectOpt", (1, 2, 1, 1, 1)), "already a profile"),
    ],
)
def test_a_bad_profile_is_refused(client, project, maintainer, form, message):
    assert message in client.post(build_url("new_profile", project), form).text
    assert not project.profiles.exists()


@pytest.mark.parametrize("format", ["in", "par"])
def test_a_downloaded_profile_fills_the_form_again(client, project, maintainer, format):
    data = client.get(build_url("download_profile", project, format), {"name": "german"}).content
    file = SimpleUploadedFile(f"theirs.{format}", data)
    form = client.post(build_url("new_profile", project), {"upload": "", "file": file}).context["form"]
    assert form.initial == build_profile_form("theirs", *PROFILES["german"])


@pytest.mark.slow
def test_further_levels_go_on_top_of_a_base_with_free_levels(client, project, maintainer):
    make_list(project, generate_word_text(100))
    full_base, shallow_base = make_pattern_set(project, "1n a8n"), make_pattern_set(project, "1n z2z")
    assert (
        "do not fit"
        in client.post(build_url("recipe", project), {"name": "init1", "base": full_base.pk}).text
    )
    client.post(build_url("recipe", project), {"name": "init1", "base": shallow_base.pk})
    round_ = run_round(project)
    assert [level.level for level in round_.levels] == [3, 4, 5, 6]
    assert "z2z" in round_.pattern_set.patterns.split()
