from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from tests.factories import load_texts, make_list, make_member, make_project
from wordlists.browse.words import edit_word
from wordlists.history import views
from wordlists.models import ChangeSet, ChangeSetKind, Role

pytestmark = pytest.mark.django_db


@pytest.fixture
def word_list():
    return make_list(make_project(), "do-mi-nus ko-lo-toč lo-pa-ta")


def save_edit(word_list, author, text):
    return edit_word(word_list, author, text.replace("-", ""), text, "").change


def build_url(name, *args):
    return reverse(name, args=["czech", *args])


def test_a_word_that_is_in_two_lists_is_shown_as_one_word(client, word_list):
    linguist = make_member(word_list.project)
    make_list(word_list.project, "do-mi-nus", name="other")
    decision = save_edit(word_list, linguist, "dom-inus")
    client.force_login(linguist)
    assert (
        '<td class="number wide-only">1</td>' in client.get(build_url("activity"), {"kind": "decision"}).text
    )
    assert "1 word ·" in client.get(build_url("change", decision.pk)).text
    period = {"person": linguist.pk, "since": "2000-01-01T00:00", "until": "2999-01-01T00:00"}
    assert client.get(build_url("undo_period"), period).context["totals"] == [("decision", 1, 1)]
    later = save_edit(word_list, linguist, "domi-nus")
    assert "1 word has changed since" in client.post(build_url("undo", decision.pk), follow=True).text
    assert "Undone for 1 word." in client.post(build_url("undo", later.pk), follow=True).text


def test_activity_is_filtered_and_paged(client, word_list, monkeypatch):
    monkeypatch.setattr(views, "CHANGES_PER_PAGE", 2)
    project, linguist = word_list.project, make_member(word_list.project)
    save_edit(word_list, linguist, "dom-inus")
    make_list(project, "ho-ra", name="other")
    first, decision, other = project.changes.order_by("pk")
    client.force_login(linguist)

    def fetch_changes(**filters):
        return [row[0] for row in client.get(build_url("activity"), filters).context["rows"]]

    assert fetch_changes() == [other, decision]
    assert fetch_changes(before=client.get(build_url("activity")).context["next_cursor"]) == [first]
    assert fetch_changes(kind="import") == [other, first]
    assert fetch_changes(list="other") == [other]
    assert fetch_changes(person=linguist.pk) == [decision]
    assert fetch_changes(person="nobody") == fetch_changes(before="9" * 30) == []


def test_a_change_sets_words_are_paged(client, word_list, monkeypatch):
    monkeypatch.setattr(views, "WORDS_PER_PAGE", 2)
    client.force_login(make_member(word_list.project, Role.VIEWER))
    page = build_url("change", word_list.changes.get().pk)
    first = client.get(page).context
    second = client.get(page, {"from": first["next_key"]}).context
    word_changes = first["word_changes"] + second["word_changes"]
    assert [word_change.after.text for word_change in word_changes] == load_texts(word_list)
    assert not second["next_key"]
    assert not first["may_undo"]


def test_undo_permissions(client, word_list):
    project = word_list.project
    linguist, colleague = make_member(project), make_member(project, name="colleague")
    imported, own_change = word_list.changes.get(), save_edit(word_list, linguist, "dom-inus")
    colleague_change = save_edit(word_list, colleague, "kol-otoč")
    foreign_change = make_list(make_project("Slovak"), "ho-ra").changes.get()

    client.force_login(make_member(project, Role.VIEWER))
    assert client.post(build_url("undo", own_change.pk)).status_code == 403
    client.force_login(linguist)
    assert client.get(build_url("undo", own_change.pk)).status_code == 405
    statuses = [
        client.post(build_url("undo", change.pk)).status_code
        for change in (imported, colleague_change, foreign_change, own_change)
    ]
    assert statuses == [403, 403, 404, 302]
    assert load_texts(word_list) == ["do-mi-nus", "kol-otoč", "lo-pa-ta"]

    client.force_login(make_member(project, Role.MAINTAINER))
    response = client.post(build_url("undo", colleague_change.pk), {"next": "//elsewhere.example/"})
    assert response.url == build_url("change", project.changes.latest("pk").pk)
    assert load_texts(word_list) == ["do-mi-nus", "ko-lo-toč", "lo-pa-ta"]


def test_a_double_click_on_undo_says_that_it_is_undone(client, word_list):
    linguist = make_member(word_list.project)
    change = save_edit(word_list, linguist, "dom-inus")
    client.force_login(linguist)
    client.post(build_url("undo", change.pk))
    del client.cookies["messages"]  # The browser discards the first response.
    page = client.post(build_url("undo", change.pk), follow=True)
    assert [(message.level_tag, str(message)) for message in page.context["messages"]] == [
        ("success", "This has been undone.")
    ]
    assert (load_texts(word_list)[0], word_list.changes.count()) == ("do-mi-nus", 3)


def test_a_large_undo_is_a_job(client, word_list, monkeypatch, run_jobs):
    monkeypatch.setattr(views, "MAX_INTERACTIVE_SIZE", 2)
    imported, maintainer = word_list.changes.get(), make_member(word_list.project, Role.MAINTAINER)
    save_edit(word_list, maintainer, "dom-inus")
    client.force_login(maintainer)
    job = client.post(build_url("undo", imported.pk)).url
    assert len(load_texts(word_list)) == 3
    run_jobs()
    assert load_texts(word_list) == ["dom-inus"]
    assert "1 word had changed since" in client.get(job, follow=True).text


def test_a_period_undoes_what_was_previewed_and_no_more(client, word_list, run_jobs):
    linguist, now = make_member(word_list.project), timezone.localtime()
    early = save_edit(word_list, linguist, "dom-inus")
    ChangeSet.objects.filter(pk=early.pk).update(created=now - timedelta(hours=2))
    save_edit(word_list, linguist, "kol-otoč")
    period = {"person": linguist.pk, "since": now - timedelta(hours=1), "until": now + timedelta(hours=1)}

    client.force_login(make_member(word_list.project, name="colleague"))
    assert "person" in client.get(build_url("undo_period"), period).context["form"].errors
    client.post(build_url("undo_period"), {"last": 10**9}, query_params=period)
    client.force_login(linguist)
    preview = client.get(build_url("undo_period"), period).context
    assert preview["totals"] == [("decision", 1, 1)]
    save_edit(word_list, linguist, "lop-ata")
    client.post(build_url("undo_period"), {"last": preview["last_change_id"]}, query_params=period)
    run_jobs()
    assert load_texts(word_list) == ["dom-inus", "ko-lo-toč", "lop-ata"]
    assert word_list.changes.filter(kind=ChangeSetKind.UNDO).count() == 1


@pytest.mark.parametrize("until", ["2020-01-01T09:00", "9999-12-31T23:59", "soon"])
def test_an_impossible_period_is_rejected(client, word_list, until):
    linguist = make_member(word_list.project)
    save_edit(word_list, linguist, "dom-inus")
    client.force_login(linguist)
    period = {"person": linguist.pk, "since": "2020-01-01T10:00", "until": until}
    assert "until" in client.get(build_url("undo_period"), period).context["form"].errors
