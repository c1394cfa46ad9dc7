"""Every kind of page, and a decision, from a real server: cs-3m compared with a list of 15,000 words."""

import json
import secrets
from statistics import median, quantiles
from urllib.parse import quote

from benchmarks.inputs import get_big_list_path, load_big_words, write_list
from benchmarks.measurement import Row
from benchmarks.sites import open_temporary_site, start_request_timer
from tests.external_resources import require_shared_file

REQUEST_COUNT = 60
ROUND_IDS_SCRIPT = """
import json
print(json.dumps({
    round_.project.slug: {"set": round_.pattern_set_id, "change": round_.revision}
    for round_ in Round.objects.all()
}))
"""
PAGES = {
    "overview": "",
    "word lists": "lists/",
    "first page of the list": "lists/words/",
    "last page": "lists/words/?page=last",
    "prefix search": "lists/words/?q={prefix}",
    "ending search": "lists/words/?mode=ending&q={ending}",
    "list by ending": "lists/words/?order=ending",
    "a word": "lists/words/word/?w={word}",
    "export": "lists/words/export/",
    "prepare": "lists/words/prepare/",
    "health": "lists/words/health/",
    "queues": "review/",
    "a queue as a table": "review/unsure/words/",
    "desk": "review/unsure/",
    "a round": "rounds/1/",
    "patterns": "patterns/",
    "a pattern set": "patterns/{set}/",
    "competing patterns": "patterns/explain/?w={word}",
    "playground": "playground/",
    "rules": "rules/",
    "releases": "releases/",
    "activity": "activity/",
    "a change set": "activity/{change}/",
}
# These scan the whole list, since it has no matching word.
RARE_SEARCHES = {
    "substring": "mode=substring&q=qqzx",
    "expression": "mode=regex&q=" + quote("q[xz]{2}$"),
    "expression with breaks": "mode=regex&hyphenated=on&q=" + quote("q-[xz]{2}$"),
    "ignoring accents": "mode=substring&ignore_accents=on&q=qqzx",
    "breaks between common letters": "mode=regex&hyphenated=on&q=" + quote("-s-k-ý$"),
    "classes of letters": "mode=regex&hyphenated=on&q=" + quote(r"\V-\C\C\C\C\C\C\C-"),
}
SEARCH_SCRIPT = """
import time
from django.http import QueryDict
from wordlists.browse.forms import SearchForm
from wordlists.browse.search import search
word_list = WordList.objects.get(project__slug="big", slug="words")
form = SearchForm(word_list, QueryDict({query!r}))
assert form.is_valid()
start = time.perf_counter()
search(word_list, form.query)
print(time.perf_counter() - start)
"""


def iter_rows():
    with open_temporary_site() as site:
        yield from measure_site(site)


def measure_site(site):
    words = [word.replace("-", "") for word in load_big_words(15_000)]
    trusted_path = require_shared_file("data/cs-ujc.wlh")
    sample_path = write_list(site.directory / "few.wlh", trusted_path.read_text().split()[::15])
    for project, sourced, bare in (
        ("small", sample_path, write_list(site.directory / "words.wls", words)),
        ("big", trusted_path, get_big_list_path("wls")),
    ):
        site.run("import_list", f"{project}/trusted", sourced, "--language=cs")
        site.run("import_list", f"{project}/words", bare)
        site.run("retrain", project)
    ids_by_project = json.loads(site.run_python(ROUND_IDS_SCRIPT))
    time_request = start_request_timer(site)

    def compare_projects(title, path, build_body=None):
        """Time `path` on the two projects alternately, with another word each time.

        The first requests warm up.
        """
        milliseconds = {project: [] for project in ids_by_project}
        for word in words[:: len(words) // (REQUEST_COUNT + 10)]:
            parts = {"word": quote(word), "prefix": quote(word[:3]), "ending": quote(word[-3:])}
            for project, times in milliseconds.items():
                page_path = f"/p/{project}/{path.format(**parts, **ids_by_project[project])}"
                times.append(1e3 * time_request(page_path, build_body and json.dumps(build_body(word))))
        big_p95, small_p95 = (quantiles(milliseconds[project][10:], n=20)[-1] for project in ("big", "small"))
        big_median = median(milliseconds["big"])
        measured = f"median {big_median:.0f} ms, p95 {big_p95:.0f} ms; small list {small_p95:.0f} ms"
        return Row(title, f"{measured}: {big_p95 / small_p95:.2f} times as long")

    def build_decision(word):
        decision = {"word": word, "verdict": "keep"}
        return {"type": "decide", "token": secrets.token_hex(), "decisions": [decision]}

    for title, path in PAGES.items():
        yield compare_projects(title, path)
    yield compare_projects(
        "assigning cards", "review/unsure/deal/", lambda word: {"cards": [], "unsaved": []}
    )
    yield compare_projects("saving a decision", "review/act/", build_decision)
    for title, query in RARE_SEARCHES.items():
        seconds = float(site.run_python(SEARCH_SCRIPT.format(query=query)))
        yield Row(f"all of cs-3m searched: {title}", f"{seconds:.2f} s")
