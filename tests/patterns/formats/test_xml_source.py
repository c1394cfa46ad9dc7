import pytest

from hyphsite.errors import InputError
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.package import PatternPackage
from patterns.formats.reader import read_patterns
from patterns.formats.writer import export_package

FOP_TEXT = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE hyphenation-info SYSTEM "hyphenation.dtd">
<!-- Converted from
\\patterns{{x1y}} -->
<hyphenation-info>
<hyphen-char value="="/><hyphen-min before="1" after="3"/>
<exceptions>ta=ble ba<hyphen pre="k" no="c"/>ken pre<hyphen pre="-"/>sent</exceptions>
<patterns>1n <!-- \\patterns{{ -->
&#233;1b é2c</patterns>
</hyphenation-info>
"""


@pytest.mark.parametrize("name", ["de.xml", "de.txt", "standard input"])
@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_a_comment_with_a_tex_command_does_not_make_xml_tex(name, encoding):
    file = read_patterns(FOP_TEXT.format(encoding).encode(encoding), name)
    assert (file.patterns, file.left, file.right) == (("1n", "é1b", "é2c"), 1, 3)
    assert file.exceptions == ("backen", "pre-sent", "ta-ble")
    assert file.comments.startswith("Converted from")


def test_a_fop_export_gives_the_same_breaks_when_it_is_read():
    package = PatternPackage(("1n", "l'1a"), ("ban-ana",), typesetting_minimums=(2, 2))
    file = read_patterns(export_package("xml", package)[1], "x.xml")
    words = "banana\nbananas\nl'anana"
    assert file.build_hyphenator((2, 2)).hyphenate(words) == package.build_hyphenator().hyphenate(words)


def test_a_space_is_a_dot_for_koreader():
    data = (
        b"<HyphenationDescription>\n<pattern> a1b</pattern>\n<pattern>2c </pattern></HyphenationDescription>"
    )
    assert read_patterns(data, "x.pattern").patterns == (".a1b", "2c.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html/>", "line 1: the root element is “html”"),
        ("<hyphenation-info>\n<patterns>", "line 2: invalid XML"),
        ("<hyphenation-info><patterns>\n\na12b</patterns></hyphenation-info>", "line 3: .*one digit"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><hyphenation-info/>', "line 1: the entity “b”"),
        ('<?xml version="1.0" encoding="none"?><hyphenation-info/>', "line 1: .*encoding"),
    ],
)
def test_errors_name_the_file_and_line(text, message):
    with pytest.raises(InputError, match=f"^x.xml, {message}"):
        read_patterns(text.encode(), "x.xml")


def test_an_xml_file_is_not_patched():
    with pytest.raises(InputError, match=r"cannot be patched.*convert"):
        EditablePatternFile.read(FOP_TEXT.format("UTF-8").encode(), "x.xml")
