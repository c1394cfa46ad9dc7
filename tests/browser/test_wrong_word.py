"""docs/tutorials/wrong-word.md, step by step, on upstream's Portuguese patterns."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.desk_helpers import expect_card, wait_until_saved
from tests.browser.test_czechoslovak import JOB_TIMEOUT_MS, click_button, follow_links, run_round
from tests.external_resources import require_shared_file
from tests.factories import make_member
from wordlists.models import Project


def download_file(page, name):
    with page.expect_download() as download_info:
        follow_links(page, name)
    return Path(download_info.value.path()).read_bytes()


def download_changed_lines(page):
    patch = download_file(page, "Download the diff").decode().partition("\n@@")[2]
    return [line for line in patch.splitlines() if line.startswith(("+", "-"))]


def test_a_user_reports_a_wrong_word(page, open_page, check_accessibility):
    pytest.importorskip("wordfreq")
    original = require_shared_file("data/hyph-utf8/hyph-pt.tex")
    page.goto("/")
    follow_links(page, "New project")
    page.get_by_label("Name").fill("Portuguese")
    page.get_by_label("Language tag").fill("pt")
    click_button(page, "Create")
    follow_links(page, "Patch a pattern file")
    page.get_by_label("File", exact=True).set_input_files(original)
    click_button(page, "Import the file")
    follow_links(page, "Add frequent words")
    click_button(page, "Start")
    expect(page.get_by_role("heading", name="The pattern file is up to date")).to_be_visible(
        timeout=JOB_TIMEOUT_MS
    )
    follow_links(page, "Open the base file")
    assert download_file(page, "Download the file") == original.read_bytes()

    follow_links(page, "Word lists", "frequent words")
    page.locator("#id_q").fill("sublinhar")
    click_button(page, "Search")
    click_button(page, "Edit sublinhar")
    page.get_by_label("The word, with a hyphen at each break").fill("sub-li-nhar")
    click_button(page, "Save")
    expect(page.get_by_role("row").filter(has_text="reviewed")).to_have_count(1)
    run_round(page, 2)
    assert download_changed_lines(page) == ["+.su4b5lin"]
    expect(
        page.get_by_role("region", name="Other words that change").get_by_role("link").first
    ).to_be_visible()
    check_accessibility(page)

    desk = open_page(make_member(Project.objects.get()))
    desk.goto("/p/portuguese/review/changed/")
    for key in "sublinha", "sublinhou", "sublinhando":
        expect_card(desk, key)
        desk.keyboard.press("k")
    wait_until_saved(desk)

    follow_links(page, "Patterns", "Base file")
    preview = page.locator("#preview")
    page.get_by_label("Add or change").press_sequentially(".ab3r")
    expect(preview).to_contain_text("abril", use_inner_text=False)
    check_accessibility(page)
    page.get_by_label("Add or change").press_sequentially("up")
    expect(preview).to_contain_text("+ .ab3rup")
    expect(preview).not_to_contain_text("abril")
    page.get_by_label("Why").fill("ab- is a prefix here")
    click_button(page, "Save the edit")
    expect(page.get_by_role("heading", level=1)).to_have_text("Round 3", timeout=JOB_TIMEOUT_MS)
    assert download_changed_lines(page) == ["+.ab3rup", "+.su4b5lin"]

    follow_links(page, "Compare with the file as it came")
    expect(page.get_by_role("heading", name="Words outside the lists that change")).to_be_visible(
        timeout=JOB_TIMEOUT_MS
    )
    follow_links(page, "Releases", "New release")
    page.get_by_label("Name").fill("1.5")
    click_button(page, "Check the release")
    expect(page.locator("#differing")).to_be_visible(timeout=JOB_TIMEOUT_MS)
    check_accessibility(page)

    follow_links(page, "Patterns", "Base file", "See what that would change")
    expect(page.locator("#differing")).to_be_visible(timeout=JOB_TIMEOUT_MS)
    check_accessibility(page)
    follow_links(page, "Base file")
    page.get_by_role("link", name="pattern edit").click()
    click_button(page, "Undo")
    run_round(page, 4)
    assert download_changed_lines(page) == ["+.su4b5lin"]
