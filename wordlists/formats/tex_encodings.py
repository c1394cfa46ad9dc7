"""The letters that TeX's 8-bit engines accept in patterns and exceptions."""

from collections.abc import Iterable
from string import ascii_lowercase

from wordlists.core.text.characters import detect_main_script
from wordlists.core.text.spelling import get_primary_language

UNICODE_ENGINE_TEST = r"\ifx ’’% True only in XeTeX and LuaTeX. Other engines compare two different bytes."

_RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
_LATIN_1 = ascii_lowercase + "ßàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿ"
# The letters that TeX Live's files `conv-utf8-*.tex` let through.
LETTERS_BY_ENCODING = {
    "ascii": ascii_lowercase,
    "ec": _LATIN_1 + "ăąćčďđęěğıĳĺľłńňŋőœŕřśşšťůűźżžșțȷ",
    "qx": _LATIN_1 + "ąćęįıĳłńœśšţųźżžșȷ",
    "il3": ascii_lowercase + "ĉĝĥĵŝŭ",
    "l7x": ascii_lowercase + "ßäåæéóõöøüāąćčēėęģīįıķļłńņōœŗśšūųźżžȷ",
    "t2a": ascii_lowercase + _RUSSIAN + "ıђєѕіїјљњћўџґғҗҙқҝҡңҥҫүұҳҷҹһӕәө",
    "lmc": _RUSSIAN.replace("ь", "") + "үө",
    "lth": ascii_lowercase + "".join(map(chr, [*range(0xE01, 0xE3B), *range(0xE40, 0xE4F)])).replace("ๆ", ""),
    "t8m": ascii_lowercase + "".join(map(chr, range(0x10D0, 0x10FB))),
}
_SAME_BYTE_PAIRS = ("şș", "iі", "jј")  # Patterns that differ only within a pair would be duplicates.
_ENCODING_BY_SCRIPT = {"LATIN": "ec", "CYRILLIC": "t2a", "THAI": "lth", "GEORGIAN": "t8m"}
_ENCODING_BY_LANGUAGE = {
    **dict.fromkeys(["en", "ia", "id", "it", "pms", "rm"], "ascii"),
    **{"eo": "il3", "lt": "l7x", "lv": "l7x", "pl": "qx", "mn-cyrl-x-lmc": "lmc"},
}


def find_eight_bit_letters(tag: str, text: str) -> set[str]:
    """Return the letters that 8-bit engines accept for the language `tag`.

    For a script with no 8-bit encoding, return all of `text`: no loader passes such a file to an 8-bit
    engine.
    """
    encoding = (
        _ENCODING_BY_LANGUAGE.get(tag.lower())
        or _ENCODING_BY_LANGUAGE.get(get_primary_language(tag))
        or _ENCODING_BY_SCRIPT.get(detect_main_script(text) or "LATIN")
    )
    if not encoding:
        return set(text)
    letters = {*LETTERS_BY_ENCODING[encoding], "'"}
    return letters - {min(pair, key=text.count) for pair in _SAME_BYTE_PAIRS if letters.issuperset(pair)}


def format_lccodes(symbols: Iterable[str]) -> list[str]:
    """Return a lower-case code assignment for each of `symbols`.

    Patterns and exceptions need one, and only letters and marks have it.
    """
    return [rf"\lccode{ord(symbol)}={ord(symbol)}" for symbol in sorted(symbols)]
