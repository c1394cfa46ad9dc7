"""Decompressing and decoding a file within the size limits, and splitting its text into chunks."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from typing import IO

import webencodings
import zstandard

from hyphsite.errors import InputError

MAX_BYTES = 1_000_000_000  # of a file, compressed or decompressed
MAX_LINE_LENGTH = 5_000_000  # characters; one Wiktionary entry can fill a megabyte
CHUNK_SIZE = 200_000  # characters; small enough to stay in the CPU cache
READ_SIZE = 2**20  # bytes
SAMPLE_RUN_COUNT = 200  # runs of consecutive lines in a sample
SAMPLE_RUN_LENGTH = 300  # characters
BINARY_FILE_MESSAGE = "this is a binary file, not text (or it is UTF-16 text: then give that encoding)"


def validate_size(size: int, description: str) -> None:
    """Raise `InputError` about `description` if `size` exceeds MAX_BYTES."""
    if size > MAX_BYTES:
        raise InputError(f"{description} is larger than the limit of {MAX_BYTES // 10**6:,} MB")


def _iter_decompressed_chunks(
    opener: Callable[[IO[bytes]], io.BufferedIOBase], stream: IO[bytes]
) -> Iterator[bytes]:
    return iter(partial(opener(stream).read, READ_SIZE), b"")


def _iter_zstandard_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the contents of `stream`, decompressed.

    Raise `EOFError` if it is truncated, which the library's reader does not detect.
    """
    decompressor = zstandard.ZstdDecompressor(max_window_size=2**31)
    read_compressed = partial(stream.read, 1024)  # expands to at most 32 MB
    compressed = read_compressed()
    while compressed:
        frame = decompressor.decompressobj()
        while not frame.eof:
            if not compressed:
                raise EOFError
            yield frame.decompress(compressed)
            compressed = frame.unused_data or read_compressed()


_COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Iterator[bytes]]]] = {
    "gzip": (rb"\x1f\x8b", partial(_iter_decompressed_chunks, gzip.open)),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", partial(_iter_decompressed_chunks, bz2.open)),
    "xz": (rb"\xfd7zXZ\x00", partial(_iter_decompressed_chunks, lzma.open)),
    "Zstandard": (rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18", _iter_zstandard_chunks),
}


def _detect_compression(head: bytes) -> str:
    """Return the key of _COMPRESSIONS whose signature starts `head`, or "" if there is none."""
    return next((name for name, (signature, _) in _COMPRESSIONS.items() if re.match(signature, head)), "")


def iter_content_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the contents of the seekable `stream` from its start, decompressed if necessary.

    No size limit applies. Raise `InputError` if the compressed data is damaged.
    """
    stream.seek(0)
    compression = _detect_compression(stream.read(16))
    stream.seek(0)
    if not compression:
        yield from iter(partial(stream.read, READ_SIZE), b"")
        return
    try:
        yield from _COMPRESSIONS[compression][1](stream)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError):
        raise InputError(f"the {compression} file is damaged or cut short") from None


def decompress(data: bytes) -> bytes:
    """Return the contents of a .gz, .bz2, .xz or .zst file, or else the object `data` itself.

    Raise `InputError` if the file is damaged or exceeds MAX_BYTES.
    """
    validate_size(len(data), "the file")
    if not _detect_compression(data):
        return data
    # The first pass only measures the contents, so that an oversized file never fills the memory.
    for size in accumulate(map(len, iter_content_chunks(io.BytesIO(data)))):
        validate_size(size, "the unpacked file")
    return b"".join(iter_content_chunks(io.BytesIO(data)))


def strip_compression_suffix(name: str) -> str:
    """Return `name` without the extension of a compression format: `words.wlh.gz` gives `words.wlh`."""
    return re.sub(r"(?i)\.(gz|bz2|xz|zst)$", "", name)


def build_encoding_error(line_number: int, encoding: str) -> InputError:
    """Return the error for line `line_number`, whose bytes are invalid in `encoding`."""
    return InputError(
        f"line {line_number} does not fit the encoding {encoding}; "
        "give the file's encoding, such as windows-1250 or iso-8859-2"
    )


def build_line_length_error(line_number: int) -> InputError:
    """Return the error for line `line_number`, which exceeds MAX_LINE_LENGTH."""
    return InputError(f"line {line_number} is longer than the limit of {MAX_LINE_LENGTH:,} characters")


def replace_nul(text: str) -> str:
    """Return `text` with U+2400 SYMBOL FOR NULL in place of each NUL, which PostgreSQL cannot store."""
    return text.replace("\0", "\u2400")


def decode_text(data: bytes, encoding: str) -> str:
    """Return `data` as text, with every line ending converted to `\\n`, and without NUL.

    A byte order mark overrides `encoding`. Raise `InputError` if `encoding` is unknown, or if `data` is
    binary or invalid in it.
    """
    try:
        text: str = webencodings.decode(data, encoding or "utf-8", errors="strict")[0]
    except (LookupError, UnicodeEncodeError):
        raise InputError(f"unknown encoding {encoding!r}; names look like utf-8 or windows-1250") from None
    except UnicodeDecodeError as error:
        if b"\0\0" in data[:CHUNK_SIZE]:
            raise InputError(BINARY_FILE_MESSAGE) from None
        raise build_encoding_error(data.count(b"\n", 0, error.start) + 1, encoding or "utf-8") from None
    if "\0" in text[:CHUNK_SIZE]:
        raise InputError(BINARY_FILE_MESSAGE)
    text = replace_nul(text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def iter_line_chunks(text: str, line_number: int = 1) -> Iterator[tuple[range, str]]:
    """Yield (line numbers, chunk) for chunks of whole lines, without the chunk's last line ending.

    `line_number` is the number of the first line. Raise `InputError` for a line longer than MAX_LINE_LENGTH.
    """
    start = 0
    stop = len(text) - text.endswith("\n")
    while text and start <= stop:
        end = text.find("\n", start + CHUNK_SIZE, stop)
        end = stop if end < 0 else end
        line_numbers = range(line_number, line_number + text.count("\n", start, end) + 1)
        if end - text.rfind("\n", 0, end) - 1 > MAX_LINE_LENGTH:
            raise build_line_length_error(line_numbers[-1])
        yield line_numbers, text[start:end]
        start, line_number = end + 1, line_numbers.stop


def iter_numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield (line number, line) for each line of `text`, counting from 1."""
    for line_numbers, chunk in iter_line_chunks(text):
        yield from zip(line_numbers, chunk.split("\n"), strict=True)


def sample_lines(text: str) -> str:
    """Return whole lines from all parts of `text`: the start of a sorted list is not representative."""
    if len(text) <= 2 * SAMPLE_RUN_COUNT * SAMPLE_RUN_LENGTH:
        return text
    runs, end = [], -1
    for offset in range(0, len(text), len(text) // SAMPLE_RUN_COUNT):
        if offset > end:
            start = text.rfind("\n", 0, offset) + 1
            end = text.find("\n", offset + SAMPLE_RUN_LENGTH) % (len(text) + 1)
            runs.append(text[start : min(end, start + 10 * SAMPLE_RUN_LENGTH)])
    return "\n".join(runs)
