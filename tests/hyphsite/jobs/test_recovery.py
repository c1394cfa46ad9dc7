from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from hyphsite import jobs
from hyphsite.jobs.attempt import claim_job, run_job
from hyphsite.jobs.broker import get_huey_task
from hyphsite.jobs.models import Job, JobState
from hyphsite.jobs.recovery import MAX_ATTEMPT_COUNT, recover_jobs
from tests.hyphsite import tasks

pytestmark = pytest.mark.django_db


def recover_after(seconds):
    Job.objects.update(heartbeat=timezone.now() - timedelta(seconds=seconds))
    recover_jobs()
    return Job.objects.get()


def start_job(function):
    return claim_job(jobs.enqueue(function, {}, title="Test").pk)


def test_a_job_with_a_recent_heartbeat_keeps_running():
    start_job(tasks.publish_change)
    assert recover_after(30).state == JobState.RUNNING


def test_only_the_latest_attempt_may_publish():
    stale = start_job(tasks.publish_change)
    latest = claim_job(recover_after(600).pk)
    with pytest.raises(jobs.Cancelled):
        stale.run()
    assert (Group.objects.count(), Job.objects.get().state) == (0, JobState.RUNNING)
    latest.run()
    assert (Group.objects.count(), Job.objects.get().state) == (1, JobState.DONE)


def test_a_job_that_has_published_is_not_run_again():
    start_job(tasks.publish_change).confirm_commit()
    job = recover_after(600)
    assert job.state == JobState.FAILED
    assert "after it had saved" in job.error


def test_a_repeatable_job_is_run_again():
    start_job(tasks.publish_repeatable_change).confirm_commit()
    run_job(recover_after(600).pk)
    assert Job.objects.get().state == JobState.DONE


def test_a_job_fails_after_the_maximum_number_of_attempts():
    start_job(tasks.publish_change)
    while (job := recover_after(600)).is_active:
        claim_job(job.pk)
    assert (job.state, job.attempt) == (JobState.FAILED, MAX_ATTEMPT_COUNT)


def test_a_killed_commands_job_is_not_taken_over():
    start_job(tasks.publish_change)
    Job.objects.update(queue_name="")
    assert recover_after(600).error == "The command that ran this job was stopped."


def test_a_cancelled_job_is_not_resumed():
    jobs.cancel(start_job(tasks.publish_change).job)
    assert recover_after(600).state == JobState.CANCELLED


def test_a_lost_message_is_sent_again_but_only_once():
    job = jobs.enqueue(tasks.publish_change, {}, title="Test")
    queue = get_huey_task("long").huey
    queue.flush()
    recover_after(60)
    recover_after(60)
    assert [message.args for message in queue.pending()] == [(job.pk,)]
    queue.flush()
