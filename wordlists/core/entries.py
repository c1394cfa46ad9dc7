"""`Entry`, a word in a list with its hyphenation and provenance, and functions that derive entries.

No Django.

`text` and `marked` both derive from one marked text, so callers never assign them. Use `from_text`,
`with_text` and `Entry.with_hyphenation`, or `blocks.with_texts` for a block:

    entry = Entry.from_text("anbey", "an<bey", Status.SOURCED)  # text "an-bey", marked "an<bey"
    entry.with_text("an-bey")                                   # text "an-bey", marked ""
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wordlists.core.text.breaks import extract_spelling, to_text_fields, with_plain_breaks
from wordlists.core.text.kinds import (
    find_kind_conflicts,
    intersect_breaks,
    strip_kinds_at,
    transfer_to_spelling,
)
from wordlists.core.text.spelling import (
    escape_hyphens,
    insert_breaks,
    parse_breaks,
    split_spelling_at_hyphens,
    strip_breaks,
)


class Status(IntEnum):
    """The status of an entry. The values are stored, and a higher value has more authority."""

    ABSENT = 0  # only in a change set, where it removes the word from the list
    BARE = 1
    PREDICTED = 2
    SOURCED = 3
    REVIEWED = 4
    EXCLUDED = 5


VERIFIED_STATUSES = (Status.SOURCED, Status.REVIEWED)
HYPHENATED_STATUSES = (Status.PREDICTED, *VERIFIED_STATUSES)


# In these structs, gc=False saves 6% of the time of an import.
class Hyphenation(Struct, frozen=True, array_like=True, gc=False):
    """One way to break a word.

    Within `left_margin` and `right_margin` of an edge, a gap with no break is unknown.
    """

    text: str
    source: int = 0
    left_margin: int = 2
    right_margin: int = 2
    removed: bool = False  # in a conflict: a newer version of the source no longer has the word
    marked: str = ""  # as `Entry.marked`

    @classmethod
    def from_text(
        cls, marked_text: str, source: int = 0, left_margin: int = 2, right_margin: int = 2
    ) -> "Hyphenation":
        """Return a hyphenation whose `text` and `marked` derive from `marked_text`."""
        text, marked = to_text_fields(marked_text)
        return cls(text, source, left_margin, right_margin, False, marked)

    @property
    def marked_text(self) -> str:
        return self.marked or self.text

    def with_text(self, marked_text: str) -> "Hyphenation":
        """Return a copy whose `text` and `marked` derive from `marked_text`."""
        text, marked = to_text_fields(marked_text)
        return replace(self, text=text, marked=marked)

    @property
    def known_gaps(self) -> set[int]:
        """The gaps that have a break or lie outside the margins, which also apply at each real hyphen."""
        gaps, start = set(parse_breaks(self.text)), 0
        for part in split_spelling_at_hyphens(strip_breaks(self.text)):
            gaps.update(range(start + self.left_margin, start + len(part) - self.right_margin + 1))
            start += len(part) + 1
        return gaps

    def find_break_conflicts(self, other: "Hyphenation") -> set[int]:
        """Return the gaps that are known in both hyphenations, and where only one of them has a break."""
        differing_gaps = set(parse_breaks(self.text)) ^ set(parse_breaks(other.text))
        return differing_gaps and differing_gaps & self.known_gaps & other.known_gaps

    def find_conflicting_gaps(self, other: "Hyphenation") -> set[int]:
        """Return the gaps of `find_break_conflicts`, and those to which `other` gives a different kind."""
        gaps = self.find_break_conflicts(other)
        return gaps | find_kind_conflicts(self.marked, other.marked) if self.marked and other.marked else gaps


class Entry(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A word in a list. Reports store entries by position, so add a new field at the end, with a default."""

    key: str
    text: str  # the first spelling, with the listed breaks
    status: Status
    source: int = 0  # id of the Source of the listed breaks, or else of the word; 0 if no file gave them
    left_margin: int = 2
    right_margin: int = 2
    frequency: int = 0
    weight: int = 1
    other_sources: tuple[int, ...] = ()  # ids of further Sources that have the word
    conflicting_hyphenations: tuple[Hyphenation, ...] = ()  # in unresolved conflict with the listed one
    reviewer: int = 0
    # The marked texts of an ambiguous word, each with its own capitals. `text` has the breaks they share.
    variants: tuple[str, ...] = ()
    gap_weights: tuple[tuple[int, int], ...] = ()
    source_line: str = ""  # as imported from a wortliste; the breaks may have changed since
    stems: tuple[str, ...] = ()  # spellings of the words that this is a form of, as a dictionary gave them
    marked: str = ""  # the text with the kinds of its breaks; empty if all are plain
    # The case variants that a plain list of bare words gave, such as `Polish` and `polish`.
    spellings: tuple[str, ...] = ()
    is_loanword: bool = False  # a reviewer's mark: its breaks are no evidence about unmarked words

    @classmethod
    def from_text(cls, key: str, marked_text: str, status: Status, **fields: Any) -> "Entry":
        """Return an entry with `fields`, whose `text` and `marked` derive from `marked_text`."""
        text, marked = to_text_fields(marked_text)
        return cls(key, text, status, marked=marked, **fields)

    def with_text(self, marked_text: str, **changes: Any) -> "Entry":
        """Return a copy with `changes`, whose `text` and `marked` derive from `marked_text`.

        All other fields are preserved, including `variants`; `with_marked` drops those.
        """
        text, marked = to_text_fields(marked_text)
        return replace(self, text=text, marked=marked, **changes)

    def with_hyphenation(self, hyphenation: Hyphenation) -> "Entry":
        """Return a copy with the text, kinds, source and margins of `hyphenation`."""
        return replace(
            self,
            text=hyphenation.text,
            marked=hyphenation.marked,
            source=hyphenation.source,
            left_margin=hyphenation.left_margin,
            right_margin=hyphenation.right_margin,
        )

    @property
    def spelling(self) -> str:
        return strip_breaks(self.text)

    @property
    def breaks(self) -> tuple[int, ...]:
        return parse_breaks(self.text)

    @property
    def marked_text(self) -> str:
        """The text with the kinds of its breaks, if it has any."""
        return self.marked or self.text

    @property
    def hyphenation(self) -> Hyphenation:
        """The listed hyphenation."""
        return Hyphenation(self.text, self.source, self.left_margin, self.right_margin, False, self.marked)

    @property
    def hyphenations(self) -> tuple[Hyphenation, ...]:
        """The listed hyphenation, followed by the conflicting ones."""
        return self.hyphenation, *self.conflicting_hyphenations

    @property
    def sources(self) -> set[int]:
        """The ids of all sources that have the word."""
        return {
            self.source,
            *self.other_sources,
            *(conflict.source for conflict in self.conflicting_hyphenations),
        } - {0}

    @property
    def conflicting_gaps(self) -> set[int]:
        """The gaps where two of the entry's hyphenations disagree on whether there is a break."""
        broken_gaps, unbroken_gaps = set[int](), set[int]()
        for hyphenation in self.hyphenations if self.conflicting_hyphenations else ():
            breaks = parse_breaks(hyphenation.text)
            broken_gaps.update(breaks)
            unbroken_gaps.update(hyphenation.known_gaps.difference(breaks))
        return broken_gaps & unbroken_gaps

    @property
    def agreed_text(self) -> str:
        """The text that is exported, without breaks at `conflicting_gaps`.

        A reviewed entry keeps all its breaks.
        """
        if not self.conflicting_hyphenations or self.status == Status.REVIEWED:
            return self.text
        return insert_breaks(self.spelling, set(self.breaks) - self.conflicting_gaps)

    @property
    def agreed_marked(self) -> str:
        """`agreed_text`, with the kinds that are not in conflict."""
        if not self.marked:
            return self.agreed_text
        if not self.conflicting_hyphenations or self.status == Status.REVIEWED:
            return self.marked
        gaps = {
            gap
            for conflict in self.conflicting_hyphenations
            for gap in conflict.find_conflicting_gaps(self.hyphenation)
        }
        return with_plain_breaks(strip_kinds_at(self.marked, gaps), parse_breaks(self.agreed_text))

    @property
    def case_variants(self) -> list[str]:
        """A marked text for each spelling, such as `Po-lish` and `pol-ish`.

        Empty if the word has only one spelling.
        """
        variants_by_spelling: dict[str, list[str]] = {}
        for variant in self.variants:
            variants_by_spelling.setdefault(extract_spelling(variant), []).append(variant)
        return (
            list(map(intersect_breaks, variants_by_spelling.values()))
            if len(variants_by_spelling) > 1
            else []
        )


SOURCE_FIELDS = ("source", "other_sources", "conflicting_hyphenations")  # what `Entry.sources` reads


def make_absent_entry(key: str) -> Entry:
    """Return the entry that removes `key` from a list."""
    return Entry(key, "", Status.ABSENT)


def with_marked(entry: Entry, marked_text: str) -> Entry:
    """Return `entry` with `marked_text` as its only hyphenation, or unchanged if that is already its text."""
    return entry if marked_text == entry.marked_text else entry.with_text(marked_text, variants=())


def with_variants(entry: Entry, variants: Sequence[str]) -> Entry:
    """Return `entry`, in its own spelling, with each marked text in `variants` as a correct hyphenation."""
    variants = tuple(dict.fromkeys(variants))
    merged = with_marked(entry, transfer_to_spelling(intersect_breaks(variants), entry.spelling))
    return replace(merged, variants=variants if len(variants) > 1 else ())


def with_breaks(entry: Entry, breaks: Iterable[int]) -> Entry:
    """Return `entry` with `breaks`. It keeps its spelling and status, and the other gaps keep their kinds."""
    text = insert_breaks(entry.spelling, breaks)
    if text == entry.text:
        return entry
    return with_marked(entry, with_plain_breaks(entry.marked, parse_breaks(text)) if entry.marked else text)


def detach_source(entry: Entry) -> Entry:
    """Move the `source` of a sourced `entry` to `other_sources`, where it counts only as having the word.

    Use it for an entry whose hyphenation no source gave.
    """
    if entry.status != Status.SOURCED or not entry.source:
        return entry
    return replace(entry, source=0, other_sources=tuple(sorted({entry.source, *entry.other_sources})))


def as_bare(entry: Entry) -> Entry:
    """Return `entry` with the status BARE, and without breaks or variants."""
    return entry.with_text(escape_hyphens(entry.spelling), variants=(), status=Status.BARE, is_loanword=False)


def clear_conflicts(entry: Entry) -> Entry:
    """Return `entry` without conflicting hyphenations. Their sources move to `other_sources`."""
    return replace(
        entry, conflicting_hyphenations=(), other_sources=tuple(sorted(entry.sources - {entry.source}))
    )
