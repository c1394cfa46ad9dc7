r"""A prefilter that rejects most words before a user's expression is matched against them.

Users' expressions need the `regex` library, which tries them at every letter. Arrow's RE2 reads each letter
once, and lets other threads run, but it knows fewer constructs. So it gets a wider expression, in which each
letter or class is spelt out as the characters that can stand for it in a stored text:

    ignoring accents     s\V$    →    [sśšß…][aáeé…]$
"""

from contextlib import suppress
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import regex

from wordlists.core.text.expressions import Replacement, Search
from wordlists.core.text.strings import Rows, Strings

MIN_WORD_COUNT = 10_000  # with fewer, expanding the expression takes longer than it saves
FIRST_UNLISTED = 0x1200  # all characters from this code point on are treated as matching
_UNLISTED = rf"\x{{{FIRST_UNLISTED:x}}}-\x{{10ffff}}"
_STORED_CHARACTERS = [*map(chr, range(ord(" "), FIRST_UNLISTED)), "--"]

_SAME_IN_RE2 = regex.compile(r"\(|\(\?:|[)|?*+$]|\{[0-9]+,?[0-9]*\}|")
_ONE_CHARACTER = regex.compile(r"(?s)\[.*|\\[\WdwS]|.")


def find_candidate_rows(expression: Search | Replacement, words: Strings) -> Rows:
    """Return a superset of the rows of `words` that `expression` matches."""
    if len(words) >= MIN_WORD_COUNT and (pattern := _translate_to_re2(expression)):
        with suppress(pa.ArrowInvalid):  # such as `a++`, or too many repeats
            return np.flatnonzero(words.matches_regex(pattern))
    return np.arange(len(words))


@lru_cache(maxsize=4)
def _translate_to_re2(expression: Search | Replacement) -> str:
    """Return a wider RE2 form of `expression`. It is empty if a part has none, such as a backreference."""
    folded = dict(
        zip(_STORED_CHARACTERS, expression.fold("\n".join(_STORED_CHARACTERS)).split("\n"), strict=True)
    )
    ignored_characters = [stored for stored, character in folded.items() if not character]
    ignored_pattern = f"{_build_alternatives(ignored_characters)}*" if ignored_characters else ""

    def widen_part(part: str) -> str:
        if part == "^":
            return f"(?:^{ignored_pattern})"
        if _SAME_IN_RE2.fullmatch(part):
            return part
        matches = set(regex.findall(part, "".join(folded.values()), regex.V1))
        alternatives = [stored for stored, character in folded.items() if character in matches]
        # Σ alone has a lower case that depends on its neighbours.
        if "ς" in matches:
            alternatives.append("Σ")
        return f"(?:{_build_alternatives(alternatives)}{ignored_pattern})"

    if not all(_SAME_IN_RE2.fullmatch(part) or _ONE_CHARACTER.fullmatch(part) for part in expression.parts):
        return ""
    return "(?m)" + "".join(map(cache(widen_part), expression.parts))


def _build_alternatives(characters: list[str]) -> str:
    escapes = "".join(rf"\x{{{ord(character):x}}}" for character in characters if len(character) == 1)
    return f"(?:[{escapes}{_UNLISTED}]{'|--' * ('--' in characters)})"
