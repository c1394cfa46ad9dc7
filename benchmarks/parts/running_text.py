"""Errors in running text after 300 and 1,000 decisions, against upstream's patterns."""

import re
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.corrections import get_upstream_path
from benchmarks.inputs import write_list
from benchmarks.measurement import Row
from benchmarks.running_text import load_gold_counts
from benchmarks.simulated_linguist import start_server
from patterns.engine.hyphenator import Hyphenator
from patterns.formats.reader import read_patterns
from patterns.notebook import train
from tests.external_resources import import_reference_tool, require_shared_file
from wordlists.core.text.spelling import parse_breaks, strip_breaks

UPSTREAM_NAMES = {"de": "de-1996", "en": "en-us", "is": "is", "it": "it", "nl": "nl"}
DECISION_COUNTS = {"patching": (300, 1000), "from nothing": (1000,)}
CZECH_VOWELS = "aáeéěiíoóuúůyý"
UNBROKEN_SYLLABLES = re.compile(f".[{CZECH_VOWELS}][^{CZECH_VOWELS}-][{CZECH_VOWELS}]")


def iter_rows():
    with start_server() as create_project, tempfile.TemporaryDirectory() as directory:
        for mode, decision_counts in DECISION_COUNTS.items():
            ratios = {count: [] for count in decision_counts}
            for language in UPSTREAM_NAMES:
                yield from iter_language_rows(create_project, Path(directory), mode, language, ratios)
            for count, pairs in ratios.items():
                means = (
                    geometric_mean(max(ratio, 0.01) for ratio in column)
                    for column in zip(*pairs, strict=True)
                )
                yield Row(f"{mode}, {count:,} decisions, against upstream", "{:.2f}, {:.2f}".format(*means))
        yield measure_czech_endings(create_project)


def iter_language_rows(create_project, directory, mode, language, ratios):
    """Yield the rows of one project, and append its ratios to `ratios`, which is keyed by decision count."""
    counts, upstream_path = load_gold_counts(language), get_upstream_path(UPSTREAM_NAMES[language])
    text_by_key = {strip_breaks(text): text for text in counts}
    lines = (f"{strip_breaks(text)}\t{count}" for text, count in counts.items())
    linguist = create_project(
        f"{mode[0]}-{language}",
        write_list(directory / "counts.txt", lines),
        pattern_path=upstream_path if mode == "patching" else None,
    )
    upstream_errors, cards = score_file(upstream_path.read_text(), counts), []
    if mode == "patching":
        linguist.retrain()
    for decision_count, pairs in ratios.items():
        cards += linguist.review_words(text_by_key, decision_count - len(cards))
        errors = score_file(linguist.retrain("tex"), counts)
        pairs.append([new / old for new, old in zip(errors, upstream_errors, strict=True)])
        yield Row(
            f"{mode}, {language}, {decision_count:,} decisions",
            "{}, {}; upstream {}, {}".format(*errors, *upstream_errors),
        )
    if mode == "patching":
        yield compare_proposals(language, cards, text_by_key)


def compare_proposals(language, cards, text_by_key):
    """Count the bad breaks in the proposals of `cards`, and in the hyphenations that they replace."""
    listed_count, proposed_count = (
        sum(len({*parse_breaks(card[field])} - {*parse_breaks(text_by_key[card["word"]])}) for card in cards)
        for field in ("text", "proposal")
    )
    return Row(
        f"patching, {language}: bad breaks on the cards",
        f"{proposed_count} proposed, {listed_count} replaced",
    )


def build_hyphenator(tex):
    return read_patterns(tex.encode(), "patterns.tex").build_hyphenator((2, 2))


def score_file(tex, counts):
    """Return the tokens of `counts` with a bad break and with a missed one, per 10,000, under `tex`."""
    texts = build_hyphenator(tex).hyphenate(strip_breaks("\n".join(counts))).split()
    return import_reference_tool("score_running_text").score_tokens(texts, counts)


def measure_czech_endings(create_project):
    """Compare the default round on a dictionary and a corpus with correctopt, in unbroken syllables."""
    list_path, corpus_path = map(require_shared_file, ("data/cs-ujc.wlh", "data/cs-opensubtitles-50k.txt"))
    counts = {
        word: int(count)
        for word, count in map(str.split, corpus_path.read_text().splitlines())
        if word.isalpha()
    }

    def count_unbroken_tokens(hyphenator):
        texts = hyphenator.hyphenate("\n".join(counts)).split()
        token_count = sum(counts[strip_breaks(text)] for text in texts if UNBROKEN_SYLLABLES.search(text))
        return 1e4 * token_count / sum(counts.values())

    own_count = count_unbroken_tokens(
        build_hyphenator(create_project("cs", list_path, corpus_path).retrain("tex"))
    )
    reference_count = count_unbroken_tokens(Hyphenator(train(list_path, "correctopt").patterns))
    measured = (
        f"{own_count:.1f} per 10,000, correctopt {reference_count:.1f}: {own_count / reference_count:.2f}"
    )
    return Row("Czech tokens with an unbroken vowel, consonant and vowel", measured)
