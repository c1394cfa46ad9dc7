import random
import re

import pytest

from hyphsite.errors import InputError
from tests.wordlists.formats.helpers import parse_file
from wordlists.core.text.breaks import (
    Break,
    format_marked_text,
    make_spelling_change,
    parse_marked_text,
    to_text_fields,
)
from wordlists.core.text.normalisation import parse_hyphenation, parse_marked_word
from wordlists.core.text.printed_forms import format_printed_form
from wordlists.formats import wortliste
from wordlists.formats.options import ReadOptions
from wordlists.migrations._wortliste import derive_marked


def parse_marked_texts(content, name="list.wlh", **options):
    words = parse_file(content, name, **options)[1]
    assert all(to_text_fields(word.marked_text) == (word.text, word.marked) for word in words)
    return [word.marked_text for word in words]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("anbey;an<bey", "an<bey"),
        ("Alterthum;Al-ter--thum", "Al-ter~~thum"),
        ("accomodiren;ac<co<mo·di-ren", "ac<co<mo-di-ren"),
        ("Urinstinkt;Ur<in<.stinkt", "Ur<in<.stinkt"),
        ("Spargelder;Spar=gel.der", "Spar=gel-.der"),
        ("Bettuch;Be{tt/tt=t}uch", "Be{tt/tt=t}uch"),
        ("Zucker;Zu{ck/k·k}er", "Zu{ck/k-k}er"),
        ("Zucker;Zu{ck/kk}er", "Zucker"),
        ("Wachstube;Wach[=s/s=]tu-be", "Wachstu-be"),
        ("E-Mailkonto;E-Mail=kon-to", "E--Mail=kon-to"),
        ("ZUCKERHUT;Zu{ck/k-k}er=hut", "ZU{CK/K-K}ER=HUT"),
        ("Auto;Au-to", "Au-to"),
    ],
)
def test_a_wortliste_gives_its_kinds(line, expected):
    assert parse_marked_texts(line, "de.wortliste") == [expected]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("összeg,ösz-szeg", "ö{ssz/sz-sz}eg"),
        ("meggyes,megy-gyes", "me{ggy/gy-gy}es"),
        ("asszonnyal,asz-szony-nyal", "a{ssz/sz-sz}o{nny/ny-ny}al"),
        ("briddzsel,bridzs-dzsel", "bri{ddzs/dzs-dzs}el"),
        ("autootje,auto-tje", "aut{oo/o-}tje"),
        ("autootje,au-to-tje", "au-t{oo/o-}tje"),
        ("cafeetje,ca-fé-tje", "ca-f{ee/é-}tje"),
        ("Μαΐου,Μα-ίου", "Μα{ΐ/-ί}ου"),
        ("Zuckerhut,Zuk-ker=hut", "Zu{ck/k-k}er=hut"),
        ("cancel·lar,can-cel-lar", "can-ce{l·l/l-l}ar"),
        ("asszony,a{ssz/sz-sz}ony", "a{ssz/sz-sz}ony"),
    ],
)
@pytest.mark.parametrize("header", ["", "word,hyphenation\n"])
def test_a_table_shows_changes_of_spelling(row, expected, header):
    assert parse_marked_texts(f"{header}{row}\n", "list.csv") == [expected]
    notes = parse_file(f"{header}{row}\n", "list.csv")[0].notes
    assert any("change of spelling" in note for note in notes) == ("{" not in row)


@pytest.mark.parametrize(
    ("row", "expected", "languages"),
    [
        ("reëel,re-eel", "re{ë/-e}el", ["", "nl", "nl_BE"]),
        ("SCHIFFAHRT,schiff-fahrt", "SCHI{FF/FF-F}AHRT", ["", "de", "de-CH-1901"]),
        ("tillåta,till-lå-ta", "ti{ll/ll-l}å-ta", ["sv", "nb-NO"]),
    ],
)
@pytest.mark.parametrize("header", ["", "word,hyphenation\n"])
def test_a_spelling_change_that_resembles_a_typo_is_detected_in_its_languages(
    row, expected, languages, header
):
    for language in languages:
        assert parse_marked_texts(f"{header}{row}\n", "list.csv", language=language) == [expected]
        assert parse_hyphenation(*row.split(",")[::-1], language) == expected


@pytest.mark.parametrize(
    ("word", "typed", "braces"),
    [("Mutter", "Mutt-ter", "Mu{tt/tt-t}er"), ("geübt", "ge-ubt", "ge{ü/-u}bt")],
)
@pytest.mark.parametrize("language", ["de-1996", "de-CH-1996", "en", "nso"])
def test_a_spelling_change_is_rejected_in_other_languages_with_the_brace_notation(
    word, typed, braces, language
):
    file, words = parse_file(f"{word},{typed}\nVater,Va-ter\n", "list.csv", language=language)
    assert len(words) == 1 and braces in file.rejected_lines[0].reason
    with pytest.raises(InputError, match=re.escape(braces)):
        parse_hyphenation(typed, word, language)
    assert parse_hyphenation(braces, word, language) == format_printed_form(braces, language) == braces


@pytest.mark.parametrize(
    "row", ["kolo,vo-da", "kolo,ko-ro", "kolo,ko-llo", "hlava,hla-a", "looking,lo-king", "összeg,öszsz-eg"]
)
def test_other_letters_are_no_change_of_spelling(row):
    file, words = parse_file(f"word,hyphenation\nruka,ru-ka\n{row}\n", "list.csv")
    assert len(words) == 1 and "does not spell" in file.rejected_lines[0].reason


@pytest.mark.parametrize("name", ["list.wlh", "list.txt", ""])
def test_the_output_of_hyphenate_is_a_list(name):
    lines = ["a{ssz/sz-sz}ony", "can-ce{l·l/l-l}ar", "Ki{ss/ss-s}--Ta-más", "au-to{o/-}tje"]
    assert parse_marked_texts("\n".join(lines), name) == lines


def test_the_equals_sign_is_a_break_or_a_joint_by_context():
    assert parse_marked_texts("Haus=tür\nan<bey\nun<=wahr=lich") == ["Haus-tür", "an<bey", "un<=wahr-lich"]
    assert parse_marked_texts("Haus=tür\nAu-to", equals="joint") == ["Haus=tür", "Au-to"]
    assert parse_marked_texts("Haustür;Haus=tür\nE-Mailer;E-Mai=ler", "list.wl") == ["Haus-tür", "E--Mai-ler"]
    assert parse_marked_texts("Haustür,Haus=tür\nAuto,Au=to", "list.csv") == ["Haus-tür", "Au-to"]
    assert parse_marked_texts("Haustür,Haus=tür\nanbey,an<bey", "list.csv") == ["Haus=tür", "an<bey"]
    assert parse_marked_texts("Haustüren\tHaus=tü-ren", "list.tsv") == ["Haus=tü-ren"]
    assert parse_marked_texts("Haustür;Haus=tür\nAutobahn;Au-to=bahn", "") == ["Haus=tür", "Au-to=bahn"]
    assert parse_marked_texts("Haustür;Haus=tür\nE-Mailer;E-Mai=ler", "") == ["Haus-tür", "E--Mai-ler"]


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize("header", ["", "word;hyphenation;frequency\n"])
def test_a_table_with_semicolons_and_kinds_is_no_wortliste(name, header):
    file, words = parse_file(f"{header}anbey;an<bey;30\nHaustür;Haus=tür;7\n", name)
    assert [(word.marked, word.frequency) for word in words] == [("an<bey", 30), ("Haus=tür", 7)]
    assert not file.rejected_lines


def test_weights_and_kinds_can_be_combined():
    [word] = parse_file("3ab<2ge-than")[1]
    assert (word.marked, word.weight, word.gap_weights) == ("ab<ge-than", 3, ((2, 2),))


@pytest.mark.parametrize(
    "typed",
    [
        *("<ab", "ab>", "ab<.", "a-<b", "a--<b", "a<--b", "a.b<c", "ax<\u0301b", "a\1b<c", "a<b/c"),
        *("a{b}c", "a{b/c}d", "a{b/c-d", "a{b/c-d-e}f", "a{b-c/d-e}f", "{a/-b}c", "a{b/c-}", "a{b/c-}-d"),
        *("a{b/,-c}d", "a{b/1-c}d", "a}b<c", "a{b/c--d}e"),
    ],
)
def test_invalid_notation_is_rejected(typed):
    with pytest.raises(InputError):
        parse_marked_word(typed, joints=True)


@pytest.mark.slow
def test_whatever_is_accepted_is_well_formed():
    rng, accepted_count = random.Random(2), 0
    fragments = [*"aaabbbééL", *"-<>=~.·|", "--", "{ck/k-k}", "{o/=}", "{/s<.}", "l·l", "{", "/", "3"]
    for _ in range(3000):
        line = "".join(rng.choices(fragments, k=rng.randint(2, 7)))
        options = rng.choice([{}, {"equals": "joint"}, {"language": "ca"}, {"hyphen": "letter"}])
        for text in parse_marked_texts(f"ko-lo\n{line}", format="wlh", **options)[1:]:
            spelling, breaks = parse_marked_text(text)
            assert format_marked_text(spelling, breaks) == text
            assert len(
                {word_break.gap for word_break in breaks if 0 < word_break.gap < len(spelling)}
            ) == len(breaks)
            accepted_count += 1
    assert accepted_count > 500


def test_any_hyphenation_can_be_written_into_any_line():
    rng, options = random.Random(3), ReadOptions()

    def generate_hyphenation():
        breaks = [Break(gap, rng.choice(["-", "<", "=>", "~~", "=."])) for gap in rng.sample(gaps, 3)]
        if rng.random() < 0.5:
            change = Break(3, rng.choice("-="), make_spelling_change(2, "ck", "k", "k"))
            breaks = [word_break for word_break in breaks if word_break.gap != 3] + [change]
        return format_marked_text("Zuckerhut", breaks)

    gaps = range(1, 9)
    for _ in range(300):
        old, new = generate_hyphenation(), generate_hyphenation()
        line = wortliste.update_line(f"{wortliste.format_line(old)} # note", new, options)
        assert line == f"{wortliste.format_line(new)} # note"
        assert parse_marked_texts(line, "de.wortliste") == [new]


@pytest.mark.parametrize(
    ("text", "orthography", "expected"),
    [
        ("ent-nacket", "traditional", "ent<na{ck/k-k}et"),
        ("entnacke-t", "traditional", "entna{ck/k-k}e-t"),
        ("ent-nac-ket", "traditional", "ent<nac-ket"),
        ("ENT-NA-CKET", "reformed", "ENT<NA-CKET"),
        ("entna-cket", "reformed", ""),
    ],
)
def test_the_migration_derives_kinds_from_the_source_line(text, orthography, expected):
    line = "entnacket;-2-;ent<na{ck/k-k}et;ent<na-cket"
    assert derive_marked(line, text, {"orthography": orthography}) == expected
