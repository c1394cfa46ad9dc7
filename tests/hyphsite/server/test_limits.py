from datetime import timedelta

import pytest
from django.db import DatabaseError, connection
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.utils import timezone

from hyphsite import jobs
from hyphsite.errors import DISK_FULL_MESSAGE, get_user_message
from hyphsite.jobs.attempt import claim_job
from hyphsite.jobs.models import Job
from tests.hyphsite import tasks

pytestmark = pytest.mark.django_db


@pytest.fixture
def sqlite_full_error(tmp_path):
    """The error that SQLite raises when the database cannot grow."""
    database = DatabaseWrapper(
        {**connection.settings_dict, "NAME": tmp_path / "small", "OPTIONS": {}}, "small"
    )
    with pytest.raises(DatabaseError) as raised, database.cursor() as cursor:
        cursor.execute("PRAGMA max_page_count = 2")
        cursor.execute("CREATE TABLE words AS SELECT zeroblob(100000)")
    database.close()
    return raised.value


def test_a_full_disk_is_named_on_the_page(client, superuser, monkeypatch, sqlite_full_error):
    def raise_disk_full(*arguments):
        raise sqlite_full_error

    assert get_user_message(sqlite_full_error) == DISK_FULL_MESSAGE
    monkeypatch.setattr("hyphsite.accounts.views.create_token", raise_disk_full)
    client.force_login(superuser)
    client.raise_request_exception = False
    response = client.post("/account/", {"name": "script"})
    assert response.status_code == 507
    assert DISK_FULL_MESSAGE in response.text


def test_an_upload_over_the_limit_is_rejected_with_the_limit(client, settings):
    settings.UPLOAD_LIMIT = 2**20
    response = client.post("/account/", {"name": "x" * 2**20})
    assert response.status_code == 413
    assert "limit of 1 MB" in response.text


@pytest.mark.slow
def test_a_form_may_have_thousands_of_checkboxes(client, superuser):
    client.force_login(superuser)
    assert client.post("/account/", {"word": range(5000)}).status_code == 200


def test_health_notices_that_no_worker_takes_jobs(client):
    job = jobs.enqueue(tasks.publish_change, {}, title="Test")
    assert client.get("/health/").status_code == 200
    Job.objects.update(created=timezone.now() - timedelta(minutes=10))
    response = client.get("/health/")
    assert (response.status_code, response.json()["problems"]) == (503, ["no worker is taking jobs"])
    claim_job(job.pk)
    assert client.get("/health/").status_code == 200


@pytest.mark.parametrize("path", ["/p/%00/", "/p/czech/lists/%00/", "/releases/%00/"])
def test_a_url_with_a_nul_never_reaches_the_database(client, superuser, django_assert_num_queries, path):
    client.force_login(superuser)
    with django_assert_num_queries(0):
        assert client.get(path).status_code == 404
