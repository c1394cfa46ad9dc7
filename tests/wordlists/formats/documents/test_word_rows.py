import pytest
from django.core.management import CommandError

from tests.wordlists.formats.documents.samples import (
    build_docx,
    build_epub,
    build_odt,
    build_paragraph,
    build_run,
)
from tests.wordlists.formats.helpers import build_zip, count_skipped_lines, parse_file, parse_texts
from wordlists.formats.frequencies import read_frequencies
from wordlists.formats.options import ReadOptions

TEXT = "one well-known ta\u00adble, one"
DOCUMENTS = {
    "a.docx": build_docx(build_paragraph(build_run(TEXT))),
    "a.odt": build_odt(f"<text:p>{TEXT}</text:p>"),
    "a.epub": build_epub(f"<p>{TEXT}</p>"),
    "a.html": f"<p>{TEXT}".encode(),
    "a.md": f"*{TEXT}*".encode(),
    "a.tex": rf"\hyphenation{{a-b}}\begin{{document}}{TEXT}\end{{document}}".encode(),
    "a.usfm": rf"\p {TEXT}".encode(),
    "a.zip": build_zip({"a.md": TEXT, "b.html": "<p>"}),
    "b.zip": build_zip({"a.tex": TEXT}),
    "": f"<!doctype html><p>{TEXT}".encode(),
    "upload": build_odt(f"<text:p>{TEXT}</text:p>"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_bare_words_with_counts(name):
    expected = [("one", 2, False), ("well--known", 1, False), ("table", 1, False)]
    file, words = parse_file(DOCUMENTS[name], name, language="en")
    assert file.format == "document"
    for result in words, read_frequencies(DOCUMENTS[name], name, ReadOptions())[0]:
        assert [(word.text, word.frequency, word.hyphenated) for word in result] == expected


def test_word_lists_are_not_taken_for_documents():
    assert parse_texts(DOCUMENTS["a.tex"], "a.tex", format="tex") == ["a-b"]
    assert parse_texts(build_zip({"a.tex": r"\hyphenation{a-b}"}), "a.zip") == ["a-b"]
    archive = build_zip({"a.wlh": "ta-ble", "notes.md": "*Notes*"})
    assert parse_texts(archive, "a.zip", member="a.wlh") == ["ta-ble"]
    assert parse_texts(archive, "a.zip", member="notes.md") == ["Notes"]


def test_words_in_another_script_are_skipped():
    file, words = parse_file("<p>Это Debian, это deb-пакет<p>x86", "a.html", language="ru")
    assert [word.text for word in words] == ["это", "это", "deb--пакет"]
    assert count_skipped_lines(file) == {"a word in another script": 1, "a line with no word": 1}
    assert parse_texts("<p>Dobar dan", "a.html", language="sr") == ["Dobar", "dan"]


def test_the_import_adds_up_the_counts_of_a_word(runner):
    runner.import_file(
        build_epub("<p>Voda a voda.</p><p>Ta voda <i lang='en'>is</i></p>", "cs"), name="a.epub"
    )
    assert runner.words.lower() == "a ta voda"
    assert runner.get_entry("voda").frequency == 3 and runner.word_list.counts["bare"] == 3


def test_the_import_asks_about_a_wrong_language_mark(runner):
    data = "<html lang=en><p>voda"
    with pytest.raises(CommandError, match="Give --entry-language en"):
        runner.import_file(data, name="a.html")
    runner.import_file(data, "--entry-language", "en", name="a.html")
    assert runner.words == "voda"
