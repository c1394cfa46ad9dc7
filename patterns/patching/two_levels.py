"""Making a generated libhyphen set, which may have two levels and spelling changes, reproduce given words."""

from collections.abc import Callable, Iterable

from msgspec import structs

from patterns.engine.dic_rules import DicRules
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.patch_result import PatchResult, WrongWord
from patterns.engine.pattern_table import (
    compute_word_levels,
    format_pattern_table,
    join_pattern,
    parse_pattern_table,
)
from patterns.formats.libhyphen import MAX_LINE_BYTES
from patterns.patching.words import BreaksBySpelling
from wordlists.core.text.spelling import HYPHEN, insert_breaks, split_spelling_at_hyphens
from wordlists.core.text.spelling_changes import SpellingChange, insert_breaks_and_changes

MAX_PASS_COUNT = 5
INHIBITING_DIGIT = 8  # It overrides every trained digit of the first level.
MAX_EXCEPTION_BYTES = MAX_LINE_BYTES * 3 // 4  # The remainder of the line is for digits.

ChangesBySpelling = dict[str, list[SpellingChange]]


def patch_two_levels(
    first_level_rules: DicRules,
    build_hyphenator: Callable[[DicRules, Iterable[str]], Hyphenator],
    expected_breaks: BreaksBySpelling,
    expected_changes: ChangesBySpelling,
) -> PatchResult:
    """Return a libhyphen set that gives each word its `expected_breaks` and, if listed, `expected_changes`.

    `build_hyphenator(rules, exceptions)` builds the set from a first level and additional exceptions. A wrong
    word is no longer split, and becomes an exception. That can make a compound that contains it wrong, so up
    to MAX_PASS_COUNT passes are made.
    """
    # A word with a change is never split, since the hyphenator cannot check a break directly after a change.
    unsplit_words = [
        word for word, changes in expected_changes.items() if changes and _is_within_line_limit(word)
    ]
    exceptions: dict[str, str] = {}
    for _pass in range(MAX_PASS_COUNT):
        exceptions |= {word: insert_breaks(word, expected_breaks[word]) for word in unsplit_words}
        hyphenator = build_hyphenator(_forbid_splitting(first_level_rules, exceptions), exceptions.values())
        failed_words = _find_wrong_words(hyphenator, expected_breaks, expected_changes)
        unsplit_words = [
            word for word in failed_words if word not in exceptions and _is_within_line_limit(word)
        ]
        if not unsplit_words:
            break
    return PatchResult(hyphenator.patterns, rules=hyphenator.rules, failed_words=list(failed_words.values()))


def _is_within_line_limit(word: str) -> bool:
    return len(word.encode()) <= MAX_EXCEPTION_BYTES


def _forbid_splitting(rules: DicRules, words: Iterable[str]) -> DicRules:
    """Return `rules` with a first level that splits `words` only at their hyphens."""
    table = parse_pattern_table(rules.joints)
    inhibiting_patterns = []
    for word in {side for spelling in words for side in (spelling, *split_spelling_at_hyphens(spelling))}:
        dotted = f".{word}."
        digits = (
            INHIBITING_DIGIT
            * (digit % 2 and HYPHEN not in dotted[gap - 1 : gap + 1] and 1 < gap <= len(word))
            for gap, digit in enumerate(compute_word_levels(table, word))
        )
        inhibiting_patterns.append(join_pattern(dotted, tuple(digits)))
    return structs.replace(
        rules, joints=format_pattern_table(parse_pattern_table([*rules.joints, *inhibiting_patterns]))
    )


def _find_wrong_words(
    hyphenator: Hyphenator, expected_breaks: BreaksBySpelling, expected_changes: ChangesBySpelling
) -> dict[str, WrongWord]:
    """Return the expected and actual marked text of each word that `hyphenator` gets wrong, by spelling."""
    wrong_words = {}
    for word, (breaks, changes) in zip(
        expected_breaks, hyphenator.readings(list(expected_breaks)), strict=True
    ):
        word_changes = expected_changes.get(word, changes)
        plain_breaks = [
            gap
            for gap in expected_breaks[word]
            if not any(change.start < gap <= change.end for change in word_changes)
        ]
        changes_match = [change.apply_to(word) for change in changes] == [
            change.apply_to(word) for change in word_changes
        ]
        if list(breaks) != plain_breaks or not changes_match:
            wrong_words[word] = WrongWord(
                insert_breaks_and_changes(word, plain_breaks, word_changes),
                insert_breaks_and_changes(word, breaks, changes),
            )
    return wrong_words
