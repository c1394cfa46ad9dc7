import io

import openpyxl
import pytest

from hyphsite.errors import InputError
from tests.wordlists.formats.helpers import parse_file, parse_rejected_line_numbers, parse_texts
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_lemmas, read_training_text

COUNTS = [("český", 12000), ("e--mail", 450), ("word", 7)]


def parse_frequencies(content, name, **options):
    return [(word.text, word.frequency) for word in parse_file(content, name, **options)[1]]


def build_workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["counts.txt", "counts.csv", ""])
@pytest.mark.parametrize(
    "content",
    [
        "český 12000\ne-mail 450\nword 7",
        "  12000 český\n    450 e-mail\n      7 word\n",
        "český\t12 000\ne-mail\t450\nword\t7",
        "český;12.000\ne-mail;450,0\n;\nword;7",
        'český,"12,000"\ne-mail,4.5E+02\nword,7',
        "1\tčeský\t12000\n2\te-mail\t450\n3\tword\t7",
        "Word frequency\n12000 český\n450 e-mail\n7 word",
        "Words\nčeský 12000\ne-mail 450\nword 7",
        "szó;darab\nčeský;12000\ne-mail;450\nword;7",
        "# counts\nčeský 12000\n# more\ne-mail 450\nword 7",
        '"corpus","web"\n"Item","Frequency","Per million"\n"český",12000,1.5\n"e-mail",450,0.2\n"word",7,0.1',
        "word,count\nčeský,12000\ne-mail,450\nword,7\nTotal,12457",
        '"\t99999\nčeský\t12000\ne-mail\t450\nword\t7\n"\t2',
    ],
)
def test_frequency_lists(content, name):
    assert parse_frequencies(content, name) == COUNTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.wl", "Noord-Holland;Noord-Hol=land\nčeský;čes=ký\npes;pes"),
        ("a.txt", "Noord-Holland;Noord-Hol=land\nčeský;čes=ký\npes;pes"),
        ("a.tsv", "jak\tco\nNoord--Hol-land\tNoord-Holland\nčes-ký\tčeský\npes\tpes"),
        ("a.csv", "Hyphenation\nNoord--Hol-land\nčes-ký\npes"),
        (
            "a.csv",
            "sep=;\nMy list;\n\nWORD ; Hyphenation\nNoord-Holland;noord-hol-land\nčeský;čes·ký\npes;pes",
        ),
        ("a.csv", 'note,hyphenation\n"a city,\nor not",Noord--Hol-land\nan adjective,čes-ký\n,pes'),
        (
            "a.xlsx",
            build_workbook(
                Notes=[["Read me"]], List=[["Title"], [], ["Noord--Hol-land", 3], ["čes-ký", 2], ["pes", 1]]
            ),
        ),
    ],
    ids=range(7),
)
def test_hyphenated_tables(name, content):
    _, words = parse_file(content, name)
    assert [word.text for word in words] == ["Noord--Hol-land", "čes-ký", "pes"]
    assert all(word.hyphenated for word in words)


def test_weights_and_bare_rows():
    content = "word,hyphenation,weight,frequency\nPraha,Pra-ha,3,10\nkočka,,1,5\npes,pes,,\n"
    file, words = parse_file(content, "a.csv")
    assert file.columns == ["word", "hyphenation", "weight", "frequency"]
    assert [(word.hyphenated, word.weight, word.frequency) for word in words] == [
        (True, 3, 10),
        (False, 1, 5),
        (True, 1, 0),
    ]
    assert read_training_text(content.encode(), "a.csv", ReadOptions())[0] == "3pra-ha\n1pes\n"


def test_bad_rows_are_reported_even_straight_after_the_header():
    rows = ["ab,a-b,n/a,x", "ab,a-b,12,1", "ab,a-c,1,1", "ab,a-b,1,0.5", ",,1,1", "ab,a-b,1,1,more"]
    content = "\n".join(["word,hyphenation,weight,frequency", *rows, *["cd,c-d,2,5"] * 8])
    assert parse_rejected_line_numbers(content, "a.csv") == [2, 3, 4, 5, 6, 7]
    assert {(word.weight, word.frequency) for word in parse_file(content, "a.csv")[1]} == {(2, 5)}


def test_a_bar_splits_cells_or_marks_breaks():
    assert parse_texts("ta|ble\ndo|mi|nus\nca|ble", "a.csv") == ["ta-ble", "do-mi-nus", "ca-ble"]
    assert parse_frequencies("table|5\ncable|3", "a.csv") == [("table", 5), ("cable", 3)]


def test_a_wl_file_of_monosyllables_is_hyphenated():
    assert [word.hyphenated for word in parse_file("word;word\nvlk;vlk", "a.wl")[1]] == [True, True]


def test_choosing_columns():
    content = "old,new,n,m\nZuc-ker,Zu-cker,1,5\nFen-ster,Fens-ter,2,9\n"
    assert parse_frequencies(content, "a.csv", hyphenation_column="New", frequency_column="4") == [
        ("Zu-cker", 5),
        ("Fens-ter", 9),
    ]
    with pytest.raises(InputError, match="no column “newest”, only old, new"):
        parse_file(content, "a.csv", hyphenation_column="newest")


def test_choosing_a_sheet():
    data = build_workbook(One=[["pes"], [True]], Two=[["kočka"]])
    assert (parse_texts(data, "a.xlsx"), parse_texts(data, "a.xlsx", sheet="Two")) == (
        ["pes", "true"],
        ["kočka"],
    )
    with pytest.raises(InputError, match="no sheet"):
        parse_file(data, "a.xlsx", sheet="Three")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("psi\tpes\nkoc\u030cky\tkočka\n9\tdevět\ne-maily\te-mail", {}),
        ("lemma,tag,form\npes,N,psi\nkočka,N,kočky\ne-mail,N,e-maily", {}),
        ("pes psi\nkočka kočky\ne-mail e-maily", {"lemma_column": "1"}),
    ],
)
def test_lemmas(content, options):
    pairs, _ = read_lemmas(content.encode(), "forms.txt", ReadOptions(**options))
    assert pairs == [("psi", "pes"), ("kočky", "kočka"), ("e-maily", "e-mail")]


def test_lemmas_need_two_columns():
    with pytest.raises(InputError, match="column of forms"):
        read_lemmas(b"psi\npes\n", "forms.txt", ReadOptions())
