"""Patches hold their entries by column: format 2. This is the only reader of format 1.

Entries that kept their line of a wortliste get the kinds of their breaks from it.
"""

from itertools import chain, zip_longest
from typing import Any

import msgspec
import numpy as np
import zstandard
from django.db import migrations

from wordlists.migrations._wortliste import derive_marked

# In format 1 a patch is a list of entries, and an entry is a list of these fields, with these defaults.
FIELDS: dict[str, Any] = {
    "key": "", "text": "", "status": 0, "source": 0, "left": 2, "right": 2, "frequency": 0, "weight": 1,
    "also": [], "rivals": [], "reviewer": 0, "variants": [], "gap_weights": [], "original": "", "stems": [],
    "marked": "",
}  # fmt: skip
BARE = 1


def convert_patches(apps: Any, schema_editor: Any) -> None:
    patches = apps.get_model("wordlists", "Patch").objects.using(schema_editor.connection.alias)
    last_id, options_by_source = 0, load_wortliste_options(apps, schema_editor)
    while rows := list(patches.filter(pk__gt=last_id).order_by("pk").values_list("pk", "data")[:200]):
        last_id, converted = rows[-1][0], []
        for pk, data in rows:
            entries = msgspec.msgpack.decode(zstandard.decompress(data))
            if options_by_source:
                entries = [add_kinds(entry, options_by_source) for entry in entries]
            converted.append(
                (compress(msgspec.msgpack.encode((2, len(entries), encode_columns(entries)))), pk)
            )
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE wordlists_patch SET data = %s WHERE id = %s", converted)


def load_wortliste_options(apps: Any, schema_editor: Any) -> dict[int, dict[str, Any]]:
    sources = apps.get_model("wordlists", "Source").objects.using(schema_editor.connection.alias)
    return {source.pk: source.options for source in sources.filter(options__format="wortliste")}


def add_kinds(values: list[Any], options_by_source: dict[int, dict[str, Any]]) -> list[Any]:
    entry = FIELDS | dict(zip(FIELDS, values, strict=False))
    if entry["original"] and entry["status"] > BARE and not entry["variants"]:
        sources = [entry["source"], *sorted([*entry["also"], *(rival[1] for rival in entry["rivals"])])]
        options = next((options_by_source[pk] for pk in sources if pk in options_by_source), {})
        entry["marked"] = derive_marked(entry["original"], entry["text"], options)
    return list(entry.values())


def convert_versions(apps: Any, schema_editor: Any) -> None:
    """The lines of synced files get their kinds too, or the next sync would take those for corrections."""
    versions = apps.get_model("wordlists", "FileVersion").objects.using(schema_editor.connection.alias)
    for version in versions.filter(options__format="wortliste").exclude(words=b"").defer("content"):
        lines = msgspec.msgpack.decode(zstandard.decompress(version.words))
        for word in chain.from_iterable(lines.values()):
            # A word is a list of ten: its text is the second, and its line the eighth.
            word.append(derive_marked(word[7], word[1], version.options))
        version.words = compress(msgspec.msgpack.encode(lines))
        version.save(update_fields=["words"])


def compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(data)


def encode_columns(entries: list[list[Any]]) -> dict[str, bytes | int]:
    columns: dict[str, bytes | int] = {}
    for (name, default), stored_values in zip(FIELDS.items(), zip_longest(*entries), strict=False):
        values = [default if value is None else value for value in stored_values]
        if values.count(default) == len(values):
            continue
        if isinstance(default, int):
            kind = np.min_scalar_type(min(*values, -1 - max(values))).newbyteorder("<")
            columns[name] = values[0] if len(set(values)) == 1 else np.array(values, kind).tobytes()
        elif isinstance(default, str):
            columns[name] = "".join(value.replace("\n", " ") + "\n" for value in values).encode()
        else:
            columns[name] = b"".join(
                (msgspec.json.encode(value) if value else b"") + b"\n" for value in values
            )
    return columns


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0011_kept_files")]

    operations = [migrations.RunPython(convert_patches), migrations.RunPython(convert_versions)]
