"""Reading Hyphenopoly's option `exceptions`, which has a string of words for each language."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from hyphsite.errors import InputError
from wordlists.core.text.spelling import get_primary_language
from wordlists.formats.batches import InputFile, NormalisedBatch, normalise_rows
from wordlists.formats.exception_lists.word_groups import iter_group_rows

ALL_LANGUAGES = "global"
# The object is either JSON or part of a script, which may have other quotes and comments.
_SPACE = r"(?:\s|//.*+|```.*+)*+"
_PAIR = re.compile(
    rf"""{_SPACE}["']?(?P<language>{ALL_LANGUAGES}|[A-Za-z]{{2,3}}(?:-[\w-]++)?)["']?\s*+:\s*+"""
    rf"""(?P<quote>["'`])(?P<words>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote){_SPACE},?"""
)
EXCEPTIONS_OBJECT = re.compile(
    rf"""(?:\A{_SPACE}|\bexceptions["']?\s*+:\s*+)\{{(?P<pairs>(?:{_PAIR.pattern})++){_SPACE}\}}(?!\s*+\{{)"""
)


def read_hyphenopoly(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return the batches of the words of `file` in its language. Raise `InputError` if it has no object."""
    if not (match := EXCEPTIONS_OBJECT.search(file.text)):
        raise InputError('there is no object such as {"en-us": "ta-ble, pres-ent"} in it')
    rows = iter_group_rows(
        file, _iter_words(file, *match.span("pairs")), lambda *_line: "a line with no word"
    )
    return normalise_rows(file, rows)


def _iter_words(file: InputFile, start: int, end: int) -> Iterator[tuple[int, str, bool]]:
    """Yield (line number, word, whether it is of another language) for the pairs from `start` to `end`."""
    text, own_language = file.text, get_primary_language(file.options.language)
    line_number, offset = 1, 0
    for pair in _PAIR.finditer(text, start, end):
        is_other = own_language and get_primary_language(pair["language"]) not in (
            own_language,
            ALL_LANGUAGES,
        )
        for match in re.compile(r"[^\s,](?:[^,\n]*[^\s,])?").finditer(text, *pair.span("words")):
            line_number += text.count("\n", offset, offset := match.start())
            yield line_number, _decode_escapes(match[0]), bool(is_other)


def _decode_escapes(word: str) -> str:
    """Return `word` with its backslash escapes decoded, or unchanged if one is invalid."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode('"{}"'.format(word.replace("\\'", "'")), type=str)
    return word
