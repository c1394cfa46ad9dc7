"""A TeX set of only the preferred breaks, for headings, ragged text and ligatures."""

from collections.abc import Callable, Sequence

from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import DERIVED_SET_RECIPE
from patterns.engine.tuning.distillation import train_recipe
from patterns.generating import MIN_MARKED_BREAK_COUNT
from patterns.generating.levels import Minimums
from patterns.generating.marked_words import MarkedWords, is_preferred
from patterns.patching.exceptions import find_missing_exceptions
from wordlists.core.text.breaks import parse_marked_text
from wordlists.core.text.spelling import insert_breaks, parse_breaks, split_text_at_hyphens, strip_breaks


def train_preferred_patterns(
    words: MarkedWords, minimums: Minimums, on_progress: Callable[[], None]
) -> tuple[str, ...]:
    """Return patterns for the preferred breaks of `words`, or () if under MIN_MARKED_BREAK_COUNT."""
    if words.count_breaks(is_preferred) < MIN_MARKED_BREAK_COUNT:
        return ()
    corpus = words.filter_breaks(is_preferred)
    return train_recipe(
        DERIVED_SET_RECIPE, corpus, *minimums, on_progress=lambda completed, total: on_progress()
    ).patterns


def find_preferred_exceptions(
    patterns: Sequence[str], required_texts: Sequence[str], minimums: Minimums
) -> list[str]:
    """Return exceptions for the marked `required_texts` whose preferred breaks `patterns` get wrong.

    A whole word takes precedence over a side of a real hyphen.
    """
    left, right = minimums
    texts = [
        split_text_at_hyphens(
            insert_breaks(spelling, (break_.gap for break_ in breaks if is_preferred(break_)))
        )
        for spelling, breaks in map(parse_marked_text, required_texts)
    ]
    expected_breaks = {
        strip_breaks(side): tuple(
            gap for gap in parse_breaks(side) if left <= gap <= len(strip_breaks(side)) - right
        )
        for text in sorted(texts, key=lambda text: len(text) == 1)
        for side in text
    }
    return sorted(find_missing_exceptions(Hyphenator(patterns, (), left, right), expected_breaks))
