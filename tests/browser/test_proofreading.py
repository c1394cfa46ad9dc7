"""The proofreading page in a browser."""

from playwright.sync_api import expect

from tests.browser.desk_helpers import WORDS, list_reviewed_texts, press_keys, project
from tests.factories import add_words, make_list
from wordlists import store
from wordlists.core.entries import Status

__all__ = ["project"]


def test_a_page_is_corrected_saved_and_undone(
    open_page, project, linguist, check_accessibility, browser_errors
):
    keys = WORDS[:8]
    word_list = make_list(project, " ".join(f"{key[:4]}-{key[4:]}" for key in keys))
    counts = "".join(f"{key} {900 - index}\n" for index, key in enumerate(keys))
    add_words(word_list, counts.encode(), file="counts.txt")
    page = open_page(linguist)
    page.goto(project.get_absolute_url())
    page.get_by_role("link", name="Proofread frequent words").click()
    expect(page.locator("#confirm")).to_have_text("Confirm these words (8)")
    check_accessibility(page)

    press_keys(page, "ArrowRight Space ArrowDown s ArrowDown l ArrowDown x ArrowDown e")
    page.keyboard.type("ba•sx-to")
    page.locator("#confirm").click()
    expect(page.locator("#hint")).to_contain_text("does not spell")
    expect(page.locator("#typed")).to_have_value("ba•sx-to")
    page.locator("#typed").fill("ba•sa•to")
    page.locator("[data-key=belato] [data-gap='2']").click()
    add_words(word_list, "bel-ato", file="second.wlh")
    page.route("**/act/", lambda route: route.abort(), times=1)
    page.locator("#confirm").click()
    expect(page.locator("#warnings")).to_contain_text("You had: be-la-to.")
    expect(page.locator("[data-empty=finished]")).to_be_visible()
    assert list_reviewed_texts(word_list) == ["ba-la-to", "bana-to", "ba-sa-to", "bema-to", "bena-to"]
    assert store.get_entry(word_list, "banato").is_loanword
    assert store.get_entry(word_list, "barato").status == Status.EXCLUDED

    press_keys(page, "u")
    expect(page.locator("#summary")).to_have_text("Corrected: 2. Left out: 1.")
    assert list_reviewed_texts(word_list) == []
    assert len(browser_errors) == 2  # the rejected text and the aborted request
    browser_errors.clear()
