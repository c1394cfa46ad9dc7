import pytest

from patterns.training.training_set import load_training_words
from tests.factories import add_words, load_texts, make_list, review_words
from tests.wordlists.prepare.helpers import run_preparation
from wordlists import store
from wordlists.core.entries import Status
from wordlists.exporting.exports import ListExport
from wordlists.history.undo import undo
from wordlists.prepare import list_merge
from wordlists.prepare.runner import apply_preparation, create_preparation


@pytest.fixture
def czech(project, linguist):
    czech = make_list(
        project, "ko-lo se-stra 2ma-pa 1do-bro mě-sto ok-no", "cs", file="cs.wlh", licence="MIT"
    )
    add_words(czech, "vo-da zi-ma", "cs-machine.wlh", predicted=True)
    slovak = make_list(project, "ko-lo ses-tra dob-ro 5ko-6ni-ec", "sk", file="sk.wlh", licence="CC0")
    add_words(slovak, "koni-ec", "sk-other.wlh")
    add_words(slovak, "map-a vod-a zim-a ok-no", "sk-machine.wlh", predicted=True, left=1, right=1)
    review_words(project, linguist, "měs-to")
    make_list(project, "dob-ro mě-sto no-vý", "fixes", "lexicon", "fixes.wlh")
    return czech


def merge_lists(czech, **answers):
    fixes = czech.project.lists.get(slug="fixes")
    answers = {"weight_cs": 3, "weight_sk": 2, "corrections": fixes.pk, "name": "both", **answers}
    return run_preparation(czech, "merge", **answers), czech.project.lists.get(slug="both")


def get_list_uses(project):
    return " ".join(project.lists.values_list("use", flat=True))


@pytest.mark.slow
def test_hyphenations_weights_and_conflicts(czech):
    report, merged_list = merge_lists(czech)
    assert {
        entry.text: (
            entry.weight,
            entry.status.name,
            [conflict.text for conflict in entry.conflicting_hyphenations],
        )
        for entry in store.iter_entries(merged_list)
    } == {
        "dob-ro": (3, "SOURCED", []),
        "ko-lo": (3, "SOURCED", []),
        "ko-ni-ec": (9, "SOURCED", ["koni-ec"]),
        "ma-pa": (6, "SOURCED", []),
        "měs-to": (3, "REVIEWED", []),
        "no-vý": (1, "SOURCED", []),
        "ok-no": (3, "SOURCED", []),
        "se-stra": (3, "SOURCED", ["ses-tra"]),
        "vo-da": (3, "PREDICTED", ["vod-a"]),
        "zi-ma": (3, "PREDICTED", ["zim-a"]),
    }
    assert report.counts == {"single": 1, "shared": 4, "corrected": 1, "conflicts": 4}
    assert store.get_entry(merged_list, "koniec").gap_weights == ((2, 9),)


@pytest.mark.slow
def test_provenance_credits_and_pins_survive(czech, project, linguist):
    _report, merged_list = merge_lists(czech)
    names = dict(project.sources.values_list("pk", "name"))
    entry = store.get_entry(merged_list, "dobro")
    assert (names[entry.source], sorted(names[pk] for pk in entry.other_sources)) == (
        "fixes.wlh",
        ["cs.wlh", "sk.wlh"],
    )
    assert store.get_entry(merged_list, "město").reviewer == linguist.pk
    assert all(name in ListExport(merged_list).credits for name in names.values())
    assert merged_list.pinned


@pytest.mark.slow
def test_only_the_merged_list_trains_until_the_merge_is_undone(czech, project):
    _report, merged_list = merge_lists(czech)
    assert "dob-ro" in load_training_words(project.lists, store.get_latest_revision(project)).lines
    undone = undo(project.changes.latest("pk"), None).change
    assert (get_list_uses(project), load_texts(merged_list)) == ("training training lexicon training", [])
    assert "cs.wlh" not in ListExport(merged_list).credits
    undo(undone, None)
    assert (get_list_uses(project), len(load_texts(merged_list))) == ("lexicon lexicon lexicon training", 10)


@pytest.mark.slow
def test_decisions_are_kept_when_a_merge_is_undone(czech, project, linguist):
    merge_lists(czech)
    merge_change = project.changes.latest("pk")
    review_words(project, linguist, "o-kno")
    undo(merge_change, None)
    assert (store.get_entry(czech, "okno").text, store.get_entry(czech, "okno").reviewer) == (
        "o-kno",
        linguist.pk,
    )


@pytest.mark.slow
def test_a_decision_from_before_the_merge_can_still_be_undone(czech, project, linguist):
    review_words(project, linguist, "o-kno")
    decision = project.changes.latest("pk")
    _report, merged_list = merge_lists(czech)
    undo(decision, None)
    assert (store.get_entry(merged_list, "okno").text, store.get_entry(merged_list, "okno").status) == (
        "ok-no",
        Status.SOURCED,
    )


@pytest.mark.slow
def test_source_lists_can_remain_training_lists(czech, project):
    merge_lists(czech, retire=False)
    assert get_list_uses(project) == "training training lexicon training"


@pytest.mark.slow
@pytest.mark.parametrize("retire", [True, False])
def test_a_decision_made_during_the_merge_reaches_the_new_list(czech, project, linguist, monkeypatch, retire):
    def decide_concurrently(*args):
        monkeypatch.undo()
        assert not project.lists.filter(slug="both").exists()
        review_words(project, linguist, "ses-tra")
        return list_merge._scale_weights(*args)

    monkeypatch.setattr(list_merge, "_scale_weights", decide_concurrently)
    apply_preparation(create_preparation(czech, "merge", {"weight_sk": 1, "name": "both", "retire": retire}))
    entry = store.get_entry(project.lists.get(slug="both"), "sestra")
    assert (entry.text, entry.status, entry.conflicting_hyphenations) == ("ses-tra", Status.REVIEWED, ())
