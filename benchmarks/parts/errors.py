"""How many words a linguist reads in the stream to find a list's errors, real and injected."""

import random
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks.clean_lists import LIST_NAMES, load_clean_words
from benchmarks.inputs import write_list
from benchmarks.measurement import Row, run_hyphsite
from benchmarks.simulated_linguist import index_by_spelling, start_server
from tests.external_resources import import_reference_tool
from wordlists.core.text.spelling import strip_breaks

WORD_COUNT = 15_000


def iter_rows():
    with start_server() as create_project:
        before, after = (
            index_by_spelling(load_clean_words(f"corrected/cu-{name}")) for name in ("before", "after")
        )
        correct_texts = {word: after.get(word, text) for word, text in before.items()}
        read_count = count_stream_reads(
            create_project("real", list(before.values())), before, correct_texts, 0.5
        )
        yield Row("half of the real errors in cu-before", f"{read_count:,} words")

        ratios = []
        for name in LIST_NAMES:
            rng = random.Random(0)
            correct_texts = index_by_spelling(
                rng.sample(sorted(index_by_spelling(load_clean_words(name)).values()), WORD_COUNT)
            )
            corrupt = import_reference_tool("plant_errors").spoil
            listed_texts = {
                word: corrupt(text, rng) if rng.random() < 0.01 else text
                for word, text in correct_texts.items()
            }
            read_count = count_stream_reads(
                create_project(name, list(listed_texts.values())), listed_texts, correct_texts, 0.9
            )
            ranked_count = count_ranked_reads(listed_texts, correct_texts, 0.9)
            ratios.append(read_count / ranked_count)
            yield Row(
                f"90% of injected errors in {WORD_COUNT:,} of {name}",
                f"{read_count:,} words; `suspects` {ranked_count:,}",
            )
        yield Row("injected errors: the stream against `suspects`", f"{geometric_mean(ratios):.2f}")


def count_stream_reads(linguist, listed_texts, correct_texts, error_fraction):
    remaining_count = error_fraction * sum(text != correct_texts[word] for word, text in listed_texts.items())
    for count, word in enumerate(linguist.review_words(correct_texts, len(listed_texts)), 1):
        remaining_count -= word["text"] != correct_texts[word["word"]]
        if remaining_count <= 0:
            return count
    raise AssertionError("every word was read")


def count_ranked_reads(listed_texts, correct_texts, error_fraction):
    with tempfile.TemporaryDirectory() as directory:
        ranking = run_hyphsite(
            "suspects", write_list(Path(directory, "words.wlh"), listed_texts.values())
        ).output
    error_flags = [
        correct_texts[strip_breaks(text)] != text
        for line in ranking.splitlines()
        for text in line.split()[:1]
    ]
    return int(np.searchsorted(np.cumsum(error_flags), error_fraction * sum(error_flags))) + 1
