"""Unhyphenated words of a project's language, from its lists and from wordfreq."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice, takewhile
from operator import itemgetter

import numpy as np
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.blocks import Block
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status
from wordlists.core.text.characters import (
    detect_main_script,
    find_distinct_characters,
    get_script,
    is_word_character,
)
from wordlists.core.text.spelling import SOFT_HYPHEN, to_lower
from wordlists.models import Project, WordList

# wordfreq has one list for Serbo-Croatian, in Latin letters only.
WORDFREQ_NAMES = {"hr": "sh", "bs": "sh", "sr-latn": "sh", "no": "nb", "tl": "fil"}
WORDFREQ_VARIANTS = {"de": "1996", "el": "monoton"}  # the variant subtag of a list's spelling
MAX_WORDFREQ_COUNT = 300_000
SWISS_GERMAN_REGIONS = {"ch", "li"}  # they write `ss` for every `ß`


def load_word_frequencies(tag: str, max_count: int) -> tuple[str, list[tuple[str, float]]]:
    """Return wordfreq's name for `tag`, and its top `max_count` words with their relative frequencies.

    The words are in lower case and in the language's spelling. Raises InputError if the `frequencies` extra
    is not installed, or wordfreq does not have the language in the script and variant of `tag`.
    """
    _require_package("wordfreq", "wordfreq")
    import wordfreq

    language = _resolve_wordfreq_language(tag)
    frequencies = wordfreq.get_frequency_dict(language)
    text = _restore_spellings("\n".join(frequencies))
    # Its lists also hold numbers, emoji and words in other scripts.
    script = detect_main_script("".join(islice(frequencies, 1000)))
    letters = {
        letter
        for letter in find_distinct_characters(text)
        if is_word_character(letter) and get_script(letter) in ("", script)
    }
    words: Iterable[tuple[str, float]] = (
        (word, frequency)
        for word, frequency in zip(text.split("\n"), frequencies.values(), strict=True)
        if letters.issuperset(word.replace("l·l", "ll")) and word[:1].isalpha()
    )
    if language == "de" and SWISS_GERMAN_REGIONS.isdisjoint(re.split("[-_]", tag.lower())):
        words = _restore_sharp_s(words)
    frequency_by_word: dict[str, float] = {}
    for word, frequency in words:
        if len(frequency_by_word) == max_count:
            break
        frequency_by_word[word] = frequency_by_word.get(word, 0) + frequency
    return language, sorted(frequency_by_word.items(), key=itemgetter(1), reverse=True)


def _resolve_wordfreq_language(tag: str) -> str:
    """Return the name of wordfreq's list for `tag`. Raise InputError if no list has that spelling."""
    from wordfreq import available_languages
    from wordfreq.language_info import get_language_info

    primary, *subtags = re.split("[-_]", tag.lower())
    # A subtag of one character starts an extension. Scripts and variants are longer than regions.
    subtags = [subtag for subtag in takewhile(lambda subtag: len(subtag) > 1, subtags) if len(subtag) > 3]
    language = WORDFREQ_NAMES.get("-".join([primary, *subtags[:1]])) or WORDFREQ_NAMES.get(primary, primary)
    if language not in available_languages() or not set(subtags) <= {
        get_language_info(language)["script"].lower(),
        WORDFREQ_VARIANTS.get(language),
    }:
        raise InputError(
            _("wordfreq has no words for “%(tag)s”. Choose a word list of your own.") % {"tag": tag}
        )
    return language


def _require_package(package_name: str, module_name: str) -> None:
    """Raise InputError if `module_name`, which `package_name` provides, cannot be imported."""
    if not find_spec(module_name):
        message = _("Frequent words need the %(name)s package: install Hyphsite's “frequencies” extra.")
        raise InputError(message % {"name": package_name})


def _restore_spellings(text: str) -> str:
    """Return wordfreq's words in `text`, one per line, with the reversible effects of case folding undone.

    Case folding turns a final `ς` into `σ`, and decomposes `İ` and letters such as `ΐ`. Soft hyphens and the
    compatibility character `ŀ`, which wordfreq keeps from its sources, are normalised too.
    """
    text = text.replace(SOFT_HYPHEN, "").replace("i\u0307", "i").replace("ŀl", "l·l")
    return re.sub(r"(?m)σ$(?<=.σ)", "ς", unicodedata.normalize("NFC", text))


def _restore_sharp_s(words: Iterable[tuple[str, float]]) -> Iterator[tuple[str, float]]:
    """Yield the German (word, frequency) pairs `words`, with `ß` where case folding has made it `ss`.

    The spellings come from pyspellchecker's dictionary. A word with `ss` that it lacks is omitted, because
    its spelling is unknown. Two spellings, such as `masse` and `maße`, share the frequency by their counts.
    """
    _require_package("pyspellchecker", "spellchecker")
    from spellchecker import SpellChecker

    counts_by_folded_word = defaultdict[str, dict[str, int]](dict)
    for spelling, count in SpellChecker(language="de").word_frequency.items():
        if "ss" in (folded_word := spelling.casefold()):
            counts_by_folded_word[folded_word][spelling] = count
    for word, frequency in words:
        if "ss" in word:
            counts = counts_by_folded_word.get(word, {})
            for spelling, count in counts.items():
                yield spelling, frequency * count / sum(counts.values())
        else:
            yield word, frequency


@lru_cache(maxsize=4)
def load_common_words(tag: str) -> str:
    """Return wordfreq's words for `tag` as newline-terminated keys, most frequent first, or ""."""
    try:
        words = load_word_frequencies(tag, MAX_WORDFREQ_COUNT)[1]
    except InputError:
        return ""
    return to_lower("".join(f"{word}\n" for word, _frequency in words), tag)


def load_list_keys(lists: Iterable[WordList], revision: int, max_count: int | None = None) -> list[str]:
    """Return up to `max_count` distinct keys of `lists` at `revision`, most frequent first."""
    blocks = (
        block
        for word_list in lists
        for block in store.iter_blocks(
            word_list, revision=revision, statuses=(Status.BARE, *HYPHENATED_STATUSES)
        )
    )
    words = Block.concat((block.select_fields("frequency") for block in blocks), Entry)
    keys = words.key[np.argsort(-words.get_numbers("frequency"), kind="stable")]
    return keys.deduplicate()[:max_count].tolist()


def load_vocabulary(
    project: Project, lists: Iterable[WordList], revision: int, max_count: int | None = None
) -> list[str]:
    """Return up to `max_count` distinct keys: those of `lists` at `revision`, then common words."""
    keys = [*load_list_keys(lists, revision, max_count), *load_common_words(project.language).split()]
    return list(islice(dict.fromkeys(keys), max_count))
