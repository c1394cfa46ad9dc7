"""Encoding words by letter id, and counting adjacent letters in their contexts."""

import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import Array, to_text
from patterns.engine.opinion.words import WordArrays
from wordlists.core.text.characters import detect_main_script, get_base_letter, get_script, is_combining

MIN_COUNT, MIN_RATE = 4, 0.0015  # Anything rarer, in all or per word, may be foreign words and abbreviations.
MAX_LETTER_COUNT = 200


class EncodedWords(NamedTuple):
    """Concatenated words without combining marks: each letter's id (0 is the dot) and label."""

    letters: Array
    labels: Array


class PairCounts(NamedTuple):
    """Counts of adjacent letters. Each is int64[ids, ids], indexed by the first letter, then the second."""

    total: Array
    before_vowel: Array  # A vowel follows the pair.
    in_onset: Array  # The first letter is the dot or in the onset of a word that has a vowel.
    in_onset_before_vowel: Array
    after_initial: Array  # The first letter is in the onset, but does not begin the word.

    @property
    def in_onset_before_other(self) -> Array:
        """The part of `in_onset` that a consonant or the dot follows."""
        return np.asarray(self.in_onset - self.in_onset_before_vowel)

    @property
    def word_count(self) -> int:
        return int(self.total[0, 1:].sum())


def build_alphabet(codes: Array) -> str:
    """Return NUL for the dot, then the letters of the main script in `codes`, most frequent first."""
    code_counts = np.bincount(codes)
    counts = Counter(
        {character: int(code_counts[ord(character)]) for character in to_text(np.flatnonzero(code_counts))}
    )
    del counts["\0"]
    script = detect_main_script(counts)
    return "\0" + "".join(
        character for character, _ in counts.most_common(MAX_LETTER_COUNT) if get_script(character) == script
    )


def encode_words(words: WordArrays, alphabet: str) -> EncodedWords:
    """Encode `words` by index in `alphabet`. Rare letters, and those of other scripts, share the last id."""
    codes = np.flatnonzero(np.bincount(words.letters))
    id_by_code = np.zeros(codes[-1] + 1, np.int32)
    id_by_code[codes] = [
        -1 if is_combining(character) else alphabet.find(character) % (len(alphabet) + 1)
        for character in map(chr, codes)
    ]
    letters = id_by_code.take(words.letters)
    return EncodedWords(letters[letters >= 0], words.labels[letters >= 0])


def find_base_ids(alphabet: str) -> Array:
    """Return for each letter id the id of the most frequent letter of `alphabet` with the same base letter.

    The base letter is the last word of the Unicode name without accents, so DOTLESS I is a form of I. A
    SHORT letter is a semivowel, and so is not a form of its vowel.
    """
    names = [
        letter
        if " SHORT " in unicodedata.name(letter, "")
        else unicodedata.name(get_base_letter(letter), letter).partition(" WITH ")[0].rpartition(" ")[2]
        for letter in alphabet
    ]
    return np.array([*map(names.index, names), len(names)])


def count_pairs(letters: Array, size: int, groups: Array | int = 0, group_count: int = 1) -> Array:
    """Return int64[group_count, size, size]: the pair counts of `letters`, by the first one's `groups`."""
    keys = (letters * size + np.roll(letters, -1)) * group_count + groups
    return np.bincount(keys, minlength=size**2 * group_count).reshape(size, size, -1).transpose(2, 0, 1)


def count_pair_contexts(letters: Array, is_vowel: Array) -> PairCounts:
    """Count the pairs of the letter ids `letters`, in the contexts that `is_vowel` defines."""
    size, vowel_mask, dot_mask = len(is_vowel), is_vowel.take(letters), letters == 0
    # An onset runs from a dot to the next vowel or dot. A word with no vowel may be an abbreviation.
    boundaries = np.flatnonzero(vowel_mask | dot_mask)
    is_onset = dot_mask[boundaries] & np.roll(vowel_mask[boundaries], -1)
    onset_mask = np.repeat(is_onset, np.diff(boundaries, append=len(letters)))
    # 0 is outside an onset, 1 its dot or first letter, and 2 any later letter.
    onset_depths = onset_mask.astype(np.uint8) + (onset_mask & ~dot_mask & ~np.roll(dot_mask, 1))
    counts = count_pairs(letters, size, onset_depths * 2 + np.roll(vowel_mask, -2), 6).reshape(
        3, 2, size, size
    )
    return PairCounts(
        counts.sum((0, 1)),
        counts[:, 1].sum(0),
        counts[1:].sum((0, 1)),
        counts[1:, 1].sum(0),
        counts[2].sum(0),
    )


def find_consonants(is_vowel: Array) -> Array:
    """Return a mask of the letter ids that are not in `is_vowel`, except the dot and the shared last id."""
    return np.pad(~is_vowel[1:-1], 1)
