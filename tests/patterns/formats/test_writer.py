import io
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from patterns.formats import plain, tex
from patterns.formats.package import PatternPackage
from patterns.formats.reader import read_patterns
from patterns.formats.writer import FORMATS, export_package, find_export_errors

PACKAGE = PatternPackage(
    ("a1b", "a2b", "l'1a", "ß1ı", "1i"),
    ("ban-ana", "present", "L’ar-bre"),
    language="tr_tr",
    language_name="Turkish",
    version="1.0",
    copyright="2027 maintainer",
    authors=("maintainer <m@example.org>", "linguist"),
    licence="MIT",
    generation_minimums=(1, 1),
    typesetting_minimums=(2, 3),
    provenance_lines=("Profile: correctopt",),
)
PATTERNS = ["a2b", "1i", "l'1a", "l’1a", "ß1ı"]
EXCEPTIONS = ["ban-ana", "l'ar-bre", "l’ar-bre", "present"]
NINE_LEVELS = ("1x", "2y", "3z", "4w", "5v", "6u", "7t", "8s", "9n")


def export_and_unzip(format, package):
    with zipfile.ZipFile(io.BytesIO(export_package(format, package)[1])) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def parse_tex_header(package):
    """Return the `.tex` header of `package`, parsed as hyph-utf8's validator parses it."""
    text = export_package("tex", package)[1].decode()
    head = re.split(r".*(?:\\patterns|={42})", text)[0]
    return yaml.safe_load(re.sub("(?m)^% ", "", head).replace("%", ""))


def test_file_names():
    names = [export_package(format, PACKAGE)[0] for format in FORMATS]
    assert names == [
        "hyph-tr-tr.tex",
        "hyph_tr_TR.oxt",
        "hyph_tr_TR.dic",
        "hyph-tr-tr.zip",
        "tr_TR.xml",
        "hyph-tr-tr.pattern",
        "hyph-tr-tr.pat",
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_a_language_that_is_no_tag_is_refused(format):
    with pytest.raises(InputError, match="not a language tag"):
        export_package(format, replace(PACKAGE, language='../"cs\n'))


@pytest.mark.parametrize("format", FORMATS)
def test_the_bytes_depend_on_neither_order_nor_clock(format, monkeypatch):
    before = export_package(format, PACKAGE)
    monkeypatch.setattr("time.time", lambda: 2e9)
    reversed_package = replace(PACKAGE, patterns=PACKAGE.patterns[::-1], exceptions=PACKAGE.exceptions[::-1])
    assert export_package(format, reversed_package) == before


def test_only_the_higher_of_two_patterns_is_exported():
    assert export_package("pat", PatternPackage(("a1b", "a2b")))[1] == b"a2b\n"


def test_tex_header():
    header = parse_tex_header(replace(PACKAGE, title='Test: 100% "new"', language="no"))
    assert header.pop("notice")
    assert header == {
        "title": 'Test: 100% "new"',
        "copyright": "2027 maintainer",
        "authors": [
            {"name": "maintainer", "contact": "m@example.org"},
            {"name": "linguist", "contact": "not stated"},
        ],
        "language": {"name": "Turkish", "tag": "no"},
        "version": "1.0",
        "licence": {"name": "MIT"},
        "hyphenmins": {"generation": {"left": 1, "right": 1}, "typesetting": {"left": 2, "right": 3}},
    }


def test_a_tex_file_round_trips_its_package():
    file = read_patterns(export_package("tex", PACKAGE)[1], "x.tex")
    assert (file.authors, file.licence, file.comments) == (PACKAGE.authors, "MIT", "Profile: correctopt")
    assert (file.language, file.generation_minimums, file.left, file.right) == ("tr-TR", (1, 1), 2, 3)
    assert file.exceptions == ("ban-ana", "l'ar-bre", "present")


@pytest.mark.slow
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1))
@example("=" * 50 + " \\patterns{ --> ]]> <a> &x; {title} --- \x00\ufffe\u2028 -" + " % long" * 40)
def test_users_text_stays_text(text):
    package = replace(
        PACKAGE, title=text, version=text, authors=(text,), licence=text, provenance_lines=(text,)
    )
    assert parse_tex_header(package)["title"] == text
    for format in ("tex", "dic"):
        assert read_patterns(export_package(format, package)[1], f"x.{format}").patterns == (
            read_patterns(export_package(format, PACKAGE)[1], f"x.{format}").patterns
        )
    assert len(ElementTree.fromstring(export_package("xml", package)[1])) == 5
    assert len(ElementTree.fromstring(export_and_unzip("oxt", package)["description.xml"])) == 4


def test_plain_files():
    files = {name.removeprefix("hyph-tr-tr"): text for name, text in export_and_unzip("zip", PACKAGE).items()}
    assert files[".pat.txt"].splitlines() == PATTERNS
    assert files[".hyp.txt"].splitlines() == EXCEPTIONS
    assert {"aA", "iİ", "ıI", "ßẞ", "''", "’’", "pP"} < set(files[".chr.txt"].splitlines())
    assert "Licence: MIT" in files[".lic.txt"]


@pytest.mark.parametrize("word", ["λόγος", "πρωτεΐνη", "ᾠδῇ", "որևէ", "kısa", "ไทย"])
def test_the_letters_are_listed_as_androids_builder_reads_them_back(word):
    """It rebuilds each line from one character that is not a capital and one that is not small."""
    lines = export_and_unzip("zip", PatternPackage((f"{word}1",)))["hyph-und.chr.txt"].splitlines()
    assert set(word) <= {line[0] for line in lines}
    assert len(set("".join(lines))) == sum(len(set(line)) for line in lines) - 2 * ("ևԵՒ" in lines)
    for line in set(lines) - {"ևԵՒ"}:
        small, capital = ([c for c in set(line) if not test(c)] for test in (str.isupper, str.islower))
        assert [*small, *capital] == list(line)


def test_the_plain_files_hold_nothing_that_androids_builder_cannot_store():
    files = export_and_unzip("zip", PatternPackage(("1n", ".ba2nana.", "a๐1b"), ("ban-ana", "a", "ab๐-ab")))
    assert (files["hyph-und.pat.txt"], files["hyph-und.hyp.txt"]) == ("1n\n", "ban-ana\n")


def test_a_large_set_lists_only_its_own_letters(monkeypatch):
    assert "àÀ" in export_and_unzip("zip", PatternPackage(("a1b",)))["hyph-und.chr.txt"]
    monkeypatch.setattr(plain, "HYB_BITS", 12)
    assert export_and_unzip("zip", PatternPackage(("a1b",)))["hyph-und.chr.txt"] == "aA\nbB\n"


def test_fop_xml():
    root = ElementTree.fromstring(export_package("xml", PACKAGE)[1])
    assert root.tag == "hyphenation-info"
    assert root.find("hyphen-min").attrib == {"before": "2", "after": "3"}
    assert set(PATTERNS) < set(root.findtext("patterns").split())
    assert root.findtext("exceptions").split() == ["present"]  # The others break at the right minimum.
    assert {"aA", "iİ", "'"} < set(root.findtext("classes").split())


@pytest.mark.parametrize(("tag", "locales"), [("hsb", "hsb hsb-DE"), ("en-GB", "en-GB"), ("tlh", "tlh")])
def test_the_extension_registers_its_dictionary(tag, locales):
    package = replace(PACKAGE, language=tag)
    files = export_and_unzip("oxt", package)
    name, dic = export_package("dic", package)
    values = [value.text for value in ElementTree.fromstring(files["dictionaries.xcu"]).iter("value")]
    assert values == [f"%origin%/{name}", "DICT_HYPH", locales]
    assert files[name] == dic.decode()
    assert "dictionaries.xcu" in ElementTree.fromstring(files["META-INF/manifest.xml"])[0].attrib.values()


@pytest.mark.parametrize(
    ("format", "package", "message"),
    [
        ("oxt", PatternPackage(("a1b",)), "needs a language tag"),
        ("doc", PACKAGE, "not a format"),
        ("tex", PatternPackage((), ("a}\\bye",)), "not a word"),
        ("pat", PatternPackage(NINE_LEVELS, ("ban-ana",)), "ban-ana.*nine levels"),
        ("dic", PatternPackage(NINE_LEVELS, ("ban-ana",)), "ban-ana.*nine levels"),
    ],
)
def test_invalid_packages_are_rejected(format, package, message):
    with pytest.raises(InputError, match=message):
        export_package(format, package)


def test_nine_levels_are_accepted_if_no_nine_contradicts_an_exception():
    assert find_export_errors(PatternPackage(NINE_LEVELS, ("ba-nal", "bas-sa"), language="cs")) == {}


def test_problems_name_each_limit(monkeypatch):
    monkeypatch.setattr(tex, "MAX_TRIE_NODES", 60)
    for_tex, for_libhyphen, for_koreader = find_export_errors(
        PatternPackage(("1" + "a" * 64,), ("жж-" + "ж" * 62,), language="cs")
    )
    assert re.search("60 trie nodes.* has 64.*the pattern .*the exception .*63 letters", for_tex)
    assert "98 bytes" in for_libhyphen
    assert "over 35 characters" in for_koreader
