import pytest

from benchmarks.parts.edges import measure_edge_recovery
from patterns.engine.corpus import encode
from patterns.engine.opinion.edges import propose_edges
from tests.patterns.engine.opinion.synthetic_language import build_corpus, generate_regular_words
from tests.patterns.engine.word_lists import load_real_words

WORDS = generate_regular_words(1500)


def find_proposed_edges(extra_words, margins):
    edges = propose_edges(build_corpus(WORDS + extra_words, None, *[[2] * len(WORDS) + margins] * 2))
    positions = zip(edges.lines.tolist(), edges.offsets.tolist(), strict=True)
    return [(extra_words[line - len(WORDS)], offset) for line, offset in positions]


def test_only_a_vowel_that_leaves_a_syllable_behind_is_split_off():
    extra = ["ome-le-ta", "on-ta", "sto-la", "ka-lo--ame", "o-ka-pi"]
    assert find_proposed_edges(extra, [2] * 5) == [("ome-le-ta", 1), ("ka-lo--ame", 6)]


def test_words_whose_edges_are_known_overrule_the_guess():
    decided_words = ["ome-ka", "ome-ti", "omi-so", "oma-ru"]
    assert find_proposed_edges([*decided_words, "ome-le-ta", "aka-ta"], [1] * 4 + [2, 2]) == [("aka-ta", 1)]


@pytest.mark.slow
def test_stripped_latin_edges_are_recovered():
    assert min(measure_edge_recovery(load_real_words("la-liturgical", 6000))) > 0.88


@pytest.mark.parametrize("text", ["", "a\n", "ab\nba\n", "abcd\n"])
def test_a_list_without_syllables_gets_no_proposals(text):
    assert not len(propose_edges(encode(text, None, 2, 2)).lines)
