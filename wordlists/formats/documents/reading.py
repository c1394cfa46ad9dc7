"""The entry points for reading a document. Each format's parser is imported only when it is needed."""

import re
import unicodedata
from typing import NamedTuple

import regex

from hyphsite.errors import InputError
from wordlists.core.text.characters import APOSTROPHES
from wordlists.formats.archives import decompress_and_validate
from wordlists.formats.decoding import decode_text
from wordlists.formats.documents.detection import (
    PACKAGE_FORMATS,
    detect_document_format,
    is_exception_list,
    select_documents,
)
from wordlists.formats.documents.docx_reader import read_docx
from wordlists.formats.documents.epub_reader import read_epub
from wordlists.formats.documents.html_reader import read_html, read_xhtml
from wordlists.formats.documents.languages import build_language_filter
from wordlists.formats.documents.odt_reader import read_odt
from wordlists.formats.documents.prose import LETTER, PLACEHOLDER, Prose, Style
from wordlists.formats.documents.source_files import (
    Archive,
    Document,
    Package,
    SizeBudget,
    TextFile,
    decode_markup,
    iter_text_files,
    prefix_member_errors,
)
from wordlists.formats.documents.words import BREAK_CONTROL

OMISSION = "…"

_PACKAGE_READERS = {"docx": read_docx, "odt": read_odt, "epub": read_epub}
# An ending that is attached to omitted text, as in `<code>grep</code>ped`, is no word.
_OMITTED_TEXT = regex.compile(rf"{PLACEHOLDER}(?:\s*+{PLACEHOLDER})*+(?:[{APOSTROPHES}]?\p{{Ll}}{{1,3}}\b)?")


class DocumentText(NamedTuple):
    paragraphs: list[str]
    notes: list[str]  # for the user


def parse_document(data: bytes, name: str, encoding: str = "") -> Document:
    """Parse `data`, whose file name is `name`. A file in no known format is plain text.

    `encoding` is for a file that is not UTF-8 and does not say so. Raise `InputError` if the file is damaged,
    is over a limit, declares entities or refers to an external file.
    """
    budget = SizeBudget(len(data))
    data = decompress_and_validate(data)
    budget.add_unpacked_size(len(data) if len(data) != budget.input_size else 0)
    if detect_document_format(data, name) != "zip":
        return _parse_file(data, name, encoding, budget)
    package = Package(Archive(data, budget), {})
    for member in select_documents(package.archive.members):
        with prefix_member_errors(member):
            member_data = package.archive.read_member(member)
            if not (member.lower().endswith(".tex") and is_exception_list(member_data)):
                package.documents[member] = _parse_file(member_data, member, encoding, budget)
    if not package.documents:
        raise InputError("there is no document in the zip archive")
    return package


def _parse_file(data: bytes, name: str, encoding: str, budget: SizeBudget) -> Document:
    """Parse a file that is not a zip archive of documents."""
    format = detect_document_format(data, name)
    if format in PACKAGE_FORMATS:
        return _PACKAGE_READERS[format](Archive(data, budget))
    if format == "zip":
        raise InputError("this is a zip archive, not the document that its name says")
    budget.add_markup_size(len(data))
    if format in ("html", "xhtml"):
        return (read_html if format == "html" else read_xhtml)(decode_markup(data, encoding))
    return TextFile(_parse_text(decode_text(data, encoding), format))


def _parse_text(text: str, format: str) -> Prose:
    """Return the prose of `text`, which is in a `format` that takes no soft hyphens."""
    if format == "markdown":
        from wordlists.formats.documents.markdown_reader import parse_markdown

        return parse_markdown(text)
    if format == "latex":
        from wordlists.formats.documents.latex_reader import parse_latex

        return parse_latex(text)
    if format == "usfm":
        from wordlists.formats.documents.usfm_reader import parse_usfm

        return parse_usfm(text)
    prose = Prose()
    for paragraph in re.split(r"\n[ \t]*\n", text):
        prose.add_text(paragraph, Style())
        prose.end_paragraph()
    return prose


def read_document_text(
    data: bytes, name: str, language: str, encoding: str = "", language_option: str = "language"
) -> DocumentText:
    """Return the paragraphs of `read_prose`, with notes on the languages that are left out.

    `language_option` is the option that an `AmbiguousInputError` asks for.
    """
    files = [file.prose for file in iter_text_files(parse_document(data, name, encoding))]
    language_filter = build_language_filter(files, language, language_option)
    texts = (language_filter.join_runs(paragraph) for prose in files for paragraph in prose.paragraphs)
    return DocumentText(list(filter(LETTER.search, map(_normalise_paragraph, texts))), language_filter.notes)


def read_prose(data: bytes, name: str, language: str, encoding: str = "") -> list[str]:
    """Return the paragraphs of the document `data` that are in `language`, or else in its main language.

    They are in NFC, with single spaces and no soft hyphens. OMISSION replaces code, formulas and passages in
    other languages. The other parameters and the errors are those of `parse_document`.
    """
    return read_document_text(data, name, language, encoding).paragraphs


def _normalise_paragraph(text: str) -> str:
    text = unicodedata.normalize("NFC", BREAK_CONTROL.sub("", text))
    return " ".join((_OMITTED_TEXT.sub(OMISSION, text) if PLACEHOLDER in text else text).split())
