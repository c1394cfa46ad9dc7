from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from hyphsite.management import arguments, base, file_io
from hyphsite.management.base import DatabaseCommand
from patterns.formats.pattern_file import parse_language_tag
from patterns.training.base_file import format_base_file_notes, set_base_file
from patterns.training.pattern_sets import import_file
from wordlists.models import MAX_HYPHEN_MINIMUM
from wordlists.projects.lists import create_project, find_or_build_project, set_language


class Command(DatabaseCommand, base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("file", metavar="FILE", help="a .pat, .pat.txt, .tex or .dic file")
        parser.add_argument("--language", default="", metavar="TAG", help="default: what the file states")
        parser.add_argument("--encoding", default="utf-8", metavar="NAME", help="of a .pat or .tex file")
        parser.add_argument("--source", default="", metavar="TEXT", help="default: the file's title")
        parser.add_argument("--licence", default="", metavar="TEXT", help="default: what the file states")
        arguments.add_minimum_options(parser, default=None, maximum=MAX_HYPHEN_MINIMUM)

    def run(self, **options: Any) -> None:
        project = find_or_build_project(options["project"], options["language"])
        language = project.language or options["language"]
        file = file_io.load_editable_file(
            options["file"], {**options, "pattern_encoding": None, "language": language}, converts_xml=True
        )
        language = language or file.contents.language or parse_language_tag(file.name)
        with transaction.atomic():
            if not project.pk:
                project.language = language
                project.left, project.right = (
                    min(minimum, MAX_HYPHEN_MINIMUM)
                    for minimum in arguments.resolve_minimums(options, file.contents)
                )
                create_project(project)
            elif language != project.language:
                set_language(project, language)
            minimums = options["left"], options["right"]
            base_set = import_file(project, file, "", options["source"], options["licence"], minimums)
            edit_notes = set_base_file(base_set)
        for note in (*format_base_file_notes(file.contents.notes), *edit_notes):
            self.write_note(f"{base_set}: {note}")
        exception_count = len(base_set.exceptions.split())
        self.stdout.write(
            f"“{project}” keeps {base_set}: {base_set.size:,} patterns, {exception_count:,} exceptions, "
            f"minimums {base_set.left} and {base_set.right}."
        )
