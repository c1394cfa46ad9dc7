"""The base classes of commands.

Importing this module loads neither numpy nor numba, nor the readers of word lists and pattern files.
"""

import atexit
import gc
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from hyphsite.errors import get_user_message
from hyphsite.management import DATABASE_COMMANDS, FILE_COMMANDS
from hyphsite.management.arguments import build_read_options
from hyphsite.management.file_io import format_rejected_line, get_display_name, load_patterns, read_file
from patterns.engine.score import Score
from patterns.formats.pattern_file import PatternFile
from patterns.formats.unseen_letters import find_unseen_letters
from wordlists.core.text.house_style import HouseStyle
from wordlists.formats.options import AmbiguousInputError, ReadOptions

if TYPE_CHECKING:
    from patterns.engine.hyphenator import Hyphenator
    from wordlists.formats.batches import RejectedLine

MAX_LISTED_LETTER_COUNT = 30
SCORE_HEADINGS = ("good", "bad", "missed", "precision", "recall", "F(1/7)")


class PlainCommand(BaseCommand):
    """A command that needs no database.

    A user's error ends it with a one-line message and a non-zero exit status.
    """

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        self.help = (FILE_COMMANDS | DATABASE_COMMANDS)[subcommand]
        return super().create_parser(prog_name, subcommand, **options)

    @contextmanager
    def prepare_resources(self) -> Iterator[None]:
        """Set up what `handle` needs, such as the database, and hold it while `handle` runs."""
        yield

    def execute(self, *args: Any, **options: Any) -> Any:
        # Collecting Django's and numba's objects at exit would take a fifth of a short run.
        atexit.register(gc.freeze)
        try:
            with self.prepare_resources():
                # Standard error carries progress too, which should not be red.
                return super().execute(*args, **{**options, "no_color": True, "force_color": False})
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except BrokenPipeError:
            # The reader, such as `head`, has closed the pipe. Keep Python from flushing to it again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except AmbiguousInputError as error:
            raise CommandError(error.format_for_shell()) from error
        except Exception as error:
            if message := get_user_message(error):
                raise CommandError(message) from error
            if isinstance(error, OSError) and error.filename:
                raise CommandError(f"{error.filename}: {error.strerror}") from error
            if isinstance(error, OperationalError):
                raise CommandError(f"The database cannot be used: {' '.join(str(error).split())}") from error
            raise


class DatabaseCommand(PlainCommand):
    """A command that first creates or migrates the database, and holds the shared data lock."""

    @contextmanager
    def prepare_resources(self) -> Iterator[None]:
        from hyphsite.server.database import acquire_data_lock, prepare_database

        with acquire_data_lock():
            prepare_database()
            yield


class FileCommand(PlainCommand):
    """A command that writes results to standard output, in UTF-8, and notes to standard error.

    Implement `run`.
    """

    rejected_line_count = 0  # Reported so far, in all files.

    def handle(self, *args: Any, **options: Any) -> None:
        if hasattr(self.stdout, "reconfigure"):
            self.stdout.reconfigure(encoding="utf-8")
        self.run(**options)
        self.stdout.flush()

    def run(self, **options: Any) -> None:
        """Run the command with the parsed `options`."""
        raise NotImplementedError

    def write_note(self, message: str) -> None:
        """Write `message` to standard error."""
        self.stderr.write(message)

    def report_rejected_lines(self, path: str, rejected_lines: Sequence["RejectedLine"]) -> None:
        """Write a note for each of the `rejected_lines` of the file `path`."""
        self.rejected_line_count += len(rejected_lines)
        for rejected_line in rejected_lines:
            self.write_note(f"{format_rejected_line(path, rejected_line)}; skipped.")

    def report_pattern_notes(self, path: str, file: PatternFile) -> None:
        """Write the reader's notes on the pattern `file`, which was read from `path`."""
        for note in file.notes:
            self.write_note(f"{get_display_name(path)}: {note}")

    def report_unseen_letters(self, hyphenator: "Hyphenator", text: str) -> None:
        """Write a note if `text` has letters that no pattern of `hyphenator` contains."""
        if letters := find_unseen_letters(text, hyphenator.patterns, hyphenator.rules, hyphenator.language):
            listing = ", ".join(letters[:MAX_LISTED_LETTER_COUNT])
            if len(letters) > MAX_LISTED_LETTER_COUNT:
                listing += f" and {len(letters) - MAX_LISTED_LETTER_COUNT:,} more"
            self.write_note(
                f"No pattern contains these letters, so their words may be hyphenated wrongly: {listing}"
            )

    def read_patterns(self, path: str, options: dict[str, Any]) -> PatternFile:
        """Return the pattern file at `path`, as `load_patterns` does, and report the reader's notes."""
        file = load_patterns(path, options)
        self.report_pattern_notes(path, file)
        return file

    def read_training_text(self, path: str, options: dict[str, Any]) -> str:
        """Return the hyphenated words in `path` as a corpus's text. Report and skip invalid lines."""
        from wordlists.formats.readers import read_training_text

        text, rejected_lines = read_training_text(
            read_file(path), get_display_name(path), build_read_options(options)
        )
        self.report_rejected_lines(path, rejected_lines)
        return text

    def read_vocabulary(self, path: str, options: dict[str, Any]) -> tuple[str, list[int]]:
        """Return the spellings in the list at `path`, one per line, and their descending frequencies."""
        from wordlists.formats.readers import read_ranked_spellings

        text, frequencies, rejected_lines = read_ranked_spellings(
            read_file(path), get_display_name(path), build_read_options(options)
        )
        self.report_rejected_lines(path, rejected_lines)
        return text, frequencies

    def read_house_style(self, options: dict[str, Any]) -> HouseStyle:
        """Return the house style that the `options` of `add_house_style_options` describe."""
        from wordlists.formats.readers import read_spellings

        text = ""
        if path := options["never_break"]:
            read_options = ReadOptions(language=options["language"], encoding=options["encoding"])
            text, rejected_lines = read_spellings(read_file(path), get_display_name(path), read_options)
            self.report_rejected_lines(path, rejected_lines)
        return HouseStyle(tuple(text.split()), options["never_break_names"], options["language"])

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False, indent=2))

    def write_table(self, rows: Sequence[Sequence[object]]) -> None:
        """Write `rows` to standard output, in right-aligned columns."""
        cells = [[str(value) for value in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            self.stdout.write("  ".join(map(str.rjust, row, widths)))


def format_score_cells(score: Score) -> list[object]:
    """Return the table cells of `score`, in the order of SCORE_HEADINGS."""
    rates = score.precision, score.recall, score.f_score
    return [score.good, score.bad, score.missed, *(f"{rate:.4f}" for rate in rates)]
