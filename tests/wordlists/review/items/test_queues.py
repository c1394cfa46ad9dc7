import pytest
from django.utils import timezone

from tests.factories import add_words, load_texts, make_list
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys
from wordlists import store
from wordlists.history.undo import undo, undo_all
from wordlists.models import QueueState
from wordlists.review import submissions
from wordlists.review.items import lifecycle, refill, sync
from wordlists.review.items.queries import QueueFilter, count_open_items
from wordlists.review.withdrawal import undo_submission
from wordlists.store.words import find_words


@pytest.mark.slow
def test_conflicts_follow_imports_decisions_and_undos(project, main, linguist):
    add_words(main, "domi-nus Ro-ma", file="second.wlh")
    imported = project.changes.latest("pk")
    assert (get_queue_keys(project, "conflicts"), get_queue_keys(project, "bad")) == (
        ["dominus"],
        ["domina", "narval"],
    )
    decision = decide_word(project, linguist, "do-mi-nus").change
    assert count_open_items(project)["conflicts"] == 0
    undo(decision, linguist)
    assert get_queue_keys(project, "conflicts") == ["dominus"]
    undo(imported, linguist)
    assert (get_queue_keys(project, "conflicts"), get_queue_keys(project, "bad")) == (
        [],
        ["dominus", "domina", "narval"],
    )


@pytest.mark.slow
def test_queues_are_synced_when_an_import_commits(project, main, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        add_words(main, "domi-nus", file="second.wlh")
    assert QueueState.objects.get().seen_revision == store.get_latest_revision(project)
    assert project.review_items.get(reason="conflicts").proposal == "domi-nus"


@pytest.mark.slow
def test_a_decided_word_returns_only_when_a_new_source_contradicts_it(project, main, linguist):
    decide_word(project, linguist, "dom-inus")
    fill_queues(project, bad="dom-inus>do-mi-nus", suspects="dom-inus>domi-nus")
    assert sum(count_open_items(project).values()) == 0
    for file in "second.wlh", "third.wlh":
        add_words(main, f"domi-nus {file[:-4]}", file=file)
        assert get_queue_keys(project, "conflicts") == ["dominus"]
        decide_word(project, linguist, "dom-inus")


@pytest.mark.slow
def test_conflicts_beyond_the_queues_size_are_counted_and_come_later(project, main, linguist, monkeypatch):
    monkeypatch.setattr(sync, "MAX_QUEUE_SIZE", 10)
    monkeypatch.setattr(sync, "MAX_INCREMENTAL_WORD_COUNT", 5)
    words = [f"ba{letter}-ka" for letter in "bcdfghjklmnprst"]
    add_words(main, " ".join(words + [word.replace("-", "") for word in words]), file="second.wlh")
    assert (count_open_items(project)["conflicts"], len(get_queue_keys(project, "conflicts"))) == (15, 10)
    for word in words[:10]:
        decide_word(project, linguist, word)
    assert count_open_items(project)["conflicts"] == len(get_queue_keys(project, "conflicts")) == 5


@pytest.mark.slow
def test_an_undo_from_anywhere_puts_the_word_back_even_after_a_refill(project, main, linguist):
    first, second = (decide_word(project, linguist, text).change for text in ("do-mi-nus", "do-mi-na"))
    fill_queues(project, bad="nar-val>na-rval")
    undone = undo(first, linguist).change
    assert "dominus" in get_queue_keys(project, "bad")
    undo(undone, linguist)
    assert get_queue_keys(project, "bad") == ["narval"]
    undo_all([second], linguist, "That morning")
    assert sorted(get_queue_keys(project, "bad")) == ["domina", "narval"]


@pytest.mark.slow
def test_a_word_gets_one_second_look_ever(project, main, linguist):
    decide_word(project, linguist, "dom-inus")
    for _ in range(2):
        fill_queues(project, second_look="dom-inus>do-mi-nus dom-ina>do-mi-na")
        assert get_queue_keys(project, "second_look") == ["dominus"]
    assert decide_word(project, linguist, "dom-inus", token="sure").change is None
    fill_queues(project, second_look="dom-inus>do-mi-nus")
    assert get_queue_keys(project, "second_look") == []
    undo_submission(project, linguist, "sure")
    assert get_queue_keys(project, "second_look") == ["dominus"]


@pytest.mark.slow
def test_sent_words_stay_until_decided_and_new_ones_are_added(project, main, linguist):
    decide_word(project, linguist, "Ro-ma")
    assert (
        submissions.send_for_review(
            project, linguist, ["Ro-ma", "Cae-sar", "roma", "do-mi-na"], "From a text"
        )
        == 3
    )
    add_words(main, "domi-na", file="second.wlh")
    assert get_queue_keys(project, "sent") == ["caesar", "domina", "roma"]
    decide_word(project, linguist, "Ro-ma")
    decide_word(project, linguist, "cae-sar", add=True)
    assert get_queue_keys(project, "sent") == ["domina"]
    assert "cae-sar" in load_texts(main)


def test_a_deleted_lists_words_leave_the_queues_and_return_with_it(project, main):
    for deleted_at, count in (timezone.now(), 0), (None, 3):
        project.word_lists.update(deleted_at=deleted_at)
        assert count_open_items(project)["bad"] == count


def test_a_decision_made_during_a_refill_wins(project, main, linguist, monkeypatch):
    def find_words_then_decide(*arguments, **options):
        monkeypatch.undo()
        words = find_words(*arguments, **options)
        decide_word(project, linguist, "dom-inus")
        return words

    monkeypatch.setattr(lifecycle, "find_words", find_words_then_decide)
    fill_queues(project, bad="dom-inus>do-mi-nus", suspects="dom-inus>domi-nus")
    assert sum(count_open_items(project).values()) == 0


def test_a_crash_during_a_refill_leaves_usable_queues(project, main, monkeypatch):
    monkeypatch.setattr(refill, "delete_obsolete_items", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fill_queues(project, bad="dom-inor>do-mi-nor")
    assert sorted(get_queue_keys(project, "bad")) == ["domina", "dominor", "dominus", "narval"]


@pytest.mark.slow
def test_filters(project, main):
    frequent = make_list(project, b"domina 70\nnarval 5\n", name="frequent", file="counts.txt")
    assert get_queue_keys(project, "bad", QueueFilter(word_list=frequent)) == ["domina", "narval"]
    assert get_queue_keys(project, "bad", QueueFilter(source=project.sources.last())) == ["domina", "narval"]
    assert get_queue_keys(project, "bad", QueueFilter(frequency=6)) == ["domina"]
    assert get_queue_keys(project, "bad", QueueFilter(expression="^[a-e]omin")) == ["dominus", "domina"]
    assert get_queue_keys(project, "bad", QueueFilter(expression="r-v")) == ["narval"]


def test_sent_words_come_oldest_first_and_then_frequent_first(project, linguist):
    make_list(project, b"arbor 5\nbellum 90\ncaput 30\ndolor 9000000\n", file="counts.txt")
    submissions.send_for_review(project, linguist, ["ar-bor", "bel-lum", "ca-put"])
    submissions.send_for_review(project, linguist, ["do-lor"])
    assert get_queue_keys(project, "sent") == ["bellum", "caput", "arbor", "dolor"]
