"""Exporting a set of patterns. The same package always gives the same bytes."""

from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from hyphsite.errors import InputError
from hyphsite.translation import gettext_noop
from patterns.engine.pattern_table import format_pattern_table
from patterns.formats.fop import format_fop_stem, write_fop
from patterns.formats.koreader import write_koreader
from patterns.formats.libreoffice import format_dic_stem, write_dic, write_oxt
from patterns.formats.package import (
    PatternPackage,
    PortablePackage,
    add_curly_variants,
    encode_lines,
    format_hyph_stem,
)
from patterns.formats.pattern_file import format_excerpt
from patterns.formats.plain import write_plain_files
from patterns.formats.tex import write_tex


def write_pat(source: PortablePackage) -> bytes:
    """Return `source` as one pattern per line, with its exceptions as whole-word patterns."""
    return encode_lines(add_curly_variants(format_pattern_table(source.build_standalone_table())))


class PatternFormat(NamedTuple):
    """An export format, with the functions that write its contents and its file name."""

    name: str
    label: str
    used_by: str
    write: Callable[[PortablePackage], bytes]
    format_stem: Callable[[PatternPackage], str] = format_hyph_stem

    @property
    def extension(self) -> str:
        return f".{self.name}"


FORMATS = {
    format.name: format
    for format in [
        PatternFormat("tex", "hyph-utf8", gettext_noop("pdfTeX and XeTeX, in TeX Live"), write_tex),
        PatternFormat(
            "oxt", "LibreOffice extension", gettext_noop("LibreOffice"), write_oxt, format_dic_stem
        ),
        PatternFormat("dic", "libhyphen", gettext_noop("libhyphen and Pyphen"), write_dic, format_dic_stem),
        PatternFormat("zip", "hyph-utf8 plain files", gettext_noop("LuaLaTeX"), write_plain_files),
        PatternFormat("xml", "FOP XML", gettext_noop("Apache FOP"), write_fop, format_fop_stem),
        PatternFormat("pattern", "KOReader patterns", gettext_noop("KOReader"), write_koreader),
        PatternFormat("pat", "Plain patterns", gettext_noop("patgen and Hyphsite"), write_pat),
    ]
}
LIBHYPHEN_FORMATS = "dic", "oxt"
EXTENSIONS = ", ".join(format.extension for format in FORMATS.values())


def parse_extension(path: str) -> str:
    """Return the format extension of `path`: `hyph-cs.tex` gives `tex`, and `hyph-cs.pat.txt` gives `pat`."""
    return PurePath(path.lower().removesuffix(".txt")).suffix[1:]


def resolve_format(path: str) -> str:
    """Return the format that the extension of `path` selects. Raises InputError if there is none."""
    if (format := parse_extension(path)) not in FORMATS:
        raise InputError(f"{path}: the extension names the format, and must be one of {EXTENSIONS}.")
    return format


def export_package(format: str, package: PatternPackage) -> tuple[str, bytes]:
    """Return the file name and contents of `package` in `format`.

    Raises InputError if `format` is unknown, or if its program could not reproduce the breaks.
    """
    if format not in FORMATS:
        raise InputError(f"{format_excerpt(format)} is not a format. Choose from {', '.join(FORMATS)}.")
    pattern_format = FORMATS[format]
    file_name = pattern_format.format_stem(package) + pattern_format.extension
    return file_name, pattern_format.write(PortablePackage(package))


def find_export_errors(
    package: PatternPackage, libhyphen_package: PatternPackage | None = None
) -> dict[str, list[str]]:
    """Return the names of the formats that cannot be exported, by error message.

    `libhyphen_package`, if given, replaces `package` in LIBHYPHEN_FORMATS.
    """
    source, libhyphen_source = PortablePackage(package), PortablePackage(libhyphen_package or package)
    formats_by_error: dict[str, list[str]] = {}
    for format in FORMATS.values():
        try:
            format.write(libhyphen_source if format.name in LIBHYPHEN_FORMATS else source)
        except InputError as error:
            formats_by_error.setdefault(str(error), []).append(format.name)
    return formats_by_error
