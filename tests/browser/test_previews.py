"""Settings that are edited after a preview are never ignored."""

from playwright.sync_api import expect

from tests.factories import load_texts, make_list, review_words
from tests.wordlists.prepare.helpers import build_frequency_file


def click_button(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def test_a_preparation(page, project):
    word_list = make_list(project, build_frequency_file(kolo=9, kollo=1, auto=3), file="counts.txt")
    page.goto("/p/czech/lists/main/prepare/frequent/")
    click_button(page, "Preview")
    expect(page.locator("#count-removed")).to_have_text("2")
    page.get_by_label("Lowest frequency").fill("2")
    click_button(page, "Apply")
    expect(page.get_by_text("Nothing was applied")).to_be_visible()
    expect(page.locator("#count-removed")).to_have_text("1")
    page.get_by_label("Lowest frequency").press("Enter")
    expect(page.get_by_text("Nothing was applied")).to_be_hidden()
    click_button(page, "Apply")
    expect(page.get_by_text("Applied.")).to_be_visible()
    assert load_texts(word_list) == ["auto", "kolo"]


def test_a_rule(page, project):
    word_list = make_list(project, "čes-ký")
    page.goto("/p/czech/rules/?search=s-ký&replacement=-ský&list=main")
    page.get_by_label("Replace with").fill("ský")
    click_button(page, "Apply")
    expect(page.get_by_text("Nothing was applied")).to_be_visible()
    click_button(page, "Apply")
    page.wait_for_url("**/activity/*/")
    assert load_texts(word_list) == ["český"]


def test_the_undo_of_a_period(page, project, superuser):
    word_list = make_list(project, "ko-lo")
    review_words(project, superuser, "kol-o")
    page.goto("/p/czech/activity/undo/")
    click_button(page, "Preview")
    page.get_by_label("Kind").select_option("rule")
    click_button(page, "Undo all of these")
    expect(page.get_by_text("Nothing in that period")).to_be_visible()
    assert load_texts(word_list) == ["kol-o"]
