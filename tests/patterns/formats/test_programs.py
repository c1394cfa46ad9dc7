"""Every export gives the engine's breaks in its target program."""

import random
import re
import unicodedata
from itertools import islice, product
from string import ascii_lowercase

import pytest

from hyphsite.errors import InputError
from patterns.engine.pattern_table import parse_pattern_table
from patterns.formats import tex
from patterns.formats.bundled import load_bundled_patterns
from patterns.formats.libhyphen import convert_to_tex
from patterns.formats.package import PatternPackage
from patterns.formats.writer import export_package, find_export_errors
from tests.external_resources import import_reference_tool
from tests.patterns.formats.programs import (
    PROGRAMS,
    build_tex_loader,
    hyphenate_with_knuth_tex,
    hyphenate_with_libhyphen_export,
    run_tex,
    save_export,
)
from tests.patterns.formats.samples import build_trained_sample, compute_engine_breaks, find_differences
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks

every_program = pytest.mark.parametrize("program", PROGRAMS)


def assert_engine_breaks(program, package, words, directory):
    assert find_differences(package, words, program(package, words, directory)) == []


@pytest.mark.slow
@every_program
@pytest.mark.parametrize(
    ("name", "profile", "minimums"),
    [("cs-ujc", "german", (2, 2)), ("uk-wiktionary", "correctopt", (2, 3)), ("th-orchid", "base", (1, 1))],
)
def test_trained_patterns_on_real_words(program, name, profile, minimums, tmp_path):
    assert_engine_breaks(program, *build_trained_sample(name, profile, minimums), tmp_path)


@pytest.mark.slow
@pytest.mark.smoke
def test_trained_patterns_in_knuths_tex(tmp_path):
    assert_engine_breaks(
        hyphenate_with_knuth_tex, *build_trained_sample("en-moby", "correctopt", (2, 3)), tmp_path
    )


def test_the_independent_libhyphen_driver_agrees(tmp_path):
    package, words = build_trained_sample("uk-wiktionary", "correctopt", (2, 3))
    actual = import_reference_tool("libhyphen_oracle").hyphenate(save_export("dic", package, tmp_path), words)
    assert [parse_breaks(text) for text in actual] == compute_engine_breaks(package, words)


@pytest.mark.slow
@every_program
@pytest.mark.parametrize("tag", ["en-US", "fr", "uk", "te"])
def test_existing_patterns_on_words_spliced_from_them(program, tag, tmp_path):
    file = load_bundled_patterns(tag)
    patterns = convert_to_tex(file.patterns, file.rules, tag)
    fragments = [letters.strip(".") for letters in parse_pattern_table(patterns)]
    rng = random.Random(2)
    spliced = (
        unicodedata.normalize("NFC", "".join(rng.choices(fragments, k=rng.randint(2, 7))))
        for _ in range(2000)
    )
    words = [word for word in dict.fromkeys(spliced) if 4 < len(word) < 25]
    assert len(words) > 500
    exceptions = tuple(f"{word[:2]}-{word[2:]}" for word in words[::40] if word[2].isalpha())
    words += [word.replace("'", "’") for word in words if "'" in word]
    assert_engine_breaks(program, PatternPackage(patterns, exceptions), words, tmp_path)


@every_program
@pytest.mark.parametrize(
    ("patterns", "exceptions", "expected"),
    [
        ("a1n banx1", "", "ba-na-na"),
        ("a1b a2b 1c", "", "aabb-cc"),
        ("1n", "ban-ana canine", "ban-ana canine ba-na-nas"),
        ("1n", "b-an-an-a", "ban-ana"),
        ("9n", "ban-ana canine", "ban-ana canine ba-na-nas"),
        ("9n .ban8ana.", "ban-ana", "ban-ana"),
        ("1x 2y 3z 4w 5v 6u 7t 8a 1n", "ban-ana", "ban-ana"),
        ("'ar1b", "", "l'ar-bre l’ar-bre"),
        ("1b", "l’ar-bo-re d'abo-rd", "l'ar-bo-re l’ar-bo-re d’abo-rd"),
        ("e1", "qe\u0331-qq", "the\u0331re-in"),
        ("e9 e1\u0331", "", "the\u0331re-in"),
        ("1स् म1त", "", "नम-स्ते"),
        ("\u200c1", "", "می\u200c-خواهم"),
    ],
)
def test_cases(program, patterns, exceptions, expected, tmp_path):
    package = PatternPackage(tuple(patterns.split()), tuple(exceptions.split()))
    words = strip_breaks(expected).split()
    assert " ".join(map(insert_breaks, words, program(package, words, tmp_path))) == expected
    assert " ".join(map(insert_breaks, words, compute_engine_breaks(package, words))) == expected


@every_program
def test_no_break_before_a_mark_of_the_alphabet(program, tmp_path):
    assert program(PatternPackage(("e1",), alphabet="\u0331"), ["the\u0331rein"], tmp_path) == [(6,)]


@pytest.mark.parametrize(("pattern", "word"), [("e1", "the\u0331re"), ("ก1", "กกิกา")])
def test_libhyphen_never_breaks_before_marks_absent_from_the_package(pattern, word, tmp_path):
    assert hyphenate_with_libhyphen_export(PatternPackage((pattern,)), [word], tmp_path) == [()]


def test_libhyphen_takes_the_sides_of_a_real_hyphen_as_words(tmp_path):
    package = PatternPackage(
        ("1l", "1d", "1o", ".ho2", "l2l", "2la", "ol3l"), ("oost--hol-land", "zu-id--west")
    )
    words = ["noord-holland", "oost-holland", "zuid-west", "a-lolol-ölölö", "ololo-olo"]
    assert hyphenate_with_libhyphen_export(package, words, tmp_path)[1:3] == [(8,), (2,)]
    assert_engine_breaks(hyphenate_with_libhyphen_export, package, words, tmp_path)


@every_program
def test_the_right_minimum_holds_in_a_word_of_two_letters(program, tmp_path):
    assert program(
        PatternPackage(("a1", "1b"), typesetting_minimums=(1, 2)), ["ab", "bb", "abb"], tmp_path
    ) == [(), (), (1,)]


def test_a_thai_digit_works_in_libhyphen_and_does_no_harm_in_pyphen(tmp_path):
    package = PatternPackage(("ก๐1ข", "1ค"))
    assert hyphenate_with_libhyphen_export(package, ["กก๐ขข"], tmp_path) == [(3,)]
    assert [program(package, ["กกขขคค"], tmp_path) for program in PROGRAMS[1:3]] == [[(4,)], [(4,)]]


def test_users_text_cannot_reach_tex_or_libhyphen(tmp_path):
    text = "x\n\\errmessage{run}\r1a\u2028^^M\\errmessage{run}\x00\x7f" + "é" * 48 + "1a" * 200
    package = PatternPackage(
        ("1n",), title=text, authors=(text,), licence=text, version=text, provenance_lines=(text,)
    )
    for program in PROGRAMS:
        assert program(package, ["banana"], tmp_path) == [(2, 4)]


def test_the_end_of_a_long_comment_is_no_pattern(tmp_path):
    record = tuple(filler * length + "1a" for filler in "xж " for length in range(40, 110))
    assert hyphenate_with_libhyphen_export(
        PatternPackage(("1n",), provenance_lines=record), ["banana"], tmp_path
    ) == [(2, 4)]


def generate_words_of_length(length, count):
    return ["".join(letters) for letters in islice(product(ascii_lowercase, repeat=length), count)]


def test_ops_are_counted_as_tex_counts_them(tmp_path):
    package = PatternPackage(
        (*(p for p in load_bundled_patterns("en-US").patterns if p.isascii() and "'" not in p), "1.q1q.1")
    )
    log = run_tex("tex", build_tex_loader(package, [], tmp_path) + r"\dump", tmp_path)
    match = re.search(r"has (\d+) ops out of (\d+)", log)
    assert (int(match[1]), int(match[2])) == (
        tex.count_ops(parse_pattern_table(package.patterns)),
        tex.MAX_OPS,
    )


def generate_patterns_with_ops(count):
    """Return `count` patterns with one trie op each. The shared ends of the chains add a few thousand ops."""
    digits = islice(product("123456789", repeat=5), count)
    pairs = zip(generate_words_of_length(5, count), digits, strict=True)
    return tuple("".join(map(str.__add__, word, reversed(row))) for word, row in pairs)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fitting", "overflowing", "limit", "message"),
    [
        (
            PatternPackage(generate_patterns_with_ops(31_000)),
            PatternPackage(generate_patterns_with_ops(31_300)),
            "MAX_OPS",
            "ops",
        ),
        (
            PatternPackage((), tuple(generate_words_of_length(4, tex.MAX_EXCEPTIONS))),
            PatternPackage((), tuple(generate_words_of_length(4, 2 * tex.MAX_EXCEPTIONS))),
            "MAX_EXCEPTIONS",
            "exceptions",
        ),
    ],
)
def test_a_set_rejected_as_too_large_overflows_tex(
    fitting, overflowing, limit, message, tmp_path, monkeypatch
):
    assert not any("tex" in names for names in find_export_errors(fitting).values())
    assert "\n!" not in run_tex("tex", build_tex_loader(fitting, [], tmp_path) + r"\dump", tmp_path)
    with pytest.raises(InputError, match=message):
        export_package("tex", overflowing)
    monkeypatch.setattr(tex, limit, 10**9)
    assert "capacity exceeded" in run_tex(
        "tex", build_tex_loader(overflowing, [], tmp_path) + r"\dump", tmp_path
    )


def test_the_longest_line_that_we_write_works_in_libhyphen(tmp_path):
    word = "a" * 95
    assert hyphenate_with_libhyphen_export(PatternPackage((), (f"aa-{word[2:]}",)), [word], tmp_path) == [
        (2,)
    ]
    with pytest.raises(InputError, match="98 bytes"):
        export_package("dic", PatternPackage((), (f"aaa-{word[2:]}",)))
