"""Candidate selection on a synthetic language: a break comes before every consonant that precedes a vowel."""

import random

import pytest

from hyphsite.errors import InputError
from patterns.engine.hyphenator import Hyphenator
from patterns.loop.builder import Build
from patterns.loop.scorer import CandidateSelector
from patterns.loop.selection import fill_queues
from patterns.loop.stream import refresh_stream
from patterns.training.config import find_loop_predictions
from patterns.training.training_set import load_training_words
from tests.factories import add_words, make_list, make_member
from tests.wordlists.review.helpers import decide_word, get_queue_keys
from wordlists import store
from wordlists.review.desk.cards import build_cards
from wordlists.review.desk.groups import lease_group
from wordlists.review.items.queries import find_open_items
from wordlists.review.spreadsheets import read_decisions, render_csv

CONSONANTS, VOWELS = "bdklmnprst", "aeiou"
RULE_PATTERNS = [f"1{consonant}{vowel}" for consonant in CONSONANTS for vowel in VOWELS]


def generate_word_text(count, seed=1):
    rng = random.Random(seed)

    def generate_syllable():
        return rng.choice(CONSONANTS) + rng.choice(VOWELS) + rng.choice(["", "", "n", "r"])

    return " ".join(
        {"-".join(generate_syllable() for _ in range(rng.randint(2, 4))): 0 for _ in range(count)}
    )


def select_and_fill_queues(project, patterns=RULE_PATTERNS):
    words = load_training_words(project.lists, store.get_latest_revision(project))
    return fill_queues(
        project, Build(Hyphenator(patterns), words, find_loop_predictions(words, list(project.lists)))
    )


def test_list_errors_rank_before_pattern_errors(project):
    make_list(project, generate_word_text(1500) + " tu-pesa-lo ka-mi-t-un-da")
    counts = select_and_fill_queues(project, [*RULE_PATTERNS, "b1or", "2do"])
    assert counts["bad"] > 10 and counts["missed"] > 10
    assert find_open_items(project, "bad").first().proposal == "tu-pe-sa-lo"
    assert find_open_items(project, "missed").first().proposal == "ka-mi-tun-da"


def test_a_break_that_only_the_patterns_make_is_asked_about_and_not_proposed(project):
    make_list(project, generate_word_text(1500) + " tu-bor-ka")
    select_and_fill_queues(project, [*RULE_PATTERNS, "tub1or"])
    refresh_stream(project, 10)
    item = find_open_items(project, "bad").get(key="tuborka")
    assert (item.proposal, item.alternative, item.gap) == ("tu-bor-ka", "tu-b-or-ka", 3)
    linguist, items = make_member(project), find_open_items(project, "bad")
    [card] = build_cards(project, linguist, [item], items)
    assert (card.proposals, card.question, card.alternative) == ([], ("tub", "orka"), "tu-b-or-ka")
    assert lease_group(project, linguist, items, "tuborka")[0].proposal == "tu-b-or-ka"
    sheet = render_csv([item])
    assert sheet.endswith(",tu-b-or-ka\r\n")
    with pytest.raises(InputError, match="Nothing is proposed"):
        read_decisions(project, "bad", sheet.replace(",,", ",take,").encode())
    decide_word(project, linguist, "tu-bor-ka")
    assert project.votes.get().alternative == "tu-b-or-ka"


@pytest.mark.parametrize(
    ("components", "proposal"), [("", "tu-pe-sa-lo-mi"), (" tu-pes a-lo-mi", "tu-pes-a-lo-mi")]
)
def test_no_proposal_removes_a_break_between_two_words(project, components, proposal):
    make_list(project, generate_word_text(1500) + " tu-pes-a-lo-mi" + components)
    select_and_fill_queues(project)
    assert find_open_items(project, "bad").get(key="tupesalomi").proposal == proposal


def test_outside_the_pool_only_a_refuted_hyphenation_has_a_proposal(project, monkeypatch):
    monkeypatch.setattr(CandidateSelector, "renew_proposals", lambda self, candidates: candidates)
    make_list(project, generate_word_text(1500) + " tu-pesa-lo tu-bor-ka")
    select_and_fill_queues(project, [*RULE_PATTERNS, "tub1or"])
    assert {"tu-pe-sa-lo", "tu-bor-ka"} <= {item.proposal for item in find_open_items(project, "bad")}


def test_a_mistake_that_the_patterns_memorised_is_a_suspect(project):
    make_list(project, generate_word_text(1500) + " tu-pesa-lo")
    counts = select_and_fill_queues(project, [*RULE_PATTERNS, "tupe2salo"])
    assert counts["bad"] == counts["missed"] == 0
    assert find_open_items(project, "suspects").first().proposal == "tu-pe-sa-lo"


@pytest.mark.slow
def test_a_doubted_decision_enters_only_the_second_look_queue(project):
    make_list(project, generate_word_text(1500) + " tu-pe-sa-lo")
    linguist = make_member(project)
    decide_word(project, linguist, "tu-pes-a-lo")
    open_items = project.review_items.filter(is_open=True)
    select_and_fill_queues(project)
    assert [item.reason for item in open_items.filter(key="tupesalo")] == ["second_look"]
    # The decision also casts doubt on words with the same letters.
    assert {item.reason for item in open_items.exclude(key="tupesalo")} <= {"suspects"}
    decide_word(project, linguist, "tu-pes-a-lo")
    select_and_fill_queues(project)
    assert not open_items.filter(key="tupesalo")


def test_a_short_list_casts_no_doubt_on_a_decision(project):
    make_list(project, generate_word_text(300) + " tu-pe-sa-lo")
    decide_word(project, make_member(project), "tu-pes-a-lo")
    assert select_and_fill_queues(project)["second_look"] == 0


@pytest.mark.parametrize(
    ("is_pinned", "suspect_keys", "unsure_keys"),
    [(False, [], ["zuqxy", "kaxywor"]), (True, ["zuqxy"], ["kaxywor"])],
)
def test_unsure_predictions_are_frequent_first_and_one_a_stem(
    project, monkeypatch, is_pinned, suspect_keys, unsure_keys
):
    monkeypatch.setattr("patterns.loop.selection.MIN_UNSURE_DOUBT", 0)
    make_list(project, generate_word_text(1500))
    predicted_list = make_list(project, "kaxy-wo kaxy-wor zuq-xy", name="machine", predicted=True)
    add_words(predicted_list, b"zuqxy 90000000\nkaxywor 50\n", file="counts.txt")
    project.lists.filter(pk=predicted_list.pk).update(pinned=is_pinned)
    select_and_fill_queues(project, [*RULE_PATTERNS, "1wo", "q1x"])
    assert get_queue_keys(project, "suspects") == suspect_keys
    assert get_queue_keys(project, "unsure") == unsure_keys


@pytest.mark.slow
def test_edges_are_proposed_only_for_whole_syllables(project):
    make_list(project, generate_word_text(1500).replace("-ta-", "-a-") + " ame-le-to")
    assert select_and_fill_queues(project)["edges"] == 0
    project.whole_syllables = True
    select_and_fill_queues(project)
    assert [item.proposal for item in find_open_items(project, "edges")] == ["a-me-le-to"]


def test_validation_words_are_never_queued(project):
    make_list(project, generate_word_text(300) + " tu-pesa-lo")
    make_list(project, "tu-pesa-lo", name="gold", use="validation")
    select_and_fill_queues(project)
    assert not project.review_items.filter(key="tupesalo").exists()


def test_training_lists_that_disagree_make_a_conflict(project):
    first, second = make_list(project, "ka-ra-ban to-po"), make_list(project, "kar-aban", name="second")
    select_and_fill_queues(project)
    assert get_queue_keys(project, "conflicts") == ["karaban"]
    decide_word(project, make_member(project), "ka-ra-ban")
    assert store.get_entry(first, "karaban").text == store.get_entry(second, "karaban").text == "ka-ra-ban"
    assert select_and_fill_queues(project)["conflicts"] == 0


def test_a_project_without_words_has_empty_queues(project):
    assert not any(select_and_fill_queues(project).values())
