import ctypes
import ctypes.util
import random
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.external_resources import require_shared_file
from wordlists.core.text import alphabets
from wordlists.core.text.characters import strip_accents
from wordlists.core.text.collation import compute_sort_keys
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_words

LATIN = "abcdefghijklmnopqrstuvwxyz"
LETTERS = {
    "be": "абвгдеёжзійклмнопрстуўфхцчшыьэюя",
    "bg": "абвгдежзийклмнопрстуфхцчшщъьюя",
    "de": LATIN + "äöüß",
    "el": "αάβγδεέζηήθιίϊκλμνξοόπρστυύφχψωώ",
    "fa": "ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی",
    "fr": LATIN + "àâçéèêëîïôùûü",
    "kk": "аәбвгғдеёжзийкқлмнңоөпрстуұүфхһцчшщъыіьэюя",
    "mk": "абвгдѓежзѕијклљмнњопрстќуфхцчџш",
    "pt": LATIN + "áàâãçéêíóôõú",
    "ru": "абвгдеёжзийклмнопрстуфхцчшщъыьэюя",
    "sr": "абвгдђежзијклљмнњопрстћуфхцчџш",
    "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
    "vi": LATIN + "ăâđêôơưàảãáạầẩẫấậờớợ",
}


def sort_words(words, language, **options):
    return [
        word for _, word in sorted(zip(compute_sort_keys(words, language, **options), words, strict=True))
    ]


def make_icu_key_function(language):
    name = ctypes.util.find_library("icui18n") or pytest.skip("needs ICU")
    library, version = ctypes.CDLL(name), re.search(r"\d+$|$", name)[0]
    if not hasattr(library, f"ucol_open_{version}"):
        pytest.skip("needs ICU with versioned names")
    open_collator = library[f"ucol_open_{version}"]
    open_collator.restype = ctypes.c_void_p
    collator = ctypes.c_void_p(open_collator(language.encode(), ctypes.byref(ctypes.c_int())))
    write_key, buffer = library[f"ucol_getSortKey_{version}"], ctypes.create_string_buffer(2000)

    def compute_key(word):
        write_key(collator, word.encode("utf-16-le"), len(word), buffer, len(buffer))
        return buffer.value

    return compute_key


def assert_icu_order(words, language):
    key = make_icu_key_function(language)
    sorted_words = sort_words(words, language)
    assert [(a, b) for a, b in pairwise(sorted_words) if key(a) > key(b)][:5] == []


@pytest.mark.parametrize("language", sorted(alphabets.ALPHABETS.keys() | LETTERS.keys()))
def test_random_words_sort_as_icu_sorts_them(language):
    letters = LETTERS.get(language) or [*LATIN, *re.findall(r"\w+", alphabets.ALPHABETS[language])]
    rng = random.Random(1)
    words = {"".join(rng.choices(letters, k=rng.randint(1, 3))) for _ in range(3000)}
    # Where digraphs overlap, no segmentation is right for every word: egész-ség, but ház-szám.
    ambiguous_pattern = re.compile(
        "a[aå]|zsz|zzs|[cz]ssz" if language in ("da", "fo", "nb", "nn", "no", "hu") else "^$"
    )
    assert_icu_order(sorted(word for word in words if not ambiguous_pattern.search(word)), language)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cs-ujc", "is-arnastofnun", "uk-wiktionary", "th-orchid"])
def test_real_lists_sort_as_icu_sorts_them(name):
    language, data = name[:2], require_shared_file(f"data/{name}.wlh").read_bytes()
    keys = {word.key for word in read_words(data, "list.wlh", ReadOptions())}
    # ICU puts signs before letters, and a language's own script before Latin.
    words = sorted(
        key for key in keys if not re.search("[-'๐ๆฯํ]|[a-z]" if language in ("th", "uk") else "[-']", key)
    )
    assert_icu_order(words[:30_000], language)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("cs", "cukr čaj dal dál dán dar hrad chata ihned"),
        ("cs_CZ", "hrad chata"),
        ("en", "chata coop co-op cooper hrad"),
        ("uk", "мюзикл мяв м'яз мяч"),
        ("hu", "kasza kassza kaszt"),
        ("da", "abe zebra ære øre åben aalborg ånd"),
        ("el", "ποτε ποτέ πότε ως ώστε"),
        ("hi", "कम कमल काम किस कुल खल"),
    ],
)
def test_dictionary_order(language, words):
    assert sort_words(words.split()[::-1], language) == words.split()


def test_backwards_reads_words_by_their_ending():
    words = ["žába", "ruka", "sníh", "hrách", "český"]
    assert sort_words(sorted(words), "cs", backwards=True) == words


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text("acčhszáåäæeß-'\u0301เกข่𐐨", max_size=4), unique=True, max_size=40),
    st.sampled_from(["", "cs", "hu", "da", "th"]),
    st.booleans(),
)
def test_keys_are_distinct_and_do_not_depend_on_other_words(words, language, backwards):
    keys = compute_sort_keys(words, language, backwards)
    assert len(set(keys)) == len(words)
    assert keys == [compute_sort_keys([word], language, backwards)[0] for word in words]


def test_stored_keys_stay_the_same():
    assert compute_sort_keys(["čáp", "chór"], "cs") == [b"c\xf5ap\1\2 \xc3\xa1", b"h\xf5or\1\2 \xc3\xb3"]


def test_stripping_accents_moves_nothing_and_spares_other_scripts():
    assert strip_accents("dó-mi-nus\nŁódź\nάέ\nёж\nviệt") == "do-mi-nus\nLodz\nαε\nеж\nviet"
    for word in ["น้ำตา", "नमस्ते", "ऩ", "한글", "が", "мой", "கொ", "q\u0301"]:
        assert strip_accents(word) == word
