"""Worker processes. Each runs one job at a time, from one queue."""

import logging
import os
import signal
import time
from collections.abc import Callable
from functools import partial

from django.db import close_old_connections

from hyphsite.jobs.broker import get_huey_task
from hyphsite.jobs.recovery import recover_jobs

log = logging.getLogger(__name__)


def build_worker_targets(long_worker_count: int) -> dict[str, Callable[[], None]]:
    """Return each worker's entry point by name: one for short jobs, `long_worker_count` for long jobs."""
    queue_names = ["short"] + ["long"] * long_worker_count
    return {
        f"worker {number} ({queue_name} jobs)": partial(run_worker, queue_name)
        for number, queue_name in enumerate(queue_names, 1)
    }


def run_worker(queue_name: str) -> None:
    """Consume `queue_name` until the process is killed, and recover interrupted jobs every 2 seconds."""
    # A low priority, so that the web server stays responsive for reviewers.
    os.nice(5 if queue_name == "short" else 10)
    get_huey_task(queue_name).huey.create_consumer(periodic=False, initial_delay=0.05, max_delay=0.2).start()
    # Any job survives being killed, so stopping need not wait for one.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while True:
        try:
            close_old_connections()
            recover_jobs()
        except Exception as error:
            log.warning("could not look for interrupted jobs: %s", error)
        time.sleep(2)
