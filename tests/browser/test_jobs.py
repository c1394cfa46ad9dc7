import pytest
from playwright.sync_api import expect

from hyphsite import jobs
from tests.hyphsite import tasks
from wordlists.models import Project

pytestmark = pytest.mark.database


@pytest.fixture
def gate(page, tmp_path):
    """The file whose creation unblocks a running job. The job's page is open."""
    project = Project.objects.create(slug="cs", name="Czech")
    params = {"before": str(tmp_path / "gate"), "url": "/account/"}
    job = jobs.enqueue(tasks.publish_change, params, title="Retrain", scope=project.scope)
    page.goto("/people/")
    page.goto(f"/p/cs/jobs/{job.pk}/")
    expect(page.get_by_text("Waiting at the gate")).to_be_visible()
    return tmp_path / "gate"


def test_progress_is_live_and_leads_to_the_result(page, gate, check_accessibility):
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "50")
    check_accessibility(page)
    gate.touch()
    page.wait_for_url("/account/")
    page.go_back()
    expect(page).to_have_url("/people/")


def test_a_reader_of_another_page_stays_there_when_the_job_ends(page, gate):
    page.goto("/p/cs/")
    expect(page.get_by_text("Waiting at the gate")).to_be_visible()
    gate.touch()
    expect(page.get_by_role("link", name="See the result")).to_have_attribute("href", "/account/")
    expect(page).to_have_url("/p/cs/")


def test_cancel(page, gate):
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled. Nothing was changed.")).to_be_visible()


def test_a_failed_request_shows_until_it_succeeds(page, gate, browser_errors):
    Project.objects.update(slug="moved")
    expect(page.get_by_role("alert")).to_contain_text("may have been deleted")
    Project.objects.update(slug="cs")
    expect(page.get_by_role("alert")).to_be_hidden()
    browser_errors[:] = [error for error in browser_errors if "404" not in error]
