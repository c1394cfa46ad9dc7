"""Writing a list's changes into the user's own file. The lines of other words are preserved byte for byte."""

from django.utils.translation import gettext as _
from msgspec.structs import replace

from wordlists.exporting.line_rules import LineRules
from wordlists.exporting.write_back_base import WriteBackBase
from wordlists.exporting.write_back_merger import WriteBackMerger
from wordlists.exporting.write_back_report import WriteBackReport
from wordlists.exporting.write_back_settings import WriteBackSettings
from wordlists.formats.file_editors import create_file_editor
from wordlists.formats.options import AmbiguousInputError, ReadOptions
from wordlists.formats.readers import prefix_errors
from wordlists.importing.edited_exports import record_export
from wordlists.importing.file_versions import (
    load_imported_files,
    record_write_back,
)
from wordlists.importing.version_detection import read_and_match_file
from wordlists.models import WordList


def write_back(
    word_list: WordList,
    revision: int,
    data: bytes,
    name: str,
    options: ReadOptions,
    settings: WriteBackSettings,
) -> tuple[bytes, WriteBackReport]:
    """Return the file `data` with the changes that `word_list` had at `revision`, and a report.

    The written lines are recorded, so that a later sync does not treat them as the user's edits.
    """
    options = replace(options, language=word_list.project.language)
    file, base = read_and_match_file(load_imported_files(word_list, revision), data, name, options)
    imported_file = base and base.truncate_at(file.sha256)
    with prefix_errors(name):
        editor = create_file_editor(data, file.format, file.options, file.layout)
        merger = WriteBackMerger(
            revision,
            file,
            WriteBackBase(word_list, file, imported_file, overwrite=settings.overwrite and not base),
            LineRules(editor, settings, base.source if base else None),
        )
        output = merger.merge_into_file()
        if not base:
            _validate_unimported_file(merger.report)
    if settings.predictions:
        record_export(word_list, revision)
    if base and (written_lines := merger.collect_written_lines()):
        record_write_back(base, revision, output, written_lines)
    return output, merger.report


def _validate_unimported_file(report: WriteBackReport) -> None:
    """Raise `AmbiguousInputError` if `report` has lines that differ from the list and from its exports."""
    if skipped := report.left.get("newer"):
        message = _(
            "no version of it was imported, so it is unknown whether it or the list is newer for the words "
            "in which they differ (%(count)s: %(words)s). If the file may be newer, import it first"
        )
        message %= {"count": f"{skipped.count:,}", "words": ", ".join(skipped.first)}
        raise AmbiguousInputError(message, "overwrite", {"true": _("The list's words replace the file's")})
