from playwright.sync_api import expect

from patterns.loop.rounds import run_round
from tests.factories import make_list, make_project, review_words
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from wordlists.models import Queue


def test_from_a_comparison_to_a_pattern_and_a_queue(page, check_accessibility):
    project = make_project()
    make_list(project, "ba-na-na ba-nal ca-nal")
    make_pattern_set(project, "1n", "old")
    make_pattern_set(project, "1n .ba2n", "new")
    page.goto(build_url("lab", project))
    check_accessibility(page)
    page.get_by_role("link", name="Compare").first.click()
    expect(page.get_by_text("newly missed")).to_have_count(2)
    check_accessibility(page)

    page.get_by_role("link", name=".ba2n").click()
    expect(page.get_by_role("heading", name="Words it harms 2")).to_be_visible()
    page.get_by_role("button", name="Send them to review").click()
    expect(page.locator("#card")).to_be_visible()
    assert project.review_items.filter(reason=Queue.SENT).count() == 2


def test_searching_a_set(page, check_accessibility):
    project = make_project()
    page.goto(make_pattern_set(project, "1n .ba2n o1x").get_absolute_url())
    page.get_by_label("Letters or pattern").press_sequentially("ban")
    expect(page.locator(".patterns a")).to_have_text([".ba2n"])
    check_accessibility(page)


def test_the_playground_breaks_lines_explains_and_sends_for_review(page, check_accessibility):
    project = make_project()
    make_list(project, "ca-nal")
    make_pattern_set(project, "1n .ba2n", "old")
    make_pattern_set(project, "1n", "new")
    page.goto(build_url("playground", project))
    page.get_by_label("Text").fill("banana " + "nanananananana " * 12)
    page.get_by_label("Beside them").select_option(label="old")
    page.get_by_role("button", name="Hyphenate").click()
    expect(page.locator(".differs")).to_have_count(2)
    line_count_script = (
        "words => words.map(word => new Set([...word.getClientRects()].map(box => box.top)).size)"
    )
    assert 2 in page.locator(".galley a").evaluate_all(line_count_script)

    page.locator(".differs").last.click()
    expect(page.locator("#why mark")).to_have_text(["2", "1"])
    assert "why" not in page.url
    for font in "monospace", "sans-serif", "serif", "":
        page.locator(".galley").evaluate_all(
            "(all, font) => all.map(one => one.style.fontFamily = font)", font
        )
        check_accessibility(page)
    page.get_by_label("Wrong? Type it as it should be").fill("ban-ana")
    page.get_by_role("button", name="Send to review").click()
    expect(page.get_by_role("link", name="Sent for review")).to_be_visible()
    assert project.review_items.get().proposal == "ban-ana"


def test_a_profile_is_written_and_cross_validated(page, check_accessibility):
    project = make_project()
    make_list(project, generate_word_text(200))
    page.goto(build_url("new_profile", project))
    page.get_by_label("Name").fill("mine")
    page.get_by_label("Threshold of level 1").fill("4")
    check_accessibility(page)
    page.get_by_role("button", name="Save the profile").click()
    check_accessibility(page)
    page.get_by_role("link", name="Cross-validate").click()
    page.get_by_label("mine").check()
    page.get_by_role("button", name="Cross-validate").click()
    expect(page.get_by_role("rowheader", name="mine")).to_be_visible()
    check_accessibility(page)


def test_a_point_of_the_plot_becomes_the_recipe(page, check_accessibility):
    project = make_project()
    make_list(project, generate_word_text(1500))
    page.goto(build_url("tune", project))
    page.get_by_text("Time, goal and limits").click()
    page.get_by_label("Seconds to search").fill("2")
    page.get_by_role("button", name="Tune").click()
    expect(page.locator("svg .name", has_text="correctopt")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("link", name="sizeopt").click()
    page.get_by_role("button", name="Use for Retrain").click()
    expect(page.get_by_text("The next round uses “sizeopt”")).to_be_visible()


def test_a_release_is_checked_made_and_downloaded_anonymously(
    page, open_page, superuser, check_accessibility
):
    project = make_project(publishes_releases=True)
    make_list(project, generate_word_text(200), licence="CC BY-NC 4.0")
    run_round(project)
    review_words(project, superuser, "bab-abab")
    page.goto(build_url("releases", project))
    page.get_by_role("link", name="New release").click()
    page.get_by_label("Name").fill("1.0")
    page.get_by_role("button", name="Check the release").click()
    expect(page.get_by_text("forbids commercial use")).to_be_visible()
    expect(page.get_by_role("img", name="bab-abab", exact=True)).to_be_visible()
    check_accessibility(page)
    page.get_by_role("button", name="Make the release").click()
    expect(page.get_by_role("heading", name="Release 1.0", exact=True)).to_be_visible()

    anonymous_page = open_page()
    anonymous_page.goto(build_url("public_releases", project))
    check_accessibility(anonymous_page)
    with anonymous_page.expect_download() as download:
        anonymous_page.get_by_role("link", name="hyph-cs.tex").click()
    assert "bab-abab" in download.value.path().read_text()
