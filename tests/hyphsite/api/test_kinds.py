import pytest

from patterns.loop.rounds import run_round
from tests.factories import add_words, make_list

WORDS_ROUTE = "lists/main/words"


@pytest.fixture
def german_list(project):
    return make_list(project, "Auto;Au-to anbey;an<bey Zuckerhut;Zu{ck/k-k}er==hut", file="de.wortliste")


@pytest.mark.slow
def test_a_word_has_its_plain_text_and_its_kinds(api, german_list):
    word = api.get(f"{WORDS_ROUTE}/zuckerhut")
    assert (word["text"], word["breaks"], word["history"][0]["marked"]) == (
        "Zucker-hut",
        [6],
        "Zu{ck/k-k}er==hut",
    )
    assert word["kinds"]["breaks"] == [
        {"gap": 3, "kind": "plain", "rank": 1, "discouraged": False, "lines": ["Zuk", "kerhut"]},
        {"gap": 6, "kind": "joint", "rank": 2, "discouraged": False, "lines": None},
    ]
    plain = api.get(f"{WORDS_ROUTE}/auto")
    assert "kinds" not in plain and "marked" not in plain["history"][0]
    assert [word["word"] for word in api.get(WORDS_ROUTE, kind="prefix")["words"]] == ["anbey"]
    assert "prefix" in api.get(WORDS_ROUTE, 422, kind="infix")


@pytest.mark.slow
def test_a_decision_without_kinds_keeps_the_stored_kinds(api, german_list):
    def submit_decision(hyphenation, **options):
        api.post("decisions", decisions=[{"word": "anbey", "readings": [hyphenation], **options}])
        word = api.get(f"{WORDS_ROUTE}/anbey")
        return word.get("kinds", {}).get("marked", word["text"])

    assert submit_decision("an-be-y") == "an<be-y"
    assert submit_decision("an=bey") == "an=bey"
    assert submit_decision("an-bey", kinds=True) == "an-bey"


@pytest.mark.slow
def test_a_conflict_of_kinds(api, german_list):
    add_words(german_list, "anbey;an=bey", "other.wortliste")
    [queued] = api.get("queues/conflicts")["words"]
    assert [queued[name] for name in ("text", "proposal", "marked", "marked_proposal")] == [
        *("an-bey", "an-bey", "an<bey", "an=bey")
    ]
    assert api.get(f"{WORDS_ROUTE}/anbey")["kinds"]["rivals"] == ["an=bey"]


@pytest.mark.slow
def test_a_round_changes_the_spelling_in_its_answers_and_its_dic(api, german_list):
    run_round(german_list.project)
    main_set, derived_set = api.get("patterns")
    assert (main_set["for_libhyphen"], main_set["better"]) == (derived_set["id"], None)
    assert api.post("patterns/latest/hyphenate", words=["Zuckerhut"])[0]["text"] == "Zu{ck/k-k}er-hut"
    assert b"/k=k," in api.get("patterns/latest/export/dic")
    assert b"k=k" not in api.get("patterns/latest/export/tex")
