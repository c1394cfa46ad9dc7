from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from hyphsite.files import write_atomically
from hyphsite.management.base import DatabaseCommand
from wordlists.projects.lists import find_list, find_project


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_argument = parser.add_argument
        add_argument("address", metavar="PROJECT[/LIST]", help="all training lists, or one list")
        add_argument("-o", "--output", metavar="FILE.zip", type=Path, required=True)
        add_argument("--run", type=int, metavar="N", help="the words and parameters of that round")
        add_argument("--change", type=int, metavar="N", help="the words as they stood after that change set")

    def handle(self, *args: Any, **options: Any) -> None:
        from patterns.releases.kit import PatgenKit  # so that --help does not load the engine

        word_list = find_list(options["address"]) if "/" in options["address"] else None
        project = word_list.project if word_list else find_project(options["address"])
        kit = PatgenKit(project, word_list, options["run"], options["change"])
        write_atomically(options["output"], kit.iter_archive())
        for note in kit.notes:
            self.stderr.write(note)
        self.stderr.write(
            f"{options['output']}: {kit.dictionary.line_count} lines for patgen; see README.txt in it."
        )
