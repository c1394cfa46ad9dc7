"""Scores on running text in rounds, comparisons and release drafts."""

import json

import pytest
from django.core.management import call_command

from patterns.engine.recipe import PROFILES
from patterns.lab.comparison.sets import compare_sets
from patterns.loop import scoring, status
from patterns.loop.progress import ErrorEstimate, ReviewProgress
from patterns.loop.rounds import run_round
from patterns.releases.builder import create_draft
from patterns.releases.plans import ReleasePlan
from patterns.running_text.results import FrequentError, TextEstimate
from patterns.training.base_file import set_base_file
from patterns.training.running_text import load_frequencies
from tests.factories import make_list, make_member, make_project, review_words
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from wordlists import store
from wordlists.core.text.spelling import strip_breaks
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions

PROFILE = "sizeopt", PROFILES["sizeopt"]


@pytest.fixture
def project(db):
    return make_project("Scored", "xx")


@pytest.fixture
def linguist(project, client):
    user = make_member(project)
    client.force_login(user)
    return user


@pytest.fixture
def base_set(project, linguist):
    """A base file, with one sourced word wrong and one corrected. Only a lexicon has frequencies."""
    pattern_set = make_pattern_set(project, "1n")
    set_base_file(pattern_set)
    make_list(project, "ta-ble ca-nal")
    counts = b"table 10\ncanal 25\nbanal 5\nunlisted 60\nthe 999\n"
    make_list(project, counts, name="counts", use="lexicon", file="counts.txt")
    review_words(project, linguist, "ban-al")
    return pattern_set


def test_a_word_has_its_highest_frequency_unless_it_is_excluded(project, linguist):
    make_list(project, b"banal 5\ncanal 9\ntable 1\n", file="counts.txt")
    make_list(project, b"banal 7\ncanal 2\ntable 4\n", name="counts", use="lexicon", file="counts.txt")
    save_decisions(project, linguist, [Decision("table", Verdict.NOT_A_WORD)])
    frequencies = load_frequencies(project.lists, store.get_latest_revision(project))
    assert dict(zip(frequencies.keys, frequencies.counts, strict=True)) == {"banal": 7, "canal": 9}


@pytest.mark.slow
def test_every_page_shows_a_patch_before_and_after(client, project, base_set):
    round_ = run_round(project)
    round_.refresh_from_db()
    before, after = round_.running_text.verified_before, round_.running_text.verified
    assert (before.bad_per_10000, before.missed_per_10000) == (1250, 3750)
    assert (after.bad_per_10000, after.missed_per_10000, after.coverage) == (0, 2500, 0.4)
    assert after.wrong_words == [FrequentError("ta-ble", "table", 10, has_bad_break=False)]

    compare_sets(base_set, round_.pattern_set)
    draft = create_draft(project, ReleasePlan("1", round_.pattern_set_id, 2, 2))
    word_url = build_url("thread", project) + "?w=table"
    for url in (
        project.get_absolute_url(),
        round_.get_absolute_url(),
        build_url("compare", project) + f"?a={base_set.pk}&b={round_.pattern_set_id}",
        build_url("release_draft", project, draft.pk),
    ):
        page = client.get(url).text
        assert "The other 60.0% may have errors" in page
        assert "3,750.0 →</span> <b>2,500.0" in page
        assert f'href="{word_url}"' in page
    assert client.get(word_url).status_code == 200


def test_retrain_starts_with_running_text(project, base_set, capsys):
    call_command("retrain", project.slug)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[2:4] == ["3 verified words, before 40.0% 1250.0 3750.0", "3 verified words 40.0% 0.0 2500.0"]
    assert "ta-ble table 10 missed" in lines
    call_command("retrain", project.slug, "--json")
    assert json.loads(capsys.readouterr().out)["running_text"]["verified"]["missed_per_10000"] == 2500


@pytest.mark.parametrize(
    ("in_text", "rate", "text"), [(0.015, 150, "Estimate: about 150 in 10,000"), (0, None, "too few errors")]
)
def test_a_round_stores_the_estimate_and_the_overview_shows_the_current_one(
    client, project, base_set, monkeypatch, in_text, rate, text
):
    progress = ReviewProgress(ErrorEstimate(12, in_text, 0, 0.3, in_text), 0, 0)
    monkeypatch.setattr(scoring, "load_progress", lambda project: progress)
    round_ = run_round(project)
    assert round_.running_text.estimate == TextEstimate(12, rate)
    assert text in client.get(round_.get_absolute_url()).text
    assert progress.summary not in client.get(project.get_absolute_url()).text
    monkeypatch.setattr(status, "load_progress", lambda project: progress)
    overview = client.get(project.get_absolute_url()).text
    assert progress.summary in overview and text not in overview


def test_decided_words_count_with_their_exceptions_and_held_out_words_without(client, project, linguist):
    texts = generate_word_text(100, error_rate=0.5).split()
    make_list(project, "".join(f"{strip_breaks(text)} 3\n" for text in texts).encode(), file="counts.txt")
    review_words(project, linguist, *texts[:80])
    round_ = run_round(project, profile=PROFILE)
    scores = round_.running_text
    assert round_.pattern_set.exceptions
    assert (scores.verified.bad_tokens, scores.verified.missed_tokens) == (0, 0)
    assert scores.verified.words == sum(len(strip_breaks(text)) >= 5 for text in texts[:80])
    assert scores.held_out.missed_tokens
    draft = create_draft(project, ReleasePlan("1", round_.pattern_set_id, 2, 2))
    old_set = make_pattern_set(project, "1n")
    compare_sets(old_set, round_.pattern_set)
    for url in (
        round_.get_absolute_url(),
        build_url("release_draft", project, draft.pk),
        build_url("compare", project) + f"?a={old_set.pk}&b={round_.pattern_set_id}",
    ):
        assert "a rough estimate for unseen words" in client.get(url).text


def test_validation_words_that_a_base_file_may_have_learnt_give_no_estimate(client, project, base_set):
    make_list(project, "ta-ble", name="held", use="validation")
    round_ = run_round(project)
    assert (round_.running_text.verified.words, round_.running_text.held_out.words) == (3, 1)
    page = client.get(round_.get_absolute_url()).text
    assert "as test words" in page
    assert "estimate for unseen words" not in page


def test_without_verified_words_the_errors_are_not_known(client, project, linguist):
    set_base_file(make_pattern_set(project, "1n"))
    make_list(project, b"banal 5\n", file="counts.txt")
    assert run_round(project).running_text.verified.bad_per_10000 is None
    assert "its errors are not known" in client.get(project.get_absolute_url()).text


def test_without_frequencies_no_page_mentions_running_text(client, project, linguist):
    make_list(project, generate_word_text(30))
    round_ = run_round(project, profile=PROFILE)
    assert round_.running_text is None
    for url in project.get_absolute_url(), round_.get_absolute_url():
        assert "running text" not in client.get(url).text
