"""The intervals and the scores for each list in a comparison, and its download."""

import re
from operator import itemgetter

import numpy as np
import pytest

from patterns.engine.recipe import PROFILES
from patterns.lab.comparison.bootstrap import compute_intervals
from patterns.lab.comparison.scores import SCORE_METRICS
from patterns.lab.comparison.sets import compare_sets
from patterns.loop.rounds import run_round
from tests.factories import make_list, make_member, review_words
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from wordlists.core.text.spelling import strip_breaks

N_WORDS = [f"{consonant}a-nal" for consonant in "bcdfghjklm"]
M_WORDS = [text.replace("-n", "-m") for text in N_WORDS]


def test_intervals_agree_with_resampling_every_word():
    generator = np.random.default_rng(1)
    old = generator.poisson([2, 0.3, 0.3], (400, 3))
    new = np.where(generator.random((400, 1)) < 0.3, generator.poisson([2, 0.05, 0.3], (400, 3)), old)
    intervals = compute_intervals(old, new, SCORE_METRICS)
    samples = generator.integers(400, size=(2000, 400))
    totals = list(zip(old[samples].sum(axis=1), new[samples].sum(axis=1), strict=True))
    for name, metric in SCORE_METRICS.items():
        low, high = np.quantile([metric(after) - metric(before) for before, after in totals], [0.025, 0.975])
        actual = intervals[name]["low"], intervals[name]["high"]
        assert actual == pytest.approx((low, high), abs=(high - low) / 10)
    assert [intervals[name]["could_be_chance"] for name in ("bad", "missed")] == [False, True]
    assert intervals == compute_intervals(old, new, SCORE_METRICS)


@pytest.mark.parametrize(("word_count", "could_be_chance"), [(1, True), (5, True), (6, False)])
def test_a_few_words_never_rule_out_chance(word_count, could_be_chance):
    intervals = compute_intervals(np.ones((word_count, 1)), np.zeros((word_count, 1)), {"bad": itemgetter(0)})
    assert intervals["bad"]["could_be_chance"] == could_be_chance


def test_each_list_shows_what_it_gains_or_loses(client, project, maintainer):
    make_list(project, " ".join([*N_WORDS, "pa-nal"]), name="first")
    make_list(project, " ".join([*M_WORDS, "panal"]), name="second")
    make_list(project, "ba-nal", name="held", use="validation")
    old_set, new_set = make_pattern_set(project, "1n"), make_pattern_set(project, "1m")
    first, second = compare_sets(old_set, new_set).result["lists"]
    assert (first["name"], first["words"], second["words"]) == ("first", 10, 11)
    assert [(score["bad"], score["missed"]) for score in first["pair"]] == [(0, 0), (0, 10)]
    assert [(score["bad"], score["missed"]) for score in second["pair"]] == [(1, 10), (0, 0)]
    page = client.get(build_url("compare", project), {"a": old_set.pk, "b": new_set.pk}).text
    for text in "“second” alone", "95%: +10 to +10", "unlikely to be chance", "only 1 word differs":
        assert text in page


def test_one_frequent_word_does_not_decide_running_text(project):
    make_list(project, " ".join(N_WORDS + M_WORDS))
    counts = [f"{strip_breaks(text)} {1000 if text == 'ba-mal' else 1}\n" for text in N_WORDS + M_WORDS]
    make_list(project, "".join(counts).encode(), name="counts", use="lexicon", file="counts.txt")
    result = compare_sets(make_pattern_set(project, "1n"), make_pattern_set(project, "1m")).result
    assert result["running_text"]["verified"]["missed_per_10000"] < 100
    interval = result["text_intervals"]["verified"]["missed"]
    assert interval["low"] < -9000
    assert interval["high"] > 0
    assert interval["could_be_chance"]


@pytest.mark.slow
def test_two_rounds_are_paired_on_the_held_out_words(project):
    make_list(project, generate_word_text(300, error_rate=0.3))
    rounds = [run_round(project, profile=(name, PROFILES[name])) for name in ("sizeopt", "correctopt")]
    scores = compare_sets(*(round_.pattern_set for round_ in rounds)).result["figures"]["held_out"]
    assert scores["words"] == rounds[0].held_out.words
    assert [(score["good"], score["bad"], score["missed"]) for score in scores["pair"]] == [
        (round_.held_out.good, round_.held_out.bad, round_.held_out.missed) for round_ in rounds
    ]


def test_the_download_is_self_contained_and_names_nobody(client, project, maintainer):
    make_list(project, " ".join(N_WORDS), licence="CC BY 4.0")
    make_list(project, b"banal 5\nzamal 2\n", name="counts", file="counts.txt")
    review_words(project, make_member(project, name="reviewer-7"), "ca-nal")
    old_set, new_set = make_pattern_set(project, "1n", "<script>"), make_pattern_set(project, "1m", "new")
    url = build_url("download_comparison", project) + f"?a={old_set.pk}&b={new_set.pk}"
    assert client.get(url).url.startswith(build_url("compare", project))
    compare_sets(old_set, new_set)
    response = client.get(url)
    assert response["Content-Disposition"].startswith("attachment")
    for text in (
        "from &lt;script&gt; to new",
        "paired bootstrap",
        "newly missed",
        "za-mal",
        "CC BY 4.0",
        "--ink:",
    ):
        assert text in response.text
    assert not re.findall(
        r"<script|<link|<form|href=|src=|hx-|url\(|reviewer-7|maintainer|/p/", response.text
    )


def test_a_comparison_without_intervals_opens_and_can_be_repeated(client, project, maintainer):
    make_list(project, " ".join(N_WORDS))
    old_set, new_set = make_pattern_set(project, "1n"), make_pattern_set(project, "1m")
    analysis, query = compare_sets(old_set, new_set), {"a": old_set.pk, "b": new_set.pk}
    del analysis.result["lists"], analysis.result["figures"]["training"]["intervals"]
    analysis.save()
    assert "Work it out again" in client.get(build_url("compare", project), query).text
    assert "Missed breaks" in client.get(build_url("download_comparison", project), query).text
