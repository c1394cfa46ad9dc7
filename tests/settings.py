"""The production settings, with a temporary data directory for the test run."""

import atexit
import os
import shutil
import tempfile

from hyphsite.cli import configure_process
from tests import installations

configure_process(is_long_running=True)

os.environ["HYPHSITE_DATA"] = tempfile.mkdtemp(prefix="hyphsite-test-")
atexit.register(shutil.rmtree, os.environ["HYPHSITE_DATA"], ignore_errors=True)
# Tests never touch the database or queue of a real site that this shell is set up for.
for name in ("DATABASE_URL", "HYPHSITE_QUEUE_URL", "HYPHSITE_URL", "HYPHSITE_PROXIES", "HYPHSITE_SECRET_KEY"):
    os.environ.pop(name, None)

from hyphsite.settings import *  # noqa: E402, F403
from hyphsite.settings import DATA_DIR, DATABASES, dj_database_url  # noqa: E402

if url := os.environ.get("TEST_DATABASE_URL"):
    DATABASES = {"default": {**dj_database_url.parse(url), "TEST": {"NAME": f"hyphsite_test_{os.getpid()}"}}}
else:
    # A file, because locking and WAL are part of what is tested.
    DATABASES["default"] = {
        **DATABASES["default"],
        "CONN_MAX_AGE": 0,
        "TEST": {"NAME": DATA_DIR / "test.sqlite3"},
    }
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

QUEUE_URL = installations.QUEUE_URL
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Spares each test client a scan of the static files.
WHITENOISE_AUTOREFRESH = True
