"""Looking up, in their stored versions, what the other sources of a word say about it."""

from wordlists.core.blocks import Block, Entries, group_rows, has_status
from wordlists.core.entries import Entry, Status
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.file_versions import load_imported_files
from wordlists.importing.stored_lines import convert_to_claims
from wordlists.models import Source, WordList

_SOURCE_FIELDS = ("source", "other_sources")


class OtherClaims:
    """The claims at `revision` of the sources of `word_list` that are not in `excluded_source_ids`."""

    def __init__(self, word_list: WordList, revision: int, excluded_source_ids: frozenset[int]) -> None:
        self.word_list, self.revision = word_list, revision
        sources = word_list.project.sources.filter(predicted=False).exclude(pk__in=excluded_source_ids)
        self.source_by_id = {source.pk: source for source in sources}
        self.lines_by_source: dict[Source, WordBlock | None] = {}

    def find_claims(self, entries: Entries) -> Entries:
        """Return the hyphenated claims about the sourced ones of `entries`, sorted by key."""
        entries = entries[has_status(entries, [Status.SOURCED])]
        example_rows, group_ids = group_rows(map(entries.get_column, _SOURCE_FIELDS), len(entries))
        examples = entries.select_fields(*_SOURCE_FIELDS)[example_rows]
        source_ids = {pk for entry in examples for pk in entry.sources} & self.source_by_id.keys()
        claims = []
        for pk in sorted(source_ids):
            is_cited = examples.map(lambda entry, pk=pk: pk in entry.sources, _SOURCE_FIELDS) > 0  # type: ignore[misc]
            claims.append(self._find_source_claims(self.source_by_id[pk], entries[is_cited[group_ids]]))
        return Block.concat(claims, Entry).sort_by_key()

    def _find_source_claims(self, source: Source, entries: Entries) -> Entries:
        """Return the hyphenated claims of `source` about `entries`, all of which cite it."""
        if source not in self.lines_by_source:
            self.lines_by_source[source] = self._load_hyphenated_lines(source)
        if (lines := self.lines_by_source[source]) is None:
            # A source that a CSV export cites has no file here. It counts as agreeing with the entry.
            fields = "text", "marked", "status", "left_margin", "right_margin"
            return entries.select_fields(*fields).replace(source=source.pk)
        lines = lines[lines.key.bisect(entries.key[0]) : lines.key.bisect(entries.key[-1], "right")]
        return convert_to_claims(lines[lines.key.is_in(entries.key)], source)

    def _load_hyphenated_lines(self, source: Source) -> WordBlock | None:
        """Return the verified lines of the latest version of `source`, or None if it was never imported.

        The words of a merged list come from files that were imported into other lists.
        """
        lists = self.word_list.project.word_lists.filter(file_versions__source=source).distinct()
        for word_list in sorted(lists, key=lambda word_list: word_list != self.word_list):
            for imported_file in load_imported_files(word_list, self.revision):
                if imported_file.source == source:
                    lines = imported_file.lines
                    return lines[lines.has_value("hyphenated") & ~lines.has_value("predicted")]
        return None
