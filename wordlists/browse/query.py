"""Search queries, and matching entries against them."""

import time
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from hyphsite.threads import map_parallel
from wordlists import store
from wordlists.core.blocks import (
    ITERATION_CHUNK_SIZE,
    Block,
    Entries,
    get_marked_texts,
    has_status,
    with_texts,
)
from wordlists.core.entries import SOURCE_FIELDS, Entry, Status, with_marked, with_variants
from wordlists.core.text.expressions import Replacement, Search, derive_key_expression, mentions_kinds
from wordlists.core.text.kinds import has_break_with_feature, inherit_kinds
from wordlists.core.text.prefilter import find_candidate_rows
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Rows, Strings
from wordlists.models import WordList
from wordlists.review.decisions.verdicts import sort_hyphenations


class Query(Struct, frozen=True, omit_defaults=True):
    """The criteria of a search. The empty query matches every word. Jobs serialise it with `msgspec`."""

    text: str = ""
    mode: str = "prefix"  # one of expressions.MODES
    hyphenated: bool = False
    ignore_accents: bool = False
    statuses: tuple[Status, ...] = ()
    conflicts: bool = False
    source: int = 0
    reviewer: int = 0
    rule: tuple[str, str] | None = None  # only the words that this search and replacement would change
    kind: str = ""  # only words with such a break: one of kinds.FEATURES

    @property
    def has_filters(self) -> bool:
        return any(
            (self.text, self.statuses, self.conflicts, self.source, self.reviewer, self.rule, self.kind)
        )

    @property
    def prefers_ending_order(self) -> bool:
        """Whether to sort by ending, which makes the matches adjacent in the sort index."""
        return bool(self.text) and self.mode == "ending"


class QueryMatcher:
    """A compiled query. Its expressions have a time limit, so create a new one for each request."""

    def __init__(self, query: Query, language: str) -> None:
        self.uses_kinds = mentions_kinds(query.text, query.mode)
        if self.uses_kinds:  # no key contains the signs of kinds
            query = replace(query, hyphenated=True)
        self.query, self.language = query, language
        search_args = query.text, query.mode, query.hyphenated, query.ignore_accents, language
        self.search = Search(*search_args) if query.text else None
        self.rule = Replacement(*query.rule, language) if query.rule else None
        # Listing the statuses lets a scan skip the pages that have no decided entry.
        self.statuses = query.statuses or ((Status.REVIEWED, Status.EXCLUDED) if query.reviewer else ())

    @cached_property
    def key_prefilter(self) -> Search | None:
        """A search on keys alone that excludes words without loading their entries, or None."""
        query = self.query
        if self.uses_kinds or (self.rule and self.rule.kinds and not query.text):
            return None  # braces hold letters that no key has
        if query.rule and not query.text:
            query = Query(query.rule[0], "regex", hyphenated=True)
        if not query.hyphenated:
            return self.search
        text = (
            derive_key_expression(query.text) if query.mode == "regex" else strip_breaks(query.text).strip()
        )
        return Search(text, query.mode, False, query.ignore_accents, self.language) if text else None

    def filter(self, entries: Entries) -> Entries:
        """Return the `entries` that match the query."""
        query = self.query
        if self.statuses:
            entries = entries[has_status(entries, self.statuses)]
        if query.conflicts:
            entries = entries[entries.has_value("conflicting_hyphenations")]
        if query.reviewer:
            entries = entries[entries.get_numbers("reviewer") == query.reviewer]
        if query.source:
            entries = entries[entries.map(lambda entry: query.source in entry.sources, SOURCE_FIELDS) > 0]
        if self.search and entries:
            texts = get_marked_texts(entries) if self.uses_kinds else entries.get_strings("text")
            entries = entries[_find_matching_rows(self.search, texts if query.hyphenated else entries.key)]
        if query.kind:
            entries = entries[entries.has_value("marked")]
            marked_texts = entries.get_strings("marked")
            has_kind = [has_break_with_feature(marked, query.kind) for marked in marked_texts]
            entries = entries[np.array(has_kind, bool)]
        return entries[apply_replacement(self.rule, entries)[0]] if self.rule else entries

    def scan(
        self, word_list: WordList, *, revision: int | None = None, start: str = ""
    ) -> Iterator[tuple[Entries, str]]:
        """Yield each block's matches, in code-point order, with the `start` that resumes after that block."""
        blocks = store.iter_blocks(
            word_list, revision=revision, start=start, statuses=self.statuses, conflicts=self.query.conflicts
        )
        # `!` sorts before every character of a word.
        return map_parallel(lambda block: (self.filter(block), block.key[-1] + "!"), blocks)


def _find_matching_rows(search: Search, words: Strings) -> Rows:
    rows = find_candidate_rows(search, words)
    return rows[search.find_matching_lines(words[rows].lines[:-1])] if rows.size else rows


def apply_replacement(rule: Replacement, entries: Entries) -> tuple[Rows, Entries]:
    """Return the indices of the `entries` that `rule` changes, and their new entries."""
    texts = get_marked_texts(entries) if rule.kinds else entries.get_strings("text")
    candidate_rows = find_candidate_rows(rule, texts)
    changes = rule.apply(texts[candidate_rows].tolist())
    changed_mask = np.bincount(candidate_rows[np.fromiter(changes, np.intp)], minlength=len(entries)) > 0
    if not (rows := np.flatnonzero(changed_mask | entries.has_value("variants"))).size:
        return rows, entries[rows]
    old = entries[rows]
    new_texts = texts[rows].replace_rows(changed_mask[rows], Strings.from_items(changes.values()))
    # Entries with kinds or variants are updated one at a time.
    special_mask = old.has_value("marked", "variants") | rule.kinds
    special_entries = map(
        partial(_apply_replacement_to_entry, rule), old[special_mask], new_texts[special_mask]
    )
    new = with_texts(old, new_texts).replace_rows(special_mask, special_entries)
    differs_mask = new.differs(old)
    return rows[differs_mask], new[differs_mask]


def _apply_replacement_to_entry(rule: Replacement, entry: Entry, text: str) -> Entry:
    """Return `entry` updated to `text`, the result of `rule`.

    The rule is applied to each variant separately, since `entry.text` has only the breaks that they share.
    """
    if entry.variants:
        variant_entries = Block.from_items(
            (replace(with_marked(entry, variant), variants=()) for variant in entry.variants), Entry
        )
        rows, changed_entries = apply_replacement(rule, variant_entries)
        variants = get_marked_texts(variant_entries.replace_rows(rows, changed_entries)).tolist()
        return with_variants(entry, sort_hyphenations(variants)) if rows.size else entry
    if text == (entry.marked_text if rule.kinds else entry.text):
        return entry
    return with_marked(entry, text if rule.kinds else inherit_kinds(entry.marked, text))


def iter_matching_blocks(
    word_list: WordList, query: Query, *, revision: int | None = None
) -> Iterator[Entries]:
    """Yield the non-empty blocks of entries that match `query` at `revision`, in code-point order."""
    matcher = QueryMatcher(query, word_list.project.language)
    return (matches for matches, _start in matcher.scan(word_list, revision=revision) if matches)


def matching(word_list: WordList, query: Query, *, revision: int | None = None) -> Iterator[list[Entry]]:
    """Yield the entries that match `query` at `revision`, as lists of `Entry`, in code-point order.

    This is the public API for scripts. The application uses `iter_matching_blocks`.
    """
    return (
        chunk.tolist()
        for matches in iter_matching_blocks(word_list, query, revision=revision)
        for chunk in matches.iter_chunks(ITERATION_CHUNK_SIZE)
    )


def count_matches(word_list: WordList, query: Query, *, start: str = "", timeout: float) -> tuple[int, str]:
    """Count the matches of `query` from the key `start` on, for about `timeout` seconds at most.

    Return the count and the `start` from which to resume, which is empty if the count is complete.
    """
    deadline, match_count = time.monotonic() + timeout, 0
    for matches, next_start in QueryMatcher(query, word_list.project.language).scan(word_list, start=start):
        match_count += len(matches)
        if time.monotonic() > deadline:
            return match_count, next_start
    return match_count, ""
