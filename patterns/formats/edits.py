"""Edits to a set of patterns, and their parser."""

import re
import unicodedata
from collections.abc import Mapping

from msgspec import Struct

from hyphsite.errors import InputError
from patterns.engine.pattern_table import Digits, PatternTable, join_pattern, split_pattern
from patterns.formats.pattern_file import can_match, format_excerpt
from patterns.formats.reader import find_pattern_error
from patterns.formats.tex import MAX_LETTERS
from wordlists.core.text.spelling import strip_breaks, to_lower

MAX_EDIT_ITEM_COUNT = 200  # patterns and exceptions in one edit


class Edit(Struct, frozen=True):
    """The new values of some patterns and exceptions, which replace any old values."""

    patterns: dict[str, Digits] = {}  # All zeros remove the pattern.
    exceptions: dict[str, str] = {}  # By spelling. An empty text removes the exception.

    def __bool__(self) -> bool:
        return bool(self.patterns or self.exceptions)

    @property
    def added_texts(self) -> list[str]:
        patterns = (join_pattern(letters, digits) for letters, digits in self.patterns.items() if any(digits))
        return [*patterns, *filter(None, self.exceptions.values())]


def parse_edit(
    add_text: str, remove_text: str, table: PatternTable, exceptions: Mapping[str, str], language: str
) -> Edit:
    """Parse the whitespace-separated items in `add_text` and `remove_text`.

    An item with a digit is a pattern, and any other is an exception. Items already in `table` or `exceptions`
    are omitted. An item to remove has the file's digits or breaks, or none. Raises InputError for an invalid
    item, a missing item to remove, or too many items.
    """
    additions, removals = (
        to_lower(unicodedata.normalize("NFC", text), language).split() for text in (add_text, remove_text)
    )
    if len(additions) + len(removals) > MAX_EDIT_ITEM_COUNT:
        raise InputError(f"One edit may have at most {MAX_EDIT_ITEM_COUNT} patterns and exceptions.")
    edit = Edit()
    for text in removals:
        letters, digits = split_pattern(text)
        if letters == text and (word := strip_breaks(text)) in exceptions:
            existing_text, edit.exceptions[word] = exceptions[word], ""
            is_match = text in {word, existing_text}
        elif letters in table:
            existing_text, edit.patterns[letters] = join_pattern(letters, table[letters]), (0,) * len(digits)
            is_match = text == letters or digits == table[letters]
        else:
            existing_text, is_match = "", False
        if not is_match:
            hint = f" It has {format_excerpt(existing_text)}." if existing_text else ""
            raise InputError(f"The file has no pattern or exception {format_excerpt(text)} to remove.{hint}")
    for text in additions:
        letters, digits = split_pattern(text)
        if len(letters) > MAX_LETTERS:
            raise InputError(f"{format_excerpt(text)} is too long: TeX reads {MAX_LETTERS} letters.")
        if any(digits):
            if reason := find_pattern_error(text) or "no word can hold these letters" * (
                not can_match(letters)
            ):
                raise InputError(f"{format_excerpt(text)} is not a pattern: {reason}.")
            edit.patterns[letters] = digits
        elif re.search(r"[.0]|--|^-|-$", text) or not can_match(strip_breaks(text)):
            raise InputError(
                f"{format_excerpt(text)} is neither a pattern, with a digit, nor a word with - at its breaks."
            )
        else:
            edit.exceptions[strip_breaks(text)] = text
    return Edit(
        {letters: digits for letters, digits in edit.patterns.items() if table.get(letters) != digits},
        {word: text for word, text in edit.exceptions.items() if exceptions.get(word) != text},
    )
