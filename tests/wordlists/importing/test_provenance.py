"""Reimporting exports, into their own list or into a new project."""

import csv
import io

import pytest
from django.core.management import CommandError
from msgspec.structs import astuple, replace

from tests.factories import add_words, load_texts, make_list, make_member, make_project, review_words
from tests.synthetic_words import generate_words
from wordlists import store
from wordlists.browse.query import Query
from wordlists.core.entries import Status
from wordlists.exporting.exports import ListExport
from wordlists.formats.options import AmbiguousInputError
from wordlists.history.undo import undo
from wordlists.models import STATUS_LABELS, ChangeSet, ChangeSetKind, Source
from wordlists.projects.credits import collect_credits
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions

WORDS = generate_words(30)
EVERY_STATUS = Query(statuses=tuple(STATUS_LABELS))


def export_bytes(word_list, *args, **options):
    return b"".join(ListExport(word_list, *args, **options).iter_chunks())


def write_predictions(word_list, *words):
    """Store `words` as predictions, as a round does."""
    entries = [
        store.get_entry(word_list, word.replace("-", "")).with_text(word, status=Status.PREDICTED)
        for word in words
    ]
    change = ChangeSet(project=word_list.project, kind=ChangeSetKind.PREDICTION)
    store.write_bulk(change, lambda revision: {word_list: sorted(entries, key=lambda entry: entry.key)})


def get_text_and_status(word_list, key):
    entry = store.get_entry(word_list, key)
    return entry.text, entry.status.name.lower()


@pytest.fixture
def predicted_list(project):
    word_list = make_list(project, " ".join([*WORDS, "sestra"]).replace("-", ""), file="bare.wls")
    write_predictions(word_list, *WORDS, "se-stra")
    return word_list


def test_an_original_is_imported_again_after_an_export_and_an_undo(project):
    original = " ".join([*WORDS, "ses-tra", "sestra"])
    word_list = make_list(project, original)
    before = list(store.iter_entries(word_list))
    export_bytes(word_list)
    undo(project.changes.get(), None)
    assert add_words(word_list, original).counts["added"] == 31
    assert list(store.iter_entries(word_list)) == before


def test_a_second_source_that_agrees_with_an_export_is_recorded(project):
    word_list = make_list(project, " ".join(WORDS))
    export_bytes(word_list)
    report = add_words(word_list, " ".join(WORDS[1:]), "second.wlh", licence="MIT")
    assert (report.returned, [len(entry.sources) for entry in store.iter_entries(word_list)].count(2)) == (
        0,
        29,
    )
    assert "second.wlh" in ListExport(word_list).credits


def test_a_source_that_was_undone_disagrees_again_when_it_returns(project):
    word_list = make_list(project, "ses-tra")
    export_bytes(word_list)
    undo(project.changes.get(), None)
    add_words(word_list, "se-stra", "other.wlh")
    assert add_words(word_list, "ses-tra").counts["conflicts"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("format", ["wlh", "wl", "wortliste", "csv"])
def test_predictions_stay_predictions_however_old_the_export(predicted_list, format):
    oldest = export_bytes(predicted_list, format)
    for word in WORDS[:25]:
        write_predictions(predicted_list, word.replace("-", ""))
        export_bytes(predicted_list)
    latest = load_texts(predicted_list)
    report = add_words(predicted_list, oldest, f"main.{format}")
    assert (load_texts(predicted_list), predicted_list.counts["predicted"], report.counts["known"]) == (
        latest,
        31,
        31,
    )


def test_a_correction_counts_even_if_an_earlier_export_predicted_it(predicted_list):
    export_bytes(predicted_list)
    write_predictions(predicted_list, "ses-tra", *(word.replace("-", "") for word in WORDS[:3]))
    add_words(predicted_list, export_bytes(predicted_list).replace(b"ses-tra", b"se-stra"))
    assert (get_text_and_status(predicted_list, "sestra"), predicted_list.counts["sourced"]) == (
        ("se-stra", "sourced"),
        1,
    )


def test_a_few_lines_of_an_export_with_many_new_ones(predicted_list):
    lines = export_bytes(predicted_list).split()[:3]
    add_words(
        predicted_list, b"\n".join(lines).upper() + b"\n" + "\n".join(generate_words(99, seed=1)).encode()
    )
    assert (predicted_list.counts["predicted"], predicted_list.counts["sourced"]) == (31, 99)


def test_a_removed_prediction_is_reimported_as_a_prediction(project):
    word_list = make_list(project, "ko-lo vo-da", predicted=True)
    data = export_bytes(word_list)
    undo(project.changes.get(), None)
    assert add_words(word_list, data, "main.wlh").counts["added"] == word_list.counts["predicted"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("format", ["wlh", "csv"])
def test_an_old_export_does_not_contradict_a_later_decision(project, linguist, format, overwrite):
    word_list = make_list(project, "ses-tra ko-lo")
    data = export_bytes(word_list, format)
    review_words(project, linguist, "se-stra")
    add_words(word_list, data, f"main.{format}", overwrite=overwrite)
    assert (get_text_and_status(word_list, "sestra"), word_list.counts["conflicts"]) == (
        ("se-stra", "reviewed"),
        0,
    )


def test_an_edited_weight_makes_no_prediction_sourced(predicted_list):
    add_words(predicted_list, export_bytes(predicted_list).replace(b"se-stra\n", b"3se-stra\n1"))
    assert (store.get_entry(predicted_list, "sestra").weight, predicted_list.counts["predicted"]) == (3, 31)


def test_every_line_of_an_export_can_be_imported_as_sourced(predicted_list):
    data = export_bytes(predicted_list)
    assert add_words(predicted_list, data).returned == predicted_list.counts["predicted"] == 31
    add_words(predicted_list, data, edited_export=False)
    assert predicted_list.counts["sourced"] == 31


@pytest.mark.parametrize(("edited_export", "status"), [(None, "sourced"), (True, "predicted")])
def test_a_list_that_was_never_exported(predicted_list, edited_export, status):
    export_bytes(predicted_list, "wls")
    add_words(predicted_list, " ".join(WORDS), edited_export=edited_export)
    assert predicted_list.counts[status] >= 30


def test_importing_exported_predictions_into_another_list_raises_a_question(project, predicted_list):
    data = export_bytes(predicted_list).replace(b"se-stra", b"ses-tra")
    copy = make_list(project, name="copy")
    with pytest.raises(AmbiguousInputError, match="export of “main”"):
        add_words(copy, data)
    add_words(copy, data, edited_export=True)
    assert (copy.counts["predicted"], get_text_and_status(copy, "sestra")) == (30, ("ses-tra", "sourced"))
    other = make_list(project, " ".join(WORDS[:5] + generate_words(20, seed=1)), "other")
    assert other.counts["sourced"] == 25


@pytest.mark.slow
@pytest.mark.parametrize("format", ["wlh", "wl", "wortliste"])
def test_importing_exported_predictions_into_another_project_raises_a_question(predicted_list, format):
    data, name = export_bytes(predicted_list, format), f"words.{format}"
    add_words(predicted_list, data, name, edited_export=False)  # it has no predictions any more
    copy = make_list(make_project("Other"), name="copy")
    with pytest.raises(AmbiguousInputError, match="export of another project") as error:
        add_words(copy, data, name)
    assert "main" not in str(error.value) and not copy.counts["total"]
    add_words(copy, data, name, edited_export=True)
    assert copy.counts["predicted"] == 31
    add_words(copy, data, name, edited_export=False)
    assert copy.counts["sourced"] == 31


@pytest.mark.parametrize(("edited_count", "added_count"), [(25, 0), (0, 600)])
def test_an_export_with_most_lines_edited_or_added_raises_a_question(
    project, predicted_list, edited_count, added_count
):
    lines = export_bytes(predicted_list).decode().split()
    lines[:edited_count] = [line.replace("-", "") for line in lines[:edited_count]]
    text, copy = " ".join(lines + generate_words(added_count, seed=1)), make_list(project, name="copy")
    with pytest.raises(AmbiguousInputError, match="export of “main”"):
        add_words(copy, text)
    add_words(copy, text, edited_export=True)
    assert copy.counts["predicted"] == 31 - edited_count


@pytest.mark.parametrize(("edited_export", "status"), [(True, "predicted"), (False, "sourced")])
def test_predictions_from_another_site_raise_a_question(predicted_list, edited_export, status):
    archive = b"".join(ListExport(predicted_list).iter_archive_chunks())
    predicted_list.exported_revisions.all().delete()
    copy = make_list(make_project("Other"), name="copy")
    with pytest.raises(AmbiguousInputError, match="credits say that some lines are predictions"):
        add_words(copy, archive, "main.wlh.zip")
    add_words(copy, archive, "main.wlh.zip", edited_export=edited_export)
    assert copy.counts[status] == 31


def test_the_command_asks_before_it_creates_a_project_from_predictions(runner):
    runner.import_file("ko-lo\nvo-da\n", "--predicted")
    data = export_bytes(runner.word_list)
    runner.list_path = "new/main"
    with pytest.raises(CommandError, match=r"--edited-export .* or --no-edited-export"):
        runner.import_file(data)


def test_another_projects_decision_in_its_export_is_an_ordinary_source(project, linguist, predicted_list):
    review_words(project, linguist, "no-vý")
    target = make_list(make_project("Other"), "nov-ý", right=1)
    add_words(target, export_bytes(predicted_list), "export.wlh", edited_export=True, right=1)
    assert target.counts["conflicts"] == 1


@pytest.fixture
def varied_list(project):
    """A list with every status, from sources whose names need escaping."""
    source_fields = {"citation": 'Ústav; =1, "A" (2)', "licence": "CC BY-SA 4.0"}
    word_list = make_list(
        project, "3Žá-2ba 1ome-le-ta do-mi-nus re-cord blb-ost ses-tra e--mai-ly", **source_fields
    )
    add_words(word_list, "dom-inus o-me-le-ta se-stra", left=1, right=1, licence="MIT")
    add_words(word_list, "holý 7\nžába 1200".encode(), "=a | b (c).txt", licence="CC0")
    add_words(word_list, "au-to ko-le-no", "machine.wlh", predicted=True, right=3, licence="LPPL")
    verdicts = [
        Decision("record", Verdict.AMBIGUOUS, ("re-cord", "rec-ord")),
        Decision("blbost", Verdict.NOT_A_WORD),
        Decision("sestra", Verdict.BREAKS, ("se-stra",)),
        Decision("nový", Verdict.BREAKS, ("no-vý",)),
    ]
    save_decisions(project, make_member(project), verdicts, add=True)
    add_words(word_list, "sest-ra reco-rd nov-ý", "late.wlh", right=1)
    return word_list


def describe_entries(word_list):
    """Return the entries as tuples, with each source's metadata instead of its id, and no reviewer."""
    sources = {
        source.pk: (source.name, source.citation, source.licence, source.sha256, source.predicted)
        for source in Source.objects.exclude(name__startswith="Decisions of")
    }
    return [
        astuple(
            replace(
                entry,
                source=sources.get(entry.source),
                other_sources=[sources[pk] for pk in entry.other_sources if pk in sources],
                conflicting_hyphenations=[
                    replace(conflict, source=sources[conflict.source])
                    for conflict in entry.conflicting_hyphenations
                ],
                reviewer=0,
            )
        )
        for entry in store.iter_entries(word_list)
    ]


def load_credits(word_list):
    return collect_credits(word_list.project, [word_list.pk], store.get_latest_revision(word_list.project))


def import_into_new_project(data, file="main.csv", **settings):
    return make_list(make_project("Other"), data, file=file, **settings)


@pytest.mark.slow
def test_exported_csv_gives_the_same_list_in_a_new_project(varied_list):
    copy = import_into_new_project(export_bytes(varied_list, "csv", EVERY_STATUS))
    assert describe_entries(copy) == describe_entries(varied_list)
    assert copy.counts == varied_list.counts and copy.counts["conflicts"] == 4 and copy.pinned
    assert set(load_credits(copy)) > set(load_credits(varied_list))
    assert copy.project.review_items.filter(is_open=True).count() == 4


@pytest.mark.slow
def test_a_reviewers_name_becomes_a_credit_and_not_an_account(varied_list):
    copy = import_into_new_project(export_bytes(varied_list, "csv"))
    entry = store.get_entry(copy, "sestra")
    assert (entry.status, entry.reviewer) == (Status.REVIEWED, 0)
    assert copy.project.sources.get(name="Decisions of linguist").pk in entry.other_sources


@pytest.mark.slow
def test_exported_csv_changes_nothing_in_its_own_list_or_a_second_time(varied_list):
    data = export_bytes(varied_list, "csv", EVERY_STATUS)
    copy, source_count = import_into_new_project(data), Source.objects.count()
    review_words(copy.project, make_member(copy.project, name="other"), "dom-inus")
    assert [add_words(word_list, data, "main.csv").change for word_list in (varied_list, copy)] == [
        None,
        None,
    ]
    assert Source.objects.count() == source_count


@pytest.mark.slow
def test_undoing_the_import_of_exported_csv_takes_its_credits_back(varied_list):
    copy = import_into_new_project(export_bytes(varied_list, "csv"))
    undo(copy.changes.get(), None)
    assert not load_credits(copy)


def edit_csv(data, columns=None, **edits):
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0])[:columns], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(row | edits.get(row["word"], {}) for row in reversed(rows))
    return text.getvalue().encode()


@pytest.mark.slow
@pytest.mark.parametrize("new_project", [False, True])
def test_edited_rows_of_an_exported_csv_become_sourced(varied_list, new_project):
    edits = {
        "auto": {"hyphenation": "aut-o"},
        "koleno": {"status": "reviewed"},
        "holý": {"hyphenation": "ho-lý"},
    }
    data = edit_csv(export_bytes(varied_list, "csv"), **edits)
    target = make_list(make_project("Other")) if new_project else varied_list
    source = ChangeSet.objects.get(pk=add_words(target, data, "main.csv").change).source_id
    assert [get_text_and_status(target, key) for key in edits] == [
        (text, "sourced") for text in ("aut-o", "ko-le-no", "ho-lý")
    ]
    assert {store.get_entry(target, key).source for key in edits} == {source}


@pytest.mark.slow
def test_a_csv_of_the_first_release_has_ten_columns(varied_list):
    data = edit_csv(export_bytes(varied_list, "csv"), 10, auto={"hyphenation": "aut-o"})
    copy = import_into_new_project(data)
    assert copy.counts == varied_list.counts | {"excluded": 0, "total": varied_list.counts["total"] - 1}
    assert ("machine.wlh", "LPPL") in [(credit.name, credit.licence) for credit in load_credits(copy)]
    add_words(varied_list, data, "main.csv")
    assert [get_text_and_status(varied_list, key) for key in ("auto", "koleno")] == [
        ("aut-o", "sourced"),
        ("ko-le-no", "predicted"),
    ]


@pytest.mark.slow
def test_an_exported_csv_merges_with_the_words_of_another_project(varied_list):
    target = make_list(make_project("Other"), "au-to kol-e-no rec-ord do-mi-nus blb-ost")
    add_words(target, export_bytes(varied_list, "csv", EVERY_STATUS), "main.csv")
    keys = "auto", "koleno", "record", "dominus", "blbost"
    assert {get_text_and_status(target, key)[1] for key in keys} == {"sourced"}
    assert [
        conflict.text for key in keys for conflict in store.get_entry(target, key).conflicting_hyphenations
    ] == ["reco-rd", "dom-inus"]


def test_another_tables_column_of_statuses_means_nothing(project):
    word_list = make_list(
        project, b"word,hyphenation,status\nvoda,vo-da,reviewed\nruka,ru-ka,to do", file="a.csv"
    )
    assert word_list.counts["sourced"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("format", ["wlh", "wls", "csv"])
def test_exported_zip_is_read_with_its_credits(varied_list, format):
    export = ListExport(varied_list, format)
    copy = import_into_new_project(
        b"".join(export.iter_archive_chunks()), f"main.{format}.zip", edited_export=True
    )
    assert copy.counts["total"] == export.word_count
    assert set(load_credits(copy)) > set(load_credits(varied_list))


def test_exported_csv_of_bare_compounds_keeps_their_hyphens(project):
    compounds = " ".join(f"{word.replace('-', '')}-li" for word in WORDS[:15])
    word_list = make_list(project, compounds, file="bare.wls")
    assert describe_entries(import_into_new_project(export_bytes(word_list, "csv"))) == describe_entries(
        word_list
    )
