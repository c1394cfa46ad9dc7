import pytest

from hyphsite.errors import InputError
from tests.factories import add_words, load_texts, make_list, review_words
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.policies import suggest_policies
from wordlists.history.undo import undo
from wordlists.models import Queue
from wordlists.review.desk import policies
from wordlists.review.desk.policies import apply_policy, find_policy
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.queries import find_open_items
from wordlists.review.items.refill import refill_queues
from wordlists.review.withdrawal import undo_submission
from wordlists.rules.saved import load_saved_rules, save_rule

LISTED_WORDS = "ra-dio-vý bio-log Pia-no die-ta kio-sek via-dukt stu-dio mi-li-on ko-lo di-val"
DECIDED_WORDS = "ra-di-o-vý", "bi-o-log", "Pi-a-no"
CORRECTION = "Pia-no", "Pi-a-no"


@pytest.fixture
def main(project, linguist):
    main = make_list(project, LISTED_WORDS)
    review_words(project, linguist, *DECIDED_WORDS)
    return main


@pytest.mark.slow
def test_three_decisions_show_the_widest_policy_that_none_contradicts(project, linguist, main):
    offer = find_policy(project, linguist, *CORRECTION)
    assert (str(offer.policy), sorted(offer.decisions)) == ("i-V", ["bi-o-log", "pi-a-no", "ra-di-o-vý"])
    # `stu-di-o` would be outside the minimums.
    assert [row.proposal for row in offer.rows] == ["di-e-ta", "ki-o-sek", "vi-a-dukt"]
    review_words(project, linguist, "via-dukt")
    assert find_policy(project, linguist, *CORRECTION) is None


@pytest.mark.slow
def test_two_decisions_are_not_a_policy_and_three_do_not_resolve_hundreds(project, linguist):
    make_list(project, LISTED_WORDS + "".join(f" {a}{b}io-ta" for a in "bcdfghk" for b in "lmnprstvz"))
    review_words(project, linguist, *DECIDED_WORDS[1:])
    assert find_policy(project, linguist, *CORRECTION) is None
    review_words(project, linguist, DECIDED_WORDS[0])
    assert find_policy(project, linguist, *CORRECTION) is None
    review_words(project, linguist, "di-e-ta")
    assert find_policy(project, linguist, *CORRECTION).count == 65


@pytest.mark.slow
@pytest.mark.parametrize("undo_method", ["desk", "activity"])
def test_a_policy_changes_every_list_in_one_change_set_that_can_be_undone(
    project, linguist, main, undo_method
):
    other = make_list(project, "fia-la kio-sek", name="other")
    refill_queues(project, [Candidate("milion", Queue.MISSED, (2,), 1)], {})
    before = load_texts(main), load_texts(other)
    offer = find_policy(project, linguist, *CORRECTION)
    search, keys = offer.policy.search, [row.key for row in offer.rows if row.key != "dieta"]
    assert [
        apply_policy(project, linguist, CORRECTION, search, keys, ["dieta"], "t") for _attempt in range(2)
    ] == [4, 4]
    assert {"die-ta", "ki-o-sek", "vi-a-dukt", "stu-dio"} <= set(load_texts(main))
    assert load_texts(other) == ["fi-a-la", "ki-o-sek"]
    assert store.get_entry(main, "kiosek").status == Status.SOURCED
    assert [rule["exceptions"] for rule in load_saved_rules(project)] == [["dieta"]]
    assert not find_open_items(project, Queue.MISSED)
    if undo_method == "desk":
        undo_submission(project, linguist, "t")
    else:
        undo(project.changes.get(kind="rule"), linguist)
    assert ((load_texts(main), load_texts(other)), load_saved_rules(project)) == (before, [])
    assert [row.key for row in find_open_items(project, Queue.MISSED)] == ["milion"]


@pytest.mark.slow
def test_keeping_words_against_a_proposal_is_a_policy_too(project, linguist):
    words = ["ra-di-um", "mi-li-on", "sta-di-on", "te-o-ri-ím"]
    make_list(project, " ".join(words))
    proposals = [(2,), (2,), (3,), (2, 3)]
    refill_queues(
        project,
        [
            Candidate(word.replace("-", ""), Queue.MISSED, breaks, 1)
            for word, breaks in zip(words, proposals, strict=True)
        ],
        {},
    )
    review_words(project, linguist, *words[:3])
    offer = find_policy(project, linguist, "sta-dion", "sta-di-on")
    assert ([row.key for row in offer.confirmed_rows], offer.changed_rows) == (["teoriím"], [])
    assert (
        apply_policy(project, linguist, ("sta-dion", "sta-di-on"), offer.policy.search, ["teoriím"], [], "t")
        == 1
    )
    assert not find_open_items(project, Queue.MISSED)
    undo_submission(project, linguist, "t")
    assert find_open_items(project, Queue.MISSED).count() == 1 and not load_saved_rules(project)


@pytest.mark.slow
def test_only_the_policy_that_was_offered_is_applied(project, linguist, main):
    with pytest.raises(InputError, match="no longer show"):
        apply_policy(project, linguist, CORRECTION, "-", [], [], "t")
    project.double_review = True
    assert find_policy(project, linguist, *CORRECTION) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rejected", "chosen"),
    [
        ("ses-tra", "se-stra"),
        ("do-pis", "dopis"),
        ("a'bcd", "a'b-cd"),
        ("ко́т-ре", "ко́-тре"),
        ("ab--cdef", "ab--cd-ef"),
    ],
)
def test_each_candidate_turns_the_rejected_hyphenation_into_the_chosen_one(rejected, chosen):
    candidates = suggest_policies(rejected, chosen, (2, 2), "cs")
    assert len(candidates) > 3
    assert all(policy.apply_to([rejected], "cs") for policy in candidates)
    assert candidates[-1].apply_to([rejected, chosen], "cs") == {0: chosen}


def test_the_policy_table_shows_its_word_counts(client, linguist, main):
    client.force_login(linguist)
    body = dict(zip(("old", "new"), CORRECTION, strict=True), lease=True)
    html = client.post("/p/latin/review/same-correction/", body, "application/json").json()["html"]
    assert "Words that change: 3. Queued words that stay as they are: 0." in html
    assert 'data-proposal="ki-o-sek"' in html


@pytest.mark.slow
def test_the_table_has_every_word_that_a_policy_changes(project, linguist):
    words = "".join(f" {a}{b}io-ta" for a in "bcdfghklmnprst" for b in "lmnprstvz")
    word_list = make_list(project, LISTED_WORDS + words)
    review_words(project, linguist, *DECIDED_WORDS, "di-e-ta", "ki-o-sek")
    offer, before = find_policy(project, linguist, *CORRECTION), set(load_texts(word_list))
    keys = [row.key for row in offer.rows]
    assert apply_policy(project, linguist, CORRECTION, offer.policy.search, keys, [], "t") == len(keys) == 127
    assert set(load_texts(word_list)) - before == {row.proposal for row in offer.rows}


@pytest.mark.slow
def test_a_policy_changes_no_word_that_its_table_lacked(project, linguist, main, monkeypatch):
    monkeypatch.setattr(policies, "MAX_POLICY_ROW_COUNT", 2)
    offer = find_policy(project, linguist, *CORRECTION)
    assert ([row.key for row in offer.rows], offer.complete) == (["dieta", "kiosek"], False)
    add_words(main, "dia-log", file="later.wlh")
    assert apply_policy(project, linguist, CORRECTION, offer.policy.search, ["kiosek"], ["dieta"], "t") == 1
    assert {"die-ta", "ki-o-sek", "via-dukt", "dia-log"} <= set(load_texts(main))
    assert [row.key for row in find_policy(project, linguist, *CORRECTION).rows] == ["dialog", "viadukt"]


@pytest.mark.slow
@pytest.mark.parametrize("keys", [["kiosek", "milion"], ["milion"]], ids=["changes", "only confirms"])
def test_a_linguist_undoes_her_policy_on_the_activity_page(client, project, linguist, colleague, main, keys):
    refill_queues(project, [Candidate("milion", Queue.MISSED, (2,), 1)], {})
    before, search = load_texts(main), find_policy(project, linguist, *CORRECTION).policy.search
    apply_policy(project, linguist, CORRECTION, search, keys, [], "t")
    url = f"/p/latin/activity/{project.changes.get(kind='rule').pk}/"
    client.force_login(colleague)
    assert client.post(url + "undo/").status_code == 403
    client.force_login(linguist)
    assert url + "undo/" in client.get(url).text
    assert "The pattern file" not in client.post(url + "undo/", follow=True).text
    assert (load_texts(main), load_saved_rules(project)) == (before, [])
    assert [item.key for item in find_open_items(project, Queue.MISSED)] == ["milion"]


@pytest.mark.slow
@pytest.mark.usefixtures("main")
def test_undoing_a_policy_removes_the_exceptions_that_it_added_to_a_saved_rule(project, linguist):
    def load_exceptions():
        return load_saved_rules(project)[0]["exceptions"]

    policy = find_policy(project, linguist, *CORRECTION).policy
    save_rule(project, policy.search, policy.middle, ["fiala"])
    apply_policy(project, linguist, CORRECTION, policy.search, ["kiosek"], ["dieta", "viadukt"], "t")
    assert load_exceptions() == ["dieta", "fiala", "viadukt"]
    save_rule(project, policy.search, policy.middle, ["dieta", "fiala", "milion"])
    undo_change = undo(project.changes.get(kind="rule"), linguist).change
    assert load_exceptions() == ["fiala", "milion"]
    undo(undo_change, linguist)
    assert load_exceptions() == ["dieta", "fiala", "milion"]
