"""Readers for the tabular formats: .wl, frequency lists, CSV, TSV and workbooks."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from wordlists.core.text.spelling import strip_breaks
from wordlists.formats.batches import (
    InputFile,
    NormalisedBatch,
    RawRow,
    is_spreadsheet_error,
    join_cells,
    normalise_rows,
)
from wordlists.formats.cells import detect_delimiter
from wordlists.formats.columns import UNCALCULATED_FORMULA, TableSchema
from wordlists.formats.detection import MARK
from wordlists.formats.headers import KINDS_COLUMN, get_cell
from wordlists.formats.provenance import OriginReader
from wordlists.formats.text_readers import infer_hyphen_option, record_break_mark
from wordlists.formats.workbooks import NumberedRow

MAX_FREQUENCY = 10**15 - 1
MAX_LINES_IN_NOTE = 5

# Frequencies are integers, so a separator before exactly three digits is a thousands separator.
_GROUPED_INTEGER = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{2,3}){0,3}[,.'’\s]\d{3}(?:[.,]00?)?")
_DECIMAL = re.compile(r"\+?\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_BREAK_OR_WEIGHT = re.compile(f"(--)|{MARK.pattern}|[0-9.]")


def read_table(file: InputFile) -> Iterator[NormalisedBatch]:
    """Detect the columns of `file` and the notation of its breaks, and return its batches."""
    table = TableSchema(file)
    table.detect_word_columns()
    file.layout.column_by_role, file.layout.column_count = table.column_by_role, table.width
    hyphenation_sample = (
        "\n".join(table.sample_cells[table.column_by_role["hyphenation"]])
        if "hyphenation" in table.column_by_role
        else ""
    )
    if not file.options.equals and _has_joint_marks(file, table):
        file.options = replace(file.options, equals="joint")
        if not table.is_csv_export and "=" in hyphenation_sample:
            file.notes.append("The breaks have kinds, so “=” is read as the joint of a compound.")
    if "word" in table.column_by_role:
        record_break_mark(file, hyphenation_sample, "=" if file.options.format == "wl" else "-")
    else:
        infer_hyphen_option(file, hyphenation_sample)
    return _iter_batches(file, _iter_rows(file, table, OriginReader.from_table(file, table)))


def _iter_batches(file: InputFile, rows: Iterator[RawRow]) -> Iterator[NormalisedBatch]:
    yield from normalise_rows(file, rows, "patgen")
    if file.layout.has_printed_forms:
        file.notes.append(
            "Some rows have other letters at a break, which is read as a change of spelling. "
            "To check them, search the list for that kind of break."
        )


def _has_joint_marks(file: InputFile, table: TableSchema) -> bool:
    """Return whether `=` marks a joint. It is a plain break, unless the table also uses other break kinds."""
    if table.is_csv_export:
        return KINDS_COLUMN in map(str.lower, table.header)
    if "hyphenation" not in table.column_by_role or file.options.format == "wl":
        return False
    rows = table.sample_rows[table.column_by_role["hyphenation"]]
    cells = [get_cell(row, table.column_by_role["hyphenation"]) for row in rows]
    if any(re.search(r"\w[<>]=*\.*\w|\w=>\w", cell) for cell in cells):
        return True
    # Only the column of words can show that a `-` beside `=` is not a real hyphen.
    words = (
        [get_cell(row, table.column_by_role["word"]) for row in rows]
        if "word" in table.column_by_role
        else []
    )
    return any(
        "=" in cell and "-" in cell and "-" not in word for word, cell in zip(words, cells, strict=False)
    )


def read_wl(file: InputFile) -> Iterator[NormalisedBatch]:
    """Read `file` as a table whose columns are, by default, the word and its hyphenation."""
    if not (file.options.word_column or file.options.hyphenation_column):
        file.options = replace(file.options, format="wl", word_column="1", hyphenation_column="2")
    return read_table(file)


def _iter_rows_without_errors(file: InputFile, table: TableSchema) -> Iterator[NumberedRow]:
    """Yield the data rows of `table`, with "" for each error value beside a word. Note those in `file`."""
    word_column = table.column_by_role.get("word", table.column_by_role.get("hyphenation"))
    columns = [column for column in table.column_by_role.values() if column != word_column]
    line_numbers_by_column = defaultdict[int, list[int]](list)
    for row in table.iter_data_rows():
        line_number, cells = row
        for column in columns:
            if column < len(cells) and not cells[column].isdecimal() and is_spreadsheet_error(cells[column]):
                cells[column] = ""
                line_numbers_by_column[column].append(line_number)
        yield row
    for column, line_numbers in line_numbers_by_column.items():
        examples = [
            *map(str, line_numbers[:MAX_LINES_IN_NOTE]),
            *["…"] * (len(line_numbers) > MAX_LINES_IN_NOTE),
        ]
        file.notes.append(
            f"Cells of column “{table.column_names[column]}” that hold a spreadsheet's error value "
            f"are read as empty: {len(line_numbers):,} "
            f"(line{'s' * (len(line_numbers) > 1)} {', '.join(examples)})."
        )


def _iter_rows(file: InputFile, table: TableSchema, origin_reader: OriginReader | None) -> Iterator[RawRow]:
    """Yield the valid data rows of `table`, and record the others as rejected."""
    # A role without a column has index -1, which selects the empty cell appended to every row.
    word_column, hyphenation_column, frequency_column, weight_column = (
        table.column_by_role.get(role, -1) for role in ("word", "hyphenation", "frequency", "weight")
    )
    width, padding, total_frequency = table.width, [""] * (table.width + 1), 0
    # A comma or a space may have been part of a cell. With tabs, extra cells are only remarks.
    is_split_reliable = bool(file.workbook) or detect_delimiter(file.text) == "\t"
    has_breaks = table.is_word_column_hyphenated
    may_have_errors = bool(file.workbook) or "#" in file.text or "Err:" in file.text
    rows = _iter_rows_without_errors(file, table) if may_have_errors else table.iter_data_rows()
    for line_number, cells in rows:
        padded_cells = cells + padding
        spelling, text = padded_cells[word_column], padded_cells[hyphenation_column]
        weight = padded_cells[weight_column].strip()
        frequency = _parse_integer(padded_cells[frequency_column], 0)
        if (
            len(cells) > width
            and "".join(cells[width:]).strip()
            and not (is_split_reliable and all(cells[:width]))
        ):
            reason = f"has more than the {width} columns of other lines"
        elif (
            frequency is None
            or (weight and _parse_integer(weight, 1) not in range(10))
            or (text and text[0] == "=")
        ):
            reason = _describe_row_error(text, padded_cells[frequency_column], weight)
        elif not (spelling.strip() or text.strip()):
            reason = "has no word"
        elif frequency == total_frequency > 0 and re.match(
            r"(?i) *(total|sum|summe|celkem|gesamt)\b", spelling
        ):
            reason = "is the total of the lines above"
        else:
            total_frequency += frequency
            spelling = _BREAK_OR_WEIGHT.sub(r"\1", spelling) if has_breaks else spelling
            row = RawRow(
                line_number, spelling, text, _parse_integer(weight, 1) if weight else None, frequency
            )
            if not origin_reader or not (reason := origin_reader.assign_origin(row, padded_cells)):
                yield row
                continue
        file.reject_line(line_number, " ".join(cells), reason)


def _describe_row_error(hyphenation: str, frequency: str, weight: str) -> str:
    if any(cell.startswith("=") for cell in (hyphenation, frequency, weight)):
        return f"has {UNCALCULATED_FORMULA}"
    if _parse_integer(frequency, 0) is None:
        return "has a frequency that is not a whole number of at most 15 digits"
    return "has a weight that is not one of 0 to 9"


def _parse_integer(cell: str, default: int) -> int | None:
    """Return the non-negative integer in `cell`, `default` if it is blank, or None if it is invalid."""
    if cell.isdecimal() and len(cell) <= 15:
        return int(cell)
    if not (cell := cell.strip()):
        return default
    if _GROUPED_INTEGER.fullmatch(cell):
        return int(re.sub(r"[.,]00?$|\D", "", cell))
    if not _DECIMAL.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return int(number) if number.is_integer() and number <= MAX_FREQUENCY else None


def read_lemma_pairs(file: InputFile) -> Iterator[tuple[str, str]]:
    """Yield the spellings (form, lemma) of each row, and record incomplete or invalid rows as rejected."""
    table = TableSchema(file)
    table.detect_lemma_columns()
    rows = table.iter_data_rows()
    while chunk := list(islice(rows, 10_000)):
        forms, lemmas = (
            file.normalise(join_cells([get_cell(row, table.column_by_role[role]) for row in chunk]), "bare")
            for role in ("word", "lemma")
        )
        errors = lemmas.errors | forms.errors
        pairs = zip(
            strip_breaks(forms.text).split("\n"),
            map(sys.intern, strip_breaks(lemmas.text).split("\n")),
            strict=True,
        )
        for index, (form, lemma) in enumerate(pairs):
            if form and lemma:
                yield form, lemma
            else:
                line_number, cells = chunk[index]
                file.reject_line(
                    line_number, " ".join(cells), errors.get(index, "lacks its form or its base form")
                )
