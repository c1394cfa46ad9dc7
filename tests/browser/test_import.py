from playwright.sync_api import expect

from hyphsite.accounts.models import create_token
from hyphsite.jobs.models import Job
from tests.factories import load_texts, make_project
from tests.installations import wait_until
from wordlists.importing.settings import iter_import_options


def build_upload(content, name):
    return {"name": name, "mimeType": "text/plain", "buffer": content}


def test_questions_about_a_file_are_answered_on_its_preview(page, check_accessibility):
    project = make_project()
    page.goto("/p/czech/import/")
    page.get_by_label("File", exact=True).set_input_files(build_upload(b"2\nkolo/A\nkollo/!\n", "cs.dic"))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#question")).to_contain_text("only its .aff file says")
    check_accessibility(page)

    with page.expect_navigation():
        page.get_by_label("Licence").press("Enter")  # which must not choose an answer
    page.get_by_label("The dictionary's .aff file").set_input_files(
        build_upload(b"FORBIDDENWORD !", "cs.aff")
    )
    page.get_by_role("button", name="Read it with this file").click()
    page.get_by_text("A forbidden word").click()
    expect(page.get_by_text("kollo/!")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Imported cs.dic")
    assert load_texts(project.lists.get()) == ["kolo"]


def test_the_api_pages_form_sends_the_defaults(page, superuser):
    project = make_project()
    page.goto("/api/")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(create_token(superuser, "trial"))
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("Import Words").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("project", exact=True).fill("czech")
    page.get_by_placeholder("word_list").fill("main")
    page.locator("[data-property-name=file] input").set_input_files(build_upload(b"ko-lo", "a.wlh"))
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Importing a.wlh")
    job = wait_until(lambda: Job.objects.filter(finished__isnull=False).first())
    assert job.params["option_values"] == {"preview": False} | {
        name: default for name, _option, default in iter_import_options()
    }
    assert (job.params["affixes_id"], load_texts(project.lists.get())) == (None, ["ko-lo"])
