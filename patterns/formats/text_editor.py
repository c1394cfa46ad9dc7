"""Editing the patterns and exceptions of a `.tex` or `.pat` file, preserving every other character."""

import re
from collections.abc import Callable, Iterator, Mapping

from patterns.formats.pattern_file import build_line_error, format_excerpt
from patterns.formats.tex_source import (
    EXCEPTIONS_COMMAND,
    LINE_END,
    PATTERNS_COMMAND,
    TexToken,
    iter_plain_tokens,
    parse_tex_source,
)

# The replacement words, by a pattern's letters or an exception's spelling. An empty list removes the word.
Rewrites = Mapping[str, list[str]]


class TextEditor:
    """Edits the decoded `text` of a `.tex` or `.pat` file."""

    def __init__(self, text: str, name: str, is_tex: bool) -> None:
        self.text, self.name, self.is_tex = text, name, is_tex
        self.newline = match[0] if (match := re.search(LINE_END, text)) else "\n"

    def rewrite_words(self, command: str, rewrites: Rewrites, get_key: Callable[[str], str]) -> set[str]:
        """Apply `rewrites` in place to the words of `command`, and return the keys that were found.

        Raises InputError if one of those words comes from a macro.
        """
        tokens_by_key: dict[str, list[TexToken]] = {}
        for token in self._parse_words(command) if rewrites else ():
            if get_key(token.text) in rewrites:
                if token.start < 0:
                    reason = f"a macro writes {format_excerpt(token.text)}, so it cannot be changed by itself"
                    raise build_line_error(
                        self.name, token.line, f"{reason}. Overrule it with a longer pattern."
                    )
                tokens_by_key.setdefault(get_key(token.text), []).append(token)
        replacements: list[tuple[TexToken, str]] = []
        for key, tokens in tokens_by_key.items():
            new_words = [*rewrites[key][: len(tokens) - 1], " ".join(rewrites[key][len(tokens) - 1 :])]
            replacements += zip(tokens, new_words + [""] * len(tokens), strict=False)
        for token, word in sorted(replacements, key=lambda replacement: -replacement[0].start):
            self._replace_token(token, word)
        return set(tokens_by_key)

    def add_words(self, command: str, words: list[str]) -> None:
        """Insert `words`, one per line, after the existing words of `command`."""
        if not words:
            return
        lines = "".join(word + self.newline for word in words)
        old_words = [token.text for token in self._parse_words(command)]
        old_text = self.text
        for position, insertion in self._iter_insertions(command, lines):
            self.text = old_text[:position] + insertion + old_text[position:]
            # Pattern order is irrelevant, but the last of two exceptions for a word wins.
            normalise_order = sorted if command == PATTERNS_COMMAND else list
            if normalise_order(token.text for token in self._parse_words(command)) == normalise_order(
                old_words + words
            ):
                return

    def _iter_insertions(self, command: str, lines: str) -> Iterator[tuple[int, str]]:
        """Yield candidate positions for `lines`, each with the text to insert there.

        Only the last candidate alters an existing line, and it is always valid.
        """
        text = self.text
        if not self.is_tex:
            yield self._find_line_start(len(text)), lines
            return
        source, new_group = (
            parse_tex_source(text, self.name),
            f"{command}{{{self.newline}{lines}}}{self.newline}",
        )
        if command_groups := [group for group in source.groups if group.command.text == command]:
            if command_groups[-1].command.line < command_groups[-1].closing_brace.line:
                yield self._find_line_start(command_groups[-1].closing_brace.start), lines
        elif not source.groups:
            yield source.inputs[-1].end, self.newline + new_group.removesuffix(self.newline)
            return
        closing_brace = (command_groups or source.groups)[-1].closing_brace
        line_end_match = re.compile(rf"[ \t]*(?:%[^\r\n]*)?({LINE_END}|\Z)").match(text, closing_brace.end)
        if line_end_match and line_end_match[1]:
            yield line_end_match.end(), new_group
        if (
            command == PATTERNS_COMMAND
            and text[self._find_line_start(source.groups[0].command.start)] == "\\"
        ):
            yield self._find_line_start(source.groups[0].command.start), new_group
        yield closing_brace.end, self.newline + new_group.removesuffix(self.newline)

    def _replace_token(self, token: TexToken, word: str) -> None:
        start, end, text = token.start, token.end, self.text
        if not word:
            line_start = self._find_line_start(start)
            trailing_match = re.compile(rf"[ \t]*({LINE_END}|\Z)?").match(text, end)
            assert trailing_match
            if trailing_match[1] is None:
                end = trailing_match.end()
            elif text[line_start:start].strip():
                start = line_start + len(text[line_start:start].rstrip())
            else:
                start, end = line_start, trailing_match.end()  # An empty line in a group is an error in TeX.
        self.text = text[:start] + word + text[end:]

    def _parse_words(self, command: str) -> list[TexToken]:
        if self.is_tex:
            return parse_tex_source(self.text, self.name).collect_words(command)
        return [] if command == EXCEPTIONS_COMMAND else list(iter_plain_tokens(self.text, self.name))

    def _find_line_start(self, position: int) -> int:
        return max(self.text.rfind(end, 0, position) for end in "\r\n") + 1
