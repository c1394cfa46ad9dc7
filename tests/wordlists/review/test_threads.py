import re

import pytest
from django.test import Client
from django.utils.html import strip_tags

from tests.factories import make_list, make_member
from tests.wordlists.review.helpers import decide_word, get_queue_keys, get_stamp
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import Report, Role
from wordlists.review import submissions
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.reports.intake import receive_report

REVIEW_URL = "/p/latin/review/"
THREAD_URL, WORD_URL = REVIEW_URL + "word/?w=dominus", "/p/latin/lists/main/word/?w=dominus"


def make_client(user):
    client = Client()
    client.force_login(user)
    return client


def extract_page_text(response):
    """Return the text of `response`, with each rendered word replaced by its hyphenated text."""
    markup = re.sub(r'<span class="word"[^>]*aria-label="([^"]*)">.*?</span>', r"\1", response.text)
    return " ".join(strip_tags(markup).split())


@pytest.fixture
def disagreement(project, main, linguist, colleague):
    decide_word(project, linguist, "do-mi-nus", note="By the open syllable")
    decide_word(project, colleague, "domi-nus", note="So <b>my</b> grammar")


@pytest.mark.slow
def test_every_member_sees_every_hyphenation_and_note_without_a_lease(
    project, disagreement, linguist, colleague, maintainer
):
    make_client(linguist).post(THREAD_URL, {"comment": "Which grammar?"})
    for user in linguist, colleague, maintainer, make_member(project, Role.VIEWER):
        for url in THREAD_URL, WORD_URL, REVIEW_URL + "discussion/":
            assert re.search(
                "linguist do-mi-nus decided .*By the open syllable colleague domi-nus waiting "
                ".*So &lt;b&gt;my&lt;/b&gt; grammar linguist .*Which grammar",
                extract_page_text(make_client(user).get(url)),
            )
    assert not project.leases.exists()


@pytest.mark.slow
def test_a_linguist_proposes_a_hyphenation_and_a_maintainer_resolves(
    project, main, disagreement, colleague, maintainer
):
    form = {"seen": get_stamp(main, "dominus"), "shown": "do-mi-nus"}
    page = make_client(colleague).post(THREAD_URL, form | {"text": "do-minus", "note": "Or so"}, follow=True)
    assert extract_page_text(page).count("waiting") == 1
    assert store.get_entry(main, "dominus").text == "do-mi-nus"
    page = make_client(maintainer).post(THREAD_URL, form | {"reading": "do-minus"}, follow=True)
    assert "Decided by colleague and maintainer" in extract_page_text(page)
    assert (store.get_entry(main, "dominus").text, get_queue_keys(project, "discussion")) == ("do-minus", [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hyphenation", "status"), [("(listed)", Status.REVIEWED), ("(none)", Status.EXCLUDED)]
)
def test_a_maintainer_keeps_or_excludes_the_word(
    project, main, disagreement, maintainer, hyphenation, status
):
    form = {"seen": get_stamp(main, "dominus"), "shown": "do-mi-nus", "reading": hyphenation}
    make_client(maintainer).post(THREAD_URL, form)
    assert (store.get_entry(main, "dominus").status, get_queue_keys(project, "discussion")) == (status, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({}, "Either choose"),
        ({"reading": "(listed)", "text": "do-minus"}, "Either"),
        ({"text": "do-mx"}, "spell"),
    ],
)
def test_an_invalid_hyphenation_is_explained_and_keeps_its_note(
    project, disagreement, maintainer, form, message
):
    page = make_client(maintainer).post(THREAD_URL, form | {"note": "My long reason"})
    assert message in page.text and "My long reason" in page.text
    assert get_queue_keys(project, "discussion") == ["dominus"]


@pytest.mark.slow
@pytest.mark.parametrize("url", [THREAD_URL, WORD_URL])
def test_a_double_click_does_not_resolve_the_discussion_that_it_opens(
    project, main, linguist, maintainer, double_review, url
):
    decide_word(project, linguist, "do-mi-nus")
    for form in {"seen": get_stamp(main, "dominus"), "text": "domi-nus"}, {"comment": "Sorry."}:
        for _click in range(2):
            make_client(maintainer).post(
                THREAD_URL if "comment" in form else url, form | {"csrfmiddlewaretoken": "x"}
            )
    assert (get_queue_keys(project, "discussion"), project.votes.count(), project.comments.count()) == (
        ["dominus"],
        2,
        1,
    )


@pytest.mark.slow
def test_a_first_decision_and_its_note_are_seen_only_by_their_author(
    project, main, linguist, colleague, double_review
):
    decide_word(project, linguist, "domi-nor", note="A secret")
    decide_word(project, linguist, "do-minor", note="Another secret")
    pages = [url.replace("dominus", "dominor") for url in (THREAD_URL, WORD_URL)]
    for url in pages:
        assert "do-minor waiting" in extract_page_text(make_client(linguist).get(url))
    colleague_client = make_client(colleague)
    assign_response = colleague_client.post(
        REVIEW_URL + "sent/deal/", {"cards": [], "unsaved": []}, content_type="application/json"
    )
    for page in *assign_response.json()["cards"], *(colleague_client.get(url).text for url in pages):
        assert "has decided" in page
        assert not re.search("secret|do-minor|domi-nor", page)
    decide_word(project, colleague, "do-minor")
    assert "Another secret" in colleague_client.get(pages[0]).text


@pytest.mark.slow
def test_the_history_names_both_reviewers(project, main, linguist, colleague, double_review):
    decide_word(project, linguist, "do-mi-nus")
    change = decide_word(project, colleague, "do-mi-nus").change
    assert "Decided by colleague and linguist" in extract_page_text(make_client(linguist).get(WORD_URL))
    for url in WORD_URL, "/p/latin/activity/", f"/p/latin/activity/{change.pk}/":
        assert "colleague with linguist" in extract_page_text(make_client(linguist).get(url))


@pytest.mark.slow
def test_one_waiting_decision_of_many_can_be_found_and_withdrawn(
    project, main, linguist, colleague, double_review
):
    save_decisions(project, linguist, [Decision(key, Verdict.KEEP) for key in ("dominus", "roma")])
    linguist_client, withdraw_roma = make_client(linguist), {"withdraw": project.votes.get(key="roma").pk}
    assert "Your waiting decisions (2)" in extract_page_text(linguist_client.get(REVIEW_URL))
    assert "Ro-ma a second person" in extract_page_text(linguist_client.get(REVIEW_URL + "waiting/"))
    assert (
        "no longer waits"
        in make_client(colleague).post(REVIEW_URL + "waiting/", withdraw_roma, follow=True).text
    )
    assert get_queue_keys(project, "sent") == ["roma"]
    for _click in range(2):
        assert (
            "on roma is withdrawn"
            in linguist_client.post(REVIEW_URL + "waiting/", withdraw_roma, follow=True).text
        )
    assert get_queue_keys(project, "sent") == []
    assert decide_word(project, colleague, "Ro-ma").waiting == ["roma"]
    assert decide_word(project, colleague, "dom-inus").saved == ["dominus"]
    withdraw_resolved = {"withdraw": project.votes.get(key="dominus", written=False).pk}
    assert "no longer waits" in linguist_client.post(THREAD_URL, withdraw_resolved, follow=True).text


@pytest.mark.slow
def test_a_word_that_no_list_has_can_be_asked_about(project, main, linguist, maintainer):
    url = REVIEW_URL + "word/?w=caesar"
    assert make_client(linguist).get(url + "?").status_code == 404
    submissions.send_for_review(project, linguist, ["Cae-sar"], "From a text")
    page = make_client(linguist).post(url, {"comment": "A name?", "ask": "yes"}, follow=True)
    assert re.search(
        "sent it for review .*From a text linguist asks about Caesar .*A name", extract_page_text(page)
    )
    make_client(maintainer).post(url, {"seen": page.context["seen_stamp"], "text": "Cae-sar"})
    assert (store.get_entry(main, "caesar").text, get_queue_keys(project, "discussion")) == ("Cae-sar", [])


def test_a_word_of_a_lexicon_takes_a_comment_on_its_page(project, linguist):
    make_list(project, "urbs", name="known", use="lexicon", file="known.wls")
    form = {"comment": "One syllable.", "next": "/p/latin/lists/known/word/?w=urbs"}
    assert "One syllable." in make_client(linguist).post(REVIEW_URL + "word/?w=urbs", form, follow=True).text


def test_a_comment_is_posted_with_the_hyphenation(project, main, disagreement, colleague):
    form = {"seen": get_stamp(main, "dominus"), "text": "do-minus", "comment": "See page 12."}
    for _click in range(2):
        make_client(colleague).post(THREAD_URL, form | {"csrfmiddlewaretoken": "x"})
    assert project.votes.pending().get().reading == "do-minus"
    assert project.comments.get().text == "See page 12."


@pytest.mark.slow
def test_a_stale_decision_keeps_its_typed_fields_and_can_be_sent_again(project, main, linguist):
    form = {"seen": "outdated", "text": "do-minus", "note": "My reason", "comment": "My comment"}
    page = make_client(linguist).post(THREAD_URL, form)
    assert all(text in page.text for text in ("Not saved", 'value="do-minus"', "My reason", "My comment"))
    make_client(linguist).post(THREAD_URL, form | {"seen": page.context["seen_stamp"]})
    assert (store.get_entry(main, "dominus").text, project.comments.count()) == ("do-minus", 1)


@pytest.mark.slow
def test_a_reported_word_is_decided_in_a_project_with_no_list(project, linguist):
    receive_report(
        Report(project=project, key="pater", released_text="pat-er", reading="pa-ter", release="1")
    )
    client, url = make_client(linguist), REVIEW_URL + "word/?w=pater"
    assert client.get(REVIEW_URL + "reported/").status_code == 200
    batch = client.post(REVIEW_URL + "reported/deal/", {"cards": [], "unsaved": []}, "application/json")
    assert len(batch.json()["cards"]) == 1
    client.post(url, {"seen": client.get(url).context["seen_stamp"], "reading": "pa-ter"})
    assert store.get_entry(project.lists.get(use="training"), "pater").text == "pa-ter"
    assert get_queue_keys(project, "reported") == []
