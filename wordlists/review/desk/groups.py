"""Words that can be decided together: an item's group, and the words that share a correction."""

from itertools import chain, takewhile
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet

from wordlists import store
from wordlists.core.blocks import Block, Entries, has_status
from wordlists.core.entries import Entry, Status
from wordlists.core.text.characters import is_combining
from wordlists.core.text.contexts import extract_gaps_context, find_first_difference
from wordlists.core.text.spelling import compute_key, insert_breaks, parse_breaks
from wordlists.models import ListUse, Project, Queue, ReviewItem, WordList
from wordlists.review import leases
from wordlists.store.words import compute_stamp, find_words

MAX_ROW_COUNT = 100
CORRECTION_CONTEXT_WIDTH = 3
MAX_SEARCHED_WORD_COUNT = 120_000  # per list
CORRECTABLE_STATUSES = (Status.PREDICTED, Status.SOURCED)


class GroupRow(NamedTuple):
    """One row of a table of words that can be decided together."""

    key: str
    text: str
    proposal: str
    stamp: str
    frequency: int


class CorrectionMatches(NamedTuple):
    """The result of `find_same_correction`."""

    rows: list[GroupRow]
    complete: bool  # every word of every list was searched


def lease_group(project: Project, user: User, items: QuerySet[ReviewItem], key: str) -> list[GroupRow]:
    """Return the row of `key` and the other available `items` of its group, and lease them.

    The result is empty if `key` has no group.
    """
    if not (item := items.filter(key=key).exclude(group="").first()):
        return []
    group, unavailable = items.filter(group=item.group), leases.find_unavailable_keys(project, user)
    other_items = leases.lease_items(project, user, group, MAX_ROW_COUNT - 1, [key], unavailable).new_items
    return [
        GroupRow(row.key, row.text, row.compared_text, row.stamp, row.frequency)
        for row in (item, *other_items)
    ]


def find_same_correction(project: Project, user: User, old: str, new: str) -> CorrectionMatches:
    """Return the undecided words that match `old` around its first difference from `new`.

    Both the letters and the breaks must match.
    """
    if not (gaps := find_first_difference(old, new)):
        return CorrectionMatches([], True)
    key = compute_key(old, project.language)
    letters, gap_offset = extract_gaps_context(key, gaps, CORRECTION_CONTEXT_WIDTH)
    span = range(gaps[0], gaps[-1] + 1)
    old_breaks, new_breaks = (set(parse_breaks(text)).intersection(span) for text in (old, new))

    def apply_correction(entry: Entry) -> str:
        """Return the corrected text of `entry`, or "" if the correction does not apply."""
        shift = f".{entry.key}.".find(letters) - 1 + gap_offset - gaps[0]
        breaks = {gap - shift for gap in entry.breaks}
        if entry.key == key or breaks.intersection(span) != old_breaks:
            return ""
        corrected_breaks = {gap + shift for gap in breaks - old_breaks | new_breaks}
        return (
            ""
            if any(is_combining(entry.key[gap]) for gap in corrected_breaks)
            else insert_breaks(entry.spelling, corrected_breaks)
        )

    lists = list(project.lists.filter(use=ListUse.TRAINING))
    undotted_letters = letters.strip(".")
    rows: dict[str, GroupRow] = {}
    for word_list in lists:
        nearby_entries = load_nearby_entries(word_list, key)
        for entry in nearby_entries[nearby_entries.key.contains(undotted_letters)]:
            if letters in f".{entry.key}." and (proposal := apply_correction(entry)):
                rows.setdefault(entry.key, GroupRow(entry.key, entry.text, proposal, "", entry.frequency))
    ranked_rows = sorted(
        rows.values(), key=lambda row: (not row.key.startswith(key[:4]), -row.frequency, row.key)
    )
    return CorrectionMatches(
        _filter_available_rows(project, user, ranked_rows[:MAX_ROW_COUNT]),
        all(word_list.counts["total"] <= MAX_SEARCHED_WORD_COUNT for word_list in lists),
    )


def load_nearby_entries(word_list: WordList, key: str) -> Entries:
    """Return the correctable entries among up to MAX_SEARCHED_WORD_COUNT of `word_list`.

    It reads from the first three letters of `key` to the end of the list, and then from the list's start.
    """
    start, remaining_count, loaded_blocks = key[:3], MAX_SEARCHED_WORD_COUNT, []
    preceding_blocks = takewhile(
        len, (block[: block.key.bisect(start)] for block in store.iter_blocks(word_list))
    )
    for block in chain(store.iter_blocks(word_list, start=start), preceding_blocks):
        loaded_blocks.append(block[:remaining_count])
        if (remaining_count := remaining_count - len(block)) <= 0:
            break
    entries = Block.concat(loaded_blocks, Entry)
    return entries[has_status(entries, CORRECTABLE_STATUSES)]


def _filter_available_rows(project: Project, user: User, rows: list[GroupRow]) -> list[GroupRow]:
    """Return `rows` with their stamps, except those overridden by another list or unavailable to `user`."""
    words = find_words(project, [row.key for row in rows])
    discussed_keys = project.review_items.filter(reason=Queue.DISCUSSION, is_open=True).values_list(
        "key", flat=True
    )
    unavailable_keys = {*leases.find_unavailable_keys(project, user).keys, *discussed_keys}
    return [
        row._replace(stamp=compute_stamp(entry))
        for row in rows
        if row.key in words and row.key not in unavailable_keys
        if (entry := words[row.key].entry).status in CORRECTABLE_STATUSES
        and not entry.conflicting_hyphenations
        and entry.text == row.text
    ]
