"""Hyphenated words with their frequencies in running text."""

import gzip
from collections import defaultdict

import wordfreq

from tests.external_resources import require_shared_file
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks

FREQUENT_WORD_COUNT, FREQUENCY_SCALE = 50_000, 10**9


def load_gold_counts(language):
    """Return the count of each hyphenated word in the gold file of `language`, frequent words first."""
    lines = require_shared_file(f"data/running-text/{language}.tsv").read_text().splitlines()
    return {text: int(count) for text, count in map(str.split, lines)}


def build_counts(list_name, language):
    """Like `load_gold_counts`, for wordfreq's frequent words that have one hyphenation in a shared list."""
    data = require_shared_file(f"data/{list_name}").read_bytes()
    texts_by_key = defaultdict(set)
    for text in (gzip.decompress(data) if list_name.endswith(".gz") else data).decode().lower().split():
        if (key := strip_breaks(text)).isalpha():
            inner_breaks = [gap for gap in parse_breaks(text) if 2 <= gap <= len(key) - 2]
            texts_by_key[key].add(insert_breaks(key, inner_breaks))
    frequencies = wordfreq.get_frequency_dict(language)
    return {
        min(texts_by_key[key]): round(frequencies[key] * FREQUENCY_SCALE)
        for key in wordfreq.top_n_list(language, FREQUENT_WORD_COUNT)
        if len(texts_by_key[key]) == 1
    }
