"""A worker that runs parts of another worker's job."""

import pytest

from hyphsite import jobs
from hyphsite.jobs.attempt import run_queued_parts
from hyphsite.jobs.models import Job, JobState
from hyphsite.jobs.queue import build_job
from tests.hyphsite import tasks

pytestmark = pytest.mark.django_db
LOAD_CALLS = []


@jobs.task("tests.multiply_part", queue_name="long", load=lambda factor: LOAD_CALLS.append(factor) or factor)
def multiply_part(factor, n):
    return {"product": factor * n}


@pytest.fixture
def parts():
    LOAD_CALLS.clear()
    parent_job = Job.objects.create(task_name="tests.parent", queue_name="long", state=JobState.RUNNING)
    params = [{"source": {"factor": 10}, "part": {"n": n}} for n in (1, 2, 3)]
    return Job.objects.bulk_create(
        build_job(multiply_part, part_params, parent=parent_job) for part_params in params
    )


def list_products():
    return [job.result.get("product") for job in Job.objects.exclude(parent=None).order_by("pk")]


def test_it_loads_the_data_once_for_all_the_parts(parts):
    run_queued_parts(parts[-1])
    assert (LOAD_CALLS, list_products()) == ([10], [10, 20, 30])


def test_it_stops_for_a_job_that_a_person_has_started(parts):
    jobs.enqueue(tasks.publish_change, {}, title="Retraining")
    run_queued_parts(parts[-1])
    assert list_products() == [None, None, 30]
