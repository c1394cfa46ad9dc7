"""The text that a write-back gives to a line of the file, for one word and for columns of words."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wordlists.core.blocks import (
    Entries,
    get_marked_texts,
    has_status,
)
from wordlists.core.entries import HYPHENATED_STATUSES, VERIFIED_STATUSES, Entry, Hyphenation, Status
from wordlists.core.text.breaks import extract_spelling, to_plain_text, with_plain_breaks
from wordlists.core.text.columns import BreakBitsets
from wordlists.core.text.kinds import BreakSignature, compute_signature, merge_kinds, transfer_to_spelling
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks
from wordlists.core.text.strings import Mask, Strings
from wordlists.exporting.write_back_settings import WriteBackSettings
from wordlists.formats.batches import ParsedWord
from wordlists.formats.file_editors import FileEditor
from wordlists.formats.word_blocks import WordBlock
from wordlists.formats.writers import split_case_variants
from wordlists.models import Source


def collect_signatures(lines: Iterable[ParsedWord]) -> set[BreakSignature | None]:
    """Return the break signatures of `lines`, with None for a bare or predicted line."""
    return {
        compute_signature(line.marked_text) if line.hyphenated and not line.predicted else None
        for line in lines
    }


@dataclass
class LineRules:
    """Decides what the file of `editor` gets from an entry. `source` is the file's, if it was imported."""

    editor: FileEditor
    settings: WriteBackSettings
    source: Source | None = None

    is_full_export = False  # the file gets exactly the list's own words of `statuses`

    @property
    def statuses(self) -> tuple[Status, ...]:
        """The statuses of the entries that are written."""
        return HYPHENATED_STATUSES if self.settings.predictions else VERIFIED_STATUSES

    def is_marked_predicted(self, entries: Entries) -> Mask:
        """Return the mask of the `entries` whose lines must say that they are predictions."""
        return has_status(entries, [Status.PREDICTED]) & self.editor.layout.marks_approval

    def has_blocking_conflict(self, lines: list[ParsedWord], entry: Entry) -> bool:
        """Return whether a conflict prevents writing `entry` into its `lines`.

        A reviewed entry is written despite conflicts with other sources, but not despite a conflict with this
        file.
        """
        if entry.status != Status.REVIEWED:
            return bool(entry.conflicting_hyphenations)
        return any(
            compute_signature(conflict.marked_text) in collect_signatures(lines)
            for conflict in entry.conflicting_hyphenations
        )

    def compute_line_text(self, line: ParsedWord, entry: Entry, *, is_only_line: bool) -> str:
        """Return the marked text that `line` must have, in the line's own spelling.

        `is_only_line` is false if the file has, or its base version had, several lines for the word.
        """
        source = self.source or entry
        line_hyphenation = Hyphenation.from_text(line.marked_text, 0, source.left_margin, source.right_margin)
        # Breaks outside the file's margins that another source or another line gave are not a correction.
        differs_only_at_edges = (
            entry.status == Status.SOURCED
            and entry.source
            and not (is_only_line and self.source and entry.sources == {self.source.pk})
            and not entry.variants
            and set(entry.breaks) & line_hyphenation.known_gaps == set(parse_breaks(line.text))
            and not entry.hyphenation.find_conflicting_gaps(line_hyphenation)
        )
        variants = [
            variant for variant in entry.variants if extract_spelling(variant) == strip_breaks(line.text)
        ] or entry.variants
        variant_signatures = [
            compute_signature(self.editor.drop_unsupported_kinds(variant)) for variant in variants
        ]
        if (
            line.hyphenated
            and not line.predicted
            and (differs_only_at_edges or compute_signature(line.marked_text) in variant_signatures)
        ):
            return line.marked_text
        return self._limit_to_margins(self.adapt_to_line(line, entry), parse_breaks(line.text))

    def adapt_to_line(self, line: ParsedWord, entry: Entry) -> str:
        """Return the marked text of `entry`, spelt like `line`.

        Break kinds that the list never imported are preserved.
        """
        spelling = strip_breaks(line.text)
        matching_variant = next(
            (variant for variant in split_case_variants(entry) if variant.spelling == spelling), entry
        )
        marked = self.editor.drop_unsupported_kinds(
            transfer_to_spelling(self.get_marked_text(matching_variant), spelling)
        )
        has_imported_kinds = entry.source_line or (self.source and self.source.pk in entry.sources)
        return (
            marked
            if has_imported_kinds and entry.status in VERIFIED_STATUSES
            else merge_kinds(marked, line.marked)
        )

    def get_marked_text(self, entry: Entry) -> str:
        """Return the marked text to write for `entry`."""
        return entry.marked_text

    def _limit_to_margins(self, marked: str, existing_breaks: tuple[int, ...] = ()) -> str:
        """Return `marked` without the breaks outside the margins of `settings`.

        The gaps in `existing_breaks` are exempt.
        """
        allowed_gaps = Hyphenation(
            insert_breaks(extract_spelling(marked), existing_breaks),
            0,
            self.settings.left,
            self.settings.right,
        ).known_gaps
        return with_plain_breaks(marked, allowed_gaps.intersection(parse_breaks(to_plain_text(marked))))

    def compute_line_texts(self, words: WordBlock, entries: Entries) -> tuple[Strings, Mask]:
        """Return `compute_line_text` for each row, and the mask of the rows for which it could be computed.

        `words` must be the only lines of `entries`, hyphenated and spelt like them.
        No entry may have variants.
        """
        texts, is_known = self._select_supported_texts(entries)
        is_from_file = entries.get_numbers("source") == (self.source.pk if self.source else -1)
        has_imported_kinds = entries.has_value("source_line") | is_from_file
        has_line_kinds = words.has_value("marked")
        is_known &= ~has_line_kinds | (has_imported_kinds & has_status(entries, VERIFIED_STATUSES))
        if self.is_full_export:
            return texts, is_known
        line, listed = (BreakBitsets.from_texts(block.get_strings("text")) for block in (words, entries))
        margins = (
            getattr(self.source, name) if self.source else entries.get_numbers(name)
            for name in ("left_margin", "right_margin")
        )
        is_kept = has_status(entries, [Status.SOURCED]) & entries.has_value("source")
        is_kept &= ~is_from_file | entries.has_value("other_sources", "conflicting_hyphenations")
        is_kept &= listed.breaks & (line.breaks | line.compute_inner_gaps(*margins)) == line.breaks
        allowed_breaks = listed.breaks & (
            line.breaks | line.compute_inner_gaps(self.settings.left, self.settings.right)
        )
        is_kept |= (allowed_breaks == line.breaks) & (allowed_breaks != listed.breaks)
        is_known &= listed.is_valid & np.where(
            is_kept,
            ~has_line_kinds & ~texts.differs(entries.get_strings("text")),
            allowed_breaks == listed.breaks,
        )
        return texts.replace_rows(is_kept, words.get_strings("text")[is_kept]), is_known

    def compute_new_texts(self, entries: Entries) -> Strings:
        """Return the marked text of a new line for each of `entries`."""
        texts, is_known = self._select_supported_texts(entries)
        listed = BreakBitsets.from_texts(entries.get_strings("text"))
        is_known &= listed.is_valid & ~entries.has_value("conflicting_hyphenations")
        is_known &= listed.breaks & ~listed.compute_inner_gaps(self.settings.left, self.settings.right) == 0
        other_texts = (
            self._limit_to_margins(self.editor.drop_unsupported_kinds(self.get_marked_text(entry)))
            for entry in entries[~is_known]
        )
        return texts.replace_rows(~is_known, Strings.from_items(other_texts))

    def _select_supported_texts(self, entries: Entries) -> tuple[Strings, Mask]:
        """Return the texts of `entries`, with kinds if the file has any, and the mask of writable ones."""
        layout = self.editor.layout
        texts = get_marked_texts(entries) if layout.has_kinds else entries.get_strings("text")
        return texts, ~entries.has_value("marked") | layout.has_joints | (not layout.has_kinds)
