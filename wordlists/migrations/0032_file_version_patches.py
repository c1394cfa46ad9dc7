"""Stores the lines of every file version as a list of patches, in the format that the pages of a list have."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
import numpy as np
import zstandard
from django.db import migrations

PATCH_FORMAT = 3
NUMBER_DEFAULTS = {"hyphenated": 0, "weight": 1, "frequency": 0}


def compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(data)


def convert_to_patches(packed_columns: dict[str, tuple[str, bytes]]) -> list[bytes]:
    """Return one patch with `packed_columns`, each of which is a dtype and the compressed data."""
    columns = {name: zstandard.decompress(data) for name, (_dtype, data) in packed_columns.items()}
    return [compress(msgspec.msgpack.encode((PATCH_FORMAT, columns["key"].count(b"\n"), columns)))]


def convert_to_columns(patches: list[bytes]) -> dict[str, tuple[str, bytes]]:
    """Return the dtype and the compressed data of each column of `patches`."""
    parts = [msgspec.msgpack.decode(zstandard.decompress(patch))[1:] for patch in patches]

    def expand_column(name: str, size: int, columns: dict[str, Any]) -> bytes:
        if name not in NUMBER_DEFAULTS:
            return bytes(columns.get(name, b"\n" * size))
        column = columns.get(name, NUMBER_DEFAULTS[name])
        if isinstance(column, int):
            return np.full(size, column, "<i8").tobytes()
        return np.frombuffer(column, f"<i{len(column) // size}").astype("<i8").tobytes()

    return {
        name: (
            "<i8" * (name in NUMBER_DEFAULTS),
            compress(b"".join(expand_column(name, *part) for part in parts)),
        )
        for name in {name for _size, columns in parts for name in columns}
    }


def convert_versions(convert: Callable[[Any], Any], apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("wordlists", "FileVersion").objects.using(schema_editor.connection.alias)
    for pk in list(versions.exclude(words=b"").values_list("pk", flat=True)):
        words = msgspec.msgpack.decode(versions.values_list("words", flat=True).get(pk=pk))
        versions.filter(pk=pk).update(words=msgspec.msgpack.encode(convert(words)))


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0031_proofreading")]

    operations = [
        migrations.RunPython(
            partial(convert_versions, convert_to_patches), partial(convert_versions, convert_to_columns)
        )
    ]
