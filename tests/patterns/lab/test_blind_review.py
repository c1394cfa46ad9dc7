import pytest

from hyphsite.accounts.models import create_token
from hyphsite.errors import InputError
from patterns.lab.comparison.blind import BlindDecision, load_blind_result, send_blind_sample
from patterns.lab.comparison.sets import compare_sets
from tests.factories import add_words, make_list, make_member, make_project, review_words
from tests.patterns.lab.helpers import build_url, make_pattern_set
from tests.wordlists.review.helpers import fill_queues, get_queue_keys
from wordlists import store
from wordlists.models import Queue
from wordlists.review import spreadsheets
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.queries import find_open_items
from wordlists.review.submissions import send_for_review
from wordlists.review.withdrawal import undo_submission

TEXTS = [f"{consonant}as-tro" for consonant in "bcdfghjklm"]


@pytest.fixture
def project(db):
    """A project whose language has no common words, so that only its lists' words differ."""
    return make_project("Latin", "la")


@pytest.fixture
def pattern_sets(project):
    """A set that gives `ba-stro`, and one that gives `bas-tro`."""
    return make_pattern_set(project, "1st", "old"), make_pattern_set(project, "s1t", "new")


def load_sent_items(project):
    return list(find_open_items(project, Queue.SENT))


def test_the_sample_has_undecided_differing_words_and_each_set_is_first_in_half(
    project, maintainer, pattern_sets
):
    make_list(project, " ".join([*TEXTS, "pas-tro", "ras-tro", "ko-lo"]))
    review_words(project, maintainer, "pas-tro")
    send_for_review(project, maintainer, ["ra-stro"])
    for size in 4, 100:
        send_blind_sample(*pattern_sets, maintainer, size)
    items = [item for item in load_sent_items(project) if item.is_blind]
    assert sorted(max(item.text, item.proposal) for item in items) == TEXTS
    assert sum(item.text in TEXTS for item in items) == 5
    with pytest.raises(InputError, match="already decided or sent"):
        send_blind_sample(*pattern_sets, maintainer, 1)


def test_nothing_shows_the_listed_hyphenation(client, project, maintainer, pattern_sets):
    word_list = make_list(project, "bast-ro")
    fill_queues(project, bad="bast-ro>bas-tro")
    send_blind_sample(*pattern_sets, maintainer, 1)
    add_words(word_list, "bast-ro", file="more.wlh")
    send_for_review(project, maintainer, ["bas-tro"], "From the new set")
    assert get_queue_keys(project, Queue.BAD) == []
    headers = {"Authorization": f"Bearer {create_token(maintainer, 'script')}"}
    desk = client.post(
        build_url("desk_deal", project, "sent"), {"cards": [], "unsaved": []}, content_type="application/json"
    )
    for response in (
        desk,
        client.get(f"/api/projects/{project.slug}/queues/sent", headers=headers),
        client.get(build_url("queue_download", project, "sent", "csv")),
        client.get(build_url("queue_words", project, "sent")),
    ):
        assert "bas-tro" in response.text
        assert "ba-stro" in response.text
        assert "bast-ro" not in response.text
    for text in 'command=\\"keep', "Inspect", "History", "words.wlh", "new set":
        assert text not in desk.text


def test_a_blind_item_survives_a_change_of_its_entry(project, maintainer, pattern_sets):
    word_list = make_list(project, "bastro", file="words.wls")
    send_blind_sample(*pattern_sets, maintainer, 1)
    add_words(word_list, "bast-ro")
    [item] = load_sent_items(project)
    assert {item.text, item.proposal} == {"ba-stro", "bas-tro"}
    with pytest.raises(InputError, match="nothing to keep"):
        save_decisions(project, maintainer, [Decision("bastro", Verdict.KEEP)])
    assert save_decisions(
        project, maintainer, [Decision("bastro", Verdict.BREAKS, (item.text,), item.stamp)]
    ).saved


def test_a_choice_keeps_the_listed_kinds_and_edges(project, maintainer, pattern_sets):
    word_list = make_list(project, "a-bas<tro", left=1)
    send_blind_sample(*pattern_sets, maintainer, 1)
    [item] = load_sent_items(project)
    assert {item.listed, item.proposed} == {"a-ba-stro", "a-bas-tro"}
    save_decisions(project, maintainer, [Decision("abastro", Verdict.BREAKS, ("a-bas-tro",), kinds=True)])
    assert store.get_entry(word_list, "abastro").marked_text == "a-bas<tro"


def test_a_sheet_decides_by_its_own_cells(project, maintainer, pattern_sets):
    make_list(project, " ".join(TEXTS))
    send_blind_sample(*pattern_sets, maintainer, 10)
    items = load_sent_items(project)
    spreadsheets.render_word_list(items)
    edited_lines = "\n".join(item.proposal for item in items).encode()
    assert len(spreadsheets.read_decisions(project, Queue.SENT, edited_lines)) == 10
    sheet = spreadsheets.render_csv(items).replace(",,", ",keep,").encode()
    save_decisions(project, maintainer, spreadsheets.read_decisions(project, Queue.SENT, sheet))
    assert load_blind_result(*pattern_sets).counts == {"old": 5, "new": 5, "neither": 0}


@pytest.mark.parametrize(
    ("decided", "expected"),
    [
        ("ba-stro-na", "old"),
        ("bas=tro-na", "new"),
        ("bastrona", "neither"),
        ("ba-strona bas-trona", "neither"),
        ("", "neither"),
    ],
)
def test_only_the_differing_gaps_count(decided, expected):
    assert BlindDecision("ba-strona", "bas-trona", decided).preference == expected


def test_only_the_first_saved_decision_counts(project, maintainer, pattern_sets):
    make_list(project, "bas-tro")
    send_blind_sample(*pattern_sets, maintainer, 1)
    save_decisions(project, maintainer, [Decision("bastro", Verdict.NOT_A_WORD)], token="undone")
    undo_submission(project, maintainer, "undone")
    project.double_review = True
    project.save()
    review_words(project, maintainer, "ba-stro")
    assert load_blind_result(*pattern_sets).waiting_count == 1
    review_words(project, make_member(project), "ba-stro")
    project.double_review = False
    project.save()
    review_words(project, maintainer, "bas-tro")
    assert load_blind_result(*pattern_sets).counts == {"old": 1, "new": 0, "neither": 0}
    assert load_blind_result(*pattern_sets[::-1]).counts == {"old": 0, "new": 1, "neither": 0}


def test_the_page_sends_a_sample_and_reports_the_preference(
    client, project, maintainer, pattern_sets, run_jobs
):
    make_list(project, " ".join(TEXTS))
    query = f"?a={pattern_sets[0].pk}&b={pattern_sets[1].pk}"
    compare_sets(*pattern_sets)
    send_url, page_url = (build_url(name, project) + query for name in ("send_blind_sample", "compare"))
    assert "less than or equal to 1000" in client.post(send_url, {"size": 1001}, follow=True).text
    client.post(send_url, {"size": 10})
    run_jobs()
    review_words(project, maintainer, *TEXTS[:3])
    assert "Neither set is clearly preferred" in client.get(page_url).text
    review_words(project, maintainer, *TEXTS[3:9], "ma-stro")
    compare_sets(*pattern_sets)
    for url in page_url, build_url("download_comparison", project) + query:
        page = client.get(url).text
        assert "The linguists preferred new." in page
        assert "90% of the words (95% interval: 54% to 99%)" in page
