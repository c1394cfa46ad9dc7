"""How well `check_document` ranks the bad breaks of an English book, and how long it takes.

The book is the Jargon File, from Debian's jargon-text, or else the file that HYPHSITE_BENCH_BOOK names. A
random half of en-moby is trusted, and the other half judges the result.
"""

import os
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

from benchmarks.inputs import write_list
from benchmarks.measurement import REPEAT_COUNT, Row, report_time_ratio, run_hyphsite
from patterns import notebook
from patterns.documents.checking import count_units
from tests.external_resources import require_shared_file
from wordlists.core.text.spelling import compute_key, parse_breaks
from wordlists.formats.documents.reading import read_prose
from wordlists.formats.documents.words import count_words, iter_words

BOOK_PATH = Path(os.environ.get("HYPHSITE_BENCH_BOOK", "/usr/share/doc/jargon-text/jargon.txt.gz"))
SEED = 1  # The check was developed on another.


def iter_rows():
    if not BOOK_PATH.exists():
        pytest.skip("needs Debian's jargon-text")
    patterns_path = require_shared_file("data/hyph-utf8/hyph-en-us.tex")
    paragraphs = read_prose(BOOK_PATH.read_bytes(), BOOK_PATH.name, "en")
    tokens = [word for paragraph in paragraphs for _start, word in iter_words(paragraph)]
    hyphenator = notebook.load(patterns_path)
    keys = [unit.lower() for unit in count_units(count_words(paragraphs), hyphenator)]
    trusted_texts, breaks_by_key = split_reference_list()
    bad_counts = {
        key: len(set(hyphenator.breaks(key)) - breaks_by_key[key]) for key in keys if key in breaks_by_key
    }
    yield Row(
        "the book",
        f"{len(tokens):,} words, {len(keys):,} distinct; {len(bad_counts):,} judged, "
        f"with {sum(bad_counts.values())} bad breaks",
    )
    with tempfile.TemporaryDirectory() as directory:
        words_path = write_list(Path(directory, "words.wls"), tokens)
        reference = run_hyphsite("hyphenate", patterns_path, words_path, repeats=REPEAT_COUNT)
        against = "--against", write_list(Path(directory, "trusted.wlh"), trusted_texts)
        for title, options in ("half of en-moby trusted", against), ("no trusted list", ()):
            result = run_hyphsite("check_document", patterns_path, BOOK_PATH, *options, repeats=REPEAT_COUNT)
            yield from iter_recall_rows(title, result.output, bad_counts, len(keys))
            yield report_time_ratio(f"{title}: time", result.seconds, reference.seconds, "hyphenate")


def split_reference_list():
    """Return the lines of a random half of en-moby's spellings, and the allowed breaks of each other one."""
    texts_by_key = defaultdict(list)
    for text in require_shared_file("data/en-moby.wlh").read_text(encoding="utf-8").split():
        texts_by_key[compute_key(text)].append(text)
    trusted_keys = set(random.Random(SEED).sample(sorted(texts_by_key), len(texts_by_key) // 2))
    return [text for key in sorted(trusted_keys) for text in texts_by_key[key]], {
        key: {gap for text in texts for gap in parse_breaks(text)}
        for key, texts in texts_by_key.items()
        if key not in trusted_keys
    }


def iter_recall_rows(title, output, bad_counts, key_count):
    """Yield the shares of `bad_counts` in prefixes of `output`, for a book of `key_count` distinct words."""
    keys = [compute_key(line.partition("\t")[0]) for line in output.splitlines()]
    for description, row_count in (
        ("a tenth of the book's distinct words", key_count // 10),
        ("a tenth of the output", len(keys) // 10),
        ("the whole output", len(keys)),
    ):
        share = sum(bad_counts.get(key, 0) for key in keys[:row_count]) / sum(bad_counts.values())
        yield Row(f"{title}: bad breaks in {description}", f"{share:.0%} in {row_count:,} lines")
