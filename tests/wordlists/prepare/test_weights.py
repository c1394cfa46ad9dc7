"""Weighting by frequency keeps the weights that a merge or a file gave."""

import pytest

from tests.factories import add_words, make_list
from tests.wordlists.prepare.helpers import build_frequency_file, run_preparation
from wordlists import store
from wordlists.history.undo import undo


@pytest.fixture
def merged_list(project):
    first_list = make_list(project, build_frequency_file(aa=1, ab=10, ac=10_000), "cs", file="cs.txt")
    make_list(project, build_frequency_file(ba=1, bb=10), "sk", file="sk.txt")
    run_preparation(first_list, "merge", weight_cs=3, weight_sk=1, name="both")
    return project.lists.get(slug="both")


def load_weights(word_list):
    return [entry.weight for entry in store.iter_entries(word_list)]


def test_the_weights_of_a_merge_are_multiplied(merged_list):
    report = run_preparation(merged_list, "weights")
    assert load_weights(merged_list) == [3, 6, 9, 1, 2]
    assert report.counts == {"weighted": 1, "multiplied": 2, "kept": 2}


@pytest.mark.slow
def test_a_further_run_replaces_the_factor_of_the_earlier_ones(merged_list):
    run_preparation(merged_list, "weights")
    assert run_preparation(merged_list, "weights").changes == 0
    run_preparation(merged_list, "weights", base=2)
    assert load_weights(merged_list) == [3, 9, 9, 1, 4]
    run_preparation(merged_list, "weights", base=1000)
    assert load_weights(merged_list) == [3, 3, 6, 1, 1]


@pytest.mark.slow
def test_a_word_added_after_a_run_keeps_its_own_weight(merged_list):
    run_preparation(merged_list, "weights")
    add_words(merged_list, "2ca-ca")
    add_words(merged_list, build_frequency_file(caca=10), "later.txt")
    run_preparation(merged_list, "weights")
    assert load_weights(merged_list) == [3, 6, 9, 1, 2, 4]


@pytest.mark.slow
def test_own_weights_are_discarded_on_request_until_that_is_undone(merged_list):
    run_preparation(merged_list, "weights", replace_weights=True)
    assert load_weights(merged_list) == [1, 2, 5, 1, 2]
    assert run_preparation(merged_list, "weights").changes == 0
    undo(merged_list.changes.latest("pk"), None)
    run_preparation(merged_list, "weights")
    assert load_weights(merged_list) == [3, 6, 9, 1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("is_undone", [False, True])
def test_a_merge_of_weighted_lists_counts_the_frequency_once(project, merged_list, is_undone):
    run_preparation(merged_list, "weights")
    other_list = make_list(project, build_frequency_file(ca=100), "pl", file="pl.txt")
    run_preparation(other_list, "weights")
    run_preparation(merged_list, "merge", weight_both=1, weight_pl=2, name="all")
    if is_undone:
        undo(other_list.changes.latest("pk"), None)
    all_list = project.lists.get(slug="all")
    assert load_weights(all_list) == [3, 6, 9, 1, 2, 6]
    assert run_preparation(all_list, "weights").changes == 0
    run_preparation(all_list, "weights", base=1000)
    assert load_weights(all_list) == [3, 3, 6, 1, 1, 2]
