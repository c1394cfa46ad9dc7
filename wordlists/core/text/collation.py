"""Sort keys that put words in a language's alphabetical order when compared as bytes.

A sort key is the word's letters, a low byte, and then its accents and signs:

    word      č       á        p
    letters   c F5    a        p     UTF-8; a byte above all of UTF-8 makes "the first letter after c"
    accents   plain   rank á   plain (plain ones at the end are left off)

Accents, hyphens and apostrophes thus only break ties, and no two words share a key.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordlists.core.text import alphabets
from wordlists.core.text.characters import to_code_points
from wordlists.core.text.spelling import get_primary_language
from wordlists.core.text.strings import Strings

_UNACCENTED_WEIGHT = b"\x02"
_FIRST_SUCCESSOR_BYTE = 0xF5
_FIRST_PLACEHOLDER = 0xFDD0  # 32 code points that no word contains, for digraphs such as `ch`
_EMPTY_SEPARATOR = pa.scalar(b"", pa.large_binary())
SORT_KEY_CHUNK_SIZE = 10_000
# Signs, joiners, accents, Hebrew and Arabic points, nuktas, Thai and Lao tones, kana voicing.
_TIE_BREAKER = re.compile(
    "[\0-/·‘’ʼ\u200c\u200d\u0300-\u036f\u0591-\u05c7\u064b-\u065f"
    "\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u0e47-\u0e4e\u0ec8-\u0ecd\u3099\u309a]"
)


class _Collator:
    """The collation weights of the letters of `language`."""

    def __init__(self, language: str) -> None:
        self.accent_order = alphabets.ACCENT_ORDERS.get(language, alphabets.ACCENT_ORDER)
        self.primary_weights: dict[str, bytes] = {}
        self.variant_ranks: dict[str, int] = {}  # each letter's rank among those with its primary weight
        # A language's own letters come before the foreign ones that follow the same letter.
        self._assign_weights(alphabets.DEFAULT_ALPHABET, _FIRST_SUCCESSOR_BYTE + 5)
        self._assign_weights(alphabets.ALPHABETS.get(language, "a"), _FIRST_SUCCESSOR_BYTE)
        for ligature, letters in (alphabets.LIGATURES | alphabets.LONG_LETTERS.get(language, {})).items():
            if ligature not in self.primary_weights:
                self.primary_weights[ligature] = b"".join(
                    self.primary_weights.get(letter, letter.encode()) for letter in letters.split()
                )
                self.variant_ranks[ligature] = 1
        digraphs = sorted(
            (letter for letter in self.primary_weights if len(letter) > 1), key=len, reverse=True
        )
        self.placeholders = {letter: chr(_FIRST_PLACEHOLDER + i) for i, letter in enumerate(digraphs)}
        self.digraphs = {placeholder: letter for letter, placeholder in self.placeholders.items()}

    def _assign_weights(self, groups: str, successor_byte: int) -> None:
        for group in groups.split(", "):
            for step, letters in enumerate(group.split()):
                weight = group[0].encode() + (bytes([successor_byte + step - 1]) if step else b"")
                for rank, letter in enumerate(letters.split("=")):
                    self.primary_weights[letter], self.variant_ranks[letter] = weight, rank

    def compute_weights(self, character: str) -> tuple[bytes, bytes]:
        """Return the bytes that `character` adds to the letter half and to the accent half of a sort key."""
        if character == "\n":
            return b"\1\n", b"\n"
        letter = self.digraphs.get(character, character)
        if letter in self.primary_weights:
            rank = self.variant_ranks[letter]
            return self.primary_weights[letter], bytes(
                [0x60 + rank]
            ) + character.encode() if rank else _UNACCENTED_WEIGHT
        base, *marks = list(unicodedata.normalize("NFD", letter))
        if _TIE_BREAKER.match(letter):
            return b"", self._compute_accent_weight([letter], character)
        if not marks or not all(map(_TIE_BREAKER.match, marks)):
            # Including a vowel that `_reorder_leading_vowels` may move keeps the keys distinct.
            return letter.encode(), letter.encode() if letter in "เแโใไເແໂໃໄ" else _UNACCENTED_WEIGHT
        for mark in marks:  # Vietnamese ậ is the letter â with a tone
            if (composed := unicodedata.normalize("NFC", base + mark)) in self.primary_weights:
                return self.primary_weights[composed], self._compute_accent_weight(
                    [m for m in marks if m != mark], character
                )
        return self.primary_weights.get(base, base.encode()), self._compute_accent_weight(marks, character)

    def _compute_accent_weight(self, marks: list[str], character: str) -> bytes:
        order = self.accent_order
        rank = order.index(marks[0]) if marks and marks[0] in order else len(order)
        return bytes([0x20 + rank]) + character.encode()


_get_collator = lru_cache(maxsize=64)(_Collator)


def compute_sort_keys(keys: list[str], language: str, backwards: bool = False) -> list[bytes]:
    """Return the sort key of each of `keys` in `language`. `backwards` orders words by their endings."""
    chunks = Strings.from_items(keys).iter_chunks(SORT_KEY_CHUNK_SIZE)
    return [key for chunk in chunks for key in _build_sort_key_array(chunk, language, backwards).to_pylist()]


def compute_sort_key_prefixes(
    keys: Strings, width: int, language: str, backwards: bool
) -> NDArray[np.bytes_]:
    """Return the first `width` bytes of the sort key of each of `keys`, padded with zeros."""
    padding = pa.scalar(bytes(width), pa.large_binary())
    padded = pc.binary_join_element_wise(
        _build_sort_key_array(keys, language, backwards), padding, _EMPTY_SEPARATOR
    )
    return np.frombuffer(pc.binary_slice(padded, 0, width).buffers()[2], f"S{width}", len(keys))


def _build_sort_key_array(keys: Strings, language: str, backwards: bool) -> pa.Array:
    collator, lines = _get_collator(get_primary_language(language)), keys.lines
    for digraph, placeholder in collator.placeholders.items():
        lines = lines.replace(digraph, placeholder)
    codes = to_code_points(lines).astype(np.intp)
    if backwards:
        codes = np.append(codes[-2::-1], ord("\n"))
    distinct_codes = np.flatnonzero(np.bincount(codes))
    letters, accents = zip(*map(collator.compute_weights, map(chr, distinct_codes.tolist())), strict=True)
    reordered_codes = codes if backwards or distinct_codes[-1] < 0x0E40 else _reorder_leading_vowels(codes)
    halves = (
        _strip_line_ends(_substitute_weights(reordered_codes, distinct_codes, letters)),
        _strip_line_ends(_substitute_weights(codes, distinct_codes, accents), _UNACCENTED_WEIGHT),
    )
    joined = pc.binary_join_element_wise(*halves, _EMPTY_SEPARATOR)
    return joined[::-1] if backwards else joined


def _strip_line_ends(lines: Strings, ending: bytes = b"") -> pa.Array:
    """Return `lines` without their line ends, and without any repetitions of `ending` before them."""
    return pc.ascii_rtrim(lines.array.view(pa.large_string()), b"\n" + ending).view(pa.large_binary())


def _substitute_weights(
    codes: NDArray[np.intp], distinct_codes: NDArray[np.intp], weights: tuple[bytes, ...]
) -> Strings:
    """Return the lines in `codes`, with each of `distinct_codes` replaced by its item of `weights`."""
    width = 1 << (max(map(len, weights)) - 1).bit_length()  # numpy copies such widths fastest
    table = np.zeros(distinct_codes[-1] + 1, f"S{width}")
    table[distinct_codes] = weights
    padded = table.take(codes).view(np.uint8)
    return Strings.from_lines(padded.compress(padded != 0).tobytes())


def _reorder_leading_vowels(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Swap each leading vowel in `codes` with its consonant.

    Thai and Lao write five vowels before the consonant that they follow in speech and in dictionaries.
    """
    thai_codes = np.where(codes >> 7 == 0x0E80 >> 7, codes - 0x80, codes)  # Lao is laid out like Thai
    is_vowel, is_consonant = (
        (thai_codes >= 0x0E40) & (thai_codes <= 0x0E44),
        (thai_codes >= 0x0E01) & (thai_codes <= 0x0E2E),
    )
    indices = np.flatnonzero(is_vowel[:-1] & is_consonant[1:])
    swapped = codes.copy()
    swapped[indices], swapped[indices + 1] = codes[indices + 1], codes[indices]
    return swapped
