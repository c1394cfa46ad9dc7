"""The interface for a job's own code: the `task` decorator, `report_progress` and `confirm_commit`.

Outside a job, the last two do nothing, so an operation can call them wherever it runs.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from django.conf import settings

if TYPE_CHECKING:
    from hyphsite.jobs.attempt import Attempt

Json = dict[str, Any]
TaskFunction = Callable[..., Json]
QueueName = Literal["short", "long"]
F = TypeVar("F", bound=TaskFunction)

CURRENT_ATTEMPT: ContextVar["Attempt | None"] = ContextVar("attempt", default=None)


@dataclass(frozen=True)
class Task:
    """A registered function, with the options that it passed to `task`."""

    function: TaskFunction
    queue_name: QueueName
    repeatable: bool
    load: Callable[..., Any] | None


TASKS_BY_NAME: dict[str, Task] = {}


def task(
    name: str, *, queue_name: QueueName, repeatable: bool = False, load: Callable[..., Any] | None = None
) -> Callable[[F], F]:
    """Register a function that takes JSON keyword arguments and returns a JSON object.

    Jobs are stored under `name`, which must be unique. Changing it or the function's parameters needs a
    migration. The function's module must be in the setting TASK_MODULES.

    Each `queue_name` has its own workers. An interrupted job restarts from the beginning, unless it has
    already committed a change (see `confirm_commit`). A `repeatable` job restarts even then. A function that
    runs one part of a larger job passes `load`, which loads the parts' data (see `run_parts`).
    """

    def register(function: F) -> F:
        if name in TASKS_BY_NAME:
            raise ValueError(f"The task name {name!r} is already registered.")
        TASKS_BY_NAME[name] = Task(function, queue_name, repeatable, load)
        return function

    return register


def get_task_name(function: TaskFunction) -> str:
    """Return the name with which `function` was registered. Raise LookupError if it is not a task."""
    for name, registered_task in TASKS_BY_NAME.items():
        if registered_task.function is function:
            return name
    raise LookupError(f"{function!r} is not registered as a task.")


def load_task(name: str) -> Task:
    """Return the task called `name`, importing the modules of TASK_MODULES until one registers it.

    Raise LookupError if none does.
    """
    for module_name in settings.TASK_MODULES:
        if name in TASKS_BY_NAME:
            break
        import_module(module_name)
    if name not in TASKS_BY_NAME:
        raise LookupError(f"No module in TASK_MODULES registers the task {name!r}.")
    return TASKS_BY_NAME[name]


class Cancelled(Exception):
    """The job was cancelled, or a later attempt has taken it over."""


def report_progress(message: str, fraction: float | None = None) -> None:
    """Record what the job is doing, and the completed `fraction` from 0 to 1, without a database query.

    Raise Cancelled if the job must stop.
    """
    if attempt := CURRENT_ATTEMPT.get():
        attempt.report_progress(str(message), fraction)


def confirm_commit(result: dict[str, Any] | None = None) -> None:
    """Mark the job as published, or raise Cancelled if it must not commit.

    Call it inside the transaction that saves the change. Pass the job's `result` with its last change. The
    job then counts as done, even if its process dies.
    """
    if attempt := CURRENT_ATTEMPT.get():
        attempt.confirm_commit(result)
