"""Exporting a list into the wortliste that it was imported from.

The file's comments and other orthographies are preserved.
"""

import msgspec

from hyphsite.files import decompress_bytes
from wordlists.core.entries import Entry, Status
from wordlists.core.text.kinds import compute_signature
from wordlists.exporting.line_rules import LineRules, collect_signatures
from wordlists.exporting.write_back_base import WriteBackBase
from wordlists.exporting.write_back_merger import WriteBackMerger
from wordlists.exporting.write_back_settings import WriteBackSettings
from wordlists.formats.batches import ParsedWord
from wordlists.formats.file_editors import create_file_editor
from wordlists.formats.options import ReadOptions
from wordlists.importing.file_versions import load_imported_files
from wordlists.importing.parsed_file import read_file
from wordlists.models import WordList


class FullExportRules(LineRules):
    """The rules by which the file gets exactly the list's hyphenated words, as in any other export."""

    is_full_export = True

    def has_blocking_conflict(self, lines: list[ParsedWord], entry: Entry) -> bool:
        """Return whether the conflict of `entry` is between the file's own lines.

        Only those lines stay unchanged.
        """
        is_same_as_file = {
            compute_signature(hyphenation.marked_text) for hyphenation in entry.hyphenations
        } == collect_signatures(lines)
        return is_same_as_file and entry.status == Status.SOURCED and len(lines) > 1

    def compute_line_text(self, line: ParsedWord, entry: Entry, *, is_only_line: bool) -> str:
        return self.adapt_to_line(line, entry)

    def get_marked_text(self, entry: Entry) -> str:
        return entry.agreed_marked


def export_into_imported_wortliste(word_list: WordList, revision: int) -> bytes:
    """Return the largest imported wortliste, updated to `word_list` at `revision`.

    Return b"" if no wortliste was imported.
    """
    stored_versions = word_list.file_versions.exclude(content=b"").defer("words").order_by("-is_first", "pk")
    latest_versions = [
        version
        for imported_file in load_imported_files(word_list, revision)
        if (
            version := stored_versions.filter(
                pk__in=[version.pk for version in imported_file.synced_versions]
            ).last()
        )
    ]
    if not latest_versions:
        return b""
    version = max(latest_versions, key=lambda version: len(version.content))
    data = decompress_bytes(version.content)
    file = read_file(data, version.name, msgspec.convert(version.options | {"encoding": ""}, ReadOptions))
    editor = create_file_editor(data, file.format, file.options, file.layout)
    editor.force_all_gaps = True
    base = WriteBackBase(word_list, file, None, overwrite=True)
    rules = FullExportRules(editor, WriteBackSettings(predictions=True))
    return WriteBackMerger(revision, file, base, rules).merge_into_file()
