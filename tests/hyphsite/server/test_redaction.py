import logging
from unittest.mock import patch

from django.test import Client
from django.urls import reverse


def test_a_server_error_does_not_log_the_secret_of_a_link(db, caplog):
    url = reverse("reset_password", args=["top-secret"])
    with (
        patch("hyphsite.accounts.links.find_site_link", side_effect=RuntimeError),
        caplog.at_level(logging.INFO),
    ):
        assert Client(raise_request_exception=False).get(url).status_code == 500
    assert f"Internal Server Error: {url.replace('top-secret', '…')}" in caplog.text
    assert "top-secret" not in caplog.text
