"""`evaluate --hyphenated`."""

import json

import pytest
from django.core.management import CommandError

from tests.hyphsite.management.test_engine_commands import run_command, write_file

COMMAND = "evaluate words.wlh --hyphenated output.txt"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("words.wlh", "Ba-na-na\nta-ble\nban-anas\nNoord--Hol-land\n")


def evaluate_output(output):
    write_file("output.txt", output)
    stdout, stderr = run_command(f"{COMMAND} --json")
    metrics = json.loads(stdout)
    return [metrics[name] for name in ("good", "bad", "missed", "unmatched_words")], stderr


def test_the_output_of_patterns_scores_as_they_do():
    write_file("words.wlh", "2Ba-na-na\n1ta-b0le\nban-anas\nmin-ute\nmi-nute\n")
    write_file("n.pat", "1n\n1l\n")
    write_file("counts.txt", "banana 40\ntable 30\nbananas 20\n")
    write_file("output.txt", run_command("hyphenate n.pat words.wlh --right 3")[0])
    options = "--frequencies counts.txt --json --right 3"
    expected = json.loads(run_command(f"evaluate words.wlh --patterns n.pat {options}")[0])
    del expected["patterns"], expected["trie_nodes"]
    assert json.loads(run_command(f"{COMMAND} {options}")[0]) == expected | {"unmatched_words": 0}
    table = run_command(f"{COMMAND} --frequencies counts.txt")[0]
    assert "3 listed words" in table
    assert table.splitlines()[-2].split()[-1] == "F(1/7)"


@pytest.mark.parametrize("mark", ["-", "\u00ad"])
def test_order_case_and_real_hyphens_do_not_matter(mark):
    output = "TA*BLE\nnoord-hol*land\nb*ana*nas\nba*na*na\n".replace("*", mark)
    assert evaluate_output(output) == ([4, 1, 1, 0], "")


def test_a_missing_or_respelled_word_is_reported_and_wrong_at_every_gap():
    counts, notes = evaluate_output("ba-na-na\nta-bel\nnoord--hol-land\n")
    assert counts == [3, 4, 2, 2]
    assert "wrong at every gap: 2 (table, bananas)" in notes
    assert "not scored: 1 (tabel)" in notes


def test_the_first_of_several_hyphenations_counts():
    counts, notes = evaluate_output("table\nba-na-na\nta-ble\nban-anas\nnoord--hol-land\n")
    assert counts == [4, 0, 1, 0]
    assert "by the first: 1 (table)" in notes


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("oth-er\n", "", "output.txt: it has none of the listed words"),
        ("", "", "output.txt"),
        ("ta-ble\n", "--folds 2", "--folds"),
        ("ta-ble\n", "--max-patterns 5", "has no patterns"),
        ("ta-ble\n", "--max-bad 0", "above --max-bad"),
    ],
)
def test_errors(output, options, message):
    write_file("output.txt", output)
    with pytest.raises(CommandError, match=message):
        run_command(f"{COMMAND} {options}")
