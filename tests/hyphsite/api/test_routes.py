import io
import zipfile

import pytest

from patterns.training.pattern_sets import import_patterns
from tests.factories import add_words, load_texts, make_member
from tests.hyphsite.api.client import ApiClient
from wordlists.models import Project, Upload


def test_projects_are_listed_with_ones_own_role(api, word_list):
    Project.objects.create(name="Slovak", slug="slovak")
    assert api.client.get("/api/projects").json() == [
        {"slug": "czech", "name": "Czech", "language": "cs", "left": 2, "right": 2, "role": "maintainer"}
    ]
    [listed] = api.get("lists")
    assert listed == api.get("lists/main")
    assert (listed["use"], listed["counts"]["sourced"], listed["counts"]["total"]) == ("training", 7, 7)


@pytest.mark.slow
def test_an_import_makes_the_list_and_reports(api, project, run_jobs):
    data = "žá-ba\nko-lo\nko-lo\n".encode("cp1250")
    job = api.upload_words("Extra", data, encoding="windows-1250", use="validation", licence="CC0", left=1)
    assert (job["state"], job["is_active"]) == ("queued", True)
    run_jobs()
    result = api.get(f"jobs/{job['id']}")["result"]
    assert (result["list"], result["message"]) == ("extra", "2 added, 1 repeated")
    change, word_list = project.changes.get(), project.lists.get()
    assert (change.pk, change.author, change.source.licence) == (result["change"], api.user, "CC0")
    assert (load_texts(word_list), word_list.use, change.source.left_margin) == (
        ["ko-lo", "žá-ba"],
        "validation",
        1,
    )
    assert not Upload.objects.exists()


@pytest.mark.slow
def test_a_preview_changes_nothing(api, project, word_list, run_jobs):
    jobs = [api.upload_words(name, b"kol-eno\n", preview="true") for name in ("main", "other")]
    run_jobs()
    messages = [api.get(f"jobs/{job['id']}")["result"]["message"] for job in jobs]
    assert messages == ["1 in conflict", "1 added"]
    assert (project.changes.count(), project.lists.count()) == (1, 1)


def test_an_unreadable_file_fails_its_job(api, project, run_jobs):
    job = api.upload_words("main", "žá-ba\n".encode("cp1250"))
    with pytest.raises(ValueError):
        run_jobs()
    job = api.get(f"jobs/{job['id']}")
    assert job["state"] == "failed"
    assert "words.wlh" in job["error"]
    assert not project.lists.exists()


@pytest.mark.slow
def test_pages_of_a_search_follow_the_languages_order(api, word_list):
    words, after = [], ""
    while after is not None:
        page = api.get("lists/main/words", size=2, after=after)
        words, after = [*words, *(word["word"] for word in page["words"])], page["next"]
    assert words == ["cihla", "hora", "choroba", "igle", "koleno", "kolo", "Praha"]
    actual = api.get("lists/main/words", q="o-l.$", mode="regex", hyphenated=True)["words"]
    assert [(word["text"], word["breaks"]) for word in actual] == [("ko-lo", [2])]
    assert api.get("lists/main/words", status="reviewed") == {"words": [], "next": None}


@pytest.mark.slow
def test_an_ending_is_listed_from_the_last_letter_unless_asked_otherwise(api, word_list):
    def search_words(**order):
        return [word["word"] for word in api.get("lists/main/words", q="a", mode="ending", **order)["words"]]

    assert search_words() == ["choroba", "Praha", "cihla", "hora"]
    assert search_words(by_ending=False) == ["cihla", "hora", "choroba", "Praha"]


@pytest.mark.slow
def test_a_conflict_is_read_and_resolved(api, word_list):
    add_words(word_list, "cih-la", file="second.wlh", citation="A grammar")
    assert api.get("queues")["conflicts"] == 1
    [item] = api.get("queues/conflicts")["words"]
    assert (item["word"], item["text"], item["proposal"]) == ("cihla", "ci-hla", "cih-la")
    assert api.get("lists/main/words/cihla")["rivals"] == ["cih-la"]

    decision = {"word": "cihla", "readings": ["cih-la"], "seen": item["stamp"]}
    outcome = api.post("decisions", decisions=[decision], note="Why not", token="once")
    assert outcome["saved"] == ["cihla"]
    assert api.post("decisions", decisions=[decision], token="once") == outcome
    assert api.get("queues/conflicts") == {"count": 0, "words": []}
    word = api.get("lists/main/words/CIHLA")
    assert (word["text"], word["status"], word["reviewer"]) == ("cih-la", "reviewed", "maintainer")
    assert word["source"]["citation"] == "A grammar"
    assert [(event["kind"], event["text"]) for event in word["history"]] == [
        ("decision", "cih-la"),
        ("import", "ci-hla"),
        ("import", "ci-hla"),
    ]
    assert word["history"][0]["change"] == outcome["change"]


@pytest.mark.slow
def test_a_stale_decision_is_not_saved(api, word_list):
    stamp = api.get("lists/main/words/cihla")["stamp"]
    add_words(word_list, "cih-la")
    outcome = api.post("decisions", decisions=[{"word": "cihla", "verdict": "keep", "seen": stamp}])
    assert (outcome["change"], outcome["saved"], outcome["stale"]) == (None, [], ["cihla"])


def test_one_invalid_decision_rejects_all(api, project, word_list):
    decisions = [{"word": "kolo", "verdict": "keep"}, {"word": "hora", "readings": ["ho-ry"]}]
    assert "does not spell" in api.post("decisions", 422, decisions=decisions)
    assert project.changes.count() == 1


def test_a_new_word_is_added_only_on_request(api, word_list):
    decisions = [{"word": "voda", "readings": ["vo-da"]}]
    assert "voda" in api.post("decisions", 422, decisions=decisions)
    api.post("decisions", decisions=decisions, add=True, word_list="main")
    assert "vo-da" in load_texts(word_list)


def test_a_decision_finds_its_list_by_name_as_a_url_does(api, word_list):
    api.post("decisions", decisions=[{"word": "voda", "readings": ["vo-da"]}], add=True, word_list="Main")
    assert "vo-da" in load_texts(word_list)


@pytest.mark.slow
def test_exports_of_words(api, project, word_list):
    before = project.changes.get().pk
    api.post("decisions", decisions=[{"word": "kolo", "verdict": "not_a_word"}])
    assert api.get("lists/main/export", q="ko") == b"ko-le-no\n"
    assert api.get("lists/main/export", q="ko", format="wls", change=before) == b"koleno\nkolo\n"
    archive = zipfile.ZipFile(io.BytesIO(api.get("lists/main/export", credits=True)))
    assert b"A primer" in archive.read("CREDITS.txt")
    assert "no round 3" in api.get("lists/main/export", 422, round=3)


@pytest.mark.slow
def test_a_round_from_start_to_export(api, project, word_list, run_jobs):
    assert "no round yet" in api.post("patterns/latest/hyphenate", 422, words=["kolo"])
    job = api.post("retrain", 202)
    assert api.post("retrain", 202)["id"] == job["id"]
    run_jobs()
    metrics = api.get(f"rounds/{api.get('jobs/' + str(job['id']))['result']['run']}")
    assert metrics["training"]["words"] == 7
    [listed] = api.get("patterns")
    assert (listed["id"], listed["round"], listed["release"]) == (metrics["pattern_set"], 1, None)
    patterns = api.get("patterns/latest/export/pat").decode().split()
    assert sorted(patterns) == sorted(project.pattern_sets.get().patterns.split())


def test_hyphenating_answers_for_each_word(api, project):
    pattern_set, _notes = import_patterns(project, b"o1l\ne1n\n", "small.pat")
    words = ["Koleno", "two words", "kolo-kolo", "", "Koleno"]
    results = api.post(f"patterns/{pattern_set.pk}/hyphenate", words=words)
    assert [result["word"] for result in results] == words
    assert [result["text"] for result in results] == ["Ko-le-no", None, "ko-lo--ko-lo", None, "Ko-le-no"]
    assert [bool(result["refused"]) for result in results] == [False, True, False, True, False]
    assert results[0]["breaks"] == [2, 4]
    assert api.post(f"patterns/{pattern_set.pk}/hyphenate", words=[]) == []


def test_a_linguist_cannot_cancel_a_maintainers_job(api, project):
    cancel = f"jobs/{api.post('retrain', 202)['id']}/cancel"
    assert "maintainer" in ApiClient(make_member(project)).post(cancel, 403)
    assert api.post(cancel)["state"] == "cancelled"


@pytest.mark.slow
def test_the_next_words_come_with_the_review_progress(api, word_list):
    assert api.get("next")["progress"] == {"estimate": None, "decisions": 0, "corrections": 0, "pays": True}


def test_enums_keep_their_public_component_names(api):
    schemas = api.client.get("/api/openapi.json").json()["components"]["schemas"]
    assert schemas["State"]["enum"] == ["queued", "running", "done", "failed", "cancelled"]
    assert schemas["Kind"]["enum"] == ["plain", "prefix", "suffix", "joint"]
