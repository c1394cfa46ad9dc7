import pytest

from hyphsite.accounts.models import ApiToken
from hyphsite.api import base, imports
from tests.factories import make_member
from tests.hyphsite.api.client import PROJECT_URL, ApiClient, parse_response
from wordlists.models import Upload


def test_a_session_is_no_token(client, api):
    client.force_login(api.user)
    response = client.post(PROJECT_URL + "retrain")
    assert "Bearer" in parse_response(response, 401)
    assert response["WWW-Authenticate"] == "Bearer"


def test_a_revoked_token_stops_working(api):
    api.get("lists")
    ApiToken.objects.all().delete()
    api.get("lists", 401)
    parse_response(api.client.get("/api/openapi.json"), 401)


@pytest.mark.slow
def test_the_description_needs_a_session_or_a_token(client, api):
    assert client.get("/api/openapi.json").url.startswith("/sign-in/")
    client.force_login(api.user)
    description = client.get("/api/openapi.json").json()
    assert "/api/projects/{project}/decisions" in description["paths"]
    assert api.client.get("/api/openapi.json").json() == description


@pytest.mark.slow
@pytest.mark.parametrize(
    ("route", "query", "status", "message"),
    [
        ("nothing", {}, 404, "nothing at this URL"),
        ("lists/main/words/absent", {}, 404, "nothing at this URL"),
        ("lists/ma%00in", {}, 404, "nothing at this URL"),
        (f"jobs/{10**30}", {}, 404, "nothing at this URL"),
        ("retrain", {}, 405, "Use POST"),
        ("queues/other", {}, 422, "queue: Input should be 'conflicts'"),
        ("lists/main/words", {"size": 1001}, 422, "size: Input should be less than or equal to 1000"),
        ("lists/main/words", {"mode": "glob"}, 422, "mode: Input should be 'prefix'"),
        ("lists/main/words", {"state": "bare"}, 422, "state: "),
        ("lists/main/words", {"q": "(", "mode": "regex"}, 422, "q: "),
        ("lists/main/words", {"source": 10**30}, 422, "source: "),
        ("lists/main/export", {"change": 10**30}, 422, "no change set"),
        ("patterns/latest/export/doc", {}, 422, "format: Input should be 'tex'"),
    ],
)
def test_a_bad_url_gets_an_error_message(api, word_list, route, query, status, message):
    assert message in api.get(route, status, **query)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"", 422, "required"),
        (b"word=kolo", 400, "not JSON"),
        (b"\xff\xff\xff", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b"[]", 422, "body: "),
        (b'{"decisions": [{"word": "kolo", "reading": "ko-lo"}]}', 422, "decisions.0.reading: "),
        (b'{"decisions": [{"word": "ko\\u0000lo"}]}', 422, "decisions.0.word: "),
        (b'{"decisions": [{"word": "ko\\ud800lo"}]}', 422, "decisions.0.word: "),
        (b'{"decisions": [%s{}]}' % (b"{}," * 10_000), 422, "at most 10000"),
    ],
    ids=range(9),
)
def test_a_bad_body_gets_an_error_message(api, word_list, body, status, message):
    assert message in parse_response(
        api.client.post(PROJECT_URL + "decisions", body, "application/json"), status
    )


@pytest.mark.slow
def test_a_bad_import_is_rejected_before_it_is_stored(api, word_list):
    assert "license: " in api.upload_words("main", b"ko-lo", 422, license="CC0")
    assert "training list" in api.upload_words("main", b"ko-lo", 422, use="lexicon")
    assert "needs a letter" in api.upload_words("!!", b"ko-lo", 422)
    assert "file: " in api.post("lists/main/import", 422)
    parse_response(api.client.post(PROJECT_URL + "lists/main/import", b"ko-lo", "multipart/form-data"), 400)
    assert not Upload.objects.exists()


def test_limits_of_size(api, settings):
    settings.UPLOAD_LIMIT, settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 2**20, 2**20
    assert "2 MB" in api.upload_words("main", b"a" * 2**21, 413)
    assert "1 MB" in api.post("decisions", 413, note="a" * 2**20)


def test_the_rate_is_limited_for_each_account(api, project, monkeypatch):
    monkeypatch.setattr(base, "MAX_REQUESTS_PER_MINUTE", 2)
    now = [6015.0]
    monkeypatch.setattr(base, "time", lambda: now[0])
    assert [api.get("lists"), api.get("lists")] == [[], []]
    response = api.client.get(PROJECT_URL + "lists")
    assert "2 requests a minute" in parse_response(response, 429)
    assert response["Retry-After"] == "45"
    ApiClient(make_member(project)).get("lists")
    now[0] += 45
    api.get("lists")


@pytest.mark.slow
def test_active_imports_are_limited(api, monkeypatch, run_jobs):
    monkeypatch.setattr(imports, "MAX_ACTIVE_JOB_COUNT", 1)
    api.upload_words("main", b"ko-lo")
    assert "unfinished" in api.upload_words("main", b"vo-da", 429)
    run_jobs()
    api.upload_words("main", b"vo-da")
