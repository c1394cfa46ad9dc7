"""Reading a document as a word list: its distinct words, bare, with their frequencies."""

from collections.abc import Iterator

from wordlists.core.text.spelling import to_lower
from wordlists.formats.batches import InputFile, LineStats, NormalisedBatch, RawRow, normalise_rows
from wordlists.formats.options import ReadOptions


def selects_document(data: bytes, name: str, options: ReadOptions) -> bool:
    """Return whether the decompressed `data`, whose file name is `name`, is to be read as a document."""
    from wordlists.formats.documents.detection import is_document

    return options.format == "document" or (options.format in ("", "text") and is_document(data, name))


def open_document(data: bytes, name: str, options: ReadOptions) -> InputFile:
    """Return an `InputFile` whose text has one paragraph of the document `data` on each line."""
    from wordlists.formats.documents.reading import read_document_text

    language = options.entry_language or options.language
    paragraphs, notes = read_document_text(data, name, language, options.encoding, "entry_language")
    notes.insert(0, "The words of the prose are counted, and read as bare. Each paragraph counts as a line.")
    return InputFile("\n".join(paragraphs), options, notes=notes, stats=LineStats(len(paragraphs)))


def read_document(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return batches of the distinct words in `file`, which is a result of `open_document`."""
    from wordlists.formats.documents.words import count_words, find_foreign_words, iter_words

    paragraphs = file.text.split("\n") if file.text else []
    counts = count_words(paragraphs)
    foreign_words = find_foreign_words(counts, file.options.language)
    language = file.options.language
    lower_spellings = {to_lower(word, language): word for word in counts if word.islower()}
    rows: dict[str, RawRow] = {}
    for line_number, paragraph in enumerate(paragraphs, 1):
        words = [word for _start, word in iter_words(paragraph)]
        file.stats.extra_word_count += max(len(words) - 1, 0)
        if not words:
            file.skip_line(line_number, paragraph, "a line with no word")
        for word in words:
            if word in rows:
                file.stats.repeat_count += 1
            elif word in foreign_words:
                file.skip_line(line_number, word, "a word in another script")
            else:
                # A capital in the list marks a name, and not the start of a sentence.
                spelling = lower_spellings.get(to_lower(word, language), word)
                rows[word] = RawRow(line_number, spelling, frequency=counts[word])
    return normalise_rows(file, rows.values())
