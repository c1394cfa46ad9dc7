"""`hyphsite train` and `patterns.generate`."""

from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

import patterns
from tests.patterns.formats.dic_files import hyphenate_with_libhyphen
from tests.patterns.generating.word_lists import extract_spellings, format_wortliste, generate_compounds


def test_a_table_of_printed_forms(tmp_path):
    table, output_path = tmp_path / "words.csv", tmp_path / "hyph_hu.dic"
    table.write_text("word,hyphenation\nÖsszeg,Ösz-szeg\nmeggyes,megy-gyes\nkalap,ka-lap\n")
    call_command("train", table, "-o", output_path)
    words = ["összeg", "meggyes", "kalap"]
    assert hyphenate_with_libhyphen(output_path.read_bytes(), words, tmp_path) == [
        "ösz-szeg",
        "megy-gyes",
        "ka-lap",
    ]
    call_command("train", table, "-o", tmp_path / "hu.pat")
    assert patterns.hyphenate(patterns.load(tmp_path / "hu.pat"), words) == ["összeg", "meggyes", "ka-lap"]
    with pytest.raises(CommandError, match="no set of better breaks"):
        call_command("train", table, "-o", output_path, "--better", tmp_path / "better.tex")


@pytest.mark.slow
def test_the_command_and_python_write_the_same_files(tmp_path, capsys):
    texts = generate_compounds(2000)
    source = tmp_path / "words.wortliste"
    source.write_bytes(format_wortliste(texts))
    call_command("train", source, "-o", tmp_path / "a.dic", "--better", tmp_path / "a.tex")
    assert "files have two levels" in capsys.readouterr().err
    generated = patterns.generate(texts, "correctopt")
    generated.save(tmp_path / "b.dic")
    generated.save(tmp_path / "b.tex", better=True)
    for extension in "dic", "tex":
        assert (tmp_path / f"a.{extension}").read_bytes() == (tmp_path / f"b.{extension}").read_bytes()
    words = extract_spellings(texts)
    loaded = patterns.load(tmp_path / "a.dic")
    assert patterns.hyphenate(loaded, words) == patterns.hyphenate(generated.libhyphen, words)


def test_a_plain_list_gives_an_ordinary_dic(tmp_path):
    (tmp_path / "words.wlh").write_text("2ba-na-na\nba-nal\n")
    call_command("train", tmp_path / "words.wlh", "-o", tmp_path / "x.dic")
    assert hyphenate_with_libhyphen((tmp_path / "x.dic").read_bytes(), ["cabana"], tmp_path) == ["caba-na"]


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/reference/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    section = page.split("## Generating derived sets")[1]
    exec(section.split("```python")[1].split("```")[0], {})
    assert hyphenate_with_libhyphen(Path("hyph_hu.dic").read_bytes(), ["asszony"], tmp_path) == ["asz-szony"]
