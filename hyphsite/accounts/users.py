"""Finds an account by its username, and changes its permissions."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from hyphsite.accounts import links
from hyphsite.accounts.models import ApiToken, Link, LinkPurpose
from hyphsite.errors import InputError

# Sent with `user`, inside `lock_accounts`, when that user has become or ceased to be a site maintainer.
site_role_changed = Signal()


def _fold_case(name: str) -> str:
    """Return `name` case-folded, with I, ı, İ and i equal. SQLite can fold only ASCII letters."""
    return unicodedata.normalize("NFKC", name).upper().casefold().replace("i\N{COMBINING DOT ABOVE}", "i")


def find_user(name: str) -> User | None:
    """Return the user called `name`, in any case, or None.

    An early site may have accounts that differ only in case, so an exact match has priority.
    """
    if exact_match := User.objects.filter(username=User.normalize_username(name)).first():
        return exact_match
    folded_name, names = _fold_case(name), User.objects.order_by("pk").values_list("pk", "username")
    return next(
        (User.objects.get(pk=pk) for pk, username in names if _fold_case(username) == folded_name), None
    )


def validate_username(name: str) -> None:
    """Raise InputError if an account has `name`, in any case."""
    if find_user(name):
        raise InputError(_("That username is taken. Capital letters make no difference."))


@contextmanager
def lock_accounts() -> Iterator[None]:
    """Open a transaction in which no other request adds an account or changes permissions.

    It locks the oldest user.
    """
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).order_by("pk").first()
        yield


def set_user_flags(user: User, actor: User, **flags: bool) -> None:
    """Set `is_superuser` or `is_active` of `user`.

    A change of `is_active` deletes the user's sessions, API tokens and unused links. A change of
    `is_superuser` deletes the links that it invalidates. Raise PermissionDenied unless `actor` is a site
    maintainer.
    """
    with lock_accounts():
        # Two site maintainers who remove each other at once would otherwise leave the site with none.
        _check_site_maintainer(actor)
        if not User.objects.filter(pk=user.pk).exclude(**flags).update(**flags):
            return
        # On reinstating too, for a session that was being opened at the moment of suspension.
        if "is_active" in flags:
            _delete_sessions(user)
            ApiToken.objects.filter(user=user).delete()
            links.revoke_links(user)
        if "is_superuser" in flags:
            Link.objects.filter(issuer=user, scope="", used_by=None).delete()
            site_role_changed.send(User, user=user)


def issue_reset_link(user: User, issuer: User) -> str:
    """Create a site-wide link that resets the password of `user`, and return its secret.

    Raise PermissionDenied unless `issuer` is a site maintainer.
    """
    with lock_accounts():
        _check_site_maintainer(issuer)
        return links.create_link(LinkPurpose.RESET, user=user, issuer=issuer)


def _check_site_maintainer(user: User) -> None:
    """Raise PermissionDenied unless the stored row of `user` is an active superuser."""
    if not User.objects.filter(pk=user.pk, is_superuser=True, is_active=True).exists():
        raise PermissionDenied


def _delete_sessions(user: User) -> None:
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
