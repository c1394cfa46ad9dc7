"""What the model learns from bare words and their frequencies."""

import random
from itertools import product

import pytest

from patterns.engine.opinion.model import NO_PRIORS, Priors, train_tagger
from tests.external_resources import require_shared_file
from tests.patterns.engine.opinion.synthetic_language import (
    build_corpus,
    generate_regular_words,
    make_lexicon,
)
from tests.patterns.engine.word_lists import join_lines, load_real_words
from wordlists.core.text.spelling import strip_breaks


def predict_texts(listed_texts, texts, priors):
    tagger = train_tagger(build_corpus(listed_texts), None, 2, 2, priors)
    return tagger.hyphenate(strip_breaks(join_lines(texts))).split()


def generate_compounds(seed):
    """Return stems, their compounds, and simple words with the same sequence of vowels and consonants."""
    rng = random.Random(seed)

    def generate_texts(shape, count):
        letters_by_class = {"C": "ptkmnsrl", "V": "aeiou", "-": "-"}
        return ["".join(rng.choice(letters_by_class[name]) for name in shape) for _ in range(count)]

    heads, tails = generate_texts("CV-CVC", 40), generate_texts("V-CV-CV", 40)
    compounds = list(map("-".join, rng.sample(list(product(heads, tails)), 200)))
    return heads + tails, compounds + generate_texts("CV-CV-CV-CV-CV", 200)


def test_the_joints_of_unseen_stems_are_found_from_bare_words():
    (listed_stems, listed_texts), (stems, texts) = generate_compounds(0), generate_compounds(1)
    lexicon = make_lexicon(dict.fromkeys([*listed_stems, *listed_texts, *stems, *texts], 0))
    plain_error_count, error_count = (
        len(set(texts) - set(predict_texts(listed_stems + listed_texts, texts, priors)))
        for priors in (NO_PRIORS, Priors(lexicon=lexicon))
    )
    assert plain_error_count > 100 and error_count < 20


@pytest.mark.slow
def test_an_ending_that_a_dictionary_has_only_in_loanwords_follows_the_general_rule():
    lines = require_shared_file("data/cs-opensubtitles-50k.txt").read_text().splitlines()
    lexicon = make_lexicon({word: int(count) for word, count in map(str.split, lines) if word.isalpha()})
    listed_texts, expected = load_real_words("cs-ujc"), ["bu-de", "má-me", "pa-ne"]
    assert predict_texts(listed_texts, expected, Priors(lexicon=lexicon)) == expected


def test_a_word_that_is_about_as_frequent_in_english_is_a_loanword():
    pytest.importorskip("wordfreq")
    native_frequencies = dict.fromkeys(generate_regular_words(600, consonants="čřžš"), 1000)
    lexicon = make_lexicon(native_frequencies | {"website": 50, "pasta": 1000})
    assert lexicon.loanwords.tobytes() == b"web-site\n"


def test_an_english_text_has_no_loanwords():
    wordfreq = pytest.importorskip("wordfreq")
    shares = wordfreq.get_frequency_dict("en", "small")
    lexicon = make_lexicon(
        {word: round(shares[word] * 1e7) for word in list(shares)[:1500] if word.isalpha()}
    )
    assert b"\nwebsite\n" in lexicon.spellings.tobytes() and not len(lexicon.loanwords)
