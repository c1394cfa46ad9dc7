from itertools import product

import pytest

from hyphsite.errors import InputError
from tests.factories import add_words, load_texts, make_list
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys, get_stamp
from wordlists import store
from wordlists.core.entries import Status
from wordlists.review.decisions import writer
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.lifecycle import BUSY_BATCH_SIZE
from wordlists.review.withdrawal import undo_submission

BULK_WORDS = [f"ba-{''.join(letters)}" for letters in product("bcd", "aeiou", "lmnrstv")]


def test_new_breaks_reach_every_training_list_in_its_own_spelling(project, main, linguist):
    other = make_list(project, "DOMINUS", name="other", file="other.wls")
    lexicon = make_list(project, "dominus", name="lexicon", use="lexicon", file="lexicon.wls")
    outcome = decide_word(project, linguist, "do-mi-nus")
    assert (outcome.saved, outcome.change.size, outcome.change.author) == (["dominus"], 2, linguist)
    assert load_texts(other) == ["DO-MI-NUS"]
    assert load_texts(lexicon) == ["dominus"]
    entry = store.get_entry(main, "dominus")
    assert (entry.text, entry.status, entry.reviewer) == ("do-mi-nus", Status.REVIEWED, linguist.pk)


@pytest.mark.slow
def test_a_validation_list_changes_only_when_it_is_the_one_edited(project, main, linguist):
    gold = make_list(project, "dom-inus", name="gold", use="validation")
    decide_word(project, linguist, "do-mi-nus")
    assert load_texts(gold) == ["dom-inus"]
    decide_word(project, linguist, "domi-nus", word_list=gold)
    assert load_texts(gold) == ["domi-nus"] == [store.get_entry(main, "dominus").text]


def test_the_four_verdicts_in_one_change_set(project, main, linguist):
    outcome = save_decisions(
        project,
        linguist,
        [
            Decision("Roma", Verdict.KEEP),
            Decision("domina", Verdict.BREAKS, ("do-mi-na",)),
            Decision("aberro", Verdict.AMBIGUOUS, ("ab-er-ro", "aber-ro")),
            Decision("narval", Verdict.NOT_A_WORD),
        ],
    )
    assert outcome.change.size == 4
    entries = store.lookup(main, outcome.saved)
    assert (entries["roma"].text, entries["roma"].status) == ("Ro-ma", Status.REVIEWED)
    assert (entries["aberro"].text, set(entries["aberro"].variants)) == ("aber-ro", {"ab-er-ro", "aber-ro"})
    assert entries["narval"].status == Status.EXCLUDED
    assert (get_queue_keys(project, "bad"), get_queue_keys(project, "missed")) == (["dominus"], [])


def test_margins_narrow_to_the_projects_minimums_and_to_one_for_edges(project, linguist):
    word_list = make_list(project, "ome-leta ana-nas", left=3, right=3)
    save_decisions(project, linguist, [Decision("ananas", Verdict.KEEP)])
    save_decisions(project, linguist, [Decision("omeleta", Verdict.BREAKS, ("o-me-le-ta",), edges=True)])
    assert [(entry.left_margin, entry.right_margin) for entry in store.iter_entries(word_list)] == [
        (2, 2),
        (1, 1),
    ]


@pytest.mark.slow
def test_choosing_a_conflicting_hyphenation_resolves_the_conflict_and_credits_its_source(
    project, main, linguist
):
    add_words(main, "do-mi-nus", file="second.wlh")
    decide_word(project, linguist, "do-mi-nus")
    entry = store.get_entry(main, "dominus")
    assert entry.conflicting_hyphenations == ()
    assert project.sources.get(pk=entry.source).name == "second.wlh"
    assert len(entry.sources) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("invalid_decision", "message"),
    [
        (Decision("domina", Verdict.BREAKS, ("do-mi-no",)), "does not spell"),
        (Decision("domina", Verdict.BREAKS, ("-domina",)), "hyphen"),
        (Decision("domina", Verdict.BREAKS), "one hyphenation"),
        (Decision("domina", Verdict.AMBIGUOUS, ("do-mina", "DO-MINA")), "two different hyphenations"),
        (Decision("nemo", Verdict.KEEP), "No list"),
        (Decision("ROMA", Verdict.NOT_A_WORD), "two different ways"),
    ],
)
def test_one_invalid_decision_rejects_the_batch(project, main, linguist, invalid_decision, message):
    before = store.get_latest_revision(project)
    with pytest.raises(InputError, match=message):
        save_decisions(project, linguist, [Decision("roma", Verdict.KEEP), invalid_decision])
    assert store.get_latest_revision(project) == before


def test_a_repeated_token_is_idempotent_even_after_a_later_decision(project, main, linguist):
    first = decide_word(project, linguist, "do-mi-nus", token="one")
    decide_word(project, linguist, "domi-nus")
    assert decide_word(project, linguist, "do-mi-nus", token="one") == first
    assert store.get_entry(main, "dominus").text == "domi-nus"


@pytest.mark.slow
def test_a_save_is_stale_after_an_import_but_not_after_a_prediction(project, main, linguist):
    predicted_list = make_list(project, "pat-er", name="machine", predicted=True)
    stamps = get_stamp(main, "dominus"), get_stamp(predicted_list, "pater")
    add_words(main, "domi-nus", file="second.wlh")
    add_words(predicted_list, "pater", file="again.wlh", predicted=True)
    assert decide_word(project, linguist, "do-mi-nus", stamps[0]).stale == ["dominus"]
    assert store.get_entry(main, "dominus").conflicting_hyphenations
    assert decide_word(project, linguist, "pa-ter", stamps[1]).saved == ["pater"]


@pytest.mark.slow
def test_many_words_are_one_change_set_that_can_be_undone(project, linguist):
    word_list = make_list(project, " ".join(BULK_WORDS))
    fill_queues(project, missed=" ".join(f"{text}>{text.replace('-', '')}" for text in BULK_WORDS))
    decisions = [Decision(text.replace("-", ""), Verdict.KEEP) for text in BULK_WORDS]
    assert len(decisions) > BUSY_BATCH_SIZE
    assert save_decisions(project, linguist, decisions, token="all").change.size == len(BULK_WORDS)
    assert (word_list.counts["reviewed"], get_queue_keys(project, "missed")) == (len(BULK_WORDS), [])
    undo_submission(project, linguist, "all")
    assert (word_list.counts["reviewed"], len(get_queue_keys(project, "missed"))) == (0, len(BULK_WORDS))


def test_a_colleagues_save_during_a_large_decision_wins(project, linguist, colleague, monkeypatch):
    word_list = make_list(project, " ".join(BULK_WORDS))
    original_build_edits = writer._build_edits

    def decide_then_compute_edits(*arguments):
        monkeypatch.setattr(writer, "_build_edits", original_build_edits)
        decide_word(project, colleague, "bab-al")
        return original_build_edits(*arguments)

    monkeypatch.setattr(writer, "_build_edits", decide_then_compute_edits)
    outcome = save_decisions(
        project, linguist, [Decision(text.replace("-", ""), Verdict.KEEP) for text in BULK_WORDS]
    )
    assert (outcome.stale, len(outcome.saved)) == (["babal"], len(BULK_WORDS) - 1)
    assert store.get_entry(word_list, "babal").text == "bab-al"


def test_a_word_of_another_list_can_be_added_to_the_one_edited(project, main, linguist):
    other = make_list(project, "ur-bs", name="other")
    decide_word(project, linguist, "do-mi-nus", word_list=other, add=True)
    assert load_texts(other) == ["do-mi-nus", "ur-bs"]
    assert store.get_entry(main, "dominus").text == "do-mi-nus"


def test_a_bare_word_cannot_be_kept_as_it_is_shown(project, linguist):
    make_list(project, "pater", file="bare.wls")
    with pytest.raises(InputError, match="no breaks to keep"):
        save_decisions(project, linguist, [Decision("pater", Verdict.KEEP, ("pater",))])


@pytest.mark.parametrize("texts", [["cae-sar"], BULK_WORDS], ids=["few", "many"])
def test_the_first_new_word_creates_a_training_list_unless_a_decision_is_invalid(project, linguist, texts):
    make_list(project, name="decided words", use="lexicon")
    decisions = [Decision(text.replace("-", ""), Verdict.BREAKS, (text,)) for text in texts]
    with pytest.raises(InputError, match="does not spell"):
        save_decisions(
            project, linguist, [*decisions, Decision("urbs", Verdict.BREAKS, ("ur-bx",))], add=True
        )
    assert project.word_lists.count() == 1
    save_decisions(project, linguist, decisions, add=True)
    word_list = project.lists.get(use="training")
    assert (word_list.name, sorted(load_texts(word_list))) == ("decided words 2", sorted(texts))
