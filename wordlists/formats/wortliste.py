"""The format of the German Trennmuster project: parsing its lines, and editing the breaks in a line.

A line is `word;common;traditional;reformed;…  # comment`. An empty field is written as its number: `-2-`.
"""

import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from wordlists.core.text.breaks import (
    extract_spelling,
    normalise_marks,
    to_plain_text,
)
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.normalisation import normalise
from wordlists.core.text.spelling import escape_hyphens, strip_breaks
from wordlists.formats.batches import (
    BLANK_REASON,
    COMMENT_REASON,
    InputFile,
    NormalisedBatch,
    RawRow,
    normalise_rows,
    transfer_breaks,
)
from wordlists.formats.decoding import iter_numbered_lines, sample_lines
from wordlists.formats.gap_edits import SPELLING_CHANGE, GapToken, edit_gaps
from wordlists.formats.options import ReadOptions

# The 1-based numbers of the fields that each orthography may use. The highest non-empty one applies.
FIELDS_BY_ORTHOGRAPHY = {"reformed": (7, 5, 4, 2), "traditional": (6, 5, 3, 2), "swiss": (8, 6, 5, 3, 2)}
EXCLUSIVE_FIELD_BY_ORTHOGRAPHY = {"reformed": 4, "traditional": 3, "swiss": 8}
_MARKERS = re.compile("[-=<>·.]+")
_NONSTANDARD_MARKERS = re.compile("[-=<>·.]{2,}|[·.]")  # all others mean the same in a marked text
# A spelling change must have exactly one break, after the `/`. Otherwise only its unbroken spelling is read.
_UNSUPPORTED_CHANGE = re.compile(
    r"\{(?![^-=<>·.{}/]*/[^-=<>·.{}]*[-=<>·][-=<>·.]*[^-=<>·.{}]*\})([^{}/]*)/[^{}]*\}"
)
_ALTERNATIVES = re.compile(r"\[([^][/]*)/[^][]*\]")
_EMPTY_FIELD = re.compile("(-[0-9]-)?")
_TOKEN = re.compile(
    rf"(?P<marks>[-=<>·.\s]*)(?P<letters>{SPELLING_CHANGE.pattern}|{_ALTERNATIVES.pattern}|.)"
)
# Bracketed alternatives, of which one has a break at its start or end.
_BREAK_AT_START = re.compile(r"\[([^][]*/)?[-=<>·]")
_BREAK_AT_END = re.compile(r"[-=<>·](/[^][]*)?\]$")


def read_wortliste(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return batches of the words in the orthography that `file.options` selects."""
    file.notes.append(f"Only words of the {file.options.orthography or 'reformed'} orthography are read.")
    file.layout.break_mark = _detect_plain_marker(
        re.sub("#.*|-[0-9]-", "", sample_lines(file.text)), file.options
    )
    file.options, file.layout.has_kinds = replace(file.options, equals="joint"), True
    return normalise_rows(file, _iter_rows(file))


def _iter_rows(file: InputFile) -> Iterator[RawRow]:
    for line_number, line in iter_numbered_lines(file.text):
        fields = split_fields(line)
        if not any(fields):
            file.skip_line(line_number, line, COMMENT_REASON if "#" in line else BLANK_REASON)
        elif not fields[0] or not any(fields[1:]):
            file.reject_line(line_number, line, "is not a word and its hyphenation with “;” between them")
        elif field_number := _find_field_number(fields, file.options.orthography):
            yield RawRow(
                line_number,
                fields[0],
                _parse_field(fields[field_number - 1], file.options),
                source_line=line.strip(),
            )
        else:
            file.skip_line(line_number, line, "only in another orthography")


def split_fields(line: str) -> list[str]:
    """Return the fields of `line`, without its comment and surrounding whitespace."""
    return [field.strip() for field in line.partition("#")[0].split(";")]


def _find_field_number(fields: list[str], orthography: str) -> int:
    """Return the 1-based number of the field that applies to `orthography`, or 0 if the word is not in it."""
    candidates = (
        number for number in FIELDS_BY_ORTHOGRAPHY[orthography or "reformed"] if number <= len(fields)
    )
    return next((number for number in candidates if not _EMPTY_FIELD.fullmatch(fields[number - 1])), 0)


def _parse_field(field: str, options: ReadOptions) -> str:
    """Return `field` as a marked text: `Al-ter--thum` gives `Al-ter~~thum`."""
    if "/" in field:
        field = _ALTERNATIVES.sub(lambda match: _MARKERS.sub("", _strip_spelling_changes(match[1])), field)
        field = _UNSUPPORTED_CHANGE.sub(r"\1", field)
        if options.middle_dot == "none":
            field = SPELLING_CHANGE.sub(lambda match: match[1] if "·" in match[0] else match[0], field)
    return _NONSTANDARD_MARKERS.sub(lambda run: _convert_markers(run[0], options.middle_dot), field)


def _strip_spelling_changes(field: str) -> str:
    return SPELLING_CHANGE.sub(r"\1", field)


@cache
def _convert_markers(markers: str, middle_dot: str) -> str:
    """Return `markers` in the notation of marked texts.

    `·` is an unclassified break, and adds nothing to a kind.
    """
    return "" if "·" in markers and middle_dot == "none" else normalise_marks(markers.replace("·", ""))


def _format_field(marked: str, plain_marker: str = "-") -> str:
    """Return `marked` as a field: the inverse of `_parse_field`.

    The line's first field identifies real hyphens.
    """
    return marked.replace("--", "\0").replace("-", plain_marker).replace("~", "-").replace("\0", "-")


def format_line(marked: str, plain_marker: str = "-") -> str:
    """Return a line for `marked` that applies to all orthographies."""
    return f"{extract_spelling(marked)};{_format_field(marked, plain_marker)}"


def _detect_plain_marker(text: str, options: ReadOptions) -> str:
    """Return the marker of a plain break in `text`. Some files classify no break, and use `·` for all."""
    return "·" if options.middle_dot != "none" and text.count("·") > text.count("-") * 10 else "-"


def _replace_field(line: str, field_number: int, field: str) -> str:
    """Return `line` with `field` at `field_number`, keeping its spaces.

    A short line is padded with empty fields.
    """
    content = line.partition("#")[0].rstrip()
    fields = content.split(";")
    fields += [f"-{number}-" for number in range(len(fields) + 1, field_number + 1)]
    fields[field_number - 1] = fields[field_number - 1].replace(fields[field_number - 1].strip(), field, 1)
    return ";".join(fields) + line[len(content) :]


def parse_line(line: str, reference: str, options: ReadOptions) -> str:
    """Return the marked text of `line`, spelt like the marked text `reference`.

    Return `reference` itself if their letters differ.
    """
    fields = split_fields(line)
    marked = _parse_field(fields[_find_field_number(fields, options.orthography) - 1], options)
    if marked == reference:
        return reference
    normalised = normalise(marked, "hyphenated", options.language, equals="joint")
    spelling = extract_spelling(reference)
    if not (text := transfer_breaks(escape_hyphens(spelling), normalised.text, options.language)):
        return reference
    return transfer_to_spelling(normalised.marked[0], spelling) if normalised.marked else text


def update_line(line: str, marked: str, options: ReadOptions, *, force_all_gaps: bool = False) -> str:
    """Return `line` with the breaks of `marked` in the orthography's field. Only the gaps that differ change.

    Alternatives such as `[=s/s=]` hold more information than an entry can. They are preserved even if one of
    their gaps differs, unless `force_all_gaps` is true and neither alternative has the breaks of `marked`.
    """
    fields = split_fields(line)
    if not (field_number := _find_field_number(fields, options.orthography)):
        return _replace_field(
            line, EXCLUSIVE_FIELD_BY_ORTHOGRAPHY[options.orthography or "reformed"], _format_field(marked)
        )
    if (old_marked := parse_line(line, marked, options)) == marked:
        return line
    field = fields[field_number - 1]
    new_line = _replace_field(line, field_number, _edit_field_gaps(field, old_marked, marked, options))
    if force_all_gaps and not _has_hyphenation(new_line, marked, options):
        return _replace_field(line, field_number, _format_field(marked, _detect_plain_marker(field, options)))
    return new_line


def replace_literal_field(options: ReadOptions, line: str, old_marked: str, new_marked: str) -> str:
    """Return `line` with `new_marked` in the orthography's field, or "" unless that is `old_marked`."""
    fields = split_fields(line)
    field_number = _find_field_number(fields, options.orthography)
    marker = _detect_plain_marker(field := fields[field_number - 1], options)
    if field != _format_field(old_marked, marker):
        return ""
    return _replace_field(line, field_number, _format_field(new_marked, marker))


def _has_hyphenation(line: str, marked: str, options: ReadOptions) -> bool:
    """Return whether `line` is read as `marked`, or has its breaks in one of its two alternatives."""
    choices = (re.sub(r"\[([^][/]*)/([^][]*)\]", group, line) for group in (r"\1", r"\2") if "[" in line)
    return parse_line(line, marked, options) == marked or any(
        to_plain_text(parse_line(choice, marked, options)) == to_plain_text(marked) for choice in choices
    )


def _edit_field_gaps(field: str, old_marked: str, new_marked: str, options: ReadOptions) -> str:
    def format_marks(raw_text: str, token: GapToken, marks: str) -> str:
        prefix, suffix = raw_text[: token.start], raw_text[token.start + len(token.marks) :]
        if marks and (_BREAK_AT_END.search(prefix) or _BREAK_AT_START.match(suffix)):
            return token.marks
        return _format_field(marks, _detect_plain_marker(field, options))

    def tokenise(raw_text: str) -> Iterator[GapToken]:
        for match in _TOKEN.finditer(raw_text):
            letters = strip_breaks(to_plain_text(_parse_field(match["letters"], options)))
            yield GapToken(match.start(), match["marks"], letters, match.end())

    return edit_gaps(field, old_marked, new_marked, tokenise, format_marks).replace("~", "-")


def remove_word(line: str, options: ReadOptions) -> str:
    """Return `line` with the orthography's fields emptied, or "" if no field remains.

    A field that several orthographies share is emptied for all of them.
    """
    if line.count(";") == 1:
        return ""
    while field_number := _find_field_number(split_fields(line), options.orthography):
        line = _replace_field(line, field_number, f"-{field_number}-")
    return "" if all(map(_EMPTY_FIELD.fullmatch, split_fields(line)[1:])) else line
