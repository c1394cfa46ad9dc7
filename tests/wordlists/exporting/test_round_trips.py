"""What an export preserves besides the words: Hunspell stems, loanword marks and licences."""

import pytest

from tests.factories import add_words, make_list, make_member, make_project
from tests.wordlists.formats.helpers import parse_file
from wordlists import store
from wordlists.exporting.exports import ListExport
from wordlists.formats.archives import Sidecars
from wordlists.importing.imports import run_import
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions

pytestmark = pytest.mark.django_db

AFFIXES = "SET UTF-8\nSFX A Y 1\nSFX A a u a\nSFX B Y 1\nSFX B hnát ženu hnát\nFULLSTRIP\n"


def export_csv(word_list):
    return b"".join(ListExport(word_list, "csv").iter_chunks())


def load_stems(word_list):
    return {entry.key: entry.stems for entry in store.iter_entries(word_list)}


@pytest.mark.parametrize("existing_words", [b"", b"software\n"])
def test_a_csv_export_preserves_loanword_marks(existing_words):
    word_list = make_list(project := make_project(), "soft-ware ko-lo")
    assert b"loanword" not in export_csv(word_list)
    decisions = [Decision("software", Verdict.KEEP, loanword=True), Decision("kolo", Verdict.KEEP)]
    save_decisions(project, make_member(project), decisions)
    copy = make_list(make_project("Copy"), existing_words + b"kolo\n", file="words.wls")
    add_words(copy, export_csv(word_list), file="main.csv")
    assert {entry.key: entry.is_loanword for entry in store.iter_entries(copy)} == {
        "kolo": False,
        "software": True,
    }


@pytest.mark.slow
@pytest.mark.parametrize("hyphenated_words", ["že-nu ko-lo", "že-nu ko<lo"])
def test_a_csv_export_preserves_hunspell_stems(hyphenated_words):
    word_list = make_list(make_project(), hyphenated_words)
    assert b"stems" not in export_csv(word_list)
    run_import(
        (word_list.project.slug, word_list.slug),
        "cs.dic",
        "3\nhnát/B\nPraha/A\nžena/A\n".encode,
        {"forms": True},
        sidecars=Sidecars(AFFIXES.encode()),
    )
    stems, data = load_stems(word_list), export_csv(word_list)
    assert (stems["ženu"], stems["prahu"], stems["kolo"]) == (("hnát", "žena"), ("Praha",), ())
    edited_data = data.replace(b"Prahu,,", b"Prahu,Pra-hu,")
    for name, content in ("Copy", data), ("Edited", edited_data):
        assert load_stems(make_list(make_project(name), content, file="main.csv")) == stems


@pytest.mark.slow
@pytest.mark.parametrize("format", ["wlh", "wls", "csv"])
@pytest.mark.parametrize(
    ("second_licence", "expected"), [("MIT", "MIT"), ("CC0 AND MIT", "MIT AND CC0"), ("", "")]
)
def test_an_exported_zip_has_the_licences_of_its_sources(format, second_licence, expected):
    word_list = make_list(make_project(), "vo-da", licence="MIT")
    add_words(word_list, "ru-ka", "second.wlh", licence=second_licence)
    file, _ = parse_file(b"".join(ListExport(word_list, format).iter_archive_chunks()), "main.zip")
    assert file.provenance.licence == expected
