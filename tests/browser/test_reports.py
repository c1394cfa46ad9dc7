from playwright.sync_api import expect

from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import import_patterns
from tests.factories import load_texts, make_list, make_project
from tests.patterns.lab.helpers import build_url


def test_a_reader_reports_a_word_and_a_member_decides_it(page, open_page, superuser, check_accessibility):
    project = make_project(publishes_releases=True)
    main_list = make_list(project, "ko-lo")
    publish_draft(
        create_draft(project, ReleasePlan("1.0", import_patterns(project, b"1n", "x.pat")[0].pk, 2, 2)),
        superuser,
    )
    page.goto(build_url("settings", project))
    page.get_by_label("Take reports from anyone").check()
    page.get_by_role("button", name="Save").click()

    reader_page = open_page()
    reader_page.goto(build_url("public_releases", project))
    reader_page.get_by_role("link", name="report a word").click()
    reader_page.get_by_label("A word or a sentence").fill("One banana, one canine.")
    reader_page.get_by_role("button", name="Hyphenate").click()
    for released_text, hyphenation in ("ba-na-na", "ban-ana"), ("ca-ni-ne", "can-ine"):
        reader_page.get_by_role("link", name=released_text).click()
        expect(reader_page.get_by_label("How it should break")).to_have_value(released_text)
        reader_page.get_by_label("How it should break").fill(hyphenation)
        reader_page.get_by_label("Why").fill(f"<b>{hyphenation}</b> is in my dictionary")
        check_accessibility(reader_page)
        reader_page.get_by_role("button", name="Send the report").click()
        expect(reader_page.get_by_role("status")).to_contain_text("Thank you")

    page.goto(build_url("queues", project))
    page.get_by_role("link", name="Read or dismiss the reports").click()
    check_accessibility(page)
    page.get_by_role("checkbox", name="can-ine").check()
    page.get_by_role("button", name="Dismiss the ticked reports").click()
    page.get_by_role("link", name="Review these words").click()
    expect(page.get_by_text("<b>ban-ana</b> is in my dictionary")).to_be_visible()
    assert load_texts(main_list) == ["ko-lo"]
    with page.expect_response(
        lambda response: "/act/" in response.url and "decide" in response.request.post_data
    ):
        page.keyboard.press("p")
    assert load_texts(main_list) == ["ban-ana", "ko-lo"]
