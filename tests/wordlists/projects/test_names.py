import unicodedata

import pytest
from django.core.management import CommandError, call_command

from hyphsite.errors import InputError
from tests.factories import load_texts, make_list, make_project
from tests.hyphsite.api.client import ApiClient
from wordlists.models import Project, WordList
from wordlists.projects.lists import find_list, find_project, soft_delete
from wordlists.projects.names import slugify

pytestmark = pytest.mark.django_db

LONG_PREFIX = "the words of the second edition of the great dictionary, volume "


@pytest.fixture
def import_list(tmp_path):
    def run_import(list_path, word):
        (tmp_path / "words.wlh").write_text(word)
        call_command("import_list", list_path, str(tmp_path / "words.wlh"))

    return run_import


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [("कम", "काम"), ("काम", "कीम"), ("น้ำ", "นำ"), (LONG_PREFIX + "1", LONG_PREFIX + "2"), ("v1.10", "v11.0")],
)
def test_different_names_are_different_lists_and_projects(client, superuser, import_list, names):
    for name, word in zip(names, ["ko-lo", "vo-da"], strict=True):
        import_list(f"Czech/{name}", word)
        import_list(f"{name}/main", word)
    client.force_login(superuser)
    for list_path in "Czech/{}", "{}/main":
        word_lists = [find_list(list_path.format(name)) for name in names]
        assert [load_texts(word_list) for word_list in word_lists] == [["ko-lo"], ["vo-da"]]
        assert all(client.get(word_list.get_absolute_url()).status_code == 200 for word_list in word_lists)


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("Czech (2024)", "czech-2024"),
        (unicodedata.normalize("NFD", " Česká  řeč "), "česká-řeč"),
        ("İzmir", "izmir"),
        ("a/b_c - d?", "ab_c-d"),
        ("❤️ love", "love"),
    ],
)
def test_case_spacing_and_punctuation_do_not_count(name, slug):
    assert slugify(name) == slugify(slug) == slug


def test_a_renamed_project_and_list_are_found_by_either_name(client, superuser, import_list):
    import_list("Czech/main", "ko-lo")
    client.force_login(superuser)
    client.post("/p/czech/settings/", {"name": "Čeština", "left": 2, "right": 2})
    client.post("/p/czech/lists/main/settings/", {"name": "Hlavní slova", "use": "training", "weight": 1})
    import_list("čeština/Hlavní slova", "vo-da")
    import_list("Czech/main", "ru-ka")
    assert (Project.objects.count(), load_texts(WordList.objects.get())) == (1, ["ko-lo", "ru-ka", "vo-da"])
    assert client.get("/p/czech/lists/main/").status_code == 200
    assert ApiClient(superuser).get("lists/Hlavní slova")["slug"] == "main"


@pytest.mark.parametrize(
    ("name", "message"),
    [("Second", "already one called “second”"), ("old", "is the URL name of “second”"), ("?", "a letter")],
)
def test_a_name_cannot_be_given_twice(client, project, superuser, name, message):
    make_list(project)
    WordList.objects.create(project=project, slug="old", name="second")
    Project.objects.create(slug="old", name="second")
    client.force_login(superuser)
    fields = {"name": name, "use": "training", "weight": 1, "left": 2, "right": 2}
    for page in "/p/czech/lists/main/settings/", "/p/czech/settings/", "/new/":
        assert message in client.post(page, fields).text
    assert find_list("czech/main").name == "main"


def test_slugs_of_the_first_release_resolve_and_ambiguous_names_are_rejected(import_list):
    devanagari_project = Project.objects.create(slug="कम", name="काम")
    assert find_project("काम") == find_project("कम") == devanagari_project
    first = make_project("Czech")
    Project.objects.create(slug="other", name="Czech")
    assert find_project("czech") == first
    with pytest.raises(CommandError, match="Give its URL name"):
        import_list("Czech/main", "ko-lo")
    with pytest.raises(InputError, match="no project"):
        find_project("?")


@pytest.mark.parametrize(
    "name",
    [
        "Česká  řeč",
        "Česká\xa0řeč",
        "Česká\třeč",
        "Čes\xadká řeč\u200e",
        unicodedata.normalize("NFD", "Česká řeč"),
    ],
)
def test_a_name_typed_as_displayed_confirms_deletion(name):
    project = make_project(name)
    for instance in make_list(project, name=name), project:
        with pytest.raises(InputError, match="Nothing was deleted"):
            soft_delete(instance, "Českářeč")
        soft_delete(instance, "Česká řeč")
        instance.refresh_from_db()
        assert instance.deleted_at
