import random
from unittest.mock import patch

import pytest
from django.core.management import CommandError

from tests.external_resources import require_shared_file
from tests.synthetic_words import generate_words
from tests.wordlists.prepare.helpers import run_preparation
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.spelling import insert_breaks, strip_breaks
from wordlists.history.undo import undo
from wordlists.importing import sync_merger
from wordlists.review.items.queries import count_open_items
from wordlists.rules.application import RuleRequest, apply_rule

FIRST_VERSION = "au-to\nko-le-no\nru-ka\nses-tra\nvo-da\n"
SECOND_VERSION = "au-to\nkol-e-no\nses-tra\nvo-da\nzi-ma\n"


def test_corrections_and_removals_are_one_change_set_of_those_words(runner):
    runner.import_file(FIRST_VERSION, "--licence", "MIT")
    assert (
        runner.sync_file(SECOND_VERSION, name="newer.wlh")
        == "1 added, 1 changed, 3 already listed, 1 removed"
    )
    assert runner.words.split() == SECOND_VERSION.split()
    change = runner.project.changes.latest("pk")
    assert (change.size, runner.project.changes.count(), runner.project.sources.get().licence) == (
        3,
        2,
        "MIT",
    )
    assert runner.sync_file(SECOND_VERSION) == "5 already listed; nothing changed"
    undo(change, None)
    assert runner.words.split() == FIRST_VERSION.split()
    runner.sync_file(SECOND_VERSION)
    runner.sync_file(FIRST_VERSION)
    assert runner.words.split() == FIRST_VERSION.split()


def test_the_first_sync_is_an_import(runner):
    assert runner.sync_file(FIRST_VERSION) == "5 added"


@pytest.mark.slow
def test_a_decision_conflicts_only_with_changed_lines(runner):
    runner.import_file(FIRST_VERSION)
    runner.review_words("ko-leno se-stra ru-ka")
    assert runner.sync_file(SECOND_VERSION).endswith("1 in conflict, 1 removed from the file but in conflict")
    assert runner.words == "au-to ko-leno ru-ka se-stra vo-da zi-ma"
    assert [runner.get_conflicts(key) for key in ("koleno", "ruka", "sestra")] == [
        ["kol-e-no"],
        ["removed"],
        [],
    ]
    assert count_open_items(runner.project)["conflicts"] == 2
    assert runner.write_back_text() == SECOND_VERSION.replace("ses-tra", "se-stra")
    runner.review_words("ko-leno ru-ka")
    runner.sync_file(f"{SECOND_VERSION}žá-ba\n")
    assert not runner.word_list.counts["conflicts"]
    assert runner.write_back_text().split() == runner.words.split()


def test_a_conflict_ends_when_upstream_adopts_the_decision(runner):
    runner.import_file(FIRST_VERSION)
    runner.review_words("ko-leno ru-ka")
    runner.sync_file(SECOND_VERSION)
    runner.sync_file(FIRST_VERSION.replace("ko-le-no", "ko-leno"))
    assert not runner.word_list.counts["conflicts"] and not count_open_items(runner.project)["conflicts"]


def test_a_rule_counts_as_a_decision_and_overwrite_wins(runner):
    runner.import_file(FIRST_VERSION)
    apply_rule(runner.word_list, RuleRequest("le-no", "leno"), runner.user)
    runner.sync_file(SECOND_VERSION)
    assert runner.get_conflicts("koleno") == ["kol-e-no"]
    runner.review_words("se-stra")
    runner.sync_file(SECOND_VERSION.replace("ses-tra", "sest-ra"), "--overwrite")
    assert (runner.get_entry("sestra").text, runner.get_conflicts("sestra")) == ("sest-ra", [])


def test_an_edge_break_is_a_correction_too(runner):
    runner.import_file("o-me-le-ta\no-ko-lo\nu-li-ce\n")
    runner.review_words("o-ko-lo")
    runner.sync_file("ome-le-ta\noko-lo\nu-li-ce\n")
    assert (runner.get_entry("omeleta").text, runner.get_conflicts("okolo")) == ("ome-le-ta", ["oko-lo"])


def test_upstream_reverting_a_written_back_change_is_a_conflict(runner):
    runner.import_file(FIRST_VERSION)
    runner.review_words("kol-e-no se-stra vod-a zi-ma")
    runner.sync_file(runner.write_back_text().replace("se-stra", "ses-tra").replace("zi-ma\n", ""))
    assert [runner.get_conflicts(key) for key in ("koleno", "sestra", "zima")] == [
        [],
        ["ses-tra"],
        ["removed"],
    ]


def test_a_discarded_write_back_makes_no_conflict(runner):
    runner.import_file(FIRST_VERSION)
    runner.review_words("se-stra")
    runner.write_back()
    runner.sync_file(SECOND_VERSION)
    assert not runner.word_list.counts["conflicts"] and "se-stra" in runner.write_back_text()


@pytest.mark.slow
def test_other_sources_keep_their_words(runner):
    runner.import_file("au-to\nho-ra\nko-le-no\npi-vo\nru-ka\nses-tra\nvo-da\nzi-ma\n")
    runner.import_other_file("koleno 9\nruka 5\n", name="counts.txt")
    runner.import_other_file("se-stra\nvo-da\nžá-ba\n")
    runner.sync_file(newer := "au-to\nho-ra\nkol-e-no\npi-vo\nzi-ma\n")
    assert runner.words == "au-to ho-ra kol-e-no pi-vo ruka se-stra vo-da zi-ma žá-ba"
    assert (runner.get_entry("koleno").frequency, runner.get_entry("ruka").status) == (9, Status.BARE)
    assert not runner.word_list.counts["conflicts"]
    assert runner.write_back_text() == f"{newer}žá-ba\n"


def test_each_of_two_files_is_synced_against_its_own_version(runner):
    runner.import_file(FIRST_VERSION)
    runner.import_other_file("pi-vo\nžá-ba\n")
    runner.sync_file(SECOND_VERSION, name="renamed.wlh")
    runner.sync_file("piv-o\n", name="renamed-too.wlh")
    assert runner.words == "au-to kol-e-no piv-o ses-tra vo-da zi-ma"


def test_numbers_and_spellings_follow_and_the_file_is_read_as_before(runner):
    table = "a;b;frequency;weight\nčá-ra;čár-a;{};{}\n{};{};5;1\n"
    first = table.format(9, 2, "pra-ha", "prah-a").encode("cp1250")
    runner.import_file(first, "--encoding", "cp1250", "--hyphenation-column", "b", name="a.csv")
    runner.sync_file(table.format(4, 1, "Pra-ha", "Prah-a").encode("cp1250"))
    assert (runner.words, runner.get_entry("čára").frequency, runner.get_entry("čára").weight) == (
        "Prah-a čár-a",
        4,
        1,
    )
    runner.sync_file(table.format(3, 1, "Pra-ha", "Prah-a"), "--encoding", "utf-8")
    runner.sync_file(table.format(2, 1, "Pra-ha", "Prah-a"))
    assert runner.get_entry("čára").frequency == 2


def test_a_word_that_was_removed_here_stays_out(runner):
    runner.import_other_file("auto 9\nvoda 1\n", name="counts.txt")
    runner.import_file(FIRST_VERSION)
    run_preparation(runner.word_list, "frequent", least=5)
    runner.sync_file(SECOND_VERSION)
    assert runner.words == "au-to kol-e-no ses-tra zi-ma"


def test_a_mistyped_line_keeps_its_word(runner):
    runner.import_file(FIRST_VERSION)
    assert "1 refused" in runner.sync_file(FIRST_VERSION.replace("ru-ka", "ru-ka-"))
    assert runner.words.split() == FIRST_VERSION.split()


def test_a_truncated_or_unrelated_file_changes_nothing(runner):
    words = generate_words(100, seed=1)
    runner.import_file("\n".join(words))
    with pytest.raises(CommandError, match=r"lacks 70 of the 100 words.*--version-of words\.wlh"):
        runner.sync_file("\n".join(words[:30]))
    with pytest.raises(CommandError, match="without syncing"):
        runner.sync_file("xy-zy", name="unrelated.wlh")
    assert runner.project.changes.count() == 1
    assert "70 removed" in runner.sync_file("\n".join(words[:30]), "--version-of", "words.wlh")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "end", "message"),
    [(0, 51, "49 of the 100 .* cut off"), (0, 98, "2 of the 100 .* cut off"), (21, 100, "21 of the 100")],
)
def test_removing_many_words_or_the_tail_needs_confirmation(runner, start, end, message):
    words = generate_words(100, seed=1)
    random.Random(1).shuffle(words)
    runner.import_file("\n".join(words))
    with pytest.raises(CommandError, match=rf"lacks {message}.*--version-of words\.wlh"):
        runner.sync_file("\n".join(words[start:end]))
    assert runner.word_list.counts["total"] == 100
    assert runner.sync_file("\n".join(words[20:])).endswith("20 removed")


def test_a_file_that_ends_inside_its_last_word_needs_confirmation(runner):
    runner.import_file(FIRST_VERSION)
    runner.sync_file(SECOND_VERSION)
    with pytest.raises(CommandError, match="cut off"):
        runner.sync_file(SECOND_VERSION[:-2])
    assert runner.sync_file(SECOND_VERSION.replace("zi-ma\n", "")).endswith("1 removed")


def test_decisions_made_during_the_sync_win(runner):
    runner.import_file(FIRST_VERSION)
    original_check = sync_merger.validate_removals

    def decide_then_check(*arguments):
        runner.review_words("ko-leno ru-ka")
        original_check(*arguments)

    with patch.object(sync_merger, "validate_removals", decide_then_check):
        runner.sync_file(SECOND_VERSION)
    assert runner.words == "au-to ko-leno ru-ka ses-tra vo-da zi-ma"
    assert [runner.get_conflicts(key) for key in ("koleno", "ruka")] == [["kol-e-no"], ["removed"]]


@pytest.mark.slow
def test_a_real_lists_corrections_give_the_list_that_an_import_gives(runner):
    before, after = (
        require_shared_file(f"data/corrected/cu-{name}.wlh").read_bytes() for name in ("before", "after")
    )
    runner.import_file(before, name="cu-before.wlh")
    runner.sync_file(after, name="cu-after.wlh")
    synced = [
        (entry.hyphenation.text, len(entry.conflicting_hyphenations))
        for entry in store.iter_entries(runner.word_list)
    ]
    assert runner.write_back() == after
    runner.list_path = "czech/fresh"
    runner.import_file(after)
    assert synced == [
        (entry.hyphenation.text, len(entry.conflicting_hyphenations))
        for entry in store.iter_entries(runner.word_list)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_repeated_edits_on_both_sides_converge(runner, seed):
    rng = random.Random(seed)
    pool = sorted(
        {strip_breaks(word) for word in generate_words(40, seed=seed) if len(strip_breaks(word)) > 5}
    )

    def generate_hyphenation(word):
        return insert_breaks(word, rng.sample(range(2, len(word) - 1), 2))

    upstream = {word: generate_hyphenation(word) for word in pool[::2]}
    runner.import_file("\n".join(upstream.values()))
    for _day in range(6):
        ours = {word: generate_hyphenation(word) for word in rng.sample(pool, 3)}
        runner.review_words(" ".join(ours.values()))
        theirs = {
            word: rng.choice([generate_hyphenation(word), generate_hyphenation(word), None])
            for word in rng.sample(pool, 4)
        }
        theirs = {word: text for word, text in theirs.items() if text != upstream.get(word)}
        expected = {word: text for word, text in (upstream | theirs).items() if text}
        runner.sync_file("\n".join(expected.values()))
        conflicts = [
            entry for entry in store.iter_entries(runner.word_list) if entry.conflicting_hyphenations
        ]
        conflicting_keys = {word for word in ours if word in theirs and theirs[word] != ours[word]}
        assert conflicting_keys <= {entry.key for entry in conflicts} <= theirs.keys()
        if conflicts:
            runner.review_words(" ".join(entry.text for entry in conflicts))
        expected |= ours | {entry.key: entry.text for entry in conflicts}
        upstream = {strip_breaks(text): text for text in runner.write_back_text().split()}
        assert upstream == expected and sorted(runner.words.split()) == sorted(expected.values())
