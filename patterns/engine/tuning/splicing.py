"""Synthetic words, made by copying the start of one word and continuing in another at a shared n-gram.

sta-ni-ce + lo-do-ni-ta, joined at `ni`, give stanita
"""

import numpy as np

from patterns.engine.corpus import DOT, PADDING, Corpus
from patterns.engine.index import EDGE, find_gram
from patterns.engine.kernels import Array, kernel

JUMP_PROBABILITY = 0.6  # After each letter.
OVERLAP_LENGTHS = np.array([1, 2, 2, 3, 3, 4])  # One is drawn for each jump.
MAX_WORD_LENGTH = 60


def build_bare_corpus(codes: Array) -> Corpus:
    """Return a corpus with no known gaps, from `codes`: the code points of zero-terminated words."""
    is_used = np.bincount(codes, minlength=1) > 0
    is_used[0] = True
    letters = np.pad((is_used.cumsum() - 1).astype(np.uint16)[codes], PADDING)
    alphabet = np.flatnonzero(is_used).astype(np.uint32)
    alphabet[EDGE] = DOT
    starts = (np.append(0, np.flatnonzero(codes == 0) + 1) + PADDING).astype(np.int32)
    lines, empty_array = np.arange(len(starts), dtype=np.int32), np.empty(0, np.int64)
    return Corpus(
        alphabet,
        letters,
        np.zeros(len(letters), np.uint8),
        starts,
        lines,
        empty_array,
        empty_array,
        empty_array,
    )


def generate_spliced_words(codes: Array, max_length: int, rng: np.random.Generator) -> Array:
    """Return up to `max_length` code points of words spliced from `codes`. Each word ends with 0."""
    source = build_bare_corpus(codes)
    index = source.get_index(int(OVERLAP_LENGTHS.max()))
    word_starts = source.word_starts[:-1][np.diff(source.word_starts) > 1]
    starts, blocks = zip(*index.grams.values(), strict=True)
    # Sort each gram's positions, because their order in the index depends on the thread count.
    grams = np.repeat(np.arange(len(starts[-1]) - 1), np.diff(starts[-1]))
    order = np.sort(grams << 32 | index.order).astype(np.uint32)
    output = np.zeros(max_length if len(word_starts) else 0, np.uint16)
    count = _splice_words(source.letters, word_starts, order, index.groups, starts, blocks, rng, output)
    return np.append(np.uint32(0), source.alphabet[1:])[output[:count]]


@kernel
def _splice_words(
    letters: Array,
    word_starts: Array,
    order: Array,
    groups: Array,
    starts: tuple[Array, ...],
    blocks: tuple[Array, ...],
    rng: np.random.Generator,
    output: Array,
) -> int:
    """Copy random words to `output`, with random jumps between occurrences of a gram. Return the length used.

    letters: uint16[positions], the source corpus's letter ids
    word_starts: int32[words], the position of each non-empty word
    order: uint32[n], the positions, sorted by gram
    groups: integer[positions], the index's group of each position
    starts, blocks: the two arrays of the index's grams, for each length from 1
    output: uint16[max_length], initially zero; written with zero-terminated words
    """
    count = 0
    while count + MAX_WORD_LENGTH + 1 < len(output):
        position = word_starts[int(rng.random() * len(word_starts))]
        for length in range(1, MAX_WORD_LENGTH + 1):
            output[count] = letters[position]
            count += 1
            position += 1
            if rng.random() < JUMP_PROBABILITY:
                overlap = OVERLAP_LENGTHS[int(rng.random() * len(OVERLAP_LENGTHS))]
                if overlap <= length:
                    gram = find_gram(blocks[overlap - 1], groups[position - overlap])
                    start, end = starts[overlap - 1][gram], starts[overlap - 1][gram + 1]
                    position = order[start + int(rng.random() * (end - start))] + overlap
            if letters[position] == EDGE:
                break
        count += 1
    return count
