"""Reading a pattern file in any supported format."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from hyphsite.errors import InputError
from patterns.engine.dic_rules import derive_tex_rules
from patterns.engine.pattern_table import format_pattern_table, parse_pattern_table
from patterns.formats.libhyphen import read_dic
from patterns.formats.pattern_file import (
    PatternFile,
    build_line_error,
    can_match,
    extract_opening_comments,
    format_excerpt,
    format_unmatchable_notes,
    normalise_exceptions,
    normalise_patterns,
    restore_composition,
    strip_digits,
)
from patterns.formats.tex import read_header
from patterns.formats.tex_source import (
    EXCEPTIONS_COMMAND,
    LEFT_MIN_COMMAND,
    PATTERNS_COMMAND,
    RIGHT_MIN_COMMAND,
    TexToken,
    iter_plain_tokens,
    parse_tex_source,
)
from patterns.formats.xml_source import parse_xml_source
from wordlists.core.text.characters import INVISIBLE, describe_character, is_word_character
from wordlists.formats.decoding import decode_text, decompress, strip_compression_suffix

MAX_BYTES = 20_000_000
MAX_PATTERN_CHARACTERS = 600
# Patterns with an ASCII sign such as `/` are dropped, up to this count or 1% of the file, whichever is more.
# Beyond that, or if they are the majority, the sign is a separator or part of a notation for letters.
MAX_SIGN_PATTERN_COUNT = 10
EMPTY_FILE_NOTE = "There is no pattern in this file, so it breaks no word."

IncludeLoader = Callable[[str], bytes | None]  # Returns the contents of an input file, or None.


def detect_pattern_format(data: bytes, name: str) -> str:
    """Return "dic", "xml", "tex" or "pat".

    Raises InputError if `data` is too large or `name` has an export-only format.
    """
    suffix = PurePath(strip_compression_suffix(name)).suffix.lower()
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: a pattern file may have at most {MAX_BYTES // 10**6} MB.")
    if suffix in {".zip", ".oxt"}:
        raise InputError(
            f"{name}: patterns are read from .pat, .pat.txt, .tex, .dic, .xml and .pattern files only."
        )
    if suffix == ".dic" or re.match(rb"(UTF-8|ISO8859-\d+|KOI8-[RU]|microsoft-cp1251)\s*\n", data):
        return "dic"
    data = data.replace(b"\0", b"")  # The zeros are those of UTF-16.
    if suffix in {".xml", ".pattern"} or re.match(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<[?!A-Za-z]", data):
        return "xml"
    has_patterns_command = re.search(rb"(?:^|[\r\n])[^%\r\n]*\\patterns", data)
    return "tex" if suffix == ".tex" or has_patterns_command else "pat"


def read_patterns(
    data: bytes,
    name: str,
    encoding: str = "utf-8",
    language: str = "",
    load_included: IncludeLoader = lambda name: None,
) -> PatternFile:
    """Parse a `.pat`, `.pat.txt`, `.tex`, `.dic` or XML file, or raise InputError.

    The last two declare their own encoding.
    """
    file = _read_file(data, name, encoding, language, load_included)
    # An empty file is no error, since patgen starts from one.
    return replace(file, notes=(*file.notes, EMPTY_FILE_NOTE)) if file.is_empty else file


def _read_file(
    data: bytes, name: str, encoding: str, language: str, load_included: IncludeLoader
) -> PatternFile:
    data = decompress(data)
    file_format = detect_pattern_format(data, name)
    if file_format == "dic":
        return read_dic(data, name, language)
    if file_format == "xml":
        xml = parse_xml_source(data, name)
        file = _build_pattern_file(xml.metadata, xml.patterns, xml.exceptions, name, language)
        return replace(file, rules=None) if xml.apostrophe_is_letter else file
    try:
        text = decode_text(data, encoding)
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None
    lines = [line.strip(f"{INVISIBLE} \t") for line in text.split("\n")]
    if file_format == "pat":
        metadata = PatternFile((), comments=extract_opening_comments(lines))
        return _build_pattern_file(metadata, list(iter_plain_tokens(text, name)), [], name, language)

    source, metadata = parse_tex_source(text, name), read_header(lines)
    if not source.groups and not source.inputs:
        raise InputError(f"{name}: there is no \\patterns{{…}} or \\hyphenation{{…}} that TeX would read.")
    left, right = (
        source.minimums.get(LEFT_MIN_COMMAND, metadata.left),
        source.minimums.get(RIGHT_MIN_COMMAND, metadata.right),
    )
    metadata, language = replace(metadata, left=left, right=right), language or metadata.language
    file = _build_pattern_file(
        metadata,
        source.collect_words(PATTERNS_COMMAND),
        source.collect_words(EXCEPTIONS_COMMAND),
        name,
        language,
    )
    for input_token in {token.text: token for token in source.inputs}.values():
        # An included file may not include others, which prevents cycles.
        included_file = _read_file(
            *_load_input(input_token, name, load_included), encoding, language, lambda name: None
        )
        file = replace(
            file,
            patterns=format_pattern_table(parse_pattern_table(included_file.patterns + file.patterns)),
            exceptions=normalise_exceptions(included_file.exceptions + file.exceptions, language),
            left=file.left or included_file.left,
            right=file.right or included_file.right,
            notes=included_file.notes + file.notes,
            rules=included_file.rules and file.rules,
        )
    return file


def build_include_loader(path: str | Path) -> IncludeLoader:
    """Return a loader of included files from the directory of `path`."""

    def load_included(name: str) -> bytes | None:
        included_path = Path(path).with_name(name)
        return included_path.read_bytes() if included_path.is_file() else None

    return load_included


def _load_input(input_token: TexToken, name: str, load_included: IncludeLoader) -> tuple[bytes, str]:
    """Return the contents and name of the file that `input_token` names.

    Only a file name is accepted, not a path.
    """
    file_name = input_token.text.removesuffix(".tex") + ".tex"
    data = load_included(file_name) if re.fullmatch(r"\w[\w.-]{,100}", file_name) else None
    if data is None:
        reason = f"it reads {format_excerpt(file_name)}. Put that file beside it, or upload the two together."
        raise build_line_error(name, input_token.line, reason)
    return data, file_name


def _build_pattern_file(
    metadata: PatternFile,
    pattern_tokens: list[TexToken],
    exception_tokens: list[TexToken],
    name: str,
    language: str,
) -> PatternFile:
    """Validate and normalise the tokens, and return `metadata` with them.

    Raises InputError for an invalid token.
    """
    patterns, exceptions = (
        [(token.line, token.text) for token in tokens] for tokens in (pattern_tokens, exception_tokens)
    )
    errors = [(*pattern, reason) for pattern in patterns if (reason := find_pattern_error(pattern[1]))]
    tolerance = min(max(MAX_SIGN_PATTERN_COUNT, len(patterns) // 100), len(patterns) // 2)
    for line_number, token, reason in errors:
        if len(errors) > tolerance or not _has_ascii_sign(token):
            raise build_line_error(name, line_number, f"{format_excerpt(token)} is not a pattern: {reason}.")
    for line_number, token in exceptions:
        if "." in token or not can_match(token.replace("-", "")):
            raise build_line_error(
                name,
                line_number,
                f"the exception {format_excerpt(token)} is not a word with - at its breaks.",
            )
    if patterns and not any(re.search("[1-9]", token) for _, token in patterns):
        raise build_line_error(name, patterns[0][0], "no pattern has a digit. Is this a word list?")
    pattern_texts = [token for _, token in patterns]
    pairs = zip(pattern_texts, strip_digits(pattern_texts), strict=True)
    unmatchable_patterns = [token for token, letters in pairs if not can_match(letters)]
    metadata = replace(metadata, notes=metadata.notes + format_unmatchable_notes(unmatchable_patterns))
    language = language or metadata.language
    texts, notes = restore_composition([token for _, token in [*patterns, *exceptions]])
    metadata = replace(metadata, notes=metadata.notes + notes)
    table = normalise_patterns(texts[: len(patterns)], language)
    # To TeX a doubled hyphen is one break, and a hyphen at either end is none.
    words = (re.sub("-+", "-", token).strip("-") for token in texts[len(patterns) :])
    normalised_exceptions = normalise_exceptions(words, language)
    return replace(
        metadata,
        patterns=format_pattern_table(table),
        exceptions=normalised_exceptions,
        rules=derive_tex_rules([*table, *normalised_exceptions]),
    )


def _has_ascii_sign(token: str) -> bool:
    """Return whether `token` is printable, and has a sign that TeX can treat as a letter but no word has."""
    return (
        len(token) <= MAX_PATTERN_CHARACTERS
        and token.isprintable()
        and not re.search(r"[\\{}]|\^\^", token)
        and bool(re.search(r"[!-&(-,/:-@\[-`|~]", token))
    )


def find_pattern_error(token: str) -> str:
    """Return the reason why `token` is not a valid pattern, or "" if it is valid."""
    letters = re.sub("[0-9]", "", token)
    if len(token) > MAX_PATTERN_CHARACTERS:
        return f"it has over {MAX_PATTERN_CHARACTERS} characters"
    if "\\" in token or "^^" in token:
        return "TeX's macros and ^^ codes are not read, so write the letter itself"
    # A sign that words cannot hold, such as the Greek koronis, only makes a pattern that never matches.
    for character in "" if letters.isalpha() else letters.replace(".", "").replace("-", ""):
        if not is_word_character(character) and (character.isascii() or not character.isprintable()):
            return f"it holds {describe_character(character)}"
    if not letters:
        return "it has no letter"
    if re.search("[0-9]{2}", token):
        return "a gap takes one digit"
    if "." in letters[1:-1]:
        return "a dot stands only at the start or the end"
    return ""
