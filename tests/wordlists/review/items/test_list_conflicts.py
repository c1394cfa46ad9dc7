import re

import pytest

from tests.factories import add_words, make_list
from tests.wordlists.review.helpers import decide_word, get_queue_keys
from wordlists import store
from wordlists.history.undo import undo
from wordlists.prepare.tasks import analyse_list
from wordlists.projects.lists import save_list
from wordlists.review import submissions
from wordlists.review.items import sync
from wordlists.review.items.lifecycle import format_disagreeing_lists
from wordlists.review.items.list_conflicts import find_list_conflicts
from wordlists.review.items.queries import count_list_conflicts, count_open_items
from wordlists.store.words import find_words


def count_conflicts(project):
    return count_open_items(project)["conflicts"], [
        count_list_conflicts(word_list) for word_list in project.lists
    ]


@pytest.mark.slow
def test_lists_that_disagree_are_in_conflict_at_once(project, main):
    make_list(project, "do-mi-nus RO-MA n-ar-val ur-bs", name="second", left=1)
    make_list(project, "do-mi-na", name="machine", predicted=True)
    make_list(project, "do-mi-nor", name="gold", use="validation")
    assert project.review_items.get(reason="conflicts", is_open=True).proposal == "do-mi-nus"
    assert count_conflicts(project) == (1, [1, 1, 0, 0])


@pytest.mark.slow
def test_the_counts_follow_every_change(project, main, linguist):
    second = make_list(project, "do-mi-nus", name="second")
    add_words(second, "do-mi-na na-rval", file="more.wlh")
    imported = project.changes.latest("pk")
    assert count_conflicts(project) == (3, [3, 3])
    decision = decide_word(project, linguist, "do-mi-nus").change
    assert count_conflicts(project) == (2, [2, 2])
    undo(decision, linguist)
    submissions.ask_question(project, linguist, "do-mi-nus")
    assert count_conflicts(project) == (2, [3, 3])
    undo(imported, linguist)
    assert count_conflicts(project) == (0, [1, 1])
    add_words(second, "dom-inus", file="third.wlh")  # now a conflict of its own
    assert count_conflicts(project) == (0, [1, 0])
    second.use = "lexicon"
    save_list(second, ["use"])
    assert count_conflicts(project) == (0, [0, 0])


@pytest.mark.slow
def test_two_lists_conflict_in_a_gap_outside_the_first_lists_margins(project):
    for name, text, margin in ("a", "ome-le-ta", 2), ("b", "o-me-le-ta", 1), ("c", "ome-le-ta", 1):
        make_list(project, text, name=name, left=margin)
    assert count_conflicts(project) == (1, [0, 1, 1])


@pytest.mark.slow
def test_conflicts_beyond_the_queue_size_are_counted_and_queued_later(project, linguist, monkeypatch):
    monkeypatch.setattr(sync, "MAX_QUEUE_SIZE", 10)
    words = [f"ba{letter}-ka" for letter in "bcdfghjklmnprst"]
    make_list(project, " ".join(words))
    make_list(project, " ".join(f"ba-{word[2]}ka" for word in words), name="second")
    assert (count_conflicts(project), len(get_queue_keys(project, "conflicts"))) == ((15, [15, 15]), 10)
    for decided_count, word in enumerate(words, 1):
        decide_word(project, linguist, word)
        assert count_conflicts(project) == (15 - decided_count, [15 - decided_count] * 2)


@pytest.mark.slow
def test_pages_show_conflicts_between_lists(client, project, main, maintainer):
    make_list(project, "do-mi-nus do-mi-na", name="second")
    analyse_list(main.pk, None)
    client.force_login(maintainer)
    assert client.get("/p/latin/lists/").text.count('<td class="number wide-only">2</td>') == 3
    for page in "", "health/":
        assert re.search(
            r"In conflict[ a-z]*</dt><dd><a [^>]*>2<", client.get(main.get_absolute_url() + page).text
        )
    assert client.get(main.get_absolute_url() + "word/?w=domina").text.count("badge conflict") == 2


@pytest.mark.slow
def test_bulk_conflict_detection_distinguishes_margins(project):
    lists = [
        make_list(project, "a-bo-ko č-ísla o-ko-lo vo-da", name="edges", left=1),
        make_list(project, "abo-ko čís-la vod-a", name="usual", right=1),
        make_list(project, "oko-lo vo-da", name="more edges", left=1),
    ]
    actual = dict(zip(*find_list_conflicts(lists, store.get_latest_revision(project)), strict=True))
    words = find_words(project, ["aboko", "čísla", "okolo", "voda"])
    assert actual == {key: format_disagreeing_lists(words[key].entries) for key in ("okolo", "voda", "čísla")}
