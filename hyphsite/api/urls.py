"""Assembles the routers and the API reference page."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required, login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, re_path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.docs import DocsBase
from ninja.responses import Response

from hyphsite.api import base, imports, patterns, projects, review, words
from hyphsite.api.base import ApiRequest, BearerAuth, RateLimit
from hyphsite.api.examples import add_examples

View = Callable[..., HttpResponse]

DESCRIPTION = """Create a token on [your account page](/account/), and give it under Authorize.
The examples name a project of yours, and Execute really acts on it.
An error response is `{"detail": "a sentence"}`."""


def require_token_or_session(view: Any) -> Any:
    """Wrap `view` to accept a bearer token or a session.

    Both browsers and client generators read the API's schema.
    """

    def wrapper(request: HttpRequest) -> Any:
        if "Authorization" not in request.headers:
            return login_required(view)(request)
        return (
            view(request) if BearerAuth()(request) else base.handle_exception(request, AuthenticationError())
        )

    return wrapper


def as_api_route(view: View) -> View:
    """Wrap `view` so that a token replaces the session and the CSRF check, and a 405 response is JSON."""

    @login_not_required
    @csrf_exempt
    @never_cache
    def route(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code == 405:
            return base.make_error_response(
                405, _("Use %s here.") % response["Allow"], Allow=response["Allow"]
            )
        return response

    return route


def not_found(request: HttpRequest) -> HttpResponse:
    """Respond with a JSON 404 to an unknown path."""
    return base.handle_exception(request, Http404())


class ApiReference(DocsBase):
    """Swagger UI, from this site's own static files."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **arguments: Any) -> HttpResponse:
        swagger = {"url": self.get_openapi_url(api, arguments), "deepLinking": True}
        return render(request, "api.html", {"swagger": swagger})


api = NinjaAPI(
    title="Hyphsite",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=BearerAuth(),
    throttle=RateLimit(),
    docs=ApiReference(),
    docs_decorator=require_token_or_session,
)
for exception_type in Exception, Http404, HttpError, ValidationError:
    api.add_exception_handler(exception_type, base.handle_exception)
for module in projects, imports, words, review, patterns:
    api.add_router("", module.router)


@require_token_or_session
def openapi_schema(request: ApiRequest) -> HttpResponse:
    """Respond with the OpenAPI document, with examples from the user's own project."""
    return Response(add_examples(api.get_openapi_schema(), request.user))


routes: Any = api.urls
for pattern in routes[0]:
    pattern.callback = as_api_route(openapi_schema if pattern.name == "openapi-json" else pattern.callback)

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="api:openapi-view"), name="api"),
    path("", routes),
    re_path("", as_api_route(not_found), name="api_nowhere"),
]
