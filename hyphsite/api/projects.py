"""Projects, their lists and their jobs."""

from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Router, Schema
from pydantic import Field

from hyphsite import jobs
from hyphsite.api.base import ApiRequest, get_project_or_404, get_word_list_or_404, make_enum_schema
from hyphsite.jobs.models import Job, JobState
from wordlists.models import Project, Role, WordList

router = Router(tags=["Projects"])


class ProjectOut(Schema):
    slug: str
    name: str
    language: str
    left: int
    right: int
    role: str = Field(description="Your role: viewer, linguist or maintainer.")


class ListOut(Schema):
    slug: str
    name: str
    use: str
    weight: int
    pinned: bool
    counts: dict[str, int] = Field(description="Words by status, with `conflicts` and `total`.")


@router.get("/projects", response=list[ProjectOut])
def list_projects(request: ApiRequest) -> list[dict[str, object]]:
    return [
        vars(project) | {"role": role.name.lower()}
        for project in Project.objects.exclude_deleted().filter_accessible(request.user)
        if (role := project.get_role(request.user))
    ]


@router.get("/projects/{project}/lists", response=list[ListOut])
def list_lists(request: ApiRequest, project: str) -> list[WordList]:
    return list(get_project_or_404(request, project).lists)


@router.get("/projects/{project}/lists/{word_list}", response=ListOut)
def read_list(request: ApiRequest, project: str, word_list: str) -> WordList:
    return get_word_list_or_404(request, project, word_list)


class JobOut(Schema):
    id: int
    title: str
    state: Annotated[str, make_enum_schema("State", JobState)]
    is_active: bool = Field(description="Poll until this is false.")
    progress: str
    fraction: float | None
    result: dict[str, Any]
    error: str
    created: datetime
    finished: datetime | None


@router.get("/projects/{project}/jobs/{int:job_id}", response=JobOut, tags=["Jobs"])
def read_job(request: ApiRequest, project: str, job_id: int) -> Job:
    return get_object_or_404(Job, pk=job_id, scope=get_project_or_404(request, project).scope)


@router.post("/projects/{project}/jobs/{int:job_id}/cancel", response=JobOut, tags=["Jobs"])
def cancel_job(request: ApiRequest, project: str, job_id: int) -> Job:
    """Linguists cancel their own jobs, maintainers any. A running job stops a moment later."""
    job = get_object_or_404(Job, pk=job_id, scope=get_project_or_404(request, project, Role.LINGUIST).scope)
    if job.user_id != request.user.pk:
        get_project_or_404(request, project, Role.MAINTAINER)
    jobs.cancel(job)
    return job
