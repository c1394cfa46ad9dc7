"""The names that LaTeX's packages babel and polyglossia give to languages."""

from functools import cache

from wordlists.core.text.spelling import get_primary_language

# The names that differ from the language's English name in Unicode's CLDR.
_EXTRA_NAMES_BY_LANGUAGE = {
    "de": "ngerman germanb ngermanb austrian naustrian swissgerman nswissgerman",
    "el": "monotonicgreek polytonicgreek polutonikogreek",
    "en": "american australian british canadian newzealand ukenglish usenglish",
    "fr": "acadian canadien francais frenchb",
    "hsb": "usorbian",
    "dsb": "lsorbian",
    "hu": "magyar",
    "id": "bahasa bahasai",
    "la": "classiclatin classicallatin ecclesiasticlatin ecclesiasticallatin medievallatin",
    "nb": "norsk",
    "nn": "nynorsk",
    "pt": "brazil brazilian portuges",
    "sl": "slovene",
    "sr": "serbianc",
}
MACROLANGUAGES = {"nb": "no", "nn": "no"}


@cache
def _load_languages_by_name() -> dict[str, str]:
    from babel import Locale  # It is slow to load.

    languages = {name.replace(" ", "").lower(): tag for tag, name in Locale("en").languages.items()}
    return languages | {
        name: tag for tag, names in _EXTRA_NAMES_BY_LANGUAGE.items() for name in names.split()
    }


def find_language_tag(name: str) -> str:
    """Return the tag of the language that babel or polyglossia calls `name`, or "" if it is unknown."""
    return _load_languages_by_name().get(get_primary_language(name.strip()), "")


def is_other_language(name: str, tag: str) -> bool:
    """Return whether babel's language `name` is known to be another language than that of `tag`.

    Regions and orthographies are not compared. Return False if `name` is unknown or `tag` is empty.
    """
    named = get_primary_language(find_language_tag(name))
    own = get_primary_language(tag)
    return bool(named and own) and (
        own not in (named, MACROLANGUAGES.get(named)) and named != MACROLANGUAGES.get(own)
    )
