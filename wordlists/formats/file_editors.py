"""Editing individual lines of a user's file, preserving every other byte."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.blocks import Block, get_marked_texts, with_texts
from wordlists.core.text.breaks import extract_spelling, has_kinds, parse_marked_text, to_plain_text
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.kinds import strip_kinds_at
from wordlists.core.text.normalisation import normalise
from wordlists.core.text.printed_forms import infer_spelling_changes
from wordlists.core.text.spelling import compute_key, convert_marks, strip_breaks
from wordlists.core.text.spelling_changes import apply_spelling_changes
from wordlists.core.text.strings import Mask, Rows, Strings
from wordlists.formats import wortliste
from wordlists.formats.archives import ZIP_SIGNATURE
from wordlists.formats.batches import FileLayout, ParsedWord
from wordlists.formats.cells import detect_delimiter, find_cell_offset, parse_first_row
from wordlists.formats.decoding import decode_text, decompress
from wordlists.formats.exception_lists.line_readers import APPROVAL_MARK
from wordlists.formats.exception_lists.writers import format_paratext_lines
from wordlists.formats.gap_edits import edit_breaks
from wordlists.formats.line_buffer import LineBuffer, LineChange
from wordlists.formats.options import FORMATS, ReadOptions
from wordlists.formats.sort_order import find_insertion_points
from wordlists.formats.word_blocks import WordBlock, convert_to_entries

_LEADING_WEIGHT = re.compile(r"\s*([0-9]*).*")


class FileEditor:
    """The editor of `.wlh` files, and the base class for the other formats.

    A *record* is the line or lines of one word. The methods take marked texts.
    """

    force_all_gaps = False  # write every gap, even if that loses information that only the file has

    def __init__(self, data: bytes, options: ReadOptions, layout: FileLayout) -> None:
        self.buffer, self.options, self.layout = LineBuffer(data, options.encoding), options, layout

    def get_record(self, line_number: int) -> str:
        """Return the original record that starts at `line_number`."""
        return self.buffer.get_line(line_number)

    def has_quotes(self, line_numbers: Rows) -> Mask:
        """Return the mask of the records at `line_numbers` that have quoted cells, which may span lines."""
        return np.zeros(len(line_numbers), bool)

    def format_updated_record(self, word: ParsedWord, text: str) -> str:
        """Return the record of `word` with the breaks of `text`."""
        return edit_breaks(self.get_record(word.line), word.marked_text, text, self.layout.break_mark)

    def drop_unsupported_kinds(self, text: str) -> str:
        """Return `text` without the break kinds that the file cannot represent.

        A file of plain breaks gains no kinds.
        """
        if not self.layout.has_kinds:
            return to_plain_text(text)
        if self.layout.has_joints or not has_kinds(text):
            return text
        # In this file `=` is a plain break and `.` is no break, except beside an affix mark.
        unsupported_breaks = [
            break_ for break_ in parse_marked_text(text)[1] if set(break_.marks).isdisjoint("<>~")
        ]
        text = strip_kinds_at(
            text, {break_.gap for break_ in unsupported_breaks if not break_.change or break_.discouraged}
        )
        return re.sub("(?<![<>~=])=+(?![<>~=])", "-", text)

    def format_removed_record(self, record: str) -> str:
        """Return what remains of the `record` of a removed word.

        That is its leading weight, which applies to later words.
        """
        return "" if record[:1].isalpha() else _LEADING_WEIGHT.sub(r"\1", record)

    def format_new_records(self, words: WordBlock, adjacent_lines: Rows) -> Strings:
        """Return the records for the new `words`, which are inserted next to the lines `adjacent_lines`."""
        return get_marked_texts(convert_to_entries(words)).map_lines(
            lambda texts: convert_marks(texts, self.layout.break_mark, self.layout.hyphen_mark)
        )

    def parse_record(self, record: str, expected: str) -> str:
        """Return the marked text that `record` is read as. It was formatted for the text `expected`."""
        return expected

    def update_word(self, word: ParsedWord, text: str) -> ParsedWord:
        """Give `word` the breaks of `text`, as far as the format allows, and return the updated word."""
        new_record = self.format_updated_record(word, text)
        self.buffer.replace_record(LineChange(word.line, self.get_record(word.line), new_record))
        updated_word = word.with_text(self.parse_record(new_record, text))
        return replace(updated_word, hyphenated=True, source_line=word.source_line and new_record.strip())

    def update_literal_words(self, words: WordBlock, texts: Strings) -> WordBlock:
        """Give each of `words` its row of the marked `texts`, and return the updated ones.

        This is much faster than `update_word`, but skips a word unless its line has its text literally, and
        neither text has a real hyphen, a middle dot, a discouraged break or a spelling change.
        """
        old_texts = get_marked_texts(convert_to_entries(words))
        mask = ~(old_texts.matches_regex("--|[·.{]") | texts.matches_regex("--|[·.{]"))
        words, old_texts, texts = words[mask], old_texts[mask], texts[mask]
        line_numbers = words.get_numbers("line")
        records = self.replace_literal_texts(self.buffer.lines[line_numbers - 1], old_texts, texts)
        mask = records.nonempty_mask
        words, records = with_texts(words[mask], texts[mask]), records[mask]
        self.buffer.replace_lines(line_numbers[mask], records)
        if words.has_value("source_line").any():
            return words.replace(source_line=Strings.from_items(map(str.strip, records)))
        return words

    def replace_literal_texts(self, lines: Strings, old_texts: Strings, new_texts: Strings) -> Strings:
        """Apply `replace_literal_text` to each row, with the marked texts in the file's notation."""
        old_texts, new_texts = (
            texts.map_lines(lambda chunk: convert_marks(chunk, self.layout.break_mark))
            for texts in (old_texts, new_texts)
        )
        rows = lines.differs(old_texts)
        records = map(self.replace_literal_text, lines[rows], old_texts[rows], new_texts[rows])
        return new_texts.replace_rows(rows, Strings.from_items(records))

    def replace_literal_text(self, line: str, old_text: str, new_text: str) -> str:
        """Return `line` with `new_text` as its hyphenation, or "" if that is not literally `old_text`."""
        prefix, match, suffix = line.partition(old_text)
        is_whole_word = match and not prefix.strip(" \t0123456789") and suffix[:1] in " \t/"
        return prefix + new_text + suffix if is_whole_word else ""

    def remove_words(self, words: WordBlock) -> None:
        """Delete the records of `words`, as far as they hold nothing else."""
        line_numbers = words.get_numbers("line")
        has_quotes = self.has_quotes(line_numbers)
        for line_number in line_numbers[has_quotes].tolist():
            record = self.get_record(line_number)
            self.buffer.replace_record(LineChange(line_number, record, self.format_removed_record(record)))
        line_numbers = line_numbers[~has_quotes]
        records = map(self.format_removed_record, self.buffer.lines[line_numbers - 1])
        self.buffer.replace_lines(line_numbers, Strings.from_items(records))

    def insert_words(self, new_words: WordBlock, words: WordBlock) -> None:
        """Insert `new_words` in the sort order of the file's existing `words`."""
        new_words, line_numbers, is_after = find_insertion_points(
            words, new_words, self.options.language, self.layout.break_mark
        )
        preceding_numbers = line_numbers - ~is_after
        for row in np.flatnonzero(is_after & self.has_quotes(line_numbers)):
            preceding_numbers[row] += self.get_record(int(line_numbers[row])).count("\n")
        self.buffer.insert_lines(
            line_numbers, preceding_numbers, self.format_new_records(new_words, line_numbers)
        )

    def to_bytes(self) -> bytes:
        """Return the edited file. Raise `InputError` if its encoding cannot reproduce the original bytes."""
        return self.buffer.to_bytes(has_count_line=self.layout.has_count_line)


class WortlisteEditor(FileEditor):
    """The editor of a wortliste. It changes only the field of the selected orthography."""

    def format_updated_record(self, word: ParsedWord, text: str) -> str:
        return wortliste.update_line(
            self.buffer.get_line(word.line), text, self.options, force_all_gaps=self.force_all_gaps
        )

    def replace_literal_texts(self, lines: Strings, old_texts: Strings, new_texts: Strings) -> Strings:
        replace_field = partial(wortliste.replace_literal_field, self.options)
        return Strings.from_items(map(replace_field, lines, old_texts, new_texts))

    def parse_record(self, record: str, expected: str) -> str:
        return wortliste.parse_line(record, expected, self.options)

    def format_removed_record(self, record: str) -> str:
        return wortliste.remove_word(record, self.options)

    def format_new_records(self, words: WordBlock, adjacent_lines: Rows) -> Strings:
        return Strings.from_items(
            wortliste.update_line(source_line, text, self.options, force_all_gaps=True)
            if source_line
            else wortliste.format_line(text, self.layout.break_mark)
            for source_line, text in zip(
                words.get_strings("source_line"), get_marked_texts(convert_to_entries(words)), strict=True
            )
        )

    def insert_words(self, new_words: WordBlock, words: WordBlock) -> None:
        """Insert `new_words`, sorting them among the lines of other orthographies too.

        If such a line already has one of the words, its field is filled instead.
        """
        other_words = self._find_unread_words(words)
        spellings = extract_spellings(other_words.get_strings("text"))
        line_by_spelling = dict(zip(spellings, other_words.get_numbers("line").tolist(), strict=True))
        has_line = extract_spellings(new_words.get_strings("text")).is_in(spellings)
        for word in new_words[has_line]:
            line_number = line_by_spelling[strip_breaks(word.text)]
            self.update_word(ParsedWord("", word.text, line_number, False), word.marked_text)
        if not has_line.all():
            super().insert_words(new_words[~has_line], Block.concat([words, other_words], ParsedWord))

    def _find_unread_words(self, words: WordBlock) -> WordBlock:
        """Return, as bare words, the lines that have fields but none of `words`."""
        is_unread = self.buffer.lines.matches_regex("^[^#]*;")
        is_unread[words.get_numbers("line") - 1] = False
        spellings = "\n".join(wortliste.split_fields(line)[0] for line in self.buffer.lines[is_unread])
        texts, language = normalise(spellings, "bare", self.options.language).text, self.options.language
        rows = zip(
            compute_key(texts, language).split("\n"),
            texts.split("\n"),
            (np.flatnonzero(is_unread) + 1).tolist(),
            strict=False,
        )
        return Block.from_items(
            (ParsedWord(key, text, line, False) for key, text, line in rows if text), ParsedWord
        )


class TableEditor(FileEditor):
    """The editor of a delimited table, which must have a column of hyphenations."""

    def __init__(self, data: bytes, options: ReadOptions, layout: FileLayout) -> None:
        if "hyphenation" not in layout.column_by_role:
            raise InputError("it has no column of hyphenated words; add one with the header “hyphenation”")
        super().__init__(data, options, layout)
        self.delimiter = detect_delimiter(decode_text(data, options.encoding))

    def has_quotes(self, line_numbers: Rows) -> Mask:
        return self.buffer.lines[line_numbers - 1].contains('"')

    def _iter_lines_from(self, line_number: int) -> Iterator[str]:
        return map(self.buffer.get_line, range(line_number, len(self.buffer.lines) + 1))

    def _parse_cells(self, line_number: int) -> list[str]:
        return parse_first_row(self._iter_lines_from(line_number), self.delimiter)

    def get_record(self, line_number: int) -> str:
        extra_line_count = "".join(self._parse_cells(line_number)).count("\n")
        return "\n".join(map(self.buffer.get_line, range(line_number, line_number + extra_line_count + 1)))

    def _format_hyphenation(self, text: str) -> str:
        """Return `text` in the table's notation.

        A real hyphen is `--` if nothing else distinguishes it from a break.
        """
        language = self.options.language
        if (
            self.layout.has_printed_forms
            and infer_spelling_changes(extract_spelling(text), apply_spelling_changes(text), language) == text
        ):
            text = apply_spelling_changes(text)
        is_hyphen_unambiguous = "word" in self.layout.column_by_role and self.layout.break_mark != "-"
        return convert_marks(
            text, self.layout.break_mark, "-" if is_hyphen_unambiguous else self.layout.hyphen_mark
        )

    def format_updated_record(self, word: ParsedWord, text: str) -> str:
        row, cells = self.get_record(word.line), self._parse_cells(word.line)
        column = self.layout.column_by_role["hyphenation"]
        row += self.delimiter * (column + 1 - len(cells))
        start = find_cell_offset(row, [*cells, *[""] * column], column, self.delimiter)
        cell = cells[column].strip() if word.hyphenated else ""
        # A printed form has different letters from the word, so its gaps cannot be edited individually.
        if cell and self.layout.has_printed_forms and "{" in word.marked + text:
            return row[:start] + row[start:].replace(cell, self._format_hyphenation(text), 1)
        if cell:
            return row[:start] + edit_breaks(row[start:], word.marked_text, text, self.layout.break_mark)
        # Insert inside the quotes of an empty `""`.
        start += len(re.split('[^ "]|(?<=")', row[start:], maxsplit=1)[0])
        return row[:start] + self._format_hyphenation(text) + row[start:]

    def replace_literal_text(self, line: str, old_text: str, new_text: str) -> str:
        cells, column = line.split(self.delimiter), self.layout.column_by_role["hyphenation"]
        if '"' in line or cells[column : column + 1] != [old_text]:
            return ""
        cells[column] = new_text
        return self.delimiter.join(cells)

    def format_removed_record(self, record: str) -> str:
        return ""

    def format_new_records(self, words: WordBlock, adjacent_lines: Rows) -> Strings:
        """Return the rows for the new `words`, quoted like the rows at `adjacent_lines`."""
        texts, blank = get_marked_texts(convert_to_entries(words)), Strings.make_blank(len(words))
        has_frequency = words.has_value("frequency") | (self.delimiter == " ")
        column_by_role = {
            "word": extract_spellings(words.get_strings("text")),
            "hyphenation": Strings.from_items(map(self._format_hyphenation, texts)),
            "frequency": blank.replace_rows(
                has_frequency, Strings.from_numbers(words.get_numbers("frequency")[has_frequency])
            ),
        }
        columns = [blank] * self.layout.column_count
        for role, index in self.layout.column_by_role.items():
            columns[index] = column_by_role.get(role, blank)
        rows = self.has_quotes(adjacent_lines) | (
            self.delimiter == " " and any(column is blank for column in columns)
        )
        cells = zip(*(column[rows] for column in columns), strict=True)
        quoted_records = map(self._join_quoted_cells, map(list, cells), adjacent_lines[rows].tolist())
        return Strings.join_columns(columns, self.delimiter).replace_rows(
            rows, Strings.from_items(quoted_records)
        )

    def _join_quoted_cells(self, cells: list[str], adjacent_line: int) -> str:
        """Return the row of `cells`, with the same columns quoted as in the row at `adjacent_line`."""
        row, adjacent_cells = self.get_record(adjacent_line), self._parse_cells(adjacent_line)
        for column in range(min(len(cells), len(adjacent_cells))):
            offset = find_cell_offset(row, adjacent_cells, column, self.delimiter)
            is_quoted = row[offset:].lstrip(" ").startswith('"')
            if (is_quoted and cells[column]) or (self.delimiter == " " and not cells[column]):
                cells[column] = f'"{cells[column]}"'
        return self.delimiter.join(cells)


class ParatextEditor(FileEditor):
    """The editor of Paratext's file. A word's line gets the approval mark unless it is `predicted`."""

    def format_updated_record(self, word: ParsedWord, text: str) -> str:
        record, mark = self.get_record(word.line), self.layout.break_mark
        indent = record[: len(record) - len(record.lstrip())]
        hyphenation = record.lstrip().removeprefix(APPROVAL_MARK).replace(mark, "=")
        hyphenation = edit_breaks(hyphenation, word.marked_text, text, "=").replace("=", mark)
        return indent + APPROVAL_MARK * (not word.predicted) + hyphenation

    def format_new_records(self, words: WordBlock, adjacent_lines: Rows) -> Strings:
        return format_paratext_lines(words.get_strings("text"), words.has_value("predicted"), self.layout)


EDITOR_BY_FORMAT: dict[str, type[FileEditor]] = {
    "wlh": FileEditor,
    "wortliste": WortlisteEditor,
    "paratext": ParatextEditor,
    **dict.fromkeys(("wl", "csv", "tsv", "frequency"), TableEditor),
}


def create_file_editor(data: bytes, format: str, options: ReadOptions, layout: FileLayout) -> FileEditor:
    """Return the editor for `data`, whose `format` and `layout` were detected when it was read.

    Raise `InputError` if the format is not editable or the file is compressed.
    """
    if format not in EDITOR_BY_FORMAT:
        raise InputError(
            f"it was read as “{FORMATS[format]}”; "
            "only .wlh, .wl, wortliste, Paratext, CSV and TSV files can be written into"
        )
    if is_compressed(data):
        raise InputError("a compressed file cannot be written into; unpack it first")
    return EDITOR_BY_FORMAT[format](data, options, layout)


def is_compressed(data: bytes) -> bool:
    return data.startswith(ZIP_SIGNATURE) or decompress(data) is not data
