from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction

from hyphsite.management.base import PlainCommand
from hyphsite.server.backup import create_safety_backup
from hyphsite.server.database import (
    acquire_migration_lock,
    create_data_directory,
    create_schema,
    get_applied_migrations,
    is_fully_migrated,
)


class Command(PlainCommand, migrate.Command):
    @contextmanager
    def prepare_resources(self) -> Iterator[None]:
        create_data_directory()
        with acquire_migration_lock():
            yield

    def handle(self, *args: Any, **options: Any) -> None:
        is_read_only = options["plan"] or options["check_unapplied"]
        is_partial = options["app_label"] or options["fake"] or options["fake_initial"]
        if not get_applied_migrations():
            if not (is_read_only or is_partial):
                create_schema(connection.alias)
                if options["verbosity"]:
                    self.stdout.write("Created the database.")
        elif not is_fully_migrated() and not is_read_only:
            self.stderr.write(
                f"Upgrading the database. The old one is saved as {create_safety_backup('upgrade')}"
            )
        with ExitStack() as self.migration_stack:
            super().handle(*args, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        """Apply each atomic migration and record it in one transaction.

        Django may record a migration only after its commit. After a kill between the two, it would fail on
        every later start.
        """
        if action == "apply_start" and migration.atomic:
            # SQLite cannot turn these checks off inside a transaction. Django makes them at the end.
            self.migration_stack.enter_context(connection.constraint_checks_disabled())
            self.migration_stack.enter_context(transaction.atomic())
        elif action == "apply_success":
            self.migration_stack.close()
        super().migration_progress_callback(action, migration, fake)
