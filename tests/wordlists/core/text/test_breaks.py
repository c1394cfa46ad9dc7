import random

import pytest

from wordlists.core.entries import Entry, Status, with_breaks, with_marked
from wordlists.core.text.breaks import (
    BreakKind,
    format_marked_text,
    normalise_marks,
    parse_marked_text,
    to_plain_text,
    to_text_fields,
    with_plain_breaks,
)
from wordlists.core.text.spelling import is_inner_gap, parse_breaks, strip_breaks, to_lower

PLAIN_BY_MARKED = {
    "an<bey": "an-bey",
    "Ur<in<.stinkt": "Ur-instinkt",
    "Zu{ck/k-k}er=hut": "Zucker-hut",
    "Al-ter~~thum": "Al-ter-thum",
    "Noord--Hol<land": "Noord--Hol-land",
    "a{ssz/sz-sz}o{nny/ny-ny}al": "asszonnyal",
    "au-to{o/-}tje": "au-tootje",
    "un<=wahr=schein>lich": "un-wahr-schein-lich",
    "Be{tt/tt=t}uch": "Bettuch",
    "ta-ble": "ta-ble",
}


@pytest.mark.parametrize(("marked", "text"), PLAIN_BY_MARKED.items())
def test_a_marked_text_is_parsed_and_written_again(marked, text):
    spelling, breaks = parse_marked_text(marked)
    assert format_marked_text(spelling, breaks) == marked
    assert to_plain_text(marked) == text
    assert (spelling, tuple(word_break.gap for word_break in breaks if word_break.is_in_text)) == (
        strip_breaks(text),
        parse_breaks(text),
    )


def test_many_words_at_once():
    assert to_plain_text("\n".join(PLAIN_BY_MARKED)) == "\n".join(PLAIN_BY_MARKED.values())


def test_kinds_ranks_and_strengths():
    breaks = parse_marked_text("a-b~~c<d>e=f==g<=h=>i=.j")[1]
    assert [word_break.kind[0] for word_break in breaks] == list("pppsjjpsj")
    assert breaks[2].kind == breaks[6].kind == BreakKind.PREFIX
    assert [word_break.rank for word_break in breaks] == [1, 2, 1, 1, 1, 2, 2, 2, 1]
    assert [word_break.strength for word_break in breaks] == [1, 2, 3, 3, 4, 5, 5, 5, 4]
    assert [word_break.gap for word_break in breaks if word_break.discouraged] == [9]


def test_a_change_gives_both_lines():
    spelling, [word_break] = parse_marked_text("a{ssz/sz-sz}ony")
    assert (word_break.gap, word_break.change.apply_to(spelling)) == (2, ("asz", "szony"))


def test_runs_of_marks_are_normalised():
    assert [normalise_marks(run) for run in (".", "--", "~", ".<", "-=")] == ["-.", "~~", "-", "<.", "~="]


@pytest.mark.parametrize(
    ("marked", "gaps", "expected"),
    [
        ("Amts=ge-hül-fen", (4, 9), "Amts=gehül-fen"),
        ("Ur<in<.stinkt", (2, 4), "Ur<in<stinkt"),
        ("Ur<in<.stinkt", (5,), "Urin<.s-tinkt"),
        ("Zu{ck/k-k}er=hut", (3, 6), "Zuc-ker=hut"),
        ("Zu{ck/k-k}er=hut", (2,), "Zu-{ck/k-k}erhut"),
        ("a{ssz/sz=sz}ony", (3,), "ass=zony"),
    ],
)
def test_other_gaps_keep_their_kinds(marked, gaps, expected):
    assert with_plain_breaks(marked, gaps) == expected


def test_text_and_marked_never_disagree():
    rng = random.Random(1)
    for marked in list(PLAIN_BY_MARKED) * 20:
        entry = with_marked(Entry("", "", Status.SOURCED), marked)
        spelling = entry.spelling
        for _ in range(4):
            gaps = [gap for gap in range(len(spelling)) if is_inner_gap(spelling, gap) and rng.random() < 0.3]
            entry = with_breaks(entry, gaps)
            assert (entry.spelling, list(entry.breaks)) == (spelling, gaps)
            assert to_text_fields(entry.marked_text) == (entry.text, entry.marked)


@pytest.mark.parametrize("marked", ["ΠΡΟΣ<ΦΟ-ΡΑΣ", "ΠΡΟΣ=.ΦΟΡΑΣ", "ΠΡΟΣ~~ΦΟΡΑ>Σ", "ΠΡΟ{Σ/Σ-Σ}ΦΟΡΑΣ"])
def test_a_marked_text_in_lower_case_spells_its_key(marked):
    assert parse_marked_text(to_lower(marked))[0] == "προσφορας"
