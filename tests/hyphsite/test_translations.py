"""The catalogues are complete and compiled, pages follow the user's language, and nothing else does."""

import re
from gettext import GNUTranslations
from io import BytesIO

import pytest
from babel.messages.catalog import Message
from django.conf import settings
from django.utils import translation
from django.utils.translation.trans_real import DjangoTranslation

from hyphsite.accounts.models import create_token
from hyphsite.server.languages import TRANSLATED_ROUTES
from tests.access.test_every_route import iter_routes
from tests.factories import make_list, make_project, review_words
from tests.patterns.lab.helpers import make_pattern_set
from tests.patterns.releases.test_builder import make_release
from tests.wordlists.review.desk.test_policies import CORRECTION, DECIDED_WORDS, LISTED_WORDS
from tests.wordlists.review.helpers import fill_queues
from tools.translations import catalogues
from tools.translations.sources import extract_messages
from wordlists.review.desk.policies import find_policy

LOCALES = [translation.to_locale(code) for code, _name in settings.LANGUAGES if code != "en"]
CZECH = {"Accept-Language": "cs-CZ,cs;q=0.9,en;q=0.8"}
ADVICE = "Run `make translations`, and translate what it lists."


@pytest.fixture(autouse=True)
def deactivate_language():
    """A request leaves its language active in the test's thread."""
    yield
    translation.deactivate()


@pytest.fixture(scope="module")
def template():
    return extract_messages()


@pytest.fixture
def project(db):
    project = make_project("Latin", "la", publishes_releases=True, takes_reports=True)
    make_list(project, "dom-inus dom-ina nar-val")
    fill_queues(project, bad="dom-inus>do-mi-nus")
    return project


def post_action(client, project, **action):
    url = f"/p/{project.slug}/review/act/"
    return client.post(url, action, content_type="application/json", headers=CZECH).json()


@pytest.mark.parametrize("locale", LOCALES)
def test_a_catalogue_is_complete_valid_and_compiled(template, locale):
    catalogue = catalogues.load_catalogue(locale)
    missing_ids = [
        message.id for message in template if message.id and not catalogue.get(message.id, message.context)
    ]
    assert not missing_ids, ADVICE
    catalogues.merge_template(catalogue, template)
    assert not list(catalogues.iter_problems(catalogue)), ADVICE

    def load_messages(compiled_file):
        return GNUTranslations(BytesIO(compiled_file))._catalog | {"": "the header names Babel's version"}

    stored_file = catalogues.get_catalogue_path(locale).with_suffix(".mo").read_bytes()
    assert load_messages(stored_file) == load_messages(catalogues.compile_catalogue(catalogue)), ADVICE


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        (Message("Saved", ""), "not translated"),
        (Message("Saved", "Uloženo", flags=["fuzzy"]), "fuzzy"),
        (Message("Kept {word}.", "Ponecháno {slovo}."), "placeholders"),
        (Message("%(count)s%%", "%(count)s %"), "placeholders"),
        (Message("<b>%(count)s</b>", "<b>%(count)s"), "placeholders"),
        (Message("Word", '"Slovo"'), "placeholders"),
        (Message(("one word", "%(n)s words"), ("slovo", "%(n)s slova")), "3 plural forms"),
        (Message(("one word", "%(n)s words"), ("slovo", "slova", "%(n)s slov")), "placeholders"),
    ],
)
def test_an_invalid_translation_is_reported(message, problem):
    assert problem in catalogues.find_problem(message, 3)


@pytest.mark.slow
def test_translated_pages_use_only_extracted_messages(client, project, linguist, template, monkeypatch):
    assert {route.name for route in iter_routes()} >= TRANSLATED_ROUTES
    make_release(make_pattern_set(project, "1n"))
    client.force_login(linguist)
    untranslated_ids = set()

    def record_lookup(self, message_id):
        if message_id not in self._catalog and message_id not in template:
            untranslated_ids.add(message_id)
        return GNUTranslations.gettext(self, message_id)

    monkeypatch.setattr(DjangoTranslation, "gettext", record_lookup)
    project_paths = "", "review/", "review/bad/", "review/word/?w=dominus", "review/discussion/", "proofread/"
    paths = "/", "/sign-in/", "/account/", "/releases/latin/", "/report/latin/?text=dominus", "/missing/"
    for path in [*paths, *(f"/p/latin/{path}" for path in project_paths)]:
        assert '<html lang="cs">' in client.get(path, headers=CZECH, follow=True).text
    body = {"cards": [], "unsaved": []}
    cards = client.post("/p/latin/review/bad/deal/", body, content_type="application/json", headers=CZECH)
    assert "Přijmout návrh" in str(cards.json())
    assert not untranslated_ids, "Add their modules to tools/translations/sources.py."


def test_a_chosen_language_overrides_the_browsers_without_signing_in(client, db):
    assert "Přihlásit se" in client.get("/sign-in/", headers=CZECH).text
    assert "Sign in" in client.get("/sign-in/", headers={"Accept-Language": "ja"}).text
    response = client.post("/language/", {"language": "de", "next": "/sign-in/"}, headers=CZECH, follow=True)
    assert response.redirect_chain == [("/sign-in/", 302)] and "Anmelden" in response.text
    assert client.cookies[settings.LANGUAGE_COOKIE_NAME]["max-age"]


def test_an_error_in_a_typed_word_is_translated(client, project, linguist):
    client.force_login(linguist)
    response = post_action(client, project, type="read", word="dom-inus", typed="do mi")
    assert response["refusal"] == "„do mi“ obsahuje mezeru, což do slova nepatří."


def test_an_untranslated_page_is_english_except_for_the_navigation(client, project, linguist):
    client.force_login(linguist)
    pages = [client.get("/p/latin/lists/", headers=headers).text for headers in (CZECH, {})]
    czech_main, english_main = (re.search("(?s)<main.*</main>", page)[0] for page in pages)
    assert czech_main == english_main and '<html lang="en">' in pages[0]
    assert "Seznamy slov" in pages[0] and "jen v angličtině" in pages[0]


@pytest.mark.parametrize(
    "path",
    [
        "/api/projects/latin/queues",
        "/api/projects/latin/lists/missing",
        "/api/projects/latin/lists/main/export?format=csv",
        "/p/latin/review/bad/words.csv",
    ],
)
def test_the_api_and_downloads_do_not_vary(client, project, linguist, path):
    client.force_login(linguist)
    token = {"Authorization": f"Bearer {create_token(linguist, 'script')}"}
    czech_response, english_response = (client.get(path, headers=token | headers) for headers in (CZECH, {}))
    assert czech_response.status_code == (404 if "missing" in path else 200)
    assert czech_response.getvalue() == english_response.getvalue()


def test_the_desk_stores_english_text(client, superuser):
    project = make_project()
    client.force_login(superuser)
    decision = {"word": "kolo", "verdict": "breaks", "readings": ["ko-lo"]}
    post_action(client, project, type="decide", token="decision", decisions=[decision])
    post_action(client, project, type="undo", of="decision")
    assert [word_list.slug for word_list in project.lists] == ["decided-words"]
    assert project.changes.get(kind="undo").note.startswith("Undid decision")

    make_list(project, LISTED_WORDS)
    review_words(project, superuser, *DECIDED_WORDS)
    policy = {"search": find_policy(project, superuser, *CORRECTION).policy.search, "exceptions": []}
    old, new = CORRECTION
    response = post_action(
        client, project, type="policy", token="p", old=old, new=new, keys=["dieta"], **policy
    )
    assert response["message"] == "Slova vyřešená zásadou: 1."
    assert project.changes.get(kind="rule").note.startswith("Always i-V")
