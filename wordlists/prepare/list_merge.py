"""Merging lists into a new list. Every entry keeps its sources and its reviewer."""

from collections.abc import Iterator, Mapping
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from wordlists import store
from wordlists.core.blocks import Block, Entries, align_streams
from wordlists.core.entries import VERIFIED_STATUSES, Entry, Status, with_marked
from wordlists.core.merge import merge_entry, merge_sources
from wordlists.core.row_groups import merge_pairs
from wordlists.core.text.kinds import compute_signature, merge_kinds
from wordlists.core.text.strings import Strings
from wordlists.models import WordList
from wordlists.prepare.context import BlockIterator, PreparationContext, iter_blocks_with_progress
from wordlists.prepare.weights import MAX_WEIGHT
from wordlists.review.decisions.propagation import Propagation

# If these fields are equal, a second entry adds only its sources. This is true of most shared words.
_get_hyphenation_fields = attrgetter(
    "text", "marked", "variants", "left_margin", "right_margin", "conflicting_hyphenations", "gap_weights"
)


def combine_entries(first: Entry, second: Entry) -> Entry:
    """Merge two entries of one word. The result has the higher weight.

    The entry with the higher status wins. Entries of equal status that disagree are in conflict, even two
    predictions.
    """
    if first.status != second.status:
        merged = _merge_into_winner(*((first, second) if first.status > second.status else (second, first)))
    elif _get_hyphenation_fields(first) == _get_hyphenation_fields(second) or first.status in (
        Status.BARE,
        Status.EXCLUDED,
    ):
        merged = merge_sources(first, second)
    else:
        # `merge_entry` would replace an older prediction with a newer one, so treat both as sourced.
        status = max(first.status, Status.SOURCED)
        merged = replace(first, status=status)
        hyphenations = list(map(second.hyphenation.with_text, second.case_variants)) or [second.hyphenation]
        for hyphenation in *hyphenations, *second.conflicting_hyphenations:
            incoming = second.with_hyphenation(hyphenation)
            merged = merge_entry(
                merged,
                replace(incoming, status=status, other_sources=(), conflicting_hyphenations=(), variants=()),
            )
        merged = merge_sources(replace(merged, status=first.status), second)
    weight = max(first.weight, second.weight)
    return merged if merged.weight == weight else replace(merged, weight=weight)


def _merge_into_winner(winner: Entry, loser: Entry) -> Entry:
    """Return `winner` with the sources of `loser` added.

    Its breaks are unchanged. If they have no kinds and both entries are verified, they take the kinds in
    `loser`.
    """
    if (
        loser.marked
        and winner.status in VERIFIED_STATUSES
        and loser.status in VERIFIED_STATUSES
        and not (winner.marked or winner.variants)
    ):
        winner = with_marked(winner, merge_kinds(winner.text, loser.marked))
    return merge_sources(winner, loser)


def apply_correction(entry: Entry, correction: Entry) -> Entry:
    """Merge `correction` into `entry`.

    It overrides `entry` only if it is verified, and never overrides a decision.
    """
    if correction.status not in VERIFIED_STATUSES or entry.status >= Status.REVIEWED:
        return combine_entries(entry, correction)
    return replace(_merge_into_winner(correction, entry), weight=max(entry.weight, correction.weight))


def _scale_weights(entries: Entries, factor: int) -> Entries:
    """Return `entries` with word and gap weights multiplied by `factor`, up to MAX_WEIGHT."""

    def scale_gap_weights(entry: Entry) -> Entry:
        gap_weights = tuple((gap, min(weight * factor, MAX_WEIGHT)) for gap, weight in entry.gap_weights)
        return replace(entry, gap_weights=gap_weights)

    if factor == 1:
        return entries
    has_gap_weights = entries.has_value("gap_weights")
    weights = np.minimum(entries.get_numbers("weight") * factor, MAX_WEIGHT)
    scaled_entries = entries.replace_rows(has_gap_weights, map(scale_gap_weights, entries[has_gap_weights]))
    return scaled_entries.replace(weight=weights)


def merge_lists(
    context: PreparationContext, weights: Mapping[WordList, int], corrections: WordList | None
) -> BlockIterator:
    """Yield the merged entries of the lists in `weights`, for `context.new_list`.

    `weights` has every list to merge, including `corrections`, whose breaks override the others'. A shared
    word gets its highest weight.
    """
    lists = sorted(weights, key=lambda word_list: word_list == corrections)
    largest_list = max(lists, key=lambda word_list: word_list.counts["total"])
    streams = [
        iter_blocks_with_progress(word_list, context.revision)
        if word_list == largest_list
        else store.iter_blocks(word_list, revision=context.revision)
        for word_list in lists
    ]
    assert context.new_list
    propagation = Propagation(context.new_list, context.revision)
    for aligned_blocks in align_streams(*streams):
        merged, shared_keys, corrected_keys = Block.from_items([], Entry), [], Strings.make_blank(0)
        for word_list, entries in zip(lists, aligned_blocks, strict=True):
            incoming = _scale_weights(entries, weights[word_list])
            rows = merged.key.find_rows(incoming.key)
            old_entries = merged[rows[rows >= 0]]
            new_entries = merge_pairs(
                old_entries,
                incoming[rows >= 0],
                apply_correction if word_list == corrections else combine_entries,
            )
            merged = merged.upsert(incoming.replace_rows(rows >= 0, new_entries))
            shared_keys.append(new_entries.key)
            if word_list == corrections:
                corrected_keys = Strings.from_items(_record_corrections(context, old_entries, new_entries))
        merged = propagation.inherit_decisions(merged)
        is_shared = merged.key.is_in(Strings.concat(shared_keys))
        has_conflict = merged.has_value("conflicting_hyphenations")
        context.report.record_outcome("single", merged[~is_shared & ~has_conflict])
        context.report.record_outcome(
            "shared", merged[is_shared & ~has_conflict & ~merged.key.is_in(corrected_keys)]
        )
        context.report.record_outcome("conflicts", merged[has_conflict])
        yield merged


def _record_corrections(context: PreparationContext, before: Entries, after: Entries) -> Iterator[str]:
    """Report the entries whose hyphenation was corrected from `before` to `after`, and yield their keys."""
    changed_mask = (before.get_numbers("status") > Status.BARE) & ~after.has_value("conflicting_hyphenations")
    changed_mask &= before.differs(after, ["text", "marked", "conflicting_hyphenations"])
    for old, new in zip(before[changed_mask], after[changed_mask], strict=True):
        if (
            compute_signature(old.marked_text) != compute_signature(new.marked_text)
            or old.conflicting_hyphenations
        ):
            context.report.record_outcome(
                "corrected", [new], [hyphenation.marked_text for hyphenation in old.hyphenations]
            )
            yield new.key
