"""Merging two entries for the same word."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wordlists.core.entries import (
    VERIFIED_STATUSES,
    Entry,
    Hyphenation,
    Status,
    clear_conflicts,
    with_breaks,
    with_marked,
    with_variants,
)
from wordlists.core.text.breaks import extract_spelling, with_plain_breaks
from wordlists.core.text.kinds import compute_signature, merge_kinds, transfer_to_spelling
from wordlists.core.text.spelling import insert_breaks, normalise_apostrophes, parse_breaks, strip_breaks


def merge_sources(entry: Entry, incoming: Entry) -> Entry:
    """Return `entry` with the sources, stems and spellings of `incoming` added, and the higher frequency.

    Its breaks stay.
    """
    entry = add_spellings(entry, incoming.spellings)
    return replace(
        entry,
        other_sources=(*entry.other_sources, *sorted(incoming.sources - entry.sources)),
        frequency=max(entry.frequency, incoming.frequency),
        stems=tuple(dict.fromkeys(entry.stems + incoming.stems)) if incoming.stems else entry.stems,
    )


def collect_spellings(claims: Iterable[Entry]) -> tuple[str, ...]:
    """Return `Entry.spellings` for `claims`, which are the entries of one word's lines in one file.

    Lines with a frequency or a stem are ignored: `Praha 10` and `praha 5` are counts of one word.
    """
    spelling_by_case: dict[str, str] = {}
    for claim in claims:
        if claim.status == Status.BARE and not (claim.frequency or claim.stems):
            spelling_by_case.setdefault(normalise_apostrophes(claim.spelling), claim.spelling)
    return tuple(spelling_by_case.values()) if len(spelling_by_case) > 1 else ()


def add_spellings(entry: Entry, spellings: tuple[str, ...]) -> Entry:
    """Return `entry` with `spellings` appended to its own, without duplicates."""
    return replace(entry, spellings=tuple(dict.fromkeys(entry.spellings + spellings))) if spellings else entry


def merge_entry(entry: Entry, incoming: Entry, *, overwrite: bool = False) -> Entry:
    """Return `entry` merged with `incoming`, which is an entry for the same word.

    An excluded entry keeps its status, and a bare or predicted one is replaced. If two verified hyphenations
    disagree, the incoming one is added as a conflict or, with `overwrite`, replaces the existing one.
    """
    if incoming.status in (Status.BARE, Status.EXCLUDED) or entry.status == Status.EXCLUDED:
        return merge_sources(entry, incoming)
    if entry.status <= Status.PREDICTED:
        return _replace_hyphenation(entry, incoming)
    if incoming.status == Status.PREDICTED:
        return merge_sources(entry, incoming)

    if _is_case_variant(entry, incoming):
        variants = (*(entry.variants or [entry.marked_text]), incoming.marked_text)
        return merge_sources(with_variants(entry, variants), incoming)
    hyphenation = incoming.hyphenation
    if all(
        hyphenation.find_conflicting_gaps(accepted)
        for accepted in _get_accepted_hyphenations(entry, incoming.spelling)
    ):
        if overwrite:
            return _replace_hyphenation(entry, incoming)
        is_duplicate = any(
            _is_same_hyphenation(hyphenation, conflict) for conflict in entry.conflicting_hyphenations
        )
        entry = replace(
            _merge_kinds(entry, incoming),
            conflicting_hyphenations=entry.conflicting_hyphenations + (hyphenation,) * (not is_duplicate),
        )
        return merge_sources(entry, incoming)
    if overwrite:
        entry = clear_conflicts(entry)
    if entry.status == Status.SOURCED and not entry.variants:
        # Each source may cover gaps that lie outside the other's margins.
        widest = Hyphenation(
            entry.text,
            0,
            min(entry.left_margin, incoming.left_margin),
            min(entry.right_margin, incoming.right_margin),
        )
        margins = (
            widest
            if widest.known_gaps <= entry.hyphenation.known_gaps | hyphenation.known_gaps
            else entry.hyphenation
        )
        entry = replace(
            with_breaks(entry, {*entry.breaks, *incoming.breaks}),
            left_margin=margins.left_margin,
            right_margin=margins.right_margin,
            weight=entry.weight if incoming.weight == 1 else incoming.weight,
            gap_weights=incoming.gap_weights or entry.gap_weights,
            source_line=entry.source_line or incoming.source_line,
        )
    if overwrite and incoming.marked and not entry.variants:
        entry = with_marked(entry, merge_kinds(entry.text, incoming.marked))
    return merge_sources(_merge_kinds(entry, incoming), incoming)


def _is_case_variant(entry: Entry, incoming: Entry) -> bool:
    """Return whether `incoming` is a different word from the same source, distinguished by its capitals.

    A source that has both `Po-lish` and `pol-ish` means two words, and does not conflict with itself.
    """
    if entry.status != Status.SOURCED or not entry.source or entry.source != incoming.source:
        return False
    if _filter_by_capitals(entry.variants or [entry.text], incoming.spelling):
        return False
    primary, *variants = _get_accepted_hyphenations(entry, incoming.spelling)
    return all(
        incoming.hyphenation.find_conflicting_gaps(accepted)
        or ((incoming.marked or accepted.marked) and _has_different_signature(accepted, incoming))
        for accepted in variants or [primary]
    )


def _has_different_signature(hyphenation: Hyphenation, entry: Entry) -> bool:
    return compute_signature(hyphenation.marked_text) != compute_signature(entry.marked_text)


def _get_accepted_hyphenations(entry: Entry, spelling: str) -> list[Hyphenation]:
    """Return the hyphenations that `entry` accepts for the capitals of `spelling`, with its own first."""
    variants = _filter_by_capitals(entry.variants, spelling) or entry.variants
    return [entry.hyphenation, *map(entry.hyphenation.with_text, variants)]


def _filter_by_capitals(texts: Sequence[str], spelling: str) -> list[str]:
    """Return the `texts` that have the capitalisation of `spelling`. Their apostrophes may differ."""
    return [
        text
        for text in texts
        if normalise_apostrophes(extract_spelling(text)) == normalise_apostrophes(spelling)
    ]


def _is_same_hyphenation(first: Hyphenation, second: Hyphenation) -> bool:
    if parse_breaks(first.text) != parse_breaks(second.text):  # much faster than comparing the kinds
        return False
    return first.with_text(transfer_to_spelling(first.marked_text, strip_breaks(second.text))) == second


def _merge_kinds(entry: Entry, incoming: Entry) -> Entry:
    """Return `entry` with the kinds of `incoming` on its plain breaks, unless its kinds were reviewed."""
    were_kinds_reviewed = entry.status == Status.REVIEWED and (
        entry.marked or incoming.source in entry.sources
    )
    if not incoming.marked or entry.variants or were_kinds_reviewed:
        return entry
    return with_marked(entry, merge_kinds(entry.marked_text, incoming.marked))


def _replace_hyphenation(entry: Entry, incoming: Entry) -> Entry:
    """Return `incoming`, with the spelling and the sources of `entry`.

    If `incoming` has only plain breaks, those that a verified `entry` shares keep their kinds.
    """
    marked = (
        transfer_to_spelling(incoming.marked, entry.spelling)
        if incoming.marked
        else insert_breaks(entry.spelling, incoming.breaks)
    )
    if entry.marked and entry.status > Status.PREDICTED and not incoming.marked:
        marked = with_plain_breaks(entry.marked, incoming.breaks)
    weight = entry.weight if incoming.weight == 1 else incoming.weight
    source_line = incoming.source_line or entry.source_line
    return merge_sources(incoming.with_text(marked, weight=weight, source_line=source_line), entry)


def build_sourced_entry(key: str, hyphenation: Hyphenation) -> Entry:
    """Return the entry that the source of the conflicting `hyphenation` would supply for `key`."""
    return Entry(key, "", Status.SOURCED).with_hyphenation(hyphenation)


def merge_exported_entry(entry: Entry, incoming: Entry, *, overwrite: bool) -> Entry:
    """Like `merge_entry`, for a row of a CSV export, which may also be excluded, ambiguous or in conflict."""
    if entry.status <= Status.PREDICTED and incoming.status > Status.BARE:
        return _replace_hyphenation(entry, incoming)
    if entry.variants == incoming.variants != () or any(
        not incoming.hyphenation.with_text(text).find_conflicting_gaps(entry.hyphenation)
        for text in incoming.variants
    ):
        merged = entry
    else:
        merged = merge_entry(
            entry, replace(incoming, other_sources=(), conflicting_hyphenations=()), overwrite=overwrite
        )
    for conflict in incoming.conflicting_hyphenations if incoming.status in VERIFIED_STATUSES else ():
        merged = merge_entry(merged, build_sourced_entry(entry.key, conflict))
    return merge_sources(merged, incoming)
