"""Writing the exception lists of Paratext, LibreOffice, InDesign and Hyphenopoly."""

import re
from collections.abc import Iterator

import msgspec

from wordlists.core.blocks import has_status
from wordlists.core.entries import Status
from wordlists.core.text.breaks import parse_marked_text, to_plain_text
from wordlists.core.text.spelling import convert_marks, split_text_at_hyphens, strip_breaks
from wordlists.core.text.strings import Mask, Strings
from wordlists.formats.batches import FileLayout
from wordlists.formats.exception_lists.exception_texts import compute_exception_texts, iter_literal_texts
from wordlists.formats.exception_lists.hyphenopoly_reader import ALL_LANGUAGES
from wordlists.formats.exception_lists.line_readers import (
    APPROVAL_MARK,
    LIBREOFFICE_SIGNATURE,
    PARATEXT_LAYOUT,
)
from wordlists.formats.writers import EntryBlocks, ExportContext, compute_agreed_texts, expand_case_variants

MAX_TILDE_COUNT = 3
_PARATEXT_HEADER = (
    "\ufeff#Hyphenated Word List v2.0\r\n"
    f'HardHyphen = "{PARATEXT_LAYOUT.hyphen_mark}"\r\nSoftHyphen = "{PARATEXT_LAYOUT.break_mark}"\r\n'
)


def format_paratext_lines(texts: Strings, is_predicted: Mask, layout: FileLayout) -> Strings:
    """Return a line with the marks of `layout` for each of `texts`. It is approved unless `is_predicted`."""
    words = texts.map_lines(lambda lines: convert_marks(lines, layout.break_mark, layout.hyphen_mark))
    approval_marks = Strings.from_items([APPROVAL_MARK, ""])[is_predicted.astype(int)]
    return Strings.join_columns([approval_marks, words])


def write_paratext(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write the verified words as approved lines, and the predictions as guesses."""
    yield _PARATEXT_HEADER.encode()
    for entries in blocks:
        is_predicted = has_status(entries, [Status.PREDICTED])
        lines = format_paratext_lines(compute_agreed_texts(entries), is_predicted, PARATEXT_LAYOUT)
        yield bytes(lines.data).replace(b"\n", b"\r\n")


def write_libreoffice(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write a user dictionary. LibreOffice matches whole locales, so it names only a tag with a region."""
    locale = context.language.replace("_", "-")
    locale = locale if re.fullmatch("[a-z]{2,3}-[A-Z]{2}", locale) else "<none>"
    yield f"{LIBREOFFICE_SIGNATURE}\nlang: {locale}\ntype: positive\n---\n".encode()
    for texts in iter_literal_texts(blocks, context):
        has_kinds = texts.matches_regex("[<>=~{]")
        lines = texts.map_lines(lambda chunk: convert_marks(chunk, "=")).replace_rows(
            has_kinds, Strings.from_items(map(_format_libreoffice_line, texts[has_kinds]))
        )
        yield re.sub(r"(?m)^[^=[\n]+$", r"\g<0>=", lines.lines).encode()


def _format_libreoffice_line(marked: str) -> str:
    """Return the line for `marked`. A break that changes letters after the line's end is omitted."""
    line, breaks = parse_marked_text(marked)
    spelling = line
    for gap, _marks, change in reversed(breaks):
        if not change:
            line = f"{line[:gap]}={line[gap:]}"
        elif spelling[gap : change.end] == change.after and gap - change.start < 10:
            line = f"{line[:gap]}[{gap - change.start or ''}{change.before}]{line[gap:]}"
    return line


def write_indesign(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write a word list. Its byte-order mark identifies the encoding."""
    yield "\ufeff".encode()
    for entries in expand_case_variants(blocks):
        texts, has_kinds = compute_exception_texts(entries, context.minimums), entries.has_value("marked")
        lines = texts.map_lines(lambda chunk: convert_marks(chunk, "~")).replace_rows(
            has_kinds, Strings.from_items(map(_format_indesign_line, texts[has_kinds]))
        )
        yield re.sub(r"(?m)^[^~\n]+$", r"~\g<0>", lines.lines).replace("\n", "\r\n").encode()


def _format_indesign_line(marked: str) -> str:
    """Return the line for `marked`, with one tilde at its strongest breaks. Spelling changes are omitted."""
    line, breaks = parse_marked_text(marked)
    breaks = [break_ for break_ in breaks if not break_.change]
    strengths = sorted({break_.strength for break_ in breaks}, reverse=True)
    for break_ in reversed(breaks):
        tildes = "~" * min(strengths.index(break_.strength) + 1, MAX_TILDE_COUNT)
        line = line[: break_.gap] + tildes + line[break_.gap :]
    return line


def write_hyphenopoly(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write the option as JSON. Its key is `global`, because a language's key must equal the page's `lang`.

    Hyphenopoly reads every hyphen as a break, so a word with a real hyphen is written as its parts.
    """
    words = dict[str, str]()
    for texts in iter_literal_texts(blocks, context):
        for text in texts.map_lines(to_plain_text):
            for part in split_text_at_hyphens(text):
                if part == text or strip_breaks(part) not in words:
                    words[strip_breaks(part)] = part
    yield msgspec.json.encode({ALL_LANGUAGES: ", ".join(words.values())}) + b"\n"
