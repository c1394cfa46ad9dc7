from playwright.sync_api import expect

from tests.factories import make_list, make_project
from tests.patterns.lab.helpers import build_url, make_pattern_set


def test_a_blind_sample_has_no_default_and_its_result_downloads(page, check_accessibility):
    project = make_project("Latin", "la")
    make_list(project, "bas-tro")
    make_pattern_set(project, "1st", "old")
    make_pattern_set(project, "s1t", "new")
    page.goto(build_url("compare", project))
    page.get_by_role("button", name="Send a blind sample").click()
    page.get_by_role("link", name="Review the waiting words").click()
    expect(page.locator("#card [data-proposal]")).to_have_count(2)
    check_accessibility(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("This review is blind").locator("visible=true").first).to_be_visible()
    page.locator("[data-proposal=bas-tro]").click()
    expect(page.locator("#last")).to_have_text("Saved bas-tro.")

    page.goto(build_url("compare", project))
    expect(page.locator("#preference")).to_contain_text("it was new in 100% of the words")
    check_accessibility(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as one page").click()
    assert "it was new in 100% of the words" in download.value.path().read_text()
