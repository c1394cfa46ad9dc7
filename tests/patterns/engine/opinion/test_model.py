import numpy as np
import pytest

from hyphsite import threads
from patterns.engine import opinion
from patterns.engine.corpus import encode
from patterns.engine.score import Score
from tests.patterns.engine.opinion.synthetic_language import build_corpus, generate_regular_words
from tests.patterns.engine.word_lists import generate_words
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks

WORDS = generate_regular_words(2000)


@pytest.fixture(scope="module")
def detector():
    return opinion.learn(build_corpus(WORDS))


@pytest.mark.slow
@pytest.mark.parametrize("letters", [("ptkmnsrl", "aeiou"), ("пткмнсрл", "аеіоу"), ("𐌱𐌲𐌳𐌺𐌻𐌼", "𐌰𐌴𐌹𐌿")])
def test_single_break_errors_rank_first_and_their_proposals_fix_them(letters):
    correct_words = generate_regular_words(2000, 1, *letters)
    listed_words = list(correct_words)
    corrupted_lines = [line for line, word in enumerate(correct_words) if word.count("-") > 1][::150]
    for line in corrupted_lines:
        first_break, *other_breaks = parse_breaks(correct_words[line])
        listed_words[line] = insert_breaks(
            strip_breaks(correct_words[line]), [first_break + 1, *other_breaks]
        )
    judgement = opinion.learn(corpus := build_corpus(listed_words)).judge(corpus)
    assert set(np.argsort(-judgement.doubts)[: len(corrupted_lines)]) == set(corrupted_lines)
    assert judgement.disputed[corrupted_lines].all()
    assert set(np.flatnonzero(judgement.doubts > opinion.SUSPECT_THRESHOLD)) <= set(corrupted_lines)
    assert [judgement.proposal(line) for line in corrupted_lines] == [
        parse_breaks(correct_words[line]) for line in corrupted_lines
    ]
    assert np.median(judgement.doubts[corrupted_lines]) > opinion.STRONG_THRESHOLD


def test_a_repeated_error_is_still_doubted():
    corpus = build_corpus([*WORDS, *["pat-ak-om"] * 50])
    assert opinion.learn(corpus).judge(corpus).doubts[-1] > opinion.STRONG_THRESHOLD


@pytest.mark.slow
def test_random_breaks_are_not_memorised():
    rng = np.random.default_rng(0)
    words = [
        insert_breaks(w, np.flatnonzero(rng.random(len(w) - 3) < 0.5) + 2) for w in map(strip_breaks, WORDS)
    ]
    score = opinion.learn(corpus := build_corpus(words)).judge(corpus).score()
    assert 0.45 < score.precision < 0.55


@pytest.mark.slow
def test_lines_of_zero_weight_are_neither_trained_on_nor_doubted(detector):
    wrong_words = [insert_breaks(strip_breaks(word), [3]) for word in generate_regular_words(3000, seed=5)]
    corpus = build_corpus(WORDS + wrong_words, [1] * len(WORDS) + [0] * len(wrong_words))
    judgement = opinion.learn(corpus).judge(corpus)
    assert np.array_equal(judgement.probabilities, detector.judge(corpus).probabilities)
    assert not judgement.doubts[len(WORDS) :].any()


def test_an_unknown_gap_is_neither_doubted_nor_changed(detector):
    judgement = detector.judge(encode("pa0ta-ko\npata-ko\n"))
    assert judgement.doubts[0] < 0.05 < 0.95 < judgement.doubts[1]
    assert [judgement.proposal(line) for line in (0, 1)] == [(4,), (2, 4)]


def test_other_words_are_judged_and_foreign_ones_are_unsure(detector):
    judgement = detector.judge(encode("so-ma-ri--tepa\n\nxaizzqweoh\n"))
    assert judgement.proposal(0) == (2, 4, 9)
    assert list(judgement.chances_at([0, 0, 0], [2, 3, 9]).round()) == [1, 0, 1]
    assert judgement.unsure[1] == 0
    assert judgement.unsure[2] > 5 * judgement.unsure[0]
    assert detector.judge(build_corpus(generate_regular_words(300, seed=9))).score().f_score > 0.995


def test_no_break_is_proposed_before_a_combining_mark(detector):
    assert detector.judge(encode("pa\u0331ta\u0331ko")).chances_at([0, 0], [2, 5]).max() == 0


def test_breaks_marked_outside_the_margins_do_not_spread():
    corpus = build_corpus([*WORDS, *(f"a-{word}" for word in WORDS[:200])], None, 2, 2)
    assert opinion.learn(corpus, 1, 1).judge(encode("pa-ta")).chances_at([0, 0], [1, 3]).max() == 0


def test_threads_and_the_order_of_lines_change_nothing(monkeypatch):
    words = generate_words(3)
    corpus = build_corpus(words)
    monkeypatch.setattr(threads, "THREAD_COUNT", 1)
    single_threaded = opinion.learn(corpus).judge(corpus)
    monkeypatch.setattr(threads, "THREAD_COUNT", 3)
    multi_threaded = opinion.learn(build_corpus(words[::-1])).judge(corpus)
    assert np.array_equal(single_threaded.probabilities, multi_threaded.probabilities)
    assert np.array_equal(single_threaded.doubts, multi_threaded.doubts)


def test_a_large_list_is_sampled_and_all_of_it_judged(monkeypatch):
    monkeypatch.setattr("patterns.engine.opinion.judgement.MAX_WORD_COUNT", 800)
    sampled = opinion.learn(corpus := build_corpus(WORDS))
    assert len(sampled.digests) == 800
    assert sampled.judge(corpus).score().recall > 0.98


@pytest.mark.parametrize("text", ["", "\n", "a\nab\n", "0ba-na-na\n"])
def test_a_list_with_nothing_to_learn_doubts_nothing(text):
    judgement = opinion.learn(corpus := encode(text)).judge(corpus)
    assert len(judgement.doubts) == len(judgement.unsure) == len(judgement.disputed) == corpus.line_count
    assert not judgement.doubts.any()
    assert judgement.score() == Score()


@pytest.mark.slow
def test_a_judgement_does_not_depend_on_the_index_in_the_batch(detector):
    words = [
        *generate_regular_words(40, seed=7),
        "",
        "a",
        "\u0331pa-ta\u0331-ko",
        "-".join(WORDS[:60]),
        "xyz",
    ]
    batch_judgement = detector.judge(corpus := build_corpus(words * 3))
    for line, word in enumerate(words * 3):
        word_judgement, offsets = detector.judge(build_corpus([word])), range(len(strip_breaks(word)))
        assert np.array_equal(
            batch_judgement.chances_at(line, offsets), word_judgement.chances_at(0, offsets)
        )
        assert batch_judgement.doubts[line] == word_judgement.doubts[0]
    assert batch_judgement.probabilities[corpus.line_starts[43] : corpus.line_starts[44]].max() > 0.9
