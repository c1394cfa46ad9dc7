"""How much reading `hyphsite suspects` saves, and how long it takes."""

import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.clean_lists import LIST_NAMES, load_clean_words
from benchmarks.inputs import write_list
from benchmarks.measurement import MANAGE_PATH, REPEAT_COUNT, Row, report_time_ratio, run_hyphsite
from patterns.engine.recipe import PROFILES
from tests.external_resources import import_reference_tool, require_patgen

SEEDS = (0, 1, 2)  # The model was developed on others.


def iter_rows():
    oracle, error_injector = require_patgen(), import_reference_tool("plant_errors")
    savings = []
    for name in LIST_NAMES:
        words = load_clean_words(name)
        runs = [
            error_injector.measure(words, [sys.executable, str(MANAGE_PATH), "suspects"], seed)
            for seed in SEEDS
        ]
        savings.append(saving := geometric_mean(run["saving"] for run in runs))
        read_count, baseline = (sum(run[key] for run in runs) // len(runs) for key in ("read", "baseline"))
        yield Row(f"{name}: saving", f"{saving:.1f} ({read_count:,} words, not {baseline:,})")
    mean = geometric_mean(savings)
    yield Row("geometric mean: saving", f"{mean:.1f}")
    words = load_clean_words("cs-ujc")[:100_000]
    with tempfile.TemporaryDirectory() as directory:
        result = run_hyphsite(
            "suspects", write_list(Path(directory, "words.wlh"), words), repeats=REPEAT_COUNT
        )
    reference_result = oracle.run(words, PROFILES["correctopt"])
    yield report_time_ratio("ranking 100,000 words", result.seconds, reference_result.seconds, "patgen")
