"""LibreOffice's patterns as bundled with Pyphen, which a project for a new language can start from."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyphen

from hyphsite.errors import InputError
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.language_names import LANGUAGE_NAMES
from patterns.formats.pattern_file import PatternFile, format_excerpt

_LICENCE_REGEXES = {
    "GPL": r"\bGPL|GNU General Public",
    "LGPL": r"\bLGPL|Lesser General Public",
    "LPPL": r"\bLPPL|LaTeX Project Public",
    "MPL": r"\bMPL\b|Mozilla Public",
    "MIT": r"\bMIT\b",
    "BSD": r"\bBSD\b",
    "CC BY-SA": r"CC BY-SA|Attribution-ShareAlike",
}


class BundledLanguage(NamedTuple):
    """A language that has bundled patterns."""

    tag: str
    name: str


def list_languages() -> list[BundledLanguage]:
    """Return the languages that have bundled patterns, sorted by name."""
    languages = (BundledLanguage(tag, LANGUAGE_NAMES.get(tag, tag)) for tag in _get_paths_by_tag())
    return sorted(languages, key=lambda language: language.name)


def find_language(tag: str) -> BundledLanguage | None:
    """Return the closest language to `tag`, or None: `cs-CZ` gives Czech, and `en` the first English."""
    languages_by_tag = {language.tag.lower(): language for language in list_languages()}
    subtags = tag.lower().replace("_", "-").split("-")
    prefix_tags = ["-".join(subtags[:end]) for end in range(len(subtags), 0, -1)]
    regional_tags = [key for key in languages_by_tag if key.startswith(f"{subtags[0]}-")]
    return next(
        (languages_by_tag[key] for key in prefix_tags + regional_tags if key in languages_by_tag), None
    )


def load_bundled_file(tag: str) -> EditablePatternFile:
    """Return the bundled file for `tag`. Raises InputError if there is none."""
    language, path = _resolve_tag(tag)
    return EditablePatternFile(path.name, path.read_bytes(), language=language.tag)


def _resolve_tag(tag: str) -> tuple[BundledLanguage, Path]:
    language = find_language(tag)
    if language is None:
        raise InputError(f"There are no existing patterns for {format_excerpt(tag)}.")
    return language, _get_paths_by_tag()[language.tag]


def load_bundled_patterns(tag: str) -> PatternFile:
    """Return the bundled patterns for `tag`, with their authors' credits and licence notice in `comments`."""
    language, path = _resolve_tag(tag)
    contents = load_bundled_file(tag).contents
    notice = "\n\n".join(filter(None, [contents.comments, _read_readme(path)]))
    return replace(
        contents,
        language=language.tag,
        language_name=language.name,
        title=f"{language.name} patterns from LibreOffice ({path.name}, in Pyphen {pyphen.VERSION})",
        licence=_describe_licence(notice),
        comments=notice,
    )


@cache
def _get_paths_by_tag() -> dict[str, Path]:
    paths_by_tag = {}
    for path in pyphen.LANGUAGES.values():
        tag = path.name.removeprefix("hyph_").removesuffix(".dic").replace("_", "-")
        primary_tag = tag.partition("-")[0]
        if tag not in LANGUAGE_NAMES and primary_tag in LANGUAGE_NAMES:
            tag = primary_tag
        paths_by_tag[tag] = path
    return paths_by_tag


def _read_readme(dic_path: Path) -> str:
    language = dic_path.stem.split("_")[1]
    names = [
        f"README_{dic_path.stem}.txt",
        f"README_hyph_{'NO' if language in {'nb', 'nn'} else language}.txt",
    ]
    paths = [*map(dic_path.with_name, names), *sorted(dic_path.parent.glob(f"README_hyph_{language}_*.txt"))]
    return next((path.read_text("utf-8-sig", "replace").strip() for path in paths if path.exists()), "")


def _describe_licence(notice: str) -> str:
    """Return a sentence that lists the licences mentioned in `notice`.

    It is free text, so a person must read it.
    """
    text = " ".join(notice.split())
    licence_names = [name for name, regex in _LICENCE_REGEXES.items() if re.search(regex, text)]
    if licence_names:
        return f"See its notice, which mentions {', '.join(licence_names)}"
    return "See its notice" if notice else ""
