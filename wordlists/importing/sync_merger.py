"""Merging a newer version of a file into a list, as a three-way merge with its last version as the base."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.blocks import (
    Block,
    Entries,
    has_status,
    select_by_keys,
)
from wordlists.core.entries import Status
from wordlists.core.text.strings import Strings
from wordlists.core.three_way import merge_three_way
from wordlists.formats.batches import ParsedWord
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.changed_words import ChangedWordMerger
from wordlists.importing.file_versions import (
    ImportedFile,
    add_validation_entries,
    build_version,
    save_version,
)
from wordlists.importing.import_merger import ImportMerger
from wordlists.importing.merge_context import MergeContext
from wordlists.importing.new_words import NewWordMerger
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.removals import validate_removals
from wordlists.importing.settings import ImportSettings
from wordlists.importing.sources import ImportSources
from wordlists.importing.stored_lines import convert_to_claims, make_removal_lines, overlay_lines
from wordlists.importing.sync_base import SyncBase
from wordlists.models import ChangeSet, FileVersion, WordList


class SyncMerger(ImportMerger):
    """Merges `file` into `word_list` as a newer version of `previous`."""

    # `merge_entries` sets these.
    base: SyncBase
    block_merger: "BlockMerger"

    def __init__(
        self,
        word_list: WordList,
        file: ParsedFile,
        settings: ImportSettings,
        sources: ImportSources,
        previous: ImportedFile,
    ) -> None:
        super().__init__(word_list, file, settings, sources)
        self.previous = previous

    def merge_entries(self, revision: int) -> Iterator[Entries]:
        self.base = SyncBase(self.previous, self.file, revision)
        blocks = super().merge_entries(revision)
        self.block_merger = BlockMerger(self.context, self.base)
        self.report.notes.append(
            _("It is compared with the last version of “%s”.") % self.base.file.latest_version.name
        )
        return blocks

    def compute_edits(self, revision: int) -> store.Edits:
        """Return the edits against `revision`, including those of words moved to validation lists."""
        # `validation_edits` is filled lazily, as the list's own entries are consumed.
        return {**super().compute_edits(revision), **self.block_merger.validation_edits}

    def finish_merge(self, change: ChangeSet) -> None:
        """Store the file's version if it is new. Raise `InputError` if another was synced concurrently."""
        if self.base.has_concurrent_sync():
            raise InputError(_("Another version of the file was synced meanwhile. Nothing was changed."))
        if change.pk or self.version.row_count or self.file.sha256 != self.base.file.latest_version.sha256:
            save_version(self.version, self.word_list, self.sources.file_source, change.pk)

    def _build_version(self) -> FileVersion:
        changed_lines = Block.concat(self.block_merger.changed_lines, ParsedWord)
        return build_version(
            self.file, overlay_lines([self.base.written_lines, changed_lines]), is_first=False
        )

    def _merge_keys(
        self, context: MergeContext, keys: Strings, stored: Entries, exported: Entries
    ) -> store.Edits:
        merger, base_lines = BlockMerger(context, self.base), self.base.lines[self.base.lines.key.is_in(keys)]
        merged = merger.merge_block(base_lines, self.file.find_words(keys), stored, exported)
        return {self.word_list: [merged], **merger.validation_edits}

    def _iter_merged_blocks(self) -> Iterator[Entries]:
        for base_lines, words, entry_blocks in self._iter_key_ranges(self.base.lines):
            yield self.block_merger.merge_block(base_lines, words, *entry_blocks)
        if not self.settings.version_of:
            removed_keys = [lines.key[~lines.has_value("text")] for lines in self.block_merger.changed_lines]
            word_count = int(self.base.lines.key.is_run_start().sum())
            validate_removals(
                self.file, self.base.file.latest_version, Strings.concat(removed_keys), word_count
            )
        # The unchanged lines have no outcome yet.
        counts = self.report.counts
        recorded_count = sum(counts[name] for name in ("added", "changed", "known", "repeated", "conflicts"))
        counts["known"] += self.file.word_count + self.file.stats.repeat_count - recorded_count


class BlockMerger:
    """Merges ranges of keys, and collects what they change besides the list's own entries."""

    def __init__(self, context: MergeContext, base: SyncBase) -> None:
        self.context, self.base = context, base
        self.changed_lines: list[WordBlock] = []  # those that differ from `base`, with removal rows
        self.validation_edits: dict[WordList, list[Entries]] = {
            validation_list: [] for validation_list in base.validation_lists
        }

    def merge_block(
        self, base_lines: WordBlock, words: WordBlock, stored: Entries, exported: Entries
    ) -> Entries:
        """Return the list's merged entries for one range of keys, and report their outcomes.

        Those of words that were moved to a validation list go to `validation_edits`.
        """
        if self.context.settings.edited_export is False and not self.context.settings.predicted:
            # A line that was treated as an exported prediction is merged again, as a new one.
            is_checked = base_lines.key.is_in(words.key[words.has_value("hyphenated")])
            predicted_keys = stored.key[has_status(stored, [Status.PREDICTED])]
            base_lines = base_lines[~(is_checked & base_lines.key.is_in(predicted_keys))]
        stored, moved_keys = add_validation_entries(
            stored, base_lines.key, self.validation_edits, self.context.revision
        )
        merged = self._merge_words(base_lines, words, stored, self.context.select_relevant_exports(exported))
        for validation_list, keys in moved_keys.items():
            is_moved = merged.key.is_in(keys)
            self.validation_edits[validation_list].append(merged[is_moved])
            merged = merged[~is_moved]
            # A validation word has no copies in other lists.
            for key in self.context.propagation.decision_changes.keys() & keys:
                del self.context.propagation.decision_changes[key]
        return merged

    def _merge_words(
        self, base_lines: WordBlock, words: WordBlock, stored: Entries, exported: Entries
    ) -> Entries:
        """Return the entries that result from the differences between `base_lines` and `words`."""
        source = self.context.sources.file_source
        base, incoming = convert_to_claims(base_lines, source), convert_to_claims(words, source)
        merge = merge_three_way(base, incoming, stored)
        if not (keys := merge.keys):
            return merge.merged
        is_changed = keys.find_rows(words.key) >= 0
        words, incoming, exported = words[is_changed], incoming[is_changed], select_by_keys(exported, keys)
        removal_lines = make_removal_lines(keys[~merge.incoming.has_value("status")])
        self.changed_lines.append(overlay_lines([words, removal_lines]))
        # A new line for a word in conflict may withdraw that conflict.
        is_new = ~merge.base.has_value("status") & ~merge.current.has_value("conflicting_hyphenations")
        changed = ChangedWordMerger(self.context, self.base).merge_words(
            merge, ~is_new, words, (base, incoming), exported
        )
        return changed.upsert(
            NewWordMerger(self.context).merge_words(merge, is_new, words, incoming, exported)
        )
