"""Writers for the word list formats. Each converts blocks of entries to chunks of UTF-8."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from wordlists.core.blocks import Block, Entries, group_rows, has_status
from wordlists.core.entries import Entry, Status, with_marked
from wordlists.core.text.breaks import extract_spelling
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.spelling import convert_marks, escape_hyphens, insert_weight_digits
from wordlists.core.text.strings import Strings
from wordlists.formats import wortliste
from wordlists.formats.batches import CitedSource
from wordlists.formats.headers import CSV_COLUMNS, KINDS_COLUMN, LOANWORD_CELL, LOANWORD_COLUMN, STEMS_COLUMN
from wordlists.formats.options import ReadOptions
from wordlists.formats.provenance import STATUS_NAMES

EntryBlocks = Iterable[Entries]

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA_START = re.compile(r'(^|;)(?=[ "]*[-+=@＝＋－＠])')


class ExportContext(NamedTuple):
    """The data that writers need to resolve the source and reviewer ids in entries."""

    sources: Mapping[int, CitedSource]
    credited_source_ids: Sequence[int]
    get_username: Callable[[int], str]
    wortliste_options: Mapping[int, ReadOptions]  # the read options of each wortliste source, by id
    has_kinds_column: bool = False  # for the CSV only
    has_stems_column: bool = False  # likewise
    has_loanword_column: bool = False  # likewise
    language: str = ""
    minimums: tuple[int, int] = (1, 1)  # left and right, for exception lists


def compute_agreed_texts(entries: Entries) -> Strings:
    """Return the text of each of `entries`, with only the agreed breaks for an entry that is in conflict."""
    conflict_mask = entries.has_value("conflicting_hyphenations")
    return entries.get_strings("text").replace_rows(
        conflict_mask, Strings.from_items(entry.agreed_text for entry in entries[conflict_mask])
    )


def expand_case_variants(blocks: EntryBlocks) -> Iterator[Entries]:
    """Yield `blocks` with one entry for each spelling.

    `Po-lish` and `pol-ish` share an entry, but need a line each.
    """
    for entries in blocks:
        variant_mask = entries.has_value("variants")
        expanded = Block.from_items(
            (variant for entry in entries[variant_mask] for variant in split_case_variants(entry)), Entry
        )
        yield Block.concat([entries[~variant_mask], expanded], Entry).sort_by_key() if expanded else entries


def split_case_variants(entry: Entry) -> list[Entry]:
    """Return one entry for each spelling of `entry`. Only the matching spelling keeps the wortliste line."""
    return [
        with_marked(
            replace(
                entry, conflicting_hyphenations=(), source_line=_match_source_line(entry.source_line, text)
            ),
            text,
        )
        for text in entry.case_variants
    ] or [entry]


def _match_source_line(source_line: str, marked: str) -> str:
    """Return `source_line` if it has the spelling of `marked`, or else ""."""
    return source_line if wortliste.split_fields(source_line)[0] == extract_spelling(marked) else ""


def write_wlh(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write one hyphenated word on each line."""
    return (bytes(compute_agreed_texts(entries).data) for entries in expand_case_variants(blocks))


def write_weighted_wlh(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write hyphenated words with their weights.

    In patgen a weight applies to all later words, so a weight of 1 is written only after a different weight.
    """
    previous_weight = 1
    for entries in expand_case_variants(blocks):
        texts, weights = compute_agreed_texts(entries), entries.get_numbers("weight")
        mask = entries.has_value("gap_weights")
        texts = texts.replace_rows(
            mask,
            Strings.from_items(
                map(insert_weight_digits, texts[mask], (dict(entry.gap_weights) for entry in entries[mask]))
            ),
        )
        mask = (weights != 1) | (np.append(previous_weight, weights[:-1]) != 1)
        yield bytes(
            texts.replace_rows(
                mask, Strings.join_columns([Strings.from_numbers(weights[mask]), texts[mask]])
            ).data
        )
        previous_weight = weights[-1]


def write_wls(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write one bare word on each line. A word gets a line for each of its spellings."""
    for entries in blocks:
        mask = entries.has_value("variants", "spellings")
        if mask.any():
            variants = Block.from_items(
                (variant for entry in entries[mask] for variant in _split_spellings(entry)), Entry
            )
            entries = Block.concat([entries[~mask].select_fields("text"), variants], Entry).sort_by_key()
        yield bytes(extract_spellings(entries.get_strings("text")).data)


def _split_spellings(entry: Entry) -> list[Entry]:
    """Return a bare entry for each distinct spelling of the case variants and the `spellings` of `entry`."""
    spellings = dict.fromkeys(
        [*(variant.spelling for variant in split_case_variants(entry)), *entry.spellings]
    )
    return [Entry(entry.key, escape_hyphens(spelling), Status.BARE) for spelling in spellings]


def write_wl(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write `spelling;hyphenation` on each line, with `=` for the breaks."""
    return (
        bytes(_format_pairs(compute_agreed_texts(entries), "=").data)
        for entries in expand_case_variants(blocks)
    )


def write_wortliste(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write wortliste lines. An entry that has a source line is written by editing that line."""
    for entries in expand_case_variants(blocks):
        mask = entries.has_value("source_line", "marked")
        lines = Strings.from_items(_format_wortliste_line(entry, context) for entry in entries[mask])
        yield bytes(_format_pairs(compute_agreed_texts(entries), "-").replace_rows(mask, lines).data)


def _format_wortliste_line(entry: Entry, context: ExportContext) -> str:
    if not entry.source_line:
        return wortliste.format_line(entry.agreed_marked)
    return wortliste.update_line(
        entry.source_line, entry.agreed_marked, _find_read_options(entry, context), force_all_gaps=True
    )


def _find_read_options(entry: Entry, context: ExportContext) -> ReadOptions:
    """Return the options with which the source line of `entry` was read, or else the defaults."""
    source_ids = (entry.source, *sorted(entry.sources))
    return next(
        (context.wortliste_options[pk] for pk in source_ids if pk in context.wortliste_options), ReadOptions()
    )


def _format_pairs(texts: Strings, break_mark: str) -> Strings:
    """Return lines such as `Noord-Holland;Noord-Hol=land`. The first field identifies the real hyphens."""
    return Strings.join_columns(
        [extract_spellings(texts), texts.map_lines(partial(convert_marks, break_mark=break_mark))], ";"
    )


def _escape_formulas(text: str) -> str:
    return _FORMULA_START.sub(r"\1'", " ".join(text.split()))


def format_csv_cell(text: str) -> str:
    """Return user-supplied `text` as one quoted cell that no spreadsheet evaluates as a formula."""
    escaped = _escape_formulas(text)
    return '"{}"'.format(escaped.replace('"', '""')) if escaped else ""


def _build_source_labels(context: ExportContext) -> dict[int, str]:
    """Return a unique label for each source id: its name, numbered if an earlier source has that name."""
    labels, name_counts = {0: ""}, Counter[str]()
    for pk in dict.fromkeys([*context.credited_source_ids, *context.sources]):
        name = _escape_formulas(context.sources[pk].name.replace("|", "¦"))
        name_counts[name] += 1
        labels[pk] = name if name_counts[name] == 1 else f"{name} #{name_counts[name]}"
    return labels


def _format_stems(entries: Entries) -> Strings:
    """Return the cell of the column STEMS_COLUMN for each of `entries`."""
    representatives, group_indices = group_rows([entries.get_column("stems")], len(entries))
    return Strings.from_items(format_csv_cell(" | ".join(entry.stems)) for entry in entries[representatives])[
        group_indices
    ]


def _format_loanword_marks(entries: Entries) -> Strings:
    """Return the cell of the column LOANWORD_COLUMN for each of `entries`."""
    return Strings.from_items(["", LOANWORD_CELL])[entries.has_value("is_loanword").astype(int)]


def write_csv(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write a CSV with everything that is needed to recreate the list. The module `provenance` parses it.

    A word has no comma or quotation mark, and starts with no formula character, so it needs no
    `format_csv_cell`.
    """
    labels = _build_source_labels(context)

    @cache
    def format_origin(status: Status, source: int, other_sources: tuple[int, ...], reviewer: int) -> str:
        licence = context.sources[source].licence if source else ""
        other_labels = " | ".join(labels[source_id] for source_id in other_sources)
        username = context.get_username(reviewer) if reviewer else ""
        return ",".join(
            [
                STATUS_NAMES[status],
                *map(format_csv_cell, [labels[source], licence or "", other_labels, username]),
            ]
        )

    def format_metadata(entry: Entry, text: str, source_ids: Sequence[int] = ()) -> str:
        """Return the cells from `status` up to and including the first letter of `check`."""
        hyphenations = entry.hyphenations
        labelled_texts = [
            hyphenation.marked_text + f" ({labels[hyphenation.source]})" * bool(hyphenation.source)
            for hyphenation in hyphenations
        ]
        credits = msgspec.json.encode({labels[pk]: context.sources[pk] for pk in source_ids}).decode()
        cells = [
            format_origin(entry.status, entry.source, entry.other_sources, entry.reviewer),
            format_csv_cell(
                " | ".join([*entry.variants, *(labelled_texts if entry.conflicting_hyphenations else ())])
            ),
            " | ".join(
                f"{hyphenation.left_margin} and {hyphenation.right_margin}" for hyphenation in hyphenations
            ),
            insert_weight_digits(text, dict(entry.gap_weights)) if entry.gap_weights else "",
            format_csv_cell(credits.replace(";", "\\u003b")) if source_ids else "",
            STATUS_NAMES[entry.status][0],
        ]
        return ",".join(cells)

    pending_source_ids = context.credited_source_ids
    header = [
        *CSV_COLUMNS,
        *[STEMS_COLUMN] * context.has_stems_column,
        *[LOANWORD_COLUMN] * context.has_loanword_column,
        *[KINDS_COLUMN] * context.has_kinds_column,
    ]
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    yield ("\ufeff" + ",".join(header) + "\r\n").encode()
    for entries in blocks:
        texts = compute_agreed_texts(entries)
        # Each of the first rows cites one source, or several if there are fewer rows than sources.
        source_ids_by_row = {
            row: pending_source_ids[row :: len(entries)]
            for row in range(min(len(pending_source_ids), len(entries)))
        }
        is_unique_row = entries.has_value("conflicting_hyphenations", "variants", "gap_weights") | (
            np.arange(len(entries)) < len(source_ids_by_row)
        )
        metadata_columns = map(
            entries.get_column,
            ("status", "source", "other_sources", "reviewer", "left_margin", "right_margin"),
        )
        representatives, group_indices = group_rows(
            [*metadata_columns, np.where(is_unique_row, np.arange(len(entries)), -1)], len(entries)
        )
        cited_source_ids = (source_ids_by_row.get(row, ()) for row in representatives.tolist())
        metadata = Strings.from_items(
            map(format_metadata, entries[representatives], texts[representatives], cited_source_ids)
        )[group_indices]
        pending_source_ids = ()

        kinds_mask = entries.has_value("marked") & context.has_kinds_column
        bare_mask = has_status(entries, [Status.BARE])
        marked = Strings.from_items(entry.agreed_marked for entry in entries[kinds_mask])
        # The vectorised equivalent of `compute_row_checksum`.
        checksums = texts.replace_rows(kinds_mask, marked).map_lines(str.lower).compute_checksums()
        hex_checksums = Strings.from_lines(("%x\n" * len(entries)) % tuple(checksums.tolist()))
        cells = [
            extract_spellings(texts),
            texts.replace_rows(bare_mask, Strings.make_blank(int(bare_mask.sum()))),
            *(Strings.from_numbers(entries.get_numbers(name)) for name in ("weight", "frequency")),
            Strings.join_columns([metadata, hex_checksums]),
            *([_format_stems(entries)] if context.has_stems_column else []),
            *([_format_loanword_marks(entries)] if context.has_loanword_column else []),
            *[Strings.make_blank(len(entries)).replace_rows(kinds_mask, marked)] * context.has_kinds_column,
        ]
        yield bytes(Strings.join_columns(cells, ",").data).replace(b"\n", b"\r\n")
