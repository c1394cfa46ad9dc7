"""Converts every patch to format 3, in which five columns have the new names of their fields.

Release 0.1.0 stored a conflicting hyphenation without its last two fields. They are added, so that equal
values always have equal JSON.
"""

from functools import partial
from typing import Any

import msgspec
import zstandard
from django.db import migrations

BATCH_SIZE = 500  # patches, each of up to 2,048 entries
NEW_NAMES = {
    "also": "other_sources",
    "rivals": "conflicting_hyphenations",
    "original": "source_line",
    "left": "left_margin",
    "right": "right_margin",
}
OLD_NAMES = {new_name: old_name for old_name, new_name in NEW_NAMES.items()}
HYPHENATION_DEFAULTS = ["", 0, 2, 2, False, ""]


def convert_patches(apps: Any, schema_editor: Any, *, version: int, names: dict[str, str]) -> None:
    """Give every patch the format `version`, and rename its columns by `names`."""
    patches = apps.get_model("wordlists", "PagePatch").objects.using(schema_editor.connection.alias)
    compressor, decompressor = zstandard.ZstdCompressor(1, write_checksum=True), zstandard.ZstdDecompressor()
    last_id = 0
    while rows := list(patches.filter(pk__gt=last_id).order_by("pk").values_list("pk", "data")[:BATCH_SIZE]):
        last_id, updates = rows[-1][0], []
        for pk, data in rows:
            _old_version, size, columns = msgspec.msgpack.decode(decompressor.decompress(data))
            if "rivals" in columns:
                columns["rivals"] = b"\n".join(map(add_default_fields, columns["rivals"].split(b"\n")))
            columns = {names.get(name, name): column for name, column in columns.items()}
            updates.append((compressor.compress(msgspec.msgpack.encode((version, size, columns))), pk))
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE wordlists_pagepatch SET data = %s WHERE id = %s", updates)


def add_default_fields(line: bytes) -> bytes:
    """Return `line`, which is empty or a JSON array of hyphenations, with all the fields of each."""
    return line and msgspec.json.encode(
        [fields + HYPHENATION_DEFAULTS[len(fields) :] for fields in msgspec.json.decode(line)]
    )


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0018_standard_names")]

    operations = [
        migrations.RunPython(
            partial(convert_patches, version=3, names=NEW_NAMES),
            partial(convert_patches, version=2, names=OLD_NAMES),
        )
    ]
