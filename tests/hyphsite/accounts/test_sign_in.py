from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

PASSWORD = "soft-hyphen-00AD"


@pytest.fixture(autouse=True)
def linguist(django_user_model):
    return django_user_model.objects.create_user("linguist", password=PASSWORD)


def sign_in(client, password=PASSWORD, name="linguist", **extra):
    response = client.post("/sign-in/", {"username": name, "password": password}, **extra)
    return response.status_code, get_user(client).is_authenticated


def test_the_name_may_be_typed_in_any_case(client):
    assert sign_in(client, name=" Linguist") == (302, True)
    client.post("/sign-out/")
    assert not get_user(client).is_authenticated


def test_failed_sign_ins_lock_out_temporarily_and_only_that_ip_address(client):
    for name in "linguist", "Linguist", "LINGUIST", "linguisT", " linguist":
        sign_in(client, "wrong", name)
    assert sign_in(client) == (429, False)
    assert sign_in(Client(), REMOTE_ADDR="192.0.2.9") == (302, True)
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in(client) == (302, True)


@pytest.mark.parametrize("behind_proxy", [False, True])
def test_an_address_that_the_client_claims_does_not_count(client, settings, behind_proxy):
    settings.BEHIND_PROXY = behind_proxy
    for n in range(5):
        sign_in(client, "wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 198.51.100.1")
    assert sign_in(client, HTTP_X_FORWARDED_FOR="198.51.100.1") == (429, False)
    assert sign_in(client, HTTP_X_FORWARDED_FOR="198.51.100.2")[1] == behind_proxy


def test_an_ended_session_sends_the_whole_page_to_sign_in(client):
    response = client.get("/account/", headers={"HX-Request": "true", "HX-Current-URL": "http://x/p/cs/"})
    assert response["HX-Redirect"] == "/sign-in/?next=/p/cs/"


def test_a_form_sent_after_the_session_ended_leads_back_to_its_page(client):
    form = client.post("/account/tokens/1/revoke/", headers={"Referer": "http://testserver/account/?a=b"}).url
    assert client.post(form, {"username": "linguist", "password": PASSWORD}).url == "/account/?a=b"


def test_a_new_password_ends_the_other_sessions(client):
    other = Client()
    sign_in(client)
    sign_in(other)
    change = {"old_password": PASSWORD, "new_password1": "discretionary", "new_password2": "discretionary"}
    assert client.post("/account/password/", {**change, "old_password": "wrong"}).status_code == 200
    assert client.post("/account/password/", change).status_code == 302
    assert get_user(client).is_authenticated
    assert not get_user(other).is_authenticated
    assert sign_in(other, "discretionary") == (302, True)


def test_the_lockout_counts_an_ipv6_network_as_one_address(client):
    for host in range(5):
        sign_in(client, "wrong", REMOTE_ADDR=f"2001:db8::{host}:1")
    assert sign_in(client, REMOTE_ADDR="2001:db8::ffff") == (429, False)
    assert sign_in(client, REMOTE_ADDR="2001:db8:0:1::1") == (302, True)


def test_failures_at_a_shared_address_do_not_lock_out_a_known_browser(client):
    sign_in(client)
    client.post("/sign-out/")
    assert [sign_in(Client(), "wrong")[0] for _attempt in range(5)] == [200] * 4 + [429]
    assert sign_in(client) == (302, True)
    assert sign_in(Client()) == (429, False)
    client.post("/sign-out/")
    assert [sign_in(client, "wrong")[0] for _attempt in range(5)] == [200] * 4 + [429]


@pytest.mark.parametrize("name", ["linguist", "colleague"])
def test_a_device_cookie_is_valid_for_one_account_and_password(client, linguist, django_user_model, name):
    django_user_model.objects.create_user("colleague", password=PASSWORD)
    sign_in(client, name=name)
    client.post("/sign-out/")
    if name == "linguist":
        linguist.set_password(PASSWORD)
        linguist.save()
    for _attempt in range(5):
        sign_in(Client(), "wrong")
    assert sign_in(client) == (429, False)
