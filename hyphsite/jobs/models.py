"""The `Job` model, which stores the whole state of a background job."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class JobState(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


ACTIVE_STATES = (JobState.QUEUED, JobState.RUNNING)


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        """Filter to the jobs that are queued or running."""
        return self.filter(state__in=ACTIVE_STATES)


class Job(models.Model):
    """One background job. All its state is in this row; the queue only passes its id to the workers."""

    task_name = models.CharField(max_length=200)
    params = models.JSONField(default=dict)
    title = models.TextField(blank=True)
    scope = models.CharField(max_length=100, blank=True, db_index=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="children")
    # Empty for a job that a command runs in the foreground.
    queue_name = models.CharField(max_length=10, blank=True)
    repeatable = models.BooleanField(default=False)
    # A hash of task name, scope and parameters, so that a double click starts one job. May be empty.
    fingerprint = models.CharField(max_length=64, blank=True)

    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    host = models.CharField(max_length=255, blank=True)
    pid = models.PositiveIntegerField(default=0)
    # The last heartbeat or, while the job waits, when it was last sent to the queue.
    heartbeat = models.DateTimeField(default=timezone.now)
    progress = models.TextField(blank=True)
    fraction = models.FloatField(null=True, blank=True)
    cancel_requested = models.BooleanField(default=False)
    published = models.BooleanField(default=False)
    result = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)

    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["fingerprint"],
                condition=models.Q(state__in=["queued", "running"]) & ~models.Q(fingerprint=""),
                name="one_active_job_per_submission",
            )
        ]

    def __str__(self) -> str:
        return self.title or self.task_name

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def can_be_cancelled(self) -> bool:
        return self.repeatable or not self.published

    @property
    def percent(self) -> int | None:
        return None if self.fraction is None else round(100 * self.fraction)
