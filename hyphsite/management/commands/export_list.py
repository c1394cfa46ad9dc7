import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from django.contrib.auth.models import User

from hyphsite.errors import InputError
from hyphsite.files import is_stream, write_atomically
from hyphsite.management.arguments import StoreVerbatim, add_options
from hyphsite.management.base import DatabaseCommand, FileCommand
from hyphsite.management.file_io import get_display_name, read_file, validate_output_path
from patterns.models.rounds import get_round_revision
from wordlists.browse.query import Query
from wordlists.core.entries import Status
from wordlists.core.text.expressions import SEARCH_MODES
from wordlists.core.text.kinds import BREAK_FEATURES
from wordlists.exporting.differing_words import WordHyphenator
from wordlists.exporting.export_formats import EXPORT_FORMATS, FORMAT_BY_SUFFIX, select_export_format
from wordlists.exporting.exports import ListExport, resolve_revision
from wordlists.exporting.write_back import write_back
from wordlists.exporting.write_back_settings import WriteBackSettings, iter_write_back_options
from wordlists.formats.file_editors import EDITOR_BY_FORMAT
from wordlists.formats.options import ReadOptions
from wordlists.models import STATUS_LABELS, Project, WordList
from wordlists.projects.lists import find_list, find_or_build_list

STATUS_NAMES = [status.name.lower() for status in STATUS_LABELS]
PATTERN_OPTION_NAMES = ("left", "right", "encoding")


class Command(DatabaseCommand, FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.register("action", None, StoreVerbatim)
        add_argument = parser.add_argument
        add_argument("address", metavar="PROJECT/LIST")
        add_argument("-o", "--output", metavar="FILE", default="-", help="its credits go to FILE.credits.txt")
        add_argument(
            "--format",
            metavar="F",
            help=f"{', '.join(EXPORT_FORMATS)} (default: by the extension of FILE; wlh if it has none)",
        )
        add_argument("--weights", action="store_true", help="write the weights into a .wlh file")
        add_argument("--run", type=int, metavar="N", help="the list as that round trained on it")
        add_argument("--change", type=int, metavar="N", help="the list as it stood after that change set")
        add_argument = parser.add_argument_group("only some words").add_argument
        add_argument(
            "--differing-from",
            metavar="PATTERNS",
            help="the sourced and reviewed words that this pattern file breaks differently; "
            "takes --left, --right and --encoding",
        )
        add_argument("--status", action="append", choices=STATUS_NAMES, help="may be repeated")
        add_argument("--conflicts", action="store_true", help="those in conflict")
        add_argument("--kind", choices=BREAK_FEATURES, help="those with such a break")
        add_argument("--source", metavar="NAME", help="those of the imported file of that name")
        add_argument("--reviewer", metavar="NAME", help="those that this person decided")
        add_argument(
            "--search", metavar="TEXT", default="", help="write --search=TEXT if it starts with a hyphen"
        )
        add_argument(
            "--mode", choices=list(SEARCH_MODES), default="prefix", help="of the search (default: prefix)"
        )
        add_argument("--hyphenated", action="store_true", help="search the words with their breaks")
        add_argument("--ignore-accents", action="store_true")
        group = parser.add_argument_group("your own file back")
        group.add_argument(
            "--into", metavar="FILE", help="give this file, with only the changed lines rewritten"
        )
        group.add_argument("--language", metavar="TAG", default="", help="must have the project's lower case")
        add_options(group, (option for option in iter_write_back_options() if option[0] != "format"))
        parser.set_defaults(left=None, right=None, pattern_encoding=None)

    def run(self, **options: Any) -> None:
        word_list = find_list(options["address"])
        find_or_build_list(word_list.project.slug, word_list.slug, language=options["language"])
        revision = resolve_revision(
            word_list.project, options["change"], get_round_revision(word_list.project, options["run"])
        )
        query = _build_query(word_list.project, options)
        explicit_options = {
            name: options[name]
            for name, _option, default in iter_write_back_options()
            if options[name] not in (None, default)
        }
        if options["into"]:
            if query.has_filters or options["differing_from"] or options["weights"]:
                raise InputError("--into writes all changed words, so it takes no filter and no --weights.")
            self.write_into(word_list, revision, explicit_options, options)
        elif into_only_names := explicit_options.keys() - {
            "format",
            *PATTERN_OPTION_NAMES * bool(options["differing_from"]),
        }:
            raise InputError(f"--{min(into_only_names).replace('_', '-')} is only for --into.")
        else:
            self.export_words(word_list, revision, query, options)

    def write_into(
        self, word_list: WordList, revision: int, explicit_options: dict[str, Any], options: dict[str, Any]
    ) -> None:
        """Write the file of --into to the output, with the changes of `word_list` at `revision` applied."""
        read_options, settings = (
            msgspec.convert(explicit_options, ReadOptions),
            msgspec.convert(explicit_options, WriteBackSettings),
        )
        into_path = options["into"]
        _validate_same_extension(into_path, options["output"])
        data, report = write_back(
            word_list,
            revision,
            read_file(into_path),
            Path(get_display_name(into_path)).name,
            read_options,
            settings,
        )
        _write_output(options["output"], [data])
        for line in *report.notes, report.summary:
            self.stderr.write(line)

    def export_words(self, word_list: WordList, revision: int, query: Query, options: dict[str, Any]) -> None:
        """Write the words of `word_list` at `revision` that match `query`, and their credits."""
        path = Path(options["output"])
        export = ListExport(
            word_list,
            (options["format"] or select_export_format(options["output"])).lower().lstrip("."),
            query,
            revision=revision,
            weights=options["weights"],
            differing_from=self.load_hyphenator(word_list.project, options),
            left=options["left"],
            right=options["right"],
        )
        _write_output(options["output"], export.iter_chunks())
        if options["output"] == "-" or is_stream(path):
            self.stderr.write(export.credits)
        else:
            write_atomically(path.with_name(f"{path.name}.credits.txt"), [export.credits.encode()])
        self.stderr.write(export.summary)
        if export.hides_predictions and export.counts[Status.PREDICTED]:
            self.stderr.write("This format cannot show which words are predictions. The format csv can.")

    def load_hyphenator(self, project: Project, options: dict[str, Any]) -> WordHyphenator | None:
        """Return the hyphenator of --differing-from, if any. Its minimums default to the file's."""
        if not (path := options["differing_from"]):
            return None
        if options["output"] != "-":
            validate_output_path(options["output"], path)
        language = project.language or options["language"]
        file = self.read_patterns(path, options | {"language": language})
        left, right = options["left"] or file.left, options["right"] or file.right
        return file.build_hyphenator((left or project.left, right or project.right), language)


def _validate_same_extension(into_path: str, output: str) -> None:
    """Raise InputError if the extension of `output` names another format than that of `into_path`."""
    format, into_format = (FORMAT_BY_SUFFIX.get(Path(path).suffix.lower()) for path in (output, into_path))
    if format not in (None, into_format) and (into_format or format not in EDITOR_BY_FORMAT):
        raise InputError(f"{output}: --into keeps the format of {into_path}, so give the same extension.")


def _write_output(output: str, chunks: Iterable[bytes]) -> None:
    if output == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:
        write_atomically(Path(output), chunks)


def _build_query(project: Project, options: dict[str, Any]) -> Query:
    """Return the query for the filters in `options`. Raise InputError for an unknown source or reviewer."""
    source = project.sources.filter(name=options["source"] or "").last()
    reviewer = User.objects.filter(username=options["reviewer"] or "").first()
    for name, match in ("source", source), ("reviewer", reviewer):
        if options[name] and not match:
            raise InputError(f"There is no {name} “{options[name]}”.")
    return Query(
        text=options["search"],
        mode=options["mode"],
        hyphenated=options["hyphenated"],
        ignore_accents=options["ignore_accents"],
        statuses=tuple(Status[name.upper()] for name in dict.fromkeys(options["status"] or ())),
        conflicts=options["conflicts"],
        kind=options["kind"] or "",
        source=source.pk if source else 0,
        reviewer=reviewer.pk if reviewer else 0,
    )
