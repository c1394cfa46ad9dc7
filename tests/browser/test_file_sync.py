from unittest.mock import patch

from playwright.sync_api import expect

from tests.browser.test_import import build_upload
from tests.factories import load_texts, make_list, make_member, make_project, review_words
from wordlists.formats import hunspell

FIRST_VERSION = b"# Nouns\r\nko-le-no\r\nko-llo\r\nru-ka\r\nses-tra  # sic\r\nvo-da\r\n"
SECOND_VERSION = FIRST_VERSION.replace(b"ko-llo\r\nru-ka\r\n", b"").replace(b"vo-da", b"vod-a")


def test_a_maintainer_syncs_and_a_linguist_writes_back(page, open_page, check_accessibility):
    project = make_project()
    linguist = make_member(project)
    make_list(project, FIRST_VERSION)
    review_words(project, linguist, "se-stra", "ru-ka")

    page.goto("/p/czech/import/?list=main")
    page.get_by_label("File", exact=True).set_input_files(build_upload(SECOND_VERSION, "words.wlh"))
    page.get_by_label("It is a newer version").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#count-removed")).to_have_text("1")
    expect(page.locator("#removals")).to_contain_text("decided here, so now in conflict")
    check_accessibility(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Imported words.wlh")

    linguist_page = open_page(linguist)
    linguist_page.goto("/p/czech/review/conflicts/")
    expect(linguist_page.locator("#card")).to_contain_text("but removed from words.wlh")
    with linguist_page.expect_response("**/act/"):
        linguist_page.keyboard.press("k")
    linguist_page.goto("/p/czech/lists/main/export/")
    linguist_page.get_by_role("link", name="Update your own file").click()
    linguist_page.get_by_label("Your file").set_input_files(build_upload(SECOND_VERSION, "words.wlh"))
    check_accessibility(linguist_page)
    linguist_page.get_by_role("button", name="Write the changes").click()
    expect(linguist_page.locator("#summary")).to_have_text("Lines changed: 1, added: 1, removed: 0.")
    check_accessibility(linguist_page)
    with linguist_page.expect_download() as download:
        linguist_page.get_by_role("link", name="Download words.wlh").click()
    assert download.value.path().read_bytes() == SECOND_VERSION.replace(b"ses-tra", b"ru-ka\r\nse-stra")


def test_a_dictionary_with_too_many_forms_keeps_the_attested_ones(page, check_accessibility):
    project = make_project()
    make_list(project, "vodu ruky voddu", "corpus", "lexicon", "corpus.wls")
    page.goto("/p/czech/import/")
    page.get_by_label("File", exact=True).set_input_files(build_upload(b"2\nruka/A\nvoda/A\n", "cs.dic"))
    page.get_by_label("Its .aff file", exact=True).set_input_files(
        build_upload(b"SFX A Y 2\nSFX A a u\nSFX A a y", "cs.aff")
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#count-added")).to_have_text("2")
    with patch.object(hunspell, "MAX_FORMS", 5):
        page.get_by_label("Make all inflected forms").check()
        page.get_by_role("button", name="Preview again").last.click()
        expect(page.locator("#question")).to_contain_text("limit of 5 forms")
        check_accessibility(page)
        page.get_by_role("button", name="Keep the forms in “corpus”").click()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Imported cs.dic")
    assert load_texts(project.lists.get(slug="cs")) == ["ruky", "vodu"]
    page.goto("/p/czech/lists/cs/word/?w=ruky")
    expect(page.get_by_text("a form of ruka")).to_be_visible()
