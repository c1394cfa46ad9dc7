"""The usage snippets beside each download work verbatim."""

import html
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from django.template import Context, Template

from patterns.formats.package import PatternPackage
from patterns.formats.writer import FORMATS
from tests.external_resources import require_program
from tests.patterns.formats.fop_runner import typeset_words
from tests.patterns.formats.programs import save_export
from tests.patterns.formats.tex_live import find_tex_file, hyphenate_with_lualatex, run_engine
from wordlists.core.text.spelling import insert_breaks, strip_breaks

PACKAGE = PatternPackage(("1n", "'ar1b"), ("can-ine",), language="de-1996", typesetting_minimums=(1, 3))
# LaTeX's own patterns break the last word, and it has an exception for `table`.
EXPECTED = ["a-na-nas", "can-ine", "l’ar-bres", "table", "hyphe-nation"]
WORDS = list(map(strip_breaks, EXPECTED))


def render_snippets(format):
    template = Template("{% load lab %}{% render_usage format language 1 3 %}")
    page = template.render(Context({"format": FORMATS[format], "language": PACKAGE.language}))
    return [html.unescape(text) for text in re.findall(r"(?s)<pre[^>]*>(.*?)</pre>", page)]


@pytest.mark.slow
@pytest.mark.parametrize("packages", ["", r"\usepackage[english]{babel}"])
def test_lualatex(packages, tmp_path):
    with zipfile.ZipFile(save_export("zip", PACKAGE, tmp_path)) as archive:
        archive.extractall(tmp_path)
    assert hyphenate_with_lualatex(f"{packages}\n{render_snippets('zip')[0]}", WORDS, tmp_path) == EXPECTED


@pytest.mark.slow
def test_pdflatex(tmp_path, monkeypatch):
    """The language's loader and its line in `language.dat` are those of docs/guides/releasing.md."""
    find_tex_file("pdflatex.ini")
    require_program("fmtutil-user")
    for name in "TEXMFHOME", "TEXMFVAR", "TEXMFCONFIG":
        monkeypatch.setenv(name, str(tmp_path / name))
    (config := tmp_path / "TEXMFHOME/tex/generic/config").mkdir(parents=True)
    (config / "language.dat").write_text("english hyphen.tex\nmine loadhyph-mine.tex\n")
    (config / "loadhyph-mine.tex").write_text(
        r"\begingroup \ifx\Umathcode\undefined \input conv-utf8-ec \fi \input hyph-de-1996 \endgroup"
    )
    save_export("tex", PACKAGE, tmp_path)
    subprocess.run(
        ["sh", "-c", render_snippets("tex")[0]], cwd=tmp_path, capture_output=True, timeout=300, check=False
    )
    source = r"\documentclass{article}\begin{document}\language\csname l@mine\endcsname"
    log = run_engine("pdflatex", [], source + r"\showhyphens{bananas canine}\end{document}", tmp_path)
    assert "ba-na-nas can-ine" in log


@pytest.mark.slow
def test_fop(tmp_path):
    save_export("xml", PACKAGE, tmp_path)
    configuration, attributes = render_snippets("xml")
    actual = typeset_words(configuration, [(attributes, word) for word in WORDS], tmp_path)
    assert list(map(insert_breaks, WORDS, actual)) == EXPECTED


def test_pyphen(tmp_path):
    save_export("dic", PACKAGE, tmp_path)
    script = f"{render_snippets('dic')[0]}\nprint(*map(hyphenator.inserted, {WORDS}))"
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == EXPECTED
    )


@pytest.mark.slow
def test_hyphsite(tmp_path):
    save_export("pat", PACKAGE, tmp_path)
    (tmp_path / "words.txt").write_text("\n".join(WORDS), "utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["sh", "-c", render_snippets("pat")[0]]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PATH": path}, text=True)
    assert output.split() == EXPECTED
