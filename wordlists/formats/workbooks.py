"""Reading the rows of an Excel workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from hyphsite.errors import InputError
from wordlists.formats.batches import BLANK_REASON, InputFile
from wordlists.formats.decoding import validate_size
from wordlists.formats.options import AmbiguousInputError

NumberedRow = tuple[int, list[str]]  # (number of the row's first line, cells)
MAX_SHEET_ROWS, MAX_COLUMNS = 1_048_576, 200
TOO_WIDE_MESSAGE = f"the table has more than the limit of {MAX_COLUMNS} columns"
# openpyxl holds a whole row in memory, at some hundred bytes for each XML tag. Excel has 16,384 columns.
MAX_ROW_TAGS = 500_000
# A typical workbook expands about tenfold. The ratio is not limited up to RATIO_EXEMPT_BYTES.
MAX_COMPRESSION_RATIO, RATIO_EXEMPT_BYTES = 200, 5_000_000
MIN_DATA_SHEET_ROWS = 20  # a shorter sheet may hold only notes


def iter_sheet_rows(file: InputFile) -> Iterator[NumberedRow]:
    """Yield the non-empty rows of the selected sheet, and record the rows of other sheets as skipped.

    A formula without a cached result is returned as its source text.
    """
    with _wrap_workbook_errors():
        _validate_workbook_size(file.workbook)
        sheets = _load_sheets(file.workbook, data_only=False)
        title = _select_sheet(sheets, file.options.sheet)
    if len(sheets) > 1:
        file.notes.append(
            f"Of the sheets {', '.join(f'“{name}”' for name in sheets)}, only “{title}” is read."
        )
    for row_number, cells in _iter_numbered_rows(_iter_resolved_values(file.workbook, sheets[title])):
        file.stats.line_count += 1
        if len(cells) > MAX_COLUMNS:
            raise InputError(TOO_WIDE_MESSAGE)
        if cells:
            yield row_number, cells
        else:
            file.skip_line(row_number, "", BLANK_REASON)
    for other_title in sheets.keys() - {title}:
        for row_number, cells in _iter_numbered_rows(sheets[other_title].values):
            if cells:
                file.stats.line_count += 1
                file.skip_line(row_number, " ".join(cells), f"on the sheet “{other_title}”")


def _validate_workbook_size(workbook: bytes) -> None:
    """Raise `InputError` if the unpacked size, a row's size or the compression ratio is over its limit."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        validate_size(size, "the unpacked workbook")
        for name in archive.namelist():
            if "worksheets/" in name:
                with archive.open(name) as sheet:
                    tag_count = 0
                    while chunk := sheet.read(2**16):
                        tag_count = (
                            0 if b"row>" in chunk or b"row " in chunk else tag_count + chunk.count(b"<")
                        )
                        if tag_count > MAX_ROW_TAGS:
                            raise InputError(TOO_WIDE_MESSAGE)
        if size > max(RATIO_EXEMPT_BYTES, MAX_COMPRESSION_RATIO * len(workbook)):
            raise InputError(
                f"the workbook unpacks to more than the limit of {MAX_COMPRESSION_RATIO} times its size"
            )


def _load_sheets(workbook: bytes, *, data_only: bool) -> dict[str, Any]:
    """Return the worksheets by title. With `data_only`, cells have cached results instead of formulas."""
    import openpyxl  # slow to import, and seldom needed

    book = openpyxl.load_workbook(io.BytesIO(workbook), read_only=True, data_only=data_only, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record them wrongly
    return {sheet.title: sheet for sheet in book.worksheets}


def _select_sheet(sheets: dict[str, Any], requested_title: str) -> str:
    """Return `requested_title`, or else the title of the longest visible sheet.

    Raise `AmbiguousInputError` if the requested sheet does not exist, or if several sheets are long.
    """
    if requested_title in sheets:
        return requested_title
    if requested_title:
        raise AmbiguousInputError(
            f"there is no sheet “{requested_title}”", "sheet", {title: title for title in sheets}
        )
    row_counts = {
        title: len(list(islice(filter(any, islice(sheet.values, 1000)), MIN_DATA_SHEET_ROWS)))
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible"
    }
    data_sheets = [title for title, row_count in row_counts.items() if row_count == MIN_DATA_SHEET_ROWS]
    if len(data_sheets) > 1:
        message = "the workbook has several long sheets, and one is read at a time"
        raise AmbiguousInputError(message, "sheet", {title: title for title in data_sheets})
    return max(row_counts, key=row_counts.__getitem__)


def _iter_resolved_values(workbook: bytes, sheet: Any) -> Iterator[Any]:
    """Yield the values of each row of `sheet`, with cached results in place of formulas.

    openpyxl loads either formulas or results, so a sheet that has formulas is loaded twice.
    """
    result_rows, consumed_count = None, 0
    for row_index, row in enumerate(sheet.rows):
        values = [cell.value for cell in row]
        if formula_columns := [index for index, cell in enumerate(row) if cell.data_type == "f"]:
            result_rows = result_rows or _load_sheets(workbook, data_only=True)[sheet.title].rows
            cached_cells = next(islice(result_rows, row_index - consumed_count, None))
            consumed_count = row_index + 1
            for index in formula_columns:
                # A result that is an empty string has no value either, but it has a data type.
                if cached_cells[index].value is not None or cached_cells[index].data_type == "str":
                    values[index] = cached_cells[index].value
                else:
                    # An array formula is an object with the attribute `text`.
                    values[index] = getattr(values[index], "text", values[index])
        yield values


def _iter_numbered_rows(values: Iterator[Any]) -> Iterator[NumberedRow]:
    """Yield (row number, cells) for each row of `values`. Raise `InputError` above MAX_SHEET_ROWS rows."""
    rows = enumerate(values, 1)
    while True:
        with _wrap_workbook_errors():
            chunk = [(row_number, _format_cells(row)) for row_number, row in islice(rows, 1000)]
        if not chunk:
            return
        if chunk[-1][0] > MAX_SHEET_ROWS:
            raise InputError(f"a sheet has more than the limit of {MAX_SHEET_ROWS:,} rows")
        yield from chunk


def _format_cells(row: Any) -> list[str]:
    """Return the values of `row` as strings, without trailing empty cells."""
    cells = [
        "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        for value in row
    ]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells[: MAX_COLUMNS + 1]


@contextmanager
def _wrap_workbook_errors() -> Iterator[None]:
    """Suppress openpyxl's warnings, and convert its exceptions to `InputError`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they concern styles, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl propagates whatever its zip and XML parsers raise
        raise InputError("this is not an Excel workbook (.xlsx), or it is damaged") from error
