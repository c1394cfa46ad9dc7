"""Reading and sorting all the words of a file, before an import changes anything."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from django.utils.translation import gettext as _
from msgspec.structs import replace

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.files import compress_bytes
from hyphsite.memory import release_memory
from wordlists.core.blocks import Block, group_rows
from wordlists.core.text.strings import Strings
from wordlists.formats.archives import NO_SIDECARS, Sidecars
from wordlists.formats.batches import ExportProvenance, FileLayout, LineStats, ParsedWord
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import WordReader, prefix_errors, read_words
from wordlists.formats.word_blocks import WordBlock

PREVIEW_WORD_COUNT = 8
MAX_TEXT_LENGTH = 5_000_000  # Of running text, which may be a corpus, only this prefix gives sentences.
# Each hyphenation of a word is compared with all its others. Real lists have fewer than ten.
MAX_HYPHENATIONS_PER_WORD = 50


@dataclass
class ParsedFile:
    """A completely read file: its words, and what was detected about it."""

    name: str
    sha256: str
    options: ReadOptions
    format: str
    notes: list[str]
    columns: list[str]
    stats: LineStats
    provenance: ExportProvenance
    preview_words: list[ParsedWord]
    word_count: int
    has_breaks: bool
    words: WordBlock  # sorted by key, and then by line number
    layout: FileLayout
    content: bytes  # the compressed text of a wortliste; empty for other formats
    paragraphs: list[str]  # of a document or running text, for its sentences; empty for other formats

    def find_words(self, keys: Iterable[str]) -> WordBlock:
        """Return all occurrences of the words with `keys`, in key order."""
        sorted_keys = Strings.from_items(sorted(keys))
        bounds = (self.words.key.search_sorted(sorted_keys, side).tolist() for side in ("left", "right"))
        return self.words[np.fromiter(chain.from_iterable(map(range, *bounds)), np.intp)]

    @cached_property
    def last_keys(self) -> list[str]:
        """The keys of the last two words to appear in the file, in its order."""
        first_rows = np.flatnonzero(self.words.key.is_run_start())
        line_numbers = self.words.get_numbers("line")[first_rows]
        indices = np.argpartition(line_numbers, range(-min(len(first_rows), 2), 0))[-2:]
        return self.words.key[first_rows[indices]].tolist()

    @property
    def effective_options(self) -> ReadOptions:
        """The options with the detected format and encoding, for reading a later version in the same way."""
        return replace(self.options, format=self.format, encoding=self.options.encoding or "utf-8")


def read_file(data: bytes, name: str, options: ReadOptions, sidecars: Sidecars = NO_SIDECARS) -> ParsedFile:
    """Read all the words in `data`, reporting the job's progress.

    Raise `InputError` if it is not a word list, or gives one word too many hyphenations.
    """
    reader = read_words(data, name, options, sidecars)
    blocks, word_count = [], 0
    for block in reader.iter_blocks():
        if word_count:  # so that a small invalid file reports only its error, and no progress
            jobs.report_progress(_("Reading: %(count)s words") % {"count": f"{word_count:,}"})
        blocks.append(block)
        word_count += len(block)
    words = Block.concat(blocks, ParsedWord)
    blocks.clear()
    release_memory()
    file = ParsedFile(
        name=name or _("pasted text"),
        sha256=hashlib.sha256(data).hexdigest(),
        options=options,
        format=reader.format,
        notes=list(reader.notes),
        columns=list(reader.columns),
        stats=reader.stats,
        provenance=reader.provenance,
        preview_words=words[:PREVIEW_WORD_COUNT].tolist(),
        word_count=word_count,
        has_breaks=bool(words.has_value("hyphenated").any()),
        words=words.sort_by_key(),
        layout=reader.layout,
        content=compress_bytes(reader.text.encode()) if reader.format == "wortliste" else b"",
        paragraphs=_extract_paragraphs(reader),
    )
    with prefix_errors(name):
        _validate_hyphenation_counts(file)
    return file


def _extract_paragraphs(reader: WordReader) -> list[str]:
    """Return the paragraphs that `reader` has read, if its file is prose."""
    if reader.format == "text":
        return re.split(r"\n[ \t]*\n", unicodedata.normalize("NFC", reader.text[:MAX_TEXT_LENGTH]))
    return reader.text.split("\n") if reader.format == "document" else []


def _validate_hyphenation_counts(file: ParsedFile) -> None:
    """Raise `InputError` if a word of `file` has more than MAX_HYPHENATIONS_PER_WORD distinct texts."""
    words, limit = file.words, MAX_HYPHENATIONS_PER_WORD
    # The words are sorted, so a key that recurs `limit` rows later has more than `limit` rows.
    if len(words) > limit and (is_repeated := ~words.key[limit:].differs(words.key[:-limit])).any():
        repeated = words[words.key.is_in(words.key[limit:][is_repeated]) & words.has_value("hyphenated")]
        distinct_rows = group_rows(map(repeated.get_column, ("text", "marked")), len(repeated))[0]
        distinct = repeated[np.sort(distinct_rows)]
        excess = distinct[limit:][~distinct.key[limit:].differs(distinct.key[:-limit])]
    else:
        excess = words[:0]
    # A row of a CSV export has its word's other hyphenations in one cell.
    origin_ids = [
        origin_id
        for origin_id, origin in file.provenance.origins.items()
        if max(len(origin.hyphenations), len(origin.variants)) > limit
    ]
    if origin_ids and not excess:
        excess = words[np.isin(words.get_numbers("origin"), origin_ids)]
    if excess:
        [word] = excess[:1]
        message = _("line %(line)d: “%(word)s” has more than the limit of %(limit)d different hyphenations")
        raise InputError(message % {"line": word.line, "word": word.key, "limit": limit})
