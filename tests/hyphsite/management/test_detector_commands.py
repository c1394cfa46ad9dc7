import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from tests.hyphsite.management.test_engine_commands import read_file, run_command, write_file
from tests.patterns.engine.opinion.synthetic_language import generate_regular_words
from tests.patterns.engine.word_lists import join_lines

WORDS = generate_regular_words(1000)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("words.wlh", join_lines([*WORDS, "Pat-a-ko--Me-li", "Pat-a-ko--Me-li", "sa0ta-ko"]))


def test_suspects_lists_each_word_once_as_it_was_written():
    rows = [line.split("\t") for line in run_command("suspects words.wlh")[0].splitlines()]
    assert rows[0][:2] == ["Pat-a-ko--Me-li", "Pa-ta-ko--Me-li"]
    assert sorted(row[0] for row in rows[1:]) == sorted([*WORDS, "sata-ko"])
    doubts = [float(row[2]) for row in rows]
    assert doubts == sorted(doubts, reverse=True)
    assert doubts[0] > 0.9 > 0.5 > doubts[1]
    assert run_command("suspects words.wlh --top 3")[0].splitlines() == ["\t".join(row) for row in rows[:3]]


def test_suspects_rejects_bare_words():
    write_file("bare.wls", "banana\n")
    with pytest.raises(CommandError, match=r"bare\.wls: there are no hyphenated words"):
        run_command("suspects bare.wls")


@pytest.mark.slow
def test_tune_writes_patterns_that_its_recipe_repeats():
    write_file("bare.txt", "Solari\nte-ma\n")
    output, _ = run_command(
        "tune words.wlh -o tuned.pat --seconds 1 --max-patterns 30 --vocabulary bare.txt --json"
    )
    assert 0 < json.loads(output)["patterns"] == len(read_file("tuned.pat").split()) <= 30
    write_file("found.json", output)
    run_command("tune words.wlh -o again.pat --vocabulary bare.txt --repeat found.json")
    assert read_file("again.pat") == read_file("tuned.pat")


@pytest.mark.slow
@pytest.mark.parametrize("goal_options", ["--goal f-score", "--max-missed-rate 0.5"])
def test_tune_counts_the_guards_of_combining_marks_in_its_size_limit(goal_options):
    write_file("marks.wlh", read_file("words.wlh") + "\u0e01\u0e34\u0e19-\u0e14\u0e35\u0e01\n")
    run_command(f"tune marks.wlh -o tuned.pat --seconds 1 --max-patterns 40 {goal_options}")
    assert 16 < len(read_file("tuned.pat").split()) <= 40


def test_tune_writes_the_format_of_the_output_extension():
    write_file("found.json", json.dumps({"recipe": {"profile": [[1, 3, 1, 1, 1]]}}))
    run_command("tune words.wlh -o tuned.tex --repeat found.json")
    assert "\\patterns{" in read_file("tuned.tex")


def test_tune_reads_the_named_column_of_its_vocabulary():
    write_file("forms.csv", "word,form\nsolari,solarim\ntema,temam\nkola,ko+la\n")
    _, error_output = run_command(
        "tune words.wlh -o tuned.pat --seconds 1 --vocabulary forms.csv --word-column form"
    )
    assert "forms.csv, line 4" in error_output  # Only that column has an invalid word.


def test_tune_marks_the_best_trial_and_names_the_words_of_its_metrics():
    output, error_output = run_command("tune words.wlh -o tuned.pat --seconds 1 --goal smallest")
    assert output.count("*") == 1
    assert "correctopt" in output
    assert "held-out words" in error_output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o words.wlh", "also uses that file"),
        ("-o out.pat --max-missed-rate 5", "between 0 and 1"),
        ("-o out.pat --max-missed-rate 0.1 --goal f-score", "cannot be combined"),
        ("-o out.pat --repeat words.wlh", "not what `tune --json` prints"),
    ],
)
def test_tune_rejects_before_it_works(arguments, message):
    with pytest.raises(CommandError, match=message):
        run_command(f"tune words.wlh {arguments}")
    assert not Path("out.pat").exists()
