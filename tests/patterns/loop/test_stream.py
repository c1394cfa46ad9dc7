import random
import threading
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from hyphsite.accounts.models import create_token
from hyphsite.jobs.models import Job
from hyphsite.locks import acquire_named_lock
from patterns.engine.recipe import LetterClasses
from patterns.loop.progress import compute_wilson_interval, load_progress
from patterns.loop.rounds import run_round
from patterns.loop.status import load_project_status
from patterns.loop.stream import iter_audit_indices, refresh_stream
from patterns.models import Pool, Stream
from patterns.training.pattern_sets import import_patterns
from patterns.training.recipes import load_setup, save_language_priors
from tests.factories import add_words, make_list, make_member, review_words
from tests.synthetic_words import generate_words
from wordlists import store
from wordlists.core.text.spelling import strip_breaks
from wordlists.history.undo import undo
from wordlists.models import Report
from wordlists.projects.lists import soft_delete
from wordlists.review import leases, submissions
from wordlists.review.decisions.recent import RecentDecision
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.desk.cards import build_cards
from wordlists.review.items.queries import count_open_items, find_open_items
from wordlists.review.items.stream import replace_stream
from wordlists.review.reports.intake import dismiss_reports, receive_report
from wordlists.review.withdrawal import undo_submission

WORDS = generate_words(2000)
# A dialect that splits `st`, which cannot be inferred from the bare words.
CORRECT_TEXTS = {
    strip_breaks(word): word.replace("n-st", "ns-t").replace("l-st", "ls-t").replace("-st", "s-t")
    for word in WORDS
}


def make_bare_list(project, words=WORDS):
    return make_list(project, " ".join(map(strip_breaks, words)), file="bare.wls")


def load_stream(project, size=10):
    refresh_stream(project, size)
    return list(find_open_items(project, "next")[:size])


def review_stream(project, linguist, correct_texts, count):
    """Decide `count` words as in `correct_texts`, ten at a time, and return the assigned items."""
    assigned = []
    while len(assigned) < count:
        rows = load_stream(project)
        review_words(project, linguist, *(correct_texts[row.key] for row in rows))
        assigned += rows
    return assigned


def count_wrong_proposals(project):
    return sum(row.proposal != CORRECT_TEXTS[row.key] for row in load_stream(project, 2000))


@pytest.mark.slow
def test_the_first_words_have_proposals_and_thirty_decisions_improve_the_others(project, linguist):
    make_bare_list(project)
    initial_error_count = count_wrong_proposals(project)
    assert 100 < initial_error_count < 800
    review_stream(project, linguist, CORRECT_TEXTS, 30)
    assert count_wrong_proposals(project) < initial_error_count / 4
    assert not project.rounds.exists()


@pytest.mark.slow
def test_the_api_gives_as_many_undecided_words_as_there_are(client, project, linguist):
    make_bare_list(project, [*WORDS[:20], "a", "ko-lo--bě-žka"])
    headers = {"Authorization": f"Bearer {create_token(linguist, 'script')}"}
    returned_words = set()
    for expected in 8, 8, 6, 0:
        words = client.get("/api/projects/czech/next?size=8", headers=headers).json()["words"]
        assert len(words) == expected and returned_words.isdisjoint(word["word"] for word in words)
        returned_words.update(word["word"] for word in words)
        assert all(
            strip_breaks(word["proposal"]) == strip_breaks(word["text"]) == word["word"] for word in words
        )
        outcome = save_decisions(
            project,
            linguist,
            [Decision(word["word"], "breaks", (word["proposal"],), word["stamp"]) for word in words],
        )
        assert len(outcome.saved) == expected


def test_an_empty_project_has_an_empty_stream(project):
    assert load_stream(project) == []


@pytest.mark.slow
def test_a_correction_raises_the_priority_of_related_words(project, linguist):
    # The error is so common in the list that the error detector accepts it.
    correct_texts = {strip_breaks(word): word for word in WORDS}
    listed_texts = {
        key: text.replace("-kr", "k-r") if key.startswith(("b", "d", "m")) else text
        for key, text in correct_texts.items()
    }
    wrong_keys = [key for key in correct_texts if listed_texts[key] != correct_texts[key]]
    make_list(project, " ".join(listed_texts.values()))
    review_words(project, linguist, *(correct_texts[key] for key in wrong_keys[::12]))
    rows = [row for row in load_stream(project, 22) if row.reason == "suspects"]
    assert sum(row.key in wrong_keys and row.proposal == correct_texts[row.key] for row in rows) >= 16


def test_the_stream_assigns_from_the_named_queues_with_a_reason(project, linguist):
    make_list(project, " ".join([*WORDS[:300], "ses-tra", "se-stra"]))
    submissions.send_for_review(project, linguist, ["no-vin-ka"])
    rows = [(row.key, row.reason) for row in load_stream(project, 5)]
    assert rows[0] == ("novinka", "sent") and ("sestra", "conflicts") in rows
    review_words(project, linguist, "no-vin-ka", "se-stra")
    assert not any(count_open_items(project).values())


def test_validation_words_and_words_under_discussion_are_not_assigned(project, linguist):
    make_bare_list(project, WORDS[:12])
    make_list(project, WORDS[0], name="test", use="validation")
    submissions.ask_question(project, linguist, WORDS[1])
    assert {row.key for row in load_stream(project, 20)} == set(map(strip_breaks, WORDS[2:12]))


def test_skipping_every_assigned_word_brings_others(project, linguist):
    make_bare_list(project)
    skipped = {row.key for row in load_stream(project)}
    for key in skipped:
        leases.skip_word(project, linguist, key)
    refresh_stream(project, 10)
    assert find_open_items(project, "next").exclude(key__in=skipped).count() >= 10


@pytest.mark.slow
def test_decisions_and_rounds_keep_the_pool_and_other_changes_renew_it(project, linguist):
    word_list = make_bare_list(project, WORDS[:30])

    def load_pool():
        return {row.key for row in load_stream(project, 50)}, Pool.objects.get().created

    keys, created = load_pool()
    first = save_decisions(project, linguist, [Decision(strip_breaks(WORDS[0]), Verdict.NOT_A_WORD)]).change
    run_round(project)
    assert load_pool() == (keys - {strip_breaks(WORDS[0])}, created)
    add_words(word_list, "novinka", "more.wls")
    assert load_pool()[0] == keys - {strip_breaks(WORDS[0])} | {"novinka"}
    undo(first, linguist)
    assert load_pool()[0] == keys | {"novinka"}


def test_the_second_reviewer_gets_the_word_first_and_cannot_see_the_first_decision(project, linguist):
    project.double_review = True
    project.save()
    make_bare_list(project)
    first = load_stream(project, 5)[-1]
    review_words(project, linguist, first.key[:3] + "-" + first.key[3:])
    second_item = load_stream(project)[0]
    assert (second_item.key, second_item.proposal) == (first.key, first.proposal)


@pytest.mark.slow
def test_letters_and_a_related_language_shape_the_first_proposals(project):
    make_bare_list(project)
    initial_error_count = count_wrong_proposals(project)
    save_language_priors(project, LetterClasses("aeio"), None)
    assert count_wrong_proposals(project) > initial_error_count * 1.2
    dialect = " ".join(f"1{onset}{vowel}" for onset in "bdklmnprtvzčřs" for vowel in "aeiouá")
    related = import_patterns(project, f"{dialect} 1k2r 1p2l 1c2h".encode(), "dialect.pat")[0]
    save_language_priors(project, None, related)
    assert count_wrong_proposals(project) < initial_error_count / 2


def test_the_letters_page_shows_the_guess_and_saves_only_an_edit(client, project, linguist):
    make_bare_list(project)
    client.force_login(linguist)
    form = client.get("/p/czech/letters/").context["form"]
    assert form.initial["vowels"] == "a e i o u á"
    form_data = {
        f"{prefix}{name}": form.initial[name]
        for name in ("vowels", "syllabic", "digraphs")
        for prefix in ("", "initial-")
    }
    client.post("/p/czech/letters/", {**form_data, "related": "sk"})
    assert (load_setup(project).letters, load_setup(project).related.name) == (
        None,
        "Slovak from LibreOffice",
    )
    assert (
        "“sch” is not two letters" in client.post("/p/czech/letters/", {**form_data, "digraphs": "sch"}).text
    )
    client.post(
        "/p/czech/letters/", {**form_data, "vowels": "A,e;io\u0304 y", "syllabic": "lr", "digraphs": "ch, dž"}
    )
    assert load_setup(project).letters == {"vowels": "aeiyō", "syllabic": "lr", "digraphs": ["ch", "dž"]}


def test_the_interval_is_wilsons():
    # The example in Newcombe, Two-sided confidence intervals for the single proportion, 1998.
    assert compute_wilson_interval(81, 263) == pytest.approx((0.2535, 0.3682), abs=1e-4)


@pytest.mark.slow
def test_audit_samples_estimate_the_remaining_errors_and_the_advice_to_review_ends(project, linguist):
    rng, correct_texts = random.Random(0), {strip_breaks(word): word for word in WORDS}
    listed_texts = {key: text.replace("-", "", rng.random() < 0.04) for key, text in correct_texts.items()}
    make_list(project, " ".join(listed_texts.values()))
    assigned = review_stream(project, linguist, correct_texts, 100)
    assert [row.reason == "check" for row in assigned] == [
        count in (*range(8, 81, 8), 90, 100) for count in range(1, 101)
    ]
    assert (
        load_progress(project).correction_count
        == sum(row.text != correct_texts[row.key] for row in assigned)
        > 50
    )
    assert load_project_status(project).is_review_productive
    assigned += review_stream(project, linguist, correct_texts, 150)
    refresh_stream(project, 10)
    error_rate = sum(
        listed_texts[key] != correct_texts[key]
        for key in correct_texts.keys() - {row.key for row in assigned}
    ) / len(correct_texts)
    progress = load_progress(project)
    assert (
        progress.estimate.checks == 27
        and progress.estimate.low <= error_rate <= progress.estimate.high < 0.25
    )
    assert not progress.is_productive and not load_project_status(project).is_review_productive
    add_words(project.lists.get(), "no-vin-ka")
    review_words(project, linguist, "no-vin-ka")
    assert load_progress(project) == (None, 1, 0)


@pytest.mark.parametrize("held_count", [1, 4, 8, 12])
@pytest.mark.parametrize("refresh_interval", [1, 3, 8, 20])
def test_ten_audit_samples_are_decided_in_time_though_the_desk_holds_cards(held_count, refresh_interval):
    """A refresh does not replace the first `held_count` cards, which are displayed or unsaved."""
    decision = RecentDecision("kolo", "ko-lo", "", "", "", "", False, False, False, False, timezone.now())
    decisions, cards = [], []
    while len(decisions) < 95:
        if len(decisions) % refresh_interval == 0:
            held_cards = cards[:held_count]
            # The first samples are the words that the desk already holds.
            indices = list(iter_audit_indices(decisions, 40))
            skipped_indices = indices[: sum(held_cards)]
            cards = held_cards + [index in indices for index in range(40) if index not in skipped_indices]
        decisions.append(decision._replace(is_audit_sample=cards.pop(0)))
    assert 10 <= sum(decision.is_audit_sample for decision in decisions) <= 13


def request_learning(client, user):
    client.force_login(user)
    return client.post("/p/czech/learn/", {}, "application/json").json()["wait"]


def test_only_one_desk_at_a_time_starts_learning(client, project, linguist):
    make_bare_list(project, WORDS[:50])
    acquired, stop_event = threading.Event(), threading.Event()

    def hold_lock():
        with acquire_named_lock(f"stream-{project.pk}"):
            acquired.set()
            stop_event.wait()
        connection.close()

    (holder_thread := threading.Thread(target=hold_lock)).start()
    acquired.wait()
    try:
        assert request_learning(client, linguist) > 0 and not Pool.objects.exists()
    finally:
        stop_event.set()
        holder_thread.join()
    assert request_learning(client, linguist) == 0 and Pool.objects.exists()


@pytest.mark.slow
def test_a_team_gets_more_words_and_a_pause_that_ends_when_they_run_out(client, project, linguist):
    make_bare_list(project)
    reviewers = [make_member(project, name=f"colleague-{number}") for number in range(10)]
    rows = load_stream(project, 10)
    for user, row in zip(reviewers, rows, strict=True):
        leases.lease_words(project, user, [row.key])
    review_words(
        project,
        linguist,
        *(CORRECT_TEXTS[key] for key in list(CORRECT_TEXTS)[:30] if key not in {row.key for row in rows}),
    )
    assert request_learning(client, linguist) == 0
    words = find_open_items(project, "next")
    assert words.count() > 100
    # The items on other desks stay as they were assigned.
    leased_items = words.filter(key__in=[row.key for row in rows])
    assert {(row.key, row.proposal) for row in leased_items} == {(row.key, row.proposal) for row in rows}
    Stream.objects.update(started=timezone.now() - timedelta(seconds=9), finished=timezone.now())
    assert request_learning(client, linguist) > 0
    leases.lease_words(project, reviewers[0], [row.key for row in words])
    assert request_learning(client, linguist) == 0


@pytest.mark.slow
@pytest.mark.parametrize("has_worker", [True, False])
def test_a_large_list_gets_a_quick_pool_and_then_the_full_one(project, run_jobs, monkeypatch, has_worker):
    monkeypatch.setattr("patterns.loop.pool_cache.QUICK_LISTED_COUNT", 100)
    monkeypatch.setattr("patterns.loop.pool.MAX_AUDIT_SAMPLE_COUNT", 20)
    make_list(project, " ".join(WORDS[:500]))
    assert 100 <= len(load_stream(project, 500)) <= 120 and len(load_stream(project, 500)) <= 120
    assert Job.objects.count() == 1
    if has_worker:
        run_jobs()
    else:
        monkeypatch.setattr("patterns.loop.pool_cache.POOL_REFRESH_TIMEOUT", timedelta(0))
    assert len(load_stream(project, 500)) == 500 and Job.objects.count() == 1


def import_stems(project, runner, stems, *hyphenated):
    """Import a Hunspell dictionary in which each of `stems` has ten forms."""
    rules = "".join(
        f"SFX A 0 {ending} .\n" for ending in ["ma", "mi", "mu", "ta", "te", "ti", "to", "la", "lu"]
    )
    (runner.directory / "cs.aff").write_text(f"SET UTF-8\nSFX A Y 9\n{rules}")
    runner.save_file(text := f"{len(stems)}\n" + "".join(f"{stem}/A\n" for stem in stems), "cs.dic")
    runner.import_file(text, "--forms")
    if hyphenated:
        add_words(project.lists.get(), " ".join(hyphenated))


@pytest.mark.slow
@pytest.mark.parametrize("is_listed", [False, True])
def test_the_forms_of_one_stem_are_not_assigned_together(project, runner, linguist, monkeypatch, is_listed):
    stems = WORDS[:150]
    # Three families have an error in every form.
    texts = [stem.replace("-", "", index < 3) for index, stem in enumerate(stems)]
    forms = [
        f"{text}-{ending}"
        for text in texts
        for ending in ["ma", "mi", "mu", "ta", "te", "ti", "to", "la", "lu"]
    ]
    import_stems(project, runner, list(map(strip_breaks, stems)), *forms * is_listed)
    if is_listed:
        review_words(
            project, linguist, *(f"{stem}-{ending}" for stem in stems[:3] for ending in ("ma", "ta"))
        )

    def count_largest_family():
        rows = [row for row in load_stream(project, 12) if row.reason != "check"]
        return max(Counter(store.get_entry(project.lists.get(), row.key).stems for row in rows).values())

    diversified_count = count_largest_family()
    monkeypatch.setattr("patterns.loop.scorer.discount_by_family", lambda priorities, families: priorities)
    assert diversified_count <= 4 and diversified_count < count_largest_family()


def test_a_card_shows_decisions_on_other_forms_of_its_stem(project, runner, linguist):
    import_stems(project, runner, ["ko", "kolo", "vo"])
    review_words(project, linguist, "ko-ma", "ko-lo-ma", "vo-ma")
    rows = [row for row in load_stream(project, 40) if row.key == "kolu"]
    (card,) = build_cards(project, linguist, rows, find_open_items(project, "next"))
    assert [precedent.hyphenation for precedent in card.evidence.precedents] == ["ko-ma"]


def test_a_reported_word_is_assigned_until_its_report_is_dismissed(project):
    make_bare_list(project, WORDS[:50])
    receive_report(
        report := Report(
            project=project, key="novinka", released_text="novin-ka", reading="no-vin-ka", release="1"
        )
    )
    assert ("novinka", "reported") in [(row.key, row.reason) for row in load_stream(project, 3)]
    dismiss_reports(project, [report.pk])
    assert not find_open_items(project, "next").filter(key="novinka").exists()


def test_an_undone_word_comes_back_though_the_stream_was_choosing_meanwhile(project, linguist):
    make_list(project, " ".join(map(strip_breaks, generate_words(300))), file="bare.wls")
    refresh_stream(project, 10)
    row = find_open_items(project, "next")[0]
    save_decisions(project, linguist, [Decision(row.key, Verdict.BREAKS, (row.proposal,))], token="t" * 16)
    undo_submission(project, linguist, "t" * 16)
    replace_stream(project, [])  # with words that were selected while it was still decided
    assert [item.key for item in find_open_items(project, "next")] == [row.key]


@pytest.mark.slow
def test_deleting_the_only_list_after_many_audit_samples_empties_the_stream(project, linguist):
    word_list = make_list(project, " ".join(WORDS[:300]))
    review_stream(project, linguist, {strip_breaks(word): word for word in WORDS}, 110)
    assert load_progress(project).estimate
    soft_delete(word_list, word_list.name)
    assert load_stream(project) == []
    assert not load_progress(project).estimate
