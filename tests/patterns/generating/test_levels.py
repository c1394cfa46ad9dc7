"""Two levels and the preferred breaks, in their target programs."""

import random
from dataclasses import replace

import numpy as np
import pytest

from patterns.engine.recipe import PROFILES, Recipe
from patterns.formats.writer import export_package
from patterns.generating.derived_sets import DerivedPatterns, KindExamples, build_derived_sets
from patterns.generating.levels import extract_joint_patterns
from patterns.generating.marked_words import is_joint
from patterns.generating.standalone import generate_sets
from tests.patterns.formats.programs import (
    hyphenate_with_libhyphen_export,
    hyphenate_with_libreoffice,
    hyphenate_with_luatex,
    hyphenate_with_pyphen_dic,
    run_libhyphen_with_changes,
    save_export,
)
from tests.patterns.generating.word_lists import (
    build_marked_words,
    extract_spellings,
    generate_compounds,
    parse_expected_breaks,
)
from wordlists.core.text.breaks import parse_marked_text, to_plain_text
from wordlists.core.text.spelling import parse_breaks, strip_breaks

RECIPE = Recipe(PROFILES["correctopt"])
TEXTS = generate_compounds(2400)
TRAINING_TEXTS, TEST_TEXTS = TEXTS[:2000], TEXTS[2000:]


@pytest.fixture(scope="module")
def generated():
    return generate_sets(build_marked_words(TRAINING_TEXTS), RECIPE, (2, 2), "de")


@pytest.fixture
def package(generated):
    return generated.derived_sets.select_package("dic", generated.package)


def count_errors(actual, texts):
    return sum(
        len(set(breaks) ^ set(parse_expected_breaks(text)[0]))
        for breaks, text in zip(actual, texts, strict=True)
    )


@pytest.mark.slow
def test_two_levels_break_unseen_compounds_better_in_libhyphen(generated, package, tmp_path):
    assert generated.trial.favours_two
    words = extract_spellings(TEST_TEXTS)
    one_level_breaks, two_level_breaks = (
        hyphenate_with_libhyphen_export(variant, words, tmp_path) for variant in (generated.package, package)
    )
    assert count_errors(two_level_breaks, TEST_TEXTS) < count_errors(one_level_breaks, TEST_TEXTS)
    assert two_level_breaks != one_level_breaks


@pytest.mark.slow
def test_libhyphen_gives_the_engines_breaks(generated, package, tmp_path):
    words = extract_spellings(TEST_TEXTS)
    words += [f"{a}-{b}" for a, b in zip(words[:50], words[50:], strict=False)] + [
        f"d'{w}" for w in words[:50]
    ]
    engine_results = zip(words, generated.libhyphen.readings(words), strict=True)
    actual = run_libhyphen_with_changes(save_export("dic", package, tmp_path), words)
    assert actual == [
        (breaks, [change.apply_to(word) for change in changes]) for word, (breaks, changes) in engine_results
    ]
    assert any(changes for _breaks, changes in actual)


def test_pyphen_is_no_worse_for_the_first_level(generated, package, tmp_path):
    texts = [text for text in TEST_TEXTS if "ck" not in text]
    one_level_breaks, two_level_breaks = (
        hyphenate_with_pyphen_dic(variant, extract_spellings(texts), tmp_path)
        for variant in (generated.package, package)
    )
    assert count_errors(two_level_breaks, texts) <= 1.1 * count_errors(one_level_breaks, texts)


@pytest.mark.slow
def test_libreoffice_splits_compounds_and_changes_the_spelling(generated, package, tmp_path):
    words = extract_spellings(TEST_TEXTS)
    actual = hyphenate_with_libreoffice([package], {"de-DE": words}, tmp_path, respelt=True)["de-DE"]
    engine_results = zip(words, generated.libhyphen.readings(words), strict=True)
    assert actual == [
        sorted(
            [[word[:gap], word[gap:]] for gap in breaks] + [list(change.apply_to(word)) for change in changes]
        )
        for word, (breaks, changes) in engine_results
    ]


@pytest.mark.slow
def test_luatex_makes_only_the_preferred_breaks(generated, tmp_path):
    words = extract_spellings(TEST_TEXTS)
    actual = hyphenate_with_luatex(
        generated.derived_sets.build_preferred_package(generated.package), words, tmp_path
    )
    assert actual == [generated.better.breaks(word) for word in words]
    actual_breaks = {(word, gap) for word, gaps in zip(words, actual, strict=True) for gap in gaps}
    joints = {
        (word, break_.gap)
        for word, breaks in map(parse_marked_text, TEST_TEXTS)
        for break_ in breaks
        if is_joint(break_)
    }
    assert len(actual_breaks & joints) > 0.9 * max(len(actual_breaks), len(joints))


def test_the_preferred_breaks_are_exported_in_every_format_under_their_own_name(generated):
    preferred_package = generated.derived_sets.build_preferred_package(generated.package)
    for format in "tex", "zip", "pat", "xml", "dic":
        assert "better" in export_package(format, preferred_package)[0]


@pytest.mark.slow
def test_joints_that_mislead_leave_one_level():
    rng = random.Random(0)
    texts = [
        "".join("=" if sign == "-" and rng.random() < 0.3 else sign for sign in to_plain_text(text))
        for text in TRAINING_TEXTS[:1000]
    ]
    generated = generate_sets(build_marked_words(texts), RECIPE, (2, 2))
    assert not generated.trial.favours_two
    assert generated.derived_sets.libhyphen_set is None


def test_too_few_joints_give_no_derived_set():
    generated = generate_sets(
        build_marked_words(["haus=tür", "an<bey", *map(to_plain_text, TRAINING_TEXTS[:200])]), RECIPE, (2, 2)
    )
    assert not any(generated.derived_sets)


def test_a_list_without_joints_does_not_count_against_them():
    words = replace(
        build_marked_words(["haus=tür", "ha-se", "haus-tor", "ho-se"]), list_ids=np.array([7, 7, 9, 9])
    )
    assert words.filter_breaks(is_joint).weights.tolist() == [1, 1, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("minimums", [(2, 2), (1, 2), (2, 3)])
def test_required_words_hold_against_both_levels(generated, minimums, tmp_path):
    """Their breaks are at random, and their changes are gone or new."""
    rng, (left, right) = random.Random(1), minimums

    def add_random_breaks(word):
        signs = [rng.choice(["", "", "-"]) * (left <= gap <= len(word) - right) for gap in range(len(word))]
        return "".join(sign + letter for sign, letter in zip(signs, word, strict=True))

    texts = [add_random_breaks(word) for word in extract_spellings(TEXTS[1950:2050])]
    texts += [
        "--".join(map(add_random_breaks, extract_spellings(TEXTS[line : line + 2])))
        for line in range(0, 20, 2)
    ]
    texts += ["ba-li{ck/k-k}en", "to-ma{tt/tt=t}ale", "su-ru{ï/-i}-nes"]
    learnt_rules = DerivedPatterns(extract_joint_patterns(generated.libhyphen.rules))
    exceptions = [to_plain_text(text) for text in texts]
    derived_sets = build_derived_sets(
        learnt_rules,
        generated.training.patterns,
        exceptions,
        minimums,
        KindExamples(build_marked_words(TRAINING_TEXTS)),
        texts,
    )
    assert derived_sets.libhyphen_set.failed_words == []
    package = derived_sets.select_package("dic", replace(generated.package, typesetting_minimums=minimums))
    assert run_libhyphen_with_changes(
        save_export("dic", package, tmp_path), extract_spellings(texts)
    ) == list(map(parse_expected_breaks, texts))
    plain = [text for text in texts if "{" not in text and "--" not in text]
    assert hyphenate_with_pyphen_dic(package, list(map(strip_breaks, plain)), tmp_path) == list(
        map(parse_breaks, plain)
    )
