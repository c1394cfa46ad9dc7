import pytest
from django.template.loader import render_to_string

from tests.factories import add_words, make_list
from tests.wordlists.review.helpers import decide_word, fill_queues, lease_words
from wordlists import store
from wordlists.core.text.spelling import parse_breaks, strip_breaks
from wordlists.review import leases
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.desk import groups
from wordlists.review.desk.cards import build_cards
from wordlists.review.desk.evidence import Evidence
from wordlists.review.items.queries import find_open_items
from wordlists.review.items.samples import sample_lists, save_sample
from wordlists.review.items.stream import Candidate, replace_stream
from wordlists.review.withdrawal import undo_submission
from wordlists.store.words import find_or_build_words


def collect_evidence(project, text, gap):
    [word] = find_or_build_words(project, {strip_breaks(text): text}).values()
    return Evidence(project).collect_for_word(word, [gap])


def render_card(project, user, queue):
    items = find_open_items(project, queue)
    [card] = build_cards(project, user, list(items), items)
    return render_to_string("review/card.html", {"project": project, "card": card})


def test_decisions_are_counted_apart_from_the_sources_until_they_are_undone(project, main, linguist):
    sample = "dom-inus dom-ina dom-inor no-mi-na ho-mi-nis ab-do-mi-nis do-mi-no mi-ra ami-ca"
    save_sample(project, sample.split(), 9)
    [usage] = collect_evidence(project, "dominus", 3).sourced_usages
    assert (usage.before, usage.after, usage.broken_count, usage.joined_count) == ("…om", "in…", 2, 4)
    assert usage.joined_examples[:2] == [("do-mi-no", 3), ("ab-do-mi-nis", 5)]
    decide_word(project, linguist, "do-mi-na", token="first")
    decide_word(project, linguist, "co-mi-tes", add=True)
    evidence = collect_evidence(project, "dominus", 3)
    assert evidence.sourced_usages[0].broken_examples == [("dom-inor", 3)]
    assert evidence.reviewed_usages[0].joined_examples == [("do-mi-na", 3), ("co-mi-tes", 3)]
    assert collect_evidence(project, "narval", 3)[:3] == ([], [], [])
    undo_submission(project, linguist, "first")
    evidence = collect_evidence(project, "dominus", 3)
    assert (evidence.sourced_usages, evidence.reviewed_usages[0].joined_count) == ([usage], 1)


def test_a_decision_on_a_related_word_is_shown_with_its_author(project, main, linguist):
    decide_word(project, linguist, "do-mi-na")
    precedents = collect_evidence(project, "dominus", 6).precedents
    assert [precedent[:3] for precedent in precedents] == [("domina", "do-mi-na", "linguist")]


def test_predictions_are_no_evidence(project):
    make_list(project, "dom-ina dom-inor", predicted=True)
    make_list(project, "ho-mi-nis", name="sourced")
    sample_lists(project, store.get_latest_revision(project))
    [usage] = collect_evidence(project, "dominus", 3).sourced_usages
    assert (usage.broken_count, usage.joined_count) == (0, 1)


def test_a_loanword_is_evidence_only_for_another_loanword(project, main, linguist):
    save_sample(project, ["dom-ina"], 1)
    save_decisions(project, linguist, [Decision("domina", Verdict.KEEP, loanword=True)])
    assert collect_evidence(project, "dominus", 3)[:3] == ([], [], [])
    save_decisions(project, linguist, [Decision("dominus", Verdict.KEEP, loanword=True)])
    assert collect_evidence(project, "dominus", 3).reviewed_usages[0].broken_examples == [("dom-ina", 3)]


def test_usage_never_shows_a_vowel_sign_without_its_letter(project, main):
    save_sample(project, ["कि-ता-बें", "पि-ता"], 2)
    [usage] = collect_evidence(project, "पिताजी", 2).sourced_usages
    assert (usage.before, usage.after, usage.broken_count) == ("पि", "ता…", 1)


@pytest.mark.parametrize("text", ["dom-inus", "dominus"])
def test_an_unsure_card_asks_about_its_gap_and_proposes_nothing(project, linguist, text):
    make_list(project, text, file="words.wlh" if "-" in text else "bare.wls")
    replace_stream(project, [Candidate("dominus", "unsure", parse_breaks(text), 1, 0.5, 2)])
    html = render_card(project, linguist, "next")
    assert "between <bdi>do</bdi> and <bdi>minus</bdi>?" in html
    assert "Take the proposal" not in html and "Confirm the prediction" not in html


def test_the_prediction_that_is_shown_is_not_also_a_proposal(project, linguist):
    make_list(project, "dominus", file="bare.wls")
    replace_stream(project, [Candidate("dominus", "unsure", (2, 4), 1, 0.5, 2)])
    html = render_card(project, linguist, "next")
    assert 'data-start="do-mi-nus"' in html and "Confirm the prediction" in html
    assert "Take the proposal" not in html


def test_a_conflict_card_has_each_hyphenation_with_its_source_before_any_round(project, linguist):
    main = make_list(project, "o-me-le-ta ro-le-ta", left=1)
    add_words(main, "omel-eta", file="second.wlh", citation="A dictionary")
    add_words(main, "ome-leta", file="third.wlh")
    items = find_open_items(project, "conflicts")
    [card] = build_cards(project, linguist, list(items), items)
    assert card.origin == "from words.wlh"
    assert card.proposals == [("o-mel-eta", "from A dictionary"), ("o-me-leta", "from third.wlh")]


def test_no_gap_is_offered_before_a_combining_mark_or_beside_a_hyphen(project, linguist):
    make_list(project, "น้ำ-ตา ab--cd")
    fill_queues(project, unsure="น้ำ-ตา>น้ำตา ab--cd>ab--cd")
    items = find_open_items(project, "unsure")
    segments = [
        [segment.letters for segment in card.segments]
        for card in build_cards(project, linguist, list(items), items)
    ]
    assert segments == [["น้", "ำ", "ต", "า"], ["a", "b-c", "d"]]


def test_a_group_is_leased_and_omits_words_leased_to_a_colleague(project, main, linguist, colleague):
    fill_queues(project, bad="dom-inor>do-mi-nor dom-inus>do-mi-nus dom-ina>do-mi-na nar-val>na-rval")
    items = find_open_items(project, "bad")
    lease_words(project, colleague, items, 1)
    assert [row.key for row in groups.lease_group(project, linguist, items, "domina")] == [
        "domina",
        "dominus",
    ]
    assert [
        item.key for item in items.exclude(key__in=leases.find_unavailable_keys(project, colleague).keys)
    ] == [
        "dominor",
        "narval",
    ]


def test_a_correction_is_offered_for_undecided_words_with_the_same_error(project, linguist):
    make_list(project, "pro-udit pro-udi-la Za-pro-udit prou-dit-el pro-udi-tý pro-učit pro-udi-ti")
    decide_word(project, linguist, "pro-udi-tý")
    matches = groups.find_same_correction(project, linguist, "pro-udit", "prou-dit")
    assert [row.proposal for row in matches.rows] == ["prou-di-ti", "Za-prou-dit"]
    assert matches.complete
