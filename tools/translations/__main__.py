"""Update and compile the catalogue of each of the site's languages, and list what is missing or wrong."""

import sys

from django.utils.translation import to_locale

from hyphsite.settings import LANGUAGE_CODE, LANGUAGES
from tools.translations.catalogues import iter_problems, load_catalogue, merge_template, save_catalogue
from tools.translations.sources import extract_messages

template, problems = extract_messages(), list[str]()
for locale in (to_locale(code) for code, _name in LANGUAGES if code != LANGUAGE_CODE):
    catalogue = load_catalogue(locale)
    merge_template(catalogue, template)
    save_catalogue(catalogue, locale)
    problems += iter_problems(catalogue)
print(*problems, f"{len(template)} messages in each catalogue, {len(problems)} problems in all.", sep="\n")
sys.exit(bool(problems))
