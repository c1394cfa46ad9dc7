"""The sources of an import: the file itself and, if it is a Hyphsite export, the sources that it cites."""

import msgspec
import numpy as np
from django.db.models import Q
from msgspec.structs import replace

from wordlists.core.blocks import Entries, group_rows, iter_optional_entries
from wordlists.core.entries import SOURCE_FIELDS, VERIFIED_STATUSES, Entry, Status
from wordlists.core.row_groups import RowGroups
from wordlists.formats.batches import CitedSource, ParsedWord
from wordlists.formats.options import ReadOptions
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.edited_exports import matches_export
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.settings import ImportSettings
from wordlists.importing.stored_lines import convert_to_claims
from wordlists.models import FileVersion, Project, Source, WordList


class ImportSources:
    """The `Source` rows of one import. New ones are unsaved, and need ids before any word is merged."""

    def __init__(
        self,
        word_list: WordList,
        file: ParsedFile,
        settings: ImportSettings,
        synced_source: Source | None = None,
    ) -> None:
        """Find or build the sources of `file`. In a sync, `synced_source` is the only one."""
        self.provenance, self.settings = file.provenance, settings
        self.file_source = synced_source or _find_or_build_file_source(word_list, file, settings)
        self.is_reimport = bool(self.file_source.pk) and not synced_source
        self.cited_sources = [
            _find_or_build_cited_source(word_list.project, cited)
            for cited in ([] if synced_source else file.provenance.sources)
        ]
        self.origins: dict[int, Entry] = {}
        self.used_source_ids: set[int] = set()

    def build_incoming_entries(self, words: WordBlock, exported: Entries) -> tuple[WordBlock, Entries]:
        """Return `words`, and the incoming entry for each.

        An edited row of a CSV export loses its `origin`.
        """
        incoming = convert_to_claims(words, self.file_source)
        if not words.has_value("origin").any():
            return words, incoming
        row_groups = RowGroups([incoming, exported], words.get_column("origin"))
        default_entries = incoming[row_groups.example_rows].tolist()
        stated_entries = list(
            map(
                self._build_stated_entry,
                words[row_groups.example_rows],
                default_entries,
                iter_optional_entries(exported[row_groups.example_rows]),
            )
        )
        has_origin = np.array([entry is not None for entry in stated_entries])[row_groups.group_ids]
        entries = row_groups.broadcast(
            stated or default for stated, default in zip(stated_entries, default_entries, strict=True)
        )
        return words.replace(origin=words.get_numbers("origin") * has_origin), entries

    def _build_stated_entry(
        self, word: ParsedWord, default_entry: Entry, exported: Entry | None
    ) -> Entry | None:
        """Return the entry that a CSV export's row describes.

        Return None if `word` has no origin or was edited.
        """
        if not word.origin:
            return None
        origin = self.origins.get(word.origin) or self.origins.setdefault(
            word.origin, self._resolve_origin(word.origin)
        )
        stated = origin.with_text(
            origin.marked_text or word.marked_text,
            key=word.key,
            frequency=default_entry.frequency,
            weight=default_entry.weight,
            gap_weights=default_entry.gap_weights,
        )
        if word.hyphenated and not self.provenance.has_checksums:
            # Without the column `check`, only the past export or the row's other hyphenations reveal an edit.
            differs_from_export = (
                exported
                and exported.source == stated.source
                and not matches_export(exported, word.marked_text)
            )
            if differs_from_export or not matches_export(stated, word.marked_text):
                return None
        return stated

    def _resolve_origin(self, origin_id: int) -> Entry:
        """Return the file's origin `origin_id`, with the project's source ids.

        Unknown margins are taken from `settings`.
        """
        stated, settings = self.provenance.origins[origin_id], self.settings
        source_ids = [0, *(source.pk for source in self.cited_sources)]
        primary, *conflicts = [
            replace(
                hyphenation,
                source=source_ids[hyphenation.source],
                left_margin=hyphenation.left_margin or settings.left,
                right_margin=hyphenation.right_margin or settings.right,
            )
            for hyphenation in stated.hyphenations
        ]
        source = primary.source if stated.sources else self.file_source.pk
        other_sources = tuple(
            pk for pk in dict.fromkeys(source_ids[index] for index in stated.other_sources) if pk != source
        )
        origin = replace(
            stated,
            source=source,
            left_margin=primary.left_margin,
            right_margin=primary.right_margin,
            other_sources=other_sources,
            conflicting_hyphenations=tuple(conflicts),
        )
        if settings.predicted and origin.status in VERIFIED_STATUSES:
            return replace(origin, status=Status.PREDICTED, variants=(), is_loanword=False)
        return origin

    def record_used_sources(self, entries: Entries) -> None:
        """Add the sources of `entries` to `used_source_ids`, if the file cites any."""
        if self.cited_sources:
            representatives = group_rows(map(entries.get_column, SOURCE_FIELDS), len(entries))[0]
            self.used_source_ids.update(*(entry.sources for entry in entries[representatives]))

    def get_credited_sources(self) -> list[Source]:
        """Return the cited sources that are in the file's credits or that a merged entry refers to."""
        credited_count = self.provenance.credited_count
        return self.cited_sources[:credited_count] + [
            source for source in self.cited_sources[credited_count:] if source.pk in self.used_source_ids
        ]


def _find_or_build_file_source(word_list: WordList, file: ParsedFile, settings: ImportSettings) -> Source:
    """Return the source of an earlier import of `file` into `word_list`, or a new, unsaved source.

    An earlier import matches if it has the same checksum and `settings`, and any version with the same name.
    """
    name, options = file.name[-255:], file.effective_options
    identity = {
        "sha256": file.sha256,
        "left_margin": settings.left,
        "right_margin": settings.right,
        "predicted": settings.predicted,
    }
    versions = FileVersion.objects.filter(word_list=word_list.pk or 0, name=name)
    has_same_name = Q(name=name) | Q(pk__in=versions.values("source"))
    sources = Source.objects.filter(has_same_name, changes__word_lists=word_list.pk or 0, **identity)
    for source in sources.order_by("pk"):
        if msgspec.convert(source.options, ReadOptions) == options:
            return source
    return Source(
        project=word_list.project,
        licence=file.provenance.licence,
        name=name,
        options=msgspec.to_builtins(options),
        **identity,
    )


def _find_or_build_cited_source(project: Project, cited: CitedSource) -> Source:
    """Return the source of `project` that matches `cited`, or a new, unsaved one.

    A match exists if the export came from this project, or if an export imported earlier cited the same
    source.
    """
    field_values = {
        name: value.replace("\0", "")[: Source._meta.get_field(name).max_length]  # type: ignore[union-attr]
        for name in ("name", "citation", "licence", "sha256")
        if (value := getattr(cited, name)) is not None
    }
    # A checksum identifies it even if its citation or licence has been corrected since.
    identity = (
        {name: field_values[name] for name in ("name", "sha256")}
        if field_values.get("sha256")
        else field_values
    )
    matches = Source.objects.filter(project=project.pk or 0, **identity).order_by("pk")
    same_licence = matches.filter(licence=field_values.get("licence", "")).first()
    return (
        same_licence or matches.first() or Source(project=project, predicted=cited.predicted, **field_values)
    )
