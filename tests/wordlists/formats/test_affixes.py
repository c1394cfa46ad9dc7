from itertools import product
from unittest.mock import patch

import pytest

from hyphsite.errors import InputError
from tests.hunspell_dictionaries import (
    DICTIONARY_BY_LANGUAGE,
    filter_accepted,
    find_simple_words,
    load_frequent_words,
    read_forms,
    read_stems,
    require_dictionary,
)
from tests.wordlists.formats.helpers import parse_file, parse_texts
from wordlists.core.text.spelling import strip_breaks, to_lower
from wordlists.formats import hunspell
from wordlists.formats.affixes import AffixFile, Inflector
from wordlists.formats.form_counts import FormCounter

# The rules, the stems, and how many forms they make.
DICTIONARIES = {
    "conditions": ("SFX A Y 3\nSFX A a e [^l]a\nSFX A la s la\nSFX A 0 s [a-c]", "ta/A la/A tla/A tb/A", 9),
    "whole stem": ("FULLSTRIP\nSFX A Y 1\nSFX A la s la", "la/A", 2),
    "both ends": (
        "PFX P Y 1\nPFX P t ne t\nSFX A Y 1\nSFX A 0 s .\nSFX B N 1\nSFX B 0 e .",
        "ta/PAB la/PA",
        7,
    ),
    "two suffixes": ("SFX A Y 1\nSFX A 0 e/B .\nSFX B Y 1\nSFX B 0 s/A e", "ta/A", 3),
    "passed on": (
        "PFX P Y 1\nPFX P 0 ne/B .\nSFX A Y 1\nSFX A 0 e/P .\nSFX B Y 1\nSFX B 0 s .",
        "ta/A la/P",
        6,
    ),
    "needs an affix": ("NEEDAFFIX n\nSFX A Y 1\nSFX A 0 e/Bn .\nSFX B Y 1\nSFX B 0 s .", "ta/An la/Bn", 2),
    "circumfix": (
        "CIRCUMFIX x\nPFX P Y 1\nPFX P 0 ne/x .\nSFX A Y 2\nSFX A 0 e/Px .\nSFX A 0 s .",
        "ta/A",
        3,
    ),
    "forbidden": ("FORBIDDENWORD !\nSFX A Y 1\nSFX A 0 s .", "ta/A tas/! la/A! las", 2),
    "in compounds": ("ONLYINCOMPOUND c\nSFX A Y 2\nSFX A 0 s/c .\nSFX A 0 e .", "ta/A la/Ac", 2),
    "aliases": ("FLAG num\nAF 2\nAF 10\nAF 7\nSFX 10 Y 1\nSFX 10 0 e/2 .\nSFX 7 Y 1\nSFX 7 0 s .", "ta/1", 3),
    "conversions": (
        "ICONV 1\nICONV ae æ\nOCONV 1\nOCONV æ ae\nSFX A Y 2\nSFX A 0 s .\nSFX A 0 e .",
        "tæ/A la/A",
        5,
    ),
    "empty affixes": (
        "NEEDAFFIX !\nPFX P Y 1\nPFX P 0 0 n\nSFX S Y 2\nSFX S 0 0 a\nSFX S 0 s .\n"
        "SFX E Y 1\nSFX E e e e\nSFX N Y 1\nSFX N 0 0/! .",
        "ta/S! te/S! le/E! ne/P! be/P! ba/N!",
        5,
    ),
    "leading zeros": (
        "FLAG num\nFORBIDDENWORD 09\nSFX 010 Y 1\nSFX 010 0 e/007 .\nSFX 7 Y 1\nSFX 7 0 s .",
        "ta/10 la/07 ba/9",
        5,
    ),
    "leading zeros in an alias": ("AF 1\nAF A\nSFX A Y 1\nSFX A 0 s .", "ta/01", 2),
    "anchored conversions": (
        "ICONV 3\nICONV _b x\nICONV s_ y\nICONV _ne_ z\nOCONV 3\nOCONV _x b\nOCONV y_ s\nOCONV _z_ ne",
        "xab say z net",
        4,
    ),
    "WARN": ("WARN w\nSFX A Y 1\nSFX A 0 s .", "ta/Aw la/A", 4),
    "FORBIDWARN": ("WARN w\nFORBIDWARN\nSFX A Y 1\nSFX A 0 s .", "ta/Aw la/A", 2),
}
ALL_STRINGS = ["".join(letters) for size in range(1, 6) for letters in product("abelnst", repeat=size)]


@pytest.mark.slow
@pytest.mark.parametrize("case", DICTIONARIES)
def test_the_forms_are_all_the_strings_that_hunspell_accepts(case, tmp_path):
    rules, stems, count = DICTIONARIES[case]
    (path := tmp_path / "xx.dic").write_text("\n".join(["9", *stems.split(), ""]))
    path.with_suffix(".aff").write_text(f"SET UTF-8\n{rules}\n")
    accepted_forms = set(filter_accepted(path, ALL_STRINGS))
    assert len(accepted_forms) == count
    assert {word.text for word in read_forms(path)} == accepted_forms
    assert {word.text for word in read_forms(path, ALL_STRINGS)} == accepted_forms


@pytest.mark.parametrize("case", ["empty affixes", "needs an affix", "leading zeros", "WARN", "FORBIDWARN"])
def test_the_stems_are_those_that_hunspell_accepts(case, tmp_path):
    rules, stems, _form_count = DICTIONARIES[case]
    (path := tmp_path / "xx.dic").write_text("\n".join(["9", *stems.split(), "tent", ""]))
    path.with_suffix(".aff").write_text(f"SET UTF-8\n{rules}\n")
    expected = filter_accepted(path, [line.partition("/")[0] for line in [*stems.split(), "tent"]])
    assert [word.text for word in read_stems(path)] == expected


@pytest.mark.parametrize("case", DICTIONARIES)
def test_the_form_count_is_that_of_the_generated_forms(case):
    rules, stems, _form_count = DICTIONARIES[case]
    affix_file = AffixFile(f"SET UTF-8\n{rules}\n".encode(), "")
    inflector = Inflector(affix_file)
    for stem, _slash, flag_text in (line.partition("/") for line in stems.split()):
        flags = affix_file.parse_flags(flag_text)
        assert FormCounter(inflector).count_forms(stem, flags) == len(list(inflector.iter_forms(stem, flags)))


@pytest.mark.parametrize(("stem_count", "plain_stem_count"), [(100, 0), (20, 0), (21, 5000)])
def test_too_many_forms_are_rejected_before_any_is_generated(stem_count, plain_stem_count):
    """Each stem with flags has 101 × 10,101 forms."""
    affixes = "".join(
        f"{header} Y 100\n" + "".join(f"{header} 0 {text}{continuation} .\n" for text in ALL_STRINGS[:100])
        for header, continuation in [("PFX P", ""), ("SFX A", "/B"), ("SFX B", "")]
    )
    lines = ["9", *ALL_STRINGS[:plain_stem_count], *(f"{stem}/PA" for stem in ALL_STRINGS[:stem_count])]
    with (
        patch.object(Inflector, "iter_forms", side_effect=AssertionError),
        pytest.raises(InputError, match="limit of 20,000,000 forms"),
    ):
        parse_file("\n".join(lines), "a.dic", affixes.encode(), forms=True)


def test_forms_have_their_stems_and_every_line_is_accounted_for():
    affixes = "SET ISO8859-2\nSFX A Y 2\nSFX A a u a\nSFX A a - a\n".encode("iso-8859-2")
    stems = "3\nžena/A\n3Da/A\npsi st:pes\n".encode("iso-8859-2")
    file, words = parse_file(stems, "cs.dic", affixes, forms=True)
    assert [(word.text, word.stem) for word in words] == [("žena", "žena"), ("ženu", "žena"), ("psi", "pes")]
    assert [rejected_line.text for rejected_line in file.rejected_lines] == ["3Da"]


@pytest.mark.parametrize(
    ("name", "affixes", "message"),
    [
        ("cs.dic", b"", "come from its .aff file"),
        ("cs.wls", b"", "only a Hunspell dictionary"),
        ("cs.dic", b"SFX A Y 1\nSFX A a", "invalid rule: SFX A a"),
        ("cs.dic", b"SET UTF-8\nCOMPLEXPREFIXES\n", "two prefixes"),
    ],
)
def test_invalid_input_is_rejected(name, affixes, message):
    with pytest.raises(InputError, match=message):
        parse_texts("1\nkolo/A", name, affixes=affixes, forms=True)


def test_the_limit_is_exact():
    affixes = b"SFX A Y 1\nSFX A 0 s .\n"
    with patch.object(hunspell, "MAX_FORMS", 4):
        assert len(parse_texts("2\nta/A\nla/A", "a.dic", affixes=affixes, forms=True)) == 4
        with pytest.raises(InputError, match="limit of 4 forms"):
            parse_texts("3\nta/A\nla/A\nma", "a.dic", affixes=affixes, forms=True)


@pytest.mark.slow
@pytest.mark.parametrize("language", DICTIONARY_BY_LANGUAGE)
def test_part_of_a_real_dictionary_agrees_with_hunspell(language, tmp_path):
    """The benchmark `forms` does the same with whole dictionaries."""
    full_path = require_dictionary(DICTIONARY_BY_LANGUAGE[language])
    count, *lines = full_path.read_bytes().splitlines(keepends=True)
    (path := tmp_path / full_path.name).write_bytes(
        b"".join([count, *lines[:: 20 if language in ("cs", "fr") else 4]])
    )
    path.with_suffix(".aff").write_bytes(full_path.with_suffix(".aff").read_bytes())
    (tmp_path / "simple").mkdir()
    forms = [strip_breaks(word.text) for word in read_forms(path)]
    # The program splits a word at a subscript digit, and French has chemical formulas such as `KNO₂`.
    sample = [
        form for form in forms[:: len(forms) // 20_000] if language != "fr" or not any(map(str.isdigit, form))
    ]
    assert len(filter_accepted(path, sample)) > 0.999 * len(sample)
    simple_forms = find_simple_words(path, language, 30_000, tmp_path / "simple")
    assert len(simple_forms - set(map(to_lower, forms))) < 0.01 * len(simple_forms) > 10


@pytest.mark.slow
def test_hungarian_is_rejected_and_its_attested_forms_are_right(tmp_path):
    path = require_dictionary("hu_HU")
    with pytest.raises(InputError, match="limit of 20,000,000 forms"):
        read_forms(path)
    forms = {word.text for word in read_forms(path, load_frequent_words("hu", 3000))}
    assert len(filter_accepted(path, forms)) > 0.999 * len(forms)
    simple = find_simple_words(path, "hu", 3000, tmp_path)
    assert len(simple - set(map(to_lower, forms))) < 0.01 * len(simple) > 10
