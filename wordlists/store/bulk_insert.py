"""Fast insertion of many rows that contain binary data."""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import Model


def bulk_insert(model: type[Model], rows: Iterable[tuple[Any, ...]]) -> None:
    """Insert `rows`, each a tuple of the fields of `model` in order, without the id.

    On PostgreSQL this uses a binary COPY, because `bulk_create` sends bytes as hex.
    """
    fields = model._meta.concrete_fields[1:]
    table = f"{model._meta.db_table} ({', '.join(str(field.column) for field in fields)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([field.db_type(connection) for field in fields])
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", list(rows))
