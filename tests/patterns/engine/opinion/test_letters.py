import pytest

from patterns.engine.corpus import encode
from patterns.engine.opinion.letters import infer_letter_classes
from patterns.engine.opinion.words import build_word_arrays
from tests.external_resources import require_shared_file
from tests.patterns.engine.opinion.synthetic_language import build_corpus, generate_regular_words
from wordlists.core.text.spelling import strip_breaks


def infer_letters(words, hyphenated_words=()):
    return infer_letter_classes(
        build_word_arrays(build_corpus(list(map(strip_breaks, words))), 1, 1),
        build_word_arrays(build_corpus(hyphenated_words), 2, 2),
    )


@pytest.mark.parametrize("letters", [("ptkmnsrl", "aeiou"), ("пткмнсрл", "аеоуі"), ("𐌱𐌲𐌳𐌺𐌻𐌼", "𐌰𐌴𐌹𐌿")])
def test_the_vowels_of_any_script_are_found_in_bare_words(letters):
    assert infer_letters(generate_regular_words(500, 1, *letters)).vowels == letters[1]


def test_czech_has_its_syllabic_consonants_and_its_digraph():
    lines = require_shared_file("data/cs-opensubtitles-50k.txt").read_text("utf-8").splitlines()
    letters = infer_letters([word for line in lines if (word := line.split()[0]).isalpha()])
    assert set(letters.vowels) >= set("aeiouyáéíýěů")
    assert set(letters.vowels).isdisjoint("bcčdďfghjklmnňprřsštťvzž")
    assert letters.syllabic == "lr" and {"ch"} <= set(letters.digraphs) <= {"ch", "qu"}


@pytest.mark.parametrize(
    ("language", "vowels", "syllabic", "digraphs"),
    [
        ("cs", "aeiouyáéíóúýěů", "lr", "ch"),
        ("pl", "aeiouyóąę", "", "ch cz dz rz sz"),
        ("ro", "aeiouâîă", "", "ch"),
        ("ru", "аеиоуыэюяё", "", "дь зь ль нь рь сь ть чь шь"),
        ("uk", "аеиоуюяєії", "", "дь зь ль нь сь ть ць"),
        ("de", "aeiouäöü", "", "ch sc"),
        ("en", "aeiouy", "", "ch qu sh th"),
    ],
)
def test_frequent_bare_words_give_the_classes(language, vowels, syllabic, digraphs):
    wordfreq = pytest.importorskip("wordfreq")
    words = [word for word in wordfreq.top_n_list(language, 20_000, "small") if word.isalpha()]
    letters = infer_letters(words)
    assert set(vowels) <= set(letters.vowels)
    assert set(letters.vowels).isdisjoint("bcdfghjklmnpqrstvwxzśźйъь")
    assert letters.syllabic == syllabic
    assert set(digraphs.split()) <= set(letters.digraphs)
    assert set(letters.digraphs).isdisjoint({"st", "pr", "nd", "ng", "nt", "ст", "пр"})


@pytest.mark.parametrize(
    ("language", "word_count", "digraphs"),
    [("ro", 1000, "ch"), ("ro", 3000, "ch"), ("sh", 3000, "lj nj"), ("hu", 3000, "cs gy ny sz")],
)
def test_a_short_list_gives_the_rarer_digraphs(language, word_count, digraphs):
    words = pytest.importorskip("wordfreq").top_n_list(language, word_count, "small")
    assert infer_letters(list(filter(str.isalpha, words))).digraphs == tuple(digraphs.split())


@pytest.mark.parametrize("hyphenated_count", [0, 100, 1000])
def test_latin_has_qu_and_no_syllabic_consonant(hyphenated_count):
    words = require_shared_file("data/la-liturgical.wlh").read_text("utf-8").lower().split()[::5]
    letters = infer_letters(words, words[:hyphenated_count])
    assert (set(letters.vowels) - {"œ"}, letters.syllabic, letters.digraphs) == (set("aeiouyæ"), "", ("qu",))


def test_a_pair_that_the_labels_split_is_not_a_digraph():
    words = [word.replace("k", "ch") for word in generate_regular_words(500)]
    assert infer_letters(words).digraphs == ("ch",)
    assert infer_letters(words, [word.replace("-ch", "c-h") for word in words]).digraphs == ()


@pytest.mark.parametrize("text", ["", "a", "aaa", "ab"])
def test_almost_no_words_give_no_error(text):
    words = build_word_arrays(encode(text), 1, 1)
    assert len(infer_letter_classes(words, words).vowels) <= 1
