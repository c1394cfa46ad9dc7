"""Infers from words which letters are vowels, syllabic consonants or digraphs, in any script.

Much of the evidence is from the *onset*: the letters before a word's first vowel. They belong to one
syllable, whereas a cluster inside a word may span two.
"""

import numpy as np

from patterns.engine.kernels import Array
from patterns.engine.opinion.letters.counts import (
    build_alphabet,
    count_pair_contexts,
    encode_words,
    find_base_ids,
)
from patterns.engine.opinion.letters.digraphs import find_digraphs, find_signs
from patterns.engine.opinion.letters.nuclei import find_non_nuclei, find_syllabic, find_vowels, refine_vowels
from patterns.engine.opinion.words import WordArrays
from patterns.engine.recipe import LetterClasses

SAMPLE_SIZE, BARE_SAMPLE_SIZE = 30_000, 20_000


def infer_letter_classes(bare_words: WordArrays, labelled_words: WordArrays) -> LetterClasses:
    """Infer the classes from the letter sequences of `bare_words`, then refine them by `labelled_words`."""
    bare_words = bare_words.sample_words(BARE_SAMPLE_SIZE)
    labelled_words = labelled_words.sample_words(SAMPLE_SIZE)
    alphabet = build_alphabet(np.concatenate([bare_words.letters, labelled_words.letters]))
    bare_text, labelled_text = encode_words(bare_words, alphabet), encode_words(labelled_words, alphabet)
    base_ids = find_base_ids(alphabet)
    is_bare_vowel, is_always_syllabic = find_vowels(bare_text.letters, base_ids)
    is_vowel = refine_vowels(is_bare_vowel, labelled_text)
    is_vowel |= is_bare_vowel & is_vowel[base_ids]  # An accented vowel is removed only with its base letter.
    pairs = count_pair_contexts(bare_text.letters, is_vowel)
    is_sign = find_signs(pairs, is_vowel, base_ids)
    is_syllabic = is_always_syllabic | find_syllabic(pairs, is_vowel)
    is_syllabic &= ~is_vowel & ~is_sign & ~find_non_nuclei(labelled_text, is_vowel)
    is_digraph = find_digraphs(pairs, is_vowel, is_syllabic, is_sign, labelled_text)

    def join_letters(mask: Array) -> str:
        return "".join(sorted(alphabet[letter_id] for letter_id in np.flatnonzero(mask[:-1])))

    digraphs = (alphabet[first] + alphabet[second] for first, second in np.argwhere(is_digraph[:-1, :-1]))
    return LetterClasses(join_letters(is_vowel), join_letters(is_syllabic), tuple(sorted(digraphs)))
