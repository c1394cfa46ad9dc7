"""Patterns break only at gaps that they were trained on, and keep their base's exceptions."""

import gzip

import pytest
from django.core.management import call_command

import patterns
from patterns.engine.recipe import PROFILES, Recipe
from patterns.loop.bootstrap import load_frequent_words
from patterns.loop.rounds import repeat, run_round
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import export_set, import_patterns
from patterns.training.recipes import set_active_recipe
from tests.external_resources import require_shared_file
from tests.factories import make_list, make_member, make_project, review_words

pytestmark = pytest.mark.django_db
WORDS = "ko-mo ru-ma sa-mi-ma to-mu"
BASE = rb"\patterns{1m} \hyphenation{kam-omu pam-a}"


def export_and_load(pattern_set, format, tmp_path, *minimums):
    name, data = export_set(pattern_set, format)
    (tmp_path / name).write_bytes(data)
    return patterns.load(tmp_path / name, *minimums)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["pat", "tex", "dic"])
@pytest.mark.database_independent
def test_no_export_breaks_outside_the_lists_margins(format, tmp_path):
    project = make_project(left=1, right=1)
    make_list(project, WORDS)
    review_words(project, make_member(project), "tu-ma")
    round_ = run_round(project)
    release = builder.publish_draft(
        builder.create_draft(project, ReleasePlan("1", round_.pattern_set_id, 2, 2)), None
    )
    assert "minimums of 2 and 2" in round_.notes[-1]
    assert list(repeat(round_).patterns) == round_.pattern_set.patterns.split()
    for pattern_set in round_.pattern_set, release.pattern_set:
        hyphenator = export_and_load(pattern_set, format, tmp_path, 1, 1)
        assert patterns.hyphenate(hyphenator, ["strom", "omakom", "rumu"]) == ["strom", "omakom", "ru-mu"]


def test_lists_that_know_the_edges_keep_the_projects_minimums():
    project = make_project(left=1, right=1)
    make_list(project, WORDS + " o-ma", left=1, right=1)
    round_ = run_round(project)
    assert (round_.pattern_set.get_hyphenator().breaks("omu"), round_.notes) == ((1,), [])


@pytest.mark.slow
def test_a_bases_exceptions_hold_unless_a_person_decides_otherwise(tmp_path):
    project = make_project()
    make_list(project, WORDS)
    review_words(project, make_member(project), "pa-ma")
    set_active_recipe(project, "init1", Recipe(PROFILES["init1"]), import_patterns(project, BASE, "x.tex")[0])
    round_ = run_round(project)
    release = builder.publish_draft(
        builder.create_draft(project, ReleasePlan("1", round_.pattern_set_id, 2, 2)), None
    )
    for pattern_set in round_.pattern_set, release.pattern_set:
        hyphenator = export_and_load(pattern_set, "tex", tmp_path)
        assert patterns.hyphenate(hyphenator, ["kamomu", "pama"]) == ["kam-omu", "pa-ma"]


def test_train_keeps_the_exceptions_of_its_base(tmp_path):
    (words := tmp_path / "words.wlh").write_text(WORDS.replace(" ", "\n"))
    (base := tmp_path / "base.tex").write_bytes(BASE)
    call_command("train", words, "--base", base, "-o", tmp_path / "out.pat")
    assert patterns.load(tmp_path / "out.pat").hyphenate("kamomu") == "kam-omu"


@pytest.mark.slow
def test_tuned_patterns_break_for_other_programs_as_they_are_scored(tmp_path):
    words = require_shared_file("data/corrected/cu-after.wlh").read_text().split()
    (sample_path := tmp_path / "some.wlh").write_text("\n".join(words[::8]))
    call_command("tune", sample_path, "--seconds", 2, "-o", tmp_path / "cu.pat")
    hyphenator, test_corpus = patterns.load(tmp_path / "cu.pat"), patterns.read_list(words[1::8])
    assert hyphenator.score(test_corpus, break_before_marks=True) == hyphenator.score(test_corpus)


def test_evaluate_counts_a_break_before_a_mark_as_other_programs_make_it(tmp_path, capsys):
    (words := tmp_path / "words.wlh").write_text("mæq\u0301ta\n")
    (file := tmp_path / "q.pat").write_text("q1\n")
    call_command("evaluate", words, "--patterns", file, "--left", 1, "--json")
    captured = capsys.readouterr()
    assert '"bad": 1' in captured.out
    assert "combining mark" in captured.err


@pytest.mark.slow
@pytest.mark.parametrize(("tag", "word"), [("it", "città"), ("ru", "ещё"), ("hr", "čovjek")])
@pytest.mark.database_independent
def test_frequent_words_keep_every_letter_of_the_language(tag, word, monkeypatch):
    monkeypatch.setattr("patterns.loop.bootstrap.FREQUENT_WORD_COUNT", 3000)
    assert load_frequent_words(tag)[0].find_words({word})


@pytest.mark.slow
def test_a_letter_that_no_pattern_has_is_a_letter_in_every_export():
    project = make_project("Italian", "it")
    make_list(project, "cit-tà mat-to")
    pattern_set = run_round(project).pattern_set
    assert "à" not in pattern_set.patterns
    assert all("àÀ".encode() in export_set(pattern_set, format)[1] for format in ("xml", "zip"))


@pytest.mark.parametrize(
    ("encode", "options"),
    [
        (lambda text: text.encode("windows-1250"), ["--encoding", "windows-1250"]),
        (lambda text: text.encode(), ["--encoding", "windows-1250"]),
        (
            lambda text: gzip.compress(text.encode("iso-8859-2")),
            ["--encoding=cp1250", "--pattern-encoding=latin2"],
        ),
    ],
)
def test_pattern_files_are_read_in_their_own_encoding(encode, options, tmp_path, capsys):
    (file := tmp_path / "cs.pat").write_bytes(encode("1š\n"))
    (words := tmp_path / "words.wls").write_bytes("kaše\n".encode("windows-1250"))
    call_command("hyphenate", file, words, *options)
    assert capsys.readouterr().out == "ka-še\n"
