"""Word lists for the engine's tests, and the comparison with patgen."""

import random
from itertools import pairwise

from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.score import Score
from patterns.engine.train import train
from tests.external_resources import require_patgen, require_shared_file
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text

PATGEN_MAX_WORD_LENGTH = 47


def load_real_words(name, count=None):
    """Return the normalised words of the list `name` that patgen accepts, or a seeded sample of `count`."""
    text, _ = read_training_text(
        require_shared_file(f"data/{name}.wlh").read_bytes(), f"{name}.wlh", ReadOptions()
    )
    words = [
        word
        for word in text.replace("--", "\n").split()
        if len(word.replace("-", "")) <= PATGEN_MAX_WORD_LENGTH
    ]
    return random.Random(1).sample(words, count) if count else words


def generate_words(seed, count=400, letters="abcde'éж", digits=False):
    """Return `count` random words that are broken by a rule on letter pairs, with 8% exceptions."""
    rng = random.Random(seed)
    break_pairs = {(a, b) for a in letters for b in letters if rng.random() < 0.3}
    words = []
    for _ in range(count):
        spelling = rng.choices(letters, k=rng.randint(1, 12))
        word = str(rng.randint(0, 9)) if digits and rng.random() < 0.1 else ""
        for pair in pairwise(spelling):
            is_break = (pair in break_pairs) != (rng.random() < 0.08)
            marks = [rng.choice("-*") if is_break else rng.choice(["", "", "."])]
            marks += [str(rng.randint(0, 9))] * (digits and rng.random() < 0.1)
            word += pair[0] + "".join(rng.sample(marks, len(marks)))
        words.append(word + spelling[-1])
    return words


def join_lines(words):
    return "".join(f"{word}\n" for word in words)


def assert_same_as_patgen(words, profile, left=2, right=2, base=()):
    expected = require_patgen().run(words, profile, left, right, list(base))
    corpus = encode(join_lines(words))
    training = train(corpus, profile, left, right, base)
    assert list(training.patterns) == expected.patterns
    assert training.score == Score(expected.good, expected.bad, expected.missed)
    assert Hyphenator(training.patterns, (), left, right).marked(corpus) == join_lines(expected.marked)
    return training
