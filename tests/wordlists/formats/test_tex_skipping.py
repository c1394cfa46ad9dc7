from itertools import product
from random import Random

import pytest

from hyphsite.errors import InputError
from patterns.formats.reader import read_patterns
from tests.patterns.formats.programs import run_tex
from tests.wordlists.formats.helpers import count_skipped_lines, parse_file, parse_texts
from wordlists.formats.options import AmbiguousInputError


def generate_tex_source(rng, words, depth=3, in_group=False):
    """Return random TeX source: groups of new `words`, with conditionals around and inside the groups."""
    fragments = []
    for _ in range(rng.randint(1, 3)):
        choice = rng.random()
        if depth and choice < 0.45:
            true_branch, false_branch = (
                generate_tex_source(rng, words, depth - 1, in_group) for _ in range(2)
            )
            condition, else_clause = rng.choice(["true", "false"]), rng.choice(["", f"\\else {false_branch}"])
            fragments.append(f"\\if{condition} {true_branch} {else_clause}\\fi")
        elif choice < 0.55:
            fragments.append(rng.choice(["% \\fi }\n", "% \\iffalse\n", "% \\endinput\n"]))
        elif in_group:
            fragments.append(next(words))
        elif choice < 0.62:
            fragments.append("\\iffalse } \\ifx\\a\\b \\else \\hyphenation{no-no} \\fi \\fi")
        else:
            fragments.append(f"\\hyphenation{{{generate_tex_source(rng, words, depth, True)} }}")
    return "".join(fragment + rng.choice(" \n") for fragment in fragments)


@pytest.mark.slow
def test_both_readers_take_the_words_that_tex_takes(tmp_path):
    rng, files = Random(1), []
    for number in range(100):
        words = (f"{a}{b}-{c}x" for a, b, c in product("abcdefghijklm", repeat=3))
        before, after = generate_tex_source(rng, words), generate_tex_source(rng, words)
        end = rng.choice(["", "\\endinput", "\\iffalse\\endinput\\fi", "\\endinput\\hyphenation{la-st}"])
        files.append(f"\\hyphenation{{fir-st}}\n{before}{end}\n{after}\n")
        (tmp_path / f"case{number}.tex").write_text(files[-1])
    inputs = "".join(f"\\hyphenation{{NEXT}}\\input case{number}\n" for number in range(100))
    preamble = "\\catcode`\\#=6 \\def\\par{}\\long\\def\\hyphenation#1{\\immediate\\write1{#1}}\n"
    log = run_tex("tex", f"{preamble}\\immediate\\openout1=words.txt\n{inputs}\\end", tmp_path)
    assert "\n!" not in log
    tex_words = (tmp_path / "words.txt").read_text().split("NEXT")[1:]
    for text, words in zip(files, map(str.split, tex_words), strict=True):
        assert parse_texts(text, "a.tex") == words
        assert read_patterns(text.encode(), "a.tex").exceptions == tuple(sorted(words))


@pytest.mark.parametrize(
    "text",
    [
        r"\let\ifdraft\iffalse \hyphenation{a-b} \ifdraft \fi",
        r"\iffalse $a \iff b$ \ifthenelse{}{}{} \fi \hyphenation{a-b} \iftrue \fi",
        r"\newif\ifdraft \hyphenation{a-b} \endinput" "\n" r"\hyphenation{c-d}",
        r"\ifx\loaded\undefined \else \endinput \fi" "\n" r"\hyphenation{a-b}",
        r"\newcommand{\stop}{\endinput}" "\n" r"\hyphenation{a-b}",
        r"\ifluatex \hyphenation{a-b} \else \iffalse \hyphenation{c-d} \fi \fi",
        r"\hyphenation{a-b} \begin{document} \end{document} \hyphenation{c-d}",
    ],
)
def test_commands_of_real_preambles(text):
    assert parse_texts(text, "a.tex") == ["a-b"]


def test_skipped_lines_are_reported():
    file, _ = parse_file("\\hyphenation{a-b}\n\\iffalse\n\\hyphenation{c-d}\n\\fi\n", "a.tex")
    assert count_skipped_lines(file) == {"text that TeX skips": 3}
    with pytest.raises(InputError, match="that TeX would read"):
        parse_file("\\iffalse\\hyphenation{c-d}\\fi", "a.tex")


def test_alternative_branches_raise_a_question():
    text = "\\hyphenation{a-b}\n\\ifx\\a\\b \\hyphenation{c-de} \\else \\hyphenation{cd-e} \\fi"
    with pytest.raises(AmbiguousInputError, match="line 2: the words depend on a condition"):
        parse_file(text, "a.tex")
    for branch, expected in ("if", ["c-de"]), ("else", ["cd-e"]), ("both", ["c-de", "cd-e"]):
        assert parse_texts(text, "a.tex", tex_branch=branch) == ["a-b", *expected]
