"""Deciding which passages of a document are in a given language."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from wordlists.core.text.spelling import get_primary_language
from wordlists.formats.documents.prose import PLACEHOLDER, Paragraph, Prose
from wordlists.formats.language_names import MACROLANGUAGES
from wordlists.formats.options import AmbiguousInputError

MAX_LANGUAGE_CHOICES = 5


@lru_cache(maxsize=1000)
def normalise_language(tag: str) -> str:
    """Return the language of `tag` without its region or variant: `de-AT` and `deu` give `de`."""
    language = get_primary_language(tag.strip())
    if len(language) == 3:
        from babel.core import get_global  # It is slow to load.

        language = get_primary_language(get_global("language_aliases").get(language, language))
    return "" if language == "und" else MACROLANGUAGES.get(language, language)


class LanguageFilter(NamedTuple):
    """The language marks whose text is read. `notes` tell the user what is left out."""

    tags: frozenset[str | None]
    notes: list[str]

    def join_runs(self, paragraph: Paragraph) -> str:
        """Return the text of `paragraph`, with as many placeholders for the characters of other languages."""
        tags = self.tags
        return "".join(
            [run.text if run.language in tags else PLACEHOLDER * len(run.text) for run in paragraph]
        )


def build_language_filter(
    files: Collection[Prose], language: str, option: str = "language"
) -> LanguageFilter:
    """Return the filter for the text of `files` that is unmarked or in `language`.

    The document's main language replaces an empty `language`. It also does if it is only a template's
    default, and nothing is marked as `language`. Raise `AmbiguousInputError` about `option` if no text is
    left.
    """
    length_by_tag, length_by_language = Counter[str](), Counter[str]()
    for run in (run for prose in files for paragraph in prose.paragraphs for run in paragraph):
        if run.language is not None:
            length_by_tag[run.language] += len(run.text)
    for tag, length in length_by_tag.items():
        length_by_language[normalise_language(tag)] += length
    ranked = [name for name, _length in length_by_language.most_common()] or [""]
    defaults = {normalise_language(tag) for prose in files for tag in prose.default_languages}
    selected, notes = normalise_language(language) or ranked[0], []
    if selected not in ranked and ranked[0] and ranked[0] in defaults:
        notes.append(f"Text in the document's default language, “{ranked[0]}”, is read as “{selected}”.")
        selected = ranked[0]
    others = [name for name in ranked if name not in ("", selected)]
    listing = ", ".join(f"“{name[:20]}”" for name in others[:MAX_LANGUAGE_CHOICES])
    if others == ranked:
        choices = {name: f"Read the text marked “{name}”" for name in others[:MAX_LANGUAGE_CHOICES]}
        raise AmbiguousInputError(
            f"its text is marked as {listing}, and none as “{selected}”", option, choices
        )
    if others:
        fraction = sum(length_by_language[name] for name in others) / length_by_language.total()
        notes.append(f"Passages marked as {listing} are left out: {fraction:.1%} of the text.")
    tags = [tag for tag in length_by_tag if normalise_language(tag) in ("", selected)]
    return LanguageFilter(frozenset([None, *tags]), notes)
