"""The health check for monitors and load balancers. It is public, so it gives no details."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hyphsite.directories import is_disk_nearly_full
from hyphsite.jobs.models import Job, JobState

STALL_TIMEOUT = timedelta(minutes=2)


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Respond with 200, or with 503 and the problems of the workers, the database and the disk."""
    problems = []
    try:
        if has_stalled_jobs():
            problems.append("no worker is taking jobs")
    except DatabaseError:
        problems.append("the database does not answer")
    if is_disk_nearly_full(settings.DATA_DIR):
        problems.append("the disk is nearly full")
    return JsonResponse({"ok": not problems, "problems": problems}, status=503 if problems else 200)


def has_stalled_jobs() -> bool:
    """Return whether an active job is older than STALL_TIMEOUT, with no heartbeat in its queue since."""
    cutoff = timezone.now() - STALL_TIMEOUT
    busy_queues = Job.objects.filter(state=JobState.RUNNING, heartbeat__gt=cutoff).values("queue_name")
    return (
        Job.objects.active()
        .filter(created__lt=cutoff, parent=None)
        .exclude(queue_name__in=busy_queues)
        .exists()
    )
