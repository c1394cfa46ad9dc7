"""`kill -9` during real operations.

kills.py kills forked processes, cheaply and by the hundred. `ProcessTrials` kills real servers, workers and
commands, and waits for the site to recover by itself. `TEST_KILLS=64 pytest -s` runs more of those.
"""

import os
import random
from bisect import bisect_right
from collections import Counter
from functools import cache

import pytest

from tests.faults import kills
from tests.faults.site_operations import FILE
from tests.faults.sites import InstrumentedSite
from tests.installations import wait_until

pytestmark = pytest.mark.database

# The first three, which always run, kill each kind of process. Only imports and rounds have a command.
TARGETS = [
    ("new project", "command"),
    ("rule", "server"),
    ("round", "worker"),
    ("undo", "worker"),
    ("new list", "command"),
    ("preparation", "worker"),
    ("import", "worker"),
    ("round", "command"),
    ("pin", "worker"),
    ("new list", "server"),
    ("start", "worker"),
    ("import", "command"),
    ("undo", "server"),
    ("round", "server"),
    ("preparation", "server"),
    ("rule", "worker"),
]
MOMENTS = ["publishing", "any time", "published"]
KILL_COUNT = int(os.environ.get("TEST_KILLS", 3))


class ProcessTrials:
    """Kill trials on one site. Each has a new project of the same words, so its SQL is the same."""

    def __init__(self, site):
        self.site, self.trial_count = site, 0
        (site.directory / "more.wlh").write_bytes(FILE)
        self.start_server()
        self.run_baseline = cache(self.run_baseline)

    def start_server(self):
        self.server = self.site.serve("--web=1")

    def start_trial(self, operation, by_command):
        self.trial_count += 1
        name, site = f"trial{self.trial_count}", self.site
        self.name, self.process = name, None
        calls = [f"(revision := create_project('{name}'))", f"take_snapshot('{name}', revision)"]
        if by_command:
            self.base_revision, self.before = site.call_in_site(*calls)
            list_by_operation = {
                "import": f"{name}/main",
                "new list": f"{name}/new",
                "new project": f"{name}-new/main",
            }
            if operation in list_by_operation:
                self.process = site.start(
                    "import_list", list_by_operation[operation], site.directory / "more.wlh"
                )
            else:
                self.process = site.start("retrain", name)
        else:
            self.base_revision, self.before, self.job = site.call_in_site(
                *calls, f"start_operation('{name}', '{operation}')"
            )

    def take_snapshot(self, wait=True):
        if self.process:
            self.process.wait()
        return self.site.call_in_site(f"take_snapshot('{self.name}', {self.base_revision}, {wait})")[0]

    def run_baseline(self, operation, by_command):
        """Run `operation` without a fault, and return its snapshot and its statement trace."""
        self.site.configure_injector()
        self.start_trial(operation, by_command)
        expected = self.take_snapshot()
        assert expected["job"]["state"] == "done", expected
        assert len(expected["change"]["change sets"]) == 1 or operation == "start", expected
        return expected, self.site.read_trace()

    def run_trial(self, operation, target, moment, rng):
        """Kill `target` during `operation`, and return the phase of the kill and the outcome."""
        expected, trace = self.run_baseline(operation, target == "command")
        self.site.configure_injector(
            *choose_kill_point(trace, moment, rng), "kill the group" if target == "server" else "kill"
        )
        self.start_trial(operation, target == "command")
        phase = self.site.wait_for_trigger()
        if target == "server":
            assert self.server.wait() == -9
            assert self.take_snapshot(wait=False)["change"] in (self.before["change"], expected["change"])
            self.start_server()
        return phase, self.check_outcome(expected)

    def check_outcome(self, expected):
        snapshot = self.take_snapshot()
        assert snapshot["change"] in (self.before["change"], expected["change"])
        assert snapshot["rounds"] in ([], expected["rounds"])
        assert snapshot["pattern sets"] == len(snapshot["rounds"])
        saved, job = "all" if snapshot["change"] == expected["change"] else "none", snapshot["job"]
        if self.process:
            assert self.process.returncode == -9
        if job["state"] == "done":
            assert (saved, snapshot["rounds"], snapshot["queues"]) == (
                "all",
                expected["rounds"],
                expected["queues"],
            )
            return {1: "done, as all was saved", 2: "resumed and finished"}[job["attempt"]]
        assert job["state"] == "failed" and not snapshot["rounds"]
        if "had saved its change" in job["error"]:
            assert saved == "all"
            return "failed, saying that its change was saved"
        assert self.process and "was stopped" in job["error"]
        assert saved == "none" or expected["rounds"]  # a round's predictions are a change set of their own
        return "failed with " + ("nothing saved" if saved == "none" else "only its predictions saved")


def choose_kill_point(trace, moment, rng):
    """Return a statement index in `trace` for `moment`, and a delay that ends before the next one."""
    times = [time for time, _phase, _in_transaction in trace]
    if moment == "any time":
        time = rng.uniform(times[0], times[-1])
        statement = bisect_right(times, time) - 1
        return statement, time - times[statement]
    statement = rng.choice([number for number, row in enumerate(trace) if row[1] == moment])
    # After the last statement, the operation may have finished.
    interval = times[statement + 1] - times[statement] if statement + 2 < len(times) else 0
    return statement, rng.random() * interval


def find_last_write(trace):
    return max(number for number, row in enumerate(trace) if row[1] == "publishing")


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    site = InstrumentedSite(tmp_path_factory.mktemp("kills") / "site")
    try:
        yield ProcessTrials(site)
    finally:
        site.remove()


@pytest.mark.slow
def test_each_kind_of_work_survives_a_kill():
    outcomes = kills.run_kills(len(kills.OPERATIONS))
    assert [operation for operation, _phase, _outcome in outcomes] == kills.OPERATIONS


KILL_BEFORE_RECORDING_SCRIPT = """
import os
from tests.faults.fork_trials import MigrationWorkload, connection, prepare_database
MigrationWorkload("migration")
def kill(execute, sql, params, *more):
    if sql.startswith('INSERT INTO "django_migrations"') and "0010_file_versions" in params:
        os.kill(os.getpid(), 9)
    return execute(sql, params, *more)
with connection.execute_wrapper(kill):
    prepare_database()
"""


def test_a_migration_that_is_killed_before_it_is_recorded_runs_again(new_site):
    site = new_site()
    assert site.run("shell", "--command", KILL_BEFORE_RECORDING_SCRIPT, check=False).returncode == -9
    site.run("migrate")
    assert "kes-to-la" in site.run("export_list", "invented/main").stdout


@pytest.mark.slow
def test_a_kill_leaves_all_of_a_change_or_none(trials):
    rng, outcomes = random.Random(KILL_COUNT), Counter()
    for number in range(KILL_COUNT):
        operation, target = TARGETS[number % len(TARGETS)]
        phase, result = trials.run_trial(operation, target, MOMENTS[number % len(MOMENTS)], rng)
        outcomes[operation, target, phase, result] += 1
    print("\n| Work | Killed | Phase | Ending | Times |\n| --- | --- | --- | --- | --- |")
    for outcome, kill_count in sorted(outcomes.items()):
        print("|", *(f"{cell} |" for cell in (*outcome, kill_count)))
    assert {"publishing", "published"} <= {phase for _operation, _target, phase, _outcome in outcomes}


@pytest.mark.slow
def test_a_round_that_is_killed_once_saved_is_not_saved_again(trials):
    expected, trace = trials.run_baseline("round", False)
    trials.site.configure_injector(find_last_write(trace) + 1)
    trials.start_trial("round", False)
    assert trials.site.wait_for_trigger() == "published"
    assert trials.check_outcome(expected) == "done, as all was saved"


@pytest.mark.slow
def test_an_expired_attempt_does_not_publish(trials):
    site, (expected, trace) = trials.site, trials.run_baseline("round", False)
    unlocked = [number for number, row in enumerate(trace[: find_last_write(trace)]) if not row[2]]
    site.configure_injector(unlocked[-1], action="stall")
    trials.start_trial("round", False)
    site.wait_for_trigger()
    site.call_in_site(f"expire_job({trials.job})")
    assert trials.check_outcome(expected) == "resumed and finished"
    (site.directory / "triggered").unlink()
    wait_until(lambda: f"job {trials.job} cancelled" in trials.server.log.read_text())
    assert trials.check_outcome(expected) == "resumed and finished"
