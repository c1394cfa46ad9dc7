import bz2
import gzip
import lzma

import pytest
import zstandard

from hyphsite.errors import InputError
from tests.synthetic_words import generate_words
from tests.wordlists.formats.helpers import build_zip, parse_file, parse_texts
from tests.wordlists.formats.test_tables import build_workbook
from wordlists.formats import decoding
from wordlists.formats.options import AmbiguousInputError

WORDS = generate_words(2000)
LIST_BYTES = "".join(f"{word}\n" for word in WORDS).encode()
parametrize_compression = pytest.mark.parametrize(
    ("extension", "compress"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zst", zstandard.compress)],
)


@parametrize_compression
def test_a_compressed_file_is_read_fully_and_detected_by_its_inner_extension(extension, compress):
    assert (
        parse_texts(compress(LIST_BYTES[:5000]) + compress(LIST_BYTES[5000:]), f"a.wlh.{extension}") == WORDS
    )
    assert parse_texts(compress(b"e-mail"), f"a.wls.{extension}") == ["e--mail"]


@parametrize_compression
def test_a_truncated_compressed_file_is_rejected(extension, compress):
    for end in 20, 3000, -1:
        with pytest.raises(InputError, match="damaged or cut short"):
            parse_file(compress(LIST_BYTES)[:end], f"a.wlh.{extension}")


@parametrize_compression
def test_the_size_limit_applies_to_the_decompressed_data(extension, compress, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 100_000)
    for data in compress(b"ab\n" * 40_000), build_zip({"a.wls": b"ab\n" * 40_000}):
        with pytest.raises(InputError, match=r"the unpacked .* is larger"):
            parse_file(data, f"a.{extension}")


@pytest.mark.parametrize(
    "member",
    [
        ("x/a.wls", "e-mail"),
        ("a.wls.gz", gzip.compress(b"e-mail")),
        ("a.xlsx", build_workbook(A=[["e--mail"]])),
    ],
    ids=range(3),
)
def test_a_zip_archive_with_one_list_is_that_list(member):
    other_members = {"README.md": "Words", "LICENSE": "MIT", "__MACOSX/x/._a.wls": b"\0\0", "x/": ""}
    assert parse_texts(build_zip(dict([member]) | other_members), "download.zip") == ["e--mail"]


def test_a_zip_archive_with_two_lists_raises_a_question():
    data = build_zip({"a.wlh": "vo-da", "b.wlh": "ru-ka"})
    with pytest.raises(AmbiguousInputError, match="has 2 files") as exc_info:
        parse_file(data, "both.zip")
    assert [parse_texts(data, "both.zip", member=name) for name in exc_info.value.choices] == [
        ["vo-da"],
        ["ru-ka"],
    ]


def test_a_damaged_zip_archive_gives_its_words_or_a_message():
    data = build_zip({"a.wlh": "vo-da\nru-ka\n" * 9})
    for index in range(len(data)):
        try:
            words = parse_texts(data[:index] + bytes([data[index] ^ 0xFF]) + data[index + 1 :], "a.zip")
        except InputError:
            continue
        assert words == ["vo-da", "ru-ka"] * 9
