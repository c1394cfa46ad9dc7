from unittest.mock import Mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hyphsite.jobs.models import Job
from hyphsite.jobs.recovery import requeue_or_end
from tests.factories import add_words, load_texts, make_list, make_member, make_project
from tests.html_forms import parse_form_fields
from tests.wordlists.prepare.helpers import build_frequency_file
from wordlists.models import Preparation, Role
from wordlists.prepare import runner
from wordlists.prepare.operations import OPERATIONS

LIST_URL = "/p/czech/lists/main/"


@pytest.fixture
def word_list(project):
    return make_list(project, build_frequency_file(kolo=9, kollo=1, auto=3), file="counts.txt")


@pytest.fixture
def submit(client, project, word_list, run_jobs):
    """Post as a maintainer, and follow the job to its result."""
    client.force_login(make_member(project, Role.MAINTAINER))

    def post_form(url, **data):
        response = client.post(url, data)
        run_jobs()
        return client.get(response.url, follow=True) if response.status_code == 302 else response

    return post_form


def get_request_path(page):
    return page.request["PATH_INFO"]


def build_apply_fields(page):
    """Return the form data that the Apply button of `page` submits."""
    revision = page.context["preparation"].revision
    return parse_form_fields(page, next(iter(page.context["form"].fields))) | {"apply": revision}


def test_every_form_opens(submit, client):
    index = client.get(f"{LIST_URL}prepare/").text
    for name in OPERATIONS:
        assert f"prepare/{name}/" in index
        assert "Preview" in client.get(f"{LIST_URL}prepare/{name}/").text
    assert client.get(f"{LIST_URL}prepare/polish/").status_code == 404


def test_preview_then_apply_once(submit, word_list):
    wide = submit(f"{LIST_URL}prepare/frequent/", least=5)
    narrow = submit(get_request_path(wide), least=2)
    assert 'id="count-removed">1<' in narrow.text
    assert len(load_texts(word_list)) == 3
    for _attempt in range(2):
        assert "Applied." in submit(get_request_path(narrow), **build_apply_fields(narrow)).text
    assert (load_texts(word_list), word_list.changes.count()) == (["auto", "kolo"], 2)


def test_a_number_changed_after_the_preview_gets_a_new_preview(submit, word_list):
    page = submit(f"{LIST_URL}prepare/frequent/", least=2)
    new_preview = submit(get_request_path(page), **build_apply_fields(page) | {"least": 5})
    assert "Nothing was applied" in new_preview.text
    assert 'id="count-removed">2<' in new_preview.text
    assert len(load_texts(word_list)) == 3
    submit(get_request_path(new_preview), **build_apply_fields(new_preview))
    assert load_texts(word_list) == ["kolo"]


def test_a_job_that_dies_once_its_change_is_saved_is_done(submit, client, word_list, monkeypatch):
    page = submit(f"{LIST_URL}prepare/frequent/", least=2)
    monkeypatch.setattr(runner, "sync_queues", Mock(side_effect=SystemExit))
    with pytest.raises(SystemExit):
        submit(get_request_path(page), **build_apply_fields(page))
    requeue_or_end(job := Job.objects.latest("pk"))
    assert "Applied." in client.get(f"/p/czech/jobs/{job.pk}/", follow=True).text


def test_an_outdated_preview_is_shown_again_instead(submit, word_list):
    page = submit(f"{LIST_URL}prepare/frequent/", least=2)
    add_words(word_list, build_frequency_file(mapa=1), "more.txt")
    # The second time is a colleague, who has not seen the new preview either.
    for _attempt in range(2):
        new_preview = submit(get_request_path(page), **build_apply_fields(page))
        assert "Nothing was applied" in new_preview.text
    assert 'id="count-removed">2<' in new_preview.text
    assert len(load_texts(word_list)) == 4
    assert "Applied." in submit(get_request_path(new_preview), **build_apply_fields(new_preview)).text


def test_a_table_is_read_again_in_another_encoding_without_sending_it_again(submit, word_list):
    file = SimpleUploadedFile("table.csv", "kolo;kůl\npsi;pes\n".encode("cp1250"))
    page = submit(f"{LIST_URL}prepare/forms/", file=file, add="base", encoding="utf-8")
    assert "encoding" in page.context["report"].error
    page = submit(get_request_path(page), add="base", encoding="windows-1250")
    submit(get_request_path(page), **build_apply_fields(page))
    assert "kůl" in load_texts(word_list)


def test_the_health_report_is_stored_and_marked_when_stale(submit, client, word_list):
    assert "Check the list" in client.get(f"{LIST_URL}health/").text
    assert "changed since" not in submit(f"{LIST_URL}health/").text
    add_words(word_list, "ma-pa")
    assert "changed since" in client.get(f"{LIST_URL}health/").text


def test_ticked_differences_go_to_review(submit, project, word_list):
    add_words(word_list, "se-stra do-bro")
    make_list(project, "ses-tra dob-ro", "other")
    assert 'id="count-different">2<' in submit(f"{LIST_URL}prepare/compare/other/").text
    assert "Nothing was sent" in submit(f"{LIST_URL}prepare/compare/other/send/").text
    submit(f"{LIST_URL}prepare/compare/other/send/", key="dobro")
    assert [item.key for item in project.review_items.filter(reason="sent")] == ["dobro"]


def test_lists_of_other_projects_cannot_be_used(submit):
    foreign = make_list(make_project("Slovak"), "ko-lo")
    assert "valid choice" in submit(f"{LIST_URL}prepare/known/", lists=foreign.pk).text
    assert not Preparation.objects.exists()


@pytest.mark.parametrize(
    ("role", "url"),
    [
        (Role.LINGUIST, "prepare/frequent/"),
        (Role.LINGUIST, "prepare/1/"),
        (Role.VIEWER, "health/"),
        (Role.VIEWER, "prepare/compare/main/"),
        (Role.VIEWER, "prepare/compare/main/send/"),
    ],
)
def test_roles(client, project, word_list, role, url):
    client.force_login(make_member(project, role))
    assert client.post(LIST_URL + url, {"least": 2}).status_code == 403
