"""A decision propagates to every training list, whenever the word is added, and is undone in all of them."""

import pytest

from tests.factories import add_words, load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.core.entries import Status
from wordlists.history.undo import undo
from wordlists.importing.import_merger import ImportMerger
from wordlists.models import ChangeSet
from wordlists.projects.lists import save_list
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions


@pytest.fixture
def first_list(db):
    return make_list(make_project(), "ko-le-na", "first")


@pytest.fixture
def second_list(first_list):
    return make_list(first_list.project, "vo-da", "second")


@pytest.fixture
def correct_word(first_list):
    user = make_member(first_list.project)
    return lambda: (
        save_decisions(first_list.project, user, [Decision("kolena", Verdict.BREAKS, ("kol-ena",))]).change
    )


@pytest.fixture
def correct_during_import(correct_word, monkeypatch):
    original_entries = ImportMerger.merge_entries

    def iter_entries_then_correct(entries):
        yield from entries
        correct_word()

    return lambda: monkeypatch.setattr(
        ImportMerger, "merge_entries", lambda *args: iter_entries_then_correct(original_entries(*args))
    )


@pytest.mark.slow
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_decision_made_during_an_import_wins_and_the_line_is_kept(
    first_list, correct_during_import, overwrite
):
    correct_during_import()
    add_words(first_list, "ko-lena vo-da", overwrite=overwrite)
    entry = store.get_entry(first_list, "kolena")
    assert (entry.text, [conflict.text for conflict in entry.conflicting_hyphenations]) == (
        "kol-ena",
        ["ko-lena"],
    )


@pytest.mark.slow
def test_a_decision_made_during_an_import_into_another_list_reaches_it(second_list, correct_during_import):
    correct_during_import()
    add_words(second_list, "ko-le-na")
    assert load_texts(second_list) == ["kol-ena", "vo-da"]


@pytest.mark.slow
def test_an_undo_reverts_a_later_copy_and_a_redo_restores_it(second_list, correct_word):
    decision = correct_word()
    add_words(second_list, "Kolena", "bare.wls")
    undone = undo(decision, None)
    entry = store.get_entry(second_list, "kolena")
    assert (entry.text, entry.status, entry.reviewer) == ("Ko-le-na", Status.SOURCED, 0)
    undo(undone.change, None)
    assert store.get_entry(second_list, "kolena").text == "Kol-ena"


@pytest.mark.slow
def test_a_redo_reaches_a_list_that_got_the_word_meanwhile(second_list, correct_word):
    undone = undo(correct_word(), None)
    add_words(second_list, "ko-le-na")
    undo(undone.change, None)
    assert load_texts(second_list) == ["kol-ena", "vo-da"]


@pytest.mark.slow
def test_undoing_the_import_of_a_copy_leaves_the_decision(first_list, second_list, correct_word):
    correct_word()
    undo(ChangeSet.objects.get(pk=add_words(second_list, "kolena", "bare.wls").change), None)
    assert (load_texts(first_list), load_texts(second_list)) == (["kol-ena"], ["vo-da"])


@pytest.mark.slow
def test_overwriting_a_decision_overwrites_its_copies(first_list, second_list, correct_word):
    add_words(second_list, "kolena", "bare.wls")
    correct_word()
    add_words(first_list, "ko-lena", overwrite=True)
    assert load_texts(second_list) == ["ko-lena", "vo-da"]


@pytest.mark.slow
def test_a_decision_that_cannot_be_undone_in_one_list_stays_in_all(first_list, second_list, correct_word):
    add_words(second_list, "ko-le-na")
    decision = correct_word()
    add_words(first_list, "kole-na", "conflicting.wlh")
    undone = undo(decision, None)
    assert (undone.left_alone, len(undone.examples)) == (1, 2)
    assert (load_texts(first_list), load_texts(second_list)) == (["kol-ena"], ["kol-ena", "vo-da"])


@pytest.mark.slow
def test_a_word_restored_by_an_undo_receives_the_intervening_decision(second_list, correct_word):
    removal = undo(ChangeSet.objects.get(pk=add_words(second_list, "ko-le-na").change), None).change
    correct_word()
    undo(removal, None)
    assert load_texts(second_list) == ["kol-ena", "vo-da"]


@pytest.mark.slow
def test_a_list_that_becomes_a_training_list_propagates_its_decisions(project, linguist):
    main, lexicon = make_list(project, "ko-lo vo-da"), make_list(project, "ko-lo", "aside", "lexicon")
    main.use = "lexicon"
    save_list(main, ["use"])
    save_decisions(project, linguist, [Decision("kolo", Verdict.BREAKS, ("k-olo",))], word_list=lexicon)
    for word_list in main, lexicon:
        word_list.use = "training"
        save_list(word_list, ["use"])
    assert (load_texts(main), load_texts(lexicon)) == (["k-olo", "vo-da"], ["k-olo"])
