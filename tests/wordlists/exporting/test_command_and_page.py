import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from hyphsite.files import write_atomically
from patterns.loop.rounds import run_round
from tests.factories import add_words, make_list, make_member, make_project
from wordlists.models import Role

EXPORT_URL = "/p/czech/lists/main/export/"


@pytest.fixture
def word_list(db):
    return make_list(make_project(), "ko-lo au-to", licence="MIT")


@pytest.fixture
def viewer_client(client, word_list):
    client.force_login(make_member(word_list.project, Role.VIEWER))
    return client


def test_standard_output_has_only_the_words(migrated_site, tmp_path):
    site = migrated_site()
    (tmp_path / "in.wlh").write_text("z\u030cá-ba\nau-to\n")
    site.run("import_list", "cs/main", str(tmp_path / "in.wlh"))
    result = site.run("export_list", "cs/main")
    assert result.stdout == "au-to\nžá-ba\n"
    assert "2 sourced" in result.stderr


def test_a_file_takes_its_format_from_its_name_and_has_credits_beside_it(word_list, tmp_path):
    call_command("export_list", "czech/main", "-o", tmp_path / "out.WL", "--search", "k")
    assert (tmp_path / "out.WL").read_text() == "kolo;ko=lo\n"
    assert "MIT" in (tmp_path / "out.WL.credits.txt").read_text()


def test_export_at_the_revision_of_a_round(word_list, tmp_path):
    run_round(word_list.project)
    add_words(word_list, "no-vý", "later.wlh")
    call_command("export_list", "czech/main", "-o", tmp_path / "out", "--run", "1")
    assert (tmp_path / "out").read_text() == "au-to\nko-lo\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["czech/other"], "no list"),
        (["czech/main", "--format", "pdf"], "choose from wlh"),
        (["czech/main", "--run", "3"], "no round 3"),
        (["czech/main", "--change", "0"], "no change set 0"),
        (["czech/main", "--change", "9" * 30], "no change set"),
        (["czech/main", "--source", "x.wlh"], "no source"),
        (["czech/main", "--search", "(", "--mode", "regex"], "not valid"),
    ],
)
def test_a_rejected_export_leaves_the_old_file(word_list, tmp_path, arguments, message):
    (tmp_path / "out").write_text("good")
    with pytest.raises(CommandError, match=message):
        call_command("export_list", *arguments, "-o", tmp_path / "out")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "good")]


def test_an_interrupted_export_leaves_the_old_file(tmp_path):
    def iter_chunks():
        yield b"half" * 100_000
        raise KeyboardInterrupt

    (tmp_path / "out").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "out", iter_chunks())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "good")]


def test_downloads(viewer_client):
    plain = viewer_client.post(EXPORT_URL, {"format": "wlh", "q": "ko"})
    assert (plain.getvalue(), plain["Content-Disposition"]) == (b"ko-lo\n", 'attachment; filename="main.wlh"')
    archive = viewer_client.post(EXPORT_URL, {"format": "wls", "with_credits": ""}).getvalue()
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["main.wls", "CREDITS.txt"]


def test_the_write_back_report_says_when_it_shows_only_the_first_changes(
    client, word_list, run_jobs, monkeypatch
):
    monkeypatch.setattr("wordlists.exporting.write_back_report.MAX_EXAMPLES", 1)
    add_words(word_list, "ru-ka vo-da", "later.wlh")
    client.force_login(make_member(word_list.project))
    upload = SimpleUploadedFile("words.wlh", b"ko-lo\nau-to\n")
    response = client.post(reverse("write_back", args=["czech", "main"]), {"file": upload})
    run_jobs()
    page = client.get(response.url, follow=True).text
    assert "added: 2" in page and "<caption>The first 1</caption>" in page


def test_a_search_is_carried_over_from_the_list_page(viewer_client):
    assert 'value="ko"' in viewer_client.get(EXPORT_URL, {"q": "ko"}).text


@pytest.mark.parametrize(
    ("form_data", "message"),
    [
        ({"q": "x"}, "nothing to export"),
        ({"change": 999999}, "no change set"),
        ({"status": "bare"}, "only be"),
    ],
)
def test_errors_are_shown_instead_of_a_file(viewer_client, form_data, message):
    assert message in viewer_client.post(EXPORT_URL, {"format": "wlh", "with_credits": "", **form_data}).text


def test_non_members_get_404(client, word_list):
    client.force_login(make_member(make_project("Other"), Role.MAINTAINER))
    assert client.post(reverse("export", args=["czech", "main"]), {"format": "wlh"}).status_code == 404


def test_a_search_for_two_hyphens(word_list, tmp_path):
    add_words(word_list, "e--mail")
    search = ["--search=--", "--mode=substring", "--hyphenated"]
    call_command("export_list", "czech/main", "-o", tmp_path / "out", *search)
    assert (tmp_path / "out").read_text() == "e--mail\n"


def test_the_page_says_which_formats_hide_predictions(viewer_client, word_list):
    assert "nobody has checked" not in viewer_client.get(EXPORT_URL).text
    add_words(word_list, "vo-da ru-ka", predicted=True)
    assert "2 words are predictions that nobody has checked" in viewer_client.get(EXPORT_URL).text
