"""Building a lexicon from bare words and their frequencies, and recognising its English loanwords."""

from functools import cache
from importlib.util import find_spec

import numpy as np

from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array, to_byte_array
from patterns.engine.opinion.lexicon import Lexicon
from patterns.formats.bundled import load_bundled_file
from wordlists.core.text.spelling import escape_hyphens
from wordlists.core.text.strings import Strings

MAX_LEXICON_SIZE = 100_000
# Most languages borrow from this one, and keep its breaks.
LENDING_LANGUAGE = "en"
# Of a word's frequency there to its frequency here: for a loanword, and for an unadapted one.
MIN_LOAN_RATIO, MIN_UNADAPTED_RATIO = 0.3, 0.8
MAX_LOAN_SHARE = 0.4  # Of the tokens. With more, the text is in the lending language itself.
MIN_FREQUENT_WORD_COUNT = 500  # In a shorter list, a word's share of the tokens says too little.


def build_lexicon(keys: Strings, frequencies: Array) -> Lexicon:
    """Return the lexicon of up to MAX_LEXICON_SIZE of the lower-case `keys`, which may be repeated.

    It has those with the highest `frequencies`, in that order, and then an even sample of the others.
    """
    rows = np.flatnonzero(frequencies)
    rows = rows[np.argsort(-frequencies[rows], kind="stable")[:MAX_LEXICON_SIZE]]
    other_rows = np.flatnonzero(frequencies == 0)
    other_count = min(MAX_LEXICON_SIZE - len(rows), len(other_rows))
    rows = np.append(rows, other_rows[np.arange(other_count) * len(other_rows) // max(other_count, 1)])
    frequency_by_key: dict[str, int] = {}
    for key, frequency in zip(keys[rows].tolist(), frequencies[rows].tolist(), strict=True):
        if escape_hyphens(key) == key:  # It has no real hyphen.
            frequency_by_key.setdefault(key, frequency)
    ratio_by_loanword = _find_loanwords(frequency_by_key, int(frequencies.sum()))
    loanwords = "".join(f"{word}\n" for word in ratio_by_loanword)
    return Lexicon(
        to_byte_array("".join(f"{key}\n" for key in frequency_by_key).encode()),
        np.fromiter(frequency_by_key.values(), np.int64),
        to_byte_array((loanwords and _load_lending_hyphenator().hyphenate(loanwords)).encode()),
        np.fromiter(ratio_by_loanword.values(), float) > MIN_UNADAPTED_RATIO,
    )


def _find_loanwords(frequency_by_key: dict[str, int], token_count: int) -> dict[str, float]:
    """Return the loanwords among `frequency_by_key`, with their frequency ratios. This needs wordfreq."""
    if sum(map(bool, frequency_by_key.values())) < MIN_FREQUENT_WORD_COUNT or not find_spec("wordfreq"):
        return {}
    import wordfreq

    lending_shares = wordfreq.get_frequency_dict(LENDING_LANGUAGE, "small")
    ratio_by_loanword = {
        key: ratio
        for key, frequency in frequency_by_key.items()
        if frequency and (ratio := lending_shares.get(key, 0) * token_count / frequency) > MIN_LOAN_RATIO
    }
    loan_token_count = sum(frequency_by_key[key] for key in ratio_by_loanword)
    return ratio_by_loanword if loan_token_count < MAX_LOAN_SHARE * token_count else {}


@cache
def _load_lending_hyphenator() -> Hyphenator:
    return load_bundled_file(f"{LENDING_LANGUAGE}-US").contents.build_hyphenator((2, 2), LENDING_LANGUAGE)
