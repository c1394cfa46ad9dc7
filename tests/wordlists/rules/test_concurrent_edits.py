"""Two maintainers with the same saved rule open."""

import pytest

from tests.factories import load_texts, make_list
from tests.html_forms import parse_form_fields
from wordlists.rules.saved import save_rule

RULE_PARAMS = {"search": "s-ký$", "replacement": "-ský", "list": "main"}


@pytest.fixture
def preview_fields(client, project, superuser):
    """The form fields of the preview of a saved rule whose only exception is `ruský`."""
    make_list(project, "čes-ký lids-ký rus-ký")
    save_rule(project, "s-ký$", "-ský", ["ruský"], "first")
    client.force_login(superuser)
    return parse_form_fields(client.get("/p/czech/rules/", RULE_PARAMS), "seen")


def post_apply(client, fields):
    return client.post("/p/czech/rules/apply/", fields, query_params=RULE_PARAMS)


@pytest.mark.slow
def test_a_preview_opened_earlier_keeps_a_colleagues_exceptions(client, project, preview_fields, run_jobs):
    save_rule(project, "s-ký$", "-ský", ["lidský"], "second")
    response = post_apply(client, preview_fields | {"ticked": ["lidský"]})
    assert "Nothing was applied" in response.text
    assert project.rules.get().exceptions == ["lidský"]
    post_apply(client, parse_form_fields(response, "seen"))
    run_jobs()
    assert project.rules.values_list("exceptions", "note").get() == (["lidský", "český"], "second")
    assert load_texts(project.lists.get()) == ["lids-ký", "ru-ský", "čes-ký"]


def test_a_preview_opened_earlier_does_not_restore_a_removed_rule(client, project, preview_fields, run_jobs):
    project.rules.all().delete()
    assert "Nothing was applied" in post_apply(client, preview_fields).text
    run_jobs()
    assert not project.rules.exists()
