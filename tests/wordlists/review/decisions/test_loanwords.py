"""The loanword mark, and the record of what a reviewer was shown."""

from django.urls import reverse

from hyphsite.accounts.models import create_token
from patterns.training.training_set import load_training_words
from tests.factories import add_words, make_list
from tests.wordlists.review.helpers import decide_word, fill_queues, get_stamp
from wordlists import store
from wordlists.review.decisions.recent import load_recent_decisions
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.desk.policies import find_policy
from wordlists.review.withdrawal import undo_submission


def mark_word(project, author, text, loanword=True, seen="", **options):
    decision = Decision(text.replace("-", ""), Verdict.BREAKS, (text,), seen, loanword=loanword)
    return save_decisions(project, author, [decision], **options)


def list_loanwords(word_list):
    return [entry.key for entry in store.iter_entries(word_list) if entry.is_loanword]


def test_the_mark_reaches_every_list_and_training_and_is_undone(project, main, linguist):
    other = make_list(project, "narval", name="other", file="bare.wls")
    decide_word(project, linguist, "nar-val")
    mark_word(project, linguist, "nar-val", token="mark")
    assert list_loanwords(main) == list_loanwords(other) == ["narval"]
    assert load_recent_decisions(project, 0)["narval"].is_loanword
    words = load_training_words(project.lists, store.get_latest_revision(project))
    assert [line.key for line in words.block if line.is_loanword] == ["nar-val"]
    undo_submission(project, linguist, "mark")
    assert list_loanwords(main) == list_loanwords(other) == []
    assert not load_recent_decisions(project, 0)["narval"].is_loanword


def test_the_mark_stays_until_it_is_removed(project, main, linguist):
    mark_word(project, linguist, "nar-val")
    decide_word(project, linguist, "na-rval")
    add_words(main, "nar-val", file="second.wlh")
    assert list_loanwords(main) == list_loanwords(make_list(project, "nar-val", name="later")) == ["narval"]
    mark_word(project, linguist, "na-rval", loanword=False)
    assert list_loanwords(main) == []


def test_the_first_of_two_decisions_may_set_the_mark(project, main, linguist, colleague, double_review):
    assert mark_word(project, linguist, "nar-val").waiting
    assert decide_word(project, colleague, "nar-val").saved
    assert list_loanwords(main) == ["narval"]


def test_a_mark_that_is_not_saved_is_reported(project, main, linguist, colleague):
    stamp = get_stamp(main, "narval")
    decide_word(project, colleague, "nar-val")
    assert mark_word(project, linguist, "nar-val", seen=stamp).stale == ["narval"]


def test_a_loanword_neither_supports_nor_contradicts_a_policy(project, linguist):
    make_list(project, "ra-dio-la sta-dio-nu me-dio-ta ka-dio-ma pe-dio-ru")
    for text in "ra-di-o-la", "sta-di-o-nu":
        decide_word(project, linguist, text)
    mark_word(project, linguist, "me-di-o-ta")
    assert not find_policy(project, linguist, "ra-dio-la", "ra-di-o-la")
    mark_word(project, linguist, "me-di-o-ta", loanword=False)
    mark_word(project, linguist, "ka-dio-ma")
    offer = find_policy(project, linguist, "ra-dio-la", "ra-di-o-la")
    assert [row.key for row in offer.rows] == ["pedioru"]


def test_the_correction_of_a_loanword_is_not_offered_for_other_words(client, project, main, linguist):
    client.force_login(linguist)
    url, body = "/p/latin/review/same-correction/", {"old": "dom-inus", "new": "do-minus"}
    make_list(project, "dom-inusque", name="more")
    for loanword, expected_count in (False, 1), (True, 0):
        mark_word(project, linguist, "do-minus", loanword)
        assert client.post(url, body, "application/json").json()["count"] == expected_count


def test_the_page_of_a_word_and_the_api_set_and_show_the_mark(client, project, main, linguist):
    client.force_login(linguist)
    url = reverse("word", args=[project.slug, main.slug], query={"w": "narval"})
    data = {"text": "nar-val", "seen": get_stamp(main, "narval"), "loanword": "yes"}
    assert "Not a loanword" in client.post(url, data, follow=True).text
    assert ">loanword</span>" in client.get(main.get_absolute_url()).text
    body = {"decisions": [{"word": "roma", "verdict": "keep", "loanword": True}]}
    headers = {"Authorization": f"Bearer {create_token(linguist, 'script')}"}
    client.post("/api/projects/latin/decisions", body, "application/json", headers=headers)
    words = client.get("/api/projects/latin/lists/main/words", headers=headers).json()["words"]
    assert [word["word"] for word in words if word.get("loanword")] == ["narval", "Roma"]


def test_a_correction_is_of_what_was_shown(project, linguist):
    word_list = make_list(project, "pa-ter ma-ter fra-ter", predicted=True)
    word_list.pinned = False
    word_list.save()
    fill_queues(project, unsure="pa-ter>pat-er ma-ter>mat-er")
    decisions = [
        Decision("pater", Verdict.BREAKS, ("pa-ter",)),
        Decision("mater", Verdict.BREAKS, ("ma-ter",), shown="ma-ter"),
        Decision("frater", Verdict.BREAKS, ("fra-ter",), shown="frat-er"),
    ]
    save_decisions(project, linguist, decisions)
    recent_decisions = load_recent_decisions(project, 0).values()
    assert [vote.key for vote in recent_decisions if vote.is_correction(project)] == ["pater", "frater"]
