"""No request reads all of a long history. Cost is measured with database counters, not with a clock."""

from contextlib import contextmanager

import pytest
from django.db import connection

from tests.history_factory import make_project_with_history

# Some requests read the latest few thousand decisions, so both projects have more than that.
SHORT_HISTORY_SIZE, LONG_HISTORY_SIZE = 6000, 18_000
ROWS_READ_SQL = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = current_schema::regnamespace
"""
# Other tests' dead rows and statistics would change the query plans. TRUNCATE's lock blocks autovacuum.
RESET_TABLES_SQL = """
    TRUNCATE wordlists_project CASCADE;
    DELETE FROM pg_statistic WHERE starelid IN (SELECT oid FROM pg_class WHERE relname ~ '^wordlists')
"""


@contextmanager
def measure_database_cost(costs):
    """Append to `costs` the steps that SQLite executes, or the tuples that PostgreSQL reads."""
    if connection.vendor == "sqlite":
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        yield
        connection.connection.set_progress_handler(None, 0)
        costs.append(len(steps))
        return
    with connection.cursor() as cursor:
        before = cursor.execute(ROWS_READ_SQL).fetchone()[0]
        yield
        costs.append(int(cursor.execute(ROWS_READ_SQL).fetchone()[0] - before))


def measure_requests(client, maintainer, requests):
    client.force_login(maintainer)
    cost_by_title = {}
    for title, (url, body) in requests.items():
        costs = []
        for _time in range(2):  # The first request may fill a cache.
            with measure_database_cost(costs):
                response = client.post(url, body, "application/json") if body else client.get(url)
            assert response.status_code == 200, title
        cost_by_title[title] = costs[-1]
    return cost_by_title


@pytest.mark.slow
def test_no_request_does_more_work_after_more_decisions(db, client):
    if connection.vendor == "postgresql":
        connection.cursor().execute(RESET_TABLES_SQL)
    short = make_project_with_history("short", SHORT_HISTORY_SIZE)
    baseline = measure_requests(client, *short)
    long = make_project_with_history("long", LONG_HISTORY_SIZE)
    costs_by_case = {
        "long": measure_requests(client, *long),
        "short, beside long": measure_requests(client, *short),
    }
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
        costs_by_case |= {
            "long, analysed": measure_requests(client, *long),
            "short, analysed": measure_requests(client, *short),
        }
    regressions = {
        (case, title): (baseline[title], cost)
        for case, cost_by_title in costs_by_case.items()
        for title, cost in cost_by_title.items()
        if cost - baseline[title] > SHORT_HISTORY_SIZE / 4
    }
    assert not regressions
