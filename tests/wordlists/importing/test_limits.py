from itertools import combinations, islice

import pytest

from hyphsite.errors import InputError
from tests.factories import add_words, make_list
from wordlists import store
from wordlists.core.text.spelling import insert_breaks
from wordlists.importing.parsed_file import MAX_HYPHENATIONS_PER_WORD

WORD = "abcdefghijklmnopqrstuvwxyz"


def generate_hyphenations(count):
    return [insert_breaks(WORD, gaps) for gaps in islice(combinations(range(2, 24), 3), count)]


def test_a_word_may_have_the_maximum_of_hyphenations_and_any_number_of_repeats(project):
    word_list = make_list(project, " ".join(generate_hyphenations(MAX_HYPHENATIONS_PER_WORD) * 3))
    entry = store.get_entry(word_list, WORD)
    assert len(entry.hyphenations) == MAX_HYPHENATIONS_PER_WORD
    assert entry.conflicting_gaps == {
        gap
        for first, second in combinations(entry.hyphenations, 2)
        for gap in first.find_break_conflicts(second)
    }


@pytest.mark.parametrize("count", [MAX_HYPHENATIONS_PER_WORD + 1, 1200])
def test_too_many_hyphenations_of_one_word_are_rejected(project, count):
    word_list = make_list(project)
    with pytest.raises(InputError, match=f"words.wlh: line 52: “{WORD}” has more than the limit of 50"):
        add_words(word_list, " ".join(["ko-lo", *generate_hyphenations(count)]))
    assert not word_list.counts["total"]


def test_the_limit_applies_to_the_other_hyphenations_in_a_csv_row(project):
    first, *others = generate_hyphenations(MAX_HYPHENATIONS_PER_WORD + 2)
    data = f"word,hyphenation,status,other readings\n{WORD},{first},reviewed,{' | '.join(others)}\n"
    with pytest.raises(InputError, match=r"line 2: .* limit of 50"):
        add_words(make_list(project), data.encode(), "words.csv")
