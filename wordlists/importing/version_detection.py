"""Detecting which of a list's imported files a given file is a version of."""

import hashlib
from collections import Counter
from pathlib import PurePath

from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists.formats.archives import NO_SIDECARS, Sidecars
from wordlists.formats.options import ReadOptions
from wordlists.importing.file_versions import ImportedFile, load_imported_files
from wordlists.importing.parsed_file import ParsedFile, read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import WordList

KEY_SAMPLE_SIZE = 300  # words that are compared with each imported file


def read_and_match_file(
    candidates: list[ImportedFile],
    data: bytes,
    name: str,
    explicit_options: ReadOptions,
    sidecars: Sidecars = NO_SIDECARS,
) -> tuple[ParsedFile, ImportedFile | None]:
    """Read `data`, and return it with the one of `candidates` that it is a version of, or None.

    The match is by name, checksum and shared words. The file is read with the options of its match, except
    where `explicit_options` override them.
    """
    sha256 = hashlib.sha256(data).hexdigest()

    def compute_similarity(candidate: ImportedFile) -> tuple[bool, bool, bool, int]:
        has_same_suffix = PurePath(name).suffix == PurePath(candidate.latest_version.name).suffix
        return (
            name in candidate.names,  # first, because one file may come to equal a version of another
            sha256 in candidate.checksums,
            has_same_suffix,
            candidate.import_revision,
        )

    initial_match = max(candidates, key=compute_similarity, default=None)
    options = (
        initial_match.resolve_options(name, explicit_options)
        if initial_match and any(compute_similarity(initial_match)[:3])
        else explicit_options
    )
    file = read_file(data, name, options, sidecars)
    if not initial_match or sha256 in initial_match.checksums:
        return file, initial_match
    if len(candidates) == 1 and name in initial_match.names:
        return file, initial_match
    shared_counts = _count_shared_words(candidates, file)
    if not (overlapping := [candidate for candidate in candidates if shared_counts[candidate.source.pk]]):
        return file, initial_match if name in initial_match.names else None
    # An unrelated frequency list may also have all the words, so prefer the same name or format.
    preferred = [candidate for candidate in overlapping if name in candidate.names] or [
        candidate
        for candidate in overlapping
        if candidate.latest_version.options.get("format") == file.format
    ]
    best_match = max(
        preferred or overlapping,
        key=lambda candidate: (shared_counts[candidate.source.pk], compute_similarity(candidate)),
    )
    if best_match is not initial_match and compute_similarity(best_match)[2]:
        file = read_file(data, name, best_match.resolve_options(name, explicit_options), sidecars)
    return file, best_match


def _count_shared_words(candidates: list[ImportedFile], file: ParsedFile) -> Counter[int]:
    """Return, by source id, how many sampled words of `file` occur in any version of each candidate."""
    keys = file.words.key[:: file.word_count // KEY_SAMPLE_SIZE + 1]
    return Counter(
        {candidate.source.pk: int(candidate.lines.key.is_in(keys).sum()) for candidate in candidates}
    )


def read_newer_version(
    word_list: WordList,
    data: bytes,
    name: str,
    explicit_options: ReadOptions,
    sidecars: Sidecars,
    settings: ImportSettings,
) -> tuple[ParsedFile, ImportedFile | None]:
    """Read `data` for a sync, and return it with its base. The base is None only if the list has no imports.

    Raise `InputError` if the file is a CSV export, or matches no imported file.
    """
    candidates = load_imported_files(word_list)
    names = ", ".join(dict.fromkeys(candidate.latest_version.name for candidate in candidates))
    if requested_name := settings.version_of:
        candidates = [candidate for candidate in candidates if requested_name in candidate.names]
        if not candidates:
            raise InputError(
                _("No file “%(name)s” has been imported into this list.") % {"name": requested_name}
            )
    file, base = read_and_match_file(candidates, data, name, explicit_options, sidecars)
    if file.provenance.origins:
        raise InputError(
            _("%s: a CSV export says itself which rows were edited; import it without syncing") % name
        )
    if candidates and not (base or requested_name):
        message = _("%(file)s: it has no word of the list's files (%(names)s); import it without syncing")
        raise InputError(message % {"file": file.name, "names": names})
    return file, base or (candidates[-1] if candidates else None)
