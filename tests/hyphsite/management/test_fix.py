import io
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

PATTERNS = "% Mine\r\n\\patterns{\r\n1b2l\r\n1nh\r\n1-\r\n}\r\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.tex").write_bytes(PATTERNS.encode())
    Path("wrong.txt").write_text("Sub-li-nhar\n")
    Path("words.txt").write_text("sublinhar 50\nsublinham 2\nsublime 30\nSublinhou 7\n")


def run_command(arguments):
    output, notes = io.StringIO(), io.StringIO()
    call_command(*arguments.split(), stdout=output, stderr=notes)
    return output.getvalue(), notes.getvalue()


def test_fix_adds_a_line_and_prints_the_other_words_frequent_first():
    output, notes = run_command("fix in.tex wrong.txt -o out.tex --vocabulary words.txt --patch fix.patch")
    assert Path("out.tex").read_bytes() == PATTERNS.replace("}", ".su2b3lin\r\n}").encode()
    assert output == "Su-bli-nhou\tSub-li-nhou\nsu-bli-nham\tsub-li-nham\n"
    assert "Lines added: 1." in notes
    assert "su-bli-nhar -> sub-li-nhar" in Path("fix.patch").read_text()
    assert run_command("diff in.tex out.tex words.txt")[0] == "su-bli-nhar\tsub-li-nhar\n" + output


@pytest.mark.parametrize("text", ["", "\ufeff# nothing yet\r\n", "su-blime\n"])
def test_with_nothing_to_correct_it_is_the_same_bytes(text):
    Path("wrong.txt").write_text(text)
    assert run_command("fix in.tex wrong.txt -o out.tex --vocabulary words.txt")[0] == ""
    assert Path("out.tex").read_bytes() == PATTERNS.encode()


def test_a_correction_overrules_the_protected_words_and_the_others_hold():
    Path("keep.wlh").write_text("su-bli-nhar\nsu-bli-nham\n")
    run_command("fix in.tex wrong.txt -o in.tex --keep keep.wlh")
    assert run_command("hyphenate in.tex keep.wlh")[0] == "sub-li-nhar\nsu-bli-nham\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [("sub-linhar\nsu-blinhar\n", "both sub-linhar and su-blinhar"), ("sub-li-nhar\nsub-@\n", "line 2")],
)
def test_bad_corrections_write_nothing(text, message):
    Path("wrong.txt").write_text(text)
    with pytest.raises(CommandError, match=message):
        run_command("fix in.tex wrong.txt -o out.tex")
    assert not Path("out.tex").exists()


def test_an_output_that_is_named_like_another_format_is_rejected():
    with pytest.raises(CommandError, match=r"Name a \.tex file"):
        run_command("fix in.tex wrong.txt -o out.dic")
    assert not Path("out.dic").exists()


def test_a_break_outside_the_minimums_is_named():
    Path("wrong.txt").write_text("a-bri-go\n")
    assert "corrections: 1, such as a-bri-go" in run_command("fix in.tex wrong.txt -o out.tex")[1]


def test_a_header_with_a_history_and_the_order_of_the_patterns_stay():
    header = (
        f"% title: Mine\n% changes:\n%     - date: 2001-02-03\n%       description: added 1nh\n% {'=' * 42}\n"
    )
    old = header + "\\patterns{\n1nh % digraphs first\n1-\n1b2l\n}\n"
    Path("in.tex").write_text(old)
    run_command("fix in.tex wrong.txt -o out.tex --vocabulary words.txt")
    assert Path("out.tex").read_text() == old.replace("}", ".su2b3lin\n}")
