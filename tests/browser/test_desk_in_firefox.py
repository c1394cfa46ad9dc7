import pytest
from django.conf import settings

from tests.browser.desk_helpers import DESK_URL, WORDS, large_list, list_reviewed_texts, project, small_list
from tests.browser.firefox import Firefox
from tests.factories import make_member
from tests.installations import wait_until
from tests.wordlists.review.helpers import decide_word, get_queue_keys
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import Role

__all__ = ["large_list", "project", "small_list"]


@pytest.fixture(scope="module")
def running_firefox(tmp_path_factory):
    firefox = Firefox(tmp_path_factory.mktemp("firefox"))
    try:
        firefox.connect()
        firefox.send_command("SetWindowRect", width=1366, height=768)
        yield firefox
    finally:
        firefox.close()


@pytest.fixture
def firefox(running_firefox, site, client, linguist):
    """Firefox, signed in as the linguist. Its `sign_in` and `open` use this test's site."""
    firefox = running_firefox

    def sign_in(user):
        client.cookies.clear()
        client.force_login(user)
        cookie = client.cookies[settings.SESSION_COOKIE_NAME]
        firefox.send_command("AddCookie", cookie={"name": cookie.key, "value": cookie.value, "path": "/"})

    firefox.sign_in, firefox.open_url = (
        sign_in,
        lambda path: firefox.send_command("Navigate", url=site + path),
    )
    firefox.open_url("/sign-in/")
    sign_in(linguist)
    yield firefox
    firefox.send_command("Navigate", url="about:blank")


def wait_for_card(firefox, key):
    wait_until(lambda: firefox.read_property("#card", "dataset.key") == key, 30)


def wait_for_text(firefox, selector, text):
    wait_until(lambda: text in (firefox.read_property(selector) or ""), 30)


def test_keys_clicks_and_typing_decide_the_word_in_view(small_list, firefox):
    firefox.open_url(f"{DESK_URL}bad/")
    wait_for_card(firefox, "dominus")
    firefox.click("[data-command=take1]", times=2)
    firefox.press_keys("b x")
    wait_for_card(firefox, "domina")
    firefox.press_keys("NumpadEnd Space Enter")
    wait_for_card(firefox, "dominor")
    firefox.press_keys("e d o - m i - n o r Enter")
    wait_for_text(firefox, "#last", "Changed to do-mi-nor.")
    assert list_reviewed_texts(small_list) == ["dom-in-a", "do-mi-nor", "do-mi-nus", "narval"]
    assert store.get_entry(small_list, "aberro").status == Status.EXCLUDED


def test_fast_typing_with_undos_decides_the_right_words(large_list, firefox):
    firefox.open_url(f"{DESK_URL}bad/")
    wait_for_card(firefox, WORDS[0])
    firefox.press_keys("k u p " * 3 + "k " * (len(WORDS) - 3))
    wait_for_text(firefox, "#last", f"Kept {WORDS[-1][:4]}-{WORDS[-1][4:]}.")
    assert [text.count("-") for text in list_reviewed_texts(large_list)] == [2] * 3 + [1] * (len(WORDS) - 3)


def test_a_table_releases_its_leases_when_it_or_the_page_is_closed(project, small_list, firefox):
    firefox.open_url(f"{DESK_URL}bad/")
    wait_for_card(firefox, "dominus")
    for close, lease_count in (
        (lambda: firefox.press_keys("Escape"), 2),
        (lambda: firefox.open_url(DESK_URL), 0),
    ):
        firefox.press_keys("g")
        wait_for_text(firefox, "#table[open]", "Ticked: 3")
        assert project.leases.count() == 4
        close()
        wait_until(lambda lease_count=lease_count: project.leases.count() == lease_count, 30)
    firefox.open_url(f"{DESK_URL}bad/")
    firefox.press_keys("g ArrowDown Space p")
    wait_for_text(firefox, "#last", "together: 2")
    assert list_reviewed_texts(small_list) == ["do-mi-nor", "do-mi-nus"]


def test_an_unsaved_decision_survives_navigation_and_keeps_its_author(project, small_list, linguist, firefox):
    firefox.open_url(f"{DESK_URL}bad/")
    wait_for_card(firefox, "dominus")
    firefox.sign_in(make_member(project, name="colleague"))
    firefox.press_keys("p")
    wait_for_text(firefox, "#unsaved", "when linguist signs in")
    assert firefox.read_property("#retry", "getBoundingClientRect().bottom") <= firefox.evaluate(
        "innerHeight"
    )
    firefox.open_url(f"{DESK_URL}suspects/")
    wait_for_card(firefox, "noord-holland")
    assert not project.votes.exists()
    firefox.sign_in(linguist)
    firefox.open_url(f"{DESK_URL}bad/")
    wait_for_text(firefox, "#last", "Changed to do-mi-nus.")
    assert project.changes.get(kind="decision").author == linguist


def test_a_disagreement_is_discussed_and_settled(project, small_list, firefox):
    firefox.open_url(f"{DESK_URL}bad/")
    wait_for_card(firefox, "dominus")
    decide_word(project, make_member(project, name="colleague"), "domi-nus", note="By the grammar")
    firefox.press_keys("p")
    wait_for_text(firefox, "#warnings", "In the discussion")
    firefox.open_url(firefox.read_property("#warnings a", "getAttribute('href')"))
    firefox.click("#comment")
    firefox.press_keys("W h i c h ?")
    firefox.click(".fields .row button", times=2)
    wait_for_text(firefox, ".posts", "Which?")
    firefox.sign_in(make_member(project, Role.MAINTAINER))
    firefox.open_url(f"{DESK_URL}discussion/desk/")
    wait_for_text(firefox, ".comments", "By the grammar")
    firefox.press_keys("p")
    wait_for_text(firefox, "#last", "Changed to do-mi-nus.")
    assert (project.comments.count(), get_queue_keys(project, "discussion")) == (1, [])
