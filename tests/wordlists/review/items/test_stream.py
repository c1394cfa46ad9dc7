"""The stream is an order over the items of the named queues, and adds only transient ones."""

from tests.factories import add_words
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys
from wordlists.review import leases, submissions
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.queries import count_open_items, find_open_items
from wordlists.review.items.stream import rank_words, replace_stream


def refresh(project, *scored, count=10):
    replace_stream(project, rank_words(project, scored, count)[:count])
    return [(item.key, item.reason, item.proposal) for item in find_open_items(project, "next")]


def test_a_scored_word_uses_its_item_and_only_the_models_proposal_is_renewed(project, main):
    fill_queues(project, bad="dom-inus>do-mi-nus nar-val>na-rval", suspects="dom-ina>do-mi-na")
    scored = Candidate("domina", "suspects", (4,), 3), Candidate("narval", "suspects", (4,), 2)
    assert refresh(project, *scored) == [
        ("domina", "suspects", "domi-na"),
        ("narval", "bad", "na-rval"),
        ("dominus", "bad", "do-mi-nus"),
    ]
    assert project.review_items.count() == 3
    assert get_queue_keys(project, "bad") == ["narval", "dominus"]
    assert refresh(project, count=0) == []
    assert get_queue_keys(project, "suspects") == ["domina"]


def test_sent_words_come_first_and_conflicts_rank_by_frequency_each_word_once(project, main, linguist):
    add_words(main, "domi-nus domi-na", file="second.wlh")
    add_words(main, b"dominus 100\n", file="counts.txt")
    submissions.send_for_review(project, linguist, ["nar-val"])
    scored = Candidate("narval", "suspects", (2,), 900), Candidate("roma", "suspects", (3,), 5)
    assert [(key, reason) for key, reason, _proposal in refresh(project, *scored, count=4)] == [
        ("narval", "sent"),
        ("dominus", "conflicts"),
        ("roma", "suspects"),
        ("domina", "conflicts"),
    ]


def test_the_streams_own_items_are_in_no_named_queue_and_are_deleted_when_dropped(project, main):
    counts = count_open_items(project)
    refresh(project, Candidate("roma", "suspects", (3,), 1), count=1)
    assert (count_open_items(project), get_queue_keys(project, "suspects")) == (counts, [])
    refresh(project, count=0)
    assert not project.review_items.filter(key="roma").exists()


def test_a_round_leaves_leased_words_in_the_stream(project, main, linguist):
    assigned = refresh(project, count=2)
    leases.lease_words(project, linguist, [key for key, _reason, _proposal in assigned])
    fill_queues(project, bad="dom-inus>do-mi-nus")
    assert get_queue_keys(project, "bad") == ["dominus"]
    assert sorted(refresh(project, count=0)) == sorted(assigned) != []


def test_a_waiting_word_keeps_its_proposal_through_a_round(project, main, linguist, double_review):
    assigned = refresh(project, Candidate("roma", "suspects", (3,), 1), count=1)
    decide_word(project, linguist, "R-oma")
    fill_queues(project, suspects="Ro-ma>R-oma")
    assert refresh(project, Candidate("roma", "suspects", (1,), 1)) == assigned


def test_a_word_that_two_people_confirmed_gets_no_second_look(project, main, linguist, colleague):
    decide_word(project, linguist, "dom-inus")
    decide_word(project, colleague, "dom-inus")
    decide_word(project, linguist, "dom-ina")
    decide_word(project, linguist, "dom-ina")
    fill_queues(project, second_look="dom-inus>do-mi-nus dom-ina>do-mi-na")
    assert get_queue_keys(project, "second_look") == ["domina"]
    assert refresh(project, Candidate("dominus", "suspects", (2, 4), 1)) == [
        ("domina", "second_look", "do-mi-na")
    ]
