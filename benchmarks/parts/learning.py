"""A language from bare words: 300 and 1,000 decisions, compared with patgen on ten times as many words."""

import random
from statistics import geometric_mean

from benchmarks.clean_lists import LIST_NAMES, load_clean_words
from benchmarks.measurement import Row
from benchmarks.simulated_linguist import index_by_spelling, start_server
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from tests.patterns.engine.word_lists import join_lines

SEED = 1  # The model was developed on another shuffle.
TEST_WORD_COUNT, LIST_WORD_COUNT = 2000, 12_000
DECISION_COUNTS = (300, 1000)


def iter_rows():
    ratios = {count: [] for count in DECISION_COUNTS}
    with start_server() as create_project:
        for name in (*LIST_NAMES, "corrected/cu-after"):
            words = list(index_by_spelling(load_clean_words(name)).values())
            random.Random(SEED).shuffle(words)
            test_corpus = encode(join_lines(words[:TEST_WORD_COUNT]))
            correct_texts = index_by_spelling(words[TEST_WORD_COUNT : TEST_WORD_COUNT + LIST_WORD_COUNT])
            linguist, decided_count = create_project(name[-2:] + name[:2], list(correct_texts)), 0
            for count in DECISION_COUNTS:
                decided_count += len(list(linguist.review_words(correct_texts, count - decided_count)))
                # The engine's training gives patgen's patterns, which other parts of the benchmark check.
                reference_patterns = train(
                    encode(join_lines(list(correct_texts.values())[: 10 * count])), PROFILES["correctopt"]
                ).patterns
                stream_errors = count_errors(linguist.retrain().split(), test_corpus)
                reference_errors = count_errors(reference_patterns, test_corpus)
                ratios[count].append(
                    [
                        errors / reference
                        for errors, reference in zip(stream_errors, reference_errors, strict=True)
                    ]
                )
                wrong_fraction = stream_errors[0] / TEST_WORD_COUNT
                summary = f"{wrong_fraction:.1%} wrong, patgen {reference_errors[0] / TEST_WORD_COUNT:.1%}"
                yield Row(
                    f"{name}, {count:,} decisions",
                    f"{summary}; {stream_errors[1]} bad breaks, patgen {reference_errors[1]}",
                )
    for count, rows in ratios.items():
        for metric, column in zip(("wrong words", "bad breaks"), zip(*rows, strict=True), strict=True):
            mean = geometric_mean(column)
            row_title = f"{count:,} decisions against patgen on {10 * count:,} words: {metric}"
            yield Row(row_title, f"{mean:.2f}")


def count_errors(patterns, test_corpus):
    """Return the numbers of wrong words and of bad breaks that `patterns` give on `test_corpus`."""
    gaps = Hyphenator(patterns).disagreements(test_corpus)
    return len(set(gaps.lines.tolist())), int(gaps.bad.sum())
