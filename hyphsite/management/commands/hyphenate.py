from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from hyphsite.management import arguments, base, file_io
from patterns.engine.explanation import Explanation
from patterns.formats.input_words import read_input_words


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patterns", metavar="PATTERNS", help="a .pat, .tex, .dic or .xml file")
        parser.add_argument(
            "words",
            nargs="?",
            default=file_io.STANDARD_STREAM,
            metavar="WORDS",
            help="default: standard input",
        )
        parser.add_argument("--explain", action="store_true", help="show the patterns that match each word")
        arguments.add_minimum_options(parser, default=None)
        arguments.add_word_options(parser)
        arguments.add_pattern_encoding_option(parser)

    def run(self, **options: Any) -> None:
        file = self.read_patterns(options["patterns"], options)
        path = options["words"]
        data = file_io.read_file(path)
        if not data.strip():
            return
        text, rejected_lines = read_input_words(
            data, file_io.get_display_name(path), arguments.build_read_options(options)
        )
        self.report_rejected_lines(path, rejected_lines)

        hyphenator = file.build_hyphenator(arguments.resolve_minimums(options, file), options["language"])
        self.report_unseen_letters(hyphenator, text)
        if options["explain"]:
            for word in text.split():
                self.stdout.write("\n".join(format_explanation(hyphenator.explain(word))))
            return
        result = hyphenator.hyphenate(text, changes=True)
        if rejected_lines:
            # A rejected line is output unchanged, so that input and output stay aligned.
            rejected_by_line = {rejected_line.line: rejected_line.text for rejected_line in rejected_lines}
            result = "\n".join(
                line or rejected_by_line.get(line_number, "")
                for line_number, line in enumerate(result.split("\n"), 1)
            )
        self.stdout.write(result)


def format_explanation(explanation: Explanation) -> Iterator[str]:
    """Yield the hyphenated word, then a line for each matching pattern, with the effect of its digits."""
    word, winning_digits = explanation.spelling, explanation.digits
    yield explanation.text
    for gap, pattern in explanation.joints.items():
        yield f"  {pattern}  of the first level splits {word[:gap]}|{word[gap:]}"
    changes = {change.gap: "-".join(change.apply_to(word)) for change in explanation.changes}
    width = max((len(match.pattern) for match in explanation.matches), default=0)
    for match in explanation.matches:
        outcomes = [
            f"{word[:gap]}{digit}{word[gap:]} "
            + _describe_digit(digit, winning_digits[gap], gap in explanation.breaks, changes.get(gap))
            for gap, digit in match.digits.items()
            if gap in winning_digits
        ]
        yield f"  {match.pattern:<{width}}  {'; '.join(outcomes) or 'outside the word'}"
    for exception in explanation.exceptions:
        yield f"  the exception {exception} overrules the patterns"


def _describe_digit(digit: int, winning_digit: int, is_break: bool, change: str | None) -> str:
    if digit < winning_digit:
        return f"loses to {winning_digit}"
    if change:
        return f"wins: break as {change}"
    if digit % 2:
        return "wins: break" if is_break else "wins, but no break is allowed here"
    return "is overruled" if is_break else "wins: no break"
