"""The three-way merge of a list into a file, on columns. `WordWriter` takes the words that are left."""

import numpy as np
from django.utils.translation import gettext as _

from hyphsite import jobs
from wordlists import store
from wordlists.core.blocks import (
    Block,
    Entries,
    get_marked_texts,
    has_status,
    select_by_keys,
    with_texts,
)
from wordlists.core.entries import VERIFIED_STATUSES, Entry, Status
from wordlists.core.text.strings import Mask, Strings
from wordlists.core.three_way import differ_in_spelling, find_changed_keys, merge_three_way, select_first_rows
from wordlists.exporting.line_rules import LineRules
from wordlists.exporting.word_writer import WordWriter
from wordlists.exporting.write_back_base import WriteBackBase
from wordlists.exporting.write_back_report import WriteBackReport
from wordlists.formats.batches import ParsedWord
from wordlists.formats.word_blocks import WordBlock, convert_to_entries
from wordlists.formats.writers import expand_case_variants
from wordlists.importing.file_versions import (
    add_validation_entries,
    align_versions,
    find_other_validation_lists,
)
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.stored_lines import make_removal_lines, project_hyphenations


class WriteBackMerger:
    """Merges the list at `revision` into `file`, through the editor of `rules`."""

    def __init__(self, revision: int, file: ParsedFile, base: WriteBackBase, rules: LineRules) -> None:
        self.word_list, self.revision, self.file, self.base, self.rules = (
            base.word_list,
            revision,
            file,
            base,
            rules,
        )
        self.report = WriteBackReport()
        self.word_writer = WordWriter(rules, base, self.report)
        self.new_entries: list[Entries] = []
        self.written_blocks: list[WordBlock] = []  # with a removal row for each deleted word

    def merge_into_file(self) -> bytes:
        """Return the bytes of the merged file, and fill `report`."""
        validation_lists = [] if self.rules.is_full_export else find_other_validation_lists(self.word_list)
        entry_stream, compared_count = store.iter_blocks(self.word_list, revision=self.revision), 0
        for base_lines, words, [entries] in align_versions(self.base.lines, self.file.words, entry_stream):
            compared_count += len(words)
            jobs.report_progress(_("Comparing with the list"), compared_count / self.file.word_count)
            entries = add_validation_entries(entries, words.key, validation_lists, self.revision)[0]
            self._merge_block(base_lines, words, entries)
        self.written_blocks.append(Block.from_items(self.word_writer.written_lines, ParsedWord))
        self._insert_new_words()
        self.report.record_changes(self.rules.editor.buffer)
        return self.rules.editor.to_bytes()

    def collect_written_lines(self) -> WordBlock:
        """Return the lines that `merge_into_file` wrote, with a removal row for each deleted word."""
        return Block.concat(self.written_blocks, ParsedWord).sort_by_key()

    def _merge_block(self, base_lines: WordBlock, words: WordBlock, entries: Entries) -> None:
        """Write the list's `entries` into the file's `words`, for one range of keys.

        `base_lines` include the removal rows.
        """
        fields = [
            "text",
            "status",
            "conflicting_hyphenations",
            "variants",
            *["marked"] * self.file.layout.has_kinds,
        ]
        statuses = np.where(
            has_status(entries, self.rules.statuses), np.int8(Status.SOURCED), np.int8(Status.EXCLUDED)
        )
        statuses[self.rules.is_marked_predicted(entries) & self.rules.settings.predictions] = Status.PREDICTED
        listed, lines = entries.replace(status=statuses).select_fields(*fields), project_hyphenations(words)
        if not (keys := find_changed_keys(listed, lines)):
            return
        entries, is_in_file = select_by_keys(entries, keys), keys.is_in(words.key)
        self._select_new_entries(entries[~is_in_file & has_status(entries, self.rules.statuses)], base_lines)
        if not (entries := entries[is_in_file]):
            return
        base_lines, words = (block[block.key.is_in(entries.key)] for block in (base_lines, words))
        listed = listed[listed.key.is_in(entries.key)]
        base_lines, lines = base_lines[base_lines.has_value("text")], project_hyphenations(words)
        base = lines if self.base.overwrite else project_hyphenations(base_lines).select_fields(*fields)
        merge = merge_three_way(base, listed, lines)
        self._update_words(base_lines, words, entries, entries.key.is_in(merge.keys[merge.is_clean]))

    def _update_words(
        self, base_lines: WordBlock, words: WordBlock, entries: Entries, is_clean: Mask
    ) -> None:
        """Edit or delete `words`, the lines of `entries`. In `is_clean`, the line is as in the base."""
        first_words, is_writable = words[words.key.is_run_start()], has_status(entries, self.rules.statuses)
        is_removed = ~is_writable
        if not self.rules.is_full_export:
            # A CSV export keeps excluded words, because it has a column for the status.
            is_removed = has_status(entries, [Status.EXCLUDED]) & ~first_words.has_value("origin")
            is_removed |= has_status(entries, [Status.ABSENT]) & entries.key.is_in(base_lines.key)
        is_deleted = is_removed & is_clean & ~entries.has_value("conflicting_hyphenations")
        is_pending = is_writable | (is_removed & ~is_deleted)

        # These have one hyphenated line, which differs from the list in its breaks alone.
        rows = is_writable & first_words.has_value("hyphenated") & ~entries.has_value("variants")
        rows &= ~differ_in_spelling(entries, convert_to_entries(first_words))
        rows &= not self.file.layout.marks_approval
        for block in base_lines, words:
            rows &= ~entries.key.is_in(block.key[block.key.is_duplicated()])
        if rows.any():
            is_pending[rows] = ~self._update_single_lines(
                base_lines, first_words[rows], entries[rows], is_clean[rows]
            )
        deleted_keys = entries.key[is_deleted]
        if is_pending.any():
            keys = self.word_writer.write_words(
                base_lines, words, entries[is_pending], is_removed[is_pending]
            )
            deleted_keys = Strings.concat([deleted_keys, keys])
        if deleted_keys:
            self.rules.editor.remove_words(words[words.key.is_in(deleted_keys)])
            self.written_blocks.append(make_removal_lines(deleted_keys))

    def _update_single_lines(
        self, base_lines: WordBlock, words: WordBlock, entries: Entries, is_clean: Mask
    ) -> Mask:
        """Write `entries` into `words`, row by row, or report why not. Return the mask of finished rows."""
        lines = project_hyphenations(words)
        texts, is_known = self.rules.compute_line_texts(words, entries)
        has_conflict = entries.has_value("conflicting_hyphenations")
        is_known &= ~(has_conflict & (has_status(entries, [Status.REVIEWED]) | self.rules.is_full_export))
        is_changed = is_known & texts.differs(get_marked_texts(lines))
        is_blocked = is_changed & has_conflict
        self.report.record_skipped("conflict", entries.get_strings("text")[is_blocked])

        is_unedited, is_newer = is_changed & ~is_blocked & is_clean, np.zeros(len(words), bool)
        if not self.base.overwrite and (rows := is_changed & ~is_blocked & ~is_clean).any():
            base = select_first_rows(project_hyphenations(base_lines), words.key)
            rows &= base.differs(lines) & ~(base.has_value("text") & differ_in_spelling(base, lines))
            is_exported, is_newer = self.base.compare_with_exports(lines, rows)
            is_unedited |= is_exported
            self.report.record_skipped("newer", lines.get_strings("text")[is_newer])
        is_finished = (is_known & ~is_changed) | is_blocked | is_newer
        if is_unedited.any():
            self.written_blocks.append(
                self.rules.editor.update_literal_words(words[is_unedited], texts[is_unedited])
            )
            is_finished |= words.key.is_in(self.written_blocks[-1].key)
        return is_finished

    def _select_new_entries(self, entries: Entries, base_lines: WordBlock) -> None:
        """Add `entries`, which the file lacks, to `new_entries`, or report why they are skipped."""
        if not entries or self.rules.settings.no_new_words:
            return
        if not self.rules.is_full_export:
            # A word that was removed from the file is added again only if it has been decided.
            was_removed = entries.key.is_in(base_lines.key[~base_lines.has_value("text")])
            mask = ~was_removed | entries.has_value("reviewer", "conflicting_hyphenations")
            # A word that the list had before the file's import is not new.
            rows = ~entries.key.is_in(base_lines.key)
            is_in_base = ~rows & ~was_removed
            mask[rows] = ~has_status(self.base.load_imported_entries(entries.key[rows]), VERIFIED_STATUSES)
            texts = entries.get_strings("text")
            for reason, is_skipped in (
                ("newer", is_in_base),
                ("conflict", entries.has_value("conflicting_hyphenations")),
                ("encoding", ~self.rules.editor.buffer.can_encode(texts)),
            ):
                self.report.record_skipped(reason, texts[mask & is_skipped])
                mask &= ~is_skipped
            entries = entries[mask]
        self.new_entries.append(entries)

    def _insert_new_words(self) -> None:
        """Insert `new_entries` into the file, and report the other sources that they came from."""
        variants = Block.from_items(self.word_writer.missing_variants, Entry)
        if not (
            entries := Block.concat([*expand_case_variants(self.new_entries), variants], Entry).sort_by_key()
        ):
            return
        new_words = Block(ParsedWord, entries.select_fields("frequency", "source_line").columns)
        new_words = with_texts(new_words, self.rules.compute_new_texts(entries))
        new_words = new_words.replace(predicted=self.rules.is_marked_predicted(entries).astype(np.int8))
        self.rules.editor.insert_words(new_words, self.file.words.select_fields("text", "line", "frequency"))
        self.written_blocks.append(
            new_words.select_fields("text", "marked", "predicted").replace(hyphenated=1)
        )
        source_ids = set(np.unique(entries.get_numbers("source")).tolist()) - {
            self.rules.source and self.rules.source.pk
        }
        names = self.word_list.project.sources.filter(pk__in=source_ids).values_list("name", flat=True)
        self.report.sources = sorted(set(names))
