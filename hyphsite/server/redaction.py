"""Keeps the secrets of one-time links out of the log. Django loads this module before any model."""

import logging

from django.http import HttpRequest


def redact_secret(text: str, request: HttpRequest | None) -> str:
    """Return `text` with an ellipsis in place of the secret in the URL of `request`, if it has one."""
    match = getattr(request, "resolver_match", None)
    return text.replace(match.kwargs["secret"], "…") if match and "secret" in match.kwargs else text


class SecretFilter(logging.Filter):
    """Redacts the path that Django logs with a server error."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = redact_secret(record.getMessage(), getattr(record, "request", None)), ()
        return True
