"""The entry points for reading words from files and forms.

docs/reference/word-list-formats.md describes the formats.

In every function, `name` is the file name, which is used for its extension and in error messages. It is empty
for pasted text.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.entries import Status
from wordlists.core.text.spelling import insert_weight_digits, strip_breaks, to_lower
from wordlists.formats import detection, hunspell, tables, text_readers, wiktionary, wortliste
from wordlists.formats.affixes import parse_affix_encoding
from wordlists.formats.archives import NO_SIDECARS, ZIP_SIGNATURE, Sidecars, extract_word_list
from wordlists.formats.batches import (
    EARLY_ABORT_REJECTIONS,
    REJECTION_TOLERANCE,
    InputFile,
    LineStats,
    NormalisedBatch,
    ParsedWord,
    RejectedLine,
    validate_rejection_count,
)
from wordlists.formats.decoding import decode_text, decompress
from wordlists.formats.documents.word_rows import open_document, read_document, selects_document
from wordlists.formats.dumps import is_dump
from wordlists.formats.exception_lists import hyphenopoly_reader, line_readers, tex_reader
from wordlists.formats.options import (
    EQUALS_CHOICES,
    FORMATS,
    HYPHEN_CHOICES,
    MIDDLE_DOT_CHOICES,
    ORTHOGRAPHIES,
    ReadOptions,
)
from wordlists.formats.provenance import read_credits

if TYPE_CHECKING:
    from wordlists.formats.word_blocks import WordBlock

READERS: dict[str, Callable[[InputFile], Iterator[NormalisedBatch]]] = {
    "wlh": text_readers.read_hyphenated,
    "wls": text_readers.read_bare,
    "wl": tables.read_wl,
    "dic": hunspell.read_hunspell,
    "wortliste": wortliste.read_wortliste,
    "tex": tex_reader.read_tex,
    "paratext": line_readers.read_paratext,
    "libreoffice": line_readers.read_libreoffice,
    "indesign": line_readers.read_indesign,
    "hyphenopoly": hyphenopoly_reader.read_hyphenopoly,
    "wiktionary": wiktionary.read_wiktionary,
    "text": text_readers.read_prose,
    "document": read_document,
    **dict.fromkeys(("frequency", "csv", "tsv", "xlsx"), tables.read_table),
}


class WordReader:
    """A single-pass iterable of a file's words, in file order, with duplicates. Iterating fills `stats`."""

    def __init__(self, name: str, format: str, input_file: InputFile) -> None:
        if input_file.options.generates_forms and format != "dic":
            raise InputError("only a Hunspell dictionary has forms to be made, and this is none")
        self.name, self.format, self.language = name, format, input_file.options.language
        self.notes, self.columns = input_file.notes, input_file.columns
        self.provenance = input_file.provenance
        self.text, self.layout = input_file.text, input_file.layout
        self.stats, self.rejected_lines = input_file.stats, input_file.stats.rejected_lines
        self.batches = READERS[format](input_file)
        read_credits(input_file.sidecars.credits, input_file.provenance)

    def __iter__(self) -> Iterator[ParsedWord]:
        return chain.from_iterable(self.iter_blocks())

    def iter_blocks(self) -> Iterator["WordBlock"]:
        """Yield the words in blocks of roughly ten thousand.

        Raise `InputError` if the file is not a word list.
        """
        from wordlists.formats.word_blocks import iter_word_blocks

        word_count = 0
        with prefix_errors(self.name):
            for words in iter_word_blocks(self.batches, self.language):
                word_count += len(words)
                validate_rejection_count(self.rejected_lines, word_count, EARLY_ABORT_REJECTIONS)
                yield words
            _finish_reading(self.rejected_lines, word_count)


def read_words(data: bytes, name: str, options: ReadOptions, sidecars: Sidecars = NO_SIDECARS) -> WordReader:
    """Decode `data`, detect its format, and return a lazy reader of its words."""
    with prefix_errors(name):
        return WordReader(name, *_open_input(data, name, options, sidecars=sidecars))


def read_training_text(data: bytes, name: str, options: ReadOptions) -> tuple[str, list[RejectedLine]]:
    """Return the hyphenated words in patgen's input format, and the rejected lines.

    The words are in lower case and keep their weights. Each ends with a newline.
    """
    with prefix_errors(name):
        reader = WordReader(name, *_open_input(data, name, options, default_format="wlh"))
        parts: list[str] = []
        total_count = 0
        iter_chunks = _iter_wlh_training_chunks if reader.format == "wlh" else _iter_word_training_chunks
        for chunk, word_count in iter_chunks(reader):
            parts.append(chunk)
            total_count += word_count
            validate_rejection_count(reader.rejected_lines, total_count, EARLY_ABORT_REJECTIONS)
        if not total_count and (not reader.rejected_lines or reader.format != "wlh"):
            raise InputError("there are no hyphenated words to learn from")
        _finish_reading(reader.rejected_lines, total_count)
        return "".join(parts), reader.rejected_lines


def _iter_wlh_training_chunks(reader: WordReader) -> Iterator[tuple[str, int]]:
    """Yield (training text, word count) for each chunk of a .wlh file, with no object for each word."""
    pending_weight = ""
    for batch in reader.batches:
        chunk, characters = batch.text, "".join(batch.characters)
        if to_lower(characters, reader.language) != characters:
            chunk = to_lower(chunk, reader.language)
        if batch.is_dense and chunk and not pending_weight and not batch.has_weights:
            yield from ((chunk, len(batch.line_numbers)), ("\n", 0))
        else:
            chunk, pending_weight = _attach_weights(re.sub("\n\n+", "\n", f"\n{pending_weight}\n{chunk}\n"))
            yield chunk[1:], chunk.count("\n") - 1


def _iter_word_training_chunks(reader: WordReader) -> Iterator[tuple[str, int]]:
    """Yield (training text, word count) for each chunk of any other format.

    Bare and excluded words are omitted, and so are the lines that the file marks as not approved.
    """
    from wordlists.formats.word_blocks import iter_word_blocks

    weight, origins = 1, reader.provenance.origins
    for words in iter_word_blocks(reader.batches, reader.language):
        texts = []
        for word in words:
            is_excluded = word.origin and origins[word.origin].status == Status.EXCLUDED
            if word.hyphenated and not (word.predicted or is_excluded):
                text = to_lower(word.text, reader.language)
                text = insert_weight_digits(text, dict(word.gap_weights)) if word.gap_weights else text
                texts.append(f"{text}\n" if word.weight == weight else f"{word.weight}{text}\n")
                weight = word.weight
        yield "".join(texts), len(texts)


def _attach_weights(chunk: str) -> tuple[str, str]:
    """Move each weight that is alone on its line onto the next word.

    Return the text, and a trailing weight or "".
    """
    chunk = re.sub(r"\n[0-9](?=\n[0-9])", "", chunk)
    chunk, pending_weight = (chunk[:-2], chunk[-2]) if re.fullmatch(r"\n[0-9]\n", chunk[-3:]) else (chunk, "")
    return re.sub(r"\n([0-9])\n", r"\n\1", chunk), pending_weight


def read_spellings(data: bytes, name: str, options: ReadOptions) -> tuple[str, list[RejectedLine]]:
    """Return the spellings, each with its case and a newline, and the rejected lines.

    A blank or rejected input line gives an empty line.
    """
    with prefix_errors(name):
        reader = WordReader(name, *_open_input(data, name, options, default_format="wls"))
        return _join_spellings(reader), reader.rejected_lines


def _join_spellings(reader: WordReader) -> str:
    return "".join(strip_breaks(batch.strip_weights()) + "\n" for batch in reader.batches)


def read_ranked_spellings(
    data: bytes, name: str, options: ReadOptions
) -> tuple[str, list[int], list[RejectedLine]]:
    """Return the spellings, each with a newline, their frequencies, and the rejected lines.

    Words of higher frequency come first. An unknown frequency is 0.
    """
    with prefix_errors(name):
        reader = WordReader(name, *_open_input(data, name, options))
        if reader.format in ("wlh", "wls"):
            text = re.sub("\n\n+", "\n", _join_spellings(reader)).lstrip("\n")
            return text, [0] * text.count("\n"), reader.rejected_lines
    words = sorted(reader, key=lambda word: -word.frequency)
    text = strip_breaks("".join(f"{word.text}\n" for word in words))
    return text, [word.frequency for word in words], reader.rejected_lines


def read_lemmas(data: bytes, name: str, options: ReadOptions) -> tuple[list[tuple[str, str]], LineStats]:
    """Return the (form, lemma) spellings of a table, and its line statistics.

    Unless the columns are named, the form is in the first column of words.
    """
    with prefix_errors(name):
        _, input_file = _open_input(data, name, replace(options, format="csv"))
        pairs = list(tables.read_lemma_pairs(input_file))
        _finish_reading(input_file.stats.rejected_lines, len(pairs))
        return pairs, input_file.stats


def _open_input(
    data: bytes, name: str, options: ReadOptions, default_format: str = "", sidecars: Sidecars = NO_SIDECARS
) -> tuple[str, InputFile]:
    """Validate `options`, unpack and decode `data`, and return its format and an `InputFile`.

    `default_format` applies to a file with one word on each line. Only the commands on files pass it.
    """
    _validate_choice("format", options.format, FORMATS)
    _validate_choice("orthography", options.orthography, ORTHOGRAPHIES)
    _validate_choice("meaning of the middle dot", options.middle_dot, MIDDLE_DOT_CHOICES)
    _validate_choice("meaning of the hyphen", options.hyphen, HYPHEN_CHOICES)
    _validate_choice("meaning of the equals sign", options.equals, EQUALS_CHOICES)
    may_be_dump = options.format in ("", "wiktionary") and options.encoding.lower() in ("", "utf-8", "utf8")
    if may_be_dump and is_dump(io.BytesIO(data)):
        return "wiktionary", InputFile("", options, sidecars=sidecars, dump=data)
    unpacked = decompress(data)
    if not options.member and selects_document(unpacked, name, options):
        return "document", open_document(data, name, options)
    data, name, sidecars = extract_word_list(unpacked, name, options.member, sidecars)
    if data is not unpacked and selects_document(data, name, options):
        return "document", open_document(data, name, options)
    if data.startswith(ZIP_SIGNATURE) or options.format == "xlsx":
        if not data:
            raise InputError("there are no words in it")
        return "xlsx", InputFile("", options, data, sidecars)
    if options.encoding in ("", "utf-8"):
        options = replace(options, encoding=parse_affix_encoding(sidecars.affixes, data))
    if default_format:  # those commands store nothing, and can hyphenate a misspelling like any word
        options = replace(options, without_affixes=True)
    text = decode_text(data, options.encoding)
    stats = LineStats(line_count=text.count("\n") + (text[-1:] not in "\n"))
    is_dictionary = options.generates_forms and sidecars.affixes
    format = options.format or (
        "dic" if is_dictionary else detection.detect_format(text, name, default_format, options.hyphen)
    )
    return format, InputFile(text, options, sidecars=sidecars, stats=stats)


def _validate_choice(description: str, value: str, choices: Iterable[str]) -> None:
    if value and value not in choices:
        raise InputError(f"unknown {description} {value!r}; choose from {', '.join(choices)}")


def _finish_reading(rejected_lines: list[RejectedLine], accepted_count: int) -> None:
    """Sort `rejected_lines` in place. Raise `InputError` if there are too many, or no word was accepted."""
    rejected_lines.sort(key=lambda rejected_line: rejected_line.line)
    validate_rejection_count(rejected_lines, accepted_count, REJECTION_TOLERANCE if accepted_count else 0)
    if not accepted_count:
        raise InputError("there are no words in it")


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Prefix the message of any `InputError` raised in the context with the file name `name`."""
    try:
        yield
    except InputError as error:
        error.args = (f"{name or 'Pasted text'}: {error}",)  # preserves the exception's type
        raise
