"""The effect of a patch on frequent unreviewed words, through the command `fix` and through a project."""

import io

import pytest
from django.core.management import call_command

from patterns.formats.editable_file import EditablePatternFile
from patterns.loop.rounds import run_round
from patterns.patching.patch import build_hyphenator
from patterns.training.base_file import set_base_file
from patterns.training.pattern_sets import import_patterns
from patterns.training.vocabulary import load_word_frequencies
from tests.external_resources import require_shared_file
from tests.factories import make_list, make_member, make_project, review_words
from tests.patterns.engine.opinion.synthetic_language import (
    REGULAR_PATTERNS,
    assign_frequencies,
    generate_regular_words,
)
from wordlists.core.text.spelling import strip_breaks

FREQUENCIES = assign_frequencies(generate_regular_words(600))


def format_frequencies(frequency_by_text):
    return "".join(f"{strip_breaks(text)}\t{count}\n" for text, count in frequency_by_text.items()).encode()


@pytest.fixture(params=["command", "project"])
def apply_correction(request, tmp_path):
    """Return a function that patches the TeX file `data`, and returns the result's `hyphenate`."""

    def run_fix(data, correction, vocabulary):
        paths = [tmp_path / name for name in ("patterns.tex", "corrections.wlh", "words.txt")]
        for path, content in zip(paths, (data, correction.encode(), vocabulary), strict=True):
            path.write_bytes(content)
        options = ["--vocabulary", paths[2]] if vocabulary else []
        call_command("fix", *paths[:2], "-o", paths[0], *options, stdout=io.StringIO(), stderr=io.StringIO())
        return build_hyphenator(EditablePatternFile.read(paths[0].read_bytes(), "x.tex"), (2, 2)).hyphenate

    def run_patch_round(data, correction, vocabulary):
        request.getfixturevalue("db")
        project = make_project("Patched", "xx")
        set_base_file(import_patterns(project, data, "patterns.tex")[0])
        make_list(project, vocabulary, file="words.txt")
        review_words(project, make_member(project), correction)
        return run_round(project).pattern_set.get_hyphenator().hyphenate

    return run_fix if request.param == "command" else run_patch_round


def build_tex_file(*extra_patterns):
    return f"\\patterns{{\n{' '.join([*REGULAR_PATTERNS, *extra_patterns])}\n}}\n".encode()


def test_a_correct_frequent_word_does_not_follow_an_irregular_one(apply_correction):
    vocabulary = format_frequencies(FREQUENCIES | {"katapelomi": 90_000})
    hyphenate = apply_correction(build_tex_file(), "ta-pel-o-ma", vocabulary)
    assert hyphenate("tapeloma katapelomi") == "ta-pel-o-ma ka-ta-pe-lo-mi"
    assert hyphenate(strip_breaks("\n".join(FREQUENCIES))).split() == list(FREQUENCIES)


def test_a_frequent_word_with_the_same_error_is_fixed(apply_correction):
    # The faulty pattern leaves a part without a vowel, as in `ta-s-pe-ro`.
    vocabulary = format_frequencies(FREQUENCIES | {"mulaspin": 90_000})
    hyphenate = apply_correction(build_tex_file("ta1spe", "la1spi"), "tas-pe-ro", vocabulary)
    assert hyphenate("taspero mulaspin") == "tas-pe-ro mu-las-pin"


CASES = {
    "ru": ("слэ-мер", "слэм слэ-ма по-э-ма"),
    "it": ("post-o-pe-ra-to-rio", "po-sto"),
    "pt": ("sub-li-nhar", "sub-li-nhou wall-pa-per"),
}


def assert_case_holds(apply_correction, language, vocabulary):
    data = require_shared_file(f"data/hyph-utf8/hyph-{language}.tex").read_bytes()
    hyphenate, expected = apply_correction(data, CASES[language][0], vocabulary), " ".join(CASES[language])
    assert hyphenate(strip_breaks(expected)) == expected


@pytest.mark.parametrize("language", ["it", "pt"])
def test_published_patterns_without_a_vocabulary(apply_correction, language):
    assert_case_holds(apply_correction, language, b"")


@pytest.mark.parametrize("language", CASES)
@pytest.mark.parametrize("suffix", ["", "\t500"], ids=["bare", "frequencies"])
def test_published_patterns_with_a_tiny_vocabulary(apply_correction, language, suffix):
    lines = (f"{strip_breaks(text)}{suffix}\n" for text in CASES[language][1].split())
    assert_case_holds(apply_correction, language, "".join(lines).encode())


@pytest.mark.slow
@pytest.mark.parametrize("language", CASES)
def test_published_patterns_with_the_common_words(apply_correction, language):
    pytest.importorskip("wordfreq")
    frequencies = dict.fromkeys(strip_breaks(CASES[language][1]).split(), 1)
    frequencies |= {word: round(share * 1e9) for word, share in load_word_frequencies(language, 20_000)[1]}
    assert_case_holds(apply_correction, language, format_frequencies(frequencies))
