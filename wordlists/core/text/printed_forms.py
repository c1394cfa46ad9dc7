"""Infers the spelling changes of a word that is given as it is printed: `összeg` and `ösz-szeg`.

Only the changes that some orthography makes are inferred. Otherwise every typo beside a break, and every row
that has the wrong word, would be accepted as one. Any other change can be written in braces.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hyphsite.translation import gettext as _
from wordlists.core.text.breaks import (
    Break,
    extract_spelling,
    format_marked_text,
    make_spelling_change,
    parse_marked_text,
)
from wordlists.core.text.characters import VOWELS
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.spelling import to_lower
from wordlists.core.text.spelling_changes import apply_spelling_changes

_CONSONANT = rf"[^\W{VOWELS}]"


class ChangeTemplate(NamedTuple):
    """A type of spelling change: the regex `old` is replaced by `before`, a break and `after`."""

    old: str
    before: str
    after: str
    # A regex for language tags. A change that resembles a common typo is inferred only in its languages.
    languages: str = ".*"


CompiledTemplate = tuple[re.Pattern[str], str, str]
_TEMPLATES = [
    ChangeTemplate(rf"({_CONSONANT})\1({_CONSONANT}|y)", r"\1\2", r"\1\2"),  # Hungarian asz-szony, megy-gyes
    ChangeTemplate(rf"({_CONSONANT})\1({_CONSONANT}{{2}})", r"\1\2", r"\1\2"),  # Hungarian bridzs-dzsel
    # Swedish till-låta, and German Schiff-fahrt before 1996. Elsewhere it is a typo such as Mutt-ter.
    ChangeTemplate(rf"({_CONSONANT})\1", r"\1\1", r"\1", "sv|no|nb|nn|de(?!.*1996)"),
    ChangeTemplate("ck", "k", "k"),  # German Zuk-ker
    ChangeTemplate("l·l", "l", "l"),  # Catalan cancel-lar
    ChangeTemplate(rf"([{VOWELS}])\1(?=tje)", r"\1", ""),  # Dutch auto-tje
    ChangeTemplate("ee(?=tje)", "é", ""),  # café-tje
    ChangeTemplate("ie(?=tje)", "i", ""),  # taxi-tje
    ChangeTemplate(r"(\w)'(?=tje)", r"\1", ""),  # baby-tje
    # Dutch re-eel, Greek Μα-ίου: after a break the diaeresis is not needed.
    *(ChangeTemplate(old, "", new, "nl|af|fy|ca") for old, new in zip("äëïöü", "aeiou", strict=True)),
    *(ChangeTemplate(old, "", new) for old, new in zip("ϊϋΐΰ", "ιυίύ", strict=True)),
]


def infer_spelling_changes(
    spelling: str, printed_form: str, language: str, *, all_languages: bool = False
) -> str:
    """Return the marked text of `spelling` that is printed as `printed_form`, or "" if no change fits.

    With `all_languages`, or with an empty `language`, the templates of all languages apply.
    """
    templates = _compile_templates(language, all_languages or not language)
    word = to_lower(spelling, language).replace("-", "")
    letters, breaks = parse_marked_text(to_lower(printed_form, language))
    marks = {break_.gap - letters.count("-", 0, break_.gap): break_.marks for break_ in breaks}
    letters = letters.replace("-", "")
    # alignments[i][j] has the breaks with which the word's first i letters are printed as the first j.
    alignments: list[dict[int, list[Break]]] = [{0: []}, *({} for _letter in word)]
    for index in range(len(word)):
        for printed_index, aligned_breaks in alignments[index].items():
            is_broken = printed_index in marks and not (
                aligned_breaks and aligned_breaks[-1].change and aligned_breaks[-1].gap == index
            )
            extended_breaks = (
                [*aligned_breaks, Break(index, marks[printed_index])] if is_broken else aligned_breaks
            )
            if letters.startswith(word[index], printed_index):
                alignments[index + 1].setdefault(printed_index + 1, extended_breaks)
            for old, before, after in _iter_changes_at(word, index, templates):
                gap, end = printed_index + len(before), printed_index + len(before + after)
                inner_gaps = [
                    other_gap for other_gap in marks if printed_index < other_gap < end or other_gap == gap
                ]
                if letters.startswith(before + after, printed_index) and inner_gaps == [gap]:
                    change = make_spelling_change(index, old, before, after)
                    preceding_breaks = extended_breaks if before else aligned_breaks
                    alignments[change.end].setdefault(
                        end, [*preceding_breaks, Break(change.gap, marks[gap], change)]
                    )
    result = alignments[-1].get(len(letters), [])
    return (
        transfer_to_spelling(format_marked_text(word, result), spelling)
        if any(break_.change for break_ in result)
        else ""
    )


def format_printed_form(marked: str, language: str) -> str:
    """Return `marked` as it is printed: `ösz-szeg`.

    Return it unchanged if `infer_spelling_changes` could not parse that form.
    """
    inferred = infer_spelling_changes(extract_spelling(marked), apply_spelling_changes(marked), language)
    return (
        apply_spelling_changes(marked)
        if inferred and apply_spelling_changes(inferred) == apply_spelling_changes(marked)
        else marked
    )


def format_braces_hint(spelling: str, printed_form: str, language: str) -> str:
    """Return a clause for an error message that shows `printed_form`, such as `Mutt-ter`, with braces.

    It is empty unless the spelling change of some language fits.
    """
    inferred = infer_spelling_changes(spelling, printed_form, language, all_languages=True)
    return inferred and _("; if the spelling does change at the break, write “%s”") % inferred


@lru_cache(maxsize=64)
def _compile_templates(language: str, all_languages: bool) -> list[CompiledTemplate]:
    tag = language.lower().replace("_", "-")
    return [
        (re.compile(template.old), template.before, template.after)
        for template in _TEMPLATES
        if all_languages or re.fullmatch(f"({template.languages})(-.*)?", tag)
    ]


def _iter_changes_at(
    word: str, index: int, templates: list[CompiledTemplate]
) -> Iterator[tuple[str, str, str]]:
    for old, before, after in templates:
        if match := old.match(word, index):
            yield match[0], match.expand(before), match.expand(after)
