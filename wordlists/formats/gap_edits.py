"""Editing individual gaps of a word in a file's own notation, preserving every other character."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wordlists.core.text.breaks import Break, format_marked_text, parse_marked_text
from wordlists.core.text.characters import INVISIBLE, build_character_class
from wordlists.core.text.normalisation import BREAK_MARKS, DIGITS

_NON_LETTER = build_character_class(BREAK_MARKS | DIGITS | set('.‐‑"<>~' + INVISIBLE))
SPELLING_CHANGE = re.compile(r"\{([^{}/]*)/[^{}]*\}")
_PLAIN_TOKEN = re.compile(rf"((?:{_NON_LETTER}|\s)*)(?:{SPELLING_CHANGE.pattern}|(.))")


class GapToken(NamedTuple):
    """The marks in one gap and the letters after them. `start` and `end` are offsets in the raw text."""

    start: int
    marks: str
    letters: str
    end: int


GapTokeniser = Callable[[str], Iterable[GapToken]]


def edit_gaps(
    raw_text: str,
    old_marked: str,
    new_marked: str,
    tokenise: GapTokeniser,
    format_marks: Callable[[str, GapToken, str], str],
) -> str:
    """Return `raw_text` with the breaks of `new_marked`.

    `raw_text` starts with a word that was read as `old_marked`. `format_marks(raw_text, token, marks)`
    returns, in the file's notation, the `marks` that belong before the token's letters. A gap inside a
    token's letters is not changed.
    """
    spelling, old_breaks = parse_marked_text(old_marked)
    new_breaks = parse_marked_text(new_marked)[1]
    is_retained = iter([break_ in new_breaks for break_ in old_breaks if break_.change])
    raw_text = SPELLING_CHANGE.sub(
        lambda change: change[0] if next(is_retained, True) else change[1], raw_text
    )

    old_marks, new_marks = (
        {break_.gap: break_.marks for break_ in breaks if not break_.change}
        for breaks in (old_breaks, new_breaks)
    )
    token_by_gap = _index_tokens_by_gap(tokenise(raw_text), spelling)
    for gap in sorted({gap for gap, _marks in old_marks.items() ^ new_marks.items()}, reverse=True):
        if (token := token_by_gap.get(gap)) and "·" not in spelling[gap - 1 : gap + 1]:
            marks = format_marks(raw_text, token, new_marks.get(gap, ""))
            raw_text = raw_text[: token.start] + marks + raw_text[token.start + len(token.marks) :]

    token_by_gap = _index_tokens_by_gap(tokenise(raw_text), spelling)
    for break_ in reversed(new_breaks):
        if break_.change and break_ not in old_breaks:
            raw_text = _insert_spelling_change(raw_text, token_by_gap, spelling, break_)
    return raw_text


def _index_tokens_by_gap(tokens: Iterable[GapToken], spelling: str) -> dict[int, GapToken]:
    # The tokenisers treat a real hyphen and the Catalan middle dot as marks, so these are not counted.
    positions = [position for position, letter in enumerate(spelling) if letter not in "-·"]
    token_by_gap, letters = {}, ""
    for token in tokens:
        # The file may have `é` as two code points. The later token is the gap after both.
        letter_count = len(unicodedata.normalize("NFC", letters))
        if letter_count > len(positions):
            break
        token_by_gap[positions[letter_count] if letter_count < len(positions) else len(spelling)] = token
        letters += token.letters
    return token_by_gap


def _insert_spelling_change(
    raw_text: str, token_by_gap: dict[int, GapToken], spelling: str, break_: Break
) -> str:
    """Return `raw_text` with the braces of `break_`, or unchanged if an end of its span has no token."""
    start, end = break_.span
    if start not in token_by_gap or (end not in token_by_gap and end < len(spelling)):
        return raw_text
    braces = SPELLING_CHANGE.search(format_marked_text(spelling, [break_]))
    assert braces
    start_offset = token_by_gap[start].start + len(token_by_gap[start].marks)
    end_offset = (
        token_by_gap[end].start if end in token_by_gap else max(token.end for token in token_by_gap.values())
    )
    return raw_text[:start_offset] + braces[0] + raw_text[max(start_offset, end_offset) :]


def edit_breaks(raw_text: str, old_marked: str, new_marked: str, break_mark: str) -> str:
    """Apply `edit_gaps` in the notation of `.wlh` files and tables, writing new plain breaks as `break_mark`.

    Weights are preserved: `d.o*2mi-nus`, edited to `dom-i-nus`, gives `d.o2m-i-nus`.
    """

    def format_marks(_raw_text: str, token: GapToken, marks: str) -> str:
        return (break_mark if marks == "-" else marks) + "".join(filter(DIGITS.__contains__, token.marks))

    return edit_gaps(raw_text, old_marked, new_marked, _tokenise_plain, format_marks)


def _tokenise_plain(raw_text: str) -> Iterable[GapToken]:
    for match in _PLAIN_TOKEN.finditer(raw_text):
        yield GapToken(match.start(), match[1], match[3] or match[2].replace("·", ""), match.end())
