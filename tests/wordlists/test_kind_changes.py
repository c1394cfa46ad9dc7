"""Projects, queues and comparisons in which only the kinds of breaks change."""

import pytest
from django.urls import reverse

from tests.factories import add_words, make_list, make_member, make_project
from tests.wordlists.prepare.helpers import run_preparation
from tests.wordlists.review.helpers import fill_queues
from wordlists import store
from wordlists.exporting.exports import ListExport
from wordlists.history.undo import undo
from wordlists.models import Queue, Role
from wordlists.prepare.comparison import compare_lists, send_differences
from wordlists.prepare.health import compute_health_report
from wordlists.review.items.queries import find_open_items
from wordlists.rules.application import RuleRequest, apply_rule
from wordlists.templatetags.words import key


@pytest.fixture
def project(db):
    return make_project("German", "de")


def get_queued_pairs(project, queue):
    return [(item.listed, item.proposed) for item in find_open_items(project, queue)]


def disable_kinds(client, project):
    client.force_login(project.memberships.get().user)
    fields = {"name": "German", "language": "de", "left": 2, "right": 2}
    page = client.post(reverse("settings", args=[project.slug]), fields).text
    project.refresh_from_db()
    return page


@pytest.mark.slow
@pytest.mark.parametrize("marked_word", ["an<be-ten", "an<bet-en"], ids=["listed", "rival"])
def test_a_project_is_plain_again_only_while_no_word_has_kinds(client, project, marked_word):
    user, main = make_member(project, Role.MAINTAINER), make_list(project, "an-be-ten")
    plain = b"".join(ListExport(main, "csv").iter_chunks())
    imported = project.changes.get(pk=add_words(main, marked_word, "stray.wlh").change)
    assert "“main” still has words with kinds" in disable_kinds(client, project) and project.marks_kinds

    undone = undo(imported, user).change
    disable_kinds(client, project)
    assert not project.marks_kinds
    assert b"".join(ListExport(main, "csv").iter_chunks()).split(b"\n")[0] == plain.split(b"\n")[0]
    assert b",kinds\r\n" in b"".join(ListExport(main, "csv", revision=imported.pk).iter_chunks())

    undo(undone, user)
    project.refresh_from_db()
    assert project.marks_kinds


@pytest.mark.slow
def test_a_proposal_stays_when_only_kinds_change(project):
    main = make_list(project, "an-be-ten un-kla-re")
    fill_queues(project, bad="an-be-ten>an-bet-en un-kla-re>un-klar-e")
    add_words(main, "an<be-ten", "kinds.wlh")
    apply_rule(main, RuleRequest("^un-", "un"), None)
    assert get_queued_pairs(project, Queue.BAD) == [("an<be-ten", "an<bet-en")]


@pytest.mark.slow
def test_lists_that_differ_in_a_kind_show_and_send_both_hyphenations(project):
    first_list, second_list = make_list(project, "an<bey"), make_list(project, "an>bey", "other", "lexicon")
    [difference] = compare_lists(first_list, second_list, store.get_latest_revision(project)).differences
    assert (difference.first_text, difference.second_text) == ("an<bey", "an>bey")
    send_differences(first_list, make_member(project), [difference], "")
    assert get_queued_pairs(project, Queue.SENT) == [("an<bey", "an>bey")]


@pytest.mark.slow
def test_a_corrected_kind_is_reported(project):
    main, fixes = make_list(project, "an>bey un<klar"), make_list(project, "an<bey un-klar", "fixes")
    report = run_preparation(main, "merge", name="merged", weight_fixes=1, corrections=fixes.pk)
    assert report.counts == {"corrected": 1, "shared": 1}
    [example] = report.outcomes["corrected"].examples
    assert (example.before, example.entry.marked) == (["an>bey"], "an<bey")


@pytest.mark.slow
def test_the_health_report_shows_a_conflict_of_kinds(project):
    main = make_list(project, "an<bey")
    add_words(main, "an>bey", "other.wlh")
    assert compute_health_report(main, store.get_latest_revision(project)).conflict_examples == [
        ["an<bey", "an>bey"]
    ]
    assert key("An<bey", "de") == "anbey", "its link"
