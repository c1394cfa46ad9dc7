"""Puts the test database into an earlier migration state. A test needs `django_db(transaction=True)`."""

from contextlib import contextmanager
from importlib import import_module

import msgspec
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from hyphsite.files import compress_bytes
from wordlists.models import PagePatch
from wordlists.store.patch_format import load_entries, unpack_columns


def migrate_to_latest():
    """Apply all migrations, without the backup that the `migrate` command makes."""
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


@contextmanager
def migrate_back_to(app_label, name):
    """Unapply the migrations after `name`, and yield the historical `apps`. Apply them again on exit."""
    MigrationExecutor(connection).migrate([(app_label, name)])
    loader = MigrationExecutor(connection).loader
    try:
        yield loader.project_state([key for key in loader.applied_migrations if key in loader.graph]).apps
    except BaseException:
        # The rows may be in a state that later migrations reject, and other tests need the current schema.
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        raise
    finally:
        migrate_to_latest()


def run_data_migration(app_label, name, apps):
    """Run the `RunPython` operations of the migration `name` on the historical `apps`."""
    with connection.schema_editor() as schema_editor:
        for operation in import_module(f"{app_label}.migrations.{name}").Migration.operations:
            if hasattr(operation, "code"):
                operation.code(apps, schema_editor)


@contextmanager
def downgrade_to_format_1():
    """Store every patch as release 0.1.0 did, and yield the `apps` of migration 0012.

    An entry has 14 fields, and a conflicting hyphenation has 4. The body must run that migration again.
    """
    data_by_id = {}
    for pk, data in PagePatch.objects.values_list("pk", "data"):
        entries = msgspec.to_builtins(load_entries([unpack_columns(data)]).tolist())
        rows = [[*entry[:9], [conflict[:4] for conflict in entry[9]], *entry[10:14]] for entry in entries]
        data_by_id[pk] = compress_bytes(msgspec.msgpack.encode(rows))
    with migrate_back_to("wordlists", "0012_columns") as apps:
        for pk, data in data_by_id.items():
            apps.get_model("wordlists", "Patch").objects.filter(pk=pk).update(data=data)
        yield apps
