import unicodedata

import pytest

from hyphsite.errors import InputError
from patterns.loop.bootstrap import load_frequent_words
from patterns.training import vocabulary
from patterns.training.vocabulary import load_word_frequencies
from tests.hunspell_dictionaries import filter_accepted, require_dictionary

pytest.importorskip("wordfreq")
pytestmark = pytest.mark.slow


def load_frequencies(tag):
    return dict(load_word_frequencies(tag, 50_000)[1])


@pytest.mark.parametrize(
    ("tag", "expected_words", "unexpected_words"),
    [
        ("de-CH", "strasse draussen wasser", "straße"),
        ("ca", "pel·lícula col·laboració", "t.co"),
        ("el", "της πρωτεΐνες μαΐου σ σ'αυτούς", "τησ ς"),
        ("tr", "istanbul ışık için", "i\u0307stanbul"),
        ("ro", "și țară", "şi ţară"),
        ("is", "fyrir", "fyr\u00adir"),
    ],
)
def test_frequent_words_have_the_spelling_of_the_language(tag, expected_words, unexpected_words):
    frequencies = load_frequencies(tag)
    assert frequencies.keys() >= set(expected_words.split())
    assert frequencies.keys().isdisjoint(unexpected_words.split())
    assert all(unicodedata.is_normalized("NFC", word) for word in frequencies)
    assert list(frequencies.values()) == sorted(frequencies.values(), reverse=True)


def test_german_words_have_sharp_s_where_hunspell_requires_it():
    pytest.importorskip("spellchecker")
    frequencies = load_frequencies("de")
    assert len(frequencies) == 50_000
    assert frequencies.keys() >= {"straße", "draußen", "wasser", "dass", "aussage", "masse", "maße"}
    assert frequencies.keys().isdisjoint({"strasse", "draussen", "daß"})
    words = [word for word in frequencies if "ss" in word.casefold()]
    accepted_words = filter_accepted(require_dictionary("de_DE"), [*words, *map(str.capitalize, words)])
    assert len(set(map(str.lower, accepted_words))) > 0.99 * len(words) > 2000


def test_german_words_need_the_spelling_dictionary(monkeypatch):
    monkeypatch.setattr(vocabulary, "find_spec", lambda name: name != "spellchecker")
    with pytest.raises(InputError, match="pyspellchecker package"):
        load_word_frequencies("de", 10)


def test_a_catalan_middle_dot_is_imported_as_a_letter(monkeypatch):
    monkeypatch.setattr("patterns.loop.bootstrap.FREQUENT_WORD_COUNT", 3000)
    assert load_frequent_words("ca")[0].find_words({"pel·lícula"})


@pytest.mark.parametrize(
    "tag", ["de-1901", "de_CH_1901", "el-polyton", "bs-Cyrl", "hi-Latn", "sr-Latn-ijekavsk"]
)
def test_a_variant_or_script_that_wordfreq_lacks_gets_no_words(tag):
    with pytest.raises(InputError, match=f"no words for “{tag}”"):
        load_word_frequencies(tag, 10)
    assert vocabulary.load_common_words(tag) == ""


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("de-AT-1996", "de"),
        ("el-monoton", "el"),
        ("sr-Latn-RS", "sh"),
        ("ru-Cyrl", "ru"),
        ("es-419-x-test", "es"),
    ],
)
def test_the_variant_and_script_of_a_wordfreq_list_are_accepted(monkeypatch, tag, expected):
    monkeypatch.setattr("wordfreq.get_frequency_dict", lambda language: {"a": 1.0})
    monkeypatch.setattr(vocabulary, "_restore_sharp_s", iter)
    assert load_word_frequencies(tag, 10) == (expected, [("a", 1.0)])
