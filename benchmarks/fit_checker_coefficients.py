"""Fit PRIOR_COEFFICIENTS of the pattern checker: `python -m benchmarks.fit_checker_coefficients`.

Each pair of a pattern file and a list gets a regression, and the result is their mean. The benchmark of
running text uses none of these pairs.
"""

import numpy as np

from benchmarks.corrections import get_upstream_path
from benchmarks.fit_context_weights import fit_weights
from benchmarks.running_text import build_counts
from patterns.engine.corpus import encode
from patterns.engine.opinion.baseline import BaselineModel
from patterns.engine.opinion.model import Priors
from patterns.engine.opinion.pattern_checker import PRIOR_COEFFICIENTS, PatternChecker, encode_output
from patterns.engine.opinion.words import BREAK, build_word_arrays
from patterns.generating.lexicon import build_lexicon
from patterns.notebook import load
from tests.patterns.engine.word_lists import join_lines
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Strings

SOURCES = (  # a pattern file, a list, and its language
    ("cs", "cs-ujc.wlh", "cs"),
    ("de-1901", "benchmark/de-wortliste.wlh.gz", "de"),
    ("en-gb", "en-moby.wlh", "en"),
    ("ru", "benchmark/ru-wiktionary.wlh.gz", "ru"),
    ("sk", "cs-ujc.wlh", "cs"),
    ("tr", "benchmark/tr-wiktionary.wlh.gz", "tr"),
)
PRIOR_PRECISION = 1.0  # Keeps the coefficient of a sign that never occurs at 0.
VERIFIED_WORD_INTERVAL = 2  # In the second fit, every other word is verified.


def fit_coefficients(hyphenator, counts, verified_texts):
    """Return an array like PRIOR_COEFFICIENTS, for the errors of `hyphenator` in the words of `counts`."""
    lexicon = build_lexicon(Strings.from_items(map(strip_breaks, counts)), np.array(list(counts.values())))
    patterns, verified = (
        BaselineModel.fit(corpus, Priors(lexicon=lexicon), (2, 2))
        for corpus in (encode_output(hyphenator, lexicon.words), encode(join_lines(verified_texts)))
    )
    described = PatternChecker(hyphenator, patterns, verified).describe_words(patterns.listed.words)
    labels = build_word_arrays(encode(join_lines(counts)), 2, 2).labels[described.positions]
    rows = np.column_stack([described.signs.T, described.breaks != (labels == BREAK)])
    return np.column_stack(
        [fit_weights(rows[described.breaks == is_break], PRIOR_PRECISION) for is_break in (False, True)]
    )


def main():
    results = []
    for name, list_name, language in SOURCES:
        hyphenator, counts = load(get_upstream_path(name), 2, 2), build_counts(list_name, language)
        coefficients = fit_coefficients(hyphenator, counts, [])
        row = list(PRIOR_COEFFICIENTS).index("verified words agree")
        coefficients[row] = fit_coefficients(hyphenator, counts, list(counts)[::VERIFIED_WORD_INTERVAL])[row]
        results.append(coefficients)
    means = np.sum(results, 0) / np.count_nonzero(results, 0)  # over the pairs in which the sign occurs
    for name, pair in zip(PRIOR_COEFFICIENTS, means.round(1).tolist(), strict=True):
        print(f'    "{name}": {tuple(pair)},')


if __name__ == "__main__":
    main()
