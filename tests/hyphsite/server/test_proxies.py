"""Client addresses and transport security, with and without a reverse proxy."""

import logging
import runpy

import pytest
from axes.models import AccessAttempt
from django.http import HttpResponse
from django.middleware.security import SecurityMiddleware

from hyphsite.server.proxies import get_client_ip
from tests.factories import make_project
from tests.installations import ROOT

HTTP_URL, HTTPS_URL = "http://words.example.org", "https://words.example.org"


@pytest.fixture
def configure_site(settings, monkeypatch):
    """Return a function that applies the proxy and HSTS settings of HYPHSITE_URL and HYPHSITE_PROXIES."""

    def apply_environment(url, proxies=""):
        monkeypatch.setenv("HYPHSITE_URL", url)
        monkeypatch.setenv("HYPHSITE_PROXIES", proxies)
        for name, value in runpy.run_path(str(ROOT / "hyphsite/settings.py")).items():
            if name in ("BEHIND_PROXY", "TRUSTED_PROXIES") or name.startswith("SECURE_HSTS"):
                setattr(settings, name, value)

    return apply_environment


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("192.0.2.7:51234", "192.0.2.7"),
        ("198.51.100.1:1, 192.0.2.7:2", "192.0.2.7"),
        ("[2001:DB8::7]:443", "2001:db8::7"),
        ("[2001:db8::7]", "2001:db8::7"),
        ("2001:db8::7", "2001:db8::7"),
        ("2001:db8::7:51234", "2001:db8::7"),
        ("2001:db8::7%eth0", "2001:db8::7"),
        ("::ffff:192.0.2.7", "192.0.2.7"),
        ("192.0.2.7, unknown", "127.0.0.1"),
        ("192.0.2.7,", "127.0.0.1"),
        ("", "127.0.0.1"),
    ],
)
def test_the_client_address_is_canonical(rf, configure_site, header, expected):
    configure_site(HTTPS_URL)
    assert get_client_ip(rf.get("/", HTTP_X_FORWARDED_FOR=header)) == expected


@pytest.mark.parametrize(
    ("url", "proxies", "peer", "expected"),
    [
        ("", "", "127.0.0.1", "127.0.0.1"),
        (HTTP_URL, "", "127.0.0.1", "203.0.113.2"),
        (HTTP_URL, "", "::1", "203.0.113.2"),
        (HTTP_URL, "", "203.0.113.1", "203.0.113.1"),
        (HTTP_URL, "203.0.113.1", "203.0.113.1", "203.0.113.2"),
        (HTTP_URL, "::1, 203.0.113.0/24", "203.0.113.1", "192.0.2.7"),
        (HTTPS_URL, "", "203.0.113.1", "203.0.113.2"),
        (HTTPS_URL, "203.0.113.9", "203.0.113.1", "203.0.113.1"),
    ],
)
def test_only_trusted_proxies_set_the_client_address(rf, configure_site, url, proxies, peer, expected):
    configure_site(url, proxies)
    request = rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR="198.51.100.1, 192.0.2.7, 203.0.113.2")
    assert get_client_ip(request) == expected


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize("url", [HTTP_URL, HTTPS_URL])
def test_the_lockout_counts_one_client_across_its_ports(client, configure_site, url):
    def get_sign_in_status(address):
        fields = {"username": "linguist", "password": "wrong"}
        return client.post("/sign-in/", fields, HTTP_X_FORWARDED_FOR=address).status_code

    configure_site(url)
    assert [get_sign_in_status(f"192.0.2.7:{port}") for port in range(50000, 50005)] == [200] * 4 + [429]
    assert get_sign_in_status("192.0.2.8:50000") == 200
    assert set(AccessAttempt.objects.values_list("ip_address", flat=True)) == {"192.0.2.7", "192.0.2.8"}


def test_hsts_covers_only_the_host_of_the_site(rf, configure_site):
    configure_site(HTTPS_URL)
    response = SecurityMiddleware(lambda _request: HttpResponse())(rf.get("/", secure=True))
    assert response["Strict-Transport-Security"] == "max-age=31536000"


def test_the_log_has_no_address_of_a_reader(client, superuser, caplog):
    make_project(takes_reports=True)
    caplog.set_level(logging.DEBUG, "hyphsite")
    for path in "/releases/czech/", "/report/czech/":
        client.get(path, REMOTE_ADDR="192.0.2.7")
        client.post(path, REMOTE_ADDR="192.0.2.7")
    assert "- - POST /report/czech/" in caplog.text
    assert "192.0.2.7" not in caplog.text
    client.force_login(superuser)
    client.post("/account/", REMOTE_ADDR="192.0.2.8")
    assert "owner 192.0.2.8 POST /account/" in caplog.text
