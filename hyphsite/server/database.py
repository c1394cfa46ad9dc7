"""Creating, upgrading, locking and copying the database."""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pkgutil import iter_modules
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections
from django.db.migrations import RunSQL
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from hyphsite.errors import InputError
from hyphsite.locks import acquire_named_lock

MigrationKey = tuple[str, str]
# Values of these fields are the same to every database driver.
PORTABLE_FIELD_TYPES = ("AutoField", "IntegerField", "CharField", "TextField", "SlugField", "ForeignKey")


def create_data_directory() -> None:
    """Create the data directory and its private files if missing, and save or load the secret key."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The directory may already exist with wider permissions. SQLite's journal files inherit these modes.
    for name in ("hyphsite.sqlite3", "queue.sqlite3", "secret-key"):
        if not (settings.DATA_DIR / name).exists():
            (settings.DATA_DIR / name).touch(mode=0o600)
    if not settings.HAS_CONFIGURED_SECRET_KEY:
        with settings.SECRET_KEY_FILE.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if saved_key := file.read().strip():
                settings.SECRET_KEY = saved_key
            else:
                file.write(settings.SECRET_KEY)


def share_secret_key() -> None:
    """On PostgreSQL, adopt the key of the first server that used this database.

    A session is then valid on every server.
    """
    from hyphsite.accounts.models import SharedKey  # This module is imported before models may be.

    if connection.vendor == "postgresql" and not settings.HAS_CONFIGURED_SECRET_KEY:
        shared_key = SharedKey.objects.get_or_create(pk=1, defaults={"key": settings.SECRET_KEY})[0].key
        if shared_key != settings.SECRET_KEY:
            settings.SECRET_KEY = shared_key
            settings.SECRET_KEY_FILE.write_text(shared_key)


def prepare_database() -> None:
    """Create or migrate the database, if necessary."""
    create_data_directory()
    with acquire_migration_lock():
        is_migrated = is_fully_migrated()
    if not is_migrated:
        call_command("migrate", verbosity=0)


def acquire_migration_lock() -> AbstractContextManager[bool]:
    """Return the lock that keeps two commands from migrating at the same time."""
    return acquire_named_lock("migrating")


@contextmanager
def acquire_data_lock(*, exclusive: bool = False) -> Iterator[None]:
    """Lock the data directory: shared for servers and commands, `exclusive` for a restore.

    Raise InputError at once if another process has a conflicting lock.
    """
    create_data_directory()
    with (settings.DATA_DIR / "in-use.lock").open("a") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                "A server or command is using this data. Stop it first."
                if exclusive
                else "A restore is under way. Try again when it has finished."
            ) from None
        yield


def get_applied_migrations(alias: str = "default") -> list[MigrationKey]:
    """Return the sorted migrations applied to the database `alias`.

    Raise InputError if one is from a later release.
    """
    loader = MigrationLoader(connections[alias])
    if set(loader.applied_migrations) - set(loader.disk_migrations):
        raise InputError("This data was written by a later release of Hyphsite. Upgrade Hyphsite to open it.")
    return sorted(loader.applied_migrations)


def is_fully_migrated() -> bool:
    """Return whether the applied migrations are those on disk.

    Every command calls this, so they are not imported.
    """
    directory_by_label = {app.label: f"{app.path}/migrations" for app in apps.get_app_configs()}
    disk_migrations = {
        (label, module.name)
        for label, directory in directory_by_label.items()
        for module in iter_modules([directory])
        # The same rule as in MigrationLoader, which skips packages and private helper modules.
        if not module.ispkg and module.name[0] not in "_~"
    }
    return MigrationRecorder(connection).applied_migrations().keys() == disk_migrations


def get_historical_models(alias: str) -> list[type[Model]]:
    """Return the models at the migration state of the database `alias`, which may be outdated."""
    state = MigrationLoader(None).project_state(get_applied_migrations(alias))
    models = state.apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.managed and not model._meta.proxy]


def create_schema(alias: str, targets: Sequence[MigrationKey] | None = None) -> None:
    """Give the empty database `alias` the schema of the migrations `targets`, or of all, atomically.

    The migrations are recorded but not run: Django would rebuild its model classes after each operation,
    which takes twenty times as long. So a migration may not add rows to an empty database, and changes the
    schema only through Django's operations or a RunSQL that begins with CREATE or DROP.
    """
    graph = MigrationLoader(None).graph
    targets = targets or graph.leaf_nodes()
    plan = dict.fromkeys(key for target in targets for key in graph.forwards_plan(target))
    recorder = MigrationRecorder(connections[alias])
    recorder.ensure_schema()
    with connections[alias].schema_editor() as editor:
        for model in graph.make_state(targets).apps.get_models():
            if model._meta.can_migrate(alias):
                editor.create_model(model)
        for key in plan:
            for operation in graph.nodes[key].operations:
                if isinstance(operation, RunSQL) and str(operation.sql).startswith(("CREATE", "DROP")):
                    editor.execute(str(operation.sql), params=None)
            recorder.record_applied(*key)


def copy_database(source: str, target: str) -> None:
    """Copy the tables and rows of the database `source` into the empty database `target`."""
    connection = connections[target]
    create_schema(target, get_applied_migrations(source))

    models = get_historical_models(source)
    quote = connection.ops.quote_name
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for model in models:
            fields = [field for field in model._meta.fields if field.concrete and not field.generated]
            table = f"{quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"
            rows = iter_converted_rows(target, model, fields, source)
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                # Django's own executemany would keep every row in memory.
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(fields))})"
                cursor.execute("BEGIN")
                connection.connection.executemany(insert, rows)
                cursor.execute("COMMIT")
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def iter_converted_rows(
    target: str, model: type[Model], fields: Sequence[Any], source: str
) -> Iterator[list[Any]]:
    """Yield the rows of `model` in the database `source`, with `fields` converted for `target`."""
    connection = connections[target]
    converted_fields = [
        (index, field)
        for index, field in enumerate(fields)
        if not field.get_internal_type().endswith(PORTABLE_FIELD_TYPES)
    ]
    # A row with a file in it can be many megabytes.
    chunk_size = 1 if any(field.get_internal_type() == "BinaryField" for field in fields) else 5000
    queryset = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
    for values in queryset.iterator(chunk_size):
        row = list(values)
        for index, field in converted_fields:
            row[index] = field.get_db_prep_save(row[index], connection)
        yield row
