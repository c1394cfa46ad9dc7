"""The ranges of the collation order that can contain words with a given prefix or ending.

There may be several. In Czech, words that begin with `c` sort under `c` and under `ch`, and under `č` too if
accents are ignored.
"""

import re
import unicodedata
from functools import cache

from wordlists.browse.query import Query
from wordlists.core.text import alphabets
from wordlists.core.text.breaks import KIND_SIGNS
from wordlists.core.text.characters import get_base_letter
from wordlists.core.text.collation import compute_sort_keys
from wordlists.core.text.spelling import get_primary_language, strip_breaks, to_lower
from wordlists.core.text.strings import sanitise_search_text

MAX_SORT_KEY = b"\xff"  # above every sort key
MAX_SPELLING_COUNT = 16
_LEADING_VOWELS = "เแโใไເແໂໃໄ"  # Thai and Lao sort them after the consonant that follows


def compute_sort_key_ranges(query: Query, language: str, by_ending: bool) -> list[tuple[bytes, bytes]]:
    """Return sorted, disjoint ranges of sort keys that contain every match of `query`."""
    letters = _extract_literal_affix(query, language, by_ending)
    spellings = [""]
    for letter in reversed(letters) if by_ending else letters:
        choices = (
            _build_accent_variants(language).get(get_base_letter(letter), [letter])
            if query.ignore_accents
            else [letter]
        )
        if len(spellings) * len(choices) > MAX_SPELLING_COUNT:
            break
        spellings = [
            choice + part if by_ending else part + choice for part in spellings for choice in choices
        ]
    if by_ending:
        spellings = [
            completion + part
            for part in spellings
            for completion in _list_digraph_completions(language, by_ending)
        ]
    else:
        completions = _list_digraph_completions(language, by_ending)
        spellings = [
            part.rstrip(_LEADING_VOWELS) + completion for part in spellings for completion in completions
        ]

    lower_bounds: list[bytes] = []
    for low in sorted(_compute_primary_keys(spellings, language, by_ending)):
        if not lower_bounds or not low.startswith(lower_bounds[-1]):
            lower_bounds.append(low)
    return [(low, low + MAX_SORT_KEY) for low in lower_bounds]


def _extract_literal_affix(query: Query, language: str, by_ending: bool) -> str:
    """Return the literal letters with which every match starts or, if `by_ending`, ends; empty if unknown."""
    if query.mode != ("ending" if by_ending else "prefix"):
        return ""
    text = unicodedata.normalize("NFC", sanitise_search_text(query.text.strip()))
    literal = re.split(rf"\\[VC]|[{KIND_SIGNS}]", text)[-1 if by_ending else 0]
    return to_lower(strip_breaks(literal), language)


def _compute_primary_keys(spellings: list[str], language: str, by_ending: bool = False) -> list[bytes]:
    """Return the primary part of each spelling's sort key, which depends only on its letters."""
    return [key.partition(b"\1")[0] for key in compute_sort_keys(spellings, language, backwards=by_ending)]


def _list_digraphs(language: str) -> list[str]:
    tag = get_primary_language(language)
    letters = [*re.split("[ ,=]+", alphabets.ALPHABETS.get(tag, "")), *alphabets.LONG_LETTERS.get(tag, {})]
    return [letter for letter in letters if len(letter) > 1]


def _list_digraph_completions(language: str, by_ending: bool) -> set[str]:
    """Return "" and the letters that could complete a digraph, such as the `h` after a typed `c`."""
    digraphs = _list_digraphs(language)
    return {
        "",
        *(
            digraph[:index] if by_ending else digraph[index:]
            for digraph in digraphs
            for index in range(1, len(digraph))
        ),
    }


@cache
def _build_accent_variants(language: str) -> dict[str, list[str]]:
    """Return, for each base letter, one of its forms for each distinct position in the collation order."""
    letters = [letter for letter in map(chr, range(0x500)) if letter.islower()]
    digraph_letters = "".join(_list_digraphs(language))
    forms: dict[str, dict[tuple[bytes, str], str]] = {}
    for letter, primary_key in zip(letters, _compute_primary_keys(letters, language), strict=True):
        # `ç` may sort as `c` does, yet only `c` makes a `ch`.
        sort_class = primary_key, letter if letter in digraph_letters else ""
        forms.setdefault(get_base_letter(letter), {}).setdefault(sort_class, letter)
    return {base: list(letters_by_class.values()) for base, letters_by_class in forms.items()}
