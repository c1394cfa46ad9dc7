import random

from django.urls import reverse

from patterns.training.pattern_sets import import_patterns


def make_pattern_set(project, patterns, name="set", exceptions="", **credit):
    data = f"\\patterns{{{patterns}}}\n\\hyphenation{{{exceptions}}}".encode()
    return import_patterns(project, data, "set.tex", name=name, **credit)[0]


def generate_word_text(count, seed=0, error_rate=0.05):
    """Return `count` space-separated words of open syllables; `error_rate` of them break irregularly."""
    rng, words = random.Random(seed), {}
    while len(words) < count:
        syllables = [rng.choice("bdklmnprst") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))]
        if rng.random() < error_rate:
            syllables[:2] = [syllables[0] + syllables[1][0], syllables[1][1] + "x"]
        words["".join(syllables)] = "-".join(syllables)
    return " ".join(words.values())


def build_url(name, project, *args):
    return reverse(name, args=[project.slug, *args])
