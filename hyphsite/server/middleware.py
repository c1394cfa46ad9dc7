"""Middleware for logging, sign-in and size limits, and the error pages."""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from hyphsite.errors import CORRUPT_DATABASE_MESSAGE, DISK_FULL_MESSAGE, is_corruption_error, is_disk_full
from hyphsite.server.proxies import get_client_ip
from hyphsite.server.redaction import redact_secret

log = logging.getLogger("hyphsite.requests")

Handler = Callable[[HttpRequest], HttpResponse]


def log_requests(get_response: Handler) -> Handler:
    """Log each POST, error response and slow request at level INFO, and other requests at DEBUG.

    Only a signed-in user's IP address is logged, so that readers and their reports stay anonymous.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        start_time = time.monotonic()
        response = get_response(request)
        seconds = time.monotonic() - start_time
        is_notable = request.method == "POST" or response.status_code >= 400 or seconds > 1
        level = logging.INFO if is_notable else logging.DEBUG
        if log.isEnabledFor(level):
            path = redact_secret(escape_uri_path(request.path), request)
            # After a server error, looking the user up could fail as well.
            is_signed_in = (
                hasattr(request, "user") and response.status_code < 500 and request.user.is_authenticated
            )
            client = f"{request.user} {get_client_ip(request) or '-'}" if is_signed_in else "- -"
            log.log(
                level,
                "%s %s %s %d %.0f ms",
                client,
                request.method,
                path,
                response.status_code,
                seconds * 1e3,
            )
        return response

    return middleware


class SignInMiddleware(LoginRequiredMiddleware):
    """Requires sign-in for every page, and afterwards returns the user to the page that they were on."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # The URL of a form action or of an htmx fragment is not a page to return to.
        htmx_url = request.headers.get("HX-Current-URL")
        page_url = htmx_url or (request.method == "POST" and request.headers.get("Referer"))
        if not page_url:
            return super().handle_no_permission(request, view_func)
        response = redirect_to_login(urlsplit(page_url)._replace(scheme="", netloc="", fragment="").geturl())
        return HttpResponseClientRedirect(response.url) if htmx_url else response


class LimitsMiddleware(MiddlewareMixin):
    """Rejects a path that contains NUL, and a body larger than UPLOAD_LIMIT."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # No name contains NUL, and PostgreSQL rejects it in a query.
        if "\0" in request.path:
            return render_error(request, _("There is nothing at this URL that you may see."), 404)
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > settings.UPLOAD_LIMIT:
            return reject_large_upload(request)
        return None


def reject_large_upload(request: HttpRequest) -> HttpResponse:
    """Return the response to a `request` whose body is larger than UPLOAD_LIMIT."""
    message = _("The upload is larger than the limit of %d MB. Split the file and send its parts.")
    return render_error(request, message % (settings.UPLOAD_LIMIT // 2**20), 413)


def server_error(request: HttpRequest) -> HttpResponse:
    """Respond to an unhandled exception. A full disk and a corrupt database have their own messages."""
    if is_disk_full(sys.exception()):
        return render_error(request, DISK_FULL_MESSAGE, 507)
    message = _("Something went wrong. The error is in the server’s log; tell a maintainer if it comes back.")
    return render_error(
        request, CORRUPT_DATABASE_MESSAGE if is_corruption_error(sys.exception()) else message, 500
    )


def render_error(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """Return `message` with `status`: as JSON if `request` has a bearer token, and else as a page."""
    if request.headers.get("Authorization", "").startswith("Bearer "):
        return JsonResponse({"detail": message}, status=status)
    # Rendered without the request, so that it needs no database.
    return HttpResponse(render_to_string("error.html", {"message": message}), status=status)
