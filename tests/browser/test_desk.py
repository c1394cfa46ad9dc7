import pytest
from playwright.sync_api import expect

from tests.browser.desk_helpers import (
    DESK_URL,
    WORDS,
    expect_card,
    large_list,
    list_reviewed_texts,
    open_desk,
    press_keys,
    project,
    small_list,
    wait_until_saved,
)
from tests.factories import add_words, load_texts, make_list, make_member
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import Role
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.refill import refill_queues

__all__ = ["large_list", "open_desk", "project", "small_list"]


def test_a_card_that_only_asks_lets_the_alternative_be_taken(
    open_desk, project, linguist, check_accessibility
):
    words = make_list(project, "dom-inus")
    candidate = Candidate("dominus", "bad", (3,), 1, 0.5, gap=2, alternative=(2, 4))
    refill_queues(project, [candidate], {})
    page = open_desk(linguist)
    expect(page.locator("#card .question")).to_have_text("Is there a break between do and minus?")
    expect(page.locator("#card")).not_to_contain_text("proposal")
    check_accessibility(page)
    press_keys(page, "p")
    wait_until_saved(page)
    assert list_reviewed_texts(words) == ["do-mi-nus"]


def test_each_key_decides_the_word_in_view(project, small_list, linguist, open_desk, browser_errors):
    page = open_desk(linguist)
    page.evaluate("window.samePage = true")
    press_keys(page, "p b x")
    expect_card(page, "domina")
    press_keys(page, "Space ArrowRight Space Enter")
    expect_card(page, "dominor")
    press_keys(page, "e")
    page.keyboard.type("DO·mi-nos\n")
    expect(page.locator("#hint")).to_contain_text("does not spell “dominor”")
    assert "400" in browser_errors.pop()
    press_keys(page, "Backspace r Enter")
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["do-mina", "do-mi-nor", "do-mi-nus", "narval"]
    assert store.get_entry(small_list, "aberro").status == Status.EXCLUDED
    assert page.evaluate("window.samePage")


def test_undo_goes_back_step_by_step(project, small_list, linguist, open_desk):
    page = open_desk(linguist)
    press_keys(page, "p s k u u u")
    expect_card(page, "dominus")
    wait_until_saved(page)
    assert (list_reviewed_texts(small_list), len(get_queue_keys(project, "bad"))) == ([], 5)
    press_keys(page, "k p")
    expect_card(page, "aberro")
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["dom-inus", "na-rval"]


@pytest.mark.smoke
def test_clicks_and_a_real_hyphen(small_list, linguist, open_desk):
    page = open_desk(linguist, "suspects", has_touch=True, viewport={"width": 768, "height": 1024})
    page.get_by_role("button", name="break after Noord-Hol, in question").tap()
    page.get_by_role("button", name="Save as shown").tap()
    page.get_by_role("button", name="Undo").tap()
    page.get_by_label("Type it with hyphens").fill("noord-hol-land")
    press_keys(page, "Enter")
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["Noord--Hol-land"]


def test_keys_are_matched_by_physical_code_and_a_repeating_key_decides_once(small_list, linguist, open_desk):
    page = open_desk(linguist)
    for key, code, repeat in ("л", "KeyK", False), ("л", "KeyK", True), ("ย", "KeyP", False):
        page.dispatch_event("body", "keydown", {"key": key, "code": code, "repeat": repeat})
    expect_card(page, "aberro")
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["dom-inus", "na-rval"]


def test_the_number_pad_gives_digits_only_with_num_lock(small_list, linguist, open_desk):
    page = open_desk(linguist)
    for key, code in ("End", "Numpad1"), ("ArrowLeft", "Numpad4"), (" ", "Space"), ("Enter", "NumpadEnter"):
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
    for key, code in ("1", "Numpad1"), ("+", "Digit1"):
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
    expect_card(page, "domina")
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["aber-ro", "dom-in-us", "na-rval"]


def test_a_double_click_decides_one_word(small_list, linguist, open_desk):
    page = open_desk(linguist)
    page.get_by_role("button", name="Keep the listed").dblclick()
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["dom-inus"]


@pytest.mark.database
def test_fast_typing_loses_no_key_and_decides_the_right_words(project, large_list, linguist, open_desk):
    page = open_desk(linguist)
    pending_routes = []
    page.route("**/deal/", lambda route: pending_routes.append(route), times=1)
    page.keyboard.type("kp" * 10 + f"e{WORDS[20][:3]}-{WORDS[20][3:]}\n" + "k" * 9)
    pending_routes[0].continue_()
    expect(page.locator("#finished")).to_be_visible()
    wait_until_saved(page)
    expected = [f"{w[:2]}{'-' * (i % 2 and i < 20)}{w[2:4]}-{w[4:]}" for i, w in enumerate(WORDS)]
    expected[20] = f"{WORDS[20][:3]}-{WORDS[20][3:]}"
    assert list_reviewed_texts(large_list) == expected
    assert project.changes.filter(kind="decision").count() == len(WORDS)


@pytest.mark.database
def test_a_failed_save_is_shown_survives_navigation_and_is_not_duplicated(
    project, small_list, linguist, open_page, browser_errors
):
    page = open_page(linguist)

    def drop_response(route):
        route.fetch()
        route.abort()

    # Routed before the page loads: in an open page, the first request may miss a new route.
    page.route("**/act/", drop_response)
    page.goto(f"{DESK_URL}bad/")
    expect_card(page, "dominus")
    press_keys(page, "p k")
    expect(page.locator("#unsaved")).to_contain_text("Not saved yet: dominus, narval")
    page.on("dialog", lambda dialog: dialog.accept())
    page.unroute_all(behavior="wait")
    page.goto("/p/latin/review/")
    page.goto(f"{DESK_URL}bad/")
    expect_card(page, "aberro")
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["do-mi-nus", "nar-val"]
    assert project.changes.filter(kind="decision").count() == 2
    browser_errors[:] = [error for error in browser_errors if "ERR_FAILED" not in error]


def test_a_group_is_decided_with_one_key_and_undone_with_another(project, small_list, linguist, open_desk):
    page = open_desk(linguist)
    press_keys(page, "g ArrowDown Space p")
    expect_card(page, "narval")
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["do-mi-nor", "do-mi-nus"]
    assert project.changes.filter(kind="decision").count() == 1
    press_keys(page, "u")
    expect_card(page, "dominus")
    wait_until_saved(page)
    assert len(get_queue_keys(project, "bad")) == 5


def test_a_correction_is_offered_for_other_words(project, linguist, open_desk):
    word_list = make_list(project, "pro-udit pro-udi-ti za-pro-udit pro-učit")
    fill_queues(project, bad="pro-udit>prou-dit")
    page = open_desk(linguist)
    press_keys(page, "p")
    expect(page.locator("#offer")).to_contain_text("(2)")
    press_keys(page, "o p")
    expect(page.locator("#last")).to_contain_text("together: 2")
    wait_until_saved(page)
    assert load_texts(word_list) == ["prou-dit", "prou-di-ti", "pro-učit", "za-prou-dit"]


def test_a_conflict_offers_every_hyphenation(project, small_list, linguist, open_desk):
    add_words(small_list, "do-mi-nus", file="second.wlh")
    add_words(small_list, "domi-nus", file="third.wlh")
    page = open_desk(linguist, "conflicts")
    expect(page.locator(".readings")).to_contain_text("from third.wlh")
    press_keys(page, "2")
    wait_until_saved(page)
    assert list_reviewed_texts(small_list) == ["domi-nus"]


def test_a_decision_on_edges_verifies_them(project, linguist, open_desk):
    word_list = make_list(project, "ome-le-ta")
    fill_queues(project, edges="ome-le-ta>o-me-le-ta")
    page = open_desk(linguist, "edges")
    press_keys(page, "i")
    expect(page.locator(".inspection")).to_contain_text("no patterns yet")
    press_keys(page, "p")
    wait_until_saved(page)
    entry = store.get_entry(word_list, "omeleta")
    assert (entry.text, entry.left_margin, entry.right_margin) == ("o-me-le-ta", 1, 1)


@pytest.mark.database
def test_two_reviewers_share_a_queue(project, large_list, linguist, open_desk):
    colleague = make_member(project, name="colleague")
    pages = open_desk(linguist), open_desk(colleague)
    expect(pages[1].locator("[data-counts=held]")).to_have_text("7 held by others")
    for _ in range(len(WORDS)):
        press_keys(pages[0], "k")
        press_keys(pages[1], "p")
    for page in pages:
        expect(page.locator("#finished")).to_be_visible()
        wait_until_saved(page)
    entries = list(store.iter_entries(large_list))
    assert {(entry.reviewer, len(entry.breaks)) for entry in entries} == {(linguist.pk, 1), (colleague.pk, 2)}
    assert (project.votes.count(), get_queue_keys(project, "discussion")) == (len(WORDS), [])


@pytest.mark.database
def test_a_disagreement_and_a_question_reach_the_maintainer(project, small_list, linguist, open_desk):
    page = open_desk(linguist)
    decide_word(project, make_member(project, name="colleague"), "domi-nus")
    press_keys(page, "p")
    expect(page.locator("#warnings")).to_contain_text("In the discussion")
    page.keyboard.type("ckeep?\ndpick one\n")
    expect_card(page, "aberro")
    wait_until_saved(page)

    maintainer_page = open_desk(make_member(project, Role.MAINTAINER), "discussion/desk")
    expect(maintainer_page.locator(".readings")).to_contain_text("linguist’s decision")
    press_keys(maintainer_page, "p")
    expect(maintainer_page.locator(".comments .comment-text")).to_have_text(["keep?", "pick one"])
    press_keys(maintainer_page, "k")
    wait_until_saved(maintainer_page)
    assert (list_reviewed_texts(small_list), get_queue_keys(project, "discussion")) == (
        ["do-mi-nus", "nar-val"],
        [],
    )


@pytest.mark.database
def test_two_independent_decisions_show_agreement(project, small_list, linguist, open_desk):
    project.double_review = True
    project.save()
    for user, decisions in (linguist, "k k k k k"), (make_member(project, name="colleague"), "k k k k p"):
        page = open_desk(user)
        press_keys(page, decisions)
        expect(page.locator("#finished")).to_be_visible()
        wait_until_saved(page)
    page.goto(DESK_URL)
    expect(page.locator("#agreement")).to_have_text("80%")
    assert (len(list_reviewed_texts(small_list)), get_queue_keys(project, "discussion")) == (4, ["dominor"])


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 768), ("light", 360)])
def test_accessible(project, small_list, linguist, open_desk, check_accessibility, scheme, width):
    add_words(small_list, "ab-erro", file="second.wlh")
    decide_word(project, linguist, "con-do-mi-ni-um")
    page = open_desk(linguist, color_scheme=scheme, viewport={"width": width, "height": 900})
    expect(page.locator(".usage").first).to_be_visible()
    for key, dialog in ("h", "#help"), ("g", "#table"):
        press_keys(page, key)
        expect(page.locator(dialog)).to_be_visible()
        check_accessibility(page)
        press_keys(page, "Escape")
    decide_word(
        project, make_member(project, name="a-colleague-with-a-very-long-name"), "con-dom-i-ni-um", note="Why"
    )
    decide_word(project, linguist, "con-do-mi-nium")
    pages = ["", "bad/words/?frequency=0", "discussion/", "word/?w=condominium", "waiting/"]
    for page_url in None, *(DESK_URL + name for name in pages), "/p/latin/lists/main/word/?w=condominium":
        if page_url:
            page.goto(page_url)
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def count_word_lines(page):
    script = "letters => new Set(letters.map(letter => letter.offsetTop)).size"
    return page.locator(".letters > span").evaluate_all(script)


@pytest.mark.parametrize(
    ("width", "has_touch", "word"),
    [
        (1280, False, "ор-га-ні-за-цій-но-ме-то-дич-ний"),
        (390, False, "без-смерт-ний"),
        (390, True, "без-смерт-ний"),
        (390, True, "pro-střed-nic-tvím"),
    ],
)
def test_a_long_word_is_sized_to_stay_on_one_line(project, superuser, open_desk, width, has_touch, word):
    make_list(project, word)
    fill_queues(project, bad=f"{word}>{word.replace('-', '', 1)}")
    page = open_desk(superuser, viewport={"width": width, "height": 800}, has_touch=has_touch)
    assert count_word_lines(page) == 1


def test_a_word_stays_on_one_line_as_it_gains_breaks(project, superuser, open_desk):
    make_list(project, "ko-lo nedoporučovanými")
    fill_queues(project, bad="nedoporučovanými>ne-doporučovanými")
    page = open_desk(superuser, viewport={"width": 600, "height": 800})
    page.get_by_label("Type it with hyphens").fill("ne-do-po-ru-čo-va-ný-mi")
    expect(page.locator(".cut[aria-pressed=true]")).to_have_count(7)
    assert count_word_lines(page) == 1


def test_the_next_card_has_the_last_decision_as_evidence_unless_it_is_a_loanword(
    project, linguist, open_desk
):
    word_list = make_list(project, "dom-inus dom-ina dom-inor")
    fill_queues(project, bad="dom-inus>do-mi-nus dom-ina>do-mi-na dom-inor>do-mi-nor")
    page = open_desk(linguist)
    press_keys(page, "l k e")
    page.locator("#typed").fill("do•mi•na")
    expect(page.locator(".cut[aria-pressed=true]")).to_have_count(2)
    press_keys(page, "Enter")
    expect_card(page, "dominor")
    expect(page.locator(".reviewed-words li").first).to_have_text("domina")
    expect(page.locator(".reviewed-words")).not_to_contain_text("dominus")
    assert [entry.key for entry in store.iter_entries(word_list) if entry.is_loanword] == ["dominus"]
