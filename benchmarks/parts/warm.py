"""Training inside a warm process, from text to patterns: every real list with every profile."""

from statistics import median

from benchmarks.inputs import list_real_lists
from benchmarks.measurement import Row, report_identity, report_speedup, time_call
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES
from patterns.engine.score import Score
from patterns.engine.train import train
from tests.external_resources import require_patgen
from tests.patterns.engine.word_lists import join_lines, load_real_words


def iter_rows():
    for name in list_real_lists():
        words = load_real_words(name)
        text = join_lines(words)
        reference_results = {profile: run_patgen(words, profile) for profile in PROFILES}
        seconds, is_identical = {}, True
        for profile, reference_result in reference_results.items():
            if reference_result:
                seconds[profile], training = time_call(train_from_text, text, profile)
                is_identical &= list(training.patterns) == reference_result.patterns
                is_identical &= training.score == Score(
                    reference_result.good, reference_result.bad, reference_result.missed
                )
                is_identical &= Hyphenator(training.patterns).marked(encode(text)) == join_lines(
                    reference_result.marked
                )
        ratios = {profile: reference_results[profile].seconds / seconds[profile] for profile in seconds}
        worst = min(ratios, key=ratios.get)
        yield report_speedup(
            f"{name}, worst profile ({worst})", seconds[worst], reference_results[worst].seconds, "patgen"
        )
        median_ratio, best = median(ratios.values()), max(ratios.values())
        yield Row(
            f"{name}, {len(ratios)} profiles", f"median {median_ratio:.0f}, best {best:.0f} times as fast"
        )
        yield report_identity(f"{name}: patterns, counts, pattmp", is_identical)
        for profile in sorted(reference_results.keys() - seconds.keys()):
            engine_seconds, _ = time_call(train_from_text, text, profile)
            yield Row(f"{name}, {profile}", f"{engine_seconds:.3f} s; patgen exceeds its capacity")


def train_from_text(text, profile):
    return train(encode(text), PROFILES[profile])


def run_patgen(words, profile):
    try:
        return require_patgen().run(words, PROFILES[profile])
    except SystemExit as failure:
        if "capacity exceeded" not in str(failure):
            raise
        return None
