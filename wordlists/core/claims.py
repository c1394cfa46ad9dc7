"""Changing one source's claim about a word that a person or another source has also changed. No Django.

A *claim* is the entry that one line of a file would give in an empty list. A source changes only its own:

    a.wlh     c.wlh     entry
    ses-tra   ses-tra   ses-tra, from both
    se-stra   ses-tra   se-stra, in conflict with ses-tra
    (none)    ses-tra   ses-tra, from c.wlh
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wordlists.core.entries import VERIFIED_STATUSES, Entry, Status, as_bare, make_absent_entry, with_marked
from wordlists.core.merge import (
    add_spellings,
    build_sourced_entry,
    collect_spellings,
    merge_entry,
    merge_sources,
)
from wordlists.core.text.kinds import (
    BreakSignature,
    compute_signature,
    find_differing_gaps,
    transfer_to_spelling,
)


class ClaimChange(NamedTuple):
    """The claims about one word, with one for each line of a file."""

    base: Sequence[Entry]  # of the file's last version
    incoming: Sequence[Entry]  # of its new version; empty if it removes the word
    others: Sequence[Entry]  # of the word's other hyphenated sources
    source_ids: frozenset[int]  # the sources that count as this file
    has_kinds: bool  # whether the file's notation has kinds of breaks

    @property
    def new_hyphenations(self) -> list[Entry]:
        """The incoming claims whose breaks no base claim has with the same status."""
        base_signatures = _collect_signatures(self.base) | {None}
        return [claim for claim in self.incoming if not _collect_signatures([claim]) <= base_signatures]


def apply_claim_change(current: Entry, change: ClaimChange, *, overwrite: bool = False) -> Entry:
    """Return `current` with `change` applied. It is absent if no source has the word any more.

    New breaks that contradict a decision or another source become a conflict, unless `overwrite` is true.
    """
    # A claim that was overruled earlier stays overruled.
    others = [
        claim for claim in change.others if current.status == Status.SOURCED and _is_accepted(claim, current)
    ]
    is_primary = current.source in change.source_ids
    primary_claims = (
        change.base if is_primary else [claim for claim in others if claim.source == current.source]
    )
    is_unedited = any(
        claim.status == current.status and _is_accepted(claim, current) for claim in primary_claims
    )
    others.sort(key=lambda claim: claim.source != current.source)
    others += [
        build_sourced_entry(current.key, conflict)
        for conflict in current.conflicting_hyphenations
        if conflict.source not in change.source_ids
    ]
    if not change.incoming:
        return _withdraw_claims(current, change, others, is_unedited=is_unedited)
    if is_unedited and _collect_signatures(change.base) != _collect_signatures(change.incoming):
        if overwrite and change.incoming[0].status == Status.SOURCED:
            claims = [
                *change.incoming,
                *(claim for claim in others if _is_accepted(claim, change.incoming[0])),
            ]
        else:
            claims = [*change.incoming, *others] if is_primary else [*others, *change.incoming]
        entry = _rebuild_entry(current, claims)
    else:
        entry = _add_new_hyphenations(current, change, overwrite=overwrite)
    return _merge_attributes(entry, change)


def _collect_signatures(claims: Iterable[Entry]) -> set[tuple[Status, BreakSignature] | None]:
    """Return the status and the break signature of each of `claims`, or None for a bare one."""
    return {
        (claim.status, compute_signature(claim.marked_text)) if claim.status > Status.BARE else None
        for claim in claims
    }


def _is_accepted(claim: Entry, entry: Entry) -> bool:
    """Return whether `claim` agrees with the listed hyphenation of `entry`, or with one of its variants."""
    hyphenations = [entry.hyphenation, *map(entry.hyphenation.with_text, entry.variants)]
    return any(not claim.hyphenation.find_conflicting_gaps(hyphenation) for hyphenation in hyphenations)


def _strip_attributes(claim: Entry) -> Entry:
    """Return `claim` with only its status and its hyphenation."""
    return Entry(claim.key, "", claim.status).with_hyphenation(claim.hyphenation)


def _rebuild_entry(entry: Entry, claims: Sequence[Entry]) -> Entry:
    """Return `entry` with the hyphenations that merging `claims` in order gives. It keeps all its sources."""
    first, *later_claims = claims
    source_ids = (entry.source, *entry.other_sources, *sorted(entry.sources))
    # Several lines of one source may be distinguished by their capitals.
    has_several_lines = entry.variants or any(claim.source == first.source for claim in later_claims)
    text = transfer_to_spelling(first.marked_text, first.spelling if has_several_lines else entry.spelling)
    entry = replace(
        entry.with_hyphenation(first.hyphenation.with_text(text)),
        status=first.status,
        other_sources=(),
        conflicting_hyphenations=(),
        variants=(),
    )
    for claim in later_claims:
        entry = merge_entry(entry, _strip_attributes(claim))
    return _with_other_sources(entry, (*source_ids, *entry.other_sources))


def _with_other_sources(entry: Entry, source_ids: Iterable[int]) -> Entry:
    """Return `entry` with those of `source_ids` that none of its hyphenations cites as `other_sources`."""
    cited_ids = {0, *(hyphenation.source for hyphenation in entry.hyphenations)}
    return replace(entry, other_sources=tuple(pk for pk in dict.fromkeys(source_ids) if pk not in cited_ids))


def _add_new_hyphenations(entry: Entry, change: ClaimChange, *, overwrite: bool) -> Entry:
    """Return `entry` with the new hyphenations of `change`, and without the conflicts that it withdraws."""
    signatures = _collect_signatures(change.incoming)
    conflicts = tuple(
        conflict
        for conflict in entry.conflicting_hyphenations
        if conflict.source not in change.source_ids
        or (not conflict.removed and (Status.SOURCED, compute_signature(conflict.marked_text)) in signatures)
    )
    entry = merge_sources(
        replace(entry, conflicting_hyphenations=conflicts), _strip_attributes(change.incoming[0])
    )
    for index, claim in enumerate(change.new_hyphenations):
        entry = merge_entry(entry, _strip_attributes(claim), overwrite=overwrite and not index)
        entry = _add_edge_conflict(entry, claim, change)
    return (
        entry
        if entry.conflicting_hyphenations == conflicts
        else _with_other_sources(entry, entry.other_sources)
    )


def _add_edge_conflict(entry: Entry, claim: Entry, change: ClaimChange) -> Entry:
    """Add `claim` as a conflict of a reviewed `entry` if it changes only a kind or a gap outside the margins.

    `merge_entry` does not count such a change as a disagreement, but a write-back would revert it.
    """
    if entry.status != Status.REVIEWED or entry.variants or claim.status != Status.SOURCED:
        return entry
    changed_gaps = {
        gap for old in change.base for gap in find_differing_gaps(old.marked_text, claim.marked_text)
    }
    mismatched_gaps = find_differing_gaps(
        entry.marked_text if change.has_kinds else entry.text, claim.marked_text
    )
    if not changed_gaps & mismatched_gaps or claim.hyphenation.find_conflicting_gaps(entry.hyphenation):
        return entry
    conflict = replace(claim.hyphenation, left_margin=1, right_margin=1)
    return replace(entry, conflicting_hyphenations=(*entry.conflicting_hyphenations, conflict))


def _merge_attributes(entry: Entry, change: ClaimChange) -> Entry:
    """Return `entry` with the changes of `change` to capitals, weights, frequency, source line and stems."""
    new, old = change.incoming[0], change.base[0] if change.base else make_absent_entry(entry.key)
    is_sole_source = entry.sources <= change.source_ids
    if (
        is_sole_source
        and new.spelling != old.spelling
        and not (entry.conflicting_hyphenations or entry.variants)
    ):
        entry = with_marked(entry, transfer_to_spelling(entry.marked_text, new.spelling))
    if (spellings := collect_spellings(change.incoming)) != collect_spellings(change.base):
        entry = replace(entry, spellings=spellings) if is_sole_source else add_spellings(entry, spellings)
    if new.weight != old.weight and (is_sole_source or new.weight != 1):
        entry = replace(entry, weight=new.weight)
    if new.gap_weights != old.gap_weights and (is_sole_source or new.gap_weights):
        entry = replace(entry, gap_weights=new.gap_weights)
    old_frequency, new_frequency = (
        sum(claim.frequency for claim in claims) for claims in (change.base, change.incoming)
    )
    # A higher frequency from another source is kept.
    is_own_frequency = entry.frequency == old_frequency and (is_sole_source or new_frequency)
    return replace(
        entry,
        frequency=new_frequency if is_own_frequency else max(entry.frequency, new_frequency),
        source_line=new.source_line or entry.source_line,
        stems=tuple(dict.fromkeys(stem for claim in change.incoming for stem in claim.stems)) or entry.stems,
    )


def _withdraw_claims(entry: Entry, change: ClaimChange, others: list[Entry], *, is_unedited: bool) -> Entry:
    """Return `entry` without the base claims of `change`. `others` are the claims that remain.

    Unless it `is_unedited`, a verified entry stays, and the removal becomes a conflict.
    """
    own_ids = change.source_ids
    conflicts = tuple(
        conflict for conflict in entry.conflicting_hyphenations if conflict.source not in own_ids
    )
    other_sources = tuple(pk for pk in entry.other_sources if pk not in own_ids)
    entry = replace(entry, conflicting_hyphenations=conflicts, other_sources=other_sources)
    if entry.status == Status.EXCLUDED:
        return entry
    if entry.source and entry.source not in own_ids and not entry.reviewer:
        return _rebuild_entry(entry, others) if is_unedited else entry
    if entry.status in VERIFIED_STATUSES and not is_unedited:
        removal = replace(entry.hyphenation, source=change.base[0].source, removed=True)
        return replace(entry, conflicting_hyphenations=(*conflicts, removal))
    if others:
        return _rebuild_entry(replace(entry, source=0), others)
    if not other_sources:
        return make_absent_entry(entry.key)
    if is_unedited:
        entry = replace(as_bare(entry), gap_weights=(), source_line="")
    return replace(entry, source=other_sources[0], other_sources=other_sources[1:])
