"""Rounds as whole processes: on cs-3m compared with one training by patgen, and on smaller real lists."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.inputs import get_big_list_path, load_big_words, run_patgen_on_big_list, write_list
from benchmarks.measurement import Row, report_memory, report_time_ratio, run_hyphsite
from benchmarks.parts.database import create_site
from tests.external_resources import require_shared_file

# Accept the proposals at the head of a queue, as a linguist would.
DECIDE_SCRIPT = """
from django.contrib.auth.models import User
from wordlists.models import Project
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.queries import find_open_items
from wordlists.review.decisions.verdicts import Decision, Verdict
project, user = Project.objects.get(), User.objects.get_or_create(username="linguist")[0]
for item in [*find_open_items(project, "unsure")[:100], *find_open_items(project, "suspects")[:100]][:100]:
    assert save_decisions(project, user, [Decision(item.key, Verdict.BREAKS, (item.proposal,))]).change
"""


OPTIONS_BY_RECIPE = {"correctopt": ["--profile", "correctopt"], "the default recipe": []}


def iter_rows():
    with tempfile.TemporaryDirectory() as directory:
        yield from measure_small_rounds(Path(directory))
        yield from measure_large_rounds(Path(directory))


def measure_small_rounds(directory):
    for name, size in ("uk-wiktionary", 15_000), ("is-arnastofnun", 100_000):
        lines = random.Random(1).sample(require_shared_file(f"data/{name}.wlh").read_text().split(), size)
        site = create_site(directory / name)
        site.run("import_list", "xx/main", write_list(directory / "words.wlh", lines), "--language", name[:2])
        seconds = run_hyphsite("retrain", "xx", "--from-scratch", env=site.environment, repeats=3).seconds
        yield Row(f"a default round on {size:,} words of {name}", f"{seconds:.1f} s")


def create_site_with_words(directory, bare_path):
    site = create_site(directory)
    site.run("import_list", "cs/trusted", require_shared_file("data/cs-ujc.wlh"), "--language", "cs")
    site.run("import_list", "cs/big", bare_path)
    return site


def measure_large_rounds(directory):
    reference_seconds = run_patgen_on_big_list().seconds
    sample_path = write_list(
        directory / "tenth.wls", (word.replace("-", "") for word in load_big_words(312_000))
    )
    for title, options in OPTIONS_BY_RECIPE.items():
        sample_result = run_hyphsite(
            "retrain",
            "cs",
            *options,
            env=create_site_with_words(directory / f"{title} tenth", sample_path).environment,
        )
        yield Row(
            f"{title}: first round on a tenth",
            f"{sample_result.seconds:.1f} s, {sample_result.megabytes:,.0f} MB",
        )
        site = create_site_with_words(directory / title, get_big_list_path("wls"))
        first_result = run_hyphsite("retrain", "cs", *options, env=site.environment)
        yield report_time_ratio(f"{title}: first round", first_result.seconds, reference_seconds, "patgen")
        yield report_memory(f"{title}: its memory", first_result.megabytes)
        initial_megabytes, later_results = measure_database_megabytes(site), []
        for _ in range(3):
            site.run_python(DECIDE_SCRIPT)
            later_results.append(run_hyphsite("retrain", "cs", *options, "--json", env=site.environment))
        median_result = sorted(later_results)[1]
        yield report_time_ratio(
            f"{title}: a round after 100 decisions", median_result.seconds, reference_seconds, "patgen"
        )
        yield report_time_ratio(
            f"{title}: the same round", median_result.seconds, first_result.seconds, "the first"
        )
        yield Row(f"{title}: entries that it writes", f"{json.loads(median_result.output)['predictions']:,}")
        final_megabytes = measure_database_megabytes(site)
        sizes = f"{initial_megabytes:.0f} MB after one round, {final_megabytes:.0f} MB after four"
        yield Row(f"{title}: database", sizes)


def measure_database_megabytes(site):
    return sum(file.stat().st_size for file in site.data_directory.glob("hyphsite.sqlite3*")) / 1e6
