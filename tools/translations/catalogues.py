"""Updates, compiles and checks the catalogue of one language."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from tools.translations.sources import ROOT

# Python's and the scripts' placeholders, a stray %, and everything that is markup in a page.
PLACEHOLDER_REGEX = re.compile(r'%(?:\(\w+\))?[sd%]?|\{\w+\}|</?\w[^>]*>|&\w+;|["<]')
NEW_HEADER_COMMENT = "# The linguist's pages of Hyphsite. See docs/guides/translating.md."


def get_catalogue_path(locale: str) -> Path:
    """Return the path of the .po file of `locale`, such as `pt_BR`."""
    return ROOT / "hyphsite/locale" / locale / "LC_MESSAGES/django.po"


def load_catalogue(locale: str) -> Catalog:
    """Return the catalogue of `locale`, which is empty if it has no file yet."""
    path = get_catalogue_path(locale)
    if not path.exists():
        return Catalog(locale, header_comment=NEW_HEADER_COMMENT, project="Hyphsite", fuzzy=False)
    return read_po(BytesIO(path.read_bytes()), abort_invalid=True)


def merge_template(catalogue: Catalog, template: Catalog) -> None:
    """Give `catalogue` exactly the messages of `template`. A reworded one keeps its translation, as fuzzy."""
    catalogue.update(template, update_creation_date=False)
    for message in catalogue:
        # Babel takes "% of" for a format, and gettext's editors would then reject a correct translation.
        message.flags &= {"fuzzy"}


def save_catalogue(catalogue: Catalog, locale: str) -> None:
    """Write `catalogue` as the .po file of `locale`, and compile the messages that have no problem."""
    path = get_catalogue_path(locale)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    path.with_suffix(".mo").write_bytes(compile_catalogue(catalogue))


def compile_catalogue(catalogue: Catalog) -> bytes:
    """Return the .mo file of `catalogue`. A message with a problem is left out, and so stays in English."""
    valid_catalogue, output = Catalog(), BytesIO()
    valid_catalogue.mime_headers = catalogue.mime_headers
    for message in catalogue:
        if message.id and not find_problem(message, catalogue.num_plurals):
            valid_catalogue[message.id] = message
    write_mo(output, valid_catalogue)
    return output.getvalue()


def find_problem(message: Message, plural_count: int) -> str:
    """Return what is wrong with the translation of `message`, or an empty string.

    `plural_count` is the number of plural forms of the language.
    """
    originals, forms = _list_forms(message.id), _list_forms(message.string or "")
    if not any(forms):
        return "not translated"
    if message.fuzzy:
        return "marked as fuzzy"
    if message.pluralizable and (len(forms) != plural_count or not all(forms)):
        return f"needs {plural_count} plural forms"
    expected = [_extract_placeholders(original) for original in originals]
    for index, form in enumerate(forms):
        # Only the first form may follow the English singular, which may spell its number out.
        if _extract_placeholders(form) not in (expected[-1:] if index else expected):
            return f"has the placeholders {_extract_placeholders(form)} instead of {expected[-1]}"
    return ""


def iter_problems(catalogue: Catalog) -> Iterator[str]:
    """Yield a line for each message of `catalogue` that has a problem."""
    for message in catalogue:
        if message.id and (problem := find_problem(message, catalogue.num_plurals)):
            yield f"{catalogue.locale_identifier}: {problem}: {_list_forms(message.id)[0]}"


def _list_forms(text: str | tuple[str, ...] | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else list(text)


def _extract_placeholders(text: str) -> list[str]:
    return sorted(PLACEHOLDER_REGEX.findall(text))
