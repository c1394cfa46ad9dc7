"""How often the confidence interval contains the true error rate, in simulated reviews."""

import random

from benchmarks.clean_lists import LIST_NAMES, load_clean_words
from benchmarks.measurement import Row
from benchmarks.simulated_linguist import index_by_spelling, start_server
from tests.external_resources import import_reference_tool

WORD_COUNT, RUN_COUNT = 3000, 3  # for each list and each initial state
DECISION_COUNTS = (150, 150, 200)  # decisions between two checks of the estimate


def iter_rows():
    coverage_by_kind = {"bare": [], "corrupted": []}
    with start_server() as create_project:
        for name in LIST_NAMES:
            words = sorted(index_by_spelling(load_clean_words(name)).values())
            for seed in range(RUN_COUNT):
                rng, corrupt = random.Random(seed), import_reference_tool("plant_errors").spoil
                correct_texts = index_by_spelling(rng.sample(words, WORD_COUNT))
                corrupted = [
                    corrupt(text, rng) if rng.random() < 0.1 * (seed + 1) else text
                    for text in correct_texts.values()
                ]
                for kind, initial_words in ("bare", list(correct_texts)), ("corrupted", corrupted):
                    coverage_by_kind[kind] += iter_interval_checks(
                        create_project(f"{name}-{kind}-{seed}", initial_words), correct_texts, kind == "bare"
                    )
    for kind, results in coverage_by_kind.items():
        coverage = sum(results) / len(results)
        yield Row(f"{kind} lists: the interval holds", f"{coverage:.0%} of {len(results)}")


def iter_interval_checks(linguist, correct_texts, predict):
    for count in DECISION_COUNTS:
        list(linguist.review_words(correct_texts, count))
        estimate = linguist.fetch_next_words()["progress"]["estimate"]
        if predict:
            linguist.retrain()
        error_rate = len(
            set(linguist.call_api("lists/0/export").split()) - set(correct_texts.values())
        ) / len(correct_texts)
        yield estimate["low"] <= error_rate <= estimate["high"]
