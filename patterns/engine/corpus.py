"""A hyphenated word list as flat arrays, and the engine's only code that reads or writes hyphens.

Words are concatenated with one EDGE between them, which serves as the dot of both. A *position* is an index
into `Corpus.letters`, and a gap has the position of the letter that follows it.

    text       ba-nal⏎ 3a--b⏎
    letters    . b a n a l . a . b .
    listed           ^
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hyphsite.errors import InputError
from patterns.engine.index import EDGE, GramIndex, LazyIndex
from patterns.engine.kernels import (
    CHUNK_SIZE,
    CODE_POINT_COUNT,
    Array,
    Utf8,
    is_leading_byte,
    iter_chunks,
    kernel,
    to_byte_array,
    to_codes,
    to_text,
)
from patterns.engine.recipe import MAX_PATTERN_LETTERS

# A gap's mark is one byte: two flags in the low bits, and its weight digit in the others.
WEIGHT_SHIFT = 2
LISTED = 2
NEW_WEIGHT = 1  # Only before a word's first letter: patgen's word weight changes here.

PADDING = MAX_PATTERN_LETTERS + 1  # EDGE positions at both ends, so that no window leaves the arrays.
MAX_ALPHABET_SIZE = 65_000  # Distinct letters. A letter id has 16 bits.
MAX_CHARACTER_COUNT = 2**31 - 2 - 2 * PADDING
MAX_WEIGHT = 10**12

NEWLINE, SPACE, HYPHEN, STAR, DOT, ZERO, NINE = map(ord, "\n -*.09")


@dataclass(frozen=True, eq=False)
class Corpus:
    """An encoded word list. Each side of a real hyphen is a separate word, so a line can have several words.

    alphabet: uint32[letter ids], the code point of each letter id; id 0 is EDGE
    letters: uint16[positions], the letter id at each position
    marks: uint8[positions], the gap before each position: weight << WEIGHT_SHIFT, LISTED, NEW_WEIGHT
    word_starts: int32[words + 1], the first position of each word, then the end of the last
    line_words: int32[lines + 1], the index of each line's first word, then the word count
    weights: int64[lines], the weight of each line; empty if all are 1
    left_margins, right_margins: int16[lines], the margins of each line; empty if there are none
    """

    alphabet: Array
    letters: Array
    marks: Array
    word_starts: Array
    line_words: Array
    weights: Array
    left_margins: Array
    right_margins: Array
    _lazy_index: LazyIndex = field(default_factory=LazyIndex)

    @property
    def line_count(self) -> int:
        return len(self.line_words) - 1

    @cached_property
    def line_starts(self) -> Array:
        """int32[lines + 1], the first position of each line, then the end of the last."""
        return self.word_starts[self.line_words]

    def weighted(self, weights: ArrayLike) -> "Corpus":
        """Return a corpus in which each line's weight is multiplied by its item of `weights`.

        A weight of 0 excludes the line. The index is shared with this corpus.
        """
        factors = _validate_line_values(weights, self.line_count, np.int64)
        if len(self.weights):
            factors = _validate_line_values(
                factors * self.weights.astype(np.float64), self.line_count, np.int64
            )
        return replace(self, weights=factors)

    def replace_lines(self, line_indices: Array, text: str | Utf8) -> "Corpus":
        """Return a corpus whose lines at `line_indices` have the breaks and weight digits of `text`.

        `text` must have the same spellings as those lines, in the same order. The index is shared.
        """
        if not len(line_indices):
            return self
        marks = self.marks.copy()
        positions, _ = concatenate_ranges(
            self.line_starts[line_indices], self.line_starts[line_indices + 1], 0
        )
        marks[positions[:-1]] = encode(text).marks[PADDING:-PADDING]
        return replace(self, marks=marks)

    def split_words_at(self, character: str) -> "Corpus":
        """Return a corpus in which `character` separates words, as a real hyphen does. Positions are kept."""
        letter_ids = np.flatnonzero(self.alphabet == ord(character))
        positions = np.flatnonzero(self.letters == letter_ids[0]) if len(letter_ids) else letter_ids
        if not len(positions):
            return self
        letters, marks = self.letters.copy(), self.marks.copy()
        letters[positions], marks[positions] = EDGE, 0
        word_starts = np.sort(np.concatenate([self.word_starts, positions + 1]).astype(np.int32))
        line_words = np.searchsorted(word_starts, self.line_starts).astype(np.int32)
        return replace(
            self,
            letters=letters,
            marks=marks,
            word_starts=word_starts,
            line_words=line_words,
            _lazy_index=LazyIndex(),
        )

    def get_index(self, max_length: int) -> GramIndex:
        """Return the n-gram index for patterns of up to `max_length` letters.

        It is built on first use, and rebuilt only for a greater `max_length`.
        """
        return self._lazy_index.get_or_build(self.letters, len(self.alphabet), max_length)


class _CorpusBuffers(NamedTuple):
    """The arrays of a `Corpus` while it is being encoded, allocated for the worst case.

    letter_ids: uint16[CODE_POINT_COUNT], the letter id of each code point, or 0 if it has none yet
    """

    letter_ids: Array
    alphabet: Array
    letters: Array
    marks: Array
    word_starts: Array
    line_words: Array


def encode(
    text: str | Utf8,
    weights: ArrayLike | None = None,
    left_margins: ArrayLike | None = None,
    right_margins: ArrayLike | None = None,
) -> Corpus:
    """Encode `text`: normalised lower-case lines in patgen's notation, with `--` for a real hyphen.

    `weights`, `left_margins` and `right_margins` have one item per line. `weights` multiply the digits in the
    text. Outside a line's margins a listed break counts, but an unmarked gap is unknown. Raises InputError if
    the text or its alphabet is too large, or if a weight or margin is invalid.
    """
    if len(text) > MAX_CHARACTER_COUNT:
        raise InputError(f"The list is longer than {MAX_CHARACTER_COUNT:,} characters.")
    # Allocated for the worst case: memory pages that are never written cost nothing.
    letters = np.zeros(len(text) + 1 + 2 * PADDING, np.uint16)
    marks = np.zeros(len(letters), np.uint8)
    word_starts = np.empty(len(text) + 2, np.int32)
    line_words = np.empty(len(text) + 2, np.int32)
    word_starts[0], line_words[0] = PADDING, 0
    letter_ids = np.zeros(CODE_POINT_COUNT, np.uint16)
    alphabet = np.full(MAX_ALPHABET_SIZE + 1, DOT, np.uint32)
    buffers = _CorpusBuffers(letter_ids, alphabet, letters, marks, word_starts, line_words)
    state = (0, 0, 1, 0)
    for chunk in iter_chunks(text if isinstance(text, str) else memoryview(text)):
        state = _encode_lines(_decode_lines(chunk), buffers, state)
        if state[1] > MAX_ALPHABET_SIZE:
            raise InputError(f"The list has more than {MAX_ALPHABET_SIZE:,} different letters.")
    line_count, letter_count = state[:2]
    word_count = line_words[line_count]
    position_count = word_starts[word_count] + PADDING
    return Corpus(
        alphabet[: letter_count + 1].copy(),
        letters[:position_count],
        marks[:position_count],
        word_starts[: word_count + 1],
        line_words[: line_count + 1],
        _validate_line_values(None if np.all(np.asarray(weights) == 1) else weights, line_count, np.int64),
        _validate_line_values(left_margins, line_count, np.int16),
        _validate_line_values(right_margins, line_count, np.int16),
    )


def _decode_lines(text: str | Utf8) -> Array:
    """Return the code points of `text`, with a final newline appended if it has none."""
    codes = to_codes(text)
    if not len(codes) or codes[-1] != NEWLINE:
        codes = np.append(codes, np.uint32(NEWLINE))
        codes.flags.writeable = False
    return codes


def _validate_line_values(
    values: ArrayLike | None, line_count: int, dtype: type[np.signedinteger[Any]]
) -> Array:
    """Return `values` as a `dtype` array of `line_count` items, or an empty array for None.

    A margin that overflows `dtype` is clamped, which makes no difference for any real word. Raises InputError
    unless all values are integers from 0 to MAX_WEIGHT.
    """
    if values is None:
        return np.empty(0, dtype)
    array, dtype_max = np.broadcast_to(values, line_count), np.iinfo(dtype).max
    max_value = array.max(initial=0).item()
    if not 0 <= array.min(initial=0).item() <= max_value <= MAX_WEIGHT:
        raise InputError(f"Weights and margins must be from 0 to {MAX_WEIGHT:,}.")
    if array.dtype.kind == "f" and not np.array_equal(array.round(), array):
        raise InputError("Weights and margins must be whole numbers.")
    return (array.clip(0, dtype_max) if max_value > dtype_max else array).astype(dtype)


@kernel
def _encode_lines(
    codes: Array, buffers: _CorpusBuffers, state: tuple[int, int, int, int]
) -> tuple[int, int, int, int]:
    """Append the lines in `codes` to `buffers`, assign ids to new letters, and return the new `state`.

    `state` carries over between chunks: the line count, the count of distinct letters, the active word
    weight, and NEW_WEIGHT if that weight has changed since the last word. Encoding stops early if the letter
    count exceeds MAX_ALPHABET_SIZE.

        codes: uint32[n], the code points of whole lines, ending with a newline
        buffers: all arrays are written
    """
    letter_ids, alphabet, letters, marks, word_starts, line_words = buffers
    line, letter_count, weight, weight_flag = state
    word = line_words[line]
    start = position = word_starts[word]
    mark = weight << WEIGHT_SHIFT
    i = 0
    while i < len(codes):
        code = codes[np.uint32(i)]
        i += 1
        if letter_ids[code]:
            letters[np.uint32(position)], marks[np.uint32(position)] = letter_ids[code], mark
            position += 1
            mark = weight << WEIGHT_SHIFT
        elif (code == HYPHEN and codes[np.uint32(i)] != HYPHEN) or code == STAR:
            mark |= LISTED
        elif code <= SPACE or code == HYPHEN:
            if position > start:
                marks[start] = weight << WEIGHT_SHIFT | weight_flag
                weight_flag = 0
            letters[position] = EDGE
            start = position = position + 1
            mark = weight << WEIGHT_SHIFT
            word += 1
            word_starts[word] = start
            if code == HYPHEN:
                i += 1
            elif code == NEWLINE:
                line += 1
                line_words[line] = word
        elif code == DOT:
            mark &= ~LISTED
        elif ZERO <= code <= NINE:
            if position == start and code - ZERO != weight:
                weight, weight_flag = code - ZERO, NEW_WEIGHT
            mark = (code - ZERO) << WEIGHT_SHIFT | mark & LISTED
        else:
            letter_count += 1
            if letter_count > MAX_ALPHABET_SIZE:
                break
            letter_ids[code], alphabet[letter_count] = letter_count, code
            i -= 1
    return line, letter_count, weight, weight_flag


def concatenate_ranges(range_starts: Array, range_ends: Array, sentinel: int) -> tuple[Array, Array]:
    """Return every `range(start, end)` and then `sentinel` in one array, and each range's offset in it.

    The offsets have one more item than `range_starts`: that of `sentinel`.
    """
    sizes = range_ends - range_starts
    offsets = np.concatenate([[0], sizes.cumsum()])
    values = np.arange(offsets[-1]) + np.repeat(range_starts - offsets[:-1], sizes)
    return np.append(values, sentinel), offsets


def format_pattmp(corpus: Corpus, broken: Array, left: int, right: int) -> str:
    """Return patgen's `pattmp`: `corpus` with `*` at a good break, `.` at a bad one and `-` at a missed one.

    `broken` is 1 at each position that the patterns break before. As in patgen, each side of a real hyphen
    has its own line, and empty lines are dropped.
    """
    chunks = []
    for first_word in range(0, len(corpus.word_starts) - 1, CHUNK_SIZE):
        starts = corpus.word_starts[first_word : first_word + CHUNK_SIZE + 1]
        output = np.empty(3 * int(starts[-1] - starts[0]), np.uint32)
        size = _write_pattmp(
            corpus.alphabet, corpus.letters, corpus.marks, starts, broken, left, right, output
        )
        chunks.append(to_text(output[:size]))
    return "".join(chunks)


@kernel
def _write_pattmp(
    alphabet: Array,
    letters: Array,
    marks: Array,
    word_starts: Array,
    broken: Array,
    left: int,
    right: int,
    output: Array,
) -> int:
    """Write the `pattmp` lines of some words to `output`, and return the number of code points written.

    alphabet, letters, marks: as in `Corpus`
    word_starts: int32[words + 1], a slice of `Corpus.word_starts`
    broken: uint8[positions], 1 where the patterns break; ignored outside `left` and `right`
    output: uint32[3 × the positions of these words], written: code points
    """
    size = 0
    for word in range(len(word_starts) - 1):
        start, end = word_starts[word], word_starts[word + 1] - 1
        word_weight = marks[start] >> WEIGHT_SHIFT
        for position in range(start, end):
            is_listed = marks[position] & LISTED
            is_broken = broken[position] and start + left <= position <= end - right
            if is_broken or is_listed:
                output[size] = (STAR if is_listed else DOT) if is_broken else HYPHEN
                size += 1
            weight = marks[position] >> WEIGHT_SHIFT
            if weight != word_weight or marks[position] & NEW_WEIGHT:
                output[size] = ZERO + weight
                size += 1
            output[size] = alphabet[letters[position]]
            size += 1
        if end > start:
            output[size] = NEWLINE
            size += 1
    return size


def insert_hyphens(spellings: Utf8, broken: Array) -> bytes:
    """Return `spellings` with a hyphen before each character where `broken` is 1, and real hyphens doubled.

    `broken` must have at least one more item than `spellings` has characters.
    """
    output = np.empty(2 * len(spellings), np.uint8)
    return output[: _write_hyphenated(to_byte_array(spellings), broken, output)].tobytes()


@kernel
def _write_hyphenated(utf8: Array, broken: Array, output: Array) -> int:
    """Copy `utf8` to `output` with hyphens inserted, and return the number of bytes written.

    utf8: uint8[n], the spellings
    broken: uint8[characters + 1 or more], 1 for each character that a break precedes, else 0
    output: uint8[2 × n], written
    """
    size = character_count = 0
    for byte in utf8:
        output[np.uint32(size)] = HYPHEN
        size += broken[np.uint32(character_count)] & is_leading_byte(byte) | (byte == HYPHEN)
        output[np.uint32(size)] = byte
        size += 1
        character_count += is_leading_byte(byte)
    return size
