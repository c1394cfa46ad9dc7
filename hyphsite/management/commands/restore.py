from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from hyphsite.management.base import PlainCommand
from hyphsite.server.backup import restore_backup


class Command(PlainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--replace", action="store_true", help="replace the present data, after saving a copy of it"
        )
        parser.add_argument(
            "--no-checksum", action="store_true", help="accept a file without one, such as a copied database"
        )

    def handle(self, file: Path, replace: bool, no_checksum: bool, **options: Any) -> None:
        if saved_path := restore_backup(file, replace=replace, needs_checksum=not no_checksum):
            self.stderr.write(f"The data that was replaced is saved as {saved_path}")
        self.stderr.write(f"Restored {file}.")
