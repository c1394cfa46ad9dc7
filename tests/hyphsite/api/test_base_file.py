import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from patterns.loop.rounds import run_round
from tests.hyphsite.api.client import PROJECT_URL, parse_response

BASE_FILE = b"% Mine\n\\input base\n"


def upload_patterns(api, status, **files):
    uploads = [SimpleUploadedFile(f"{name}.tex", data) for name, data in files.items()]
    return parse_response(api.client.post(f"{PROJECT_URL}import-patterns", {"file": uploads}), status)


@pytest.mark.slow
def test_a_base_file_is_imported_edited_and_exported(api, project, word_list):
    assert "keeps no pattern file" in api.post("edit-patterns", 422, write=["o1r"])
    assert "base.tex" in upload_patterns(api, 422, own=BASE_FILE)
    upload_patterns(api, 200, own=BASE_FILE, base=b"\\patterns{o1l}")
    assert api.get("patterns/latest/export/tex") == BASE_FILE

    preview = api.post("edit-patterns", write=["o1r", "h1l"], preview=True)
    assert (preview["change"], preview["better"], preview["worse"]) == (None, 2, 1)
    assert preview["examples"]["worse"] == [["cihla", "cih-la"]]
    assert api.post("edit-patterns", write=["o1r"], note="A report")["change"]
    run_round(project)
    assert api.get("patterns/latest/export/tex") == BASE_FILE + b"\\patterns{\no1r\n}\n"
    patch = api.get("patterns/latest/patch")
    assert b"[+ o1r] A report" in patch and b"\n+o1r\n" in patch


def test_a_break_that_changes_the_spelling(api, project):
    file = SimpleUploadedFile("x.dic", b"UTF-8\n1ny\ns5s2z/sz=,1,1\n")
    parse_response(api.client.post(f"{PROJECT_URL}import-patterns", {"file": [file]}), 200)
    (result,) = api.post("patterns/latest/hyphenate", words=["Asszonyok"])
    assert (result["text"], result["breaks"]) == ("A{ssz/sz-sz}o-nyok", [5])
    assert result["changes"] == [{"start": 1, "end": 4, "before": "sz", "after": "sz"}]
