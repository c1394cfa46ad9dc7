"""A synced file changes only its own claim about a word that another source also has."""

import random
from unittest.mock import Mock

import numpy as np
import pytest

from tests.synthetic_words import generate_words
from wordlists import store
from wordlists.core import three_way
from wordlists.core.claim_groups import ClaimGroups
from wordlists.core.entries import Status
from wordlists.core.text.spelling import insert_breaks, strip_breaks
from wordlists.exporting import word_writer, write_back_merger
from wordlists.exporting.line_rules import LineRules
from wordlists.history.undo import undo
from wordlists.importing import changed_words, import_merger, sync_merger
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions

FILE = "ko-lo\n{}\nvo-da\n"


def import_two_files(runner, first, second):
    runner.import_file(FILE.format(first), name="a.wlh")
    runner.import_file(FILE.format(second), name="c.wlh")


def get_claims(runner, key):
    """Return the hyphenations of `key` by source name, and the names of its other sources."""
    names, entry = dict(runner.project.sources.values_list("pk", "name")), runner.get_entry(key)
    texts = {names[hyphenation.source]: hyphenation.marked_text for hyphenation in entry.hyphenations}
    return texts, [names[pk] for pk in entry.other_sources]


@pytest.mark.slow
@pytest.mark.parametrize(("changed", "unchanged"), [("a.wlh", "c.wlh"), ("c.wlh", "a.wlh")])
def test_a_correction_conflicts_with_a_source_that_agreed(runner, changed, unchanged):
    import_two_files(runner, "ses-tra", "ses-tra")
    assert runner.sync_file(FILE.format("se-stra"), name=changed) == "2 already listed, 1 in conflict"
    assert "se-stra is in conflict with ses-tra" in runner.output
    assert get_claims(runner, "sestra") == ({changed: "se-stra", unchanged: "ses-tra"}, [])
    runner.save_file(FILE.format("ses-tra"), unchanged)
    assert runner.write_back_text() == FILE.format("ses-tra")
    runner.sync_file(FILE.format("se-stra"))
    assert get_claims(runner, "sestra") == ({"a.wlh": "se-stra"}, ["c.wlh"])


def test_reimporting_either_of_two_identical_files_changes_nothing(runner):
    import_two_files(runner, "ses-tra", "ses-tra")
    revision = store.get_latest_revision(runner.project)
    import_two_files(runner, "ses-tra", "ses-tra")
    assert store.get_latest_revision(runner.project) == revision
    assert sorted(runner.project.sources.values_list("name", flat=True)) == ["a.wlh", "c.wlh"]


def test_a_renamed_file_remains_one_source(runner):
    runner.import_file(FILE.format("ses-tra"), name="a.wlh")
    runner.sync_file(FILE.format("ses-tra"), name="b.wlh")
    runner.sync_file(FILE.format("se-stra"), name="b.wlh")
    runner.import_file(FILE.format("ses-tra"), name="b.wlh")
    assert get_claims(runner, "sestra") == ({"a.wlh": "se-stra"}, [])
    assert runner.project.sources.count() == 1


def test_overwrite_overrules_the_other_source_for_good(runner):
    import_two_files(runner, "ses-tra", "ses-tra")
    runner.sync_file(FILE.format("se-stra"), "--overwrite", name="a.wlh")
    runner.sync_file(FILE.format("sest-ra"))
    assert get_claims(runner, "sestra") == ({"a.wlh": "sest-ra"}, ["c.wlh"])


@pytest.mark.slow
@pytest.mark.parametrize("newer", ["ome-le-ta", ""])
@pytest.mark.parametrize(
    ("old", "is_first"), [("o-me-le-ta", True), ("o-me-le-ta", False), ("ome<le-ta", False)]
)
def test_an_edge_break_or_a_kind_goes_with_the_only_source_that_gave_it(runner, old, is_first, newer):
    import_two_files(runner, *([old, "ome-le-ta"] if is_first else ["ome-le-ta", old]))
    assert runner.get_entry("omeleta").marked_text == old
    runner.sync_file(FILE.format(newer), name="a.wlh" if is_first else "c.wlh")
    assert [hyphenation.marked_text for hyphenation in runner.get_entry("omeleta").hyphenations] == [
        "ome-le-ta"
    ]


def test_a_table_keeps_its_breaks_when_another_source_removes_the_word(runner):
    runner.import_file(FILE.format("ses-tra\nzi-ma"))
    runner.import_other_file("word,hyphenation\nsestra,ses-tra\nzima,\n", name="c.csv")
    runner.sync_file(FILE.format(""))
    assert get_claims(runner, "sestra") == ({"c.csv": "ses-tra"}, [])
    assert [runner.get_entry(key).status for key in ("sestra", "zima")] == [Status.SOURCED, Status.BARE]


def test_the_other_sources_latest_version_counts(runner):
    import_two_files(runner, "ses-tra", "ses-tra")
    runner.sync_file(FILE.format(""), name="c.wlh")
    undo(runner.project.changes.latest("pk"), None)
    runner.sync_file(FILE.format("se-stra"), name="a.wlh")
    assert runner.get_conflicts("sestra") == ["ses-tra"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.database_independent
def test_merging_on_columns_equals_merging_word_by_word(runner, monkeypatch, seed):
    def run_cycle(list_path):
        rng, runner.list_path = random.Random(seed), list_path
        words = sorted({strip_breaks(word) for word in generate_words(300, seed=seed) if len(word) > 6})

        def generate_text(word):
            return insert_breaks(rng.choice([word] * 9 + [word.title()]), rng.sample(range(1, len(word)), 2))

        def format_file(texts):
            return "".join(f"{text}{rng.choice(['', '', ' % note'])}\n" for text in texts.values())

        texts, outputs = {word: generate_text(word) for word in words[:250]}, []
        runner.import_file(format_file(texts), name="a.wlh")
        runner.import_other_file("".join(f"{word} 7\n" for word in words[::5]), name="counts.txt")
        runner.import_other_file("\n".join(list(texts.values())[::2]))
        for _day in range(2):
            texts |= {word: generate_text(word) for word in rng.sample(words, 80)}
            for word in rng.sample(list(texts)[:200], 10):
                del texts[word]
            outputs.append(runner.sync_file(format_file(texts)))
            outputs += sorted(line for line in runner.output.splitlines() if "a.wlh" in line)
            runner.import_other_file("\n".join(map(generate_text, rng.sample(words, 80))), "--overwrite")
            outputs.append(runner.write_back_text("--left", rng.choice([1, 2])))
        entries = [
            (entry.status, entry.frequency, len(entry.sources), [item.text for item in entry.hyphenations])
            for entry in store.iter_entries(runner.word_list)
        ]
        return outputs, entries

    def merge_without_clean_rows(*blocks):
        merge = three_way.merge_three_way(*blocks)
        return merge._replace(is_clean=np.zeros_like(merge.is_clean))

    on_columns = run_cycle("czech/columns")
    for module in import_merger, sync_merger, write_back_merger:
        monkeypatch.setattr(module, "merge_three_way", merge_without_clean_rows)
    monkeypatch.setattr(
        changed_words, "ClaimGroups", lambda *arguments: ClaimGroups(*arguments[:-1], arguments[-1] | True)
    )
    monkeypatch.setattr(
        LineRules,
        "compute_line_texts",
        lambda _rules, words, _entries: (words.key, np.zeros(len(words), bool)),
    )
    assert run_cycle("czech/words") == on_columns


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "template"),
    [("a.wlh", "{1}"), ("a.wlh", "2{1} % x"), ("a.tsv", "{0}\t{1}"), ("a.wortliste", "{0};-2-;{0};{1} # x")],
)
def test_plain_corrections_need_no_work_for_each_word(runner, monkeypatch, name, template):
    def format_file(break_index):
        words = [f"kol{first}n{second}" for first in "aeiou" for second in "aeiou"]
        return "".join(template.format(word, insert_breaks(word, [break_index])) + "\n" for word in words)

    runner.import_file(format_file(2), name=name)
    monkeypatch.delattr(changed_words, "apply_claim_change")
    monkeypatch.delattr(word_writer.WordWriter, "write_words")
    runner.save_file(format_file(3))
    assert runner.write_back_text() == format_file(3) and "sync it first (25)" in runner.output
    assert runner.sync_file(format_file(3)) == "25 changed"
    runner.import_other_file(format_file(4), "--overwrite", name=f"other-{name}")
    assert runner.write_back_text() == format_file(4)


def test_added_and_deleted_lines_need_no_work_for_each_word(runner, monkeypatch):
    runner.import_file("au-to\n3ko-llo\nvo-da\n")
    runner.review_words("ru-ka zi-ma")
    runner.exclude_words("auto", "kollo")
    monkeypatch.delattr(word_writer.WordWriter, "write_words")
    monkeypatch.delattr(LineRules, "get_marked_text")
    assert runner.write_back_text() == "3\nru-ka\nvo-da\nzi-ma\n"
    assert "changed: 1, added: 2, removed: 1" in runner.output


def test_words_of_a_second_source_are_merged_in_groups(runner, monkeypatch):
    words = [f"kol{'a' * count}no" for count in range(1, 21)]
    old, new = ("".join(f"{insert_breaks(word, [gap])}\n" for word in words) for gap in (2, 3))
    for name in "a.wlh", "c.wlh":
        runner.import_file(old, name=name)
    monkeypatch.setattr("wordlists.importing.report.MAX_EXAMPLES", 1)
    monkeypatch.delattr(word_writer.WordWriter, "write_words")
    apply_change = Mock(wraps=changed_words.apply_claim_change)
    monkeypatch.setattr(changed_words, "apply_claim_change", apply_change)
    assert runner.sync_file(new, name="a.wlh") == "20 in conflict"
    assert get_claims(runner, "kolaaano") == ({"a.wlh": "kol-aaano", "c.wlh": "ko-laaano"}, [])
    runner.save_file(old, "c.wlh")
    assert runner.write_back_text() == old and "conflicts are resolved (20)" in runner.output
    assert runner.sync_file(new) == "20 changed" and runner.words.split() == sorted(new.split())
    assert apply_change.call_count <= 6


@pytest.mark.parametrize("line", ["ses-tra", "se-stra", "Sest-ra", ""])
def test_a_loanword_mark_survives_a_sync(runner, line):
    runner.import_file(FILE.format("sest-ra"))
    save_decisions(
        runner.project, runner.user, [Decision("sestra", Verdict.BREAKS, ("se-stra",), loanword=True)]
    )
    runner.sync_file(FILE.format(line))
    assert runner.get_entry("sestra").is_loanword


def test_a_sync_adds_and_removes_spellings(runner):
    runner.import_file("kolo\nPolish\nvoda\n", name="a.wls")
    for spellings, expected in ("Polish\npolish", ("Polish", "polish")), ("polish", ()):
        runner.sync_file(f"kolo\n{spellings}\nvoda\n")
        assert runner.get_entry("polish").spellings == expected
    assert runner.words == "kolo polish voda"


def test_a_correction_preserves_the_spellings_of_another_source(runner):
    runner.import_file(FILE.format("Po-lish"))
    runner.import_other_file("Polish\npolish\n", name="other.wls")
    runner.sync_file(FILE.format("Pol-ish"))
    entry = runner.get_entry("polish")
    assert (entry.text, entry.spellings) == ("Pol-ish", ("Polish", "polish"))
