"""Runs inside a site: a warm process forks a child for each trial, kills it, and checks the stored state."""

import contextlib
import io
import json
import lzma
import mmap
import os
import random
import select
import shutil
import signal
import time
import traceback
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, connections

from hyphsite.jobs.attempt import run_job
from hyphsite.jobs.models import Job
from hyphsite.jobs.recovery import requeue_or_end
from hyphsite.server.backup import restore_backup
from hyphsite.server.database import get_applied_migrations, is_fully_migrated, prepare_database
from tests.faults import site_operations
from tests.faults.injector import PUBLISHING_SQL_PREFIXES
from tests.upgrades import basic_project
from wordlists.projects.lists import find_list, find_project
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.sync import sync_queues
from wordlists.review.withdrawal import undo_submission

PHASES = ["between transactions", "in another transaction", "publishing", "after publishing", "over"]
BETWEEN_TRANSACTIONS, OTHER_TRANSACTION, PUBLISHING, AFTER_PUBLISHING, FINISHED = range(len(PHASES))
PHASE_OFFSET, CONFIRMED_OFFSET = range(2)  # offsets in the memory that a child shares with its parent
STORED_DATABASE = Path(basic_project.__file__).with_name("0.1.0.sqlite3.xz")
PROJECT_NAME = "trial"


class DatabaseCopies:
    """Copies of the site's database, from which each trial starts."""

    def __init__(self):
        self.name, self.copies = connection.settings_dict["NAME"], set()

    def save_copy(self, copy_name):
        self.copies.add(copy_name)
        self.copy_database(self.name, f"{self.name}_{copy_name}")

    def load_copy(self, copy_name):
        self.copy_database(f"{self.name}_{copy_name}", self.name)

    def copy_database(self, source, target):
        connections.close_all()
        if connection.vendor == "sqlite":
            assert not Path(f"{source}-wal").exists() and not Path(f"{target}-wal").exists()
            shutil.copy(source, target)
        else:
            self.execute_admin_sql(
                f"DROP DATABASE IF EXISTS {target}", f"CREATE DATABASE {target} TEMPLATE {source}"
            )

    def execute_admin_sql(self, *statements):
        with connection._nodb_cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)

    def wait_for_other_connections(self):
        """Wait until the killed child's connection ends, since PostgreSQL may still be committing for it."""
        other_connections_sql = (
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        while (
            connection.vendor == "postgresql"
            and connection.cursor().execute(other_connections_sql).fetchone()
        ):
            time.sleep(0.002)

    def remove_copies(self):
        if connection.vendor == "postgresql":
            self.execute_admin_sql(*(f"DROP DATABASE {self.name}_{copy}" for copy in self.copies))


def take_synced_snapshot():
    """Return the project's snapshot after syncing its queues, as the first page request would."""
    sync_queues(find_project(PROJECT_NAME))
    return site_operations.take_snapshot(PROJECT_NAME, 0, wait=False)


class JobWorkload:
    def __init__(self, operation):
        self.job = site_operations.start_operation(PROJECT_NAME, operation)
        self.before = take_synced_snapshot()

    def iter_steps(self):
        yield run_job(self.job)

    def record_baseline(self, steps):
        list(steps)
        self.expected = take_synced_snapshot()
        assert self.expected["job"]["state"] == "done" and self.expected["change"] != self.before["change"], (
            self.expected
        )

    def check_recovery(self, _confirmed_count):
        snapshot = take_synced_snapshot()
        assert snapshot["change"] in (self.before["change"], self.expected["change"]), snapshot
        assert snapshot["rounds"] in ([], self.expected["rounds"]) and snapshot["pattern sets"] == len(
            snapshot["rounds"]
        ), snapshot
        requeue_or_end(Job.objects.get(pk=self.job))
        run_job(self.job)
        resumed = take_synced_snapshot()
        job = resumed.pop("job")
        assert resumed | {"job": self.expected["job"]} == self.expected, (resumed, self.expected)
        assert job["state"] == "done" or "had saved its change" in job["error"], job
        return "run again" if job["attempt"] > 1 else "all saved"


class DecisionWorkload:
    """A reviewer's decisions, which are all resent after the kill, as the desk's outbox would do."""

    def __init__(self, _operation):
        User.objects.create_superuser("reviewer")

    def iter_steps(self):
        project, user = find_project(PROJECT_NAME), User.objects.get(username="reviewer")
        for number, word in enumerate(site_operations.WORDS[1195:1203]):
            decision = Decision(word.replace("-", ""), Verdict.BREAKS, (word.replace("-", "", 1),))
            yield save_decisions(project, user, [decision], token=str(number))
        yield undo_submission(project, user, "3")

    def record_baseline(self, steps):
        self.states = [take_synced_snapshot(), *(take_synced_snapshot() for _step in steps)]

    def check_recovery(self, confirmed_count):
        snapshot = take_synced_snapshot()
        assert snapshot in self.states[confirmed_count : confirmed_count + 2], (confirmed_count, snapshot)
        list(self.iter_steps())
        assert take_synced_snapshot() == self.states[-1]
        return "those confirmed saved" if snapshot == self.states[confirmed_count] else "one more saved"


class MigrationWorkload:
    def __init__(self, _operation):
        backup = settings.DATA_DIR / "stored"
        backup.write_bytes(lzma.decompress(STORED_DATABASE.read_bytes()))
        with patch("hyphsite.server.backup.prepare_database"):
            restore_backup(backup, replace=True)
        self.initial_migrations = get_applied_migrations()

    def iter_steps(self):
        yield prepare_database()

    def record_baseline(self, steps):
        list(steps)
        self.expected_row_counts = self.count_rows()

    def count_rows(self):
        with connection.cursor() as cursor:
            names = set(connection.introspection.table_names()) - {"auth_permission", "django_content_type"}
            return {name: cursor.execute(f"SELECT count(*) FROM {name}").fetchone() for name in names}

    def check_recovery(self, _confirmed_count):
        outcome = (
            "not begun"
            if get_applied_migrations() == self.initial_migrations
            else "all saved"
            if is_fully_migrated()
            else "resumed"
        )
        prepare_database()
        assert self.count_rows() == self.expected_row_counts
        word_list = find_list("invented/main")
        site_operations.check_integrity(word_list)
        basic_project.check_words(word_list)
        basic_project.check_patterns(word_list.project)
        return outcome


class MonitoredProcess:
    """Records its phase in shared memory, and writes to a pipe at the selected SQL statement."""

    def __init__(self):
        self.shared, self.trace = mmap.mmap(-1, 2), []
        self.statement = self.notify_fd = None
        self.idle_phase = BETWEEN_TRANSACTIONS

    def record_statement(self, execute, sql, params, many, context):
        if not connection.in_atomic_block:
            self.shared[PHASE_OFFSET] = self.idle_phase
        elif self.shared[PHASE_OFFSET] not in (OTHER_TRANSACTION, PUBLISHING):
            self.shared[PHASE_OFFSET] = OTHER_TRANSACTION
            connection.on_commit(self.on_commit)
        if connection.in_atomic_block and sql.startswith(PUBLISHING_SQL_PREFIXES):
            self.shared[PHASE_OFFSET] = PUBLISHING
        if len(self.trace) == self.statement:
            os.write(self.notify_fd, b"!")
        self.trace.append(self.shared[PHASE_OFFSET])
        return execute(sql, params, many, context)

    def on_commit(self):
        self.idle_phase = AFTER_PUBLISHING if self.shared[PHASE_OFFSET] == PUBLISHING else self.idle_phase
        self.shared[PHASE_OFFSET] = self.idle_phase

    def iter_monitored_steps(self, steps):
        for number in range(1, 256):
            with connection.execute_wrapper(self.record_statement):
                if next(steps, StopIteration) is StopIteration:
                    break
            self.shared[CONFIRMED_OFFSET], self.idle_phase = number, BETWEEN_TRANSACTIONS
            yield
        self.shared[PHASE_OFFSET] = FINISHED

    def fork_and_kill(self, workload, statement, delay):
        """Run `workload` in a child, and kill it `delay` seconds after `statement` begins.

        Return its lifetime.
        """
        connections.close_all()
        read_fd, self.notify_fd = os.pipe()
        self.statement, started = statement, time.monotonic()
        if not (child_pid := os.fork()):
            try:
                list(self.iter_monitored_steps(workload.iter_steps()))
            except BaseException:
                traceback.print_exc(file=os.fdopen(2, "w", 1))
            os._exit(1)
        os.close(self.notify_fd)
        os.read(read_fd, 1)
        select.select([read_fd], [], [], delay)  # The pipe closes if the work ends first.
        os.kill(child_pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child_pid, 0)[1])
        os.close(read_fd)
        assert status == -signal.SIGKILL or self.shared[PHASE_OFFSET] == FINISHED, (
            "the workload failed before it was killed"
        )
        return time.monotonic() - started


class ForkTrials:
    """Kill trials of one operation."""

    def __init__(self, database, operation):
        self.database, self.copy_name = database, operation.replace(" ", "_")
        database.load_copy("project")
        self.workload = {"decisions": DecisionWorkload, "migration": MigrationWorkload}.get(
            operation, JobWorkload
        )(operation)
        database.save_copy(self.copy_name)
        # This also loads every module that the workload needs, so that no child has to.
        baseline_process, started = MonitoredProcess(), time.monotonic()
        self.workload.record_baseline(baseline_process.iter_monitored_steps(self.workload.iter_steps()))
        self.seconds, self.trace = time.monotonic() - started, baseline_process.trace

    def run_trial(self, rng, trial_index):
        """Kill the operation once, and return the phase and the outcome.

        `trial_index` cycles the timing: at any time, in the publishing transaction, or at any statement,
        however brief.
        """
        publishing = [number for number, phase in enumerate(self.trace) if phase == PUBLISHING]
        while True:
            self.database.load_copy(self.copy_name)
            process = MonitoredProcess()
            statements = publishing if trial_index % 3 == 1 else range(len(self.trace))
            moment = (
                (rng.choice(statements), rng.uniform(0, 0.0005))
                if trial_index % 3
                else (0, rng.uniform(0, self.seconds))
            )
            lifetime = process.fork_and_kill(self.workload, *moment)
            self.database.wait_for_other_connections()
            outcome = self.workload.check_recovery(process.shared[CONFIRMED_OFFSET])
            if process.shared[PHASE_OFFSET] != FINISHED:
                return PHASES[process.shared[PHASE_OFFSET]], outcome
            self.seconds = lifetime  # A kill that came too late does not count.


def run_trials(operations, seed):
    """Kill each of `operations` once. Print the operation, the phase of the kill and the outcome as JSON."""
    database, rng, trials, outcomes = DatabaseCopies(), random.Random(seed), {}, []
    # The trials run their own jobs, and a queue's connection would keep the database from being copied.
    no_queue = patch("hyphsite.jobs.broker.get_huey_task")
    with no_queue, contextlib.redirect_stderr(io.StringIO()):
        prepare_database()
        site_operations.create_project(PROJECT_NAME)
        database.save_copy("project")
        try:
            for number, operation in enumerate(operations):
                trials[operation] = trials.get(operation) or ForkTrials(database, operation)
                trial_index = seed + operations[:number].count(operation) + list(trials).index(operation)
                outcomes.append([operation, *trials[operation].run_trial(rng, trial_index)])
        finally:
            database.remove_copies()
    print(json.dumps(outcomes))
