"""A short form of the benchmark's `load` part: it checks what is saved, and not the speed."""

from benchmarks.inputs import write_list
from tests.installations import wait_until
from tests.reviewer_simulator import ReviewerSimulator
from tests.synthetic_words import generate_words
from wordlists.core.text.spelling import strip_breaks


def test_reviewers_on_the_stream_during_a_round_lose_nothing_and_share_no_word(migrated_site):
    site, words = migrated_site(), generate_words(6000)
    site.run("import_list", "load/trusted", write_list(site.directory / "trusted.wlh", words[:1500]))
    site.run(
        "import_list", "load/bare", write_list(site.directory / "bare.wls", map(strip_breaks, words[1500:]))
    )
    # The reviewers use every core, so at its low priority the round would take minutes.
    site.startup_code = "import os; os.nice = lambda increment: 0"
    simulator = ReviewerSimulator(site, 12, {strip_breaks(word): word for word in words})
    with simulator.run_reviewers(interval_seconds=0.5):
        simulator.wait_for_cards()
        count_before = len(simulator.decided_texts)
        assert simulator.retrain(300)["state"] == "done"
        count_during = len(simulator.decided_texts) - count_before
        wait_until(
            lambda: simulator.errors or len(simulator.decided_texts) > count_before + count_during + 30
        )
    assert count_during and simulator.collect_errors() == []
