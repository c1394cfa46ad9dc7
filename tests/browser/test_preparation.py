"""The preparation pages that the Czech and Slovak tutorial does not visit."""

import zipfile

from playwright.sync_api import expect

from tests.factories import add_words, load_texts, make_list, make_project

LIST_URL = "/p/czech/lists/main/"


def test_forms_settling_and_a_kit(page, check_accessibility):
    word_list = make_list(make_project(), "do-mi-nus lo-komo-ti-va")
    add_words(word_list, "dom-inus lo-ko-mo-ti-va", "rival.wlh")
    make_list(word_list.project, "kolo", "known", "lexicon", "known.wls")
    for name in "known", "forms", "settle":
        page.goto(f"{LIST_URL}prepare/{name}/")
        check_accessibility(page)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#count-conflicts")).to_have_text("1")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="See or undo the change").click()
    assert load_texts(word_list) == ["do-mi-nus", "lo-ko-mo-ti-va"]
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.get_by_text("undoes")).to_be_visible()

    page.goto(f"{LIST_URL}export/?q=lo")
    check_accessibility(page)
    with page.expect_download() as download_info:
        page.get_by_role("button", name="Download with credits").click()
    assert zipfile.ZipFile(download_info.value.path()).read("main.wlh") == b"lo-komo-ti-va\n"

    page.get_by_role("button", name="Kit of this list").click()
    with page.expect_download() as download_info:
        page.get_by_role("link", name="Download main-patgen.zip").click()
    check_accessibility(page)
    assert b"1do0m0i0nus\n" in zipfile.ZipFile(download_info.value.path()).read("words.wlh")
