"""Operations that remove words from a list, or move them to a validation list. They remain in its history.

Reviewed words are affected only if `include_reviewed` is true.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wordlists import store
from wordlists.core.blocks import Entries, align_streams, has_status, make_absent_entries
from wordlists.core.entries import SOURCE_FIELDS, VERIFIED_STATUSES, Status
from wordlists.core.text.strings import Mask
from wordlists.models import WordList
from wordlists.prepare.context import BlockIterator, PreparationContext

NON_EXCLUDED_STATUSES = (Status.BARE, Status.PREDICTED, Status.SOURCED, Status.REVIEWED)


def _remove_failing(
    context: PreparationContext, entries: Entries, keep_mask: Mask, include_reviewed: bool
) -> Entries:
    """Return the deletions of the `entries` outside `keep_mask`, and report the outcome of every entry.

    An excluded word is never removed, because the next import would add it again.
    """
    is_protected = entries.get_numbers("status") >= (Status.EXCLUDED if include_reviewed else Status.REVIEWED)
    removed_entries = entries[~keep_mask & ~is_protected]
    for outcome, group in (
        ("kept", entries[keep_mask]),
        ("decided", entries[~keep_mask & is_protected]),
        ("removed", removed_entries),
    ):
        context.report.record_outcome(outcome, group)
    return make_absent_entries(removed_entries.key)


def _make_file_counter(context: PreparationContext) -> Callable[[Entries], NDArray[np.int64]]:
    """Return a function that counts the distinct source files of each entry in a block.

    One file read in two ways is two sources, but no more evidence than one.
    """
    digest_by_source = dict(context.word_list.project.sources.values_list("pk", "sha256"))
    return lambda entries: entries.map(
        lambda entry: len({digest_by_source[pk] for pk in entry.sources}), SOURCE_FIELDS
    )


def keep_frequent_words(
    context: PreparationContext,
    min_frequency: int,
    keep_multi_file: bool,
    include_uncounted: bool,
    include_reviewed: bool,
) -> BlockIterator:
    """Remove the words with a frequency below `min_frequency`.

    With `keep_multi_file`, a word from two or more files stays. Words without a frequency are removed only
    with `include_uncounted`.
    """
    count_files = _make_file_counter(context)
    for entries in context.iter_blocks():
        if not include_uncounted:
            context.report.record_outcome("uncounted", entries[~entries.has_value("frequency")])
            entries = entries[entries.has_value("frequency")]
        keep_mask = entries.get_numbers("frequency") >= min_frequency
        if keep_multi_file:
            keep_mask |= count_files(entries) > 1
        yield _remove_failing(context, entries, keep_mask, include_reviewed)


def keep_attested_words(
    context: PreparationContext, min_file_count: int, include_reviewed: bool
) -> BlockIterator:
    """Remove the words that come from fewer than `min_file_count` distinct files."""
    count_files = _make_file_counter(context)
    for entries in context.iter_blocks():
        yield _remove_failing(context, entries, count_files(entries) >= min_file_count, include_reviewed)


def _filter_by_membership(
    context: PreparationContext,
    lists: Sequence[WordList],
    compute_keep_mask: Callable[[Mask], Mask],
    include_reviewed: bool,
) -> BlockIterator:
    """Remove the words that `compute_keep_mask` rejects.

    It receives a boolean matrix with one row for each of `lists`, which marks the words that the list
    contains.
    """
    other_streams = [
        store.iter_blocks(other_list, revision=context.revision, statuses=NON_EXCLUDED_STATUSES)
        for other_list in lists
    ]
    for entries, *other_blocks in align_streams(context.iter_blocks(), *other_streams):
        membership = np.array([block.key.find_rows(entries.key) >= 0 for block in other_blocks])
        yield _remove_failing(context, entries, compute_keep_mask(membership), include_reviewed)


def keep_known_words(
    context: PreparationContext, lists: Sequence[WordList], include_reviewed: bool
) -> BlockIterator:
    """Remove the words that none of `lists` contains."""
    return _filter_by_membership(context, lists, np.logical_or.reduce, include_reviewed)


def intersect_lists(
    context: PreparationContext, lists: Sequence[WordList], include_reviewed: bool
) -> BlockIterator:
    """Remove the words that any of `lists` lacks."""
    return _filter_by_membership(context, lists, np.logical_and.reduce, include_reviewed)


def subtract_lists(
    context: PreparationContext, lists: Sequence[WordList], include_reviewed: bool
) -> BlockIterator:
    """Remove the words that any of `lists` contains."""
    return _filter_by_membership(
        context, lists, lambda membership: np.logical_and.reduce(~membership), include_reviewed
    )


def _compute_validation_mask(entries: Entries, percent: int, include_reviewed: bool) -> Mask:
    """Return a mask of about `percent` per cent of the eligible `entries`, selected by key checksum.

    The first ten per cent are exactly the words that a round holds out, so that scores stay comparable.
    """
    tens, units = np.divmod(entries.key.compute_checksums() % 100, 10)
    statuses = VERIFIED_STATUSES if include_reviewed else (Status.SOURCED,)
    is_eligible = has_status(entries, statuses) & ~entries.has_value("conflicting_hyphenations")
    mask: Mask = is_eligible & (10 * units + tens < percent)
    return mask


def remove_validation_words(
    context: PreparationContext, percent: int, include_reviewed: bool
) -> BlockIterator:
    """Yield the deletions of the words that `copy_validation_words` selects."""
    for entries in context.iter_blocks():
        mask = _compute_validation_mask(entries, percent, include_reviewed)
        context.report.record_outcome("kept", entries[~mask])
        yield make_absent_entries(entries.key[mask])


def copy_validation_words(context: PreparationContext, percent: int, include_reviewed: bool) -> BlockIterator:
    """Yield `percent` per cent of the eligible words, for the new validation list."""
    for entries in context.iter_blocks():
        selected_entries = entries[_compute_validation_mask(entries, percent, include_reviewed)]
        context.report.record_outcome("moved", selected_entries)
        yield selected_entries
