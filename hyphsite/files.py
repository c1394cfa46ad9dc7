"""Atomic file writes, streamed zip archives, and compression of stored values. No Django."""

import io
import secrets
import shutil
import threading
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import zstandard

from hyphsite.errors import CorruptDataError

ZipMember = tuple[str, Iterable[bytes]]


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe or a device, which cannot be replaced or have a sibling file."""
    return (path.exists() and not path.is_file()) or path.parent in (Path("/dev"), Path("/dev/fd"))


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Replace the file at `path` with `chunks`, atomically. A pipe or a device is written to directly."""
    if is_stream(path):
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    target = path.resolve()
    temporary_path = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with temporary_path.open("xb") as file:
            file.writelines(chunks)
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        temporary_path.unlink(missing_ok=True)


class _StreamBuffer(io.BytesIO):
    """A buffer whose `tell` raises, so that zipfile writes a stream and never seeks back in it."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        """Return the buffered bytes, and clear the buffer."""
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def stream_zip(members: Iterable[ZipMember]) -> Iterator[bytes]:
    """Yield the bytes of a zip archive of `members`. They get no timestamp, so the output is reproducible."""
    buffer = _StreamBuffer()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in members:
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if data := buffer.drain():
                        yield data
    yield buffer.drain()


class _Codec(threading.local):
    """One Zstandard context for each thread. Creating one is as slow as compressing a page."""

    def __init__(self) -> None:
        # Without the checksum, corrupt bytes may decompress to other words.
        self.compress = zstandard.ZstdCompressor(1, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = _Codec()


def compress_bytes(data: bytes | memoryview) -> bytes:
    """Return `data` as one Zstandard frame with a checksum."""
    # The copy frees the output buffer, which is allocated for the worst case.
    return bytes(memoryview(_codec.compress(data)))


def decompress_bytes(data: bytes | memoryview) -> bytes:
    """Decompress the result of `compress_bytes`. Raise CorruptDataError if `data` is corrupt."""
    try:
        return _codec.decompress(data)
    except zstandard.ZstdError as error:
        raise CorruptDataError from error
