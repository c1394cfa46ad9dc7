import pytest
from playwright.sync_api import expect

from tests.browser.desk_helpers import (
    expect_card,
    open_desk,
    press_keys,
    project,
    small_list,
    wait_until_saved,
)
from tests.factories import add_words, make_list
from tests.wordlists.review.helpers import fill_queues
from wordlists import store
from wordlists.core.entries import Status

__all__ = ["open_desk", "project", "small_list"]

LINES = "Amtsgehülfen;Amts=ge-hül-fen Urinstinkt;Ur<in<.stinkt Zuckerhut;Zu{ck/k-k}er=hut Bäcker;Bä-cker"


@pytest.fixture
def german_list(project):
    word_list = make_list(project, LINES, file="de.wortliste")
    review_items = (
        "amts-ge-hül-fen>amts-gehül-fen ur-instinkt>ur-in-stinkt zucker-hut>zuc-ker-hut bä-cker>bäc-ker"
    )
    fill_queues(project, bad=review_items)
    return word_list


def list_decided_texts(word_list):
    return [
        " ".join(entry.variants) or entry.marked_text
        for entry in store.iter_entries(word_list, statuses=[Status.REVIEWED])
    ]


def test_one_key_changes_a_kind_and_other_gaps_stay(
    german_list, linguist, open_desk, check_accessibility, browser_errors
):
    page = open_desk(linguist)
    gap = page.get_by_role("button", name="break after Amtsge, in question")
    shapes = set()
    for signs in "=", "<", ">":
        press_keys(page, "t")
        expect(gap).to_have_attribute("data-signs", signs)
        shapes.add(gap.evaluate("gap => getComputedStyle(gap, '::before').content"))
    assert len(shapes) == 3
    expect(page.locator("#announcer")).to_have_text("before a suffix")
    check_accessibility(page)
    press_keys(page, "t t t r Enter")
    expect_card(page, "urinstinkt")
    press_keys(page, "n Home ArrowRight n Enter")
    expect_card(page, "zuckerhut")
    press_keys(page, "End Space Enter")
    expect_card(page, "bäcker")
    press_keys(page, "e")
    page.keyboard.type("Bäk-ler\n")
    expect(page.locator("#hint")).to_contain_text("does not spell")
    assert "400" in browser_errors.pop()
    page.get_by_label("Type it with hyphens").fill("Bäk-ker")
    press_keys(page, "Enter")
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    assert list_decided_texts(german_list) == [
        "Amts=ge<<hül-fen",
        "Bä{ck/k-k}er",
        "Ur<.in<stinkt",
        "Zu{ck/k-k}er=hu-t",
    ]


def test_typing_and_accepting_keep_kinds_and_the_last_kind_can_be_removed(german_list, linguist, open_desk):
    page = open_desk(linguist)
    press_keys(page, "ArrowLeft ArrowLeft t t t Enter p e")
    page.keyboard.type("zucker-h-ut\n")
    press_keys(page, "e")
    page.keyboard.type("bä<cker\n")
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    assert list_decided_texts(german_list) == [
        "Amts-ge-hül-fen",
        "Bä<cker",
        "Ur<in<stinkt",
        "Zu{ck/k-k}er=h-ut",
    ]


def test_a_plain_project_has_no_key_for_kinds(small_list, linguist, open_desk):
    page = open_desk(linguist)
    expect(page.get_by_role("button", name="Kind")).to_have_count(0)
    press_keys(page, "t r n Enter e")
    page.keyboard.type("na=rval\n")
    wait_until_saved(page)
    assert list_decided_texts(small_list) == ["dom-inus", "na-rval"]


def test_both_capitals_are_right(project, linguist, open_desk):
    word_list = make_list(project, "pol-ish aug-ust")
    add_words(word_list, "Po-lish augu-st", "other.wlh")
    page = open_desk(linguist, "conflicts")
    expect_card(page, "august")
    press_keys(page, "e")
    page.keyboard.type("Au-gust aug-ust\n")
    press_keys(page, "b")
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    assert list_decided_texts(word_list) == ["Au-gust aug-ust", "Po-lish pol-ish"]


def test_a_change_of_spelling_can_be_the_first_kind(project, linguist, open_desk):
    word_list = make_list(project, "ös-szeg")
    fill_queues(project, bad="ös-szeg>össz-eg")
    page = open_desk(linguist)
    press_keys(page, "e")
    page.keyboard.type("ösz-szeg\n")
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    assert list_decided_texts(word_list) == ["ö{ssz/sz-sz}eg"]


def test_touch_controls_select_a_gap_without_toggling_it(german_list, linguist, open_desk):
    page = open_desk(linguist, has_touch=True, is_mobile=True, viewport={"width": 390, "height": 800})
    page.get_by_role("button", name="Gap to the left").dblclick()
    page.get_by_role("button", name="Kind").tap()
    page.get_by_role("button", name="Save as shown").tap()
    expect_card(page, "urinstinkt")
    wait_until_saved(page)
    assert list_decided_texts(german_list) == ["Amts<ge-hül-fen"]
