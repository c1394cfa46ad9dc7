"""Browsing, editing, rules and undo in the browser."""

from itertools import product

import pytest
from playwright.sync_api import expect

from tests.factories import add_words, load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.browse import search
from wordlists.store import pending_writes, sort_index

LIST_URL = "/p/czech/lists/main/"
STEMS = ["".join(letters) for letters in product("bdklm", "aeiou", "bdklmnprtv")]


@pytest.fixture
def word_list(site, monkeypatch):
    """A list with small pages, on which every search request times out at once and must be continued."""
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 64)
    monkeypatch.setattr(sort_index, "BUCKET_SIZE", 64)
    monkeypatch.setattr(search, "REQUEST_TIMEOUT", 0)
    return make_list(make_project(), " ".join(f"{stem}s-ký" for stem in STEMS) + " žá-ba cha-ta")


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_searching_and_paging(page, word_list, check_accessibility):
    words = page.locator("tbody .word")
    page.goto(LIST_URL)
    page.get_by_role("link", name="Last").click()
    expect(page.get_by_role("link", name="Previous")).to_be_visible()
    expect(words.last).to_have_text("žába")

    page.get_by_label("Search for").fill("ZAB")
    page.get_by_label("Kind of search").select_option("Contains")
    page.get_by_label("ignore accents").check()
    click_button(page, "Search")
    expect(page.get_by_text("1 word", exact=True)).to_be_visible()
    expect(words).to_have_text(["žába"])

    page.get_by_label("Search for").fill("sky")
    click_button(page, "Search")
    click_button(page, "Count them all")
    expect(page.get_by_text("250 words")).to_be_visible()
    check_accessibility(page)


def test_editing_by_keyboard_adding_and_undoing(open_page, word_list, check_accessibility):
    page = open_page(make_member(word_list.project))
    add_words(word_list, "chat-a", "rival.wlh", left=1, right=1)
    page.goto(f"{LIST_URL}?q=ch")
    click_button(page, "Edit chata")
    field = page.get_by_label("The word, with a hyphen at each break")
    expect(field).to_be_focused()
    field.fill("chat-o")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not spell")
    field.fill("ch-ata")
    field.press("Enter")
    expect(page.get_by_role("button", name="Edit chata")).to_be_focused()
    expect(page.locator("#figures")).to_contain_text("Reviewed")

    page.get_by_text("Add words").click()
    page.get_by_label("New words").fill("cha-lu-pa")
    click_button(page, "Add")
    click_button(page, "Edit chalupa")
    click_button(page, "Exclude")
    expect(page.locator("tbody .excluded")).to_be_visible()

    page.get_by_role("link", name="ch-ata").click()
    expect(page.get_by_text("Decided by")).to_contain_text("linguist")
    check_accessibility(page)
    page.get_by_text("How the patterns break it").click()
    expect(page.get_by_text("no patterns yet")).to_be_visible()
    click_button(page, "Reopen for review")
    expect(page.get_by_role("link", name="Waiting in")).to_be_visible()
    click_button(page, "Undo")
    expect(page.get_by_text("Undone for 1 word.")).to_be_visible()
    assert store.get_entry(word_list, "chata").text == "cha-ta"


def test_a_rule_keeps_its_exceptions_across_pages_and_is_undone(page, word_list, check_accessibility):
    before = load_texts(word_list)
    page.goto("/p/czech/rules/")
    page.get_by_label("Search for").fill("s-ký$")
    page.get_by_label("Replace with").fill("-ský")
    click_button(page, "Preview")
    expect(page.get_by_role("heading", name="It would change 250 words")).to_be_visible()
    page.get_by_label("babský").uncheck()
    page.get_by_label("badský").uncheck()
    page.get_by_label("badský").press("Enter")
    click_button(page, "Last")
    page.get_by_label("muvský").uncheck()
    click_button(page, "First")
    expect(page.get_by_label("babský")).not_to_be_checked()
    page.get_by_label("badský").check()
    page.get_by_label("save it").check()
    check_accessibility(page)
    click_button(page, "Apply")

    expect(page.get_by_text("248 words")).to_be_visible()
    assert [text for text in load_texts(word_list) if "s-k" in text] == ["babs-ký", "muvs-ký"]
    assert word_list.project.rules.get().exceptions == ["babský", "muvský"]
    check_accessibility(page)

    page.get_by_role("link", name="Activity").click()
    check_accessibility(page)
    page.get_by_role("link", name="Undo a period of work").click()
    click_button(page, "Preview")
    click_button(page, "Undo all of these")
    expect(page.get_by_text("undoes rule")).to_be_visible()
    assert load_texts(word_list) == before
