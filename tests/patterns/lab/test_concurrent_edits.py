"""Two maintainers edit the same form concurrently."""

import pytest

from patterns.models import CustomProfile
from patterns.training.recipes import load_setup, save_profile
from tests.factories import make_list
from tests.patterns.lab.helpers import build_url


@pytest.fixture(autouse=True)
def signed_in(client, superuser):
    client.force_login(superuser)


def build_form_data(page, **edits):
    return {field.name: field.value() or "" for field in page.context["form"]} | edits


def submit_conflicting_edits(client, page_url, first_edits, second_edits, load_value):
    """Return the stored value after the rejected edit and after its resubmission, and the error page."""
    page = client.get(page_url)
    assert 'name="seen"' in page.text
    assert client.post(page_url, build_form_data(page, **first_edits)).status_code == 302
    error_response = client.post(page_url, build_form_data(page, **second_edits))
    value_after_error = load_value()
    assert client.post(page_url, build_form_data(error_response)).status_code == 302
    return value_after_error, load_value(), error_response.text


def test_the_recipe(client, project):
    edits = {"name": "german"}, {"name": "sizeopt"}
    *names, page = submit_conflicting_edits(
        client, build_url("recipe", project), *edits, lambda: load_setup(project).name
    )
    assert names == ["german", "sizeopt"] and "someone has changed this to “german”" in page


def test_a_double_click_is_not_an_edit_conflict(client, project):
    data = build_form_data(client.get(build_url("recipe", project)), name="german")
    assert [client.post(build_url("recipe", project), data).status_code for _click in range(2)] == [302, 302]


def test_a_profile(client, project):
    profile = save_profile(CustomProfile(project=project), "mine", [[1, 3, 1, 1, 1]])
    page_url, edits = build_url("profile", project, profile.pk), ({"threshold_1": 5}, {"longest_1": 4})
    *levels, page = submit_conflicting_edits(client, page_url, *edits, lambda: project.profiles.get().levels)
    assert levels == [[[1, 3, 1, 1, 5]], [[1, 4, 1, 1, 1]]] and "“mine: 1 3 1 1 5”" in page


def test_the_letters(client, project):
    make_list(project, "ko-lo vo-da")
    edits = {"vowels": "a e"}, {"vowels": "a o u"}
    *letters, _page = submit_conflicting_edits(
        client, "/p/czech/letters/", *edits, lambda: load_setup(project).letters["vowels"]
    )
    assert letters == ["ae", "aou"]
