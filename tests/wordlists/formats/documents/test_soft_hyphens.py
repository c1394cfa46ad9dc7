import re
import zipfile
from io import BytesIO

import pytest

from hyphsite.errors import InputError
from tests.wordlists.formats.documents.samples import (
    build_docx,
    build_epub,
    build_odt,
    build_paragraph,
    build_run,
    read_members,
)
from tests.wordlists.formats.helpers import build_zip
from wordlists.formats.documents.reading import read_prose
from wordlists.formats.documents.soft_hyphens import insert_soft_hyphens

WORD_SOFT_HYPHEN = re.compile(r"</(\w+):t><\1:softHyphen/><\1:t[^>]*>")


def find_breaks(words):
    """Break after every second letter."""
    return [range(2, len(word) - 1, 2) for word in words]


def hyphenate(data, name):
    """Return the hyphenated `data`, and assert that it has the same prose and is a fixed point."""
    result = insert_soft_hyphens(data, name, "en", find_breaks).data
    assert read_prose(result, name, "en") == read_prose(data, name, "en")
    assert insert_soft_hyphens(result, name, "en", find_breaks)[:2] == (result, 0)
    return result


@pytest.mark.parametrize(
    "marked",
    [
        "<P TITLE='table'>Ta~ble\r\n<b>ba~</b>na~<i>na</i> 😀 b<b>a~na~n</b>a<!-- table --><li>a",
        "<h1>table <i>table</i></h1><pre>table</pre><p lang=de>table<p>ta~ble <code>table</code>",
        "<script>table</script><textarea>table</textarea>ta~ble http://table.org/table table@table.org",
        "r&eacute;~su~m&#233; AT&T&nbsp;ta~ble&amp;&#x74;a~ble re\u0301~su~me\u0301",
        "tab&shy;les tab\u00adles tab&#8288;les ta~bl~es—ta~bl~es",
    ],
)
def test_html_is_otherwise_unchanged(marked):
    marked = f"<meta charset=utf-8>{marked}"
    assert hyphenate(marked.replace("~", "").encode(), "a.html").decode() == marked.replace("~", "\u00ad")


@pytest.mark.parametrize(
    ("head", "encoding", "soft_hyphen"),
    [
        ("", "ascii", "&shy;"),
        ("\ufeff", "utf-8", "\u00ad"),
        ("\ufeff", "utf-16-be", "\u00ad"),
        ("<meta charset=iso-8859-2>ž", "iso-8859-2", "\u00ad"),
        ("<meta charset=koi8-r>ж", "koi8-r", "&#173;"),
    ],
)
def test_html_keeps_its_encoding(head, encoding, soft_hyphen):
    expected = f"{head}<p>ta{soft_hyphen}ble".encode(encoding)
    assert hyphenate(f"{head}<p>table".encode(encoding), "a.html") == expected


@pytest.mark.parametrize(
    ("name", "build", "marked"),
    [
        (
            "a.epub",
            build_epub,
            "<h2>table</h2><p>é&nbsp;ta~ble\r\n<b>ba~</b>na~na <![CDATA[table]]> ta~ble</p>",
        ),
        (
            "a.odt",
            build_odt,
            '<text:h>table</text:h><text:p text:style-name="P1">table</text:p><text:p>ba~<text:span>na~na'
            "</text:span><text:note><text:note-body><text:p>ta~ble</text:p></text:note-body></text:note>"
            ' ta~ble <text:span text:style-name="T1">table</text:span></text:p>',
        ),
    ],
)
def test_a_package_is_otherwise_unchanged(name, build, marked):
    result = hyphenate(build(marked.replace("~", "")), name)
    assert list(read_members(result).items()) == list(
        read_members(build(marked.replace("~", "\u00ad"))).items()
    )
    assert zipfile.ZipFile(BytesIO(result)).infolist()[0].compress_type == zipfile.ZIP_STORED


@pytest.mark.parametrize("prefix", ["w", "ns0"])
def test_docx_gets_the_element_that_word_uses(prefix):
    body = (
        build_paragraph(build_run("table"), style="Chapter")
        + build_paragraph(build_run(" a ba~", "<w:b/>"), build_run("na~na "), "<w:r><w:t>ta~ble</w:t></w:r>")
        + build_paragraph(build_run("table", '<w:rStyle w:val="C1"/>'))
        + build_paragraph(build_run("table"), style="Zitat")
    )
    members = read_members(build_docx(body))
    marked = re.sub(r"\bw(?=[:=])", prefix, members["word/document.xml"].decode())
    result = hyphenate(build_zip(members | {"word/document.xml": marked.replace("~", "")}), "a.docx")
    xml = read_members(result)["word/document.xml"].decode()
    assert WORD_SOFT_HYPHEN.sub("~", xml) == marked
    assert f'<{prefix}:softHyphen/><{prefix}:t xml:space="preserve">na </' in xml


def test_a_zip_archive_keeps_its_other_files():
    members = {"a.html": b"<p>table", "b.md": b"table", "c.png": b"\0"}
    assert read_members(hyphenate(build_zip(members), "a.zip")) == members | {"a.html": b"<p>ta&shy;ble"}


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_other_formats_are_rejected(name):
    with pytest.raises(InputError, match="only HTML, EPUB"):
        insert_soft_hyphens(b"table", name, "en", find_breaks)
