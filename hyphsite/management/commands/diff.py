from argparse import ArgumentParser
from typing import Any

from hyphsite.management import arguments, base


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("old", metavar="OLD", help="a .pat, .tex, .dic or .xml file")
        parser.add_argument("new", metavar="NEW", help="another")
        parser.add_argument("words", metavar="WORDS", help="a list in any format; its own breaks are ignored")
        arguments.add_minimum_options(parser, default=None)
        arguments.add_word_options(parser)
        arguments.add_pattern_encoding_option(parser)

    def run(self, **options: Any) -> None:
        files = [self.read_patterns(options[name], options) for name in ("old", "new")]
        options["language"] = language = options["language"] or files[0].language or files[1].language
        words, _frequencies = self.read_vocabulary(options["words"], options)
        # A file that states no minimums uses those of the other.
        old, new = (
            file.build_hyphenator(
                other.resolve_minimums(options["left"] or file.left, options["right"] or file.right), language
            )
            for file, other in (files, files[::-1])
        )
        changes = old.find_differences(new, words, changes=True)
        self.stdout.write("".join(f"{before}\t{after}\n" for before, after in changes), ending="")
        self.write_note(f"Words that differ: {len(changes):,} of {words.count(chr(10)):,}.")
