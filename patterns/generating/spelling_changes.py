"""Learning patterns that change the spelling at a break.

A *site* is an occurrence in a word of the letters that some change replaces. Each pattern is those letters
with a context that only sites with the change have. A greedy set cover selects few patterns that match all
such sites.

    ösz-szeg  ösz-sze-sen  asz-szony    but  kis-szo-ba  rossz-ra
    s9s8ze/sz=sz,1,3   as9s8zo/sz=sz,2,3

The 9 overrides every plain pattern and cannot be overridden, so a context must have no counterexample.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from patterns.engine.dic_rules import Replacement, parse_dic_line
from patterns.engine.pattern_table import (
    PatternTable,
    format_pattern_table,
    join_pattern,
    parse_pattern_table,
    split_pattern,
)
from patterns.formats.libhyphen import MAX_LINE_BYTES, format_change_line, prepare_table
from wordlists.core.text.breaks import make_spelling_change
from wordlists.core.text.spelling_changes import SpellingChange

CHANGE_DIGIT, NO_BREAK_DIGIT = 9, 8


class Respelling(NamedTuple):
    """The `old` letters, and the text that replaces them `before` and `after` the break."""

    old: str
    before: str
    after: str


class ChangeSite(NamedTuple):
    """An occurrence of a respelling's old letters in `word`."""

    word: str  # Between dots.
    start: int
    end: int
    has_change: bool


class ChangeRule(NamedTuple):
    """A respelling and the context in which it applies."""

    left_context: str
    respelling: Respelling
    right_context: str

    @property
    def letters(self) -> str:
        return self.left_context + self.respelling.old + self.right_context

    @property
    def gap(self) -> int:
        return make_spelling_change(len(self.left_context), *self.respelling).gap

    @property
    def line(self) -> str:
        """The rule as a `.dic` line, which also forbids plain breaks among the old letters."""
        start, (old, before, after) = len(self.left_context), self.respelling
        digits = [0] * (start + 1) + [NO_BREAK_DIGIT] * (len(old) - 1) + [0] * (len(self.right_context) + 1)
        digits[self.gap] = CHANGE_DIGIT
        return format_change_line(
            join_pattern(self.letters, tuple(digits)), Replacement(start, len(old), before, after)
        )


RuleCandidate = tuple[ChangeRule, list[ChangeSite]]


def learn_change_patterns(
    changes_by_word: Mapping[str, Sequence[SpellingChange]], min_context_length: int = 1
) -> tuple[str, ...]:
    """Return `.dic` lines that make the changes in `changes_by_word`, which lists every change of each word.

    A pattern has at least `min_context_length` letters of context, or is the whole word.
    """
    positions_by_respelling: dict[Respelling, set[tuple[str, int]]] = defaultdict(set)
    for word, changes in changes_by_word.items():
        for change in changes:
            start, respelling = extract_respelling(change, word)
            positions_by_respelling[respelling].add((word, start))
    candidates = [
        candidate
        for respelling, changed_positions in sorted(positions_by_respelling.items())
        for candidate in _iter_consistent_rules(
            # The next letter determines whether a syllable follows the break, so every context has it.
            _extend_rule(
                ChangeRule("", respelling, ""),
                _find_sites(changes_by_word, respelling.old, changed_positions),
                leftwards=False,
            ),
            min_context_length,
        )
    ]
    return tuple(
        rule.line for rule in sorted(_select_greedy_cover(candidates), key=lambda rule: rule.letters)
    )


def extract_respelling(change: SpellingChange, word: str) -> tuple[int, Respelling]:
    """Return the start offset and the respelling of `change` in `word`.

    libhyphen must replace at least one letter, so a pure insertion includes the preceding letter.
    """
    start = change.start - (change.start == change.end)
    return start, Respelling(
        word[start : change.end], word[start : change.start] + change.before, change.after
    )


def _find_sites(
    words: Iterable[str], old_letters: str, changed_positions: set[tuple[str, int]]
) -> list[ChangeSite]:
    sites = []
    for word in words:
        start = word.find(old_letters)
        while start >= 0:
            sites.append(
                ChangeSite(
                    f".{word}.", start + 1, start + 1 + len(old_letters), (word, start) in changed_positions
                )
            )
            start = word.find(old_letters, start + 1)
    return sites


def _extend_rule(rule: ChangeRule, sites: list[ChangeSite], *, leftwards: bool) -> list[RuleCandidate]:
    """Return the one-letter extensions of `rule` that match a site with the change, each with its `sites`."""
    if (rule.left_context[:1] if leftwards else rule.right_context[-1:]) == ".":
        return []
    sites_by_letter = defaultdict(list)
    for site in sites:
        index = site.start - len(rule.left_context) - 1 if leftwards else site.end + len(rule.right_context)
        sites_by_letter[site.word[index]].append(site)
    left_context, respelling, right_context = rule
    extended_rules = (
        (
            ChangeRule(letter + left_context, respelling, right_context)
            if leftwards
            else ChangeRule(left_context, respelling, right_context + letter),
            group,
        )
        for letter, group in sites_by_letter.items()
        if any(site.has_change for site in group)
    )
    return [(rule, group) for rule, group in extended_rules if len(rule.line.encode()) <= MAX_LINE_BYTES]


def _extend_both_sides(rule: ChangeRule, sites: list[ChangeSite]) -> list[RuleCandidate]:
    return [*_extend_rule(rule, sites, leftwards=True), *_extend_rule(rule, sites, leftwards=False)]


def _iter_consistent_rules(stack: list[RuleCandidate], min_context_length: int) -> Iterator[RuleCandidate]:
    """Extend the rules in `stack` until they match only sites with the change, and yield them."""
    visited_rules = set()
    while stack:
        rule, sites = stack.pop()
        if rule in visited_rules:
            continue
        visited_rules.add(rule)
        has_min_context = (
            len(rule.left_context + rule.right_context) >= min_context_length or rule.letters == sites[0].word
        )
        if has_min_context and all(site.has_change for site in sites):
            yield rule, sites
        else:
            stack += _extend_both_sides(rule, sites)


def _select_greedy_cover(candidates: list[RuleCandidate]) -> list[ChangeRule]:
    """Return rules from `candidates`, by repeatedly selecting the one with the most uncovered sites."""

    def build_heap_entry(
        rule: ChangeRule, sites: list[ChangeSite], uncovered_count: int
    ) -> tuple[int, int, int, int, ChangeRule, list[ChangeSite]]:
        return (
            -uncovered_count,
            -len(sites),
            len(rule.left_context + rule.right_context),
            len(rule.left_context),
            rule,
            sites,
        )

    heap = [build_heap_entry(rule, sites, len(sites)) for rule, sites in candidates]
    heapq.heapify(heap)
    selection, covered_sites = _RuleSelection(), set[ChangeSite]()
    while heap:
        negated_count, *_order, rule, sites = heapq.heappop(heap)
        uncovered_count = sum(site not in covered_sites for site in sites)
        if not uncovered_count:
            continue
        if uncovered_count < -negated_count:
            heapq.heappush(heap, build_heap_entry(rule, sites, uncovered_count))
        elif selection.try_add(rule):
            covered_sites.update(sites)
        else:
            for extended_rule, extended_sites in _extend_both_sides(rule, sites):
                heapq.heappush(heap, build_heap_entry(extended_rule, extended_sites, len(extended_sites)))
    return selection.rules


class _RuleSelection:
    """A set of compatible rules.

    libhyphen applies one line per letter, so rules for different gaps must not end at the same letter.
    """

    def __init__(self) -> None:
        self.rules: list[ChangeRule] = []
        # The distance from a rule's gap to its end: by the rule's letters, and by each suffix of them.
        self._distance_by_letters: dict[str, int] = {}
        self._distances_by_suffix: dict[str, set[int]] = defaultdict(set)

    def try_add(self, rule: ChangeRule) -> bool:
        """Add `rule` unless it conflicts with a selected rule, and return whether it was added."""
        letters = rule.letters
        distance, suffixes = len(letters) - rule.gap, [letters[start:] for start in range(len(letters))]
        if self._distances_by_suffix[letters] - {distance} or any(
            self._distance_by_letters.get(suffix, distance) != distance for suffix in suffixes
        ):
            return False
        self.rules.append(rule)
        self._distance_by_letters[letters] = distance
        for suffix in suffixes:
            self._distances_by_suffix[suffix].add(distance)
        return True


def prepare_with_changes(
    table: PatternTable, changes: Sequence[str], alphabet: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Prepare `table` and `changes` for libhyphen. Return the plain lines, and the lines with a change.

    Every line that ends with a change's letters has that change. In such a line, libhyphen would move the
    change to a plain break at either end of the old letters. So that break is deferred by one letter, with a
    line for each letter of `alphabet`.
    """
    parsed = [parse_dic_line(line) for line in changes]
    replacements = {split_pattern(pattern)[0]: replacement for pattern, replacement in parsed if replacement}

    def find_replacement(letters: str) -> Replacement | None:
        for offset in range(len(letters) if replacements else 0):
            if replacement := replacements.get(letters[offset:]):
                return replacement._replace(start=replacement.start + offset)
        return None

    lines = prepare_table(
        parse_pattern_table([*format_pattern_table(table), *(pattern for pattern, _replacement in parsed)])
    )
    deferred_patterns = [
        f"{letters[:gap]}{digits[gap]}{letters[gap:]}{next_letter}"
        for letters, digits in lines.items()
        if not letters.endswith(".") and (replacement := find_replacement(letters))
        for gap in _find_adjacent_breaks(replacement, digits)
        for next_letter in f"{alphabet}."
    ]
    if deferred_patterns:
        lines = prepare_table(parse_pattern_table([*format_pattern_table(lines), *deferred_patterns]))
    plain_lines, change_lines = [], []
    for letters, digits in sorted(lines.items()):
        if replacement := find_replacement(letters):
            adjacent_gaps = _find_adjacent_breaks(replacement, digits)
            pattern = join_pattern(
                letters, tuple(digit * (gap not in adjacent_gaps) for gap, digit in enumerate(digits))
            )
            change_lines.append(format_change_line(pattern, replacement))
        else:
            plain_lines.append(join_pattern(letters, digits))
    return tuple(plain_lines), tuple(change_lines)


def _find_adjacent_breaks(replacement: Replacement, digits: Sequence[int]) -> list[int]:
    ends = replacement.start, replacement.start + replacement.length
    return [gap for gap in ends if digits[gap] % 2 and digits[gap] != CHANGE_DIGIT]
