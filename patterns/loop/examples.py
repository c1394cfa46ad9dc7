"""The example projects, built from the words and patterns that every installation has.

Each step can be repeated, so an interrupted build resumes.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from patterns.engine.recipe import PROFILES
from patterns.formats.bundled import load_bundled_patterns
from patterns.loop.bootstrap import bootstrap_language, load_frequent_words
from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import run_round
from patterns.loop.stream import BASE_UNLEASED_COUNT, refresh_stream
from patterns.training.pattern_sets import import_bundled_patterns
from wordlists.core.text.spelling import insert_breaks
from wordlists.formats.options import ReadOptions
from wordlists.importing.imports import import_file
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import Project, WordList
from wordlists.projects.lists import build_list, create_project
from wordlists.projects.names import find_by_name, require_slug

ENGLISH_WORD_COUNT, ENGLISH_PROFILE = 10_000, "correctopt"


class Example(NamedTuple):
    """An example project. `populate` imports its words and runs its first round."""

    name: str
    language: str
    right: int
    populate: Callable[[Project], None]


class ExceptionList(NamedTuple):
    """Words that people hyphenated, which LibreOffice's file for `tag` has as patterns of whole words."""

    name: str
    tag: str
    pattern_regex: (
        str  # It matches such a pattern or the notice's line for one, and captures it without dots.
    )
    citation: str
    licence: str


EXCEPTION_LISTS = (
    ExceptionList(
        "American exceptions",
        "en-US",
        r"\.([a-z]+(?:[89][a-z]+)+)\.",
        "the exceptions of TUGboat (© 2007 TeX Users Group) and plain TeX, in LibreOffice's hyph_en_US.dic",
        "Free to use, modify and distribute",
    ),
    ExceptionList(
        "British exceptions",
        "en-GB",
        r"\+\.([a-z5]+)\.",
        "the exceptions of ukhyphen.tex (Dominik Wujastyk, Graham Toal), in LibreOffice's hyph_en_GB.dic",
        "BSD-style",
    ),
)


def build_examples(on_start: Callable[[str], object]) -> None:
    """Build each example that has no round and was not deleted, after passing its name to `on_start`."""
    for example in EXAMPLES:
        project = Project.objects.filter(slug=require_slug(example.name)).first()
        if project and (project.rounds.exists() or project.deleted_at):
            continue
        on_start(example.name)
        project = project or create_project(
            Project(name=example.name, language=example.language, right=example.right)
        )
        example.populate(project)
        refresh_stream(project, BASE_UNLEASED_COUNT)


def _populate_czech(project: Project) -> None:
    """Start `project` from bare words, without the existing patterns, as a new language would start."""
    bootstrap_language(_find_or_build_list(project, "frequent words"), "", *load_frequent_words("cs"))


def _populate_english(project: Project) -> None:
    """Train `project` on frequent words as the American patterns predict them, and on EXCEPTION_LISTS.

    The predictions stay predictions, so the only conflicts are between the people who made the exceptions.
    """
    word_list = _find_or_build_list(project, "frequent words, hyphenated by TeX's patterns")
    file, settings = load_frequent_words("en", ENGLISH_WORD_COUNT)
    import_file(word_list, file, settings)
    pin_word_list(word_list, import_bundled_patterns(project, "en-US")[0])
    texts_by_list = {exceptions: _extract_exceptions(exceptions) for exceptions in EXCEPTION_LISTS}
    # Most exceptions are too rare for a visitor to have an opinion on.
    keys = set(file.words.key) | set.intersection(*map(set, texts_by_list.values()))
    for exceptions, text_by_key in texts_by_list.items():
        data = "\n".join(text for key, text in text_by_key.items() if key in keys).encode()
        import_file(
            _find_or_build_list(project, exceptions.name),
            read_file(data, exceptions.name, ReadOptions("wlh", project.language)),
            ImportSettings(citation=exceptions.citation, licence=exceptions.licence, right=project.right),
        )
    # The automatic recipe takes several times as long.
    run_round(project, profile=(ENGLISH_PROFILE, PROFILES[ENGLISH_PROFILE]))


def _extract_exceptions(exceptions: ExceptionList) -> dict[str, str]:
    """Return the hyphenations of `exceptions` by key. An odd digit in a pattern is a break."""
    contents, text_by_key = load_bundled_patterns(exceptions.tag), {}
    for line in (*contents.patterns, *contents.comments.splitlines()):
        if match := re.fullmatch(exceptions.pattern_regex, line):
            key, digits = re.sub(r"\d", "", match[1]), re.split("[a-z]", match[1])
            text_by_key[key] = insert_breaks(
                key, [gap for gap, digit in enumerate(digits) if int(digit or 0) % 2]
            )
    return text_by_key


def _find_or_build_list(project: Project, name: str) -> WordList:
    return find_by_name(project.lists, name) or build_list(project, name)


EXAMPLES = (
    Example("Czech example", "cs", 2, _populate_czech),
    Example("English example", "en-US", 3, _populate_english),
)
