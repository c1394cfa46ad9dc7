import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from patterns.engine.recipe import PROFILES
from tests.external_resources import require_patgen
from tests.patterns.engine.word_lists import join_lines, load_real_words

MANAGE = Path(__file__).parents[3] / "manage.py"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("words.wlh", "Ba-na-na\nba-nal\nta-ble\nca-ble\n")
    write_file("n.pat", "1n\n")


def write_file(name, text):
    Path(name).write_text(text, encoding="utf-8")


def read_file(name):
    return Path(name).read_text(encoding="utf-8")


def run_command(command_line):
    output, error_output = io.StringIO(), io.StringIO()
    call_command(*command_line.split(), stdout=output, stderr=error_output)
    return output.getvalue(), error_output.getvalue()


def test_train_writes_what_patgen_does():
    words = load_real_words("uk-wiktionary", 1000)
    write_file("words.wlh", "\ufeff" + join_lines(words).upper().replace("\n", " \r\n"))
    write_file("base.pat", "а1\n2й\n")
    write_file("levels.in", "1 3 1 5 1\n1 3 1 5 1\n")
    expected = require_patgen().run(words, PROFILES["correctopt"][:2], 1, 3, ["а1", "2й"])
    output, _ = run_command(
        "train words.wlh --profile levels.in -o o.pat --left 1 --right 3 --base base.pat --marked m --json"
    )
    assert (read_file("o.pat"), read_file("m")) == (
        join_lines(expected.patterns),
        join_lines(expected.marked),
    )
    metrics = json.loads(output)
    assert [metrics[key] for key in ("good", "bad", "missed")] == [
        expected.good,
        expected.bad,
        expected.missed,
    ]
    assert [level["level"] for level in metrics["levels"]] == [3, 4]


def test_train_prints_the_levels_and_reports_a_bad_line():
    write_file("words.wlh", "ba-na-na\nb?d\nba-nal\n")
    output, error_output = run_command("train words.wlh --profile correctopt -o o.pat")
    assert [row.split()[:5] for row in output.splitlines()[:2]] == [
        ["level", "patterns", "good", "bad", "missed"],
        ["1", "1", "3", "0", "0"],
    ]
    assert "words.wlh, line 2: 'b?d'" in error_output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train none.wlh -o o.pat", "none.wlh: No such file"),
        ("train n.pat -o o.pat", "n.pat: "),
        ("train words.wlh -o words.wlh", "also uses"),
        ("train words.wlh -o o.pat --marked o.pat", "also uses"),
        ("train words.wlh -o no/o.pat", "no such directory"),
        ("train words.wlh -o o.pat --profile corect", "correctopt"),
        ("train words.wlh -o o.pat --profile words.wlh", "words.wlh: .*profile"),
        ("train words.wlh -o o.pat --left 0", "from 1 to 99"),
        ("hyphenate words.wlh words.wlh", "words.wlh, line 1"),
        ("evaluate words.wlh", "--patterns"),
        ("evaluate words.wlh --patterns n.pat --folds 2", "--profile"),
        ("evaluate words.wlh --profile liang --folds 5", "fewer different words"),
        ("evaluate words.wlh --patterns n.pat --min-f-score 98", "from 0 to 1"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(CommandError, match=message) as raised:
        run_command(line)
    assert "\n" not in str(raised.value)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_hyphenate_keeps_case_and_lines():
    write_file("words.txt", "BANANA\nb?d\n\nbanal-banal\n")
    output, error_output = run_command("hyphenate n.pat words.txt")
    assert output == "BA-NA-NA\nb?d\n\nba-nal--ba-nal\n"
    assert "line 2" in error_output


def test_hyphenate_takes_the_files_minimums_unless_told():
    write_file("n.dic", "UTF-8\nLEFTHYPHENMIN 2\nRIGHTHYPHENMIN 3\n1n\n")
    write_file("words.txt", "banana\n")
    assert run_command("hyphenate n.dic words.txt")[0] == "ba-nana\n"
    assert run_command("hyphenate n.dic words.txt --right 2")[0] == "ba-na-na\n"


def test_explain_says_which_pattern_wins():
    write_file("n.pat", "1n\n.ba2n\n")
    write_file("words.txt", "banana\n")
    assert run_command("hyphenate n.pat words.txt --explain")[0].splitlines() == [
        "bana-na",
        "  .ba2n  ba2nana wins: no break",
        "  1n     ba1nana loses to 2",
        "  1n     bana1na wins: break",
    ]


@pytest.mark.slow
def test_hyphenate_reads_standard_input_in_any_locale_without_a_data_directory():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "HYPHSITE_DATA": "data"}
    command = [sys.executable, MANAGE, "hyphenate", "n.pat"]
    completed = subprocess.run(
        command, input="bánana\n".encode(), capture_output=True, env=environment, check=True
    )
    assert completed.stdout.decode() == "bá-na-na\n"
    assert not Path("data").exists()


def test_evaluate_patterns():
    metrics = json.loads(run_command("evaluate words.wlh --patterns n.pat --json")[0])
    expected = {"good": 3, "bad": 0, "missed": 2, "precision": 1, "recall": 0.6, "f_score": 150 / 152}
    assert metrics == pytest.approx(expected | {"patterns": 1, "trie_nodes": 256})


def test_evaluate_sums_the_folds():
    metrics = json.loads(run_command("evaluate words.wlh --profile correctopt --folds 2 --json")[0])
    assert metrics["good"] + metrics["missed"] == 5
    assert metrics["good"] == sum(fold["good"] for fold in metrics["folds"])


def test_a_missed_threshold_fails_the_command():
    run_command("evaluate words.wlh --patterns n.pat --min-recall 0.6 --max-bad 0")
    with pytest.raises(CommandError, match=r"f_score is 0.986842, below .*; missed is 2") as raised:
        run_command("evaluate words.wlh --patterns n.pat --min-f-score 0.99 --max-missed 0")
    assert raised.value.returncode == 3


@pytest.mark.parametrize("word_count", [1, 20])
def test_hyphenate_breaks_words_with_digits(word_count):
    write_file("x.dic", "UTF-8\nNEXTLEVEL\n7-/=-,1,1\n1ku\n1do\n1wy\n")
    write_file("words.txt", "100-sekundowy\n" * word_count)
    output, error_output = run_command("hyphenate x.dic words.txt")
    assert output == "100{--/---}se-kun-do-wy\n" * word_count
    assert "skipped" not in error_output


@pytest.mark.parametrize("threshold", ["--max-missed 0", "--min-recall 1", "--max-rejected 1"])
def test_rejected_lines_fail_a_threshold(threshold):
    write_file("words.wlh", "ba-na-na\nb?d\nta-ble!\n")
    with pytest.raises(CommandError, match="rejected lines: 2, above --max-rejected") as raised:
        run_command(f"evaluate words.wlh --patterns n.pat {threshold}")
    assert raised.value.returncode == 3
    run_command("evaluate words.wlh --patterns n.pat --max-patterns 1")
    run_command("evaluate words.wlh --patterns n.pat --max-missed 0 --max-rejected 2")


@pytest.mark.parametrize(
    "line",
    [
        "hyphenate x.pat words.wlh",
        "diff x.pat n.pat words.wlh",
        "diff n.pat x.pat words.wlh",
        "evaluate words.wlh --patterns x.pat",
        "fix x.pat words.wlh -o o.pat",
        "train words.wlh --base x.pat -o o.pat",
    ],
)
def test_the_notes_of_the_pattern_reader_are_printed_once(line):
    write_file("x.pat", "1ba 1na 2n/")
    assert run_command(line)[1].count("x.pat: Patterns that no word can match are not used: 1") == 1


@pytest.mark.parametrize("line", ["hyphenate x.pat words.wlh", "evaluate words.wlh --patterns x.pat"])
def test_letters_that_no_pattern_contains_are_named(line):
    write_file("x.pat", "1na 1s")
    write_file("words.wlh", "Na-nas\n")
    assert run_command(line)[1] == ""
    write_file("words.wlh", "Na-naß\n")
    assert run_command(line)[1].endswith("hyphenated wrongly: ß\n")


def test_train_reports_breaks_before_combining_marks():
    write_file("levels.in", "1 1 1 1 1\n")
    write_file("words.wlh", "the-ab\nshe-ab\nwhe-ab\nthe\u0331re\n" + "bbab\n" * 4)
    error_output = run_command("train words.wlh --profile levels.in -o o.pat")[1]
    assert "before a combining mark: 1." in error_output
    assert Path("o.pat").read_text() == "e1\n"


@pytest.mark.parametrize("name", ["o.pat", "o", "o.tex", "o.xml", "o.dic"])
def test_train_writes_the_format_of_the_extension_with_guards_for_marks(name):
    write_file("words.wlh", "the-ab\nshe-ab\nwhe-bb\nbbe-ba\nbbax\u0331\n")
    run_command(f"train words.wlh -o {name}")
    text = Path(name).read_text()
    assert "2\u0331" in text.split()
    assert ("\\patterns{" in text, "<patterns>" in text) == (name == "o.tex", name == "o.xml")
