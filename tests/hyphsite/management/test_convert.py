import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from patterns.formats.reader import read_patterns
from patterns.formats.writer import FORMATS
from tests.external_resources import require_shared_file
from tests.patterns.formats.programs import run_libhyphen


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.pat").write_text("1n\n")


def run_convert(arguments):
    call_command("convert", *arguments.split())


def read_pattern_file(name):
    return read_patterns(Path(name).read_bytes(), name)


@pytest.mark.parametrize("format", FORMATS)
def test_the_extension_names_the_format(format):
    run_convert(f"in.pat -o OUT.{format.upper()} --language cs")
    output = Path(f"OUT.{format.upper()}")
    assert zipfile.is_zipfile(output) == (format in {"zip", "oxt"})
    assert (b">1n<" if format == "pattern" else b"1n\n") in output.read_bytes()


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("x.wlh", "2Ban-ána\ncanine\n".encode(), ""),
        ("x.hyp.txt", "ban-ána\r\ncanine".encode("cp1250"), "--encoding windows-1250"),
        ("x.tex", "\\hyphenation{ban-ána canine}".encode(), ""),
    ],
)
def test_exceptions_reach_libhyphen(name, data, options):
    Path(name).write_bytes(data)
    run_convert(f"in.pat -o out.dic --exceptions {name} {options}")
    assert run_libhyphen(Path("out.dic"), ["banána", "canine", "canines"]) == [(3,), (), (2, 4)]


def test_exceptions_with_no_break_at_all():
    Path("x.txt").write_text("canine\n")
    run_convert("in.pat -o out.tex --exceptions x.txt")
    assert read_pattern_file("out.tex").exceptions == ("canine",)


def test_a_real_block_of_exceptions():
    path = require_shared_file("data/en-ushyphex.tex")
    call_command("convert", "in.pat", "-o", "out.tex", "--exceptions", str(path), "--left=1", "--right=1")
    assert read_pattern_file("out.tex").exceptions == read_pattern_file(str(path)).exceptions


def test_what_the_input_states_carries_over_unless_replaced():
    Path("x.wlh").write_text("ba-nana\n")
    Path("y.wlh").write_text("ban-ana\n")
    run_convert("in.pat -o a.tex --language cs --licence MIT --author maintainer --left 1 --exceptions x.wlh")
    run_convert("a.tex -o b.tex --right 3 --pattern-version 2 --exceptions y.wlh")
    file = read_pattern_file("b.tex")
    assert (file.language_name, file.licence, file.authors) == ("Czech", "MIT", ("maintainer",))
    assert (file.left, file.right, file.generation_minimums, file.version) == (1, 3, (1, 2), "2")
    assert file.exceptions == ("ban-ana",)


def test_a_dic_keeps_its_credits_and_is_repaired(capsys):
    Path("hyph_cs_CZ.dic").write_bytes("ISO8859-2\n% By the maintainer\na1n\nbanx1\n1ž\n".encode("latin2"))
    run_convert("hyph_cs_CZ.dic -o out.tex")
    assert "libhyphen skips" in capsys.readouterr().err
    assert (read_pattern_file("out.tex").language, read_pattern_file("out.tex").comments) == (
        "cs-CZ",
        "By the maintainer",
    )
    run_convert("out.tex -o out.dic")
    assert run_libhyphen(Path("out.dic"), ["banana", "kaže"]) == [(2, 4), (2,)]


def test_patterns_in_another_encoding():
    Path("old.pat").write_bytes("1ž".encode("latin2"))
    run_convert("old.pat -o out.pat.txt --encoding iso-8859-2")
    assert read_pattern_file("out.pat.txt").patterns == ("1ž",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.pat -o out.doc", "must be one of"),
        ("in.pat -o in.pat", "another name"),
        ("in.pat -o out.oxt", "--language"),
        ("in.pat -o out.tex --language c/s", "not a language tag"),
        ("missing.pat -o out.tex", "missing.pat"),
        ("in.pat -o out.tex --exceptions bad.wlh", "bad.wlh, line 2"),
    ],
)
def test_an_error_writes_nothing(arguments, message):
    Path("bad.wlh").write_text("ba-nal\nba{nana\n")
    with pytest.raises(CommandError, match=message):
        run_convert(arguments)
    assert sorted(path.name for path in Path().iterdir()) == ["bad.wlh", "in.pat"]
    assert Path("in.pat").read_text() == "1n\n"
