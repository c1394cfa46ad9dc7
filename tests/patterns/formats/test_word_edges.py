"""Apostrophes, digits and real hyphens at the edges of words, compared with pdfTeX and libhyphen."""

import random

import pytest

from patterns.engine.corpus import encode
from patterns.engine.score import Score
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.edits import parse_edit
from patterns.formats.package import PatternPackage
from patterns.formats.reader import read_patterns
from patterns.patching.patch import patch_file
from patterns.patching.words import HyphenatedWords
from tests.external_resources import require_shared_file
from tests.patterns.formats.dic_files import build_dic_hyphenator, generate_dic_file
from tests.patterns.formats.programs import hyphenate_with_libhyphen_export, run_libhyphen_with_changes
from tests.patterns.formats.tex_live import _typeset_words, find_tex_file
from wordlists.core.text.spelling import parse_breaks, strip_breaks

ENGLISH_TEXTS = ["in-stant's", "isn't", "o'clock", "ta-ble's", "couldn't", "hy-phen-ation's"]


def read_upstream_file(tag):
    return read_patterns(require_shared_file(f"data/hyph-utf8/hyph-{tag}.tex").read_bytes(), "x.tex")


def test_an_apostrophe_ends_an_english_word_as_in_pdftex(tmp_path):
    words = [strip_breaks(text) for text in ENGLISH_TEXTS]
    hyphenator = read_upstream_file("en-us").build_hyphenator((2, 3))
    for apostrophe in "'’":
        actual = hyphenator.hyphenate("\n".join(words).replace("'", apostrophe))
        assert actual.replace(apostrophe, "'").split() == ENGLISH_TEXTS
    assert hyphenator.score(encode("\n".join(ENGLISH_TEXTS))) == Score(4, 0, 0)
    assert hyphenator.marked(encode("\n".join(ENGLISH_TEXTS))).split() == [
        text.replace("-", "*") for text in ENGLISH_TEXTS
    ]
    assert hyphenator.explain("table’s").exceptions == ("ta-ble",)

    find_tex_file("ec-lmr10.tfm")
    setup = rf"\input {require_shared_file('data/hyph-utf8/hyph-en-us.tex')} \font\f=ec-lmr10 "
    pdftex_breaks = _typeset_words("pdftex", [], setup, words, (2, 3), tmp_path)
    assert pdftex_breaks == list(map(parse_breaks, ENGLISH_TEXTS))


@pytest.mark.parametrize(("tag", "expected"), [("fr", "d’ar-gent"), ("it", "l’a-mi-co")])
def test_an_apostrophe_is_a_letter_where_patterns_contain_it(tag, expected):
    file = read_upstream_file(tag)
    assert file.rules is None
    assert file.build_hyphenator((2, 2)).hyphenate(strip_breaks(expected)) == expected


def test_an_apostrophe_in_an_included_file_makes_it_a_letter():
    file = read_patterns(b"\\input b \\patterns{1n}", "a.tex", load_included=lambda _: b"\\patterns{2'2}")
    assert file.rules is None


def test_a_dic_export_ends_words_at_apostrophes_as_its_source_does(tmp_path):
    file = read_upstream_file("en-us")
    package = PatternPackage(file.patterns, file.exceptions, typesetting_minimums=(2, 3), rules=file.rules)
    actual = hyphenate_with_libhyphen_export(package, list(map(strip_breaks, ENGLISH_TEXTS)), tmp_path)
    assert actual == list(map(parse_breaks, ENGLISH_TEXTS))


@pytest.mark.parametrize(("name", "data"), [("x.tex", b"\\patterns{\n1n\n}\n"), ("x.pat", b"1n\n")])
@pytest.mark.parametrize("protected_texts", [[], ["ba-na-nas", "aba-na-na", "aba-na-nas"]])
def test_a_patch_adds_no_apostrophe(name, data, protected_texts):
    corrections, protected = map(HyphenatedWords.from_texts, (["ban-ana's", "isn't"], protected_texts))
    result = patch_file(EditablePatternFile.read(data, name), corrections, protected, "", (2, 2))
    assert (result.fixed_words, result.failed_words) == ([("ba-na-na's", "ban-ana's")], [])
    assert b"'" not in result.file.data


def test_a_preview_knows_that_an_edit_makes_the_apostrophe_a_letter():
    file = EditablePatternFile.read(b"1n\n", "x.pat")
    for text in "1b", "2'2":
        edit = parse_edit(text, "", file.table, file.exceptions, "")
        assert file.preview_edit(edit)[2] == file.apply_edit(edit).contents.rules


def test_a_digit_ends_a_word_in_tex_patterns():
    hyphenator = read_patterns(b"1n", "x.pat").build_hyphenator((2, 2))
    assert hyphenator.hyphenate("100-banana\n10nanana2\n2ana").split() == [
        "100--ba-na-na",
        "10na-na-na2",
        "2ana",
    ]


def assert_libhyphen_readings(data, words, directory):
    path = directory / "x.dic"
    path.write_bytes(data)
    expected = run_libhyphen_with_changes(path, words, data.split()[0].decode())
    actual = [
        (breaks, [change.apply_to(word) for change in changes])
        for word, (breaks, changes) in zip(words, build_dic_hyphenator(data).readings(words), strict=True)
    ]
    assert dict(zip(words, actual, strict=True)) == dict(zip(words, expected, strict=True))
    return actual


def test_a_change_can_repeat_a_real_hyphen_on_the_next_line(tmp_path):
    data = b"UTF-8\nNEXTLEVEL\n7-/=-,1,1\n1ku\n1do\n1wy\n"
    actual = assert_libhyphen_readings(data, ["100-sekundowy", "sto-sekundowy"], tmp_path)
    assert actual[0] == ((6, 9, 11), [("100", "-sekundowy")])
    assert_libhyphen_readings(data.replace(b"NEXTLEVEL\n", b""), ["100-sekundowy"], tmp_path)


@pytest.mark.parametrize("seed", range(30))
def test_words_with_digits_get_the_breaks_of_libhyphen(seed, tmp_path):
    data, words = generate_dic_file(seed)
    # Without changes of spelling, and in one byte per letter, since libhyphen truncates a longer output.
    lines = [line for line in data.splitlines(keepends=True) if b"/" not in line and line.isascii()]
    data, rng = b"".join(lines) + b"zz1z/z=,1,1\n", random.Random(seed)
    words = ["".join(rng.choice([c, c, c, "7"]) for c in word.replace("é", "1")) for word in words]
    assert_libhyphen_readings(data, words, tmp_path)
