"""A synthetic language with known breaks: each syllable is a consonant, a vowel and an optional consonant."""

import random

import numpy as np

from patterns.engine.corpus import encode
from patterns.generating.lexicon import build_lexicon
from tests.patterns.engine.word_lists import join_lines
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Strings

REGULAR_PATTERNS = [f"1{consonant}{vowel}" for consonant in "ptkmnsrl" for vowel in "aeiou"]


def generate_regular_words(count, seed=0, consonants="ptkmnsrl", vowels="aeiou"):
    rng, words = random.Random(seed), {}
    while len(words) < count:
        syllables = [
            rng.choice(consonants) + rng.choice(vowels) + rng.choice(["", "", rng.choice(consonants)])
            for _ in range(rng.randint(2, 4))
        ]
        words["-".join(syllables)] = None
    return list(words)


def build_corpus(words, *per_line):
    return encode(join_lines(words), *per_line)


def make_lexicon(frequency_by_text):
    """Return the lexicon of the spellings of `frequency_by_text`."""
    keys = Strings.from_items(map(strip_breaks, frequency_by_text))
    return build_lexicon(keys, np.fromiter(frequency_by_text.values(), np.int64))


def assign_frequencies(words):
    """Return the frequencies of `words` by Zipf's law."""
    return {word: 100_000 // rank for rank, word in enumerate(words, 1)}
