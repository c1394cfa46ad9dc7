"""Patterns that change the spelling, run in libhyphen."""

import random

import pyphen
import pytest

from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES, Recipe
from patterns.generating.libhyphen_set import build_libhyphen_set
from patterns.generating.standalone import generate_sets
from tests.patterns.formats.dic_files import hyphenate_with_libhyphen
from tests.patterns.formats.programs import hyphenate_with_luatex, run_libhyphen_with_changes
from tests.patterns.generating.word_lists import (
    build_hungarian_list,
    build_marked_words,
    extract_spellings,
    parse_expected_breaks,
)
from wordlists.core.text.breaks import Break, format_marked_text, make_spelling_change, parse_marked_text

RECIPE = Recipe(PROFILES["correctopt"])


def generate_file(texts, directory, minimums=(2, 2)):
    generated = generate_sets(build_marked_words(texts), RECIPE, minimums)
    generated.save(directory / "x.dic")
    return generated, directory / "x.dic"


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("a{ssz/sz-sz}o{nny/ny-ny}al", "asz-szony-nyal"),
        ("zu{ck/k-k}er", "zuk-ker"),
        ("schi{ff/ff=f}ahrt", "schiff-fahrt"),
        ("schif{/f=}fahrt", "schiff-fahrt"),
        ("au-to{o/-}tje", "au-to-tje"),
        ("ca-f{ee/é-}tje", "ca-fé-tje"),
        ("ge{ë/-e}erd", "ge-eerd"),
        ("can-ce{l·l/l-l}ar", "can-cel-lar"),
        ("dél--ö{ssz/sz-sz}eg", "dél-ösz-szeg"),
        ("l'a{ssz/sz-sz}ony", "l'asz-szony"),
    ],
)
def test_each_shape_of_change(text, printed, tmp_path):
    _generated, path = generate_file([text], tmp_path)
    assert hyphenate_with_libhyphen(path.read_bytes(), extract_spellings([text]), tmp_path) == [printed]


def test_plain_breaks_on_both_sides_of_a_change_stay(tmp_path):
    texts = ["ru{ï/-i}-ne", "ru{ï/-i}-nes", "au-{too/to-}tje", "ka-ne", "ma-tor", "lo-nen"]
    generated, path = generate_file(texts, tmp_path)
    assert generated.tex.hyphenate("ruïne autootje") == "ruï-ne au-tootje"
    assert run_libhyphen_with_changes(path, extract_spellings(texts)) == list(
        map(parse_expected_breaks, texts)
    )


def test_a_discouraged_or_ambiguous_change_is_not_made(tmp_path):
    texts = ["zu{ck/k-k}er", "dru{ck/k-.k}er", "ba{ck/k-k}en", "backen"]
    _generated, path = generate_file(texts, tmp_path)
    assert hyphenate_with_libhyphen(path.read_bytes(), extract_spellings(texts), tmp_path) == [
        "zuk-ker",
        "drucker",
        "backen",
        "backen",
    ]


@pytest.mark.slow
def test_unseen_hungarian_words(tmp_path):
    texts = build_hungarian_list(20_000)
    test_texts, training_texts = texts[3::5], [text for line, text in enumerate(texts) if line % 5 != 3]
    generated, path = generate_file(training_texts, tmp_path)
    actual = run_libhyphen_with_changes(path, extract_spellings(training_texts))
    assert [changes for _breaks, changes in actual] == [
        parse_expected_breaks(text)[1] for text in training_texts
    ]

    actual = run_libhyphen_with_changes(path, extract_spellings(test_texts))
    actual_changes = {change for _breaks, changes in actual for change in changes}
    listed_changes = {change for text in test_texts for change in parse_expected_breaks(text)[1]}
    assert len(actual_changes & listed_changes) > 0.9 * max(len(actual_changes), len(listed_changes)) > 30

    # LuaTeX has the same plain breaks, and so omits the changes. Pyphen applies them.
    changing_texts = [text for text in training_texts if "{" in text]
    words = extract_spellings(changing_texts)
    actual = run_libhyphen_with_changes(path, words)
    assert hyphenate_with_luatex(generated.package, words, tmp_path) == [
        breaks for breaks, _changes in actual
    ]
    pyphen_hyphenator = pyphen.Pyphen(path, cache=False)
    for word, (_breaks, changes) in zip(words, actual, strict=True):
        assert set(changes) <= set(pyphen_hyphenator.iterate(word))


def test_a_change_in_few_words_does_not_generalise():
    text = "au-to{o/-}tje"
    other_words = ["boot", "foto", "potje", "bootje", "slootje"]
    dictionary = build_libhyphen_set(["u1t"], [], (2, 2), (), build_marked_words([text]), [text], other_words)
    hyphenator = Hyphenator(dictionary.patterns, rules=dictionary.rules)
    assert hyphenator.hyphenate(" ".join(["autootje", *other_words]), changes=True).split() == [
        text,
        *other_words,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_changes_hold_in_libhyphen(seed, tmp_path):
    rng = random.Random(seed)

    def generate_word():
        return "".join(rng.choices("abcé", k=rng.randint(6, 12)))

    def add_random_breaks(word):
        breaks, start = [], 2
        while start < len(word) - 3:
            if word[start] == "c" and rng.random() < 0.4:
                old = word[start : start + rng.randint(1, 2)]
                change = make_spelling_change(start, old, *rng.choice([("x", "y"), ("é", ""), ("", "b")]))
                breaks.append(Break(change.gap, "-", change))
                start += 3
            elif rng.random() < 0.2:
                breaks.append(Break(start))
            start += 1
        return format_marked_text(word, breaks)

    texts = [add_random_breaks(spelling) for spelling in dict.fromkeys(generate_word() for _ in range(150))]
    generated, path = generate_file(texts, tmp_path)
    actual = run_libhyphen_with_changes(path, extract_spellings(texts))
    assert [changes for _breaks, changes in actual] == [parse_expected_breaks(text)[1] for text in texts]
    for text, (breaks, _changes) in zip(texts, actual, strict=True):
        generate_word, listed_breaks = parse_marked_text(text)
        changed_gaps = {
            gap
            for break_ in listed_breaks
            if break_.change
            for gap in (break_.gap, *range(break_.change.start + 1, break_.change.end))
        }
        assert set(breaks) == set(generated.tex.breaks(generate_word)) - changed_gaps
