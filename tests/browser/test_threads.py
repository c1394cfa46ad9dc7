"""What is typed in one form of a thread's page survives the submission of another."""

from playwright.sync_api import expect

from tests.browser.desk_helpers import DESK_URL, project, small_list
from wordlists.review import submissions

__all__ = ["project", "small_list"]


def test_a_comment_is_posted_with_the_hyphenation(open_page, project, small_list, linguist):
    submissions.ask_question(project, linguist, "do-mi-nus")
    page = open_page(linguist)
    page.goto(f"{DESK_URL}word/?w=dominus")
    page.get_by_label("Your comment").fill("See page 12.")
    page.get_by_label("as listed").check()
    page.get_by_role("button", name="Give this hyphenation").click()
    expect(page.locator(".comment-text")).to_have_text(["See page 12."])
    expect(page.get_by_label("Your comment")).to_have_value("")

    page.get_by_label("Your comment").fill("On second thoughts")
    page.get_by_label("Why (optional)").fill("An open syllable")
    page.get_by_label("not a word").check()
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("is withdrawn")).to_be_visible()
    expect(page.get_by_label("Your comment")).to_have_value("On second thoughts")
    page.get_by_role("button", name="Comment").click()
    expect(page.locator(".comment-text").last).to_have_text("On second thoughts")
    expect(page.get_by_label("Why (optional)")).to_have_value("An open syllable")
    expect(page.get_by_label("not a word")).to_be_checked()
    expect(page.get_by_label("Your comment")).to_have_value("")


def test_a_typed_hyphenation_survives_a_comment_on_the_word_page(open_page, small_list, linguist):
    page = open_page(linguist)
    page.goto(f"{small_list.get_absolute_url()}word/?w=dominus")
    text_field = page.get_by_label("The word, with a hyphen at each break")
    text_field.fill("dom-in-us")
    for comments in ["first"], ["first", "second"]:
        page.get_by_label("Your comment").fill(comments[-1])
        page.get_by_role("button", name="Comment").click()
        expect(page.locator(".comment-text")).to_have_text(comments)
        expect(text_field).to_have_value("dom-in-us")
