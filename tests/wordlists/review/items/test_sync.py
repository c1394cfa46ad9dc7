import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hyphsite.jobs.models import Job, JobState
from tests.factories import add_words, make_list, make_project
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys
from wordlists.review import submissions
from wordlists.review.desk import groups
from wordlists.review.items import lifecycle, sync
from wordlists.review.items.queries import count_open_items, find_open_items
from wordlists.store.words import find_words


def test_requests_do_not_sync_a_large_change_unless_its_job_failed(db, monkeypatch):
    monkeypatch.setattr(sync, "MAX_INCREMENTAL_WORD_COUNT", 1)
    word_list = make_list(make_project(), "ko-le-na ses-tra")
    project = word_list.project
    assert count_open_items(project)["conflicts"] == 0
    Job.objects.create(scope=project.scope, state=JobState.RUNNING, published=True)
    add_words(word_list, "kol-ena se-stra")
    assert count_open_items(project)["conflicts"] == 0
    Job.objects.update(state=JobState.FAILED)
    assert count_open_items(project)["conflicts"] == 2


def test_reading_a_queue_after_decisions_and_refills_writes_nothing(project, main, linguist, monkeypatch):
    def decide_then_find_words(*arguments):
        monkeypatch.undo()
        decide_word(project, linguist, "do-mi-nus")
        return find_words(*arguments)

    fill_queues(project)  # A refill looks up only the words that are not queued already.
    monkeypatch.setattr(lifecycle, "find_words", decide_then_find_words)
    fill_queues(project, bad="dom-inus>do-mi-nus dom-ina>do-mi-na nar-val>na-rval")
    decide_word(project, linguist, "do-mi-na")
    with CaptureQueriesContext(connection) as queries:
        assert get_queue_keys(project, "bad") == ["narval"]
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_a_refill_reorders_the_items_that_stay_and_replaces_a_changed_proposal(project, main):
    fill_queues(project, bad="dom-inus>do-mi-nus dom-ina>do-mi-na nar-val>na-rval")
    fill_queues(project, bad="nar-val>narval dom-ina>do-mi-na dom-inus>do-mi-nus")
    assert get_queue_keys(project, "bad") == ["narval", "domina", "dominus"]
    assert project.review_items.get(key="narval", reason="bad").proposal == "narval"


def test_sync_advances_its_revision_past_many_decisions(project, main, linguist, monkeypatch):
    monkeypatch.setattr(sync, "MAX_REVISION_LAG", 2)
    last_change = [decide_word(project, linguist, text).change for text in ("do-mi-nus", "do-mi-na")][-1]
    assert sync.sync_queues(project).seen_revision == last_change.pk


@pytest.mark.slow
def test_a_sent_word_can_be_decided_in_a_group_after_its_entry_has_changed(project, linguist):
    word_list = make_list(project, b"domina\ndominus\n", file="bare.wls")
    submissions.send_for_review(project, linguist, ["do-mi-na", "do-mi-nus"])
    add_words(word_list, "dom-i-na dom-i-nus", file="second.wlh")
    rows = groups.lease_group(project, linguist, find_open_items(project, "sent"), "domina")
    assert [decide_word(project, linguist, row.proposal, row.stamp).saved for row in rows] == [
        ["domina"],
        ["dominus"],
    ]
