"""Splitting delimited text or a workbook into rows of cells, each with its line number."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, compress, islice, zip_longest

import msgspec

from hyphsite.errors import InputError
from hyphsite.files import compress_bytes, decompress_bytes
from wordlists.formats.batches import BLANK_REASON, COMMENT_REASON, InputFile
from wordlists.formats.decoding import iter_line_chunks, sample_lines
from wordlists.formats.workbooks import MAX_COLUMNS, TOO_WIDE_MESSAGE, NumberedRow, iter_sheet_rows

MAX_TITLE_ROWS = 20  # title and header rows above the data
MAX_SAMPLE_ROWS = 1500


def iter_table_rows(file: InputFile) -> Iterator[NumberedRow]:
    """Return an iterator over the non-empty rows of `file`."""
    if file.workbook:
        return iter_sheet_rows(file)
    lines = chain.from_iterable(chunk.split("\n") for _, chunk in iter_line_chunks(file.text))
    return _parse_rows(lines, detect_delimiter(file.text), file.skip_line)


def detect_delimiter(text: str) -> str:
    """Return the delimiter that splits most lines of `text` into equally many cells.

    The other delimiters may occur inside cells. A first line such as `sep=;` overrides the detection.
    """
    lines = [line for line in sample_lines(text).split("\n") if line.strip(" \t,;|") and line[0] != "#"]
    if lines and (declared := re.fullmatch('"?sep=([^"])"?', lines[0])):
        return declared[1]
    scores = {}
    for delimiter, preference in {"\t": 1.4, ";": 1.3, ",": 1.2, " ": 0.9, "|": 0.8}.items():
        rows = [cells for _, cells in _parse_rows(lines, delimiter, lambda *_skipped: None)]
        widths = Counter(len(cells) for cells in rows if sum(bool(cell.strip()) for cell in cells) > 1)
        scores[delimiter] = preference * (widths.total() + max(widths.values(), default=0))
    if sum(bool(re.search("[-=0-9]", line)) for line in lines) < len(lines) / 2:
        del scores["|"]  # without counts or other marks in most lines, `|` is a break mark
    best_delimiter = max(scores, key=scores.__getitem__)
    if scores[best_delimiter] >= 0.8 * len(lines):
        return best_delimiter
    # The table has one column, or its other columns are mostly empty.
    return max("\t;,", key=text.count)


def _parse_rows(
    lines: Iterable[str], delimiter: str, on_skip: Callable[[int, str, str], None]
) -> Iterator[NumberedRow]:
    """Parse `lines` like the csv module, except that a stray quotation mark never consumes later lines.

    Call `on_skip(line_number, line, reason)` for each line that starts no row.
    """
    line_iterator, lookahead, consumed_lines = iter(lines), deque[str](), list[str]()

    def read_line() -> str:
        if (line := lookahead.popleft() if lookahead else next(line_iterator, None)) is None:
            raise csv.Error  # the file ends inside a quoted cell
        consumed_lines.append(line)
        return line.strip(" ") + "\n"

    reader = csv.reader(iter(read_line, None), delimiter=delimiter, skipinitialspace=True, strict=True)

    def parse_quoted_row(line: str) -> list[str]:
        """Return the cells of the row that starts at `line`. Its lines remain in `consumed_lines`."""
        lookahead.appendleft(line)
        with suppress(csv.Error):
            if not _has_stray_quotes(consumed_lines, cells := next(reader), delimiter):
                return cells
        lookahead.extendleft(reversed(consumed_lines[1:]))
        del consumed_lines[1:]
        return [re.sub(r'^ *"([^"]*)" *$', r"\1", cell) for cell in line.split(delimiter.strip(" ") or None)]

    line_number = 0
    while (line := lookahead.popleft() if lookahead else next(line_iterator, None)) is not None:
        line_number += 1
        if line.startswith("# "):
            on_skip(line_number, line, COMMENT_REASON)
            continue
        if '"' in line:
            cells = parse_quoted_row(line)
        elif "" in (cells := line.split(delimiter)) and delimiter == " ":
            cells = list(filter(None, cells))
        if "".join(cells).strip():
            yield line_number, cells
        else:
            on_skip(line_number, line, BLANK_REASON)
        if consumed_lines:
            for line in consumed_lines[1:]:
                line_number += 1
                on_skip(line_number, line, "the rest of a quoted cell on the line above")
            consumed_lines.clear()


def _has_stray_quotes(lines: list[str], cells: list[str], delimiter: str) -> bool:
    """Return whether a quoted cell results from two unpaired quotation marks, such as ditto signs."""
    if delimiter == "\t" and any("\t" in cell for cell in cells):
        return True  # a cell never contains a typed tab
    if len(lines) == 1:
        return False
    if delimiter == " ":
        return True  # frequency lists count the quotation mark as a word
    column, cell = next((column, cell) for column, cell in enumerate(cells) if "\n" in cell)
    # The marks are stray if the cell starts like the remainder of a row, or ends like the beginning of one.
    last_line_cells = cell.rpartition("\n")[2].split(delimiter)
    if cell.startswith(delimiter) or (
        column and len(last_line_cells) > 1 and not last_line_cells[-1].strip()
    ):
        return True
    if not column:
        return all(delimiter in part and f"{delimiter} " not in part for part in cell.split("\n")[:-1])
    return (
        len(last_line_cells) == column + 1
        and " " not in last_line_cells[0].strip()
        and not last_line_cells[1].startswith(" ")
    )


class RowSample:
    """An evenly spaced sample of at most MAX_SAMPLE_ROWS of the `total_count` rows that were added."""

    def __init__(self) -> None:
        self.rows: list[NumberedRow] = []
        self.total_count, self.step = 0, 1

    def add_rows(self, rows: list[NumberedRow]) -> None:
        self.rows += rows[-self.total_count % self.step :: self.step]
        self.total_count += len(rows)
        while len(self.rows) > MAX_SAMPLE_ROWS:
            self.rows, self.step = self.rows[::3], 3 * self.step


class CellGrid:
    """A whole table, compressed in memory, so that its schema can be inferred before any row is used."""

    def __init__(self, file: InputFile) -> None:
        self.head_rows: list[NumberedRow] = []
        self.sample = RowSample()
        self.column_samples: list[RowSample] = []  # for each column, rows in which it is not empty
        self.compressed_chunks: list[bytes] = []
        rows = iter_table_rows(file)
        while chunk := list(islice(rows, 5000)):
            self.head_rows = self.head_rows or chunk[:MAX_TITLE_ROWS]
            self.compressed_chunks.append(compress_bytes(msgspec.msgpack.encode(chunk)))
            self.sample.add_rows(chunk)
            for index, column in enumerate(zip_longest(*(cells for _line, cells in chunk), fillvalue="")):
                if index == MAX_COLUMNS:
                    self._validate_width(chunk)
                    break
                if index == len(self.column_samples):
                    self.column_samples.append(RowSample())
                self.column_samples[index].add_rows(list(compress(chunk, map(str.strip, column))))
        if not self.head_rows:
            raise InputError("there are no words in it")

    @staticmethod
    def _validate_width(rows: list[NumberedRow]) -> None:
        """Raise `InputError` if most of `rows` have more than MAX_COLUMNS cells.

        A single long line, such as a paragraph above a frequency list, is tolerated.
        """
        if 2 * sum(len(cells) > MAX_COLUMNS for _line, cells in rows) > len(rows):
            raise InputError(TOO_WIDE_MESSAGE)

    def iter_rows(self) -> Iterator[NumberedRow]:
        decode = msgspec.msgpack.Decoder(list[NumberedRow]).decode
        return chain.from_iterable(decode(decompress_bytes(chunk)) for chunk in self.compressed_chunks)


def parse_first_row(lines: Iterable[str], delimiter: str) -> list[str]:
    """Return the cells of the row that starts on the first of `lines`."""
    return next(_parse_rows(lines, delimiter, lambda *_skipped: None))[1]


def find_cell_offset(row: str, cells: list[str], column: int, delimiter: str) -> int:
    """Return the offset of cell `column` in `row`, the raw text with the quotes and spaces of `cells`."""
    offset = 0
    for cell in cells[:column]:
        for fragment in map(str.strip, cell.split('"')):
            offset = row.index(fragment, offset) + len(fragment)
        offset = row.index(delimiter, offset) + 1
    return offset
