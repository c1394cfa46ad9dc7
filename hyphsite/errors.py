"""Distinguishes the errors that a user can act on from bugs. No Django."""

import errno

DISK_FULL_MESSAGE = "The disk is full, so the change was not saved. Free some space and try again."
CORRUPT_DATABASE_MESSAGE = "The database is damaged. Restore a backup with `hyphsite restore FILE --replace`."


class InputError(ValueError):
    """A user's input or request is invalid.

    The message is one line, is shown to the user, and names the cause.
    """


class CorruptDataError(Exception):
    """A stored value does not match its checksum."""


def is_disk_full(error: BaseException | None) -> bool:
    """Return whether `error`, or one in its chain, is "no space left" from a file, SQLite or PostgreSQL."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "sqlstate", None) == "53100"
        or is_disk_full(error.__cause__ or error.__context__)
    )


def is_corruption_error(error: BaseException | None) -> bool:
    """Return whether `error`, or one of its causes, reports corrupt stored data or a corrupt SQLite file."""
    return error is not None and (
        isinstance(error, CorruptDataError)
        or getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
        or is_corruption_error(error.__cause__)
    )


def get_user_message(error: BaseException) -> str | None:
    """Return a one-line message about `error` for the user, or None if it is a bug."""
    if is_disk_full(error):
        return DISK_FULL_MESSAGE
    if isinstance(error, InputError):
        return str(error)
    return CORRUPT_DATABASE_MESSAGE if is_corruption_error(error) else None
