"""Backups. Whichever database is in use, a backup is one SQLite file."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, DataError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.utils import timezone

from hyphsite.errors import CORRUPT_DATABASE_MESSAGE, InputError
from hyphsite.server.database import (
    acquire_data_lock,
    copy_database,
    get_applied_migrations,
    get_historical_models,
    prepare_database,
)
from hyphsite.server.integrity import (
    compute_checksum,
    is_database_corrupt,
    passes_integrity_check,
    verify_checksum,
)

BACKUP_ALIAS = "backup"
TEMPORARY_DIRECTORY_PREFIX = ".hyphsite-backup-"
# Tables that starting a server fills, and that contain no user data.
SYSTEM_TABLE_PREFIXES = ("django_", "axes_", "auth_permission", "accounts_link", "accounts_sharedkey")


def create_backup(path: Path) -> None:
    """Write a backup to `path`, atomically.

    Raise InputError if the database is empty or corrupt, or if `path` is an existing file other than a
    backup.
    """
    is_sqlite, live_path = connection.vendor == "sqlite", get_database_path()
    empty_error = InputError(
        f"There is nothing to back up: {live_path} is missing or empty. Check HYPHSITE_DATA and DATABASE_URL."
    )
    if is_sqlite and not live_path.exists():
        raise empty_error
    if is_database_corrupt():
        raise InputError(f"No backup was made. {CORRUPT_DATABASE_MESSAGE}")
    if not get_applied_migrations():
        raise empty_error
    if not path.parent.is_dir():
        raise InputError(f"There is no directory {path.parent}.")
    if path.exists() and ((is_sqlite and path.samefile(live_path)) or not can_overwrite(path)):
        raise InputError(f"{path} exists and is not a backup. Choose another name.")

    with create_temporary_file(path.parent) as temporary_path:
        if is_sqlite:
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(temporary_path)])
        else:
            with open_sqlite(temporary_path, "rw"), transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                copy_database("default", BACKUP_ALIAS)
        with temporary_path.open("ab") as file:
            file.write(compute_checksum(temporary_path, temporary_path.stat().st_size))
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)


def get_database_path() -> Path:
    """Return the path of the SQLite database."""
    return Path(connection.settings_dict["NAME"])


@contextmanager
def create_temporary_file(parent: Path) -> Iterator[Path]:
    """Yield an empty file in a locked temporary directory under `parent`.

    The directories that killed backups left, which no process has locked, are deleted first.
    """
    for old_directory in parent.glob(f"{TEMPORARY_DIRECTORY_PREFIX}*"):
        with suppress(OSError), (old_directory / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if (old_directory / "backup").exists():  # Without it, the directory may be about to be locked.
                shutil.rmtree(old_directory)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=TEMPORARY_DIRECTORY_PREFIX) as directory,
        Path(directory, "lock").open("a") as lock,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        temporary_path = Path(directory, "backup")
        temporary_path.touch(mode=0o600)
        yield temporary_path


def make_backup_path(name: str) -> Path:
    """Return a new timestamped path that begins with `name`, in the data directory's `backups`."""
    path = Path(settings.DATA_DIR, "backups", f"{name}-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3")
    path.parent.mkdir(mode=0o700, exist_ok=True)
    return path


def create_safety_backup(operation: str) -> Path:
    """Write a backup into the data directory before `operation`, and return its path."""
    create_backup(path := make_backup_path(f"before-{operation}"))
    return path


def quarantine_database() -> Path:
    """Move a corrupt database and its journal into `backups`, leaving an empty file. Return the new path."""
    connection.close()
    live_path, path = get_database_path(), make_backup_path("damaged")
    for suffix in "-wal", "-shm", "":
        with suppress(FileNotFoundError):
            shutil.move(f"{live_path}{suffix}", f"{path}{suffix}")
    live_path.touch(mode=0o600)
    return path


def validate_backup(path: Path, needs_checksum: bool) -> None:
    """Raise InputError unless `path` is an intact backup that this release can read."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if connection.vendor == "sqlite" and path.resolve() == get_database_path().resolve():
        raise InputError(f"{path} is the database itself.")
    is_checksum_valid = verify_checksum(path)
    with open_sqlite(path, "ro") as backup:
        if is_checksum_valid is False or not is_backup(backup) or not passes_integrity_check(backup):
            raise InputError(f"{path} is not a Hyphsite backup, or is damaged.")
        if is_checksum_valid is None and needs_checksum:
            raise InputError(
                f"{path} has no checksum, so it is damaged, edited or a plain copy of a database. "
                "Add --no-checksum to restore it all the same."
            )
        get_applied_migrations(BACKUP_ALIAS)


def restore_backup(path: Path, *, replace: bool = False, needs_checksum: bool = True) -> Path | None:
    """Replace the database with the backup at `path`, atomically.

    A database that has user data or is corrupt requires `replace`. Return the path of its saved copy, if any.
    """
    validate_backup(path, needs_checksum)
    with acquire_data_lock(exclusive=True):
        is_corrupt, saved_path = is_database_corrupt(), None
        if is_corrupt or has_user_data():
            if not replace:
                state = "is damaged" if is_corrupt else "already holds data"
                raise InputError(f"The database {state}. Add --replace to replace it. A copy is kept.")
            saved_path = quarantine_database() if is_corrupt else create_safety_backup("restore")
        with open_sqlite(path, "ro") as backup:
            if connection.vendor == "sqlite":
                backup.ensure_connection()
                connection.ensure_connection()
                backup.connection.backup(connection.connection)
            else:
                load_into_postgresql()
        # The queue's messages refer to the replaced jobs, and its file may be corrupt too.
        for file in settings.DATA_DIR.glob("queue.sqlite3*"):
            file.unlink()
        prepare_database()
    return saved_path


def load_into_postgresql() -> None:
    """Replace the tables of the default database with those of BACKUP_ALIAS, in one transaction."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            model_tables = [model._meta.db_table for model in get_historical_models("default")]
            for table in ["django_migrations", *model_tables]:
                cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
            # Rows are copied by the driver itself, whose errors Django would not otherwise see.
            with connection.wrap_database_errors:
                copy_database(BACKUP_ALIAS, "default")
            cursor.execute("ANALYZE")
    except DataError as error:
        raise InputError(
            f"PostgreSQL rejected a row, so nothing changed: {' '.join(str(error).split())}"
        ) from error


def has_user_data() -> bool:
    """Return whether any table outside SYSTEM_TABLE_PREFIXES has a row."""
    models = [
        model
        for model in get_historical_models("default")
        if not model._meta.db_table.startswith(SYSTEM_TABLE_PREFIXES)
    ]
    return any(model._base_manager.exists() for model in models)


@contextmanager
def open_sqlite(path: Path, mode: str) -> Iterator[DatabaseWrapper]:
    """Open the SQLite file `path` as the connection BACKUP_ALIAS. `mode` is "ro" or "rw"."""
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{path.absolute().as_uri()}?mode={mode}"}
    database = DatabaseWrapper({**connection.settings_dict, **options, "OPTIONS": {}}, BACKUP_ALIAS)
    connections[BACKUP_ALIAS] = database
    try:
        yield database
    finally:
        database.close()
        del connections[BACKUP_ALIAS]


def can_overwrite(path: Path) -> bool:
    """Return whether `path` is an empty file or an earlier backup."""
    if not path.is_file():
        return False
    with open_sqlite(path, "ro") as database:
        return path.stat().st_size == 0 or is_backup(database)


def is_backup(database: DatabaseWrapper) -> bool:
    """Return whether `database` has Hyphsite's tables."""
    try:
        return {"django_migrations", "jobs_job"} <= set(database.introspection.table_names())
    except (DatabaseError, UnicodeDecodeError):
        return False
