from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from hyphsite import jobs
from hyphsite.management.arguments import StoreVerbatim, add_options
from hyphsite.management.base import DatabaseCommand
from wordlists.importing.report import ImportReport
from wordlists.importing.settings import iter_import_options
from wordlists.importing.tasks import import_path
from wordlists.projects.lists import find_or_build_list, split_list_path


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.register("action", None, StoreVerbatim)
        parser.add_argument("address", metavar="PROJECT/LIST")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--language", metavar="TAG", default="", help="The language of a new project.")
        parser.add_argument(
            "--affixes",
            metavar="FILE",
            type=Path,
            help="The .aff file of a Hunspell dictionary, if it is not beside it.",
        )
        add_options(parser, iter_import_options())

    def handle(self, *args: Any, **options: Any) -> None:
        list_path, path = options["address"], options["file"]
        # Reject an invalid path or name now, so that it leaves no failed job on the site.
        for file in filter(None, [path, options["affixes"]]):
            file.stat()
        project = find_or_build_list(*split_list_path(list_path), options["use"], options["language"]).project
        names = ["language", *(name for name, _option, _default in iter_import_options())]
        params = {
            "list_path": list_path,
            "path": str(path),
            "option_values": {name: options[name] for name in names},
            "affixes": str(options["affixes"] or ""),
        }
        scope = project.scope if project.pk else ""
        result = jobs.run_now(import_path, params, title=f"Importing {path.name}", scope=scope)

        report = msgspec.convert(result, ImportReport)
        for rejected_line in result["refusals"]:
            self.stderr.write(f"{path}:{rejected_line}")
        self.write_examples(path, report)
        for note in report.notes:
            self.stderr.write(note)
        if report.returned:
            self.stderr.write(
                "Lines that only repeat an exported prediction or outdated hyphenation, and so do not count: "
                f"{report.returned:,}. If people gave or checked them, import with --no-edited-export."
            )
        extra_words_note = f", with {report.further:,} further words on them" if report.further else ""
        self.stderr.write(f"Lines read: {report.lines:,}{extra_words_note}.")
        self.stdout.write(f"{list_path}: {report.summary}{'' if report.change else '; nothing changed'}")

    def write_examples(self, path: Path, report: ImportReport) -> None:
        """Write examples of the repeated, conflicting, removed and skipped lines in `report` to stderr."""
        for outcome, remark in ("repeated", "is repeated"), ("conflicts", "is in conflict with"):
            for example in (shown_examples := report.examples[outcome][:20]):
                self.stderr.write(f"{path}:{example.line}: {example.text} {remark} {example.other}".rstrip())
            if report.counts[outcome] > len(shown_examples) > 0:
                self.stderr.write(f"… and {report.counts[outcome] - len(shown_examples):,} more")
        for example in sorted(report.removals, key=lambda example: not example.other)[:20]:
            self.stderr.write(f"{path}: {example.text} is no longer there; {example.other or 'removed'}")
        for reason, count, examples in report.skipped_lines:
            lines = [*dict.fromkeys(str(example.line) for example in examples[:5]), *["…"] * (count > 5)]
            self.stderr.write(f"Skipped {count:,}: {reason} (line{'s' * (count > 1)} {', '.join(lines)}).")
