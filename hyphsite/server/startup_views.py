"""The progress of the startup process on pages, and the page that waits for the engine."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from hyphsite.server.middleware import Handler
from hyphsite.server.startup import IS_RETRYABLE, STATUS, EngineNotReadyError, Stage


def build_startup_context(request: HttpRequest) -> dict[str, Any]:
    """Return the context of startup/notice.html. It is empty unless a long stage is running.

    The page reloads when the startup process reaches `reload_stage`.
    """
    stage = STATUS.stage
    if stage not in (Stage.COMPILING, Stage.BUILDING_EXAMPLES):
        return {}
    lists_projects = request.resolver_match and request.resolver_match.view_name == "projects"
    return {
        "startup": {"is_compiling": stage == Stage.COMPILING, "percent": STATUS.percent},
        "reload_stage": Stage.FINISHED.name if lists_projects else "",
    }


@login_not_required
@never_cache
@require_safe
def startup_progress(request: HttpRequest) -> HttpResponse:
    """Respond with the current notice, or reload the page if the parameter `reload_stage` is reached."""
    reload_stage = Stage.__members__.get(request.GET.get("reload_stage", ""))
    if reload_stage is not None and STATUS.stage >= reload_stage:
        return HttpResponseClientRefresh()
    return render(request, "startup/notice.html", {"reload_stage": reload_stage.name if reload_stage else ""})


class EngineWaitMiddleware:
    """Replaces a page that needs the engine, while that is compiled, with one that reloads afterwards.

    Any other request blocks instead, because a script or a submitted form cannot be reloaded.
    """

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        is_page = "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/")
        token = IS_RETRYABLE.set(request.method == "GET" and is_page)
        try:
            return self.get_response(request)
        finally:
            IS_RETRYABLE.reset(token)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, EngineNotReadyError):
            return None
        # The stage may have ended since the exception, but the page must still poll once.
        context = {
            "startup": {"is_compiling": True, "percent": STATUS.percent},
            "reload_stage": Stage.BUILDING_EXAMPLES.name,
        }
        return render(request, "startup/waiting.html", context, status=503)
