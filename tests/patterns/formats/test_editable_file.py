"""Manual edits of an editable pattern file, and its patch."""

import subprocess

import pytest

from hyphsite.errors import InputError
from patterns.engine.hyphenator import Hyphenator
from patterns.formats.editable_file import EditablePatternFile, format_unified_diff
from patterns.formats.edits import parse_edit
from tests.external_resources import require_program
from tests.patterns.formats.programs import run_libhyphen


def build_edit(file, write="", remove=""):
    return parse_edit(write, remove, file.table, file.exceptions, "")


def apply_edit(text, write="", remove="", name="x.tex", **included):
    file = EditablePatternFile(
        name, text.encode(), included={f"{key}.tex": data for key, data in included.items()}
    )
    return file.apply_edit(build_edit(file, write, remove)).data.decode()


@pytest.mark.parametrize(
    ("before", "write", "remove", "after"),
    [
        ("%h\n\\patterns{\nb1c % why\n1-\n}\n", "a1b", "", "%h\n\\patterns{\nb1c % why\n1-\na1b\n}\n"),
        ("\\patterns{\r\nb1c\r\nc1d}", "a1b", "", "\\patterns{\r\nb1c\r\na1b\r\nc1d}"),
        ("\\patterns{b1c}\n", "a1b", "", "\\patterns{b1c}\n\\patterns{\na1b\n}\n"),
        ("\\patterns{b1c}", "a1b", "", "\\patterns{\na1b\n}\n\\patterns{b1c}"),
        ("\\patterns{\nb1%\nc}\n", "a1b", "", "\\patterns{\nb1%\nc}\n\\patterns{\na1b\n}\n"),
        (
            "\\patterns{\nb1c\n}\n\\endinput\n",
            "ta-ble",
            "",
            "\\patterns{\nb1c\n}\n\\hyphenation{\nta-ble\n}\n\\endinput\n",
        ),
        (
            "\\patterns{\nb1c\n}\n\\iffalse\\patterns{\na1b\n}\\fi\n",
            "a2b",
            "",
            "\\patterns{\nb1c\na2b\n}\n\\iffalse\\patterns{\na1b\n}\\fi\n",
        ),
        ("\\patterns{\na1b B1c c1d\n}", "b2c", "", "\\patterns{\na1b b2c c1d\n}"),
        ("\\patterns{\na1b b1c\n  c1d\nd1e e1f\n}", "", "b1c cd d1e", "\\patterns{\na1b\ne1f\n}"),
        ("\\hyphenation{Ta-ble go-ing}", "tab-le", "going", "\\hyphenation{tab-le }"),
        ("\\patterns{\nl'1a\nl’1a\n}", "l'2a d'1e", "", "\\patterns{\nl'2a\nl’2a\nd'1e\nd’1e\n}"),
        ("\\patterns{\ne\u03011b\n}", "é2b á1c", "", "\\patterns{\ne\u03012b\na\u03011c\n}"),
    ],
)
def test_an_edit_changes_only_the_affected_text(before, write, remove, after):
    assert apply_edit(before, write, remove) == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1250"])
def test_the_encoding_stays(encoding):
    file = EditablePatternFile("x.pat", "% čeština\r\nč1b\r\n".encode(encoding), "windows-1250")
    assert file.apply_edit(build_edit(file, "ř1a")).data == "% čeština\r\nč1b\r\nř1a\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("text", "write", "remove", "message"),
    [
        ("\\patterns{a1b}", "", "b1c", "no pattern or exception"),
        ("\\patterns{a1b}", "a12b", "", "one digit"),
        ("\\patterns{a1b}", "a1}\\input", "", "not a pattern"),
        ("\\patterns{a1b}", "ab%c", "", "neither"),
        ("\\def\\n#1{#1a. #1o.}\\patterns{\\n{1k}}", "", "1ko.", "line 1: a macro"),
        ("\\input other", "a2b", "", "is in other.tex"),
        ("\\input other", "", "table", "is in other.tex"),
        ("\\input ../other", "a2b", "", "beside it"),
    ],
)
def test_invalid_edits_are_rejected(text, write, remove, message):
    with pytest.raises(InputError, match=message):
        apply_edit(text, write, remove, other=b"\\patterns{a1b}\\hyphenation{ta-ble}")


def test_a_letter_outside_the_encoding_is_rejected():
    with pytest.raises(InputError, match="cannot hold"):
        apply_edit("ISO8859-1\na1b\n", "č1b", name="x.dic")


def test_macros_cannot_fill_the_memory():
    text = "\\def\\a#1{#1#1#1#1}" + "\\edef\\a#1{\\a{#1#1}}" * 40
    with pytest.raises(InputError, match="macros may write"):
        EditablePatternFile.read(text.encode(), "x.tex")


@pytest.mark.parametrize(
    ("write", "remove", "expected"),
    [("", "a1n", ()), ("a2n", "", ()), ("n1a", "a1n", (3,)), ("ban-ana", "", (3,)), ("bana2n", "", (2,))],
)
def test_an_edit_of_a_dic_works_in_libhyphen_as_its_preview_says(write, remove, expected, tmp_path):
    file = EditablePatternFile("x.dic", b"UTF-8\na1n\nba1n\nbanx1")
    edit = build_edit(file, write, remove)
    (tmp_path / "x.dic").write_bytes(file.apply_edit(edit).data)
    assert run_libhyphen(tmp_path / "x.dic", ["banana"]) == [expected]
    patterns, exceptions, rules = file.preview_edit(edit)
    assert Hyphenator(patterns, exceptions, rules=rules).breaks("banana") == expected


@pytest.mark.parametrize("data", [b"a1b\nb1c\n", b"a1b\r\nb1c", b"% \xe8\nb1c"])
def test_the_patch_applies(data, tmp_path):
    old = EditablePatternFile("x.pat", data, "windows-1250")
    new = old.apply_edit(build_edit(old, "b2c č1d"))
    (tmp_path / "x.pat").write_bytes(data)
    patch = format_unified_diff(old, new, [("ab-c", "a-bc")], 2, ["why\n--- a/x"])
    subprocess.run(
        [require_program("git"), "apply"], input=patch, cwd=tmp_path, check=True, capture_output=True
    )
    assert (tmp_path / "x.pat").read_bytes() == new.data
    assert format_unified_diff(old, old, [], 0) == b""


@pytest.mark.parametrize("command", [["git", "apply"], ["patch", "-p1", "--batch"]], ids=["git", "patch"])
@pytest.mark.parametrize(
    "name", ["my patterns.pat", "čeština 2.pat", "x.pat ", 'a"b\\c.pat', "a\nb\t.pat", "\x1b[2Jč.pat"]
)
def test_the_patch_applies_for_any_file_name(command, name, tmp_path):
    old = EditablePatternFile(name, b"a1b\n")
    new = old.apply_edit(build_edit(old, "b2c"))
    (tmp_path / name).write_bytes(old.data)
    patch = format_unified_diff(old, new, [("ab-c", "a-bc")], 0, ["why\x1b[2J\x9b\x00\r\n--- a/x"])
    assert all(line.rstrip("\t").isprintable() for line in patch.decode().split("\n"))
    subprocess.run([require_program(command[0]), *command[1:]], input=patch, cwd=tmp_path, check=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: new.data}


@pytest.mark.parametrize(("text", "existing_text"), [("9zz", "2zz"), ("z2z", "2zz"), ("tab-le", "ta-ble")])
def test_a_removal_with_other_digits_or_breaks_is_rejected(text, existing_text):
    source = "\\patterns{2zz 1n}\\hyphenation{ta-ble}"
    with pytest.raises(InputError, match=f"“{text}” to remove. It has “{existing_text}”"):
        apply_edit(source, remove=text)
    assert existing_text not in apply_edit(source, remove=existing_text)
