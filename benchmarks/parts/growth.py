"""How `hyphsite train` scales with the list, and with another alphabet and unsorted lines."""

import random
import tempfile
from pathlib import Path

from benchmarks.inputs import load_big_words, write_list
from benchmarks.measurement import (
    REPEAT_COUNT,
    Row,
    report_identity,
    report_memory,
    report_time_ratio,
    run_hyphsite,
)

GEORGIAN_AND_THAI = [chr(code) for code in (*range(0x10D0, 0x10F1), *range(0xE01, 0xE2F))]


def iter_rows():
    words = load_big_words()
    startup, _ = run_training(words[:10])
    smallest, _ = run_training(load_big_words(300_000))
    yield Row("300,000 words", f"{smallest.seconds:.2f} s, {smallest.megabytes:,.0f} MB")
    for count in 1_000_000, len(words):
        result, patterns = run_training(load_big_words(count))
        # The start-up cost is subtracted, or it would hide superlinear growth.
        time_ratio, memory_ratio = (
            (result[i] - startup[i]) / count / ((smallest[i] - startup[i]) / 300_000) for i in (0, 1)
        )
        measured = f"{result.seconds:.2f} s, {result.megabytes:,.0f} MB;"
        measured += f" a word costs {time_ratio:.2f} times the time"
        measured += f" and {memory_ratio:.2f} times the memory that it does at 300,000"
        yield Row(f"{count:,} words", measured)

    letters = sorted(set("".join(words)) - {"-"})
    recode = str.maketrans(dict(zip(letters, GEORGIAN_AND_THAI, strict=False)))
    variants = {
        "in three-byte letters": (
            [word.translate(recode) for word in words],
            {pattern.translate(recode) for pattern in patterns},
        ),
        "shuffled": (random.Random(1).sample(words, len(words)), patterns),
    }
    for title, (variant_words, expected) in variants.items():
        variant_result, actual = run_training(variant_words)
        yield report_time_ratio(f"cs-3m {title}", variant_result.seconds, result.seconds, "the original")
        yield report_memory(f"cs-3m {title}: memory", variant_result.megabytes)
        yield report_identity(f"cs-3m {title}: patterns", actual == expected)


def run_training(words):
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "out.pat")
        result = run_hyphsite(
            "train", write_list(Path(directory, "words.wlh"), words), "-o", output_path, repeats=REPEAT_COUNT
        )
        return result, set(output_path.read_text(encoding="utf-8").split())
