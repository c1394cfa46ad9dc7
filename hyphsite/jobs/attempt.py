"""One attempt at a job: claiming it, sending heartbeats, and recording the outcome."""

import logging
import os
import socket
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from hyphsite.errors import get_user_message
from hyphsite.jobs.models import Job, JobState
from hyphsite.jobs.tasks import CURRENT_ATTEMPT, Cancelled, Json, load_task
from hyphsite.progress import ProgressReporter, ignore_progress

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5


class Attempt:
    """One run of a claimed `job`."""

    def __init__(self, job: Job) -> None:
        self.job = job
        # Once the job has ended, or a later attempt has it, this matches no row and updates do nothing.
        self.job_queryset = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=JobState.RUNNING)
        self.outer_attempt = CURRENT_ATTEMPT.get()
        self.progress: tuple[str, float | None] = ("", None)
        self.on_progress: ProgressReporter = ignore_progress
        self.must_stop = False

    def report_progress(self, message: str, fraction: float | None) -> None:
        """Record the progress for the next heartbeat, and pass it to `on_progress`.

        Raise Cancelled if it must stop.
        """
        if self.must_stop or (self.outer_attempt and self.outer_attempt.must_stop):
            raise Cancelled
        self.on_progress(message, fraction)
        self.progress = (message, fraction)

    def confirm_commit(self, result: Json | None = None) -> None:
        """Mark the job as published, and save `result`. Raise Cancelled if it was cancelled or taken over."""
        # The flag commits with the change. Until then `cancel` and `recover_jobs` wait for the row lock.
        uncancelled = self.job_queryset.filter(cancel_requested=False)
        if not uncancelled.update(published=True, result=result or F("result"), heartbeat=timezone.now()):
            raise Cancelled

    def run(self, data: object = None) -> Json:
        """Run the job, record the outcome and return the result. `data` is for a part of a job.

        An error is re-raised. After `confirm_commit` has saved the result, only an unexpected one is.
        """
        job = self.job
        token = CURRENT_ATTEMPT.set(self)
        try:
            with self.run_heartbeat():
                function = load_task(job.task_name).function
                result = function(data, **job.params["part"]) if job.parent_id else function(**job.params)
            self.record_outcome(JobState.DONE, result=result or {}, fraction=1)
        except (Exception, KeyboardInterrupt) as error:
            is_cancelled = isinstance(error, Cancelled | KeyboardInterrupt)
            unexpected_message = (
                f"An unexpected error ({type(error).__name__}) stopped the job. The log has details."
            )
            reason = "" if is_cancelled else get_user_message(error) or unexpected_message
            result = self.record_outcome(
                JobState.CANCELLED if is_cancelled else JobState.FAILED, error=reason
            )
            if not result or reason == unexpected_message:
                raise
            log.warning("job %d was stopped after it had saved its result: %r", job.pk, error)
        finally:
            CURRENT_ATTEMPT.reset(token)
        return result

    def record_outcome(self, state: JobState, **fields: object) -> Json:
        """Save the final `state` and `fields`, and return the result that `confirm_commit` saved, if any.

        If there is such a result, the job is recorded as done, whatever `state` is.
        """
        # A worker retries through a full disk or a database restart, so that the outcome is not lost.
        while True:
            try:
                saved_result: Json = self.job_queryset.values_list("result", flat=True).first() or {}
                if saved_result and state != JobState.DONE:
                    state, fields = JobState.DONE, {}
                if self.job_queryset.update(state=state, finished=timezone.now(), **fields):
                    # This also stops any part that another worker is still running.
                    self.job.children.all().delete()
                return saved_result
            except OperationalError as error:
                if not self.job.queue_name or connection.in_atomic_block:
                    raise
                log.warning("job %d cannot record that it is %s: %s", self.job.pk, state, error)
                connection.close()
                time.sleep(2)

    @contextmanager
    def run_heartbeat(self) -> Iterator[None]:
        """Send heartbeats from another thread while the body runs."""
        # Inside the caller's transaction, no other connection can see the job.
        if connection.in_atomic_block:
            yield
            return
        stop_event = threading.Event()
        thread = threading.Thread(target=self.send_heartbeats, args=[stop_event], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop_event.set()
            thread.join()

    def send_heartbeats(self, stop_event: threading.Event) -> None:
        """Save the progress and poll for cancellation every HEARTBEAT_SECONDS, until `stop_event` is set."""
        while not stop_event.wait(HEARTBEAT_SECONDS):
            message, fraction = self.progress
            try:
                self.job_queryset.update(heartbeat=timezone.now(), progress=message, fraction=fraction)
                self.must_stop = not self.job_queryset.filter(cancel_requested=False).exists()
            except DatabaseError as error:
                log.warning("job %d missed a heartbeat: %s", self.job.pk, error)
                connection.close()
        connection.close()


def get_machine_id() -> str:
    """Return an id that is equal for processes with the same host name and data directory."""
    return f"{socket.gethostname()} {zlib.crc32(bytes(settings.DATA_DIR)):08x}"


def claim_job(job_id: int) -> Attempt | None:
    """Mark the queued job `job_id` as running, and return its attempt. Return None if it is no longer queued.

    Of several workers that try, one succeeds.
    """
    with transaction.atomic():
        updated_count = Job.objects.filter(pk=job_id, state=JobState.QUEUED).update(
            state=JobState.RUNNING,
            attempt=F("attempt") + 1,
            host=get_machine_id(),
            pid=os.getpid(),
            heartbeat=timezone.now(),
        )
        return Attempt(Job.objects.get(pk=job_id)) if updated_count else None


def run_job(job_id: int, data: object = None) -> None:
    """Run the job `job_id`, unless another worker has claimed it.

    The outcome is saved and logged, not raised.
    """
    attempt = claim_job(job_id)
    if attempt is None:
        return
    job, start_time = attempt.job, time.monotonic()
    level = logging.DEBUG if job.parent_id else logging.INFO
    log.log(level, "job %d started, attempt %d: %r", job.pk, job.attempt, str(job))
    try:
        attempt.run(data)
    except Cancelled:
        log.log(level, "job %d cancelled", job.pk)
    except Exception as error:
        log.error("job %d failed: %s", job.pk, error, exc_info=get_user_message(error) is None)
    else:
        log.log(level, "job %d done in %.1f s", job.pk, time.monotonic() - start_time)


def run_queued_parts(first_part: Job) -> None:
    """Load the data of `first_part` once, then run the queued parts of its parent job, from the last.

    Stop early if a top-level job is waiting in the same queue.
    """
    load, source = load_task(first_part.task_name).load, first_part.params["source"]
    data = load(**source) if load else None
    queued_jobs = Job.objects.filter(state=JobState.QUEUED, queue_name=first_part.queue_name).order_by("pk")
    queued_parts = queued_jobs.filter(parent=first_part.parent_id)
    while (part := queued_parts.last()) and part.params["source"] == source:
        run_job(part.pk, data)
        if queued_jobs.filter(parent=None).exists():
            return  # A user is waiting for that job.
