"""Reading TeX's `\\hyphenation` and babel's `\\babelhyphenation` groups."""

import re
from collections.abc import Iterator

from hyphsite.errors import InputError
from wordlists.formats.batches import COMMENT_REASON, InputFile, NormalisedBatch, RawRow, normalise_rows
from wordlists.formats.exception_lists.word_groups import iter_group_rows
from wordlists.formats.language_names import is_other_language
from wordlists.formats.options import TEX_BRANCH_CHOICES, AmbiguousInputError
from wordlists.formats.tex_conditionals import blank_skipped_text

_GROUP_START = re.compile(r"\\(?:babel)?hyphenation[\s\0]*(?:\[([^][]*)\][\s\0]*)?\{")
_BRACE = re.compile("[{}]")
# A TeX comment consumes its line ending and the next line's indentation, so a word can continue after it.
_CONTINUATION = re.compile(r"\0\n[ \t]*")
_WORD = re.compile(rf"[^\s,\0]+(?:(?:{_CONTINUATION.pattern})+[^\s,\0]+)*")
# LuaTeX's {before the line's end}{after it}{unbroken}, with an optional penalty.
_DISCRETIONARY = re.compile(r"\{([^{}-]*)-\}\{([^{}]*)\}\{([^{}]*)\}(?:\[[0-9]\])?")


def read_tex(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return batches of the words in `\\hyphenation` groups.

    Raise `InputError` if TeX would read no such group.
    """
    if not file.options.tex_branch:
        _validate_branches(file.text)
    code = _extract_code(file.text, file.options.tex_branch)
    if not _GROUP_START.search(code):
        raise InputError("there is no \\hyphenation{…} block in it that TeX would read")
    return normalise_rows(file, _iter_rows(file, code))


def _extract_code(text: str, selected_branch: str) -> str:
    """Return what TeX reads of `text`. NUL replaces each comment, so that line numbers are preserved."""
    return re.sub(r"%(?<!\\%).*", "\0", blank_skipped_text(text, selected_branch))


def _validate_branches(text: str) -> None:
    """Raise `AmbiguousInputError` if the branches of the conditionals in `text` have alternative words."""
    if "\\else" not in text:
        return
    if_words, else_words = (
        {word: line for line, word, _is_other in _iter_words(_extract_code(text, branch)) if word[0] != "\\"}
        for branch in ("if", "else")
    )
    if (only_if := if_words.keys() - else_words.keys()) and else_words.keys() - if_words.keys():
        line_number = min(if_words[word] for word in only_if)
        message = f"line {line_number}: the words depend on a condition that only TeX can evaluate"
        raise AmbiguousInputError(message, "tex_branch", TEX_BRANCH_CHOICES)


def _iter_rows(file: InputFile, code: str) -> Iterator[RawRow]:
    """Return a row for each word in `code` in the language of `file`, and record the other lines."""
    continuation_lines, code_lines = set[int](), code.split("\n")

    def iter_joined_words() -> Iterator[tuple[int, str, bool]]:
        for line_number, raw_word, is_other in _iter_words(code, file.options.language):
            word, join_count = _CONTINUATION.subn("", raw_word)
            continuation_lines.update(range(line_number + 1, line_number + join_count + 1))
            # LuaTeX writes a real hyphen as `=`.
            word = _DISCRETIONARY.sub(_parse_discretionary, word.replace("\\-", "-")).replace("=", "--")
            yield line_number, word, is_other

    def describe_line(line_number: int, line: str) -> str:
        if line.lstrip().startswith("%"):
            return COMMENT_REASON
        if line_number in continuation_lines:
            return "the end of a word on the line above"
        is_read = code_lines[line_number - 1].strip()
        return "no word of a \\hyphenation block" if is_read else "text that TeX skips"

    return iter_group_rows(file, iter_joined_words(), describe_line)


def _parse_discretionary(match: re.Match[str]) -> str:
    """Return the discretionary in `match` as a break, a real hyphen or a spelling change."""
    before, after, unbroken = match.groups()
    if not before and unbroken in ("-", "="):
        return "="
    return f"{{{unbroken}/{before}-{after}}}" if before or after or unbroken else "-"


def _iter_words(code: str, language: str = "") -> Iterator[tuple[int, str, bool]]:
    """Yield (number of its first line, word, is_other) for each word of each group in `code`.

    `is_other` is true if the group names only languages other than `language`.
    """
    line_number, offset, end = 1, 0, 0
    while start := _GROUP_START.search(code, end):
        line_number += code.count("\n", offset, offset := start.start())
        end = _find_closing_brace(code, start.end(), line_number)
        names = re.findall(r"[^\s,\0]+", start[1] or "")
        is_other = bool(names) and all(is_other_language(name, language) for name in names)
        for word in _WORD.finditer(code, start.end(), end):
            line_number += code.count("\n", offset, offset := word.start())
            yield line_number, word[0], is_other


def _find_closing_brace(text: str, position: int, line_number: int) -> int:
    """Return the offset of the `}` that closes the group open at `position`, or raise `InputError`."""
    depth = 1
    for brace in _BRACE.finditer(text, position):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    raise InputError(f"line {line_number}: the \\hyphenation block is never closed")
