"""The prefilter may have false positives, but never false negatives."""

from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from wordlists.core.text import prefilter
from wordlists.core.text.expressions import SEARCH_MODES, Replacement, Search
from wordlists.core.text.strings import Strings

FRAGMENTS = [
    *"aabáσςΣi'---.^$?*+|()ệ\u0301",
    *[
        r"--",
        r"{0}",
        r"{2}",
        r"{,2}",
        r"(?i)",
        r"\C",
        r"\V",
        r"[ab]",
        r"[^a]",
        r"(a|-)",
        r"(?!ab)",
        r"\W",
        r"\w",
        r"\1",
        r"\b",
        r"\p{M}",
        r"\X",
    ],
]
CONTINUATIONS = ["a", "b", "-a", "--b", "Á", "\u0301", "Σ", "İ", "’", "ệ"]
WORDS = ["".join(parts) for length in range(4) for parts in product(["a", "B"], *[CONTINUATIONS] * length)]


def run_prefilter(expression, words):
    with patch.object(prefilter, "MIN_WORD_COUNT", 0):
        return prefilter.find_candidate_rows(expression, Strings.from_items(words)).tolist()


@pytest.mark.slow
@settings(derandomize=True, max_examples=250, deadline=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=4).map("".join),
    st.sampled_from([*SEARCH_MODES, "regex", "regex", "regex"]),
    st.booleans(),
    st.booleans(),
)
def test_every_match_passes_the_prefilter(pattern, mode, hyphenated, ignore_accents):
    try:
        search = Search(pattern, mode, hyphenated, ignore_accents)
    except InputError:
        return
    assert set(search.find_matches(WORDS)) <= set(run_prefilter(search, WORDS))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (Search(r"\C\C\C", "regex"), ["strom", "čtvrt"]),
        (Search("ctv", "prefix", ignore_accents=True), ["čtvrt"]),
        (Search("lo", "ending"), ["Ko-lo"]),
        (Replacement("^ko-", "ko"), ["Ko-lo"]),
        (Replacement("o--", "o--"), ["no--no"]),
    ],
)
def test_other_words_are_ruled_out(expression, expected):
    words = ["Ko-lo", "strom", "no--no", "čtvrt", "o-ko-lek"]
    assert [words[row] for row in run_prefilter(expression, words)] == expected
