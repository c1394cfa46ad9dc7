import pytest

from hyphsite.errors import InputError
from tests.wordlists.formats.helpers import count_skipped_lines, parse_file, parse_texts
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text

PARATEXT = '#Hyphenated Word List v2.0\nHardHyphen = "-"\nSoftHyphen = "="\n*ka=li=ma\n*mar\nso=lo=ni\n'
LIBREOFFICE_HEADER = "OOoUserDict1\nlang: de-DE\ntype: positive\n---\n"


def describe_word(word):
    return word.marked_text + " (predicted)" * word.predicted + " (bare)" * (not word.hyphenated)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content", "format", "expected"),
    [
        ("a.txt", PARATEXT, "paratext", "ka-li-ma, mar, so-lo-ni (predicted)"),
        ("", "*ka=li=ma\n*mar\nso=lo=ni", "paratext", "ka-li-ma, mar, so-lo-ni (predicted)"),
        ("hyphenatedWords.txt", "so=lo-ni", "paratext", "so-lo--ni (predicted)"),
        ("a.txt", 'HardHyphen = "\\u2010"\nSoftHyphen = "-"\n*so-lo‐ni', "paratext", "so-lo--ni"),
        ("a.txt", 'SoftHyphen = "+"\n*so+lo-ni', "paratext", "so-lo--ni"),
        (
            "a.dic",
            f"{LIBREOFFICE_HEADER}Gar=ten=tor\nBeispielname=\nNord-Ost=see\nHaus\nZuc[1k]ker=hut",
            "libreoffice",
            "Gar-ten-tor, Beispielname, Nord--Ost-see, Haus (bare), Zu{c/k-}ker-hut",
        ),
        ("a.dic", "Gar=ten=tor\nBeispielname=", "libreoffice", "Gar-ten-tor, Beispielname"),
        (
            "a.txt",
            "gar~den~er\nlan~~tern\n~Exampleton\ne-mail~~~er\nhouse",
            "indesign",
            "gar-den-er, lan-tern, Exampleton, e--mail-er, house (bare)",
        ),
        ("a.json", '{"en-us": "ta-ble, caf\\u00e9", "de": "Gar-ten"}', "hyphenopoly", "ta-ble, café"),
        (
            "a.js",
            "Hyphenopoly.config({setup: {exceptions: {\n // ours\n global: 'ta-ble, o\\'clock',\n}}});",
            "hyphenopoly",
            "ta-ble, o'clock",
        ),
        (
            "a.tex",
            r"\hyphenation{fot-ba{ll-}{l}{ll}ag ta{-}{}{}[2]ble e{-}{}{-}mail}",
            "tex",
            "fot-ba{ll/ll-l}ag, ta-ble, e--mail",
        ),
    ],
)
def test_each_format_is_detected_and_read(name, content, format, expected, encoding):
    file, words = parse_file(content.replace("\n", " \r\n").encode(encoding), name, language="en")
    assert (file.format, ", ".join(map(describe_word, words)), file.rejected_lines) == (format, expected, [])


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.txt", "Al-ter~~thum\nko-lo", "wlh"),
        ("a.txt", "ko=lo=\n" + "vo=da=mi\n" * 30, "wlh"),
        ("a.dic", "2\nhouse/~A\ngarden/~B", "dic"),
        ("a.txt", '{"pos": "noun"}\n{"word": "dog", "lang_code": "en"}', "wiktionary"),
    ],
)
def test_similar_files_keep_their_formats(name, content, format):
    assert parse_file(content, name, without_affixes=True)[0].format == format


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en-GB", ["ta-ble"]), ("de", ["Gar-ten"]), ("nb", ["fot-ball"]), ("no", ["fot-ball"]), ("nn", [])],
)
def test_babel_words_of_other_languages_are_skipped_and_counted(language, expected):
    content = r"""\babelhyphenation[german]{Gar-ten} \babelhyphenation[french, british]{ta-ble}
        \babelhyphenation[norsk]{fot-ball} \babelhyphenation[ourown]{ko-lo}"""
    file, words = parse_file(content, "a.tex", language=language)
    assert [word.text for word in words] == [*expected, "ko-lo"]
    assert count_skipped_lines(file) == {"a word of another language": 3 - len(expected)}
    assert len(parse_texts(content, "a.tex")) == 4


def test_commands_on_files_learn_only_from_approved_lines():
    assert read_training_text(PARATEXT.encode(), "a.txt", ReadOptions()) == ("ka-li-ma\nmar\n", [])


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        (LIBREOFFICE_HEADER.replace("positive", "negative") + "teh==the", "", "misspellings"),
        ('SoftHyphen = "-"\nko-lo', "", "two different signs"),
        ("ko-lo", "hyphenopoly", "no object"),
    ],
)
def test_invalid_files_are_rejected(content, format, message):
    with pytest.raises(InputError, match=message):
        parse_file(content, "a.txt", format=format)
