"""A linguist on a phone, in her own language."""

from playwright.sync_api import expect

from tests.factories import load_texts, make_list
from tests.wordlists.review.helpers import fill_queues


def test_the_desk_and_the_manual_on_a_phone(open_page, project, linguist, check_accessibility):
    word_list = make_list(project, "kol-o vod-a")
    fill_queues(project, bad="kol-o>ko-lo vod-a>vo-da")
    page = open_page(linguist, locale="de-DE", viewport={"width": 390, "height": 800})
    page.goto(f"/p/{project.slug}/review/bad/")
    expect(page.locator("#card")).to_contain_text("Vorschlag übernehmen")
    page.keyboard.press("p")
    expect(page.locator("#last")).to_have_text("Geändert in ko-lo.")
    assert "ko-lo" in load_texts(word_list)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    check_accessibility(page)

    page.get_by_role("button", name="Čeština").click()
    page.get_by_role("link", name="Příručka").click()
    expect(page.locator(":target")).to_have_text("Keyboard shortcuts")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    check_accessibility(page)
    page.get_by_role("searchbox").fill("form has expired")
    page.keyboard.press("Enter")
    expect(page.locator(".result").first).to_contain_text("Troubleshooting")
