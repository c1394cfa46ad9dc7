"""Timing, and the rows of the benchmark's table."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

MANAGE_PATH = Path(__file__).parents[1] / "manage.py"
REPEAT_COUNT = 3
# A child inherits its parent's peak memory, so a small launcher process starts the measured one.
LAUNCHER_SCRIPT = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
completed = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True)
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([seconds, peak / 1e6, completed.stdout.decode()]))
"""


class Row(NamedTuple):
    """One row of the table. `matches_reference` is None unless the row compares two results."""

    title: str
    measured: str
    matches_reference: bool | None = None


class ProcessResult(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def report_speedup(title, seconds, reference_seconds, reference_name):
    durations = f"{seconds:.3f} s, {reference_name} {reference_seconds:.2f} s"
    return Row(title, f"{durations}: {reference_seconds / seconds:.1f} times as fast")


def report_time_ratio(title, seconds, reference_seconds, reference_name):
    durations = f"{seconds:.3f} s, {reference_name} {reference_seconds:.3f} s"
    return Row(title, f"{durations}: {seconds / reference_seconds:.2f} times as long")


def report_memory(title, megabytes):
    return Row(title, f"{megabytes:,.0f} MB")


def report_identity(title, is_identical):
    return Row(title, "identical" if is_identical else "different", is_identical)


def time_call(function, *arguments, repeats=REPEAT_COUNT):
    """Call `function` `repeats` times, and return the median duration in seconds and the last result."""
    durations = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments)
        durations.append(time.perf_counter() - start)
    return median(durations), result


def run_process(*command, repeats=1, env=None):
    """Run `command` `repeats` times, and return the median run's seconds, peak memory and standard output."""
    runs = []
    for _ in range(repeats):
        launcher_command = [sys.executable, "-c", LAUNCHER_SCRIPT, *map(str, command)]
        completed = subprocess.run(launcher_command, capture_output=True, text=True, env=env, check=False)
        if completed.returncode:
            raise RuntimeError(completed.stderr)
        runs.append(ProcessResult(*json.loads(completed.stdout)))
    return sorted(runs)[len(runs) // 2]


def run_hyphsite(*arguments, repeats=1, env=None):
    return run_process(sys.executable, MANAGE_PATH, *arguments, repeats=repeats, env=env)
