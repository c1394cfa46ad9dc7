"""Patching upstream's pattern files: the effect on the other words, and the duration."""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.corrections import (
    LIST_BY_LANGUAGE,
    count_fixed_and_broken,
    find_wrong_gaps,
    get_upstream_path,
    sample_corrections,
)
from benchmarks.inputs import load_big_words, write_list
from benchmarks.measurement import Row, report_time_ratio, run_hyphsite, run_process
from benchmarks.parts.database import create_site
from patterns.notebook import load
from tests.patterns.engine.word_lists import load_real_words
from wordlists.core.text.spelling import strip_breaks

SEEDS = range(1, 6)


def iter_rows():
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        yield from measure_quality(directory)
        yield from measure_editor(directory)
        yield from measure_scaling(directory)


def run_fix(language, corrections, vocabulary, directory):
    output_path = directory / "out.tex"
    vocabulary_path = write_list(directory / "words.wls", map(strip_breaks, vocabulary))
    corrections_path = write_list(directory / "wrong.wlh", corrections)
    return output_path, run_hyphsite(
        "fix",
        get_upstream_path(language),
        corrections_path,
        "-o",
        output_path,
        "--vocabulary",
        vocabulary_path,
    ).seconds


def measure_quality(directory):
    failed_count = changed_line_count = max_added_count = max_seconds = 0
    for seed in SEEDS:
        counts = {}
        for language, name in LIST_BY_LANGUAGE.items():
            sample = sample_corrections(load(get_upstream_path(language)), name, seed)
            output_path, seconds = run_fix(language, sample.corrections, sample.words, directory)
            old, new = (
                Counter(path.read_bytes().splitlines(True))
                for path in (get_upstream_path(language), output_path)
            )
            failed_count += len(find_wrong_gaps(load(output_path), sample.corrections))
            changed_line_count += (old - new).total()
            max_added_count = max(max_added_count, (new - old).total())
            max_seconds = max(max_seconds, seconds)
            counts[language] = count_fixed_and_broken(get_upstream_path(language), output_path, sample)
        fixed_count, broken_count = map(sum, zip(*counts.values(), strict=True))
        fixed_per_correction = fixed_count / (len(sample.corrections) * len(LIST_BY_LANGUAGE))
        ratio = fixed_count / max(broken_count, 1)
        parts = ", ".join(f"{language} {fixed}:{broken}" for language, (fixed, broken) in counts.items())
        measured = f"{fixed_per_correction:.1f} fixed per correction, {ratio:.1f} per broken word ({parts})"
        yield Row(f"The other words, seed {seed}", measured)
    yield Row("Gaps that differ from the corrections", str(failed_count), not failed_count)
    measured = f"at most {max_added_count} added, {changed_line_count} changed"
    yield Row("Lines of a file", measured)
    yield Row("`fix`, whole process, the slowest", f"{max_seconds:.1f} s")


def measure_editor(directory):
    """Time the editor's preview with the largest of the four files, and with the largest upstream file."""
    for language in "is", "de-1996":
        environment = create_site(directory / language).environment
        words = write_list(directory / "words.wlh", load_real_words(LIST_BY_LANGUAGE["is"], 100_000))
        run_hyphsite(
            "import_patterns", "patched", get_upstream_path(language), "--language", "und", env=environment
        )
        run_hyphsite("import_list", "patched/main", words, env=environment)
        output = run_process(sys.executable, "-m", "benchmarks.edit_preview", env=environment).output
        for pattern, seconds in json.loads(output).items():
            row_title = f"The editor's preview of `{pattern}` in hyph-{language}.tex, on 100,000 words"
            yield Row(row_title, f"{seconds:.3f} s")


def measure_scaling(directory):
    corrections = sample_corrections(load(get_upstream_path("cs")), LIST_BY_LANGUAGE["cs"], 1).corrections
    words = load_big_words()
    sample_seconds, full_seconds = (
        run_fix("cs", corrections, vocabulary, directory)[1] for vocabulary in (words[::10], words)
    )
    yield report_time_ratio("`fix` with cs-3m as the vocabulary", full_seconds, sample_seconds, "a tenth")
