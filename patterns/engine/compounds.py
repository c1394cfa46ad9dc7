"""Hyphenation as libhyphen does it: in two levels, and with spelling changes.

word           s c h i f f a h r t e n
first level    s c h i f f|f a h r t e n      a joint, here with a change; each part is split again
second level  .s c h i f f.  .f a h r-t e n.  on each part that has no joint
"""

from collections.abc import Sequence

import numpy as np

from patterns.engine import notation
from patterns.engine.automaton import SymbolTable, build_trie
from patterns.engine.compound_kernels import (
    END,
    LENGTH,
    NONE,
    TAIL_LENGTH,
    CompoundOutput,
    DicTables,
    LevelTrie,
    WordBuffers,
    find_word_bounds,
    hyphenate_words,
)
from patterns.engine.corpus import HYPHEN, NINE, ZERO
from patterns.engine.dic_rules import DicRules, parse_dic_line
from patterns.engine.explanation import AppliedLine
from patterns.engine.index import EDGE
from patterns.engine.kernels import CODE_POINT_COUNT, Array, to_codes
from wordlists.core.text import spelling
from wordlists.core.text.spelling_changes import SpellingChange


def collect_letters(rules: DicRules, patterns: Sequence[str]) -> str:
    """Return the letters of `rules` and `patterns`, which a `CompoundHyphenator`'s symbol table must have."""
    texts = [*rules.joints, *patterns, *rules.changes, *rules.blanks, *rules.no_hyphen, spelling.HYPHEN]
    return "".join(set("".join(texts)) - set("0123456789./=,"))


class CompoundHyphenator:
    """Applies the rules of a `.dic` file to the words for which the plain patterns are not sufficient."""

    def __init__(
        self, patterns: Sequence[str], rules: DicRules, symbol_table: SymbolTable, left: int, right: int
    ) -> None:
        self._lines = [*rules.joints, *patterns, *rules.changes, *rules.blanks]
        self._joint_count = joint_count = len(rules.joints)
        texts, self._replacements = list(self._lines), {}
        for line_index, line in enumerate(self._lines):
            if "/" in line:
                texts[line_index], replacement = parse_dic_line(line)
                if replacement:
                    self._replacements[line_index] = replacement
        table = notation.parse_patterns(texts)
        self._levels = (
            _build_level(table, slice(0, joint_count), symbol_table),
            _build_level(table, slice(joint_count, len(texts)), symbol_table),
        )

        def encode_texts(texts: Sequence[str]) -> Array:
            """Return the symbols of `texts`, one row each, padded with at least one NONE."""
            rows = np.full((len(texts), max(map(len, texts), default=0) + 1), NONE, np.int32)
            for row, text in zip(rows, texts, strict=True):
                row[: len(text)] = symbol_table.to_symbols(to_codes(text))
            return rows

        line_info = np.zeros((len(texts), 5), np.int32)
        line_info[:, LENGTH] = table.lengths
        for line_index, (start, length, before, after) in self._replacements.items():
            line_info[line_index, TAIL_LENGTH:] = (
                line_info[line_index, LENGTH] - start,
                length,
                len(before),
                len(after),
            )
        before_texts = [
            self._replacements[index].before if index in self._replacements else ""
            for index in range(joint_count)
        ]
        # Other words have one part and no change, so the breaks of the plain patterns are already correct.
        self._needs_every_word = bool(rules.tex_loss_reason)
        self._short_word_length = right * (left == 1)  # See `_apply_minimums`.
        signs = collect_letters(DicRules(rules.joints, no_hyphen=rules.no_hyphen), ())
        self._sign_symbols = symbol_table.to_symbols(to_codes(signs))
        self._tables = DicTables(
            line_info,
            table.digits,
            encode_texts(before_texts) if any(before_texts) else np.zeros((joint_count, 1), np.int32),
            encode_texts(rules.no_hyphen),
            rules.longest_only,
            rules.compound_left,
            rules.compound_right,
            left,
            right,
            int(symbol_table.to_symbols(to_codes(spelling.HYPHEN))[0]),
            0x80 if rules.encoding == "UTF-8" else CODE_POINT_COUNT,
        )

    def apply_rules(
        self, codes: Array, symbols: Array, broken: Array, digits: Array, max_trace_length: int = 0
    ) -> CompoundOutput:
        """Update `broken` and `digits`, the results of the plain patterns, in place. `digits` may be empty.

        Real hyphens and digits are EDGE in `symbols`, and `codes` distinguishes them from the end of a word.
        Up to `max_trace_length` applied lines are recorded in the `trace` of the result.
        """
        codes.flags.writeable = False  # numba would compile the kernels again for a writeable array.
        bounds = self._select_words(codes, symbols, bool(max_trace_length) or self._needs_every_word)
        width = int(np.diff(bounds).max(initial=0)) + 2
        shapes = width, width, width, (END + 1, width), (END + 1, width), (3, width), (width, 7)
        buffers = WordBuffers(*(np.zeros(shape, np.int64) for shape in shapes))
        changes, trace = np.empty((len(codes), 4), np.int32), np.full((max_trace_length, 4), NONE, np.int32)
        output = CompoundOutput(broken, digits, changes, trace)
        change_count = hyphenate_words(codes, symbols, bounds, self._levels, self._tables, buffers, output)
        return output._replace(changes=changes[:change_count], trace=trace[trace[:, 0] != NONE])

    def _select_words(self, codes: Array, symbols: Array, select_all: bool) -> Array:
        """Return the bounds of each word that is short or has a sign, or of every word if `select_all`."""
        is_selected = (codes == HYPHEN) | ((codes >= ZERO) & (codes <= NINE))
        is_end = (symbols == EDGE) & ~is_selected
        is_first = np.append(True, is_end[:-1])
        if select_all:
            is_selected = is_first
        else:
            for sign in self._sign_symbols:
                is_selected |= symbols == sign
            for length in range(2, self._short_word_length + 1):
                is_selected[:-length] |= is_first[:-length] & is_end[length:]
        positions = np.flatnonzero(is_selected)
        bounds = np.empty((len(positions), 2), np.int64)
        return bounds[: find_word_bounds(positions, is_end, bounds)]

    def build_change(self, row: Sequence[int], word_start: int) -> SpellingChange:
        """Convert a `row` of `CompoundOutput.changes` to a spelling change with offsets from `word_start`."""
        gap, line, start, end = row
        _start, _length, before, after = self._replacements[line]
        return SpellingChange(gap - word_start, start - word_start, end - word_start, before, after)

    def list_applied_lines(self, output: CompoundOutput) -> list[AppliedLine]:
        """Return the rows of `output.trace` as `AppliedLine`s."""
        return [
            AppliedLine(self._lines[line], line < self._joint_count, *offsets)
            for line, *offsets in output.trace.tolist()
        ]


def _build_level(table: notation.PatternArrays, rows: slice, symbol_table: SymbolTable) -> LevelTrie:
    """Build the trie of the `rows` of `table`. Of lines with the same letters, the last one applies."""
    merged_table, merged_rows = notation.merge_tables(
        [notation.PatternArrays(table.letters[rows], table.digits[rows])]
    )
    trie, end_states = build_trie(merged_table, symbol_table)
    line_by_state = np.full(len(trie.labels), NONE, np.int32)
    line_by_state[end_states[merged_rows]] = np.arange(rows.start, rows.stop)
    return LevelTrie(trie, line_by_state)
