"""The `.tex` file loads in pdfTeX and XeTeX as TeX Live loads it, and gives the engine's breaks."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from patterns.formats.package import PatternPackage
from patterns.formats.writer import export_package
from tests.patterns.formats.programs import hyphenate_with_luatex, save_export
from tests.patterns.formats.samples import build_trained_sample, build_upstream_sample, find_differences
from tests.patterns.formats.tex_live import find_tex_file, hyphenate_with_pdftex, hyphenate_with_xetex
from wordlists.core.text.spelling import insert_breaks, strip_breaks
from wordlists.formats.tex_encodings import LETTERS_BY_ENCODING

FRENCH = PatternPackage(("'ar1b", "1n"), ("d'a-bord",), language="fr")


def filter_encodable(words, encoding):
    return [word for word in words if set(word) <= set(LETTERS_BY_ENCODING[encoding or "ascii"] + "'")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tag", "encoding"),
    [("fr", "ec"), ("it", ""), ("pl", "qx"), ("lt", "l7x"), ("be", "t2a"), ("th", "lth"), ("ka", "t8m")],
)
def test_upstreams_patterns_in_pdftex(tag, encoding, tmp_path):
    package, words = build_upstream_sample(tag)
    words = filter_encodable(words, encoding)
    assert len(words) > 150
    actual = hyphenate_with_pdftex(
        save_export("tex", package, tmp_path), encoding, words, package.typesetting_minimums
    )
    assert find_differences(package, words, actual) == []


@pytest.mark.slow
@pytest.mark.parametrize("tag", ["fr", "grc", "bn", "cu"])
def test_upstreams_patterns_in_xetex(tag, tmp_path):
    package, words = build_upstream_sample(tag)
    words = words + [word.replace("'", "’") for word in words if "'" in word]
    actual = hyphenate_with_xetex(
        save_export("tex", replace(package, language="und"), tmp_path), words, package.typesetting_minimums
    )
    assert find_differences(package, words, actual) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "profile", "minimums", "encoding"),
    [("cs-ujc", "german", (2, 2), "ec"), ("uk-wiktionary", "correctopt", (2, 3), "t2a")],
)
def test_trained_patterns(name, profile, minimums, encoding, tmp_path):
    package, words = build_trained_sample(name, profile, minimums)
    path, words = save_export("tex", package, tmp_path), words[::3]
    assert find_differences(package, words, hyphenate_with_xetex(path, words, minimums)) == []
    words = filter_encodable(words, encoding)
    assert find_differences(package, words, hyphenate_with_pdftex(path, encoding, words, minimums)) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "encoding", "patterns", "exceptions", "eight_bit", "unicode_only"),
    [
        ("cs", "ec", "'ar1b", "d'ab-ord", "l'ar-bre d'ab-ord", "l’ar-bre d’ab-ord"),
        ("cs", "ec", "č1k ā1k e1", "tōk-yō", "koč-ka", "kā-ka tōk-yō"),
        ("en", "", "é1t a1t", "ca-fés", "ra-ta", "ré-ta ca-fés"),
        ("pl", "qx", "ż1k č1k", "", "łyż-ka", "koč-ka"),
        ("ro", "ec", "ș1t ș1c ş1t", "", "peș-te", "peş-te"),
        ("be", "t2a", "і1к і1т i1к", "", "лі-ка", "лi-ка"),
        ("ca", "ec", "l·1l 1t", "", "ga-ta", "col·-la"),
        ("de", "ec", "\u200c1 1t", "", "ra-te", "auf\u200c-lage"),
    ],
)
def test_letters_that_an_engine_lacks(
    language, encoding, patterns, exceptions, eight_bit, unicode_only, tmp_path
):
    package = PatternPackage(
        tuple(patterns.split()), tuple(exceptions.split()), language=language, alphabet="\u0301"
    )
    path, words = save_export("tex", package, tmp_path), strip_breaks(eight_bit).split()
    assert " ".join(map(insert_breaks, words, hyphenate_with_pdftex(path, encoding, words))) == eight_bit
    words += strip_breaks(unicode_only).split()
    for actual in hyphenate_with_xetex(path, words), hyphenate_with_luatex(package, words, tmp_path):
        assert " ".join(map(insert_breaks, words, actual)) == f"{eight_bit} {unicode_only}"


def test_xetex_gets_each_apostrophe_variant_once_beside_a_quote_file(tmp_path):
    with zipfile.ZipFile(save_export("zip", FRENCH, tmp_path)) as archive:
        archive.extract("hyph-quote-fr.tex", tmp_path)
    words = ["l'arbre", "l’arbre"]
    assert hyphenate_with_xetex(save_export("tex", FRENCH, tmp_path), words, extra_input="hyph-quote-fr") == [
        (4,),
        (4,),
    ]
    assert hyphenate_with_luatex(FRENCH, words, tmp_path) == [(4,), (4,)]


def test_luatex_finds_matches_across_the_parts_of_a_file(tmp_path):
    assert hyphenate_with_luatex(PatternPackage(("ānx1", "1n")), ["kānxka"], tmp_path) == [(2, 4)]


@pytest.mark.parametrize(("language", "pattern"), [("cs", "č1k"), ("hi", "क1")])
def test_a_set_without_special_letters_is_one_plain_group(language, pattern):
    text = export_package("tex", PatternPackage((pattern,), language=language))[1].decode()
    assert [line for line in text.splitlines() if line[0] != "%"] == ["\\patterns{", pattern, "}"]


@pytest.mark.parametrize("encoding", sorted(LETTERS_BY_ENCODING.keys() - {"ascii"}))
def test_the_encodings_are_tex_lives(encoding):
    text = Path(find_tex_file(f"conv-utf8-{encoding}.tex")).read_text("utf-8")
    letters = {chr(int(code, 16)) for code in re.findall(r'(?:U\+|addunichar ")([0-9A-F]{4})', text)}
    assert {c for c in LETTERS_BY_ENCODING[encoding] if not c.isascii()} <= letters
    assert letters - set(LETTERS_BY_ENCODING[encoding]) <= {"ı"}
