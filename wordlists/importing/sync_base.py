"""The base of a sync: the lines of the file's last version, and the claims of the other sources."""

from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists.importing.file_versions import (
    ImportedFile,
    find_other_validation_lists,
    load_imported_files,
)
from wordlists.importing.other_claims import OtherClaims
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.removals import drop_rejected_words
from wordlists.importing.stored_lines import overlay_lines


class SyncBase:
    """The state at `revision` of the imported file `previous`, of which `file` is a newer version."""

    def __init__(self, previous: ImportedFile, file: ParsedFile, revision: int) -> None:
        """Load the lines. Raise `InputError` if the import of `previous` has been undone."""
        self.word_list = word_list = previous.word_list
        self.last_version_id = self._load_last_version_id()
        # Another sync may have been published since the file was read.
        files = {imported.source: imported for imported in load_imported_files(word_list, revision)}
        if not (latest := files.get(previous.source)):
            raise InputError(
                _("The import of the earlier version was undone meanwhile. Nothing was changed.")
            )
        self.file = previous if latest.versions == previous.versions else latest
        self.written_lines = self.file.find_written_back_lines(file)
        lines = overlay_lines([self.file.lines, self.written_lines])
        self.lines = drop_rejected_words(lines[lines.has_value("text")], file)
        # The same file may have been imported several times before it was first synced.
        namesakes = word_list.project.sources.filter(name__in=self.file.names).values_list("pk", flat=True)
        self.source_ids = frozenset([previous.source.pk, *namesakes])
        self.other_claims = OtherClaims(word_list, revision, self.source_ids)
        self.validation_lists = find_other_validation_lists(word_list)

    def has_concurrent_sync(self) -> bool:
        """Return whether another version was synced since this sync started.

        A sync that changes no word creates no change set, so the store cannot detect it.
        """
        return self._load_last_version_id() != self.last_version_id

    def _load_last_version_id(self) -> int | None:
        return self.word_list.file_versions.filter(written=False).values_list("pk", flat=True).last()
