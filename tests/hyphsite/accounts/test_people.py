import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test import Client

from hyphsite.accounts.links import create_first_maintainer_link, create_link
from hyphsite.accounts.models import LinkPurpose, authenticate_token, create_token
from hyphsite.accounts.users import set_user_flags
from tests.factories import make_project

pytestmark = pytest.mark.django_db

PASSWORD = "discretionary"
EQUIVALENT_NAMES = [
    ("šárka", "Šárka"),
    ("šárka", unicodedata.normalize("NFD", "ŠÁRKA")),
    ("ismail", "İsmail"),
    ("ırmak", "Irmak"),
]


def sign_up(name, url=None):
    fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return Client().post(url or create_first_maintainer_link(), fields)


def sign_in_and_get_username(name):
    client = Client()
    client.post("/sign-in/", {"username": name, "password": PASSWORD})
    return get_user(client).username


@pytest.mark.parametrize(("name", "typed"), EQUIVALENT_NAMES)
def test_a_name_is_one_account_in_any_case(name, typed):
    User.objects.create_user(name, password=PASSWORD)
    assert "That username is taken" in sign_up(typed).text
    assert sign_in_and_get_username(typed) == name


def test_vowel_signs_are_letters_of_a_name():
    User.objects.create_user("कम")
    assert "Use only letters" in sign_up("two words").text
    sign_up("काम")
    assert sign_in_and_get_username("काम") == "काम"


def test_two_accounts_that_already_differ_only_in_case_both_open():
    names = ["šárka", "Šárka"]
    for name in names:
        User.objects.create_user(name, password=PASSWORD)
    assert [sign_in_and_get_username(name) for name in names] == names


def test_two_sign_ups_at_once_cannot_share_a_name(transactional_db, superuser):
    fields = {"issuer": superuser, "scope": make_project().scope, "role": "viewer"}
    names = ["šárka", "Šárka", "ŠÁRKA", "šÁrka"]
    urls = [f"/p/czech/join/{create_link(LinkPurpose.INVITATION, **fields)}/" for _name in names]

    def try_sign_up(name, url):
        try:
            return sign_up(name, url).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as pool:
        assert sorted(pool.map(try_sign_up, names, urls)) == [200, 200, 200, 302]


def test_suspending_permanently_ends_sessions_tokens_and_links(client, superuser):
    linguist, other_client = User.objects.create_user("linguist", password=PASSWORD), Client()
    token, reset = create_token(linguist, "script"), create_link(LinkPurpose.RESET, user=linguist)
    other_client.force_login(linguist)
    client.force_login(superuser)
    page_url = f"/people/{linguist.pk}/"
    assert "Suspend linguist?" in client.post(page_url, {"action": "suspend"}).text
    client.post(page_url, {"action": "reinstate"})
    assert other_client.get("/account/").status_code == 200

    client.post(page_url, {"action": "suspend", "confirmed": ""})
    assert sign_in_and_get_username("linguist") == ""
    assert "Reinstate the account first" in client.post(page_url, {"action": "reset"}, follow=True).text
    client.post(page_url, {"action": "reinstate"})
    assert sign_in_and_get_username("linguist") == "linguist"
    assert other_client.get("/account/").status_code == 302
    assert (authenticate_token(token), Client().get(f"/reset/{reset}/").status_code) == (None, 404)
    assert client.get("/people/").status_code == 200


def test_the_site_keeps_a_maintainer(client, superuser):
    client.force_login(superuser)
    assert client.post(f"/people/{superuser.pk}/", {"action": "demote"}).status_code == 404
    other = User.objects.create_superuser("other")
    set_user_flags(other, superuser, is_superuser=False)
    with pytest.raises(PermissionDenied):  # Their request had already passed the view's permission check.
        set_user_flags(superuser, other, is_superuser=False)
