"""Child processes that are restarted when they die, and never outlive their parent."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess

from django.db import connections

log = logging.getLogger(__name__)

Target = Callable[[], object]


def start_process(target: Target) -> BaseProcess:
    """Fork a child that runs `target`. Database connections are closed first, so that none is shared."""
    connections.close_all()
    process = multiprocessing.get_context("fork").Process(target=run_child, args=[target, os.getpid()])
    process.start()
    return process


def run_child(target: Target, parent_pid: int) -> None:
    """Run `target` in the child process, which exits when `parent_pid` does."""
    # Ctrl-C reaches the whole group, but it is the parent that stops its children.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=exit_with_parent, args=[parent_pid], daemon=True).start()
    target()


def exit_with_parent(parent_pid: int) -> None:
    """Terminate this process once `parent_pid` is no longer its parent, as after `kill -9`."""
    while os.getppid() == parent_pid:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


def stop_processes(processes: list[BaseProcess]) -> None:
    """Send SIGTERM to `processes`, and SIGKILL to any that has not exited after 10 seconds."""
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(10)
        process.kill()


def supervise_processes(
    targets: Mapping[str, Target], exit_handlers: Mapping[str, Callable[[int], None]]
) -> None:
    """Run a process for each of `targets`, and restart any that exits, until Ctrl-C or SIGTERM.

    One that is named in `exit_handlers` runs only once, and its handler receives the exit status.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    process_by_name: dict[str, BaseProcess] = {}
    try:
        for name, target in targets.items():
            process_by_name[name] = start_process(target)
        while True:
            for name, process in list(process_by_name.items()):
                if process.exitcode is None:
                    continue
                if name in exit_handlers:
                    del process_by_name[name]
                    exit_handlers[name](process.exitcode)
                else:
                    log.warning("%s ended with status %s; starting it again", name, process.exitcode)
                    process_by_name[name] = start_process(targets[name])
            time.sleep(1)
    except KeyboardInterrupt:
        log.info("stopping")
    finally:
        stop_processes(list(process_by_name.values()))
