"""Scoring the hyphenated words that another program has written, in place of patterns."""

import re
from functools import cached_property

import numpy as np

from hyphsite.errors import InputError
from patterns.engine.corpus import LISTED, Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.spelling import (
    HYPHEN,
    insert_breaks,
    is_inner_gap,
    parse_breaks,
    restore_hyphens,
    strip_breaks,
)
from wordlists.core.text.strings import Rows, Strings


def extract_texts(training_text: str) -> Strings:
    """Return the lines of `training_text`, which is in patgen's notation, without their weights."""
    return Strings.from_lines(re.sub("[0-9]", "", training_text))


class RecordedHyphenator(Hyphenator):
    """Replays the hyphenated `output` for the `listed` texts. It can only score the corpus of `listed`.

    Words are matched by spelling. A listed word that `output` lacks is wrong at every gap, so that omitting a
    word never improves a score. Raises InputError if no word matches.

    unmatched_words: the spellings of `listed` that `output` lacks
    unlisted_words: the spellings of `output` that `listed` lacks
    conflicting_words: the spellings with several hyphenations in `output`, of which the first is used
    """

    def __init__(self, listed: Strings, output: Strings, left: int, right: int) -> None:
        super().__init__((), (), left, right)
        self._spellings, output_spellings = extract_spellings(listed), extract_spellings(output)
        self.unmatched_words = self.unlisted_words = self.conflicting_words = Strings.make_blank(0)
        if len(listed) == len(output) and not self._spellings.differs(output_spellings).any():
            self._texts = output  # line by line, so a homograph can have a hyphenation on each
            return
        output = _restore_real_hyphens(output, self._spellings)
        output_spellings = extract_spellings(output)
        rows = _find_first_rows(output_spellings, self._spellings)
        if (unmatched_mask := rows < 0).all():
            raise InputError("it has none of the listed words")
        worst_texts = Strings.from_items(map(_invert_breaks, listed[unmatched_mask]))
        self._texts = output[np.maximum(rows, 0)].replace_rows(unmatched_mask, worst_texts)
        self.unmatched_words = self._spellings[unmatched_mask]
        is_listed = output_spellings.is_in(self._spellings)
        is_conflicting = output.differs(output[_find_first_rows(output_spellings, output_spellings)])
        self.unlisted_words = output_spellings[~is_listed].deduplicate()
        self.conflicting_words = output_spellings[is_listed & is_conflicting].deduplicate()

    def hyphenate(self, text: str, *, changes: bool = False) -> str:
        """Return the recorded hyphenation of `text`, which is the spelling of one listed word."""
        return self._texts[int(self._spellings.is_in(Strings.from_items([text])).argmax())]

    @cached_property
    def _broken(self) -> Array:
        return np.asarray(encode(self._texts.data).marks & LISTED != 0, np.uint8)

    def _find_corpus_breaks(self, corpus: Corpus) -> Array:
        return self._broken


def _find_first_rows(column: Strings, values: Strings) -> Rows:
    """Return the first row of `column` that equals each of `values`, or -1."""
    order = column.argsort()
    first_rows = order[column[order].is_run_start()]
    return np.append(first_rows, -1)[column[first_rows].find_rows(values)]


def _restore_real_hyphens(output: Strings, spellings: Strings) -> Strings:
    """Return `output` with the real hyphens of `spellings`, which other programs write like breaks."""
    spelling_by_letters = {word.replace(HYPHEN, ""): word for word in spellings[spellings.contains(HYPHEN)]}
    letters = extract_spellings(output)
    mask = letters.is_in(Strings.from_items(spelling_by_letters)) & ~letters.is_in(spellings)
    texts = (restore_hyphens(text, spelling_by_letters[strip_breaks(text)]) for text in output[mask])
    return output.replace_rows(mask, Strings.from_items(texts))


def _invert_breaks(text: str) -> str:
    """Return `text` with a break at exactly those gaps at which it has none."""
    spelling = strip_breaks(text)
    gaps = {gap for gap in range(len(spelling)) if is_inner_gap(spelling, gap)}
    return insert_breaks(spelling, gaps.difference(parse_breaks(text)))
