"""What every document reader produces: paragraphs of runs, with their positions in the source."""

import html
import re
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import msgspec
import regex

from wordlists.core.text.spelling import SOFT_HYPHEN

PLACEHOLDER = "\ufffc"  # replaces visible content that is not prose
NO_OFFSET = -1

LETTER = regex.compile(r"\p{L}")
_CHARACTER_REFERENCE = re.compile(r"(&(?:#[0-9]{1,32}|#[xX][0-9a-fA-F]{1,32}|[a-zA-Z][a-zA-Z0-9]{,31});?)")
_ASIAN_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
# The blocks from Hebrew to Myanmar, and those of Ethiopic, Khmer and Mongolian.
_COMPLEX_LETTER = re.compile("[\u0590-\u109f\u1200-\u139f\u1780-\u18af]")

LanguageKey = Literal["language", "asian_language", "complex_language"]


class Style(TypedDict, total=False):
    """The properties of text that decide whether it is prose. A missing key is inherited."""

    language: str
    # Word processors mark the language separately for three groups of scripts.
    asian_language: str
    complex_language: str
    is_code: bool  # or a formula, or other visible content that is not prose
    is_hidden: bool
    is_heading: bool
    is_superscript: bool


class Run(msgspec.Struct, gc=False):
    """Contiguous text in one style."""

    text: str
    language: str | None  # empty if it is unmarked, and None if `text` has no letter
    end: int = NO_OFFSET  # the offset of its end in the source, if soft hyphens may be inserted
    soft_hyphen: str = SOFT_HYPHEN  # the markup of a soft hyphen in this run


Paragraph = list[Run]


@dataclass
class Prose:
    """The paragraphs of one file. A reader adds to them in document order."""

    paragraphs: list[Paragraph] = field(default_factory=list)
    # The languages that a template gives to all text, and that the author may never have chosen.
    default_languages: set[str] = field(default_factory=set)
    _runs: Paragraph = field(default_factory=list)
    _suspended_runs: list[Paragraph] = field(default_factory=list)

    def add_text(self, text: str, style: Style, end: int = NO_OFFSET, soft_hyphen: str = SOFT_HYPHEN) -> None:
        """Append `text` in `style` to the current paragraph. `end` and `soft_hyphen` are as in `Run`."""
        if style.get("is_hidden"):
            return
        if style.get("is_code"):
            run = Run(PLACEHOLDER, None)
        elif LETTER.search(text):
            end = NO_OFFSET if style.get("is_heading") else end
            run = Run(
                text, style.get(_select_language_key(text), style.get("language", "")), end, soft_hyphen
            )
        elif style.get("is_superscript") and text != SOFT_HYPHEN:
            run = Run(" ", None)  # the number of a note or a verse is no part of the adjacent word
        else:
            run = Run(text, None, NO_OFFSET if style.get("is_heading") else end, soft_hyphen)
        self._runs.append(run)

    def add_source(self, source: str, offset: int, style: Style, soft_hyphen: str = SOFT_HYPHEN) -> None:
        """Append `source`, which is HTML or XML character data at `offset` of the file, or at NO_OFFSET."""
        is_editable = offset != NO_OFFSET
        for index, chunk in enumerate(_CHARACTER_REFERENCE.split(source) if "&" in source else [source]):
            offset += len(chunk)
            if text := html.unescape(chunk) if index % 2 else chunk:
                is_aligned = is_editable and len(text) in (1, len(chunk))
                self.add_text(text, style, offset if is_aligned else NO_OFFSET, soft_hyphen)

    def end_paragraph(self) -> None:
        if self._runs:
            if any(run.language is not None for run in self._runs):
                self.paragraphs.append(self._runs)
            self._runs = []

    def open_paragraph(self) -> None:
        """Start a paragraph that may interrupt the current one, as a note does."""
        self._suspended_runs.append(self._runs)
        self._runs = []

    def close_paragraph(self) -> None:
        """End the paragraph of the last `open_paragraph`, and resume the one that it interrupted."""
        self.end_paragraph()
        self._runs = self._suspended_runs.pop()


def _select_language_key(text: str) -> LanguageKey:
    """Return the key of `Style` that has the language of `text`, by the script of its first letter."""
    if not text.isascii() and (letter := LETTER.search(text)):
        if _COMPLEX_LETTER.match(letter[0]):
            return "complex_language"
        if _ASIAN_LETTER.match(letter[0]):
            return "asian_language"
    return "language"
