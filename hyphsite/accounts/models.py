"""One-time links and API tokens, of which only hashes are stored, and the key that signs sessions."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


def hash_secret(secret: str) -> str:
    """Return the digest under which `secret` is stored."""
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


class LinkPurpose(models.TextChoices):
    """What a one-time link does: create the first maintainer, invite a member, or reset a password."""

    FIRST = "first"
    INVITATION = "invitation"
    RESET = "reset"


class Link(models.Model):
    """A one-time link. A used one is kept until it expires, so that pages can show who used it."""

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=10, choices=LinkPurpose)
    # Whose password it resets.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    issuer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    # Where it was issued, such as "project:3", and the role that it grants there. Empty for the site.
    scope = models.CharField(max_length=100, blank=True)
    role = models.CharField(max_length=20, blank=True)
    note = models.CharField(max_length=100, blank=True)
    expires = models.DateTimeField()
    used_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )

    def __str__(self) -> str:
        return f"{self.purpose} link {self.pk}"


class ApiToken(models.Model):
    """An API token, which authenticates a script as `user`."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class SharedKey(models.Model):
    """The one secret key of all web servers on a PostgreSQL database, unless HYPHSITE_SECRET_KEY is set."""

    key = models.TextField()

    def __str__(self) -> str:
        return "the shared key"


def create_token(user: User, name: str) -> str:
    """Create an API token called `name` for `user`, and return its secret, which is not stored."""
    secret = f"hyph_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=hash_secret(secret))
    return secret


def authenticate_token(secret: str) -> User | None:
    """Return the active user whose token has `secret`, or None, and update the token's `last_used`."""
    token = (
        ApiToken.objects.select_related("user")
        .filter(digest=hash_secret(secret), user__is_active=True)
        .first()
    )
    if token is None:
        return None
    # Updated once an hour at most, so that reading through the API seldom needs the write lock.
    if token.last_used is None or token.last_used < timezone.now() - timedelta(hours=1):
        ApiToken.objects.filter(pk=token.pk).update(last_used=timezone.now())
    return token.user
