"""Lists whose breaks have kinds. The labels are machine-made: LibreOffice's patterns on wordfreq's words."""

import random
import re
from functools import cache

import pyphen

from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.generating.levels import build_splitter
from patterns.generating.marked_words import MarkedWords
from tests.patterns.formats.dic_files import build_dic_hyphenator, load_frequent_words
from wordlists.core.text.breaks import (
    Break,
    format_marked_text,
    make_spelling_change,
    parse_marked_text,
    to_plain_text,
)

WITHOUT_TREMA = str.maketrans("ëïöü", "eiou")


@cache
def _hyphenate_frequent_words(locale, count):
    path = pyphen.LANGUAGES[locale]
    words = [word for word in load_frequent_words(path, count) if word.isalpha()]
    file = build_dic_hyphenator(path.read_bytes())
    return words, Hyphenator(file.patterns, (), 2, 2, rules=file.rules).readings(words), file.rules


def _build_marked_text(word, breaks, joints, changes):
    plain = (
        gap
        for gap in breaks
        if not any(change.start < gap < change.end or gap == change.gap for change in changes)
    )
    kinds = [Break(gap, "=" if gap in joints else "-") for gap in plain]
    return format_marked_text(word, [*kinds, *(Break(change.gap, "-", change) for change in changes)])


def build_hungarian_list(count):
    words, hyphenations, _rules = _hyphenate_frequent_words("hu_HU", count)
    return [
        _build_marked_text(word, breaks, (), changes)
        for word, (breaks, changes) in zip(words, hyphenations, strict=True)
    ]


def build_german_list(count):
    """Return marked texts. A joint is a break from the file's first level, so most prefixes have one too."""
    words, hyphenations, rules = _hyphenate_frequent_words("de_DE", count)
    splits = build_splitter(rules).readings(words)
    return [
        _build_marked_text(word, breaks, joints, ())
        for word, (breaks, _changes), (joints, _changes) in zip(words, hyphenations, splits, strict=True)
    ]


def build_dutch_list(count):
    """Return marked texts. The file has no kinds, so a joint is the first break between two common words."""
    words, hyphenations, _rules = _hyphenate_frequent_words("nl_NL", count)
    common_words = {word for word in words[: count // 4] if len(word) >= 4}
    texts = []
    for word, (breaks, _changes) in zip(words, hyphenations, strict=True):
        joints = [gap for gap in breaks if word[:gap] in common_words and word[gap:] in common_words]
        texts.append(_build_marked_text(word, breaks, joints[:1], _find_dutch_changes(word, common_words)))
    return texts


def _find_dutch_changes(word, common_words):
    """Return the changes of `word`: a dropped trema (`ge-eerd`), or a shortened vowel (`auto-tje`)."""
    changes = []
    for match in re.finditer("(?<=.[aeiou])[ëïöü](?=.)|(?<=..)(?:aa|oo|uu)(?=tjes?$)", word):
        old = match[0]
        before, after = (old[0], "") if len(old) == 2 else ("", old.translate(WITHOUT_TREMA))
        if after or word[: match.start() + 1] in common_words:
            changes.append(make_spelling_change(match.start(), old, before, after))
    return changes


def generate_compounds(count, seed=0):
    """Return `count` compounds of few stems. A consonant joins the next vowel, but never across a joint.

    `ck` before a vowel becomes `k-k`, except after `i`.
    """
    rng = random.Random(seed)

    def generate_stem():
        syllables = [rng.choice("bdlmnrstž") + rng.choice("aeiouá") for _ in range(rng.randint(2, 3))]
        text = rng.choice(["", "a-", "o-", "e-"]).replace("-", rng.choice("lnr") + "-") + "-".join(syllables)
        return text + rng.choice(["n", "s", "t", "l", "r", "ck"])

    def add_ending(text):
        ending = rng.choice(["", "e", "en", "as", "om", "ut", "in", "or"])
        if not ending or text.endswith("ick"):
            return text + ending
        return f"{text[:-2]}{{ck/k-k}}{ending}" if text.endswith("ck") else f"{text[:-1]}-{text[-1]}{ending}"

    stems, words = [generate_stem() for _ in range(count // 12)], {}
    while len(words) < count:
        *heads, last = rng.choices(stems, k=rng.choice([1, 2, 2, 3]))
        text = "=".join([*heads, add_ending(last)])
        words.setdefault(parse_marked_text(text)[0], text)
    return list(words.values())


def build_marked_words(texts):
    return MarkedWords(texts, encode(to_plain_text("\n".join(texts))))


def parse_expected_breaks(text):
    """Return the plain breaks of the marked `text`, and the pair of lines that each spelling change gives."""
    word, breaks = parse_marked_text(text)
    plain = tuple(break_.gap for break_ in breaks if break_.is_in_text)
    return plain, [
        break_.change.apply_to(word) for break_ in breaks if break_.change and not break_.discouraged
    ]


def extract_spellings(texts):
    return [parse_marked_text(text)[0] for text in texts]


def format_wortliste(texts):
    return "".join(f"{parse_marked_text(text)[0]};{text}\n" for text in texts).encode()
