"""Stores the lines of every file version by column, and gives each import a first version.

Earlier releases did not store an imported file, so its lines are derived from the entries that cited its source
at the revision of the import. Where the file only agreed with another source, its exact line is unknown. The
version then has each form that the line may have had, so that none of them counts as an edit in a later sync.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import zstandard
from django.db import migrations

Row = dict[str, Any]

# The fields of a line, in the order of the earlier format, with their defaults.
LINE_DEFAULTS: Row = {
    "key": "", "text": "", "line": 0, "hyphenated": 0, "weight": 1, "frequency": 0, "gap_weights": [],
    "source_line": "", "origin": 0, "stem": "", "marked": "",
}  # fmt: skip
STORED_DEFAULTS = {name: value for name, value in LINE_DEFAULTS.items() if name not in ("line", "origin")}
TUPLE_FIELDS = {"other_sources", "conflicting_hyphenations", "variants", "gap_weights", "stems"}
STRING_FIELDS = {"key", "text", "marked", "source_line", "stem", *TUPLE_FIELDS}
BARE = 1
STRING = pa.large_string()
LINE_SCHEMA = pa.schema({name: STRING if name in STRING_FIELDS else pa.int64() for name in STORED_DEFAULTS})
# The fields of an entry from which its lines are derived, with their stored defaults.
ENTRY_DEFAULTS: Row = dict.fromkeys(sorted(STRING_FIELDS - {"stem"}), "") | {
    "status": 0, "source": 0, "weight": 1, "frequency": 0,
}  # fmt: skip
ROW_BATCH_SIZE = 50_000


def compress(data: bytes | bytearray) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(data)


def encode_value(value: Any) -> int | str:
    """Return the `value` of a field as a column stores it. A tuple is JSON, or "" if it is empty."""
    if isinstance(value, str):
        return value
    return int(value) if isinstance(value, int) else msgspec.json.encode(value).decode() if value else ""


def build_lines(rows: list[Row]) -> pa.Table:
    """Return `rows` as a table of the stored fields."""
    return pa.table(
        {
            name: [encode_value(row.get(name, default)) for row in rows]
            for name, default in STORED_DEFAULTS.items()
        },
        LINE_SCHEMA,
    )


def pack_lines(lines: pa.Table) -> bytes:
    """Return `lines`, which are sorted by key, in the new format."""
    columns = {}
    for name, default in STORED_DEFAULTS.items():
        if not pc.any(pc.not_equal(lines[name], encode_value(default))).as_py():
            continue
        if name in STRING_FIELDS:
            values = pa.LargeListArray.from_arrays([0, len(lines)], lines[name].combine_chunks())
            data = pc.binary_join(values, pa.scalar("\n", STRING))[0].as_buffer().to_pybytes()
            columns[name] = "", compress(data + b"\n")
        else:
            columns[name] = "<i8", compress(lines[name].to_numpy().astype("<i8").tobytes())
    return msgspec.msgpack.encode(columns) if columns else b""


def decode_strings(name: str, data: bytes) -> list[Any]:
    """Return the values of the string or tuple field `name`, which are the lines of `data`."""
    values = data.decode().split("\n")[:-1]
    return (
        [msgspec.json.decode(value) if value else [] for value in values] if name in TUPLE_FIELDS else values
    )


def to_rows(columns: dict[str, list[Any]]) -> list[Row]:
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def unpack_column(name: str, patches: list[tuple[int, Row]]) -> pa.Array:
    """Return the field `name` of `patches`, each of which is a size and its columns in format 3."""
    if name in STRING_FIELDS:
        data = b"".join(columns.get(name) or b"\n" * size for size, columns in patches)
        return pc.split_pattern(pa.array([data], pa.large_binary()), b"\n").flatten()[:-1].cast(STRING)
    parts = [np.zeros(0, np.int64)]
    for size, columns in patches:
        column = columns[name] if name in columns else ENTRY_DEFAULTS[name]
        is_constant = isinstance(column, int)
        parts.append(
            np.full(size, column) if is_constant else np.frombuffer(column, f"<i{len(column) // size}")
        )
    return pa.array(np.concatenate(parts))


def load_entries(patches: Any) -> pa.Table:
    """Return the entries that result from `patches`, a query set of one list, in key order."""
    layers_by_start = defaultdict[bytes, list[tuple[int, Row]]](list)
    for start, whole, data in patches.order_by("change").values_list("start", "whole", "data").iterator():
        layers = layers_by_start[bytes(start)]
        if whole:
            layers.clear()
        _version, size, columns = msgspec.msgpack.decode(zstandard.decompress(data))
        layers += [(size, columns)] * bool(size)
    layers = [layer for start in sorted(layers_by_start) for layer in layers_by_start[start]]
    entries = pa.table({name: unpack_column(name, layers) for name in ENTRY_DEFAULTS})
    if any(len(page_layers) > 1 for page_layers in layers_by_start.values()):
        entries = entries.sort_by("key")  # stable, so a key's newest entry is its last
        keys = entries["key"]
        entries = entries.filter(np.append(pc.not_equal(keys[:-1], keys[1:]).to_numpy(), True))
    return entries.filter(pc.field("status") != 0)


def iter_row_batches(entries: pa.Table) -> Iterator[list[Row]]:
    """Yield `entries` as lists of rows, with their tuples decoded."""
    for batch in entries.to_batches(ROW_BATCH_SIZE):
        columns = batch.to_pydict()
        for name in TUPLE_FIELDS & columns.keys():
            columns[name] = [msgspec.json.decode(value) if value else () for value in columns[name]]
        yield to_rows(columns)


def has_hyphenations(source: Any, entries: pa.Table) -> bool:
    """Return whether the file of `source` had breaks, judging by its format or by its own `entries`."""
    file_format = source.options.get("format")
    if file_format in ("wlh", "wl", "wortliste", "tex", "wls", "dic"):
        return file_format not in ("wls", "dic")
    own_statuses = entries["status"].to_numpy()[entries["source"].to_numpy() == source.pk]
    if (own_statuses > BARE).any() or match_conflicts(entries, source).any():
        return True
    return not len(own_statuses) and file_format not in ("frequency", "text")


def match_field(entries: pa.Table, name: str, expression: str) -> Any:
    """Return a mask of the `entries` whose field `name` matches the regular `expression`."""
    return pc.match_substring_regex(entries[name], expression).to_numpy()


def match_conflicts(entries: pa.Table, source: Any) -> Any:
    """Return a mask of the `entries` that have a conflicting hyphenation from `source`."""
    return match_field(entries, "conflicting_hyphenations", rf'\["[^"]*",{source.pk}[],]')


def to_plain_text(marked: str) -> str:
    letters = re.sub(r"\{([^{}/]*)/[^{}]*\}", r"\1", marked).replace("--", "\0")
    return re.sub("[-<>=~]+", "-", re.sub(r"[-<>=~]*\.[-<>=~.]*", "", letters)).replace("\0", "--")


def strip_edge_breaks(text: str, left_margin: int, right_margin: int) -> str:
    """Return `text` without the breaks outside `left_margin` and `right_margin`."""
    parts = []
    for part in text.split("--"):
        first, *syllables = part.split("-")
        length, gap = len(part) - len(syllables), len(first)
        for syllable in syllables:
            first += "-" * (left_margin <= gap <= length - right_margin) + syllable
            gap += len(syllable)
        parts.append(first)
    return "--".join(parts)


def derive_lines(entry: Row, source: Any, *, is_hyphenated: bool) -> Iterator[Row]:
    """Yield the lines of `source` from which `entry` resulted. `is_hyphenated` applies to the whole file."""
    text, texts = entry["text"], []
    marked_text, is_own = entry.get("marked") or text, entry.get("source") == source.pk
    has_breaks = is_hyphenated and entry["status"] > BARE
    if is_own or source.pk in entry.get("other_sources", ()):
        if not has_breaks:
            texts = ["--".join(part.replace("-", "") for part in text.split("--"))]
        elif is_own:
            texts = list(entry.get("variants") or [marked_text])
        else:
            inner_text = strip_edge_breaks(text, source.left_margin, source.right_margin)
            texts = list(entry.get("variants") or dict.fromkeys([inner_text, text, marked_text]))
    conflicts = entry.get("conflicting_hyphenations", ())
    conflict_texts = [conflict[5] or conflict[0] for conflict in conflicts if conflict[1] == source.pk]
    frequency = entry.get("frequency", 0)
    for index, marked in enumerate(texts + conflict_texts):
        plain = to_plain_text(marked) if re.search("[<>=~.{]", marked) else marked
        for stem in entry.get("stems") or [""]:
            yield entry | {
                "text": plain,
                "marked": marked if marked != plain else "",
                "hyphenated": has_breaks or index >= len(texts),
                "frequency": frequency,
                "stem": stem,
            }
            frequency = 0  # the frequencies of a word's lines are added


def derive_single_lines(entries: pa.Table, has_breaks: Any) -> pa.Table:
    """Do what `derive_lines` does, by column, for `entries` that each give one line."""
    bare_texts = entries["text"]
    for old, new in ("--", "\0"), ("-", ""), ("\0", "--"):
        bare_texts = pc.replace_substring(bare_texts, old, new)
    columns = {name: entries[name] for name in STORED_DEFAULTS if name in ENTRY_DEFAULTS} | {
        "text": pc.if_else(has_breaks, entries["text"], bare_texts),
        "marked": pc.if_else(has_breaks, entries["marked"], ""),
        "hyphenated": has_breaks.astype(np.int64),
        "stem": pc.utf8_slice_codeunits(entries["stems"], 2, -2),  # from the JSON `["stem"]`
    }
    return pa.table(columns, LINE_SCHEMA)


def derive_file_lines(entries: pa.Table, source: Any) -> pa.Table:
    """Return the lines of `source` from which `entries` resulted, in key order.

    Only the entries that may give several lines are converted one at a time.
    """
    is_hyphenated = has_hyphenations(source, entries)
    has_breaks = (entries["status"].to_numpy() > BARE) & is_hyphenated
    is_own = entries["source"].to_numpy() == source.pk
    is_cited = is_own | match_field(entries, "other_sources", rf"[\[,]{source.pk}[],]")
    edge_break = rf"(^|--)[^-]{{0,{max(source.left_margin - 1, 0)}}}-[^-]"
    edge_break += rf"|[^-]-[^-]{{0,{max(source.right_margin - 1, 0)}}}($|--)"
    has_several_forms = match_field(entries, "variants", ".")
    if (is_cited & ~is_own).any():
        has_several_forms = has_several_forms | (
            ~is_own & (match_field(entries, "marked", ".") | match_field(entries, "text", edge_break))
        )
    is_multiple = match_conflicts(entries, source) | (
        is_cited & ((has_breaks & has_several_forms) | match_field(entries, "stems", r"[,\\]"))
    )
    is_single = is_cited & ~is_multiple
    tables = [derive_single_lines(entries.filter(is_single), has_breaks[is_single])]
    tables += (
        build_lines([line for row in rows for line in derive_lines(row, source, is_hyphenated=is_hyphenated)])
        for rows in iter_row_batches(entries.filter(is_multiple))
    )
    return pa.concat_tables(tables).sort_by("key") if is_multiple.any() else tables[0]


def convert_versions(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    versions = apps.get_model("wordlists", "FileVersion").objects.using(alias)
    sync_change_ids = set()
    for pk in list(versions.exclude(words=b"").values_list("pk", flat=True)):
        version = versions.defer("content").get(pk=pk)
        sync_change_ids.add(version.change_id)
        lines_by_key = msgspec.msgpack.decode(zstandard.decompress(version.words))
        lines = build_lines(
            [
                dict(zip(LINE_DEFAULTS, line, strict=False))
                for key in sorted(lines_by_key)
                for line in lines_by_key[key] or [[key]]
            ]
        )
        version.words, version.row_count = pack_lines(lines), len(lines)
        version.save(update_fields=["words", "row_count"])

    changes = apps.get_model("wordlists", "ChangeSet").objects.using(alias)
    all_patches = apps.get_model("wordlists", "PagePatch").objects.using(alias)
    for change in changes.filter(kind="import").exclude(source=None).select_related("source").order_by("pk"):
        source = change.source
        # No patch from before the first change set of a source can cite it.
        change_range = changes.filter(source=source).earliest("pk").pk, change.pk
        for word_list in [] if change.pk in sync_change_ids else change.word_lists.all():
            patches = all_patches.filter(word_list=word_list, change__pk__range=change_range)
            lines = derive_file_lines(load_entries(patches), source)
            # `overwrite` also changes the copies in other lists.
            if len(lines) or change.word_lists.count() == 1:
                fields = {"is_first": True, "words": pack_lines(lines), "row_count": len(lines)}
                identity = {"name": source.name, "sha256": source.sha256, "options": source.options}
                versions.update_or_create(
                    word_list=word_list,
                    source=source,
                    change=change,
                    defaults=fields,
                    create_defaults=fields | identity | {"revision": change.pk, "content": b""},
                )


def revert_versions(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("wordlists", "FileVersion").objects.using(schema_editor.connection.alias)
    versions.filter(is_first=True, content=b"").delete()
    versions.filter(is_first=True).update(words=b"")
    for version in versions.exclude(words=b"").defer("content"):
        columns = {}
        for name, (dtype, packed) in msgspec.msgpack.decode(version.words).items():
            data = zstandard.decompress(packed)
            columns[name] = np.frombuffer(data, dtype).tolist() if dtype else decode_strings(name, data)
        lines_by_key = {
            key: [
                list((LINE_DEFAULTS | row | {"line": 1, "hyphenated": bool(row.get("hyphenated"))}).values())
                for row in rows
                if row.get("text")
            ]
            for key, rows in groupby(to_rows(columns), lambda row: row["key"])
        }
        version.words = compress(msgspec.msgpack.encode(lines_by_key))
        version.save(update_fields=["words"])


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0022_complete_file_versions")]

    operations = [migrations.RunPython(convert_versions, revert_versions)]
