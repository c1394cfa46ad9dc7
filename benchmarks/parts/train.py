"""`hyphsite train` as a whole process, compared with patgen."""

import json
import tempfile
from pathlib import Path

from benchmarks.inputs import load_big_words, run_patgen_on_big_list, write_list
from benchmarks.measurement import (
    REPEAT_COUNT,
    Row,
    report_identity,
    report_memory,
    report_speedup,
    run_hyphsite,
)
from patterns.engine.recipe import PROFILES
from tests.external_resources import require_patgen


def iter_rows():
    oracle = require_patgen()
    sample_words = load_big_words(312_000)
    cases = [("cs-3m", load_big_words(), "correctopt"), ("a tenth of cs-3m", sample_words, "german")]
    reference_results = run_patgen_on_big_list(), oracle.run(sample_words, PROFILES["german"])
    with tempfile.TemporaryDirectory() as directory:
        source, output_path, marked = (Path(directory, file) for file in ("words.wlh", "out.pat", "pattmp"))
        for (title, words, profile), reference_result in zip(cases, reference_results, strict=True):
            row_title = f"{title}, {profile}"
            command = "train", write_list(source, words), "--profile", profile, "-o", output_path, "--json"
            result = run_hyphsite(*command, repeats=REPEAT_COUNT)
            yield report_speedup(row_title, result.seconds, reference_result.seconds, "patgen")
            yield report_memory(f"{row_title}: memory", result.megabytes)
            metrics = json.loads(run_hyphsite(*command, "--marked", marked).output)
            actual = [path.read_text(encoding="utf-8").split() for path in (output_path, marked)]
            actual += [metrics["good"], metrics["bad"], metrics["missed"]]
            expected = [
                reference_result.patterns,
                reference_result.marked,
                reference_result.good,
                reference_result.bad,
                reference_result.missed,
            ]
            yield report_identity(f"{row_title}: patterns, counts, pattmp", actual == expected)
        small_result = run_hyphsite(
            "train", write_list(source, load_big_words(15_000)), "-o", output_path, repeats=REPEAT_COUNT
        )
        yield Row(
            "15,000 words, correctopt", f"{small_result.seconds:.2f} s, {small_result.megabytes:.0f} MB"
        )
    yield Row("hyphsite --help", f"{run_hyphsite('--help', repeats=REPEAT_COUNT).seconds:.2f} s")
