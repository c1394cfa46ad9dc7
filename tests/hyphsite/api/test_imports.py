import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from tests.factories import load_texts, review_words
from tests.hyphsite.api.client import PROJECT_URL, parse_response
from wordlists.models import Upload


@pytest.mark.slow
def test_the_result_accounts_for_every_line(api, run_jobs):
    job = api.upload_words("main", b"# by hand\nko-lo\n\nx y\n")
    run_jobs()
    result = api.get(f"jobs/{job['id']}")["result"]
    assert result["lines"] == sum(result["counts"].values()) == 4
    assert result["skipped"] == {"a comment": 1, "blank": 1}
    assert result["examples"]["skipped"][0] == {"line": 1, "text": "# by hand", "other": "a comment"}


@pytest.mark.slow
def test_a_question_names_its_field(api, project, run_jobs):
    stems = b"2\nkolo/A\nkollo/!"
    api.upload_words("main", stems, format="dic")
    with pytest.raises(InputError, match="Send affixes=FILE or without_affixes=true"):
        run_jobs()
    api.upload_words("main", stems, format="dic", affixes=SimpleUploadedFile("cs.aff", b"FORBIDDENWORD !"))
    run_jobs()
    assert load_texts(project.lists.get()) == ["kolo"] and not Upload.objects.exists()


@pytest.mark.parametrize(("form_value", "expected"), [(None, None), ("", None), ("true", True), ("0", False)])
def test_the_edited_export_field_is_optional(api, form_value, expected):
    api.upload_words("main", b"ko-lo", **({} if form_value is None else {"edited_export": form_value}))
    assert Job.objects.get().params["option_values"]["edited_export"] is expected


@pytest.mark.slow
def test_a_file_is_synced_and_written_into(api, project, run_jobs):
    def export_into(data, **fields):
        file = SimpleUploadedFile("words.wlh", data)
        return api.client.post(f"{PROJECT_URL}lists/main/export/into", {"file": file, **fields})

    api.upload_words("main", b"\xe8a-j\r\nko-lo\r\nvo-da\r\n", encoding="windows-1250")
    api.upload_words("main", newer := b"\xe8a-j\r\nkol-o\r\n", sync="true")
    run_jobs()
    assert load_texts(project.lists.get()) == ["kol-o", "ča-j"]
    review_words(project, api.user, "č-aj", "zi-ma")
    response = export_into(newer, no_new_words="true")
    assert response.content == b"\xe8-aj\r\nkol-o\r\n"
    assert json.loads(response["Hyphsite-Report"]) == {
        "changed": 1,
        "added": 0,
        "removed": 0,
        "not_written": {},
    }
    assert "does not fit the encoding" in parse_response(export_into(newer, encoding="utf-8"), 422)
    assert "sync" in parse_response(export_into(newer, sync="true"), 422)
