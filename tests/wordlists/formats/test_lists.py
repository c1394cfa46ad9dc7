import gzip
import unicodedata

import msgspec
import pytest

from hyphsite.errors import InputError
from tests.wordlists.formats.helpers import parse_file, parse_rejected_line_numbers, parse_texts
from wordlists.core.text.characters import iter_word_spans
from wordlists.core.text.normalisation import parse_word
from wordlists.formats import decoding
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_spellings, read_training_text

LIST_TEXT = "Pra-ha\nčes-ký\nNoord--Hol-land\npes\n"
# Long chunks are prefiltered before they are searched, so errors are also tested among many valid lines.
parametrize_valid_line_count = pytest.mark.parametrize("others", [1, 40_000])


def build_training_text(content, name="list.wlh", **options):
    return read_training_text(content.encode(), name, ReadOptions(**options))[0]


def test_composed_and_decomposed_accents_are_one_word():
    _, (first, second) = parse_file("dé-but\nde\u0301-but")
    assert (first.key, first.text) == (second.key, second.text) == ("début", "dé-but")


@pytest.mark.parametrize(
    "word", ["नम-स्ते", "น้ำ-ตา", "می\u200c-خوا-هم", "ශ්\u200dරී", "ﬁ-nal", "l’ar-bre", "𐐨𐐩-𐐪"]
)
def test_words_are_parsed_unchanged(word):
    assert parse_texts(word) == [word]


@pytest.mark.parametrize(
    ("line", "language", "expected"),
    [
        ("IR-MAK", "tr", "ır-mak"),
        ("İz-mir", "tr-TR", "iz-mir"),
        ("IR-MAK", "", "ir-mak"),
        ("ΑΣ-ΤΡΟΣ", "", "ασ-τρος"),
        ("STRA-ẞE", "de", "stra-ße"),
        ("l’ar-bre", "", "l'ar-bre"),
        ("ta\u00adble", "", "ta-ble"),
        ("Noord--Hol-land", "", "noord--hol-land"),
        ("ру-хо-во---во-льо-вий", "", "ру-хо-во--во-льо-вий"),
        ("col·lec-ció", "ca", "col·lec-ció"),
        ("al·low", "en", "al-low"),
    ],
)
def test_training_text_of_a_line(line, language, expected):
    assert build_training_text(line, language=language) == expected + "\n"


def test_which_spellings_share_a_key():
    _, words = parse_file("Stra-ße\nSTRA-ẞE\nMa-ße\nMas-se\nNoord--Hol-land\nNoordHol-land")
    assert [word.key for word in words] == [
        "straße",
        "straße",
        "maße",
        "masse",
        "noord-holland",
        "noordholland",
    ]


@pytest.mark.parametrize("letters", [49, 64, 100, 255])
def test_long_words_are_kept_whole(letters):
    word = "-".join("a" * letters)
    assert parse_texts(word) == [word]


@pytest.mark.slow
@parametrize_valid_line_count
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("e-\u0301x", "combining mark"),
        ("क-ि", "combining mark"),
        ("q5\u0301x", "combining mark"),
        ("two words", "a space"),
        ("a\u200bb", "U+200B"),
        ("-ing", "starts or ends"),
        ("pre-", "starts or ends"),
        ("a----b", "several hyphens"),
        ("a-=b", "two different marks"),
        ("12ab", "one digit"),
        ("mp3", "ends with a digit"),
        ("ab--5cd", "beside a real hyphen"),
        ("''", "no letter"),
        ("a" * 256, "longer than 255"),
    ],
)
def test_a_bad_line_is_reported_by_number_and_the_rest_is_read(line, reason, others):
    file, words = parse_file("ab-cd\n" * others + f"{line}\nef-gh\n")
    [rejected_line] = file.rejected_lines
    assert (rejected_line.line, rejected_line.text) == (others + 1, line)
    assert reason in rejected_line.reason
    assert (len(words), words[-1].text, words[-1].line) == (others + 1, "ef-gh", others + 2)


def test_weights():
    content = "3ab-cde\nfg-5hij\nkl*m.nop\n0qr-stu\nab-cd\na--b7c"
    assert [(word.text, word.weight, word.gap_weights) for word in parse_file(content)[1]] == [
        ("ab-cde", 3, ()),
        ("fg-hij", 3, ((2, 5),)),
        ("kl-mnop", 3, ()),
        ("qr-stu", 0, ()),
        ("ab-cd", 0, ()),
        ("a--bc", 0, ((3, 7),)),
    ]
    assert build_training_text(content) == "3ab-cde\nfg-5hij\nkl-mnop\n0qr-stu\nab-cd\na--b7c\n"


def test_a_weight_on_a_rejected_line_applies_but_a_number_in_a_title_does_not():
    content = "2024 edition\nab-cd\n4bad word\nef-gh\n5\n\n6\nij-kl\n7\n8mn-op\n9\n"
    assert [word.weight for word in parse_file(content)[1]] == [1, 4, 6, 8]
    assert build_training_text(content) == "ab-cd\n4ef-gh\n6ij-kl\n8mn-op\n"


@pytest.mark.slow
@pytest.mark.parametrize("chunk_size", [1, 7, 3000])
def test_the_chunk_size_does_not_affect_the_result(chunk_size, monkeypatch):
    content = "ab-cd\n3\n\n\nEF-GH\n4bad word\nij-2kl\n" + "mn-op\n" * 1200 + "5\n" + "qr-st\n" * 900
    expected_words, expected_text = parse_file(content)[1], build_training_text(content)
    monkeypatch.setattr(decoding, "CHUNK_SIZE", chunk_size)
    assert (parse_file(content)[1], build_training_text(content)) == (expected_words, expected_text)


@pytest.mark.parametrize("name", ["list.wlh", "LIST.WLH.gz", "list.txt", "pattmp.4", ""])
@pytest.mark.parametrize(
    "content",
    [
        LIST_TEXT.replace("\n", "\r\n"),
        LIST_TEXT.replace("\n", "\r"),
        LIST_TEXT.replace("\n", " \t\u00a0\n\n  "),
        unicodedata.normalize("NFD", LIST_TEXT),
        "# a comment\n" + LIST_TEXT.replace("pes", "pes % another"),
        "My list of words\n" + LIST_TEXT,
        *(LIST_TEXT.replace("-", mark) for mark in "=·‧|‐"),
        LIST_TEXT.encode("utf-8-sig"),
        LIST_TEXT.encode("utf-16"),
        gzip.compress(LIST_TEXT.encode(), mtime=0),
    ],
)
def test_a_list_saved_another_way_is_the_same_list(content, name):
    assert parse_texts(content, name) == LIST_TEXT.split()


def test_a_rare_hyphen_among_other_marks_is_a_real_one():
    content = "do‧mi‧nus\n" * 10 + "Noord-Hol‧land"
    assert parse_texts(content)[-1] == "Noord--Hol-land"
    assert parse_texts(content, hyphen="break")[-1] == "Noord-Hol-land"


def test_bare_words():
    content = "e-mail\n9mm\nnapř.\na*b\nta\u00adble\ncol·lecció\n"
    _, words = parse_file(content, "list.wls")
    assert [word.text for word in words] == ["e--mail", "table", "col·lecció"]
    assert not any(word.hyphenated for word in words)
    assert parse_rejected_line_numbers(content, "list.wls") == [2, 3, 4]
    with pytest.raises(InputError, match="no hyphenated words"):
        build_training_text(content, "list.wls")


def test_spellings_stay_on_their_lines():
    spellings, rejected_lines = read_spellings(
        b"Noord-Holland\n\n9mm\nTable\nTable", "standard input", ReadOptions()
    )
    assert (spellings, [rejected_line.line for rejected_line in rejected_lines]) == (
        "Noord-Holland\n\n\nTable\nTable\n",
        [3],
    )
    assert read_spellings(b"3Noord--Hol-land", "list.wlh", ReadOptions())[0] == "Noord-Holland\n"


def test_a_typed_word():
    assert parse_word(" Noord--Hol·land\n", "nl") == "Noord--Hol-land"
    assert parse_word("de\u0301=but", "fr") == "dé-but"
    for typed in ["", "a\nb", "3ab", "např.", "-a", "e-\u0301", "\ud800"]:
        with pytest.raises(InputError):
            parse_word(typed, "")


def test_words_in_prose():
    prose = "“L’arbre” — Noord-Holland's 3 नमस्ते, ta\u00adble- 'x'."
    words = [prose[start:end] for start, end in iter_word_spans(prose)]
    assert words == ["L’arbre", "Noord-Holland's", "नमस्ते", "ta\u00adble", "x"]


def test_options_survive_json():
    options = ReadOptions(format="csv", word_column="2")
    assert msgspec.json.decode(msgspec.json.encode(options), type=ReadOptions) == options


@pytest.mark.parametrize("name", ["ga.txt", "ga.wlh", "ga.dic", ""])
@pytest.mark.parametrize("content", ["ca|pall/HB\nma|dra/U", "12\nca-pall/1,2\nma-dra/3,4 po:noun\n"])
def test_hunspells_flags_after_hyphenated_words_are_left_out(name, content):
    assert parse_texts(content, name) == ["ca-pall", "ma-dra"]


def test_a_slash_between_words_is_no_flag():
    assert parse_rejected_line_numbers("ta-ble\nand/or\nwa-ter\n") == [2]
    assert parse_rejected_line_numbers("TCP/IP\n" + "pa-per\n" * 30) == [1]
