"""Extracting a word list and its sidecar files from a compressed file or a zip archive."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from lzma import LZMAError
from pathlib import PurePosixPath
from typing import NamedTuple

from hyphsite.errors import InputError
from wordlists.formats.decoding import decompress, validate_size
from wordlists.formats.options import AmbiguousInputError

ZIP_SIGNATURE = b"PK\x03\x04"
MAX_MEMBER_CHOICES = 12
UNPACK_HINT = "unpack it first, or pack it as a zip archive"
OTHER_OPENDOCUMENT_SIGNATURE = rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis(?!\.opendocument\.text)"
# The signatures of unsupported file types, each with a description and advice for the user.
UNSUPPORTED_SIGNATURES = {
    OTHER_OPENDOCUMENT_SIGNATURE: "an OpenDocument file; save it as .xlsx, .csv or text",
    rb"\xd0\xcf\x11\xe0": "an old Office file, or one with a password; save it as .docx, .xlsx or text",
    rb"%PDF-": "a PDF file; copy its words into a text file",
    rb".{257}ustar[ \0]": f"a tar archive; {UNPACK_HINT}",
    rb"7z\xbc\xaf": f"a 7z archive; {UNPACK_HINT}",
    rb"Rar!\x1a": f"a RAR archive; {UNPACK_HINT}",
}
AUXILIARY_FILE_NAME = re.compile(r"(?i)^(\.|readme|licen[cs]e|copying)|\.aff$|(^|\.)credits\.txt$")


class Sidecars(NamedTuple):
    """The auxiliary inputs that accompany a word list."""

    affixes: bytes = b""  # a Hunspell dictionary's .aff file
    credits: bytes = b""  # the credits file of a Hyphsite export
    spelling_loaders: Mapping[str, Callable[[], Iterable[str]]] = {}  # for the project's lists, by slug


NO_SIDECARS = Sidecars()


def extract_word_list(data: bytes, name: str, member: str, sidecars: Sidecars) -> tuple[bytes, str, Sidecars]:
    """Return the word list's bytes, its file name and its sidecars, decompressing `data` if necessary.

    `member` selects a file of a zip archive. Sidecars in the archive fill the empty fields of `sidecars`. A
    workbook is not unpacked. Raise `InputError` if the file is damaged, too large or of an unsupported type.
    """
    data = decompress_and_validate(data)
    if not data.startswith(ZIP_SIGNATURE) or name.lower().endswith(".xlsx"):
        return data, name, sidecars
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" in archive.namelist():
                return data, name, sidecars
            validate_size(sum(info.file_size for info in archive.infolist()), "the unpacked archive")
            names = [info.filename for info in archive.infolist() if not info.is_dir()]
            path = PurePosixPath(member := _select_member(names, member))

            def read_sidecar(*paths: object) -> bytes:
                return next(
                    (archive.read(filename) for filename in names if filename in map(str, paths)), b""
                )

            sidecars = sidecars._replace(
                affixes=sidecars.affixes or read_sidecar(path.with_suffix(".aff")),
                credits=sidecars.credits
                or read_sidecar(path.with_name("CREDITS.txt"), f"{path}.credits.txt"),
            )
            return decompress_and_validate(archive.read(member)), path.name, sidecars
    except InputError:
        raise
    except RuntimeError:
        raise InputError(
            "the zip archive has a password or an unusual compression; unpack it first"
        ) from None
    except (zipfile.BadZipFile, OSError, EOFError, ValueError, zlib.error, LZMAError):
        raise InputError("the zip archive is damaged or cut short") from None


def decompress_and_validate(data: bytes) -> bytes:
    """Return `data` decompressed. Raise `InputError` if it has one of UNSUPPORTED_SIGNATURES."""
    data = decompress(data)
    for signature, description in UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"this is {description}")
    return data


def _select_member(names: list[str], member: str) -> str:
    """Return `member` if it is in `names`, or else the only word list.

    Raise `AmbiguousInputError` if in doubt.
    """
    if "word/document.xml" in names:
        raise InputError("this is a Word document; read it in the format “document”")
    if member in names:
        return member
    candidates = [name for name in names if not AUXILIARY_FILE_NAME.search(PurePosixPath(name).name)]
    if not candidates:
        raise InputError("there is no word list in the zip archive")
    if member or len(candidates) > 1:
        problem = (
            f"has no file “{member}”"
            if member
            else f"has {len(candidates):,} files, and one is read at a time"
        )
        raise AmbiguousInputError(
            f"the zip archive {problem}", "member", {name: name for name in candidates[:MAX_MEMBER_CHOICES]}
        )
    return candidates[0]
