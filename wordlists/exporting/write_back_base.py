"""The base of a write-back: the lines that the file had from an import, a write-back or an export."""

import numpy as np

from wordlists import store
from wordlists.core.blocks import (
    Entries,
    group_by_key,
    make_absent_entries,
)
from wordlists.core.entries import Status
from wordlists.core.text.strings import Mask, Strings
from wordlists.core.three_way import differ_in_spelling
from wordlists.exporting.line_rules import collect_signatures
from wordlists.formats.batches import ParsedWord
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.edited_exports import matches_export
from wordlists.importing.file_versions import (
    ImportedFile,
)
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.stored_lines import NO_LINES, overlay_lines
from wordlists.models import WordList

MAX_COMPARED_EXPORTS = 20


class WriteBackBase:
    """The earlier lines of `file`, a version of `imported_file`. Without that, only exports are known.

    A line that is not among them is the user's edit, unless `overwrite` is true.
    """

    def __init__(
        self, word_list: WordList, file: ParsedFile, imported_file: ImportedFile | None, *, overwrite: bool
    ) -> None:
        self.word_list, self.imported_file, self.overwrite = word_list, imported_file, overwrite
        self.marks_approval = file.layout.marks_approval
        self.lines, last_revision = NO_LINES, 0  # with removal rows
        if imported_file:
            self.lines = overlay_lines([imported_file.lines, imported_file.find_written_back_lines(file)])
            last_revision = imported_file.last_revision
        exports = word_list.exported_revisions.filter(revision__gt=last_revision).order_by("-revision")
        self.export_revisions = list(exports.values_list("revision", flat=True)[:MAX_COMPARED_EXPORTS])

    def load_imported_entries(self, keys: Strings) -> Entries:
        """Return the entries that the list had for the sorted `keys` at the file's import, or absent ones."""
        if not (self.imported_file and keys):
            return make_absent_entries(keys)
        return store.lookup_block(self.word_list, keys, self.imported_file.import_revision)

    def compare_with_exports(self, lines: Entries, mask: Mask) -> tuple[Mask, Mask]:
        """Return the masks of the `lines` in `mask` that repeat a later export, and that repeat none.

        A line is in neither if only `find_edited_keys` can tell.
        """
        is_exported, is_edited = np.zeros(len(lines), bool), mask.copy()
        for revision in self.export_revisions:
            if (rows := is_edited.copy()).any():
                exported = store.lookup_block(self.word_list, lines.key[rows], revision)
                is_comparable = ~exported.has_value("conflicting_hyphenations", "variants", "marked")
                is_comparable &= ~lines.has_value("marked")[rows] & ~(
                    exported.has_value("text") & differ_in_spelling(exported, lines[rows])
                )
                is_equal = ~exported.differs(lines[rows], ["text"]) & (
                    exported.get_numbers("status") > Status.BARE
                )
                is_exported[rows], is_edited[rows] = is_comparable & is_equal, is_comparable & ~is_equal
        return is_exported, is_edited

    def find_edited_keys(self, base_lines: WordBlock, words: WordBlock) -> set[str]:
        """Return the keys of the `words` whose lines match neither `base_lines` nor a later export."""
        base_by_key, new_lines_by_key = group_by_key(base_lines), dict[str, list[ParsedWord]]()
        for line in () if self.overwrite else words:
            if _is_edited(line, base_by_key[line.key]):
                new_lines_by_key.setdefault(line.key, []).append(line)
        for revision in self.export_revisions if new_lines_by_key else ():
            for key, entry in store.lookup(self.word_list, new_lines_by_key, revision=revision).items():
                is_predicted = self.marks_approval and entry.status == Status.PREDICTED
                if all(
                    matches_export(entry, line.marked_text) and line.predicted == is_predicted
                    for line in new_lines_by_key[key]
                ):
                    del new_lines_by_key[key]
        return set(new_lines_by_key)


def _is_edited(line: ParsedWord, base_lines: list[ParsedWord]) -> bool:
    """Return whether a person changed `line` since `base_lines`.

    A program replaces its own predictions, but only a person withdraws an approval.
    """
    signatures = collect_signatures(base_lines) - {None}
    return bool(signatures) if line.predicted else not collect_signatures([line]) <= signatures | {None}
