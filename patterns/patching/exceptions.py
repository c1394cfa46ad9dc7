"""The hyphenation exceptions that make a TeX set reproduce given words."""

from collections.abc import Sequence

import numpy as np

from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from patterns.engine.patch_result import PatchResult
from patterns.patching.words import BreaksBySpelling, HyphenatedWords, compute_breaks
from wordlists.core.entries import Status
from wordlists.core.text.spelling import get_part_at_gap, insert_breaks, strip_breaks


def add_exceptions(
    words: HyphenatedWords,
    statuses: Array,
    patterns: Sequence[str],
    inherited_exceptions: Sequence[str],
    minimums: tuple[int, int],
) -> PatchResult:
    """Extend `inherited_exceptions` until `patterns` hyphenate `words` as listed.

    Programs look up each side of a real hyphen separately, so an exception for one word can make another
    wrong. Then the word with the higher value in `statuses` takes precedence, and a whole word over part of a
    compound. The result's `wrong_words` has only reviewed words.
    """
    exceptions = {strip_breaks(text): text for text in inherited_exceptions}
    priorities: dict[str, tuple[int, bool]] = {}
    wrong_words = None
    while True:
        hyphenator = Hyphenator(patterns, list(exceptions.values()), *minimums)
        errors = hyphenator.disagreements(words.corpus)
        lines = np.unique(errors.lines)
        if wrong_words is None:
            wrong_words = words.compare_output(hyphenator, lines[statuses[lines] == Status.REVIEWED].tolist())
        has_converged = True
        for line, offset in zip(errors.lines.tolist(), errors.offsets.tolist(), strict=True):
            text = words.texts[line]
            part = get_part_at_gap(text, offset)
            spelling, priority = strip_breaks(part), (int(statuses[line]), part == text)
            if priority > priorities.get(spelling, (0, False)):
                priorities[spelling], exceptions[spelling] = priority, part
                has_converged = False
        if has_converged:
            return PatchResult(
                tuple(patterns),
                tuple(sorted(exceptions.values())),
                wrong_words=wrong_words,
                failed_words=words.compare_output(hyphenator, lines.tolist()),
            )


def find_missing_exceptions(hyphenator: Hyphenator, expected_breaks: BreaksBySpelling) -> list[str]:
    """Return an exception for each spelling to which `hyphenator` does not give its `expected_breaks`."""
    actual_breaks = compute_breaks(hyphenator, list(expected_breaks))
    return [
        insert_breaks(spelling, breaks)
        for spelling, breaks in expected_breaks.items()
        if actual_breaks[spelling] != breaks
    ]
