"""`check_document` on files."""

import io

import pytest
from django.core.management import CommandError, call_command

from tests.synthetic_words import generate_words
from wordlists.core.text.spelling import strip_breaks


@pytest.fixture
def run_check(tmp_path):
    def run_command(html, *options, patterns="1n 1t", patterns_name="set.pat", **lists):
        (tmp_path / patterns_name).write_text("\n".join(patterns.split()), encoding="utf-8")
        (tmp_path / "book.html").write_text(f"<!DOCTYPE html><p>{html}</p>", encoding="utf-8")
        arguments = [tmp_path / patterns_name, tmp_path / "book.html", *options]
        for name, words in lists.items():
            (tmp_path / name).write_text("\n".join(words.split()), encoding="utf-8")
            arguments += [f"--{name.replace('_', '-')}", tmp_path / name]
        output = io.StringIO()
        call_command("check_document", *map(str, arguments), stdout=output, stderr=io.StringIO())
        return [line.split("\t") for line in output.getvalue().splitlines()]

    return run_command


def test_bad_breaks_come_first_and_then_frequent_words(run_check):
    rows = run_check(
        "Koloto koloto koloto koloto. Canal. Tonal, semi-tonal <code>canal canal</code> banana",
        against="ko-lo-to can-al ton-al ba-na-na se-mi",
    )
    assert [row[:3] for row in rows] == [
        ["to-nal", "ton-al", "2"],
        ["Ca-nal", "Can-al", "1"],
        ["kolo-to", "ko-lo-to", "4"],
        ["semi", "se-mi", "1"],
    ]
    assert rows[0][3] == "bad break: a trusted list has the word"
    assert rows[2][3] == "missed break: a trusted list has the word"


def test_a_gap_outside_the_minimums_or_in_conflict_is_no_error_of_the_list(run_check):
    rows = run_check("tonal banana", "--right", "3", against="to-nal ton-al ba-na-na")
    assert [row for row in rows if "trusted" in row[3]] == []


def test_the_model_finds_a_bad_break_in_a_word_that_no_list_has(run_check):
    words = generate_words(1500, seed=1)
    expected, *trusted = sorted(words, key=len, reverse=True)
    spelling = strip_breaks(expected)
    gap = expected.index("-") + 1
    rows = run_check(spelling, patterns=f".{spelling[:gap]}1{spelling[gap:]}.", against=" ".join(trusted))
    [(text, proposal, _count, reason)] = rows
    assert text == f"{spelling[:gap]}-{spelling[gap:]}"
    assert proposal.split("-")[0] == expected.split("-")[0]
    assert reason.startswith("bad break") and "similar words" in reason


def test_a_break_that_changes_the_spelling_is_not_missed(run_check):
    patterns = "UTF-8 c1k/k=k,1,2"
    assert run_check("zucker", patterns=patterns, patterns_name="set.dic", against="zuc-ker") == []


def test_the_house_style_overrides_the_list(run_check):
    html, against = "Tonal tonal. Nanton banana", "to-nal nan-ton ba-na-na"
    rows = run_check(html, "--never-break-names", against=against, never_break="Banana")
    assert rows == [
        ["Na-n-ton", "Nanton", "1", "bad break: the house style never breaks a name"],
        ["ba-na-na", "banana", "1", "bad break: the house style never breaks it"],
    ]


def test_a_document_with_no_word_is_an_error(run_check):
    with pytest.raises(CommandError, match=r"book\.html: there are no words"):
        run_check("12 <code>tonal</code>")
    assert run_check("a to") == []
