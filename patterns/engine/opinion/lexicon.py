"""The *lexicon*: the words of a language as its texts have them, without breaks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patterns.engine.corpus import encode
from patterns.engine.kernels import Array
from patterns.engine.opinion.joints import build_joint_tables
from patterns.engine.opinion.language import JointTables
from patterns.engine.opinion.words import BREAK, LOAN_HINT, WordArrays, WordIndex, build_word_arrays


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Words with their frequencies. The texts are UTF-8 lines as uint8 arrays, without real hyphens."""

    spellings: Array
    frequencies: Array  # For each line of `spellings`; 0 if unknown.
    loanwords: Array  # Hyphenated as in the language that they come from.
    is_unadapted: Array  # For each loanword, whether it is about as frequent in that language.

    @cached_property
    def words(self) -> WordArrays:
        return build_word_arrays(encode(self.spellings.tobytes()), 2, 2).clear_labels()

    @cached_property
    def joint_tables(self) -> JointTables:
        return build_joint_tables(self.words)

    @cached_property
    def _word_index(self) -> WordIndex:
        return WordIndex(self.words)

    @cached_property
    def _loanword_index(self) -> WordIndex:
        words = build_word_arrays(encode(self.loanwords.tobytes()), 1, 1)
        levels = np.append(np.repeat(self.is_unadapted, np.diff(words.starts)), np.False_)
        hints = np.zeros_like(words.hints)
        hints[words.starts[0] :][: len(levels)] = LOAN_HINT + 2 * levels
        return WordIndex(words._replace(hints=hints + (words.labels == BREAK)))

    def get_frequencies(self, words: WordArrays) -> Array:
        """Return the frequency of each of `words`, which is 0 if the lexicon lacks it."""
        frequencies = np.zeros(words.word_count)
        word_indices, lines = self._word_index.find_words(words)
        frequencies[word_indices] = self.frequencies[lines]
        return frequencies

    def add_loan_hints(self, words: WordArrays) -> WordArrays:
        """Return `words`, in which the hints of the loanwords are the breaks of their own language."""
        if not len(self.loanwords):
            return words
        positions, source_positions = self._loanword_index.match_positions(words)
        hints = words.hints.copy()
        hints[positions] = self._loanword_index.words.hints[source_positions]
        return words._replace(hints=hints)
