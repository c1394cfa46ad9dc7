"""Kinds of breaks in decisions, searches, rules, conflicts and queues."""

import random

import pytest

from hyphsite.errors import InputError
from patterns.training.training_set import load_training_words
from tests.factories import add_words, make_list, make_member, make_project, review_words
from tests.wordlists.prepare.helpers import run_preparation
from tests.wordlists.review.helpers import fill_queues
from wordlists import store
from wordlists.browse import words as editing
from wordlists.browse.query import Query, matching
from wordlists.browse.search import search
from wordlists.core.text.breaks import (
    Break,
    extract_spelling,
    format_marked_text,
    make_spelling_change,
    to_plain_text,
    to_text_fields,
)
from wordlists.exporting.exports import ListExport
from wordlists.history.undo import undo
from wordlists.models import Queue
from wordlists.review import spreadsheets, submissions
from wordlists.review.decisions.recent import load_recent_decisions
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.desk.cards import build_cards
from wordlists.review.items.queries import find_open_items
from wordlists.rules.application import RuleRequest, apply_rule
from wordlists.rules.saved import apply_saved_rules
from wordlists.store.words import compute_stamp

WORDS = "Al-ter~~thum Amts=ge-hül-fen an<bey Au-to frei-heit un-klar Ur<in<.stinkt Zu{ck/k-k}er=hut"


@pytest.fixture
def project(db):
    return make_project("German", "de")


def format_wortliste(words):
    return " ".join(f"{extract_spelling(word)};{word.replace('~', '-')}" for word in words.split())


def make_wortliste_list(project, words, name="main"):
    return make_list(project, format_wortliste(words), name, file="de.wortliste")


@pytest.fixture
def main(project):
    return make_wortliste_list(project, WORDS)


def load_marked_texts(word_list):
    entries = list(store.iter_entries(word_list))
    assert all(to_text_fields(entry.marked_text) == (entry.text, entry.marked) for entry in entries)
    return " ".join(entry.marked_text for entry in entries)


def load_proposals(project, user, queue):
    items = find_open_items(project, queue)
    return [offer.text for card in build_cards(project, user, list(items), items) for offer in card.proposals]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "typed", "expected"),
    [
        ("amtsgehülfen", "Amts-ge-hü-lfen", "Amts=ge-hü-lfen"),
        ("amtsgehülfen", "amts=ge<hül-fen", "Amts=ge<hül-fen"),
        ("auto", "Au=to", "Au=to"),
        ("urinstinkt", "Ur-in-stinkt", "Ur<in<stinkt"),
        ("zuckerhut", "Zucker-h-ut", "Zu{ck/k-k}er=h-ut"),
        ("zuckerhut", "Zuk-ker-h-ut", "Zu{ck/k-k}er=h-ut"),
        ("zuckerhut", "Zu-cker=hut", "Zu-cker=hut"),
    ],
)
def test_a_decision_keeps_what_it_does_not_mention(project, main, linguist, key, typed, expected):
    outcome = save_decisions(project, linguist, [Decision(key, Verdict.BREAKS, (typed,))])
    assert store.get_entry(main, key).marked == expected
    assert load_recent_decisions(project, 0)[key].reading == to_plain_text(expected)
    undo(outcome.change, linguist)
    assert load_marked_texts(main) == WORDS


@pytest.mark.slow
def test_kinds_start_with_the_first_that_is_typed(project, linguist):
    main = make_list(project, "an-bey Haus-tür E--Mai-ler")
    save_decisions(project, linguist, [Decision("haustür", Verdict.BREAKS, ("Haus=tür",))])
    save_decisions(project, linguist, [Decision("e-mailer", Verdict.BREAKS, ("E-Mail=er",))])
    assert not project.marks_kinds
    editing.edit_word(main, linguist, "anbey", "an<bey", "")
    editing.add_words(main, linguist, "Au=to a{ssz/sz-sz}ony")
    assert load_marked_texts(main) == "an<bey a{ssz/sz-sz}ony Au=to E--Mail-er Haus-tür"


def test_the_editor_can_take_the_last_kind_away(main, linguist):
    editing.edit_word(main, linguist, "anbey", "an-bey", "")
    assert store.get_entry(main, "anbey").marked == ""


def test_a_change_of_kind_makes_a_decision_stale_and_shows_in_the_history(project, main, linguist):
    seen_stamp = compute_stamp(store.get_entry(main, "anbey"))
    apply_rule(main, RuleRequest("^an<", "an="), None)
    assert editing.edit_word(main, linguist, "anbey", "an>bey", seen_stamp).stale
    assert editing.load_provenance(main, "anbey").set_by.kind == "rule"


def test_to_take_a_colleagues_kind_away_starts_a_discussion(project, main, linguist):
    review_words(project, linguist, "an-bey")
    other = make_member(project, name="other")
    assert save_decisions(
        project, other, [Decision("anbey", Verdict.BREAKS, ("an-bey",), kinds=True)]
    ).discussed
    assert load_proposals(project, other, Queue.DISCUSSION) == ["an-bey"]


@pytest.mark.slow
def test_every_training_list_follows_and_keeps_the_kinds_that_only_it_has(project, linguist):
    first, second = (
        make_wortliste_list(project, "ab<ge-than"),
        make_wortliste_list(project, "ab<ge<than", "second"),
    )
    plain = make_list(project, "AB-GE-THAN", "plain")
    outcome = editing.edit_word(first, linguist, "abgethan", "ab=ge-than", "")
    assert [load_marked_texts(word_list) for word_list in (first, second, plain)] == [
        "ab=ge-than",
        "ab=ge<than",
        "AB=GE-THAN",
    ]
    assert load_marked_texts(make_list(project, "ab-ge-than", "later")) == "ab=ge-than"
    undo(outcome.change, linguist)
    assert [load_marked_texts(word_list) for word_list in (first, second, plain)] == [
        "ab<ge-than",
        "ab<ge<than",
        "AB-GE-THAN",
    ]


@pytest.mark.slow
def test_both_capitals_can_be_decided_right(project, linguist):
    main = make_list(project, "pol-ish")
    add_words(main, "Po-lish", "other.wlh")
    assert load_proposals(project, linguist, Queue.CONFLICTS) == ["Po-lish"]
    editing.edit_word(main, linguist, "polish", "pol-ish Po-lish", "")
    editing.add_words(main, linguist, "Au-gust aug-ust")
    assert b"".join(ListExport(main).iter_chunks()).split() == [
        b"Au-gust",
        b"aug-ust",
        b"Po-lish",
        b"pol-ish",
    ]
    assert load_marked_texts(main) == "August polish"
    apply_rule(main, RuleRequest("l-ish", "li-sh", reviewed_too=True), None)
    assert store.get_entry(main, "polish").variants == ("Po-lish", "poli-sh")


@pytest.mark.slow
def test_a_second_spelling_is_written_back(runner):
    runner.import_file("pole\npol-ish\npol-len\n")
    save_decisions(
        runner.project, runner.user, [Decision("polish", Verdict.AMBIGUOUS, ("pol-ish", "Po-lish"))]
    )
    assert runner.write_back_text() == "pole\npol-ish\nPo-lish\npol-len\n"
    assert runner.sync_file(runner.write_back_text()).endswith("nothing changed")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "before", "decision", "after"),
    [
        ("a.wortliste", "Zucker;Zu-cker", "Zuk-ker", "Zucker;Zu{ck/k-k}er"),
        ("a.wortliste", "anbey;an-bey # so", "an<bey", "anbey;an<bey # so"),
        ("a.wlh", "an|bey # so", "an<be-y", "an|be|y # so"),
        ("a.wlh", "ö{ssz/sz-sz}eg\nas-szony", "asz-szony", "ö{ssz/sz-sz}eg\na{ssz/sz-sz}ony"),
        ("a.csv", "összeg,ösz-szeg\nasszony,as-szony", "asz-szony", "összeg,ösz-szeg\nasszony,asz-szony"),
        ("a.csv", "összegek,ösz-szegek", "összeg-ek", "összegek,ösz-szeg-ek"),
        ("a.tsv", "anbey\tan<bey\nAuto\tAu-to", "Au=to", "anbey\tan<bey\nAuto\tAu=to"),
    ],
)
def test_a_file_takes_kinds_if_it_has_any(runner, name, before, decision, after):
    runner.import_file(before, name=name)
    word = after.rpartition("\n")[2]
    key = next(entry.key for entry in store.iter_entries(runner.word_list) if entry.spelling[0] == word[0])
    save_decisions(runner.word_list.project, runner.user, [Decision(key, Verdict.BREAKS, (decision,))])
    assert runner.write_back_text() == after
    assert "conflict" not in runner.sync_file(after) and runner.write_back_text() == after


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "keys"),
    [
        (Query(kind="joint"), "amtsgehülfen zuckerhut"),
        (Query(kind="prefix"), "anbey urinstinkt"),
        (Query(kind="ranked"), "alterthum"),
        (Query(kind="discouraged"), "urinstinkt"),
        (Query(kind="change"), "zuckerhut"),
        (Query("an-b", hyphenated=True), "anbey"),
        (Query("an<b"), "anbey"),
        (Query("=hut", "ending"), "zuckerhut"),
        (Query("k-k}", "substring"), "zuckerhut"),
        (Query(r"[<=]\V", "regex"), "urinstinkt"),
        (Query(r"(?<=\p{L}r)-", "regex", hyphenated=True), "alterthum urinstinkt zuckerhut"),
    ],
)
def test_searching(main, query, keys):
    assert [entry.key for block in matching(main, query) for entry in block] == keys.split()
    assert [entry.key for entry in search(main, query).entries] == keys.split()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("search_for", "replacement", "old", "new"),
    [
        ("hül-fen", "hü-lfen", "Amts=ge-hül-fen", "Amts=ge-hü-lfen"),
        ("hut$", "h-ut", "er=hut", "er=h-ut"),
        ("^un", "un<", "un-klar", "un<klar"),
        ("heit$", ">heit", "frei-heit", "frei>heit"),
        ("^an<", "an-", "an<bey", "an-bey"),
        (r"<\.", "<", "in<.st", "in<st"),
    ],
)
def test_rules(main, search_for, replacement, old, new):
    request = RuleRequest(search_for, replacement)
    change = apply_rule(main, request, None).change
    assert load_marked_texts(main) == WORDS.replace(old, new) and change.size == 1
    if search_for != "hut$":
        assert not apply_rule(main, request, None).change


@pytest.mark.slow
def test_a_rule_can_write_changes_of_spelling_but_no_other_letters(project):
    main = make_list(project, "AS-SZONY ö{ssz/sz-sz}eg")
    apply_rule(main, RuleRequest("s-?sz", "{ssz/sz-sz}"), None)
    assert load_marked_texts(main) == "A{SSZ/SZ-SZ}ONY ö{ssz/sz-sz}eg"
    with pytest.raises(InputError, match="only move breaks"):
        apply_rule(make_list(project, "un-klar", "other"), RuleRequest("^un", "an<"), None)


def test_a_saved_rule_leaves_predictions_plain():
    assert apply_saved_rules([{"search": "^un", "replacement": "un<", "exceptions": []}], ["unklar"], "") == [
        "un-klar"
    ]


def test_a_proposal_keeps_the_kinds_of_other_gaps(project, main, linguist):
    fill_queues(project, bad="amts-ge-hül-fen>amts-ge-hü-lfen")
    submissions.send_for_review(project, linguist, ["au=to"])
    assert load_proposals(project, linguist, Queue.BAD) == ["Amts=ge-hü-lfen"]
    assert load_proposals(project, linguist, Queue.SENT) == ["Au=to"]


def test_a_spreadsheet_has_the_kinds(project, main, linguist):
    add_words(main, format_wortliste("an=bey Zu-cker=hut Ur-in-stinkt"), "other.wortliste")
    table = spreadsheets.render_csv(find_open_items(project, Queue.CONFLICTS))
    for old, new in [
        ("an<bey,an=bey,", "an<bey,an=bey,take"),
        ("Ur<in<.stinkt,", "Ur=in<.stinkt,"),
        ("Zu-cker=hut,", "Zu-cker=hut,Zu{ck/k-k}er=hut/Zu-cker=hut"),
    ]:
        assert old in table
        table = table.replace(old, new)
    save_decisions(project, linguist, spreadsheets.read_decisions(project, Queue.CONFLICTS, table.encode()))
    assert load_marked_texts(main).endswith("an=bey Au-to frei-heit un-klar Ur=in<.stinkt Zucker=hut")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "expected"), [("shared", "ab<ge-than an<beyy"), ("fullest", "ab<ge<than an<be-yy")]
)
def test_resolving_conflicts_in_bulk(project, strategy, expected):
    main = make_wortliste_list(project, "ab<ge<than an<beyy")
    add_words(main, format_wortliste("ab<ge=than an-be-yy"), "other.wortliste")
    run_preparation(main, "settle", how=strategy)
    assert load_marked_texts(main) == expected
    assert bool(store.get_entry(main, "abgethan").conflicting_hyphenations) == (strategy == "fullest")


@pytest.mark.slow
def test_merged_lists_have_the_kinds_of_either(project, linguist):
    plain = make_list(project, "an-bey pol-ish Po-lish un-klar", "plain")
    make_wortliste_list(project, "an<bey pol-ish un<klar", "kinds")
    run_preparation(plain, "merge", name="both", weight_plain=1, weight_kinds=1)
    merged_list = project.lists.get(slug="both")
    assert (
        load_marked_texts(merged_list) == "an<bey polish un<klar"
        and len(store.get_entry(merged_list, "polish").variants) == 2
    )


@pytest.mark.slow
def test_text_and_marked_agree_whatever_is_done(project, linguist):
    rng = random.Random(4)

    def generate_hyphenation():
        spelling = rng.choice(["Zuckerhut", "zuckerhut", "Bäckerei"])
        gaps = rng.sample([2, 4, 5, 6], rng.randint(0, 3))
        breaks = [Break(gap, rng.choice(["-", "-", "<", "=", "=."])) for gap in gaps]
        return format_marked_text(
            spelling, breaks + [Break(3, "-", make_spelling_change(2, "ck", "k", "k"))] * (rng.random() < 0.4)
        )

    def import_random_words(**settings):
        words = format_wortliste(" ".join(generate_hyphenation() for _ in range(3)))
        add_words(rng.choice(lists), words, f"{rng.randint(1, 3)}.wortliste", **settings)

    def decide_randomly(count):
        hyphenations = tuple(text for text in (generate_hyphenation() for _ in range(20)) if text[0] != "B")[
            :count
        ]
        verdict = Verdict.AMBIGUOUS if len({text.lower() for text in hyphenations}) > 1 else Verdict.BREAKS
        save_decisions(
            project, linguist, [Decision("zuckerhut", verdict, hyphenations, kinds=True)], add=True
        )

    lists = [make_wortliste_list(project, generate_hyphenation(), name) for name in ("one", "two")]
    steps = [
        import_random_words,
        lambda: import_random_words(overwrite=True),
        lambda: import_random_words(predicted=True),
        lambda: decide_randomly(rng.randint(1, 2)),
        lambda: apply_rule(
            rng.choice(lists), RuleRequest(*rng.choice([("ck", "c-k"), ("er", "er>")]), True), None
        ),
        lambda: undo(rng.choice(list(project.changes.all())), None),
    ]
    marked_texts = set()
    for _ in range(80):
        rng.choice(steps)()
        for word_list in lists:
            marked_texts.update(load_marked_texts(word_list).split())
            for conflict in (
                conflict
                for entry in store.iter_entries(word_list)
                for conflict in entry.conflicting_hyphenations
            ):
                assert to_text_fields(conflict.marked_text) == (conflict.text, conflict.marked)
    assert len(marked_texts) > 20


def test_only_the_breaks_that_both_capitals_share_are_trained(project):
    make_list(project, "Po-lish-er pol-ish-er")
    assert load_training_words(project.lists, store.get_latest_revision(project)).texts.tolist() == [
        "polish-er"
    ]
