"""One page of a list's words, in the language's collation order.

There are two strategies. An *index scan* follows the sort index, so its matches come in order. It is fast if
matches are common, or lie in one range of the order. Otherwise a *full scan* reads the list in storage order,
and keeps the matches that sort first.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.browse.query import Query, QueryMatcher
from wordlists.browse.ranges import MAX_SORT_KEY, compute_sort_key_ranges
from wordlists.core.blocks import Block, Entries
from wordlists.core.entries import Entry
from wordlists.core.text.collation import compute_sort_keys
from wordlists.core.text.strings import sanitise_search_text
from wordlists.models import WordList

PAGE_SIZE = 100
# Seconds after which an index scan with no match becomes a full scan; up to ten times that as the page fills.
INDEX_SCAN_TIMEOUT = 0.03
MAX_RARE_FRACTION = 0.01

REQUEST_TIMEOUT = 0.7  # seconds; the page then shows the matches so far, and requests more


@dataclass
class SearchResult:
    """One page of matches."""

    entries: list[Entry]  # in display order
    more: bool  # there are further matches in the direction of the search
    resume: str  # after a timeout, the `resume` for the next call; until then the entries are provisional


def search(
    word_list: WordList,
    query: Query,
    *,
    by_ending: bool = False,
    after: str = "",
    reverse: bool = False,
    size: int = PAGE_SIZE,
    timeout: float = math.inf,
    resume: str = "",
) -> SearchResult:
    """Return the first `size` matches after the key `after` or, with `reverse`, the last ones before it.

    With an empty `after` it is the first page, or the last. After `timeout` seconds it returns a provisional
    result, whose `resume` continues the search.
    """
    deadline = time.monotonic() + timeout
    searcher = _Searcher(
        word_list, QueryMatcher(query, word_list.project.language), by_ending, reverse, size + 1
    )
    if after:
        cursor = searcher.get_cursor_after(searcher.compute_sort_keys([sanitise_search_text(after)])[0])
    else:
        cursor = MAX_SORT_KEY if reverse else b""

    method, position, *keys = resume.split(" ") if resume else ("scan" if searcher.is_rare() else "index", "")
    searcher.look_up_keys(keys[: size + 1], cursor)
    steps = (
        searcher.scan_pages(position, cursor)
        if method == "scan"
        else searcher.scan_index(_parse_index_position(position), cursor)
    )
    checkpoint = next((step for step in steps if time.monotonic() > deadline), "")

    entries = [entry for _sort_key, entry in searcher.matches]
    page = entries[:size]
    resume = checkpoint and " ".join([checkpoint, *(entry.key for entry in entries)])
    return SearchResult(page[::-1] if reverse else page, len(entries) > size, resume)


def _parse_index_position(position: str) -> bytes:
    try:
        return bytes.fromhex(position)
    except ValueError:
        raise InputError(_("This search cannot be continued. Start it again.")) from None


class _Searcher:
    """Collects up to `max_count` matches. The two scans fill `matches`, and yield checkpoints."""

    def __init__(
        self, word_list: WordList, matcher: QueryMatcher, by_ending: bool, reverse: bool, max_count: int
    ) -> None:
        self.word_list, self.matcher, self.max_count = word_list, matcher, max_count
        self.by_ending, self.reverse = by_ending, reverse
        self.language = word_list.project.language
        self.matches: list[tuple[bytes, Entry]] = []

    def compute_sort_keys(self, keys: list[str]) -> list[bytes]:
        return compute_sort_keys(keys, self.language, backwards=self.by_ending)

    def get_cursor_after(self, sort_key: bytes) -> bytes:
        """Return the cursor at which an index scan starts in order to skip `sort_key`."""
        return sort_key if self.reverse else sort_key + b"\0"

    def is_rare(self) -> bool:
        """Return whether the list's counts show so few matches that a full scan is the faster one."""
        query = self.matcher.query
        names = (
            ["conflicts"] if query.conflicts else [status.name.lower() for status in self.matcher.statuses]
        )
        if query.text or not names:
            return False
        counts = self.word_list.counts
        return sum(counts[name] for name in names) <= MAX_RARE_FRACTION * counts["total"]

    def look_up_keys(self, keys: list[str], cursor: bytes) -> None:
        """Load the entries of `keys`, and add those that match."""
        if keys:
            self.add_matches(
                self.matcher.filter(Block.from_items(store.lookup(self.word_list, keys).values(), Entry)),
                cursor,
            )

    def add_matches(self, entries: Entries, cursor: bytes) -> None:
        """Merge the unordered `entries` beyond `cursor` into `matches`, keeping the first `max_count`."""
        entry_sort_keys = self.compute_sort_keys(entries.key.tolist())
        rows = [row for row, sort_key in enumerate(entry_sort_keys) if (sort_key < cursor) == self.reverse]
        rows = sorted(rows, key=entry_sort_keys.__getitem__, reverse=self.reverse)[: self.max_count]
        new_matches = zip(
            map(entry_sort_keys.__getitem__, rows), entries[np.array(rows, np.intp)], strict=True
        )
        entries_by_sort_key = dict(chain(self.matches, new_matches))
        self.matches = [
            (sort_key, entries_by_sort_key[sort_key])
            for sort_key in sorted(entries_by_sort_key, reverse=self.reverse)[: self.max_count]
        ]

    def scan_pages(self, start: str, cursor: bytes) -> Iterator[str]:
        """Collect matches in storage order from the key `start`, yielding a checkpoint after each block."""
        for entries, next_start in self.matcher.scan(self.word_list, start=start):
            if entries:
                self.add_matches(entries, cursor)
            yield f"scan {next_start}"

    def scan_index(self, position: bytes, cursor: bytes) -> Iterator[str]:
        """Collect matches along the sort index, yielding checkpoints.

        Fall back to a full scan if that is too slow.
        """
        start_time = time.thread_time()
        for block in self._iter_candidates(position or cursor):
            offset, batch_size = 0, self.max_count - len(self.matches)
            while batch := block[offset : offset + batch_size]:
                self.look_up_keys([key for _sort_key, key in batch if key], cursor)
                if len(self.matches) == self.max_count:
                    return
                timeout = INDEX_SCAN_TIMEOUT * (1 + 9 * len(self.matches) / self.max_count)
                if time.thread_time() - start_time > timeout:
                    yield from self.scan_pages("", cursor)
                    return
                offset, batch_size = offset + batch_size, min(2 * batch_size, 4 * self.max_count)
            if position := self.get_cursor_after(block[-1][0]):
                yield f"index {position.hex()}"

    def _iter_candidates(self, start: bytes) -> Iterator[list[tuple[bytes, str]]]:
        ranges = compute_sort_key_ranges(self.matcher.query, self.language, self.by_ending)
        key_filter = self.matcher.key_prefilter.find_matching_lines if self.matcher.key_prefilter else None
        for low, high in reversed(ranges) if self.reverse else ranges:
            low, high = (low, min(high, start)) if self.reverse else (max(low, start), high)
            if low >= high:
                continue
            for block in store.walk_sort_index(
                self.word_list,
                by_ending=self.by_ending,
                start=high if self.reverse else low,
                reverse=self.reverse,
                filter_lines=key_filter,
            ):
                if pairs_in_range := [pair for pair in block if low <= pair[0] < high]:
                    yield pairs_in_range
                if len(pairs_in_range) < len(block):
                    break


@dataclass
class ResultPage:
    """A page of search results, with the names of the adjacent pages."""

    name: str
    entries: list[Entry]
    resume: str
    previous: str  # the names of the adjacent pages; empty where there is none
    next: str


def read_page(
    word_list: WordList, query: Query, name: str, resume: str, *, by_ending: bool = False
) -> ResultPage:
    """Return the page `name` of a search: "" (the first), "last", "after:KEY" or "before:KEY"."""
    direction, _colon, key = name.partition(":")
    reverse = direction in ("before", "last")
    result = search(
        word_list,
        query,
        by_ending=by_ending,
        after=key,
        reverse=reverse,
        timeout=REQUEST_TIMEOUT,
        resume=resume,
    )
    has_previous, has_next = (result.more, bool(key)) if reverse else (bool(key), result.more)
    keys = [entry.key for entry in result.entries]
    # The words that `name` refers to may have been removed, but the links to other pages must remain.
    previous_name, next_name = (f"before:{keys[0]}", f"after:{keys[-1]}") if keys else ("last", "first")
    return ResultPage(
        name,
        result.entries,
        result.resume,
        previous_name if has_previous else "",
        next_name if has_next else "",
    )
