"""UTF-8 texts, which the engine decodes and splits into chunks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from patterns.engine import kernels
from patterns.engine.corpus import MAX_ALPHABET_SIZE, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import to_codes
from patterns.engine.opinion.model import train_tagger
from tests.patterns.engine.opinion.synthetic_language import build_corpus, generate_regular_words
from tests.patterns.engine.word_lists import generate_words, join_lines
from wordlists.core.text.spelling import strip_breaks

BUFFER_TYPES = bytes, memoryview, lambda data: memoryview(bytearray(data))


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None)
@given(st.text())
def test_decoding_agrees_with_python(text):
    assert to_codes(text.encode()).tolist() == list(map(ord, text))


@settings(derandomize=True, deadline=None, database=None)
@given(st.binary())
def test_bytes_that_are_not_utf8_still_give_code_points(data):
    assert to_codes(data).max(initial=0) < kernels.CODE_POINT_COUNT


@pytest.mark.slow
@pytest.mark.parametrize("buffer", BUFFER_TYPES)
@pytest.mark.parametrize("ending", ["", "\n", "\n\n", "-", "--"])
def test_bytes_in_small_chunks_give_the_same_corpus(monkeypatch, buffer, ending):
    text = "\n".join(generate_words(2, letters="aé'жก𐌰", digits=True)) + ending
    expected = encode(text)
    monkeypatch.setattr(kernels, "CHUNK_SIZE", 7)
    actual = encode(buffer(text.encode()))
    for name in "alphabet", "letters", "marks", "word_starts", "line_words":
        assert np.array_equal(getattr(actual, name), getattr(expected, name))


def test_too_many_different_letters_are_refused():
    letters = [chr(0x20000 + number) for number in range(MAX_ALPHABET_SIZE + 1)]
    assert len(encode(join_lines(letters[1:])).alphabet) == MAX_ALPHABET_SIZE + 1
    with pytest.raises(InputError, match="different letters"):
        encode(join_lines(letters))


@pytest.mark.parametrize("buffer", BUFFER_TYPES)
def test_patterns_break_between_characters_of_every_width(monkeypatch, buffer):
    monkeypatch.setattr(kernels, "CHUNK_SIZE", 7)
    hyphenator = Hyphenator(["1ж", "1ก", "1𐌰", "1b"], left=1, right=1)
    actual = hyphenator.hyphenate_utf8(buffer("aЖก𐌰b-éb\n\n".encode() * 3 + b"ab"))
    assert actual.decode() == "a-Ж-ก-𐌰-b--é-b\n\n" * 3 + "a-b"
    assert hyphenator.hyphenate_utf8(buffer(b"")) == b""


@pytest.mark.parametrize("letters", [("ptkmnsrl", "aeiou"), ("πτκμνσρλ", "αειου"), ("𐌱𐌲𐌳𐌺𐌻𐌼", "𐌰𐌴𐌹𐌿")])
def test_the_tagger_keeps_case_and_real_hyphens(monkeypatch, letters):
    words = generate_regular_words(300, 0, *letters)
    tagger = train_tagger(build_corpus(words), None, 2, 2)
    monkeypatch.setattr(kernels, "CHUNK_SIZE", 50)
    text = join_lines([*words[:20], "", "--".join(words[20:23]).upper(), *map(str.title, words[30:40])])
    assert tagger.hyphenate_utf8(memoryview(strip_breaks(text).encode())).decode() == text
