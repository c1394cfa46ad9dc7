"""`hyphsite tune` against pat-gen-opt's published patterns (O. and P. Sojka, EMNLP 2026), on their split.

The environment variable BENCHMARK_LISTS selects lists by their language, as in `BENCHMARK_LISTS=uk,tr`.
"""

import os
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.inputs import write_list
from benchmarks.measurement import Row, run_hyphsite
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.score import Score
from tests.external_resources import import_reference_tool, require_shared_file
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text

# The file, and the published score on the test words, pattern count and trie node count.
PUBLISHED = {
    "cs": ("cs-ujc.wlh", Score(23_894, 135, 3_169), 2_397, 3_995),
    "is": ("is-arnastofnun.wlh", Score(34_761, 167, 5_972), 4_068, 6_402),
    "th": ("th-orchid.wlh", Score(15_397, 179, 5_551), 2_548, 4_970),
    "de": ("benchmark/de-wortliste.wlh.gz", Score(164_151, 386, 10_487), 10_501, 17_146),
    "it": ("benchmark/it-wiktionary.wlh.gz", Score(21_121, 3, 283), 394, 785),
    "nl": ("benchmark/nl-wiktionary.wlh.gz", Score(141_840, 198, 6_887), 9_201, 15_390),
    "ru": ("benchmark/ru-wiktionary.wlh.gz", Score(27_999, 916, 13_820), 8_683, 14_823),
    "tr": ("benchmark/tr-wiktionary.wlh.gz", Score(3_332, 20, 129), 580, 1_046),
    "uk": ("benchmark/uk-wiktionary.wlh.gz", Score(3_440, 48, 522), 633, 1_277),
}


def iter_rows():
    bad_ratios = []
    for language in os.environ.get("BENCHMARK_LISTS", ",".join(PUBLISHED)).split(","):
        file_name, published, pattern_count, node_count = PUBLISHED[language]
        words = import_reference_tool("split_benchmark").split_list(require_shared_file(f"data/{file_name}"))
        test_corpus = encode(
            read_training_text("\n".join(words["test"]).encode(), "test.wlh", ReadOptions())[0]
        )
        yield Row(f"{language}, published", format_result(published, pattern_count, node_count))
        for goal_options in ("--max-missed-rate", f"{1 - published.recall:.4f}"), ("--goal", "f-score"):
            patterns, seconds = tune_patterns(words["train"], *goal_options, "--max-patterns", pattern_count)
            hyphenator = Hyphenator(patterns)
            score = hyphenator.score(test_corpus)
            bad_ratio, missed_ratio = score.bad / published.bad, score.missed / published.missed
            yield Row(
                f"{language}, {' '.join(goal_options)}",
                f"{format_result(score, len(patterns), hyphenator.trie_nodes)}; "
                f"{bad_ratio:.2f} of the bad, {missed_ratio:.2f} of the missed; {seconds:.0f} s",
            )
            if goal_options[0] == "--max-missed-rate":
                bad_ratios.append(max(score.bad, 1) / published.bad)
    yield Row("geometric mean: bad, at the published missed rate", f"{geometric_mean(bad_ratios):.2f}")


def tune_patterns(words, *options):
    """Run `tune` on `words` with `options`, and return the patterns and the duration in seconds."""
    with tempfile.TemporaryDirectory() as directory:
        source, output_path = write_list(Path(directory, "train.wlh"), words), Path(directory, "out.pat")
        seconds = run_hyphsite("tune", source, "-o", output_path, *options).seconds
        return output_path.read_text(encoding="utf-8").split(), seconds


def format_result(score, pattern_count, node_count):
    return (
        f"{score.bad:,} bad, {score.missed:,} missed, F(1/7) {score.f_score:.4f}, "
        f"{pattern_count:,} patterns, {node_count:,} trie nodes"
    )
