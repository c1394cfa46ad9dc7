"""The proofreading page, and the endpoint that assigns its words. It saves through `desk_action`."""

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe
from msgspec import Struct

from hyphsite.jobs import Json
from patterns.proofreading.pages import assign_page
from wordlists.models import Project, Role
from wordlists.projects.web import ProjectRequest, require_role
from wordlists.review import leases
from wordlists.review.desk.segments import build_segments
from wordlists.review.desk.views import KeyList, json_view
from wordlists.store.words import compute_stamp


class PageRequest(Struct):
    """Requests a page without the words `omitted`. It replaces the page that has the words `held`."""

    held: KeyList
    omitted: KeyList


@require_role(Role.LINGUIST)
@require_safe
def proofreading_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the proofreading page, whose script requests the words."""
    return render(request, "proofreading/page.html", {"project": project})


@json_view(PageRequest)
def assign_words(request: ProjectRequest, project: Project, payload: PageRequest) -> Json:
    """Lease the words of the next page and return them as HTML. Release the other words of the last page."""
    entries, empty_reason = assign_page(project, request.user, payload.omitted)
    leases.release_leases(project, request.user, set(payload.held) - {entry.key for entry in entries})
    context = {
        "project": project,
        "words": [(entry, compute_stamp(entry), build_segments(entry.marked_text)) for entry in entries],
    }
    return {"html": render_to_string("proofreading/words.html", context), "empty_reason": empty_reason}
