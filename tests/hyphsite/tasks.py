"""Tasks for tests. Each change that they publish creates one Group."""

import os
import time
from pathlib import Path

from django.contrib.auth.models import Group
from django.db import transaction

from hyphsite import jobs
from hyphsite.errors import InputError


def wait_at_gate(gate):
    """Create a marker file for this process beside `gate`, and block until the test creates `gate`."""
    Path(f"{gate}.{os.getpid()}").touch()
    while not Path(gate).exists():
        jobs.report_progress("Waiting at the gate", 0.5)
        time.sleep(0.02)


def create_group():
    with transaction.atomic():
        Group.objects.create(name=f"change {Group.objects.count() + 1}")
        jobs.confirm_commit()


@jobs.task("tests.square", queue_name="short")
def square(n):
    jobs.report_progress(f"Squaring {n}")
    if n < 0:
        raise InputError(f"{n} is negative.")
    return {"square": n * n}


@jobs.task("tests.raise_internal_error", queue_name="short")
def raise_internal_error():
    return {"secret": int("hidden detail")}


@jobs.task("tests.publish_change", queue_name="long")
def publish_change(before=None, after=None, url=None):
    if before:
        wait_at_gate(before)
    create_group()
    if after:
        wait_at_gate(after)
    return {"url": url}


@jobs.task("tests.publish_repeatable_change", queue_name="long", repeatable=True)
def publish_repeatable_change():
    create_group()
    return {}


@jobs.task("tests.run_gated_part", queue_name="long")
def run_gated_part(data, gate):
    wait_at_gate(gate)
    return {"pid": os.getpid()}


@jobs.task("tests.run_gated_parts", queue_name="long")
def run_gated_parts(gate):
    return {
        "pids": [result["pid"] for result in jobs.run_parts(run_gated_part, [{"gate": gate}] * 2, None, {})]
    }


@jobs.task("tests.compute_squares", queue_name="long")
def compute_squares(numbers):
    results = jobs.run_parts(
        compute_square_at, [{"index": i} for i in range(len(numbers))], numbers, {"numbers": numbers}
    )
    return {"squares": [result["square"] for result in results]}


@jobs.task("tests.compute_square_at", queue_name="long", load=lambda numbers: numbers)
def compute_square_at(numbers, index):
    return square(numbers[index])
