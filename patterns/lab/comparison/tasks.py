"""The job that sends a blind sample to review."""

from django.contrib.auth.models import User

from hyphsite import jobs
from hyphsite.jobs import Json
from patterns.lab.comparison import blind
from patterns.models import PatternSet


@jobs.task("lab.send_blind_sample", queue_name="short")
def send_blind_sample(old_set_id: int, new_set_id: int, user_id: int, size: int, url: str) -> Json:
    """Send `size` words in which two sets differ to review, for `user_id`. `url` shows the result."""
    old_set, new_set = (PatternSet.objects.get(pk=pk) for pk in (old_set_id, new_set_id))
    blind.send_blind_sample(old_set, new_set, User.objects.get(pk=user_id), size)
    return {"url": url}
