"""Device cookies, which give a browser that has signed in its own count of failed sign-ins.

Clients may share an IP address, as behind a proxy that is not trusted. A stranger's failures then cannot lock
a user out of that browser. See OWASP's "Slow Down Online Guessing Attacks with Device Cookies".
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

COOKIE_NAME = "hyphsite_device"
COOKIE_AGE = timedelta(days=365)


def set_device_cookie(response: HttpResponse, user: User) -> HttpResponse:
    """Return `response` with a device cookie, which is valid for `user` until the password changes."""
    response.set_signed_cookie(
        COOKIE_NAME,
        secrets.token_hex(8),
        salt=user.get_session_auth_hash(),
        max_age=COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def get_lockout_name(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """Return the username in `credentials`, followed by the device id if `request` has that user's cookie."""
    username = (credentials or request.POST).get("username", "")
    if COOKIE_NAME in request.COOKIES and (user := User.objects.filter(username=username).first()):
        salt = user.get_session_auth_hash()
        if device_id := request.get_signed_cookie(COOKIE_NAME, None, salt, COOKIE_AGE):
            return f"{username} {device_id}"
    return username
