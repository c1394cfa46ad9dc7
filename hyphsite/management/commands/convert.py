import re
from argparse import ArgumentParser
from typing import Any

from hyphsite.errors import InputError
from hyphsite.management.arguments import (
    add_minimum_options,
    add_pattern_encoding_option,
    add_word_options,
    build_read_options,
    resolve_minimums,
)
from hyphsite.management.base import FileCommand
from hyphsite.management.file_io import (
    format_rejected_line,
    get_display_name,
    load_patterns,
    read_file,
    validate_output_path,
    write_file,
)
from patterns.formats.language_names import LANGUAGE_NAMES
from patterns.formats.package import PatternPackage
from patterns.formats.pattern_file import parse_language_tag
from patterns.formats.writer import EXTENSIONS, export_package, resolve_format

CREDIT_FIELDS = ("title", "copyright", "licence")


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patterns", metavar="PATTERNS", help="a .pat, .pat.txt, .tex or .dic file")
        parser.add_argument("-o", "--output", required=True, metavar="OUT", help=f"one of {EXTENSIONS}")
        parser.add_argument(
            "--exceptions", metavar="FILE", help="hyphenated words that overrule the patterns"
        )
        add_word_options(parser)
        add_pattern_encoding_option(parser)
        add_minimum_options(parser, default=None)
        for credit in CREDIT_FIELDS:
            parser.add_argument(f"--{credit}", metavar="TEXT", help="default: what the pattern file states")
        parser.add_argument("--author", action="append", metavar="'NAME <CONTACT>'", help="may be repeated")
        parser.add_argument("--pattern-version", metavar="TEXT", help="such as 2.1")

    def run(self, **options: Any) -> None:
        source, output = options["patterns"], options["output"]
        format = resolve_format(output)
        validate_output_path(output, source, options["exceptions"])

        file = load_patterns(source, options)
        language = (
            options["language"] or file.language or parse_language_tag(output) or parse_language_tag(source)
        )
        if format == "oxt" and not language:
            raise InputError(f"{output}: LibreOffice must know the language. Give --language, such as cs.")
        for note in file.notes:
            self.write_note(f"{get_display_name(source)}: {note}")

        typesetting = resolve_minimums(options, file)
        package = PatternPackage(
            file.patterns,
            file.exceptions + _read_exceptions({**options, "language": language}),
            language=language,
            language_name=(language == file.language and file.language_name)
            or LANGUAGE_NAMES.get(language, ""),
            version=options["pattern_version"] or file.version,
            authors=tuple(options["author"] or file.authors),
            generation_minimums=file.generation_minimums or typesetting,
            typesetting_minimums=typesetting,
            rules=file.rules,
            provenance_lines=tuple(file.comments.splitlines()),
            **{credit: options[credit] or getattr(file, credit) for credit in CREDIT_FIELDS},
        )
        write_file(output, export_package(format, package)[1])


def _read_exceptions(options: dict[str, Any]) -> tuple[str, ...]:
    """Return the words of --exceptions, without weights. Raise InputError for an invalid line."""
    path = options["exceptions"]
    data = read_file(path) if path else b""
    if not data.strip():
        return ()
    from wordlists.formats.readers import read_training_text  # slow to load

    text, rejected_lines = read_training_text(data, get_display_name(path), build_read_options(options))
    if rejected_lines:
        raise InputError(f"{format_rejected_line(path, rejected_lines[0])}.")
    return tuple(re.sub("[0-9]", "", text).split())
