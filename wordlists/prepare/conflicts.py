"""Resolving conflicts in bulk. A conflict with a person's decision is left for review."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from wordlists.core.blocks import Block
from wordlists.core.entries import Entry, Hyphenation, Status, clear_conflicts, detach_source, with_marked
from wordlists.core.text.breaks import with_plain_breaks
from wordlists.core.text.kinds import merge_kinds, transfer_to_spelling
from wordlists.core.text.spelling import parse_breaks
from wordlists.formats.options import HYPHENATED_FORMATS
from wordlists.models import Source
from wordlists.prepare.context import BlockIterator, PreparationContext


def _resolve_to_hyphenation(entry: Entry, hyphenation: Hyphenation) -> Entry:
    """Return `entry` resolved to `hyphenation`, with the agreed breaks outside its margins preserved."""
    breaks = {
        *parse_breaks(hyphenation.text),
        *(set(parse_breaks(entry.agreed_text)) - hyphenation.known_gaps),
    }
    marked = with_plain_breaks(transfer_to_spelling(hyphenation.marked_text, entry.spelling), breaks)
    updated_entry = replace(
        with_marked(entry, merge_kinds(marked, entry.agreed_marked)),
        left_margin=hyphenation.left_margin,
        right_margin=hyphenation.right_margin,
    )
    return clear_conflicts(
        replace(updated_entry, source=hyphenation.source, other_sources=tuple(entry.sources))
    )


def _resolve_to_superset(entry: Entry) -> Entry | None:
    """Resolve `entry` to the hyphenation that contains all the others' breaks, or return None."""
    hyphenations = entry.hyphenations
    for hyphenation in hyphenations:
        breaks = set(parse_breaks(hyphenation.text))
        if all(
            hyphenation.find_conflicting_gaps(other) <= breaks - set(parse_breaks(other.text))
            for other in hyphenations
        ):
            return _resolve_to_hyphenation(entry, hyphenation)
    return None


def _resolve_to_intersection(entry: Entry) -> Entry:
    """Resolve `entry` to the breaks on which all its hyphenations agree."""
    agreed_entry = with_marked(entry, entry.agreed_marked)
    return clear_conflicts(entry if agreed_entry is entry else detach_source(agreed_entry))


def _resolve_to_source(source: Source, entry: Entry) -> Entry | None:
    """Resolve `entry` to the hyphenation from `source`, or return None if that source gives no single one."""
    hyphenations = [hyphenation for hyphenation in entry.hyphenations if hyphenation.source == source.pk]
    if hyphenations:
        # A source with two conflicting hyphenations cannot resolve the conflict.
        is_ambiguous = any(hyphenations[0].find_conflicting_gaps(other) for other in hyphenations)
        return None if is_ambiguous else _resolve_to_hyphenation(entry, hyphenations[0])
    # A source that hyphenates every word and has no conflicting hyphenation agrees with the listed one.
    is_hyphenated_source = source.options.get("format") in HYPHENATED_FORMATS and not source.predicted
    return (
        clear_conflicts(entry)
        if is_hyphenated_source and entry.source and source.pk in entry.other_sources
        else None
    )


def resolve_conflicts(context: PreparationContext, strategy: str, source: Source | None) -> BlockIterator:
    """Resolve the conflicts of undecided words.

    `strategy` is "fullest" (the superset), "shared" (the intersection), or "source" (that of `source`).
    """
    resolve: Callable[[Entry], Entry | None] = (
        _resolve_to_superset if strategy == "fullest" else _resolve_to_intersection
    )
    if strategy == "source" and source:
        resolve = partial(_resolve_to_source, source)
    for entries in context.iter_blocks(conflicts=True):
        resolved_entries = []
        for entry in entries:
            if entry.status >= Status.REVIEWED:
                context.report.record_outcome("decided", [entry])
            elif resolved_entry := resolve(entry):
                before = list(dict.fromkeys(hyphenation.marked_text for hyphenation in entry.hyphenations))
                context.report.record_outcome("settled", [resolved_entry], before)
                resolved_entries.append(resolved_entry)
            else:
                context.report.record_outcome("conflicts", [entry])
        yield Block.from_items(resolved_entries, Entry)
