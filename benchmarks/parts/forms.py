"""The forms of Debian's Hunspell dictionaries against `hunspell` itself, and the time to import them."""

import tempfile
import time
from pathlib import Path

from benchmarks.measurement import Row, run_hyphsite
from benchmarks.parts.database import create_site
from tests.hunspell_dictionaries import (
    DICTIONARY_BY_LANGUAGE,
    filter_accepted,
    find_simple_words,
    load_frequent_words,
    read_forms,
    require_dictionary,
)
from wordlists.core.text.spelling import strip_breaks, to_lower

FREQUENT_WORD_COUNT = 100_000


def iter_rows():
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for language, dictionary in DICTIONARY_BY_LANGUAGE.items():
            yield from measure_agreement(language, require_dictionary(dictionary), directory)
        yield from measure_agreement(
            "hu", require_dictionary("hu_HU"), directory, load_frequent_words("hu", FREQUENT_WORD_COUNT)
        )
        site = create_site(directory / "site")
        result = run_hyphsite(
            "import_list", "cs/forms", require_dictionary("cs_CZ"), "--forms", env=site.environment
        )
        measured = f"{result.seconds:.0f} s, {result.megabytes:,.0f} MB"
        yield Row("import all Czech forms", measured)
        start = time.perf_counter()
        error_output = site.run(
            "import_list", "cs/hu", require_dictionary("hu_HU"), "--forms", check=False
        ).stderr
        outcome = "rejected" if "limit" in error_output else "not rejected"
        yield Row("import all Hungarian forms", f"{outcome} after {time.perf_counter() - start:.1f} s")


def measure_agreement(language, path, directory, attested=None):
    forms = list({strip_breaks(word.text) for word in read_forms(path, attested)})
    accepted_fraction = len(filter_accepted(path, forms)) / len(forms)
    yield Row(f"{language}: accepted of {len(forms):,} forms", f"{accepted_fraction:.3%}")
    simple_words = find_simple_words(path, language, FREQUENT_WORD_COUNT, directory)
    absent_count = len(simple_words - set(map(to_lower, forms)))
    yield Row(f"{language}: not generated of {len(simple_words):,} words", str(absent_count))
