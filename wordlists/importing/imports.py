"""Importing a file into a list. The whole file is read first, so an invalid file changes nothing."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from wordlists import store
from wordlists.core.blocks import has_status
from wordlists.core.entries import Status
from wordlists.core.text.columns import extract_spellings
from wordlists.formats.archives import NO_SIDECARS, Sidecars
from wordlists.formats.documents.sentences import collect_sentences
from wordlists.formats.options import ReadOptions
from wordlists.importing.edited_exports import resolve_stated_predictions
from wordlists.importing.file_versions import ImportedFile
from wordlists.importing.import_merger import ImportMerger
from wordlists.importing.parsed_file import ParsedFile, read_file
from wordlists.importing.report import ImportReport
from wordlists.importing.sentences import save_sentences
from wordlists.importing.settings import ImportSettings
from wordlists.importing.sources import ImportSources
from wordlists.importing.sync_merger import SyncMerger
from wordlists.importing.version_detection import read_newer_version
from wordlists.models import ChangeSet, ChangeSetKind, WordList
from wordlists.projects.lists import DuplicateNameError, ReservedRows, find_or_build_list, set_language
from wordlists.projects.names import find_by_name
from wordlists.review.items.sync import sync_queues

# Records the outcome of an import, and returns the job's result.
BuildResult = Callable[[WordList, ParsedFile, ImportReport], Json]


def run_import(
    target: tuple[str, str],
    name: str,
    read_data: Callable[[], bytes],
    option_values: dict[str, Any],
    author: User | None = None,
    *,
    preview: bool = False,
    sidecars: Sidecars = NO_SIDECARS,
    build_result: BuildResult = lambda *_import: {},
) -> Json:
    """Import, sync or preview a file, for the browser, the API or the command.

    `target` names the project and the list. `option_values` has fields of `ImportSettings` and `ReadOptions`.
    `read_data` returns the file's bytes, which may be too large to keep in memory during the import.
    `build_result` returns the job's result, which is saved in the transaction that publishes the import.
    """
    settings, language = msgspec.convert(option_values, ImportSettings), option_values.get("language", "")

    if settings.version_of and not settings.sync:
        raise InputError(_("Name the file that it replaces only if you sync a newer version."))

    def try_import() -> Json:
        word_list = find_or_build_list(*target, settings.use, language)
        project = word_list.project
        options = msgspec.convert(option_values | {"language": project.language or language}, ReadOptions)
        if language and project.language not in ("", language) and not options.entry_language:
            options = msgspec.structs.replace(options, entry_language=language)
        lists = list(project.lists) if project.pk else []
        if attesting_list := find_by_name(lists, options.attested_in.rpartition("/")[2]):
            options = msgspec.structs.replace(options, attested_in=attesting_list.slug)
        all_sidecars = sidecars._replace(
            spelling_loaders={
                project_list.slug: partial(_iter_spellings, project_list) for project_list in lists
            }
        )
        if settings.sync:
            file, base = read_newer_version(word_list, read_data(), name, options, all_sidecars, settings)
        else:
            file, base = read_file(read_data(), name, options, all_sidecars), None
        if preview:
            return build_result(word_list, file, preview_import(word_list, file, settings, base))
        if language and not project.language:
            set_language(project, language)
        result: Json = {}

        def save_result(report: ImportReport) -> None:
            result.update(build_result(word_list, file, report))
            jobs.confirm_commit(result)

        import_file(word_list, file, settings, author, on_publish=save_result, base=base)
        return result

    # Retry if a concurrent import creates the project first, and again if another creates the list.
    for _model_name in "project", "list":
        with suppress(DuplicateNameError):
            return try_import()
    return try_import()


def _iter_spellings(word_list: WordList) -> Iterator[str]:
    """Yield the spellings of the words of `word_list` that are not excluded, reporting the job's progress."""
    read_count, total_count = 0, word_list.counts["total"]
    for entries in store.iter_blocks(word_list):
        read_count += len(entries)
        jobs.report_progress(
            _("Looking up the words of %(list)s") % {"list": word_list.name},
            read_count / max(total_count, read_count),
        )
        yield from extract_spellings(entries.get_strings("text")[~has_status(entries, [Status.EXCLUDED])])


def _create_merger(
    word_list: WordList,
    file: ParsedFile,
    settings: ImportSettings,
    sources: ImportSources,
    base: ImportedFile | None,
) -> ImportMerger:
    """Return the merger of a sync against `base`, or of an import if that is None."""
    arguments = word_list, file, settings, sources
    return SyncMerger(*arguments, base) if base else ImportMerger(*arguments)


def preview_import(
    word_list: WordList, file: ParsedFile, settings: ImportSettings, base: ImportedFile | None = None
) -> ImportReport:
    """Return the report that `import_file` would give for the same arguments.

    `word_list` may be unsaved.
    """
    settings = settings if base else resolve_stated_predictions(word_list, file, settings)
    sources = ImportSources(word_list, file, settings, base.source if base else None)
    for number, source in enumerate([sources.file_source, *sources.cited_sources], 1):
        source.pk = source.pk or -number
    merger = _create_merger(word_list, file, settings, sources, base)
    deque(merger.merge_entries(store.get_latest_revision(word_list.project)), maxlen=0)
    return merger.report


def import_file(
    word_list: WordList,
    file: ParsedFile,
    settings: ImportSettings,
    author: User | None = None,
    on_publish: Callable[[ImportReport], object] = lambda report: None,
    base: ImportedFile | None = None,
) -> ImportReport:
    """Merge `file` into `word_list` as one change set, or as none if nothing changes, and store its version.

    A new list is saved with the change set. `on_publish` runs in the publishing transaction, even if nothing
    changed. With a `base`, the file is synced as its newer version and remains the same source; raise
    `InputError` if another version was synced concurrently.
    """
    settings = settings if base else resolve_stated_predictions(word_list, file, settings)
    sources = ImportSources(word_list, file, settings, base.source if base else None)
    source = sources.file_source
    source.citation, source.licence = settings.citation or source.citation, settings.licence or source.licence
    for cited_source in [] if base else [source, *sources.cited_sources]:
        cited_source.author = cited_source.author or author
    was_empty = not word_list.pk or not word_list.counts["total"]
    reserved = ReservedRows(word_list.project, word_list, source, *sources.cited_sources)
    merger = _create_merger(word_list, file, settings, sources, base)
    change = ChangeSet(project=word_list.project, kind=ChangeSetKind.IMPORT, author=author, source=source)
    sentences_by_key = collect_sentences(file.paragraphs, word_list.project.language)

    def finish_import() -> None:
        if base or sources.is_reimport:
            source.save(update_fields=["author", "citation", "licence"])
        if change.pk:
            credited_sources = sources.get_credited_sources()
            reserved.instances = [
                row
                for row in reserved.instances
                if row in credited_sources or row not in sources.cited_sources
            ]
            reserved.save()
            change.cited.set(credited_sources)
            title = f"{file.name}, version {file.sha256[:12]}" if base else file.name
            change.note = f"{title}: {merger.report.summary}"
            change.save(update_fields=["note"])
            # Pin the list, because a round may have too little training data to replace its initial
            # predictions.
            if not base and (settings.predicted or (was_empty and word_list.counts["predicted"])):
                WordList.objects.filter(pk=word_list.pk).update(pinned=True)
                merger.report.notes.append(_("The list is pinned, so that rounds keep its predictions."))
            merger.report.change = change.pk
        merger.finish_merge(change)
        if sentences_by_key and merger.version.pk:
            save_sentences(merger.version, sentences_by_key)
        on_publish(merger.report)

    if store.write_bulk(
        change, merger.compute_edits, on_publish=finish_import, resolve_conflicts=merger.resolve_conflicts
    ):
        sync_queues(word_list.project)
    return merger.report
