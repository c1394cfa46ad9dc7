"""The rules of a pattern file that its plain patterns cannot express. All but one are libhyphen's."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct


class DicRules(Struct, frozen=True, omit_defaults=True):
    """The rules that accompany a set of plain patterns, which are those of the file's second level."""

    joints: tuple[str, ...] = ()  # The first level. It splits a word into parts, recursively.
    compound_left: int = 0  # The minimums beside a joint.
    compound_right: int = 0
    no_hyphen: tuple[str, ...] = ()  # No break is made next to these strings.
    changes: tuple[str, ...] = ()  # The second level's patterns that change the spelling.
    # At each letter, libhyphen applies only the longest pattern prefix that ends there. If this is false, all
    # matches apply, as in TeX.
    longest_only: bool = False
    blanks: tuple[str, ...] = ()  # Lines with no digit. With `longest_only` they hide shorter patterns.
    encoding: str = "UTF-8"  # One of libhyphen's minimums counts bytes.
    # As in TeX, if the apostrophe is no letter. It excludes the other fields, and allows exceptions.
    apostrophe_ends_word: bool = False

    @property
    def splits_compounds(self) -> bool:
        """Whether the first level does more than split words at signs such as the apostrophe."""
        return any(character.isalpha() for text in self.joints for character in text)

    @property
    def pattern_count(self) -> int:
        """The number of patterns that the rules add to the plain ones."""
        return len(self.changes) + len(self.joints) * self.splits_compounds

    @property
    def tex_incompatibility(self) -> str:
        """The reason why no single set of TeX patterns gives the same plain breaks, or "" if one does."""
        if self.splits_compounds:
            return "One set of patterns splits compounds, and a second runs on each part."
        if any(character.isalpha() for text in self.no_hyphen for character in text):
            return "NOHYPHEN overrules the patterns beside some letters."
        return ""

    @property
    def tex_loss_reason(self) -> str:
        """The reason why the plain patterns alone would lose breaks, or "" if they would not."""
        return self.tex_incompatibility or (
            "Some patterns change the spelling at a break." if self.changes else ""
        )


TEX_APOSTROPHE_RULES = DicRules(apostrophe_ends_word=True)


def derive_tex_rules(texts: Iterable[str]) -> DicRules | None:
    """Return the rules of a TeX file whose patterns and exceptions are `texts`.

    TeX loads an apostrophe only as a letter, so a file that has one needs no rules. Otherwise it ends a word.
    """
    text = "".join(texts)
    return None if "'" in text or "’" in text else TEX_APOSTROPHE_RULES


def get_libhyphen_rules(rules: DicRules | None) -> DicRules | None:
    """Return `rules` if they come from a `.dic` file, or None."""
    return None if rules == TEX_APOSTROPHE_RULES else rules


class Replacement(NamedTuple):
    """A spelling change: `length` letters from `start` become `before`, a break, and `after`."""

    start: int  # An index into the pattern's letters, in which a dot counts as a letter.
    length: int
    before: str
    after: str


def parse_dic_line(line: str) -> tuple[str, Replacement | None]:
    """Split `line` into its pattern and its replacement, which is None if it has none.

    `as5szony/sz=,2,1` gives `as5szony`, and the replacement of its second letter by `sz` and a break.
    """
    pattern, _, suffix = line.partition("/")
    change, *numbers = suffix.split(",")
    before, separator, after = change.partition("=")
    if not separator:
        return pattern, None
    letters = re.sub("[0-9]", "", pattern)
    start, length = map(_parse_number, numbers[:2]) if len(numbers) > 1 else (1, 0)
    start_index = start - 1 + letters.startswith(".")
    return pattern, Replacement(start_index, length or len(letters.strip(".")), before, after)


def _parse_number(text: str) -> int:
    """Return the integer at the start of `text`, capped at 255, or 0 if there is none."""
    match = re.match("[0-9]+", text)
    return min(int(match[0]), 255) if match else 0
