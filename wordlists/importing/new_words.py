"""Merging the words that are new in a file: all words of an import, and those that a sync adds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, starmap
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _
from msgspec.structs import astuple, replace

from wordlists.core.blocks import (
    Block,
    Entries,
    iter_optional_entries,
)
from wordlists.core.entries import Entry, Status, make_absent_entry
from wordlists.core.merge import (
    add_spellings,
    collect_spellings,
    merge_entry,
    merge_exported_entry,
    merge_sources,
)
from wordlists.core.row_groups import RowGroups
from wordlists.core.text.strings import Mask, Rows
from wordlists.core.three_way import ThreeWayMerge
from wordlists.formats.batches import ParsedWord
from wordlists.formats.tables import MAX_FREQUENCY
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.edited_exports import (
    apply_edited_numbers,
    is_unedited_line,
    matches_export,
    supersedes_export,
)
from wordlists.importing.merge_context import MergeContext
from wordlists.importing.report import ExampleLine


class AlignedLines(NamedTuple):
    """Parallel blocks with a row for each line: its word, and its incoming, stored and exported entries."""

    words: WordBlock
    incoming: Entries
    stored: Entries
    exported: Entries

    def select_rows(self, rows: Mask | Rows) -> "AlignedLines":
        return AlignedLines(self.words[rows], self.incoming[rows], self.stored[rows], self.exported[rows])

    def iter_rows(self) -> Iterator[tuple[ParsedWord, Entry, Entry | None, Entry | None]]:
        """Return the rows as tuples of objects, with None for an absent stored or exported entry."""
        return zip(
            self.words,
            self.incoming,
            iter_optional_entries(self.stored),
            iter_optional_entries(self.exported),
            strict=True,
        )


class MergeResult(NamedTuple):
    """The effect of one line on its word. `outcome` is a key of OUTCOME_LABELS."""

    entry: Entry | None  # None if the line was already merged
    outcome: str
    example: ExampleLine
    is_stale_export: bool = False  # counted in `ImportReport.returned`


@dataclass
class NewWordMerger:
    """Merges lines into the list through `merge_entry`."""

    context: MergeContext

    def merge_words(
        self, merge: ThreeWayMerge, mask: Mask, words: WordBlock, incoming: Entries, exported: Entries
    ) -> Entries:
        """Return the merged entries for the rows of `merge` in `mask`, and report their lines.

        `words` and `incoming` have a row for each line of its keys, and `exported` one for each key.
        """
        is_clean = mask & merge.is_clean & ~merge.incoming.has_value("conflicting_hyphenations")
        is_clean &= ~exported.has_value("status") & ~self.context.propagation.is_decided(merge.merged)
        self.context.record_clean_rows(merge, is_clean, words)
        key_rows = merge.keys.find_rows(words.key)
        if not (rows := (mask & ~is_clean)[key_rows]).any():
            return merge.merged[is_clean]
        key_rows = key_rows[rows]
        lines = AlignedLines(words[rows], incoming[rows], merge.current[key_rows], exported[key_rows])
        return merge.merged[is_clean].upsert(self._merge_lines(lines))

    def _merge_lines(self, lines: AlignedLines) -> Entries:
        """Return the merged entries for `lines`, whose words the list or an export also has."""
        is_repeated = lines.words.key.is_duplicated()
        merged = Block.from_items(self._merge_duplicates(lines.select_rows(is_repeated)), Entry)
        if not is_repeated.all():
            lines = lines.select_rows(~is_repeated)
            decided_mask = self.context.propagation.is_decided(lines.incoming) | lines.stored.has_value(
                "reviewer"
            )
            merged = self._merge_grouped(lines, decided_mask).upsert(merged)
        return merged

    def _merge_grouped(self, lines: AlignedLines, decided_mask: Mask) -> Entries:
        """Merge words that have one line each, through one representative of each group of equal rows.

        Rows in `decided_mask` are merged individually.
        """

        def merge_rows(rows: Rows) -> list[MergeResult]:
            return list(starmap(self._merge_line, lines.select_rows(rows).iter_rows()))

        def build_examples(rows: Rows) -> Iterator[ExampleLine]:
            return (result.example for result in merge_rows(rows))

        row_groups = RowGroups(
            lines[1:],
            lines.words.has_value("origin"),
            lines.words.has_value("hyphenated"),
            singleton_mask=decided_mask,
        )
        results = merge_rows(row_groups.example_rows)
        for outcome in {result.outcome for result in results}:
            outcome_mask = np.array([result.outcome == outcome for result in results])[row_groups.group_ids]
            self.context.report.record_lines(outcome, lines.words, outcome_mask, build_examples)
        self.context.report.returned += int(
            np.array([result.is_stale_export for result in results])[row_groups.group_ids].sum()
        )
        is_noop = np.array([result.entry is None for result in results])
        return row_groups.broadcast(result.entry or make_absent_entry("") for result in results)[
            ~is_noop[row_groups.group_ids]
        ]

    def _merge_duplicates(self, lines: AlignedLines) -> Iterator[Entry]:
        """Yield one entry for each word that has several lines, such as `Praha` and `praha`.

        The frequencies of its lines are summed.
        """
        for _key, word_lines in groupby(lines.iter_rows(), lambda line: line[0].key):
            entry, total_frequency, variant_line, claims = None, 0, 0, []
            for word, incoming, stored, exported in word_lines:
                claims.append(incoming)
                if (total_frequency := total_frequency + incoming.frequency) > MAX_FREQUENCY:
                    total_frequency = MAX_FREQUENCY
                    self.context.report.add_note(
                        _(
                            "Some frequencies add up to more than 15 digits, "
                            "and are cut to the largest such number."
                        )
                    )
                result = self._merge_line(
                    word, replace(incoming, frequency=total_frequency), stored, exported, entry
                )
                self.context.report.record_line(result.outcome, *astuple(result.example))
                self.context.report.returned += result.is_stale_export
                if entry and result.entry and result.entry.variants != entry.variants:
                    variant_line = word.line
                entry = result.entry or entry
            if entry:
                if variant_line and entry.case_variants:
                    self.context.case_variants[variant_line] = entry.case_variants
                yield add_spellings(entry, collect_spellings(claims))

    def _merge_line(
        self,
        word: ParsedWord,
        incoming: Entry,
        stored: Entry | None,
        exported: Entry | None,
        accumulated: Entry | None = None,
    ) -> MergeResult:
        """Merge one line into its word's entry.

        `accumulated` is the result of the word's earlier lines in the file.
        """
        if stored and (
            (word.origin and incoming == exported == stored) or self._was_merged(incoming, stored)
        ):
            return MergeResult(None, "known", ExampleLine(word.line, word.marked_text))
        if exported and not is_unedited_line(word, incoming, exported):
            exported = None
        is_stale_export = False
        if exported and not word.origin:
            is_stale_export = self._is_stale_export(incoming, exported, stored)
            if exported.status == Status.PREDICTED:  # a line that repeats a prediction remains a prediction
                incoming = replace(
                    incoming,
                    status=Status.PREDICTED,
                    left_margin=exported.left_margin,
                    right_margin=exported.right_margin,
                )

        old, new = None, incoming
        if accumulated or stored or word.key in self.context.propagation.decided_entries:
            old = self.context.propagation.inherit_decision(
                accumulated or stored or Entry(word.key, word.text, Status.BARE)
            )
            if exported and stored and supersedes_export(stored, exported):
                new = apply_edited_numbers(old, incoming, exported)
                # A row of a CSV export cites the word's own sources, so there are none to add.
                new = new if word.origin else merge_sources(new, incoming)
            else:
                merge = merge_exported_entry if word.origin else merge_entry
                new = merge(old, incoming, overwrite=self.context.settings.overwrite and not accumulated)
            self.context.propagation.record_change(old, new)
        outcome, other_text = self._classify_outcome(stored, accumulated, old, new)
        example = ExampleLine(word.line, (new if other_text and not old else word).marked_text, other_text)
        return MergeResult(new, outcome, example, is_stale_export)

    def _was_merged(self, incoming: Entry, stored: Entry) -> bool:
        """Return whether an earlier import of the same file has already merged `incoming` into `stored`."""
        if self.context.settings.overwrite or not self.context.sources.is_reimport:
            return False
        is_human_checked = self.context.settings.edited_export is False
        becomes_verified = (
            is_human_checked and incoming.status == Status.SOURCED and stored.status < Status.SOURCED
        )
        return (
            incoming.sources <= stored.sources
            and set(incoming.stems) <= set(stored.stems)
            and not becomes_verified
        )

    def _is_stale_export(self, incoming: Entry, exported: Entry, stored: Entry | None) -> bool:
        """Return whether a line that repeats an export has only a prediction or an outdated hyphenation.

        Raise `AmbiguousInputError` if it repeats another list's prediction, and `edited_export` is not set.
        """
        if exported.status == Status.PREDICTED:
            self.context.validate_prediction_origin()
        if stored and stored.status > Status.PREDICTED:
            return supersedes_export(stored, exported) and not matches_export(stored, incoming.marked_text)
        return exported.status == Status.PREDICTED

    def _classify_outcome(
        self, stored: Entry | None, accumulated: Entry | None, old: Entry | None, new: Entry
    ) -> tuple[str, str]:
        """Return the line's key of OUTCOME_LABELS, and the conflicting or replaced text, or ""."""
        if len(new.conflicting_hyphenations) > len(old.conflicting_hyphenations if old else ()):
            return "conflicts", old.marked_text if old else new.conflicting_hyphenations[0].marked_text
        if accumulated:
            return "repeated", ""
        if not stored:
            return "added", ""
        return (
            ("known", "")
            if replace(new, other_sources=stored.other_sources) == stored
            else ("changed", stored.marked_text)
        )
