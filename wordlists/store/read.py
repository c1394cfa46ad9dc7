"""Reads a list's entries, at the latest revision or an earlier one. A revision is the id of a change set."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet

from hyphsite.threads import map_parallel
from wordlists.core.blocks import Block, Entries, has_status, iter_optional_entries, select_by_keys
from wordlists.core.entries import Entry, Status
from wordlists.core.text.strings import Strings, sanitise_search_text
from wordlists.models import ChangeSet, ListContents, PagePatch, Project, WordList
from wordlists.models.first_rows import fetch_first_rows
from wordlists.store import pages
from wordlists.store.pages import Layer, Page

MAX_PAGES_PER_QUERY, MAX_KEYS_PER_QUERY = 64, 2000
PATCH_BATCH_SIZE = 256
MAX_REVISION = 2**63 - 1  # includes every change set

# Selects each page's patches from the last whole one up to a revision; earlier ones are only history. It is
# one statement, so that no page can be split between finding it and reading it. With `=` for `start`,
# PostgreSQL might scan the index on `change_id` through every list's patches.
PAGE_PATCHES_SQL = """
    SELECT list_id, page.start, change_id, whole, holds, data
    FROM (
        SELECT DISTINCT list_id, start, COALESCE((
            SELECT change_id FROM wordlists_pagepatch
            WHERE word_list_id = page_starts.list_id AND whole
                AND start >= page_starts.start AND (start, change_id) <= (page_starts.start, %s)
            ORDER BY start DESC, change_id DESC LIMIT 1
        ), 0) AS first_change
        FROM ({starts}) AS page_starts
    ) AS page CROSS JOIN {patches}
"""
SINGLE_PAGE_PATCHES_SQL = """wordlists_pagepatch AS patch
    WHERE word_list_id = list_id AND patch.start = page.start AND change_id BETWEEN first_change AND %s
"""
# PostgreSQL estimates a new list as tiny, and would compare each page with every patch. LATERAL makes it use
# the index for each page, as SQLite does by itself. The range repeats `=` to lower the row estimate;
# otherwise it might scan the index on `change_id` here too.
JOIN_SQL_BY_VENDOR = {
    "sqlite": SINGLE_PAGE_PATCHES_SQL,
    "postgresql": f"""LATERAL (
        SELECT * FROM {SINGLE_PAGE_PATCHES_SQL} AND patch.start BETWEEN page.start AND page.start OFFSET 0
    ) AS patch""",
}
PAGE_STARTS_SQL = """
    SELECT lists.column1 AS list_id, (
        SELECT start FROM wordlists_pagepatch
        WHERE word_list_id = lists.column1 AND start <= search_keys.column1
        ORDER BY start DESC LIMIT 1
    ) AS start FROM (VALUES {lists}) AS lists CROSS JOIN (VALUES {keys}) AS search_keys GROUP BY 1, 2
"""


def get_latest_revision(project: Project) -> int:
    """Return the id of the latest change set of `project`, or 0 if it has none."""
    rows = fetch_first_rows(ChangeSet.objects.order_by("-pk").values_list("pk"), 1, project=project.pk)
    return rows[0][0] if rows else 0


def load_contents(word_list: WordList) -> ListContents:
    """Return the `ListContents` of `word_list`, or an unsaved empty one if it has none."""
    return ListContents.objects.filter(word_list=word_list).first() or ListContents(word_list=word_list)


def filter_page_range(
    word_list: WordList, starts: list[str], first_index: int, end_index: int
) -> QuerySet[PagePatch]:
    """Return the patches of the pages `starts[first_index:end_index]`.

    The range stays valid if its pages are split concurrently, because a page start is never removed.
    """
    patches = PagePatch.objects.filter(word_list=word_list, start__gte=starts[first_index].encode())
    return patches.filter(start__lt=starts[end_index].encode()) if end_index < len(starts) else patches


def load_pages(patches: QuerySet[PagePatch], min_revision: int, max_revision: int) -> list[Page]:
    """Load the pages of `patches`, all of one list, with the layers for `min_revision` to `max_revision`."""
    starts = patches.values("start", list_id=F("word_list")).distinct()
    return next(iter(_query_pages(*starts.query.sql_with_params(), min_revision, max_revision).values()), [])


def _query_pages(
    starts_sql: str, params: Sequence[Any], min_revision: int, max_revision: int
) -> dict[int, list[Page]]:
    """Return the pages that `starts_sql` selects, in order, by the id of their list."""
    statement = PAGE_PATCHES_SQL.format(starts=starts_sql, patches=JOIN_SQL_BY_VENDOR[connection.vendor])
    with connection.cursor() as cursor:
        cursor.execute(statement, [min_revision, *params, max_revision])
        rows = sorted(
            (list_id, bytes(start).decode(), Layer._make(layer))
            for list_id, start, *layer in cursor.fetchall()
        )
    pages_by_list_id: dict[int, list[Page]] = {}
    for (list_id, start), group in groupby(rows, itemgetter(0, 1)):
        pages_by_list_id.setdefault(list_id, []).append(Page(start, [layer for *_page, layer in group]))
    return pages_by_list_id


def iter_page_batches(
    word_list: WordList, revision: int, *, start: str = "", status_bits: int = 0
) -> Iterator[list[Page]]:
    """Yield batches of pages at `revision`, from the page that contains the key `start`.

    If `status_bits` is not 0, pages that have none of those bits are skipped.
    """
    starts = load_contents(word_list).page_starts.split("\n")
    first_index, batch_size = bisect_right(starts, start) - 1, MAX_PAGES_PER_QUERY if status_bits else 2
    while first_index < len(starts):
        patches = filter_page_range(word_list, starts, first_index, first_index + batch_size).filter(
            change__lte=revision
        )
        if status_bits:
            patches = patches.alias(shared_bits=F("holds").bitand(status_bits)).filter(shared_bits__gt=0)
        batch = load_pages(patches, revision, revision)
        yield [
            page
            for page in batch
            if not status_bits or any(layer.holds & status_bits for layer in page.live_layers)
        ]
        first_index, batch_size = first_index + batch_size, min(2 * batch_size, MAX_PAGES_PER_QUERY)


def iter_blocks(
    word_list: WordList,
    *,
    revision: int | None = None,
    start: str = "",
    statuses: Iterable[Status] = (),
    conflicts: bool = False,
) -> Iterator[Entries]:
    """Yield the entries of `word_list` from the key `start` on, in code-point order, in blocks.

    All are read at `revision`, by default the latest. `statuses`, if not empty, keeps only entries with those
    statuses. `conflicts` keeps only entries that have conflicting hyphenations.
    """
    revision = get_latest_revision(word_list.project) if revision is None else revision
    status_set = frozenset(statuses)
    status_bits = pages.CONFLICT_BIT if conflicts else pages.encode_status_bits(status_set)

    def decode_batch(batch: list[Page]) -> Entries:
        entries = pages.merge_layers(batch, status_bits)
        if start:
            entries = entries[entries.key.bisect(start) :]
        if status_set:
            entries = entries[has_status(entries, status_set)]
        return entries[entries.has_value("conflicting_hyphenations")] if conflicts else entries

    yield from filter(
        None,
        map_parallel(
            decode_batch, iter_page_batches(word_list, revision, start=start, status_bits=status_bits)
        ),
    )


def lookup_block(word_list: WordList, keys: Strings, revision: int) -> Entries:
    """Return a row for each of the sorted `keys` at `revision`. It is absent if `word_list` lacks the key."""
    if len(keys) <= MAX_KEYS_PER_QUERY:
        return select_by_keys(
            Block.from_items(lookup(word_list, keys, revision=revision).values(), Entry), keys
        )
    starts = load_contents(word_list).page_starts.split("\n")
    matches, (first_index, end_index) = [], (bisect_right(starts, keys[row]) for row in (0, -1))
    for batch_start in range(first_index - 1, end_index, MAX_PAGES_PER_QUERY):
        patches = filter_page_range(
            word_list, starts, batch_start, min(batch_start + MAX_PAGES_PER_QUERY, end_index)
        )
        entries = pages.merge_layers(load_pages(patches, revision, revision))
        matches.append(entries[keys.find_rows(entries.key) >= 0])
    return select_by_keys(Block.concat(matches, Entry), keys)


def iter_entries(
    word_list: WordList, *, revision: int | None = None, statuses: Iterable[Status] = ()
) -> Iterator[Entry]:
    """Yield the entries of `iter_blocks` one at a time."""
    return chain.from_iterable(iter_blocks(word_list, revision=revision, statuses=statuses))


def _iter_pages_for_keys(
    lists: Sequence[WordList], keys: Iterable[str], min_revision: int, max_revision: int
) -> Iterator[tuple[WordList, list[Page], list[str]]]:
    """Yield a list, a batch of its pages that may contain `keys`, and the keys in the range of that batch."""
    lists_by_id = {word_list.pk: word_list for word_list in lists if word_list.pk}
    sorted_keys = sorted(set(map(sanitise_search_text, keys))) if lists_by_id else []
    for offset in range(0, len(sorted_keys), MAX_KEYS_PER_QUERY):
        batch = sorted_keys[offset : offset + MAX_KEYS_PER_QUERY]
        ids = ", ".join(f"({pk:d})" for pk in lists_by_id)
        starts = PAGE_STARTS_SQL.format(lists=ids, keys=", ".join(["(%s)"] * len(batch)))
        for pk, list_pages in _query_pages(
            starts, [key.encode() for key in batch], min_revision, max_revision
        ).items():
            for low in range(0, len(list_pages), MAX_PAGES_PER_QUERY):
                high = low + MAX_PAGES_PER_QUERY
                end = bisect_left(batch, list_pages[high].start) if high < len(list_pages) else None
                yield (
                    lists_by_id[pk],
                    list_pages[low:high],
                    batch[bisect_left(batch, list_pages[low].start) : end],
                )


def lookup_in_lists(
    lists: Sequence[WordList], keys: Iterable[str], *, revision: int | None = None
) -> dict[WordList, dict[str, Entry]]:
    """Return, for each of `lists`, the entries that it has for `keys` at `revision`, by key."""
    revision = MAX_REVISION if revision is None else revision
    entries_by_list_id: dict[int, dict[str, Entry]] = {}
    for word_list, batch, batch_keys in _iter_pages_for_keys(lists, keys, revision, revision):
        layers = (layer for page in batch for layer in page.live_layers)
        entries_by_list_id.setdefault(word_list.pk, {}).update(
            {entry.key: entry for entry in pages.find_entries(layers, batch_keys)}
        )
    return {
        word_list: {
            key: entry
            for key, entry in sorted(entries_by_list_id.get(word_list.pk, {}).items())
            if entry.status
        }
        for word_list in lists
    }


def lookup(word_list: WordList, keys: Iterable[str], *, revision: int | None = None) -> dict[str, Entry]:
    """Return the entries that `word_list` has for `keys` at `revision`, by key. Missing keys are omitted."""
    return lookup_in_lists([word_list], keys, revision=revision)[word_list] if word_list.pk else {}


def get_entry(word_list: WordList, key: str) -> Entry | None:
    """Return the current entry for `key`, or None if `word_list` lacks it."""
    return lookup(word_list, [key]).get(key)


def load_history(word_list: WordList, key: str) -> list[tuple[int, Entry | None]]:
    """Return the id of each change set that changed `key`, oldest first, with the new entry.

    The entry is None for a removal.
    """
    versions: list[tuple[int, Entry | None]] = []
    key, current = sanitise_search_text(key), None
    for layer in (
        layer
        for _list, [page], _keys in _iter_pages_for_keys([word_list], [key], 0, MAX_REVISION)
        for layer in page.layers
    ):
        entry = next(iter(pages.find_entries([layer], [key])), None if layer.whole else current)
        if entry and entry.status == Status.ABSENT:
            entry = None
        if entry != current:
            versions.append((layer.change, entry))
            current = entry
    return versions


def iter_changed_blocks(
    change: ChangeSet, word_list: WordList, *, start: str = ""
) -> Iterator[tuple[Entries, Entries]]:
    """Yield the entries that `change` changed, from the key `start` on: before and after, row by row."""
    resume_key, side = start, "left"
    for before, after in map_parallel(pages.diff_last_layers, _iter_changed_pages(change, word_list, start)):
        # If a page is split concurrently, its later parts are read a second time.
        if (first_row := after.key.bisect(resume_key, side)) < len(after):
            yield before[first_row:], after[first_row:]
            resume_key, side = after.key[-1], "right"


def _iter_changed_pages(change: ChangeSet, word_list: WordList, start: str) -> Iterator[list[Page]]:
    """Yield batches of pages whose last layer belongs to `change`, from the page of the key `start`."""
    remaining = patches = change.patches.filter(word_list=word_list).order_by("start").values("start")
    if start and (first_patch := patches.filter(start__lte=start.encode()).last()):
        remaining = patches.filter(start__gte=first_patch["start"])
    batch_size = 2
    while batch := load_pages(
        PagePatch.objects.filter(pk__in=remaining.values("pk")[:batch_size]), change.pk - 1, change.pk
    ):
        yield batch
        remaining, batch_size = (
            patches.filter(start__gt=batch[-1].start.encode()),
            min(2 * batch_size, MAX_PAGES_PER_QUERY),
        )


def iter_changed_entries(
    change: ChangeSet, word_list: WordList, *, start: str = ""
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Yield the pairs of `iter_changed_blocks` one word at a time.

    None means that the word is not in the list.
    """
    for before, after in iter_changed_blocks(change, word_list, start=start):
        yield from zip(iter_optional_entries(before), iter_optional_entries(after), strict=True)


def find_changed_keys(changes: QuerySet[ChangeSet]) -> set[str]:
    """Return the keys that `changes` changed.

    A whole-page patch is compared with the page's previous version.
    """
    patches = PagePatch.objects.filter(change__in=changes).values_list("word_list", *Layer._fields)
    layers = [(word_list, Layer._make(fields)) for word_list, *fields in patches]
    keys = set(pages.unpack_layers(layer for _list, layer in layers if not layer.whole).key)
    for change_id, word_list in {(layer.change, word_list) for word_list, layer in layers if layer.whole}:
        keys.update(
            *(
                after.key
                for _before, after in iter_changed_blocks(ChangeSet(pk=change_id), WordList(pk=word_list))
            )
        )
    return keys


def find_written_keys(changes: Iterable[ChangeSet], candidate_keys: Strings) -> set[str]:
    """Return the `candidate_keys` that occur in the patches of `changes`.

    A whole-page patch also contains unchanged words, so the result may include some.
    """
    patches = PagePatch.objects.filter(change__in=changes).values_list(*Layer._fields)
    layers = list(map(Layer._make, patches))
    batches = (layers[start : start + PATCH_BATCH_SIZE] for start in range(0, len(layers), PATCH_BATCH_SIZE))
    key_columns = (pages.unpack_layers(batch).key for batch in batches)
    return {key for keys in key_columns for key in keys[keys.is_in(candidate_keys)]}
