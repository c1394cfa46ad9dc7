"""Wiktionary dumps: streaming, language selection and the notation of the Russian edition."""

import gzip
import json
import tracemalloc

import pytest
import zstandard

from hyphsite.errors import InputError
from tests.wordlists.formats.helpers import count_skipped_lines, parse_file, parse_texts
from wordlists.formats import decoding, dumps, wiktionary
from wordlists.formats.input_files import read_input_file
from wordlists.formats.options import AmbiguousInputError


def format_entry(hyphenation, lang_code, **fields):
    word = hyphenation.replace("-", "").replace("·", "")
    entry = {"word": word, "lang_code": lang_code, "hyphenations": [{"parts": hyphenation.split("-")}]}
    return json.dumps(entry | fields, ensure_ascii=False) + "\n"


DUMP = "".join(
    [
        '{"title": "Water", "redirect": "water"}\n',
        format_entry("wa-ter", "en", etymology_text="x" * 1000) * 200,
        format_entry("vo-da", "sh"),
        '\n{"word":\n',
        format_entry("ru-kka", "sh", senses=[{"tags": ["misspelling"]}]),
        format_entry("ru-ka", "sh").rstrip(),
    ]
).encode()


def assert_is_the_serbo_croatian_part(data):
    file, words = parse_file(data, "dump", language="sh")
    assert [(word.line, word.text) for word in words] == [(202, "vo-da"), (206, "ru-ka")]
    assert [rejected_line.line for rejected_line in file.rejected_lines] == [204]
    assert count_skipped_lines(file)["in another language"] == 200


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_a_dump_may_unpack_to_more_than_the_size_limit(compress, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 10_000)
    assert_is_the_serbo_croatian_part(compress(DUMP))


@pytest.mark.parametrize("read_size", [1, 7, 1000])
def test_lines_may_span_chunks(read_size, monkeypatch):
    monkeypatch.setattr(decoding, "READ_SIZE", read_size)
    assert_is_the_serbo_croatian_part(b"\xef\xbb\xbf" + DUMP.replace(b"x", b"").replace(b"\n", b"\r\n"))


def test_a_dump_on_disk_may_exceed_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 10_000)
    (path := tmp_path / "dump.jsonl").write_bytes(DUMP)
    data = read_input_file(path)
    assert len(data) < 10_000
    assert_is_the_serbo_croatian_part(data)


def measure_peak_memory(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_entries_in_other_languages_are_not_held_in_memory():
    other_entries = gzip.compress(format_entry("w" * 10_000, "en").encode() * 100)
    data = other_entries * 30 + gzip.compress(format_entry("vo-da", "cs").encode())  # unpacks to 60 MB
    assert parse_texts(data, "dump.gz", language="cs") == ["vo-da"]
    assert measure_peak_memory(lambda: parse_file(data, "dump.gz", language="cs")) < 15_000_000


def test_another_file_over_the_size_limit_is_rejected_before_it_is_read(tmp_path):
    with (path := tmp_path / "large.wlh").open("wb") as file:
        file.truncate(1_100_000_000)

    def read_large_file():
        with pytest.raises(InputError, match=r"^large\.wlh: the file is larger than the limit of 1,000 MB"):
            read_input_file(path)

    assert measure_peak_memory(read_large_file) < 10_000_000


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_DUMP_BYTES", "dump is larger"), ("MAX_DUMP_LINES", "100 lines"), ("MAX_LINE_BYTES", "is longer")],
)
def test_limits_of_a_dump(limit, message, monkeypatch):
    monkeypatch.setattr(decoding, "READ_SIZE", 500)
    monkeypatch.setattr(dumps, limit, 100)
    with pytest.raises(InputError, match=message):
        parse_file(DUMP, "dump", language="sh")


def test_a_dump_of_invalid_lines_is_rejected_before_its_end(monkeypatch):
    monkeypatch.setattr(wiktionary, "EARLY_ABORT_REJECTIONS", 20)
    with pytest.raises(InputError, match="21 of 22 lines were rejected"):
        parse_file(format_entry("vo-da", "cs") + "voda\n" * 1000, "dump")


def test_a_truncated_dump_is_rejected(monkeypatch):
    monkeypatch.setattr(decoding, "READ_SIZE", 1000)
    monkeypatch.setattr(dumps, "HEAD_SIZE", 2000)
    with pytest.raises(InputError, match=r"^dump\.gz: .*damaged or cut short"):
        parse_file(gzip.compress(DUMP)[:-20], "dump.gz", language="sh")


def test_a_dump_in_another_encoding():
    entry = format_entry("žá-ba", "cs")
    assert parse_texts(entry.encode("utf-16"), "a.jsonl") == ["žá-ba"]
    assert parse_texts(entry.encode("cp1250"), "a.jsonl", encoding="windows-1250") == ["žá-ba"]
    with pytest.raises(InputError, match="line 1 does not fit the encoding"):
        parse_file(entry.encode("cp1250"), "a.jsonl")


def test_a_dump_of_another_language_raises_a_question():
    entry = format_entry("Was-ser", "de")
    with pytest.raises(AmbiguousInputError, match="no entries in the language “cs”, only in de"):
        parse_file(entry, "a.jsonl", language="cs")
    for options in {}, {"language": "de-1996"}, {"language": "gsw", "entry_language": "de"}:
        assert parse_texts(entry, "a.jsonl", **options) == ["Was-ser"]


def test_the_macrolanguage_is_the_first_choice():
    with pytest.raises(AmbiguousInputError) as exc_info:
        parse_file(DUMP, "dump", language="hr")
    assert "Give --entry-language sh (entries in “sh”: 3) or" in exc_info.value.format_for_shell()
    assert parse_texts(DUMP, "dump", language="hr", entry_language="sh") == ["vo-da", "ru-ka"]


def test_entries_without_a_language_belong_to_the_only_language():
    content = format_entry("vo-da", None) + format_entry("ru-ka", "cs")
    assert parse_texts(content, "a.jsonl", language="cs") == ["vo-da", "ru-ka"]
    assert parse_texts(content + format_entry("wa-ter", "en"), "a.jsonl", language="cs") == ["ru-ka"]


@pytest.mark.parametrize(
    ("hyphenation", "lang", "middle_dot", "expected"),
    [
        ("о·бо-док", "Русский", "", "обо-док"),
        ("о·сень", "Русский", "", "осень"),
        ("о·бо-док", "Русский", "break", "о-бо-док"),
        ("о·бо·док", "Russisch", "", "о-бо-док"),
        ("о·бо-док", "Russisch", "none", "обо-док"),
    ],
)
def test_a_middle_dot_is_no_break_in_the_russian_edition(hyphenation, lang, middle_dot, expected):
    _, [word] = parse_file(format_entry(hyphenation, "ru", lang=lang), "a.jsonl", middle_dot=middle_dot)
    assert (word.text, word.hyphenated) == (expected, True)
