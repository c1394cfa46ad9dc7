"""Adding a word that is typed as it is printed at a line's end."""

import pytest
from django.urls import reverse

from tests.factories import make_list, make_member, make_project
from wordlists import store
from wordlists.browse.printed_words import find_unbroken_words
from wordlists.browse.words import add_words
from wordlists.core.text.breaks import extract_spelling


@pytest.mark.parametrize(
    ("language", "text", "expected_spellings"),
    [
        ("hu", "asz-szony", ["asszony"]),
        ("hu-HU", "ASZ-SZONY", ["ASSZONY"]),
        ("hu", "asz-szony-nyal", ["asszonnyal", "asszonynyal", "aszszonnyal"]),
        ("hu", "bridzs-dzsel", ["briddzsel"]),
        ("hu", "a{ssz/sz-sz}ony", []),
        ("hu", "asz-tal", []),
        ("pl", "asz-szony", []),
        ("sv", "till-lå-ta", ["tillåta"]),
        ("de-1901", "Zuk-ker", ["Zucker"]),
        ("de-1996", "Schiff-fahrt", []),
        ("fi", "kuk-ka", []),
        ("ca", "can-cel-lar", ["cancel·lar"]),
        ("nl", "au-to-tje", ["autootje"]),
        ("nl", "re-eel", ["reëel"]),
        ("nl", "ra-di-o", []),
        ("el", "Μα-ίου", ["Μαΐου"]),
    ],
)
def test_the_words_that_a_printed_form_may_stand_for(language, text, expected_spellings):
    assert list(map(extract_spelling, find_unbroken_words(text, language))) == expected_spellings


@pytest.fixture
def word_list(db):
    return make_list(make_project("Hungarian", "hu"), "al-ma")


def load_marked_texts(word_list):
    return [entry.marked_text for entry in store.iter_entries(word_list)]


def test_an_unknown_printed_form_is_a_question(client, word_list):
    client.force_login(make_member(word_list.project))
    url = reverse("add_words", args=["hungarian", "main"])
    page = client.post(url, {"words": "asz-szony kör-te"}, headers={"HX-Request": "true"}).text
    assert "write “a{ssz/sz-sz}ony”" in page and 'name="as_typed"' in page
    assert load_marked_texts(word_list) == ["al-ma"]
    client.post(url, {"words": "a{ssz/sz-sz}ony"})
    client.post(url, {"words": "kulcs-cso-mó", "as_typed": "on"})
    assert load_marked_texts(word_list) == ["al-ma", "a{ssz/sz-sz}ony", "kulcs-cso-mó"]


def test_the_projects_lists_tell_which_word_is_meant(word_list):
    author = make_member(word_list.project)
    make_list(word_list.project, "asszony kulcscsomó", "known", "lexicon", "known.wls")
    add_words(word_list, author, "asz-szony kulcs-cso-mó")
    assert load_marked_texts(word_list) == ["al-ma", "a{ssz/sz-sz}ony", "kulcs-cso-mó"]
    assert add_words(word_list, author, "asz-szony") == (None, ["asszony"])
