"""FOP gives the engine's breaks with every exported file, and fails on those that the export rejects."""

import random
from itertools import product
from string import ascii_lowercase

import pytest

from hyphsite.errors import InputError
from patterns.engine.pattern_table import format_pattern_table, parse_pattern_table
from patterns.formats import fop as writer
from patterns.formats.fop_digits import minimise_levels, rewrite_unsafe_digits
from patterns.formats.package import PatternPackage
from patterns.formats.writer import export_package
from tests.patterns.formats.fop_runner import hyphenate_with_fop
from tests.patterns.formats.samples import (
    build_trained_sample,
    build_upstream_sample,
    compute_engine_breaks,
    find_differences,
)
from wordlists.core.text.spelling import insert_breaks, strip_breaks

SEVEN_LEVELS = "1b a2b a3bc aa4bc aa5bcd aaa6bcd"
CASES = [
    ("7ba a2b", "", "aa-baa"),
    (f"{SEVEN_LEVELS} aaaa7bcd", "", "xaaabcd aaaa-bcd xaaaa-bcd"),
    (f"{SEVEN_LEVELS} .aaa7bcd", "", "aaa-bcd xaaabcd aaaabcd aa-bcdx"),
    ("1n", "ban-ana canine", "ban-ana canine ba-na-nas"),
    ("1x", "ba-na-na ko-lo", "ba-na-na ko-lo"),
    ("1t 2tt", "", "cit-tà CIT-TÀ naï-ta"),
    ("'ar1b", "d'ab-ord", "l'ar-bre l’ar-bre d’ab-ord"),
    ("1स् म1त", "", "नम-स्ते"),
    ("ก๐1ข 1ค", "", "กกขข-คค"),
]


def make_trial(package, words):
    return export_package("xml", package)[1], package.typesetting_minimums, words


@pytest.mark.slow
def test_cases(tmp_path):
    trials = [
        make_trial(
            PatternPackage(tuple(patterns.split()), tuple(exceptions.split())), strip_breaks(expected).split()
        )
        for patterns, exceptions, expected in CASES
    ]
    actual = [
        " ".join(map(insert_breaks, case[2], breaks))
        for case, breaks in zip(trials, hyphenate_with_fop(trials, tmp_path), strict=True)
    ]
    assert actual == [expected for _, _, expected in CASES]


@pytest.mark.slow
def test_real_sets(tmp_path):
    sets = [build_upstream_sample(tag) for tag in ("fr", "nl", "af", "pl", "sk", "uk", "grc", "bn")]
    for package, words in (
        build_trained_sample("cs-ujc", "german", (2, 2)),
        build_trained_sample("uk-wiktionary", "correctopt", (2, 3)),
    ):
        sets.append((package, words[::8] + list(map(strip_breaks, package.exceptions))))
    for (package, words), actual in zip(
        sets, hyphenate_with_fop([make_trial(*sample) for sample in sets], tmp_path), strict=True
    ):
        assert find_differences(package, words, actual) == []


def generate_sample(count, seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices(ascii_lowercase, k=5)) for _ in range(count)})
    return PatternPackage(tuple(f"{word[:3]}1{word[3:]}" for word in words)), words[:: count // 100]


@pytest.mark.slow
def test_a_set_that_would_crash_fop_gets_fillers(tmp_path, monkeypatch):
    package, words = next(
        sample
        for sample in (generate_sample(4000, seed) for seed in range(30))
        if b"#" in export_package("xml", sample[0])[1]
    )
    assert (
        find_differences(package, words, hyphenate_with_fop([make_trial(package, words)], tmp_path)[0]) == []
    )
    monkeypatch.setattr(writer, "can_compact", lambda tree: True)
    with pytest.raises(AssertionError, match="out of bounds"):
        hyphenate_with_fop([make_trial(package, words)], tmp_path)


@pytest.mark.slow
def test_a_set_rejected_as_too_large_fails_in_fop(tmp_path, monkeypatch):
    fitting, overflowing = generate_sample(17_000, 1), generate_sample(18_000, 1)
    with pytest.raises(InputError, match="65,535 places"):
        export_package("xml", overflowing[0])
    assert find_differences(*fitting, hyphenate_with_fop([make_trial(*fitting)], tmp_path)[0]) == []
    monkeypatch.setattr(writer, "_validate_size", lambda table: None)
    with pytest.raises(AssertionError, match="out of bounds"):
        hyphenate_with_fop([make_trial(*overflowing)], tmp_path)


def test_letters_that_take_two_java_characters_are_refused():
    with pytest.raises(InputError, match="letters beyond"):
        export_package("xml", PatternPackage(("1\U00010330",)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_lowered_and_moved_digits_give_the_same_breaks(seed):
    rng = random.Random(seed)
    patterns = [
        rng.choice([".", ""])
        + "".join(
            rng.choice(["", "", str(rng.randint(1, 9))]) + c for c in rng.choices("ab", k=rng.randint(1, 5))
        )
        + rng.choice([".", "", str(rng.randint(1, 9))])
        for _ in range(60)
    ]
    table = parse_pattern_table(patterns)
    lowered, safe = minimise_levels(table), rewrite_unsafe_digits(table, ["a", "b"], (1, 1))
    words = ["".join(word) for length in range(2, 10) for word in product("ab", repeat=length)]
    before, *after = (
        compute_engine_breaks(
            PatternPackage(format_pattern_table(variant), typesetting_minimums=(1, 1)), words
        )
        for variant in (table, lowered, safe)
    )
    assert after == [before, before]
    assert max(max(digits[::2]) for digits in safe.values()) <= 6
