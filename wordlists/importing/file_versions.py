"""The stored versions of an imported file, which are the bases of syncs and write-backs.

The first `FileVersion` has all the file's lines, and each later one those that differ from its predecessor.

    import         ko-lo  vo-da  ru-ka
    sync                  vod-a  (removed)
    write-back     kol-o                     applies once a newer file has its changes
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

import msgspec

from wordlists import store
from wordlists.core.blocks import Entries, align_streams
from wordlists.core.text.strings import Strings
from wordlists.core.three_way import find_changed_keys
from wordlists.formats.options import ReadOptions
from wordlists.formats.word_blocks import WordBlock
from wordlists.history.changes import find_undo_ids
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.stored_lines import (
    NO_LINES,
    overlay_lines,
    pack_lines,
    project_hyphenations,
    unpack_lines,
)
from wordlists.models import FileVersion, ListUse, Source, WordList

MAX_WRITE_BACK_VERSIONS = 20


@dataclass
class ImportedFile:
    """A file that was imported into a list, with its versions, excluding any that were undone."""

    word_list: WordList
    source: Source
    versions: list[FileVersion] = field(default_factory=list)  # oldest first, beginning with the import

    @property
    def import_revision(self) -> int:
        return self.versions[0].revision

    @property
    def synced_versions(self) -> list[FileVersion]:
        """The imported version and the synced ones."""
        return [version for version in self.versions if not version.written]

    @property
    def latest_version(self) -> FileVersion:
        return self.synced_versions[-1]

    @property
    def last_revision(self) -> int:
        return self.latest_version.revision

    @property
    def names(self) -> set[str]:
        return {self.source.name, *(version.name for version in self.synced_versions)}

    @property
    def checksums(self) -> list[str]:
        return [version.sha256 for version in self.versions]

    @cached_property
    def lines(self) -> WordBlock:
        """The lines of the latest synced version, with a removal row for each word that it has lost."""
        return overlay_lines(unpack_lines(version.words) for version in self.synced_versions)

    def truncate_at(self, sha256: str) -> "ImportedFile":
        """Return the file without the versions after the one with `sha256`. An unknown one keeps them all."""
        versions = list(self.versions)
        while sha256 in self.checksums and versions[-1].sha256 != sha256:
            versions.pop()
        return self if versions == self.versions else ImportedFile(self.word_list, self.source, versions)

    def resolve_options(self, name: str, explicit_options: ReadOptions) -> ReadOptions:
        """Return the read options of the latest version, overridden by the non-default `explicit_options`.

        If `name` has a different extension, the format is detected again.
        """
        overrides = {
            option_field.name: value
            for option_field in msgspec.structs.fields(explicit_options)
            if (value := getattr(explicit_options, option_field.name)) != option_field.default
        }
        if PurePath(name).suffix != PurePath(self.latest_version.name).suffix and name:
            overrides.setdefault("format", "")
        return msgspec.convert(self.latest_version.options | overrides, ReadOptions)

    def find_written_back_lines(self, file: ParsedFile) -> WordBlock:
        """Return the lines of the write-backs since the last sync that `file` descends from."""
        last_sync = [version for version in self.synced_versions if version.change_id or version.row_count][
            -1:
        ]
        layers = []
        for version in self.versions[self.versions.index(last_sync[0]) if last_sync else 0 :]:
            if version.written:
                lines = unpack_lines(version.words)
                mismatched_keys = find_changed_keys(
                    project_hyphenations(lines[lines.has_value("text")]),
                    project_hyphenations(file.words[file.words.key.is_in(lines.key)]),
                )
                # The file descends from whichever is nearer: this write-back, or the version before it.
                is_descendant = 2 * len(mismatched_keys) <= lines.key.is_run_start().sum()
                layers.append(lines if is_descendant else lines[~lines.key.is_in(mismatched_keys)])
        return overlay_lines(layers)


def load_imported_files(word_list: WordList, revision: int | None = None) -> list[ImportedFile]:
    """Return the files imported into `word_list` as of `revision` (by default the latest), oldest first."""
    if not word_list.pk:
        return []
    revision = store.get_latest_revision(word_list.project) if revision is None else revision
    versions = list(
        word_list.file_versions.filter(revision__lte=revision)
        .select_related("source")
        .defer("words", "content")
        .order_by("-is_first", "pk")
    )
    undo_ids = find_undo_ids([version.change_id for version in versions if version.change_id])
    file_by_source: dict[Source, ImportedFile] = {}
    for version in versions:
        if undo_ids.get(version.change_id or 0, revision + 1) <= revision:
            continue
        if version.is_first:
            file_by_source.setdefault(version.source, ImportedFile(word_list, version.source, [version]))
        elif (file := file_by_source.get(version.source)) and version.revision >= file.import_revision:
            file.versions.append(version)
    return sorted(file_by_source.values(), key=lambda file: file.import_revision)


def align_versions(
    base_lines: WordBlock, words: WordBlock, *entry_streams: Iterable[Entries]
) -> Iterator[tuple[WordBlock, WordBlock, list[Entries]]]:
    """Yield the rows of `base_lines`, `words` and each of `entry_streams`, one range of keys at a time."""
    line_streams = base_lines.iter_key_aligned_chunks(), words.iter_key_aligned_chunks()
    for base_block, word_block, *entry_blocks in align_streams(*line_streams, *entry_streams):
        yield base_block or NO_LINES, word_block or NO_LINES, entry_blocks


def find_other_validation_lists(word_list: WordList) -> list[WordList]:
    """Return the validation lists of the project, except `word_list` itself."""
    return list(word_list.project.lists.filter(use=ListUse.VALIDATION).exclude(pk=word_list.pk))


def add_validation_entries(
    entries: Entries, keys: Strings, validation_lists: Iterable[WordList], revision: int
) -> tuple[Entries, dict[WordList, Strings]]:
    """Return `entries` with those of the sorted `keys` that were moved to `validation_lists` by `revision`.

    Also return the keys that each of those lists supplied. Such a word still belongs to its file.
    """
    keys_by_list = {}
    for validation_list in validation_lists:
        if missing_keys := keys[keys.is_run_start() & ~keys.is_in(entries.key)]:
            moved = store.lookup_block(validation_list, missing_keys, revision)
            moved = moved[moved.has_value("status")]
            entries, keys_by_list[validation_list] = entries.upsert(moved), moved.key
    return entries, keys_by_list


def build_version(file: ParsedFile, lines: WordBlock, *, is_first: bool) -> FileVersion:
    """Return an unsaved version of `file` that stores `lines`. Call this slow function before locking."""
    return FileVersion(
        is_first=is_first,
        name=file.name[-255:],
        sha256=file.sha256,
        options=msgspec.to_builtins(file.effective_options),
        words=pack_lines(lines),
        row_count=len(lines),
        last_keys=file.last_keys,
        content=file.content,
    )


def save_version(version: FileVersion, word_list: WordList, source: Source, change_id: int | None) -> None:
    """Save `version` of `source` in `word_list`, in the transaction that publishes `change_id`, if any."""
    version.word_list, version.source, version.change_id = word_list, source, change_id
    version.revision = store.get_latest_revision(word_list.project)
    if not version.is_first:  # an export starts from the content of the first or the last version
        word_list.file_versions.filter(source=source, is_first=False).exclude(content=b"").update(content=b"")
    version.save()


def record_write_back(base: ImportedFile, revision: int, data: bytes, lines: WordBlock) -> None:
    """Record the `lines` that were written into `data`, so that a later sync does not treat them as edits.

    Write-backs before the previous MAX_WRITE_BACK_VERSIONS are deleted.
    """
    write_backs = FileVersion.objects.filter(word_list=base.word_list, source=base.source, written=True)
    sha256 = hashlib.sha256(data).hexdigest()
    if base.checksums[-1] != sha256:
        write_backs.filter(
            pk__in=list(write_backs.order_by("-pk").values_list("pk", flat=True)[MAX_WRITE_BACK_VERSIONS:])
        ).delete()
        write_backs.create(
            word_list=base.word_list,
            source=base.source,
            written=True,
            revision=revision,
            sha256=sha256,
            words=pack_lines(lines),
            row_count=len(lines),
        )
