from dataclasses import replace

import pytest

from hyphsite.errors import InputError
from patterns.formats.package import PatternPackage
from patterns.formats.reader import read_patterns
from patterns.formats.writer import export_package
from patterns.training.pattern_sets import export_set, import_patterns

PACKAGE = PatternPackage(
    ("1n", ".é2n", "l'1a"),
    ("ban-ana",),
    language="fr",
    language_name='"A" <b> --',
    typesetting_minimums=(1, 3),
)
# As in KOReader's own files, the encoding has a non-standard name, and a pattern has a stray space.
KOREADER_FILE = """<?xml version="1.0" encoding="utf8"?>
<!-- By the maintainers -->
<HyphenationDescription>
<pattern>1dä</pattern><pattern> ä2</pattern><pattern>r2as l2as</pattern>
</HyphenationDescription>""".encode()


def test_an_export_gives_the_same_breaks_when_it_is_read():
    name, data = export_package("pattern", PACKAGE)
    assert {"<pattern> é2n</pattern>", "<pattern>l’1a</pattern>"} <= set(data.decode().split("\n"))
    file, words = read_patterns(data, name), "banana\nbananas\nénanas\nl'anana"
    assert (file.language, file.left, file.right) == ("fr", 1, 3)
    assert file.build_hyphenator((1, 3)).hyphenate(words) == PACKAGE.build_hyphenator().hyphenate(words)


def test_an_exception_that_koreader_would_ignore_is_an_error():
    export_package("pattern", replace(PACKAGE, exceptions=("ab-" + "c" * 31,)))
    with pytest.raises(InputError, match="over 33 letters"):
        export_package("pattern", replace(PACKAGE, exceptions=("ab-" + "c" * 32,)))


def test_a_file_of_koreader_is_imported_into_a_project(project):
    pattern_set, notes = import_patterns(project, KOREADER_FILE, "Finnish.pattern")
    assert (pattern_set.patterns.split(), pattern_set.name) == ([".ä2", "1dä"], "Finnish.tex")
    assert "r2as l2as" in notes[0]
    assert b"By the maintainers" in export_set(pattern_set, "pattern")[1]
