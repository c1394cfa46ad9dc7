"""`hyphsite tune` against correctopt, on a held-out tenth of each list."""

import random
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.clean_lists import LIST_NAMES, load_clean_words
from benchmarks.inputs import write_list
from benchmarks.measurement import Row, run_hyphsite
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from tests.patterns.engine.word_lists import join_lines

TIME_BUDGET_SECONDS = 120
SEED = 0  # Tuning was developed on another split.
METRIC_NAMES = ("bad", "missed", "patterns")


def iter_rows():
    yield from measure_tuning("accurate")


def measure_tuning(goal):
    seconds = []

    def tune_patterns(name, words):
        with tempfile.TemporaryDirectory() as directory:
            source, output_path = write_list(Path(directory, "words.wlh"), words), Path(directory, "out.pat")
            seconds.append(
                run_hyphsite(
                    "tune", source, "-o", output_path, "--seconds", TIME_BUDGET_SECONDS, "--goal", goal
                ).seconds
            )
            return output_path.read_text(encoding="utf-8").split()

    yield from compare_with_correctopt(tune_patterns)
    yield Row("the longest run", f"{max(seconds):.0f} s of {TIME_BUDGET_SECONDS} s")


def compare_with_correctopt(train_patterns, list_names=LIST_NAMES):
    ratios = []
    for name in list_names:
        words = load_clean_words(name)
        holdout_words = set(random.Random(SEED).sample(words, len(words) // 10))
        training_words = [word for word in words if word not in holdout_words]
        holdout_corpus = encode(join_lines(holdout_words))
        metrics = compute_metrics(train_patterns(name, training_words), holdout_corpus)
        reference_metrics = compute_metrics(
            train(encode(join_lines(training_words)), PROFILES["correctopt"]).patterns, holdout_corpus
        )
        ratios.append(
            [value / reference for value, reference in zip(metrics, reference_metrics, strict=True)]
        )
        cells = [
            f"{value:,} of {reference:,} {metric} ({value / reference:.2f})"
            for metric, value, reference in zip(METRIC_NAMES, metrics, reference_metrics, strict=True)
        ]
        yield Row(name, ", ".join(cells))
    for metric, column in zip(METRIC_NAMES, zip(*ratios, strict=True), strict=True):
        mean = geometric_mean(column)
        yield Row(f"geometric mean: {metric}", f"{mean:.2f}")


def compute_metrics(patterns, holdout_corpus):
    score = Hyphenator(patterns).score(holdout_corpus)
    return score.bad, score.missed, len(patterns)
