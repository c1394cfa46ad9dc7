from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from tests.wordlists.review.helpers import decide_word, get_queue_keys, get_stamp, lease_words
from wordlists import store
from wordlists.review.items.queries import find_open_items

pytestmark = pytest.mark.django_db(transaction=True)


def run_concurrently(*calls):
    barrier = Barrier(len(calls))

    def call_in_thread(call):
        try:
            barrier.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(call_in_thread, calls))


def test_concurrent_duplicate_submissions_are_saved_once(project, main, linguist):
    first, *others = run_concurrently(
        *[lambda: decide_word(project, linguist, "do-mi-nus", token="same")] * 3
    )
    assert others == [first, first]
    assert (project.changes.filter(kind="decision").count(), project.votes.count()) == (1, 1)


@pytest.mark.slow
def test_of_two_concurrent_saves_one_is_stored_and_one_is_discussed(project, main, linguist, colleague):
    seen_stamp, texts = get_stamp(main, "dominus"), ("do-mi-nus", "domi-nus")
    outcomes = run_concurrently(
        lambda: decide_word(project, linguist, texts[0], seen_stamp),
        lambda: decide_word(project, colleague, texts[1], seen_stamp),
    )
    [winner] = [text for text, outcome in zip(texts, outcomes, strict=True) if outcome.saved]
    assert (store.get_entry(main, "dominus").text, get_queue_keys(project, "discussion")) == (
        winner,
        ["dominus"],
    )


def test_concurrent_assignments_share_no_word(project, main, linguist, colleague):
    def make_lease_call(user):
        return lambda: lease_words(project, user, find_open_items(project, "bad"), 2).new_items

    linguist_items, colleague_items = run_concurrently(make_lease_call(linguist), make_lease_call(colleague))
    assert sorted(item.key for item in linguist_items + colleague_items) == ["domina", "dominus", "narval"]
