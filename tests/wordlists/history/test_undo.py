import random

import pytest

from tests.factories import add_words, load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.browse.words import edit_word
from wordlists.core.entries import Status
from wordlists.history import undo as undo_module
from wordlists.history.changes import find_undo_ids, load_word_changes
from wordlists.history.undo import undo, undo_all
from wordlists.models import ChangeSet, ChangeSetKind, Role
from wordlists.store import pending_writes

pytestmark = pytest.mark.django_db


@pytest.fixture(params=["at once", "in bulk"])
def project(request, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(undo_module, "MAX_INTERACTIVE_SIZE", 0)
        monkeypatch.setattr(undo_module, "MAX_IN_MEMORY_SIZE", 2)
    return make_project()


def get_latest_change(project):
    return project.changes.latest("pk")


def save_edit(word_list, author, text):
    return edit_word(word_list, author, text.replace("-", ""), text, "").change


def write_predictions(word_list, *words):
    entries = [
        store.get_entry(word_list, text.replace("-", "")).with_text(
            text, status=Status.PREDICTED, right_margin=3
        )
        for text in sorted(words)
    ]
    return store.write_bulk(
        ChangeSet(project=word_list.project, kind=ChangeSetKind.PREDICTION),
        lambda revision: {word_list: entries},
    )


@pytest.mark.slow
def test_an_undo_is_a_new_change_set_that_can_be_undone(project):
    word_list = make_list(project, "do-mi-nus ho-ra")
    first = list(store.iter_entries(word_list))
    add_words(word_list, "dom-inus vo-da", "second.wlh")
    imported, second = get_latest_change(project), list(store.iter_entries(word_list))

    undo_change = undo(imported, None).change
    assert list(store.iter_entries(word_list)) == first
    assert (undo_change.kind, undo_change.reversal.reverted_changes.get(), undo_change.size) == (
        ChangeSetKind.UNDO,
        imported,
        2,
    )
    assert (word_list.counts["total"], word_list.counts["conflicts"]) == (2, 0)
    assert find_undo_ids([imported.pk]) == {imported.pk: undo_change.pk}

    redo_change = undo(undo_change, None).change
    assert list(store.iter_entries(word_list)) == second
    assert find_undo_ids([imported.pk, undo_change.pk]) == {undo_change.pk: redo_change.pk}


def test_undoing_twice_changes_nothing_more(project):
    word_list = make_list(project, "ho-ra")
    change = save_edit(word_list, make_member(project), "hor-a")
    undo(change, None)
    repeated = undo(change, None)
    assert (repeated.change, repeated.left_alone, load_texts(word_list)) == (None, 0, ["ho-ra"])


def test_words_changed_since_are_skipped_and_reported(project):
    word_list = make_list(project, "do-mi-nus ho-ra vo-da")
    imported = get_latest_change(project)
    save_edit(word_list, make_member(project), "dom-inus")
    add_words(word_list, "vo-da", "second.wlh")

    undone = undo(imported, None)
    assert load_texts(word_list) == ["dom-inus", "vo-da"]
    assert undone.summary.endswith("2 words have changed since and were left alone: dominus, voda.")
    assert get_latest_change(project).reversal.examples == [[word_list.pk, "dominus"], [word_list.pk, "voda"]]


def test_a_decision_is_undone_in_every_list(project):
    word_list, other = make_list(project, "ho-ra"), make_list(project, "ho-ra", name="other")
    change = save_edit(word_list, make_member(project), "hora")
    assert load_texts(other) == ["hora"]
    undo(change, None)
    assert load_texts(word_list) == load_texts(other) == ["ho-ra"]


def test_a_prediction_does_not_keep_the_words_of_a_bare_import(project):
    word_list = make_list(project, "ryba", file="first.wls")
    add_words(word_list, "hora ryba voda zima", "bare.wls")
    imported = get_latest_change(project)
    write_predictions(word_list, "ho-ra", "ry-ba", "vo-da")
    save_edit(word_list, make_member(project), "vo-da")

    undone = undo(imported, None)
    assert load_texts(word_list) == ["ry-ba", "vo-da"]
    assert undone.examples == [(word_list.pk, "voda")]
    assert imported.source_id not in store.get_entry(word_list, "ryba").sources


def test_undoing_a_prediction_skips_words_predicted_again(project):
    word_list = make_list(project, "dominus hora", file="bare.wls")
    first = write_predictions(word_list, "do-minus", "ho-ra")
    write_predictions(word_list, "do-mi-nus")
    assert undo(first, None).left_alone == 1
    assert load_texts(word_list) == ["do-mi-nus", "hora"]


@pytest.mark.slow
def test_undoing_a_period_stops_at_a_colleagues_changes(project):
    linguist, maintainer = make_member(project), make_member(project, Role.MAINTAINER)
    word_list = make_list(project, "do-mi-nus ko-lo-toč lo-pa-ta")
    changes = [
        save_edit(word_list, linguist, text) for text in ("dom-inus", "domin-us", "kol-otoč", "lop-ata")
    ]
    save_edit(word_list, maintainer, "kolo-toč")
    save_edit(word_list, maintainer, "lopa-ta")
    changes.append(edit_word(word_list, maintainer, "lopata", "lo-pata", "").change)

    undone = undo_all(changes, maintainer, "A bad day")
    assert load_texts(word_list) == ["do-mi-nus", "kolo-toč", "lopa-ta"]
    assert [key for _, key in undone.examples] == ["kolotoč", "lopata"]
    assert set(undone.change.reversal.reverted_changes.all()) == set(changes)


@pytest.mark.slow
def test_undoing_all_changes_since_a_revision_restores_it(project, monkeypatch):
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 4)
    rng = random.Random(3)
    word_list = make_list(project)
    for number in range(5):
        words = [rng.choice(["-", ""]).join(rng.choices(["ba", "ko", "lu"], k=3)) for _ in range(15)]
        add_words(word_list, " ".join(words), f"{number}.wlh", overwrite=number == 3)
    changes = list(project.changes.order_by("pk"))
    word_changes = load_word_changes(changes[1], word_list, 99)
    for index, word_change in enumerate(word_changes):
        assert load_word_changes(changes[1], word_list, 99, word_change.key) == word_changes[index:]
    for index in 4, 2, 1:
        undone = undo_all(changes[index:], None, "")
        assert list(store.iter_entries(word_list)) == list(
            store.iter_entries(word_list, revision=changes[index - 1].pk)
        )
        assert not undone.left_alone
        undo(undone.change, None)
