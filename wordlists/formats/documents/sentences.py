"""Selecting the sentences that show how a document uses each of its words."""

import re
from collections import defaultdict
from collections.abc import Iterator

import regex

from wordlists.core.text.house_style import split_components
from wordlists.core.text.spelling import to_lower, unify_punctuation
from wordlists.formats.documents.words import BREAK_CONTROL, TOKEN, split_token

MAX_SENTENCE_COUNT = 2  # for each word
MAX_CONTEXT_LENGTH = 100  # characters on each side of the word
MAX_HEADING_LENGTH = 60  # A paragraph of this length is probably no sentence, so it is used last.
# It has at least 30 characters, so that `Mr.` seldom ends one.
_SENTENCE = re.compile(r"""\S.{30,}?(?:[.!?।؟]["'’”»«“)]*(?=\s|$)|[。！？]|$)|\S.*""")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")


def collect_sentences(paragraphs: list[str], language: str) -> dict[str, list[str]]:
    """Return up to MAX_SENTENCE_COUNT distinct sentences of `paragraphs` for the key of each word.

    Each component of a word such as `well-known` has its own key too. A long sentence is shortened.
    """
    sentences_by_key = defaultdict[str, list[str]](list)
    completed_tokens = set[str]()
    for sentence in _iter_sentences(paragraphs):
        for token in TOKEN.finditer(sentence):
            if token[0] in completed_tokens:
                continue
            keys, excerpt = _collect_keys(token[0], language), _shorten_sentence(sentence, *token.span())
            for sentences in map(sentences_by_key.__getitem__, keys):
                if len(sentences) < MAX_SENTENCE_COUNT and excerpt not in sentences:
                    sentences.append(excerpt)
            if all(len(sentences_by_key[key]) == MAX_SENTENCE_COUNT for key in keys):
                completed_tokens.add(token[0])
    return sentences_by_key


def _collect_keys(token: str, language: str) -> set[str]:
    """Return the keys of the words in `token`, and of their components."""
    keys = [to_lower(unify_punctuation(word), language) for _start, word in split_token(token)]
    return {*keys, *split_components(keys)}


def _iter_sentences(paragraphs: list[str]) -> Iterator[str]:
    for paragraph in sorted(paragraphs, key=lambda paragraph: len(paragraph) <= MAX_HEADING_LENGTH):
        words = _CONTROL_CHARACTER.sub(" ", BREAK_CONTROL.sub("", paragraph)).split()
        yield from _SENTENCE.findall(" ".join(words))


def _shorten_sentence(sentence: str, start: int, end: int) -> str:
    """Return `sentence` without the words beyond MAX_CONTEXT_LENGTH characters from `start` and `end`."""
    head, tail = (
        sentence[max(start - MAX_CONTEXT_LENGTH, 0) : start],
        sentence[end : end + MAX_CONTEXT_LENGTH],
    )
    if len(head) < start:
        head = f"… {head.split(' ', 1)[-1]}"
    if end + len(tail) < len(sentence):
        tail = f"{tail.rsplit(' ', 1)[0]} …"
    return head + sentence[start:end] + tail


def split_sentence(sentence: str, key: str, language: str) -> tuple[str, str, str]:
    """Return the text of `sentence` before the word with `key`, that word as written, and the rest."""
    pattern = rf"(?<![\p{{L}}\p{{M}}]){regex.escape(key)}(?![\p{{L}}\p{{M}}])"
    match = regex.search(pattern, to_lower(unify_punctuation(sentence), language))
    start, end = match.span() if match else (0, 0)
    return sentence[:start], sentence[start:end], sentence[end:]
