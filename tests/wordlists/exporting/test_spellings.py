"""Bare words that differ only in case survive a round trip through a `.wls` file."""

import pytest

from tests.factories import add_words, make_list, make_member, make_project, review_words
from wordlists import store
from wordlists.core.entries import Entry, Status
from wordlists.exporting.exports import ListExport
from wordlists.history.undo import undo
from wordlists.prepare.list_merge import combine_entries

pytestmark = pytest.mark.django_db

WORDS = b"kolo\nPolish\npolish\n"


def export_list(word_list, format="wls"):
    return b"".join(ListExport(word_list, format).iter_chunks())


@pytest.mark.parametrize("words", ["Po-lish pol-ish", "pol-ish Po-lish", "Nord--Os-ten nord--ost-en"])
def test_a_wls_round_trip_preserves_case_variants(words):
    original = make_list(make_project(), f"ko-lo {words} vo-da")
    data = export_list(original)
    assert len(data.splitlines()) == 4
    copy = make_list(make_project("Copy"), data, file="main.wls")
    assert export_list(copy) == data
    assert [entry.variants for entry in store.iter_entries(copy)] == [(), (), ()]
    add_words(original, data, "main.wls")
    assert export_list(original) == data


def test_a_frequency_list_has_one_spelling_with_the_summed_frequency():
    word_list = make_list(make_project(), b"Praha 10\npraha 5\n", file="counts.txt")
    assert (export_list(word_list), store.get_entry(word_list, "praha").frequency) == (b"Praha\n", 15)


def test_spellings_survive_predictions_imports_decisions_and_undo():
    project = make_project()
    word_list = make_list(project, WORDS, file="main.wls")
    add_words(word_list, "po-lish", "predicted.wlh", predicted=True)
    assert (export_list(word_list), export_list(word_list, "wlh")) == (WORDS, b"Po-lish\n")
    add_words(word_list, "pol-ish", "sourced.wlh")
    assert export_list(word_list) == WORDS
    review_words(project, make_member(project), "Po-lish")
    assert export_list(word_list) == WORDS
    undo(project.changes.latest("pk"), None)
    assert export_list(word_list) == WORDS


@pytest.mark.parametrize("status", [Status.BARE, Status.PREDICTED, Status.SOURCED])
def test_spellings_survive_a_merge_of_lists(status):
    bare = Entry("polish", "Polish", Status.BARE, spellings=("Polish", "polish"))
    other = Entry("polish", "polish", status)
    assert combine_entries(bare, other).spellings == combine_entries(other, bare).spellings == bare.spellings
