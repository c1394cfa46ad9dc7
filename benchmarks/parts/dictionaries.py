"""LibreOffice's pattern files on wordfreq's words, compared with libhyphen."""

import tempfile
from pathlib import Path

from benchmarks.measurement import Row, report_identity, report_speedup, time_call
from benchmarks.parts.hyphenate import time_libhyphen
from patterns.formats.libhyphen import UNPREPARED_NOTE, read_dic
from patterns.formats.package import PatternPackage
from patterns.formats.writer import export_package
from tests.patterns.formats.dic_files import (
    build_dic_hyphenator,
    hyphenate_with_libhyphen,
    list_libreoffice_files,
    load_frequent_words,
)
from wordlists.core.text.spelling_changes import apply_spelling_changes

WORD_COUNT = 100_000
TIMED_FILES = "hyph_de_DE.dic", "hyph_hu_HU.dic", "hyph_en_US.dic"


def iter_rows():
    with tempfile.TemporaryDirectory() as directory:
        for path in list_libreoffice_files():
            yield from compare_with_libhyphen(path, Path(directory))


def compare_with_libhyphen(path, directory):
    data = path.read_bytes()
    file, dic_hyphenator = read_dic(data, path.name, ""), build_dic_hyphenator(data)
    if UNPREPARED_NOTE in file.notes or not (words := load_frequent_words(path, WORD_COUNT)):
        return
    expected = hyphenate_with_libhyphen(data, words, directory)
    actual = apply_spelling_changes(dic_hyphenator.hyphenate("\n".join(words), changes=True)).split()
    difference_count = sum(
        text != expected_text for text, expected_text in zip(actual, expected, strict=True)
    )
    yield Row(f"{path.name}, {len(words):,} words", f"{difference_count:,} differ", not difference_count)
    package = PatternPackage(
        file.patterns, typesetting_minimums=(dic_hyphenator.left, dic_hyphenator.right), rules=file.rules
    )
    exported = export_package("dic", package)[1]
    yield report_identity(
        f"{path.name}, exported", hyphenate_with_libhyphen(exported, words, directory) == expected
    )
    if path.name in TIMED_FILES:
        text = "\n".join([*words, ""]) * 10
        reference_seconds, _text = time_libhyphen(data, text, file.rules.encoding)
        yield report_speedup(
            f"{path.name}, those words ten times",
            time_call(dic_hyphenator.hyphenate, text)[0],
            reference_seconds,
            "libhyphen",
        )
