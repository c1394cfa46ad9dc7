"""Locks among all threads and processes that use one database. A lock is released when its holder dies."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.db import connection


def acquire_named_lock(name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Return a context manager that holds the lock `name`, and yields whether it was acquired.

    With `wait`, it blocks until the lock is free. Unlike a transaction it blocks no writer, so it may be held
    for long.
    """
    return (
        _acquire_advisory_lock(name, wait)
        if connection.vendor == "postgresql"
        else _acquire_file_lock(name, wait)
    )


@contextmanager
def _acquire_advisory_lock(name: str, wait: bool) -> Iterator[bool]:
    lock_id = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {'pg_advisory_lock' if wait else 'pg_try_advisory_lock'}(%s)", [lock_id])
        is_acquired = wait or cursor.fetchone()[0]
        try:
            yield is_acquired
        finally:
            if is_acquired:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [lock_id])


@contextmanager
def _acquire_file_lock(name: str, wait: bool) -> Iterator[bool]:
    with (settings.DATA_DIR / f"{name}.lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_acquired = True
        except BlockingIOError:
            is_acquired = False
        yield is_acquired
