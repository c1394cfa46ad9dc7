"""Drivers of pdfTeX, XeTeX and LuaLaTeX that load a pattern file as TeX Live does."""

import os
import re
import subprocess
from itertools import accumulate

import pytest

from tests.external_resources import require_program

# As much of plain TeX as the loaders need.
PLAIN_PREAMBLE = (
    r"\catcode`\{=1 \catcode`\}=2 \catcode`\#=6 \catcode`\^=7 \catcode9=10 \chardef\active=13 \def\empty{} "
)
PLAIN_PREAMBLE += r"\let\bgroup={ \let\egroup=} "
# In a zero-width column TeX uses every break, and logs each line as overfull.
ZERO_WIDTH_SETUP = r"\hyphenchar\f=`\- \f \hsize=0pt \pretolerance=-1 \tolerance=10000 "


def find_tex_file(name):
    completed = subprocess.run(
        [require_program("kpsewhich"), name], capture_output=True, text=True, check=False
    )
    return completed.stdout.strip() or pytest.skip(f"needs TeX Live's {name}")


def run_engine(engine, options, source, directory):
    """Run `engine` on `source`, assert that the log has no error, and return the log."""
    (directory / "job.tex").write_text(source, encoding="utf-8")
    command = [require_program(engine), *options, "-interaction=batchmode", "./job.tex"]
    environment = os.environ | {"max_print_line": "9999"}
    subprocess.run(command, cwd=directory, env=environment, capture_output=True, timeout=300, check=False)
    log = (directory / "job.log").read_bytes().decode("latin-1" if engine == "pdftex" else "utf-8")
    assert re.findall("(?m)^!.*", log)[:3] == []
    return log


def _typeset_words(engine, options, setup, words, minimums, directory):
    lengths = "\\lefthyphenmin={} \\righthyphenmin={} ".format(*minimums)
    # TeX does not hyphenate a paragraph's first word, unless a space comes before it.
    boxes = "".join(
        f"\\message{{<word>}}\\setbox0\\vbox{{\\noindent\\hskip0pt\\relax {word}}}\n" for word in words
    )
    source = f"{PLAIN_PREAMBLE}{setup}\n{ZERO_WIDTH_SETUP}{lengths}\n{boxes}\\end"
    parts = run_engine(engine, ["-ini", "-etex", *options], source, directory).split("<word>")[1:]
    broken_lines = [re.findall(r"(?m)^ ?\\f ([^ \n]+)-$", part) for part in parts]
    return [tuple(accumulate(map(len, lines))) for lines in broken_lines]


def hyphenate_with_pdftex(path, encoding, words, minimums=(2, 2)):
    """Return pdfTeX's breaks.

    The loader maps UTF-8 to the font `encoding`, or keeps the bytes if it is empty.
    """
    mapping = f"\\input {find_tex_file(f'conv-utf8-{encoding}.tex')} " if encoding else ""
    find_tex_file("ec-lmr10.tfm")  # It has all 256 characters. What they look like does not matter.
    loader = f"\\begingroup {mapping}\\input ./{path.name} \\endgroup\n"
    setup = loader + mapping + r"\lccode`\'=`\' \font\f=ec-lmr10 \pdfnoligatures\f "
    return _typeset_words("pdftex", ["-8bit"], setup, words, minimums, path.parent)


def hyphenate_with_xetex(path, words, minimums=(2, 2), extra_input=""):
    """Return XeTeX's breaks. `extra_input` names a file that the loader reads after the patterns."""
    extra_command = f"\\input {extra_input} " if extra_input else ""
    loader = f"\\input load-unicode-data \\begingroup \\input ./{path.name} {extra_command}\\endgroup\n"
    signs = "".join(f"\\lccode{ord(c)}={ord(c)} " for c in set("".join(words)) if not c.isalpha())
    setup = f'{loader}{signs}\\font\\f="[{find_tex_file("lmmono10-regular.otf")}]" '
    return _typeset_words("xetex", ["-no-pdf"], setup, words, minimums, path.parent)


def hyphenate_with_lualatex(preamble, words, directory):
    find_tex_file("luaotfload.sty")
    commands = "".join(f"\\showhyphens{{{word}}}\n" for word in words)
    source = f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{commands}\\end{{document}}"
    return re.findall(r"(?m)^\[\] \\TU/\S+ (\S+)", run_engine("lualatex", [], source, directory))
