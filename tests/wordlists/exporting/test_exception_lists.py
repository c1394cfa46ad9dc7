import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from tests.factories import add_words, make_list, make_member, make_project
from tests.hyphsite.api.client import ApiClient
from tests.patterns.lab.helpers import make_pattern_set
from tests.wordlists.formats.helpers import parse_file
from wordlists.exporting.exports import ListExport
from wordlists.models import Role

WORDS = "a-bout-face Exampleton Nord--Ost-see Zu{ck/k-k}er<hut-te"
EXPORT_URL = "/p/czech/lists/main/export/"


def export_text(word_list, format):
    return b"".join(ListExport(word_list, format).iter_chunks()).decode()


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("libreoffice", "--- about=face About=face Exampleton= Nord-Ost=see Zuc[1k]ker=hut=te"),
        ("indesign", "\ufeffabout~face ~Exampleton Nord-Ost~see Zucker~hut~~te"),
        ("paratext", "*a=bout=face *Exampleton *Nord-Ost=see *Zucker=hut=te"),
    ],
)
def test_line_formats(project, format, expected):
    assert " ".join(export_text(make_list(project, WORDS), format).split()).endswith(expected)


def test_hyphenopoly_gets_capitals_apostrophes_and_the_parts_of_compounds(db):
    word_list = make_list(make_project(language="tr"), "is-tan Po-lish pol-ish ku-zey--is-t-an l'ar-bre")
    assert set(json.loads(export_text(word_list, "hyphenopoly"))["global"].split(", ")) == {
        *("is-tan", "İs-tan", "Po-lish", "pol-ish", "ku-zey", "Ku-zey"),
        *("l'ar-bre", "l’ar-bre", "L'ar-bre", "L’ar-bre"),
    }


@pytest.mark.parametrize("format", ["tex", "babel", "libreoffice", "indesign", "hyphenopoly", "paratext"])
def test_an_export_is_detected_and_read_back(project, format):
    export = ListExport(make_list(project, "Ko-le-no Praha Žá-ba Αλ-φα"), format)
    file, words = parse_file(b"".join(export.iter_archive_chunks()), "main.zip", language="cs")
    assert ([word.text for word in words], file.rejected_lines) == (
        ["Ko-le-no", "Praha", "Žá-ba", "Αλ-φα"],
        [],
    )
    assert all(word.hyphenated and not word.predicted for word in words)


def test_the_sections_of_a_tex_export_are_read_back(db):
    words = "ca-fé Nord--Ost-see ta-ble Zu{ck/k-k}er"
    text = export_text(make_list(make_project(language="en"), words), "tex")
    assert {word.marked_text for word in parse_file(text, "a.tex")[1]} == {*words.split(), "Zucker"}


def test_a_tex_file_has_no_text_of_users_but_the_words(db):
    word_list = make_list(make_project("\\input{x}"), "ko-lo", name="}\\bye", citation="\\bye")
    assert export_text(word_list, "tex").split("\n")[2:] == ["\\hyphenation{", "ko-lo", "}", ""]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("house.TEX", "\\hyphenation{\nko-lo"),
        ("house.dic", "OOoUserDict1"),
        ("house.json", '{"global"'),
        ("hyphenatedWords.txt", "*ko=lo"),
    ],
)
def test_the_name_of_the_output_selects_the_format(runner, tmp_path, name, expected):
    runner.import_file("ko-lo\n")
    runner.run_command("export_list", runner.list_path, "-o", tmp_path / name)
    assert expected in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export_list czech/main -o out.docx", "must be one of .wlh"),
        ("export_list czech/main -o out.txt", "give --format"),
        ("export_list czech/main --into words.wlh -o out.tex", "keeps the format"),
        ("export_list czech/main --differing-from n.tex -o n.tex", "also uses that file"),
        ("export_list czech/main --differing-from n.tex --status predicted", "Only sourced and reviewed"),
        ("train words.wlh -o out.docx", "must be one of .tex"),
        ("tune words.wlh -o out.docx --max-patterns 10", "must be one of .tex"),
    ],
)
def test_invalid_arguments_write_nothing(runner, tmp_path, monkeypatch, arguments, message):
    runner.import_file("ko-lo\n")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "n.tex").write_text("\\patterns{1n}")
    with pytest.raises(CommandError, match=message):
        runner.run_command(*arguments.split())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["n.tex", "words.wlh"]


@pytest.fixture
def house_list(project):
    """A list of which `1n 1ma` breaks only `ban-ana`, `Canon`, `ta-ble` and `Zucker` wrongly."""
    word_list = make_list(project, "ban-ana Canon ta-ble ca-nal a-nil Zu{ck/k-k}er di<ner ci-ne-ma")
    add_words(word_list, "cine-ma", "conflicting.wlh")
    add_words(word_list, "vo-da", "guesses.wlh", predicted=True)
    return word_list


def test_only_verified_words_that_the_patterns_get_wrong_are_written(runner, house_list, tmp_path):
    (patterns := tmp_path / "n.tex").write_text("\\patterns{1n 1ma}")
    arguments = "export_list", runner.list_path, "--differing-from", patterns, "-o", tmp_path / "out.wlh"
    assert runner.run_command(*arguments).endswith("already break as listed: 4.")
    assert (tmp_path / "out.wlh").read_text().split() == ["ban-ana", "Canon", "ta-ble", "Zucker"]
    runner.run_command(*arguments, "--right", 4)
    assert (tmp_path / "out.wlh").read_text().split() == ["ban-ana"]


def test_a_break_outside_the_margins_of_the_source_is_not_wrong(runner, tmp_path):
    runner.import_file("ca-nal\nab-cna\n", "--left", 3, "--right", 3)
    (patterns := tmp_path / "n.pat").write_text("1n b1c")
    summary = runner.run_command(
        "export_list", runner.list_path, "--differing-from", patterns, "-o", tmp_path / "out"
    )
    assert summary.startswith("Words written: 0")


def test_the_page_and_the_api_compare_with_a_set_or_a_file(client, project, house_list):
    user, pattern_set = make_member(project, Role.VIEWER), make_pattern_set(project, "1n 1ma")
    client.force_login(user)
    expected = b"ban-ana\nCanon\nta-ble\nZucker\n"

    def post_form(data=b"", **fields):
        files = {"patterns_file": SimpleUploadedFile("n.pat", data)} if data else {}
        return client.post(EXPORT_URL, {"format": "wlh", **files, **fields})

    assert post_form(differing_from=pattern_set.pk).getvalue() == expected
    assert post_form(b"1n 1ma").getvalue() == expected
    assert "not both" in post_form(b"1n", differing_from=pattern_set.pk).text
    assert "n.pat, line 1" in post_form(b"a12b").text
    api = ApiClient(user)
    assert api.get("lists/main/export", differing_from=pattern_set.pk) == expected
    other_set = make_pattern_set(make_project("Other"), "1n")
    api.get("lists/main/export", 404, differing_from=other_set.pk)
    assert "valid choice" in post_form(differing_from=other_set.pk).text
