import contextlib
import gzip
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from tests.wordlists.formats.helpers import parse_file, parse_texts
from tests.wordlists.formats.test_tables import build_workbook
from wordlists.core.text.spelling import compute_key, insert_breaks, parse_breaks, strip_breaks, to_lower
from wordlists.formats import decoding
from wordlists.formats.options import FORMATS, ReadOptions
from wordlists.formats.readers import read_lemmas, read_spellings, read_training_text

PROSE = "Introduction\n" + "It was a dark night, and the rain fell hard on the town.\n" * 12


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.wlh", b"", "no words"),
        ("a.wlh", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.wlh", "ta-ble".encode("utf-16-le"), "UTF-16"),
        ("a.wlh", "pes\nčes-ký".encode("cp1250"), "line 2 .* give the file's encoding"),
        ("a.wlh", gzip.compress(b"ta-ble")[:-5], "damaged"),
        ("a.wlh", "<!DOCTYPE html>\n<html>\nta-ble\n</html>", "web page"),
        ("a.wlh", ".ba2n\n1na\na1b\n2ch", "patterns"),
        ("a.dic", "UTF-8\nLEFTHYPHENMIN 2\na1b", "patterns"),
        ("a.tex", "\\patterns{a1b}\n\\hyphenation{ta-ble}", "patterns"),
        ("a.txt", PROSE, "running text"),
        ("a.wlh", PROSE, "line 2: .* 12 of 13 lines were rejected"),
        ("a.xlsx", b"PK\x03\x04 and no more", "not an Excel workbook"),
        ("a.csv", "a," * 999, "200 columns"),
        ("a.csv", "a" * 100_000 + " b", "longer than 255 letters"),
        ("a.csv", "1,2\n3,4", "no column holds words"),
        ("a.zip", b"PK\x03\x04 and no more", "zip archive is damaged"),
        ("a.ods", b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument", "OpenDocument"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "old Office file"),
        ("a.tar.gz", gzip.compress(b"words.wlh".ljust(257, b"\0") + b"ustar\0"), "tar archive"),
    ],
    ids=range(19),
)
def test_files_that_are_not_word_lists_are_rejected(name, content, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        parse_file(content, name)


def test_a_byte_order_mark_overrides_the_encoding_option():
    for data in ("čes-ký".encode("cp1250"), "čes-ký".encode("utf-16"), "čes-ký".encode("utf-8-sig")):
        assert parse_texts(data, encoding="windows-1250") == ["čes-ký"]


@pytest.mark.parametrize("option", ["encoding", "format", "orthography", "middle_dot", "hyphen"])
def test_unknown_options(option):
    with pytest.raises(InputError, match=r"unknown .*nonsense"):
        parse_file("ta-ble", **{option: "nonsense"})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"ab\n" * 4000, "the file is larger"),
        (gzip.compress(b"ab\n" * 4000), "the unpacked file is larger"),
        (build_workbook(List=[["ab"]] * 200), "the unpacked workbook is larger"),
        (b"ab\n" + b"a" * 2000, "line 2 is longer"),
    ],
    ids=range(4),
)
def test_limits(data, message, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 10_000)
    monkeypatch.setattr(decoding, "MAX_LINE_LENGTH", 1000)
    with pytest.raises(InputError, match=message):
        parse_file(data)


FRAGMENTS = [
    *'aAbΣİ\u0301ि’--=·.*|\u00ad‑39 \t\n\n\n\r,;"#%/<{}[]\0\ufeff',
    *["ab-cd", "abcd", "word", "weight", "count", "hyphenation", "-2-", "\\hyphenation{", "sep="],
    *['{"word":"', '","hyphenation":"', '"}\n', "\\ud800"],
]
random_content = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join).map(str.encode)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["", *FORMATS])
@settings(derandomize=True, max_examples=200, deadline=None)
@given(data=random_content | st.binary(max_size=20), name=st.sampled_from(["", "file"]))
def test_any_bytes_give_valid_words_or_an_input_error(format, data, name):
    for reader in (read_lemmas, read_spellings):
        with contextlib.suppress(InputError):
            reader(data, name, ReadOptions(format=format))
    try:
        file, words = parse_file(data, name, format=format)
    except InputError:
        return
    for word in words:
        spelling, breaks = strip_breaks(word.text), parse_breaks(word.text)
        assert word.key == compute_key(word.text)
        assert len(word.key) == len(spelling)
        assert insert_breaks(spelling, breaks) == word.text
        assert unicodedata.is_normalized("NFC", spelling)
        assert not re.search(r"^-|-$|---|-[\u0301ि]|[0-9\s.*=]", word.text)
        assert word.hyphenated or not breaks
    if hyphenated := [to_lower(word.text) for word in words if word.hyphenated and not word.predicted]:
        text, _ = read_training_text(data, name, ReadOptions(format=file.format))
        assert re.sub("[0-9]", "", text).split("\n") == [*hyphenated, ""]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.data())
def test_a_damaged_workbook_gives_words_or_a_message(draws):
    data = bytearray(WORKBOOK)
    data[draws.draw(st.integers(0, 4000))] ^= 0xFF
    with contextlib.suppress(InputError):
        assert parse_texts(bytes(data), "a.xlsx") == ["ta-ble"]


WORKBOOK = build_workbook(List=[["ta-ble"]])
