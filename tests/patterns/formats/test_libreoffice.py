"""LibreOffice installs the extension, and uses it in the locales that documents are marked with."""

from dataclasses import replace

import pyphen
import pytest

from patterns.formats.bundled import load_bundled_patterns
from patterns.formats.package import PatternPackage
from tests.patterns.formats.dic_files import build_dic_hyphenator, load_frequent_words
from tests.patterns.formats.programs import hyphenate_with_libreoffice
from tests.patterns.formats.samples import build_trained_sample, find_differences
from wordlists.core.text.spelling import parse_breaks

LOCALES = {
    "de-1996": "de-DE de-AT de-CH",
    "el-monoton": "el-GR",
    "sr-Latn": "sr-Latn-RS sr-Latn-ME",
    "hsb": "hsb-DE",
    "fur": "fur-IT",
    "no": "nb-NO nn-NO",
    "kmr": "kmr-Latn-TR",
    "mn-cyrl": "mn-MN",
    "la-x-classic": "la-VA",
    "ca-valencia": "ca-ES-valencia",
    "es": "es-ES es-MX",
    "en-GB": "en-GB",
    "tlh": "tlh",
}
OTHER_LOCALES = ["sr-RS", "en-US", "it-IT"]


@pytest.mark.slow
def test_an_extension_serves_its_own_locales_and_no_others(tmp_path):
    served = " ".join(LOCALES.values()).split()
    packages = [PatternPackage(("1n",), language=tag) for tag in LOCALES]
    actual = hyphenate_with_libreoffice(
        packages, dict.fromkeys(served + OTHER_LOCALES, ("banana",)), tmp_path
    )
    assert actual == {
        locale: ["ba-na-na" if locale in served else "banana"] for locale in served + OTHER_LOCALES
    }


@pytest.mark.slow
def test_trained_patterns_on_real_words(tmp_path):
    package, words = build_trained_sample("cs-ujc", "german", (2, 2))
    words = [word for word in words if len(word) > 4]  # LibreOffice does not hyphenate shorter words.
    actual = hyphenate_with_libreoffice([replace(package, language="cs")], {"cs-CZ": words}, tmp_path)
    assert find_differences(package, words, map(parse_breaks, actual["cs-CZ"])) == []


@pytest.mark.slow
def test_two_levels_on_real_words(tmp_path):
    path = pyphen.LANGUAGES["de"]
    words = [word for word in load_frequent_words(path, 1000) if len(word) > 4 and word.isalpha()]
    file, dic_hyphenator = load_bundled_patterns("de"), build_dic_hyphenator(path.read_bytes())
    actual = hyphenate_with_libreoffice(
        [PatternPackage(file.patterns, language="de", rules=file.rules)], {"de-DE": words}, tmp_path
    )
    assert actual["de-DE"] == dic_hyphenator.hyphenate("\n".join(words)).split()
