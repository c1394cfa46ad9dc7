"""The locales for which LibreOffice should use a language's patterns, from Unicode's CLDR."""

from itertools import product, takewhile

# Tags under which patterns are published, and the languages that documents are marked with.
_LANGUAGES_BY_TAG = {"no": ("no", "nb", "nn"), "sh": ("sh", "sr")}


def expand_locales(tag: str) -> list[str]:
    """Return the locales that `tag` covers.

    LibreOffice matches exactly, so `de-1996` needs `de-DE`, `de-AT` and so on. A non-default script is never
    dropped, since `sr-Latn` must not replace `sr-RS`.
    """
    primary, *subtags = takewhile(lambda subtag: len(subtag) > 1, tag.split("-"))
    script = next((subtag for subtag in subtags if len(subtag) == 4 and subtag.isalpha()), "")
    region = next(
        (subtag for subtag in subtags if len(subtag) == 2 or (len(subtag) == 3 and subtag.isdigit())), ""
    )
    variant = "-".join(subtag for subtag in subtags if subtag not in (script, region))
    locales = [tag]
    for language in _LANGUAGES_BY_TAG.get(primary, (primary,)):
        default_script, has_other_scripts, regions = _load_language_data(language)
        default_scripts = ["", default_script] if has_other_scripts else [""]
        for parts in product(
            default_scripts if script in ("", default_script) else [script],
            [region] if region else ["", *regions],
            ["", variant],
        ):
            locales.append("-".join(filter(None, [language, *parts])))
    return list(dict.fromkeys(locales))


def _load_language_data(language: str) -> tuple[str, bool, list[str]]:
    """Return the default script of `language`, whether it has other scripts, and the regions that use it."""
    from babel.core import get_global  # It is slow to load, and only this format needs it.
    from babel.localedata import exists

    name = get_global("language_aliases").get(language, language).partition("_")[0]
    if name == "und" or not (likely_tag := get_global("likely_subtags").get(name)):
        return "", False, []
    _, script, default_region = likely_tag.split("_")
    usages = [
        (used_tag, region, statistics)
        for region, languages in get_global("territory_languages").items()
        for used_tag, statistics in languages.items()
        if used_tag.partition("_")[0] == name and statistics["population_percent"]
    ]
    regions = {
        region
        for _, region, statistics in usages
        if statistics["official_status"]
        or exists(f"{name}_{region}")
        or statistics["population_percent"] >= 5
    }
    has_other_scripts = any(used_tag != name for used_tag, _, _ in usages)
    return script, has_other_scripts, sorted(filter(str.isalpha, regions | {default_region}))
