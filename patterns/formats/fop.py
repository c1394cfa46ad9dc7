"""Writing Apache FOP's XML format, with workarounds for the bugs of FOP 2.8."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from string import ascii_lowercase

from hyphsite.errors import InputError
from patterns.engine.pattern_table import PatternTable, format_pattern_table
from patterns.formats.fop_digits import MAX_SAFE_DIGIT, rewrite_unsafe_digits
from patterns.formats.fop_tree import MAX_INDEX, TernaryTree, build_balanced_tree, can_compact
from patterns.formats.package import (
    PatternPackage,
    PortablePackage,
    add_curly_patterns,
    add_curly_variants,
    encode_lines,
    format_xml_prologue,
    has_non_ascii_digit,
)
from patterns.formats.pattern_file import format_excerpt
from wordlists.core.text.spelling import parse_breaks, strip_breaks

# Patterns that no word matches, since `#` is no letter.
PADDING_PATTERNS = ["#" + "".join(pair) for pair in product(ascii_lowercase, repeat=2)]


def format_fop_stem(package: PatternPackage) -> str:
    """Return the file name that FOP expects for `package`, without its extension."""
    return package.tag.replace("-", "_")


def write_fop(source: PortablePackage) -> bytes:
    """Return `source` as FOP XML. Raises InputError if it exceeds FOP's limits."""
    from xml.sax.saxutils import escape  # slow to load: it imports urllib

    if non_bmp_letters := [letter for letter in source.letters if ord(letter) > 0xFFFF]:
        raise InputError(
            f"FOP cannot hyphenate letters beyond U+FFFF, such as {format_excerpt(min(non_bmp_letters))}."
        )
    try:
        sections = _build_sections(source, source.script_letters)
    except InputError:
        if not any(digit > MAX_SAFE_DIGIT for digits in source.table.values() for digit in digits):
            raise
        # High digits need a pattern per letter, so declare fewer letters.
        # FOP does not hyphenate a word that has an undeclared letter.
        sections = _build_sections(source, source.letters)
    left, right = source.package.typesetting_minimums
    lines = [
        *format_xml_prologue(source.package),
        "<hyphenation-info>",
        '<hyphen-char value="-"/>',
        f'<hyphen-min before="{left}" after="{right}"/>',
    ]
    for element, contents in sections.items():
        lines += [f"<{element}>", *map(escape, contents), f"</{element}>"]
    return encode_lines([*lines, "</hyphenation-info>"])


def _build_sections(source: PortablePackage, alphabet: set[str]) -> dict[str, Sequence[str]]:
    """Return the lines of the `classes`, `exceptions` and `patterns` elements."""
    package = source.package
    letters = sorted(c for c in add_curly_variants(alphabet) if not has_non_ascii_digit(c))
    classes = ["".join(dict.fromkeys(letter + source.find_capital(letter))) for letter in letters]
    if not can_compact(build_balanced_tree("".join(classes))):
        raise InputError(f"FOP would crash on the {len(classes):,} letters of this set.")
    # FOP drops an exception's break that is exactly at the right minimum. A pattern can make that break.
    boundary_exceptions = [
        text
        for text in source.exceptions
        if len(strip_breaks(text)) - package.typesetting_minimums[1] in parse_breaks(text)
    ]
    exceptions = sorted(set(source.exceptions).difference(boundary_exceptions), key=strip_breaks)
    boundary_source = PortablePackage(
        replace(package, exceptions=tuple(boundary_exceptions), alphabet="".join(source.letters))
    )
    table = add_curly_patterns(boundary_source.inline_exceptions(letters))
    table = {pattern: digits for pattern, digits in table.items() if not has_non_ascii_digit(pattern)}
    _validate_size(table)  # before the slower steps
    return {
        "classes": classes,
        "exceptions": [text for text in add_curly_variants(exceptions) if not has_non_ascii_digit(text)],
        "patterns": format_pattern_table(
            _add_padding_patterns(rewrite_unsafe_digits(table, letters, package.typesetting_minimums))
        ),
    }


def _add_padding_patterns(table: PatternTable) -> PatternTable:
    """Return `table` with enough PADDING_PATTERNS to shift FOP's tree so that compaction does not crash."""
    for padding in PADDING_PATTERNS:
        _validate_size(table)
        if can_compact(build_balanced_tree(table)):
            return table
        table = table | {padding: (0, 2, 0, 0)}
    raise InputError("FOP would crash while it compacts this set.")


def _validate_size(table: PatternTable) -> None:
    """Raise InputError if `table` needs an index above MAX_INDEX in FOP's tables."""
    keys = sorted(table)
    values = list(dict.fromkeys("".join(map(str, table[key])) for key in keys))
    if (
        len(keys) > MAX_INDEX
        or sum((len(value) + 3) // 2 for value in values) >= MAX_INDEX
        or any(
            tree.size > MAX_INDEX
            for tree in (TernaryTree(keys), build_balanced_tree(keys), TernaryTree(values))
        )
    ):
        raise InputError(
            f"FOP's tables have {MAX_INDEX:,} places, and the {len(keys):,} patterns that it would need take "
            "more. It would break words wrongly, or crash. Use a recipe that makes fewer patterns."
        )
