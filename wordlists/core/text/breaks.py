"""Breaks with kinds, and the notation of a *marked* text, which follows the German `wortliste`.

    marked  Ur<in<.stinkt   Zu{ck/k-k}er=hut   Al-ter~~thum   Noord--Hol-land
    text    Ur-instinkt     Zucker-hut         Al-ter-thum    Noord--Hol-land

`-` is a plain break, `<` follows a prefix, `>` comes before a suffix, and `=` is a compound's joint. More
signs give a higher rank, and dots discourage the break. `{ck/k-k}` changes the spelling at a line's end.

Every text is also a marked text, so `--` is a real hyphen here too. A run of several signs therefore has `~`
where a wortliste has `-`.

`to_plain_text`, `extract_spelling` and `has_kinds` also accept many words, one per line.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from wordlists.core.text.spelling import escape_hyphens, strip_breaks
from wordlists.core.text.spelling_changes import SpellingChange, strip_spelling_changes

KIND_SIGNS = "<>=~.{/}"  # the signs that a plain text never has

_MARK_RUN = re.compile("[-<>=~.]+")
_TOKEN = re.compile(r"([-<>=~.]+)|\{([^/]*)/([^-<>=~.]*)([-<>=~.]+)([^}]*)\}|([^-<>=~.{]+)")
_DISCOURAGED = re.compile(r"[-<>=~]*\.[-<>=~.]*")
_KIND_SIGN = re.compile(f"[{KIND_SIGNS}]")


class BreakKind(StrEnum):
    """The morphological boundary that a break lies on, if any."""

    PLAIN = "plain"
    PREFIX = "prefix"
    SUFFIX = "suffix"
    JOINT = "joint"


SIGN_BY_KIND = {BreakKind.PLAIN: "-", BreakKind.PREFIX: "<", BreakKind.SUFFIX: ">", BreakKind.JOINT: "="}


class Break(NamedTuple):
    """A break at `gap`. `marks` is stored verbatim, since `<<` and `<=` have the same kind and rank."""

    gap: int
    marks: str = "-"
    change: SpellingChange | None = None

    @property
    def kind(self) -> BreakKind:
        """The break's kind. `<=` follows the prefix of a whole compound, and `=>` precedes its suffix."""
        kinds_by_priority = (BreakKind.PREFIX, BreakKind.SUFFIX, BreakKind.JOINT)
        return next((kind for kind in kinds_by_priority if SIGN_BY_KIND[kind] in self.marks), BreakKind.PLAIN)

    @property
    def rank(self) -> int:
        """The rank among breaks of the same kind: 1 for `=`, 2 for `==`."""
        return len(self.marks.rstrip("."))

    @property
    def strength(self) -> int:
        """The rank among breaks of all kinds.

        It is 1 for `-`, 2 for `~~`, 3 for `<` and `>`, 4 for `=`, and 5 for `==`, `<=` and `=>`.
        """
        if "=" in self.marks:
            return 3 + self.rank
        return min(self.rank, 2) if self.kind == BreakKind.PLAIN else 3

    @property
    def discouraged(self) -> bool:
        return self.marks.endswith(".")

    @property
    def span(self) -> tuple[int, int]:
        """The start and end of the letters that it changes. Both are `gap` if it changes none."""
        return (self.change.start, self.change.end) if self.change else (self.gap, self.gap)

    @property
    def is_in_text(self) -> bool:
        """Whether the plain text has this break, so that TeX's patterns should make it."""
        return not self.change and not self.discouraged


def normalise_marks(run: str) -> str:
    """Return the canonical form of a `run` of signs: `.` gives `-.`, and a wortliste's `--` gives `~~`."""
    signs = run.replace(".", "")
    signs = signs.replace("-", "~") if len(signs) > 1 else signs.replace("~", "-") or "-"
    return signs + "." * run.count(".")


def make_spelling_change(start: int, old: str, before: str, after: str) -> SpellingChange:
    """Return the change that replaces the letters `old` at index `start` with `before`, a hyphen and `after`.

    Its gap is the one that `after` follows in the spelling: `Zuc|ker`, `as|szony`.
    """
    end = start + len(old)
    return SpellingChange(max(start, end - len(after)), start, end, before, after)


def parse_marked_text(marked: str) -> tuple[str, list[Break]]:
    """Return the spelling of `marked` and its breaks, in order.

    External input must first pass `normalisation`.
    """
    spelling, breaks = "", []
    for run, old, before, change_marks, after, letters in _TOKEN.findall(marked.replace("--", "\0")):
        if run:
            breaks.append(Break(len(spelling), run))
        elif change_marks:
            change = make_spelling_change(
                len(spelling), old, before.replace("\0", "-"), after.replace("\0", "-")
            )
            breaks.append(Break(change.gap, change_marks, change))
        spelling += old + letters
    return spelling.replace("\0", "-"), breaks


def format_marked_text(spelling: str, breaks: Iterable[Break]) -> str:
    """Return the marked text of `spelling` with `breaks`, none of which may lie in a spelling change."""
    marked, position = "", 0
    for break_ in sorted(breaks, key=lambda break_: break_.gap):
        (start, end), (_gap, marks, change) = break_.span, break_
        if change:
            old, before, after = map(escape_hyphens, (spelling[start:end], change.before, change.after))
            marks = f"{{{old}/{before}{marks}{after}}}"
        marked, position = marked + escape_hyphens(spelling[position:start]) + marks, end
    return marked + escape_hyphens(spelling[position:])


def has_kinds(marked: str) -> bool:
    """Return whether `marked` has a sign that a plain text never has."""
    return bool(_KIND_SIGN.search(marked))


def to_plain_text(marked: str) -> str:
    """Return `marked` with only the breaks that TeX can make, all written `-`."""
    letters = strip_spelling_changes(marked).replace("--", "\0")
    letters = _DISCOURAGED.sub("", letters) if "." in letters else letters
    return _MARK_RUN.sub("-", letters).replace("\0", "--")


def extract_spelling(marked: str) -> str:
    """Return the spelling of the marked text `marked`."""
    return strip_breaks(to_plain_text(marked))


def to_text_fields(marked: str) -> tuple[str, str]:
    """Return an entry's `text` and `marked`: `an<bey` gives `an-bey` and `an<bey`.

    For `ta-ble` the second is empty.
    """
    return (to_plain_text(marked), marked) if has_kinds(marked) else (marked, "")


def with_plain_breaks(marked: str, gaps: Iterable[int]) -> str:
    """Return `marked`, changed so that its plain text has its breaks at `gaps`. All other gaps are unchanged.

    A new break replaces a discouraged break at its gap or a spelling change around it, and inherits that
    one's kind.
    """
    spelling, old_breaks = parse_marked_text(marked)
    plain_gaps = set(gaps)
    breaks = {
        break_.gap: break_ for break_ in old_breaks if break_.gap in plain_gaps or not break_.is_in_text
    }
    for gap in plain_gaps:
        replaced = breaks.pop(gap, None)
        for break_ in list(breaks.values()):
            if break_.span[0] < gap < break_.span[1]:
                replaced = breaks.pop(break_.gap)
        breaks[gap] = Break(gap, replaced.marks.rstrip(".") if replaced else "-")
    return format_marked_text(spelling, breaks.values())
