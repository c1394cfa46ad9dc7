import pytest
from django.urls import reverse

from tests.factories import load_texts, make_list, review_words
from wordlists.projects.lists import soft_delete


@pytest.mark.slow
@pytest.mark.parametrize("inactive_state", ["deleted", "lexicon"])
def test_a_list_that_returns_to_training_receives_missed_decisions(
    client, project, linguist, superuser, inactive_state
):
    make_list(project, "se-stra")
    other = make_list(
        project, "ko-lo Se-stra", "other", use="lexicon" if inactive_state == "lexicon" else "training"
    )
    if inactive_state == "deleted":
        soft_delete(other, "other")
    review_words(project, linguist, "ses-tra")
    assert load_texts(other) == ["ko-lo", "Se-stra"]
    client.force_login(superuser)
    page = reverse(
        "restore_list" if inactive_state == "deleted" else "list_settings", args=[project.slug, "other"]
    )
    client.post(page, {"name": "other", "use": "training", "weight": 1})
    assert load_texts(other) == ["ko-lo", "Ses-tra"]
    assert project.lists.get(slug="other").use == "training"
