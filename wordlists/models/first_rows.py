"""A limited query on a long table that uses the intended index, whatever statistics the database has."""

from typing import Any

from django.db import connection
from django.db.models import QuerySet

NO_LIMIT = 2**62  # a `limit` that no table reaches


def fetch_first_rows(
    queryset: QuerySet[Any, Any], limit: int, **index_prefix: int | str
) -> list[tuple[Any, ...]]:
    """Return `queryset.filter(**index_prefix)[:limit]` as tuples.

    `queryset` is a `values_list` that is ordered by one column. An index must have that column, directly
    after the column that `index_prefix` names, if it names one:

        fetch_first_rows(Vote.objects.order_by("-pk").values_list("key"), 10, project=project.pk)

    PostgreSQL has two other query plans, and each can read the whole table. It may follow the primary key
    through other projects' rows, or it may misestimate the row count, and read and sort all rows.
    """
    if index_prefix and connection.vendor == "postgresql":
        # With a range instead of `=`, the column is part of the ordering, which only the intended index
        # provides.
        [(name, value)], [ordering] = index_prefix.items(), queryset.query.order_by
        column = ("-" if str(ordering).startswith("-") else "") + queryset.model._meta.get_field(name).attname
        queryset = queryset.filter(**{f"{name}__gte": value, f"{name}__lte": value}).order_by(
            column, ordering
        )
    else:
        queryset = queryset.filter(**index_prefix)
    compiler = queryset.query.get_compiler(connection=connection)
    statement, params = compiler.as_sql()
    with connection.cursor() as cursor:
        # The planner cannot evaluate this limit, so it chooses the plan that returns its first rows soonest.
        cursor.execute(f"{statement} LIMIT (SELECT %s)", [*params, limit])
        return list(compiler.results_iter([cursor.fetchall()], tuple_expected=True))
