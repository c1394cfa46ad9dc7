"""One-time links. Users send them to each other, because the site may have no mail server."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from hyphsite.accounts.models import Link, LinkPurpose, hash_secret

LIFETIME_BY_PURPOSE = {
    LinkPurpose.FIRST: timedelta(days=7),
    LinkPurpose.INVITATION: timedelta(days=7),
    LinkPurpose.RESET: timedelta(days=1),
}


def create_link(purpose: LinkPurpose, **fields: object) -> str:
    """Create a link for `purpose`, and return its secret, which is not stored.

    A password reset link replaces its issuer's earlier one for the same user. Expired links are deleted.
    """
    now = timezone.now()
    Link.objects.filter(expires__lte=now).delete()
    if purpose == LinkPurpose.RESET:
        Link.objects.filter(purpose=purpose, **{"issuer": None, **fields}).delete()
    secret = secrets.token_urlsafe(24)
    Link.objects.create(
        digest=hash_secret(secret), purpose=purpose, expires=now + LIFETIME_BY_PURPOSE[purpose], **fields
    )
    return secret


def filter_valid_links(purpose: LinkPurpose) -> QuerySet[Link]:
    """Return the unused, unexpired links for `purpose` whose user and issuer are not suspended."""
    links = Link.objects.filter(purpose=purpose, used_by=None, expires__gt=timezone.now())
    return links.exclude(user__is_active=False).exclude(issuer__is_active=False)


def find_site_link(purpose: LinkPurpose, secret: str) -> Link | None:
    """Return the valid site-wide link with `secret`, or None. A project looks up its own links."""
    return filter_valid_links(purpose).filter(digest=hash_secret(secret), scope="").first()


def consume_link(link: Link, user: User) -> bool:
    """Mark `link` as used by `user`, and return whether it was unused.

    Of two concurrent requests, one gets True. Call it in the transaction that acts on the link.
    """
    return Link.objects.filter(pk=link.pk, used_by=None).update(used_by=user) > 0


def revoke_links(user: User) -> None:
    """Delete the unused links that `user` issued, and those that would reset the password of `user`."""
    Link.objects.filter(Q(user=user) | Q(issuer=user), used_by=None).delete()


def find_link_consumer(secret: str) -> User | None:
    """Return the user who used the link with `secret`, or None if it is unused, expired or unknown."""
    link = Link.objects.filter(digest=hash_secret(secret), expires__gt=timezone.now()).first()
    return link.used_by if link else None


def has_site_maintainer() -> bool:
    """Return whether an active superuser exists."""
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def create_first_maintainer_link() -> str | None:
    """Create a link for the first maintainer to sign up, and return its URL path.

    Return None if the site has a maintainer.
    """
    if has_site_maintainer():
        return None
    return reverse("first_maintainer", args=[create_link(LinkPurpose.FIRST)])
