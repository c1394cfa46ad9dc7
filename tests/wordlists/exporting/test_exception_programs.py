"""Each program loads its exception list, and breaks the words as listed."""

import re

import pytest

from patterns.formats.package import PatternPackage
from tests.factories import make_list, make_project
from tests.patterns.formats.programs import hyphenate_with_libreoffice
from tests.patterns.formats.tex_live import find_tex_file, run_engine
from wordlists.exporting.exports import ListExport

pytestmark = [pytest.mark.slow, pytest.mark.database_independent]

WORDS = (
    "hyp-henat-ion Exampleton Stra-ßen-bä-um l'ar-bres a-bout-face Αλ-φα-βη-το "
    "Nord--Os-tsee Zu{ck/k-k}er-hut fot-ba{ll/ll-l}ag"
)


@pytest.fixture
def word_list(db):
    return make_list(make_project(language="en-US"), WORDS)


def save_export(word_list, format, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(ListExport(word_list, format).iter_chunks()))


def typeset_words(engine, options, preamble, words, directory):
    """Return the lines of each of `words` in a column of no width, where TeX takes every break."""
    boxes = "".join(
        f"\\message{{<word>}}\\setbox0\\vbox{{\\noindent\\hskip0pt\\relax {word}}}" for word in words
    )
    source = (
        f"\\documentclass{{article}}{preamble}\\input{{house}}\\begin{{document}}\n"
        "\\lccode39=39 \\righthyphenmin=2 \\hsize=0pt \\pretolerance=-1 \\tolerance=10000\n"
        f"{boxes}\\end{{document}}"
    )
    parts = run_engine(engine, options, source, directory).split("<word>")[1:]
    return ["".join(re.findall(r"(?m)^ ?\\T[1U]/\S+ (\S+)", part)) for part in parts]


@pytest.mark.parametrize(("format", "babel"), [("tex", ""), ("babel", r"\usepackage[english]{babel}")])
def test_pdflatex(word_list, tmp_path, format, babel):
    find_tex_file("ec-lmr10.tfm")
    save_export(word_list, format, tmp_path / "house.tex")
    words = ["Hyphenation", "Exampleton", "Straßenbäum", "l'arbres", "aboutface", "Zuckerhut"]
    preamble = r"\usepackage[T1]{fontenc}\usepackage{lmodern}" + babel
    assert typeset_words("pdftex", ["-8bit", "-fmt=pdflatex"], preamble, words, tmp_path) == [
        *("Hyp-henat-ion", "Exampleton", "Stra-ÿen-bä-um"),  # T1 has `ß` at 255
        *("l'ar-bres", "about-face", "Zucker-hut"),
    ]


@pytest.mark.parametrize(("format", "babel"), [("tex", ""), ("babel", r"\usepackage[english]{babel}")])
def test_lualatex(word_list, tmp_path, format, babel):
    find_tex_file("luaotfload.sty")
    save_export(word_list, format, tmp_path / "house.tex")
    words = ["Hyphenation", "Exampleton", "Straßenbäum", "l’arbres", "aboutface"]
    words += ["Nord-Ostsee", "Zuckerhut", "fotballag"]
    assert typeset_words("lualatex", [], babel + r"\lccode8217=8217", words, tmp_path) == [
        *("Hyp-henat-ion", "Exampleton", "Stra-ßen-bä-um", "l’ar-bres", "about-face"),
        *("Nord-Os-tsee", "Zuk-ker-hut", "fot-ball-lag"),
    ]


def test_pdflatex_skips_the_words_that_its_default_encoding_lacks(word_list, tmp_path):
    save_export(word_list, "tex", tmp_path / "house.tex")
    source = r"\documentclass{article}\input{house}\begin{document}\showhyphens{hyphenation}\end{document}"
    assert "hyp-henat-ion" in run_engine("pdflatex", [], source, tmp_path)


def test_libreoffice(word_list, tmp_path):
    save_export(word_list, "libreoffice", tmp_path / "profile/user/wordbook/standard.dic")
    expected = {
        "hyphenation": ["hyp-henation", "hyphenat-ion"],
        "Hyphenation": ["Hyp-henation", "Hyphenat-ion"],
        "Exampleton": [],
        "l’arbres": ["l’ar-bres"],
        "Nord-Ostsee": ["Nord-Os-tsee"],
        "Zuckerhut": ["Zucker-hut", "Zuk-kerhut"],
        "fotballag": ["fot-ballag", "fotball-lag"],
        "Unlisted": ["Unlis-ted"],
    }
    package = PatternPackage(("1t",), language="en")
    actual = hyphenate_with_libreoffice([package], {"en-US": list(expected)}, tmp_path, respelt=True)
    assert [list(map("-".join, pairs)) for pairs in actual["en-US"]] == list(expected.values())
