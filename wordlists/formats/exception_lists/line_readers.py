"""Reading the exception lists that have one word on each line.

                    Paratext     LibreOffice   InDesign
breaks              *ka=li=ma    Gar=ten=tor   gar~den~~er
never breaks        *mar         Beispiel=     ~Exampleton
a program's guess   so=lo=ni
bare                             Garten        garden
a spelling change                Zuc[1k]ker
"""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.text.characters import INVISIBLE, is_word_character
from wordlists.formats.batches import (
    BLANK_REASON,
    COMMENT_REASON,
    FileLayout,
    InputFile,
    NormalisedBatch,
    RawRow,
    normalise_rows,
)
from wordlists.formats.decoding import iter_numbered_lines

APPROVAL_MARK = "*"
PARATEXT_LAYOUT = FileLayout(break_mark="=", hyphen_mark="-")  # the default marks
LIBREOFFICE_SIGNATURE = "OOoUserDict1"
_PARATEXT_SETTING = re.compile(r'(?m)^[^\S\n]*([A-Za-z]+)[^\S\n]*=[^\S\n]*["“”](.*)["“”][^\S\n]*$')
_LIBREOFFICE_HEADER_LINE = re.compile(rf"{LIBREOFFICE_SIGNATURE}$|(lang|type|title):|---$")
_LIBREOFFICE_CHANGE = re.compile(r"([^][=]{0,9})\[([0-9]?)([^][]{0,20})\]")


def _read_word_lines(
    file: InputFile, parse_line: Callable[[int, str], RawRow | str]
) -> Iterator[NormalisedBatch]:
    """Return the batches of a `file` that has one word on each line.

    `parse_line(line_number, line)` returns a row, or the reason for skipping the line. In the row, `=` is a
    break and `-` a real hyphen. It is not called for a blank line or a comment.
    """

    def iter_rows() -> Iterator[RawRow]:
        for line_number, raw_line in iter_numbered_lines(file.text):
            line = raw_line.strip().strip(INVISIBLE).strip()
            row = {"": BLANK_REASON, "#": COMMENT_REASON}.get(line[:1]) or parse_line(line_number, line)
            if isinstance(row, str):
                file.skip_line(line_number, line, row)
            else:
                yield row

    file.options = replace(file.options, hyphen="letter", equals="break")
    return normalise_rows(file, iter_rows())


def read_paratext(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return the batches of `file`, whose settings name its marks. Raise `InputError` if they are equal."""
    settings = {
        name: re.sub(r"\\u([0-9A-Fa-f]{4})", lambda escape: chr(int(escape[1], 16)), value)
        for name, value in _PARATEXT_SETTING.findall(file.text)
    }
    break_mark = settings.get("SoftHyphen") or PARATEXT_LAYOUT.break_mark
    hyphen_mark = settings.get("HardHyphen") or PARATEXT_LAYOUT.hyphen_mark
    if break_mark == hyphen_mark or any(map(is_word_character, break_mark + hyphen_mark)):
        raise InputError(
            f"SoftHyphen ({break_mark!r}) and HardHyphen ({hyphen_mark!r}) must be two different signs"
        )
    file.layout.break_mark, file.layout.hyphen_mark, file.layout.marks_approval = (
        break_mark,
        hyphen_mark,
        True,
    )
    file.notes.append("A line that starts with “*” is approved. The other lines are read as predictions.")

    def parse_line(line_number: int, line: str) -> RawRow | str:
        if _PARATEXT_SETTING.match(line):
            return "a setting"
        parts = line.removeprefix(APPROVAL_MARK).split(break_mark)
        hyphenation = "=".join(part.replace(hyphen_mark, "-") for part in parts)
        return RawRow(line_number, "", hyphenation, predicted=not line.startswith(APPROVAL_MARK))

    return _read_word_lines(file, parse_line)


def read_libreoffice(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return the batches of `file`. Raise `InputError` if it lists misspellings."""
    if re.search(r"(?m)^[ \t]*type:\s*negative", file.text):
        raise InputError("this dictionary has “type: negative”, so it lists misspellings, not words")
    return _read_word_lines(file, _parse_libreoffice_line)


def _parse_libreoffice_line(line_number: int, line: str) -> RawRow | str:
    if _LIBREOFFICE_HEADER_LINE.match(line):
        return "the dictionary's header"
    if line.endswith("="):
        return RawRow(line_number, "", line.replace("=", ""))
    if "[" in line:
        return RawRow(line_number, "", _LIBREOFFICE_CHANGE.sub(_parse_libreoffice_change, line))
    return RawRow(line_number, "", line) if "=" in line else RawRow(line_number, line)


def _parse_libreoffice_change(match: re.Match[str]) -> str:
    """Return the letters and the bracket in `match` as a marked text: `Zuc[1k]` gives `Zu{c/k-}`."""
    letters, cut_count, replacement = match[1], int(match[2] or 0), match[3]
    if cut_count > len(letters):
        return match[0]
    start = len(letters) - cut_count
    return f"{letters[:start]}{{{letters[start:]}/{replacement}-}}"


def read_indesign(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return the batches of `file`. Its ranks say nothing of morphology, so every break is plain."""
    return _read_word_lines(file, _parse_indesign_line)


def _parse_indesign_line(line_number: int, line: str) -> RawRow:
    if line.startswith("~"):
        return RawRow(line_number, "", line.replace("~", ""))
    return RawRow(line_number, "", re.sub("~+", "=", line)) if "~" in line else RawRow(line_number, line)
