"""Readers for the non-tabular formats: .wlh, .wls and running text."""

import re
from collections.abc import Iterator

import regex
from msgspec.structs import replace

from wordlists.core.text.characters import APOSTROPHES, is_letter, iter_word_spans
from wordlists.formats.batches import (
    BLANK_REASON,
    InputFile,
    NormalisedBatch,
    RawRow,
    normalise_lines,
    normalise_rows,
)
from wordlists.formats.decoding import iter_line_chunks, iter_numbered_lines, sample_lines
from wordlists.formats.detection import (
    STEM_COUNT_LINE,
    find_dominant_mark,
    has_flags,
    is_hyphenated,
    is_mostly_marked,
)

# Hunspell's flags, and fields such as `po:noun`, after a hyphenated word.
_FLAGS = re.compile(r"/(?<=\S/)(?![^\s/{]*\})[^\s/]*(?:[ \t]+\w\w:\S*)*")

_PROSE_TOKEN = regex.compile(
    r"(?:\{[^\s{}/]*/[^\s{}/]*\}|(?<=[<>=])\.+|[^\s,;.:!?¡¿…—/\"“”„‚«»‹›\p{Ps}\p{Pe}])+"
)
_URL_OR_EMAIL = re.compile(r"(?<!\S)\S*?(?:https?://|\bwww\.|\w@\w)\S+")
_DIGIT = re.compile("[0-9]")
_LINE_END_HYPHEN = regex.compile(r"(?r)[\p{L}\p{M}][-‐\u00ad]\s*$")


def infer_hyphen_option(file: InputFile, words: str) -> None:
    """Record the break mark of `words`. If it is not `-`, treat an occasional `-` as a real hyphen."""
    mark = find_dominant_mark(words)
    is_distinct_mark = mark not in "-*" and not (mark == "=" and file.options.equals == "joint")
    if not file.options.hyphen and is_distinct_mark and 0 < 10 * words.count("-") < words.count(mark):
        file.options = replace(file.options, hyphen="letter")
        file.notes.append("Breaks have another mark here, so “-” is read as a real hyphen.")
    record_break_mark(file, words)


def record_break_mark(file: InputFile, words: str, default_mark: str = "-") -> None:
    """Set the break mark of `file.layout` to the dominant one in `words`. A tie goes to `default_mark`."""
    if file.options.hyphen == "letter":
        file.layout.hyphen_mark, default_mark = "-", "="
    words = words.replace(file.layout.hyphen_mark, "")
    if file.options.equals == "joint":
        words, default_mark = words.replace("=", ""), "-"
    file.layout.break_mark = max(default_mark, find_dominant_mark(words), key=words.count)


def read_hyphenated(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return the batches of a .wlh file. Hunspell flags after the words are ignored."""
    text, header_line_count = file.text, 0
    if has_flags(sample_lines(text).split("\n")):
        file.notes.append("What follows “/” is taken for Hunspell's flags, and is not read.")
        if count_line := STEM_COUNT_LINE.match(text):
            file.skip_line(1, count_line[0], "the number of stems")
            file.layout.has_count_line, text, header_line_count = True, text[count_line.end() :], 1
        text = _FLAGS.sub("", text)
    words = re.sub("[#%].*", "", sample_lines(text))
    # A single `-` anywhere in the file needs an interpretation, and the sample may not contain it.
    infer_hyphen_option(file, words + "-" * ("-" not in words and "-" in text))
    if not file.options.equals and "=" in words and re.search(r"\w[<>]\w", words):
        file.notes.append("Each “=” is read as a plain break. If it marks joints, say so in the options.")
    if not is_mostly_marked(words):
        file.notes.append(
            "Few words have a break. If their breaks are just unknown, read them as bare words."
        )
    return (
        normalise_lines(file, line_numbers, chunk, "patgen")
        for line_numbers, chunk in iter_line_chunks(text, header_line_count + 1)
    )


def read_bare(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return the batches of a .wls file, in which every `-` is a real hyphen."""
    if is_mostly_marked(sample_lines(file.text)):
        file.notes.append("Each “-” is read as a real hyphen. For breaks, read the words as hyphenated.")
    return (
        normalise_lines(file, line_numbers, chunk, "bare")
        for line_numbers, chunk in iter_line_chunks(file.text)
    )


def read_prose(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return batches of the distinct words of running text, each with its frequency."""
    sample = sample_lines(file.text)
    if hyphenated := is_hyphenated(sample, file.options.hyphen):
        infer_hyphen_option(file, sample)
    file.notes.append(f"Each word is counted, and read as {'hyphenated' if hyphenated else 'bare'}.")
    rows: dict[str, RawRow] = {}
    for line_number, word in _iter_prose_words(file, hyphenated):
        if word in rows:
            file.stats.repeat_count += 1
        else:
            rows[word] = RawRow(line_number, "", word) if hyphenated else RawRow(line_number, word)
        rows[word].frequency += 1
    return normalise_rows(file, rows.values())


def _iter_prose_words(file: InputFile, hyphenated: bool) -> Iterator[tuple[int, str]]:
    """Yield (line number, word) for each word of running text.

    A word that is divided between lines is skipped, because its hyphen may be either a break or a real
    hyphen.
    """
    ends_mid_word = False
    for line_number, line in iter_numbered_lines(file.text):
        urls = _URL_OR_EMAIL.findall(line) if "@" in line or "//" in line or "www." in line else []
        text = _URL_OR_EMAIL.sub(" ", line) if urls else line
        words = _split_hyphenated_words(text) if hyphenated else _split_bare_words(text)
        for url in urls:
            file.skip_line(line_number, url, "a web or e-mail address")
        if not (words or urls):
            file.skip_line(line_number, line, "a line with no word" if line.strip() else BLANK_REASON)
            continue
        file.stats.extra_word_count += len(words) + len(urls) - 1
        first_index, ends_mid_word = int(ends_mid_word), bool(_LINE_END_HYPHEN.match(line))
        for index, word in enumerate(words):
            if first_index <= index < len(words) - ends_mid_word:
                yield line_number, word
            else:
                file.skip_line(line_number, word, "part of a word that is divided between lines")


def _split_bare_words(line: str) -> list[str]:
    """Return the words of `line`. A token such as `9mm` keeps its digit, so that normalisation rejects it."""
    if not _DIGIT.search(line):
        return [line[start:end] for start, end in iter_word_spans(line)]
    spans = iter_word_spans(_DIGIT.sub("x", line))
    return [word for start, end in spans if any(map(is_letter, word := line[start:end]))]


def _split_hyphenated_words(line: str) -> list[str]:
    """Split `line` only at spaces and punctuation, so that a mistyped word is rejected whole."""
    tokens = (token.strip(APOSTROPHES) for token in _PROSE_TOKEN.findall(line))
    return [token for token in tokens if any(map(is_letter, token))]
