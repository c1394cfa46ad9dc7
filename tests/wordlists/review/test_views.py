import pytest

from tests.factories import make_member, make_project
from tests.wordlists.review.helpers import decide_word, get_queue_keys
from wordlists import store
from wordlists.models import Queue, Role
from wordlists.review import leases, submissions

REVIEW_URL = "/p/latin/review/"
POST_PATHS = ["act/", "send/", "same-correction/", "bad/deal/", "bad/group/", "bad/upload/"]
EMPTY_BATCH = {"cards": [], "unsaved": []}


def post_json(client, path, body):
    return client.post(REVIEW_URL + path, body, content_type="application/json")


@pytest.mark.slow
@pytest.mark.parametrize("path", POST_PATHS)
def test_changes_need_a_linguists_post(client, project, main, linguist, path):
    client.force_login(linguist)
    assert client.get(REVIEW_URL + path).status_code == 405
    client.force_login(make_member(project, Role.VIEWER))
    assert post_json(client, path, {}).status_code == 403
    client.force_login(make_member(make_project("Other"), name="outsider"))
    assert post_json(client, path, {}).status_code == 404


@pytest.mark.slow
def test_a_viewer_reads_the_queues_as_tables(client, project, main):
    client.force_login(make_member(project, Role.VIEWER))
    assert "Bad breaks" in client.get(REVIEW_URL).text
    for queue in set(Queue.values) - {Queue.DISCUSSION}:
        assert client.get(f"{REVIEW_URL}{queue}/", follow=True).redirect_chain == [
            (f"{REVIEW_URL}{queue}/words/", 302)
        ]
    assert 'aria-label="do-mi-nus"' in client.get(REVIEW_URL + "bad/words/").text
    assert client.get(REVIEW_URL + "nothing/").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        b"\xff",
        {"type": "explode"},
        {"type": "skip", "key": "a\0"},
        {"type": "comment", "token": "t", "word": "ro-ma", "text": " "},
        {"type": "ask", "token": "t", "word": "ro-ma", "text": "?" * 3000},
        {"type": "decide", "token": "t" * 100, "decisions": []},
        {"type": "decide", "token": "t", "decisions": [{"word": "<b>", "verdict": "keep"}]},
    ],
)
def test_an_invalid_action_is_rejected_with_a_reason(client, project, main, linguist, body):
    client.force_login(linguist)
    response = post_json(client, "act/", body)
    assert (response.status_code, bool(response.json()["refusal"])) == (400, True)
    assert not project.submissions.exists()


def test_html_in_a_comment_is_escaped(client, main, linguist):
    client.force_login(linguist)
    post_json(client, "act/", {"type": "comment", "token": "t", "word": "dom-inus", "text": "<img src=x>"})
    assert "&lt;img src=x&gt;" in post_json(client, "bad/deal/", EMPTY_BATCH).json()["cards"][0]


def test_a_card_shows_the_hyphenation_of_a_related_decision(client, project, main, linguist):
    decide_word(project, linguist, "do-mi-na")
    client.force_login(linguist)
    card_html = post_json(client, "bad/deal/", EMPTY_BATCH).json()["cards"][0]
    assert 'aria-label="do-mi-na"' in card_html.partition("Decided by reviewers")[2]


@pytest.mark.slow
def test_an_invalid_filter_is_explained(client, main, linguist):
    client.force_login(linguist)
    for page in "bad/", "bad/words/", "bad/words.csv":
        assert client.get(f"{REVIEW_URL}{page}?expression=(", follow=True).text.count("not valid") == 1
    assert "not valid" in post_json(client, "bad/deal/?expression=(", EMPTY_BATCH).json()["refusal"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("next_url", "expected_url"), [("/p/latin/", "/p/latin/"), ("//example.org/", REVIEW_URL + "sent/")]
)
def test_sending_redirects_only_within_the_site(client, project, main, linguist, next_url, expected_url):
    client.force_login(linguist)
    assert (
        client.post(REVIEW_URL + "send/", {"word": ["Ro-ma", "ur-bs"], "next": next_url}).url == expected_url
    )
    assert get_queue_keys(project, "sent") == ["roma", "urbs"]


def test_a_desk_saves_nothing_for_someone_else(client, project, main, linguist, colleague):
    client.force_login(colleague)
    action = {"type": "decide", "token": "t", "decisions": [{"word": "roma", "verdict": "keep"}]}
    for path, body in ("act/", action), ("bad/deal/", EMPTY_BATCH):
        as_linguist = {"content_type": "application/json", "headers": {"X-Reviewer": str(linguist.pk)}}
        assert client.post(REVIEW_URL + path, body, **as_linguist).status_code == 409
    assert not project.submissions.exists() and not project.leases.exists()


@pytest.mark.slow
def test_no_link_leads_to_a_queue_that_has_nothing_for_the_reviewer(client, project, main, linguist):
    client.force_login(linguist)
    submissions.ask_question(project, linguist, "nar-val")
    for key in "dominus", "domina":
        leases.skip_word(project, linguist, key)
    assert post_json(client, "bad/deal/", EMPTY_BATCH).json()["onward"]["address"] == REVIEW_URL + "missed/"
    leases.skip_word(project, linguist, "aberro")
    assert [
        post_json(client, f"{queue}/deal/", EMPTY_BATCH).json()["onward"] for queue in ("bad", "missed")
    ] == [None] * 2
    assert client.get(REVIEW_URL).context["start_queue"] == "next"
    for entry in store.iter_entries(main):
        leases.skip_word(project, linguist, entry.key)
    page = client.get(REVIEW_URL).text
    assert "Start reviewing" not in page and "Bring back the skipped words (4)" in page
    assert client.post(REVIEW_URL, follow=True).context["start_queue"] == "next"


@pytest.mark.slow
def test_an_undo_says_what_it_did(client, project, main, linguist, colleague):
    client.force_login(linguist)

    def post_undo(token):
        response = post_json(client, "act/", {"type": "undo", "of": token}).json()
        return response.get("refusal") or response["warning"]

    decide_word(project, linguist, "do-mi-nus", token="saved")
    assert [post_undo("saved"), post_undo("saved")] == ["", ""]
    decide_word(project, linguist, "do-mi-nus", "an old stamp", token="stale")
    assert post_undo("stale") == post_undo("never sent") == "Nothing of it had been saved."
    decide_word(project, linguist, "do-mi-nus", token="kept since")
    decide_word(project, colleague, "do-mi-nus")
    assert "has changed since" in post_undo("kept since")
    submissions.ask_question(project, colleague, "nar-val")
    submissions.ask_question(project, linguist, "na-rval", token="second question")
    assert "stays in the discussion: narval" in post_undo("second question")
