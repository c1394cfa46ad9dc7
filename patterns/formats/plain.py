"""hyph-utf8's plain files, which LuaTeX reads and from which Android's `mk_hyb_file.py` builds a `.hyb`."""

from patterns.engine.pattern_table import PatternTable, format_pattern_table
from patterns.formats.package import (
    PortablePackage,
    add_curly_variants,
    build_zip,
    encode_lines,
    format_hyph_stem,
    has_non_ascii_digit,
)
from patterns.formats.pattern_file import collect_prefixes
from patterns.formats.tex_body import format_quote_body, format_quote_file_name
from wordlists.core.text.spelling import strip_breaks

HYB_BITS = 32  # for a letter, a link and a row of digits together
# Mathematical capitals, which no word has.
PLACEHOLDER_CAPITALS = [letter for letter in map(chr, range(0x1D400, 0x1D7CB)) if letter.isupper()]


def write_plain_files(source: PortablePackage) -> bytes:
    """Return a ZIP archive of the pattern, exception, character and licence files of `source`."""
    package = source.package
    # The builder replaces a word's whole-word pattern, which has no effect anyway, with its exception. It
    # cannot store every word that is too short for a break.
    exceptions = [
        text for text in source.exceptions if len(strip_breaks(text)) >= sum(package.typesetting_minimums)
    ]
    replaced_keys = {f".{strip_breaks(text)}." for text in exceptions}
    letters = (
        source.script_letters if _is_within_hyb_limit(source.table, source.script_letters) else source.letters
    )
    table = {
        key: digits for key, digits in source.build_guarded_table(letters).items() if key not in replaced_keys
    }
    patterns = format_pattern_table(table)
    texts_by_kind = {"pat": patterns, "hyp": exceptions, "chr": _build_case_pairs(source, letters)}
    files = {
        f"{format_hyph_stem(package)}.{kind}.txt": encode_lines(
            text for text in add_curly_variants(texts) if not has_non_ascii_digit(text)
        )
        for kind, texts in texts_by_kind.items()
    }
    files[f"{format_hyph_stem(package)}.lic.txt"] = encode_lines(package.credits)
    if any("'" in pattern for pattern in patterns):
        files[format_quote_file_name(package)] = encode_lines(format_quote_body(patterns))
    return build_zip(files)


def _is_within_hyb_limit(table: PatternTable, letters: set[str]) -> bool:
    """Return whether `table` and `letters` fit in HYB_BITS.

    Android does not hyphenate a word with an unlisted letter, but a long list takes bits from the patterns.
    """
    node_count = len(collect_prefixes(table))
    sizes = len(letters) + 1, 2 * (node_count + len(letters)), len(set(table.values()))
    return sum(size.bit_length() for size in sizes) < HYB_BITS


def _build_case_pairs(source: PortablePackage, letters: set[str]) -> list[str]:
    """Return a pair such as `aA` for each of `letters`. A letter of a script with no case is doubled.

    The builder rejects a lower-case letter with no capital of its own, such as `ς`, so that gets a
    placeholder. For `և` it expects two capitals.
    """
    placeholders = iter(PLACEHOLDER_CAPITALS)
    pairs = []
    for letter in sorted(letters):
        capital = "ԵՒ" if letter == "և" else source.find_capital(letter)
        pairs.append(letter + (capital or (next(placeholders) if letter.islower() else letter)))
    return pairs
