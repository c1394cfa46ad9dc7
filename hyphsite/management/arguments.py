"""The command-line options that several commands share."""

from argparse import (
    Action,
    ArgumentError,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    _ActionsContainer,
)
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from patterns.formats.pattern_file import PatternFile
from wordlists.formats.options import FORMATS, OptionSpec, ReadOptions

if TYPE_CHECKING:
    pass

DISAMBIGUATION_OPTIONS = (
    "word_column",
    "hyphenation_column",
    "frequency_column",
    "hyphen",
    "equals",
    "sheet",
    "member",
    "entry_language",
)


class StoreVerbatim(Action):
    """Stores an option's value unchanged.

    Before Python 3.13, argparse turns `--search=--` into an empty list.
    """

    def __call__(
        self, parser: ArgumentParser, namespace: Any, values: Any, option_string: Any = None
    ) -> None:
        if values == [] and (self.type or self.choices):
            raise ArgumentError(self, "invalid value: '--'")
        setattr(namespace, self.dest, "--" if values == [] else values)


def make_int_parser(minimum: int, maximum: int = 10**18) -> Callable[[str], int]:
    """Return an argparse type for an integer from `minimum` to `maximum`."""

    def parse_int(text: str) -> int:
        if not (text.isdecimal() and minimum <= int(text) <= maximum):
            limits = f"from {minimum} to {maximum}" if maximum < 10**18 else f"of at least {minimum}"
            raise ArgumentTypeError(f"{text!r} is not a whole number {limits}")
        return int(text)

    return parse_int


def add_options(parser: _ActionsContainer, options: Iterable[tuple[str, OptionSpec, Any]]) -> None:
    """Add `options`, which the site's forms and the API share, to `parser`.

    Each is a name, an OptionSpec and a default.
    """
    for name, option, default in options:
        argument_options: dict[str, Any] = {"metavar": "TEXT"}
        if option.choices:
            argument_options = {"choices": list(option.choices)}
        elif default is None or isinstance(default, bool):
            argument_options = {"action": BooleanOptionalAction if default is None else "store_true"}
        elif isinstance(default, int):
            argument_options = {"type": int, "choices": range(1, option.limit + 1), "metavar": "N"}
        flag = f"--{option.flag or name.replace('_', '-')}"
        help = f"{option.label}. {option.help}" + (f" (default: {default})" if default else "")
        parser.add_argument(flag, dest=name, default=default, help=help, **argument_options)


def add_minimum_options(parser: ArgumentParser, default: int | None = 2, maximum: int = 99) -> None:
    """Add --left and --right to `parser`.

    If `default` is None, `resolve_minimums` takes them from a pattern file.
    """
    default_help = default or "what the pattern file states, or 2"
    for side, preposition in ("left", "before"), ("right", "after"):
        parser.add_argument(
            f"--{side}",
            type=make_int_parser(1, maximum),
            default=default,
            metavar="N",
            help=f"the fewest letters {preposition} a break (default: {default_help})",
        )


def resolve_minimums(options: dict[str, Any], file: PatternFile) -> tuple[int, int]:
    """Return the left and right minimums from `options`, or else from the pattern `file`."""
    return file.resolve_minimums(options["left"], options["right"])


def add_word_options(parser: ArgumentParser) -> None:
    """Add the options for reading a word list to `parser`."""
    parser.add_argument("--language", default="", metavar="TAG", help="for lower-casing, as in tr")
    parser.add_argument("--encoding", default="utf-8", metavar="NAME", help="of the words (default: utf-8)")
    parser.add_argument(
        "--format", default="", choices=FORMATS, metavar="F", help=f"of the words: {', '.join(FORMATS)}"
    )
    group = parser.add_argument_group("if the words can be read in several ways, as for import_list")
    for name in DISAMBIGUATION_OPTIONS:
        group.add_argument(f"--{name.replace('_', '-')}", default="", metavar="TEXT")


def build_read_options(options: dict[str, Any]) -> ReadOptions:
    """Return the ReadOptions for the `options` of `add_word_options`."""
    return ReadOptions(
        **{name: options[name] for name in ("format", "language", "encoding", *DISAMBIGUATION_OPTIONS)}
    )


def add_house_style_options(parser: ArgumentParser) -> None:
    """Add the options that `FileCommand.read_house_style` reads to `parser`."""
    parser.add_argument("--never-break", metavar="WORDS", help="a file of words that never break, one a line")
    parser.add_argument(
        "--never-break-names",
        action="store_true",
        help="never break a word that the document always writes with a capital",
    )


def add_pattern_encoding_option(parser: ArgumentParser) -> None:
    """Add --pattern-encoding to `parser`."""
    parser.add_argument(
        "--pattern-encoding",
        metavar="NAME",
        help="of a .pat or .tex file (default: utf-8, or --encoding if the file is not UTF-8)",
    )
