"""Stores the `.dic` file of each set that release 0.1.0, which stored no files, imported from Pyphen."""

import re
from collections.abc import Iterable

import msgspec
import pyphen
import zstandard
from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CITATION_REGEX = re.compile(r"patterns from LibreOffice \((?P<name>\S+\.dic), in Pyphen (?P<version>\S+)\)")
PatternTable = dict[str, list[int]]


def parse_levels(data: bytes) -> tuple[list[str], list[str]]:
    """Return the first-level patterns and NOHYPHEN strings of the `.dic` `data`, and its other patterns."""
    encoding = data.splitlines()[0].decode("utf-8-sig").strip().removeprefix("microsoft-")
    rules: list[str] = []
    patterns: list[str] = []
    for line in data.decode(encoding, "replace").split("\n")[1:]:
        if line.startswith("NEXTLEVEL"):
            rules, patterns = rules + patterns, []
        elif line.startswith("NOHYPHEN"):
            rules.append(line.removeprefix("NOHYPHEN"))
        elif line.strip() and not line.startswith(("%", "#", "/")) and "HYPHENMIN" not in line:
            patterns.append(line.split()[0])
    return rules, patterns


def build_table(patterns: Iterable[str]) -> PatternTable:
    """Return the digits of each of `patterns` by its letters. A later pattern replaces an earlier one."""
    return {
        re.sub("[0-9]", "", pattern): [int(digits[-1:] or 0) for digits in re.split("[^0-9]", pattern)]
        for pattern in patterns
    }


def compute_digits(table: PatternTable, letters: str) -> list[int]:
    """Return the highest digit that the patterns in `table` give each gap of `letters`."""
    digits = [0] * (len(letters) + 1)
    for start in range(len(letters)):
        for end in range(start + 1, len(letters) + 1):
            for gap, digit in enumerate(table.get(letters[start:end], ()), start):
                digits[gap] = max(digits[gap], digit)
    return digits


def are_equivalent(first_patterns: Iterable[str], second_patterns: Iterable[str]) -> bool:
    """Return whether `first_patterns` and `second_patterns` give the same digits to all lower-case words."""
    first, second = build_table(first_patterns), build_table(second_patterns)
    return all(
        compute_digits(first, letters) == compute_digits(second, letters)
        for letters in first.keys() | second.keys()
        if first.get(letters) != second.get(letters) and letters.strip(".").isalpha() and letters.islower()
    )


def store_bundled_files(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Store Pyphen's file for each imported set that cites it and has no file.

    A set is skipped if the file would hyphenate differently: it has rules on letters, which the set lacks, or
    its patterns have changed in the installed version of Pyphen.
    """
    pattern_sets, set_files = (
        apps.get_model("patterns", name).objects.using(schema_editor.connection.alias)
        for name in ("PatternSet", "SetFile")
    )
    path_by_name = {path.name: path for path in pyphen.LANGUAGES.values()}
    for pattern_set in pattern_sets.filter(imported=True, file=None):
        match = CITATION_REGEX.search(pattern_set.citation)
        if not match or match["name"] not in path_by_name:
            continue
        data = path_by_name[match["name"]].read_bytes()
        rules, patterns = parse_levels(data)
        if any(map(str.isalpha, "".join(rules))):
            continue
        if match["version"] == pyphen.VERSION or are_equivalent(patterns, pattern_set.patterns.split()):
            packed = msgspec.msgpack.encode([match["name"], data, "utf-8", {}])
            packed = zstandard.ZstdCompressor(1, write_checksum=True).compress(packed)
            set_files.create(pattern_set=pattern_set, format="dic", packed=packed)


class Migration(migrations.Migration):
    dependencies = [("patterns", "0015_patch_rounds")]

    operations = [migrations.RunPython(store_bundled_files, migrations.RunPython.noop)]
