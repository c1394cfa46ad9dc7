"""The startup process of `serve` and `worker`, and how their other processes wait for it.

It compiles the engine and builds the examples while the site is already served.
"""

import ctypes
import fcntl
import logging
import mmap
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from enum import IntEnum
from functools import partial

from django.utils.translation import gettext as _

from hyphsite.directories import resolve_cache_directory
from hyphsite.jobs.tasks import CURRENT_ATTEMPT, report_progress
from hyphsite.progress import open_progress_bar
from hyphsite.server.processes import Target, supervise_processes

log = logging.getLogger(__name__)

PROCESS_NAME = "the startup process"
POLL_SECONDS = 0.2
# Whether the current request can be repeated later, so that it need not block its thread.
IS_RETRYABLE = ContextVar("is_retryable", default=False)


class Stage(IntEnum):
    LOADING = 0  # Every kernel so far was in the cache.
    COMPILING = 1
    BUILDING_EXAMPLES = 2
    FINISHED = 3


class StartupStatus(ctypes.Structure):
    """The Stage of the startup process, and the completed percentage of that stage."""

    _fields_ = [("stage", ctypes.c_int), ("percent", ctypes.c_int)]


# Anonymous shared memory: forked processes see each change, and a killed server leaves no stale status.
STATUS = StartupStatus.from_buffer(mmap.mmap(-1, ctypes.sizeof(StartupStatus)))
STATUS.stage = Stage.FINISHED


class EngineNotReadyError(Exception):
    """A retryable request needs a kernel while the engine is being compiled."""


def supervise_with_startup(targets: Mapping[str, Target], *, builds_examples: bool = False) -> None:
    """Supervise `targets`, and run the startup process once beside them."""
    resolve_cache_directory()  # If it is temporary, all child processes must share it.
    # Imported before the fork, so that the children share it. The import also takes numba's compiler lock,
    # and must not wait in `wait_for_engine`.
    from patterns.engine import warmup

    def run_with_waiting(target: Target) -> None:
        warmup.call_before_loading(wait_for_engine)
        target()

    STATUS.stage = Stage.LOADING
    supervise_processes(
        {name: partial(run_with_waiting, target) for name, target in targets.items()}
        | {PROCESS_NAME: partial(run_startup, builds_examples)},
        exit_handlers={PROCESS_NAME: handle_startup_exit},
    )


def run_startup(builds_examples: bool) -> None:
    """Compile the engine and, if `builds_examples`, build the examples. Run it in a child process."""
    os.nice(5)  # The web server has priority.
    compile_engine()
    if builds_examples:
        build_example_projects()
    STATUS.stage = Stage.FINISHED


def compile_engine() -> None:
    """Compile the kernels that the cache lacks, with progress in STATUS and on a terminal."""
    from patterns.engine import warmup

    with open_progress_bar() as draw_progress, ExitStack() as stack:

        def record_progress(fraction: float) -> None:
            is_first_kernel = STATUS.stage == Stage.LOADING
            STATUS.percent, STATUS.stage = int(100 * fraction), Stage.COMPILING
            draw_progress("Compiling the engine", fraction)
            if is_first_kernel:
                with suppress(OSError):  # Processes cannot share a cache that is not writable.
                    stack.enter_context(lock_kernel_cache())

        with warmup.track_compilation(record_progress):
            warmup.warm_up()
    if STATUS.stage == Stage.COMPILING:
        log.info("the engine is compiled")


@contextmanager
def lock_kernel_cache() -> Iterator[None]:
    """Wait until no other server or worker compiles into the same cache, and hold its lock."""
    with (resolve_cache_directory() / "compiling.lock").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def build_example_projects() -> None:
    """Build the missing examples, with progress in STATUS and in the log."""
    STATUS.percent, STATUS.stage = 0, Stage.BUILDING_EXAMPLES
    from patterns.loop.examples import build_examples

    started_names = []

    def record_start(name: str) -> None:
        started_names.append(name)
        log.info("building the %s", name)

    build_examples(record_start)
    if started_names:
        log.info("the examples are built")


def handle_startup_exit(exit_status: int) -> None:
    """Release whatever waits for the startup process, and log a non-zero `exit_status`."""
    if exit_status:
        is_engine_ready = STATUS.stage > Stage.COMPILING
        consequence = "run `hyphsite example`" if is_engine_ready else "the engine will be compiled on demand"
        log.error("%s ended with status %s; %s", PROCESS_NAME, exit_status, consequence)
    STATUS.stage = Stage.FINISHED


def wait_for_engine() -> None:
    """Block until the startup process has compiled the engine. A job reports that, and can be cancelled.

    Raise EngineNotReadyError instead if IS_RETRYABLE is set and the wait will be long.
    """
    if STATUS.stage > Stage.COMPILING:
        return
    attempt = CURRENT_ATTEMPT.get()
    previous_progress = attempt.progress if attempt else ("", None)
    while STATUS.stage <= Stage.COMPILING:
        if STATUS.stage == Stage.COMPILING:
            if IS_RETRYABLE.get():
                raise EngineNotReadyError
            report_progress(_("Waiting until the engine is compiled"), STATUS.percent / 100)
        time.sleep(POLL_SECONDS)
    report_progress(*previous_progress)
