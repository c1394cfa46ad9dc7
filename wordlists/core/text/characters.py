"""Which characters a word may contain, their accents, and fast scans of long texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import regex

from hyphsite.translation import gettext as _

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

VOWELS = "aeiouyæœəɛɔαεηιουωаеиоуыэюяієәөүұѣաեէըիոօაეიოუ"  # of the alphabets, without accents
APOSTROPHES = "'’‘"
# Neither letters nor marks, yet part of the spelling: joiners, and Mongolian, Hebrew, Armenian
# and Tibetan signs.
WORD_SIGNS = "\u200c\u200d\u180e\u05f3\u05f4\u05be\u055a\u0f0b"
# Ignored at either end of a line, like spaces.
INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060\u202a\u202b\u202c\x1a"

_LETTERS = rf"\p{{L}}[\p{{L}}\p{{M}}\u00ad{WORD_SIGNS}]*"
_WORD = regex.compile(rf"{_LETTERS}(?:(?:[-‐‑{APOSTROPHES}]|(?<=[lL])·(?=[lL])){_LETTERS})*")

ACCENT = re.compile("[\u0300-\u036f]")
# NFD does not decompose stroked letters. It does decompose й, which nobody reads as an accented и.
_BASE_LETTER_OVERRIDES = dict(zip("øØłŁđĐħĦŧŦıйЙ", "oOlLdDhHtTiйЙ", strict=True))

MIN_VECTORISED_LENGTH, SCAN_CHUNK_SIZE = 2000, 250_000


def iter_word_spans(running_text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each word in `running_text`.

    Inner hyphens and apostrophes belong to the word.
    """
    return (match.span() for match in _WORD.finditer(running_text))


def is_combining(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_letter(character: str) -> bool:
    """Return whether `character` is a letter.

    Private-use characters count: minority scripts and medievalists use them.
    """
    return character.isalpha() or unicodedata.category(character) == "Co"


def get_script(character: str) -> str:
    """Return the script of `character`.

    It is empty for apostrophes, accents and other signs that scripts share.
    """
    script = unicodedata.name(character, "").partition(" ")[0]
    return script if character.isalpha() and script != "MODIFIER" else ""


def detect_main_script(text: str | Counter[str]) -> str:
    """Return the most frequent script in `text`, a string or the counts of its characters.

    Empty if it has no letter.
    """
    script_counts = Counter[str]()
    for character, count in Counter(text).items():
        script_counts[get_script(character)] += count
    return max(sorted(script_counts.keys() - {""}), key=script_counts.__getitem__, default="")


def is_word_character(character: str) -> bool:
    """Return whether `character` may occur in a spelling. Hyphens and ASCII digits are not included."""
    return (
        is_letter(character)
        or is_combining(character)
        or character in APOSTROPHES + WORD_SIGNS
        or (character.isnumeric() and not character.isascii())
    )


def build_character_class(characters: Iterable[str]) -> str:
    """Return a regular expression that matches one of `characters`."""
    return f"[{re.escape(''.join(sorted(characters)))}]"


def describe_character(character: str) -> str:
    """Return the name of `character` for an error message."""
    if character.isspace():
        return _("a tab") if character == "\t" else _("a space")
    if character.isascii() and character.isprintable():
        return _("“%s”") % character
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()


def get_base_letter(character: str) -> str:
    """Return `character` without its accents or stroke."""
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character in _BASE_LETTER_OVERRIDES or not all(map(ACCENT.match, marks)):
        base = character
    return _BASE_LETTER_OVERRIDES.get(base, base)


def strip_accents(text: str) -> str:
    """Remove the accents from any number of lines: `dó-mi-nus` gives `do-mi-nus`.

    The length is kept, so a separate combining accent stays.
    """
    for character in find_distinct_characters(text):
        if (base := get_base_letter(character)) != character:
            text = text.replace(character, base)
    return text


def to_code_points(text: str) -> "NDArray[np.uint32]":
    """Return the code points of `text`.

    This module imports numpy only for long texts, so that validating a typed word never loads it.
    """
    import numpy as np

    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def find_distinct_characters(text: str) -> set[str]:
    """Return `set(text)`, computed with numpy if `text` is long."""
    if len(text) < MIN_VECTORISED_LENGTH:
        return set(text)
    import numpy as np

    distinct_codes: set[int] = set()
    for start in range(0, len(text), SCAN_CHUNK_SIZE):
        codes = to_code_points(text[start : start + SCAN_CHUNK_SIZE])
        is_present = np.zeros(int(codes.max()) + 1, bool)
        is_present[codes.astype(np.intp)] = True
        distinct_codes.update(np.flatnonzero(is_present).tolist())
    return set(map(chr, distinct_codes))


def passes_fast_check(lines: str, max_length: int) -> bool:
    """Return True only if no line exceeds `max_length`, and no `-` or line end is adjacent to another.

    False is inconclusive: the caller must then run the full checks.
    """
    if len(lines) < MIN_VECTORISED_LENGTH:
        return False
    import numpy as np

    codes = to_code_points(lines)
    is_line_end = codes == ord("\n")
    is_separator = is_line_end | (codes == ord("-"))
    return not (is_separator[:-1] & is_separator[1:]).any() and bool(
        np.diff(np.flatnonzero(is_line_end)).max() <= max_length
    )
