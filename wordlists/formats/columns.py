"""Inferring the role of each column of a table.

The user's options take precedence, then the header, then cells sampled from the whole table. If the result is
ambiguous, `AmbiguousInputError` asks the user.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from hyphsite.errors import InputError
from wordlists.formats.batches import InputFile
from wordlists.formats.cells import CellGrid
from wordlists.formats.detection import MARK, MIN_SAMPLE_SIZE, is_hyphenated, is_mostly_marked
from wordlists.formats.headers import (
    CSV_COLUMNS,
    HEADER_PATTERNS,
    KINDS_COLUMN,
    LOANWORD_COLUMN,
    NUMBER_CELL,
    STEMS_COLUMN,
    WORD_CELL,
    are_parallel_columns,
    find_data_start,
    get_cell,
    is_majority,
    match_header_role,
    normalise_header,
)
from wordlists.formats.options import NO_COLUMN, AmbiguousInputError
from wordlists.formats.workbooks import NumberedRow

# Headers of numeric columns that are not frequencies, as `normalise_header` returns them.
NON_FREQUENCY_HEADERS = (
    "id|rank|no|nr|num|number|line|row|index|unnamed|year|page|len(gth)?|syllables|c|cislo|por(adi)?|porc"
    "|lfdnr|rang|номер"
)
_MARK_RUN = re.compile(f"{MARK.pattern}+")
UNCALCULATED_FORMULA = (
    "a formula whose result was not saved; open the file in a spreadsheet program, and save it again"
)


class TableSchema:
    """A table with its header and the roles of its columns.

    `column_by_role` maps some keys of HEADER_PATTERNS to column indices. It is complete only after
    `detect_word_columns` or `detect_lemma_columns` has been called.
    """

    is_word_column_hyphenated = False  # if so, the breaks in that column are ignored

    def __init__(self, file: InputFile) -> None:
        self.file, self.grid = file, CellGrid(file)
        name_by_role = {
            role: name
            for role in HEADER_PATTERNS
            if (name := getattr(file.options, f"{role}_column").strip())
        }
        self.data_start = find_data_start(self.grid, name_by_role.values())
        title_rows = self.grid.head_rows[: self.data_start]
        for line, cells in title_rows:
            file.skip_line(line, " ".join(cells), "a title or header")
        # For each column, a sample of the data rows in which it is not empty.
        last_title_line = title_rows[-1][0] if title_rows else 0
        self.sample_rows = [
            [row for row in sample.rows if row[0] > last_title_line and get_cell(row, column)]
            for column, sample in enumerate(self.grid.column_samples)
        ]
        self.sample_cells = [
            [get_cell(row, column) for row in rows] for column, rows in enumerate(self.sample_rows)
        ]
        self.header = self._parse_header(title_rows[-1][1] if title_rows else [])
        self.is_csv_export = "also in" in map(str.lower, self.header)
        self.column_names = [
            name if name and self.header.count(name) == 1 and not name.isdigit() else str(number)
            for number, name in enumerate(self.header, 1)
        ]
        explicit_columns = {role: self._find_column(name) for role, name in name_by_role.items()}
        self.column_by_role = {
            role: column for role, column in explicit_columns.items() if column is not None
        }
        self.explicit_roles = name_by_role.keys()
        for column, name in enumerate(self.header):
            # A title such as "Word frequency" is not a header, and a column "syllables" may hold syllable
            # counts.
            role = match_header_role(name)
            wrong_pattern = WORD_CELL if role in ("frequency", "weight") else NUMBER_CELL
            if (
                role
                and role not in name_by_role
                and self._is_unassigned(column)
                and not self._column_matches(wrong_pattern, column)
            ):
                self.column_by_role.setdefault(role, column)

    def _parse_header(self, cells: list[str]) -> list[str]:
        """Return a name or "" for each column.

        `cells` is the row above the data, which may be only a title.
        """
        names = [cell.strip() for cell in cells]
        is_short = sum(map(bool, names)) <= self._typical_width / 2
        has_number = any(map(NUMBER_CELL.fullmatch, names))  # as in `Corpus size, 12000`
        if (is_short or has_number) and not any(map(match_header_role, names)):
            names = []
        elif (
            len(names) == self._typical_width - 1
            and match_header_role(names[0]) == "word"
            and self._column_matches(NUMBER_CELL, 0)
        ):
            names.insert(0, "")  # R writes no header above its row numbers
        return (names + [""] * len(self.sample_cells))[: len(self.sample_cells)]

    @cached_property
    def _typical_width(self) -> int:
        """The column count, without trailing columns that are filled in at most 10% of the rows."""
        row_count = self.grid.sample.total_count
        return max(
            (
                column + 1
                for column, sample in enumerate(self.grid.column_samples)
                if 10 * sample.total_count > row_count
            ),
            default=1,
        )

    @property
    def width(self) -> int:
        """The expected column count. A row with more cells may have been split incorrectly."""
        named_width = max(
            (column + 1 for column, name in enumerate(self.header) if name), default=self._typical_width
        )
        return max(named_width, *(column + 1 for column in self.column_by_role.values()))

    def iter_data_rows(self) -> Iterator[NumberedRow]:
        return islice(self.grid.iter_rows(), self.data_start, None)

    def _find_column(self, name: str) -> int | None:
        """Return the index of the column whose header or number is `name`, or None for NO_COLUMN.

        Raise `InputError` if there is no such column.
        """
        for index, column_name in enumerate(self.column_names):
            if name.lower() in (column_name.lower(), str(index + 1)):
                return index
        if name.lower() == NO_COLUMN:
            return None
        raise InputError(f"there is no column “{name}”, only {', '.join(self.column_names)}")

    def _column_matches(self, pattern: re.Pattern[str], column: int) -> bool:
        return is_majority(pattern.fullmatch, self.sample_cells[column])

    def _is_unassigned(self, column: int) -> bool:
        return column not in self.column_by_role.values()

    def _join_sample(self, column: int) -> str:
        return "\n".join(self.sample_cells[column])

    def _build_ambiguity_error(
        self, role: str, problem: str, columns: list[int], no_column_label: str = ""
    ) -> AmbiguousInputError:
        """Return an error that asks which of `columns` has `role`.

        Each choice shows a sample cell, if possible from a row in which the columns differ.
        """
        rows = min((self.sample_rows[column] for column in columns), key=len)
        row = max(rows, key=lambda row: len({get_cell(row, column) for column in columns} - {""}))
        choices = {}
        for column in columns:
            name = self.column_names[column]
            choices[name] = f"Column “{name}”, as in “{get_cell(row, column)[:40]}”"
        if no_column_label:
            choices[NO_COLUMN] = no_column_label
        return AmbiguousInputError(problem, f"{role}_column", choices)

    def detect_lemma_columns(self) -> None:
        """Assign the roles `word` and `lemma`. Raise `InputError` if either has no column."""
        unassigned = [
            column
            for column in range(len(self.sample_cells))
            if self._is_unassigned(column) and self._column_matches(WORD_CELL, column)
        ]
        missing_roles = [role for role in ("word", "lemma") if role not in self.column_by_role]
        self.column_by_role.update(zip(missing_roles, unassigned, strict=False))
        if not {"word", "lemma"} <= self.column_by_role.keys():
            raise InputError("a table of lemmas needs a column of forms and one of their lemmas")
        self._record_columns()

    def detect_word_columns(self) -> None:
        """Assign the roles `word`, `hyphenation` and `frequency`, as far as the table has such columns."""
        lemma_column = self.column_by_role.pop("lemma", None)
        # The later columns of a CSV export also contain hyphenated words.
        ignored_headers = (
            (*CSV_COLUMNS[4:], STEMS_COLUMN, LOANWORD_COLUMN, KINDS_COLUMN) if self.is_csv_export else ()
        )
        word_columns = [
            column
            for column, name in enumerate(self.header)
            if self._column_matches(WORD_CELL, column) and name not in ignored_headers
        ]
        self._validate_formulas()
        main_column = self.column_by_role.get("hyphenation", self.column_by_role.get("word"))
        if main_column is None:
            main_column = self._infer_main_column(
                [column for column in word_columns if self._is_unassigned(column) and column != lemma_column],
                lemma_column,
            )
        # Each pair of columns is compared on the sample of the sparser one.
        parallel_columns = [
            column
            for column in word_columns
            if column not in (main_column, lemma_column)
            and are_parallel_columns(
                main_column, column, min(self.sample_rows[column], self.sample_rows[main_column], key=len)
            )
        ]
        self._assign_word_roles(
            sorted({main_column, *parallel_columns, self.column_by_role.get("word", main_column)})
        )
        if "frequency" not in self.explicit_roles and "frequency" not in self.column_by_role:
            self._infer_frequency_column()
        self._validate_formulas()
        self._record_columns()

    def _infer_main_column(self, unassigned: list[int], lemma_column: int | None) -> int:
        """Return the first column of words in `unassigned`.

        A column with few distinct values is assumed to hold tags.
        """
        candidates = [
            column
            for column in unassigned
            if 2 * len(set(self.sample_cells[column])) > len(self.sample_cells[column])
        ] or unassigned
        if not candidates and lemma_column is None:
            raise InputError("no column holds words; choose the column to read")
        first_column, *other_columns = candidates or [lemma_column or 0]
        other_columns = [
            column
            for column in other_columns
            if is_mostly_marked(self._join_sample(column))
            and not are_parallel_columns(first_column, column, self.sample_rows[column])
        ]
        if other_columns and len(self.sample_cells[other_columns[0]]) >= MIN_SAMPLE_SIZE:
            raise self._build_ambiguity_error(
                "word", "several columns hold different words", [first_column, *other_columns]
            )
        return first_column

    def _assign_word_roles(self, columns: list[int]) -> None:
        """Among `columns`, which hold the same words, select one for the spelling and one for the breaks."""
        hyphenated_columns = [column for column in columns if self._has_breaks(column, columns)]
        if "hyphenation" not in self.explicit_roles:
            if len(hyphenated_columns) > 1:
                raise self._build_ambiguity_error(
                    "hyphenation", "several columns hold hyphenated words", hyphenated_columns
                )
            if hyphenated_columns:
                self.column_by_role["hyphenation"] = hyphenated_columns[0]
        other_columns = [column for column in columns if column != self.column_by_role.get("hyphenation")]
        word_column = self.column_by_role.pop("word", None)
        if word_column not in other_columns:
            word_column = min(other_columns, key=hyphenated_columns.__contains__, default=None)
        if word_column is not None:
            self.column_by_role["word"] = word_column
        self.is_word_column_hyphenated = word_column in hyphenated_columns

    def _has_breaks(self, column: int, columns: list[int]) -> bool:
        """Return whether the marks in `column` are breaks, comparing it with the other `columns`."""
        if column == self.column_by_role.get("hyphenation"):
            return bool(self.sample_cells[column])
        if self.file.options.format == "wl" or self.is_csv_export:
            return False
        is_small_sample = len(self.sample_cells[column]) < MIN_SAMPLE_SIZE
        comparisons = [
            pairs
            for other_column in columns
            if other_column != column and (pairs := self._collect_mark_pairs(column, other_column))
        ]
        if not comparisons:
            has_hyphenation_column = "hyphenation" in {*self.explicit_roles, *self.column_by_role}
            return not (is_small_sample and has_hyphenation_column) and is_hyphenated(
                self._join_sample(column), self.file.options.hyphen, 0.6
            )
        if any(is_majority(_are_real_hyphens, [pair for pair in pairs if pair[0]]) for pairs in comparisons):
            return False
        # If another column has the same words with fewer marks, the marks in this column are breaks.
        if any(is_majority(lambda pair: len(pair[0]) > len(pair[1]), pairs) for pairs in comparisons):
            return True
        if is_small_sample and any(
            is_majority(lambda pair: len(pair[0]) < len(pair[1]), pairs) for pairs in comparisons
        ):
            return False
        return is_mostly_marked(self._join_sample(column))

    def _collect_mark_pairs(self, column: int, other_column: int) -> list[tuple[str, str]]:
        """Return the marks in `column` and `other_column`, for each sampled row with both and a mark."""
        rows = min(self.sample_rows[column], self.sample_rows[other_column], key=len)
        pairs = [(get_cell(row, column), get_cell(row, other_column)) for row in rows]
        marks = [
            (" ".join(_MARK_RUN.findall(a)), " ".join(_MARK_RUN.findall(b))) for a, b in pairs if a and b
        ]
        return [pair for pair in marks if any(pair)]

    def _infer_frequency_column(self) -> None:
        """Assign the role `frequency` to a column of integers, unless its header or values rule that out.

        Raise `AmbiguousInputError` if there are candidates, but not exactly one confident candidate.
        """
        first_word_column = min(column for role, column in self.column_by_role.items() if role != "weight")
        has_header = any(self.header)
        candidates, confident_candidates = [], []
        for column, cells in enumerate(self.sample_cells):
            is_fractional = is_majority(re.compile(r"[0-9]*[.,](?![0-9]{3}$|0+$)[0-9]+%?$").match, cells)
            # Row numbers before the words may have the header `#` or, as pandas writes them, no header.
            name = normalise_header(self.header[column])
            is_unrelated = (
                re.fullmatch(NON_FREQUENCY_HEADERS, name)
                if name
                else has_header and column < first_word_column
            )
            if (
                not self._is_unassigned(column)
                or not self._column_matches(NUMBER_CELL, column)
                or is_fractional
                or is_unrelated
            ):
                continue
            numbers = [int(digits[:18]) for cell in cells if (digits := re.sub(r"[.,]0?0?$|\D", "", cell))]
            is_distinct = len(set(numbers)) == len(numbers) > 1
            is_descending = all(a >= b for a, b in pairwise(numbers)) and len(set(numbers)) > 1
            # Row numbers are distinct and bounded by the row count, even if the rows were reordered.
            is_row_numbering = is_distinct and max(numbers) <= self.grid.sample.total_count + 1
            if (
                is_row_numbering
                and not is_descending
                and (column < first_word_column or len(numbers) >= 2 * MIN_SAMPLE_SIZE)
            ):
                continue
            candidates.append(column)
            if is_descending or not (
                has_header or (is_distinct and column < first_word_column and len(numbers) >= MIN_SAMPLE_SIZE)
            ):
                confident_candidates.append(column)
        if len(confident_candidates) == 1:
            self.column_by_role["frequency"] = confident_candidates[0]
        elif candidates:
            problem = "the table has numbers that may or may not be frequencies"
            raise self._build_ambiguity_error("frequency", problem, candidates, "It has no frequencies")

    def _validate_formulas(self) -> None:
        """Raise `InputError` if a column of uncalculated formulas is in use, or may hold the breaks."""
        for column, cells in enumerate(self.sample_cells):
            has_hyphenation_column = (
                "hyphenation" in self.explicit_roles or "hyphenation" in self.column_by_role
            )
            # Some scripts save 0 in place of a result.
            is_all_zeros = set(cells) == {"0"} and match_header_role(self.header[column]) == "hyphenation"
            if (is_all_zeros or is_majority(re.compile("=").match, cells)) and not (
                has_hyphenation_column and self._is_unassigned(column)
            ):
                line_number, name = self.sample_rows[column][0][0], self.column_names[column]
                raise InputError(f"line {line_number}, column “{name}” has {UNCALCULATED_FORMULA}")

    def _record_columns(self) -> None:
        """Record the column names, and a note on their roles, in `file`."""
        self.file.columns += self.column_names[: self.width]
        descriptions = [
            f"{role} from column “{self.column_names[self.column_by_role[role]]}”"
            for role in HEADER_PATTERNS
            if role in self.column_by_role
        ]
        self.file.notes.append(f"Read: {', '.join(descriptions)}.")


def _are_real_hyphens(marks: tuple[str, str]) -> bool:
    """Return whether the second of `marks` shows that the first consists of real hyphens.

    `Noord-Holland` has a real hyphen if the other column has `Noord--Hol-land`, `Noord-Hol=land` or
    `Noord-|Hol|land`.
    """
    own_marks, other_marks = (cell_marks.split() for cell_marks in marks)
    hyphen = "--" if set(other_marks) <= {"-", "--"} else "-"
    return set(own_marks) == {"-"} and sum(hyphen in run for run in other_marks) == len(own_marks)
