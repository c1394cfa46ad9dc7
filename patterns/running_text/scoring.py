"""The frequencies of a text's words, and the score of a hyphenator on that text."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from patterns.engine.hyphenator import Hyphenator
from patterns.patching.words import HyphenatedWords
from patterns.running_text.results import MAX_WRONG_WORD_COUNT, FrequentError, TextScore
from wordlists.core.blocks import Block
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.running_text import MIN_WORD_LENGTH
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Strings

Counts = NDArray[np.float64]  # The sum of a list's frequencies can overflow int64.


@dataclass(frozen=True)
class WordFrequencies:
    """The sorted, distinct `keys` of a text's words, and their `counts`, which are all positive."""

    keys: Strings
    counts: Counts

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block[Any]], combine: np.ufunc) -> "WordFrequencies":
        """Collect the field `frequency` of `blocks`, which cover ascending, disjoint ranges of keys.

        `combine` reduces the frequencies of the rows that have the same key.
        """
        key_parts, count_parts = [], [np.zeros(0)]
        for block in blocks:
            words = block.select_fields("frequency")[block.has_value("frequency")].sort_by_key()
            is_first = words.key.is_run_start()
            key_parts.append(words.key[is_first])
            frequencies = words.get_numbers("frequency").astype(np.float64)
            count_parts.append(combine.reduceat(frequencies, np.flatnonzero(is_first)))
        return cls(Strings.concat(key_parts), np.concatenate(count_parts))

    @cached_property
    def scored_counts(self) -> Counts:
        """`counts`, with 0 for each word of fewer than MIN_WORD_LENGTH letters."""
        return self.counts * self.keys.matches_regex(f"^(?:-*[^-\n]){{{MIN_WORD_LENGTH}}}")

    @cached_property
    def token_count(self) -> int:
        """The number of tokens that are long enough to be scored."""
        return int(self.scored_counts.sum())

    def count_tokens(self, texts: Strings) -> Counts:
        """Return the number of tokens to score for each of the hyphenated, lower-case `texts`.

        If several have the same spelling, the first gets all its tokens.
        """
        rows = self.keys.find_rows(extract_spellings(texts))
        lines = np.flatnonzero(rows >= 0)
        distinct_rows, first_indices = np.unique(rows[lines], return_index=True)
        counts = np.zeros(len(texts))
        counts[lines[first_indices]] = self.scored_counts[distinct_rows]
        return counts


def score_text(
    hyphenator: Hyphenator, words: HyphenatedWords, counts: Counts, text_token_count: int
) -> TextScore:
    """Return the score of `hyphenator` on a text of `text_token_count` tokens.

    `counts` has the number of tokens for each of `words`, as from `WordFrequencies.count_tokens`.
    """
    errors = hyphenator.disagreements(words.corpus)
    has_bad, has_missed = np.zeros((2, len(counts)), bool)
    has_bad[errors.lines[errors.bad]] = has_missed[errors.lines[~errors.bad]] = True
    wrong_lines = []
    for mask in has_bad, has_missed & ~has_bad:
        lines = np.flatnonzero(mask & (counts > 0))
        wrong_lines += lines[np.argsort(-counts[lines], kind="stable")[:MAX_WRONG_WORD_COUNT]].tolist()
    wrong_lines.sort(key=lambda line: -counts[line])
    gaps_by_line = {line: set(errors.offsets[errors.lines == line].tolist()) for line in wrong_lines}
    wrong_words = [
        FrequentError(text, hyphenator.hyphenate(strip_breaks(text)), int(counts[line]), bool(has_bad[line]))
        for line, text in zip(wrong_lines, words.correct_output(hyphenator, gaps_by_line), strict=True)
    ]
    return TextScore(
        text_tokens=text_token_count,
        words=int(np.count_nonzero(counts)),
        tokens=int(counts.sum()),
        bad_tokens=int(counts[has_bad].sum()),
        missed_tokens=int(counts[has_missed].sum()),
        wrong_words=wrong_words,
    )
