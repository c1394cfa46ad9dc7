"""The stream at the desk: starting from bare words, learning without a wait, and settling a policy."""

import threading

import pytest
from playwright.sync_api import expect

from patterns.loop import stream
from tests.browser.desk_helpers import (
    expect_card,
    list_reviewed_texts,
    open_desk,
    press_keys,
    project,
    wait_until_saved,
)
from tests.factories import load_texts, make_list, make_member, review_words
from tests.synthetic_words import generate_words
from tests.wordlists.review.helpers import fill_queues
from wordlists.core.text.spelling import strip_breaks
from wordlists.models import Role
from wordlists.review import leases, submissions
from wordlists.review.items.stream import replace_stream

pytestmark = pytest.mark.database

__all__ = ["open_desk", "project"]

# A dialect that splits `kr` and `pl`, which cannot be inferred from the bare words.
CORRECT_TEXTS = {
    strip_breaks(word): word.replace("-kr", "k-r").replace("-pl", "p-l") for word in generate_words(1500)
}


def make_bare_list(project):
    return make_list(project, " ".join(CORRECT_TEXTS), file="bare.wls")


def decide_card(page):
    """Decide the current card. Return its key, and whether its proposal was correct."""
    card = page.locator("#card")
    key, proposal = card.get_attribute("data-key"), card.get_attribute("data-start")
    if proposal != CORRECT_TEXTS[key]:
        press_keys(page, "e")
        page.keyboard.type(CORRECT_TEXTS[key])
    press_keys(page, "Enter")
    expect(card).not_to_have_attribute("data-key", key)
    return key, proposal == CORRECT_TEXTS[key]


def test_a_linguist_trains_a_language_from_bare_words(open_page, project, linguist, check_accessibility):
    word_list, page = make_bare_list(project), open_page(linguist)
    page.goto(project.get_absolute_url())
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator(".why")).to_contain_text("your answer resolves many words")
    check_accessibility(page)
    answers = []
    for _ in range(24):
        with page.expect_response("**/learn/"):
            answers.append(decide_card(page))
    wait_until_saved(page)
    assert sorted(list_reviewed_texts(word_list)) == sorted(
        CORRECT_TEXTS[key] for key, _is_correct in answers
    )
    correct_flags = [is_correct for _key, is_correct in answers]
    assert any(
        is_correct and ("k-r" in CORRECT_TEXTS[key] or "p-l" in CORRECT_TEXTS[key])
        for key, is_correct in answers
    )
    expect(page.locator("#purpose")).to_contain_text(
        f"The last 24 decisions corrected {correct_flags.count(False)}."
    )
    press_keys(page, "u")
    expect_card(page, answers[-1][0])
    page.get_by_role("link", name="Vowels, digraphs").click()
    expect(page.get_by_label("Vowels")).to_have_value("a e i o u á")
    check_accessibility(page)


def test_the_desk_does_not_wait_for_the_learning_and_shares_no_word(
    open_desk, project, linguist, monkeypatch
):
    make_bare_list(project)
    desks = [open_desk(user, "next") for user in (linguist, make_member(project, Role.LINGUIST, "colleague"))]
    finish = threading.Event()
    monkeypatch.setattr(stream, "_rebuild_stream", lambda *_: finish.wait(30))
    try:
        keys = [decide_card(desk)[0] for _ in range(8) for desk in desks]
    finally:
        finish.set()
    assert len(set(keys)) == 16


def test_a_desk_asks_again_if_colleagues_took_all_the_new_words(open_page, project, linguist, monkeypatch):
    make_list(project, " ".join(generate_words(300)))
    colleague, learn, leased_keys = make_member(project, name="colleague"), stream._rebuild_stream, set()

    def learn_and_lease_to_colleague(*arguments):
        has_more = learn(*arguments)
        if not leased_keys:
            words = project.review_items.filter_queue("next").values_list("key", flat=True)
            leased_keys.update(leases.lease_words(project, colleague, list(words)))
        return has_more

    monkeypatch.setattr(stream, "_rebuild_stream", learn_and_lease_to_colleague)
    page = open_page(linguist)
    page.goto("/p/latin/review/next/")
    assert page.locator("#card[data-key]").get_attribute("data-key") not in leased_keys and leased_keys


def test_the_stream_ends_when_every_word_is_decided(open_desk, project, linguist):
    words = make_list(project, "kolo voda ruka", file="bare.wls")
    page = open_desk(linguist, "next")
    press_keys(page, "Enter Enter Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert len(list_reviewed_texts(words)) == 3


def test_a_policy_is_offered_previewed_settled_and_undone(open_desk, project, linguist, check_accessibility):
    words = make_list(project, "ra-dio-lus fi-lio-la vio-la-ceus pio-rum dio-ce-sis lio-nis au-rum poe-na")
    fill_queues(project, missed="ra-dio-lus>ra-di-o-lus fi-lio-la>fi-li-o-la pio-rum>pi-o-rum")
    review_words(project, linguist, "au-rum")
    page = open_desk(linguist, "missed")
    press_keys(page, "p p p")
    expect(page.get_by_text("Your decisions show a policy")).to_be_visible()
    before = load_texts(words)
    press_keys(page, "o")
    expect(page.locator("#table tbody tr")).not_to_have_count(0)
    check_accessibility(page)
    page.locator("#table [data-key=lionis]").uncheck()
    press_keys(page, "p")
    expect(page.locator("#last")).to_contain_text("Words resolved by the policy")
    assert {"di-o-ce-sis", "lio-nis", "poe-na"} <= set(load_texts(words))
    press_keys(page, "u")
    wait_until_saved(page)
    assert load_texts(words) == before


def test_a_skipped_word_returns_though_the_stream_is_reselected_meanwhile(
    open_desk, project, linguist, monkeypatch
):
    make_bare_list(project)
    page, unskip_words = open_desk(linguist, "next"), leases.unskip_words

    def unskip_and_reselect(*arguments):
        unskip_words(*arguments)
        replace_stream(project, [])

    monkeypatch.setattr(leases, "unskip_words", unskip_and_reselect)
    key = page.locator("#card").get_attribute("data-key")
    press_keys(page, "s")
    expect(page.locator("#card")).not_to_have_attribute("data-key", key)
    press_keys(page, "u")
    expect_card(page, key)


def test_enter_saves_a_bare_word_as_having_no_break(open_desk, project, linguist):
    word_list = make_list(project, "stirps", file="bare.wls")
    submissions.send_for_review(project, linguist, ["stirps"])
    page = open_desk(linguist, "sent")
    press_keys(page, "Enter")
    expect(page.locator("#last")).to_have_text("Saved stirps.")
    assert list_reviewed_texts(word_list) == ["stirps"]
