"""An import whose process ends just after it has saved its change is reported as done."""

from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from hyphsite.jobs.attempt import Attempt
from hyphsite.jobs.models import Job
from hyphsite.jobs.recovery import requeue_or_end
from tests.factories import load_texts, make_member
from tests.hyphsite.api.client import ApiClient
from tests.wordlists.importing.test_pages import DEFAULT_FIELDS
from wordlists import store
from wordlists.models import PendingImport, Role

WORDS = b"ko-lo\nvo-da\n"


@pytest.fixture
def maintainer(project, client):
    client.force_login(user := make_member(project, Role.MAINTAINER))
    return user


def stop_after_publishing(run_operation):
    """Exit `run_operation` after its publishing transaction, as SIGTERM would. Return the recovered job."""

    def write_and_exit(*arguments, **options):
        original_write(*arguments, **options)
        raise SystemExit

    original_write = store.write_bulk
    with (
        patch.object(store, "write_bulk", write_and_exit),
        patch.object(Attempt, "record_outcome"),
        pytest.raises(SystemExit),
    ):
        run_operation()
    requeue_or_end(Job.objects.latest("pk"))
    return Job.objects.latest("pk")


@pytest.mark.slow
def test_in_the_browser(project, client, maintainer, run_jobs):
    client.post(
        reverse("import", args=["czech"]), DEFAULT_FIELDS | {"file": SimpleUploadedFile("a.wlh", WORDS)}
    )
    run_jobs()
    preview_url = reverse("import_preview", args=["czech", PendingImport.objects.get().pk])
    client.post(preview_url, DEFAULT_FIELDS | {"import": ""})
    job = stop_after_publishing(run_jobs)
    assert (job.state, job.result["url"], load_texts(project.lists.get())) == (
        "done",
        preview_url,
        ["ko-lo", "vo-da"],
    )
    html = client.get(preview_url).text
    assert "Imported a.wlh" in html and "Nothing" not in html


def test_through_the_api(project, maintainer, run_jobs):
    ApiClient(maintainer).upload_words("main", WORDS)
    job = stop_after_publishing(run_jobs)
    assert (job.state, job.result["message"]) == ("done", "2 added")
    assert job.result["change"] == project.changes.get().pk


def test_by_the_command(project, tmp_path):
    (tmp_path / "a.wlh").write_bytes(WORDS)
    job = stop_after_publishing(lambda: call_command("import_list", "czech/main", tmp_path / "a.wlh"))
    assert (job.state, job.result["message"]) == ("done", "2 added")
