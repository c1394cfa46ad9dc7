"""Anyone can try a release and report a word, and nothing changes until a member decides."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db.models import F
from django.test import Client

from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import import_patterns
from tests.factories import load_texts, make_list, make_member, review_words
from tests.patterns.lab.helpers import build_url
from wordlists import store
from wordlists.history.undo import undo
from wordlists.models import Queue, Report, Role
from wordlists.review.desk.cards import build_cards
from wordlists.review.items.queries import find_open_items
from wordlists.review.reports import intake


@pytest.fixture
def main_list(project, maintainer):
    project.takes_reports = True
    project.save()
    origin = import_patterns(project, b"1n", "x.pat")[0]
    word_list = make_list(project, "ka-no-na", name="secret list")
    publish_draft(create_draft(project, ReleasePlan("1.0", origin.pk, 2, 2)), maintainer)
    return word_list


@pytest.fixture
def send_report(project, main_list):
    def post_report(hyphenation, note="", ip_address="192.0.2.1", word=None):
        word = word or hyphenation.replace("-", "")
        data = {"reading": hyphenation, "note": note}
        return Client(REMOTE_ADDR=ip_address).post(
            build_url("report_word", project), data, query_params={"text": word}
        )

    return post_report


def list_queued_proposals(project):
    return [item.proposal for item in find_open_items(project, Queue.REPORTED)]


def list_card_proposals(project, user):
    review_items = find_open_items(project, Queue.REPORTED)
    return [
        tuple(proposal)
        for proposal in build_cards(project, user, list(review_items), review_items)[0].proposals
    ]


@pytest.mark.slow
def test_the_page_is_closed_until_the_project_opens_it(project, send_report):
    assert Client().get(build_url("report_word", project)).status_code == 200
    assert Client().get(build_url("public_releases", project)).status_code == 404
    project.takes_reports = False
    project.save()
    assert (
        Client().get(build_url("report_word", project)).status_code,
        send_report("ban-ana").status_code,
    ) == (404, 404)
    assert not Report.objects.exists()


def test_without_a_release_there_is_nothing_to_report(project):
    project.takes_reports = True
    project.save()
    response = Client().post(build_url("report_word", project) + "?text=banana", {"reading": "ban-ana"})
    assert "Nothing has been released" in response.text
    assert not Report.objects.exists()


@pytest.mark.slow
def test_the_page_shows_the_release_and_nothing_of_the_lists(project, main_list, maintainer):
    review_words(project, maintainer, "ban-ana")
    page = Client().get(build_url("report_word", project), {"text": "Banana, Noord-kanona!"}).text
    assert 'aria-label="Ba-na-na"' in page
    assert 'aria-label="Noord--ka-no-na"' in page
    assert [text for text in ("an-ana", "secret list", "maintainer", "/p/") if text in page] == []


@pytest.mark.slow
def test_a_report_waits_and_changes_nothing_until_a_member_decides(
    project, main_list, maintainer, send_report
):
    before = store.get_latest_revision(project)
    assert send_report("ban-ana", "See the dictionary.").status_code == 302
    assert (store.get_latest_revision(project), load_texts(main_list), list_queued_proposals(project)) == (
        before,
        ["ka-no-na"],
        ["ban-ana"],
    )
    assert list_card_proposals(project, maintainer) == [
        ("ban-ana", "reported by a reader"),
        ("ba-na-na", "as in release 1.0"),
    ]
    review_words(project, maintainer, "ban-ana")
    assert (load_texts(main_list), list_queued_proposals(project)) == (["ban-ana", "ka-no-na"], [])
    assert not intake.find_pending_reports(project).exists()
    undo(project.changes.latest("pk"), maintainer)
    assert (list_queued_proposals(project), intake.find_pending_reports(project).count()) == (["ban-ana"], 1)


@pytest.mark.slow
def test_a_reader_can_ask_for_no_break_at_all(project, maintainer, send_report):
    send_report("banana")
    assert list_card_proposals(project, maintainer)[0] == ("banana", "reported by a reader")


@pytest.mark.slow
def test_the_most_reported_words_and_hyphenations_come_first(project, maintainer, send_report):
    for number, hyphenation in enumerate(["ban-ana", "kanon-a-da", "kan-onada", "Kan-onada"]):
        send_report(hyphenation, ip_address=f"192.0.2.{number}")
    assert list_queued_proposals(project) == ["kan-onada", "ban-ana"]
    assert [text for text, _ in list_card_proposals(project, maintainer)][:2] == ["kan-onada", "kanon-a-da"]


@pytest.mark.slow
@pytest.mark.parametrize("typed", [" Ban·ana ", "ban=ana", "ban–ana", "ban\u00adana"])
def test_typed_break_signs_are_normalised(project, send_report, typed):
    send_report(typed, word="banana")
    assert list_queued_proposals(project) == ["ban-ana"]


@pytest.mark.slow
def test_a_real_hyphen_may_be_typed_as_one(project, send_report):
    send_report("noord-ban-ana", word="noord-banana")
    assert list_queued_proposals(project) == ["noord--ban-ana"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hyphenation", "word", "note", "message"),
    [
        ("ba-na-na", "banana", "", "already break it so"),
        ("b-a-na-n-a", "banana", "", "only near an end"),
        ("ko-lo", "banana", "", "does not spell"),
        ("=cmd|x", "banana", "", "starts or ends with"),
        ("ban-ana", "banana", "x" * 501, "at most 500"),
        ("ban-ana", "banana", "a\0", "Null characters"),
        ("", "123", "", "no word in this"),
        ("a-a", "a" * 256, "", "longer than 255"),
        ("a-a", "a " * 200, "", "at most 300"),
    ],
)
def test_an_invalid_report_is_rejected_with_the_reason(send_report, hyphenation, word, note, message):
    assert message in send_report(hyphenation, note, word=word).text
    assert not Report.objects.exists()


@pytest.mark.slow
def test_a_note_stays_text(client, project, send_report):
    send_report("ban-ana", "<script>alert(1)</script> {{ 7 }}")
    for page_url in build_url("reports", project), build_url("thread", project) + "?w=banana":
        assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7 }}" in client.get(page_url).text


@pytest.mark.slow
def test_a_report_that_is_sent_twice_counts_once(send_report):
    assert [send_report("ban-ana").status_code for _ in range(2)] == [302, 302]
    assert Report.objects.count() == 1


@pytest.mark.slow
def test_a_decided_word_returns_only_for_a_new_hyphenation(project, maintainer, send_report):
    send_report("ban-ana")
    send_report("ban-ana", ip_address="192.0.2.2")
    review_words(project, maintainer, "bana-na")
    assert [send_report(text, ip_address="192.0.2.3").status_code for text in ("ban-ana", "bana-na")] == [
        302,
        302,
    ]
    assert list_queued_proposals(project) == []
    send_report("ba-nana")
    assert (list_queued_proposals(project), list_card_proposals(project, maintainer)) == (
        ["ba-nana"],
        [("ba-nana", "reported by a reader")],
    )


@pytest.mark.slow
def test_reports_are_dismissed_and_restored(client, project, main_list, send_report):
    for hyphenation in "ban-ana", "bana-na", "nan-ana":
        send_report(hyphenation)
    first, second, third = Report.objects.values_list("pk", flat=True)
    before, page_url = store.get_latest_revision(project), build_url("reports", project)
    client.post(page_url, {"report": first})
    assert list_queued_proposals(project) == ["bana-na", "nan-ana"]
    send_report("non-ana")
    client.post(page_url, {"all": f"{second} {third} "})
    send_report("ban-ana", ip_address="192.0.2.2")
    assert (list_queued_proposals(project), store.get_latest_revision(project)) == (["non-ana"], before)
    client.post(page_url + "?dismissed", {"report": third})
    assert list_queued_proposals(project) == ["nan-ana", "non-ana"]
    client.force_login(make_member(project, Role.VIEWER))
    assert client.post(page_url, {"report": third}).status_code == 403


def backdate_reports(hours):
    Report.objects.update(created=F("created") - timedelta(hours=hours))


@pytest.mark.slow
def test_the_rate_limits_of_one_ip_address(send_report, monkeypatch):
    monkeypatch.setattr(intake, "SENDER_HOURLY_LIMIT", 2)
    monkeypatch.setattr(intake, "SENDER_DAILY_LIMIT", 3)
    assert [send_report(f"{c}an-ana", ip_address=f"2001:db8::{c}").status_code for c in "bcd"] == [
        302,
        302,
        429,
    ]
    rejected_response = send_report("dan-ana", "My reason", ip_address="2001:db8::1")
    assert "2 reports an hour" in rejected_response.text
    assert "My reason" in rejected_response.text
    assert send_report("fan-ana", ip_address="2001:db8:0:1::1").status_code == 302
    backdate_reports(1)
    assert [send_report(f"{c}an-ana", ip_address="2001:db8::1").status_code for c in "dg"] == [302, 429]
    backdate_reports(24)
    assert send_report("gan-ana", ip_address="2001:db8::1").status_code == 302
    assert Report.objects.exclude(sender="").count() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "hyphenations"),
    [
        ("PROJECT_DAILY_LIMIT", "ban-ana can-ana dan-ana"),
        ("MAX_QUEUE_SIZE", "ban-ana can-ana dan-ana"),
        ("MAX_REPORTS_PER_WORD", "ban-ana bana-na ba-nana"),
    ],
)
def test_the_limits_of_all_addresses_together(send_report, monkeypatch, limit, hyphenations):
    monkeypatch.setattr(intake, limit, 2)
    statuses = [
        send_report(text, ip_address=f"192.0.2.{n}").status_code
        for n, text in enumerate(hyphenations.split())
    ]
    assert (statuses, Report.objects.count()) == ([302, 302, 429], 2)


@pytest.mark.slow
def test_the_texts_per_minute_of_one_ip_address_are_limited(project, main_list, monkeypatch):
    monkeypatch.setattr("patterns.releases.public.MAX_REQUESTS_PER_MINUTE", 2)

    def request_hyphenation(ip_address, minute):
        monkeypatch.setattr("patterns.releases.public.time", SimpleNamespace(time=lambda: 60 * minute))
        return Client(REMOTE_ADDR=ip_address).get(build_url("report_word", project), {"text": "banana"})

    *accepted_responses, rejected_response = (request_hyphenation("192.0.2.1", 0) for _try in range(3))
    assert [response.status_code for response in (*accepted_responses, rejected_response)] == [200, 200, 429]
    assert "may try 2 texts a minute" in rejected_response.text and 'value="banana"' in rejected_response.text
    assert (
        request_hyphenation("192.0.2.2", 0).status_code
        == request_hyphenation("192.0.2.1", 1).status_code
        == 200
    )


def test_each_ipv4_address_is_a_sender_however_it_is_written():
    assert intake.hash_sender("::ffff:192.0.2.1") == intake.hash_sender("192.0.2.1")
    assert intake.hash_sender("::ffff:192.0.2.1") != intake.hash_sender("::ffff:192.0.2.2")


@pytest.mark.slow
def test_a_reader_sees_and_corrects_changes_of_spelling(project, maintainer):
    project.takes_reports = True
    project.save()
    origin = import_patterns(project, b"UTF-8\ns1sz/sz=sz,1,3\no1n\n", "hyph_hu_HU.dic")[0]
    publish_draft(create_draft(project, ReleasePlan("1.0", origin.pk, 2, 2)), maintainer)
    make_list(project, "vasszonda;va{ssz/sz-sz}on>da", file="hu.wortliste")
    page_url, word = build_url("report_word", project), {"text": "vasszonda"}
    assert 'value="vasz-szo-nda"' in Client().get(page_url, word).text
    assert (
        "already break it so" in Client().post(page_url, {"reading": "vasz-szo-nda"}, query_params=word).text
    )
    for hyphenation in "vasz-szonda", "vas-szon-da", "vasszon-da":
        assert Client().post(page_url, {"reading": hyphenation}, query_params=word).status_code == 302
    review_items = find_open_items(project, Queue.REPORTED)
    [card] = build_cards(project, maintainer, list(review_items), review_items)
    assert [proposal.text for proposal in card.proposals] == [
        "va{ssz/sz-sz}onda",
        "vas-szon>da",
        "vasszon>da",
    ]
