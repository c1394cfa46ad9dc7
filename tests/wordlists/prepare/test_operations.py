import pytest

from hyphsite.errors import InputError
from patterns.training.training_set import load_merged_words, load_training_words
from tests.external_resources import require_shared_file
from tests.factories import add_words, load_texts, make_list, review_words
from tests.synthetic_words import generate_words
from tests.wordlists.prepare.helpers import build_frequency_file, run_preparation
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.spelling import strip_breaks
from wordlists.exporting.exports import ListExport
from wordlists.history.undo import undo
from wordlists.models import Upload
from wordlists.prepare.context import PreparationReport
from wordlists.prepare.runner import apply_preparation, create_preparation
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions


@pytest.fixture
def corpus(project, linguist):
    word_list = make_list(
        project, build_frequency_file(kolo=900, auto=5, kollo=4, pero=1, blbost=1, mapa=2), file="counts.txt"
    )
    add_words(word_list, "mapa voda", "dictionary.wls")
    review_words(project, linguist, "pe-ro")
    save_decisions(project, linguist, [Decision("blbost", Verdict.NOT_A_WORD)])
    return word_list


def load_keys(word_list):
    return " ".join(entry.key for entry in store.iter_entries(word_list))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answers", "remaining_keys"),
    [
        ({}, "auto blbost kolo pero voda"),
        ({"or_attested": True}, "auto blbost kolo mapa pero voda"),
        ({"uncounted_too": True}, "auto blbost kolo pero"),
        ({"reviewed_too": True}, "auto blbost kolo voda"),
    ],
)
def test_frequent(corpus, answers, remaining_keys):
    run_preparation(corpus, "frequent", least=5, **answers)
    assert load_keys(corpus) == remaining_keys


def test_the_report_has_counts_and_the_most_frequent_examples_and_undo_restores(corpus):
    before = list(store.iter_entries(corpus))
    report = run_preparation(corpus, "frequent", least=5)
    assert report.counts == {"removed": 2, "kept": 2, "uncounted": 1, "decided": 2}
    assert [example.entry.key for example in report.outcomes["removed"].examples] == ["kollo", "mapa"]
    change = corpus.changes.latest("pk")
    assert change.note.startswith("Keep frequent words: 2 removed")
    undo(change, None)
    assert list(store.iter_entries(corpus)) == before


def test_attested_counts_files_not_imports(corpus):
    add_words(corpus, "mapa voda", "again.wls", left=3)
    run_preparation(corpus, "attested", least=2)
    assert load_keys(corpus) == "blbost mapa pero"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operation", "remaining_keys"),
    [
        ("known", "auto blbost kolo mapa pero"),
        ("intersect", "blbost kolo pero"),
        ("subtract", "blbost kollo pero voda"),
    ],
)
def test_by_other_lists(corpus, project, operation, remaining_keys):
    first_list = make_list(project, "Kolo auto zima", "one", "lexicon", "one.wls")
    second_list = make_list(project, "ko-lo ma-pa", "two")
    run_preparation(corpus, operation, lists=[first_list.pk, second_list.pk])
    assert load_keys(corpus) == remaining_keys


@pytest.mark.slow
def test_intersecting_lists_of_many_pages(project):
    lines = require_shared_file("data/la-liturgical.wlh").read_bytes().split()
    first, second = (make_list(project, b"\n".join(lines[::step]), f"list{step}") for step in (2, 3))
    expected = set(load_keys(first).split()) & set(load_keys(second).split())
    run_preparation(first, "intersect", lists=[second.pk])
    assert load_keys(first).split() == sorted(expected)


TABLE = "form\tlemma\nkola\tkolo\nkolem\tkolo\nženy\tžena\nženou\tžena\nženou\thnát\nPrahy\tPraha\npsi\tpes\n"


@pytest.mark.parametrize(
    ("add", "result"),
    [
        ("base", "hnát ko-la kolo Pra-ha žena že-nou"),
        ("all", "hnát ko-la kolem kolo Pra-ha Prahy žena že-nou ženy"),
    ],
)
def test_forms(project, add, result):
    word_list = make_list(project, "ko-la že-nou Pra-ha")
    run_preparation(word_list, "forms", TABLE, add=add, licence="CC0")
    assert sorted(load_texts(word_list)) == sorted(result.split())
    added = store.get_entry(word_list, "kolo")
    assert (added.status, project.sources.get(pk=added.source).name) == (Status.BARE, "table.tsv")
    assert "CC0" in ListExport(word_list).credits


def test_an_added_form_takes_the_decision_of_another_list(project, linguist):
    make_list(project, "kol-o", "other")
    review_words(project, linguist, "ko-lo")
    word_list = make_list(project, "ko-la")
    run_preparation(word_list, "forms", TABLE)
    assert load_texts(word_list) == ["ko-la", "ko-lo"]


def test_a_table_saved_another_way_gives_the_same_forms(project):
    word_list = make_list(project, "že-ny")
    table = "\ufeffMorphology\r\n\r\nLemma;Form\r\nz\u030cena ; z\u030ceny\r\nžena;ženou\r\n;\r\npes;psi\r\n"
    run_preparation(word_list, "forms", table, add="all")
    assert load_keys(word_list) == "žena ženou ženy"


def test_a_bad_table_leaves_no_source(project):
    word_list = make_list(project, "ko-la")
    with pytest.raises(InputError, match="column of forms"):
        run_preparation(word_list, "forms", "kola\nkolo\n")
    assert project.sources.count() == 1


def test_weights(project):
    word_list = make_list(
        project, build_frequency_file(aa=1, ab=9, ac=10, ad=999, ae=1000, af=10**12, ag=50), file="counts.txt"
    )
    add_words(word_list, "3ba-ba 0ag")
    run_preparation(word_list, "weights")
    assert [entry.weight for entry in store.iter_entries(word_list)] == [1, 1, 2, 3, 4, 9, 0, 3]
    assert run_preparation(word_list, "weights").changes == 0


@pytest.fixture
def conflicting_list(project, linguist):
    word_list = make_list(project, "do-mi-nus lo-komo-ti-va se-stra pa-pri-ka a-vo-ká-do", file="first.wlh")
    review_words(project, linguist, "se-stra")
    add_words(word_list, "dom-inus lo-ko-mo-ti-va ses-tra pa-prika pap-rika avo-kádo", "second.wlh")
    add_words(word_list, "do-mi-nus", "third.wlh")
    return word_list


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "source", "resolved_texts"),
    [
        ("fullest", None, "a-vo-ká-do lo-ko-mo-ti-va"),
        ("shared", None, "a-vo-kádo dominus lo-komo-ti-va paprika"),
        ("source", "first.wlh", "a-vo-ká-do do-mi-nus lo-komo-ti-va pa-pri-ka"),
        ("source", "second.wlh", "a-vo-kádo dom-inus lo-ko-mo-ti-va"),
        ("source", "third.wlh", "do-mi-nus"),
    ],
)
def test_resolving_conflicts(conflicting_list, project, strategy, source, resolved_texts):
    before = {entry.key: entry for entry in store.iter_entries(conflicting_list)}
    run_preparation(
        conflicting_list, "settle", how=strategy, source=source and project.sources.get(name=source).pk
    )
    assert [
        entry.text for entry in store.iter_entries(conflicting_list) if not entry.conflicting_hyphenations
    ] == resolved_texts.split()
    for entry in store.iter_entries(conflicting_list):
        assert (entry.sources, entry.status) == (before[entry.key].sources, before[entry.key].status)


@pytest.mark.slow
def test_the_validation_split_equals_the_holdout_of_rounds(project, linguist):
    word_list = make_list(
        project, b"\n".join(require_shared_file("data/la-liturgical.wlh").read_bytes().split()[::20])
    )
    words = load_merged_words([word_list], store.get_latest_revision(project))
    decided, *holdout_texts = words.select(words.holdout_mask).texts
    review_words(project, linguist, decided)
    run_preparation(word_list, "validation", name="held", percent=10)
    validation_list = project.lists.get(slug="held", use="validation")
    assert [text.lower() for text in load_texts(validation_list)] == holdout_texts
    assert len(load_training_words(project.lists, store.get_latest_revision(project))) == len(words) - len(
        holdout_texts
    )
    assert "words.wlh" in ListExport(validation_list).credits

    undo(project.changes.latest("pk"), None)
    assert (validation_list.counts["total"], word_list.counts["total"]) == (0, len(words))
    run_preparation(word_list, "validation", name="held", percent=50)
    assert 0.45 < validation_list.counts["total"] / len(words) < 0.55


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operation", "answers", "message"),
    [
        ("polish", {}, "no operation"),
        ("frequent", {"lest": 3}, "does not ask for “lest”"),
        ("frequent", {"least": "many"}, "whole number"),
        ("settle", {"how": "source"}, "Choose the source"),
        ("validation", {"name": "main"}, "already one called"),
        ("merge", {"name": "both"}, "at least two lists"),
        ("forms", {}, "needs its file"),
    ],
)
def test_invalid_parameters(corpus, operation, answers, message):
    with pytest.raises(InputError, match=message):
        create_preparation(corpus, operation, answers)


def test_nothing_is_applied_twice(corpus):
    preparation = create_preparation(corpus, "frequent", {})
    apply_preparation(preparation)
    undo(preparation.change, None)
    with pytest.raises(InputError, match="applied already"):
        apply_preparation(preparation)
    assert "kollo" in load_keys(corpus)


def inject_decision(monkeypatch, outcome, project, linguist, *texts):
    record = PreparationReport.record_outcome

    def decide_concurrently(report, name, *args):
        if name == outcome:
            monkeypatch.undo()
            review_words(project, linguist, *texts)
        record(report, name, *args)

    monkeypatch.setattr(PreparationReport, "record_outcome", decide_concurrently)


def test_a_decision_made_during_a_validation_split_reaches_the_new_list(project, linguist, monkeypatch):
    words = generate_words(100)
    word_list = make_list(project, " ".join(words))
    decided = [strip_breaks(word) for word in words]
    inject_decision(monkeypatch, "moved", project, linguist, *decided)
    preparation = create_preparation(word_list, "validation", {"percent": 20})
    apply_preparation(preparation)
    validation_texts = load_texts(preparation.new_list)
    assert 5 < len(validation_texts) < 40
    assert set(validation_texts) <= set(decided)


def test_a_form_that_is_being_added_takes_a_decision_made_meanwhile(project, linguist, monkeypatch):
    word_list = make_list(project, "ko-la")
    make_list(project, "ko-lo", "other")
    inject_decision(monkeypatch, "added", project, linguist, "kol-o")
    apply_preparation(
        create_preparation(
            word_list, "forms", {}, Upload.create_from_bytes(project, "table.tsv", TABLE.encode())
        )
    )
    assert load_texts(word_list) == ["ko-la", "kol-o"]
