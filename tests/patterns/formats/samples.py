"""Pattern sets with test words, and the engine's breaks to compare other programs with."""

import random
import re
from functools import cache

from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.pattern_table import parse_pattern_table
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from patterns.formats.package import PatternPackage
from patterns.formats.reader import read_patterns
from tests.external_resources import require_shared_file
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text


def compute_engine_breaks(package, words):
    hyphenator = Hyphenator(
        package.patterns, package.exceptions, *package.typesetting_minimums, package.language
    )
    return [parse_breaks(text) for text in hyphenator.hyphenate("\n".join(words) + "\n").splitlines()]


def find_differences(package, words, program_breaks):
    """Return up to five words whose `program_breaks` differ from the engine's, as (engine, program) pairs."""
    pairs = zip(words, compute_engine_breaks(package, words), program_breaks, strict=True)
    return [
        (insert_breaks(word, expected), insert_breaks(word, actual))
        for word, expected, actual in pairs
        if expected != actual
    ][:5]


@cache
def build_trained_sample(name, profile, minimums):
    """Return a package and test words: patterns from half of a sample, and exceptions for some of their
    errors.
    """
    text = read_training_text(
        require_shared_file(f"data/{name}.wlh").read_bytes(), "list.wlh", ReadOptions()
    )[0]
    # Pyphen and TeX differ from the engine on real hyphens, and Pyphen on the digits of other scripts.
    texts = sorted({line for line in text.split() if "--" not in line and not re.search(r"\d", line)})
    sample = random.Random(1).sample(texts, 6000) + [line for line in texts if "'" in line]
    patterns = train(encode("\n".join(sample[::2]) + "\n"), PROFILES[profile], *minimums).patterns
    words = [strip_breaks(line) for line in sample]
    engine_breaks = compute_engine_breaks(PatternPackage(patterns, typesetting_minimums=minimums), words)
    wrong_lines = {
        strip_breaks(line): line
        for line, breaks in zip(sample, engine_breaks, strict=True)
        if breaks != parse_breaks(line)
    }
    exceptions = [line for word, line in wrong_lines.items() if len(word) < 20][-400:]
    assert len(exceptions) > 80
    apostrophe_variants = [word.replace("'", "’") for word in words if "'" in word]
    return PatternPackage(
        patterns, tuple(exceptions), typesetting_minimums=minimums, alphabet="".join(words)
    ), words + apostrophe_variants


@cache
def build_upstream_sample(tag):
    """Return hyph-utf8's package for `tag`, and words spliced from its patterns, some around its highest
    digits.
    """
    file = read_patterns(require_shared_file(f"data/hyph-utf8/hyph-{tag}.tex").read_bytes(), "x.tex")
    table, rng = parse_pattern_table(file.patterns), random.Random(1)
    fragments = [letters.strip(".") for letters in table]
    highest = sorted(table, key=lambda letters: max(table[letters]))[-60:]
    spliced = ["".join(rng.choices(fragments, k=rng.randint(2, 4))) for _ in range(200)]
    spliced += [f"{rng.choice(fragments)}{letters}{rng.choice(fragments)}" for letters in highest]
    words = [word for text in spliced for word in text.split(".")] + list(
        map(strip_breaks, file.exceptions[:50])
    )
    words = [word for word in dict.fromkeys(words) if 3 < len(word) < 30 and word[0].isalpha()]
    package = PatternPackage(
        file.patterns, file.exceptions, language=tag, typesetting_minimums=(file.left, file.right)
    )
    return package, words
