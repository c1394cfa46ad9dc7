import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from hyphsite.management.base import PlainCommand
from hyphsite.server.backup import create_backup


class Command(PlainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a new file, or an earlier backup")

    def handle(self, file: Path, **options: Any) -> None:
        # Handle these like Ctrl-C, so that the unfinished file is removed.
        for signal_number in signal.SIGTERM, signal.SIGHUP:
            if signal.getsignal(signal_number) == signal.SIG_DFL:
                signal.signal(signal_number, signal.default_int_handler)
        create_backup(file)
        self.stderr.write(f"Backed up to {file} ({file.stat().st_size / 1e6:.1f} MB).")
