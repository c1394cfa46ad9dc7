"""Streaming a Wiktionary dump, which may be far larger than the size limit of other files."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from hyphsite.errors import InputError
from wordlists.formats.decoding import MAX_LINE_LENGTH, build_line_length_error, iter_content_chunks

# The largest dump, that of the English edition, has about 24 GB and 10 million lines.
MAX_DUMP_BYTES, MAX_DUMP_LINES = 100 * 10**9, 50_000_000
MAX_LINE_BYTES = 4 * MAX_LINE_LENGTH  # UTF-8 has up to 4 bytes per character
HEAD_SIZE = 2**20  # bytes


def is_dump(stream: IO[bytes]) -> bool:
    """Return whether the contents of the seekable `stream` start like a Wiktionary dump in UTF-8."""
    head = b""
    for chunk in iter_content_chunks(stream):
        head += chunk
        if len(head) >= HEAD_SIZE:
            break
    return bool(re.match(rb"\s*\{", head.removeprefix(codecs.BOM_UTF8))) and b'"lang_code"' in head


def iter_dump_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the lines of the seekable `stream`, decompressed if necessary, without their line endings.

    Raise `InputError` above MAX_DUMP_BYTES, MAX_DUMP_LINES or MAX_LINE_BYTES.
    """
    remainder, byte_count, line_count = b"", 0, 0
    for chunk in chain(filter(None, iter_content_chunks(stream)), [b""]):
        buffer = remainder + chunk
        end = buffer.rfind(b"\n") + 1 if chunk else len(buffer)
        lines, remainder = buffer[:end].splitlines(), buffer[end:]
        byte_count, line_count = byte_count + len(chunk), line_count + len(lines)
        if len(remainder) > MAX_LINE_BYTES:
            raise build_line_length_error(line_count + 1)
        if byte_count > MAX_DUMP_BYTES or line_count > MAX_DUMP_LINES:
            raise InputError(
                f"the dump is larger than the limit of {MAX_DUMP_BYTES // 10**9:,} GB "
                f"or {MAX_DUMP_LINES:,} lines"
            )
        yield from lines
