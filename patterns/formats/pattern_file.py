"""The result type of every pattern reader, and the normalisation that the readers share."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from hyphsite.errors import InputError
from patterns.engine.dic_rules import DicRules
from patterns.engine.pattern_table import PatternTable, parse_pattern_table, split_pattern
from wordlists.core.text.characters import is_combining, is_word_character
from wordlists.core.text.spelling import compute_key, to_lower

if TYPE_CHECKING:
    from patterns.engine.hyphenator import Hyphenator


@dataclass(frozen=True, kw_only=True)
class PatternMetadata:
    """The metadata of a pattern file, for both reading and writing."""

    language: str = ""  # A BCP 47 tag.
    language_name: str = ""
    title: str = ""
    version: str = ""
    copyright: str = ""
    authors: tuple[str, ...] = ()  # `Name` or `Name <contact>`.
    licence: str = ""


@dataclass(frozen=True)
class PatternFile(PatternMetadata):
    """A parsed pattern file. Minimums are None, and texts are empty, where the file does not state them."""

    patterns: tuple[str, ...]
    exceptions: tuple[str, ...] = ()  # As in a `.wlh` file, in lower case.
    left: int | None = None  # For typesetting.
    right: int | None = None
    generation_minimums: tuple[int, int] | None = None
    comments: str = ""  # The file's opening comments, where its makers put their credits.
    notes: tuple[str, ...] = ()  # What the user should know about how the file was read.
    rules: DicRules | None = None

    @property
    def size(self) -> int:
        """The number of patterns, including those in `rules`."""
        return len(self.patterns) + (self.rules.pattern_count if self.rules else 0)

    @property
    def is_empty(self) -> bool:
        return not (self.size or self.exceptions)

    def resolve_minimums(self, left: int | None = None, right: int | None = None) -> tuple[int, int]:
        """Return `left` and `right`. Each defaults to the file's value, and then to 2."""
        return left or self.left or 2, right or self.right or 2

    def build_hyphenator(self, minimums: tuple[int, int], language: str = "") -> "Hyphenator":
        """Return a hyphenator with `minimums`. `language` defaults to the file's."""
        from patterns.engine.hyphenator import Hyphenator  # numba is slow to load

        return Hyphenator(self.patterns, self.exceptions, *minimums, language or self.language, self.rules)


def build_line_error(name: str, line_number: int, reason: str) -> InputError:
    """Return an InputError with `reason`, located at `line_number` of the file `name`."""
    return InputError(f"{name}, line {line_number}: {reason}")


def format_excerpt(text: str) -> str:
    """Return `text` quoted, truncated to 40 characters and made printable, for a one-line message."""
    return "“" + "".join(c if c.isprintable() else "�" for c in text[:40]) + "…" * (len(text) > 40) + "”"


def format_unmatchable_notes(patterns: Sequence[str]) -> tuple[str, ...]:
    """Return a note on `patterns`, which no word can match, if there are any."""
    if not patterns:
        return ()
    return (
        f"Patterns that no word can match are not used: {len(patterns):,}, "
        f"such as {format_excerpt(patterns[0])}.",
    )


def parse_language_tag(path: str) -> str:
    """Return the language tag in a file name such as `hyph_cs_CZ.dic` or `hyph-cs.tex`, or ""."""
    match = re.match(r"hyph[-_]([a-z]{2,3}(?:[-_][A-Za-z0-9]{1,8})*)\.", PurePath(path).name)
    return match[1] if match else ""


def split_lines(text: str) -> list[str]:
    """Split `text` at CRLF, CR and LF only."""
    return re.split("\r\n|\r|\n", text)


def strip_digits(patterns: Iterable[str]) -> list[str]:
    """Return the letters of each of `patterns`. This is much faster than `split_pattern` on each."""
    return "\n".join([*patterns, ""]).encode().translate(None, b"0123456789").decode().split("\n")[:-1]


def can_match(letters: str) -> bool:
    """Return whether a word can contain `letters`. Words are split at their hyphens before matching."""
    inner = letters.removeprefix(".").removesuffix(".")
    return inner.isalpha() or (inner != "" and all(is_word_character(c) or c == "·" for c in inner))


def collect_prefixes(keys: Iterable[str]) -> set[str]:
    """Return the non-empty prefixes of `keys`, which are the nodes of their trie."""
    return {key[:end] for key in keys for end in range(1, len(key) + 1)}


def can_encode(text: str, codec: str) -> bool:
    """Return whether `codec` can represent `text`."""
    return text.encode(codec, "replace").decode(codec) == text


def extract_opening_comments(lines: Iterable[str]) -> str:
    """Return the text of the comments that precede the first pattern in `lines`."""
    comments = []
    for line in lines:
        if line.startswith(("%", "#")):
            comments.append(line.lstrip("%#").removeprefix(" ").rstrip())
        elif line.strip() and "HYPHENMIN" not in line:
            break
    return "\n".join(comments).strip()


def normalise_patterns(patterns: Iterable[str], language: str) -> PatternTable:
    """Return a table of the `patterns` that can match, in lower case and with `'` as the only apostrophe."""
    table = parse_pattern_table(to_lower(pattern, language) for pattern in patterns)
    return {letters: digits for letters, digits in table.items() if can_match(letters)}


def normalise_exceptions(texts: Iterable[str], language: str) -> tuple[str, ...]:
    """Return `texts` in lower case, sorted, with one hyphenation per word. The last one wins, as in TeX."""
    lowered = (to_lower(text, language) for text in texts)
    return tuple(text for _, text in sorted({compute_key(text): text for text in lowered}.items()))


def restore_composition(texts: Sequence[str]) -> tuple[Sequence[str], tuple[str, ...]]:
    """Return `texts`, composed if all are decomposed, and a note if any is not in NFC.

    Programs match text without normalising it, so authors list non-NFC forms deliberately, and those are
    preserved. Only a file with no composed letter is assumed to have been decomposed by the program that
    saved it.
    """
    spellings = strip_digits(texts)
    if unicodedata.is_normalized("NFC", "\n".join(spellings)):
        return texts, ()
    non_nfc_texts = [
        text
        for text, spelling in zip(texts, spellings, strict=True)
        # A mark by itself is in most of our own exports, to forbid a break before it.
        if not unicodedata.is_normalized("NFC", spelling) and (spelling[1:] or not is_combining(spelling))
    ]
    if not non_nfc_texts:
        return texts, ()
    summary = f"{len(non_nfc_texts):,}, such as {format_excerpt(non_nfc_texts[0])}"
    if unicodedata.is_normalized("NFD", " ".join(spellings)):
        note = (
            f"All accents in this file are separate characters. They were joined to their letters: {summary}."
        )
        return list(map(_compose_pattern, texts)), (note,)
    return texts, (
        f"Patterns and exceptions for text that is not in NFC: {summary}. They are exported as they are, and "
        "match no word here, since Hyphsite puts words into NFC.",
    )


def _compose_pattern(pattern: str) -> str:
    if unicodedata.is_normalized("NFC", split_pattern(pattern)[0]):
        return pattern
    # A digit between a letter and its accent would prevent composition, and no break falls there.
    joined = re.sub("[0-9]+(?=(.))", lambda match: "" if is_combining(match[1]) else match[0], pattern)
    return unicodedata.normalize("NFC", joined)
