from argparse import ArgumentParser
from typing import Any

from hyphsite.management import arguments, base, file_io
from patterns.documents.hyphenation import build_break_finder
from patterns.formats.pattern_file import parse_language_tag
from wordlists.formats.documents.soft_hyphens import insert_soft_hyphens
from wordlists.formats.readers import prefix_errors


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patterns", metavar="PATTERNS", help="a .pat, .tex, .dic or .xml file")
        parser.add_argument("document", metavar="DOCUMENT", help="HTML, EPUB, .docx, .odt, or a zip of them")
        parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the file to write")
        arguments.add_house_style_options(parser)
        arguments.add_minimum_options(parser, default=None)
        parser.add_argument(
            "--language",
            default="",
            metavar="TAG",
            help="of the text to hyphenate (default: that of the patterns, or else the document's main one)",
        )
        parser.add_argument("--encoding", default="utf-8", metavar="NAME", help="of HTML that declares none")
        arguments.add_pattern_encoding_option(parser)

    def run(self, **options: Any) -> None:
        file_io.validate_output_path(options["output"], options["patterns"], options["document"])
        file = self.read_patterns(options["patterns"], options)
        name, data = file_io.get_display_name(options["document"]), file_io.read_file(options["document"])
        options["language"] = language = (
            options["language"] or file.language or parse_language_tag(options["patterns"])
        )
        hyphenator = file.build_hyphenator(arguments.resolve_minimums(options, file), language)
        find_breaks = build_break_finder(hyphenator, self.read_house_style(options))
        with prefix_errors(name):
            document = insert_soft_hyphens(data, name, language, find_breaks, options["encoding"])
        file_io.write_file(options["output"], document.data)
        for note in document.notes:
            self.write_note(note)
        self.write_note(f"Soft hyphens added: {document.hyphen_count:,}.")
