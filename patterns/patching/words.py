"""Hyphenated words, and the errors that a hyphenator makes in them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.patch_result import WrongWord
from wordlists.core.text.spelling import insert_breaks, strip_breaks
from wordlists.core.text.strings import Strings

BreaksBySpelling = dict[str, tuple[int, ...]]


class HyphenatedWords(NamedTuple):
    """Hyphenated words in lower case, and their corpus, which determines the gaps that are scored."""

    texts: Sequence[str] | Strings
    corpus: Corpus
    loanword_lines: Sequence[int] = ()

    @property
    def native_corpus(self) -> Corpus:
        """The corpus with weight 0 for the loanwords, which must not affect other words."""
        return self.corpus.weighted(~np.isin(np.arange(len(self.texts)), self.loanword_lines))

    @classmethod
    def from_texts(cls, texts: Sequence[str]) -> "HyphenatedWords":
        """Encode `texts` with the default weights and margins."""
        return cls(texts, encode("\n".join([*texts, ""])))

    def find_errors(self, hyphenator: Hyphenator) -> dict[int, set[int]]:
        """Return the gaps that `hyphenator` gets wrong, by ascending index of the wrong lines."""
        errors, gaps_by_line = hyphenator.disagreements(self.corpus), dict[int, set[int]]()
        for line, gap in zip(errors.lines.tolist(), errors.offsets.tolist(), strict=True):
            gaps_by_line.setdefault(line, set()).add(gap)
        return gaps_by_line

    def find_regressions(self, old_hyphenator: Hyphenator, new_hyphenator: Hyphenator) -> dict[int, set[int]]:
        """Return the gaps that only `new_hyphenator` gets wrong, in the form of `find_errors`."""
        old_errors = self.find_errors(old_hyphenator)
        return {
            line: new_gaps
            for line, gaps in self.find_errors(new_hyphenator).items()
            if (new_gaps := gaps - old_errors.get(line, set()))
        }

    def correct_output(self, hyphenator: Hyphenator, errors: dict[int, set[int]]) -> list[str]:
        """Return the output of `hyphenator` for each line in `errors`, with the gaps in `errors` inverted."""
        spellings = (strip_breaks(self.texts[line]) for line in errors)
        return [
            insert_breaks(spelling, set(hyphenator.breaks(spelling)) ^ gaps)
            for spelling, gaps in zip(spellings, errors.values(), strict=True)
        ]

    def compare_output(self, hyphenator: Hyphenator, lines: Iterable[int]) -> list[WrongWord]:
        """Return the listed text of each of `lines`, paired with the output of `hyphenator`."""
        expected_texts = [self.texts[line] for line in lines]
        if not expected_texts:
            return []
        actual_texts = hyphenator.hyphenate(strip_breaks("\n".join(expected_texts))).split("\n")
        return [WrongWord(*pair) for pair in zip(expected_texts, actual_texts, strict=True)]


def compute_breaks(hyphenator: Hyphenator, spellings: Sequence[str]) -> BreaksBySpelling:
    """Return the plain breaks that `hyphenator` gives each of `spellings`."""
    hyphenations = hyphenator.readings(spellings)
    return {spelling: breaks for spelling, (breaks, _changes) in zip(spellings, hyphenations, strict=True)}
