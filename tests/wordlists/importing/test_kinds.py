"""Import and export of break kinds, and of words that differ only in capitalisation."""

from string import ascii_lowercase

import pytest

from tests.external_resources import require_shared_file
from tests.wordlists.prepare.helpers import run_preparation
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.breaks import to_text_fields
from wordlists.projects.lists import find_list

GERMAN = (
    "Alterthum;Al-ter--thum\nanbey;an<bey\nAuto;Au-to\nUrinstinkt;Ur<in<.stinkt\nZuckerhut;Zu{ck/k-k}er=hut\n"
)
MARKED = "Al-ter~~thum an<bey Au-to Ur<in<.stinkt Zu{ck/k-k}er=hut"


def load_marked_texts(word_list):
    entries = list(store.iter_entries(word_list))
    assert all(to_text_fields(entry.marked_text) == (entry.text, entry.marked) for entry in entries)
    return " ".join(entry.marked_text for entry in entries)


def export_text(keeper, format, *options):
    keeper.run_command("export_list", keeper.list_path, "-o", keeper.directory / f"out.{format}", *options)
    return (keeper.directory / f"out.{format}").read_text("utf-8-sig")


def copy_via_export(keeper, format, *options):
    export_text(keeper, format, *options)
    keeper.run_command("import_list", f"copy-{format}/main", keeper.directory / f"out.{format}")
    return find_list(f"copy-{format}/main")


@pytest.mark.slow
def test_kinds_round_trip_in_every_format_that_supports_them(runner):
    runner.import_file(GERMAN, name="de.wortliste")
    assert load_marked_texts(runner.word_list) == load_marked_texts(copy_via_export(runner, "csv")) == MARKED
    assert load_marked_texts(copy_via_export(runner, "wortliste", "--status", "sourced")) == MARKED
    assert export_text(runner, "wlh").split() == [
        "Al-ter-thum",
        "an-bey",
        "Au-to",
        "Ur-instinkt",
        "Zucker-hut",
    ]
    assert "\nanbey,an-bey," in export_text(runner, "csv")


def test_a_plain_project_has_no_column_of_kinds(runner):
    runner.import_file("Haus=tür\n")
    assert "kinds" not in export_text(runner, "csv") and not runner.word_list.project.marks_kinds


def test_a_change_of_spelling_from_a_table_reaches_a_wortliste(runner):
    runner.import_file("összeg,ösz-szeg\nkolo,vo-da\nruka,ru-ka\n", name="hu.csv")
    assert export_text(runner, "wortliste") == "ruka;ru-ka\nösszeg;ö{ssz/sz-sz}eg\n"


def test_weights_of_gaps_and_kinds_both_survive_exported_csv(runner):
    runner.import_file("ent<3zu{ck/k-k}er-2te\n")
    assert store.get_entry(copy_via_export(runner, "csv"), "entzuckerte").gap_weights == ((3, 3), (9, 2))
    assert load_marked_texts(find_list("copy-csv/main")) == "ent<zu{ck/k-k}er-te"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [(",Ur-instinkt,", ",Ur-instin-kt,", "Ur<in<.stin-kt"), ("Ur<in<.stinkt", "Ur=instinkt", "Ur=instinkt")],
)
def test_either_column_of_exported_csv_can_be_edited(runner, old, new, expected):
    runner.import_file(GERMAN, name="de.wortliste")
    runner.import_file(export_text(runner, "csv").replace(old, new), "--overwrite", name="edited.csv")
    assert load_marked_texts(runner.word_list) == MARKED.replace("Ur<in<.stinkt", expected)


@pytest.mark.slow
@pytest.mark.parametrize("plain_first", [True, False])
def test_a_plain_list_agrees_with_any_kind(runner, plain_first):
    files = [("an-bey\nZucker-hut\n", "plain.wlh"), (GERMAN, "de.wortliste")]
    for content, name in files if plain_first else reversed(files):
        runner.import_file(content, name=name)
    assert load_marked_texts(runner.word_list) == MARKED and not runner.word_list.counts["conflicts"]
    for content, name in files:
        assert runner.sync_file(f"# newer\n{content}", name=name).endswith("nothing changed")
        assert runner.write_back_text("--no-new-words") == f"# newer\n{content}"


@pytest.mark.slow
def test_different_kinds_are_a_conflict_and_the_break_is_exported_plain(runner):
    runner.import_file("abgethan;ab<ge<than\n", name="one.wortliste")
    runner.import_other_file("abgethan;ab<ge=than\n", name="two.wortliste")
    assert [conflict.marked for conflict in runner.get_entry("abgethan").conflicting_hyphenations] == [
        "ab<ge=than"
    ]
    assert export_text(runner, "wortliste") == "abgethan;ab<ge-than\n"
    reimported = store.get_entry(copy_via_export(runner, "csv"), "abgethan")
    assert (reimported.marked, reimported.conflicting_hyphenations[0].marked) == ("ab<ge<than", "ab<ge=than")


def test_a_sync_brings_changes_of_kind(runner):
    runner.import_file(GERMAN, name="de.wortliste")
    newer = GERMAN.replace("an<bey", "an-bey").replace("Au-to", "Au=to").replace("{ck/k-k}", "-ck")
    assert runner.sync_file(newer) == "3 changed, 2 already listed"
    assert load_marked_texts(runner.word_list) == "Al-ter~~thum an-bey Au=to Ur<in<.stinkt Zu-cker=hut"
    assert runner.write_back_text() == newer


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("an<bey", "an=bey"), ("an<bey", "an-bey"), ("an-bey", "an<bey")])
def test_a_change_of_kind_to_a_decided_word_is_a_conflict(runner, old, new):
    runner.import_file(f"anbey;{old}\n", name="de.wortliste")
    runner.review_words("an-bey")
    runner.sync_file(f"anbey;{new}\n")
    assert (
        load_marked_texts(runner.word_list),
        runner.get_entry("anbey").conflicting_hyphenations[0].marked_text,
    ) == (old, new)
    assert runner.write_back_text() == f"anbey;{new}\n"


def test_a_word_that_was_decided_plain_takes_the_kinds_of_a_later_source(runner):
    runner.import_file("an-bey\n")
    runner.review_words("an-bey")
    runner.import_file(GERMAN, name="de.wortliste")
    assert runner.get_entry("anbey").marked == "an<bey" and runner.write_back_text() == GERMAN


def test_a_real_file_keeps_every_sign(runner):
    lines = require_shared_file("data/de-pre-1901.wortliste").read_text()
    runner.import_file(lines, "--orthography", "traditional", name="de.wortliste")
    assert sum(bool(entry.marked) for entry in store.iter_entries(runner.word_list)) > 700
    assert load_marked_texts(copy_via_export(runner, "csv")) == load_marked_texts(runner.word_list)
    assert runner.write_back_text() == lines


POLISH = "pol-ish\nPo-lish\nta-ble\nTa-ble\n"


@pytest.mark.slow
def test_a_capital_can_make_another_word(runner):
    runner.import_file(POLISH)
    entry = runner.get_entry("polish")
    assert (entry.text, entry.variants, entry.conflicting_hyphenations) == (
        "polish",
        ("pol-ish", "Po-lish"),
        (),
    )
    assert export_text(runner, "wlh") == "pol-ish\nPo-lish\nta-ble\n"
    for format in "wlh", "wl", "wortliste", "csv":
        assert store.get_entry(copy_via_export(runner, format), "polish").variants == entry.variants
    assert runner.write_back_text() == POLISH and runner.sync_file(f"{POLISH}\n").endswith("nothing changed")


def test_the_report_names_the_words_that_differ_by_a_capital(runner):
    runner.import_file(POLISH)
    assert "without: 1." in runner.output and "error: pol-ish / Po-lish (line 2)." in runner.output
    runner.sync_file(POLISH.replace("Ta-ble", "Tab-le"))
    assert "without: 1." in runner.output and "error: ta-ble / Tab-le (line 4)." in runner.output
    runner.import_other_file(
        "".join(f"ko-l{letter}\nKol-{letter}\n" for letter in ascii_lowercase), "--right", 1
    )
    assert "without: 26." in runner.output and "ko-lt / Kol-t (line 40), and others" in runner.output


def test_another_apostrophe_makes_no_other_word(runner):
    assert runner.import_file("l'ar-bre\nl’arb-re\n") == "1 added, 1 in conflict"
    assert not runner.get_entry("l'arbre").variants


def test_a_sync_corrects_or_removes_one_of_the_two(runner):
    runner.import_file(POLISH)
    runner.sync_file(POLISH.replace("Po-lish", "Poli-sh"))
    assert runner.get_entry("polish").variants == ("pol-ish", "Poli-sh")
    runner.sync_file("Poli-sh\nta-ble\nTa-ble\n")
    assert (runner.get_entry("polish").text, runner.get_entry("polish").variants) == ("Poli-sh", ())


def test_two_sources_that_differ_in_case_and_breaks_are_in_conflict(runner):
    runner.import_file("pol-ish\n")
    runner.import_other_file("Po-lish\n")
    assert runner.get_conflicts("polish") == ["Po-lish"]


def test_a_sync_corrects_a_validation_word_where_it_is(runner):
    words = [f"ko-l{a}-n{b}" for a in "aeiou" for b in "aeiou"]
    runner.import_file("\n".join(words))
    run_preparation(runner.word_list, "validation", percent=20)
    validation = runner.project.lists.get(use="validation")
    first, second, *_others = store.iter_entries(validation)
    corrected = first.text.replace("ko-l", "kol-")
    runner.sync_file(
        "\n".join(corrected if word == first.text else word for word in words if word != second.text)
    )
    entry = store.get_entry(validation, first.key)
    assert (entry.text, entry.status, entry.conflicting_hyphenations) == (corrected, Status.SOURCED, ())
    assert not (
        runner.get_entry(first.key) or runner.get_entry(second.key) or store.get_entry(validation, second.key)
    )
