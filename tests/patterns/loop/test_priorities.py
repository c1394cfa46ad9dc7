"""Which words the stream asks about first, and what it proposes for them."""

import numpy as np
import pytest

from patterns.engine.corpus import LISTED, encode
from patterns.engine.opinion.line_predictions import LinePredictions
from patterns.loop.prediction import pin_word_list
from patterns.loop.stream import refresh_stream
from patterns.training.base_file import set_base_file
from patterns.training.pattern_sets import import_patterns
from tests.factories import add_words, make_list
from tests.patterns.engine.opinion.synthetic_language import REGULAR_PATTERNS, generate_regular_words
from wordlists.core.text.spelling import strip_breaks
from wordlists.review.items.queries import find_open_items

WORDS = generate_regular_words(600)


def load_stream(project, size):
    refresh_stream(project, size)
    return {item.key: item for item in find_open_items(project, "next")}


def make_pinned_list(project, texts, *extra_patterns):
    pattern_set = import_patterns(project, " ".join([*REGULAR_PATTERNS, *extra_patterns]).encode(), "x.pat")[
        0
    ]
    set_base_file(pattern_set)
    word_list = make_list(project, strip_breaks(" ".join(texts)), file="words.wls")
    pin_word_list(word_list, pattern_set)
    return word_list


@pytest.mark.parametrize("is_pinned", [False, True])
@pytest.mark.parametrize("keys", [("tupesalo", "kamirotu"), ("kamirotu", "tupesalo")])
def test_a_frequent_doubtful_word_is_asked_before_a_rare_one(project, is_pinned, keys):
    texts = [*WORDS, "tu-pesa-lo", "ka-miro-tu"]
    if is_pinned:
        word_list = make_pinned_list(project, texts, "tupe2salo", "kami2rotu")
    else:
        word_list = make_list(project, " ".join(texts))
    # An equally frequent word without an error is not asked first.
    counts = f"{strip_breaks(WORDS[0])} 9000\n{keys[0]} 9000\n{keys[1]} 50\n"
    add_words(word_list, counts.encode(), file="counts.txt")
    stream_keys = list(load_stream(project, 5))
    assert stream_keys[0] == keys[0] and keys[1] in stream_keys


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        ((0.6, 0.1, 0.7), (2,)),  # A new break is likelier than not, but a bad one costs more.
        ((0.6, 0.1, 0.99), (2, 4)),
        ((0.1, 0.1, 0.7), ()),
        ((0.1, 0.75, 0.1), (3,)),  # A break that moves needs less evidence.
        ((0, 0, 0), (2,)),  # The model has no opinion.
    ],
)
def test_a_proposal_changes_only_the_gaps_where_the_model_is_sure(probabilities, expected):
    corpus = encode("ab-cdef\n")
    by_position = np.zeros(len(corpus.letters))
    by_position[corpus.line_starts[0] + np.arange(2, 5)] = probabilities
    assert LinePredictions(corpus, by_position, corpus.marks & LISTED > 0).propose_breaks(0, [2]) == expected


def test_without_evidence_against_the_patterns_the_stream_asks_and_proposes_nothing(project):
    make_pinned_list(project, WORDS, "1s2t", "1p2r")
    items = load_stream(project, 50).values()
    assert len(items) >= 50 and [item.proposal for item in items] == [item.text for item in items]


@pytest.mark.slow
def test_a_dictionary_raises_the_doubt_of_a_similar_word_that_it_lacks(project):
    make_pinned_list(project, [*WORDS[:100], "kastelo"], "1s2t")
    initial_items = load_stream(project, 200)
    make_list(project, " ".join(generate_regular_words(1000, seed=1)), name="dictionary")
    items = load_stream(project, 1200)
    assert initial_items["kastelo"].doubt < 0.5 and items["kastelo"].doubt > 0.8
    assert (items["kastelo"].text, items["kastelo"].proposal) == ("ka-ste-lo", "kas-te-lo")
