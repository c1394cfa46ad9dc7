"""Importing, syncing and writing into Paratext's file, in which `*` marks an approved line."""

import pytest

from tests.factories import add_words
from wordlists import store
from wordlists.core.entries import Status

HEADER = '\ufeff#Hyphenated Word List v2.0\r\nHardHyphen = "-"\r\nSoftHyphen = "="\r\n'


def build_file(words):
    return HEADER + "".join(f"{word}\r\n" for word in words.split())


def describe_words(runner):
    entries = store.iter_entries(runner.word_list)
    return " ".join("*" * (entry.status > Status.PREDICTED) + entry.text for entry in entries)


@pytest.fixture
def team(runner):
    runner.import_file(build_file("*ka=li=ma *mar so=lo=ni ta=ka"), name="hyphenatedWords.txt")
    return runner


def test_only_approved_lines_are_sourced(team):
    assert describe_words(team) == "*ka-li-ma *mar so-lo-ni ta-ka"
    assert team.write_back() == team.path.read_bytes()


def test_decisions_are_written_as_approved_lines_and_sync_without_changes(team):
    team.review_words("sol-o-ni ta-ka kal-ima ne-ma--to")
    team.exclude_words("mar")
    written = team.write_back_text()
    assert written == build_file("*kal=ima *ne=ma-to *sol=o=ni *ta=ka")
    revision = store.get_latest_revision(team.project)
    team.sync_file(written)
    assert store.get_latest_revision(team.project) == revision


def test_a_sync_follows_approvals_withdrawals_and_new_guesses(team):
    team.sync_file(build_file("ka=li=ma *mar *so=lo=ni tak=a"))
    assert describe_words(team) == "ka-li-ma *mar *so-lo-ni tak-a"


def test_approving_a_guess_overrides_a_later_prediction_even_if_that_was_exported(team):
    add_words(team.word_list, "solo-ni tak-a", predicted=True)
    written = team.write_back_text("--predictions")
    assert written == build_file("*ka=li=ma *mar solo=ni tak=a")
    team.sync_file(build_file("*ka=li=ma *mar *so=lo=ni *tak=a"))
    assert describe_words(team) == "*ka-li-ma *mar *so-lo-ni *tak-a"


def test_approving_the_imported_guess_overrides_a_later_prediction(team):
    add_words(team.word_list, "solo-ni", predicted=True)
    team.sync_file(build_file("*ka=li=ma *mar *so=lo=ni ta=ka"))
    assert describe_words(team) == "*ka-li-ma *mar *so-lo-ni ta-ka"


def test_a_guess_contradicts_neither_a_decision_nor_a_source(team):
    team.review_words("sol-o-ni")
    team.import_other_file("tak-a\n")
    team.sync_file(build_file("*ka=li=ma *mar solo=ni taka"))
    assert (team.words, team.get_conflicts("soloni")) == ("ka-li-ma mar sol-o-ni tak-a", [])
    assert team.write_back_text() == build_file("*ka=li=ma *mar *sol=o=ni *tak=a")


def test_writing_replaces_a_new_guess_but_not_a_new_approval_or_withdrawal(team):
    team.review_words("sol-o-ni tak-a")
    team.save_file(build_file("ka=li=ma *mar solo=ni *ta=ka"))
    assert team.write_back_text() == build_file("ka=li=ma *mar *sol=o=ni *ta=ka")
    assert "sync it first (2): kalima, taka" in team.output


def test_the_file_keeps_its_own_marks_and_decomposed_letters(runner):
    header = 'HardHyphen = "‐"\nSoftHyphen = "-"\n'
    runner.import_file(f"{header}z\u030ca-bka‐to\n", name="a.txt")
    runner.review_words("žab-ka--to zu-by--to")
    assert set(runner.write_back_text().removeprefix(header).split()) == {"*z\u030cab-ka‐to", "*zu-by‐to"}
