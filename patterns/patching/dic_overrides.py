"""Whole-word patterns for the words of a `.dic` file that libhyphen still gets wrong after the search."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from patterns.engine.explanation import Explanation
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.pattern_table import PatternTable, compute_word_levels
from patterns.formats.dic_editor import DicEditor
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.overrides import MAX_DIGIT, compute_override_digits, find_wrong_gaps
from wordlists.core.text.spelling import parse_breaks, split_text_at_hyphens, strip_breaks


def override_wrong_parts(
    file: EditablePatternFile, hyphenator: Hyphenator, texts: list[str], keep_joints: bool
) -> EditablePatternFile:
    """Return `file`, which has libhyphen rules, with a whole-word pattern for each wrong part of `texts`.

    The pattern also fixes other compounds with that part. If a wrong gap is near a joint, or `keep_joints` is
    false, a first-level pattern prevents the word from being split.
    """
    rules, texts = hyphenator.rules, [text for text in texts if file.can_encode(text)]
    if not rules or not texts:
        return file
    first_level = DicEditor(file.data, file.name, joints=True)
    second_level = DicEditor(file.data, file.name)
    joints, patterns = PatternTable(), PatternTable()
    joint_offsets = range(1 - max(rules.compound_right, 2), max(rules.compound_left, 1))
    for text in texts:
        word, breaks = strip_breaks(text), set(parse_breaks(text))
        explanation = hyphenator.explain(word)
        wrong_gaps = _find_gaps_to_override(explanation, breaks)
        change_gaps = {change.gap for change in explanation.changes}
        is_near_joint = any(
            gap - joint in joint_offsets for gap in wrong_gaps for joint in explanation.joints
        )
        disable_split = rules.splits_compounds and (is_near_joint or not keep_joints)
        spans = (match.span() for match in re.finditer("[^-']+", word))
        for start, end in spans if disable_split else pairwise([0, *explanation.joints, len(word)]):
            part, inner_gaps = word[start:end], set(range(start + 1, end))
            if not (target_gaps := wrong_gaps & inner_gaps):
                continue
            if disable_split:
                for spelling, offset in {(word, 0), (part, start)}:
                    joints |= _build_override(first_level, spelling, offset, inner_gaps, set(), set())
                target_gaps = inner_gaps - (change_gaps - wrong_gaps)
            patterns |= _build_override(second_level, part, start, target_gaps, breaks, change_gaps)
    file = _add_patterns(file, second_level, patterns)
    return _add_patterns(file, DicEditor(file.data, file.name, joints=True), joints) if joints else file


def _find_gaps_to_override(explanation: Explanation, expected_breaks: set[int]) -> set[int]:
    """Return the gaps where `explanation` differs from `expected_breaks`.

    A break among the letters of a spelling change replaces that change, so its gap is included.
    """
    wrong_gaps = expected_breaks ^ set(explanation.breaks)
    return wrong_gaps | {
        change.gap
        for change in explanation.changes
        if wrong_gaps.intersection(range(change.start + 1, change.end + 1))
    }


def _build_override(
    editor: DicEditor, part: str, start: int, gaps: set[int], breaks: set[int], change_gaps: set[int]
) -> PatternTable:
    """Return the whole-word pattern that makes `part` agree with `breaks` at `gaps`, or {} if it does.

    All gaps are relative to a word in which `part` is at index `start`.
    """
    levels = editor.compute_levels(part)
    wrong_gaps = find_wrong_gaps(levels, (gap - start for gap in gaps), {gap - start for gap in breaks})
    digits = compute_override_digits(levels, wrong_gaps)
    for gap in gaps & breaks & change_gaps:  # A plain break must outrank the spelling change there.
        index = gap - start + 1
        digits[index] = digits[index] or levels[index] + 2
    digits = [digit if digit <= MAX_DIGIT else 0 for digit in digits]
    return {f".{part}.": tuple(digits)} if any(digits) else {}


def override_skipped_matches(
    old_file: EditablePatternFile,
    new_file: EditablePatternFile,
    new_hyphenator: Hyphenator,
    correction_texts: Iterable[str],
    protected_texts: Iterable[str],
) -> EditablePatternFile:
    """Return `new_file` with a whole-word pattern for each word that libhyphen gets wrong.

    Many `.dic` files hold plain TeX patterns, and libhyphen skips some of their matches. In
    `protected_texts`, only the gaps that were correct with `old_file` are overridden.
    """
    editor, patterns = DicEditor(new_file.data, new_file.name), PatternTable()
    expected_texts = new_hyphenator.hyphenate(strip_breaks("\n".join(correction_texts))).split()
    affected_texts = _select_affected_texts(old_file.table, new_file.table, protected_texts)
    old_editor = DicEditor(old_file.data, old_file.name) if affected_texts else None
    for texts, baseline_editor in (expected_texts, None), (affected_texts, old_editor):
        for part in _iter_parts(texts, editor.splits_at_apostrophes):
            word, breaks = strip_breaks(part), parse_breaks(part)
            gaps = range(new_hyphenator.left, len(word) - new_hyphenator.right + 1)
            wrong_gaps = find_wrong_gaps(editor.compute_levels(word), gaps, breaks)
            if wrong_gaps and baseline_editor:
                old_wrong_gaps = find_wrong_gaps(baseline_editor.compute_levels(word), wrong_gaps, breaks)
                wrong_gaps = [gap for gap in wrong_gaps if gap not in old_wrong_gaps]
            if wrong_gaps and new_file.can_encode(word):
                # The lowest digit of the right parity that is not below the matches that TeX applies.
                levels = compute_word_levels(new_file.table, word)
                patterns[f".{word}."] = tuple(
                    min(level + (level + (gap in breaks)) % 2, MAX_DIGIT) if gap in wrong_gaps else 0
                    for gap, level in enumerate(levels, -1)
                )
    return _add_patterns(new_file, editor, patterns) if patterns else new_file


def _select_affected_texts(
    old_table: PatternTable, new_table: PatternTable, texts: Iterable[str]
) -> list[str]:
    """Return those `texts` that contain the letters of a pattern that `new_table` adds or changes."""
    changed_letters = [key.strip(".") for key, digits in new_table.items() if old_table.get(key) != digits]
    if not changed_letters:
        return []
    changed_regex = re.compile("|".join(map(re.escape, changed_letters)))
    return [text for text in texts if changed_regex.search(strip_breaks(text))]


def _iter_parts(texts: Iterable[str], splits_at_apostrophes: bool) -> Iterator[str]:
    """Yield the parts of `texts` that libhyphen matches separately."""
    for text in texts:
        for side in split_text_at_hyphens(text):
            yield from side.split("'") if splits_at_apostrophes else [side]


def _add_patterns(
    file: EditablePatternFile, editor: DicEditor, patterns: PatternTable
) -> EditablePatternFile:
    """Return `file` with `patterns` appended to the level that `editor` has parsed."""
    editor.add_patterns(patterns)
    return replace(file, data=editor.serialise(in_place=False))
