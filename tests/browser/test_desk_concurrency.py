"""The desk with concurrent reviewers and network failures."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.browser.desk_helpers import (
    DESK_URL,
    expect_card,
    large_list,
    list_reviewed_texts,
    open_desk,
    press_keys,
    project,
    small_list,
    wait_until_saved,
)
from tests.factories import make_list, make_member
from tests.installations import wait_until
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys, lease_words
from wordlists.review import leases
from wordlists.review.items.queries import find_open_items

pytestmark = pytest.mark.database

__all__ = ["large_list", "open_desk", "project", "small_list"]


@pytest.fixture
def colleague(project):
    return make_member(project, name="colleague")


@pytest.fixture
def allow_failed_requests(browser_errors):
    yield
    browser_errors[:] = [error for error in browser_errors if "Failed to load resource" not in error]


def open_routed_desk(page, handler):
    """Open the desk with `handler` for its saves. In an open page, a request may miss a new route."""
    page.route("**/act/", handler)
    page.goto(f"{DESK_URL}bad/")
    expect_card(page, "dominus")
    return page


def release_request(page, pending_routes):
    """Wait for a pending route and continue it. Polling the title lets Playwright run its handlers."""
    wait_until(lambda: page.title() and pending_routes).pop().continue_()


def list_leased_keys(project, user):
    return set(project.leases.filter(holder=user, skipped=False).values_list("key", flat=True))


def test_the_desk_shows_an_outcome_only_after_the_server_responds(
    project, small_list, linguist, colleague, open_page
):
    pending_routes = []
    page = open_routed_desk(open_page(linguist), lambda route: pending_routes.append(route))
    decide_word(project, colleague, "narv-al")
    for expected in "Changed to do-mi-nus.", "":
        press_keys(page, "p")
        expect(page.locator("#last")).to_contain_text("Saving")
        release_request(page, pending_routes)
        expect(page.locator("#last")).to_have_text(expected)
    with page.expect_popup() as popup_info:
        page.get_by_role("link", name="Open the thread").click()
    expect(popup_info.value.locator(".posts strong")).to_have_text(["colleague", "linguist"])


def test_a_rejected_undo_is_shown_and_later_keys_are_ignored(
    project, small_list, linguist, colleague, open_page, allow_failed_requests
):
    pending_routes = []
    page = open_routed_desk(open_page(linguist), lambda route: pending_routes.append(route))
    press_keys(page, "p")
    release_request(page, pending_routes)
    wait_until_saved(page)
    decide_word(project, colleague, "do-mi-nus")
    press_keys(page, "u k")
    release_request(page, pending_routes)
    expect(page.locator("#warnings")).to_contain_text("Not undone: dominus.")
    expect(page.locator("#hint")).to_contain_text("ignored")
    expect(page.locator("#last")).to_be_empty()
    expect_card(page, "narval")
    assert list_reviewed_texts(small_list) == ["do-mi-nus"]


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_skip_that_is_undone_puts_the_word_on_one_desk(
    project, small_list, linguist, colleague, open_desk, is_taken
):
    page = open_desk(linguist)
    press_keys(page, "s")
    expect(page.locator("#last")).to_have_text("Skipped dominus.")
    if is_taken:
        expect_card(open_desk(colleague), "dominus")
    press_keys(page, "u")
    if is_taken:
        expect(page.locator("#hint")).to_contain_text("dominus does not come back")
    expect_card(page, "narval" if is_taken else "dominus")
    assert (
        "dominus" in list_leased_keys(project, linguist),
        "dominus" in list_leased_keys(project, colleague),
    ) == (
        not is_taken,
        is_taken,
    )


@pytest.mark.parametrize("closing", ["Escape", "by the browser", "leaving", "deciding one"])
@pytest.mark.parametrize("key", ["g", "o"])
def test_a_table_leases_its_words_while_it_is_open(project, linguist, colleague, open_desk, key, closing):
    words = [f"pro-udit{ending}" for ending in "abcdefg"]
    make_list(project, " ".join([*words, "ko-lo", "mo-lo"]))
    pairs = [f"{word}>{word.replace('o-u', 'ou-')}" for word in words]
    fill_queues(project, bad=" ".join([*pairs[:2], "ko-lo>kol-o", "mo-lo>mol-o", *pairs[2:]]))
    page = open_desk(linguist)
    press_keys(page, "p o" if key == "o" else "g")
    expect(page.locator("#table")).to_be_visible()
    assigned = lease_words(project, colleague, find_open_items(project, "bad"), 10).new_items
    assert {item.key for item in assigned} <= {"kolo", "molo"}
    if closing == "Escape":
        press_keys(page, "Escape")
    elif closing == "by the browser":
        page.evaluate("document.getElementById('table').close()")
    elif closing == "leaving":
        page.goto(DESK_URL)
    else:
        press_keys(page, "ArrowUp Space ArrowDown Space k")
    wait_until(lambda: page.title() and "prouditg" not in list_leased_keys(project, linguist), 30)


def test_an_open_table_renews_its_leases(project, small_list, linguist, open_page):
    page = open_page(linguist)
    page.clock.install()
    page.goto(f"{DESK_URL}bad/")
    expect_card(page, "dominus")
    press_keys(page, "g")
    expect(page.locator("#table")).to_be_visible()
    project.leases.all().delete()
    page.clock.fast_forward("02:00")
    wait_until(lambda: page.title() and "dominor" in list_leased_keys(project, linguist), 30)


def test_unsaved_decisions_wait_for_their_author(
    project, small_list, linguist, colleague, open_page, allow_failed_requests
):
    online = []
    page = open_routed_desk(open_page(linguist), lambda route: route.continue_() if online else route.abort())
    own_cookies = page.context.cookies()
    press_keys(page, "p")
    expect(page.locator("#unsaved")).to_contain_text("did not answer")
    colleague_cookies = open_page(colleague).context.cookies()
    page.context.add_cookies(
        [cookie for cookie in colleague_cookies if cookie["name"] == settings.SESSION_COOKIE_NAME]
    )
    online.append(True)
    expect(page.locator("#unsaved")).to_contain_text("when linguist signs in")
    second_tab = page.context.new_page()
    second_tab.goto(f"{DESK_URL}bad/")
    wait_until_saved(second_tab)
    assert not project.votes.exists()
    page.context.add_cookies(own_cookies)
    page.get_by_role("button", name="Try again now").click()
    wait_until_saved(page)
    assert project.changes.get(kind="decision").author == linguist


@pytest.mark.parametrize(("width", "height"), [(1366, 625), (360, 560)])
def test_a_failure_is_in_view_in_a_low_window(
    small_list, linguist, open_page, allow_failed_requests, width, height
):
    page = open_routed_desk(
        open_page(linguist, viewport={"width": width, "height": height}), lambda route: route.abort()
    )
    press_keys(page, "p u")
    for notice in "#unsaved strong", "#hint":
        expect(page.locator(notice)).to_be_in_viewport(ratio=1)
    expect(page.locator("#last")).not_to_contain_text("Undone")


def test_an_empty_desk_drops_no_comment_and_leads_to_no_empty_queue(project, small_list, linguist, open_desk):
    leases.skip_word(project, linguist, "noord-holland")
    page = open_desk(linguist)
    press_keys(page, "s s s s s")
    expect(page.locator("#home")).to_be_visible()
    page.keyboard.type("cunusual\n")
    expect(page.locator("#warnings")).to_contain_text("Not saved: unusual")
    page.locator("#home").click()
    page.get_by_role("link", name="Start reviewing").click()
    expect_card(page, "condominium")


def test_two_linguists_talk_in_a_thread_while_a_maintainer_settles(
    project, small_list, linguist, colleague, superuser, open_desk, open_page
):
    project.double_review = True
    project.save()
    decide_word(project, linguist, "do-mi-nus", note="An open syllable")
    decide_word(project, colleague, "domi-nus")
    for user, comment in (colleague, "Is it Latin?"), (linguist, "It is."):
        page = open_page(user)
        page.goto(f"{DESK_URL}discussion/")
        page.get_by_role("link", name="Open the thread").click()
        page.get_by_label("Your comment").fill(comment)
        page.get_by_role("button", name="Comment").dblclick()
        expect(page.locator(".comment-text").last).to_have_text(comment)
    maintainer_page = open_desk(superuser, "discussion/desk")
    expect(maintainer_page.locator(".comment-text")).to_have_text(
        ["An open syllable", "Is it Latin?", "It is."]
    )
    press_keys(maintainer_page, "p")
    expect(maintainer_page.locator("#last")).to_have_text("Changed to do-mi-nus.")
    assert get_queue_keys(project, "discussion") == []
