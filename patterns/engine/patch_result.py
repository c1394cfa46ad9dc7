"""The result of making a pattern set hyphenate given words as listed.

It is in the engine because `tuning.lossless` returns it. The other producers are in `patterns.patching`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patterns.engine.dic_rules import DicRules


class WrongWord(NamedTuple):
    """The `expected` hyphenation of a word, and the `actual` output of a hyphenator."""

    expected: str
    actual: str


@dataclass(frozen=True)
class PatchResult:
    """A complete patched set, with the wrong words if its producer reports them."""

    patterns: tuple[str, ...]
    exceptions: tuple[str, ...] = ()
    rules: DicRules | None = None  # A set with libhyphen's rules has no exceptions.
    wrong_words: Sequence[WrongWord] = ()  # Before the patch.
    failed_words: Sequence[WrongWord] = ()  # After the patch.

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        """Support `patterns, exceptions = make_lossless(...)`."""
        return iter((self.patterns, self.exceptions))
