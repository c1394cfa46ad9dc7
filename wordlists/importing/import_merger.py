"""Merging a file into a list, as a three-way merge with an empty base."""

from collections.abc import Iterator

import numpy as np
from django.utils.translation import gettext as _
from msgspec.structs import replace

from hyphsite import jobs
from wordlists import store
from wordlists.core.blocks import (
    Entries,
    select_by_keys,
)
from wordlists.core.text.strings import Strings
from wordlists.core.three_way import merge_three_way
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.edited_exports import (
    find_matching_export,
)
from wordlists.importing.file_versions import (
    align_versions,
    build_version,
    save_version,
)
from wordlists.importing.merge_context import MergeContext
from wordlists.importing.new_words import NewWordMerger
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.report import ImportReport
from wordlists.importing.settings import ImportSettings
from wordlists.importing.sources import ImportSources
from wordlists.importing.stored_lines import NO_LINES
from wordlists.models import ChangeSet, FileVersion, WordList
from wordlists.review.decisions.propagation import Propagation


class ImportMerger:
    """Merges `file` into `word_list`. It fills `report` as its entries are consumed."""

    context: MergeContext  # set by `merge_entries`
    version: FileVersion  # unsaved; set when the edits of `compute_edits` have been consumed

    def __init__(
        self, word_list: WordList, file: ParsedFile, settings: ImportSettings, sources: ImportSources
    ) -> None:
        self.word_list, self.file, self.sources = word_list, file, sources
        self.settings = replace(settings, predicted=sources.file_source.predicted)
        self.export = find_matching_export(word_list, file, self.settings)

    @property
    def report(self) -> ImportReport:
        return self.context.report

    def merge_entries(self, revision: int) -> Iterator[Entries]:
        """Reset `report`, and return a lazy iterator of blocks merged with the list at `revision`."""
        self.context = self._create_context(revision, self.settings)
        return self._iter_merged_blocks()

    def compute_edits(self, revision: int) -> store.Edits:
        """Return the edits against `revision`. With `overwrite`, they include other training lists."""

        def iter_blocks(blocks: Iterator[Entries]) -> Iterator[Entries]:
            yield from blocks
            self.version = self._build_version()

        entries = iter_blocks(self.merge_entries(revision))
        if self.settings.overwrite:
            return self.context.propagation.build_edits(entries)
        return {self.word_list: entries}

    def resolve_conflicts(self, keys: set[str], revision: int) -> store.Edits:
        """Merge again the words with `keys`, which were decided during the import.

        These are never overwritten.
        """
        if not keys:
            return {}
        context = self._create_context(revision, replace(self.settings, overwrite=False), keys)
        sorted_keys, export = Strings.from_items(sorted(keys)), self.export
        stored = store.lookup_block(self.word_list, sorted_keys, revision)
        exported = (
            store.lookup_block(export.word_list, sorted_keys, export.revision) if export else stored[:0]
        )
        stored, exported = (block[block.has_value("status")] for block in (stored, exported))
        return self._merge_keys(context, sorted_keys, stored, exported)

    def finish_merge(self, change: ChangeSet) -> None:
        """Store the file's version, in the transaction that publishes `change`, unless that is empty."""
        if change.pk:
            save_version(self.version, self.word_list, self.sources.file_source, change.pk)

    def _create_context(
        self, revision: int, settings: ImportSettings, keys: set[str] | None = None
    ) -> MergeContext:
        """Return the context of a merge at `revision` of the words with `keys`, by default of all."""
        propagation = Propagation(self.word_list, revision, keys)
        report = ImportReport.from_file(self.file) if keys is None else ImportReport("", [])
        return MergeContext(
            self.word_list, revision, self.file, settings, self.sources, self.export, propagation, report
        )

    def _build_version(self) -> FileVersion:
        return build_version(self.file, self.file.words, is_first=True)

    def _merge_keys(
        self, context: MergeContext, keys: Strings, stored: Entries, exported: Entries
    ) -> store.Edits:
        """Return the edits for the words with `keys` alone."""
        return {self.word_list: [_merge_block(context, self.file.find_words(keys), stored, exported)]}

    def _iter_merged_blocks(self) -> Iterator[Entries]:
        for _base_lines, words, entry_blocks in self._iter_key_ranges(NO_LINES):
            yield _merge_block(self.context, words, *entry_blocks)

    def _iter_key_ranges(self, base_lines: WordBlock) -> Iterator[tuple[WordBlock, WordBlock, list[Entries]]]:
        """Yield the rows of `base_lines`, the file, and the list and its export, for each range of keys."""
        streams = [
            store.iter_blocks(self.word_list, revision=self.context.revision) if self.word_list.pk else [],
            store.iter_blocks(self.export.word_list, revision=self.export.revision) if self.export else [],
        ]
        merged_count = 0
        for base_block, words, entry_blocks in align_versions(base_lines, self.file.words, *streams):
            if words or base_block:
                merged_count += len(words)
                jobs.report_progress(_("Comparing with the list"), merged_count / self.file.word_count)
                yield base_block, words, entry_blocks
        self.report.record_case_variants(self.context.case_variants)
        jobs.report_progress(_("Putting the words in alphabetical order"))


def _merge_block(context: MergeContext, words: WordBlock, stored: Entries, exported: Entries) -> Entries:
    """Return the list's merged entries for one range of keys, and report the outcomes of its `words`."""
    exported = context.select_relevant_exports(exported)
    words, incoming = context.sources.build_incoming_entries(words, select_by_keys(exported, words.key))
    merge = merge_three_way(incoming[:0], incoming, stored)
    mask, exported = np.ones(len(merge.keys), bool), select_by_keys(exported, merge.keys)
    merged = NewWordMerger(context).merge_words(merge, mask, words, incoming, exported)
    context.sources.record_used_sources(merged)
    return merged
