"""Writing the `.pattern` files of KOReader and the other readers that are based on crengine."""

from hyphsite.errors import InputError
from patterns.engine.pattern_table import format_pattern_table
from patterns.formats.package import (
    PortablePackage,
    add_curly_variants,
    encode_lines,
    format_xml_prologue,
    sanitise_lines,
)
from patterns.formats.pattern_file import format_excerpt
from patterns.formats.xml_source import KOREADER_ROOT

MAX_PATTERN_LENGTH = 35  # letters and dots; crengine ignores a longer pattern


def write_koreader(source: PortablePackage) -> bytes:
    """Return `source` as KOReader's XML. Raises InputError if a pattern or an exception is too long."""
    from xml.sax.saxutils import escape, quoteattr  # slow to load: it imports urllib

    package, table = source.package, source.build_standalone_table()
    if long_patterns := [
        letters for letters, digits in table.items() if len(letters) > MAX_PATTERN_LENGTH and any(digits)
    ]:
        raise InputError(
            f"KOReader ignores a pattern of over {MAX_PATTERN_LENGTH} characters, and so an exception of "
            f"over {MAX_PATTERN_LENGTH - 2} letters, such as {format_excerpt(min(long_patterns))}."
        )
    left, right = package.typesetting_minimums
    title = quoteattr(" ".join(sanitise_lines([package.language_name or package.full_title])))
    patterns = add_curly_variants(format_pattern_table(table))
    return encode_lines(
        [
            *format_xml_prologue(package),
            f'<{KOREADER_ROOT} title={title} lang="{package.tag}" '
            f'lefthyphenmin="{left}" righthyphenmin="{right}">',
            *(f"<pattern>{escape(pattern.replace('.', ' '))}</pattern>" for pattern in patterns),
            f"</{KOREADER_ROOT}>",
        ]
    )
