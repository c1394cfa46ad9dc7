"""`python -m tests.faults.injector COMMAND…` runs `hyphsite COMMAND…` and injects a fault into its job.

A kill timed from outside would mostly hit start-up, and hardly ever the few milliseconds of publishing. So
the injector watches the job's SQL statements. Its files are in the directory $CONTROL_DIRECTORY:

    set        the fault for the next job: the statement index, the delay after it, and the action
    trace      the time and phase of each statement so far
    triggered  the phase in which the fault was triggered
"""

import json
import os
import signal
import threading
import time
from pathlib import Path

from django.db.backends.signals import connection_created

from hyphsite import cli
from hyphsite.jobs.tasks import CURRENT_ATTEMPT

CONTROL_DIRECTORY = Path(os.environ.get("CONTROL_DIRECTORY", ""))
PUBLISHING_SQL_PREFIXES = (
    'INSERT INTO "wordlists_changeset"',
    'INSERT INTO "patterns_patternset"',
    # Migrations rewrite this table, under its earlier and its current name.
    "UPDATE wordlists_patch",
    "UPDATE wordlists_pagepatch",
)


class FailureInjector:
    attempt = config = None

    def wrap_execute(self, execute, sql, params, many, context):
        attempt = CURRENT_ATTEMPT.get()
        if attempt and attempt is not self.attempt:
            self.begin_attempt(attempt)
        if attempt and self.config:
            self.record_statement(sql, context["connection"].in_atomic_block)
        return execute(sql, params, many, context)

    def begin_attempt(self, attempt):
        self.attempt, self.config, self.statement_count, self.phase = attempt, None, 0, "working"
        if (CONTROL_DIRECTORY / "set").exists():
            self.config = json.loads((CONTROL_DIRECTORY / "set").read_text())
            (CONTROL_DIRECTORY / "set").unlink()

    def record_statement(self, sql, in_transaction):
        if sql.startswith(PUBLISHING_SQL_PREFIXES):
            self.phase = "publishing"
        elif self.phase == "publishing" and not in_transaction:
            self.phase = "published"
        with (CONTROL_DIRECTORY / "trace").open("a") as trace:
            print(json.dumps([time.monotonic(), self.phase, in_transaction]), file=trace)
        statement, delay = self.config["statement"], self.config["delay"]
        if self.statement_count == statement and delay:
            threading.Timer(delay, self.trigger_failure).start()
        elif (
            statement is not None and self.statement_count >= statement
        ):  # a delay ends with the next statement
            self.trigger_failure()
        self.statement_count += 1

    def trigger_failure(self):
        with (CONTROL_DIRECTORY / "triggered").open("a") as marker:
            print(self.phase, file=marker)
        if self.config["action"] == "kill the group":
            os.killpg(0, signal.SIGKILL)
        if self.config["action"] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        self.config = None
        while (CONTROL_DIRECTORY / "triggered").exists():
            time.sleep(0.05)


def install_injector(connection, **_):
    if INJECTOR.wrap_execute not in connection.execute_wrappers:
        connection.execute_wrappers.append(INJECTOR.wrap_execute)


if __name__ == "__main__":
    INJECTOR = FailureInjector()
    connection_created.connect(install_injector)
    cli.main()
