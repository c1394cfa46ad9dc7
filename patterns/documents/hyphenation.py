"""Giving a document the soft hyphens of a set of patterns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from wordlists.core.text.house_style import HouseStyle, split_components
from wordlists.core.text.spelling import escape_hyphens, satisfies_minimums, to_lower, unify_punctuation
from wordlists.formats.decoding import strip_compression_suffix
from wordlists.formats.documents.soft_hyphens import BreakFinder, insert_soft_hyphens
from wordlists.formats.readers import prefix_errors

if TYPE_CHECKING:
    from patterns.engine.hyphenator import Hyphenator
    from patterns.models import PatternSet

# Returns the decided breaks of those of the given keys that have any decision.
DecisionLoader = Callable[[Collection[str]], Mapping[str, tuple[int, ...]]]


def build_break_finder(
    hyphenator: "Hyphenator", style: HouseStyle, load_decisions: DecisionLoader = lambda keys: {}
) -> BreakFinder:
    """Return the `BreakFinder` of `hyphenator`. It omits the breaks that change the spelling.

    The results of `load_decisions` override the patterns, and the house `style` overrides both.
    """

    def find_breaks(words: Sequence[str]) -> list[tuple[int, ...]]:
        spellings = list(map(unify_punctuation, words))
        all_breaks = [breaks for breaks, _changes in hyphenator.readings(spellings)]
        keys = to_lower("\n".join(spellings), hyphenator.language).splitlines()
        if decisions := load_decisions({*keys, *split_components(keys)}):
            all_breaks = [
                _apply_decisions(key, breaks, decisions, hyphenator)
                for key, breaks in zip(keys, all_breaks, strict=True)
            ]
        if unbroken_keys := style.find_unbroken_keys(spellings):
            all_breaks = [
                style.filter_breaks(spelling, breaks, unbroken_keys)
                for spelling, breaks in zip(spellings, all_breaks, strict=True)
            ]
        return all_breaks

    return find_breaks


def _apply_decisions(
    key: str, breaks: tuple[int, ...], decisions: Mapping[str, tuple[int, ...]], hyphenator: "Hyphenator"
) -> tuple[int, ...]:
    """Return the `breaks` of `key`, replaced by `decisions` on it or its units, within the minimums."""
    gaps, start = set(breaks), 0
    for unit in [key] if key in decisions else hyphenator.split_text(escape_hyphens(key)):
        if unit in decisions:
            gaps.difference_update(range(start, start + len(unit)))
            gaps.update(
                start + gap
                for gap in decisions[unit]
                if satisfies_minimums(unit[:gap], unit[gap:], hyphenator.left, hyphenator.right)
            )
        start += len(unit) + 1
    return tuple(sorted(gaps))


def hyphenate_upload(
    pattern_set: "PatternSet", data: bytes, name: str, language: str = ""
) -> tuple[str, bytes]:
    """Return the file name and the bytes of the document `data`, with the soft hyphens of `pattern_set`.

    `language` is the mark of the text to hyphenate, by default the project's language. The project's
    decisions and house style override the patterns.
    """
    from wordlists.core.entries import Status
    from wordlists.store.words import find_words  # The command on files has no database.

    project = pattern_set.project

    def load_decisions(keys: Collection[str]) -> dict[str, tuple[int, ...]]:
        entries = (word.entry for word in find_words(project, keys).values())
        return {entry.key: entry.breaks for entry in entries if entry.status == Status.REVIEWED}

    find_breaks = build_break_finder(pattern_set.get_hyphenator(), project.house_style, load_decisions)
    with prefix_errors(name):
        document = insert_soft_hyphens(data, name, language or project.language, find_breaks)
    path = PurePath(strip_compression_suffix(name))
    return f"{path.stem}-hyphenated{path.suffix}", document.data
