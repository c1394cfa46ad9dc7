"""The data types that readers share, and the normalisation of their lines and rows in batches."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from textwrap import shorten

import msgspec
from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.entries import Entry
from wordlists.core.text.breaks import to_plain_text, to_text_fields
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.normalisation import (
    DIGITS,
    NormalisedLines,
    Notation,
    drop_breaks_at_hyphens,
    normalise,
)
from wordlists.core.text.printed_forms import format_braces_hint, infer_spelling_changes
from wordlists.core.text.spelling import compute_key, strip_breaks
from wordlists.formats.archives import NO_SIDECARS, Sidecars
from wordlists.formats.decoding import replace_nul
from wordlists.formats.options import ReadOptions

GapWeights = tuple[tuple[int, int], ...]
MAX_SKIPPED_EXAMPLES = 20
MAX_REJECTED_TEXT_LENGTH = 1000
MAX_LICENCE_LENGTH = 200
# A file is not a word list if most of its lines are rejected, and more than REJECTION_TOLERANCE. Above
# EARLY_ABORT_REJECTIONS, reading stops before the end of the file.
REJECTION_TOLERANCE, EARLY_ABORT_REJECTIONS = 10, 100_000
BLANK_REASON, COMMENT_REASON = "blank", "a comment"

_WORDLESS_LINE = re.compile(r"\n[0-9]?(?=\n)")
# Spreadsheet programs translate their error values: `#DIV/0!`, `#WERT!`, `#¿NOMBRE?`. Only the translations
# of `#N/A` have no final punctuation. `Err:502` is LibreOffice's.
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[\w/.]+[!?]|#N/?[ABDV]|#Н/Д|#NENÍ_K_DISPOZICI|Err:[0-9]{3}")


class ParsedWord(msgspec.Struct, array_like=True, gc=False):
    """One normalised occurrence of a word in a file. `line` is its line number.

    `FileVersion.words` stores these by column, so a field is renamed only with a migration.
    """

    key: str
    text: str
    line: int
    hyphenated: bool
    weight: int = 1
    frequency: int = 0
    gap_weights: GapWeights = ()  # (position in the spelling, weight)
    source_line: str = ""  # the verbatim line of a wortliste
    origin: int = 0  # a key of `ExportProvenance.origins`, or 0 if the file states no provenance
    stem: str = ""  # for a form generated from a Hunspell dictionary
    marked: str = ""  # as `Entry.marked`
    predicted: bool = False  # the file says that a program made the breaks, and that nobody approved them

    @property
    def marked_text(self) -> str:
        return self.marked or self.text

    def with_text(self, marked_text: str) -> "ParsedWord":
        """Return a copy whose `text` and `marked` are derived from `marked_text`."""
        text, marked = to_text_fields(marked_text)
        return replace(self, text=text, marked=marked)


class RejectedLine(msgspec.Struct, gc=False):
    """An input line that has an error. `line` is its line number."""

    line: int
    text: str
    reason: str  # a predicate whose subject is `text`: "has no letter"


def validate_rejection_count(rejected_lines: list[RejectedLine], accepted_count: int, tolerance: int) -> None:
    """Raise `InputError` if there are more `rejected_lines` than both `accepted_count` and `tolerance`."""
    if len(rejected_lines) > max(accepted_count, tolerance):
        example = rejected_lines[0]
        raise InputError(
            f"line {example.line}: {example.text[:60]!r} {example.reason}; "
            f"{len(rejected_lines):,} of {len(rejected_lines) + accepted_count:,} lines were rejected, "
            "so this is not a word list, or it is in another format"
        )


class SkippedLines(msgspec.Struct):
    """The lines that were skipped for one reason."""

    count: int = 0
    examples: list[tuple[int, str]] = []  # (line number, text) of the first few


class LineStats(msgspec.Struct):
    """Accounts for every line of a file. Once the whole file has been read:

    line_count + extra_word_count = words + repeat_count + rejected lines + skipped lines
    """

    line_count: int = 0
    extra_word_count: int = 0  # the words or hyphenations after the first of each line
    repeat_count: int = 0  # repeated words of running text, which only add to a frequency
    rejected_lines: list[RejectedLine] = []
    skipped_by_reason: dict[str, SkippedLines] = {}


class CitedSource(msgspec.Struct, omit_defaults=True):
    """A source that an export cites. A field is None if the export does not state it."""

    name: str
    citation: str | None = None
    licence: str | None = None
    sha256: str | None = None
    predicted: bool = False


class ExportProvenance(msgspec.Struct):
    """The sources and statuses that a Hyphsite export states for its words."""

    sources: list[CitedSource] = []
    credited_count: int = 0  # this many leading `sources` are credited even if no word cites them
    # Template entries, without a word. Their source ids are 1-based indices into `sources`; a margin of 0 is
    # unknown.
    origins: dict[int, Entry] = {}
    has_checksums: bool = False  # the file has the column `check`, which reveals edited rows
    has_predictions: bool = False  # its credits state that it has unmarked predictions

    @property
    def licence(self) -> str:
        """The licence of the export as a whole: those of its credited sources, joined by `AND`.

        It is empty if one of them states none.
        """
        licences = dict.fromkeys(source.licence or "" for source in self.sources[: self.credited_count])
        terms = dict.fromkeys(term for licence in licences for term in licence.split(" AND "))
        return "" if "" in terms else shorten(" AND ".join(terms), MAX_LICENCE_LENGTH, placeholder=" …")


class RawRow(msgspec.Struct, gc=False):
    """A word before normalisation: its spelling, its hyphenation, or both."""

    line: int
    spelling: str
    hyphenation: str = ""
    weight: int | None = None  # None unless a column of weights has a value
    frequency: int = 0
    source_line: str = ""
    origin: int = 0
    stem: str = ""
    predicted: bool = False


class NormalisedBatch(msgspec.Struct):
    """Normalised words, one on each line of `text`.

    A blank or rejected input line leaves a line with no word.
    """

    text: str
    line_numbers: Sequence[int]
    characters: set[str]
    is_hyphenated: bool = False
    is_dense: bool = False  # true only if no line is empty
    rows: Sequence[RawRow] = ()  # one for each line, if the format has more fields than the word
    marked_by_index: dict[int, str] = {}  # the marked text of each line that has break kinds

    @property
    def has_weights(self) -> bool:
        return not DIGITS.isdisjoint(self.characters)

    def strip_weights(self) -> str:
        """Return `text` without its weight digits."""
        return re.sub("[0-9]", "", self.text) if self.has_weights else self.text


class FileLayout(msgspec.Struct):
    """The notation and columns that a file uses, so that words can be written into it in the same style."""

    break_mark: str = "-"
    hyphen_mark: str = "--"  # a real hyphen, where no column of spellings identifies it
    has_count_line: bool = False  # the first line is the word count
    column_by_role: dict[str, int] = {}  # as in `TableSchema`
    column_count: int = 0
    has_kinds: bool = False  # the breaks have kinds, or may have, as in a wortliste
    has_joints: bool = False  # `=` marks a joint
    has_printed_forms: bool = False  # a spelling change is written in its printed form: `ösz-szeg`
    marks_approval: bool = False  # each line says whether it is a prediction, as in Paratext's file


class InputFile(msgspec.Struct):
    """The state of a file that is being read.

    A reader sets `notes` and `columns` when it is called, and updates `stats` as its batches are consumed.
    """

    text: str
    options: ReadOptions
    workbook: bytes = b""
    sidecars: Sidecars = NO_SIDECARS
    dump: bytes = b""  # a Wiktionary dump, possibly compressed, which is streamed in place of `text`
    notes: list[str] = []
    columns: list[str] = []
    stats: LineStats = msgspec.field(default_factory=LineStats)
    provenance: ExportProvenance = msgspec.field(default_factory=ExportProvenance)
    layout: FileLayout = msgspec.field(default_factory=FileLayout)

    def normalise(self, text: str, notation: Notation) -> NormalisedLines:
        """Normalise the lines of `text` with `options`, and record any break kinds in `layout`."""
        options = self.options
        result = normalise(
            text, notation, options.language, options.middle_dot, options.hyphen, options.equals
        )
        self.layout.has_kinds |= bool(result.marked)
        self.layout.has_joints = options.equals == "joint"
        return result

    def reject_line(self, line_number: int, text: str, reason: str) -> None:
        """Record an erroneous line in `stats`."""
        text = replace_nul(text.strip()[:MAX_REJECTED_TEXT_LENGTH])  # JSON may encode a NUL as an escape
        self.stats.rejected_lines.append(RejectedLine(line_number, text, reason))

    def skip_line(self, line_number: int, text: str, reason: str) -> None:
        """Count a skipped line under `reason`. The first MAX_SKIPPED_EXAMPLES are stored as examples."""
        if not (skipped := self.stats.skipped_by_reason.get(reason)):
            skipped = self.stats.skipped_by_reason[reason] = SkippedLines()
        skipped.count += 1
        if len(skipped.examples) < MAX_SKIPPED_EXAMPLES:
            skipped.examples.append((line_number, replace_nul(text.strip()[:200])))


def normalise_lines(
    file: InputFile, line_numbers: Sequence[int], chunk: str, notation: Notation
) -> NormalisedBatch:
    """Normalise `chunk`, which has one word on each line.

    Its rejected and skipped lines are recorded in `file`.
    """
    result = file.normalise(chunk, notation)
    has_only_words = result.has_no_empty_line and DIGITS.isdisjoint(result.characters)
    if not has_only_words and _WORDLESS_LINE.search(f"\n{result.text}\n"):
        raw_lines = chunk.split("\n")
        for index, text in enumerate(result.text.split("\n")):
            if index in result.errors:
                file.reject_line(line_numbers[index], raw_lines[index], result.errors[index])
            elif not text:
                file.skip_line(
                    line_numbers[index],
                    raw_lines[index],
                    COMMENT_REASON if re.search("[#%]", raw_lines[index]) else BLANK_REASON,
                )
            elif text in DIGITS:
                file.skip_line(line_numbers[index], raw_lines[index], "a weight for the words after it")
    return NormalisedBatch(
        result.text,
        line_numbers,
        result.characters,
        is_hyphenated=notation != "bare",
        is_dense=result.has_no_empty_line,
        marked_by_index=result.marked,
    )


def normalise_rows(
    file: InputFile, rows: Iterable[RawRow], notation: Notation = "hyphenated"
) -> Iterator[NormalisedBatch]:
    """Yield `rows` as normalised batches. `notation` is that of their hyphenations.

    A row is rejected if a cell is invalid, or if its hyphenation does not match its spelling.
    """
    row_iterator = iter(rows)
    while chunk := list(islice(row_iterator, 10_000)):
        spellings = file.normalise(join_cells([row.spelling for row in chunk]), "bare")
        cells = [
            drop_breaks_at_hyphens(row.hyphenation) if "-" in row.spelling else row.hyphenation
            for row in chunk
        ]
        hyphenations = file.normalise(join_cells(cells), notation)
        errors = hyphenations.errors | spellings.errors
        has_weights = not DIGITS.isdisjoint(hyphenations.characters)
        texts, marked = [], hyphenations.marked
        for index, (spelling, text) in enumerate(
            zip(spellings.text.split("\n"), hyphenations.text.split("\n"), strict=True)
        ):
            row = chunk[index]
            if has_weights and text in DIGITS:
                errors.setdefault(index, "has no letter")
            elif spelling and text:
                row_text, text = text, transfer_breaks(spelling, text, file.options.language)
                if text and index in marked and text != row_text:
                    marked[index] = to_text_fields(
                        transfer_to_spelling(marked[index], strip_breaks(spelling))
                    )[1]
                elif not text:
                    row_text = re.sub("[0-9]", "", marked.get(index, row_text))
                    if with_changes := _parse_printed_form(file, spelling, row_text):
                        text, marked[index] = to_plain_text(with_changes), with_changes
                    else:
                        hint = format_braces_hint(strip_breaks(spelling), row_text, file.options.language)
                        errors[index] = f"does not spell “{strip_breaks(spelling)}”{hint}"
            if index in errors:
                marked.pop(index, None)
                cell = row.spelling if index in spellings.errors else row.hyphenation
                file.reject_line(row.line, cell, errors[index])
                text = spelling = ""
            elif not text:
                if not spelling:
                    _record_empty_row(file, row)
                row.hyphenation = ""
            texts.append(text or spelling)
        characters = spellings.characters - DIGITS | hyphenations.characters
        yield NormalisedBatch(
            "\n".join(texts), [row.line for row in chunk], characters, rows=chunk, marked_by_index=marked
        )


def _parse_printed_form(file: InputFile, spelling: str, hyphenation: str) -> str:
    """Return the marked text, or "" unless `hyphenation` is `spelling` with spelling changes."""
    marked = infer_spelling_changes(strip_breaks(spelling), hyphenation, file.options.language)
    if marked:
        file.layout.has_kinds = file.layout.has_printed_forms = True
    return marked


def is_spreadsheet_error(cell: str) -> bool:
    """Return whether `cell` is the error value of a spreadsheet formula, such as `#DIV/0!`."""
    return ("#" in cell or ":" in cell) and bool(_SPREADSHEET_ERROR.fullmatch(cell.strip()))


def _record_empty_row(file: InputFile, row: RawRow) -> None:
    """Record a `row` that has no word as a comment or as a rejected line."""
    cell = row.spelling.strip() or row.hyphenation.strip()
    if is_spreadsheet_error(cell):
        file.reject_line(row.line, cell, "is a spreadsheet's error, not a word")
    elif cell.startswith(("#", "%")):
        file.skip_line(row.line, cell, COMMENT_REASON)
    else:
        file.reject_line(row.line, cell, "has no letter")


def join_cells(cells: list[str]) -> str:
    """Return `cells` with one on each line. A newline inside a cell becomes a space."""
    text = "\n".join(cells)
    return text if text.count("\n") < len(cells) else "\n".join([cell.replace("\n", " ") for cell in cells])


def transfer_breaks(spelling: str, text: str, language: str) -> str:
    """Return `spelling` with the breaks and weights of `text`, or "" if their letters differ.

    `spelling` determines which hyphens are real.
    """
    if "-" not in spelling and "--" not in text and text.replace("-", "") == spelling:
        return text
    if compute_key(re.sub("[-0-9]", "", text), language) != compute_key(spelling.replace("-", ""), language):
        return ""
    spelling_parts, gap_marks = re.findall("(-*)([^-])", spelling), re.findall("([-0-9]*)[^-0-9]", text)
    return "".join(
        (hyphen or marks.replace("--", "-")) + letter
        for (hyphen, letter), marks in zip(spelling_parts, gap_marks, strict=True)
    )
