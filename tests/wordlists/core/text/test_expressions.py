import contextlib
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from wordlists.core.text import expressions
from wordlists.core.text.expressions import Replacement, Search, derive_key_expression
from wordlists.core.text.spelling import compute_key, insert_breaks, parse_breaks, strip_breaks

TEXTS = [
    "dó-mi-nus",
    "Do-mi-no",
    "čes-ký",
    "Noord--Hol-land",
    "vlk",
    "во\u0301-да",
    "l’ar-bre",
    "ΑΣ-ΤΡΟΣ",
    "कि",
]


@pytest.mark.parametrize(
    ("pattern", "mode", "options", "expected"),
    [
        ("DOM", "prefix", {}, "Do-mi-no"),
        ("mi", "prefix", {}, ""),
        ("dominus", "substring", {}, ""),
        ("dominus", "substring", {"ignore_accents": True}, "dó-mi-nus"),
        ("вода", "substring", {"ignore_accents": True}, "во\u0301-да"),
        ("^[č]es", "regex", {"ignore_accents": True}, "čes-ký"),
        ("sky\u0301 ", "ending", {}, "čes-ký"),
        ("ΟΣ", "ending", {}, "ΑΣ-ΤΡΟΣ"),
        ("l'a", "prefix", {}, "l’ar-bre"),
        (".", "substring", {}, ""),
        ("d-h", "substring", {}, "Noord--Hol-land"),
        ("d-", "substring", {"hyphenated": True}, ""),
        ("d--h", "substring", {"hyphenated": True}, "Noord--Hol-land"),
        (r"\C-k\V", "ending", {"hyphenated": True}, "čes-ký"),
        (r"^\C+$", "regex", {}, "vlk"),
        (r"^\C\V$", "regex", {}, "कि"),
        (r"\A[^\V]{3}\Z", "regex", {}, "vlk"),
        (r"^[U-W]\w(?![^k])", "regex", {}, "vlk"),
        (r"s[^a]d|s\sd|s\nd|s\Wd", "regex", {}, ""),
    ],
)
def test_searches(pattern, mode, options, expected):
    words = TEXTS if options.get("hyphenated") else [compute_key(text) for text in TEXTS]
    assert [
        TEXTS[index] for index in Search(pattern, mode, **options).find_matches(words)
    ] == expected.split()


ATOMS = [
    "a",
    "b",
    "é",
    ".",
    "^",
    "$",
    "[^a]",
    "[a-c]",
    r"\W",
    r"\b",
    "(?!b)",
    "(?<![^b])",
    "(a|b)",
    "|",
    r"\Z",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*ATOMS, "a*", "[^b]+", ".?", "b{2}"]), max_size=5).map("".join),
    st.lists(st.text("abé'", min_size=1, max_size=4), max_size=8),
)
def test_searching_a_block_finds_what_searching_each_word_finds(pattern, words):
    assert Search(pattern, "regex").find_matches(words) == [
        i for i, w in enumerate(words) if re.search(pattern, w)
    ]


@pytest.mark.parametrize(
    "pattern",
    ["(", "a)(b", "[a", "a\\", r"\q", "(?R)", "(?s).", "(a{999}){999}", "a" * 1001, "[" + r"\xaa" * 200],
)
def test_bad_expressions(pattern):
    with pytest.raises(InputError):
        Search(pattern, "regex")


def test_a_backtracking_expression_times_out(monkeypatch):
    monkeypatch.setattr(expressions, "MAX_EXTRA_SECONDS", 0.05)
    pattern, words = r"^(a|aa|a?)+\1[bc]", ["a" * 80]
    with pytest.raises(InputError, match="too long"):
        Search(pattern, "regex").find_matches(words)
    with pytest.raises(InputError, match="too long"):
        Replacement(pattern, "a").apply(words)


@pytest.mark.parametrize(
    ("search", "replacement", "before", "after"),
    [
        ("s-ký$", "ský", "Čes-ký", "Český"),
        ("S-KÝ$", "-SKÝ", "ČES-KÝ", "ČE-SKÝ"),
        (r"(\V)(\C)-(\C)", r"\1-$2\g<3>", "Čes-ký", "Če-ský"),
        ("ký", "-ký", "čes-ký", "čes-ký"),
        ("-", "", "Noord--Hol-land", "Noord--Holland"),
        ("(.)", r"\1-", "a--bq\u0301c", "a--b-q\u0301-c"),
        ("d--h", "d--h-", "Noord--Holland", "Noord--H-olland"),
        ("l'ar", "l'ar-", "L’arbre", "L’ar-bre"),
        ("ΑΣ", "ΑΣ-", "ΑΣΤΡΟΣ", "ΑΣ-ΤΡΟΣ"),
    ],
)
def test_rules(search, replacement, before, after):
    assert Replacement(search, replacement).apply(["x"] * 1500 + [before]) == (
        {1500: after} if after != before else {}
    )


def test_a_rule_uses_the_language_s_lower_case():
    assert Replacement("^ır", "IR-", "tr").apply(["IRMAK", "İRMİK"]) == {0: "IR-MAK"}


def test_a_rule_never_changes_letters():
    rule = Replacement("[sz]-ký", "-ský")
    with pytest.raises(InputError, match="would turn “úz-ký” into “ú-ský”"):
        rule.apply(["čes-ký", "úz-ký"])
    assert rule.apply(["čes-ký", "úz-ký"], strict=False) == {0: "če-ský"}


@pytest.mark.parametrize(("search", "replacement"), [("", "a"), ("a", r"\1"), ("a", "\\"), ("a", r"\n")])
def test_bad_rules(search, replacement):
    with pytest.raises(InputError):
        Replacement(search, replacement)


SYNTAX = [
    *"ao-.()[]{}^$*+?|\\,12",
    "--",
    r"\V",
    r"\1",
    r"\K",
    r"\G",
    r"\R",
    "(?<=",
    "(?=",
    "[:alpha:]",
    r"\p{L}",
    r"\g<0>",
]
random_expression = st.lists(st.sampled_from(SYNTAX), max_size=6).map("".join)


@pytest.mark.slow
@settings(derandomize=True, max_examples=500, deadline=None)
@given(random_expression, random_expression)
def test_any_rule_keeps_the_spelling_or_gives_a_message(search, replacement):
    with contextlib.suppress(InputError):
        assert set(Search(search, "regex", hyphenated=True).find_matches(TEXTS)) <= set(range(len(TEXTS)))
        for index, text in Replacement(search, replacement).apply(TEXTS, strict=False).items():
            assert text == insert_breaks(strip_breaks(TEXTS[index]), parse_breaks(text))
            assert not re.search("^-|-$|---|-[\u0301ि]", text)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("(a|o)s-ký$", "ský$"), (r"^\V-str[ao]", r"^\Vstr[ao]"), ("ab?cd.e", "cd"), ("ab|cd", ""), ("-+", "")],
)
def test_the_letters_of_an_expression_with_breaks(pattern, expected):
    assert derive_key_expression(pattern) == expected


FRAGMENTS = [
    *"aaabbb---.^$?*+|",
    "--",
    "{0}",
    "(?i)",
    "\u0301",
    r"\C",
    "[ab]",
    "[^a]",
    "(a|-)",
    "(?!ab)",
    r"\W",
]
SHORT_WORDS = [
    "".join(parts)
    for length in range(4)
    for parts in product(["a", "B"], *[["a", "b", "-a", "-b", "--a", "á"]] * length)
]


@pytest.mark.slow
@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join), st.booleans())
def test_the_key_filter_has_no_false_negatives(pattern, ignore_accents):
    try:
        matches = Search(pattern, "regex", True, ignore_accents).find_matches(SHORT_WORDS)
    except InputError:
        return
    by_key = Search(derive_key_expression(pattern), "regex", False, ignore_accents)
    assert set(matches) <= set(by_key.find_matches(list(map(compute_key, SHORT_WORDS))))


def test_no_expression_matches_across_words():
    assert Search(r"a\Rb", "regex").find_matches(["a", "b"]) == []
