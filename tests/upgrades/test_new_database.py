"""A new database is created without running the migrations."""

import json

SCHEMA_SCRIPT = """
from tests.upgrades.test_new_database import print_schema
print_schema()
"""
MIGRATE_SCRIPT = """
from tests.upgrades.migration_state import migrate_to_latest
migrate_to_latest()
"""
CREATE_SCRIPT = """
from hyphsite.server.database import create_schema
create_schema("default")
"""


def print_schema():
    """Print each table's row count, columns, indexes and constraints as JSON, without generated names."""
    from django.apps import apps
    from django.db import connection

    options = [model._meta for model in apps.get_models()]
    declared_names = {item.name for option in options for item in [*option.indexes, *option.constraints]}
    introspection, schema = connection.introspection, {}
    with connection.cursor() as cursor:
        for table in introspection.table_names():
            columns = introspection.get_table_description(cursor, table)
            constraints = introspection.get_constraints(cursor, table)
            cursor.execute(f"SELECT count(*) FROM {table}")
            schema[table] = {
                "row_count": cursor.fetchone()[0],
                "columns": sorted(map(repr, columns)),
                "constraints": sorted(
                    json.dumps([name in declared_names and name, details], sort_keys=True)
                    for name, details in constraints.items()
                ),
            }
    print(json.dumps(schema))


def test_a_new_database_equals_one_that_ran_every_migration(new_site):
    schema = json.loads(new_site().run_python(CREATE_SCRIPT + SCHEMA_SCRIPT))
    assert schema["wordlists_changeset_word_lists"]["constraints"]
    assert schema == json.loads(new_site().run_python(MIGRATE_SCRIPT + SCHEMA_SCRIPT))
