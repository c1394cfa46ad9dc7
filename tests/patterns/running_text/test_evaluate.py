"""`evaluate --frequencies`."""

import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from tests.hyphsite.management.test_engine_commands import run_command, write_file
from tests.patterns.lab.helpers import generate_word_text
from wordlists.core.text.spelling import strip_breaks

COMMAND = "evaluate words.wlh --patterns n.pat --frequencies counts.txt"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("words.wlh", "Ba-na-na\nta-ble\nban-anas\nmono\nmin-ute\nmi-nute\nba-nal\n")
    write_file("n.pat", "1n\n")


def evaluate_text(counts, options=""):
    write_file("counts.txt", counts)
    return json.loads(run_command(f"{COMMAND} --json {options}")[0])["running_text"]


def test_each_token_counts_once_and_short_words_do_not_count():
    assert evaluate_text("banana 40\nBanana 10\ntable 30\nbananas 20\nmono 900\nunlisted 300\n") == {
        "text_tokens": 400,
        "words": 3,
        "tokens": 100,
        "bad_tokens": 20,
        "missed_tokens": 50,
        "coverage": 0.25,
        "bad_per_10000": 2000,
        "missed_per_10000": 5000,
        "wrong_words": [
            {"expected": "ta-ble", "actual": "table", "count": 30, "has_bad_break": False},
            {"expected": "ban-anas", "actual": "ba-na-nas", "count": 20, "has_bad_break": True},
        ],
    }


@pytest.mark.parametrize(
    "text",
    [
        "Banana table, banana banana.",
        "banana\ntable\nbanana\nbanana\n",
        "The banana is on a table.\nA banana is not a 9mm gun.\nSo it is a banana, as we say.\n",
        "Banana,\tso a table\nbanana, banana\n",
    ],
)
def test_the_counts_may_come_from_a_text(text):
    score = evaluate_text(text, "--format wlh --max-rejected 0")
    assert (score["tokens"], score["missed_per_10000"], score["coverage"]) == (4, 2500, 1)


def test_a_spelling_that_is_listed_twice_is_scored_by_its_first_line():
    score = evaluate_text("minute 8\n")
    assert (score["words"], score["coverage"], score["bad_tokens"]) == (1, 1, 8)


def test_weights_do_not_count_and_unscored_gaps_are_not_shown_as_errors():
    write_file("words.wlh", "5t-a-b3le\nba0nal\n")
    score = evaluate_text("table 1\nbanal 3\n")
    assert (score["bad_tokens"], score["missed_tokens"], score["tokens"]) == (0, 1, 4)
    assert score["wrong_words"][0]["expected"] == "ta-ble"


def test_the_output_starts_with_running_text():
    write_file("counts.txt", "banana 70\ntable 30\nunlisted 100\n")
    lines = [" ".join(line.split()) for line in run_command(COMMAND)[0].splitlines()]
    assert lines[0].startswith("Running text")
    assert lines[2] == "2 listed words 50.0% 0.0 3000.0"
    assert "ta-ble table 30 missed" in lines
    assert lines[-2].startswith("good bad missed")


def test_a_text_without_listed_words_has_no_rates():
    assert evaluate_text("unlisted 5\n")["bad_per_10000"] is None
    assert "its errors are not known" in run_command(COMMAND)[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("counts.csv", "word\nbanana\n", "no frequencies"), ("counts.txt", "", "no words")],
)
def test_a_file_without_counts_is_rejected(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(CommandError, match=f"{name}.*{message}"):
        run_command(COMMAND.replace("counts.txt", name))


def test_each_fold_is_scored_by_the_patterns_that_did_not_learn_it():
    texts = [text for text in generate_word_text(60).split() if len(strip_breaks(text)) >= 5]
    write_file("words.wlh", "\n".join(texts))
    write_file("counts.txt", "".join(f"{strip_breaks(text)} 2\n" for text in texts))
    metrics = json.loads(
        run_command("evaluate words.wlh --profile correctopt --folds 2 --frequencies counts.txt --json")[0]
    )
    total = metrics["running_text"]
    assert (total["tokens"], total["coverage"]) == (2 * len(texts), 1)
    assert total["missed_tokens"] == sum(fold["running_text"]["missed_tokens"] for fold in metrics["folds"])
    for fold in metrics["folds"]:
        assert 0 < fold["running_text"]["missed_tokens"] <= 2 * fold["missed"]
