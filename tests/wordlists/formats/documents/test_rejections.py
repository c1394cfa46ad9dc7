import gzip
import struct

import pytest

from hyphsite.errors import InputError
from tests.wordlists.formats.documents.samples import (
    build_docx,
    build_epub,
    build_odt,
    build_xhtml,
    read_members,
)
from tests.wordlists.formats.helpers import build_zip, parse_file
from wordlists.formats.documents import source_files

BUILDERS = {
    "a.docx": lambda doctype: build_docx("", doctype=doctype),
    "a.odt": lambda doctype: build_odt("", doctype),
    "a.epub": lambda doctype: build_epub("<p>Text</p>", doctype=doctype),
    "a.xhtml": lambda doctype: build_xhtml("<p>Text</p>", doctype),
    "a.html": lambda doctype: f"{doctype}<p>Text",
}


@pytest.mark.parametrize("name", BUILDERS)
@pytest.mark.parametrize(
    ("doctype", "message"),
    [
        ('<!DOCTYPE html [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>', "declares entities"),
        ('<!DOCTYPE html [\n<!ENTITY a SYSTEM "other.txt">]>', "declares entities"),
        ('<!DOCTYPE html SYSTEM "other.dtd">', "external file “other.dtd”"),
    ],
)
def test_entities_and_external_references(name, doctype, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        parse_file(BUILDERS[name](doctype), name)


def add_members(data, members):
    return build_zip(read_members(data) | members)


ENCRYPTION = '<encryption><CipherReference URI="book/text/chapter-1.xhtml"/></encryption>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", b"text", "damaged or cut short"),
        ("a.docx", build_docx("")[:-30], "damaged or cut short"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "one with a password"),
        ("a.docx", build_docx("<w:p>"), "word/document.xml: it is damaged"),
        ("a.docx", build_docx(""), "there are no words"),
        ("a.odt", build_odt("<text:p>&other;</text:p>"), "the entity “other” is not defined"),
        ("a.odt", add_members(build_odt(""), {"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        ("a.epub", build_epub("", url="../../other.xhtml"), "external or missing"),
        ("a.epub", add_members(build_epub(""), {"META-INF/encryption.xml": ENCRYPTION}), "DRM"),
        ("a.zip", build_zip({"a.md": "Text", "b.html": b"\xff"}), "b.html: line 1 does not fit the encoding"),
        ("a.html", "<b>" * 6000, "nested deeper"),
        ("a.html", "<p>\0", "binary"),
        ("a.tex", "{" * 2000, "nested too deeply"),
        ("a.usfm", "\\p " + "a " * 200_000, "line 1: the paragraph is over the limit"),
    ],
    ids=range(14),
)
def test_invalid_documents(name, content, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        parse_file(content, name)


def test_archives_that_unpack_to_a_huge_size(monkeypatch):
    monkeypatch.setattr(source_files, "RATIO_EXEMPT_BYTES", 10_000)
    docx = build_docx("<w:p/>" * 100_000)
    for name, data in {
        "a.docx": docx,
        "a.zip": build_zip({"a.docx": docx}),
        "b.zip": build_zip({"a.html": " " * 100_000}),
        "a.html.gz": gzip.compress(b" " * 100_000),
    }.items():
        with pytest.raises(InputError, match="100 times its own size"):
            parse_file(data, name)


def test_the_limit_on_markup_is_for_all_files_together(monkeypatch):
    monkeypatch.setattr(source_files, "MAX_MARKUP_BYTES", 15)
    with pytest.raises(InputError, match=r"b\.md: its text and markup are over the limit"):
        parse_file(build_zip({"a.md": "Some words", "b.md": "More words"}), "a.zip")


def test_a_member_that_understates_its_size():
    data = bytearray(build_zip({"a.html": " " * 100_000}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 10)
    with pytest.raises(InputError, match="damaged"):
        parse_file(bytes(data), "a.zip")
