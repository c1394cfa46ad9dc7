"""Writing single words into a file: those with several lines, variants or an empty cell, for example."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from wordlists.core.blocks import (
    Entries,
    group_by_key,
)
from wordlists.core.entries import Entry, Status
from wordlists.core.text.kinds import compute_signature
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Mask, Strings
from wordlists.exporting.line_rules import LineRules, collect_signatures
from wordlists.exporting.write_back_base import WriteBackBase
from wordlists.exporting.write_back_report import WriteBackReport
from wordlists.formats.batches import ParsedWord
from wordlists.formats.word_blocks import WordBlock
from wordlists.formats.writers import split_case_variants


class WordDiff(NamedTuple):
    """One word in the base version, in the current file and in the list."""

    base_lines: list[ParsedWord]
    file_lines: list[ParsedWord]
    entry: Entry  # may be absent
    imported_entry: Entry | None  # at the file's import; only for a word that has a bare line
    is_edited_in_file: bool


@dataclass
class WordWriter:
    """Edits the lines of words that the file has, one word at a time."""

    rules: LineRules
    base: WriteBackBase
    report: WriteBackReport
    missing_variants: list[Entry] = field(default_factory=list)  # to be inserted
    written_lines: list[ParsedWord] = field(default_factory=list)  # all lines of each edited word

    def write_words(
        self, base_lines: WordBlock, words: WordBlock, entries: Entries, is_removed: Mask
    ) -> Strings:
        """Write `entries` into their `words`. Return the keys in `is_removed` that may be deleted."""
        base_lines, words = (block[block.key.is_in(entries.key)] for block in (base_lines, words))
        base_by_key, lines_by_key = group_by_key(base_lines), group_by_key(words)
        imported = self.base.load_imported_entries(words.key[~words.has_value("hyphenated")].deduplicate())
        imported_by_key = {entry.key: entry for entry in imported if entry.status}
        edited_keys, removed_keys = self.base.find_edited_keys(base_lines, words), []
        for entry, should_remove in zip(entries, is_removed, strict=True):
            key = entry.key
            diff = WordDiff(
                base_by_key[key], lines_by_key[key], entry, imported_by_key.get(key), key in edited_keys
            )
            if not should_remove:
                self._update_word(diff)
            elif not self._report_obstacle(diff):
                removed_keys.append(key)
        return Strings.from_items(removed_keys)

    def _report_obstacle(self, diff: WordDiff) -> bool:
        """Return whether a conflict or the user's edit prevents writing the word, and report it if so."""
        if self.rules.has_blocking_conflict(diff.file_lines, diff.entry):
            self.report.record_skipped("conflict", [diff.entry.text])
            return True
        if diff.is_edited_in_file:
            self.report.record_skipped("newer", [diff.file_lines[0].text])
        return diff.is_edited_in_file

    def _update_word(self, diff: WordDiff) -> None:
        """Edit the lines of a word, or report why they are unchanged."""
        edits = self._compute_line_edits(diff, diff.entry)
        missing_variants = self._find_missing_variants(diff, diff.entry) if diff.entry.variants else []
        if not (edits or missing_variants) or self._report_obstacle(diff):
            return
        updated_by_line = {line.line: self.rules.editor.update_word(line, text) for line, text in edits}
        self.missing_variants += missing_variants
        if any(updated_by_line[line.line].marked_text != text for line, text in edits):
            self.report.record_skipped("notation", [diff.file_lines[0].text])
        lines = [updated_by_line.get(line.line, line) for line in diff.file_lines]
        if lines != diff.file_lines or missing_variants:
            self.written_lines += lines

    def _find_missing_variants(self, diff: WordDiff, entry: Entry) -> list[Entry]:
        """Return the case variants of `entry` that the file lacks: `Po-lish`, if it has only `pol-ish`.

        A line with any other capitalisation stands for all variants.
        """
        spellings = {strip_breaks(line.text) for line in diff.file_lines}
        variant_by_spelling = {variant.spelling: variant for variant in split_case_variants(entry)}
        if self.rules.settings.no_new_words or not spellings <= variant_by_spelling.keys():
            return []
        return [variant for spelling, variant in variant_by_spelling.items() if spelling not in spellings]

    def _compute_line_edits(self, diff: WordDiff, entry: Entry) -> list[tuple[ParsedWord, str]]:
        """Return (line, new marked text) for each of the word's lines that must change.

        A predicted line of a verified `entry` is approved. A prediction never replaces an approved line.
        """
        is_predicted = entry.status == Status.PREDICTED and self.rules.editor.layout.marks_approval
        # An empty cell is not filled if the list already had these breaks when the file was imported.
        signatures = collect_signatures([*diff.base_lines, *diff.file_lines])
        was_listed = (
            diff.base_lines and diff.imported_entry and diff.imported_entry.hyphenation == entry.hyphenation
        )
        is_from_file = entry.status == Status.SOURCED and (
            was_listed
            or compute_signature(self.rules.editor.drop_unsupported_kinds(entry.marked_text)) in signatures
        )
        is_only_line = len(diff.file_lines) == 1 and len(diff.base_lines) <= 1
        texts = (
            (line, self.rules.compute_line_text(line, entry, is_only_line=is_only_line))
            for line in diff.file_lines
            if line.predicted or not is_predicted
        )
        return [
            (replace(line, predicted=is_predicted), text)
            for line, text in texts
            if line.predicted != is_predicted
            or (text != line.marked_text if line.hyphenated else not is_from_file)
        ]
