from argparse import ArgumentParser
from typing import Any

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from hyphsite.management.base import DatabaseCommand
from patterns.formats.writer import EXTENSIONS, LIBHYPHEN_FORMATS, resolve_format
from patterns.generating import NO_PREFERRED_SET_MESSAGE
from patterns.models import PatternSet
from patterns.releases.plans import find_release
from patterns.training.base_file import get_current_set
from patterns.training.freshness import assess_freshness, reject_stale_set
from patterns.training.pattern_sets import export_set
from wordlists.models import Project
from wordlists.projects.lists import find_project


class Command(DatabaseCommand, base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("-o", "--output", required=True, metavar="OUT", help=f"one of {EXTENSIONS}")
        version_group = parser.add_mutually_exclusive_group()
        version_group.add_argument(
            "--round", type=arguments.make_int_parser(1, 10**9), metavar="N", help="default: the latest"
        )
        version_group.add_argument("--release", metavar="NAME")
        parser.add_argument(
            "--better", action="store_true", help="only the breaks at joints, prefixes and suffixes"
        )

    def run(self, **options: Any) -> None:
        output = options["output"]
        format = resolve_format(output)
        pattern_set = _select_pattern_set(
            find_project(options["project"]), options["round"], options["release"]
        )
        freshness = assess_freshness(pattern_set)
        if not options["round"]:
            reject_stale_set(pattern_set, freshness.export_blockers)
        if options["better"]:
            if not pattern_set.better:
                raise InputError(f"{pattern_set}: {NO_PREFERRED_SET_MESSAGE}")
            pattern_set = pattern_set.better
        file_io.write_file(output, export_set(pattern_set, format)[1])
        if format in LIBHYPHEN_FORMATS:
            pattern_set = pattern_set.for_libhyphen or pattern_set
        exception_count = len(pattern_set.exceptions.split())
        self.write_note(f"{pattern_set}: {pattern_set.size:,} patterns, {exception_count:,} exceptions")
        if freshness.reasons:
            self.write_note(f"{pattern_set} is out of date. {freshness.description}")


def _select_pattern_set(project: Project, round_number: int | None, release_name: str | None) -> PatternSet:
    """Return the set of `release_name` or `round_number`, or else the current one.

    Raise InputError if it is missing.
    """
    if release_name is not None:
        if release := find_release(project, release_name):
            return release.pattern_set
        raise InputError(f"“{project}” has no release “{release_name}”.")
    if not round_number and (current := get_current_set(project)):
        return current
    if round_number and (round_ := project.rounds.filter(number=round_number).first()):
        return round_.pattern_set
    raise InputError(
        f"“{project}” has no round {round_number}." if round_number else f"Retrain “{project}” first."
    )
