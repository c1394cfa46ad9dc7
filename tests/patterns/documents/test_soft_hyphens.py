"""Soft hyphens through the command, the page and the API."""

from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from patterns.documents.hyphenation import hyphenate_upload
from tests.factories import make_list, make_member, review_words
from tests.hyphsite.api.client import PROJECT_URL, ApiClient, parse_response
from tests.hyphsite.management.test_fix import run_command
from tests.patterns.lab.helpers import build_url, make_pattern_set
from wordlists.models import Role

FOREIGN_HTML = b"<html lang=en><p>banana"


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hyph-cs.tex").write_text(r"\patterns{1n}")


def test_the_command_follows_the_patterns_language_and_minimums(working_directory):
    marked = "<html lang=cs><p>Bana~na bana~na\u2011bana~na <i lang=en>banana</i>"
    Path("in.html").write_text(marked.replace("~", ""))
    notes = run_command("hyphenate_document hyph-cs.tex in.html -o out.html --left 3")[1]
    assert Path("out.html").read_text() == marked.replace("~", "\u00ad")
    assert "“en” are left out" in notes and "Soft hyphens added: 3." in notes


def test_the_command_writes_nothing_after_an_error(working_directory):
    Path("in.html").write_bytes(FOREIGN_HTML)
    with pytest.raises(CommandError, match=r"^in\.html: .* Give --language en"):
        run_command("hyphenate_document hyph-cs.tex in.html -o out.html")
    with pytest.raises(CommandError, match="Choose another name"):
        run_command("hyphenate_document hyph-cs.tex in.html -o in.html")
    assert not Path("out.html").exists()


def test_the_page(client, project):
    client.force_login(make_member(project, Role.VIEWER))
    url = build_url("soft_hyphens", project)
    assert "no patterns yet" in client.get(url).text
    values = {"patterns": make_pattern_set(project, "1n").pk}
    response = client.post(url, values | {"file": SimpleUploadedFile("a.html", FOREIGN_HTML)})
    assert "a.html: its text is marked as “en”, and none as “cs”. If the mark" in response.text
    response = client.post(
        url, values | {"file": SimpleUploadedFile("a.html", FOREIGN_HTML), "language": "en"}
    )
    assert response.content == b"<html lang=en><p>ba&shy;na&shy;na"
    assert response["Content-Disposition"] == 'attachment; filename="a-hyphenated.html"'


def test_the_command_follows_a_house_style(working_directory):
    marked = "<html lang=cs><p>Ba~na~na ba~na~na Cana’s to~nal-vanal"
    Path("in.html").write_text(marked.replace("~", ""))
    Path("words.txt").write_text("Vanal\n")
    run_command(
        "hyphenate_document hyph-cs.tex in.html -o out.html --never-break words.txt --never-break-names"
    )
    assert Path("out.html").read_text() == marked.replace("~", "\u00ad")


def test_a_projects_decisions_and_house_style_override_its_patterns(project, linguist):
    project.unbroken_words = "canal"
    make_list(project, "to-nal ca-nal")
    review_words(project, linguist, "t-on-al", "can-al")
    data = hyphenate_upload(make_pattern_set(project, "1n"), b"<html><p>Banal-Tonal canal", "a.html")[1]
    assert data == b"<html><p>Ba&shy;nal-Ton&shy;al canal"


def test_the_api(project):
    client = ApiClient(make_member(project, Role.VIEWER)).client
    url = f"{PROJECT_URL}patterns/{make_pattern_set(project, '1n').pk}/hyphenate-document"

    def post_file(name, status, **fields):
        return parse_response(
            client.post(url, {"file": SimpleUploadedFile(name, FOREIGN_HTML), **fields}), status
        )

    assert post_file("a.html", 200, language="en") == b"<html lang=en><p>ba&shy;na&shy;na"
    assert "Send language=en" in post_file("a.html", 422)
    assert "a.md: only HTML, EPUB" in post_file("a.md", 422)
