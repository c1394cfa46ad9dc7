"""Reading words that are only to be hyphenated. Unlike the words of a list, they may have digits."""

import unicodedata

import regex

from wordlists.core.text.characters import APOSTROPHES, WORD_SIGNS
from wordlists.formats.batches import RejectedLine
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_spellings

_PART = rf"[\p{{L}}\p{{N}}{APOSTROPHES}][\p{{L}}\p{{M}}\p{{N}}{APOSTROPHES}{WORD_SIGNS}]*+"
_WORD_WITH_DIGIT = regex.compile(rf"(?=.*[0-9])(?=.*\p{{L}}){_PART}(?:-{_PART})*+")


def read_input_words(data: bytes, name: str, options: ReadOptions) -> tuple[str, list[RejectedLine]]:
    """Do what `read_spellings` does, but accept a line that is one word with digits, such as `100-fold`."""
    text, rejected_lines = read_spellings(data, name, options)
    if not rejected_lines:
        return text, []
    lines, remaining_lines = text.split("\n"), []
    for rejected_line in rejected_lines:
        index = rejected_line.line - 1
        if index < len(lines) - 1 and not lines[index] and _WORD_WITH_DIGIT.fullmatch(rejected_line.text):
            lines[index] = unicodedata.normalize("NFC", rejected_line.text)
        else:
            remaining_lines.append(rejected_line)
    return "\n".join(lines), remaining_lines
