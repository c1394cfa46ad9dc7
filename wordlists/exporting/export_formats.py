"""The formats in which a list can be exported, and the choice of one by a file name."""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from hyphsite.errors import InputError
from wordlists.formats import writers
from wordlists.formats.exception_lists import tex_writer
from wordlists.formats.exception_lists import writers as exception_writers
from wordlists.formats.exception_lists.detection import PARATEXT_FILE_NAME


class ExportFormat(NamedTuple):
    """A format's label and writer. In `filename`, `{}` stands for the list's slug."""

    label: object
    write: Callable[[writers.EntryBlocks, writers.ExportContext], Iterator[bytes]]
    filename: str
    needs_breaks: bool = True  # it cannot represent bare or excluded words
    marks_predictions: bool = False


EXPORT_FORMATS = {
    "wlh": ExportFormat(gettext_lazy("Hyphenated words (.wlh)"), writers.write_wlh, "{}.wlh"),
    "wls": ExportFormat(gettext_lazy("Bare words (.wls)"), writers.write_wls, "{}.wls", needs_breaks=False),
    "wl": ExportFormat(gettext_lazy("Word and hyphenation (.wl)"), writers.write_wl, "{}.wl"),
    "wortliste": ExportFormat(gettext_lazy("German wortliste"), writers.write_wortliste, "{}.wortliste"),
    "csv": ExportFormat(
        gettext_lazy("Spreadsheet with sources (.csv)"),
        writers.write_csv,
        "{}.csv",
        needs_breaks=False,
        marks_predictions=True,
    ),
    "tex": ExportFormat(gettext_lazy("TeX exceptions (.tex)"), tex_writer.write_tex, "{}.tex"),
    "babel": ExportFormat(
        gettext_lazy("LaTeX exceptions for babel (.tex)"), tex_writer.write_babel, "{}.tex"
    ),
    "libreoffice": ExportFormat(
        gettext_lazy("LibreOffice user dictionary (.dic)"), exception_writers.write_libreoffice, "{}.dic"
    ),
    "indesign": ExportFormat(
        gettext_lazy("InDesign word list (.txt)"), exception_writers.write_indesign, "{}.txt"
    ),
    "hyphenopoly": ExportFormat(
        gettext_lazy("Hyphenopoly exceptions (.json)"), exception_writers.write_hyphenopoly, "{}.json"
    ),
    "paratext": ExportFormat(
        gettext_lazy("Paratext (hyphenatedWords.txt)"),
        exception_writers.write_paratext,
        "hyphenatedWords.txt",
        marks_predictions=True,
    ),
}
EXCEPTION_FORMATS = ("tex", "babel", "libreoffice", "indesign", "hyphenopoly", "paratext")
# Several programs take a `.txt` file, so that extension selects no format.
FORMAT_BY_SUFFIX = {
    **{f".{name}": name for name in ("wlh", "wls", "wl", "wortliste", "csv", "tex")},
    ".dic": "libreoffice",
    ".json": "hyphenopoly",
}


def select_export_format(path: str) -> str:
    """Return the format that the name of `path` selects, or "wlh" if it has no extension.

    Raise `InputError` if the extension is unknown.
    """
    if PARATEXT_FILE_NAME.search(path):
        return "paratext"
    suffix = PurePath(path).suffix.lower()
    if suffix and suffix not in FORMAT_BY_SUFFIX:
        message = _(
            "%(path)s: the extension names the format, and must be one of %(extensions)s. "
            "For another name, give --format: %(formats)s."
        )
        raise InputError(
            message
            % {"path": path, "extensions": ", ".join(FORMAT_BY_SUFFIX), "formats": ", ".join(EXPORT_FORMATS)}
        )
    return FORMAT_BY_SUFFIX.get(suffix, "wlh")
