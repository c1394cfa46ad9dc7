"""docs/tutorials/checking-a-book.md, step by step, on a short manuscript."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.desk_helpers import expect_card, wait_until_saved
from tests.browser.test_czechoslovak import JOB_TIMEOUT_MS, click_button, follow_links, import_words
from tests.external_resources import require_shared_file

MANUSCRIPT = b"""# The road

The driver left Exampleton before the first light. Nobody had seen the driver in years.

His dictionary lay open on the seat beside him.
"""


@pytest.mark.database_independent
def test_checking_a_book(page, check_accessibility):
    patterns_path = require_shared_file("data/hyph-utf8/hyph-en-us.tex")
    page.goto("/")
    follow_links(page, "New project")
    page.get_by_label("Name").fill("English")
    page.get_by_label("Language tag").fill("en-US")
    page.get_by_label("Letters after a break").fill("3")
    click_button(page, "Create")
    import_words(page, "house list", "driv-er\ndic-tion-ar-y", "")
    follow_links(page, "Documents", "your program’s pattern file")
    page.get_by_label("File", exact=True).set_input_files(patterns_path)
    click_button(page, "Import the file")
    follow_links(page, "Documents", "house style")
    page.get_by_label("Words that never break").fill("Exampleton")
    click_button(page, "Save")

    follow_links(page, "Documents")
    check_accessibility(page)
    file = {"name": "road.md", "mimeType": "text/markdown", "buffer": MANUSCRIPT}
    page.get_by_label("Document").set_input_files(file)
    click_button(page, "Check")
    expect(page.get_by_role("heading", level=1)).to_have_text("road.md", timeout=JOB_TIMEOUT_MS)
    expect(page.get_by_role("row").nth(1)).to_contain_text("The driver left Exampleton")
    check_accessibility(page)

    click_button(page, "Decide these on the desk")
    expect_card(page, "driver")
    expect(page.locator("#card")).to_contain_text("Nobody had seen the driver in years.")
    check_accessibility(page)
    page.keyboard.press("k")
    expect_card(page, "dictionary")
    expect(page.locator("[data-proposal]")).to_have_count(1)
    page.keyboard.press("k")
    wait_until_saved(page)

    follow_links(page, "Documents", "road.md", "Export the exceptions")
    with page.expect_download() as download_info:
        click_button(page, "Download the file alone")
    exceptions = Path(download_info.value.path()).read_text(encoding="utf-8")
    assert exceptions.partition("\\hyphenation{")[2].partition("}")[0].lower().split() == [
        "dic-tion-ary",
        "driver",
        "exampleton",
    ]
