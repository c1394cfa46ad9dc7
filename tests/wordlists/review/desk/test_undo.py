"""A word whose last action is undone returns to the desk, also if the stream is reselected meanwhile."""

import pytest

from tests.wordlists.review.helpers import decide_word, get_queue_keys, lease_words
from wordlists.review import leases, submissions
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.queries import find_open_items
from wordlists.review.items.stream import replace_stream
from wordlists.review.withdrawal import undo_submission


@pytest.fixture(autouse=True)
def stream(project, main):
    replace_stream(project, [Candidate("roma", "suspects", (3,), 1)])


def assert_word_returns(project, user):
    replace_stream(project, [])
    assert lease_words(project, user, find_open_items(project, "next"), 0, ["roma"]).lost_keys == []


def test_a_skipped_word_returns(project, linguist):
    leases.skip_word(project, linguist, "roma")
    leases.unskip_words(project, linguist, ["roma"])
    assert_word_returns(project, linguist)


def test_a_word_that_was_asked_about_returns(project, linguist):
    submissions.ask_question(project, linguist, "Ro-ma", token="t")
    undo_submission(project, linguist, "t")
    assert_word_returns(project, linguist)


def test_a_word_with_a_waiting_decision_returns(project, linguist, double_review):
    decide_word(project, linguist, "Ro-ma", token="t")
    undo_submission(project, linguist, "t")
    assert_word_returns(project, linguist)


def test_a_skipped_word_stays_with_the_colleague_who_has_it(project, linguist, colleague):
    leases.skip_word(project, linguist, "roma")
    leases.lease_words(project, colleague, ["roma"])
    leases.unskip_words(project, linguist, ["roma"])
    assert project.leases.get().holder == colleague


@pytest.mark.slow
def test_a_word_that_stays_in_the_discussion_is_not_leased(project, linguist, colleague):
    submissions.ask_question(project, linguist, "Ro-ma", token="t")
    submissions.add_comment(project, colleague, "Ro-ma", "I wonder too.")
    undo_submission(project, linguist, "t")
    assert (get_queue_keys(project, "discussion"), project.leases.count()) == (["roma"], 0)
