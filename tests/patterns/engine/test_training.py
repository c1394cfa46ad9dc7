import multiprocessing
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from hyphsite import threads
from hyphsite.errors import InputError
from patterns.engine import index, kernels
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES, build_profile
from patterns.engine.score import Score
from patterns.engine.train import train
from tests.patterns.engine.word_lists import (
    assert_same_as_patgen,
    generate_words,
    join_lines,
    load_real_words,
)

CORRECTOPT = PROFILES["correctopt"]


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
def test_every_profile_gives_patgens_result(profile):
    assert_same_as_patgen(load_real_words("cs-ujc", 1500), PROFILES[profile])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count", "profile", "left", "right"),
    [
        ("uk-wiktionary", None, "correctopt", 2, 2),
        ("la-liturgical", None, "wortliste", 1, 1),
        ("en-moby", 4000, "liang", 2, 3),
        ("is-arnastofnun", 3000, "base", 1, 2),
        ("th-orchid", 1500, "correctopt", 2, 3),
    ],
)
def test_real_lists_give_patgens_result(name, count, profile, left, right):
    assert_same_as_patgen(load_real_words(name, count), PROFILES[profile], left, right)


def generate_profile(rng, level_count):
    rows = []
    for _ in range(level_count):
        min_length = rng.randint(1, 5)
        max_length = rng.choice([min_length, min_length + 2, 15])
        rows.append([min_length, max_length, *(rng.choice([1, 1, 2, 3, 7]) for _ in range(3))])
    return build_profile(rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_weights_minimums_bases_and_random_profiles_give_patgens_result(seed):
    rng = random.Random(seed)
    base = ()
    if seed % 2:
        other = encode(join_lines(generate_words(seed + 100, 60, "abcxé")))
        base = train(other, CORRECTOPT[: rng.randint(1, 4)], 1, 1).patterns
    words = generate_words(seed, 200, digits=seed % 3 > 0)
    assert_same_as_patgen(
        words, generate_profile(rng, rng.randint(1, 5)), rng.randint(1, 4), rng.randint(1, 4), base
    )


def test_base_patterns_with_the_same_letters_are_merged_as_by_patgen():
    assert_same_as_patgen(generate_words(1), CORRECTOPT, base=["a1b", "2ab", "a3b", "cd", ".1e", "e2."])


def test_patterns_too_long_to_share_a_group_key_give_patgens_result():
    letters = [chr(code) for code in range(0x4E00, 0x4E00 + 200)]
    words = generate_words(2, 300, "ab") + ["".join(letters[i : i + 20]) for i in range(0, 200, 20)]
    assert_same_as_patgen(words, build_profile([[3, 15, 1, 9, 1], [9, 15, 1, 9, 1]]))


@pytest.mark.slow
@pytest.mark.parametrize("thread_count", [1, 2, 5])
def test_the_result_does_not_depend_on_threads_chunks_or_the_cache(monkeypatch, thread_count):
    monkeypatch.setattr(threads, "THREAD_COUNT", thread_count)
    monkeypatch.setattr(kernels, "CHUNK_SIZE", 50)
    monkeypatch.setattr(kernels, "MIN_CHUNKS_PER_THREAD", 1)
    monkeypatch.setattr(index, "CACHE_BITS", thread_count)
    assert_same_as_patgen(generate_words(3, 1500, digits=True), CORRECTOPT)


def test_each_levels_metrics_equal_those_of_the_truncated_profile():
    words = generate_words(4)
    levels = train(encode(join_lines(words)), CORRECTOPT).levels
    for count, level in enumerate(levels, 1):
        truncated = assert_same_as_patgen(words, CORRECTOPT[:count])
        assert (level.level, level.score) == (count, truncated.score)
        assert level.patterns == "".join(truncated.patterns).count(str(count))


def test_a_lines_weight_is_like_repeating_it():
    words = generate_words(5, 120)
    weights = random.Random(5).choices([0, 1, 2, 62, 63, 64, 150], k=len(words))
    repeated = [word for word, weight in zip(words, weights, strict=True) for _ in range(weight)]
    profile = build_profile([[1, 3, 1, 2, 70], [2, 4, 2, 1, 8]])
    assert train(encode(join_lines(words), weights), profile) == assert_same_as_patgen(repeated, profile)


def test_huge_weights_do_not_overflow():
    words = generate_words(6)
    unweighted = train(encode(join_lines(words)), build_profile([[1, 4, 2**30, 2**31 - 1, 1]]))
    weighted = train(encode(join_lines(words), 10**12), build_profile([[1, 4, 2**30, 2**31 - 1, 1]]))
    assert weighted.patterns == unweighted.patterns
    assert weighted.score.good == unweighted.score.good * 10**12 > 0


def test_reweighting_multiplies_and_shares_the_index():
    corpus = encode("ab-cd\n2ef-gh\n", [3, 5])
    other = corpus.weighted([0, 7])
    assert train(other, CORRECTOPT).score == Score(70, 0, 0)
    assert corpus.get_index(3) is other.get_index(7)


def test_a_longer_profile_after_a_shorter_one():
    text = join_lines(generate_words(7))
    corpus = encode(text)
    for name in ("init1", "german", "liang"):
        assert train(corpus, PROFILES[name]) == train(encode(text), PROFILES[name])


def test_outside_the_margins_only_a_listed_break_counts():
    with_margins = encode("a-bcd-ef\nabcde\n", None, [2, 3], [3, 1])
    by_digits = encode("a-bcd-e0f\na0b0cde\n")
    assert train(with_margins, CORRECTOPT, 1, 1) == train(by_digits, CORRECTOPT, 1, 1)
    assert Hyphenator(["1b", "1c", "1d", "1e", "1f"], (), 1, 1).score(with_margins) == Score(2, 4, 0)


def test_the_sides_of_a_real_hyphen_are_separate_words():
    assert train(encode("noord--hol-land"), CORRECTOPT) == train(encode("noord\nhol-land"), CORRECTOPT)


def test_long_words_and_large_alphabets_are_learnt_whole():
    letters = [chr(code) for code in (*range(0x4E00, 0x4E00 + 900), *range(0x20000, 0x20000 + 300))]
    words = [
        "-".join("".join(letters[i : i + 3]) for i in range(start, start + 300, 3))
        for start in range(0, 1200, 300)
    ]
    patterns = train(encode(join_lines(words)), CORRECTOPT).patterns
    assert Hyphenator(patterns).hyphenate(join_lines(words).replace("-", "")) == join_lines(words)


@pytest.mark.parametrize("text", ["", "\n\n", "a\n", "abcdef\n", "--\n"])
def test_a_list_without_breaks_gives_no_patterns(text):
    training = train(encode(text), CORRECTOPT)
    assert (training.patterns, training.score) == ((), Score())


def test_progress_is_reported_and_can_cancel():
    progress_calls = []

    def on_progress(completed_count, total_count):
        progress_calls.append((completed_count, total_count))
        if completed_count == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(encode("ab-cd"), CORRECTOPT, on_progress=on_progress)
    assert progress_calls == [(0, 4), (1, 4), (2, 4)]


def test_impossible_requests_are_refused():
    with pytest.raises(InputError, match="room for 1 more"):
        train(encode("ab-cd"), CORRECTOPT, base=["a8b"])
    with pytest.raises(InputError, match="minimums"):
        train(encode("ab-cd"), CORRECTOPT, left=0)
    for weight in (-1, 0.5, 10**13, float("nan")):
        with pytest.raises(InputError, match="Weights"):
            encode("ab-cd", [weight])


def train_on_generated_words(name):
    return train(encode(join_lines(generate_words(8))), PROFILES[name])


@pytest.mark.slow
def test_threads_can_share_a_corpus():
    corpus = encode(join_lines(generate_words(8)))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda name: train(corpus, PROFILES[name]), PROFILES))
    assert results == [train_on_generated_words(name) for name in PROFILES]


@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")
def test_training_works_after_a_fork():
    expected = train_on_generated_words("liang")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(train_on_generated_words, ["liang"]).get(60) == expected
