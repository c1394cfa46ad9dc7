"""The kernels of `compounds`. A gap's index is the number of letters before it, in its word or part."""

from typing import NamedTuple

from patterns.engine.automaton import Trie, advance_state
from patterns.engine.corpus import HYPHEN
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array, inline, kernel

NONE = -1
# The columns of `DicTables.line_info`.
LENGTH, TAIL_LENGTH, CUT_LENGTH, BEFORE_LENGTH, AFTER_LENGTH = range(5)
# The rows of a gap table. LINE is the line whose change applies, or NONE. It replaces START to END.
DIGIT, BROKEN, LINE, START, END = range(5)


class LevelTrie(NamedTuple):
    """The patterns of one level of a `.dic` file.

    line_by_state: int32[states], the index of the line that ends at each state of `trie`, or NONE
    """

    trie: Trie
    line_by_state: Array


class DicTables(NamedTuple):
    """The lines of both levels, the first level's first, and the settings of the file.

    line_info: int32[lines, 5], the pattern's LENGTH and, for a change, TAIL_LENGTH (letters from its
        start to the pattern's end), CUT_LENGTH (letters replaced), BEFORE_LENGTH and AFTER_LENGTH
    digits: uint8[lines, width + 1], as in `PatternArrays`
    before_symbols: int32[first-level lines, width], the symbols that a change puts before its break
    no_hyphen: int32[strings, width], the symbols of each NOHYPHEN string, padded with NONE
    """

    line_info: Array
    digits: Array
    before_symbols: Array
    no_hyphen: Array
    longest_only: bool
    compound_left: int
    compound_right: int
    left: int
    right: int
    hyphen_symbol: int
    single_byte_limit: int  # The code points below this take one byte in the file's encoding.


class WordBuffers(NamedTuple):
    """Scratch arrays for one word. `width` is the length of the longest word plus 2.

    word: int64[width], the symbols of the word
    respelled_word: int64[width], the same, with the changes at its joints applied
    is_single_byte: int64[width], 1 for a letter that takes one byte in the file's encoding
    gaps: int64[5, width], the gap table of the word: DIGIT, BROKEN, LINE, START, END
    part_gaps: int64[5, width], the gap table of the current part
    scratch: int64[3, width], used by `_match_level`
    stack: int64[width, 7], the pending parts: begin, end, limit, the line and the start of the change
        at the part's end, the end of the parent part, and 1 if a digit at its start counts as one
    """

    word: Array
    respelled_word: Array
    is_single_byte: Array
    gaps: Array
    part_gaps: Array
    scratch: Array
    stack: Array


class CompoundOutput(NamedTuple):
    """The results for a text of n symbols.

    broken: uint8[n], 1 for each symbol that a plain break precedes
    digits: uint16[n] or empty, as from `Automaton.find_digits`; an odd digit that gives no plain break
        counts as the next even one
    changes: int32[changes, 4], the gap, line, start and end of each spelling change
    trace: int32[rows, 4], each applied line's index and start, and the begin and end of its part
    """

    broken: Array
    digits: Array
    changes: Array
    trace: Array


@kernel
def find_word_bounds(positions: Array, is_end: Array, bounds: Array) -> int:
    """Find the bounds of each word that contains one of `positions`, and return the number of those words.

    positions: int64[m], ascending
    is_end: bool[n], true at each word separator, including the last item
    bounds: int64[m, 2], written: the start and end of each word
    """
    count = end = 0
    for position in positions:
        if position >= end and not is_end[position]:
            begin = end = position
            while begin and not is_end[begin - 1]:
                begin -= 1
            while not is_end[end]:
                end += 1
            bounds[count, 0], bounds[count, 1] = begin, end
            count += 1
    return count


@kernel
def hyphenate_words(
    codes: Array,
    symbols: Array,
    bounds: Array,
    levels: tuple[LevelTrie, LevelTrie],
    tables: DicTables,
    buffers: WordBuffers,
    output: CompoundOutput,
) -> int:
    """Hyphenate the words at `bounds` by both `levels`, write `output`, and return the number of changes.

    codes: uint32[n], the code points of the text
    symbols: uint32[n], their symbols; a real hyphen is EDGE, and so is a digit, which libhyphen
        matches as a dot
    bounds: int64[words, 2], the start and end of each word to process
    """
    (first_level, second_level), change_count = levels, 0
    for row in range(len(bounds)):
        begin, length = bounds[row, 0], bounds[row, 1] - bounds[row, 0]
        for i in range(length):
            buffers.word[i] = tables.hyphen_symbol if codes[begin + i] == HYPHEN else symbols[begin + i]
            buffers.is_single_byte[i] = codes[begin + i] < tables.single_byte_limit
        _hyphenate_parts(length, first_level, second_level, tables, buffers, output.trace)
        _apply_minimums(
            buffers.gaps,
            length,
            (tables.left, tables.right),
            _count_outer_digits(buffers.word, length),
            buffers.is_single_byte[0],
            tables.line_info,
        )
        _apply_no_hyphen(buffers.gaps, buffers.word, length, tables.no_hyphen)
        change_count = _write_output(
            buffers.gaps, buffers.word, length, tables.hyphen_symbol, begin, output, change_count
        )
    return change_count


@inline
def _hyphenate_parts(
    length: int,
    first_level: LevelTrie,
    second_level: LevelTrie,
    tables: DicTables,
    buffers: WordBuffers,
    trace: Array,
) -> None:
    """Split the word in `buffers` recursively at its joints, hyphenate each part, and write `buffers.gaps`.

    The last part is processed first, so the change at a joint may overwrite the letters after it.

        trace: `CompoundOutput.trace`, written from row 0 until it is full
    """
    word, gaps, part_gaps, stack = buffers.respelled_word, buffers.gaps, buffers.part_gaps, buffers.stack
    for i in range(length):
        word[i] = buffers.word[i]
        gaps[DIGIT, i], gaps[BROKEN, i], gaps[LINE, i] = 0, 0, NONE
    stack_size, trace_length = _push_part(stack, 0, (0, length, length, NONE, 0, 0, 0)), 0
    while stack_size:
        stack_size -= 1
        # This part decides only the gaps before `limit`. `line` has the change at its end.
        begin = stack[stack_size, 0]
        end = stack[stack_size, 1]
        limit = stack[stack_size, 2]
        line = stack[stack_size, 3]
        start, parent_end, keeps_digit = stack[stack_size, 4], stack[stack_size, 5], stack[stack_size, 6]
        # A part that did not get shorter could be split endlessly.
        if line != NONE and begin <= start and start + tables.line_info[line, BEFORE_LENGTH] < parent_end:
            end = start + tables.line_info[line, BEFORE_LENGTH]
            for i in range(start, end):
                word[i] = tables.before_symbols[line, i - start]
        size, next_begin, previous_begin = end - begin, begin, begin
        if size < 2:
            continue
        trace_length = _match_level(begin, end, first_level, tables, buffers, trace, trace_length)
        for gap in range(1, size + 1):
            is_joint = gap < size and part_gaps[BROKEN, gap] == 1
            if (is_joint or (gap == size and next_begin > begin)) and next_begin < limit:
                # libhyphen does not copy the result for the gap before a part's last byte.
                part_limit = min(begin + gap - buffers.is_single_byte[begin + gap - 1], limit)
                change_line = part_gaps[LINE, gap] if is_joint else NONE
                change_start = begin + part_gaps[START, gap]
                # libhyphen passes a part with dots in place of digits, except for the one character that it
                # restores after it has hyphenated the previous part of the whole word.
                restores_digit = 1 if size == length and next_begin - previous_begin > 1 else 0
                stack_size = _push_part(
                    stack,
                    stack_size,
                    (next_begin, begin + gap, part_limit, change_line, change_start, end, restores_digit),
                )
                previous_begin, next_begin = next_begin, begin + gap
        if next_begin == begin:
            trace_length = _match_level(begin, end, second_level, tables, buffers, trace, trace_length)
            left, right = tables.compound_left * (begin > 0), tables.compound_right * (end < length)
            digit_counts = keeps_digit * (word[begin] == EDGE), 0
            _apply_minimums(
                part_gaps, size, (left, right), digit_counts, buffers.is_single_byte[begin], tables.line_info
            )
        for word_gap in range(begin + 1, min(end, limit)):
            for row in range(END + 1):
                gaps[row, word_gap] = part_gaps[row, word_gap - begin] + begin * (row >= START)


@inline
def _push_part(stack: Array, stack_size: int, part: tuple[int, ...]) -> int:
    """Write `part` to row `stack_size` of `stack` (`WordBuffers.stack`), and return the new size."""
    stack[stack_size, 0], stack[stack_size, 1], stack[stack_size, 2] = part[0], part[1], part[2]
    stack[stack_size, 3], stack[stack_size, 4], stack[stack_size, 5] = part[3], part[4], part[5]
    stack[stack_size, 6] = part[6]
    return stack_size + 1


@inline
def _match_level(
    begin: int,
    end: int,
    level: LevelTrie,
    tables: DicTables,
    buffers: WordBuffers,
    trace: Array,
    trace_length: int,
) -> int:
    """Apply `level` to the part from `begin` to `end`, between dots, and write `buffers.part_gaps`.

    Of two equal digits, the one that is found first wins. Return the new `trace_length`.

        trace: `CompoundOutput.trace`, written from row `trace_length` until it is full
    """
    size, line_info = end - begin, tables.line_info
    word, gaps, scratch = buffers.respelled_word, buffers.part_gaps, buffers.scratch
    transitions, children, labels, failure_links = level.trie
    winner_row, gap_row, cut_row = 0, 1, 2  # The rows of `scratch`: by gap, by start, and by start.
    for gap in range(size + 1):
        gaps[DIGIT, gap], gaps[LINE, gap], scratch[gap_row, gap] = 0, NONE, NONE
    state = 0
    for index in range(size + 2):
        state = advance_state(
            state,
            word[begin + index - 1] if 0 < index <= size else EDGE,
            transitions,
            children,
            labels,
            failure_links,
        )
        suffix_state = state
        while suffix_state:
            line = level.line_by_state[suffix_state]
            suffix_state = 0 if tables.longest_only else failure_links[suffix_state]
            if line == NONE:
                continue
            match_start = index - line_info[line, LENGTH]
            start = index - line_info[line, TAIL_LENGTH]
            cut_length = line_info[line, CUT_LENGTH]
            if trace_length < len(trace):
                trace[trace_length, 0], trace[trace_length, 1] = line, begin + match_start
                trace[trace_length, 2], trace[trace_length, 3] = begin, end
                trace_length += 1
            has_change = cut_length > 0 and 0 <= start < size
            if has_change:
                scratch[cut_row, start] = cut_length
            for gap in range(max(match_start, 1), min(index + 1, size)):
                digit = tables.digits[line, gap - match_start]
                if digit > gaps[DIGIT, gap]:
                    gaps[DIGIT, gap] = digit
                    if digit & 1:
                        scratch[winner_row, gap] = line if cut_length else NONE
                        if has_change and start <= gap <= start + cut_length:
                            scratch[gap_row, start] = gap
    change_end = 0  # A change that starts inside an earlier one is dropped, and its break stays plain.
    for start in range(size):
        gaps[BROKEN, start] = gaps[DIGIT, start] & 1
        gap = scratch[gap_row, start]
        if start >= change_end and gap != NONE and scratch[winner_row, gap] != NONE:
            change_end = min(start + scratch[cut_row, start], size)
            gaps[LINE, gap], gaps[START, gap], gaps[END, gap] = scratch[winner_row, gap], start, change_end
    return trace_length


@inline
def _count_outer_digits(word: Array, size: int) -> tuple[int, int]:
    """Return the number of digits at the start of `word`, and at its end.

    word: int64[width], of which the first `size` are the word's symbols; a digit is EDGE
    """
    leading_count = trailing_count = 0
    while leading_count < size and word[leading_count] == EDGE:
        leading_count += 1
    while trailing_count < size and word[size - 1 - trailing_count] == EDGE:
        trailing_count += 1
    return leading_count, trailing_count


@inline
def _apply_minimums(
    gaps: Array,
    size: int,
    minimums: tuple[int, int],
    digit_counts: tuple[int, int],
    starts_with_byte: int,
    line_info: Array,
) -> None:
    """Remove the breaks that are closer to an end of `size` letters than the left and right `minimums` allow.

    A change counts with its new letters. As in libhyphen, a plain break does not count the `digit_counts`
    digits at the two ends, and the right minimum does not apply to the gap after the first byte.

        gaps: int64[5, width], a gap table; the rows BROKEN and LINE are written
        line_info: int32[lines, 5], as in `DicTables`
    """
    left, right = minimums
    for gap in range(1, min(left + digit_counts[0], size)):
        line = gaps[LINE, gap]
        if line == NONE or gaps[START, gap] + line_info[line, BEFORE_LENGTH] < left:
            gaps[BROKEN, gap], gaps[LINE, gap] = 0, NONE
    for gap in range(max(size - right - digit_counts[1] + 1, 1 + starts_with_byte), size):
        line = gaps[LINE, gap]
        if line == NONE or size - gaps[END, gap] + line_info[line, AFTER_LENGTH] < right:
            gaps[BROKEN, gap], gaps[LINE, gap] = 0, NONE


@inline
def _apply_no_hyphen(gaps: Array, word: Array, size: int, no_hyphen: Array) -> None:
    """Remove the breaks on both sides of each occurrence of a NOHYPHEN string.

    gaps: int64[5, width], a gap table; the row BROKEN is written
    word: int64[width], of which the first `size` are the word's symbols
    no_hyphen: int32[strings, width], as in `DicTables`
    """
    for row in range(len(no_hyphen)):
        for start in range(size):
            end = start
            while end < size and word[end] == no_hyphen[row, end - start]:
                end += 1
            if no_hyphen[row, end - start] == NONE:
                gaps[BROKEN, start] = gaps[BROKEN, end] = 0


@inline
def _write_output(
    gaps: Array,
    word: Array,
    size: int,
    hyphen_symbol: int,
    begin: int,
    output: CompoundOutput,
    change_count: int,
) -> int:
    """Write the results of the word at position `begin` to `output`, and return the new `change_count`.

    No plain break is written next to a real hyphen, and none among the letters that a change replaces.

        gaps: int64[5, width], the gap table of the word
        word: int64[width], of which the first `size` are the word's symbols
    """
    change_end = 0
    for gap in range(1, size):
        is_break = (
            gaps[BROKEN, gap]
            and gap > change_end
            and (gaps[LINE, gap] != NONE or (word[gap - 1] != hyphen_symbol and word[gap] != hyphen_symbol))
        )
        output.broken[begin + gap] = is_break and gaps[LINE, gap] == NONE
        if is_break and gaps[LINE, gap] != NONE:
            start = max(gaps[START, gap], change_end)
            change_end = gaps[END, gap]
            output.broken[begin + start + 1 : begin + gap] = 0
            output.changes[change_count, 0], output.changes[change_count, 1] = begin + gap, gaps[LINE, gap]
            output.changes[change_count, 2] = begin + start
            output.changes[change_count, 3] = begin + change_end
            change_count += 1
    for gap in range(1, size if len(output.digits) else 0):
        digit = gaps[DIGIT, gap] + (gaps[DIGIT, gap] & 1 > output.broken[begin + gap])
        output.digits[begin + gap] = 1 << digit >> 1
    return change_count
