"""Starting and cancelling jobs, and sharing a job's parts with other workers."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from functools import partial

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from hyphsite.errors import InputError
from hyphsite.jobs.attempt import claim_job, run_job
from hyphsite.jobs.broker import send_job
from hyphsite.jobs.models import Job, JobState
from hyphsite.jobs.recovery import recover_jobs
from hyphsite.jobs.tasks import CURRENT_ATTEMPT, Cancelled, Json, TaskFunction, get_task_name, load_task
from hyphsite.progress import open_progress_bar


def build_job(function: TaskFunction, params: Json, **fields: object) -> Job:
    """Return an unsaved job for the task `function` and `params`."""
    task_name = get_task_name(function)
    task = load_task(task_name)
    return Job(
        task_name=task_name, params=params, queue_name=task.queue_name, repeatable=task.repeatable, **fields
    )


def enqueue(
    function: TaskFunction,
    params: Json,
    *,
    title: str,
    scope: str = "",
    user: User | None = None,
    deduplicate: bool = True,
) -> Job:
    """Queue `function(**params)` for a worker, and return the job.

    With `deduplicate`, an active job with the same function, `scope` and `params` is returned instead.
    """
    job = build_job(function, params, title=str(title), scope=scope, user=user)
    if deduplicate:
        job.fingerprint = hashlib.sha256(
            json.dumps([job.task_name, scope, params], sort_keys=True).encode()
        ).hexdigest()
    try:
        with transaction.atomic():
            job.save()
    except IntegrityError:
        if not deduplicate:
            raise
        return Job.objects.filter(fingerprint=job.fingerprint).latest("pk")
    transaction.on_commit(partial(send_job, job))
    return job


def run_now(
    function: TaskFunction, params: Json, *, title: str, scope: str = "", user: User | None = None
) -> Json:
    """Run `function(**params)` as a job in this process, with a progress bar on a terminal.

    Return its result or raise its error. Cancellation raises InputError.
    """
    recover_jobs()
    job = build_job(function, params, title=str(title), scope=scope, user=user)
    job.queue_name = ""
    with transaction.atomic():
        job.save()
        attempt = claim_job(job.pk)
    assert attempt is not None
    try:
        with open_progress_bar() as attempt.on_progress:
            return attempt.run()
    except Cancelled:
        raise InputError("The job was cancelled.") from None


def cancel(job: Job) -> None:
    """Cancel `job`: at once if it is queued, and at its next progress report if it is running.

    A job that has committed its change runs to the end, unless it is repeatable.
    """
    with transaction.atomic():
        Job.objects.active().filter(Q(published=False) | Q(repeatable=True), pk=job.pk).update(
            cancel_requested=True
        )
        Job.objects.filter(pk=job.pk, state=JobState.QUEUED).update(
            state=JobState.CANCELLED, finished=timezone.now()
        )
    job.refresh_from_db()


def run_parts(
    function: TaskFunction,
    parts: Sequence[Json],
    data: object,
    source: Json,
    on_progress: Callable[[int, int], None] = lambda done_count, total_count: None,
) -> list[Json]:
    """Return the result of `function(data, **part)` for each of `parts`, in order.

    Idle workers take some parts, and this process runs the others. Each other worker builds its own copy of
    `data`, once, by passing `source` to the task's `load`. The parts are deleted when the parent job ends.
    `on_progress` receives the completed and the total count. Outside a job, this is a plain loop.
    """
    attempt = CURRENT_ATTEMPT.get()
    if attempt is None:
        return [function(data, **part) for part in parts]
    children = Job.objects.bulk_create(
        build_job(function, {"source": source, "part": part}, parent=attempt.job) for part in parts
    )
    part_jobs = Job.objects.filter(pk__in=[child.pk for child in children]).order_by("pk")
    done_parts = part_jobs.filter(state=JobState.DONE)
    # Other workers start from the end, and this process from the beginning.
    for child in reversed(children[1:]):
        send_job(child)
    while True:
        on_progress(done_parts.count(), len(parts))
        attempt.report_progress(*attempt.progress)
        if failed_part := part_jobs.filter(state=JobState.FAILED).first():
            raise InputError(failed_part.error)
        if queued_part := part_jobs.filter(state=JobState.QUEUED).first():
            run_job(queued_part.pk, data)
        elif part_jobs.active().exists():
            time.sleep(0.1)
            recover_jobs()
        elif done_parts.count() == len(parts):
            return list(done_parts.values_list("result", flat=True))
        else:
            raise Cancelled
