"""Hyphenating cs-3m in a warm process, compared with libhyphen in a compiled loop. Both get UTF-8."""

import ctypes
import ctypes.util
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest

from benchmarks.inputs import get_big_list_path
from benchmarks.measurement import Row, report_identity, report_speedup, time_call
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.opinion.model import train_tagger
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from patterns.formats.package import PatternPackage
from patterns.formats.writer import export_package
from tests.patterns.engine.word_lists import join_lines, load_real_words


def iter_rows():
    data = get_big_list_path("wls").read_bytes()
    text = data.decode()
    corpus = encode(join_lines(load_real_words("cs-ujc")))
    train_tagger(encode("ba-na-na"), None, 2, 2).hyphenate("banana")  # Loads its kernels.
    for profile in "correctopt", "german":
        patterns = train(corpus, PROFILES[profile]).patterns
        engine_seconds, result = time_call(Hyphenator(patterns).hyphenate_utf8, data)
        reference_seconds, expected = time_libhyphen(
            export_package("dic", PatternPackage(patterns, language="cs"))[1], text
        )
        yield report_speedup(f"cs-3m, {profile} patterns", engine_seconds, reference_seconds, "libhyphen")
        text_seconds, _ = time_call(Hyphenator(patterns).hyphenate, text)
        yield Row(
            "The same, from and to `str`",
            f"{text_seconds:.3f} s: {reference_seconds / text_seconds:.1f} times as fast",
        )
        yield report_identity(f"cs-3m, {profile} patterns: breaks", result.decode() == expected)
    seconds, tagger = time_call(train_tagger, corpus, None, 2, 2, repeats=1)
    yield Row("Fitting the model on cs-ujc", f"{seconds:.2f} s")
    yield Row("cs-3m, by the model", f"{time_call(tagger.hyphenate_utf8, data)[0]:.2f} s")


def time_libhyphen(dic, text, encoding="utf-8"):
    """Return the seconds of libhyphen's calls alone, and its result.

    The time excludes lower-casing, decoding and writing.
    """
    library = ctypes.CDLL(ctypes.util.find_library("hyphen") or pytest.skip("needs libhyphen"))
    pointer = library.hnj_hyphen_load.restype = ctypes.c_void_p
    hyphenate = library.hnj_hyphen_hyphenate2
    hyphenate.argtypes = [pointer, pointer, ctypes.c_int, *[pointer] * 5]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "hyph.dic")
        path.write_bytes(dic)
        dictionary = library.hnj_hyphen_load(bytes(path))

    @numba.njit
    def hyphenate_words(dictionary, words, byte_ends, digits, letter_ends, changes):
        start = letter = 0
        unused = changes.ctypes.data
        for i, end in enumerate(byte_ends):
            changes[:] = 0  # libhyphen would write into the previous word's arrays.
            hyphenate(
                dictionary, words + start, end - start, digits + letter, 0, unused, unused + 8, unused + 16
            )
            start, letter = end + 1, letter_ends[i] + 1

    # libhyphen takes C strings, and returns a digit for each letter.
    words = np.frombuffer(text.replace("\n", "\0").encode(encoding), np.uint8)
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    byte_ends, letter_ends = np.flatnonzero(words == 0), np.flatnonzero(codes == ord("\n"))
    digits, unused = np.zeros(len(codes) + 1000, np.uint8), np.zeros(3, np.int64)
    seconds, _ = time_call(
        hyphenate_words, dictionary, words.ctypes.data, byte_ends, digits.ctypes.data, letter_ends, unused
    )
    digits[letter_ends] = 0
    marked = np.insert(codes, np.flatnonzero(digits[: len(codes)] & 1) + 1, ord("-"))
    return seconds, marked.tobytes().decode("utf-32-le")
