import pytest
from django.urls import reverse

from hyphsite.errors import InputError
from tests import factories
from tests.factories import load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.browse.words import add_words, edit_word
from wordlists.core.entries import Status
from wordlists.history.undo import undo
from wordlists.models import Role
from wordlists.store.words import compute_stamp

pytestmark = pytest.mark.django_db


@pytest.fixture
def word_list():
    return make_list(make_project(), "Do-mi-nus ho-ra", citation="A <b>dictionary", licence="CC0")


@pytest.fixture
def linguist(client, word_list):
    user = make_member(word_list.project)
    client.force_login(user)
    return user


def build_url(name):
    return reverse(name, args=["czech", "main"])


def post_edit(client, word_list, seen_stamp=None, **form_data):
    seen_stamp = compute_stamp(store.get_entry(word_list, "dominus")) if seen_stamp is None else seen_stamp
    return client.post(build_url("edit_row") + "?w=dominus", {"seen": seen_stamp, **form_data})


@pytest.mark.slow
@pytest.mark.parametrize(
    "params",
    [
        {"q": "(", "mode": "regex"},
        {"q": "\0"},
        {"q": "-", "hyphenated": "on"},
        {"q": "\\V", "mode": "ending", "order": "ending", "page": "last"},
        {"mode": "psychic"},
        {"source": "9" * 30},
        {"page": "after:\n\0"},
        {"page": "before:"},
        {"page": "after:žžž"},
    ],
)
def test_malformed_query_parameters_still_return_a_page(client, linguist, params):
    assert client.get(build_url("list"), params).status_code == 200
    assert client.get(build_url("count_words"), params).status_code == 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"q": "a", "mode": "ending"}, "žába cena hora"),
        ({"q": "a", "mode": "ending", "order": "alphabetical"}, "cena hora žába"),
        ({"q": "", "mode": "ending"}, "cena hora žába"),
        ({"order": "ending"}, "žába cena hora"),
    ],
)
def test_a_search_for_an_ending_is_listed_by_ending_unless_told_otherwise(client, params, expected):
    client.force_login(make_member(make_list(make_project(), "ho-ra žá-ba ce-na").project))
    page = client.get(build_url("list"), params).context["page"]
    assert [entry.key for entry in page.entries] == expected.split()


def test_viewers_read_but_do_not_edit(client, word_list):
    client.force_login(make_member(word_list.project, Role.VIEWER))
    assert build_url("edit_row") not in client.get(build_url("list")).text
    assert client.get(build_url("word"), {"w": "hora"}).status_code == 200
    for name in "edit_row", "word", "add_words":
        assert client.post(build_url(name) + "?w=hora", {"text": "hora"}).status_code == 403


@pytest.mark.slow
def test_editing_excluding_and_two_hyphenations(client, word_list, linguist):
    post_edit(client, word_list, text="dom-inus")
    assert load_texts(word_list)[0] == "Dom-inus"
    post_edit(client, word_list, exclude="yes")
    assert store.get_entry(word_list, "dominus").status == Status.EXCLUDED
    post_edit(client, word_list, text="do-mi-nus, do-minus")
    entry = store.get_entry(word_list, "dominus")
    assert (entry.text, entry.status, len(entry.variants)) == ("Do-minus", Status.REVIEWED, 2)


def test_a_misspelled_edit_keeps_the_input(client, word_list, linguist):
    page = post_edit(client, word_list, text="do-mi-nos").text
    assert "does not spell" in page
    assert 'value="do-mi-nos"' in page
    assert word_list.changes.count() == 1


@pytest.mark.slow
@pytest.mark.parametrize("role", [Role.LINGUIST, Role.MAINTAINER])
@pytest.mark.parametrize("form_data", [{"text": "domi-nus"}, {"exclude": "yes"}])
def test_a_stale_edit_never_overwrites_a_colleagues(client, word_list, role, form_data):
    client.force_login(make_member(word_list.project, role))
    seen_stamp = compute_stamp(store.get_entry(word_list, "dominus"))
    edit_word(word_list, make_member(word_list.project, name="colleague"), "dominus", "dom-inus", seen_stamp)
    for stale_stamp in seen_stamp, "":
        assert not post_edit(client, word_list, stale_stamp, **form_data).context["outcome"].saved
    entry = store.get_entry(word_list, "dominus")
    assert (entry.text, entry.status) == ("Dom-inus", Status.REVIEWED)


def test_adding_skips_existing_words(word_list, linguist):
    outcome, existing_keys = add_words(word_list, linguist, "Pra-ha\r\ndom-inus, Pra-ha les")
    assert (sorted(outcome.saved), existing_keys) == (["les", "praha"], ["dominus"])
    assert load_texts(word_list) == ["Do-mi-nus", "ho-ra", "les", "Pra-ha"]


def test_a_word_of_another_list_can_be_added_to_this_one(word_list, linguist):
    other = make_list(word_list.project, "kol-otoč", name="other")
    add_words(word_list, linguist, "ko-lo-toč")
    assert load_texts(word_list)[-1:] == load_texts(other) == ["ko-lo-toč"]


def test_adding_a_word_without_hyphens_needs_confirmation(word_list, linguist):
    with pytest.raises(InputError, match="no hyphen"):
        add_words(word_list, linguist, "vo-da strom")
    assert word_list.changes.count() == 1
    assert add_words(word_list, linguist, "strom", unbroken=True)[0].saved == ["strom"]


@pytest.mark.slow
def test_the_word_page_shows_the_source_of_each_hyphenation(client, word_list, linguist):
    factories.add_words(word_list, "dom-inus", "conflicting.wlh", licence="MIT")
    other = make_list(word_list.project, "dominus", name="corpus", file="bare.wls")
    page = client.get(build_url("word"), {"w": " DOMINUS"})
    for expected in "A &lt;b&gt;dictionary", "CC0", "conflicting.wlh", "MIT", 'aria-label="dom-inus"':
        assert expected in page.text
    assert [other_list for other_list, _ in page.context["provenance"].other_entries] == [other]

    form_data = {"text": "domi-nus", "seen": page.context["seen_stamp"], "note": "By analogy"}
    page = client.post(build_url("word") + "?w=dominus", form_data, follow=True)
    assert "Decided by <strong>linguist" in page.text
    history = page.context["history"]
    assert [(change.kind, may_undo) for change, _, _, may_undo in history] == [
        ("decision", True),
        ("import", False),
        ("import", False),
    ]
    assert history[0][0].note == "By analogy"


def test_undo_is_not_offered_where_it_would_touch_other_words(client, word_list, linguist):
    add_words(word_list, linguist, "vo-da ry-ba")
    assert not client.get(build_url("word"), {"w": "voda"}).context["history"][0][-1]


def test_a_removed_word_keeps_its_history(client, word_list, linguist):
    undo(word_list.changes.get(), None)
    history = client.get(build_url("word"), {"w": "hora"}).context["history"]
    assert [word_change.remarks for _, word_change, _, _ in history] == [["removed"], ["added"]]
    assert client.get(build_url("word"), {"w": "never\0"}).status_code == 404
