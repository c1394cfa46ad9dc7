"""Bootstrapping a language from bare words, with or without its existing patterns."""

from importlib.metadata import version

from django.contrib.auth.models import User

from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import run_round
from patterns.models import PatternSet, Round
from patterns.training.base_file import has_training_data, set_base_file
from patterns.training.pattern_sets import import_bundled_patterns
from patterns.training.vocabulary import load_word_frequencies
from wordlists.formats.options import ReadOptions
from wordlists.importing.imports import import_file
from wordlists.importing.parsed_file import ParsedFile, read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import WordList
from wordlists.projects.lists import set_language

FREQUENT_WORD_COUNT = 50_000
FREQUENCY_SCALE = 10**9


def load_frequent_words(tag: str, max_count: int | None = None) -> tuple[ParsedFile, ImportSettings]:
    """Return the `max_count` most frequent words of the language `tag` as a file, and its import settings.

    `max_count` defaults to FREQUENT_WORD_COUNT. Frequencies are occurrences per billion words.
    """
    language, words = load_word_frequencies(tag, max_count or FREQUENT_WORD_COUNT)
    lines = "".join(
        f"{word}\t{round(relative_frequency * FREQUENCY_SCALE)}\n" for word, relative_frequency in words
    )
    name = f"wordfreq {version('wordfreq')} ({language})"
    file = read_file(lines.encode(), name, ReadOptions("frequency", tag))
    citation = f"Robyn Speer, {name}: the most frequent words, counted per billion"
    return file, ImportSettings(citation=citation, licence="CC BY-SA 4.0")


def bootstrap_language(
    word_list: WordList,
    patterns: str | PatternSet,
    file: ParsedFile,
    settings: ImportSettings,
    author: User | None = None,
) -> Round:
    """Import `file` into the new `word_list`, pin it to any existing `patterns`, and run the first round.

    `patterns` is an imported set, the tag of a language in LibreOffice, or "". Its file becomes the project's
    base file, unless the project has its own hyphenated words or other patterns to learn from.
    """
    project = word_list.project
    if patterns and isinstance(patterns, str):
        if not project.language:
            set_language(project, patterns)
        patterns = import_bundled_patterns(project, patterns)[0]
    import_file(word_list, file, settings, author)
    if isinstance(patterns, PatternSet):
        pin_word_list(word_list, patterns, author)
        if not has_training_data(project, patterns):
            set_base_file(patterns)
    return run_round(project, author)
