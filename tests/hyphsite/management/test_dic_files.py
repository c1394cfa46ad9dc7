from pathlib import Path

import pyphen
import pytest
from django.core.management import CommandError

from tests.hyphsite.management.test_fix import run_command
from tests.patterns.formats.dic_files import GERMAN, HUNGARIAN


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("de.dic").write_bytes(GERMAN)
    Path("words.wls").write_text("motorzucker\nhausen\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("hu", "asszony\nasszonnyal\n", "a{ssz/sz-sz}ony\na{ssz/sz-sz}o{nny/ny-ny}al\n"),
        ("ca", "cancel·lar\nl'inèdit\n", "can-cel{·/-}lar\nl'in-è-dit\n"),
    ],
)
def test_hyphenate_writes_changes_of_spelling(language, words, expected):
    Path("words.wls").write_text(words)
    assert run_command(f"hyphenate {pyphen.LANGUAGES[language]} words.wls")[0] == expected


def test_explain_names_joints_and_changes():
    output = run_command("hyphenate de.dic words.wls --explain")[0]
    assert "motor1  of the first level splits motor|zucker" in output
    assert "wins: break as motorzuk-ker" in output


def test_diff_sees_a_change_of_spelling():
    Path("new.dic").write_bytes(GERMAN.replace(b"c1k/k=k,1,2\n", b""))
    assert run_command("diff de.dic new.dic words.wls")[0] == "mo-tor-zu{ck/k-k}er\tmo-tor-zucker\n"


def test_fix_gives_the_same_bytes_if_nothing_is_wrong():
    Path("right.wlh").write_text("mo-tor-zucker\n")
    run_command("fix de.dic right.wlh -o out.dic")
    assert Path("out.dic").read_bytes() == GERMAN


def test_a_correction_that_the_file_forbids_is_rejected():
    Path("wrong.wlh").write_text("motor'-te-re\n")
    with pytest.raises(CommandError, match="own rules forbid"):
        run_command("fix de.dic wrong.wlh -o out.dic")


@pytest.mark.parametrize("data", [GERMAN, HUNGARIAN])
def test_such_a_file_is_no_base(data):
    Path("base.dic").write_bytes(data)
    Path("words.wlh").write_text("hau-sen\n")
    with pytest.raises(CommandError, match="Nothing can be trained on top"):
        run_command("train words.wlh --base base.dic --profile init1 -o out.pat")
