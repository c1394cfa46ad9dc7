"""Parsing the provenance in a Hyphsite export: the metadata columns of the CSV, and the credits file."""

import re
from contextlib import suppress
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import msgspec

from hyphsite.errors import InputError
from wordlists.core.entries import Entry, Hyphenation, Status
from wordlists.core.text.breaks import (
    extract_spelling,
    has_kinds,
    parse_marked_text,
    to_plain_text,
    with_plain_breaks,
)
from wordlists.core.text.spelling import compute_key, parse_breaks
from wordlists.formats.batches import CitedSource, ExportProvenance, InputFile, RawRow, join_cells
from wordlists.formats.columns import TableSchema
from wordlists.formats.decoding import replace_nul
from wordlists.formats.headers import KINDS_COLUMN, LOANWORD_CELL, get_cell

STATUS_NAMES = {status: status.name.lower() for status in Status if status}
MAX_SOURCES = 1000
# A line of CREDITS.txt. Imports look for it, so it must not change.
PREDICTIONS_NOTICE = "The file has predictions, which a machine made and no person checked."
STATUS_BY_NAME = {name: status for status, name in STATUS_NAMES.items()}

_CHECKSUM = re.compile("[a-z][0-9a-f]{1,8}")
_MARGINS = re.compile(r"([1-9][0-9]?)\sand\s([1-9][0-9]?)")
_CITED_HYPHENATION = re.compile(r"\s*(\S+)(?:\s+\((.*)\))?\s*")


def compute_row_checksum(status: Status, text: str) -> str:
    """Return the value of the column `check`, which reveals whether a row's `status` or `text` was edited.

    The leading letter of the status also prevents a spreadsheet from parsing the value as a number.
    """
    return f"{STATUS_NAMES[status][0]}{crc32(text.lower().encode()):x}"


def read_credits(credits: bytes, provenance: ExportProvenance) -> None:
    """Add the sources in an export's CREDITS.txt to `provenance`, unless it already has credited ones."""
    text = replace_nul(credits.decode("utf-8-sig", "replace")).replace("\r", "")
    if text.startswith("The word list “") and not provenance.credited_count:
        for source, licence in re.findall(r"(?ms)^Source: (.*?)\n  Licence: (.*?)$", text)[:MAX_SOURCES]:
            name, _, citation = source.partition("; ")
            provenance.sources.append(CitedSource(name, citation, "" if licence == "not stated" else licence))
        provenance.credited_count = len(provenance.sources)
        provenance.has_predictions = PREDICTIONS_NOTICE in text.split("\n")


class RowMetadata(NamedTuple):
    """The metadata cells of a CSV row. Each field's name is its header, with `_` for a space."""

    status: str
    source: str = ""
    licence: str = ""
    also_in: str = ""
    reviewer: str = ""
    other_readings: str = ""
    margins: str = ""
    gap_weights: str = ""
    stems: str = ""
    loanword: str = ""


class OriginReader:
    """Assigns each row of a CSV export its origin: a template entry without a word, which many rows share."""

    def __init__(self, file: InputFile, table: TableSchema, column_by_name: dict[str, int]) -> None:
        self.file, self.provenance = file, file.provenance
        # A missing column has index -1, which selects the empty cell appended to every row.
        self.get_metadata_cells = itemgetter(
            *(column_by_name.get(name.replace("_", " "), -1) for name in RowMetadata._fields)
        )
        self.checksum_column = column_by_name.get("check", -1)
        self.kinds_column = column_by_name.get(KINDS_COLUMN, -1)
        self.provenance.has_checksums = "check" in column_by_name
        self.source_id_by_label: dict[str, int] = {}  # 1-based indices into the sources
        self.metadata_by_cells: dict[tuple[str, ...], RowMetadata] = {}
        self.origin_id_by_metadata: dict[RowMetadata, int] = {}
        source_by_label: dict[str, CitedSource] = {}
        for row in table.sample_rows[column_by_name["credits"]] if "credits" in column_by_name else ():
            with suppress(msgspec.MsgspecError):  # the rows still have the names and licences
                source_by_label |= msgspec.json.decode(
                    get_cell(row, column_by_name["credits"]), type=dict[str, CitedSource]
                )
        for label, source in source_by_label.items():
            self._register_source(label, source)
        self.provenance.credited_count = len(source_by_label)

    @classmethod
    def from_table(cls, file: InputFile, table: TableSchema) -> "OriginReader | None":
        """Return a reader for `table`, or None if it has no provenance.

        Other tables may also have a column `status`, so its values are checked.
        """
        column_by_name = {name.lower(): column for column, name in enumerate(table.header)}
        if "status" not in column_by_name or "hyphenation" not in table.column_by_role:
            return None
        if not table.is_csv_export and not STATUS_BY_NAME.keys() >= set(
            map(str.lower, table.sample_cells[column_by_name["status"]])
        ):
            return None
        file.notes.append("Each word has the status and the sources that the file gives it.")
        return cls(file, table, column_by_name)

    def assign_origin(self, row: RawRow, cells: list[str]) -> str:
        """Set `row.origin` from `cells`, and merge break kinds and gap weights into `row.hyphenation`.

        Return the reason for rejecting the row, or "" if it is valid.
        """
        if (metadata := self.metadata_by_cells.get(raw_cells := self.get_metadata_cells(cells))) is None:
            metadata = self.metadata_by_cells[raw_cells] = RowMetadata._make(
                cell.strip() for cell in raw_cells
            )
        if kinds := cells[self.kinds_column].strip():
            row.hyphenation = self._merge_kinds(row.hyphenation, kinds, cells[self.checksum_column])
        if not metadata.status:
            return ""
        if not (status := STATUS_BY_NAME.get(metadata.status.lower())):
            return f"has a status that is not one of {', '.join(STATUS_BY_NAME)}"
        if not row.hyphenation.strip() and status != Status.EXCLUDED:
            metadata = (
                metadata if status == Status.BARE else metadata._replace(status="bare", other_readings="")
            )
        elif self._is_edited(row.hyphenation, status, cells[self.checksum_column]):
            # A person edited these breaks, so the row's sources do not apply to them.
            metadata = RowMetadata(
                "excluded" if status == Status.EXCLUDED else "sourced", stems=metadata.stems
            )
        elif metadata.gap_weights:
            row.hyphenation = (
                _copy_gap_weights(row.hyphenation, metadata.gap_weights) if kinds else metadata.gap_weights
            )
        if metadata.other_readings or metadata not in self.origin_id_by_metadata:
            if not (origin := self._build_origin(metadata, row)):
                return "has other readings that do not spell its word"
            self.origin_id_by_metadata[metadata] = len(self.provenance.origins) + 1
            self.provenance.origins[self.origin_id_by_metadata[metadata]] = origin
        row.origin = self.origin_id_by_metadata[metadata]
        return ""

    def _merge_kinds(self, hyphenation: str, kinds: str, checksum: str) -> str:
        """Return one marked text from the cells `hyphenation` and `kinds`.

        `checksum` covers `kinds`. If the cells disagree and `kinds` is unchanged, `hyphenation` was edited
        and wins.
        """
        if (
            hyphenation == to_plain_text(kinds)
            or checksum.strip()[1:] != compute_row_checksum(Status.BARE, kinds)[1:]
        ):
            return kinds
        text, language = self._normalise_cells([hyphenation])[0], self.file.options.language
        if has_kinds(text) or compute_key(text, language) != compute_key(to_plain_text(kinds), language):
            return hyphenation
        return with_plain_breaks(kinds, parse_breaks(text))

    def _is_edited(self, marked: str, status: Status, checksum: str) -> bool:
        """Return whether the breaks in `marked` were changed since the export, or `status` was raised."""
        if status == Status.BARE:
            return True
        if checksum == compute_row_checksum(status, marked) or not _CHECKSUM.fullmatch(
            checksum := checksum.strip().lower()
        ):
            return False
        text = self._normalise_cells([marked])[0]
        return not any(
            checksum == compute_row_checksum(exported_status, text)
            for exported_status in STATUS_NAMES
            if exported_status >= status
        )

    def _normalise_cells(self, cells: list[str]) -> list[str]:
        """Return the marked text of each of `cells`."""
        normalised = self.file.normalise(join_cells(cells), "patgen")
        return [normalised.marked.get(index, text) for index, text in enumerate(normalised.text.split("\n"))]

    def _build_origin(self, metadata: RowMetadata, row: RawRow) -> Entry | None:
        """Return the template entry for `metadata`.

        Return None if its other hyphenations do not spell the word of `row`.
        """
        status, source_id = STATUS_BY_NAME[metadata.status.lower()], self._register_source(metadata.source)
        if source_id and self.provenance.sources[source_id - 1].licence is None:
            self.provenance.sources[source_id - 1].licence = metadata.licence or None
        other_sources = [
            self._register_source(label.strip()) for label in metadata.also_in.split("|") if label.strip()
        ]
        if metadata.reviewer and status >= Status.REVIEWED:
            # A reviewer's name in a file does not identify an account. It can only be credited as a source.
            other_sources.append(self._register_source(f"Decisions of {metadata.reviewer}"))
        margins = [
            (int(left_margin), int(right_margin))
            for left_margin, right_margin in _MARGINS.findall(metadata.margins)
        ] or [(0, 0)]
        origin = Entry(
            "",
            "",
            status,
            source_id,
            *margins[0],
            other_sources=tuple(other_sources),
            stems=_parse_stems(metadata.stems),
            is_loanword=status == Status.REVIEWED and metadata.loanword.lower() == LOANWORD_CELL,
        )
        if not metadata.other_readings or status == Status.BARE:
            return origin
        matches = [_CITED_HYPHENATION.fullmatch(part) for part in metadata.other_readings.split("|")]
        word, *texts = self._normalise_cells(
            [row.hyphenation, *(match[1] if match else "" for match in matches)]
        )
        key = compute_key(to_plain_text(re.sub("[0-9]", "", word)), self.file.options.language)
        if not key or any(
            compute_key(to_plain_text(text), self.file.options.language) != key for text in texts
        ):
            return None
        return _add_hyphenations(
            origin, texts, [self._register_source(match[2] or "") for match in matches if match], margins
        )

    def _register_source(self, label: str, source: CitedSource | None = None) -> int:
        """Return the 1-based index of the source `label`, adding it if new. An empty `label` gives 0."""
        if label and label not in self.source_id_by_label:
            if len(self.source_id_by_label) == MAX_SOURCES:
                raise InputError(f"it names more than the limit of {MAX_SOURCES:,} sources")
            sources = self.provenance.sources
            sources.append(source or CitedSource(label))
            self.source_id_by_label[label] = len(sources)
        return self.source_id_by_label.get(label, 0)


def _parse_stems(cell: str) -> tuple[str, ...]:
    """Return the stems in `cell`, without the apostrophe that escapes a leading formula character."""
    return tuple(dict.fromkeys(re.sub("^'(?=[-+=@])", "", cell).replace("|", " ").split()))


def _copy_gap_weights(marked: str, weighted: str) -> str:
    """Return `marked` with the gap weights of `weighted`: `an<bey` and `an-3bey` give `an<3bey`.

    A gap inside braces cannot have a weight.
    """
    digits = iter(re.findall("([0-9]?)[^-0-9]", weighted))

    def prepend_weight(match: re.Match[str]) -> str:
        token_digits = [next(digits, "") for _letter in parse_marked_text(match[0])[0].replace("-", "")]
        return "".join(token_digits[:1]) + match[0]

    return re.sub(r"\{.*?\}|[^-<>=~.]", prepend_weight, marked)


def _add_hyphenations(
    origin: Entry, texts: list[str], source_ids: list[int], margins: list[tuple[int, int]]
) -> Entry:
    """Return `origin` with the variants and the conflicting hyphenations in `texts`.

    The variants of an ambiguous word come first. The hyphenations of a conflict follow, and cite their
    sources. The first of those is the entry's own, which has no source if a person or a rule made it.
    """
    variant_count = 0
    if origin.status >= Status.REVIEWED or len(set(map(extract_spelling, texts))) > 1:
        sourced_indices = [index for index, source in enumerate(source_ids) if source]
        variant_count = max(sourced_indices[0] - (not origin.source), 0) if sourced_indices else len(texts)
    conflict_fields = zip(
        texts[variant_count:], source_ids[variant_count:], chain(margins, repeat((0, 0))), strict=False
    )
    hyphenations = [
        Hyphenation.from_text(text, source, *margin_pair) for text, source, margin_pair in conflict_fields
    ]
    return origin.with_text(
        hyphenations[0].marked_text if hyphenations else "",
        conflicting_hyphenations=tuple(hyphenations[1:]),
        variants=tuple(texts[:variant_count]),
    )
