"""Patches of files with two levels or changes of spelling."""

import random

import pyphen
import pytest

from patterns.formats.editable_file import EditablePatternFile
from patterns.patching.patch import patch_file
from patterns.patching.words import HyphenatedWords
from tests.patterns.formats.dic_files import (
    GERMAN,
    HUNGARIAN,
    build_dic_hyphenator,
    hyphenate_with_libhyphen,
    load_frequent_words,
)
from wordlists.core.text.spelling import insert_breaks, strip_breaks
from wordlists.core.text.spelling_changes import apply_spelling_changes


def patch_with_corrections(data, corrections, protected_words=(), vocabulary=()):
    file = EditablePatternFile.read(data, "x.dic")
    return patch_file(
        file,
        HyphenatedWords.from_texts(corrections),
        HyphenatedWords.from_texts(protected_words),
        "\n".join(vocabulary),
        (2, 2),
    )


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (GERMAN, "hau-sen"),  # A joint is wrong.
        (GERMAN, "haus-tü-ren"),
        (GERMAN, "ha-us-tür"),  # It is too near a joint.
        (GERMAN, "zuc-ker"),
        (GERMAN, "rot--hau-sen"),
        (HUNGARIAN, "kis-szék"),
        (HUNGARIAN, "vas-szeg"),
        (HUNGARIAN, "menny-or-szág"),
    ],
)
def test_a_correction_holds_in_libhyphen(data, text, tmp_path):
    result = patch_with_corrections(data, [text])
    assert result.failed_words == []
    assert hyphenate_with_libhyphen(result.file.data, [strip_breaks(text)], tmp_path) == [
        text.replace("--", "-")
    ]
    assert set(data.splitlines()) <= set(result.file.data.splitlines())


def test_a_corrected_part_fixes_other_compounds_unless_they_are_protected(tmp_path):
    data = patch_with_corrections(GERMAN, ["haus-wa-gen"], protected_words=["mo-tor-wagen"]).file.data
    actual = hyphenate_with_libhyphen(data, ["hauswagen", "haushauswagen", "motorwagen"], tmp_path)
    assert actual == ["haus-wa-gen", "haus-haus-wa-gen", "mo-tor-wagen"]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["de", "hu"])
def test_corrections_of_libreoffices_files_hold_in_libhyphen(language, tmp_path):
    path, rng = pyphen.LANGUAGES[language], random.Random(1)
    data, words = path.read_bytes(), [word for word in load_frequent_words(path, 3000) if word.isalpha()]
    before = build_dic_hyphenator(data)
    plain_words = [word for word in words if len(word) > 6 and not before.readings([word])[0][1]]
    expected = {
        word: insert_breaks(word, set(before.breaks(word)) ^ {rng.randint(2, len(word) - 2)})
        for word in rng.sample(plain_words, 30)
    }
    protected_words = before.hyphenate("\n".join(word for word in words if word not in expected)).split()
    result = patch_with_corrections(data, list(expected.values()), protected_words)
    assert (result.failed_words, result.regressed_words) == ([], [])
    assert hyphenate_with_libhyphen(result.file.data, expected, tmp_path) == list(expected.values())
    engine_texts = apply_spelling_changes(
        result.new_hyphenator.hyphenate("\n".join(words), changes=True)
    ).split()
    assert hyphenate_with_libhyphen(result.file.data, words, tmp_path) == engine_texts
