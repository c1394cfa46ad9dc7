"""Detecting a file's format from its name and a sample of its lines."""

import re
from collections import Counter

from hyphsite.errors import InputError
from wordlists.core.text.characters import build_character_class
from wordlists.core.text.normalisation import BREAK_MARKS
from wordlists.core.text.spelling_changes import strip_spelling_changes
from wordlists.formats.decoding import sample_lines, strip_compression_suffix
from wordlists.formats.exception_lists.detection import detect_exception_format, detect_line_format
from wordlists.formats.options import FORMATS, HYPHEN_CHOICES, AmbiguousInputError

FORMAT_BY_EXTENSION = {
    "wlh": "wlh",
    "wls": "wls",
    "wl": "wl",
    "wortliste": "wortliste",
    "csv": "csv",
    "tsv": "tsv",
    "dic": "dic",
    "tex": "tex",
    "jsonl": "wiktionary",
}
PATTERN_FILE_MESSAGE = "this file holds hyphenation patterns, not words"
MARK = re.compile(build_character_class(BREAK_MARKS | set("‐<>")))
STEM_COUNT_LINE = re.compile(r"[ \t]*[0-9]+[ \t]*\n")  # the first line of a Hunspell dictionary
_INNER_MARK = f".{MARK.pattern}."
# Thresholds for the fraction of a list's longer words that contain a mark. Real hyphens reach the first in
# few languages, and the second in none.
AMBIGUOUS_MARKED_RATIO, HYPHENATED_MARKED_RATIO = 0.15, 0.5
MIN_SAMPLE_SIZE = 10  # words; ratios in a smaller sample are not significant


def infer_format_from_name(name: str) -> str:
    """Return the format that the file name `name` implies, or "" if it implies none."""
    base_name = re.split(r"[/\\]", strip_compression_suffix(name).lower())[-1]
    return (
        "wlh" if base_name.startswith("pattmp") else FORMAT_BY_EXTENSION.get(base_name.rpartition(".")[2], "")
    )


def detect_format(text: str, name: str, default_format: str = "", hyphen: str = "") -> str:
    """Return the key of FORMATS that matches `text` and its file name `name`.

    `default_format` applies to a file with one word on each line. `hyphen` is the user's option for the
    meaning of `-`. Pasted text has an empty `name`, and may be prose. Raise `InputError` if the text is not a
    word list, and `AmbiguousInputError` if the user must choose.
    """
    lines = [line.strip()[:300] for line in sample_lines(text).split("\n")]
    lines = [line for line in lines if line and line[0] not in "#%"]
    if exception_format := detect_exception_format(text, name):
        return exception_format
    _reject_other_file_types(lines)
    if re.search(r"(?i)\.pat(\.txt)?$", strip_compression_suffix(name)):
        raise InputError(PATTERN_FILE_MESSAGE)
    name_format = infer_format_from_name(name)
    if name_format in ("", "wl", "csv") and _is_wortliste(text, lines):
        return "wortliste"
    if name_format in ("", "dic") and has_flags(lines) and _has_hyphenated_stems(lines, hyphen):
        return "wlh"
    if name_format in ("", "dic") and (line_format := detect_line_format(lines)):
        return line_format
    if name_format in ("wlh", "wls") and not (default_format or hyphen):
        _validate_extension(name_format, lines)
    if name_format:
        return name_format
    if "\\" in text and re.search(r"(?m)^[^%#\n]*\\(babel)?hyphenation\b", text):
        return "tex"
    if lines and lines[0].startswith('{"'):
        return "wiktionary"
    if lines and re.fullmatch("[0-9]+", lines[0]) and _compute_match_ratio(r"^[^\s{]+/\S", lines) > 0.02:
        return "dic"
    if _compute_match_ratio(r'^"?[0-9]+"?[\s,;]+\S+$|^\S+?[\s,;]+"?[0-9]+"?$', lines) > 0.5:
        return "frequency"
    # The last columns of a table may be empty on most of its lines.
    if _compute_match_ratio(r"\t\s*[^\s#%]", lines) > (0.5 if default_format or not name else 0):
        return "tsv"
    if _compute_match_ratio(r"^[^\s;=]+;\S*=", lines) > 0.3 and not _compute_match_ratio(
        r";\S*\w[<>]", lines
    ):
        # If `-` also marks breaks, `=` is a joint. A .wl file has no joints, but a table may.
        return "csv" if _compute_match_ratio(r"^[^\s;-]+;\S*-", lines) > 0.1 else "wl"
    if _is_table(lines, has_name=bool(name)):
        return "csv"
    if not name and _compute_match_ratio(r"\S[\s,;]+[^\s#%]", lines) >= 0.5:
        return "text"
    if not default_format and len(lines) > 2 and _compute_match_ratio(r"^(\S+\s+){3}\S", lines) > 0.6:
        message = "this is running text, not a word list"
        raise AmbiguousInputError(message, "format", {"text": "Take the words of the text"})
    return default_format or ("wlh" if is_hyphenated("\n".join(lines), hyphen) else "wls")


def has_flags(lines: list[str]) -> bool:
    """Return whether the words in `lines` are followed by `/FLAGS`. An occasional `and/or` does not count."""
    flagged_lines = [line for line in lines if re.match(r"\s*[^\s#%/,;{]+/[^\s/]", line)]
    ratio = len(flagged_lines) / max(len(lines), 1)
    return (ratio > 0.05 and _compute_match_ratio(r"/\S*[A-Z0-9]", flagged_lines) > 0.5) or (
        ratio > 0.3 and len(flagged_lines) > 1
    )


def _has_hyphenated_stems(lines: list[str], hyphen: str) -> bool:
    """Return whether the stems in `lines` have breaks. In an ambiguous case, their hyphens count as real."""
    stems = "\n".join(line.partition("/")[0] for line in lines if not line.isdecimal())
    if _compute_match_ratio(r"[\t,;]", stems.split("\n")) > 0.5:
        return False
    stems = re.sub(r"(?m)(\t| \w\w:).*", "", stems)  # Hunspell's morphological fields
    ratio, word_count = compute_marked_ratio(re.sub("[-‐]", "", stems) if hyphen == "letter" else stems)
    if find_dominant_mark(stems) == "-" and hyphen != "break":
        return ratio > HYPHENATED_MARKED_RATIO and word_count > 1
    return ratio >= AMBIGUOUS_MARKED_RATIO


def _is_wortliste(text: str, lines: list[str]) -> bool:
    """Return whether `text` is a wortliste.

    Most of its lines look like those of any table. Its distinctive syntax may occur on only a few lines,
    anywhere.
    """
    if _compute_match_ratio(r"^[^\s;]+ *; *[^\s;]", lines) <= 0.5:
        return False
    if re.search(r"; *-[2-7]- *;", text):
        return True
    # A table may also have break kinds. A wortliste has no header and no numbers.
    first_cells = [
        re.sub(r"\W", "", strip_spelling_changes(cell)).lower()
        for cell in lines[0].partition("#")[0].split(";")
    ]
    has_header = len(set(first_cells) - {""}) > 1 and "[" not in lines[0]
    is_table = has_header or _compute_match_ratio(r"^[^#]*; *[0-9]", lines) > 0.5
    return not is_table and _compute_match_ratio(r"^[^\s;]+;[^\s;]*\w([<>]+\w|\{\w+/)", lines) > 0.005


def _validate_extension(format: str, lines: list[str]) -> None:
    """Raise `AmbiguousInputError` if `lines` contradict the `format` that the extension implies.

    Reading real hyphens as breaks, or the reverse, would corrupt every word.
    """
    ratio, word_count = compute_marked_ratio("\n".join(lines))
    choices = {name: FORMATS[name].partition(" (")[0] for name in ("wlh", "wls")}
    if format == "wls" and ratio >= HYPHENATED_MARKED_RATIO and word_count >= 2 * MIN_SAMPLE_SIZE:
        raise AmbiguousInputError(
            "its name says that the words are bare, but most have a hyphen", "format", choices
        )
    if format == "wlh" and ratio < AMBIGUOUS_MARKED_RATIO and word_count >= 10 * MIN_SAMPLE_SIZE:
        raise AmbiguousInputError(
            "its name says that the words are hyphenated, but few have a break", "format", choices
        )


def _reject_other_file_types(lines: list[str]) -> None:
    """Raise `InputError` if `lines` are HTML, XML, RTF or hyphenation patterns."""
    head = "\n".join(lines[:50])
    if re.match(r"<[!?a-zA-Z]", head) and (
        re.search(r"(?i)<!doctype|<html|<\?xml", head) or _compute_match_ratio(r"</?\w+.*>", lines) > 0.5
    ):
        raise InputError("this is a web page or XML, not a word list; download the raw file instead")
    if head.startswith("{\\rtf"):
        raise InputError("this is rich text (RTF), not a word list; save it as plain text")
    if re.search(r"\\patterns\b|HYPHENMIN\b|NEXTLEVEL", head):
        raise InputError(PATTERN_FILE_MESSAGE)
    # Weighted words also have digits, but they have breaks, and rarely a digit after a letter.
    tokens = [line for line in lines if not re.search(r"[\s,;/]", line)]
    digit_ratio = _compute_match_ratio("[0-9]", tokens)
    inner_digit_ratio = _compute_match_ratio("[^0-9][0-9]", tokens)
    if (
        len(tokens) > len(lines) / 2
        and digit_ratio > 0.7
        and inner_digit_ratio > 0.25
        and _compute_match_ratio(MARK.pattern, tokens) < 0.1
    ):
        raise InputError(PATTERN_FILE_MESSAGE)


def _is_table(lines: list[str], has_name: bool) -> bool:
    """Return whether most `lines` have the same cell count.

    Pasted words separated by commas are not a table.
    """
    if len(lines) < 2:
        return False
    unquoted_lines = [line.replace('"', "") for line in lines]
    if _compute_match_ratio(r"^[0-9]+ +\S+ +[0-9]|^\S+( +[0-9.]+){2,}$", unquoted_lines) > 0.5:
        return True
    for delimiter in ",;":
        delimiter_count, line_count = Counter(line.count(delimiter) for line in lines).most_common(1)[0]
        spaced_ratio = _compute_match_ratio(r"\w \w" if has_name else r"\w \w|, \D", lines)
        if delimiter_count and line_count > len(lines) / 2 and spaced_ratio < 0.5:
            return True
    return False


def _compute_match_ratio(pattern: str, lines: list[str]) -> float:
    return sum(map(bool, map(re.compile(pattern).search, lines))) / max(len(lines), 1)


def compute_marked_ratio(words: str) -> tuple[float, int]:
    """Return the fraction of the longer words in `words` that contain a mark, and their total count."""
    tokens = words.split()
    long_tokens = [token for token in tokens if len(token) > 4] or tokens
    # Most words of a list may be short. It is still hyphenated if its longest words have breaks.
    tokens_by_length = sorted(long_tokens, key=lambda token: len(MARK.sub("", token)))
    longest_tokens = tokens_by_length[-len(long_tokens) // 10 :]
    if len(longest_tokens) >= MIN_SAMPLE_SIZE and _compute_match_ratio(_INNER_MARK, longest_tokens) > 0.9:
        return 1, len(long_tokens)
    return _compute_match_ratio(_INNER_MARK, long_tokens), len(long_tokens)


def is_mostly_marked(words: str) -> bool:
    """Return whether at least HYPHENATED_MARKED_RATIO of the longer words in `words` contain a mark."""
    return compute_marked_ratio(words)[0] >= HYPHENATED_MARKED_RATIO


def is_hyphenated(words: str, hyphen: str, min_ratio: float = HYPHENATED_MARKED_RATIO) -> bool:
    """Return whether to read `words` as hyphenated. `hyphen` is the user's option for the meaning of `-`.

    Raise `AmbiguousInputError` if the ratio of words with a `-` is significant, but below `min_ratio`.
    """
    if hyphen == "break" and "-" in words:
        return True
    words = re.sub("[-‐]", "", words) if hyphen == "letter" else words
    ratio, word_count = compute_marked_ratio(words)
    if AMBIGUOUS_MARKED_RATIO <= ratio < min_ratio and ratio * word_count >= MIN_SAMPLE_SIZE:
        if find_dominant_mark(words) != "-":
            return True
        message = f"{ratio:.0%} of its longer words have a hyphen, which may be a break or a real hyphen"
        raise AmbiguousInputError(message, "hyphen", HYPHEN_CHOICES)
    return ratio >= min_ratio


def find_dominant_mark(words: str) -> str:
    """Return the break mark that occurs most often in `words`."""
    return max(sorted(BREAK_MARKS), key=words.count)
