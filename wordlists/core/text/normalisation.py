"""Converts external input into texts, as `spelling` defines them. No other module does this.

Every step works on a whole chunk of lines, and runs only if the chunk contains a character that requires it.
A clean list therefore costs little more than one pass over its characters.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

import msgspec

from hyphsite.errors import InputError
from hyphsite.translation import gettext as _
from wordlists.core.text import characters
from wordlists.core.text.breaks import (
    KIND_SIGNS,
    has_kinds,
    normalise_marks,
    parse_marked_text,
    to_plain_text,
)
from wordlists.core.text.characters import (
    INVISIBLE,
    build_character_class,
    describe_character,
    find_distinct_characters,
    is_combining,
    is_letter,
    passes_fast_check,
)
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.printed_forms import format_braces_hint, infer_spelling_changes
from wordlists.core.text.spelling import (
    SOFT_HYPHEN,
    compute_key,
    escape_hyphens,
    get_primary_language,
    restore_hyphens,
    strip_breaks,
    to_lower,
)

MAX_WORD_LENGTH = 255
DIGITS = frozenset("0123456789")
BREAK_MARKS = frozenset("-*=·‧•∙⋅|" + SOFT_HYPHEN)
DASH_TO_HYPHEN = str.maketrans("–—−", "---")  # office programs and phones turn a typed hyphen into these

_DISTINCT_MARK = build_character_class(BREAK_MARKS - {"-"})
_HYPHEN_WITH_BREAK = re.compile(
    rf"(?<![-‐])(?:[-‐]{{1,2}}{_DISTINCT_MARK}|{_DISTINCT_MARK}[-‐]{{1,2}})(?![-‐])"
)
_REAL_HYPHEN_WITH_BREAK = re.compile(f"--{_DISTINCT_MARK}|{_DISTINCT_MARK}--")

# Signs of kinds. `=` and `.` also have older meanings, so they are escaped while those are processed.
_AFFIX = "[=.]*[<>~][<>=~.]*"
_AFFIX_OR_JOINT = r"(?:-(?=\.)|\.*[<>=~])[<>=~.]*"
_KIND_SIGNS = frozenset(KIND_SIGNS)
_UNAMBIGUOUS_KIND_SIGN = re.compile(r"[<>~{]|[-=]\.")  # these can only mean kinds
_ESCAPE_TABLE, _UNESCAPE_TABLE = str.maketrans("-=.", "~\1\2"), str.maketrans("\1\2", "=.")
_CHANGE = re.compile(r"\{[^{}/\n]*/[^{}/\n]*\}")
_LETTERS = "(?:--|[^-<>=~.{}/0-9\n])*"
_WELL_FORMED_CHANGE = re.compile(rf"\{{{_LETTERS}/{_LETTERS}(?:-\.*|[<>=~][<>=~.]*){_LETTERS}\}}")

# Only patgen's notation has weights, and `.` for no break.
Notation = Literal["bare", "hyphenated", "patgen"]


class NormalisedLines(msgspec.Struct):
    """The result of `normalise`."""

    text: str  # a line for each input line; a rejected line keeps only a leading weight
    errors: dict[int, str]  # the reason for each rejected line, by its index
    characters: set[str]  # a superset of the characters in `text`
    has_no_empty_line: bool  # true only if no line is empty
    marked: dict[int, str]  # the marked text, without weights, of each line that has kinds


class _LineBuffer:
    """Many lines as one string. Each line also has a line end before it, which is faster to find than `^`."""

    def __init__(self, lines: str) -> None:
        self.text = f"\n{lines}\n"
        self.characters = find_distinct_characters(self.text)
        self.errors: dict[int, str] = {}

    def replace(self, character: str, new: str) -> None:
        if character in self.characters and character != new:
            self.text = self.text.replace(character, new)
            self.characters = self.characters - {character} | set(new)

    def substitute(
        self, expression: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str]
    ) -> None:
        self.text = re.sub(expression, new, self.text)

    def reject_lines(self, expression: str, reason: str | Callable[[str], str]) -> None:
        """Record an error for each line that matches `expression`.

        A callable `reason` receives the matched text.
        """
        search = re.compile(expression).search
        index, counted_end, position = -1, 0, 0
        while match := search(self.text, position):
            index += self.text.count("\n", counted_end, match.start() + 1)
            counted_end = match.start() + 1
            self.errors.setdefault(index, reason if isinstance(reason, str) else reason(match[0]))
            position = self.text.index("\n", counted_end)


def normalise(
    lines: str, notation: Notation, language: str, middle_dot: str = "", hyphen: str = "", equals: str = ""
) -> NormalisedLines:
    """Convert `lines`, written in `notation`, into texts, and record an error for each line that is rejected.

    `middle_dot`, `hyphen` and `equals` say what those signs mean, if that is known: see `ReadOptions`.
    """
    buffer = _LineBuffer(lines)
    _trim_lines(buffer)
    if max(buffer.characters) >= "\u0300":
        composed = unicodedata.normalize("NFC", buffer.text)
        if composed != buffer.text:
            buffer.text, buffer.characters = composed, find_distinct_characters(composed)
    buffer.replace("\0", "\ufffd")
    may_have_kinds = notation != "bare" and _escape_kinds(buffer, equals == "joint")
    _unify_marks(buffer, notation, language, middle_dot, hyphen)
    marked = _extract_marked_texts(buffer) if may_have_kinds else {}
    _check_characters(buffer, notation)
    if buffer.characters & DIGITS:
        _check_weights(buffer)
    if not (is_well_formed := passes_fast_check(buffer.text, MAX_WORD_LENGTH)):
        _check_hyphens(buffer)
        _check_lengths(buffer)
    buffer.replace("\0", "·")
    text = buffer.text[1:-1]
    if buffer.errors:
        output_lines = text.split("\n")
        for index in buffer.errors:
            # The weight of a rejected line still applies to the words that follow it.
            has_weight = (
                notation == "patgen"
                and output_lines[index][:1] in DIGITS
                and output_lines[index][1:2].isalpha()
            )
            output_lines[index] = output_lines[index][0] if has_weight else ""
            marked.pop(index, None)
        text = "\n".join(output_lines)
    return NormalisedLines(
        text, buffer.errors, buffer.characters, is_well_formed and not buffer.errors, marked
    )


def drop_breaks_at_hyphens(hyphenation: str) -> str:
    """Return `hyphenation` with `--` for each hyphen beside another break mark.

    `Nord-|Ost` gives `Nord--Ost`. Call it only for a word whose spelling is known to have a real hyphen.
    """
    return _HYPHEN_WITH_BREAK.sub("--", hyphenation)


def _trim_lines(buffer: _LineBuffer) -> None:
    """Remove comments, and the whitespace around words."""
    if buffer.characters & {"#", "%"}:
        buffer.substitute(r"(?<=[\s\ufeff])[#%].*", "")
    spaces = "".join(c for c in buffer.characters if (c.isspace() and c != "\n") or c in INVISIBLE)
    if spaces:
        buffer.text = "\n".join([line.strip(spaces) for line in buffer.text.split("\n")])
        buffer.characters -= {space for space in spaces if space not in buffer.text}


def _escape_kinds(buffer: _LineBuffer, joints: bool) -> bool:
    """Escape the signs of kinds, so that `_unify_marks` ignores them. Return whether there may be any."""
    if buffer.characters.isdisjoint("<>~{=." if joints else "<>~{"):
        return False
    buffer.replace("\1", "\ufffd")
    buffer.replace("\2", "\ufffd")
    buffer.substitute(_AFFIX_OR_JOINT if joints else _AFFIX, lambda run: run[0].translate(_ESCAPE_TABLE))
    if "{" in buffer.characters:
        buffer.substitute(_CHANGE, _escape_spelling_change)
        buffer.characters.add("\0")
    return True


def _escape_spelling_change(match: re.Match[str]) -> str:
    """Escape the change in `match`.

    In `{l·l/l-l}`, `·` is a letter and `-` a break, whatever they mean elsewhere.
    """
    old, new = match[0].split("/")
    return old.replace("·", "\0") + "/" + re.sub("(?<!-)-(?!-)", "~", new)


def _extract_marked_texts(buffer: _LineBuffer) -> dict[int, str]:
    """Reduce `buffer` to plain texts, and return the marked text of each line with kinds, by its index."""
    buffer.substitute(
        "[\1\2~][<>~\1\2]*|[<>][<>~\1\2]+", lambda run: normalise_marks(run[0].translate(_UNESCAPE_TABLE))
    )
    buffer.reject_lines("-[<>=~]|[<>=~.]-|--\\.", _("has two different marks in a row"))
    buffer.reject_lines(r"\n[0-9]?[-<>=~]|[<>=~.]\n", _("starts or ends with a hyphen or a break"))
    buffer.reject_lines(r"[^-<>=~.]\.", _("has “.”, which is not part of a word"))
    if combining_marks := set(filter(is_combining, buffer.characters)):
        buffer.reject_lines(
            f"[<>=~.{{}}]{build_character_class(combining_marks)}", _("has a break before a combining mark")
        )
    lines = buffer.text[1:-1].split("\n")
    if "{" in buffer.characters:
        for index, line in enumerate(lines):
            if "{" in line and (error := _find_spelling_change_error(line)):
                buffer.errors.setdefault(index, error)
    buffer.text = to_plain_text(buffer.text.replace("\0", "\1")).replace("\1", "\0")
    buffer.characters = find_distinct_characters(buffer.text)
    return {
        index: re.sub("[0-9]", "", line).replace("\0", "·").replace("---", "--")
        for index, line in enumerate(lines)
        if not _KIND_SIGNS.isdisjoint(line)
    }


def _find_spelling_change_error(line: str) -> str:
    """Return why the spelling changes in `line` are invalid, or an empty string if they are valid."""
    if re.search("[{}/]", _WELL_FORMED_CHANGE.sub("", line)):
        return _("has braces that are not a change of spelling such as {ck/k-k}")
    spelling, breaks = parse_marked_text(re.sub("[0-9]", "", line).replace("\0", "·"))
    changes = [break_.change for break_ in breaks if break_.change]
    for character in "".join(change.before + change.after for change in changes):
        if not characters.is_word_character(character) and character not in "-·":
            return _describe_invalid_character(character)
    if len({break_.gap for break_ in breaks}) < len(breaks):
        return _("has two breaks in one gap")
    if not all(0 < break_.gap < len(spelling) for break_ in breaks):
        return _("starts or ends with a hyphen or a break")
    return ""


def _describe_invalid_character(character: str) -> str:
    return _("has %(character)s, which is not part of a word") % {"character": describe_character(character)}


def _unify_marks(
    buffer: _LineBuffer, notation: Notation, language: str, middle_dot: str, hyphen: str
) -> None:
    """Convert breaks to `-` and real hyphens to `--`. NUL temporarily stands for a `·` that is a letter."""
    buffer.replace("‐", "-")
    if middle_dot == "letter":
        buffer.replace("·", "\0")
    elif middle_dot == "none":
        buffer.replace("·", "")
    elif "·" in buffer.characters and (
        notation == "bare" or (not middle_dot and get_primary_language(language) == "ca")
    ):
        buffer.substitute("(?<=[lL])·(?=[lL])", "\0")
        buffer.characters.add("\0")
    if (notation == "bare" or hyphen == "letter") and "-" in buffer.characters:
        buffer.substitute("--?", "--")
    if notation == "bare":
        buffer.replace(SOFT_HYPHEN, "")
    else:
        marks = buffer.characters & (BREAK_MARKS | {"."})
        for break_mark in marks & {"*", SOFT_HYPHEN}:
            buffer.substitute(build_character_class(break_mark * 2) + "{2,}", break_mark)
        if len(marks) > 1:
            if "--" in buffer.text:
                buffer.substitute(_REAL_HYPHEN_WITH_BREAK, "--")
            buffer.reject_lines(
                rf"({build_character_class(marks)})(?!\1){build_character_class(marks)}",
                _("has two different marks in a row"),
            )
        for break_mark in marks - {"."}:
            buffer.replace(break_mark, "-")
        if notation == "patgen":
            buffer.replace(".", "")
    buffer.replace("‑", "--")


def _check_characters(buffer: _LineBuffer, notation: Notation) -> None:
    syntax = {"\n", "-", "\0"} | (DIGITS if notation == "patgen" else set())
    non_letters = {c for c in buffer.characters - syntax if not is_letter(c)}
    if invalid_characters := {c for c in non_letters if not characters.is_word_character(c)}:
        buffer.reject_lines(
            build_character_class(invalid_characters),
            _describe_invalid_character,
        )
    if signs := (non_letters - invalid_characters) | (buffer.characters & {"\0"}):
        buffer.reject_lines(
            rf"\n[-0-9]*{build_character_class(signs)}{build_character_class(signs | DIGITS | {'-'})}*\n",
            _("has no letter"),
        )
    if combining_marks := set(filter(is_combining, non_letters)):
        buffer.reject_lines(
            f"[-0-9]{build_character_class(combining_marks)}", _("has a break before a combining mark")
        )


def _check_hyphens(buffer: _LineBuffer) -> None:
    buffer.reject_lines(r"\n-|-\n", _("starts or ends with a hyphen or a break"))
    buffer.reject_lines("----", _("has several hyphens in a row"))
    buffer.text = buffer.text.replace("---", "--")  # a break beside a real hyphen is redundant


def _check_weights(buffer: _LineBuffer) -> None:
    buffer.reject_lines("[0-9]-?[0-9]", "has a number, but a weight is one digit")
    buffer.reject_lines(r"[0-9](?<!\n.)\n", "ends with a digit")
    buffer.reject_lines(r"\n[0-9]-", _("starts or ends with a hyphen or a break"))
    buffer.reject_lines("-(?:[0-9]-|-[0-9]|-(?<=[0-9]--))", "has a weight beside a real hyphen")


def _check_lengths(buffer: _LineBuffer) -> None:
    for index, line in enumerate(buffer.text[1:].split("\n")):
        if len(line) > MAX_WORD_LENGTH and len(strip_breaks(re.sub("[0-9]", "", line))) > MAX_WORD_LENGTH:
            buffer.errors.setdefault(index, _("is longer than %d letters") % MAX_WORD_LENGTH)


def parse_word(user_input: str, language: str = "") -> str:
    """Return the text of `user_input`, with any break mark: `Noord--Hol·land` gives `Noord--Hol-land`.

    Raise InputError if it is not one valid word.
    """
    return to_plain_text(parse_marked_word(user_input, language))


def parse_marked_word(user_input: str, language: str = "", *, joints: bool = False) -> str:
    """Return the marked text of the word in `user_input`. Raise InputError if it is not one valid word.

    `=` is a joint if `joints` is true, or if the word also has another mark.
    """
    word = " ".join(user_input.split()).translate(DASH_TO_HYPHEN)
    joints = (
        joints or bool(_UNAMBIGUOUS_KIND_SIGN.search(word)) or ("=" in word and "-" in word.replace("--", ""))
    )
    result = normalise(word, "hyphenated", language, equals="joint" * joints)
    if result.errors:
        raise InputError(_("“%(word)s” %(error)s.") % {"word": word[:60], "error": result.errors[0]})
    if not result.text:
        raise InputError(_("Type a word."))
    return result.marked.get(0, result.text)


def parse_hyphenation(user_input: str, spelling: str, language: str, *, joints: bool = False) -> str:
    """Return the marked text of `user_input`, a hyphenation of `spelling`, with the capitals that were typed.

    Printed forms are accepted, such as `ösz-szeg` for `összeg`. Raise InputError if it spells another word.
    """
    user_input = drop_breaks_at_hyphens(user_input) if "-" in spelling else user_input
    # Where a real hyphen is typed as it is spelt, `=` may be there to tell the breaks from it.
    if "-" in spelling and not (joints or _UNAMBIGUOUS_KIND_SIGN.search(user_input)):
        user_input = user_input.replace("=", "-")
    marked = parse_marked_word(user_input, language, joints=joints)
    text, key = restore_hyphens(to_plain_text(marked), spelling), to_lower(spelling, language)
    if compute_key(text, language) == key:
        return transfer_to_spelling(marked, strip_breaks(text))
    if with_changes := infer_spelling_changes(spelling, marked, language):
        return with_changes
    shown, hint = marked if has_kinds(marked) else text, format_braces_hint(spelling, marked, language)
    message = _("“%(text)s” does not spell “%(word)s”. Only the hyphens may differ%(hint)s.")
    raise InputError(message % {"text": shown, "word": key, "hint": hint})


def parse_spelling(user_input: str, language: str) -> str:
    """Return the spelling of `user_input`, a word as in running text, where `-` is a real hyphen."""
    return strip_breaks(parse_word(escape_hyphens(user_input), language))
