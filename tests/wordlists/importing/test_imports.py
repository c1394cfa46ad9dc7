import unicodedata

import pytest
from msgspec.structs import replace

from tests.factories import add_words, load_texts, make_list, make_member
from wordlists import store
from wordlists.core.entries import Status
from wordlists.formats.options import ReadOptions
from wordlists.importing.imports import preview_import
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import ChangeSet, ChangeSetKind, Source
from wordlists.projects.lists import build_list


def write_reviewed_entry(word_list, key, text):
    user = make_member(word_list.project)
    entry = store.get_entry(word_list, key).with_text(text, status=Status.REVIEWED, reviewer=user.pk)
    store.write_interactive(
        ChangeSet(project=word_list.project, kind=ChangeSetKind.DECISION, author=user), {word_list: [entry]}
    )


def get_line_numbers(report, outcome):
    return [example.line for example in report.examples[outcome]]


def test_the_report_accounts_for_every_line(project):
    word_list = make_list(project)
    report = add_words(
        word_list, "ze-le-ný ko-lo ko-lo ses-tra se-stra a#b", citation="A book", licence="MIT"
    )
    lines_by_outcome = {
        outcome: get_line_numbers(report, outcome) for outcome, count in report.counts.items() if count
    }
    assert lines_by_outcome == {"added": [1, 2, 4], "repeated": [3], "conflicts": [5], "refused": [6]}
    source = Source.objects.get(pk=store.get_entry(word_list, "kolo").source)
    assert (source.name, source.citation, source.licence) == ("words.wlh", "A book", "MIT")


def test_composed_and_decomposed_are_one_entry(project):
    assert load_texts(make_list(project, "dé-but " + unicodedata.normalize("NFD", "dé-but"))) == ["dé-but"]


def test_words_are_keyed_by_lower_case_and_keep_their_first_spelling(project):
    assert load_texts(make_list(project, "Stra-ße STRA-ẞE Ma-ße Mas-se")) == ["Mas-se", "Ma-ße", "Stra-ße"]


def test_a_source_that_disagrees_makes_a_conflict_with_both_hyphenations(project):
    word_list = make_list(project, "do-mi-nus")
    add_words(word_list, "dom-i-nus")
    entry = store.get_entry(word_list, "dominus")
    assert (entry.text, [conflict.text for conflict in entry.conflicting_hyphenations]) == (
        "do-mi-nus",
        ["dom-i-nus"],
    )
    assert (entry.agreed_text, entry.conflicting_gaps) == ("domi-nus", {2, 3})
    assert entry.conflicting_hyphenations[0].source != entry.source
    assert word_list.counts["conflicts"] == 1


def test_a_break_outside_the_other_sources_margins_is_no_conflict(project):
    word_list = make_list(project, "ome-le-ta")
    add_words(word_list, "o-me-le-ta", left=1, right=1)
    entry = store.get_entry(word_list, "omeleta")
    assert (entry.text, entry.conflicting_hyphenations, entry.left_margin, len(entry.sources)) == (
        "o-me-le-ta",
        (),
        1,
        2,
    )


def test_a_break_inside_the_other_sources_margins_is_a_conflict(project):
    word_list = make_list(project, "ome-le-ta", left=1, right=1)
    assert add_words(word_list, "o-me-le-ta").counts["conflicts"] == 1


def test_the_same_file_twice_changes_nothing_even_after_a_decision(project):
    word_list = make_list(project, "ses-tra se-stra ko-lo")
    write_reviewed_entry(word_list, "kolo", "kolo")
    revision = store.get_latest_revision(project)
    report = add_words(word_list, "ses-tra se-stra ko-lo")
    assert (report.change, report.counts["known"], store.get_latest_revision(project)) == (None, 3, revision)
    assert Source.objects.count() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "text", "status"),
    [
        ({"file": "a.wls"}, {}, "kol-no", Status.SOURCED),
        ({"predicted": True}, {}, "kol-no", Status.SOURCED),
        ({}, {"predicted": True}, "ko-lno", Status.SOURCED),
        ({}, {"file": "b.wls"}, "ko-lno", Status.SOURCED),
        ({"file": "a.wls"}, {"predicted": True}, "kol-no", Status.PREDICTED),
        ({}, {"overwrite": True}, "kol-no", Status.SOURCED),
    ],
)
def test_sourced_entries_take_precedence_over_predictions(project, first, second, text, status):
    word_list = make_list(project, "kolno" if "file" in first else "ko-lno", **first)
    add_words(word_list, "kolno" if "file" in second else "kol-no", **second)
    entry = store.get_entry(word_list, "kolno")
    assert (entry.text, entry.status, entry.conflicting_hyphenations, len(entry.sources)) == (
        text,
        status,
        (),
        2,
    )


def test_a_new_source_contradicts_a_decision_without_overwriting_it(project):
    word_list = make_list(project, "ses-tra")
    write_reviewed_entry(word_list, "sestra", "se-stra")
    add_words(word_list, "sest-ra")
    entry = store.get_entry(word_list, "sestra")
    assert (entry.agreed_text, entry.status, len(entry.conflicting_hyphenations)) == (
        "se-stra",
        Status.REVIEWED,
        1,
    )


def test_a_decision_holds_in_a_list_imported_later(project):
    write_reviewed_entry(make_list(project, "ses-tra"), "sestra", "se-stra")
    entry = store.get_entry(make_list(project, "Sestra", name="later", file="later.wls"), "sestra")
    assert (entry.text, entry.status) == ("Se-stra", Status.REVIEWED)


def test_importing_predictions_pins_the_list(project):
    assert make_list(project, "ko-lo", predicted=True).pinned


def test_frequencies_of_one_word_in_two_cases_add_up(project):
    word_list = make_list(project, b"Praha 10\npraha 5\nkolo 2\n", file="counts.txt")
    assert [entry.frequency for entry in store.iter_entries(word_list)] == [2, 15]


@pytest.mark.parametrize(("stored", "expected"), [(100, 100), (6, 8)])
def test_a_stored_frequency_is_not_added_to_the_files(project, stored, expected):
    word_list = make_list(project, f"praha {stored}".encode(), file="first.txt")
    add_words(word_list, b"Praha 5\npraha 3", "second.txt")
    assert store.get_entry(word_list, "praha").frequency == expected


@pytest.mark.slow
def test_a_huge_sum_of_frequencies_is_clamped_and_reported(project):
    word_list = make_list(project)
    report = add_words(word_list, b"praha 999999999999999\n" * 20_000, "counts.txt")
    assert store.get_entry(word_list, "praha").frequency == 999_999_999_999_999
    assert sum("are cut" in note for note in report.notes) == 1


def test_a_source_stored_by_the_first_release_is_recognised(project):
    word_list = make_list(project, "ko-lo")
    options = Source.objects.get().options
    del options["member"], options["without_affixes"]
    Source.objects.update(options=options)
    assert add_words(word_list, "ko-lo").change is None


@pytest.mark.parametrize("saved", [True, False])
def test_a_preview_reports_what_the_import_does_and_changes_nothing(project, saved):
    word_list = make_list(project, "ses-tra ko-lo") if saved else build_list(project, "new")
    revision, data = store.get_latest_revision(project), b"se-stra\nko-lo\nvo-da\nvo-da\n"
    preview = preview_import(word_list, read_file(data, "words.wlh", ReadOptions()), ImportSettings())
    assert (store.get_latest_revision(project), Source.objects.count(), project.lists.count()) == (
        revision,
        saved,
        saved,
    )
    assert preview == replace(add_words(word_list, data), change=None)
