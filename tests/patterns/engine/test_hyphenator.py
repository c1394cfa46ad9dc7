import random
import re

import pytest

from patterns.engine import automaton, kernels
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES
from patterns.engine.score import Score
from patterns.engine.train import train
from tests.external_resources import require_patgen
from tests.patterns.engine.word_lists import generate_words, join_lines
from wordlists.core.text.spelling import insert_breaks, parse_breaks


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ("1n", "ba-na-na"),
        ("1n", "BA-NA-NA"),
        ("1n .ba2n", "bana-na"),
        ("1n 2n", "banana"),
        ("8n 9na.", "bana-na"),
        ("", "banana"),
        ("1a 1n", "ba-n-a-na"),
        ("1l 1o 1h 1d r1", "No-ord--Ho-l-land"),
        ("e1", "abe\u0331xy"),
        ("'ar1", "l’ar-bre"),
        ("’ar1", "l'ar-bre"),
        ("म1", "नम-स्ते"),
        ("\u200c1", "ab\u200c-cd"),
        ("σ1τ 1ος.", "ΑΣ-ΤΡ-ΟΣ"),
        ("1ος.", "ΤΡ-ΟΣ--ΤΡ-ΟΣ"),
        ("a1ß", "STRA-ẞE"),
        ("𐐨1𐐩", "𐐀𐐀-𐐁𐐁"),
        ("a1b.c", "aabb"),
        ("1" + "a" * 40 + ".", "bb-" + "a" * 40),
    ],
)
def test_words(patterns, expected):
    spelling = re.sub("-(-?)", r"\1", expected)
    assert Hyphenator(patterns.split()).hyphenate(spelling) == expected


def test_the_language_decides_the_lower_case():
    assert Hyphenator(["z1m", "ır1"], language="tr").hyphenate("İzmir\nIRMAK") == "İz-mir\nIR-MAK"
    assert Hyphenator(["z1m", "ır1"]).hyphenate("İzmir\nIRMAK") == "İz-mir\nIRMAK"


def test_lines_keep_their_indices():
    assert Hyphenator(["1n", "a1.b"]).hyphenate("\nbanana\n\nb\nbanana\n") == "\nba-na-na\n\nb\nba-na-na\n"
    assert Hyphenator(["1n"]).hyphenate("") == ""


@pytest.mark.parametrize(
    ("left", "right", "breaks"), [(1, 1, (1, 2, 3, 4)), (2, 3, (2,)), (9, 1, ()), (1, 9, ())]
)
def test_minimums(left, right, breaks):
    assert Hyphenator(["1a"], (), left, right).breaks("aaaaa") == breaks


def test_exceptions_overrule_patterns_but_not_minimums():
    hyphenator = Hyphenator(["9n"], ["ban-ana", "Nonane", "o-nion-s", "noord--hol-land", "no-ord"])
    words = "Banana\nbananas\nabanana\nnonane\nonions\nHolland\nNoord-Holland"
    expected = "Ban-ana\nba-na-nas\naba-na-na\nnonane\nonions\nHol-land\nNo-ord--Hol-land"
    assert hyphenator.hyphenate(words) == expected
    assert hyphenator.score(encode("ban-ana\nno-nane")) == Score(1, 0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_random_patterns_hyphenate_as_in_patgen(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(automaton, "MAX_TRANSITIONS", 40)
        monkeypatch.setattr(kernels, "CHUNK_SIZE", 30)
        monkeypatch.setattr(automaton, "CHUNK_SIZE", 30)
    rng = random.Random(seed)
    words = ["".join(rng.choices("abc", k=rng.randint(1, 30))) for _ in range(300)]
    patterns = []
    for word in words[:150]:
        start = rng.randrange(len(word))
        letters = f".{word}."[start : start + rng.randint(2, 14)]
        patterns.append("".join(rng.choice(["", "", "", *"12345678"]) + letter for letter in letters))
    left, right = rng.randint(1, 3), rng.randint(1, 3)
    marked = require_patgen().run(words, [(1, 1, 1, 1, 10**9)], left, right, patterns).marked
    hyphenator = Hyphenator(patterns, (), left, right)
    assert hyphenator.marked(encode(join_lines(words))) == join_lines(marked)
    assert hyphenator.hyphenate(join_lines(words)) == join_lines(marked).replace(".", "-")
    for word in words[:40]:
        explanation = hyphenator.explain(word)
        odd_gaps = [
            gap for gap, digit in explanation.digits.items() if digit % 2 and left <= gap <= len(word) - right
        ]
        assert explanation.breaks == tuple(odd_gaps)


def test_the_explanation_shows_every_match_and_the_winner():
    explanation = Hyphenator(["1n", ".ba2n"], ["ta-ble"]).explain("Banana-table")
    assert [(m.pattern, m.start, m.digits) for m in explanation.matches] == [
        (".ba2n", -1, {2: 2}),
        ("1n", 2, {2: 1}),
        ("1n", 4, {4: 1}),
    ]
    assert {gap: match.pattern for gap, match in explanation.winners.items()} == {2: ".ba2n", 4: "1n"}
    assert (explanation.breaks, explanation.exceptions) == ((4, 9), ("ta-ble",))


def test_scores_are_sums_of_weights():
    corpus = encode("3ab-cde\nfg-5hij\nkl*m.nop\n0qr-stu\nab-cd\n")
    assert Hyphenator([], (), 2, 3).score(corpus) == Score(0, 0, 11)


def test_a_gap_before_a_combining_mark_is_never_scored():
    corpus = encode("abe\u0331xy")
    assert Hyphenator(["e1"]).score(corpus) == Score()
    assert not len(Hyphenator(["e1"]).disagreements(corpus).lines)


def test_disagreements_are_at_counted_gaps_only():
    corpus = encode("ba-na-na\n\nnoord--ban-ana\nba0nal\nb-anal\nbanal\n", [1, 1, 1, 1, 1, 0])
    disagreements = Hyphenator(["1n"]).disagreements(corpus)
    expected = [(2, 8, True), (2, 9, False), (2, 10, True), (4, 2, True)]
    assert list(zip(*disagreements, strict=True)) == expected


def test_disagreements_turn_the_list_into_the_hyphenated_words():
    words = [word.replace("*", "-").replace(".", "") for word in generate_words(1)]
    corpus = encode(join_lines(words))
    hyphenator = Hyphenator(train(corpus, PROFILES["sizeopt"][:2], 1, 1).patterns, (), 1, 1)
    breaks = [set(parse_breaks(word)) for word in words]
    for line, offset, _ in zip(*hyphenator.disagreements(corpus), strict=True):
        breaks[line] ^= {offset}
    spellings = [word.replace("-", "") for word in words]
    assert hyphenator.hyphenate(join_lines(spellings)) == join_lines(map(insert_breaks, spellings, breaks))


def test_trie_nodes_are_counted_as_patgen_does():
    assert Hyphenator(["a1b", "ab2c", "1abd", "b1"]).trie_nodes == 256 + 3
