from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command

from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from tests.external_resources import require_shared_file
from tests.factories import load_texts, make_project
from wordlists.exporting.exports import ListExport
from wordlists.importing import imports
from wordlists.importing.parsed_file import read_file
from wordlists.models import ListContents, Project, Source, WordList
from wordlists.projects.lists import find_list

pytestmark = pytest.mark.django_db


@pytest.fixture
def import_list(tmp_path, capsys):
    def run_import(list_path, data, *options, name="words.wlh"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        call_command("import_list", list_path, str(tmp_path / name), *options)
        return capsys.readouterr()

    return run_import


def test_it_creates_the_project_and_names_bad_lines(import_list):
    output = import_list("cs/main", "ko-lo\nx#y\nvo-da\n", "--language", "cs", "--source", "A book")
    assert output.out == "cs/main: 2 added, 1 refused\n"
    assert "words.wlh:2: x#y" in output.err
    assert load_texts(find_list("cs/main")) == ["ko-lo", "vo-da"]
    assert Project.objects.get().sources.get().citation == "A book"


def test_a_file_that_is_no_word_list_creates_nothing(import_list, capsys):
    with pytest.raises(CommandError, match=r"words\.wlh"):
        import_list("cs/main", bytes(range(256)))
    with pytest.raises(CommandError, match=r"words\.wlh"):
        import_list("cs/main", "ko-lo\n" + "x#y\n" * 50)
    assert not Project.objects.exists() and not capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("list_path", ["cs/main", "cs/new", "new/new"])
def test_an_import_that_fails_at_its_last_write_leaves_nothing(import_list, list_path):
    import_list("cs/main", "ko-lo", "--source", "A book")
    with patch.object(ListContents, "save", side_effect=OSError), pytest.raises(OSError):
        import_list(list_path, "vo-da")
    assert [model.objects.count() for model in (Project, WordList, Source)] == [1, 1, 1]
    assert import_list(list_path, "vo-da").out == f"{list_path}: 1 added\n"


@pytest.mark.slow
@pytest.mark.parametrize("other", ["cs/main", "cs/other"])
def test_two_imports_may_both_create_the_project(import_list, other):
    def import_other_then_read(*arguments):
        with patch.object(imports, "read_file", read_file):
            imports.run_import(other.split("/"), "other.wlh", lambda: b"vo-da", {})
        return read_file(*arguments)

    with patch.object(imports, "read_file", import_other_then_read):
        import_list("cs/main", "ko-lo")
    assert "ko-lo" in load_texts(find_list("cs/main")) and "vo-da" in load_texts(find_list(other))


def test_the_overview_shows_a_failed_import_until_the_next_job(import_list, client, superuser):
    import_list("cs/main", "ko-lo")
    with pytest.raises(CommandError):
        import_list("cs/main", bytes(range(256)), name="picture.wlh")
    client.force_login(superuser)
    assert "Importing picture.wlh" in client.get("/p/cs/").text
    import_list("cs/main", "vo-da")
    assert "picture.wlh" not in client.get("/p/cs/").text
    assert [job.state for job in Job.objects.order_by("pk")] == ["done", "failed", "done"]


def test_a_list_keeps_its_use(import_list):
    import_list("cs/test", "ko-lo", "--use", "validation")
    import_list("cs/test", "vo-da")
    assert find_list("cs/test").use == "validation"
    with pytest.raises(CommandError, match="is a validation list"):
        import_list("cs/test", "ru-ka", "--use", "training")


def test_lower_casing_follows_the_project_language(import_list):
    import_list("tr/main", "IR-MAK", "--language", "tr")
    assert "1 already listed" in import_list("tr/main", "ır-mak").out
    with pytest.raises(CommandError, match="lower case differs"):
        import_list("tr/main", "IR-MAK", "--language", "en")


@pytest.mark.parametrize("list_path", ["main", "a/b/c", "/main", "cs/!!"])
def test_an_invalid_list_path_is_explained(import_list, list_path):
    with pytest.raises(CommandError, match=r"PROJECT/LIST|needs a letter"):
        import_list(list_path, "ko-lo")


def test_a_real_list_has_each_of_its_words_once(import_list):
    data = require_shared_file("data/la-liturgical.wlh").read_text()
    import_list("la/main", data)
    assert find_list("la/main").counts["sourced"] == len(set(data.lower().replace("-", "").split()))


def test_a_rejected_file_leaves_the_projects_language_unset(db):
    project = make_project(language="")
    with pytest.raises(InputError, match="no words"):
        imports.run_import(("czech", "main"), "empty.wlh", bytes, {"language": "cs"})
    project.refresh_from_db()
    assert project.language == ""


def test_skipped_lines_are_named_with_their_reasons(import_list):
    output = import_list("cs/main", "# by hand\nko-lo\n\n\nvo-da\n", "--licence=--")
    assert output.out == "cs/main: 2 added, 3 skipped\n"
    assert "Skipped 2: blank (lines 3, 4).\nSkipped 1: a comment (line 1).\n" in output.err
    assert "Lines read: 5." in output.err and Source.objects.get().licence == "--"


def test_a_question_names_its_option_in_every_command(import_list, tmp_path, capsys):
    table = "word,reviewed\nse-stra,ses-tra\nko-le-no,ko-le-no\n"
    with pytest.raises(CommandError, match="or --hyphenation-column reviewed"):
        import_list("cs/main", table, name="a.csv")
    import_list("cs/main", table, "--hyphenation-column", "reviewed", name="a.csv")
    assert load_texts(find_list("cs/main")) == ["ko-le-no", "ses-tra"]
    with pytest.raises(CommandError, match="or --hyphenation-column reviewed"):
        call_command("suspects", str(tmp_path / "a.csv"))
    call_command("suspects", str(tmp_path / "a.csv"), "--hyphenation-column", "reviewed")
    assert "ses-tra\t" in capsys.readouterr().out


@pytest.mark.parametrize("beside", [True, False])
def test_a_dictionarys_aff_file_is_found_or_given(import_list, tmp_path, beside):
    (affixes := tmp_path / ("cs.aff" if beside else "other.aff")).write_text("FORBIDDENWORD !")
    import_list("cs/main", "2\nkolo/A\nkollo/!", *([] if beside else ["--affixes", affixes]), name="cs.dic")
    assert load_texts(find_list("cs/main")) == ["kolo"]


def test_the_credits_beside_an_export_are_read(import_list, tmp_path):
    import_list("cs/main", "ko-lo", "--source", "A book", "--licence", "MIT")
    call_command("export_list", "cs/main", "-o", tmp_path / "out.wlh")
    call_command("import_list", "new/main", tmp_path / "out.wlh")
    assert "words.wlh; A book\n  Licence: MIT" in ListExport(find_list("new/main")).credits
