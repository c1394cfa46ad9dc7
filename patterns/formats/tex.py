"""hyph-utf8's `.tex` file: its YAML header, writing it, and the limits of TeX's fixed tables."""

import re
from itertools import takewhile
from typing import Any

import yaml

from hyphsite.errors import InputError
from patterns.engine.pattern_table import PatternTable, format_pattern_table, join_pattern
from patterns.formats.package import (
    PatternPackage,
    PortablePackage,
    add_curly_patterns,
    add_curly_variants,
    encode_lines,
    format_comment_lines,
)
from patterns.formats.pattern_file import (
    PatternFile,
    collect_prefixes,
    extract_opening_comments,
    format_excerpt,
)
from patterns.formats.tex_body import format_tex_body
from wordlists.core.text.spelling import strip_breaks

HEADER_END = "% " + "=" * 42
NOT_STATED = "not stated"
INVALID_HEADER_NOTE = "The header is not valid YAML, so its minimums, language and licence were not read."

# Limits of TeX Live's engines other than LuaTeX. All the languages of a format share the first three.
MAX_OPS = 35_111
MAX_TRIE_NODES = 1_100_000
MAX_EXCEPTIONS = 8_191
MAX_LETTERS = 63


def read_header(lines: list[str]) -> PatternFile:
    """Return the metadata in the YAML header of `lines`. Older files have free-form comments instead."""
    header_lines = takewhile(lambda line: not line.startswith(HEADER_END) and line[:1] in {"%", ""}, lines)
    try:
        # BaseLoader keeps every value a string, so that the tag `no` is not False.
        header = yaml.load("\n".join(line[1:] for line in header_lines).replace("\xa0", " "), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        header = None
    if not _get_string(header, "title"):
        comments = extract_opening_comments(lines)
        return PatternFile(
            (), comments=comments, notes=(INVALID_HEADER_NOTE,) if "hyphenmins:" in comments else ()
        )
    generation_minimums = _parse_minimums(header, "generation")
    left, right = _parse_minimums(header, "typesetting") or generation_minimums or (None, None)
    return PatternFile(
        (),
        left=left,
        right=right,
        generation_minimums=generation_minimums,
        language=_get_string(header, "language", "tag"),
        language_name=_get_string(header, "language", "name"),
        title=_get_string(header, "title"),
        version=_get_string(header, "version"),
        copyright=_get_string(header, "copyright"),
        authors=tuple(filter(None, map(_format_author, _ensure_list(header.get("authors"))))),
        licence="\nor\n".join(filter(None, map(_format_licence, _ensure_list(header.get("licence"))))),
        comments=extract_opening_comments(
            takewhile(lambda line: line[:1] == "%", lines[_find_body_start(lines) :])
        ),
    )


def write_header(package: PatternPackage) -> list[str]:
    """Return the header lines, with only the keys that hyph-utf8's validator accepts.

    Provenance follows HEADER_END.
    """
    authors = [re.fullmatch(r"(.*?)(?: <([^<>]*)>)?", author, re.DOTALL) for author in package.authors]
    licence = package.licence or NOT_STATED
    header = {
        "title": package.full_title,
        "copyright": package.copyright or NOT_STATED,
        "authors": [{"name": match[1], "contact": match[2] or NOT_STATED} for match in authors if match]
        or [{"name": NOT_STATED, "contact": NOT_STATED}],
        "language": {"name": package.language_name or package.tag, "tag": package.tag},
        **({"version": package.version} if package.version else {}),
        "notice": "This file was made with Hyphsite, in the format of the hyph-utf8 package.",
        "licence": {"text" if len(licence) > 60 or "\n" in licence else "name": licence},
        "hyphenmins": {
            "generation": dict(zip(("left", "right"), package.generation_minimums, strict=True)),
            "typesetting": dict(zip(("left", "right"), package.typesetting_minimums, strict=True)),
        },
    }
    text = yaml.dump(header, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100, indent=4)
    # The validator deletes every %, and stops at anything like the end marker or like \patterns.
    for special, escaped in (("%", r"\x25"), ("==", r"=\x3d"), (r"\patterns", r"\\x70atterns")):
        text = text.replace(special, escaped)
    lines = text.rstrip("\n").split("\n")
    return [*(f"% {line}" for line in lines), HEADER_END, *format_comment_lines(package.provenance_lines)]


class _Dumper(yaml.SafeDumper):
    """Puts every text value in double quotes, the one style in which any character can be escaped."""

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style)
        for _, value in node.value:
            if value.tag.endswith(":str"):
                value.style = '"'
        return node


def _find_body_start(lines: list[str]) -> int:
    return next(
        (line_number for line_number, line in enumerate(lines, 1) if line.startswith(HEADER_END)), len(lines)
    )


def _get_string(node: object, *keys: str) -> str:
    """Return the string at the path `keys` in the YAML `node`, or "" if it is absent or not stated."""
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    # YAML can escape a lone surrogate, which no file or database would take.
    return (
        node.strip().encode(errors="replace").decode() if isinstance(node, str) and node != NOT_STATED else ""
    )


def _ensure_list(node: object) -> list[object]:
    return node if isinstance(node, list) else [node]


def _parse_minimums(header: object, purpose: str) -> tuple[int, int] | None:
    left, right = (_get_string(header, "hyphenmins", purpose, side) for side in ("left", "right"))
    return (int(left), int(right)) if re.fullmatch("[1-9][0-9]? [1-9][0-9]?", f"{left} {right}") else None


def _format_author(node: object) -> str:
    name, contact = _get_string(node) or _get_string(node, "name"), _get_string(node, "contact")
    return f"{name} <{contact}>" if contact else name


def _format_licence(node: object) -> str:
    or_later = "or later" if _get_string(node, "or_later") == "true" else ""
    name = " ".join(
        filter(
            None,
            [_get_string(node, "name"), _get_string(node, "version"), or_later, _get_string(node, "url")],
        )
    )
    return _get_string(node) or "\n".join(filter(None, [name, _get_string(node, "text")]))


def write_tex(source: PortablePackage) -> bytes:
    """Return `source` as a hyph-utf8 `.tex` file. Raises InputError if it exceeds TeX's limits."""
    table = source.declare_apostrophe(source.build_guarded_table())
    if overflows := _describe_overflows(add_curly_patterns(table), add_curly_variants(source.exceptions)):
        raise InputError(" ".join(overflows))
    body = format_tex_body(source.package, format_pattern_table(table), source.exceptions)
    return encode_lines([*write_header(source.package), *body])


def count_ops(table: PatternTable) -> int:
    """Return the number of TeX ops that `table` needs.

    TeX stores a pattern's digits as a chain of ops: (distance from the end, digit, next op).
    """
    ops: dict[tuple[int, int, int], int] = {}
    for letters, digits in table.items():
        chain = 0
        for gap in range(len(letters) - letters.endswith("."), letters.startswith(".") - 1, -1):
            if digits[gap]:
                chain = ops.setdefault((len(letters) - gap, digits[gap], chain), len(ops) + 1)
    return len(ops)


def _describe_overflows(table: PatternTable, exceptions: list[str]) -> list[str]:
    """Return a message for each of TeX's limits that `table` and `exceptions` exceed."""
    node_count = len(collect_prefixes(table))
    sizes = [
        (count_ops(table), MAX_OPS, "ops (distinct arrangements of digits)"),
        (node_count, MAX_TRIE_NODES, "trie nodes"),
        (len(exceptions), MAX_EXCEPTIONS, "exceptions"),
    ]
    messages = [
        f"TeX has room for {limit:,} {label}, and this set has {size:,}."
        for size, limit, label in sizes
        if size > limit
    ]
    overlong_texts = {
        "pattern": [join_pattern(letters, table[letters]) for letters in table if len(letters) > MAX_LETTERS],
        "exception": [text for text in exceptions if len(strip_breaks(text)) > MAX_LETTERS],
    }
    for label, texts in overlong_texts.items():
        if texts:
            messages.append(
                f"TeX cuts the {label} {format_excerpt(min(texts))} short at {MAX_LETTERS} letters."
            )
    return messages
