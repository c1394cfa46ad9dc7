from argparse import ArgumentParser
from typing import Any

from hyphsite.jobs.broker import check_queue
from hyphsite.jobs.worker import build_worker_targets
from hyphsite.management.base import DatabaseCommand
from hyphsite.server.database import acquire_migration_lock
from hyphsite.server.startup import supervise_with_startup


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--workers",
            type=int,
            default=2,
            metavar="N",
            help="long jobs to run at once (default: 2); short jobs have one more process. "
            "With 0, `serve` runs no jobs and `worker` only short ones",
        )

    def handle(self, **options: Any) -> None:
        self.prepare_queue()
        self.stderr.write("Waiting for jobs. Ctrl-C stops.")
        supervise_with_startup(build_worker_targets(options["workers"]))

    def prepare_queue(self) -> None:
        """Check the queue and create its tables, before any worker starts."""
        with acquire_migration_lock():  # Two machines cannot create the queue's tables at once.
            check_queue()
