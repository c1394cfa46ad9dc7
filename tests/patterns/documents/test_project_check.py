"""Checking a document in a project, and deciding its words."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from hyphsite.jobs.models import Job
from patterns.training.pattern_sets import import_patterns
from tests.factories import make_list, make_member, review_words
from wordlists.exporting.exports import ListExport
from wordlists.models import Role, Upload
from wordlists.projects.lists import soft_delete
from wordlists.review.desk.cards import build_cards
from wordlists.review.items.queries import find_open_items


@pytest.fixture
def editor(project, client):
    user = make_member(project, Role.MAINTAINER)
    client.force_login(user)
    return user


@pytest.fixture
def pattern_set(project):
    return import_patterns(project, b"1n\n1t\n", "set.pat")[0]


@pytest.fixture
def upload_book(client, editor, pattern_set, run_jobs):
    def check_book(name, text):
        data = {"file": SimpleUploadedFile(name, text.encode()), "patterns": pattern_set.pk}
        client.post("/p/czech/documents/", data)
        run_jobs()
        return Job.objects.latest("pk").result["url"]

    return check_book


def list_findings(client, url, group):
    return [row.finding[:3] for row in client.get(url, {"group": group}).context["rows"]]


@pytest.mark.slow
def test_the_findings_go_to_the_desk_in_order_and_decisions_serve_the_next_book(
    project, client, editor, pattern_set, upload_book
):
    make_list(project, "can-al ton-al")
    url = upload_book("first.md", "The canal is <b>big</b> & semi-tonal. Tonal, it is.")
    assert list_findings(client, url, "bad") == [("to-nal", "ton-al", 2), ("ca-nal", "can-al", 1)]
    assert "The <b>canal</b> is big &amp; semi-tonal." in client.get(url).text
    assert not Upload.objects.exists()

    desk_url = client.post(f"{url}?group=bad").url
    assert desk_url == f"/p/czech/review/sent/?word_list={project.lists.get(name='first').pk}"
    items = find_open_items(project, "sent")
    cards = build_cards(project, editor, list(items), items)
    assert [(card.listed_text, [proposal.text for proposal in card.proposals]) for card in cards] == [
        ("ton-al", ["to-nal"]),
        ("can-al", ["ca-nal"]),
    ]
    assert cards[0].reason_description == "A list or a decision breaks it otherwise."
    with translation.override("de"):
        assert cards[0].reason_description == "Eine Liste oder eine Entscheidung trennt es anders."

    review_words(project, editor, "ton-al", "ca-nal")
    assert client.post(f"{url}?group=bad").url == f"{url}?group=bad"
    next_url = upload_book("second.txt", "A tonal canal.")
    assert list_findings(client, next_url, "bad") == []
    assert list_findings(client, next_url, "resolved") == [("to-nal", "ton-al", 1)]
    export = ListExport(
        project.lists.get(name="second"), "indesign", differing_from=pattern_set.get_hyphenator()
    )
    assert b"".join(export.iter_chunks()).decode("utf-8-sig").split() == ["ton~al"]


def test_the_house_style_resolves_words_without_a_decision(project, client, upload_book):
    settings = {"name": "Czech", "language": "cs", "left": 2, "right": 2, "unbroken_names": "on"}
    response = client.post("/p/czech/settings/", settings | {"unbroken_words": "no4"})
    assert "unbroken_words" in response.context["form"].errors
    client.post("/p/czech/settings/", settings | {"unbroken_words": "Banana,\r\nBanana tonal"})
    url = upload_book("book.txt", "Nanton has a banana.")
    assert list_findings(client, url, "resolved") == [("Na-n-ton", "Nanton", 1), ("ba-na-na", "banana", 1)]


def test_the_check_of_a_deleted_list_is_hidden(project, client, upload_book):
    url = upload_book("book.txt", "A tonal canal.")
    assert url in client.get("/p/czech/documents/").text
    soft_delete(project.lists.get(), "book")
    assert client.get(url).status_code == 404
    assert url not in client.get("/p/czech/documents/").text
