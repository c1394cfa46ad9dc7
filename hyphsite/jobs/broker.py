"""Passes job ids to the workers through huey. A lost or duplicate message does no harm."""

import logging
from functools import cache
from typing import Any

import huey
from django.conf import settings
from django.db import close_old_connections, connections

from hyphsite.errors import InputError, is_corruption_error
from hyphsite.jobs.attempt import run_job, run_queued_parts
from hyphsite.jobs.models import Job, JobState

log = logging.getLogger(__name__)

QUEUE_FILE = settings.DATA_DIR / "queue.sqlite3"
# huey stores this module's path and this name in every message, so both must stay the same across releases.
HUEY_TASK_NAME = "work_on"


def handle_message(job_id: int) -> None:
    """Run the job `job_id` or, if it is a part, the queued parts of its parent."""
    close_old_connections()
    try:
        if part := Job.objects.filter(pk=job_id, state=JobState.QUEUED).exclude(parent=None).first():
            run_queued_parts(part)
        else:
            run_job(job_id)
    finally:
        connections.close_all()


def connect_queue(queue_name: str) -> Any:
    """Return a huey instance for `queue_name`, on the backend that QUEUE_URL selects."""
    name, url = f"hyphsite{queue_name}", settings.QUEUE_URL
    if url.startswith("postgres"):
        return huey.PostgresHuey(name, results=False, dsn=url)
    if url:
        return huey.PriorityRedisHuey(name, results=False, url=url)
    return huey.SqliteHuey(name, results=False, filename=str(QUEUE_FILE))


@cache
def get_huey_task(queue_name: str) -> Any:
    """Return the huey task of `queue_name`.

    It connects on first use, so that each process has its own connection.
    """
    return connect_queue(queue_name).task(name=HUEY_TASK_NAME)(handle_message)


def check_queue() -> None:
    """Raise InputError if the queue is unusable. This also creates its tables, before the workers start."""
    try:
        queue = connect_queue("short")
        queue.pending_count()
        queue.storage.close()
    except Exception as error:
        if is_corruption_error(error):
            message = f"The job queue is damaged. Delete {QUEUE_FILE}, which holds nobody's work."
            raise InputError(message) from error
        raise InputError(f"The job queue cannot be used: {' '.join(str(error).split())}") from error


def is_queue_empty(queue_name: str) -> bool:
    """Return whether `queue_name` has no pending message. Return False if the queue does not respond."""
    try:
        return not get_huey_task(queue_name).huey.pending_count()
    except Exception as error:
        log.warning("the job queue does not answer: %s", error)
        return False


def send_job(job: Job) -> None:
    """Send the id of `job` to its queue. A failure is only logged, because `recover_jobs` sends it again."""
    try:
        # A user's job has priority over another job's many parts.
        get_huey_task(job.queue_name)(job.pk, priority=0 if job.parent_id else 1)
    except Exception as error:
        log.warning("job %d could not be sent to the queue, and will be sent again: %s", job.pk, error)
