"""Downloading a queue as a spreadsheet, and reading the filled-in file as decisions."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from wordlists.core.entries import Status
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.normalisation import parse_hyphenation, parse_word
from wordlists.core.text.spelling import compute_key, escape_hyphens, parse_breaks, strip_breaks
from wordlists.formats.batches import InputFile
from wordlists.formats.cells import iter_table_rows
from wordlists.formats.decoding import decode_text
from wordlists.formats.options import ReadOptions
from wordlists.models import DownloadedRow, Project, Queue, ReviewItem
from wordlists.review.decisions.verdicts import Decision, DecisionOutcome, Verdict
from wordlists.review.decisions.writer import MAX_DECISION_COUNT, find_or_build_submission, submit_decisions
from wordlists.review.items.lifecycle import MANUAL_QUEUES
from wordlists.store.words import WordInLists, compute_stamp, find_words

HEADER = ("listed", "proposal", "decision", "frequency", "stamp")
BARE_SUFFIX = ".bare"  # of a stamp cell: `listed` is only the spelling, not a hyphenation with no break
STAMP_CELL = re.compile(r"s[0-9a-f]{12}(\.[0-9a-f]{1,8}){2}" + f"({re.escape(BARE_SUFFIX)})?", re.IGNORECASE)
MAX_FILE_BYTES = 5 * 2**20
MAX_LISTED_ERROR_COUNT = 5
BOOLEAN_LITERALS = {"true", "false", "1", "0"}
ANSWER_ALIASES = {
    **dict.fromkeys(("keep", "k", "listed"), "keep"),
    **dict.fromkeys(("take", "p", "proposal"), "take"),
    **dict.fromkeys(("both", "b", "ambiguous"), "both"),
    **dict.fromkeys(("not a word", "x"), "not a word"),
}

NamedCells = dict[str, str]
SheetRow = tuple[int, NamedCells]  # with its line number


def render_xlsx(items: Iterable[ReviewItem]) -> bytes:
    """Return `items` as a workbook, which cannot be opened in the wrong encoding.

    The editable columns are formatted as text, so typed values are not converted.
    """
    import openpyxl  # slow to import, and seldom needed

    workbook, file = openpyxl.Workbook(), io.BytesIO()
    sheet = workbook.worksheets[0]
    for cells in _export_rows(items):
        sheet.append(cells)
    for column in "ABC":
        sheet.column_dimensions[column].width = 32
        for cell in sheet[column]:
            cell.number_format = "@"
    sheet.freeze_panes = "A2"
    workbook.save(file)
    return file.getvalue()


def render_csv(items: Iterable[ReviewItem]) -> str:
    """Return `items` as CSV with a byte order mark, without which spreadsheets misdetect the encoding."""
    table = io.StringIO()
    csv.writer(table).writerows(_export_rows(items))
    return "\ufeff" + table.getvalue()


def _export_rows(items: Iterable[ReviewItem]) -> list[tuple[str | int, ...]]:
    """Return the header and a row for each of `items`, and record the download."""
    rows = _record_download(list(items))
    table: list[tuple[str | int, ...]] = [
        (item.listed, item.proposed, "", item.frequency, stamp, item.alternative) for item, stamp in rows
    ]
    column_count = len(HEADER) + any(item.alternative for item, _stamp in rows)
    return [cells[:column_count] for cells in [(*HEADER, "alternative"), *table]]


def _record_download(items: list[ReviewItem]) -> list[tuple[ReviewItem, str]]:
    """Return each of `items` with its stamp cell, and save the cells as `DownloadedRow`s."""
    unbroken_keys = [item.key for item in items if not parse_breaks(item.text)]
    words = find_words(items[0].project, unbroken_keys) if unbroken_keys else {}
    rows = [(item, _format_stamp_cell(item, words.get(item.key))) for item in items]
    downloaded_rows = (
        DownloadedRow(project_id=item.project_id, key=item.key, stamp=stamp) for item, stamp in rows
    )
    DownloadedRow.objects.bulk_create(downloaded_rows, ignore_conflicts=True)
    return rows


def _format_stamp_cell(item: ReviewItem, word: WordInLists | None) -> str:
    """Return the stamp of `item` and a checksum of each hyphenation, which detects an edit of its cell.

    BARE_SUFFIX follows if `item` has no break and is not blind, and its `word` is bare or in no list (None).
    """
    is_bare = not (item.is_blind or parse_breaks(item.text)) and (
        not word or word.entry.status == Status.BARE
    )
    checksums = f"{_compute_checksum(item.listed)}.{_compute_checksum(item.proposed)}"
    return f"{item.stamp}.{checksums}{BARE_SUFFIX if is_bare else ''}"


def _compute_checksum(hyphenation: str) -> str:
    return f"{zlib.crc32(hyphenation.encode()):x}"


def render_word_list(items: Iterable[ReviewItem]) -> str:
    """Return the listed hyphenations of `items`, one per line, and record the download."""
    return "".join(f"{item.listed}\n" for item, _stamp in _record_download(list(items)))


def read_decisions(
    project: Project, queue: str, data: bytes, encoding: str = "", *, all_checked: bool = False
) -> list[Decision]:
    """Parse the uploaded `data` into decisions.

    These are a table's filled-in or edited rows, or a plain list's edited lines. With `all_checked`, a plain
    list's unchanged lines are decisions too. Raise InputError if any line is invalid, or if there is no
    decision.
    """
    rows, errors = [], dict[int, str]()
    for line, cells in _restore_boolean_words(project, list(_parse_rows(data, encoding))):
        with _collect_error(errors, line):
            if listed := cells.get("line") or cells.get("listed"):
                rows.append(
                    (line, compute_key(parse_word(listed, project.language), project.language), cells)
                )
            elif cells.get("decision"):
                raise InputError(_("The column “listed” is empty."))
    parser = _SheetParser(project, queue, {key for _line, key, _cells in rows}, all_checked)
    decisions: dict[str, Decision] = {}
    for line, key, cells in rows:
        with _collect_error(errors, line):
            decision = parser.parse_row(key, cells)
            if decision and decisions.setdefault(key, decision) != decision:
                raise InputError(_("“%(word)s” is decided in two different ways.") % {"word": key})
    if errors:
        error_messages = [
            _("Line %(line)d: %(error)s") % {"line": line_number, "error": errors[line_number]}
            for line_number in sorted(errors)
        ]
        if error_messages[MAX_LISTED_ERROR_COUNT:]:
            error_messages[MAX_LISTED_ERROR_COUNT:] = [
                _("In all, %(count)s lines have errors.") % {"count": f"{len(errors):,}"}
            ]
        raise InputError(" ".join(error_messages))
    if not decisions and any("line" in cells for _line, _key, cells in rows):
        raise InputError(
            _("No line of the file was changed. If they are all right, tick “I have checked every line”.")
        )
    if not decisions:
        raise InputError(_("The file has no decisions. Fill in its column “decision” and upload it again."))
    return list(decisions.values())


@contextmanager
def _collect_error(errors: dict[int, str], line: int) -> Iterator[None]:
    """Catch an InputError, and store its message in `errors[line]`."""
    try:
        yield
    except InputError as error:
        errors[line] = str(error)


def _parse_rows(data: bytes, encoding: str) -> Iterator[SheetRow]:
    """Return the rows of `data`, with cells by column name. A plain list has the single column `line`."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(_("The file is larger than %(limit)d MB.") % {"limit": MAX_FILE_BYTES // 2**20})
    is_workbook = data.startswith(b"PK\x03\x04")
    input_file = (
        InputFile("", ReadOptions(), workbook=data)
        if is_workbook
        else InputFile(decode_text(data, encoding), ReadOptions())
    )
    rows = [
        (line, [cell.strip() for cell in cells])
        for line, cells in islice(iter_table_rows(input_file), MAX_DECISION_COUNT + 1)
    ]
    if len(rows) > MAX_DECISION_COUNT:
        raise InputError(_("The file has more than %(limit)s lines.") % {"limit": f"{MAX_DECISION_COUNT:,}"})
    rows = [(line, cells) for line, cells in rows if not cells[0].startswith(("#", "%", "sep="))]
    for index, (_line, cells) in enumerate(rows):
        column_names = [cell.lower() for cell in cells]
        if "listed" in column_names and "decision" in column_names:
            return ((line, dict(zip(column_names, row, strict=False))) for line, row in rows[index + 1 :])
        # The byte order mark, decoded as three characters of another encoding.
        if "decision" in column_names and re.fullmatch("[^ -~]{3}listed", column_names[0]):
            raise InputError(
                _(
                    "The table was opened in another encoding than UTF-8, which spoilt its letters. "
                    "Open the download as UTF-8, or take the workbook (.xlsx)."
                )
            )
    if any(any(cells[1:]) for _line, cells in rows):
        raise InputError(_("A table needs its header, with the columns “listed” and “decision”."))
    if len(rows) > MAX_LISTED_ERROR_COUNT and all(cells[0].isalpha() for _line, cells in rows):
        raise InputError(_("No word in the file has a hyphen. Was it saved without its breaks?"))
    return ((line, {"line": cells[0]}) for line, cells in rows)


def _restore_boolean_words(project: Project, rows: list[SheetRow]) -> list[SheetRow]:
    """Restore, in place, words such as `true` or `falsch` that a spreadsheet converted to booleans.

    The row's stamp identifies the word.
    """
    converted_cells = [
        (cells, column)
        for _line, cells in rows
        for column in ("listed", "proposal")
        if cells.get(column, "").lower() in BOOLEAN_LITERALS
    ]
    downloaded_rows = project.downloaded_rows.filter(
        stamp__in={cells.get("stamp", "") for cells, _column in converted_cells}
    )
    keys_by_stamp = dict(downloaded_rows.values_list("stamp", "key"))
    for cells, column in converted_cells:
        if key := keys_by_stamp.get(cells.get("stamp", "")):
            cells[column] = escape_hyphens(key)
    return rows


class _SheetParser:
    """Converts the rows of an uploaded file to decisions, using the stored state of their words."""

    def __init__(self, project: Project, queue: str, keys: set[str], all_checked: bool) -> None:
        self.all_checked, self.words = all_checked, find_words(project, keys)
        self.language, self.joints = project.language, project.marks_kinds
        items = project.review_items.filter(key__in=keys)
        self.items_by_key = {item.key: item for item in items.filter_queue(queue)}
        # A round may have dequeued words since the download, but a typing error must not add a word.
        self.spellings = {item.key: strip_breaks(item.text) for item in items if item.reason in MANUAL_QUEUES}
        self.spellings |= {key: word.entry.spelling for key, word in self.words.items()}
        self.stamps: dict[str, list[str]] = {key: [] for key in keys}  # that a row may have had, newest first
        downloaded_stamps = (
            project.downloaded_rows.filter(key__in=keys).order_by("-pk").values_list("key", "stamp")
        )
        for key, stamp in [
            *(
                (key, _format_stamp_cell(item, self.words.get(key)))
                for key, item in self.items_by_key.items()
            ),
            *downloaded_stamps,
        ]:
            self.stamps[key].append(stamp)

    def parse_row(self, key: str, cells: NamedCells) -> Decision | None:
        """Return the decision in the row `cells`, or None if the row is untouched.

        Raise InputError if it is invalid.
        """
        answer = cells.get("line") or cells.get("decision", "")
        if key not in self.spellings:
            if not answer and self.stamps[key]:  # an untouched row of a word that has since been removed
                return None
            if "line" in cells and not self.all_checked and self._find_unchanged_stamp(key, answer):
                return None
            raise InputError(_("No list of this project has the word “%(word)s”.") % {"word": key})
        item = self.items_by_key.get(key)
        if "line" in cells:
            unchanged_stamp = self._find_unchanged_stamp(key, answer)
            if unchanged_stamp and not self.all_checked:
                return None
            stamp_cell = unchanged_stamp or next(iter(self.stamps[key]), "")
            verdict, hyphenations = _parse_typed_answer(answer)
        else:
            stamp_cell, edited_cells = self._find_edited_cells(key, cells)
            is_bare = stamp_cell.endswith(BARE_SUFFIX) and cells["listed"] not in edited_cells
            if not answer and len(set(edited_cells)) > 1:
                raise InputError(_("Both “listed” and “proposal” were edited. Fill in “decision”."))
            if not answer and not edited_cells:
                return None
            verdict, hyphenations = (
                _parse_answer(answer, cells, is_bare) if answer else _parse_typed_answer(edited_cells[0])
            )
        distinct_hyphenations = {self._parse_hyphenation(key, hyphenation) for hyphenation in hyphenations}
        if verdict == Verdict.AMBIGUOUS and len(distinct_hyphenations) < 2:
            raise InputError(
                _("To be ambiguous, “%(word)s” needs two different hyphenations.") % {"word": key}
            )
        # Downloaded cells include their kinds. A newly typed hyphenation may omit them.
        kinds = "line" not in cells and {cells["listed"], cells.get("proposal")} >= set(hyphenations)
        edges = bool(item and item.reason == Queue.EDGES)
        return Decision(key, verdict, hyphenations, stamp_cell.partition(".")[0], edges, kinds=kinds)

    def _find_unchanged_stamp(self, key: str, line: str) -> str:
        """Return the stamp with which the site gave out `line` for the word `key`, or "" if it was edited.

        The line may be from a download of a queue, or from an export of a list's undecided words.
        """
        checksums = self._compute_cell_checksums(key, line)
        item = self.items_by_key.get(key)
        word = None if item and item.is_blind else self.words.get(key)  # Its listed text was not given out.
        if word and not word.entry.reviewer and _compute_checksum(word.entry.marked_text) in checksums:
            return compute_stamp(word.entry)
        return next((stamp for stamp in self.stamps[key] if checksums & set(stamp.split(".")[1:2])), "")

    def _parse_hyphenation(self, key: str, text: str) -> str:
        """Return `text` as marked text in the list's spelling of `key`."""
        spelling = self.spellings[key]
        return transfer_to_spelling(
            parse_hyphenation(text, spelling, self.language, joints=self.joints), spelling
        )

    def _find_edited_cells(self, key: str, cells: NamedCells) -> tuple[str, list[str]]:
        """Return the row's stamp cell at the time of the download, and the hyphenation cells edited since."""
        cell_checksums = [
            (cell, self._compute_cell_checksums(key, cell))
            for cell in (cells["listed"], cells.get("proposal", ""))
        ]

        def compare_with_stamp(stamp: str) -> tuple[str, list[str]]:
            _seen_stamp, *checksums = stamp.lower().split(".")
            pairs = zip(cell_checksums, checksums, strict=False)
            return stamp.lower(), [
                cell
                for (cell, possible_checksums), checksum in pairs
                if cell and checksum not in possible_checksums
            ]

        stamp_cell = cells.get("stamp", "")
        stamps = [stamp_cell] if STAMP_CELL.fullmatch(stamp_cell) else self.stamps[key]
        if not stamps and not cells.get("decision"):
            raise InputError(
                _("“%(word)s” is not from a downloaded table. Fill in “decision”.") % {"word": key}
            )
        # If downloads fit equally well and the word was bare in one, its cell is not taken as a hyphenation.
        return min(
            map(compare_with_stamp, stamps or [""]),
            key=lambda comparison: (len(comparison[1]), not comparison[0].endswith(BARE_SUFFIX)),
        )

    def _compute_cell_checksums(self, key: str, cell: str) -> set[str]:
        """Return the checksums of `cell` as typed and in the list's spelling, so that case is ignored."""
        checksums = {_compute_checksum(cell)}
        if key in self.spellings:
            with suppress(InputError):
                checksums.add(_compute_checksum(self._parse_hyphenation(key, cell)))
        return checksums


def _parse_answer(answer: str, cells: NamedCells, is_bare: bool) -> tuple[Verdict, tuple[str, ...]]:
    """Return the verdict and hyphenations for `answer`, the cell of the column “decision”.

    `is_bare` says that the cell `listed` is not a hyphenation, so that it cannot be kept.
    """
    listed, proposal = cells["listed"], cells.get("proposal", "")
    match ANSWER_ALIASES.get(" ".join(answer.lower().split())):
        case "take" | "both" if proposal == listed != (cells.get("alternative") or listed):
            raise InputError(_("Nothing is proposed for this word. Write its hyphenation."))
        case "take" | "both" if not proposal:
            raise InputError(_("The column “proposal” is empty."))
        case "keep" | "both" if is_bare:
            message = _("“%(word)s” has no breaks to keep. Write “take”, or the word with its hyphens.")
            raise InputError(message % {"word": listed})
        case "keep":
            return Verdict.KEEP, (listed,)
        case "take":
            return Verdict.BREAKS, (proposal,)
        case "both":
            return Verdict.AMBIGUOUS, (listed, proposal)
        case "not a word":
            return Verdict.NOT_A_WORD, ()
    return _parse_typed_answer(answer)


def _parse_typed_answer(answer: str) -> tuple[Verdict, tuple[str, ...]]:
    hyphenations = tuple(re.split(r"/(?![^{}]*\})", answer))
    return Verdict.AMBIGUOUS if hyphenations[1:] else Verdict.BREAKS, hyphenations


@jobs.task("review.save_sheet_decisions", queue_name="short")
def save_sheet_decisions(
    project_id: int, author_id: int, decisions: list[Any], note: str, queue: str = Queue.SENT, token: str = ""
) -> Json:
    """Save the serialised `decisions` of a spreadsheet that was uploaded to `queue`."""
    project, author = Project.objects.get(pk=project_id), User.objects.get(pk=author_id)

    def build_result(outcome: DecisionOutcome) -> Json:
        url = reverse("sheet_result", args=[project.slug, outcome.submission.pk])
        return {"message": outcome.message, "url": url}

    submission = find_or_build_submission(project, author, token, note)
    submission.sheet = submission.sheet or queue
    parsed_decisions = msgspec.convert(decisions, list[Decision])
    return build_result(
        submit_decisions(
            submission,
            parsed_decisions,
            add=True,
            on_publish=lambda outcome: jobs.confirm_commit(build_result(outcome)),
        )
    )
