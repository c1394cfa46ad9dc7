"""A simulated linguist, who decides the words from a real server's API according to a reference list."""

import json
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.inputs import write_list
from hyphsite.errors import InputError
from tests.installations import Installation, fetch_url
from wordlists.core.text.normalisation import parse_word
from wordlists.core.text.spelling import strip_breaks, to_lower

TOKEN_SCRIPT = """
from django.contrib.auth.models import User
from hyphsite.accounts.models import create_token
print(create_token(User.objects.create_superuser("linguist"), "benchmark"))
"""
BATCH_SIZE = 10


@contextmanager
def start_server():
    """Start a server, and yield a function that creates a project from files or lists of words."""
    with tempfile.TemporaryDirectory() as directory:
        site = Installation(Path(directory, "site"), postgresql="")
        try:
            site.run("migrate")
            token, url = site.run_python(TOKEN_SCRIPT), site.serve().url

            def create_project(name, *lists, pattern_path=None):
                if pattern_path:
                    site.run("import_patterns", name, pattern_path, "--left", "2", "--right", "2")
                for number, words in enumerate(lists):
                    path = words if isinstance(words, Path) else write_list(Path(directory, "words"), words)
                    site.run("import_list", f"{name}/{number}", path, "--no-edited-export")
                return SimulatedLinguist(f"{url}/api/projects/{name}/", token)

            yield create_project
        finally:
            site.remove()


class SimulatedLinguist:
    def __init__(self, project_url, token):
        self.project_url, self.headers = project_url, {"Authorization": f"Bearer {token}"}
        self.request_seconds = []  # the duration of each `next` request

    def call_api(self, route, body=None):
        data = None if body is None else json.dumps(body).encode()
        with fetch_url(
            self.project_url + route, data, **self.headers, **{"Content-Type": "application/json"}
        ) as response:
            return response.read().decode()

    def fetch_next_words(self, size=BATCH_SIZE):
        start = time.perf_counter()
        body = json.loads(self.call_api(f"next?size={size}"))
        self.request_seconds.append(time.perf_counter() - start)
        return body

    def review_words(self, correct_texts, count):
        """Decide `count` words as in `correct_texts`, and yield each word as it was assigned."""
        for _ in range(0, count, BATCH_SIZE):
            words = self.fetch_next_words()["words"]
            decisions = [
                {"word": word["word"], "readings": [correct_texts[word["word"]]], "seen": word["stamp"]}
                for word in words
            ]
            assert (
                len(json.loads(self.call_api("decisions", {"decisions": decisions}))["saved"]) == BATCH_SIZE
            )
            yield from words

    def retrain(self, format="pat"):
        """Run a round, and return its patterns, exported in `format`."""
        job_id = json.loads(self.call_api("retrain", {}))["id"]
        while (state := json.loads(self.call_api(f"jobs/{job_id}"))["state"]) in ("queued", "running"):
            time.sleep(0.25)
        assert state == "done"
        return self.call_api(f"patterns/latest/export/{format}")


def index_by_spelling(words):
    """Return those of `words` that an import leaves unchanged, keyed by spelling."""
    return {strip_breaks(word): word for word in words if _is_normalised(word)}


def _is_normalised(word):
    with suppress(InputError):
        return to_lower(parse_word(word)) == word
