"""The home page: the user's projects, each with its errors, its waiting words and its newest release."""

from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import render

from patterns.models import Release
from patterns.running_text.results import TextScore
from patterns.training.freshness import describe_release_staleness
from wordlists.models import Project, Role
from wordlists.projects.web import ProjectRequest
from wordlists.review.items.queries import count_open_items


class ProjectSummary(NamedTuple):
    """What the list shows of `project`."""

    project: Project
    text_score: TextScore | None  # of the latest round, on the verified words
    has_round: bool
    open_item_count: int
    release: Release | None  # the newest
    release_staleness: str  # why `release` is out of date; empty if it is not


def load_project_summary(project: Project) -> ProjectSummary:
    """Return the summary of `project` from stored scores and counts, without reading its words."""
    round_ = project.rounds.only("project", "running_text").first()
    release = project.releases.defer("plan", "facts").first()
    return ProjectSummary(
        project,
        round_.running_text.verified if round_ and round_.running_text else None,
        round_ is not None,
        sum(count_open_items(project).values()),
        release,
        describe_release_staleness(release) if release else "",
    )


def project_list(request: ProjectRequest) -> HttpResponse:
    """List the user's projects, and the deleted ones that the user may restore."""
    projects = Project.objects.filter_accessible(request.user)
    deleted_projects = [
        project
        for project in projects.exclude(deleted_at=None)
        if project.get_role(request.user) == Role.MAINTAINER
    ]
    summaries = [load_project_summary(project) for project in projects.exclude_deleted()]
    return render(
        request, "loop/projects.html", {"summaries": summaries, "deleted_projects": deleted_projects}
    )
