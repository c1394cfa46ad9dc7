"""Detecting whether a file is a document, and in which format."""

import io
import re
import zipfile
from collections.abc import Collection
from pathlib import PurePosixPath

from wordlists.formats.archives import AUXILIARY_FILE_NAME, OTHER_OPENDOCUMENT_SIGNATURE, ZIP_SIGNATURE
from wordlists.formats.decoding import strip_compression_suffix
from wordlists.formats.detection import infer_format_from_name
from wordlists.formats.documents.source_files import wrap_zip_errors

FORMAT_BY_EXTENSION = {
    **dict.fromkeys((".html", ".htm"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".tex", ".ltx", ".latex"), "latex"),
    **dict.fromkeys((".usfm", ".sfm"), "usfm"),
    **{f".{name}": name for name in ("xhtml", "docx", "odt", "epub")},
}
PACKAGE_FORMATS = ("docx", "odt", "epub")
DOCX_MAIN_PATH = re.compile(r"word/document[0-9]*\.xml")
EPUB_CONTAINER_PATH = "META-INF/container.xml"
SIGNATURE_LENGTH = 1024

_HTML_START = re.compile(
    rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+html|html)\b"
)
_USFM_START = re.compile(rb"(\xef\xbb\xbf)?\s*\\id\s+\w{3}\b")
_LATEX_START = re.compile(rb"(?m)^\\documentclass\b")
_LATEX_BODY = re.compile(rb"\\(?:begin\s*\{document\}|chapter\b|section\b)")
_TEX_LIST = re.compile(rb"\\(?:(?:babel)?hyphenation|patterns)\b(?:[^{}\\]*+\{[^}]*+)?")


def _get_extension(name: str) -> str:
    return PurePosixPath(strip_compression_suffix(name)).suffix.lower()


def _is_word_list_name(name: str) -> bool:
    extension = _get_extension(name)
    return extension in (".txt", ".xlsx") or (extension != ".tex" and bool(infer_format_from_name(name)))


def detect_document_format(data: bytes, name: str) -> str:
    """Return the format of the decompressed `data`, whose file name is `name`.

    It is a value of FORMAT_BY_EXTENSION, "zip" for any other archive, or "" if it is unknown.
    """
    if data.startswith(ZIP_SIGNATURE):
        return _detect_archive_format(data)
    if format := FORMAT_BY_EXTENSION.get(_get_extension(name)):
        return format
    head = data[:SIGNATURE_LENGTH]
    if _HTML_START.match(head):
        return "html"
    return "usfm" if _USFM_START.match(head) else "latex" if _LATEX_START.search(head) else ""


def _detect_archive_format(data: bytes) -> str:
    if re.match(OTHER_OPENDOCUMENT_SIGNATURE, data, re.DOTALL):
        return ""
    names = _list_members(data)
    if any(map(DOCX_MAIN_PATH.fullmatch, names)):
        return "docx"
    if EPUB_CONTAINER_PATH in names:
        return "epub"
    return "odt" if {"content.xml", "mimetype"} <= set(names) else "zip"


def _list_members(data: bytes) -> list[str]:
    with wrap_zip_errors(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.namelist()


def _exclude_auxiliary_files(names: Collection[str]) -> list[str]:
    return [name for name in names if not AUXILIARY_FILE_NAME.search(PurePosixPath(name).name)]


def select_documents(names: Collection[str]) -> list[str]:
    """Return those of an archive's member `names` that have a document's extension, sorted."""
    return sorted(
        name
        for name in _exclude_auxiliary_files(names)
        if PurePosixPath(name).suffix.lower() in FORMAT_BY_EXTENSION
    )


def is_exception_list(data: bytes) -> bool:
    """Return whether the TeX file `data` has more in `\\hyphenation` or `\\patterns` than in its body."""
    data = data.replace(b"\0", b"")  # The zeros are those of UTF-16.
    if not (list_length := sum(map(len, _TEX_LIST.findall(data)))):
        return False
    body = _LATEX_BODY.search(data)
    body_text = _TEX_LIST.sub(b"", data[body.end() :].partition(rb"\end{document}")[0]) if body else b""
    return len(body_text) <= list_length


def is_document(data: bytes, name: str) -> bool:
    """Return whether the decompressed `data`, whose file name is `name`, is a document and not a word list.

    An archive is one if it has more documents than word lists.
    """
    if _get_extension(name) == ".xlsx":
        return False
    format = detect_document_format(data, name)
    if format == "zip":
        names = _exclude_auxiliary_files(_list_members(data))
        if len(names) == 1 and _get_extension(names[0]) == ".tex":
            return False  # it may be an exception list, and is judged once it is extracted
        return len(select_documents(names)) > sum(map(_is_word_list_name, names))
    if format == "latex" and is_exception_list(data):
        return False
    # A list that was saved as a web page by mistake keeps its own error.
    return bool(format) and not (format == "html" and _is_word_list_name(name))
