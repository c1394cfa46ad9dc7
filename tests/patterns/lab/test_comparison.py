import pyphen
import pytest

from patterns.lab.comparison.sets import analyse_pattern_effect, compare_sets
from patterns.loop.rounds import run_round
from tests.factories import add_words, make_list, review_words
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from wordlists.core.text.spelling import parse_breaks, strip_breaks
from wordlists.models import Analysis, Queue
from wordlists.store import analyses


def list_group_texts(analysis, group):
    return [row[0] for row in analyses.load_rows(analysis, group)]


@pytest.mark.slow
def test_an_added_pattern_shows_both_words_as_newly_missed(client, project, maintainer):
    make_list(project, "ba-na-na ba-nal ca-nal")
    analysis = compare_sets(make_pattern_set(project, "1n"), make_pattern_set(project, "1n .ba2n"))
    assert list_group_texts(analysis, "broken") == ["ba-nal", "ba-na-na"]
    assert (analyses.load_rows(analysis, "added"), analyses.load_rows(analysis, "dropped")) == ([".ba2n"], [])
    assert [side["missed"] for side in analysis.result["figures"]["training"]["pair"]] == [0, 2]
    assert (
        client.get(build_url("analysis_rows", project, analysis.pk, "broken")).text.count("newly missed") == 2
    )


@pytest.mark.slow
def test_only_verified_words_are_scored_and_validation_words_separately(project):
    make_list(project, "ba-nal ba-na-na")
    make_list(project, "ba-nal", name="held", use="validation")
    make_list(project, "ba-nik", name="guesses", predicted=True)
    make_list(project, "banos", name="bare", file="words.wls")
    analysis = compare_sets(make_pattern_set(project, "1n .ba2n"), make_pattern_set(project, "1n"))
    assert {name: metrics["words"] for name, metrics in analysis.result["figures"].items()} == {
        "training": 1,
        "validation": 1,
    }
    assert list_group_texts(analysis, "fixed") == ["ba-na-na", "ba-nal"]
    assert analyses.load_rows(analysis, "changed") == [["banik", "ba-nik"], ["banos", "ba-nos"]]


@pytest.mark.slow
def test_fixed_and_broken_agree_with_pyphen(project, tmp_path):
    words = generate_word_text(400, error_rate=0.2).split()
    make_list(project, " ".join(words))
    pattern_texts = "1b 1d 1k 1l n1a 2lo 1m", "1b 1d 1n 1p l1e a2d"
    errors = []
    for number, patterns in enumerate(pattern_texts):
        (tmp_path / f"{number}.dic").write_text("\n".join(["UTF-8", *patterns.split()]))
        positions = pyphen.Pyphen(tmp_path / f"{number}.dic").positions
        errors.append({word: set(positions(strip_breaks(word))) ^ set(parse_breaks(word)) for word in words})
    analysis = compare_sets(*(make_pattern_set(project, patterns) for patterns in pattern_texts))
    old, new = errors
    assert (
        set(list_group_texts(analysis, "broken"))
        == {word for word in words if new[word] - old[word]}
        != set()
    )
    assert (
        set(list_group_texts(analysis, "fixed")) == {word for word in words if new[word] < old[word]} != set()
    )


@pytest.mark.slow
def test_errors_in_running_text(project):
    make_list(project, b"word,hyphenation,frequency\nbanal,ba-nal,30\ncanal,ca-nal,70\n", file="words.csv")
    analysis = compare_sets(make_pattern_set(project, "1n"), make_pattern_set(project, "1n .ba2n"))
    scores = analysis.result["running_text"]
    assert [scores[name]["missed_per_10000"] for name in ("verified_before", "verified")] == [0, 3000]


@pytest.mark.slow
def test_the_decisions_between_two_rounds(project, maintainer):
    make_list(project, generate_word_text(50) + " ba-na-nas ba-nals")
    review_words(project, maintainer, "ban-als")
    first = run_round(project)
    review_words(project, maintainer, "ban-a-nas")
    second = run_round(project)
    review_words(project, maintainer, "ba-nals")
    analysis = compare_sets(first.pattern_set, second.pattern_set)
    assert analyses.load_rows(analysis, "decisions") == [["ba-na-nas", "ban-a-nas", 4, "maintainer"]]


@pytest.mark.slow
def test_a_decision_between_two_rounds_may_change_only_a_kind(project, maintainer):
    make_list(project, generate_word_text(50) + " un<ba-nal")
    review_words(project, maintainer, "un<ba-nal")
    first = run_round(project)
    review_words(project, maintainer, "un=ba-nal")
    analysis = compare_sets(first.pattern_set, run_round(project).pattern_set)
    assert analyses.load_rows(analysis, "decisions") == [["un<ba-nal", "un=ba-nal", 4, "maintainer"]]


@pytest.mark.slow
def test_a_patterns_effect_lists_fixed_and_broken_words(project):
    make_list(project, "ba-na-na bank-rot bans ca-nal")
    analysis = analyse_pattern_effect(make_pattern_set(project, "1n .ba2n"), ".ba2n")
    assert (list_group_texts(analysis, "fixed"), list_group_texts(analysis, "broken")) == (
        ["bank-rot", "bans"],
        ["ba-na-na"],
    )


@pytest.mark.slow
def test_queueing_the_broken_words_keeps_their_edges(client, project, maintainer, run_jobs):
    make_list(project, "ba-na-n-a ca-nal", right=1)
    analysis = compare_sets(make_pattern_set(project, "1n"), make_pattern_set(project, "1n .ba2n"))
    client.post(build_url("queue_broken", project, analysis.pk))
    run_jobs()
    assert [(item.queue, item.proposal) for item in project.review_items.all()] == [(Queue.SENT, "bana-n-a")]


@pytest.mark.slow
def test_pages_read_a_stored_analysis_and_show_when_it_is_stale(client, project, maintainer, run_jobs):
    word_list = make_list(project, generate_word_text(300, error_rate=0))
    old_set, new_set = make_pattern_set(project, "1b 1d 1k 1l 1m 1n"), make_pattern_set(project, "1x")
    page_url = client.get(build_url("compare", project)).url
    assert page_url.endswith(f"?a={old_set.pk}&b={new_set.pk}")
    assert "Words broken" not in client.get(page_url).text
    assert not Analysis.objects.exists()
    for _attempt in range(2):
        client.post(page_url)
        run_jobs()
    analysis = Analysis.objects.get()
    assert "Words broken" in client.get(page_url).text
    rows_url = build_url("analysis_rows", project, analysis.pk, "broken")
    chunks = [client.get(rows_url, {"sheet": index}).text for index in range(3)]
    assert [chunk.count("newly") for chunk in chunks] == [100, 100, analysis.counts["broken"] - 200]
    assert ["Show more" in chunk for chunk in chunks] == [True, True, False]
    assert not analysis.is_stale
    project.word_lists.update(use="validation")
    assert analysis.is_stale
    project.word_lists.update(use="training")
    add_words(word_list, "no-vum")
    assert "The lists have changed" in client.get(page_url).text


@pytest.mark.parametrize("set_id", ["x", "-1", "9" * 30, "٣", "999"])
def test_an_unknown_set_is_not_found(client, project, maintainer, set_id):
    make_pattern_set(project, "1n")
    assert (
        client.get(
            build_url("compare", project), {"a": set_id, "b": make_pattern_set(project, "1m").pk}
        ).status_code
        == 404
    )


@pytest.mark.slow
def test_only_the_newest_analyses_are_retained(project, monkeypatch):
    monkeypatch.setattr(analyses, "DEFAULT_RETAINED_COUNT", 2)
    base, *others = (make_pattern_set(project, f"1{letter}") for letter in "abcd")
    comparisons = [compare_sets(base, other) for other in others]
    assert list(project.analyses.all()) == comparisons[:0:-1]


@pytest.mark.slow
def test_a_project_with_no_words_can_be_compared(project):
    assert (
        compare_sets(make_pattern_set(project, "1n"), make_pattern_set(project, "1m")).result["figures"] == {}
    )
