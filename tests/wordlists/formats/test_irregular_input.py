"""Input with NUL bytes, spreadsheet error values, or less common break marks."""

import msgspec
import pytest

from tests.wordlists.formats.helpers import parse_file, parse_rejected_line_numbers, parse_texts
from wordlists.core.text.normalisation import parse_hyphenation
from wordlists.formats import decoding


@pytest.mark.parametrize(
    ("name", "line", "last_lines"),
    [
        ("a.wlh", "vo-da\n", "ru\0-ka\n# a\0\n"),
        ("a.csv", "voda,vo-da\n", "ru\0ka,ru-ka\n"),
        ("a.wortliste", "Auto;Au-to\n", "Ha\0se;Ha-se\nHose;Ho-se # a\0\n"),
        ("a.tex", "\\hyphenation{ta-ble}\n", "\\hyphenation{pres\0ent}\n"),
        ("a.jsonl", '{"word":"voda","lang_code":"cs"}\n', '{"word":"ru\\u0000ka","lang_code":"cs"}\n'),
        ("a.jsonl", '{"word":"voda","lang_code":"cs"}\n', "\0\0\0\n"),
    ],
)
def test_a_late_nul_rejects_its_line_and_is_never_stored(name, line, last_lines, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_SIZE", 50)
    file, words = parse_file(line * 20 + last_lines, name)
    assert [rejected_line.line for rejected_line in file.rejected_lines] == [21]
    assert "␀" in file.rejected_lines[0].text
    assert b"\\u0000" not in msgspec.json.encode([words, file.stats, file.notes, file.text])


@pytest.mark.parametrize("name", ["a.wlh", "a.txt", "a.csv", ""])
@pytest.mark.parametrize("mark", "•∙⋅")
def test_bullets_are_break_marks(name, mark):
    assert parse_texts("ven•ta•na\nca•sa\n".replace("•", mark), name) == ["ven-ta-na", "ca-sa"]


@pytest.mark.parametrize("cell", ["Nord-|Ost", "Nord|-Ost", "Nord--|Ost", "Nord‐·Ost", "Nord-=Ost"])
def test_a_break_beside_a_real_hyphen_is_dropped(cell):
    assert parse_texts(f"Nord-Ost,{cell}", "a.csv") == ["Nord--Ost"]
    assert parse_hyphenation(cell, "Nord-Ost", "de") == "Nord--Ost"


def test_a_hyphen_beside_a_break_must_be_known_to_be_real():
    assert parse_texts("Nord--|Ost\nSü|den") == ["Nord--Ost", "Sü-den"]
    assert parse_texts("Nord-|Ost\nSü|den", hyphen="letter") == ["Nord--Ost", "Sü-den"]
    assert parse_rejected_line_numbers("Süden,Sü|den\nNorden,Nor-|den", "a.csv") == [2]


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#WERT!", "#¿NOMBRE?", "#ЗНАЧ!", "Err:502"])
def test_an_error_value_is_no_frequency(error):
    file, words = parse_file(f"word,frequency\nvo-da,{error}", "a.csv")
    assert [(word.text, word.frequency) for word in words] == [("vo-da", 0)]
    assert "“frequency” that hold a spreadsheet's error value are read as empty: 1 (line 2)" in file.notes[-1]


@pytest.mark.parametrize("header", ["", "word,hyphenation,frequency\n"])
def test_error_values_in_the_first_row_and_in_most_rows(header):
    content = "Praha,#N/A,#REF!\nvoda,vo-da,9\nruka,#N/A,7\nnoha,#N/A,#REF!\nkolo,ko-lo,#REF!\n"
    file, words = parse_file(header + content, "a.csv")
    assert [(word.text, word.hyphenated, word.frequency) for word in words] == [
        ("Praha", False, 0),
        ("vo-da", True, 9),
        ("ruka", False, 7),
        ("noha", False, 0),
        ("ko-lo", True, 0),
    ]
    assert sum("read as empty: 3" in note for note in file.notes) == 2


def test_an_error_value_in_place_of_the_word_is_rejected():
    assert parse_rejected_line_numbers("word,frequency\nvoda,5\n#ЗНАЧ!,4\nruka,3", "a.csv") == [3]
