"""Liang's hyphenation, for many words at once."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress, count
from operator import ne
from typing import NamedTuple

import numpy as np

from hyphsite.threads import map_to_list
from patterns.engine import notation
from patterns.engine.automaton import Automaton
from patterns.engine.compound_kernels import CompoundOutput
from patterns.engine.compounds import CompoundHyphenator, collect_letters
from patterns.engine.corpus import HYPHEN, NEWLINE, Corpus, format_pattmp, insert_hyphens
from patterns.engine.dic_rules import TEX_APOSTROPHE_RULES, DicRules, derive_tex_rules, get_libhyphen_rules
from patterns.engine.explanation import Explanation, build_explanation, find_matches, group_by_letters
from patterns.engine.gaps import BAD, MISSED, Gaps, build_broken_gaps, build_unbroken_gaps, validate_minimums
from patterns.engine.index import EDGE
from patterns.engine.kernels import (
    CODE_POINT_COUNT,
    Array,
    Utf8,
    iter_chunks,
    kernel,
    map_chunks,
    to_codes,
    to_text,
)
from patterns.engine.score import Score
from wordlists.core.text import spelling
from wordlists.core.text.characters import is_combining
from wordlists.core.text.spelling_changes import SpellingChange, fit_change, insert_breaks_and_changes

# A character's class has two flags in the low bits, and its symbol in the others. It is 0 until first use.
CLASSIFIED, COMBINING, SYMBOL_SHIFT = 1, 2, 2
EMPTY_DIGITS = np.zeros(0, np.uint16)


class Disagreements(NamedTuple):
    """One item for each gap of non-zero weight where the patterns and the list differ, in list order."""

    lines: Array
    offsets: Array  # How many characters of the line's spelling come before the gap.
    bad: Array  # True for a bad break, False for a missed one.


class Hyphenator:
    """Hyphenates with `patterns` in TeX's notation, and `exceptions` such as `ta-ble`. It is thread-safe.

    With the `rules` of a `.dic` file it behaves as libhyphen does. A break that changes the spelling is
    omitted from every result, unless the parameter `changes` is true. With TEX_APOSTROPHE_RULES, an
    apostrophe ends a word, unless a pattern or an exception has one. A digit is never a letter.
    """

    def __init__(
        self,
        patterns: Sequence[str],
        exceptions: Sequence[str] = (),
        left: int = 2,
        right: int = 2,
        language: str = "",
        rules: DicRules | None = None,
    ) -> None:
        validate_minimums(left, right)
        if rules == TEX_APOSTROPHE_RULES:
            rules = derive_tex_rules(chain(patterns, exceptions))
        self.patterns, self.rules = tuple(patterns), rules
        self._apostrophe_ends_word, rules = rules == TEX_APOSTROPHE_RULES, get_libhyphen_rules(rules)
        if rules and exceptions:
            raise ValueError("`exceptions` must be empty if `rules` is given: libhyphen has no exceptions.")
        self._separators = spelling.HYPHEN + "0123456789" + "'" * self._apostrophe_ends_word
        self.left, self.right, self.language = int(left), int(right), language
        # TeX looks up each side of a real hyphen separately. A side's own exception sorts last, and wins.
        exception_sides = [
            spelling.split_text_at_hyphens(spelling.to_lower(text, language)) for text in exceptions
        ]
        exception_sides.sort(key=lambda sides: len(sides) == 1)
        self._exceptions = {spelling.strip_breaks(side): side for sides in exception_sides for side in sides}
        exception_patterns = [f".{spelling.convert_marks(text, '1')}." for text in self._exceptions.values()]
        self._table = notation.parse_patterns([pattern.replace("’", "'") for pattern in self.patterns])
        self._compound_hyphenator = None
        if rules:
            plain_table = notation.parse_patterns([] if rules.tex_loss_reason else [*patterns, *rules.blanks])
            self._automaton = Automaton(plain_table, (), collect_letters(rules, patterns), rules.longest_only)
            self._compound_hyphenator = CompoundHyphenator(
                patterns, rules, self._automaton.symbol_table, self.left, self.right
            )
        else:
            self._automaton = Automaton(self._table, exception_patterns)
        self._class_by_code = np.zeros(CODE_POINT_COUNT, np.uint32)

    def hyphenate(self, text: str, *, changes: bool = False) -> str:
        """Hyphenate `text`, which has one NFC spelling per line: `Noord-Holland` gives `Noord--Hol-land`."""
        return self.hyphenate_utf8(text.encode(), changes=changes).decode()

    def hyphenate_utf8(self, text: Utf8, *, changes: bool = False) -> bytes:
        """Do what `hyphenate` does, for `text` in UTF-8. This is faster on a long text."""
        return map_chunks(lambda chunk: self._hyphenate_lines(chunk, changes), text)

    def find_differences(
        self, other: "Hyphenator", text: str, *, changes: bool = False
    ) -> list[tuple[str, str]]:
        """Return the distinct pairs (this hyphenation, that of `other`) that differ, for lines of `text`."""

        def compare_chunk(chunk: memoryview) -> list[tuple[str, str]]:
            old, new = (hyphenator._hyphenate_lines(chunk, changes) for hyphenator in (self, other))
            if old == new:
                return []
            old_lines, new_lines = old.decode().split("\n"), new.decode().split("\n")
            return [
                (old_lines[line], new_lines[line])
                for line in compress(count(), map(ne, old_lines, new_lines))
            ]

        chunk_differences = map_to_list(compare_chunk, iter_chunks(memoryview(text.encode())))
        return list(dict.fromkeys(chain.from_iterable(chunk_differences)))

    def breaks(self, word: str) -> tuple[int, ...]:
        """Return the number of characters before each break of `word`: `banana` gives (2, 4)."""
        return spelling.parse_breaks(self.hyphenate(word))

    def readings(self, words: Sequence[str]) -> list[tuple[tuple[int, ...], list[SpellingChange]]]:
        """Return the plain breaks and the spelling changes of each of `words`."""
        lines = "".join(f"{word}\n" for word in words).encode()
        codes, broken, output = self._find_breaks(lines)
        changes_by_line = self._collect_changes(words, codes, broken, output) if output else {}
        texts = insert_hyphens(lines, broken).decode().split("\n")[:-1]
        return [
            (spelling.parse_breaks(text), changes_by_line.get(line, [])) for line, text in enumerate(texts)
        ]

    def explain(self, word: str) -> Explanation:
        """Return the breaks of `word`, with the patterns and exceptions that produce them."""
        if self._compound_hyphenator:
            # Enough for each letter to be in every part, or to end a pattern of every length.
            output = self._find_breaks(word.encode(), max_trace_length=2 * (len(word) + 2) ** 2)[2]
            assert output
            return build_explanation(
                word, *self.readings([word])[0], self._compound_hyphenator.list_applied_lines(output)
            )
        key = spelling.compute_key(spelling.escape_hyphens(word), self.language)
        key = key.translate(dict.fromkeys(map(ord, self._separators), spelling.HYPHEN))
        parts = dict.fromkeys(spelling.split_spelling_at_hyphens(key))
        exceptions = tuple(self._exceptions[part] for part in parts if part in self._exceptions)
        return Explanation(word, self.breaks(word), find_matches(key, self._patterns_by_letters), exceptions)

    def split_text(self, text: str) -> list[str]:
        """Return the parts of the lower-case, hyphenated `text` that programs look up as separate words."""
        sides = spelling.split_text_at_hyphens(text)
        return [part for side in sides for part in side.split("'")] if self._apostrophe_ends_word else sides

    def split_corpus(self, corpus: Corpus) -> Corpus:
        """Return `corpus` with its lines split into words as by `split_text`. Positions are kept."""
        return corpus.split_words_at("'") if self._apostrophe_ends_word else corpus

    def score(self, corpus: Corpus, *, break_before_marks: bool = False) -> Score:
        """Return the score on `corpus`.

        With `break_before_marks`, a break before a combining mark counts, as other programs would make it.
        """
        if not break_before_marks:
            return self._build_gaps(corpus).compute_score()
        corpus = self.split_corpus(corpus)
        gaps = build_unbroken_gaps(corpus, self.left, self.right)
        return gaps._replace(states=gaps.states | self._find_corpus_breaks(corpus)).compute_score()

    def marked(self, corpus: Corpus) -> str:
        """Return `corpus` as patgen's `pattmp`."""
        words = self.split_corpus(corpus)
        broken = self._find_corpus_breaks(words)
        if words is not corpus:
            _filter_breaks(
                broken, words.letters.astype(np.uint32), np.ones_like(broken), self.left, self.right
            )
        return format_pattmp(corpus, broken, self.left, self.right)

    def find_digits(self, corpus: Corpus) -> Array:
        """Return a uint16 for each gap of `corpus`, with bit d − 1 set if a pattern puts the digit d there.

        An exception counts as the digit 10, or 11 at a break.
        """
        digits = self._automaton.find_corpus_digits(self.split_corpus(corpus))
        self._apply_rules(corpus, np.zeros(len(digits), np.uint8), digits)
        return digits

    def disagreements(self, corpus: Corpus) -> Disagreements:
        """Return the bad and missed breaks in `corpus`."""
        gaps = self._build_gaps(corpus)
        bad_positions, missed_positions = gaps.find_positions(BAD), gaps.find_positions(MISSED)
        positions = np.concatenate([bad_positions, missed_positions]).astype(np.int32)
        order = positions.argsort(kind="stable")
        line_starts = corpus.line_starts
        lines = np.searchsorted(line_starts, positions[order], side="right") - 1
        return Disagreements(lines, positions[order] - line_starts[lines], order < len(bad_positions))

    @cached_property
    def trie_nodes(self) -> int:
        """The size of the patterns, as patgen counts it."""
        return notation.count_trie_nodes(self._table)

    @cached_property
    def _patterns_by_letters(self) -> dict[str, list[str]]:
        return group_by_letters(pattern.replace("’", "'") for pattern in self.patterns)

    def _build_gaps(self, corpus: Corpus) -> Gaps:
        corpus = self.split_corpus(corpus)
        return build_broken_gaps(corpus, self.left, self.right, self._find_corpus_breaks(corpus))

    def _find_corpus_breaks(self, corpus: Corpus) -> Array:
        broken = self._automaton.find_corpus_breaks(corpus)
        self._apply_rules(corpus, broken, EMPTY_DIGITS)
        return broken

    def _apply_rules(self, corpus: Corpus, broken: Array, digits: Array) -> None:
        """Update `broken` and `digits` in place by the `.dic` rules, if any. `digits` may be empty."""
        if not self._compound_hyphenator:
            return
        symbols = self._automaton.symbol_table.to_symbols(corpus.alphabet)
        symbols[EDGE] = EDGE
        codes = corpus.alphabet.astype(np.uint32)[corpus.letters]
        # Two words of one line are the sides of a real hyphen.
        codes[corpus.word_starts - 1] = HYPHEN
        codes[corpus.line_starts - 1] = NEWLINE
        self._compound_hyphenator.apply_rules(codes, symbols[corpus.letters], broken, digits)

    def _hyphenate_lines(self, lines: Utf8, with_changes: bool) -> bytes:
        codes, broken, output = self._find_breaks(lines)
        text = insert_hyphens(lines, broken)
        if not with_changes or not output or not len(output.changes):
            return text
        words, texts = str(lines, "utf-8").split("\n"), text.decode().split("\n")
        for line, changes in self._collect_changes(words, codes, broken, output).items():
            texts[line] = insert_breaks_and_changes(words[line], spelling.parse_breaks(texts[line]), changes)
        return "\n".join(texts).encode()

    def _collect_changes(
        self, words: Sequence[str], codes: Array, broken: Array, output: CompoundOutput
    ) -> dict[int, list[SpellingChange]]:
        """Return the spelling changes in `output` by line index, for the lines that have any."""
        assert self._compound_hyphenator
        line_starts = np.append(0, np.flatnonzero(codes == NEWLINE) + 1)
        lines = np.searchsorted(line_starts, output.changes[:, 0], side="right") - 1
        changes_by_line: dict[int, list[SpellingChange]] = {}
        for line, row in zip(lines.tolist(), output.changes.tolist(), strict=True):
            changes_by_line.setdefault(line, []).append(
                self._compound_hyphenator.build_change(row, int(line_starts[line]))
            )
        for line, changes in changes_by_line.items():
            other_breaks = np.flatnonzero(broken[line_starts[line] : line_starts[line + 1]]).tolist()
            other_breaks += [change.start for change in changes]
            changes[:] = [fit_change(change, words[line], other_breaks) for change in changes]
        return changes_by_line

    def _find_breaks(
        self, lines: Utf8, max_trace_length: int = 0
    ) -> tuple[Array, Array, CompoundOutput | None]:
        """Return the code points of `lines` plus a newline, their plain breaks, and the rules' output.

        The breaks are 1 for each code point that one precedes. The output is None if there are no rules.
        """
        codes = to_codes(b"".join([lines, b"\n"]))
        # Only Σ has a lower case that depends on its neighbours; `_class_by_code` lowers all others.
        lookup_codes = codes
        if ord("Σ") in codes:
            lookup_codes = to_codes(
                spelling.strip_breaks(
                    spelling.to_lower(spelling.escape_hyphens(to_text(codes)), self.language)
                )
            )
        symbols, is_allowed = np.empty(len(codes), np.uint32), np.empty(len(codes), np.uint8)
        while not _look_up_classes(lookup_codes, self._class_by_code, symbols, is_allowed):
            self._classify_characters(np.unique(lookup_codes[self._class_by_code[lookup_codes] == 0]))
        broken = self._automaton.find_breaks(symbols)
        _filter_breaks(broken, symbols, is_allowed, self.left, self.right)
        if not self._compound_hyphenator:
            return codes, broken, None
        output = self._compound_hyphenator.apply_rules(codes, symbols, broken, EMPTY_DIGITS, max_trace_length)
        return codes, broken & is_allowed, output

    def _classify_characters(self, codes: Array) -> None:
        """Compute and cache the class of each code point in `codes`."""
        characters = to_text(codes)
        lowered = "".join(spelling.to_lower(character, self.language) for character in characters)
        symbols = self._automaton.symbol_table.to_symbols(to_codes(lowered))
        symbols[[character in self._separators or character.isspace() for character in lowered]] = EDGE
        flags = np.array(
            [CLASSIFIED | COMBINING * is_combining(character) for character in characters], np.uint32
        )
        self._class_by_code[codes] = symbols << SYMBOL_SHIFT | flags


@kernel
def _filter_breaks(broken: Array, symbols: Array, is_allowed: Array, left: int, right: int) -> None:
    """Remove the breaks that are not allowed, or have under `left` letters before or `right` letters after.

    broken: uint8[n], 1 for each symbol that a break precedes; updated in place
    symbols: uint32[n], the text, with EDGE between words
    is_allowed: uint8[n], 0 where no break may precede the symbol
    """
    for i in range(len(broken)):
        broken[i] &= is_allowed[i] & (i >= left)
    for distance in range(-left, right):
        gaps, neighbours = broken[max(-distance, 0) :], symbols[max(distance, 0) :]
        for i in range(min(len(gaps), len(neighbours))):
            gaps[i] &= neighbours[i] != EDGE


@kernel
def _look_up_classes(codes: Array, class_by_code: Array, symbols: Array, is_allowed: Array) -> bool:
    """Look up the class of each code point. Return False if one has no class yet: the output is then invalid.

    codes: uint32[n], code points
    class_by_code: uint32[CODE_POINT_COUNT], symbol << SYMBOL_SHIFT | COMBINING | CLASSIFIED, or 0
    symbols: uint32[n], written
    is_allowed: uint8[n], written: 0 for a combining mark, which no break may precede, else 1
    """
    common_flags = CLASSIFIED
    for i in range(len(codes)):
        character_class = class_by_code[codes[i]]
        common_flags &= character_class
        symbols[i] = character_class >> SYMBOL_SHIFT
        is_allowed[i] = not character_class & COMBINING
    return common_flags == CLASSIFIED
