import subprocess

import pytest

from hyphsite.errors import InputError
from tests.external_resources import require_program
from tests.hunspell_dictionaries import filter_accepted, read_stems, require_dictionary
from tests.wordlists.formats.helpers import build_zip, count_skipped_lines, parse_file, parse_texts
from wordlists.core.text.spelling import strip_breaks
from wordlists.formats.options import AmbiguousInputError

STEMS = ["kočka", "kočca", "koč", "kočko", "pes", "žába"]
# The flags (a suffix, FORBIDDENWORD, NEEDAFFIX, ONLYINCOMPOUND), each stem's flags, and extra .aff lines.
NOTATIONS = {
    "letters": ("A!nc", ["A", "!", "An", "cA", "", "N"], ""),
    "long": (["Aa", "Fw", "Na", "Cx"], ["Aa", "Fw", "AaNa", "CxAa", "", "aFwa"], "FLAG long\n"),
    "numbers": (["1", "12", "2", "21"], ["1", "12", "1,2", "21,1", "", "112,121"], "FLAG num\n"),
    "aliases": ("A!nc", ["1", "2", "3", "4", "", "1"], "AF 4\nAF A # 1\nAF !\nAF An\nAF cA\n"),
}


def build_dictionary(notation, encoding="UTF-8"):
    (suffix, forbidden, need_affix, only_in_compound), flags, extra_lines = NOTATIONS[notation]
    affixes = (
        f"SET {encoding}\n{extra_lines}FORBIDDENWORD {forbidden}\n"
        f"NEEDAFFIX {need_affix}\nONLYINCOMPOUND {only_in_compound}\n"
        f"SFX {suffix} Y 1\nSFX {suffix} 0 m .\n"
    )
    lines = [f"{stem}/{stem_flags}".rstrip("/") for stem, stem_flags in zip(STEMS, flags, strict=True)]
    return "\n".join(["6", *lines, ""]).encode(encoding), affixes.encode()


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO8859-2"])
@pytest.mark.parametrize("notation", NOTATIONS)
def test_the_words_are_those_that_hunspell_accepts(notation, encoding, tmp_path):
    stems, affixes = build_dictionary(notation, encoding)
    (tmp_path / "cs.dic").write_bytes(stems)
    (tmp_path / "cs.aff").write_bytes(affixes)
    command = [require_program("hunspell"), "-d", tmp_path / "cs", "-i", "utf-8", "-G"]
    result = subprocess.run(
        command, input="\n".join(STEMS).encode(), capture_output=True, env={"LC_ALL": "C.UTF-8"}
    )
    file, words = parse_file(stems, "cs.dic", affixes)
    assert [word.text for word in words] == result.stdout.decode().split() == ["kočka", "pes", "žába"]
    assert list(count_skipped_lines(file).values()) == [1, 1, 1, 1]


def test_the_aff_file_is_asked_for_unless_it_is_in_the_same_archive():
    stems, affixes = build_dictionary("letters")
    with pytest.raises(AmbiguousInputError) as exc_info:
        parse_file(stems, "cs.dic")
    assert "Give --affixes FILE or --without-affixes" in exc_info.value.format_for_shell()
    assert parse_texts(stems, "cs.dic", without_affixes=True) == STEMS
    assert parse_texts(build_zip({"cs.aff": affixes, "cs.dic": stems}), "cs.zip") == ["kočka", "pes", "žába"]
    with pytest.raises(InputError, match="not a Hunspell affix file"):
        parse_file(stems, "cs.dic", stems)


def test_stems_lose_their_flags_and_fields():
    content = "3\n\tcomment\nPraha/ZQ\nčeský po:adj\npes/A\tst:pes\n"
    file, words = parse_file(content, "cs.dic", b"SET UTF-8")
    assert [(word.text, word.line) for word in words] == [("Praha", 3), ("český", 4), ("pes", 5)]
    assert "stems are read" in file.notes[0]


def test_a_dictionary_without_flags_needs_no_aff_file():
    assert parse_texts("2\nkočka\npes", "own.dic") == parse_texts("kočka\npes", "own.dic") == ["kočka", "pes"]


def test_a_stem_that_needs_an_affix_is_a_word_if_it_has_an_empty_suffix():
    affixes = b"NEEDAFFIX !\nSFX S Y 2\nSFX S 0 0 .\nSFX S 0 s .\n"
    assert parse_texts("2\nmaison/S!\nmaiso/!", "fr.dic", affixes=affixes) == ["maison"]


def test_stems_are_read_despite_rules_that_prevent_generating_forms():
    affixes = b"COMPLEXPREFIXES\nNEEDAFFIX !\nSFX S Y 1\nSFX S a\n"
    assert parse_texts("2\nkolo/S\nkol/S!", "cs.dic", affixes=affixes) == ["kolo"]


def test_an_equals_sign_in_a_field_is_not_a_break():
    stems = ["abrir/XY", "casa/p", "gato/fp", "mesa/p", "congelador", "absurdez", "absurdeza"]
    content = "7\n" + "".join(f"{stem}\t[CAT=a_nc,G=m]\n" for stem in stems)
    assert parse_texts(content, "pt.dic", affixes=b"SET UTF-8") == [stem.partition("/")[0] for stem in stems]


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-8"])
@pytest.mark.parametrize(("stem", "suffix"), [("café", "s"), ("caf", "é")])
def test_an_aff_file_without_set_is_latin_1_or_utf_8(stem, suffix, encoding):
    affixes = f"SFX A Y 1\nSFX A 0 {suffix} .\n".encode(encoding)
    texts = parse_texts(f"1\n{stem}/A".encode(encoding), "a.dic", affixes=affixes, forms=True)
    assert texts == [stem, stem + suffix]


def test_an_aff_file_needs_neither_set_nor_affix_rules():
    assert parse_texts("1\nkolo/A", "a.dic", affixes=b"WORDCHARS -\n") == ["kolo"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "expected_word"), [("fr", "maison"), ("pt_PT", "congelador")])
def test_the_stems_of_a_real_dictionary_are_those_that_hunspell_accepts(name, expected_word):
    path = require_dictionary(name)
    stems = {line.replace("\t", "/").partition("/")[0] for line in path.read_text().splitlines()}
    stems = set(filter(str.isalpha, stems))
    actual = {strip_breaks(word.text) for word in read_stems(path)} & stems
    assert expected_word in actual
    assert len(actual ^ set(filter_accepted(path, stems))) < 0.001 * len(stems)
