"""The patterns, exceptions and credits of an export, adapted so that other programs give our breaks."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from hyphsite.errors import InputError
from patterns.engine.dic_rules import DicRules, derive_tex_rules
from patterns.engine.pattern_table import Digits, PatternTable, compute_word_levels
from patterns.formats.libhyphen import convert_to_tex
from patterns.formats.overrides import MAX_DIGIT, compute_override_digits, find_wrong_gaps
from patterns.formats.pattern_file import (
    PatternMetadata,
    can_match,
    format_excerpt,
    normalise_exceptions,
    normalise_patterns,
)
from wordlists.core.text.characters import detect_main_script, get_script, is_combining
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks, to_lower

if TYPE_CHECKING:
    from patterns.engine.hyphenator import Hyphenator

MAX_EDGE_GUARD_COUNT = 10_000  # for one distance from a word's edge
# Latin, Greek and Cyrillic have their accented letters in several blocks of Unicode.
EUROPEAN_LETTERS = "".join(map(chr, [*range(0x250), *range(0x370, 0x530), *range(0x1E00, 0x2000)]))


@dataclass(frozen=True)
class PatternPackage(PatternMetadata):
    """Patterns, exceptions and metadata to export in any format."""

    patterns: tuple[str, ...]
    exceptions: tuple[str, ...] = ()  # As in a `.wlh` file.
    generation_minimums: tuple[int, int] = (2, 2)  # Left and right.
    typesetting_minimums: tuple[int, int] = (2, 2)
    provenance_lines: tuple[str, ...] = ()  # How the patterns were made, and their sources' credits.
    alphabet: str = ""  # The letters of the word list, of which the patterns may hold only some.
    # Minimums that programs may use regardless of the file, as TeX does. If they are smaller than
    # `generation_minimums`, patterns are added that forbid the breaks in between.
    runtime_minimums: tuple[int, int] | None = None
    rules: DicRules | None = None

    @property
    def tag(self) -> str:
        """The language in the form `cs-CZ`, which is safe in a file name.

        Raises InputError if it is malformed.
        """
        tag = self.language.replace("_", "-") or "und"
        if not re.fullmatch(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,16}", tag):
            raise InputError(f"{format_excerpt(self.language)} is not a language tag such as cs or en-GB.")
        language, *subtags = tag.lower().split("-")
        cased_subtags = [
            subtag.upper() if len(subtag) == 2 else subtag.title() if len(subtag) == 4 else subtag
            for subtag in subtags
        ]
        return "-".join([language, *cased_subtags])

    @property
    def full_title(self) -> str:
        name = self.language_name or self.language
        return self.title or (f"Hyphenation patterns for {name}" if name else "Hyphenation patterns")

    @property
    def credits(self) -> list[str]:
        """Printable lines with the title, version, copyright, authors, licence and provenance."""
        fields = [
            ("Version", self.version),
            ("Copyright", self.copyright),
            *(("Author", author) for author in self.authors),
            ("Licence", self.licence),
        ]
        field_lines = (f"{label}: {value}" for label, value in fields if value)
        return sanitise_lines([self.full_title, *field_lines, *self.provenance_lines])

    def build_hyphenator(self, minimums: tuple[int, int] | None = None) -> "Hyphenator":
        """Return a hyphenator with `minimums`, which default to `typesetting_minimums`."""
        from patterns.engine.hyphenator import Hyphenator  # numba is slow to load

        left, right = minimums or self.typesetting_minimums
        return Hyphenator(self.patterns, self.exceptions, left, right, self.language, self.rules)


def build_trained_package(
    patterns: Sequence[str],
    exceptions: Sequence[str],
    minimums: tuple[int, int],
    language: str,
    alphabet: str,
) -> PatternPackage:
    """Return the package of `patterns` and `exceptions`, trained with `minimums` on words in `alphabet`."""
    return PatternPackage(
        tuple(patterns),
        tuple(exceptions),
        language=language,
        generation_minimums=minimums,
        typesetting_minimums=minimums,
        alphabet=alphabet,
        rules=derive_tex_rules([alphabet]),
    )


def format_hyph_stem(package: PatternPackage) -> str:
    """Return the hyph-utf8 file name without its extension, such as `hyph-cs`."""
    return f"hyph-{package.tag.lower()}"


def format_better_tag(language: str) -> str:
    """Return the tag of the preferred-break set, which is loaded beside that of `language`: `de-x-better`."""
    return f"{language or 'und'}{'-x' * ('-x-' not in language.lower().replace('_', '-'))}-better"


def sanitise_lines(texts: Iterable[str]) -> list[str]:
    """Split `texts` into lines, and replace characters that would end a comment or that XML forbids."""
    lines = (line for text in texts for line in text.splitlines() or [""])
    return [re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", line).rstrip() for line in lines]


def format_comment_lines(texts: Iterable[str]) -> list[str]:
    """Return `texts` as sanitised lines that start with `%`."""
    return [f"% {line}".rstrip() for line in sanitise_lines(texts)]


def format_xml_prologue(package: PatternPackage) -> list[str]:
    """Return the lines of an XML declaration, and of a comment with the credits of `package`."""
    return [
        '<?xml version="1.0" encoding="UTF-8"?>',
        "<!--",
        # A comment may not hold two hyphens in a row.
        *(line.replace("--", "- -").replace("--", "- -") for line in package.credits),
        "-->",
    ]


def encode_lines(lines: Iterable[str]) -> bytes:
    """Return `lines` in UTF-8, each terminated by a newline."""
    return "".join(f"{line}\n" for line in lines).encode()


def build_zip(files: dict[str, bytes]) -> bytes:
    """Return a reproducible ZIP archive of `files`: it has fixed timestamps and no compression."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # A readable Unix file.
            archive.writestr(entry, data)
    return buffer.getvalue()


@dataclass
class PortablePackage:
    """A normalised package, with the hyphenator's implicit behaviour expressed as patterns.

    Other programs then give the same breaks. Every apostrophe is still `'`.
    """

    package: PatternPackage

    @cached_property
    def table(self) -> PatternTable:
        package = self.package
        return normalise_patterns(
            convert_to_tex(package.patterns, package.rules, package.language), package.language
        )

    @cached_property
    def exceptions(self) -> list[str]:
        """The exceptions, split at real hyphens, since programs look up each part separately."""
        texts = normalise_exceptions(self.package.exceptions, self.package.language)
        parts = [part for text in texts if "--" in text for part in text.split("--")]
        texts_by_spelling = {
            strip_breaks(text): text for text in [*parts, *(text for text in texts if "--" not in text)]
        }
        for word in texts_by_spelling:
            if "." in word or not can_match(word):
                raise InputError(f"The exception {format_excerpt(texts_by_spelling[word])} is not a word.")
        left, right = self.package.typesetting_minimums
        # LuaTeX would break an exception even outside the minimums.
        return [
            insert_breaks(word, (gap for gap in parse_breaks(text) if left <= gap <= len(word) - right))
            for word, text in sorted(texts_by_spelling.items())
        ]

    @cached_property
    def letters(self) -> set[str]:
        alphabet = to_lower(self.package.alphabet, self.package.language)
        return set(filter(can_match, set("".join([*self.table, *self.exceptions, alphabet]))))

    @cached_property
    def script_letters(self) -> set[str]:
        """`letters` and the other letters of their script, for programs that hyphenate only declared letters.

        Italian patterns never contain `à`, yet `città` must be a word.
        """
        script = detect_main_script("".join([*self.table, *self.exceptions]))
        used_letters = [letter for letter in self.letters if script and get_script(letter) == script]
        nearby_characters = to_lower(list_nearby_characters(used_letters), self.package.language)
        candidates = [c for c in EUROPEAN_LETTERS if self.find_capital(c)] + list(nearby_characters)
        same_script_letters = {
            c for c in candidates if script and get_script(c) == script and not c.isupper()
        }
        return self.letters | same_script_letters | set(filter(is_combining, nearby_characters))

    def find_capital(self, letter: str) -> str:
        """Return the character whose lower case is `letter`, or "" for `ς` and in a script with no case."""
        capitals = (c for c in (letter.upper(), "İ", "ẞ") if len(c) == 1 and c.isupper())
        return next((c for c in capitals if to_lower(c, self.package.language) == letter), "")

    def build_guarded_table(self, extra_letters: Iterable[str] = ()) -> PatternTable:
        """Return `table` with guards, which forbid breaks before combining marks and at untrained edges."""
        marks = set(filter(is_combining, self.letters.union(extra_letters)))
        edge_guards = self._build_edge_guards()
        if not marks and not edge_guards:
            return self.table
        table = {
            letters: _clear_breaks_before_marks(letters, digits)
            for letters, digits in _compact_levels(self.table).items()
        }
        # Only a pattern's last digit can still fall before a mark.
        mark_guard_digit = _compute_inhibiting_digit(digits[-1] for digits in table.values())
        guards = [(mark, 0, mark_guard_digit) for mark in marks]
        edge_guard_digit = _compute_inhibiting_digit(digit for digits in table.values() for digit in digits)
        for letters, gap, digit in [
            *guards,
            *((letters, gap, edge_guard_digit) for letters, gap in edge_guards),
        ]:
            if digit:
                digits = table.get(letters, (0,) * (len(letters) + 1))
                table[letters] = (*digits[:gap], max(digit, digits[gap]), *digits[gap + 1 :])
        return table

    def build_standalone_table(self) -> PatternTable:
        """Return the table for a format that has only patterns, and lists neither exceptions nor letters."""
        marks = list_nearby_characters(filter(is_combining, self.letters))
        return self.declare_apostrophe(self.inline_exceptions(marks))

    def declare_apostrophe(self, table: PatternTable) -> PatternTable:
        """Return `table` with a pattern that has `'`, if that is a letter of the set and no pattern has it.

        A TeX file has no other list of letters. The pattern only forbids a break before a word.
        """
        if self.package.rules or "'" not in self.letters or "'" in "".join([*table, *self.exceptions]):
            return table
        return table | {".'": (0, 2, 0)}

    def _build_edge_guards(self) -> list[tuple[str, int]]:
        """Return a guard's letters and gap for each word start or end that reaches an untrained gap."""
        (left, right), guards = self.package.generation_minimums, list[tuple[str, int]]()
        runtime_left, runtime_right = self.package.runtime_minimums or (left, right)
        for distance in range(1, max(left, right)):
            if len(self.letters) ** distance <= MAX_EDGE_GUARD_COUNT:
                sequences = ["".join(sequence) for sequence in product(sorted(self.letters), repeat=distance)]
                guards += [
                    (f".{sequence}", distance + 1)
                    for sequence in sequences
                    if runtime_left <= distance < left
                ]
                guards += [(f"{sequence}.", 0) for sequence in sequences if runtime_right <= distance < right]
        return guards

    def inline_exceptions(self, extra_letters: Iterable[str] = ()) -> PatternTable:
        """Return the guarded table with each exception as a whole-word pattern.

        Such a pattern exceeds the other patterns by one level where they are wrong, and has no digit
        elsewhere. That keeps lines short enough for libhyphen, and leaves the higher levels free for further
        training. Raises InputError if a 9 would have to be overridden.
        """
        table = self.build_guarded_table(extra_letters)
        if not self.exceptions:
            return table
        texts_by_dotted_word = {f".{strip_breaks(text)}.": text for text in self.exceptions}
        table = _compact_levels(
            {letters: digits for letters, digits in table.items() if letters not in texts_by_dotted_word}
        )
        return table | {
            word: self._compute_exception_digits(table, text) for word, text in texts_by_dotted_word.items()
        }

    def _compute_exception_digits(self, table: PatternTable, text: str) -> Digits:
        """Return the digits of the whole-word pattern that makes `table` reproduce the exception `text`."""
        word, (left, right) = strip_breaks(text), self.package.typesetting_minimums
        levels = compute_word_levels(table, word)
        wrong_gaps = find_wrong_gaps(levels, range(1, len(word)), parse_breaks(text))
        if any(levels[gap + 1] == MAX_DIGIT and left <= gap <= len(word) - right for gap in wrong_gaps):
            raise InputError(
                f"The exception {format_excerpt(text)} cannot be written as a pattern: all nine levels are "
                "in use, and nothing outranks the 9 that breaks it. Train at most eight levels."
            )
        overridable_gaps = (gap for gap in wrong_gaps if levels[gap + 1] < MAX_DIGIT)
        return tuple(compute_override_digits(levels, overridable_gaps))


def add_curly_patterns(table: PatternTable) -> PatternTable:
    """Return `table` with a `’` variant of each pattern that has `'`, since programs distinguish the two."""
    return table | {letters.replace("'", "’"): digits for letters, digits in table.items()}


def add_curly_variants(texts: Iterable[str]) -> list[str]:
    """Return `texts`, with each text that has `'` followed by its variant with `’`."""
    return [variant for text in texts for variant in dict.fromkeys([text, text.replace("'", "’")])]


def build_curly_variants(texts: Iterable[str]) -> list[str]:
    """Return only the `’` variants of those `texts` that have `'`."""
    return [text.replace("'", "’") for text in texts if "'" in text]


def has_non_ascii_digit(text: str) -> bool:
    """Return whether `text` has a digit such as Thai `๐`, which some programs read as a level."""
    return not text.isascii() and any(c.isdigit() and not c.isascii() for c in text)


def _compute_inhibiting_digit(digits: Iterable[int]) -> int:
    """Return the even digit that overrides all odd `digits`, or 0 if none is odd. Nothing overrides a 9."""
    return min(max((digit + 1 for digit in digits if digit % 2), default=0), 8)


def _clear_breaks_before_marks(letters: str, digits: Digits) -> Digits:
    return (
        *(
            0 if digit % 2 and is_combining(letter) else digit
            for digit, letter in zip(digits, letters, strict=False)
        ),
        digits[-1],
    )


def _compact_levels(table: PatternTable) -> PatternTable:
    """Renumber the levels consecutively if `table` uses 9, preserving order, parity and every break."""
    used_digits = sorted({digit for digits in table.values() for digit in digits} | {0})
    if used_digits[-1] < MAX_DIGIT:
        return table
    level = 0
    level_by_digit = {}
    for digit in used_digits:
        level += (digit - level) % 2
        level_by_digit[digit] = level
    return {letters: tuple(level_by_digit[digit] for digit in digits) for letters, digits in table.items()}


def list_nearby_characters(letters: Iterable[str]) -> str:
    """Return the aligned 128-character ranges that contain `letters`, and so the marks of their scripts."""
    return "".join(
        chr(128 * block + offset) for block in {ord(c) // 128 for c in letters} for offset in range(128)
    )
