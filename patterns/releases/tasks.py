"""The release jobs. Each imports its implementation lazily, so that pages do not load the engine."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _
from msgspec import convert

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from patterns.releases.plans import ReleasePlan
from wordlists.models import Analysis, Project, Upload


@jobs.task("releases.create_draft", queue_name="long", repeatable=True)
def create_draft(project_id: int, plan: Json) -> Json:
    """Create a release draft from `plan`, a ReleasePlan as JSON."""
    from patterns.releases import builder

    project = Project.objects.get(pk=project_id)
    draft = builder.create_draft(project, convert(plan, ReleasePlan))
    return {"url": reverse("release_draft", args=[project.slug, draft.pk])}


@jobs.task("releases.publish_draft", queue_name="long")
def publish_draft(draft_id: int, author_id: int) -> Json:
    """Publish the draft `draft_id`. Raise InputError if it no longer exists."""
    from patterns.releases import builder

    if not (draft := Analysis.objects.filter(pk=draft_id).first()):
        raise InputError(_("This draft has since been released, dropped or checked again."))
    return {"url": builder.publish_draft(draft, User.objects.get(pk=author_id)).get_absolute_url()}


@jobs.task("releases.build_kit", queue_name="long", repeatable=True)
def build_kit(project_id: int, list_id: int | None, round_number: int | None) -> Json:
    """Build the patgen kit of the list `list_id`, or of all training lists, and store it as an Upload.

    `round_number` selects the revision and the recipe of an earlier round.
    """
    from patterns.releases.kit import PatgenKit

    project = Project.objects.get(pk=project_id)
    kit = PatgenKit(project, project.word_lists.filter(pk=list_id or 0).first(), round_number)
    upload = Upload.create_from_bytes(project, kit.filename, b"".join(kit.iter_archive()))
    return {"kit": upload.pk, "notes": kit.notes, "url": reverse("kit", args=[project.slug, upload.pk])}
