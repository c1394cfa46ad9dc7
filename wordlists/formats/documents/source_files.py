"""The files of a document: decoding them reversibly, and reading and rewriting zip archives within limits."""

import copy
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import webencodings

from hyphsite.errors import InputError
from wordlists.formats.decoding import BINARY_FILE_MESSAGE, build_encoding_error, validate_size
from wordlists.formats.documents.prose import Prose

MAX_MARKUP_BYTES = 100_000_000  # of all the parsed files of one input, unpacked
MAX_MEMBER_COUNT = 20_000
# A real document expands at most about thirtyfold. The ratio is not limited up to RATIO_EXEMPT_BYTES.
MAX_COMPRESSION_RATIO, RATIO_EXEMPT_BYTES = 100, 20_000_000
DECLARATION_SEARCH_BYTES = 4096

_ENCODING_BY_BOM = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}
_ENCODING_DECLARATION = re.compile(
    rb"""(?is)<!--.*?-->|<(?:\?xml\b[^>]*?encoding|meta\b[^>]*?charset)\s*=\s*["']?([\w.:-]+)"""
)


class Source(NamedTuple):
    """A decoded HTML or XML file. Its `text` keeps the byte order mark and the line endings."""

    text: str
    codec: str
    declares_encoding: bool


def decode_markup(data: bytes, encoding: str = "") -> Source:
    """Decode `data` by its byte order mark, a non-default `encoding`, its own declaration, or as UTF-8."""
    bom_label = next((label for bom, label in _ENCODING_BY_BOM.items() if data.startswith(bom)), "")
    declarations = _ENCODING_DECLARATION.findall(data[:DECLARATION_SEARCH_BYTES])
    # A declaration of UTF-16 that is legible as ASCII is wrong, and browsers read UTF-8.
    declared_label = re.sub("(?i)^utf-16.*", "utf-8", next(filter(None, declarations), b"").decode())
    label = bom_label or ("" if encoding == "utf-8" else encoding) or declared_label or "utf-8"
    if not (codec := webencodings.lookup(label)):
        raise InputError(f"unknown encoding {label!r}; names look like utf-8 or windows-1250")
    try:
        text = data.decode(codec.codec_info.name)
    except (UnicodeDecodeError, LookupError) as error:
        raise build_encoding_error(data.count(b"\n", 0, getattr(error, "start", 0)) + 1, label) from None
    if "\0" in text:
        raise InputError(BINARY_FILE_MESSAGE)
    return Source(text, codec.codec_info.name, bool(bom_label or declared_label))


@dataclass
class SizeBudget:
    """Counts the unpacked bytes of one input, which may have archives inside an archive."""

    input_size: int
    unpacked_size: int = 0
    markup_size: int = 0

    def add_unpacked_size(self, size: int) -> None:
        """Count `size` bytes of an archive's contents. Raise `InputError` if the total is over a limit."""
        self.unpacked_size += size
        validate_size(self.unpacked_size, "the unpacked document")
        if self.unpacked_size > max(RATIO_EXEMPT_BYTES, MAX_COMPRESSION_RATIO * self.input_size):
            raise InputError(
                f"it unpacks to {self.unpacked_size // 10**6:,} MB, "
                f"which is over the limit of {MAX_COMPRESSION_RATIO} times its own size"
            )

    def add_markup_size(self, size: int) -> None:
        """Count `size` bytes that are to be parsed. Raise `InputError` if the total is over the limit."""
        self.markup_size += size
        if self.markup_size > MAX_MARKUP_BYTES:
            raise InputError(f"its text and markup are over the limit of {MAX_MARKUP_BYTES // 10**6:,} MB")


@contextmanager
def wrap_zip_errors() -> Iterator[None]:
    """Turn the errors that zipfile raises in the context into `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, OSError, EOFError, ValueError, NotImplementedError, zlib.error):
        raise InputError("the zip archive is damaged or cut short") from None


@contextmanager
def prefix_member_errors(name: str) -> Iterator[None]:
    """Prefix the message of any `InputError` raised in the context with the member's `name`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name[:200]}: {error}") from None


class Archive:
    """A zip archive in memory, whose sizes are validated before any member is unpacked."""

    def __init__(self, data: bytes, budget: SizeBudget) -> None:
        with wrap_zip_errors():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self.budget = budget
        self.members = {info.filename: info for info in self._zip.infolist()}
        if len(self.members) > MAX_MEMBER_COUNT:
            raise InputError(f"the zip archive has more than the limit of {MAX_MEMBER_COUNT:,} files")
        budget.add_unpacked_size(sum(info.file_size for info in self.members.values()))

    def read_member(self, name: str) -> bytes:
        """Return the bytes of the member `name`. No more than its declared size is unpacked."""
        if not (info := self.members.get(name)):
            raise InputError("this file is missing from the archive")
        # zipfile does not bound the output of other compression methods.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("the zip archive has a password or an unusual compression; unpack it first")
        with wrap_zip_errors(), self._zip.open(info) as member:
            return member.read(info.file_size)

    @contextmanager
    def open_markup(self, name: str) -> Iterator[Source]:
        """Decode the HTML or XML member `name`. Errors raised in the context are prefixed with `name`."""
        with prefix_member_errors(name):
            self.budget.add_markup_size(self.members[name].file_size if name in self.members else 0)
            yield decode_markup(self.read_member(name))

    def replace_members(self, data_by_name: Mapping[str, bytes]) -> bytes:
        """Return the archive with the contents in `data_by_name`. Order, dates and compression are kept."""
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            archive.comment = self._zip.comment
            for name, info in self.members.items():
                data = data_by_name[name] if name in data_by_name else self.read_member(name)
                archive.writestr(copy.copy(info), data)
        return output.getvalue()


class TextFile(NamedTuple):
    """A parsed file. `source` is None if its format takes no soft hyphens."""

    prose: Prose
    source: Source | None = None


class Package(NamedTuple):
    """A parsed archive, with the members that have prose, by name, in reading order."""

    archive: Archive
    documents: dict[str, "Document"]


Document = TextFile | Package


def iter_text_files(document: Document) -> Iterator[TextFile]:
    """Yield the parsed files of `document`, in reading order."""
    if isinstance(document, TextFile):
        yield document
    else:
        for member in document.documents.values():
            yield from iter_text_files(member)
