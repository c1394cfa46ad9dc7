"""Finding the words of prose. A token is text between spaces or dashes, and may have several words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import regex

from wordlists.core.text.characters import iter_word_spans
from wordlists.core.text.normalisation import MAX_WORD_LENGTH
from wordlists.core.text.spelling import get_primary_language
from wordlists.formats.documents.prose import PLACEHOLDER

MAX_FOREIGN_RATIO = 0.9  # Serbian, for example, may be written wholly in its second script

TOKEN = re.compile(f"[^\\s—–…\u200b。，、{PLACEHOLDER}]+")
BREAK_CONTROL = re.compile("[\u00ad\u2060\ufeff]")  # a soft hyphen, or a word joiner

_NOT_PROSE = regex.compile(
    r"[\\=@{}|^]|:/|\w:++\w|\w[_<>]\w|[$%#]\p{L}|&\w++;"  # code, and e-mail and web addresses
    r"|[\p{L}0-9]\.\p{L}|\p{L}\.[0-9]++\.[0-9]"  # a file name, a host name, or an abbreviation such as `e.g.`
    r"|^\W*/\w|/\w[^/]*+/"  # a path
    r"|^[^\w.-]*+(?:--?|\.)\p{Ll}"  # an option or an extension
    r"|\w\(\w{0,2}\)|\w\)\w"  # a function, a manual page, or a word with an optional part
    r"|^\W*+\p{L}\."  # an initial, or a part of an abbreviation such as `z. B.`
)
_DIGIT = re.compile(r"\d")
_SCRIPT_SUBTAG = re.compile(r"[-_]([A-Za-z]{4})(?![^-_])")


def split_token(token: str) -> tuple[tuple[int, str], ...]:
    """Return (start index, word) for each word of `token`. An address, a path or an identifier has none.

    A word that touches a digit, such as `3rd`, is omitted too.
    """
    if (word := token.rstrip(".,;:!?")).isalpha() and len(word) > 1:  # the common case
        return ((0, word),) if len(word) <= MAX_WORD_LENGTH else ()
    if _NOT_PROSE.search(token[: 10 * MAX_WORD_LENGTH]):
        return ()
    words = ((start, token[start:end]) for start, end in iter_word_spans(_DIGIT.sub("x", token)))
    return tuple(item for item in words if len(item[1]) <= MAX_WORD_LENGTH and not _DIGIT.search(item[1]))


def iter_words(paragraph: str) -> Iterator[tuple[int, str]]:
    """Yield (start index, word as written) for each word of `paragraph`."""
    for token in TOKEN.finditer(paragraph):
        for start, word in split_token(token[0]):
            yield token.start() + start, word


def count_words(paragraphs: Iterable[str]) -> Counter[str]:
    """Return the number of occurrences in `paragraphs` of each word as written, in order of appearance."""
    token_counts, word_counts = Counter[str](), Counter[str]()
    for paragraph in paragraphs:
        token_counts.update(TOKEN.findall(paragraph))
    for token, count in token_counts.items():
        for _start, word in split_token(token):
            word_counts[word] += count
    return word_counts


def find_foreign_words(word_counts: Counter[str], language: str) -> set[str]:
    """Return the words of `word_counts` that have no letter in the script of `language`.

    The set is empty if that script is unknown, or if the text is evidently written in another.
    """
    from babel.core import get_global  # It is slow to load.

    likely_tag = get_global("likely_subtags").get(get_primary_language(language), "")
    if not (script := _SCRIPT_SUBTAG.search(language) or _SCRIPT_SUBTAG.search(likely_tag)):
        return set()
    try:
        letter = regex.compile(rf"\p{{Script={script[1]}}}")
    except regex.error:  # a mixture of scripts, such as `Jpan`
        return set()
    words = {word for word in word_counts if not letter.search(word)}
    return (
        words if sum(map(word_counts.__getitem__, words)) < MAX_FOREIGN_RATIO * word_counts.total() else set()
    )
