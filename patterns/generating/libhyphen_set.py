"""Building a pattern set for libhyphen that hyphenates the required words correctly."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec import structs

from patterns.engine.dic_rules import DicRules
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import to_text
from patterns.engine.patch_result import PatchResult
from patterns.engine.pattern_table import (
    format_pattern_table,
    parse_pattern_table,
)
from patterns.formats.libhyphen import prepare_table
from patterns.formats.libreoffice import add_short_word_exceptions, build_dic_table
from patterns.formats.package import PatternPackage, PortablePackage
from patterns.generating.levels import (
    Minimums,
    build_first_level,
    build_splitter,
    train_second_level,
)
from patterns.generating.marked_words import MarkedWords
from patterns.generating.spelling_changes import (
    extract_respelling,
    learn_change_patterns,
    prepare_with_changes,
)
from patterns.patching.exceptions import find_missing_exceptions
from patterns.patching.two_levels import ChangesBySpelling, patch_two_levels
from patterns.patching.words import compute_breaks
from wordlists.core.text.breaks import parse_marked_text, to_plain_text
from wordlists.core.text.spelling import (
    HYPHEN,
    satisfies_minimums,
    strip_breaks,
)
from wordlists.core.text.spelling_changes import SpellingChange

# With fewer words that have no change, a list has too few negative examples.
MIN_UNCHANGED_COUNT, MIN_UNCHANGED_RATIO = 1000, 4
FALLBACK_CONTEXT_LENGTH = 4


def build_libhyphen_set(
    patterns: Sequence[str],
    exceptions: Sequence[str],
    minimums: Minimums,
    joints: Sequence[str],
    words: MarkedWords,
    required_texts: Sequence[str] = (),
    unverified_spellings: Iterable[str] = (),
) -> PatchResult | None:
    """Extend the TeX set's `patterns` and `exceptions` with `joints` and the spelling changes in `words`.

    Return None if the result would express no more than the TeX set. The marked `required_texts` get their
    own changes, and the plain breaks that the TeX set gives them. `unverified_spellings` are negative
    examples, used only if `words` has too few.
    """
    required_changes = _collect_changes(required_texts, minimums)
    examples, min_context_length = _select_examples(
        _collect_changes(words.texts, minimums), required_changes, unverified_spellings
    )
    if not joints and not examples:
        return None
    overrides = {word: changes for word, changes in required_changes.items() if word in examples}
    required_words = list(dict.fromkeys([*required_changes, *map(strip_breaks, exceptions)]))
    expected_breaks = compute_breaks(Hyphenator(patterns, exceptions, *minimums), required_words)
    first_level_rules = build_first_level(joints, words.corpus, minimums)
    second_level_patterns = train_second_level(patterns, first_level_rules, words.corpus, minimums)
    # Pyphen runs the second level on whole words, so they must be right there too.
    unsplit_hyphenator = Hyphenator(second_level_patterns, exceptions, *minimums)
    base_exceptions = [*exceptions, *find_missing_exceptions(unsplit_hyphenator, expected_breaks)]
    alphabet = to_text(words.corpus.alphabet[1:])

    def build_hyphenator(rules: DicRules, extra_exceptions: Iterable[str]) -> Hyphenator:
        changes = learn_change_patterns(
            _split_into_parts(examples, rules) | _split_into_parts(overrides, rules), min_context_length
        )
        package = PatternPackage(
            second_level_patterns,
            (*base_exceptions, *extra_exceptions),
            typesetting_minimums=minimums,
            alphabet=alphabet,
        )
        table = build_dic_table(add_short_word_exceptions(PortablePackage(package)))
        # Pyphen does not support levels, and would break beside a hyphen.
        plain_lines, change_lines = prepare_with_changes(table | {HYPHEN: (2, 2)}, changes, alphabet)
        joint_lines = format_pattern_table(prepare_table(parse_pattern_table(rules.joints)))
        rules = structs.replace(rules, joints=joint_lines, changes=change_lines, longest_only=True)
        return Hyphenator(plain_lines, (), *minimums, rules=rules)

    result = patch_two_levels(first_level_rules, build_hyphenator, expected_breaks, required_changes)
    return result if result.rules and result.rules.tex_loss_reason else None


def _collect_changes(texts: Sequence[str], minimums: Minimums) -> ChangesBySpelling:
    """Return, for each spelling in `texts`, the changes that all its hyphenations have."""
    spellings = strip_breaks(to_plain_text("\n".join(texts))).split("\n") if texts else []
    changes_by_spelling: ChangesBySpelling = {}
    for spelling, text in zip(spellings, texts, strict=True):
        changes = _parse_usable_changes(text, minimums) if "{" in text else []
        changes_by_spelling[spelling] = [
            change for change in changes_by_spelling.get(spelling, changes) if change in changes
        ]
    return changes_by_spelling


def _parse_usable_changes(text: str, minimums: Minimums) -> list[SpellingChange]:
    """Return the changes in `text` that are not discouraged, and that satisfy `minimums` on both lines."""
    spelling, breaks = parse_marked_text(text)
    changes = (break_.change for break_ in breaks if break_.change and not break_.discouraged)
    return [change for change in changes if satisfies_minimums(*change.apply_to(spelling), *minimums)]


def _select_examples(
    listed_changes: ChangesBySpelling,
    required_changes: ChangesBySpelling,
    unverified_spellings: Iterable[str],
) -> tuple[ChangesBySpelling, int]:
    """Return the words that contain letters that some change replaces, and the minimum context length."""
    all_changes = listed_changes | required_changes
    replaced_strings = {
        extract_respelling(change, word)[1].old for word, changes in all_changes.items() for change in changes
    }
    changed_count = sum(map(bool, all_changes.values()))
    has_min_negatives = len(all_changes) - changed_count >= max(
        MIN_UNCHANGED_COUNT, MIN_UNCHANGED_RATIO * changed_count
    )
    if replaced_strings and not has_min_negatives:
        all_changes = {word: [] for word in unverified_spellings} | all_changes
    examples = {
        word: changes
        for word, changes in all_changes.items()
        if any(replaced in word for replaced in replaced_strings)
    }
    return examples, 1 if has_min_negatives else FALLBACK_CONTEXT_LENGTH


def _split_into_parts(words: ChangesBySpelling, rules: DicRules) -> ChangesBySpelling:
    """Return `words` split at joints and hyphens, as the second level receives them.

    A whole word takes precedence over a part with the same spelling.
    """
    part_changes: ChangesBySpelling = {}
    word_changes: ChangesBySpelling = {}
    for word, joints in compute_breaks(build_splitter(rules), list(words)).items():
        hyphen_boundaries = (
            index + offset for index, letter in enumerate(word) if letter == HYPHEN for offset in (0, 1)
        )
        boundaries = sorted({0, *joints, *hyphen_boundaries, len(word)})
        for start, end in pairwise(boundaries):
            inner_changes = [
                change
                for change in words[word]
                if start <= change.start and start < change.gap < end >= change.end
            ]
            (part_changes if len(boundaries) > 2 else word_changes)[word[start:end]] = [
                change._replace(gap=change.gap - start, start=change.start - start, end=change.end - start)
                for change in inner_changes
            ]
    return part_changes | word_changes
