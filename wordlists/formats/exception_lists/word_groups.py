"""Converting the words of a file that has several on a line to rows, and counting its other lines."""

from collections.abc import Callable, Iterable, Iterator

from wordlists.formats.batches import (
    BLANK_REASON,
    InputFile,
    RawRow,
)
from wordlists.formats.decoding import iter_numbered_lines

OTHER_LANGUAGE_REASON = "a word of another language"


def iter_group_rows(
    file: InputFile, words: Iterable[tuple[int, str, bool]], describe_line: Callable[[int, str], str]
) -> Iterator[RawRow]:
    """Yield the rows of a `file` that may have several words on a line, and record its other lines.

    `words` are (line number, hyphenation, whether it is of another language). `describe_line(line_number,
    line)` returns the reason for skipping a line on which no word starts.
    """
    start_lines = set[int]()
    for line_number, word, is_other_language in words:
        file.stats.extra_word_count += line_number in start_lines
        start_lines.add(line_number)
        if is_other_language:
            file.skip_line(line_number, word, OTHER_LANGUAGE_REASON)
        else:
            yield RawRow(line_number, "", word)
    for line_number, line in iter_numbered_lines(file.text):
        if line_number not in start_lines:
            file.skip_line(
                line_number, line, describe_line(line_number, line) if line.strip() else BLANK_REASON
            )
