"""Words that upstream's patterns break wrongly, and the effect of a patch on a list's other words."""

import random
from collections import Counter
from functools import cache
from typing import NamedTuple

from patterns.engine.corpus import encode
from patterns.notebook import load
from tests.external_resources import require_shared_file
from tests.patterns.engine.word_lists import join_lines, load_real_words
from wordlists.core.text.spelling import strip_breaks

LIST_BY_LANGUAGE = {"cs": "cs-ujc", "is": "is-arnastofnun", "uk": "uk-wiktionary", "en-us": "en-moby"}


class CorrectionSample(NamedTuple):
    words: list[str]
    corrections: list[str]


def get_upstream_path(language):
    return require_shared_file(f"data/hyph-utf8/hyph-{language}.tex")


@cache
def load_unambiguous_words(name):
    words = set(load_real_words(name))
    hyphenation_counts = Counter(map(strip_breaks, words))
    return sorted(word for word in words if hyphenation_counts[strip_breaks(word)] == 1)


def find_wrong_gaps(hyphenator, words):
    """Return the gaps of `words` that `hyphenator` gets wrong, as (line, offset) pairs."""
    disagreements = hyphenator.disagreements(encode(join_lines(words)))
    return set(zip(disagreements.lines.tolist(), disagreements.offsets.tolist(), strict=True))


def sample_corrections(hyphenator, name, seed, correction_count=50, word_count=40_000):
    rng, words = random.Random(seed), load_unambiguous_words(name)
    words = rng.sample(words, min(word_count, len(words)))
    wrong_lines = sorted({line for line, _gap in find_wrong_gaps(hyphenator, words)})
    return CorrectionSample(
        words, [words[line] for line in rng.sample(wrong_lines, min(correction_count, len(wrong_lines)))]
    )


def count_fixed_and_broken(old_path, new_path, sample):
    """Count the fixed and the broken words of `sample`, apart from its corrections.

    A word with any new error is broken, and one that only loses errors is fixed.
    """
    other_words = sorted(set(sample.words) - set(sample.corrections))
    old, new = find_wrong_gaps(load(old_path), other_words), find_wrong_gaps(load(new_path), other_words)
    broken_lines = {line for line, _gap in new - old}
    return len({line for line, _gap in old - new} - broken_lines), len(broken_lines)
