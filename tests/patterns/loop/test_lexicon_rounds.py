"""Rounds whose model has a lexicon: marked loanwords, unusual words and settings, and repetition."""

import pytest

from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import repeat, run_round
from patterns.loop.stream import refresh_stream
from patterns.training.base_file import set_base_file
from patterns.training.pattern_sets import import_patterns
from tests.factories import add_words, make_list, review_words
from tests.patterns.engine.opinion.synthetic_language import (
    REGULAR_PATTERNS,
    assign_frequencies,
    generate_regular_words,
)
from wordlists.core.text.spelling import compute_key, strip_breaks
from wordlists.projects.lists import soft_delete
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.queries import find_open_items

WORDS = generate_regular_words(150)
UNUSUAL_WORDS = [
    "a",
    "ko-lo--pe-ta",
    "a--e",
    "l'a-mi-ko",
    "ka-po’-ta",
    "kaq\u0301-ko-la",
    "Ma-ri-na",
    "ka" * 25,
]
PATTERN_LINES = "\n".join(REGULAR_PATTERNS)
FILES = {
    "x.tex": f"\\patterns{{\n{PATTERN_LINES}\n}}\n\\hyphenation{{mar-ina}}\n",
    "changes.dic": f"UTF-8\nLEFTHYPHENMIN 1\nRIGHTHYPHENMIN 3\n{PATTERN_LINES}\nl3la/ll=l,1,2\n",
    "levels.dic": f"UTF-8\nNOHYPHEN ',’\n1-1\n1'1\n1’1\no1pe\nNEXTLEVEL\n{PATTERN_LINES}\n",
}


def import_file(project, name):
    return import_patterns(project, FILES[name].encode(), name)[0]


def make_frequency_list(project, texts, **settings):
    lines = "".join(f"{strip_breaks(text)}\t{count}\n" for text, count in assign_frequencies(texts).items())
    return make_list(project, lines.encode(), file="counts.txt", **settings)


def load_stream(project):
    refresh_stream(project, 300)
    return list(find_open_items(project, "next"))


def assert_stream_has(project, texts):
    items = load_stream(project)
    assert {item.key for item in items} >= set(map(compute_key, texts))
    assert all(compute_key(item.proposal) == item.key and "-\u0301" not in item.proposal for item in items)


def assert_round_repeats(round_):
    assert (
        list(repeat(round_.project.rounds.get(pk=round_.pk)).patterns) == round_.pattern_set.patterns.split()
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_patch", [True, False])
@pytest.mark.parametrize("is_loanword", [True, False])
def test_a_marked_loanword_is_an_exception_and_changes_no_other_word(
    project, linguist, is_patch, is_loanword
):
    texts = [*WORDS, "ta-pe-lo-mi", "ta-pe-lo-mas", "ta-pe-lo-ma-ti"]
    make_list(project, strip_breaks(" ".join(texts)), file="words.wls")
    if is_patch:
        set_base_file(import_file(project, "x.tex"))
    else:
        make_list(project, " ".join(WORDS), name="dictionary")
    decision = Decision("tapeloma", Verdict.BREAKS, ("tap-el-oma",), loanword=is_loanword)
    save_decisions(project, linguist, [decision], add=True)
    pattern_set = run_round(project).pattern_set
    hyphenate = pattern_set.get_hyphenator().hyphenate
    assert hyphenate("tapeloma") == "tap-el-oma"
    assert ("tap-el-oma" in pattern_set.exceptions.split()) == is_loanword
    assert (hyphenate(strip_breaks("\n".join(texts))).split() == texts) == is_loanword


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file_name", "is_base_file", "minimums"),
    [
        ("", False, (1, 1)),
        ("", False, (3, 4)),
        ("x.tex", False, (1, 1)),
        ("x.tex", True, (3, 4)),
        ("changes.dic", True, (2, 2)),
        ("levels.dic", False, (2, 2)),
        ("levels.dic", True, (2, 2)),
    ],
)
def test_unusual_words_are_asked_about_and_the_round_repeats(
    project, linguist, file_name, is_base_file, minimums
):
    decided_texts = ["tap-elo-ma", "mal-o--ke-ta", "l'ane-to", "paq\u0301k-ola"]
    texts = [*decided_texts, *UNUSUAL_WORDS, *WORDS[:40], "pal-la-ta"]
    project.left, project.right = minimums
    project.save()
    word_list = make_frequency_list(project, texts)
    add_words(word_list, b"b2b 70\nmp3 60\nkolo 50\n" + b"pata 40\n" * 40, file="digits.txt")
    if file_name:
        pin_word_list(word_list, pattern_set := import_file(project, file_name))
        if is_base_file:
            set_base_file(pattern_set)
    assert_stream_has(project, texts)
    review_words(project, linguist, *decided_texts)
    round_ = run_round(project)
    assert_stream_has(project, texts[len(decided_texts) :])
    assert round_.pattern_set.get_hyphenator().hyphenate("tapeloma").startswith("tap-elo")
    assert_round_repeats(round_)


@pytest.mark.parametrize("is_patch", [True, False])
@pytest.mark.parametrize("text", ["a", "ko-lo--pe-ta", "tap-elo-ma"])
def test_a_project_of_one_word(project, linguist, is_patch, text):
    make_list(project, strip_breaks(text), file="words.wls")
    if is_patch:
        set_base_file(import_file(project, "x.tex"))
    run_round(project)
    assert [item.key for item in load_stream(project)] == [strip_breaks(text)]
    review_words(project, linguist, text)
    round_ = run_round(project)
    assert round_.pattern_set.get_hyphenator().hyphenate(strip_breaks(text)) == text
    assert load_stream(project) == []
    assert_round_repeats(round_)


@pytest.mark.slow
@pytest.mark.parametrize("is_patch", [True, False])
def test_a_round_repeats_after_its_lexicon_changes_and_is_deleted(project, linguist, is_patch):
    word_list = make_list(project, " ".join(WORDS[:60]))
    lexicon_list = make_frequency_list(project, ["katapelomi", *WORDS], name="lexicon", use="lexicon")
    if is_patch:
        set_base_file(import_file(project, "x.tex"))
    review_words(project, linguist, "ta-pel-o-ma")
    round_ = run_round(project)
    assert round_.lexicon.list_ids == [word_list.pk, lexicon_list.pk]
    assert {item.key for item in load_stream(project)} - {"tapeloma"} == set(map(strip_breaks, WORDS[:60]))
    add_words(lexicon_list, b"tapelomas 900000\ntapelomi 800000\n", file="more.txt")
    soft_delete(lexicon_list, lexicon_list.name)
    assert_round_repeats(round_)
    assert run_round(project).lexicon.list_ids == [word_list.pk]
