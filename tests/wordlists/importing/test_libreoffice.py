"""Sheets that real LibreOffice has saved."""

import pytest

from hyphsite.errors import InputError
from tests import libreoffice
from tests.factories import add_words
from tests.wordlists.formats.helpers import parse_file
from tests.wordlists.formats.test_tables import build_workbook
from tests.wordlists.importing.test_provenance import (
    EVERY_STATUS,
    describe_entries,
    export_bytes,
    import_into_new_project,
    load_credits,
    varied_list,  # noqa: F401
)

ROWS = [
    ["Seznam slov"],
    [],
    ["Č.", "Slovo", "Dělení", "Četnost", "Poznámka", "Návrh"],
    [1, "voda", '=SUBSTITUTE(F4,"/","-")', "=1000*12", '"', "vo/da"],
    [2, "ruka", "ru-ka", 450, "first line, then\nthe second; and more"],
    [3, "žába", '=IF(F6="","",F6)', "=5-5", '"'],
    [4, "e-mail", "e--mail", 7],
]
WORDS = [("vo-da", True, 12000), ("ru-ka", True, 450), ("žába", False, 0), ("e--mail", True, 7)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "encoding"),
    [
        (libreoffice.XLSX, ""),
        (libreoffice.build_csv_format(), ""),
        (libreoffice.build_csv_format(";", "windows-1250", quote_all=True), "windows-1250"),
        (libreoffice.build_csv_format("\t", "utf-16"), ""),
    ],
    ids=["xlsx", "csv", "semicolons", "tabs"],
)
def test_a_linguists_sheet(format, encoding):
    [data] = libreoffice.convert_files(format, {"list.xlsx": build_workbook(List=ROWS)}).values()
    file, words = parse_file(data, f"list.{format.partition(':')[0]}", encoding=encoding)
    assert [(word.text, word.hyphenated, word.frequency) for word in words] == WORDS
    assert not file.rejected_lines


@pytest.mark.slow
def test_an_ods_file_is_rejected_by_name():
    [data] = libreoffice.convert_files(libreoffice.ODS, {"list.csv": b"vo-da"}).values()
    with pytest.raises(InputError, match=r"OpenDocument file; save it as \.xlsx"):
        parse_file(data, "list.ods")


@pytest.mark.slow
@pytest.mark.parametrize("format", [libreoffice.XLSX, libreoffice.build_csv_format(";")], ids=["xlsx", "csv"])
@pytest.mark.database_independent
def test_exported_csv_round_trips_through_libreoffice(varied_list, format):  # noqa: F811
    [data] = libreoffice.convert_files(
        format, {"main.csv": export_bytes(varied_list, "csv", EVERY_STATUS)}
    ).values()
    name = f"main.{format.partition(':')[0]}"
    copy = import_into_new_project(data, name)
    assert describe_entries(copy) == describe_entries(varied_list)
    assert set(load_credits(copy)) > set(load_credits(varied_list))
    assert add_words(varied_list, data, name).change is None
