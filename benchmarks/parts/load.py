"""Fifty reviewers on the stream of a real server, each deciding every two seconds: idle, then during a round.

The big list is bare, so that the round hyphenates and publishes all of it while the reviewers work.
"""

import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from benchmarks import servers
from benchmarks.inputs import get_big_list_path, load_big_words, write_list
from benchmarks.measurement import Row, report_time_ratio
from tests.installations import Installation
from tests.reviewer_simulator import ReviewerSimulator

REVIEWER_COUNT, DECISION_INTERVAL = 50, 2
TRUSTED_WORD_COUNT = 50_000
WARM_SECONDS, IDLE_SECONDS = 5, 20
MIN_ROUND_SECONDS, ROUND_TIMEOUT = 20, 60
REQUESTS = {"saving": "saving a decision", "cards": "getting cards"}


def compute_p95(seconds):
    return quantiles(seconds, n=20, method="inclusive")[-1]


def format_latencies(seconds):
    metrics = {"median": median(seconds), "p95": compute_p95(seconds), "max": max(seconds)}
    return ", ".join(f"{name} {value * 1e3:.0f} ms" for name, value in metrics.items())


def measure_site(name, site, bare_path, trusted_words, correct_texts):
    site.run(
        "import_list",
        "load/trusted",
        write_list(site.directory / "trusted.wlh", trusted_words),
        "--language=cs",
    )
    site.run("import_list", "load/big", bare_path)
    simulator, rounds = ReviewerSimulator(site, REVIEWER_COUNT, correct_texts), []
    with simulator.run_reviewers(DECISION_INTERVAL):
        started = time.monotonic()
        simulator.wait_for_cards()
        yield Row(
            f"{name}: from a cold start until everyone has cards", f"{time.monotonic() - started:.0f} s"
        )
        time.sleep(WARM_SECONDS)
        idle = simulator.start_phase()
        time.sleep(IDLE_SECONDS)
        busy, started = simulator.start_phase(), time.monotonic()
        while time.monotonic() < started + MIN_ROUND_SECONDS:
            rounds.append(simulator.retrain(ROUND_TIMEOUT)["state"])
        seconds = time.monotonic() - started
    yield Row(f"{name}: rounds", f"{', '.join(rounds)} in {seconds:.0f} s")
    for kind, title in REQUESTS.items():
        for phase, times in ("idle", idle[kind]), ("during a round", busy[kind]):
            yield Row(f"{name}, {phase}: {title}, {len(times):,} times", format_latencies(times))
        yield report_time_ratio(
            f"{name}: p95 of {title} during a round", compute_p95(busy[kind]), compute_p95(idle[kind]), "idle"
        )
    wait_count = len(idle["no card"] + busy["no card"])
    yield Row(f"{name}: a reviewer had no card", f"{wait_count} times")
    errors = simulator.collect_errors()
    measured = "; ".join([f"{len(errors)} in {len(simulator.decided_texts):,} decisions", *errors[:2]])
    yield Row(f"{name}: errors, and decisions lost or made twice", measured, not errors)


def measure_new_site(name, lists, **options):
    with tempfile.TemporaryDirectory() as directory:
        site = Installation(Path(directory, "site"), **options)
        try:
            yield from measure_site(name, site, *lists)
        finally:
            site.remove()


def iter_rows():
    correct_texts = {word.replace("-", ""): word for word in map(str.lower, load_big_words())}
    lists = get_big_list_path("wls"), load_big_words(TRUSTED_WORD_COUNT), correct_texts
    # Empty values keep a real site's settings in this shell from reaching the benchmark's site.
    isolated_settings = {"HYPHSITE_URL": "", "HYPHSITE_QUEUE_URL": ""}
    yield from measure_new_site("SQLite", lists, postgresql="", DATABASE_URL="", **isolated_settings)
    with servers.start_postgresql() as database, servers.start_redis() as queue:
        options = isolated_settings | {"HYPHSITE_QUEUE_URL": queue}
        yield from measure_new_site("PostgreSQL and Redis", lists, postgresql=database, **options)
