"""A file's layout is detected from all of its content, and an ambiguous layout raises a question."""

import random
import tracemalloc
import zipfile
from io import BytesIO

import pytest

from hyphsite.errors import InputError
from tests.external_resources import require_shared_file
from tests.synthetic_words import generate_words
from tests.wordlists.formats.helpers import (
    build_zip,
    count_skipped_lines,
    parse_file,
    parse_rejected_line_numbers,
    parse_texts,
)
from tests.wordlists.formats.test_tables import build_workbook, parse_frequencies
from wordlists.formats.options import AmbiguousInputError, ReadOptions
from wordlists.formats.readers import read_training_text

WORDS = generate_words(12_000)
BARE_WORDS = [word.replace("-", "") for word in WORDS]


def build_table(rows, name):
    if name.endswith("xlsx"):
        return build_workbook(List=rows)
    return "\n".join(("," if name.endswith("csv") else "\t").join(map(str, row)) for row in rows)


def capture_question(content, name, **options):
    with pytest.raises(AmbiguousInputError) as exc_info:
        parse_file(content, name, **options)
    return exc_info.value.option, list(exc_info.value.choices)


@pytest.mark.parametrize("delimiter", "\t;,")
@pytest.mark.parametrize(
    "notes", [('"', "", '"'), ('"', '"', '"'), ('"as above', "", 'also 5"'), ('"', "x", "")]
)
@pytest.mark.parametrize("note_first", [False, True])
def test_an_unpaired_quotation_mark_does_not_consume_later_rows(delimiter, notes, note_first):
    words = ["vo-da", "ru-ka", "hla-va"]
    rows = [delimiter.join(pair[::-1] if note_first else pair) for pair in zip(words, notes, strict=True)]
    assert parse_texts("\n".join(rows), "a.csv") == words


@pytest.mark.parametrize("delimiter", "\t;,")
def test_a_note_on_several_lines_is_one_cell(delimiter):
    file, words = parse_file(
        'word|note\nvo-da|"wet, cold\nrain, or\nsnow"\nru-ka|'.replace("|", delimiter), "a.csv"
    )
    assert [(word.text, word.line) for word in words] == [("vo-da", 2), ("ru-ka", 5)]
    assert count_skipped_lines(file)["the rest of a quoted cell on the line above"] == 2


@pytest.mark.parametrize("name", ["list", "list.csv", "list.xlsx"])
def test_a_list_sorted_by_length_is_hyphenated(name):
    short = [word[:5] for word in BARE_WORDS[:1000]]
    words = short + sorted(WORDS[:300], key=len)
    header = [["Slovo"]] * ("." in name)
    _, parsed_words = parse_file(build_table(header + [[word] for word in words], name), name)
    assert [(word.text, word.hyphenated) for word in parsed_words] == [(word, True) for word in words]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_a_real_list_sorted_by_length(name):
    words = sorted(require_shared_file("data/cs-ujc.wlh").read_text().split(), key=len)
    assert parse_texts("\n".join(["Slovo", *words]), name)[-len(words) :] == words


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
@pytest.mark.parametrize("header", [[], [["Slovo", "Návrh"]]])
@pytest.mark.parametrize("filled", [range(5, 700), range(499, 700), range(6001, 6002)])
def test_a_hyphenation_column_that_is_filled_late(name, header, filled):
    rows = [[BARE_WORDS[n], WORDS[n]] if n in filled else [BARE_WORDS[n]] for n in range(filled.stop + 50)]
    _, words = parse_file(build_table(header + rows, name), name)
    assert [word.text for word in words] == [row[-1] for row in rows]
    assert [n for n, word in enumerate(words) if word.hyphenated] == list(filled)


@pytest.mark.parametrize("name", ["list", "list.csv"])
def test_hyphens_in_a_third_of_the_words_raise_a_question(name):
    content = "\n".join(WORDS[:100] + BARE_WORDS[100:300])
    assert capture_question(content, name) == ("hyphen", ["break", "letter"])
    assert parse_texts(content, name, hyphen="break")[0] == WORDS[0]
    assert parse_texts(content, name, hyphen="letter")[0] == WORDS[0].replace("-", "--")


@pytest.mark.parametrize(("name", "words"), [("a.wls", WORDS), ("a.wlh", BARE_WORDS)])
def test_an_extension_that_the_words_contradict_raises_a_question(name, words):
    assert capture_question("\n".join(words[:200]), name) == ("format", ["wlh", "wls"])
    assert len(parse_texts("\n".join(words[:200]), name, format=name[2:])) == 200


@pytest.mark.parametrize("size", [3, 50])
@pytest.mark.parametrize(
    "header", [["word", "reviewed"], ["hyphenation", "reviewer"], ["word", "hyphenation"]]
)
def test_two_hyphenated_columns_raise_a_question(header, size):
    rows = [["se-stra", "ses-tra"], *([word, word] for word in WORDS[:size]), ["e--mai-ly", ""]]
    content = build_table([header, *rows], "a.csv")
    assert capture_question(content, "a.csv") == ("hyphenation_column", header)
    assert parse_texts(content, "a.csv", hyphenation_column=header[0]) == [row[0] for row in rows]
    if header[0] == "word":
        assert parse_texts(content, "a.csv", hyphenation_column=header[1]) == [
            "ses-tra",
            *WORDS[:size],
            "e--maily",
        ]


def test_a_question_names_its_option_as_the_shell_and_the_api_do():
    with pytest.raises(AmbiguousInputError) as exc_info:
        parse_file("word,my reading\nse-stra,ses-tra\nko-le-no,ko-le-no", "a.csv")
    assert "--hyphenation-column 'my reading' (" in exc_info.value.format_for_shell()
    assert "hyphenation_column=word (" in exc_info.value.format_for_api()


def test_cells_are_read_as_the_lines_of_a_wlh_list():
    cells = ["do-2mi-nus", "d.o*mi-nus", "3ab-cde", "fg-5hij", "1Noord--Hol-7land"]
    lines = "\n".join(cells)

    def parse_weights(content, name):
        return [(word.text, word.weight, word.gap_weights) for word in parse_file(content, name)[1]]

    spellings = ["dominus", "dominus", "abcde", "fghij", "Noord-Holland"]
    for content in (
        lines,
        build_table([["word", "hyphenation"], *zip(spellings, cells, strict=True)], "a.csv"),
    ):
        assert parse_weights(content, "a.csv") == parse_weights(lines, "a.wlh")
        assert read_training_text(content.encode(), "a.csv", ReadOptions())[0] == (
            "do-2mi-nus\ndo-mi-nus\n3ab-cde\nfg-5hij\n1noord--hol-7land\n"
        )


def test_a_number_or_an_error_in_place_of_a_word_is_rejected():
    content = "word,hyphenation\nvoda,vo-da\nruka,0\n#NAME?,\nnoha,no-ha\nkolo,#N/A"
    assert parse_rejected_line_numbers(content, "a.csv") == [3, 4]
    assert [(word.text, word.weight) for word in parse_file(content, "a.csv")[1]] == [
        ("vo-da", 1),
        ("no-ha", 1),
        ("kolo", 1),
    ]


@pytest.mark.parametrize(
    "header", [["Č.", "Slovo"], ["", "word"], ["Unnamed: 0", "word"], ["Sorszám", "Szó"], []]
)
@pytest.mark.parametrize("number", ["{}", "{}."])
@pytest.mark.parametrize("order", ["as numbered", "sorted"])
def test_row_numbers_are_not_frequencies(header, number, order):
    rows = [[number.format(n), word] for n, word in enumerate(WORDS[:40], 1)]
    rows.sort(key=lambda row: row[1] if order == "sorted" else 0)
    assert parse_frequencies(build_table([header, *rows], "a.csv"), "a.csv") == [
        (word, 0) for _number, word in rows
    ]


@pytest.mark.parametrize(
    ("first", "row"),
    [
        ("New York\t12000", "{word}\t{count}"),
        ("12000\tNew York", "{count}\t{word}"),
        ("1\tof the\t12000", "{number}\t{word}\t{count}"),
        ("word\t#", "{word}\t{count}"),
        ("#\tword\t#", "{number}\t{word}\t{count}"),
    ],
)
def test_counts_are_read_under_a_first_row_that_does_not_name_them(first, row):
    expected = [(word, 9000 - 7 * index) for index, word in enumerate(BARE_WORDS[:40])]
    rows = [row.format(number=n, word=word, count=count) for n, (word, count) in enumerate(expected, 2)]
    assert parse_frequencies("\n".join([first, *rows]), "a.tsv") == expected


@pytest.mark.parametrize(
    ("first_row", "rejected_lines"), [("kolo,ko-lp", [1]), ("word,word-split", []), ("Szó,El-választás", [])]
)
def test_a_typo_in_the_first_row_does_not_make_it_a_header(first_row, rejected_lines):
    file, words = parse_file(f"{first_row}\nvoda,vo-da\nruka,ru-ka\nnoha,no-ha\n", "a.csv")
    assert [rejected_line.line for rejected_line in file.rejected_lines] == rejected_lines and len(words) == 3


def test_the_header_that_r_writes_has_no_name_for_the_row_numbers():
    assert parse_frequencies('"word" "freq"\n"1" "voda" 5\n"2" "ruka" 9\n"3" "noha" 5', "a.txt") == [
        ("voda", 5),
        ("ruka", 9),
        ("noha", 5),
    ]


def test_numbers_under_an_unknown_name_raise_a_question():
    rng = random.Random(0)
    rows = [[word, rng.randint(1, 300)] for word in BARE_WORDS[:40]]
    content = build_table([["Slovo", "Strana"], *rows], "a.csv")
    assert capture_question(content, "a.csv") == ("frequency_column", ["Strana", "none"])
    assert parse_frequencies(content, "a.csv", frequency_column="Strana") == list(map(tuple, rows))
    assert {count for _word, count in parse_frequencies(content, "a.csv", frequency_column="none")} == {0}


@pytest.mark.parametrize("name", ["a.xlsx", "a.tsv"])
def test_a_remark_beside_a_table_rejects_no_word(name):
    rows = [["word", "count"], *([word, 7] for word in BARE_WORDS[:30]), ["voda", 7, "", "check this"]]
    assert parse_frequencies(build_table(rows, name), name)[-1] == ("voda", 7)


@pytest.mark.parametrize("header", ["hyphenation", "Návrh"])
def test_formulas_without_results_are_named(header):
    rows = [["word", header], *([word, f"=D{n}"] for n, word in enumerate(BARE_WORDS[:9], 2))]
    with pytest.raises(
        InputError, match=f"line 2, column “{header}” has a formula whose result was not saved"
    ):
        parse_file(build_workbook(List=rows), "a.xlsx")
    assert parse_texts(build_workbook(List=rows), "a.xlsx", hyphenation_column="none") == BARE_WORDS[:9]


def test_one_formula_without_a_result_rejects_its_row():
    rows = [["word", "hyphenation"], ["voda", "vo-da"], ["ruka", "=C3"], ["noha", "no-ha"]]
    [rejected_line] = parse_file(build_workbook(List=rows), "a.xlsx")[0].rejected_lines
    assert rejected_line.line == 3 and "formula" in rejected_line.reason


def test_two_long_sheets_raise_a_question():
    data = build_workbook(One=[[word] for word in WORDS[:30]], Two=[[word] for word in WORDS[30:55]])
    assert capture_question(data, "a.xlsx") == ("sheet", ["One", "Two"])
    file, words = parse_file(data, "a.xlsx", sheet="Two")
    assert (len(words), count_skipped_lines(file)) == (25, {"on the sheet “One”": 30})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fragment", "repeat_count", "message"),
    [(b"<c/>", 8_000_000, "200 columns"), (b"</row><row>", 900_000, "200 times its size")],
)
def test_a_small_workbook_with_a_huge_sheet_is_rejected_in_little_memory(fragment, repeat_count, message):
    with zipfile.ZipFile(BytesIO(build_workbook(List=[["vo-da"]]))) as book:
        members = {
            name: book.read(name).replace(b"</row>", fragment * repeat_count + b"</row>")
            for name in book.namelist()
        }
    data = build_zip(members)
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        parse_file(data, "a.xlsx")
    _current, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(data) < 50_000 and peak < 5_000_000


@pytest.mark.parametrize("above", ["sep=;", "```csv", "My words"])
def test_the_header_of_one_column_is_found_under_other_lines(above):
    assert parse_texts("\n".join([above, "Slovo", *WORDS[:9]]), "a.csv") == WORDS[:9]


def test_a_tag_in_the_first_cell_makes_no_web_page():
    assert (
        parse_texts("\n".join(["<b>voda</b>\t5", *(f"{word}\t5" for word in BARE_WORDS[:9])]), "a.tsv")
        == BARE_WORDS[:9]
    )


@pytest.mark.parametrize(("hyphen", "mark"), [("--", "-"), ("-", "=")])
def test_a_column_of_compounds_is_not_a_second_hyphenated_one(hyphen, mark):
    rows = [
        [f"{bare}-li", f"{word.replace('-', mark)}{hyphen}li"]
        for word, bare in zip(WORDS[:30], BARE_WORDS, strict=False)
    ]
    assert parse_texts(build_table([["word", "hyphenation"], *rows], "a.csv"), "a.csv") == [
        f"{word}--li" for word in WORDS[:30]
    ]
