"""The API page: every route is run with the example that it shows."""

import json

from playwright.sync_api import expect

from hyphsite import jobs
from hyphsite.accounts.models import create_token
from hyphsite.api.urls import api
from patterns.loop.tasks import retrain_project
from patterns.training.base_file import set_base_file
from patterns.training.pattern_sets import import_patterns
from tests.factories import make_list, make_project

PATTERNS = b"1l 1n 1k"
FILES = {
    "Import Words": {"name": "more.wlh", "buffer": b"vo-da\nru-ka\n"},
    "Export Into": {"name": "words.wlh", "buffer": b"ko-le-no\nko-lo\n"},
    "Import Pattern File": {"name": "czech.pat", "buffer": PATTERNS},
    "Hyphenate Document": {"name": "page.html", "buffer": b"<p>koleno</p>"},
}


def test_every_example_works_as_shown(page, superuser):
    project = make_project("Čeština")
    make_list(project, "ko-le-no ko-lo ko-lá-ček mo-le-ku-la ses-tra se-stra", "hlavní")
    set_base_file(import_patterns(project, PATTERNS, "czech.pat")[0])
    job_params = {"project_id": project.pk, "author_id": None}
    jobs.run_now(retrain_project, job_params, title="Retraining", scope=project.scope)
    page.goto("/api/")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(create_token(superuser, "trial"))
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".modal-ux .btn-done").click()

    routes, bodies = page.locator(".opblock"), {}
    expect(routes).to_have_count(sum(map(len, api.get_openapi_schema()["paths"].values())))
    for route in routes.all():
        name = route.locator(".opblock-summary-description").inner_text()
        if name in ("Export Patterns", "Export Patch"):  # Earlier examples have changed the words.
            jobs.run_now(retrain_project, job_params, title="Retraining", scope=project.scope)
        route.locator(".opblock-summary-control").click()
        route.get_by_role("button", name="Try it out").click()
        if name in FILES:
            route.locator("[type=file]").first.set_input_files({"mimeType": "text/plain", **FILES[name]})
        with page.expect_response("**/api/projects**") as response_info:
            route.get_by_role("button", name="Execute").click()
        bodies[name] = response_info.value.body()
        assert response_info.value.ok, (name, response_info.value.url, bodies[name])
        route.locator(".opblock-summary-control").click()
    assert json.loads(bodies["List Projects"])[0]["slug"] == "čeština"
    assert json.loads(bodies["Search Words"])["words"][0]["text"] == "ko-lá-ček"
    assert json.loads(bodies["Decide"])["saved"] == ["koleno"]
    assert [word["refused"] for word in json.loads(bodies["Hyphenate"])] == [None, None]
