"""Finding a table's first data row, and matching its header names to column roles."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from wordlists.core.text.characters import ACCENT, strip_accents
from wordlists.core.text.normalisation import MAX_WORD_LENGTH
from wordlists.core.text.printed_forms import infer_spelling_changes
from wordlists.core.text.spelling_changes import strip_spelling_changes
from wordlists.formats.batches import is_spreadsheet_error
from wordlists.formats.cells import MAX_TITLE_ROWS, CellGrid
from wordlists.formats.detection import MARK
from wordlists.formats.workbooks import NumberedRow

# The header of a CSV export.
CSV_COLUMNS = (
    *("word", "hyphenation", "weight", "frequency", "status", "source", "licence", "also in", "reviewer"),
    *("other readings", "margins", "gap weights", "credits", "check"),
)
STEMS_COLUMN = "stems"  # after CSV_COLUMNS, present only if the list has Hunspell stems
LOANWORD_COLUMN, LOANWORD_CELL = "loanword", "yes"  # next, present only if the list has marked loanwords
KINDS_COLUMN = "kinds"  # the last column, present only if the project has break kinds

T = TypeVar("T")

# For each role, a regular expression for its headers, as `normalise_header` returns them.
HEADER_PATTERNS = {
    "word": "word|words|wordform|form|spelling|item|token|headword|wort|slovo|tvar|mot|palabra|слово",
    "hyphenation": "hyphenat.*|breaks|syllab.*|.*trennung|deleni|delenie|cesure",
    "frequency": "(abs(olute)?)?freq(uency)?|(word)?count|occurrences|haufigkeit|frekvenc.*|cetnost|pocet",
    "weight": "weight|gewicht|vaha",
    "lemma": "lemma|lemmata|lema|baseform|stem",
}
NUMBER_CELL = re.compile(r"[-+]?\d[-+\d.,'’_\seE]*%?")
# A word may have patgen's weights, which are single digits.
WORD_CELL = re.compile(r"(?=.*[^\W\d])(?!.*[0-9][0-9]|.*[0-9=]$)[^\s(;:`]+")


def normalise_header(name: str) -> str:
    """Return the letters of `name` in lower case, without accents."""
    return re.sub(r"[\W\d_]", "", ACCENT.sub("", strip_accents(name.lower())))


def match_header_role(name: str) -> str:
    """Return the role that the header `name` denotes, or "" if it is not recognised."""
    return next(
        (role for role, pattern in HEADER_PATTERNS.items() if re.fullmatch(pattern, normalise_header(name))),
        "",
    )


def is_majority(predicate: Callable[[T], object], values: Sequence[T]) -> bool:
    """Return whether `predicate` is true for more than half of `values`."""
    return sum(bool(predicate(value)) for value in values) > len(values) / 2


def is_same_word(first: str, second: str) -> bool:
    """Return whether `first` and `second` are equal apart from marks, weights, case and spelling changes."""
    return (
        _strip_marks(first) == _strip_marks(second)
        or _is_printed_form(first, second)
        or _is_printed_form(second, first)
    )


def _is_printed_form(word: str, hyphenation: str) -> bool:
    """Return whether `hyphenation` is `word` with spelling changes, as `ösz-szeg` is for `összeg`."""
    is_similar = (
        abs(len(word) - len(hyphenation)) < len(word) <= MAX_WORD_LENGTH
        and word[:1].lower() == hyphenation[:1].lower()
    )
    if not (is_similar and MARK.search(hyphenation)):
        return False
    return bool(infer_spelling_changes(word, MARK.sub("-", hyphenation), "", all_languages=True))


def _is_mistyped(first: str, second: str) -> bool:
    """Return whether two cells, such as `kolo` and `ko-lp`, are a mistyped data row and not a header."""
    has_break = bool(MARK.search(first + second))
    is_header = bool(match_header_role(first) or match_header_role(second))
    return has_break and not is_header and _strip_marks(first)[:2] == _strip_marks(second)[:2]


def _strip_marks(word: str) -> str:
    return re.sub("[0-9.‑~]", "", MARK.sub("", strip_spelling_changes(word))).casefold()


def get_cell(row: NumberedRow, column: int) -> str:
    """Return the stripped cell of `row` at index `column`, or "" if it is missing or an error value."""
    cell = row[1][column].strip() if column < len(row[1]) else ""
    return "" if is_spreadsheet_error(cell) else cell


def find_data_start(grid: CellGrid, explicit_names: Collection[str]) -> int:
    """Return the index of the first data row of `grid`.

    That is the row after a header with recognised names or, failing that, the first row that resembles the
    later ones. `explicit_names` are the column names in the user's options.
    """
    body_rows = grid.sample.rows[min(MAX_TITLE_ROWS, len(grid.sample.rows) // 2) :]
    columns = [
        [cell for row in body_rows if (cell := get_cell(row, column))]
        for column in range(len(grid.column_samples))
    ]
    numeric_columns, word_columns = (
        [column for column, cells in enumerate(columns) if is_majority(pattern.fullmatch, cells)]
        for pattern in (NUMBER_CELL, WORD_CELL)
    )
    pairs = ((a, b) for a in word_columns[:10] for b in word_columns[:10] if a < b)
    parallel_pair = next((pair for pair in pairs if are_parallel_columns(*pair, body_rows)), None)
    dense_columns = [
        column for column in numeric_columns + word_columns if len(columns[column]) == len(body_rows)
    ]
    head_rows = [[get_cell(row, column) for column in range(len(columns))] for row in grid.head_rows]

    def is_data_row(index: int) -> bool:
        row = head_rows[index]
        if any(map(is_spreadsheet_error, grid.head_rows[index][1])) and any(
            WORD_CELL.fullmatch(row[column]) for column in word_columns
        ):
            return True
        if numbers := [row[column] for column in numeric_columns if row[column]]:
            return any(map(NUMBER_CELL.fullmatch, numbers)) and not (
                word_columns and all(" " in row[column] for column in word_columns)
            )
        if parallel_pair and all(row[column] for column in parallel_pair):
            pair = [row[column] for column in parallel_pair]
            return is_same_word(*pair) or _is_mistyped(*pair)
        if not (
            word := next((row[column] for column in word_columns if WORD_CELL.fullmatch(row[column])), "")
        ):
            return False
        # A word beside empty cells counts as a title only if it is in title case, and the next row is unlike
        # it.
        next_rows = head_rows[index + 1 : index + 2] or [row]
        return (
            all(row[column] for column in dense_columns)
            or not word.istitle()
            or (list(map(bool, next_rows[0])) == list(map(bool, row)) and " " not in "".join(next_rows[0]))
        )

    names = {name.lower() for name in explicit_names if not name.isdigit()}
    first_data_index = next(filter(is_data_row, range(len(head_rows))), 0)
    candidates: list[tuple[int, int]] = []
    for index, row in enumerate(head_rows):
        header_cells = {cell for cell in row if match_header_role(cell) or cell.lower() in names}
        is_repeated_word = len(row) == 2 and is_same_word(*row)
        if (
            not header_cells
            or any(map(NUMBER_CELL.fullmatch, row))
            or (parallel_pair and is_data_row(index) and all(row[column] for column in parallel_pair))
            or is_repeated_word
        ):
            continue
        # `word` and `form` are also ordinary words, so among other words they do not make a header.
        if (
            index <= first_data_index
            or any(row[column] for column in numeric_columns)
            or (len(header_cells) > 1 and not candidates)
        ):
            candidates.append((len(header_cells), index + 1))
    return max(candidates, default=(0, first_data_index))[1]


def are_parallel_columns(first_column: int, second_column: int, rows: Sequence[NumberedRow]) -> bool:
    """Return whether two columns hold the same words in at least half of `rows`, and one has marks."""
    pairs = [pair for row in rows if all(pair := (get_cell(row, first_column), get_cell(row, second_column)))]
    matching_pairs = [pair for pair in pairs if is_same_word(*pair)]
    return len(matching_pairs) >= len(pairs) / 2 and any(MARK.search(a + b) for a, b in matching_pairs)
