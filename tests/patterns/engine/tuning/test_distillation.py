import json
from zlib import crc32

import numpy as np
import pytest

from hyphsite import threads
from hyphsite.errors import InputError
from patterns.engine import kernels
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import to_codes, to_text
from patterns.engine.opinion.model import Priors, train_tagger
from patterns.engine.recipe import PROFILES, DistillationConfig, LetterClasses, Recipe, parse_recipe
from patterns.engine.train import train
from patterns.engine.tuning.distillation import train_recipe
from patterns.engine.tuning.splicing import generate_spliced_words
from tests.patterns.engine.opinion.synthetic_language import build_corpus, generate_regular_words
from tests.patterns.engine.word_lists import generate_words, load_real_words
from wordlists.core.text.spelling import strip_breaks

CORRECTOPT = PROFILES["correctopt"]
DISTILLED_RECIPE = Recipe(CORRECTOPT, DistillationConfig(20_000, 2.0, 2.0))
WORDS = generate_words(1, 600)


def test_a_recipe_round_trips_through_json():
    for recipe in Recipe(CORRECTOPT), Recipe(CORRECTOPT, DistillationConfig(5, 1.25, 0.5), 100, 7):
        assert parse_recipe(json.loads(json.dumps(recipe.as_dict()))) == recipe


@pytest.mark.parametrize(
    "change",
    [
        {"profile": []},
        {"teaching": {"letters": 10**9, "bad_cost": 1, "size": 1}},
        {"max_patterns": 5},
        {"x": 1},
    ],
)
def test_an_invalid_recipe_is_rejected(change):
    with pytest.raises(InputError):
        parse_recipe(Recipe(CORRECTOPT).as_dict() | change)


def test_a_plain_recipe_is_its_profile():
    assert train_recipe(Recipe(CORRECTOPT), build_corpus(WORDS), 1, 3) == train(
        build_corpus(WORDS), CORRECTOPT, 1, 3
    )


def test_spliced_words_are_new_but_use_only_the_lists_letter_pairs():
    def find_letter_pairs(text):
        return {f"\0{text}"[index : index + 2] for index in range(len(text))}

    source = "".join(f"{strip_breaks(word)}\0" for word in generate_regular_words(300))
    spliced = to_text(generate_spliced_words(to_codes(source), 5000, np.random.default_rng(0)))
    assert 4900 < len(spliced) <= 5000
    assert find_letter_pairs(spliced) <= find_letter_pairs(source)
    assert len(set(spliced.split("\0")) - set(source.split("\0"))) > 200


@pytest.mark.slow
def test_distilled_patterns_beat_correctopt_on_unseen_words():
    words = load_real_words("la-liturgical", 9000)
    training_corpus, test_corpus = build_corpus(words[:5000]), build_corpus(words[5000:])
    plain_patterns = train(training_corpus, CORRECTOPT).patterns
    distilled_patterns = train_recipe(
        Recipe(CORRECTOPT, DistillationConfig(600_000, 1.5, 2.0)), training_corpus
    ).patterns
    distilled_score, plain_score = (
        Hyphenator(distilled_patterns).score(test_corpus),
        Hyphenator(plain_patterns).score(test_corpus),
    )
    assert distilled_score.bad < 0.8 * plain_score.bad
    assert distilled_score.missed < plain_score.missed
    assert len(distilled_patterns) <= 2 * len(plain_patterns)


@pytest.mark.slow
def test_the_same_recipe_gives_the_same_patterns_on_any_number_of_threads(monkeypatch):
    vocabulary = build_corpus(generate_words(2))
    monkeypatch.setattr(threads, "THREAD_COUNT", 1)
    single_threaded = train_recipe(DISTILLED_RECIPE, build_corpus(WORDS), vocabulary=vocabulary)
    monkeypatch.setattr(threads, "THREAD_COUNT", 3)
    monkeypatch.setattr(kernels, "CHUNK_SIZE", 2000)
    assert train_recipe(DISTILLED_RECIPE, build_corpus(WORDS), vocabulary=vocabulary) == single_threaded
    assert train_recipe(DISTILLED_RECIPE, build_corpus(WORDS)) != single_threaded


@pytest.mark.slow
def test_held_out_words_reach_the_patterns_neither_as_lines_nor_as_vocabulary():
    held_out = [word for word in generate_words(2, 300) if len(word) > 9]
    corpus = build_corpus(WORDS + held_out, [1] * len(WORDS) + [0] * len(held_out))
    with_held_out = train_recipe(DISTILLED_RECIPE, corpus, vocabulary=build_corpus(held_out))
    assert with_held_out == train_recipe(DISTILLED_RECIPE, build_corpus(WORDS))


@pytest.mark.slow
def test_a_higher_cost_trades_bad_breaks_for_missed_ones():
    corpus = build_corpus(WORDS)
    low_cost_score, high_cost_score = (
        train_recipe(Recipe(CORRECTOPT, DistillationConfig(20_000, cost, 0.1)), corpus).score
        for cost in (0.5, 8)
    )
    assert high_cost_score.bad < low_cost_score.bad
    assert high_cost_score.missed > low_cost_score.missed


@pytest.mark.slow
@pytest.mark.parametrize("limit", [5, 30])
def test_the_size_limit_holds(limit):
    training = train_recipe(
        Recipe(CORRECTOPT, DISTILLED_RECIPE.teaching, limit), corpus := build_corpus(WORDS)
    )
    assert 0 < len(training.patterns) <= limit
    assert training.score == Hyphenator(training.patterns).score(corpus)


def test_distillation_keeps_the_base_and_fixes_its_errors():
    corpus = build_corpus(generate_regular_words(800))
    training = train_recipe(DISTILLED_RECIPE, corpus, base=["1a", "1t", "x8y"])
    assert "x8y" in training.patterns
    assert training.score == Hyphenator(training.patterns).score(corpus)
    assert training.score.f_score > 0.99


def test_a_high_weight_word_overrides_the_error_detector():
    words = [*generate_regular_words(800), "pat-ak-om"]
    training = train_recipe(
        Recipe(CORRECTOPT, DistillationConfig(5000, 2.0, 9.0)), build_corpus(words, [1] * 800 + [100])
    )
    assert Hyphenator(training.patterns).hyphenate("patakom") == "pat-ak-om"


@pytest.mark.slow
@pytest.mark.parametrize("text", ["", "ab\n", "0ba-na-na\n"])
def test_nothing_to_learn_gives_no_patterns(text):
    assert train_recipe(DISTILLED_RECIPE, encode(text), vocabulary=encode("banana\n")).patterns == ()


@pytest.mark.slow
def test_distillation_gives_the_patterns_of_the_last_release():
    """A stored round must repeat byte for byte, so even the order of the model's additions must stay."""
    words = generate_words(4, 1500, "abcdeirsh\u0301é")
    priors = Priors(LetterClasses("aeié", "r", ("ch",)), ["1b", "a1"])
    patterns = train_recipe(DISTILLED_RECIPE, build_corpus(words), priors=priors).patterns
    weights = train_tagger(build_corpus(words), None, 2, 2, priors).model.weights
    assert (crc32(" ".join(patterns).encode()), crc32(weights)) == (2836180401, 522602822)
