"""Merging the words whose lines a synced file has changed or removed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wordlists.core.blocks import (
    Entries,
    get_marked_texts,
    group_by_key,
    has_status,
)
from wordlists.core.claim_groups import ClaimGroups
from wordlists.core.claims import ClaimChange, apply_claim_change
from wordlists.core.entries import Entry, Status, make_absent_entry
from wordlists.core.text.spelling import parse_breaks
from wordlists.core.text.strings import Mask, Rows
from wordlists.core.three_way import ThreeWayMerge
from wordlists.formats.batches import ParsedWord
from wordlists.formats.tables import MAX_FREQUENCY
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.edited_exports import (
    matches_export,
)
from wordlists.importing.merge_context import MergeContext
from wordlists.importing.report import ExampleLine
from wordlists.importing.sync_base import SyncBase


class WordRevision(NamedTuple):
    """The effect of a sync on one word."""

    entry: Entry | None  # None if it stays as it is
    outcome: str = ""  # a key of OUTCOME_LABELS, "removed", "contested" or "returned"; "" is not reported
    example: ExampleLine = ExampleLine(0, "")


class ChangedWords(NamedTuple):
    """Sorted blocks for some words. `current` has one row for each, and the others any number."""

    current: Entries
    lines: WordBlock
    base: Entries
    incoming: Entries
    other_claims: Entries
    stale_exports: Entries

    def select_rows(self, rows: Mask | Rows) -> "ChangedWords":
        """Return the blocks of the words in `rows` of `current`."""
        current = self.current[rows]
        lines = self.lines[self.lines.key.is_in(current.key)]
        return ChangedWords(current, lines, *(block[block.key.is_in(current.key)] for block in self[2:]))


@dataclass
class ChangedWordMerger:
    """Applies the changes of a file's claims to the list through `apply_claim_change`."""

    context: MergeContext
    base: SyncBase

    def merge_words(
        self,
        merge: ThreeWayMerge,
        mask: Mask,
        words: WordBlock,
        claims: tuple[Entries, Entries],
        exported: Entries,
    ) -> Entries:
        """Return the merged entries for the rows of `merge` in `mask`, and report their lines.

        `words` are the lines of its keys, `claims` those of the base and of `words`, and `exported` has a row
        for each key.
        """
        stale = self._select_stale_exports(exported, merge.current)
        other_claims = self.base.other_claims.find_claims(merge.current[mask])
        is_clean = mask & merge.is_clean & ~merge.keys.is_in(stale.key) & ~merge.keys.is_in(other_claims.key)
        self.context.record_clean_rows(merge, is_clean, words)
        if not (rows := mask & ~is_clean).any():
            return merge.merged[is_clean]
        changed = ChangedWords(merge.current, words, *claims, other_claims, stale).select_rows(rows)
        return merge.merged[is_clean].upsert(self._revise_groups(changed))

    def _select_stale_exports(self, exported: Entries, current: Entries) -> Entries:
        """Return the rows of `exported` that are predictions, or that `current` has superseded.

        Only an export of the list itself that is later than `base` can have been superseded.
        """
        is_stale = has_status(exported, [Status.PREDICTED])
        if (
            self.context.export
            and self.context.export.word_list == self.context.word_list
            and self.context.export.revision > self.base.file.last_revision
        ):
            is_stale |= exported.has_value("status") & exported.differs(current, ("text", "marked"))
        return exported[is_stale & current.has_value("status")]

    def _revise_groups(self, words: ChangedWords) -> Entries:
        """Return the new entries of `words`, through one representative of each group of equivalent words."""
        current = words.current
        singleton_mask = self.context.propagation.is_decided(current) | current.has_value("reviewer")
        singleton_mask |= current.key.is_in(words.stale_exports.key)
        groups = ClaimGroups(current, words.base, words.incoming, words.other_claims, singleton_mask)
        revision_by_row: dict[int, WordRevision] = {}

        def revise_rows(rows: Rows) -> list[WordRevision]:
            if new_rows := sorted(set(rows.tolist()) - revision_by_row.keys()):
                revisions = self._iter_revisions(words.select_rows(np.array(new_rows)))
                revision_by_row.update(zip(new_rows, revisions, strict=True))
            return [revision_by_row[row] for row in rows.tolist()]

        entries = groups.merge_rows(
            lambda rows: [revision.entry or make_absent_entry("") for revision in revise_rows(rows)]
        )
        revisions = revise_rows(groups.example_rows)
        for outcome in sorted({revision.outcome for revision in revisions} - {""}):
            mask = np.array([revision.outcome == outcome for revision in revisions])[groups.group_ids]
            self._record_outcome(outcome, words.lines, current, mask, revise_rows)
        return entries[np.array([revision.entry is not None for revision in revisions])[groups.group_ids]]

    def _record_outcome(
        self,
        outcome: str,
        lines: WordBlock,
        current: Entries,
        mask: Mask,
        revise_rows: Callable[[Rows], list[WordRevision]],
    ) -> None:
        """Report `outcome` for the words of `current` in `mask`. `revise_rows` supplies the examples."""
        report, key_rows = self.context.report, current.key.find_rows(lines.key)
        if outcome in ("removed", "contested"):
            report.record_removals(get_marked_texts(current[mask]), contested=outcome == "contested")
        elif outcome == "returned":
            report.returned += int(mask[key_rows].sum())
        else:
            report.record_lines(
                outcome,
                lines,
                mask[key_rows] & lines.key.is_run_start(),
                lambda rows: (revision.example for revision in revise_rows(key_rows[rows])),
            )

    def _iter_revisions(self, words: ChangedWords) -> Iterator[WordRevision]:
        """Yield the revision of each of `words`."""
        lines_by_key = group_by_key(words.lines)
        base_by_key, incoming_by_key, others_by_key, exported_by_key = map(group_by_key, words[2:])
        for old in words.current:
            key, lines = old.key, lines_by_key[old.key]
            claims = base_by_key[key], incoming_by_key[key], others_by_key[key]
            change = ClaimChange(*claims, self.base.source_ids, self.context.file.layout.has_kinds)
            if any(_repeats_export(lines, exported) for exported in exported_by_key[key]):
                self.context.validate_prediction_origin()
                yield WordRevision(None, "returned")
            # A word that was removed from the list returns only with new breaks.
            elif old.status or change.new_hyphenations:
                yield self._revise_word(old, change, lines)
            else:
                yield WordRevision(None)

    def _revise_word(self, old: Entry, change: ClaimChange, lines: list[ParsedWord]) -> WordRevision:
        """Apply `change` to `old`, which may be absent. `lines` are those of its word in the file."""
        initial = old
        if not old.status:
            initial = self.context.propagation.inherit_decision(Entry(old.key, lines[0].text, Status.BARE))
            change = change._replace(base=[])
        new = apply_claim_change(initial, change, overwrite=self.context.settings.overwrite)
        new = replace(new, frequency=min(new.frequency, MAX_FREQUENCY))
        self.context.propagation.record_change(initial, new)
        if lines and new.variants != initial.variants and new.case_variants:
            self.context.case_variants[lines[-1].line] = new.case_variants
        return _classify_revision(old, new, lines)


def _repeats_export(lines: list[ParsedWord], exported: Entry) -> bool:
    """Return whether a word has `lines`, and all of them repeat its entry `exported`."""
    return bool(lines) and all(
        line.hyphenated and matches_export(exported, line.marked_text) for line in lines
    )


def _classify_revision(old: Entry, new: Entry, lines: list[ParsedWord]) -> WordRevision:
    """Return the revision from `old` to `new`, with the outcome for the word's `lines`."""
    old_conflicts, new_conflicts = (
        {
            (conflict.source, conflict.marked_text, conflict.removed)
            for conflict in entry.conflicting_hyphenations
        }
        for entry in (old, new)
    )
    has_new_conflict = not new_conflicts <= old_conflicts
    if not lines:
        return WordRevision(new, "contested" if has_new_conflict else "" if new.status else "removed")
    if has_new_conflict:
        line = next((line for line in lines if parse_breaks(line.text) != new.breaks), None)
        other = new.hyphenation if line else new.conflicting_hyphenations[-1]
        line = line or lines[0]
        return WordRevision(new, "conflicts", ExampleLine(line.line, line.marked_text, other.marked_text))
    if not old.status:
        return WordRevision(new, "added", ExampleLine(lines[0].line, new.marked_text))
    if replace(new, other_sources=old.other_sources) != old:
        return WordRevision(new, "changed", ExampleLine(lines[0].line, lines[0].marked_text, old.marked_text))
    return WordRevision(new)
