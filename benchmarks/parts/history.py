"""Requests after 100,000 decisions, and a decision among 100 lists, compared with small projects."""

import json
from statistics import median

from benchmarks.measurement import report_time_ratio
from benchmarks.sites import open_temporary_site, start_request_timer
from tests.synthetic_words import generate_words

DECISION_COUNT, LIST_COUNT, WORDS_PER_LIST = 100_000, 100, 1000
# The stream and the policies read the latest 5,000 decisions, so there the small project has as many.
SIZES = {"small": 50, "recent": 5000, "long": DECISION_COUNT}
RECENT_HISTORY_REQUESTS = ("learning", "dealing cards", "looking for a policy")
REQUEST_COUNT, WARM_UP_COUNT = 9, 3
SETUP_SCRIPT = f"""
import json
from tests.factories import make_list, make_project
from tests.history_factory import make_project_with_history
from tests.synthetic_words import generate_words
requests = {{name: make_project_with_history(name, size)[1] for name, size in {SIZES}.items()}}
words = generate_words({LIST_COUNT * WORDS_PER_LIST})
for name, count in ("one", 1), ("many", {LIST_COUNT}):
    project = make_project(name)
    for number in range(count):
        make_list(project, " ".join(words[number::{LIST_COUNT}]), name=f"list {{number}}")
print(json.dumps(requests))
"""


def iter_rows():
    with open_temporary_site() as site:
        yield from measure_site(site)


def measure_site(site):
    site.run("migrate")
    requests = json.loads(site.run_python(SETUP_SCRIPT))
    time_request = start_request_timer(site)

    def measure_medians(pairs):
        """Return the median seconds of each side of `pairs`, whose two requests alternate."""
        times = [[time_request(*request) for request in pair] for pair in pairs]
        return map(median, zip(*times[WARM_UP_COUNT:], strict=True))

    for title, long_request in requests["long"].items():
        reference_name = "recent" if title in RECENT_HISTORY_REQUESTS else "small"
        seconds, reference_seconds = measure_medians(
            [(long_request, requests[reference_name][title])] * (WARM_UP_COUNT + REQUEST_COUNT)
        )
        yield report_time_ratio(
            f"{title}, after {DECISION_COUNT:,} decisions",
            seconds,
            reference_seconds,
            f"after {SIZES[reference_name]:,}",
        )

    def build_decision_request(project, word):
        decisions = [{"word": word.replace("-", ""), "verdict": "keep"}]
        return f"/p/{project}/review/act/", json.dumps(
            {"type": "decide", "token": "", "decisions": decisions}
        )

    words = generate_words(LIST_COUNT * 40)[::LIST_COUNT]
    seconds, reference_seconds = measure_medians(
        [(build_decision_request("many", word), build_decision_request("one", word)) for word in words]
    )
    yield report_time_ratio(
        f"saving a decision in a project of {LIST_COUNT} lists", seconds, reference_seconds, "of one list"
    )
