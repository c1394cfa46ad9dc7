"""Integrity checks of a SQLite database or a backup."""

import hashlib
from pathlib import Path

import zstandard
from django.db import DatabaseError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BinaryField

from hyphsite.errors import CorruptDataError, is_corruption_error
from hyphsite.files import decompress_bytes
from hyphsite.server.database import get_historical_models

MIN_SQLITE_PAGE_SIZE = 512  # SQLite writes whole pages, and ignores what follows them


def compute_checksum(path: Path, size: int) -> bytes:
    """Return the SHA-256 of the first `size` bytes of `path`.

    SQLite cannot detect a corrupt row, so this is appended after a backup's last page.
    """
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(min(size - file.tell(), 2**20)):
            digest.update(chunk)
    return digest.digest()


def verify_checksum(path: Path) -> bool | None:
    """Return whether the checksum at the end of `path` matches, or None if the file has none."""
    size = path.stat().st_size
    content_size = size - size % MIN_SQLITE_PAGE_SIZE
    with path.open("rb") as file:
        file.seek(content_size)
        return None if content_size == size else file.read() == compute_checksum(path, content_size)


def passes_integrity_check(database: BaseDatabaseWrapper) -> bool:
    """Return whether `database` passes SQLite's integrity check.

    An error that says nothing about the file's contents, such as a lock or a full disk, is raised.
    """
    try:
        with database.cursor() as cursor:
            return bool(cursor.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])
    except (DatabaseError, UnicodeDecodeError) as error:
        # A corrupt header or table schema gives the generic error, or a message that is not UTF-8.
        error_name = getattr(error.__cause__, "sqlite_errorname", None)
        if is_corruption_error(error) or error_name in ("SQLITE_ERROR", None):
            return False
        raise


def is_database_corrupt() -> bool:
    """Read the whole SQLite database, and return whether it is corrupt. Always False for PostgreSQL."""
    return connection.vendor == "sqlite" and not (
        passes_integrity_check(connection) and _can_decompress_all_values()
    )


def _can_decompress_all_values() -> bool:
    """Return whether every compressed value is intact.

    They are most of the file, and SQLite does not check them.
    """
    try:
        for model in get_historical_models("default"):
            for field in model._meta.fields:
                if isinstance(field, BinaryField):
                    for value in model._base_manager.values_list(field.name, flat=True).iterator(1):
                        if value.startswith(zstandard.FRAME_HEADER):
                            decompress_bytes(value)
    except CorruptDataError:
        return False
    return True
