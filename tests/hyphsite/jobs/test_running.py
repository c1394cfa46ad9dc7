import errno

import pytest
from django.contrib.auth.models import Group
from django.db import transaction

from hyphsite import jobs
from hyphsite.errors import DISK_FULL_MESSAGE, InputError
from hyphsite.jobs.attempt import claim_job, run_job
from hyphsite.jobs.models import Job, JobState
from tests.hyphsite import tasks

pytestmark = pytest.mark.django_db


def run_and_reload_job(function, **params):
    job = jobs.enqueue(function, params, title="Test")
    run_job(job.pk)
    job.refresh_from_db()
    return job


def test_a_job_keeps_its_result():
    job = run_and_reload_job(tasks.square, n=7)
    assert (job.state, job.result, job.attempt) == (JobState.DONE, {"square": 49}, 1)


def test_a_users_error_becomes_the_jobs_message():
    job = run_and_reload_job(tasks.square, n=-1)
    assert (job.state, job.error) == (JobState.FAILED, "-1 is negative.")


def test_a_bug_goes_to_the_log_and_not_to_the_user(caplog):
    job = run_and_reload_job(tasks.raise_internal_error)
    assert job.state == JobState.FAILED
    assert "hidden detail" not in job.error
    assert "Traceback" in caplog.text


def test_a_repeated_submission_is_the_same_job_until_that_ends():
    first = jobs.enqueue(tasks.square, {"n": 2}, title="Test", scope="a")
    assert jobs.enqueue(tasks.square, {"n": 2}, title="Test", scope="a") == first
    assert jobs.enqueue(tasks.square, {"n": 2}, title="Test", scope="b") != first
    assert jobs.enqueue(tasks.square, {"n": 3}, title="Test", scope="a") != first
    run_job(first.pk)
    assert jobs.enqueue(tasks.square, {"n": 2}, title="Test", scope="a") != first


def test_a_doubled_message_runs_the_job_once():
    run_job(run_and_reload_job(tasks.publish_change).pk)
    assert Group.objects.count() == 1


def test_a_job_cancelled_while_waiting_never_runs():
    job = jobs.enqueue(tasks.publish_change, {}, title="Test")
    jobs.cancel(job)
    assert job.state == JobState.CANCELLED
    assert claim_job(job.pk) is None


def test_a_job_cancelled_while_running_cannot_publish():
    job = jobs.enqueue(tasks.publish_change, {}, title="Test")
    attempt = claim_job(job.pk)
    jobs.cancel(job)
    with pytest.raises(jobs.Cancelled):
        attempt.run()
    assert Job.objects.get().state == JobState.CANCELLED
    assert not Group.objects.exists()


def test_it_is_too_late_to_cancel_once_the_change_is_saved():
    job = jobs.enqueue(tasks.publish_change, {}, title="Test")
    claim_job(job.pk).confirm_commit()
    jobs.cancel(job)
    assert not job.cancel_requested


def test_in_the_foreground_a_pipe_gets_no_progress_and_errors_are_raised(capsys):
    assert jobs.run_now(tasks.square, {"n": 3}, title="Test") == {"square": 9}
    assert capsys.readouterr() == ("", "")
    with pytest.raises(InputError):
        jobs.run_now(tasks.square, {"n": -3}, title="Test")
    assert [job.state for job in Job.objects.order_by("pk")] == [JobState.DONE, JobState.FAILED]


def test_in_the_foreground_a_terminal_shows_the_progress_and_then_erases_it(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    jobs.run_now(tasks.square, {"n": 3}, title="Test")
    *_, last_message, erasure, remainder = capsys.readouterr().err.split("\r")
    assert (last_message, erasure, remainder) == ("Squaring 3", " " * len("Squaring 3"), "")


def test_outside_a_job_operations_simply_run():
    assert tasks.compute_squares([1, 2]) == {"squares": [1, 4]}
    tasks.publish_change()
    assert (Group.objects.count(), Job.objects.count()) == (1, 0)


def test_a_single_worker_runs_all_the_parts_in_order():
    assert run_and_reload_job(tasks.compute_squares, numbers=[3, 1, 2]).result == {"squares": [9, 1, 4]}
    assert Job.objects.count() == 1


def test_a_failed_part_fails_its_parent_job():
    with pytest.raises(InputError, match="-2 is negative"):
        jobs.run_now(tasks.compute_squares, {"numbers": [1, -2, 3]}, title="Test")


@jobs.task("tests.raise_disk_full", queue_name="short")
def raise_disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_is_named():
    assert run_and_reload_job(raise_disk_full).error == DISK_FULL_MESSAGE


ERRORS_BY_NAME = {
    "interrupt": KeyboardInterrupt(),
    "disk": OSError(errno.ENOSPC, "No space"),
    "bug": KeyError(),
}


@jobs.task("tests.raise_after_saving", queue_name="short")
def raise_after_saving(error_name, committed=True):
    with transaction.atomic():
        jobs.confirm_commit({"message": "Saved."})
        tasks.create_group()
        if not committed:
            raise ERRORS_BY_NAME[error_name]
    raise ERRORS_BY_NAME[error_name]


@pytest.mark.parametrize("error_name", ["interrupt", "disk"])
def test_a_job_that_has_saved_its_result_is_done_whatever_comes_after(error_name):
    assert jobs.run_now(raise_after_saving, {"error_name": error_name}, title="Test") == {"message": "Saved."}
    assert Job.objects.values_list("state", "error").get() == (JobState.DONE, "")


def test_a_bug_after_saving_is_logged_and_the_job_is_done(caplog):
    assert run_and_reload_job(raise_after_saving, error_name="bug").state == JobState.DONE
    assert "Traceback" in caplog.text


def test_a_result_that_was_rolled_back_does_not_count():
    job = run_and_reload_job(raise_after_saving, error_name="disk", committed=False)
    assert (job.state, job.result, job.error) == (JobState.FAILED, {}, DISK_FULL_MESSAGE)
