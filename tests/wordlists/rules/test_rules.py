import json

import pytest
from django.urls import reverse

from hyphsite.errors import InputError
from tests.factories import add_words, load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.browse.words import edit_word
from wordlists.core.entries import Status
from wordlists.core.text import expressions
from wordlists.history.undo import undo
from wordlists.models import ChangeSetKind, Role
from wordlists.rules.application import RuleRequest, apply_rule
from wordlists.rules.saved import apply_saved_rules, load_saved_rules, save_rule

pytestmark = pytest.mark.django_db

SKY_RULE = RuleRequest("s-ký$", "-ský")
RULE_PARAMS = {"search": SKY_RULE.search, "replacement": SKY_RULE.replacement, "list": "main"}
BACKTRACKING_REGEX = "^(a|aa|a?a)+b$|^(a|aa)+(?=c)"


@pytest.fixture
def project():
    return make_project()


def build_url(name, *args):
    return reverse(name, args=["czech", *args])


@pytest.mark.slow
def test_a_rule_is_one_change_set_that_moves_breaks_and_keeps_statuses(project):
    word_list = make_list(project, "Čes-ký ho-ra rus-ký")
    add_words(word_list, "lids-ký", "machine.wlh", predicted=True)
    add_words(word_list, "horský", "bare.wls")
    before = list(store.iter_entries(word_list))

    change = apply_rule(
        word_list, RuleRequest("s-?ký$", "-ský", exceptions=frozenset({"ruský"})), None
    ).change
    assert load_texts(word_list) == ["ho-ra", "horský", "lid-ský", "rus-ký", "Če-ský"]
    assert [entry.status for entry in store.iter_entries(word_list)] == [entry.status for entry in before]
    assert (change.kind, change.size) == (ChangeSetKind.RULE, 2)
    undo(change, None)
    assert list(store.iter_entries(word_list)) == before


@pytest.mark.slow
def test_reviewed_words_change_only_on_request_and_then_in_every_training_list(project):
    word_list, other = make_list(project, "čes-ký rus-ký"), make_list(project, "čes-ký rus-ký", name="other")
    edit_word(word_list, make_member(project), "český", "čes-ký", "")
    apply_rule(word_list, SKY_RULE, None)
    assert load_texts(word_list) == ["ru-ský", "čes-ký"]
    apply_rule(word_list, RuleRequest("s-ký$", "-ský", reviewed_too=True), None)
    assert (load_texts(word_list), load_texts(other)) == (["ru-ský", "če-ský"], ["rus-ký", "če-ský"])
    assert store.get_entry(word_list, "český").status == Status.REVIEWED


def test_a_conflict_ends_only_if_the_rule_makes_the_hyphenations_agree(project):
    word_list = make_list(project, "čes-ký mo-ravs-ký")
    add_words(word_list, "če-ský morav-ský", "second.wlh")
    apply_rule(word_list, SKY_RULE, None)
    assert [entry.key for entry in store.iter_entries(word_list) if entry.conflicting_hyphenations] == [
        "moravský"
    ]


def test_words_that_the_preview_did_not_show_are_skipped(project):
    word_list = make_list(project, "čes-ký mor-avs-ký")
    seen_revision = store.get_latest_revision(project)
    add_words(word_list, "rus-ký mo-ravs-ký", "later.wlh", overwrite=True)
    result = apply_rule(word_list, SKY_RULE, None, seen_revision=seen_revision)
    assert load_texts(word_list) == ["mo-ravs-ký", "rus-ký", "če-ský"]
    assert result.skipped_count == 2
    assert result.change.note.endswith("left alone: 2")


def test_a_rule_that_would_change_letters_changes_nothing_and_is_not_saved(project):
    word_list = make_list(project, "čes-ká rus-ký")
    with pytest.raises(InputError, match="only move breaks"):
        apply_rule(word_list, RuleRequest("s-k.$", "-ský"), None, save=True)
    assert (load_texts(word_list), load_saved_rules(project)) == (["rus-ký", "čes-ká"], [])


def test_saved_rules_apply_in_order_with_their_exceptions(project):
    predicted = ["Čes-ký", "Rus-ký", "ho-ra"]
    assert apply_saved_rules(load_saved_rules(project), predicted, "cs") is predicted
    save_rule(project, "s-ký$", "-ský")
    save_rule(project, "^(..)-ský", r"\1ský")
    save_rule(project, "o-r", "-er")
    save_rule(project, "s-ký$", "-ský", ["ruský"])
    rules = json.loads(json.dumps(load_saved_rules(project)))
    assert apply_saved_rules(rules, predicted, "cs") == ["Český", "Rus-ký", "ho-ra"]
    assert predicted[0] == "Čes-ký"


def test_a_backtracking_expression_times_out_with_a_message(client, project, monkeypatch):
    monkeypatch.setattr(expressions, "MAX_EXTRA_SECONDS", 0.01)
    make_list(project, "a" * 60)
    client.force_login(make_member(project))
    assert (
        "takes too long" in client.get(build_url("rules"), RULE_PARAMS | {"search": BACKTRACKING_REGEX}).text
    )
    assert (
        "takes too long"
        in client.get(build_url("list", "main"), {"q": BACKTRACKING_REGEX, "mode": "regex"}).text
    )
    with pytest.raises(InputError, match=r"saved rule .* takes too long"):
        apply_saved_rules(
            [{"search": BACKTRACKING_REGEX, "replacement": "", "exceptions": []}], ["a" * 60], "cs"
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"search": "(s"}, "not valid"),
        ({"replacement": r"\2"}, "group 2"),
        ({"replacement": "cký"}, "only move breaks"),
        ({"list": "gone"}, "valid choice"),
    ],
)
def test_an_invalid_rule_is_explained_and_cannot_be_applied(client, project, rule, message):
    make_list(project, "čes-ký")
    client.force_login(make_member(project, Role.MAINTAINER))
    page = client.get(build_url("rules"), RULE_PARAMS | rule).text
    assert message in page
    assert build_url("apply_rule") not in page


@pytest.mark.slow
def test_only_maintainers_apply_save_and_remove(client, project, run_jobs):
    word_list = make_list(project, "čes-ký lids-ký rus-ký")
    form_data = {
        "seen": store.get_latest_revision(project),
        "exceptions": "ruský",
        "shown": "český lidský",
        "ticked": ["český"],
    }
    client.force_login(make_member(project))
    assert client.post(build_url("apply_rule"), form_data, query_params=RULE_PARAMS).status_code == 403

    client.force_login(make_member(project, Role.MAINTAINER))
    assert client.get(build_url("apply_rule"), RULE_PARAMS).status_code == 405
    client.post(build_url("apply_rule"), form_data | {"only_save": "yes"}, query_params=RULE_PARAMS)
    run_jobs()
    assert project.rules.get().exceptions == ["lidský", "ruský"]
    assert word_list.changes.count() == 1
    assert [row[2] for row in client.get(build_url("rules"), RULE_PARAMS).context["rows"]] == [
        True,
        False,
        False,
    ]

    for _ in range(2):
        client.post(build_url("apply_rule"), form_data, query_params=RULE_PARAMS)
        run_jobs()
    assert load_texts(word_list) == ["lids-ký", "rus-ký", "če-ský"]
    assert word_list.changes.count() == 2
    assert "Remove the rule" in client.post(build_url("remove_rule", project.rules.get().pk)).text
    client.post(build_url("remove_rule", project.rules.get().pk), {"confirmed": ""})
    assert not project.rules.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("search", "replacement", "expected_variants"),
    [("e-ge", "eg-e", ("ma-neg-e", "man-eg-e")), ("^man-e", "mane", ("ma-ne-ge", "mane-ge"))],
)
def test_a_rule_changes_each_hyphenation_of_an_ambiguous_word_in_its_authors_name(
    client, project, search, replacement, expected_variants
):
    lists = make_list(project, "ma-ne-ge"), make_list(project, "ma-ne-ge", name="other")
    reviewer, maintainer = make_member(project), make_member(project, Role.MAINTAINER)
    edit_word(lists[0], reviewer, "manege", "ma-ne-ge man-e-ge", "")
    before = [store.get_entry(word_list, "manege") for word_list in lists]
    client.force_login(maintainer)
    params = {"search": search, "replacement": replacement, "list": "main", "reviewed_too": "on"}
    preview = client.get(build_url("rules"), params).text
    assert all(f'aria-label="{variant}"' in preview for variant in expected_variants)

    change = apply_rule(lists[0], RuleRequest(search, replacement, reviewed_too=True), maintainer).change
    for word_list in lists:
        entry = store.get_entry(word_list, "manege")
        assert (entry.variants, entry.reviewer) == (expected_variants, maintainer.pk)
    undo(change, maintainer)
    assert [store.get_entry(word_list, "manege") for word_list in lists] == before
