import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from patterns.formats.package import PatternPackage
from patterns.formats.reader import EMPTY_FILE_NOTE, MAX_BYTES, read_patterns
from patterns.formats.tex import INVALID_HEADER_NOTE
from patterns.formats.writer import export_package, find_export_errors
from tests.external_resources import require_shared_file
from tests.patterns.formats.programs import run_tex


def parse_text(text, name="x.pat", **options):
    return read_patterns(text.encode(), name, **options)


@pytest.mark.parametrize(
    "data",
    [
        "a1b\n.č2a\n".encode(),
        ".č2a a1b".encode(),
        "\ufeff a1b \r\n\r\n\t.č2a\r\n\x1a".encode(),
        "a1b\r.č2a\r".encode("utf-16"),
        "% from 2020\n# level 2\nMy patterns\nA1B % why\n.Č2a # why\n".encode(),
        unicodedata.normalize("NFD", "a1b\n.č2a").encode(),
        "0a1b0\n.c2\u030c2a\n8-8".encode(),
        "\\patterns{a1b .č2a}".encode(),
        "UTF-8\na1b\n.č2a\n".encode(),
    ],
)
def test_common_file_variants_are_parsed(data):
    assert read_patterns(data, "x.pat.txt").patterns == (".č2a", "a1b")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.pat", "1\u09df"),
        ("x.pat", "\u03ac2 \u1f711"),
        ("x.tex", "\\patterns{и\u03061 й2}"),
        ("x.dic", "UTF-8\nи\u03061\nй2"),
    ],
)
def test_forms_outside_nfc_stay_as_their_author_wrote_them(name, text):
    file = parse_text(text, name)
    written = re.findall(r"[^\x00-\x7f]+[12]|1\u09df", text)
    assert list(file.patterns) == written
    assert "not in NFC: 1," in file.notes[0]
    assert set(written) <= set(export_package("pat", PatternPackage(file.patterns))[1].decode().split())


def test_an_exception_outside_nfc_stays_beside_composed_patterns():
    assert parse_text("\\patterns{й1}\\hyphenation{раи\u0306-он}", "x.tex").exceptions == ("раи\u0306-он",)


def test_a_file_that_was_saved_with_separate_accents_is_composed_with_a_note():
    file = parse_text(unicodedata.normalize("NFD", "\\patterns{č1}\\hyphenation{ko-čár}"), "x.tex")
    assert (file.patterns, file.exceptions) == (("č1",), ("ko-čár",))
    assert "joined to their letters: 2" in file.notes[0]


def test_encoding_and_language():
    assert read_patterns("č1".encode("cp1250"), "x.pat", encoding="windows-1250").patterns == ("č1",)
    assert parse_text("I1R İ1z", language="tr").patterns == ("i1z", "ı1r")
    with pytest.raises(InputError, match=r"x\.pat: line 2 .*encoding"):
        read_patterns("a1\nč1".encode("cp1250"), "x.pat")


def test_patterns_with_the_same_letters_are_merged_gap_by_gap():
    assert parse_text("a1b a2b").patterns == ("a2b",)
    assert parse_text("3a1b a2b l’1a 2l'a").patterns == ("3a2b", "2l'1a")


def test_patterns_that_cannot_match_are_reported():
    file = parse_text("a1b 8-8 2᾿2")
    assert file.patterns == ("a1b",)
    assert "not used: 2" in file.notes[0]


def test_an_empty_file_has_no_patterns():
    assert parse_text("% nothing yet\n").patterns == ()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.pat", "a1b\na12b", "line 2: .*one digit"),
        ("x.pat", "a1b\n\n7", "line 3: .*no letter"),
        ("x.pat", "a1.b", "line 1: .*dot"),
        ("x.pat", "a1b,c1d", "line 1: .*“,”"),
        ("x.pat", "a1\u00adb", "line 1: .*SOFT HYPHEN"),
        ("x.pat", "Patterns v2\na1b", "line 1: .*comment"),
        ("x.pat", "ba-na-na\nap-ple", "line 1: .*word list"),
        ("x.pat", "a1" * 400, "line 1: .*over 600"),
        ("x.tex", "\\patterns{\na1b\n", "line 1: .*never closed"),
        ("x.tex", "\\patterns a1b", "line 1: .*followed by"),
        ("x.tex", "\\patterns{\n\\ae1b}", "line 2: .*macros"),
        ("x.tex", "\\patterns{\n^^e41b}", "line 2: .*macros"),
        ("x.tex", "%\n\\input hyph-cs", "line 2: .*hyph-cs.tex.*beside"),
        ("x.tex", "%\n\\def\\x{a1b}", "line 2: .*needs TeX"),
        ("x.tex", "\\hyphenation{\n\nab3c}", "line 3: .*not a word"),
        ("x.tex", "% \\patterns{a1b}", "no \\\\patterns"),
        ("x.oxt", "PK", "files only"),
    ],
)
def test_errors_name_the_file_and_line(name, text, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        parse_text(text, name)


def test_the_limit_of_size():
    with pytest.raises(InputError, match="20 MB"):
        read_patterns(b"\n" * (MAX_BYTES + 1), "x.pat")


@pytest.mark.parametrize(
    ("name", "empty_text", "filled_text"),
    [
        ("x.pat", "% nothing\n", "a1b"),
        ("x.tex", "\\patterns{}", "\\patterns{}\\hyphenation{ta-ble}"),
        ("x.dic", "UTF-8\n", "UTF-8\nc1k/k=k,1,2\n"),
        ("x.dic", "UTF-8\nNEXTLEVEL\n", "UTF-8\na1b\nNEXTLEVEL\n"),
    ],
)
def test_a_file_that_breaks_nothing_says_so(name, empty_text, filled_text):
    assert EMPTY_FILE_NOTE in parse_text(empty_text, name).notes
    assert EMPTY_FILE_NOTE not in parse_text(filled_text, name).notes


def test_tex_blocks():
    file = parse_text(
        "% Made in 1990: {\n\\message{loading 2}\n\\patterns % first\n{ a1b % }\n c1d}\\patterns{e1f}\n"
        "\\hyphenation{Ta-ble present l’ar-bre tab-le}\n\\endinput\n\\patterns{x1y}",
        "X.TEX",
    )
    assert file.patterns == ("a1b", "c1d", "e1f")
    assert file.exceptions == ("l'ar-bre", "present", "tab-le")
    assert (file.left, file.comments) == (None, "Made in 1990: {")


@pytest.mark.parametrize(
    "settings",
    [
        "\\lefthyphenmin=1 \\righthyphenmin=3",
        "\\lefthyphenmin1\\righthyphenmin = 12",
        "\\lefthyphenmin=\n  3% why\n\\lefthyphenmin=4",
        "% \\lefthyphenmin=1\n\\iffalse\\righthyphenmin=3 \\fi",
        "\\ifnum\\lefthyphenmin=5 \\fi\\righthyphenmin=1",
        "\\input other \\righthyphenmin=4",
    ],
)
def test_the_minimums_are_those_that_tex_has_after_reading_the_file(settings, tmp_path):
    text, other = f"{settings}\n\\patterns{{a1b}}\n", "\\lefthyphenmin=3 \\righthyphenmin=3 \\patterns{c1d}\n"
    (tmp_path / "other.tex").write_text(other)
    show = "\\message{(mins \\the\\lefthyphenmin,\\the\\righthyphenmin)}\\end"
    log = run_tex("tex", f"\\lefthyphenmin=2 \\righthyphenmin=2\n{text}{show}", tmp_path)
    left, right = parse_text(text, "x.tex", load_included=lambda name: other.encode()).resolve_minimums()
    assert f"(mins {left},{right})" in log


def test_a_hyph_utf8_header():
    file = parse_text(
        "% title: Norsk\n% authors:\n%   - name: maintainer\n%     contact: m (at) example.org\n"
        "% language:\n%     name: Norwegian\n%     tag: no\n"
        "% licence:\n%     - name: LPPL\n%       version: 1.3\n%       or_later: true\n%     - name: MIT\n"
        "% hyphenmins:\n%     generation:\n%         left: 1\n%         right: 2\n"
        f"%     typesetting:\n%         left: 2\n%         right: 3\n% {'=' * 42}\n% More: : text\n"
        "\\patterns{a1b}",
        "hyph-no.tex",
    )
    assert (file.language, file.generation_minimums, file.left, file.right) == ("no", (1, 2), 2, 3)
    assert file.authors == ("maintainer <m (at) example.org>",)
    assert (file.licence, file.comments) == ("LPPL 1.3 or later\nor\nMIT", "More: : text")


def test_a_damaged_header_is_reported_and_kept_as_comments():
    file = parse_text("% title: A: B\n% hyphenmins:\n\\patterns{a1b}", "x.tex")
    assert (file.patterns, file.notes) == (("a1b",), (INVALID_HEADER_NOTE,))
    assert "A: B" in file.comments


def test_a_real_list_of_exceptions():
    file = read_patterns(require_shared_file("data/en-ushyphex.tex").read_bytes(), "ushyphex.tex")
    assert len(file.exceptions) > 1400
    assert "acad-e-my" in file.exceptions
    assert "TeX Users Group" in file.comments


FRAGMENTS = [
    *"ab1290.-'’%#/=,{}[]&*!:\\\"^ \t\r\nİΣé\u0301\u0e50\u00b2\ufeff\u2028\x00",
    *[
        "\\patterns{",
        "\\hyphenation{",
        "NEXTLEVEL\n",
        "LEFTHYPHENMIN ",
        "NOHYPHEN ",
        "a1b\n",
        "\\U",
        "\\ud800",
    ],
    *["% title: ", "\n% licence: ", "\n% language: {tag: ", "\n% authors: "],
]


@pytest.mark.slow
@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    name=st.sampled_from(["x.pat", "x.tex", "x.dic"]),
    start=st.sampled_from([b"", b"UTF-8\n", b"ISO8859-7\n", b"% title: ", b"\\patterns{"]),
    body=st.binary(max_size=30)
    | st.lists(st.sampled_from(FRAGMENTS)).map(lambda parts: "".join(parts).encode()),
    end=st.sampled_from([b"", b"}", b"\n\\patterns{a1b}"]),
)
def test_any_file_is_refused_in_one_line_or_can_be_exported_and_read_again(name, start, body, end):
    try:
        file = read_patterns(start + body + end, name)
    except InputError as error:
        assert str(error).startswith(name)
        assert str(error).isprintable()
        return
    package = PatternPackage(
        file.patterns, file.exceptions, title=file.title, licence=file.licence, language="cs"
    )
    if not find_export_errors(package):
        filename, data = export_package("tex", package)
        assert len(read_patterns(data, filename).exceptions) == len(file.exceptions)


@pytest.mark.parametrize("data", [b"", b"% only a comment\n"])
def test_an_empty_pattern_file_is_read_with_a_note(data):
    file = read_patterns(data, "empty.pat")
    assert file.patterns == () and "no pattern" in file.notes[0]


@pytest.mark.parametrize(
    ("text", "expected_note"),
    [
        ("UTF-8\nc1d\n a1b\n  % a comment\n \n", "1, such as “ a1b” on line 3"),
        ("UTF-8\nA1B\nc1d\nE1F\n", "2, such as “A1B” on line 2"),
        ("ISO8859-2\nc1d\n1ná\n", "1, such as “1nĂĄ” on line 3"),
    ],
)
def test_the_lines_of_a_dic_that_have_no_effect_are_named(text, expected_note):
    file = read_patterns(text.encode(), "hyph.dic")
    assert file.patterns == ("c1d",) and expected_note in file.notes[0]


@pytest.mark.parametrize("pattern", ["2n/", "a1+b", "c1k/k=k,1,2"])
def test_a_pattern_with_a_sign_is_dropped_with_a_note(pattern):
    file = parse_text(f"\\patterns{{1ba 1na {pattern}}}", "x.tex")
    assert file.patterns == ("1ba", "1na")
    assert file.notes == (f"Patterns that no word can match are not used: 1, such as “{pattern}”.",)


def test_a_sign_in_many_patterns_is_an_error():
    with pytest.raises(InputError, match=r'line 51: .*“"”'):
        parse_text("a1b\n" * 50 + '"a1b\n' * 11)
