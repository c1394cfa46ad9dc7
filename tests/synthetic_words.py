"""Synthetic words, for tests that need thousands."""

import random

ONSETS = [*"bdklmnprstvzčř", "st", "kr", "pl", "ch"]
CODAS = ["", "", "", "n", "l", "s"]


def generate_words(count, seed=0):
    """Return `count` hyphenated words with distinct spellings, determined by `seed`."""
    rng, words = random.Random(seed), {}
    while len(words) < count:
        syllables = [
            rng.choice(ONSETS) + rng.choice("aeiouá") + rng.choice(CODAS) for _ in range(rng.randint(2, 4))
        ]
        words.setdefault("".join(syllables), "-".join(syllables))
    return list(words.values())
