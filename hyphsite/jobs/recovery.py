"""Recovers jobs whose process has died or whose message was lost."""

import logging
import os
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from hyphsite.jobs.attempt import get_machine_id
from hyphsite.jobs.broker import is_queue_empty, send_job
from hyphsite.jobs.models import Job, JobState

log = logging.getLogger(__name__)

MAX_ATTEMPT_COUNT = 3
# A job is dead after this long without a heartbeat, if its process is gone from this machine ...
DEAD_PROCESS_TIMEOUT = timedelta(seconds=2)
# ... and after this long in any case.
HEARTBEAT_TIMEOUT = timedelta(seconds=90)
RESEND_DELAY = timedelta(seconds=5)


def recover_jobs() -> None:
    """Requeue or end the running jobs that are dead, and resend the queued jobs whose message was lost."""
    now = timezone.now()
    for job in Job.objects.filter(state=JobState.RUNNING, heartbeat__lt=now - DEAD_PROCESS_TIMEOUT):
        if job.heartbeat < now - HEARTBEAT_TIMEOUT or is_process_dead(job):
            requeue_or_end(job)
    queued_jobs = list(
        Job.objects.filter(state=JobState.QUEUED, heartbeat__lt=now - RESEND_DELAY).order_by("pk")
    )
    # While a queue has messages, they may be those of its queued jobs.
    empty_queues = {
        queue_name for queue_name in {job.queue_name for job in queued_jobs} if is_queue_empty(queue_name)
    }
    for job in queued_jobs:
        unchanged_job = Job.objects.filter(pk=job.pk, heartbeat=job.heartbeat)
        if job.queue_name in empty_queues and unchanged_job.update(heartbeat=now):
            send_job(job)


def is_process_dead(job: Job) -> bool:
    """Return whether `job` ran on this machine, and its process no longer exists."""
    if job.host != get_machine_id():
        return False
    try:
        os.kill(job.pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def requeue_or_end(snapshot: Job) -> None:
    """Requeue an interrupted job, or end it, unless it has sent a heartbeat since `snapshot` was read."""
    with transaction.atomic():
        job = (
            Job.objects.active()
            .select_for_update()
            .filter(pk=snapshot.pk, heartbeat=snapshot.heartbeat)
            .first()
        )
        if job is None:
            return
        job.children.all().delete()
        if job.result:
            job.state = JobState.DONE
        elif job.cancel_requested:
            job.state = JobState.CANCELLED
        else:
            job.error = get_resume_error(job)
            job.state = JobState.FAILED if job.error else JobState.QUEUED
        job.heartbeat = timezone.now()
        job.finished = None if job.is_active else job.heartbeat
        job.progress, job.fraction = "", None
        job.save()
    log.warning("job %d was interrupted and is now %s", job.pk, job.state)
    if job.is_active:
        send_job(job)


def get_resume_error(job: Job) -> str:
    """Return why the interrupted `job` must not run again, or an empty string if it may."""
    if job.published and not job.repeatable:
        return "The job was interrupted after it had saved its change, so it was not run again."
    if not job.queue_name:
        return "The command that ran this job was stopped."
    if job.attempt >= MAX_ATTEMPT_COUNT:
        return f"The job was interrupted {job.attempt} times. The server may be short of memory."
    return ""
