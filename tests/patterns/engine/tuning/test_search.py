from itertools import count

import pytest

from hyphsite.errors import InputError
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES, Recipe, parse_recipe
from patterns.engine.score import Score
from patterns.engine.tuning import search, trials
from patterns.engine.tuning.distillation import train_recipe
from patterns.engine.tuning.goals import Goal
from patterns.engine.tuning.search import tune_recipe
from patterns.engine.tuning.trials import Trial
from tests.patterns.engine.opinion.synthetic_language import build_corpus
from tests.patterns.engine.word_lists import generate_words

WORDS = generate_words(4, 1200)


@pytest.fixture(autouse=True)
def fake_clock(monkeypatch):
    """Advance the clock by 1 ms on each read, so that the search does not depend on the machine's speed."""
    counter = count()
    monkeypatch.setattr(search, "MAX_GROWTH_RATIO", 4)
    monkeypatch.setattr(search, "FRONTIER_SETTINGS", search.FRONTIER_SETTINGS[:1])
    monkeypatch.setattr(search, "CYCLE_COUNT", 2)
    monkeypatch.setattr(search, "monotonic", lambda: next(counter) / 1000)
    return counter


def make_trial(name, pattern_count, bad, missed):
    return Trial(Recipe(PROFILES["base"]), name, pattern_count, Score(9000, bad, missed), Score())


@pytest.mark.parametrize(
    ("goal", "best"),
    [
        (Goal(), "careful"),
        (Goal("smallest"), "small"),
        (Goal("f-score"), "timid"),
        (Goal(max_missed_rate=0.05), "timid"),
        (Goal(max_missed_rate=0.043), "small"),
        (Goal(max_missed_rate=0.01), "tiny"),
    ],
)
def test_the_best_trial_depends_on_the_goal(goal, best):
    reference = make_trial("reference", 1000, 400, 400)
    others = [
        make_trial("timid", 900, 10, 401),
        make_trial("careful", 2500, 200, 400),
        make_trial("small", 500, 350, 350),
    ]
    others += [make_trial("lucky", 400, 399, 399), make_trial("tiny", 100, 900, 300)]
    assert goal.rank_trials([reference, *others], reference)[0].name == best


@pytest.mark.slow
def test_the_best_trial_beats_correctopt_and_is_reproducible(fake_clock):
    fractions = []
    result = tune_recipe(
        corpus := build_corpus(WORDS), 3, on_progress=lambda message, fraction: fractions.append(fraction)
    )
    assert next(fake_clock) < 3000
    assert fractions == sorted(fractions)
    assert {trial.name for trial in result.trials} == {*PROFILES, ""}
    assert result.selected_trial.score.bad < result.reference.score.bad
    assert train_recipe(parse_recipe(result.as_dict()["recipe"]), corpus).patterns == result.patterns
    assert (
        result.detector_score.good + result.detector_score.missed
        == result.selected_trial.score.good + result.selected_trial.score.missed
    )


@pytest.mark.slow
def test_the_published_profiles_can_be_evaluated_by_a_callback():
    corpus, remote_trials = build_corpus(WORDS), []

    def evaluate_remotely(data, recipes):
        remote_trials.extend(map(data.run_trial, recipes))
        return remote_trials

    assert tune_recipe(corpus, 3, run_trials=evaluate_remotely).trials == tune_recipe(corpus, 3).trials
    assert remote_trials
    assert all(trial.name in PROFILES for trial in remote_trials)


@pytest.mark.slow
def test_the_test_words_do_not_affect_the_search(monkeypatch):
    def run_search():
        result = tune_recipe(build_corpus(WORDS), 2)
        return [(trial.recipe, trial.search_score) for trial in result.trials], result.patterns

    expected = run_search()
    monkeypatch.setattr(
        trials,
        "Trial",
        lambda *fields, **options: Trial(*fields[:-1], Score(1, len(fields[1]), 1), **options),
    )
    assert run_search() == expected


@pytest.mark.slow
def test_words_are_held_out_by_spelling():
    """The exceptions to the rule could only be got right by having seen a copy of the word."""
    words = [word for word in WORDS if len(word) > 9]
    result = tune_recipe(build_corpus(words * 3), 1)
    assert result.test_word_count % 3 == 0
    assert min(trial.score.bad + trial.score.missed for trial in result.trials) > result.test_word_count / 4


@pytest.mark.slow
def test_the_smallest_goal_and_the_size_limit():
    result = tune_recipe(corpus := build_corpus(WORDS), 2, Goal("smallest"))
    assert result.selected_trial.patterns < 0.5 * result.reference.patterns
    limited = tune_recipe(corpus, 2, Goal(max_patterns=25)).patterns
    assert len(limited) <= 25
    assert Hyphenator(limited).score(corpus).f_score > 0.7


@pytest.mark.slow
def test_the_missed_rate_holds_on_unseen_words():
    words = generate_words(4, 3000)
    result = tune_recipe(build_corpus(words[:1500]), 1, Goal(max_missed_rate=0.3, max_patterns=40))
    assert len(result.patterns) <= 40
    assert 1 - Hyphenator(result.patterns).score(build_corpus(words[1500:])).recall <= 0.3


@pytest.mark.slow
def test_the_size_limit_includes_the_patterns_that_an_export_adds():
    def count_patterns(patterns):
        return len(patterns) + sum("2" in pattern for pattern in patterns) + 3

    result = tune_recipe(
        corpus := build_corpus(WORDS), 1, Goal(max_patterns=30, count_patterns=count_patterns)
    )
    assert count_patterns(result.patterns) <= 30
    assert train_recipe(result.recipe, corpus).patterns == result.patterns


@pytest.mark.parametrize("arguments", [("best",), ("accurate", 5), ("accurate", 0), ("f-score", 0.1)])
def test_an_invalid_goal_is_rejected(arguments):
    with pytest.raises(InputError):
        Goal(*arguments)


@pytest.mark.slow
def test_a_large_list_is_searched_on_a_sample(monkeypatch):
    monkeypatch.setattr(search, "MAX_WORD_COUNT", 400)
    result = tune_recipe(corpus := build_corpus(WORDS), 1)
    assert 40 <= result.test_word_count < 50
    assert result.patterns == train_recipe(result.selected_trial.recipe, corpus).patterns


@pytest.mark.slow
def test_progress_can_cancel():
    def cancel_on_distillation(message, fraction):
        if "distilled" in message:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune_recipe(build_corpus(WORDS), 2, on_progress=cancel_on_distillation)


@pytest.mark.parametrize("words", [[], WORDS[:50] * 10])
def test_too_few_words_are_refused(words):
    with pytest.raises(InputError, match="at least 100 different words"):
        tune_recipe(build_corpus(words), 1)
