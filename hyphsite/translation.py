"""`gettext` for the packages that do not import Django."""

from collections.abc import Callable
from contextvars import ContextVar

# `LanguageMiddleware` sets it to Django's `gettext`. Outside a request, messages are in English.
TRANSLATOR: ContextVar[Callable[[str], str]] = ContextVar("translator", default=str)


def gettext(message: str) -> str:
    """Return `message` in the language of the current request."""
    return TRANSLATOR.get()(message)


def gettext_noop(message: str) -> str:
    """Return `message`, and mark it for extraction. It is translated where it is shown."""
    return message
