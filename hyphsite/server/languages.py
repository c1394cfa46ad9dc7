"""Chooses the language of a response. Only TRANSLATED_ROUTES follow the user's language.

All other routes respond wholly in English. So the API and exports never vary, and no page mixes languages or
number formats. Commands and jobs activate no language. Text that a translated route stores must not be
translated, because other users read it.
"""

from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.urls import Resolver404, resolve
from django.utils import translation

from hyphsite.translation import TRANSLATOR

# The sources of their messages are listed in tools/translations/sources.py.
TRANSLATED_ROUTES = {
    *("sign_in", "first_maintainer", "join", "member_reset", "reset_password"),
    *("account", "change_password", "revoke_token"),
    *("projects", "project", "job", "job_cancel", "letters", "startup_progress"),
    *("queues", "queue", "discussion_desk", "learn", "explain"),
    *("desk_act", "desk_deal", "desk_evidence", "desk_group", "desk_same_correction"),
    *("proofreading", "proofreading_words"),
    *("thread", "discussion", "waiting", "reports"),
    *("public_releases", "public_release", "report_word"),
}


def is_translated(path: str) -> bool:
    """Return whether the response for `path` is translated. The page for an unknown path is."""
    try:
        return resolve(path).view_name in TRANSLATED_ROUTES
    except Resolver404:
        return True


class LanguageMiddleware(LocaleMiddleware):
    """Sets `request.LANGUAGE_CODE` to the user's language, and activates it if the route is translated."""

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        TRANSLATOR.set(translation.gettext)
        if request.LANGUAGE_CODE != settings.LANGUAGE_CODE and not is_translated(request.path_info):
            translation.activate(settings.LANGUAGE_CODE)
