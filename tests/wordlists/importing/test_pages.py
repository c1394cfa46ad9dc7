from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.factories import load_texts, make_list, make_member, make_project
from tests.upgrades.migration_state import migrate_back_to
from wordlists.importing import imports
from wordlists.importing.parsed_file import read_file
from wordlists.importing.tasks import import_pending
from wordlists.models import PendingImport, Role

DEFAULT_FIELDS = {
    "use": "training",
    "left": "2",
    "right": "2",
    "encoding": "utf-8",
    "orthography": "reformed",
}


@pytest.fixture
def project(db, client):
    project = make_project()
    client.force_login(make_member(project, Role.MAINTAINER))
    return project


@pytest.fixture
def submit(client, project, run_jobs):
    """Return a function that posts to the import form, or to an existing preview, and returns the page."""

    def post_form(**fields):
        pending_import = PendingImport.objects.first()
        url = (
            reverse("import_preview", args=["czech", pending_import.pk])
            if pending_import
            else reverse("import", args=["czech"])
        )
        response = client.post(url, DEFAULT_FIELDS | fields)
        run_jobs()
        return client.get(response.url, follow=True).text if response.status_code == 302 else response.text

    return post_form


def make_upload(data, name="words.wlh"):
    return SimpleUploadedFile(name, data)


def test_nothing_changes_until_the_preview_is_accepted(submit, project, client):
    assert "Nothing has changed yet" in submit(file=make_upload(b"ko-lo\n<b>x</b>\nvo-da\n"))
    assert not project.lists.exists()
    page = submit(**{"import": ""})
    assert load_texts(project.lists.get(name="words")) == ["ko-lo", "vo-da"]
    assert "&lt;b&gt;x" in page
    rejected_response = client.get(reverse("refused_lines", args=["czech", PendingImport.objects.get().pk]))
    assert rejected_response.text.startswith("line 2: <b>x</b>")


def test_the_preview_says_rejected_and_the_stored_report_keeps_its_key(submit):
    page = submit(file=make_upload(b"ko-lo\nx#y\nvo-da\n"))
    assert "<dt>Rejected</dt>" in page and "<summary>Rejected: 1</summary>" in page
    assert "Download the rejected lines" in page and "Refused" not in page
    assert PendingImport.objects.get().report["counts"]["refused"] == 1


def test_the_preview_shows_the_format_the_first_words_and_every_fieldset(submit):
    page = submit(file=make_upload(b"ko-lo 1234\nvo-da 5\n", "counts.txt"))
    assert "Frequency list" in page and '<td class="number">1,234</td>' in page
    assert all(f'name="{name}"' in page for name in ("into", "forms", "predicted", "encoding"))


def test_a_repeated_submission_imports_once(submit, project):
    submit(pasted="ko-lo")
    submit(**{"import": ""})
    submit(**{"import": ""})
    assert project.changes.count() == 1


def test_the_encoding_can_be_given_without_sending_the_file_again(submit, project):
    assert (
        "encoding"
        in submit(file=make_upload("žlu-ťouč-ký\n".encode("cp1250"))).partition('role="alert">')[2][:900]
    )
    submit(encoding="windows-1250", **{"import": ""})
    assert not project.lists.exists()  # changed answers are previewed first
    submit(encoding="windows-1250", **{"import": ""})
    assert load_texts(project.lists.get()) == ["žlu-ťouč-ký"]


def test_a_file_that_is_no_word_list_changes_nothing(submit, project):
    assert "Nothing was changed" in submit(
        file=make_upload(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "cat.png")
    )
    submit(**{"import": ""})
    assert (project.lists.count(), project.sources.count(), project.changes.count()) == (0, 0, 0)


def test_a_file_or_pasted_words_are_required(submit):
    assert "Choose a file or paste words" in submit()


def test_a_question_is_answered_with_one_button(submit, project):
    page = submit(file=make_upload(b"word,reviewed\nse-stra,ses-tra\nko-le-no,ko-le-no\n", "words.csv"))
    assert 'name="answer" value="hyphenation_column=reviewed"' in page and 'name="import"' not in page
    assert "A title or header" in submit(answer="hyphenation_column=reviewed")
    submit(hyphenation_column="reviewed", **{"import": ""})
    assert load_texts(project.lists.get()) == ["ko-le-no", "ses-tra"]


@pytest.mark.slow
@pytest.mark.parametrize("with_affixes", [True, False])
def test_a_dictionarys_aff_file_is_asked_for(submit, project, with_affixes):
    assert 'name="affixes"' in submit(file=make_upload(b"2\nkolo/A\nkollo/!\n", "cs.dic"))
    if with_affixes:
        assert "This field is required" in submit(with_affixes="")
        assert "A forbidden word" in submit(
            with_affixes="", affixes=make_upload(b"FORBIDDENWORD !", "cs.aff")
        )
        submit(**{"import": ""})
    else:
        submit(answer="without_affixes=true")
        submit(without_affixes="on", **{"import": ""})
    assert load_texts(project.lists.get()) == ["kollo", "kolo"][with_affixes:]


@pytest.mark.slow
def test_a_truncated_version_raises_a_question(submit, project):
    word_list = make_list(project, "au-to ko-lo ru-ka vo-da")
    page = submit(file=make_upload(b"au-to\nko-lo\n"), into="main", sync="on")
    assert 'name="answer" value="version_of=words.wlh"' in page and 'name="import"' not in page
    submit(into="main", sync="on", answer="version_of=words.wlh")
    submit(into="main", sync="on", version_of="words.wlh", **{"import": ""})
    assert load_texts(word_list) == ["au-to", "ko-lo"]


def test_a_late_preview_does_not_replace_the_report(submit, project):
    submit(pasted="ko-lo")
    pending, author = PendingImport.objects.get(), project.memberships.get().user_id

    def publish_then_read(*arguments):
        with patch.object(imports, "read_file", read_file):
            import_pending(pending.pk, pending.answers, author, publish=True)
        return read_file(*arguments)

    with patch.object(imports, "read_file", publish_then_read):
        import_pending(pending.pk, pending.answers, author, publish=False)
    pending.refresh_from_db()
    assert pending.done and pending.report["counts"]["added"] == 1


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_report_of_the_first_release_is_still_shown(submit, client):
    submit(pasted="ko-lo")
    pending = PendingImport.objects.get()
    pending.report = {
        name: pending.report[name] for name in ("format", "notes", "counts", "examples", "change")
    }
    del pending.report["counts"]["skipped"], pending.report["examples"]["skipped"]
    pending.save()
    with migrate_back_to("wordlists", "0019_patch_column_names"):
        pass
    assert 'id="count-added">1<' in client.get(reverse("import_preview", args=["czech", pending.pk])).text
