from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from hyphsite.errors import InputError
from tests.factories import make_member
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys, get_stamp, lease_words
from wordlists import store
from wordlists.core.entries import Status
from wordlists.history.undo import undo
from wordlists.review import leases, submissions
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.desk.cards import build_cards
from wordlists.review.items.queries import count_agreements, find_open_items
from wordlists.review.withdrawal import undo_submission, withdraw_vote


def assign_keys(project, user, max_count=10, queue="bad"):
    return [
        item.key for item in lease_words(project, user, find_open_items(project, queue), max_count).new_items
    ]


def load_first_card(project, queue):
    reader = User.objects.get_or_create(username="reader")[0]
    items = find_open_items(project, queue)
    return build_cards(project, reader, list(items), items)[0]


def get_open_hyphenations(project):
    return [post.hyphenation for post in load_first_card(project, "discussion").thread.open_posts]


def test_reviewers_get_different_words_until_a_lease_expires(project, main, linguist, colleague):
    assert assign_keys(project, linguist, 2) == ["dominus", "domina"]
    assert assign_keys(project, colleague) == ["narval"]
    assert (
        leases.count_queue(
            find_open_items(project, "bad"), leases.find_unavailable_keys(project, colleague)
        ).held
        == 2
    )
    project.leases.update(until=timezone.now() - timedelta(seconds=1))
    assert assign_keys(project, colleague, 1) == ["dominus"]
    renewed = lease_words(project, linguist, find_open_items(project, "bad"), 0, ["dominus", "domina"])
    assert renewed.lost_keys == ["dominus"]


def test_closing_a_desk_deletes_its_leases_and_all_expired_ones(project, main, linguist, colleague):
    assign_keys(project, colleague, 2), assign_keys(project, linguist, 1)
    project.leases.filter(key="dominus").update(until=timezone.now() - timedelta(seconds=1))
    leases.release_leases(project, linguist, ["narval", "domina"])
    assert [(stored_lease.key, stored_lease.holder) for stored_lease in project.leases.all()] == [
        ("domina", colleague)
    ]


def test_a_skipped_word_goes_to_others(project, main, linguist, colleague):
    assign_keys(project, linguist)
    leases.skip_word(project, linguist, "dominus")
    assert "dominus" not in assign_keys(project, linguist)
    assert assign_keys(project, colleague) == ["dominus"]


@pytest.mark.slow
@pytest.mark.parametrize("late_user", ["colleague", "maintainer"])
def test_a_stale_save_goes_to_the_discussion(project, main, linguist, late_user, request):
    seen_stamp = get_stamp(main, "dominus")
    decide_word(project, linguist, "do-mi-nus", seen_stamp)
    outcome = decide_word(project, request.getfixturevalue(late_user), "domi-nus", seen_stamp)
    assert (outcome.change, outcome.discussed) == (None, ["dominus"])
    assert store.get_entry(main, "dominus").text == "do-mi-nus"
    first_card = load_first_card(project, "discussion")
    assert (first_card.origin, first_card.proposals) == (
        "decided by linguist",
        [("domi-nus", f"{late_user}’s decision")],
    )


def test_a_stale_save_that_agrees_changes_nothing(project, main, linguist, colleague):
    seen_stamp = get_stamp(main, "dominus")
    decide_word(project, linguist, "do-mi-nus", seen_stamp)
    outcome = decide_word(project, colleague, "do-mi-nus", seen_stamp)
    assert (outcome.change, outcome.saved, get_queue_keys(project, "discussion")) == (None, ["dominus"], [])


@pytest.mark.slow
def test_only_a_maintainer_resolves_a_question(project, main, linguist, colleague, maintainer):
    for _ in range(2):
        submissions.ask_question(project, linguist, "do-mi-nus", "Is it a compound?", token="once")
    assert (get_queue_keys(project, "discussion"), get_queue_keys(project, "bad")) == (
        ["dominus"],
        ["domina", "narval"],
    )
    assert [post.text for post in load_first_card(project, "discussion").thread.posts] == [
        "Is it a compound?"
    ]
    assert decide_word(project, colleague, "domi-nus").discussed == ["dominus"]
    assert assign_keys(project, colleague, queue="discussion") == []
    assert decide_word(project, maintainer, "do-mi-nus", token="settled").saved == ["dominus"]
    assert get_queue_keys(project, "discussion") == []
    with pytest.raises(InputError, match="resolved"):
        undo_submission(project, linguist, "once")
    undo_submission(project, maintainer, "settled")
    assert get_open_hyphenations(project) == ["do-mi-nus", "domi-nus"]


def test_a_withdrawn_question_returns_the_word_to_its_queue(project, main, linguist):
    submissions.ask_question(project, linguist, "dom-inus", token="why")
    undo_submission(project, linguist, "why")
    assert (get_queue_keys(project, "discussion"), get_queue_keys(project, "bad")[0]) == ([], "dominus")


@pytest.mark.slow
def test_two_independent_decisions(project, main, linguist, colleague, double_review):
    assert decide_word(project, linguist, "do-mi-nus").waiting == ["dominus"]
    assert decide_word(project, linguist, "do-mi-nus").waiting == ["dominus"]
    decide_word(project, linguist, "domi-na")
    assert store.get_entry(main, "dominus").status == Status.SOURCED
    assert assign_keys(project, linguist) == ["narval"]
    assert assign_keys(project, colleague) == ["dominus", "domina"]
    hidden = load_first_card(project, "bad")
    assert ([post.hyphenation for post in hidden.thread.posts], hidden.evidence.precedents) == ([""], [])

    assert decide_word(project, colleague, "do-mi-nus").saved == ["dominus"]
    assert decide_word(project, colleague, "do-mi-na").discussed == ["domina"]
    assert store.get_entry(main, "domina").text == "dom-ina"
    assert get_open_hyphenations(project) == ["domi-na", "do-mi-na"]
    assert count_agreements(project) == (1, 2)


@pytest.mark.slow
def test_undoing_the_second_decision_leaves_the_first_waiting(
    project, main, linguist, colleague, double_review
):
    decide_word(project, linguist, "do-mi-nus")
    decide_word(project, colleague, "do-mi-nus", token="second")
    undo_submission(project, colleague, "second")
    assert count_agreements(project) == (0, 0)
    assert "dominus" not in assign_keys(project, linguist)
    assert decide_word(project, colleague, "do-mi-nus").saved == ["dominus"]


@pytest.mark.slow
def test_a_refill_keeps_votes_comments_and_sent_words(project, main, linguist, colleague, double_review):
    decide_word(project, linguist, "do-mi-nus")
    submissions.add_comment(project, linguist, "dom-ina", "Hm.")
    submissions.ask_question(project, linguist, "nar-val")
    submissions.send_for_review(project, linguist, ["Roma"])
    assign_keys(project, colleague)
    fill_queues(project, bad="dom-ina>do-mi-na nar-val>na-rval")
    assert sorted(get_queue_keys(project, "bad")) == ["domina", "dominus"]
    assert (
        get_queue_keys(project, "missed"),
        get_queue_keys(project, "discussion"),
        get_queue_keys(project, "sent"),
    ) == (
        [],
        ["narval"],
        ["roma"],
    )
    assert assign_keys(project, linguist) == []
    assert list(project.comments.values_list("key", flat=True)) == ["domina", "narval"]
    assert decide_word(project, colleague, "do-mi-nus").saved == ["dominus"]


@pytest.mark.slow
def test_a_first_decision_outside_the_queues_is_sent_for_its_second(
    project, main, linguist, colleague, double_review
):
    decide_word(project, linguist, "Roma")
    decide_word(project, linguist, "ur-bs", add=True, token="new")
    assert (assign_keys(project, linguist, queue="sent"), assign_keys(project, colleague, queue="sent")) == (
        [],
        ["roma", "urbs"],
    )
    assert load_first_card(project, "sent").proposals == []
    undo_submission(project, linguist, "new")
    assert decide_word(project, colleague, "Roma").saved == ["roma"]
    assert get_queue_keys(project, "sent") == []


@pytest.mark.slow
@pytest.mark.parametrize("changer", ["linguist", "colleague"])
@pytest.mark.parametrize("scenario", ["kept later", "kept on an old card", "double review"])
def test_neither_of_two_who_agreed_changes_the_word_alone(
    project, main, linguist, colleague, scenario, changer, request
):
    project.double_review = scenario == "double review"
    old_card = get_stamp(main, "dominus")
    decide_word(project, linguist, "do-mi-nus")
    assert decide_word(project, colleague, "do-mi-nus", old_card if "old" in scenario else "").saved == [
        "dominus"
    ]
    assert decide_word(project, request.getfixturevalue(changer), "domi-nus").discussed == ["dominus"]
    assert store.get_entry(main, "dominus").text == "do-mi-nus"
    assert load_first_card(project, "discussion").origin == "decided by colleague and linguist"


@pytest.mark.slow
def test_a_decision_that_nobody_else_confirmed_can_be_changed(project, main, linguist, colleague):
    decide_word(project, linguist, "ab-er-ro")
    decide_word(project, colleague, "ab-er-ro", token="slip")
    undo_submission(project, colleague, "slip")
    assert decide_word(project, linguist, "aber-ro").saved == ["aberro"]
    # The first decision did not cover the edges.
    for text in "a-ber-ro", "aber-ro":
        decision = Decision("aberro", Verdict.BREAKS, (text,), edges=True)
        assert save_decisions(project, colleague, [decision]).saved == ["aberro"]
    assert decide_word(project, colleague, "ab-erro").discussed == ["aberro"]


def test_keeping_an_old_card_is_no_agreement_with_an_exclusion(project, main, linguist, colleague):
    keep = Decision("dominus", Verdict.KEEP, ("dom-inus",), get_stamp(main, "dominus"))
    save_decisions(project, linguist, [Decision("dominus", Verdict.NOT_A_WORD)])
    assert save_decisions(project, colleague, [keep]).discussed == ["dominus"]
    assert load_first_card(project, "discussion").proposals == [("dom-inus", "colleague’s decision")]


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["desk", "withdrawing", "activity"])
def test_an_undone_disagreement_does_not_become_agreement(
    project, main, linguist, colleague, double_review, scenario
):
    decide_word(project, linguist, "do-mi-nus")
    decide_word(project, linguist, "Ro-ma")
    decisions = [Decision("dominus", Verdict.BREAKS, ("domi-nus",)), Decision("roma", Verdict.KEEP)]
    outcome = save_decisions(project, colleague, decisions, token="second")
    if scenario == "desk":
        undo_submission(project, colleague, "second")
    elif scenario == "withdrawing":
        withdraw_vote(project, colleague, project.votes.get(agrees=False).pk)
    else:
        undo(outcome.change, colleague)
    assert (get_queue_keys(project, "discussion"), get_open_hyphenations(project)) == (
        ["dominus"],
        ["do-mi-nus"],
    )
    assert decide_word(project, colleague, "do-mi-nus").discussed == ["dominus"]
    assert count_agreements(project) == ((1, 2) if scenario == "withdrawing" else (0, 1))


@pytest.mark.slow
@pytest.mark.parametrize("answered", [False, True])
def test_a_discussion_ends_with_its_objection_unless_someone_has_answered(
    project, main, linguist, colleague, answered
):
    decide_word(project, linguist, "do-mi-nus")
    decide_word(project, colleague, "domi-nus", token="objection")
    submissions.add_comment(project, colleague, "dominus", "See the grammar.")
    if answered:
        submissions.add_comment(project, linguist, "dominus", "I am not sure either.")
    undo_submission(project, colleague, "objection")
    assert get_queue_keys(project, "discussion") == ["dominus"] * answered


def test_nobodys_lease_or_skip_keeps_a_discussion_from_the_maintainer(
    project, main, linguist, colleague, maintainer
):
    leases.skip_word(project, maintainer, "domina")
    assert assign_keys(project, colleague) == ["dominus", "domina", "narval"]
    submissions.ask_question(project, linguist, "dom-inus")
    decide_word(project, linguist, "do-mi-na")
    decide_word(project, make_member(project, name="third"), "domi-na")
    assert assign_keys(project, colleague, queue="discussion") == []
    assert assign_keys(project, maintainer, queue="discussion") == ["dominus", "domina"]


def test_a_release_that_arrives_late_leaves_the_next_pages_leases(project, main, linguist, colleague):
    leased_keys = assign_keys(project, linguist)
    closed_at = timezone.now()
    assign_keys(project, linguist, 1)
    leases.release_leases(project, linguist, leased_keys, closed_at)
    assert assign_keys(project, colleague) == ["domina", "narval"]
