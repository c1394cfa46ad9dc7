"""Users' searches and rules, run over many words at once.

A user's input is translated into a regular expression for a chunk of words, one per line. The result is in
lower case, cannot match across a line end, and has the vowel and consonant classes expanded.
"""

import re
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import compress, pairwise, repeat
from math import prod
from operator import ne

import regex

from hyphsite.errors import InputError
from wordlists.core.text.breaks import extract_spelling, has_kinds
from wordlists.core.text.characters import ACCENT, VOWELS, get_base_letter, strip_accents
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.normalisation import parse_marked_word
from wordlists.core.text.spelling import (
    get_primary_language,
    insert_breaks,
    parse_breaks,
    strip_breaks,
    to_lower,
)

SEARCH_MODES = ("prefix", "ending", "substring", "regex")
# An expression may take SECONDS_PER_WORD for each word, and exceed that by MAX_EXTRA_SECONDS in total.
SECONDS_PER_WORD, MAX_EXTRA_SECONDS = 20e-6, 1.0

MIN_CONCURRENT_LENGTH = 100_000  # characters; a longer search releases the GIL

MAX_EXPRESSION_LENGTH = 1000
MAX_REPEAT_COUNT = 10_000  # `regex` unrolls counted repeats when it compiles, where no time limit applies
# Searched texts have this for `--`, so that a `-` in an expression only ever finds a break.
REAL_HYPHEN = "‑"

_ESCAPE = r"\\(?:[pPN]\{[^{}]*\}|[pP].|g<\w+>|x\w\w|u\w{4}|U\w{8}|.)"
_TOKEN = regex.compile(
    rf"\[\^?\]?(?:{_ESCAPE}|\[:\^?\w+:\]|[^\]\\])*+\]|{_ESCAPE}|\{{(?:[0-9]+,?[0-9]*|,[0-9]+)\}}"
    r"|\(\?(?:[:=!>]|<[=!]|P?<\w+>|P=\w+\)|i\))|\([?*]|--|.",
    flags=regex.DOTALL,
)
_SET_MEMBER = regex.compile(rf"{_ESCAPE}|\[:\^?\w+:\]|(?P<range>(?<=[^-])-(?=[^-]))|.", flags=regex.DOTALL)
_TOKEN_TRANSLATIONS = {r"\A": "^", r"\Z": "$", r"\z": "$", "(?i)": "", r"\X": r"(?:.\p{M}*)", r"\R": "(?!)"}
_KEY_COMPATIBLE_TOKEN = regex.compile(r"\p{L}|\[\p{L}+\]|\\[VC]|[$^]")
_REPEAT = regex.compile(rf"[?*+{{]|\(\?i\)|{ACCENT.pattern}")  # or a token that may vanish before one
_EXTRA_VOWELS = {"cy": "w", "bg": "ъ"}

# A break at a word's edge, beside a hyphen or another break, or before a combining mark.
_IMPOSSIBLE_BREAK = regex.compile(rf"-(?:(?<![^{REAL_HYPHEN}\n]-)-*|-*(?![^{REAL_HYPHEN}\n\p{{M}}])|(?<=--))")
# The marks that a replacement writes are enclosed in \1 and \2, and replace any that the gap had.
_MARKS = "[-<>=~.]"
_WRITTEN_MARKS = regex.compile(rf"(?:{_MARKS}*\x01({_MARKS}+)\x02)+{_MARKS}*")
_IMPOSSIBLE_MARKS = regex.compile(rf"(?<![^{REAL_HYPHEN}]){_MARKS}+|{_MARKS}++(?![^{REAL_HYPHEN}\p{{M}}])")


def mentions_kinds(user_input: str, mode: str = "regex") -> bool:
    """Return whether the search `user_input` has signs of kinds, other than as regular expression syntax."""
    if mode != "regex":
        return has_kinds(user_input)
    tokens = _TOKEN.findall(_clean_input(user_input))
    return any(
        regex.fullmatch(r"\\?[<>=~{}]|\\\.|\[.*[<>=~{}].*", _strip_property_escapes(token))
        for token in tokens
    )


def _strip_property_escapes(token: str) -> str:
    return str(regex.sub(r"\\[pPN]\{[^{}]*\}", "", token))


def _fold_texts(texts: str, language: str) -> str:
    """Return `texts` as expressions see them: in lower case, with REAL_HYPHEN for `--`."""
    return to_lower(texts, language).replace("--", REAL_HYPHEN)


class _TimedRegex:
    """A compiled expression with a time budget. Raises InputError if `source` is invalid."""

    def __init__(self, source: str) -> None:
        try:
            self.pattern = regex.compile(source, regex.V1 | regex.MULTILINE, cache_pattern=False)
        except (regex.error, RecursionError, OverflowError) as error:
            reason = getattr(error, "msg", "it is too complex")
            raise InputError(f"The expression is not valid: {reason}.") from None
        self.extra_seconds = MAX_EXTRA_SECONDS

    @contextmanager
    def limit_time(self, word_count: int) -> Iterator[float]:
        """Yield the timeout, in seconds, for `word_count` words. A timeout in the body raises InputError."""
        timeout, start = self.extra_seconds + word_count * SECONDS_PER_WORD, time.thread_time()
        try:
            yield max(timeout, 1e-3)
        except (TimeoutError, MemoryError):
            raise InputError(
                "The expression takes too long and was stopped. Repeats inside repeats are the usual cause."
            ) from None
        self.extra_seconds = min(MAX_EXTRA_SECONDS, timeout - (time.thread_time() - start))


class Search:
    r"""A case-insensitive search. In every mode `\V` is a vowel and `\C` a consonant.

    Its input is keys; or texts if `hyphenated` is true; or marked texts if it mentions kinds.
    """

    def __init__(
        self,
        text: str,
        mode: str = "substring",
        hyphenated: bool = False,
        ignore_accents: bool = False,
        language: str = "",
    ) -> None:
        if mode not in SEARCH_MODES:
            raise InputError(f"Unknown kind of search {mode!r}; choose from {', '.join(SEARCH_MODES)}.")
        self.hyphenated, self.ignore_accents, self.language = hyphenated, ignore_accents, language
        translator = ExpressionTranslator(
            lambda letter: self._fold_accents(to_lower(letter, language)), language, hyphenated
        )
        parts = translator.translate_regex(text) if mode == "regex" else translator.translate_literal(text)
        source = "".join(parts)
        self.parts = ["^"] * (mode == "prefix") + parts + ["$"] * (mode == "ending")
        # A lookbehind lets the engine skip ahead to the letters, where `^` would try every position.
        if mode == "prefix":
            source = f"{source}(?<=^{source})"
        _TimedRegex(source)  # validate it first: the brackets added below must not pair with stray ones
        self._expression = _TimedRegex(f"{source}$" if mode == "ending" else f"(?:{source}).*")

    def find_matches(self, words: Sequence[str]) -> list[int]:
        """Return the indices of the `words` that match."""
        return self.find_matching_lines("\n".join(words)) if words else []

    def find_matching_lines(self, lines: str) -> list[int]:
        """Return the indices of the matching words in `lines`, which has no final line end."""
        lines = self.fold(lines)
        indices: list[int] = []
        line_index = position = 0
        with self._expression.limit_time(lines.count("\n") + 1) as timeout:
            for match in self._expression.pattern.finditer(
                lines, timeout=timeout, concurrent=len(lines) > MIN_CONCURRENT_LENGTH
            ):
                line_index += lines.count("\n", position, position := match.start())
                if not indices or indices[-1] != line_index:
                    indices.append(line_index)
        return indices

    def fold(self, lines: str) -> str:
        """Return `lines` in the form that the expression is matched against."""
        return self._fold_accents(_fold_texts(lines, self.language) if self.hyphenated else lines)

    def _fold_accents(self, text: str) -> str:
        return ACCENT.sub("", strip_accents(text)) if self.ignore_accents else text


class Replacement:
    r"""A replacement in the hyphenated form: `s-ký$` to `ský`. Groups are `\1` or `$1`.

    If it mentions kinds, as `^un-` to `un<` does, `kinds` is true and it works on marked texts.
    """

    def __init__(self, search: str, replacement: str, language: str = "") -> None:
        if not search.strip():
            raise InputError("A rule needs something to search for.")
        if len(replacement) > MAX_EXPRESSION_LENGTH:
            raise InputError(f"A replacement may have at most {MAX_EXPRESSION_LENGTH:,} characters.")
        self.language = language
        translator = ExpressionTranslator(
            lambda letter: to_lower(letter, language), language, hyphenated=True
        )
        self.parts = translator.translate_regex(search)
        self._expression = _TimedRegex("".join(self.parts))
        template = unicodedata.normalize("NFC", "".join(replacement.split()))
        self.kinds = mentions_kinds(search) or has_kinds(re.sub(r"\\g<\w+>", "", template))
        self._template = re.sub(
            r"(?s)\\g<(\w+)>|[\\$]([0-9])|[^\\$]+|.", self._translate_template_part, template
        )

    def fold(self, lines: str) -> str:
        """Return `lines` in the form that the expression is matched against."""
        return _fold_texts(lines, self.language)

    def _translate_template_part(self, match: re.Match[str]) -> str:
        pattern = self._expression.pattern
        if group := match[1] or match[2]:
            if group not in (*pattern.groupindex, *map(str, range(pattern.groups + 1))):
                raise InputError(f"The replacement uses group {group}, which the search does not have.")
            return rf"\g<{group}>"
        if match[0] in "\\$":
            raise InputError(f"In a replacement, “{match[0]}” must be followed by the number of a group.")
        letters = self.fold(match[0])
        return re.sub(f"{_MARKS}+", "\1\\g<0>\2", letters) if self.kinds else letters

    def apply(self, texts: Sequence[str], strict: bool = True) -> dict[int, str]:
        """Return the new text of each of `texts` that changes, by its index. Case is preserved.

        A word whose letters would change raises InputError or, if `strict` is false, is skipped.
        """
        changes = {}
        for start in range(0, len(texts), 1000):
            chunk = texts[start : start + 1000]
            before = self.fold("\n".join(chunk))
            with self._expression.limit_time(len(chunk)) as timeout:
                after = self._expression.pattern.sub(self._template, before, timeout=timeout)
            if after == before:
                continue
            if after.count("\n") != len(chunk) - 1:
                raise InputError("The rule would join words together.")
            old, new = before.split("\n"), after.split("\n")
            rows = list(compress(range(len(chunk)), map(ne, old, new)))
            listed_texts, old, new = ([lines[row] for row in rows] for lines in (chunk, old, new))
            new_texts = (
                map(self._transfer_kinds, listed_texts, new, repeat(strict))
                if self.kinds
                else _transfer_breaks(listed_texts, old, new, strict)
            )
            changes.update(
                {
                    start + row: new_text
                    for row, new_text in zip(rows, new_texts, strict=True)
                    if new_text != chunk[row]
                }
            )
        return changes

    def _transfer_kinds(self, marked: str, new: str, strict: bool) -> str:
        """Return the breaks and kinds of `new`, the rule's output, on the spelling of `marked`."""
        new = _IMPOSSIBLE_MARKS.sub("", _WRITTEN_MARKS.sub(r"\1", new)).replace(REAL_HYPHEN, "--")
        spelling = extract_spelling(marked)
        with suppress(InputError):
            parsed = parse_marked_word(new, self.language, joints=True)
            if _extract_letters(extract_spelling(parsed)) == _extract_letters(
                to_lower(spelling, self.language)
            ):
                return transfer_to_spelling(parsed, spelling)
        # A rule that writes braces also finds their letters in a word that has them already.
        if strict and "{" not in marked:
            raise _make_letters_changed_error(marked, new)
        return marked


def _transfer_breaks(texts: list[str], old: list[str], new: list[str], strict: bool) -> Iterator[str]:
    """Yield each of `texts` with the breaks of `new`.

    `old` has the folded texts, and `new` the rule's output for them.
    """
    has_same_letters = _extract_letters("\n".join(new)) == _extract_letters("\n".join(old))
    cleaned_lines = _IMPOSSIBLE_BREAK.sub("", "\n".join(new)).split("\n")
    for text, before, after, cleaned in zip(texts, old, new, cleaned_lines, strict=True):
        if has_same_letters or _extract_letters(after) == _extract_letters(before):
            # Folding changes only capitals, real hyphens and sigmas.
            yield (
                cleaned
                if text == before and "ς" not in before + after
                else insert_breaks(strip_breaks(text), parse_breaks(cleaned))
            )
        elif strict:
            raise _make_letters_changed_error(text, after.replace(REAL_HYPHEN, "--"))
        else:
            yield text


def _make_letters_changed_error(text: str, new: str) -> InputError:
    return InputError(f"A rule may only move breaks, but this one would turn “{text}” into “{new[:80]}”.")


def _extract_letters(text: str) -> str:
    return text.replace("-", "").replace("ς", "σ")


@cache
def _build_letter_classes(extra_vowels: str) -> dict[str, str]:
    """Return the character sets that the vowel and consonant classes expand to, by token."""
    letters = map(chr, (*range(0x1100), *range(0x1E00, 0x2000)))
    vowel_letters = "".join(letter for letter in letters if get_base_letter(letter) in VOWELS + extra_vowels)
    vowels = rf"[{vowel_letters}\p{{InSC=Vowel_Independent}}\p{{InSC=Vowel_Dependent}}]"
    # Sets are tested member by member, so the most common consonants come first.
    common_consonants = "ntsrlkdmvpcbghzjfнтсрлквдмп"
    return {r"\V": f"[[^{common_consonants}]&&{vowels}]", r"\C": rf"[{common_consonants}[\p{{L}}--{vowels}]]"}


class ExpressionTranslator:
    """Translates a user's input into the parts of an expression for `regex`, one for each token.

    `fold` is applied to the expression's letters, as it was to the words: lower case, and perhaps no accents.
    """

    def __init__(self, fold: Callable[[str], str], language: str, hyphenated: bool) -> None:
        self.fold, self.hyphenated = fold, hyphenated
        self.extra_vowels = _EXTRA_VOWELS.get(get_primary_language(language), "")

    def translate_literal(self, user_input: str) -> list[str]:
        """Translate `user_input`, in which only the vowel and consonant classes are special."""
        tokens = regex.findall(r"(?s)\\[VC]|--|.", _clean_input(user_input))
        return [self._translate_class(token) or self._translate_letters(token) for token in tokens]

    def translate_regex(self, user_input: str) -> list[str]:
        """Translate the regular expression `user_input`.

        Raise InputError for unsupported syntax or too many repeats.
        """
        tokens = _TOKEN.findall(_clean_input(user_input))
        min_counts = [token.strip("{}").partition(",")[0] for token in tokens if token[0] == "{"]
        if prod(int(count or 1) or 1 for count in min_counts) > MAX_REPEAT_COUNT:
            raise InputError("The expression repeats too often: no word is that long.")
        return list(map(self._translate_token, tokens))

    def _translate_token(self, token: str) -> str:
        if token in ("(?", "(*"):
            raise InputError(
                f"Flags, recursion and other groups that start with “{token}” are not supported."
            )
        if token in ("[", "\\"):
            raise InputError(f"The expression is not valid: a “{token}” is left open.")
        if token in _TOKEN_TRANSLATIONS:
            return _TOKEN_TRANSLATIONS[token]
        if token[0] == "[":
            negated = "^" if token[1] == "^" else ""
            members = _SET_MEMBER.sub(self._translate_set_member, token[1 + len(negated) : -1])
            return rf"[[{negated}{members}]--\n]"
        if token[0] == "\\":
            if token[1] in "sWDpPNnxuU":
                return rf"[{token}--\n]"
            return self._translate_class(token) or token
        if token in tuple(".()|?*+^$") or (token[0] in "({" and len(token) > 1):
            return token
        return self._translate_letters(token)

    def _translate_set_member(self, match: regex.Match[str]) -> str:
        token = match[0]
        if match["range"]:
            return token
        return self._translate_class(token) or (token if len(token) > 1 else self._translate_letters(token))

    def _translate_class(self, token: str) -> str:
        return _build_letter_classes(self.extra_vowels)[token] if token in (r"\V", r"\C") else ""

    def _translate_letters(self, token: str) -> str:
        if token == "--":
            return REAL_HYPHEN if self.hyphenated else r"\-"
        # Alone, a capital sigma does not show whether it is a final one.
        return "[σς]" if token == "Σ" else regex.escape(self.fold(token))


def derive_key_expression(user_input: str) -> str:
    """Return a wider form of `user_input`, an expression on texts, for a faster search of the keys.

    It is the longest run of letters that every match must contain: `(a|o)s-ký$` gives `ský$`. It may be
    empty.
    """
    runs, depth = [""], 0
    for token, next_token in pairwise([*_TOKEN.findall(_clean_input(user_input)), ""]):
        if token == "|" and not depth:
            return ""
        depth += (token[0] == "(") - (token[0] in "()" and token[-1] == ")")
        if depth or _REPEAT.match(next_token) or not (token == "-" or _KEY_COMPATIBLE_TOKEN.fullmatch(token)):
            runs.append("")
        elif token != "-":
            runs[-1] += token
    return max(runs, key=lambda run: len(regex.sub(r"\\.|\[.*?\]|[$^]", "", run)))


def _clean_input(user_input: str) -> str:
    """Return `user_input` in NFC, with whitespace collapsed. Raise InputError if it is too long."""
    if len(user_input) > MAX_EXPRESSION_LENGTH:
        raise InputError(f"A search may have at most {MAX_EXPRESSION_LENGTH:,} characters.")
    return unicodedata.normalize("NFC", " ".join(user_input.split()))


def build_regex_search(expression: str, language: str) -> Search:
    """Return a search of the texts if `expression` has a hyphen outside brackets, and else of the keys."""
    outside_brackets = "".join(part.rpartition("]")[2] for part in expression.split("["))
    return Search(expression, "regex", hyphenated="-" in outside_brackets, language=language)
