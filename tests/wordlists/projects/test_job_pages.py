import pytest
from django.contrib.auth.models import User

from hyphsite import jobs
from hyphsite.jobs.models import JobState
from tests.factories import make_member
from tests.hyphsite import tasks
from wordlists.models import Project, Role
from wordlists.projects.members import add_member

HTMX_HEADERS = {"HX-Request": "true"}


@pytest.fixture
def czech(db):
    return Project.objects.create(slug="cs", name="Czech")


def test_a_job_is_found_only_through_its_own_project(client, superuser, czech):
    Project.objects.create(slug="sk", name="Slovak")
    job = jobs.enqueue(tasks.publish_change, {}, title="Retrain", scope=czech.scope)
    client.force_login(superuser)
    assert "Waiting for a worker" in client.get(f"/p/cs/jobs/{job.pk}/").text
    assert client.get(f"/p/sk/jobs/{job.pk}/").status_code == 404
    assert client.post(f"/p/sk/jobs/{job.pk}/cancel/").status_code == 404


def test_a_finished_job_leads_to_its_result(client, superuser, czech, run_jobs):
    job = jobs.enqueue(tasks.publish_change, {"url": "/account/"}, title="Retrain", scope=czech.scope)
    run_jobs()
    client.force_login(superuser)
    assert client.get(f"/p/cs/jobs/{job.pk}/").url == "/account/"
    assert client.get(f"/p/cs/jobs/{job.pk}/?follow", headers=HTMX_HEADERS)["HX-Redirect"] == "/account/"


@pytest.mark.parametrize(("role", "is_shown"), [(Role.VIEWER, False), (Role.MAINTAINER, True)])
def test_a_result_is_offered_only_to_those_who_may_open_it(client, czech, run_jobs, role, is_shown):
    job = jobs.enqueue(tasks.publish_change, {"url": "/p/cs/settings/"}, title="Sorting", scope=czech.scope)
    run_jobs()
    client.force_login(make_member(czech, role))
    assert ("See the result" in client.get(f"/p/cs/jobs/{job.pk}/", headers=HTMX_HEADERS).text) == is_shown
    assert client.get(f"/p/cs/jobs/{job.pk}/", follow=True).status_code == 200


def test_cancelling_a_finished_job_shows_a_message(client, superuser, czech, run_jobs):
    job = jobs.enqueue(tasks.publish_change, {}, title="Retrain", scope=czech.scope)
    run_jobs()
    client.force_login(superuser)
    assert "too late to cancel" in client.post(f"/p/cs/jobs/{job.pk}/cancel/", follow=True).text


@pytest.mark.parametrize(
    ("role", "is_owner", "state"),
    [
        (Role.VIEWER, False, JobState.QUEUED),
        (Role.LINGUIST, False, JobState.QUEUED),
        (Role.LINGUIST, True, JobState.CANCELLED),
        (Role.MAINTAINER, False, JobState.CANCELLED),
    ],
)
def test_a_job_is_cancelled_by_its_owner_or_a_maintainer(client, czech, role, is_owner, state):
    member = User.objects.create_user("member")
    add_member(czech, member, role)
    job = jobs.enqueue(
        tasks.publish_change, {}, title="Retrain", scope=czech.scope, user=member if is_owner else None
    )
    client.force_login(member)
    assert ("/cancel/" in client.get(f"/p/cs/jobs/{job.pk}/").text) == (state == JobState.CANCELLED)
    client.post(f"/p/cs/jobs/{job.pk}/cancel/")
    job.refresh_from_db()
    assert job.state == state
