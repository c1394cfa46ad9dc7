"""The house style in exported exception lists."""

from patterns.engine.hyphenator import Hyphenator
from tests.factories import add_words, make_list, make_project
from wordlists.exporting.exports import ListExport


def export_words(word_list, format="indesign", **options):
    return b"".join(ListExport(word_list, format, **options).iter_chunks()).decode("utf-8-sig").split()


def test_the_words_never_break_whether_or_not_the_list_has_them(db):
    word_list = make_list(
        make_project(unbroken_words="Banana zeta kolo"), "ba-na-na ba-na-na--to-nal Nan-ton"
    )
    assert export_words(word_list, "paratext")[-5:] == [
        "*Banana",
        "*banana-to=nal",
        "*kolo",
        "*Nan=ton",
        "*zeta",
    ]
    assert export_words(word_list, "wlh") == ["ba-na-na", "ba-na-na--to-nal", "Nan-ton"]


def test_a_name_is_a_word_that_the_list_has_only_with_a_capital(db):
    word_list = make_list(make_project(unbroken_names=True), "Nan-ton")
    add_words(
        word_list, b"<!DOCTYPE html><p>Tonal Antonia, tonal Kolo. Canal-Banana canal</p>", file="a.html"
    )
    assert export_words(word_list, differing_from=Hyphenator(["1n", "1t"])) == [
        "~Antonia",
        "~Banana",
        "~Nanton",
    ]
