import csv
import io
import zipfile

import pytest
from msgspec.structs import replace

from hyphsite.errors import InputError
from tests.external_resources import require_shared_file
from tests.factories import add_words, load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.browse.query import Query
from wordlists.core.entries import Status
from wordlists.exporting.exports import ListExport
from wordlists.history.undo import undo
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions

pytestmark = pytest.mark.django_db

EDGE_CASE_WORDS = [
    *("Noord--Hol-land", "NoordHol-land", "a--b--c", "l’ar-bre", "'s--Gra-ven", "İz-mir", "Stra-ße", "pes"),
    *("नम-स्ते", "น้ำ-ตา", "می\u200cخوا-هم", "क्\u200dष-मा", "ΑΣ-ΤΡΟΣ", "word", "true"),
    *("ba-" * 24 + "n", "ba-" * 31 + "na", "ba-" * 49 + "na"),
]


def export_bytes(word_list, *args, **options):
    return b"".join(ListExport(word_list, *args, **options).iter_chunks())


def export_lines(word_list, *args, **options):
    return export_bytes(word_list, *args, **options).decode().splitlines()


@pytest.fixture
def project():
    return make_project()


@pytest.fixture
def mixed_list(project):
    word_list = make_list(
        project, "žá-ba Ze-mě do-mi-nus-ka re-cord blb-ost", citation="Institute", licence="MIT"
    )
    add_words(word_list, "dom-inus-ka", "rival.wlh")
    add_words(word_list, "holý", "bare.wls")
    add_words(word_list, "au-to", "machine.wlh", predicted=True)
    verdicts = [
        Decision("record", Verdict.AMBIGUOUS, ("re-cord", "rec-ord")),
        Decision("blbost", Verdict.NOT_A_WORD),
    ]
    save_decisions(project, make_member(project), verdicts)
    return word_list


def test_default_is_sorted_without_bare_or_excluded_words_or_conflicting_breaks(mixed_list):
    export = ListExport(mixed_list)
    assert b"".join(export.iter_chunks()).decode() == "au-to\ndominus-ka\nrecord\nZe-mě\nžá-ba\n"
    assert export.summary == (
        "Words written: 5 (1 predicted, 3 sourced, 1 reviewed). Left out: 1 bare, 1 excluded."
    )


def test_bare_formats_have_bare_words_and_excluded_ones_on_request(mixed_list):
    assert export_lines(mixed_list, "wls") == ["auto", "dominuska", "holý", "record", "Země", "žába"]
    assert export_lines(mixed_list, "wls", Query(statuses=(Status.EXCLUDED,))) == ["blbost"]
    with pytest.raises(InputError, match="only be exported as"):
        ListExport(mixed_list, "wlh", Query(statuses=(Status.BARE,)))


def test_filters(mixed_list):
    assert export_lines(mixed_list, "wl", Query("a", "ending")) == ["dominuska;dominus=ka", "žába;žá=ba"]
    assert export_lines(mixed_list, "wlh", Query(statuses=(Status.PREDICTED,))) == ["au-to"]


def test_an_earlier_revision_has_its_own_words_and_credits(mixed_list, project):
    export = ListExport(mixed_list, revision=project.changes.earliest("pk").pk)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(export.iter_archive_chunks())))
    assert archive.read("main.wlh").decode().split() == [
        "blb-ost",
        "do-mi-nus-ka",
        "re-cord",
        "Ze-mě",
        "žá-ba",
    ]
    credits = archive.read("CREDITS.txt").decode()
    assert "words.wlh; Institute\n  Licence: MIT" in credits
    assert "rival.wlh" not in credits


@pytest.mark.slow
def test_an_undone_import_gets_no_credit(mixed_list, project):
    undo(project.changes.get(source__name="bare.wls"), None)
    assert "bare.wls" not in ListExport(mixed_list).credits


@pytest.mark.slow
@pytest.mark.parametrize("format", ["wlh", "wl", "wortliste", "csv"])
def test_round_trip(project, format):
    word_list = make_list(project, " ".join(EDGE_CASE_WORDS))
    copy = make_list(project, export_bytes(word_list, format), "copy", file=f"main.{format}")
    assert sorted(load_texts(copy)) == sorted(EDGE_CASE_WORDS)
    assert copy.counts["sourced"] == len(EDGE_CASE_WORDS)


def test_round_trip_of_bare_words(project):
    word_list = make_list(project, " ".join(EDGE_CASE_WORDS))
    copy = make_list(project, export_bytes(word_list, "wls"), "copy", file="main.wls")
    assert [entry.spelling for entry in store.iter_entries(copy)] == [
        entry.spelling for entry in store.iter_entries(word_list)
    ]


def test_weights_survive_though_sorting_moves_the_words(project):
    word_list = make_list(project, "ze-mě 3ab-cde fg-5hij kl*m.nop 0qr-stu ab-cd 1ko-lo 2No0ord--Hol-7land")
    data = export_bytes(word_list, weights=True)
    copy = make_list(project, data, "copy")

    def load_weights(source_list):
        return {entry.text: (entry.weight, entry.gap_weights) for entry in store.iter_entries(source_list)}

    assert load_weights(copy) == load_weights(word_list)
    assert data.split()[:5] == [b"0ab-cd", b"3ab-cde", b"3fg-5hij", b"3kl-mnop", b"1ko-lo"]
    assert export_lines(word_list)[:3] == ["ab-cd", "ab-cde", "fg-hij"]


def test_wortliste_keeps_the_markers_of_untouched_words(project):
    data = b"Abbau;Ab<bau # Kommentar\nHausboot;Haus=boot\nZucker;-2-;Zu{ck/k-k}er;Zu-cker\nUrteil;Ur<teil"
    word_list = make_list(project, data, file="de.wortliste")
    save_decisions(project, make_member(project), [Decision("hausboot", Verdict.BREAKS, ("Hau-sboot",))])
    add_words(word_list, "Urt-eil")
    assert export_lines(word_list, "wortliste") == [
        "Abbau;Ab<bau # Kommentar",
        "Hausboot;Hau-sboot",
        "Zucker;-2-;Zu{ck/k-k}er;Zu-cker",
        "Urteil;Urteil",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["uk-wiktionary.wlh", "th-orchid.wlh", "de-pre-1901.wortliste"])
def test_real_lists_export_the_same_after_a_round_trip(project, name):
    format = name.rpartition(".")[2]
    data = export_bytes(
        make_list(project, require_shared_file(f"data/{name}").read_bytes(), file=name), format
    )
    assert data.count(b"\n") > 100
    assert export_bytes(make_list(project, data, "copy", file=name), format) == data


def test_csv_says_where_each_word_came_from(mixed_list):
    rows = {
        row["word"]: row
        for row in csv.DictReader(io.StringIO(export_bytes(mixed_list, "csv").decode("utf-8-sig")))
    }
    assert (rows["žába"]["source"], rows["žába"]["licence"]) == ("words.wlh", "MIT")
    assert (rows["holý"]["hyphenation"], rows["holý"]["status"]) == ("", "bare")
    assert (rows["record"]["reviewer"], rows["record"]["status"]) == ("linguist", "reviewed")
    assert set(rows["record"]["other readings"].split(" | ")) == {"re-cord", "rec-ord"}
    assert rows["dominuska"]["other readings"] == "do-mi-nus-ka (words.wlh) | dom-inus-ka (rival.wlh)"


@pytest.mark.slow
@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1", 'a",=1', "a\r\n=1", 'a;"=1']
)
def test_no_cell_is_a_formula(project, text, delimiter):
    word_list = make_list(project, "ko-lo", file=f"{text}.wlh", licence=text)
    rows = list(csv.reader(io.StringIO(export_bytes(word_list, "csv").decode()), delimiter=delimiter))
    assert len(rows) == 2
    assert not [cell for cell in rows[1] if cell.strip().startswith(tuple("=+-@"))]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["wlh", "wl", "wortliste", "csv"])
def test_importing_an_edited_export_proposes_just_the_edits(mixed_list, format):
    add_words(
        mixed_list, " ".join(f"ko-l{a}{b}" for a in "aeiou" for b in "bcdfghj"), "more.wlh", predicted=True
    )
    mark = "=" if format == "wl" else "-"
    data = export_bytes(mixed_list, format).replace(f"ko{mark}lab".encode(), f"kol{mark}ab".encode())
    change = mixed_list.changes.get(pk=add_words(mixed_list, data, f"main.{format}").change)
    edits = [
        (after.text, after.status, after.source)
        for before, after in store.iter_changed_entries(change, mixed_list)
        if replace(after, other_sources=before.other_sources) != before
    ]
    assert edits == [("kol-ab", Status.SOURCED, change.source_id)]
