"""Time the editor's preview, as a whole request, on the project `patched` of the site in the environment."""

import json
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "hyphsite.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.test import Client  # noqa: E402

from benchmarks.measurement import time_call  # noqa: E402

client = Client(headers={"host": "localhost"})
client.force_login(User.objects.create_superuser("maintainer"))


def request_preview(pattern):
    response = client.post("/p/patched/patterns/kept/preview/", {"write": pattern})
    assert "Words tried" in response.text, response.text


request_preview("a9b")  # The first request loads the words. The page sends one as it opens.
print(
    json.dumps({pattern: time_call(request_preview, pattern, repeats=5)[0] for pattern in ("fjar7l", "a7r")})
)
