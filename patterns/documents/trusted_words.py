"""What trusted words say about the words of a document: directly, and as training data."""

from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import PADDING, Corpus, concatenate_ranges, encode
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array
from patterns.engine.opinion.words import UNKNOWN, WordArrays, WordIndex, deduplicate_words

MAX_PREFIX_LENGTH = 12
MISMATCH_PENALTY = 0.5  # for each letter after the shared prefix, in which each letter scores 1


class TrustedWords(NamedTuple):
    """Hyphenated words in lower case. Each mask has one item for each line of `corpus`."""

    corpus: Corpus
    baseline_mask: Array  # the lines from which the model learns the language
    decision_mask: Array  # the lines from which it learns which errors people correct

    @classmethod
    def from_text(cls, text: str) -> "TrustedWords":
        """Return the lines of `text`, none of which is a decision."""
        corpus = encode(text)
        return cls(corpus, np.ones(corpus.line_count, bool), np.zeros(corpus.line_count, bool))

    @property
    def decisions(self) -> Corpus:
        return _select_lines(self.corpus, np.flatnonzero(self.decision_mask))

    def select_related_words(self, document: Corpus, max_count: int) -> Corpus:
        """Return the `max_count` lines of `baseline_mask` that begin most like a line of `document`."""
        scores = np.zeros(self.corpus.line_count)
        hashes, document_hashes = (
            np.zeros(corpus.line_count, np.uint64) for corpus in (self.corpus, document)
        )
        lengths = np.diff(self.corpus.line_starts)
        for offset in range(MAX_PREFIX_LENGTH):
            hashes, document_hashes = (
                _extend_hashes(hashes, self.corpus, offset),
                _extend_hashes(document_hashes, document, offset),
            )
            known_hashes = np.sort(document_hashes)
            is_shared = known_hashes.take(known_hashes.searchsorted(hashes), mode="clip") == hashes
            scores += np.where(is_shared, 1, -MISMATCH_PENALTY) * (offset < lengths)
        lines = np.flatnonzero(self.baseline_mask)
        return _select_lines(
            self.corpus, np.sort(lines[np.argsort(-scores[lines], kind="stable")[:max_count]])
        )


def _extend_hashes(hashes: Array, corpus: Corpus, offset: int) -> Array:
    """Return the `hashes` of the prefixes of the lines of `corpus`, extended by the letter at `offset`."""
    positions = np.minimum(corpus.line_starts[:-1] + offset, corpus.line_starts[1:] - 1)
    return np.asarray(hashes * np.uint64(1_000_003) + corpus.alphabet[corpus.letters[positions]])


def _select_lines(corpus: Corpus, lines: Array) -> Corpus:
    """Return the corpus of the `lines` of `corpus`, with their weights and margins."""
    positions, offsets = concatenate_ranges(corpus.line_starts[lines], corpus.line_starts[lines + 1], 0)
    letters, marks = corpus.letters[positions[:-1]], corpus.marks[positions[:-1]]
    word_starts = np.append(0, np.flatnonzero(letters == EDGE) + 1)
    weights, left_margins, right_margins = (
        values[lines] if len(values) else values
        for values in (corpus.weights, corpus.left_margins, corpus.right_margins)
    )
    return Corpus(
        corpus.alphabet,
        np.pad(letters, PADDING),
        np.pad(marks, PADDING),
        (word_starts + PADDING).astype(np.int32),
        word_starts.searchsorted(offsets).astype(np.int32),
        weights,
        left_margins,
        right_margins,
    )


def look_up_labels(words: WordArrays, trusted_words: WordArrays) -> Array:
    """Return the label that `trusted_words` give each position of `words`; UNKNOWN where they disagree."""
    matches = trusted_words.select_words(WordIndex(words).find_words(trusted_words)[0])
    matches = deduplicate_words(matches, matches.word_count)[0]
    positions, trusted_positions = WordIndex(matches).match_positions(words)
    labels = np.full_like(words.labels, UNKNOWN)
    labels[positions] = matches.labels[trusted_positions]
    return labels
