"""Documents with soft hyphens, in the programs that they are for."""

import subprocess

import pytest

from tests.external_resources import require_program
from tests.libreoffice import convert_files
from tests.wordlists.formats.documents.samples import (
    build_docx,
    build_epub,
    build_odt,
    build_paragraph,
    build_run,
)
from tests.wordlists.formats.documents.test_soft_hyphens import hyphenate

pytestmark = pytest.mark.slow


def test_writer_reads_the_soft_hyphens():
    runs = build_run(" a ba", "<w:b/>"), build_run("nana and "), "<w:r><w:t>table</w:t></w:r>"
    files = {
        "word.docx": build_docx(
            build_paragraph(build_run("table"), style="Chapter") + build_paragraph(*runs)
        ),
        "writer.odt": build_odt(
            "<text:h>table</text:h><text:p><text:s/>a <text:span>ba</text:span>nana and table</text:p>"
        ),
    }
    texts = convert_files(
        "txt:Text (encoded):UTF8", {name: hyphenate(data, name) for name, data in files.items()}
    )
    for text in texts.values():
        assert text.decode("utf-8-sig").splitlines() == ["table", " a ba\u00adna\u00adna and ta\u00adble"]


def test_epubcheck_accepts_the_result(tmp_path):
    original = build_epub("<h1>table</h1><p>A&nbsp;table, <b>ba</b>nana</p>")
    (path := tmp_path / "book.epub").write_bytes(result := hyphenate(original, "book.epub"))
    assert result != original
    # Debian's `epubcheck` is a link to the jar file.
    command = [require_program("java"), "-XX:TieredStopAtLevel=1", "-jar", require_program("epubcheck")]
    completed = subprocess.run(
        [*command, "--failonwarnings", path], capture_output=True, text=True, timeout=300
    )
    assert completed.returncode == 0, completed.stdout + completed.stderr
