import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from patterns.loop import examples
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import Project, Queue
from wordlists.review.items.queries import find_open_items

pytestmark = pytest.mark.django_db


@pytest.mark.slow
def test_an_interrupted_build_resumes_and_gives_both_examples(monkeypatch):
    pytest.importorskip("wordfreq")
    monkeypatch.setattr("patterns.loop.bootstrap.FREQUENT_WORD_COUNT", 500)

    def interrupt_round(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="Interrupted"):
        patch.setattr(examples, "run_round", interrupt_round)
        call_command("example")
    call_command("example")
    call_command("example")

    czech, english = Project.objects.all()
    assert czech.rounds.count() == english.rounds.count() == 1
    assert find_open_items(czech, Queue.NEXT).exists()
    for queue in Queue.NEXT, Queue.BAD, Queue.MISSED:
        assert find_open_items(english, queue).exists()
    assert {item.key for item in find_open_items(english, Queue.CONFLICTS)} == {"manuscript", "reciprocity"}
    frequent, american, british = english.lists
    assert frequent.counts["predicted"] == examples.ENGLISH_WORD_COUNT
    assert store.get_entry(american, "manuscript").text == "man-u-script"
    assert store.get_entry(british, "manuscript").text == "ma-nu-script"
    assert store.get_entry(british, "manuscript").status == Status.SOURCED
    sources = english.sources.order_by("pk")
    assert [source.predicted for source in sources] == [False, True, False, False]
    assert all(source.citation and source.licence for source in sources)


def test_a_deleted_example_is_not_built_again():
    for slug in "czech-example", "english-example":
        Project.objects.create(slug=slug, name=slug, deleted_at=timezone.now())
    call_command("example")
    assert [project.word_lists.count() for project in Project.objects.all()] == [0, 0]
