"""Background work: queue, progress, cancelling and recovery. See docs/development/storage.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hyphsite.jobs.tasks import Cancelled, Json, confirm_commit, report_progress, task

__all__ = [
    "Cancelled",
    "Json",
    "cancel",
    "confirm_commit",
    "enqueue",
    "report_progress",
    "run_now",
    "run_parts",
    "task",
]

if TYPE_CHECKING:
    from hyphsite.jobs.queue import cancel, enqueue, run_now, run_parts
else:

    def __getattr__(name: str) -> Any:
        # These need models, and Django imports this package before models may be loaded.
        if name in __all__:
            return getattr(import_module("hyphsite.jobs.queue"), name)
        raise AttributeError(name)
