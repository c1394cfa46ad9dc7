"""Code that all routes share: authentication, the rate limit, input types and error responses."""

from collections.abc import Iterable
from enum import StrEnum
from operator import not_
from time import time
from typing import Annotated, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _
from ninja.errors import AuthenticationError, HttpError, Throttled, ValidationError
from ninja.security import HttpBearer
from ninja.throttling import BaseThrottle
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError, core_schema

from hyphsite.accounts.models import authenticate_token
from hyphsite.errors import InputError
from wordlists.models import Project, Role, WordList
from wordlists.projects.names import find_by_name
from wordlists.projects.web import check_role

MAX_REQUESTS_PER_MINUTE = 1200


def _reject_nul(text: str) -> str:
    """Reject `text` if it contains NUL, which PostgreSQL cannot store.

    This is not a `pattern` constraint, because the API reference would generate examples from that.
    """
    if "\0" in text:
        raise PydanticCustomError("nul", "Text cannot have a NUL character")
    return text


InputText = Annotated[str, Field(max_length=1000), AfterValidator(_reject_nul)]
MarkedText = Annotated[
    str, Field(description="With the kinds of its breaks; absent if all are plain.", exclude_if=not_)
]
PageSize = Annotated[int, Field(ge=1, le=1000)]

MAX_REPORTED_ERROR_COUNT = 5


class ApiRequest(HttpRequest):
    """A request whose `user` is authenticated."""

    user: User


class BearerAuth(HttpBearer):
    """Authenticates a request by its API token."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := authenticate_token(token):
            request.user = user
        return user


class RateLimit(BaseThrottle):
    """Limits requests per account, in each web process.

    Ninja's own throttles share their state between threads.
    """

    def allow_request(self, request: HttpRequest) -> bool:
        key = f"api-requests:{request.user.pk}:{time() // 60}"
        cache.add(key, 0, timeout=120)
        return cache.incr(key) <= MAX_REQUESTS_PER_MINUTE

    def wait(self) -> float:
        return 60 - time() % 60


def get_project_or_404(request: ApiRequest, name: str, role: Role = Role.VIEWER) -> Project:
    """Return the project `name`.

    Raise Http404 if the user cannot see it, and PermissionDenied if they lack `role`.
    """
    if not (project := find_by_name(Project.objects.exclude_deleted().filter_accessible(request.user), name)):
        raise Http404
    check_role(project.get_role(request.user), role)
    return project


def get_word_list_or_404(request: ApiRequest, project: str, name: str) -> WordList:
    """Return the list `name` of `project`. Raise Http404 if either is missing, or hidden from the user."""
    if not (word_list := find_by_name(get_project_or_404(request, project).lists, name)):
        raise Http404
    return word_list


class StrictInput(BaseModel):
    # A misspelt option must not silently fall back to the default.
    model_config = ConfigDict(extra="forbid")


class RequestParameters(StrictInput):
    """The fields of a query or a form."""

    @model_validator(mode="before")
    @classmethod
    def restore_unknown_fields(cls, known_fields: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        """Add back the fields that Ninja has dropped as unknown, so that validation rejects them."""
        request = (info.context or {})["request"]
        return dict.fromkeys([*request.GET, *request.POST]) | known_fields


def make_choice_schema(choices: Iterable[str]) -> GetPydanticSchema:
    """Return an annotation like `Literal`, for `choices` that are defined elsewhere."""
    schema = core_schema.literal_schema([str(choice) for choice in choices])
    return GetPydanticSchema(lambda _type, _handler: schema.copy())


def make_enum_schema(name: str, enum: type[StrEnum]) -> GetPydanticSchema:
    """Return an annotation that publishes the values of `enum` as the OpenAPI component `name`.

    Generated clients use the component's name, so it must not depend on the name of the class.
    """
    public_enum = StrEnum(name, {member.name: member.value for member in enum})  # type: ignore[misc]
    return GetPydanticSchema(lambda _type, handler: handler.generate_schema(public_enum))


def make_error_response(status: int, message: str, **headers: str) -> HttpResponse:
    """Return a JSON error response with `status`, and with `message` as its `detail`."""
    return JsonResponse({"detail": message}, status=status, headers=headers)


def handle_exception(request: HttpRequest, error: object) -> HttpResponse:
    """Return the JSON response for `error`. A full disk or a bug is re-raised, for the site's own handler."""
    assert isinstance(error, Exception)
    match error:
        case AuthenticationError():
            message = _("Send a token from your account page as “Authorization: Bearer TOKEN”.")
            return make_error_response(401, message, **{"WWW-Authenticate": "Bearer"})
        case PermissionDenied():
            return make_error_response(403, str(error))
        case Http404():
            # The same message for a missing resource and an inaccessible one.
            return make_error_response(404, _("There is nothing at this URL that you may see."))
        case Throttled():
            return make_error_response(429, _("The limit is %d requests a minute.") % MAX_REQUESTS_PER_MINUTE)
        case RequestDataTooBig() | HttpError(__cause__=RequestDataTooBig()):
            message = _("Apart from a file, a request may have at most %d MB.")
            return make_error_response(413, message % ((settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) // 2**20))
        case HttpError(__cause__=ValueError() | RecursionError() as cause):
            return make_error_response(400, _("The body is not JSON: %s.") % cause)
        case HttpError():
            return make_error_response(error.status_code, str(error))
        case MultiPartParserError() | SuspiciousOperation():
            return make_error_response(400, str(error))
        case ValidationError():
            messages = [
                f"{_format_field_path(detail['loc'])}: {detail['msg']}."
                for detail in error.errors[:MAX_REPORTED_ERROR_COUNT]
            ]
            return make_error_response(422, " ".join(messages))
        case InputError():
            return make_error_response(422, str(error))
    raise error


def _format_field_path(location: tuple[str | int, ...]) -> str:
    """Format `location`: `("body", "payload", "words", 0)` gives `words.0`.

    Every route calls its input `payload`.
    """
    return ".".join(str(part) for part in location[1:] if part != "payload") or str(location[0])
