"""What all of a project's views share: checking the role, starting a job, sending a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from hashlib import sha256
from typing import Any, cast
from urllib.parse import unquote, urlsplit

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import resolve
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_htmx.middleware import HtmxDetails

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from hyphsite.jobs.tasks import Json, TaskFunction, get_task_name
from wordlists.models import Project, Role

SETTINGS_EDITED_MESSAGE = gettext_lazy(
    "Nothing was applied: you have edited the settings. This is a new preview."
)


class ProjectRequest(HttpRequest):
    """An authenticated request. `require_role` sets the project and the role, for views and templates."""

    user: User
    htmx: HtmxDetails
    project: Project
    role: Role
    is_linguist: bool  # or a higher role
    is_maintainer: bool


View = Callable[..., HttpResponseBase]


def check_role(role: Role | None, required_role: Role) -> Role:
    """Return `role` if it is at least `required_role`. Raise Http404 if it is None, else PermissionDenied."""
    # A non-member must not learn that the project exists.
    if role is None:
        raise Http404
    if role < required_role:
        raise PermissionDenied(_("This needs the role of %(role)s.") % {"role": required_role.label})
    return role


def require_role(role: Role, *, post_role: Role | None = None) -> Callable[[View], View]:
    """Return a view decorator that requires `role`, or `post_role` for methods other than GET and HEAD.

    The view receives the URL's `project` slug as a Project, and a `word_list` slug as a WordList.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def wrapper(http_request: HttpRequest, project: str, **kwargs: Any) -> HttpResponseBase:
            request = cast(ProjectRequest, http_request)
            current_project = get_object_or_404(Project.objects.exclude_deleted(), slug=project)
            required_role = role if request.method in ("GET", "HEAD") else post_role or role
            request.role = check_role(current_project.get_role(request.user), required_role)
            request.is_linguist = request.role >= Role.LINGUIST
            request.is_maintainer = request.role >= Role.MAINTAINER
            request.project = current_project
            if "word_list" in kwargs:
                kwargs["word_list"] = get_object_or_404(current_project.lists, slug=kwargs["word_list"])
            return view(request, current_project, **kwargs)

        vars(wrapper)["role"] = role
        return wrapper

    return decorate


def can_access_url(request: ProjectRequest, url: str) -> bool:
    """Return whether the user's role suffices for the project's page at `url`."""
    return request.role >= getattr(resolve(unquote(urlsplit(url).path)).func, "role", Role.VIEWER)


def start_job(request: ProjectRequest, task: TaskFunction, params: Json, title: str) -> HttpResponse:
    """Enqueue `task` for the request's project, and return a response that shows its progress."""
    project = request.project
    job = jobs.enqueue(task, params, title=title, scope=project.scope, user=request.user)
    if request.htmx:
        return render(request, "jobs/progress.html", {"job": job, "project": project, "follow": True})
    return redirect("job", project.slug, job.pk)


def build_download_headers(filename: str) -> dict[str, str]:
    """Return the headers that make a response a download named `filename`."""
    return {"Content-Disposition": str(content_disposition_header(True, filename))}


def build_download_response(
    filename: str, data: bytes | str, media_type: str = "application/octet-stream"
) -> HttpResponse:
    """Return a response that downloads `data` as `filename`."""
    return HttpResponse(data, media_type, headers=build_download_headers(filename))


def compute_form_token(request: ProjectRequest, file: bytes = b"") -> str:
    """Return an idempotency token, which is equal only if a double click or a reload resubmits the same form.

    Django's CSRF field differs on each rendering, so a newly rendered page gives a new token. Without that
    field the token is empty.
    """
    if "csrfmiddlewaretoken" not in request.POST:
        return ""
    return sha256(f"{request.get_full_path()} {request.POST.urlencode()} ".encode() + file).hexdigest()


def redirect_back(request: ProjectRequest, fallback: str, *args: object) -> HttpResponse:
    """Redirect to the form's `next` if it is a path on this site, and otherwise to `fallback` with `args`."""
    next_url = request.POST.get("next", "")
    if next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None):
        return redirect(next_url)
    return redirect(fallback, *args)


@contextmanager
def flash_input_errors(request: ProjectRequest) -> Iterator[None]:
    """Catch an InputError in the block, and show it as a message on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def redirect_if_edited(
    request: ProjectRequest, url: str, build_form: Callable[[QueryDict], BaseForm]
) -> HttpResponse | None:
    """Return a redirect to a new preview at `url` if the posted settings were edited, otherwise None.

    They were edited if they differ from those in the query string.
    """
    if "typed" not in request.POST:  # static/forms.js sends it
        return None
    typed_data = QueryDict(request.POST["typed"])
    current_form, previewed_form = build_form(typed_data), build_form(request.GET)
    if (
        current_form.is_valid()
        and previewed_form.is_valid()
        and current_form.cleaned_data == previewed_form.cleaned_data
    ):
        return None
    messages.warning(request, SETTINGS_EDITED_MESSAGE)
    return redirect(f"{url}?{typed_data.urlencode()}")


def parse_int_or_404(text: str | None) -> int:
    """Parse `text` as an id or a page number. Raise Http404 unless it is 1 to 15 ASCII digits."""
    if not text or not text.isascii() or not text.isdecimal() or len(text) > 15:
        raise Http404
    return int(text)


def find_active_job(project: Project, task: TaskFunction) -> Job | None:
    """Return the project's queued or running job of `task`, or None."""
    return Job.objects.active().filter(scope=project.scope, task_name=get_task_name(task)).first()
