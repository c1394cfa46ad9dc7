"""Which words a proofreading page has."""

import pytest

from hyphsite.errors import InputError
from hyphsite.jobs.models import Job, JobState
from patterns.loop.progress import load_progress
from patterns.proofreading import pages, ranking
from patterns.proofreading.pages import EmptyReason, assign_page
from tests.factories import add_words, make_list, make_member, review_words
from wordlists import store
from wordlists.history.undo import undo
from wordlists.models import Role
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.submissions import ask_question

COUNTS = b"kolo 900\nbudeme 800\nsestra 700\nkoleno 600\nmotyka 500\nlopata 400\nrodina 300\n"


@pytest.fixture
def main(project, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    word_list = make_list(project, "ko-lo se-stra ko-le-no mo-ty-ka lo-pa-ta ro-di-na ja-ho-da")
    add_words(word_list, b"budeme 800\nkolo 900\n", file="counts.txt")
    make_list(project, COUNTS, name="corpus", use="lexicon", file="counts.txt")
    return word_list


def assign_keys(project, user, omitted_keys=()):
    return [entry.key for entry in assign_page(project, user, omitted_keys).entries]


def test_reviewers_get_different_frequent_words_that_are_neither_short_nor_bare(project, main, linguist):
    assert assign_keys(project, linguist) == ["sestra", "koleno"]
    assert assign_keys(project, make_member(project, name="second")) == ["motyka", "lopata"]
    assert assign_keys(project, linguist, ["sestra"]) == ["koleno", "rodina"]
    assert assign_page(project, make_member(project, name="third")) == ([], EmptyReason.BARE)


def test_decisions_and_their_undo_change_the_page_without_reading_a_list(
    project, main, linguist, monkeypatch
):
    assign_page(project, linguist)
    monkeypatch.delattr(ranking, "_build_ranking")
    review_words(project, linguist, "ses-tra")
    assert assign_keys(project, linguist) == ["koleno", "motyka"]
    undo(project.changes.latest("pk"), linguist)
    assert assign_keys(project, linguist) == ["sestra", "koleno"]


def test_an_import_and_the_undo_of_an_older_decision_renew_the_ranking(project, main, linguist):
    review_words(project, linguist, "ses-tra")
    decision_change = project.changes.latest("pk")
    assert assign_keys(project, linguist) == ["koleno", "motyka"]
    undo(decision_change, linguist)
    assert assign_keys(project, linguist) == ["sestra", "koleno"]
    add_words(main, "bu-de-me", file="more.wlh")
    assert assign_keys(project, linguist) == ["budeme", "sestra"]


def test_conflicts_discussions_and_validation_words_are_left_to_the_desk(project, main):
    maintainer = make_member(project, Role.MAINTAINER)
    add_words(main, "ses-tra", file="second.wlh")
    ask_question(project, maintainer, "ko-le-no")
    make_list(project, "mo-ty-ka", name="test", use="validation")
    assert assign_keys(project, maintainer) == ["lopata", "rodina"]


def test_a_word_that_waits_goes_only_to_the_second_reviewer(project, main, linguist):
    project.double_review = True
    project.save()
    review_words(project, linguist, *(entry.text for entry in assign_page(project, linguist).entries))
    assert assign_keys(project, linguist) == ["motyka", "lopata"]
    assert assign_keys(project, make_member(project, name="second")) == ["sestra", "koleno"]


def test_an_exhausted_ranking_is_continued(project, main, linguist, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_RANKED_COUNT", 2)
    review_words(project, linguist, *(entry.text for entry in assign_page(project, linguist).entries))
    assert assign_keys(project, linguist) == ["motyka", "lopata"]


def test_a_large_project_is_ranked_by_one_job(project, main, linguist, monkeypatch, run_jobs):
    monkeypatch.setattr(ranking, "MAX_INLINE_WORD_COUNT", 1)
    assert assign_page(project, linguist) == assign_page(project, linguist) == ([], EmptyReason.RANKING)
    assert Job.objects.count() == 1
    run_jobs()
    assert assign_keys(project, linguist) == ["sestra", "koleno"]
    add_words(main, "bu-de-me", file="more.wlh")
    assert assign_keys(project, linguist) == ["sestra", "koleno"]
    Job.objects.update(state=JobState.FAILED)
    with pytest.raises(InputError, match="could not be collected"):
        assign_page(project, linguist)


def test_an_empty_page_says_why(project, linguist):
    word_list = make_list(project, "se-stra")
    assert assign_page(project, linguist).empty_reason == EmptyReason.NO_FREQUENCIES
    add_words(word_list, b"sestra 700\nkolo 900\n", file="counts.txt")
    assert store.get_entry(word_list, "sestra").frequency == 700
    assert assign_page(project, linguist, ["sestra"]).empty_reason == EmptyReason.FINISHED


def test_proofread_words_do_not_count_towards_the_advice_to_stop(project, main, linguist):
    review_words(project, linguist, "ses-tra")
    save_decisions(project, linguist, [Decision("koleno", Verdict.KEEP, is_proofread=True)])
    progress = load_progress(project)
    assert (progress.decision_count, progress.correction_count) == (1, 1)
