"""Parsing the pattern and exception groups of a TeX file, with the position of every word.

The only other commands that are interpreted are `input`, the minimums, those that skip text, and macros with
one argument.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from patterns.formats.pattern_file import build_line_error, format_excerpt
from wordlists.core.text.characters import INVISIBLE
from wordlists.formats.tex_conditionals import blank_skipped_text

PATTERNS_COMMAND, EXCEPTIONS_COMMAND = "\\patterns", "\\hyphenation"
LEFT_MIN_COMMAND, RIGHT_MIN_COMMAND = "\\lefthyphenmin", "\\righthyphenmin"
MAX_EXPANSION_LENGTH = 1_000_000  # characters

LINE_END = "(?:\r\n|\r|\n)"
_COMMENT = f"%[^\r\n]*+{LINE_END}[ \t]*+"
_WORD_CHUNK = r"[^\s\\{}%]++"
# A comment consumes its line terminator, so the word before it continues on the next line.
_TOKEN = re.compile(
    rf"{LINE_END}|%[^\r\n]*|\\[A-Za-z]+|\\.?|[{{}}]|{_WORD_CHUNK}(?:(?:{_COMMENT})++{_WORD_CHUNK})*+"
)
_ASSIGNMENT = re.compile(r"\s*+=?\s*+([1-9][0-9]?)(?![0-9])")


class TexToken(NamedTuple):
    """A word, a brace or a command, with its line number and character offsets."""

    text: str
    line: int
    start: int  # The offset in the file's text, or -1 for a token from a macro expansion.
    end: int


class TexGroup(NamedTuple):
    """A command and the words between the braces that follow it."""

    command: TexToken
    words: list[TexToken]
    closing_brace: TexToken


@dataclass
class TexSource:
    """The groups, input files and minimums of a TeX file."""

    groups: list[TexGroup] = field(default_factory=list)
    inputs: list[TexToken] = field(default_factory=list)  # The names of the files that it reads.
    minimums: dict[str, int] = field(default_factory=dict)  # By their command.

    def collect_words(self, command: str) -> list[TexToken]:
        """Return the words of all the groups of `command`, in file order."""
        return [word for group in self.groups if group.command.text == command for word in group.words]


@dataclass
class _MacroTable:
    bodies: dict[str, list[str]] = field(default_factory=dict)
    expanded_length: int = 0

    def expand(self, call: TexToken, argument: list[TexToken], name: str) -> list[TexToken]:
        """Return the tokens that `call` expands to.

        Raises InputError once expansions exceed MAX_EXPANSION_LENGTH.
        """
        if len(argument) != 1:
            raise build_line_error(name, call.line, f"{call.text} must be given one pattern.")
        body, text = self.bodies[call.text], argument[0].text
        self.expanded_length += sum(len(word) + word.count("#1") * len(text) for word in body)
        if self.expanded_length > MAX_EXPANSION_LENGTH:
            raise build_line_error(
                name, call.line, f"macros may write at most {MAX_EXPANSION_LENGTH:,} characters."
            )
        return [TexToken(word.replace("#1", text), call.line, -1, -1) for word in body]


def parse_tex_source(text: str, name: str) -> TexSource:
    """Parse `text`. Raises InputError, naming the file `name`, for an invalid group or macro."""
    source, tokens, macros = TexSource(), _iter_tokens(blank_skipped_text(text)), _MacroTable()
    previous_text = ""
    for token in tokens:
        if token.text in {PATTERNS_COMMAND, EXCEPTIONS_COMMAND}:
            source.groups.append(_parse_group(token, tokens, macros, name))
        elif token.text in {LEFT_MIN_COMMAND, RIGHT_MIN_COMMAND}:
            if previous_text != "\\ifnum" and (match := _ASSIGNMENT.match(text, token.end)):
                source.minimums[token.text] = int(match[1])
        elif token.text == "\\input":
            file_token = next(tokens, token)
            source.inputs.append(next(tokens, token) if file_token.text == "{" else file_token)
        elif token.text in {"\\def", "\\edef", "\\gdef", "\\let"}:
            macro, parameters = next(tokens, token), next(tokens, token)
            if parameters.text != "#1":
                reason = f"{token.text} needs TeX to run it. Only macros with one argument are read."
                raise build_line_error(name, token.line, reason)
            macros.bodies[macro.text] = [
                word.text for word in _parse_group(macro, tokens, macros, name).words
            ]
        previous_text = token.text
    return source


def _iter_tokens(text: str) -> Iterator[TexToken]:
    line_number = 1
    for match in _TOKEN.finditer(text):
        word, joined_line_count = match[0], 0
        if word[0] in "\r\n":
            line_number += 1
        elif word[0] != "%":
            if "%" in word:
                word, joined_line_count = re.subn(_COMMENT, "", word)
            if word := word.strip(INVISIBLE):
                yield TexToken(word, line_number, *match.span())
            line_number += joined_line_count


def _parse_group(command: TexToken, tokens: Iterator[TexToken], macros: _MacroTable, name: str) -> TexGroup:
    """Consume from `tokens` the group in braces that follows `command`, expanding `macros`."""
    if next(tokens, command).text != "{":
        raise build_line_error(name, command.line, f"{command.text} must be followed by {{.")
    words: list[TexToken] = []
    for token in tokens:
        if token.text == "}":
            return TexGroup(command, words, token)
        if token.text in macros.bodies:
            words += macros.expand(token, _parse_group(token, tokens, _MacroTable(), name).words, name)
        else:
            words.append(token)
    raise build_line_error(name, command.line, f"the {{ after {command.text} is never closed.")


def iter_plain_tokens(text: str, name: str) -> Iterator[TexToken]:
    """Yield the patterns of `text`, which has only patterns and comments.

    Raises InputError for a line that mixes words with and without digits.
    """
    for line_number, line in enumerate(re.finditer(f"([^\r\n]*){LINE_END}?", text), 1):
        code = re.split(r"%|(?:^|\s)#", line[1])[0]
        words = [
            TexToken(word, line_number, line.start() + match.start(), line.start() + match.end())
            for match in re.finditer(r"\S+", code)
            if (word := match[0].strip(INVISIBLE))
        ]
        if len({bool(re.search("[0-9]", word.text)) for word in words}) > 1:
            raise build_line_error(
                name, line_number, f"{format_excerpt(code.strip())} is not patterns. Start a comment with %."
            )
        yield from words
