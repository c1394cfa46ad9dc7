import re

import pytest
from django.urls import reverse

from hyphsite.errors import InputError
from hyphsite.jobs import Cancelled
from hyphsite.jobs.attempt import claim_job
from hyphsite.jobs.models import Job
from tests.factories import load_texts, make_list, make_member, make_project
from tests.html_forms import parse_form_fields
from wordlists import store
from wordlists.core.entries import Entry, Status
from wordlists.models import ChangeSet, Project, Role, Source, WordList
from wordlists.projects.lists import set_language

SETTINGS = {"name": "Czech", "language": "cs", "left": 2, "right": 2}


@pytest.fixture
def project(db, client):
    project = make_project(language="en")
    client.force_login(make_member(project, Role.MAINTAINER))
    return project


def test_only_an_administrator_creates_projects(client, project, superuser):
    fields = SETTINGS | {"name": "Česká řeč"}
    assert client.post(reverse("new_project"), fields).status_code == 403
    client.force_login(superuser)
    assert client.post(reverse("new_project"), fields, follow=True).status_code == 200
    assert "already one called" in client.post(reverse("new_project"), fields).text
    assert Project.objects.filter(slug="česká-řeč").count() == 1


def test_a_new_language_rebuilds_the_sort_order(client, project, run_jobs):
    make_list(project, "cha-ta ho-ra")
    client.post(reverse("settings", args=["czech"]), SETTINGS)
    run_jobs()
    word_list = Project.objects.get().lists.get()
    assert [key for block in store.walk_sort_index(word_list) for _, key in block] == ["hora", "chata"]


def test_a_cancelled_change_of_language_leaves_the_language_and_the_order(client, project):
    word_list = make_list(project, "cha-ta ho-ra")
    client.post(reverse("settings", args=["czech"]), SETTINGS)
    attempt = claim_job(Job.objects.get().pk)
    client.post(reverse("job_cancel", args=["czech", attempt.job.pk]))
    with pytest.raises(Cancelled):
        attempt.run()
    assert Project.objects.get().language == "en"
    assert [key for block in store.walk_sort_index(word_list) for _, key in block] == ["chata", "hora"]


def test_words_that_were_sorted_for_the_old_language_are_not_saved(project):
    word_list = make_list(project, "cha-ta")

    def compute_edits(revision):
        set_language(Project.objects.get(), "cs")
        return {word_list: [Entry("hora", "ho-ra", Status.SOURCED)]}

    with pytest.raises(InputError, match="language was changed"):
        store.write_bulk(ChangeSet(project=project, kind="import"), compute_edits)


@pytest.mark.parametrize(
    ("page", "model", "concurrent_values", "edited_values"),
    [
        ("settings/", Project, {"publishes_releases": False, "left": 3}, {"right": 4}),
        ("settings/", Project, {"double_review": True, "language": "de"}, {"name": "Renamed"}),
        ("lists/main/settings/", WordList, {"use": "lexicon", "name": "theirs"}, {"weight": 5}),
        ("sources/{source}/", Source, {"licence": "CC BY 4.0"}, {"citation": "A book"}),
    ],
)
def test_a_form_opened_earlier_saves_only_what_was_edited(
    client, project, run_jobs, page, model, concurrent_values, edited_values
):
    make_list(project, "ko-lo")
    Project.objects.update(publishes_releases=True)
    url = "/p/czech/" + page.format(source=Source.objects.get().pk)
    fields = parse_form_fields(client.get(url), *edited_values)
    model.objects.update(**concurrent_values)
    assert client.post(url, fields | edited_values).status_code == 302
    run_jobs()
    assert model.objects.values(*concurrent_values, *edited_values).get() == concurrent_values | edited_values


def test_a_field_that_both_edited_is_saved_only_after_a_warning(client, project):
    fields = parse_form_fields(client.get("/p/czech/settings/"), "left") | {"left": 4, "double_review": "on"}
    Project.objects.update(left=3, right=3)
    warning_page = client.post("/p/czech/settings/", fields)
    assert "someone has changed this to “3”" in warning_page.text
    assert Project.objects.values_list("left", "double_review").get() == (3, False)
    for _attempt in range(2):
        assert client.post("/p/czech/settings/", parse_form_fields(warning_page, "left")).status_code == 302
    assert Project.objects.values_list("left", "right", "double_review").get() == (4, 3, True)


def test_a_language_with_another_lower_case_is_rejected_once_there_are_words(client, project):
    make_list(project, "Ir-mak")
    assert (
        "another lower case"
        in client.post(reverse("settings", args=["czech"]), SETTINGS | {"language": "tr"}).text
    )


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name", "url_args"), [("list", "main", ["main"]), ("project", "Czech", [])])
def test_deleting_requires_the_name_and_can_be_reverted(client, project, kind, name, url_args):
    word_list = make_list(project, "ko-lo")
    page = reverse("list_settings", args=["czech", "main"])
    client.post(reverse(f"delete_{kind}", args=["czech", *url_args]), {"name": "other"})
    assert client.get(page).status_code == 200
    assert (
        "Bring back"
        in client.post(reverse(f"delete_{kind}", args=["czech", *url_args]), {"name": name}, follow=True).text
    )
    assert client.get(page).status_code == 404
    client.post(reverse(f"restore_{kind}", args=["czech", *url_args]))
    assert (client.get(page).status_code, load_texts(word_list)) == (200, ["ko-lo"])


def test_a_sources_credit_can_be_corrected(client, project):
    make_list(project, "ko-lo")
    url = reverse("credit", args=["czech", project.sources.get().pk])
    assert "CC BY 4.0" in client.post(url, {"citation": "A book", "licence": "CC BY 4.0"}, follow=True).text


@pytest.mark.parametrize(
    ("path", "current"),
    [
        ("", ["Overview"]),
        ("lists/žáci/export/", ["Word lists", "Export"]),
        ("import/", ["Word lists"]),
        ("patterns/tune/", ["Patterns", "Tune"]),
    ],
)
def test_the_current_tabs_are_marked_for_non_ascii_urls(client, superuser, path, current):
    make_list(make_project("Čeština"), name="žáci")
    client.force_login(superuser)
    assert re.findall('aria-current="page">([^<]*)', client.get(f"/p/čeština/{path}").text) == current


def test_a_browser_in_another_language_gets_one_language_throughout(client, db):
    page = client.get(reverse("sign_in"), headers={"Accept-Language": "uk"}).text
    assert '<html lang="en">' in page
    assert "Username" in page
