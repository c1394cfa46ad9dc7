"""Reviewers wait for the project's lock, so each query made under it delays all of them."""

from contextlib import contextmanager

import pytest
from django.db import connection

from tests.wordlists.review.helpers import decide_word, lease_words
from wordlists import store
from wordlists.review.items.queries import find_open_items


@pytest.fixture
def locked_queries(main, monkeypatch):
    """The statements that the test makes while it holds the lock."""
    statements, original_lock = [], store.lock_project

    def record_statement(execute, sql, *args):
        statements.append(sql)
        return execute(sql, *args)

    @contextmanager
    def lock_and_record(project):
        with original_lock(project), connection.execute_wrapper(record_statement):
            yield

    monkeypatch.setattr(store, "lock_project", lock_and_record)
    return statements


def test_query_count_of_assigning_cards(project, linguist, locked_queries):
    assert lease_words(project, linguist, find_open_items(project, "bad"), 2).new_items
    assert 0 < len(locked_queries) <= 3


def test_query_count_of_saving(project, linguist, locked_queries):
    assert decide_word(project, linguist, "do-mi-nus").saved
    assert 0 < len(locked_queries) <= 14


def test_query_count_of_saving_the_first_of_two_decisions(project, double_review, linguist, locked_queries):
    assert decide_word(project, linguist, "do-mi-nus").waiting
    assert 0 < len(locked_queries) <= 8
