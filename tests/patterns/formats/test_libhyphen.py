import pytest

from hyphsite.errors import InputError
from patterns.formats.libhyphen import APOSTROPHE_IGNORED_NOTE, APOSTROPHE_SPLIT_NOTE, UNPREPARED_NOTE
from patterns.formats.package import PatternPackage
from patterns.formats.reader import read_patterns
from patterns.formats.writer import export_package
from tests.patterns.formats.programs import hyphenate_with_pyphen_pat, run_libhyphen


def parse_text(text):
    return read_patterns(text.encode(), "x.dic")


@pytest.mark.parametrize(
    ("declared", "codec", "pattern"),
    [
        ("UTF-8", "utf-8-sig", "ž1"),
        ("ISO8859-2", "latin2", "ž1"),
        ("iso-8859-1 ", "latin1", "é1"),
        ("KOI8-R", "koi8-r", "ж1"),
        ("microsoft-cp1251", "cp1251", "ж1"),
        ("TIS620-2533", "tis620", "ก1"),
    ],
)
def test_the_declared_encoding_wins(declared, codec, pattern):
    data = f"{declared}\r\n{pattern}\r\n".encode(codec)
    assert read_patterns(data, "x.dic", encoding="windows-1252").patterns == (pattern,)


@pytest.mark.parametrize(
    "lines",
    [
        "a3b\na1b\n2bb",  # The later line replaces the earlier.
        "a21b\nb12b",
        "a1b b1a",  # What follows a space is ignored.
        "A1B\nb1b",
        f"b1b {'x' * 94}",
        "%a1b\n#a1b\n a1b\nb1b",
        "NEXTLEVEL\na1b\nNEXTLEVEL\nb1b",
        "LEFTHYPHENMIN 3\nRIGHTHYPHENMIN 1\na1\nb1",
        "NEXTLEVEL\nLEFTHYPHENMIN 4\na1\nb1",
    ],
)
def test_unusual_lines_are_parsed_as_by_libhyphen(lines, tmp_path):
    path = tmp_path / "odd.dic"
    path.write_text(f"UTF-8\n{lines}\n")
    file = read_patterns(path.read_bytes(), path.name)
    words = ["aabbaabb", "bbabab", "ababba"]
    package = PatternPackage(file.patterns, typesetting_minimums=(file.left or 2, file.right or 2))
    assert hyphenate_with_pyphen_pat(package, words, tmp_path) == run_libhyphen(path, words)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\ncat/S\ndog", "line 1: .*Hunspell"),
        ("a1b\n", "line 1: .*encoding"),
        ("", "line 1: .*encoding"),
    ],
)
def test_errors_state_the_cause(text, message):
    with pytest.raises(InputError, match=f"^x.dic, {message}"):
        parse_text(text)


def test_a_long_line_is_skipped():
    assert parse_text(f"UTF-8\na1b {'x' * 95}\nb1b").patterns == ("b1b",)


def test_bytes_that_do_not_fit_the_declared_encoding():
    with pytest.raises(InputError, match=r"line 3: .*UTF-8"):
        read_patterns(b"UTF-8\n% \xe9\n\xe91", "x.dic")


def test_an_export_round_trips():
    package = PatternPackage(("a1n", "banx1", "l'1a"), typesetting_minimums=(3, 1))
    file = read_patterns(export_package("dic", package)[1], "x.dic")
    assert (file.patterns, file.left, file.right, file.notes) == (package.patterns, 3, 1, ())


def test_the_user_is_told_where_libhyphen_would_skip_patterns():
    assert parse_text("UTF-8\na1n\nbanx1").notes == (UNPREPARED_NOTE,)
    assert parse_text("UTF-8\na1n\nba1n\nbanx1").notes == ()
    assert parse_text("UTF-8\nl'1a").notes == (APOSTROPHE_SPLIT_NOTE,)
    assert parse_text("UTF-8\na1n\nbanx1\nl'1a").notes == (UNPREPARED_NOTE, APOSTROPHE_IGNORED_NOTE)


def test_the_user_is_told_of_changes_that_libhyphen_garbles():
    file = parse_text("UTF-8\nc1k/k=k\na3dh4/e")
    assert file.rules.changes == ("c1k/k=k,1,2",)
    assert ["a3dh4/e" in file.notes[0], "c1k/k=k" in file.notes[1]] == [True, True]
