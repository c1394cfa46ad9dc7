"""A temporary installation, and timed requests to its server."""

import secrets
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.installations import Installation, fetch_url

SIGN_IN_SCRIPT = """
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("maintainer"))
print(client.cookies["hyphsite_session"].value)
"""


@contextmanager
def open_temporary_site():
    """Yield an installation on SQLite, and remove it on exit."""
    with tempfile.TemporaryDirectory() as directory:
        site = Installation(Path(directory, "site"), postgresql="")
        try:
            yield site
        finally:
            site.remove()


def start_request_timer(site):
    """Serve `site`. Return a function that times a maintainer's request of a path with a body, in seconds."""
    session, csrf = site.run_python(SIGN_IN_SCRIPT), secrets.token_hex(16)
    headers = {"Cookie": f"hyphsite_session={session}; csrftoken={csrf}", "X-CSRFToken": csrf}
    url = site.serve().url

    def time_request(path, body):
        start = time.perf_counter()
        with fetch_url(url + path, body and body.encode(), **headers) as response:
            response.read()
        return time.perf_counter() - start

    return time_request
