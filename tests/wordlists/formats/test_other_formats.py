import json

import pytest

from hyphsite.errors import InputError
from tests.external_resources import require_shared_file
from tests.wordlists.formats.helpers import parse_file, parse_rejected_line_numbers, parse_texts

OBSOLETE = {"parts": ["Fen", "ster"], "tags": ["obsolete"]}
WORTLISTE = """\
# a comment
Haustür;Haus==tür # another
Zucker;-2-;Zu{ck/k-k}er;Zu-cker
Schiffahrt;-2-;Schi{ff/ff=f}ahrt;-4-
Strasse;-2-;-3-;-4-;-5-;Stra-sse;Stras-se;Stras-se
Urinstinkt;Ur<in<.stinkt
Wachstube;Wach[=s/s=]tu·be
Fehler;Feh-lt
"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Haus-tür Zu-cker Stras-se Ur-instinkt Wachstu-be"),
        ({"orthography": "traditional"}, "Haus-tür Zucker Schiffahrt Stra-sse Ur-instinkt Wachstu-be"),
        ({"orthography": "swiss"}, "Haus-tür Zucker Schiffahrt Stras-se Ur-instinkt Wachstu-be"),
        ({"middle_dot": "none"}, "Haus-tür Zu-cker Stras-se Ur-instinkt Wachstube"),
    ],
)
def test_wortliste(options, expected):
    file, words = parse_file(WORTLISTE, "wortliste", **options)
    assert [word.text for word in words] == expected.split()
    assert words[0].source_line == "Haustür;Haus==tür # another"
    assert [rejected_line.line for rejected_line in file.rejected_lines] == [8]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["supplement", "supplement.txt", "supplement.csv"])
def test_a_wortliste_is_detected_from_one_line_anywhere(name):
    content = (
        "Aloe;Aloe\nAnis;A·nis\n" * 20_000 + "Asbest;-2-;A·sbest;As·best\nSchiffahrt;-2-;Schif·fahrt;-4-\n"
    )
    file, words = parse_file(content + "Anis;A·nis\n" * 1000, name)
    assert (file.format, words[40_000].text, file.rejected_lines) == ("wortliste", "As-best", [])
    assert file.stats.skipped_by_reason["only in another orthography"].count == 1


def test_a_comment_in_tex_joins_its_line_to_the_next():
    _, words = parse_file("\\hyphenation{% list\n  hy-phen-%\n  %\n  ation ta-ble %\n pres-ent%\n}", "a.tex")
    assert [(word.text, word.line) for word in words] == [
        ("hy-phen-ation", 2),
        ("ta-ble", 4),
        ("pres-ent", 5),
    ]


def test_tex_groups():
    content = r"""% \hyphenation{no-no}
        \hyphenation {ta-ble % a comment
        present \"{a}b}
        \babelhyphenation[en]{e=mail}"""
    _, words = parse_file(content, "thesis.sty")
    assert [(word.text, word.line) for word in words] == [("ta-ble", 2), ("present", 3), ("e--mail", 4)]
    assert parse_rejected_line_numbers(content, "a.tex") == [3]
    with pytest.raises(InputError, match=r"line 2: .* never closed"):
        parse_file("\n\\hyphenation{ta-ble", "a.tex")


@pytest.mark.parametrize(
    ("word", "fields", "expected"),
    [
        ("vivir", {"hyphenations": [{"parts": ["vi‧vir"]}], "hyphenation": ["vi‧vir"]}, ["vi-vir"]),
        ("fissa", {"hyphenations": [{"parts": ["fìs", "sa"]}]}, ["fis-sa"]),
        ("вода", {"sounds": [{"ipa": "x"}, {"hyphenation": "во‐да\u0301"}]}, ["во-да"]),
        ("Fenster", {"hyphenation": ["Fens", "ter"]}, ["Fens-ter"]),
        ("record", {"hyphenation": ["rec‧ord", "re‧cord"]}, ["rec-ord", "re-cord"]),
        ("Noord-Holland", {"hyphenation": "Noord-Hol‧land"}, ["Noord--Hol-land"]),
        ("Herz", {"hyphenation": ["Herz"]}, ["Herz"]),
        ("Herzen", {"hyphenation": ["Herzen"]}, []),
        ("Herzen", {"hyphenation": ["Her‧ze"]}, []),
        ("Herzen", {"hyphenation": None}, []),
        ("prsten", {"hyphenations": [{"parts": ["prsten"]}]}, []),
        ("vítr", {"hyphenation": ["vítr"]}, []),
        ("chaos", {"hyphenation": ["chaos"]}, []),
        ("prst", {"hyphenation": ["prst"]}, ["prst"]),
        ("Fenster", {"hyphenations": [OBSOLETE, {"parts": ["Fens", "ter"]}]}, ["Fens-ter"]),
        ("Fenster", {"hyphenations": [OBSOLETE], "hyphenation": ["Fen‧ster"]}, []),
        ("Fenster", {"sounds": [{"hyphenation": "Fen‧ster", "raw_tags": ["pre-1996"]}]}, []),
        ("Fenster", {"hyphenation": "Fens‧ter", "tags": ["obsolete"]}, ["Fens-ter"]),
    ],
)
def test_wiktionary(word, fields, expected):
    _, words = parse_file(json.dumps({"word": word, **fields}), "extract.json")
    assert [word.text for word in words if word.hyphenated] == expected
    assert [parsed_word.text for parsed_word in words if not parsed_word.hyphenated] == (
        [] if expected else [word]
    )


def test_wiktionary_in_several_languages():
    content = '{"word":"pes","lang_code":"cs"}\n{"word":"dog","lang_code":"en"}\n{"word":\n'
    assert parse_texts(content, "a.jsonl", language="en-GB") == ["dog"]
    assert parse_rejected_line_numbers(content, "a.jsonl", language="cs") == [3]
    with pytest.raises(InputError, match=r"several languages \(cs, en\)"):
        parse_file(content, "a.jsonl")


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("ta-ble, do-mi-nus; pes", ["ta-ble", "do-mi-nus", "pes"]),
        ("ta-ble do-mi-nus\nčes-ký pes", ["ta-ble", "do-mi-nus", "čes-ký", "pes"]),
        ("table, chair\nhouse, mouse", ["table", "chair", "house", "mouse"]),
        ("table\nchair\ne-mail\nhouse", ["table", "chair", "e--mail", "house"]),
        ("Every e-mail, every 3 hours, every night.", ["Every", "e--mail", "every", "hours", "night"]),
    ],
)
def test_pasted_text(pasted, expected):
    assert parse_texts(pasted, "") == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "format", "word_count", "hyphenated_count", "rejected_count"),
    [
        ("cs-ujc.wlh", "wlh", 105_144, 105_144, 0),
        ("is-arnastofnun.wlh", "wlh", 218_308, 218_308, 0),
        ("uk-wiktionary.wlh", "wlh", 15_714, 15_714, 0),
        ("th-orchid.wlh", "wlh", 39_597, 39_597, 94),
        ("en-moby.wlh", "wlh", 138_734, 138_734, 0),
        ("la-liturgical.wlh", "wlh", 23_007, 23_007, 0),
        ("de-pre-1901.wortliste", "wortliste", 1_210, 1_210, 0),
        ("de-arzneiwirkstoffnamen-supplement", "wortliste", 2_625, 2_625, 1),
        ("en-ushyphex.tex", "tex", 1_440, 1_440, 0),
        ("cs-opensubtitles-50k.txt", "frequency", 49_696, 0, 304),
        ("sk-opensubtitles-50k.txt", "frequency", 49_779, 0, 221),
        ("wiktionary/de-en.jsonl", "wiktionary", 8, 1, 0),
        ("wiktionary/el-el.jsonl", "wiktionary", 10, 3, 0),
        ("wiktionary/es-en.jsonl", "wiktionary", 2, 2, 0),
        ("wiktionary/it-it.jsonl", "wiktionary", 7, 5, 0),
        ("wiktionary/nl-nl.jsonl", "wiktionary", 1, 1, 0),
        ("wiktionary/ru-ru.jsonl", "wiktionary", 2, 1, 0),
    ],
)
def test_the_format_of_real_files_is_detected_from_their_content(
    name, format, word_count, hyphenated_count, rejected_count
):
    file, parsed_words = parse_file(require_shared_file(f"data/{name}").read_bytes(), "download")
    assert (file.format, len(parsed_words), len(file.rejected_lines)) == (format, word_count, rejected_count)
    assert sum(word.hyphenated for word in parsed_words) == hyphenated_count


def parse_running_text(text):
    file, words = parse_file(text, "story.txt", format="text")
    return [word.text for word in words], file


def test_punctuation_and_numbers_in_hyphenated_text_are_not_words():
    words, file = parse_running_text(
        "‘Žá-ba’ - [prý pěš-ky] 1920 'ro-ce' d'Ar-ta-gnan… ano/ni-kdy—ko-lo ru-k4a ho–ra"
    )
    assert words == ["Žá-ba", "prý", "pěš-ky", "ro-ce", "d'Ar-ta-gnan", "ano", "ni-kdy", "ko-lo"]
    assert [rejected_line.text for rejected_line in file.rejected_lines] == ["ru-k4a", "ho–ra"]


def test_the_halves_of_a_word_divided_between_lines_are_not_words():
    words, file = parse_running_text("starý slov- \n\n12\nník ležel -\nvedle ka\u00ad\nme-\nne dlouho")
    assert words == ["starý", "ležel", "vedle", "dlouho"]
    halves = file.stats.skipped_by_reason["part of a word that is divided between lines"].examples
    assert [text for _line, text in halves] == ["slov", "ník", "ka\u00ad", "me", "ne"]


def test_parts_of_codes_and_urls_are_not_words():
    words, file = parse_running_text(
        "voda H2O má 9mm, 1920 (viz https://example.org/voda-je) nebo pis@example.org"
    )
    assert words == ["voda", "má", "viz", "nebo"]
    assert [rejected_line.text for rejected_line in file.rejected_lines] == ["H2O", "9mm"]
    assert file.stats.skipped_by_reason["a web or e-mail address"].count == 2
