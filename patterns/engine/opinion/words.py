"""A corpus as the model reads it: code points, and a label for each gap.

Positions are those of the corpus, and the sides of a real hyphen are separate words.

    letters   . b a n a l . a b .       0 is the dot
    labels      ? ? 1 0 ?   ? ?         the gap before each letter
    starts    0           6     9       each word's leading dot, then the last dot
"""

from typing import NamedTuple

import numpy as np

from patterns.engine.automaton import Automaton
from patterns.engine.corpus import LISTED, WEIGHT_SHIFT, Corpus, concatenate_ranges
from patterns.engine.gaps import build_unbroken_gaps
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array, inline, kernel
from wordlists.core.text.characters import is_combining

# The labels. FORBIDDEN is before a combining mark, where no break is possible.
FORBIDDEN, UNKNOWN, NO_BREAK, BREAK = -2, -1, 0, 1
NO_HINT, PATTERNS_HINT, SOURCE_HINT, LOAN_HINT = 0, 2, 4, 8
MIN_UNBROKEN_GAP_COUNT = 1000  # With fewer, it may be a coincidence that none is near a word's end.


class WordArrays(NamedTuple):
    """Concatenated words with their labels.

    letters: uint32[positions], code points, with 0 for the dot between words
    labels: int8[positions], for the gap before each position: FORBIDDEN, UNKNOWN, NO_BREAK or BREAK
    starts: int64[words + 1], the position of each word's leading dot, then of the last dot
    hints: int8[positions], NO_HINT; or PATTERNS_HINT, SOURCE_HINT or LOAN_HINT, plus 1 if that hint is a
        break. An unadapted loanword has 2 more.
    """

    letters: Array
    labels: Array
    starts: Array
    max_length: int  # An upper bound on a word's length, including both dots.
    hints: Array

    @property
    def word_count(self) -> int:
        return len(self.starts) - 1

    def find_positions(self, word_indices: Array) -> tuple[Array, Array]:
        """Return the positions of the words at `word_indices` and of a final dot, and each word's offset."""
        return concatenate_ranges(self.starts[word_indices], self.starts[word_indices + 1], self.starts[-1])

    def select_words(self, word_indices: Array) -> "WordArrays":
        """Return a copy that has only the words at `word_indices`, in that order."""
        positions, starts = self.find_positions(word_indices)
        return WordArrays(
            self.letters[positions], self.labels[positions], starts, self.max_length, self.hints[positions]
        )

    def sample_words(self, max_count: int) -> "WordArrays":
        """Return at most `max_count` words, at evenly spaced indices."""
        return (
            self
            if self.word_count <= max_count
            else self.select_words(np.arange(max_count) * self.word_count // max_count)
        )

    def exclude_words(self, excluded: "WordArrays") -> "WordArrays":
        """Return each spelling that is not in `excluded` once, sorted by hash."""
        digests, first_indices = np.unique(hash_words(self), return_index=True)
        return self.select_words(first_indices[~np.isin(digests, hash_words(excluded))])

    def clear_labels(self) -> "WordArrays":
        """Return the same words with every BREAK and NO_BREAK label replaced by UNKNOWN."""
        return self._replace(labels=np.minimum(self.labels, UNKNOWN))

    def any_per_word(self, mask: Array) -> Array:
        """Return for each word whether `mask` is true at any of its positions."""
        return np.logical_or.reduceat(mask, self.starts)[:-1]

    def sum_per_word(self, values: Array) -> Array:
        """Return for each word the sum of `values` over its positions."""
        return np.add.reduceat(values[: self.starts[-1] + 1], self.starts)[:-1]


class WordIndex:
    """Finds spellings among `words`, by their hashes."""

    def __init__(self, words: WordArrays) -> None:
        self.words = words
        self._digests, self._first_indices = np.unique(hash_words(words), return_index=True)

    def find_words(self, other: WordArrays) -> tuple[Array, Array]:
        """Return the indices of the words of `other` that `words` has too, and their indices in `words`."""
        digests = hash_words(other)
        ranks = self._digests.searchsorted(digests)
        indices = np.flatnonzero(ranks < len(self._digests))
        indices = indices[self._digests[ranks[indices]] == digests[indices]]
        return indices, self._first_indices[ranks[indices]]

    def match_positions(self, other: WordArrays) -> tuple[Array, Array]:
        """Like `find_words`, but return all the positions of those words."""
        other_indices, own_indices = self.find_words(other)
        return other.find_positions(other_indices)[0][:-1], self.words.find_positions(own_indices)[0][:-1]


def concatenate_words(first: WordArrays, second: WordArrays) -> WordArrays:
    """Return the words of `first` followed by those of `second`."""
    first_copy, second_copy = (words.select_words(np.arange(words.word_count)) for words in (first, second))
    columns = (
        (first_copy.letters, second_copy.letters),
        (first_copy.labels, second_copy.labels),
        (first_copy.hints, second_copy.hints),
    )
    letters, labels, hints = (np.append(head[:-1], tail) for head, tail in columns)
    starts = np.append(first_copy.starts[:-1], first_copy.starts[-1] + second_copy.starts)
    return WordArrays(letters, labels, starts, max(first_copy.max_length, second_copy.max_length), hints)


def build_word_arrays(corpus: Corpus, left: int, right: int, related: Automaton | None = None) -> WordArrays:
    """Convert `corpus`, with the minimums `left` and `right`, and with the breaks of `related` as hints.

    A gap is labelled if its weight is not 0. The size of the weight is ignored: each word is one example.
    """
    states = build_unbroken_gaps(corpus, left, right).states
    label_by_state = np.where(np.arange(256) >> WEIGHT_SHIFT, np.arange(256) & LISTED > 0, UNKNOWN).astype(
        np.int8
    )
    alphabet = corpus.alphabet.copy()
    alphabet[EDGE] = 0
    starts = corpus.word_starts.astype(np.int64) - 1
    letters, labels = alphabet.take(corpus.letters), label_by_state.take(states)
    if combining_codes := [code for code in alphabet if is_combining(chr(code))]:
        labels[np.isin(letters, combining_codes)] = FORBIDDEN
    hints = (
        PATTERNS_HINT + related.find_corpus_breaks(corpus).astype(np.int8)
        if related
        else np.zeros_like(labels)
    )
    return WordArrays(letters, labels, starts, int(np.diff(starts).max(initial=1)) + 1, hints)


def deduplicate_words(words: WordArrays, max_count: int) -> tuple[WordArrays, Array]:
    """Return one word for each spelling that has a labelled gap, sorted by hash, and those hashes.

    A gap on which two hyphenations differ is UNKNOWN. Of more than `max_count` spellings, those with the
    lowest hashes are kept.
    """
    digests = hash_words(words)
    labelled_indices = np.flatnonzero(words.any_per_word(words.labels > UNKNOWN))
    labelled_indices = labelled_indices[digests[labelled_indices].argsort(kind="stable")]
    is_first = np.ones(len(labelled_indices), bool)
    is_first[1:] = np.diff(digests[labelled_indices]) != 0
    group = is_first.cumsum() - 1
    is_kept = group < max_count
    labelled_indices, is_first, group = labelled_indices[is_kept], is_first[is_kept], group[is_kept]
    merged = words.select_words(labelled_indices[is_first])
    duplicates = words.select_words(labelled_indices[~is_first])
    positions, _ = merged.find_positions(group[~is_first])
    is_broken, is_unbroken = merged.labels == BREAK, merged.labels == NO_BREAK
    is_broken[positions[duplicates.labels == BREAK]] = True
    is_unbroken[positions[duplicates.labels == NO_BREAK]] = True
    is_labelled = is_broken | is_unbroken
    merged.labels[is_labelled] = np.where(is_broken & is_unbroken, UNKNOWN, is_broken)[is_labelled]
    return merged, digests[labelled_indices[is_first]]


def infer_margins(words: WordArrays, left: int, right: int) -> tuple[int, int]:
    """Return the minimums `left` and `right`, widened to the outermost NO_BREAK labels of `words`.

    Outside a source's margins only breaks are labelled, so a model would learn that every gap there is a
    break. With under MIN_UNBROKEN_GAP_COUNT such labels, the minimums are returned unchanged.
    """
    unbroken_gaps = np.flatnonzero(words.labels == NO_BREAK)
    if len(unbroken_gaps) < MIN_UNBROKEN_GAP_COUNT:
        return left, right
    word_indices = np.searchsorted(words.starts, unbroken_gaps) - 1
    left_margin = int((unbroken_gaps - words.starts[word_indices]).min()) - 1
    right_margin = int((words.starts[word_indices + 1] - unbroken_gaps).min())
    return left_margin, right_margin


@inline
def update_hash(digest: np.uint64, letter: int) -> np.uint64:
    """Return the 64-bit hash `digest` extended by `letter`."""
    digest = (digest + np.uint64(letter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return digest ^ (digest >> np.uint64(29))


@kernel
def hash_words(words: WordArrays) -> Array:
    """Return uint64[words]: a hash of each spelling in `words`, which is the same in every corpus."""
    digests = np.zeros(len(words.starts) - 1, np.uint64)
    for word in range(len(digests)):
        digest = np.uint64(0)
        for position in range(words.starts[word], words.starts[word + 1] + 1):
            digest = update_hash(digest, words.letters[position])
        digests[word] = digest
    return digests
