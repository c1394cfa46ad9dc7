"""Hyphenating running text, to show what readers would see."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from patterns.formats.unseen_letters import find_unseen_letters
from patterns.models import PatternSet
from wordlists.core.text.characters import VOWELS, get_base_letter, iter_word_spans
from wordlists.core.text.spelling import SOFT_HYPHEN, convert_marks, parse_breaks
from wordlists.core.text.spelling_changes import (
    apply_spelling_changes,
    insert_breaks_and_changes,
    strip_spelling_changes,
)

MAX_TEXT_LENGTH = 20_000
SINGLE_LETTER_REGEX = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")  # of a script that writes its vowels
HYPHEN_TRANSLATION = str.maketrans({"‐": "-", "‑": "-", SOFT_HYPHEN: None})


class TypesetWord(NamedTuple):
    """One word of the text, as one pattern set hyphenates it."""

    prefix: str  # the spaces and punctuation before it
    spelling: str
    text: str  # with its plain breaks
    respelt: str  # printed with every break applied; "" if no break changes the spelling
    differs: bool  # from another set's hyphenation
    marked: str  # with its spelling changes in braces

    @property
    def segments(self) -> list[str]:
        """The spelling, split at its plain breaks."""
        boundaries = (0, *parse_breaks(self.text), len(self.spelling))
        return [self.spelling[start:end] for start, end in pairwise(boundaries)]

    @property
    def syllable_count(self) -> int:
        """The number of segments, except single consonants: Czech has the word `v`, and allows `lá-s-ka`."""
        segments = convert_marks((self.respelt or self.text).lower(), " ", " ").split()
        return sum(
            not SINGLE_LETTER_REGEX.fullmatch(segment) or get_base_letter(segment) in VOWELS
            for segment in segments
        )


class TypesetLine(NamedTuple):
    """One line of the text. `suffix` is the spaces and punctuation after its last word."""

    words: list[TypesetWord]
    suffix: str

    @property
    def syllable_count(self) -> int:
        return sum(word.syllable_count for word in self.words)


class TypesetColumn(NamedTuple):
    """The whole text, as `pattern_set` hyphenates it."""

    pattern_set: PatternSet
    lines: list[TypesetLine]

    @property
    def words(self) -> list[TypesetWord]:
        return [word for line in self.lines for word in line.words]

    @property
    def unseen_letters(self) -> list[str]:
        """The letters of the text that no pattern of the set contains."""
        pattern_set, text = self.pattern_set, "".join(word.spelling for word in self.words)
        return find_unseen_letters(
            text, [pattern_set.patterns], pattern_set.rules, pattern_set.project.language
        )

    @property
    def respelt(self) -> list[str]:
        """The distinct printed forms of the words whose spelling changes."""
        return list(dict.fromkeys(word.respelt for word in self.words if word.respelt))

    @property
    def syllable_count(self) -> int:
        return sum(line.syllable_count for line in self.lines)


def typeset_text(text: str, pattern_sets: Sequence[PatternSet]) -> list[TypesetColumn]:
    """Return a column with the hyphenated `text` for each of `pattern_sets`.

    Existing soft hyphens and blank lines are dropped.
    """
    lines = unicodedata.normalize("NFC", text.translate(HYPHEN_TRANSLATION)).splitlines()
    split_lines = [_split_line(line) for line in lines if line.strip()]
    spellings = sorted({spelling for words, _suffix in split_lines for _prefix, spelling in words})
    texts_per_set = [
        {
            word: insert_breaks_and_changes(word, *hyphenation)
            for word, hyphenation in zip(spellings, pattern_set.compute_hyphenations(spellings), strict=True)
        }
        for pattern_set in pattern_sets
    ]
    differing_spellings = {
        spelling for spelling in spellings if len({texts[spelling] for texts in texts_per_set}) > 1
    }
    return [
        TypesetColumn(
            pattern_set,
            [
                TypesetLine(
                    [
                        _build_word(prefix, word, texts[word], word in differing_spellings)
                        for prefix, word in words
                    ],
                    suffix,
                )
                for words, suffix in split_lines
            ],
        )
        for pattern_set, texts in zip(pattern_sets, texts_per_set, strict=True)
    ]


def _build_word(prefix: str, spelling: str, marked_text: str, differs: bool) -> TypesetWord:
    plain_text = strip_spelling_changes(marked_text)
    return TypesetWord(
        prefix,
        spelling,
        plain_text,
        apply_spelling_changes(marked_text) if plain_text != marked_text else "",
        differs,
        marked_text,
    )


def _split_line(line: str) -> tuple[list[tuple[str, str]], str]:
    """Return the words of `line`, each with the text before it, and the text after the last word."""
    words, position = [], 0
    for start, end in iter_word_spans(line):
        words.append((line[position:start], line[start:end]))
        position = end
    return words, line[position:]
