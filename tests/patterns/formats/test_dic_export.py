"""Exports of files with two levels or changes of spelling."""

import io
import zipfile
from dataclasses import replace

import pyphen
import pytest

from hyphsite.errors import InputError
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.package import PatternPackage
from patterns.formats.writer import export_package, find_export_errors
from tests.patterns.formats.dic_files import (
    GERMAN,
    HUNGARIAN,
    build_dic_hyphenator,
    generate_dic_file,
    hyphenate_with_libhyphen,
    load_frequent_words,
)


def build_package(data):
    file = EditablePatternFile.read(data, "x.dic").contents
    return PatternPackage(
        file.patterns, language="de", typesetting_minimums=(file.left or 2, file.right or 2), rules=file.rules
    )


@pytest.mark.parametrize("seed", range(12))
def test_an_export_gives_the_same_breaks_in_libhyphen(seed, tmp_path):
    data, words = generate_dic_file(seed)
    exported = export_package("dic", replace(build_package(data), title="Příliš žluťoučký"))[1]
    assert hyphenate_with_libhyphen(exported, words, tmp_path) == hyphenate_with_libhyphen(
        data, words, tmp_path
    )


@pytest.mark.slow
@pytest.mark.parametrize("language", ["de", "ca", "sv", "en_US"])
def test_an_extension_gives_the_breaks_of_libreoffices_file(language, tmp_path):
    path = pyphen.LANGUAGES[language]
    data, words = path.read_bytes(), load_frequent_words(path, 3000)
    exported = zipfile.ZipFile(io.BytesIO(export_package("oxt", build_package(data))[1])).read("hyph_de.dic")
    assert hyphenate_with_libhyphen(exported, words, tmp_path) == hyphenate_with_libhyphen(
        data, words, tmp_path
    )


def test_other_formats_reject_two_levels_and_omit_changes():
    ((reason, formats),) = find_export_errors(build_package(GERMAN)).items()
    assert "splits compounds" in reason
    assert formats == ["tex", "zip", "xml", "pattern", "pat"]
    assert (
        build_dic_hyphenator(export_package("tex", build_package(HUNGARIAN))[1], "x.tex").hyphenate(
            "asszonyok"
        )
        == "asszo-nyok"
    )


def test_exceptions_are_not_silently_dropped():
    with pytest.raises(InputError, match="fix"):
        export_package("dic", replace(build_package(HUNGARIAN), exceptions=("ka-l-ap",)))
