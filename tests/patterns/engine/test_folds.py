import pytest

from hyphsite.errors import InputError
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES
from patterns.engine.score import Score
from patterns.engine.train import assign_folds, cross_validate
from tests.patterns.engine.word_lists import (
    assert_same_as_patgen,
    generate_words,
    join_lines,
    load_real_words,
)
from wordlists.core.text.spelling import strip_breaks


def compute_expected_folds(words, fold_count):
    ranks = {spelling: rank for rank, spelling in enumerate(sorted(set(map(strip_breaks, words))))}
    return [ranks[strip_breaks(word)] % fold_count for word in words]


def test_folds_follow_the_code_point_order_of_distinct_spellings():
    words = [word.replace("*", "-").replace(".", "") for word in generate_words(1, 2000)]
    words += ["a--b", "a--c", "a'b", "ab", "𐐨a", "ａa", "a" * 300 + "c", "a" * 300 + "b", "a" * 300 + "b"]
    assert assign_folds(encode(join_lines(words)), 7).tolist() == compute_expected_folds(words, 7)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cs-ujc", "th-orchid"])
def test_a_fold_is_patgen_on_the_other_words_scored_on_its_own(name):
    words = load_real_words(name, 700)
    fold_indices = compute_expected_folds(words, 3)
    for fold_index, fold in enumerate(cross_validate(encode(join_lines(words)), PROFILES["init1"], 3, 1, 2)):
        training_words = [word for word, n in zip(words, fold_indices, strict=True) if n != fold_index]
        test_words = [word for word, n in zip(words, fold_indices, strict=True) if n == fold_index]
        assert fold.training == assert_same_as_patgen(training_words, PROFILES["init1"], 1, 2)
        assert fold.score == Hyphenator(fold.training.patterns, (), 1, 2).score(
            encode(join_lines(test_words))
        )


def test_only_the_selected_folds_are_run():
    corpus = encode(join_lines(generate_words(2)))
    progress_calls = []
    selected_folds = cross_validate(
        corpus,
        PROFILES["init1"],
        5,
        fold_indices=[3, 1],
        on_progress=lambda *arguments: progress_calls.append(arguments),
    )
    all_folds = cross_validate(corpus, PROFILES["init1"], 5)
    assert (selected_folds, progress_calls) == ([all_folds[3], all_folds[1]], [(1, 2), (2, 2)])


@pytest.mark.slow
def test_the_published_score_of_the_czech_list_is_reached():
    folds = cross_validate(encode(join_lines(load_real_words("cs-ujc"))), PROFILES["correctopt"], 10, 1, 1)
    assert sum((fold.score for fold in folds), Score()).f_score == pytest.approx(0.9830, abs=0.0005)


@pytest.mark.parametrize("folds", [1, 3, 10**18])
def test_folds_that_cannot_be_filled_are_refused(folds):
    with pytest.raises(InputError, match="folds"):
        cross_validate(encode("ab-cd\nabc-d\nef-gh\n"), PROFILES["init1"], folds)
