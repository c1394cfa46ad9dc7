from io import StringIO

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from hyphsite.accounts import links
from hyphsite.accounts.links import create_first_maintainer_link, create_link
from hyphsite.accounts.models import Link, LinkPurpose, authenticate_token, create_token
from tests.html_forms import find_secret

pytestmark = pytest.mark.django_db

NEW_PASSWORD = {"new_password1": "discretionary", "new_password2": "discretionary"}


def build_account_form(name, password="discretionary"):
    return {"username": name, "password1": password, "password2": password}


def test_the_first_link_makes_one_maintainer(client, caplog):
    path, other_path = create_first_maintainer_link(), create_first_maintainer_link()
    assert client.post(path, build_account_form("maintainer", "password")).status_code == 200
    assert client.post(path, build_account_form("maintainer")).status_code == 302
    assert get_user(client).is_superuser
    for used_path in path, other_path:
        assert Client().post(used_path, build_account_form("second")).status_code == 404
    assert (User.objects.count(), create_first_maintainer_link()) == (1, None)
    assert "POST /welcome/" in caplog.text
    assert path not in caplog.text


def test_a_link_expires(client):
    path = create_first_maintainer_link()
    Link.objects.update(expires=timezone.now())
    assert client.get(path).status_code == 404


def test_a_link_serves_only_its_purpose(client):
    assert client.get(create_first_maintainer_link().replace("welcome", "reset")).status_code == 404


def test_a_reset_from_the_shell_works_once_and_revokes_other_access(client, superuser):
    token, output = create_token(superuser, "script"), StringIO()
    call_command("reset_link", "owner", stdout=output)
    url = output.getvalue().strip()
    assert client.post(url, NEW_PASSWORD).status_code == 302
    assert get_user(client).check_password("discretionary")
    assert authenticate_token(token) is None
    assert Client().post(url, dict.fromkeys(NEW_PASSWORD, "another-one")).status_code == 404
    assert get_user(client).check_password("discretionary")


@pytest.mark.parametrize("purpose", ["sign up", "reset"])
def test_the_second_request_of_a_double_click_signs_in_the_same_user(client, purpose):
    url, fields = create_first_maintainer_link(), build_account_form("maintainer")
    if purpose == "reset":
        url, fields = (
            f"/reset/{create_link(LinkPurpose.RESET, user=User.objects.create_user('linguist'))}/",
            NEW_PASSWORD,
        )
    Client().post(url, fields)  # The browser discards this response.
    assert client.post(url, fields).url == "/"
    assert get_user(client) == User.objects.get()
    assert client.get(url).url == "/"
    assert Client().get(url).status_code == 404


def test_a_double_click_signs_in_when_the_first_request_ends_during_the_second(client, monkeypatch):
    url, find = create_first_maintainer_link(), links.find_site_link

    def find_and_race(*arguments):
        link = find(*arguments)
        monkeypatch.setattr(links, "find_site_link", find)
        Client().post(url, build_account_form("maintainer"))
        monkeypatch.setattr(links, "has_site_maintainer", lambda: False)
        return link

    monkeypatch.setattr(links, "find_site_link", find_and_race)
    assert client.post(url, build_account_form("maintainer")).url == "/"
    assert get_user(client) == User.objects.get()


def test_a_used_link_is_no_way_to_guess_the_password():
    url = create_first_maintainer_link()
    Client().post(url, build_account_form("maintainer"))
    for number in range(5):
        Client().post(url, build_account_form("maintainer", f"guess {number}"))
    assert Client().post(url, build_account_form("maintainer")).status_code == 429


def test_a_new_password_link_replaces_the_last(client, superuser):
    page_url = f"/people/{User.objects.create_user('linguist').pk}/"
    client.force_login(superuser)
    urls = [find_secret(client.post(page_url, {"action": "reset"}, follow=True)) for _twice in range(2)]
    assert [Client().get(url).status_code for url in urls] == [404, 200]


def test_a_site_maintainers_link_ends_with_their_rights(client, superuser):
    linguist = User.objects.create_user("linguist")
    client.force_login(superuser)
    url = find_secret(client.post(f"/people/{linguist.pk}/", {"action": "reset"}, follow=True))
    assert Client().get(url).status_code == 200
    User.objects.update(is_superuser=False)
    assert Client().get(url).status_code == 404
    assert client.post(f"/people/{linguist.pk}/", {"action": "reset"}).status_code == 403
