"""Inserting soft hyphens into the source of a document, which is otherwise kept byte for byte."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hyphsite.errors import InputError
from wordlists.formats.documents.languages import LanguageFilter, build_language_filter
from wordlists.formats.documents.prose import NO_OFFSET, Paragraph
from wordlists.formats.documents.reading import parse_document
from wordlists.formats.documents.source_files import Document, Package, iter_text_files
from wordlists.formats.documents.words import BREAK_CONTROL, TOKEN, split_token

# Takes distinct words in NFC, and returns for each the number of characters before each of its breaks.
BreakFinder = Callable[[Sequence[str]], Sequence[Sequence[int]]]


class HyphenatedDocument(NamedTuple):
    data: bytes
    hyphen_count: int  # the soft hyphens that were inserted
    notes: list[str]  # for the user


def insert_soft_hyphens(
    data: bytes, name: str, language: str, find_breaks: BreakFinder, encoding: str = ""
) -> HyphenatedDocument:
    """Return the document `data` with a soft hyphen at each break that `find_breaks` gives for its prose.

    Headings are left alone, and so is a word that already has a soft hyphen or a word joiner. The other
    parameters are those of `read_prose`. Raise `InputError` also if the format takes no soft hyphens.
    """
    document = parse_document(data, name, encoding)
    files = [file.prose for file in iter_text_files(document) if file.source]
    if not files:
        raise InputError("only HTML, EPUB, .docx and .odt files can get soft hyphens")
    language_filter = build_language_filter(files, language)
    tokens: dict[str, None] = {}
    for paragraph in (paragraph for prose in files for paragraph in prose.paragraphs):
        tokens.update(dict.fromkeys(TOKEN.findall(language_filter.join_runs(paragraph))))
    writer = _Writer(language_filter, _find_token_breaks(list(tokens), find_breaks))
    return HyphenatedDocument(
        writer.rewrite_document(document) or data, writer.hyphen_count, language_filter.notes
    )


def _find_token_breaks(tokens: Sequence[str], find_breaks: BreakFinder) -> dict[str, list[int]]:
    """Return the ascending breaks of those `tokens` that have any."""
    words_by_token = {token: split_token(token) for token in tokens if not BREAK_CONTROL.search(token)}
    words = (word for items in words_by_token.values() for _start, word in items)
    spelling_by_word = {word: unicodedata.normalize("NFC", word) for word in words}
    spellings = list(dict.fromkeys(spelling_by_word.values()))
    breaks_by_spelling = dict(zip(spellings, find_breaks(spellings), strict=True))
    breaks_by_token: dict[str, list[int]] = {}
    for token, items in words_by_token.items():
        for start, word in items:
            breaks = breaks_by_spelling[spelling_by_word[word]]
            if word != spelling_by_word[word]:
                index_by_length = {len(unicodedata.normalize("NFC", word[:i])): i for i in range(len(word))}
                breaks = [index_by_length[gap] for gap in breaks if gap in index_by_length]
            if breaks:
                breaks_by_token.setdefault(token, []).extend(start + gap for gap in sorted(breaks))
    return breaks_by_token


class _Writer:
    """Inserts the breaks in `breaks_by_token` into the text that `language_filter` accepts."""

    def __init__(self, language_filter: LanguageFilter, breaks_by_token: Mapping[str, Sequence[int]]) -> None:
        self.language_filter, self.breaks_by_token = language_filter, breaks_by_token
        self.hyphen_count = 0

    def rewrite_document(self, document: Document) -> bytes:
        """Return the bytes of `document` with soft hyphens, or b"" if it gets none."""
        if isinstance(document, Package):
            changes = {
                name: data
                for name, member in document.documents.items()
                if (data := self.rewrite_document(member))
            }
            return document.archive.replace_members(changes) if changes else b""
        if not (source := document.source):
            return b""
        # A note's paragraph ends before the paragraph that it interrupts.
        insertions = sorted(item for runs in document.prose.paragraphs for item in self.iter_insertions(runs))
        self.hyphen_count += len(insertions)
        chunks, position = list[str](), 0
        for offset, markup in insertions:
            chunks += source.text[position:offset], markup
            position = offset
        # An encoding that lacks the soft hyphen gets a character reference.
        return (
            "".join([*chunks, source.text[position:]]).encode(source.codec, "xmlcharrefreplace")
            if chunks
            else b""
        )

    def iter_insertions(self, paragraph: Paragraph) -> Iterator[tuple[int, str]]:
        """Yield (offset in the source, markup) for each break. It goes in the run of the preceding letter."""
        runs = iter(paragraph)
        run, run_end = paragraph[0], 0
        for token in TOKEN.finditer(self.language_filter.join_runs(paragraph)):
            for gap in self.breaks_by_token.get(token[0], ()):
                index = token.start() + gap
                while run_end < index:
                    run = next(runs)
                    run_end += len(run.text)
                if run.end != NO_OFFSET:
                    yield run.end - (run_end - index), run.soft_hyphen
