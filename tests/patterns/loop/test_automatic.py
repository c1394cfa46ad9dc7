"""Rounds with the default recipe, and the scores that rounds are compared by."""

import zlib

import pytest

from hyphsite.errors import InputError
from patterns.engine.corpus import encode
from patterns.engine.recipe import AUTOMATIC, AUTOMATIC_RECIPE, PROFILES, LetterClasses
from patterns.loop.rounds import repeat, run_round
from patterns.models.round_data import ComparableScore
from patterns.training.pattern_sets import collect_set_credits, import_patterns
from patterns.training.recipes import save_language_priors, set_active_recipe
from tests.external_resources import require_shared_file
from tests.factories import load_texts, make_list, review_words
from tests.synthetic_words import generate_words
from wordlists.core.text.spelling import strip_breaks
from wordlists.rules.saved import save_rule

WORDS = generate_words(2600)
TRUSTED_WORDS, OTHER_WORDS, TEST_WORDS = WORDS[:600], WORDS[600:1600], WORDS[1600:]


def make_bare_list(project, words):
    return make_list(project, " ".join(map(strip_breaks, words)), name="bare", file="bare.wls")


def compute_accuracy(actual, words):
    return len(set(actual) & set(words)) / len(words)


@pytest.mark.slow
def test_the_default_recipe_beats_the_profile_on_bare_and_unseen_words(project):
    make_list(project, " ".join(TRUSTED_WORDS))
    big_list, test_corpus = make_bare_list(project, OTHER_WORDS), encode("\n".join(TEST_WORDS))
    profile_set = run_round(project, profile=("correctopt", PROFILES["correctopt"])).pattern_set
    profile_accuracy = compute_accuracy(load_texts(big_list), OTHER_WORDS)
    round_ = run_round(project)
    assert round_.recipe_name == "automatic"
    assert 1 - compute_accuracy(load_texts(big_list), OTHER_WORDS) < (1 - profile_accuracy) / 2
    default_score, profile_score = (
        pattern_set.get_hyphenator().score(test_corpus) for pattern_set in (round_.pattern_set, profile_set)
    )
    assert default_score.bad < 0.7 * profile_score.bad and default_score.missed < profile_score.missed


@pytest.mark.slow
def test_bare_words_alone_give_a_sensible_guess_and_say_so(project):
    big_list = make_bare_list(project, WORDS)
    round_ = run_round(project)
    assert compute_accuracy(load_texts(big_list), WORDS) > 0.7
    assert "guess" in round_.notes[0] and round_.held_out is None


@pytest.mark.slow
@pytest.mark.database_independent
def test_no_part_lacks_a_nucleus(project):
    make_list(
        project,
        require_shared_file("data/cs-opensubtitles-50k.txt").read_bytes()[:60_000].rpartition(b"\n")[0],
        file="f.txt",
    )
    lines = require_shared_file("data/cs-ujc.wlh").read_text("utf-8").split()
    make_list(project, " ".join(lines[::30]), name="trusted")
    hyphenator = run_round(project).pattern_set.get_hyphenator()
    assert hyphenator.hyphenate("jsme jste promiňte prvního").split() == [
        "jsme",
        "jste",
        "pro-miň-te",
        "prv-ní-ho",
    ]


@pytest.mark.slow
def test_the_patterns_follow_a_saved_rule(project):
    make_list(project, " ".join(word for word in TRUSTED_WORDS if "-ma" not in word))
    big_list = make_bare_list(project, OTHER_WORDS)
    save_rule(project, "-ma", "ma")
    hyphenated = (
        run_round(project).pattern_set.get_hyphenator().hyphenate("\n".join(map(strip_breaks, TEST_WORDS)))
    )
    assert "-ma" not in " ".join(load_texts(big_list))
    assert hyphenated.count("-ma") < " ".join(TEST_WORDS).count("-ma") / 10


@pytest.mark.slow
def test_a_round_repeats_after_its_letters_hints_and_rules_have_changed(project):
    make_list(project, " ".join(TRUSTED_WORDS[:50]))
    make_bare_list(project, OTHER_WORDS)
    related = import_patterns(project, b"1st 1kr a1", "kin.pat", citation="the neighbours")[0]
    save_language_priors(project, LetterClasses("aeiouá", "", ("ch",)), related)
    rule = save_rule(project, "-ma", "ma")
    round_ = run_round(project)
    save_language_priors(project, None, None)
    rule.delete()
    assert run_round(project).pattern_set.patterns != round_.pattern_set.patterns
    assert "\n".join(repeat(round_).patterns) == round_.pattern_set.patterns
    assert "the neighbours" in [credit.citation for credit in collect_set_credits(round_.pattern_set)]


def test_the_default_recipe_rejects_base_patterns(project):
    with pytest.raises(InputError, match="from scratch"):
        set_active_recipe(project, AUTOMATIC, AUTOMATIC_RECIPE, import_patterns(project, b"a1", "a.pat")[0])


@pytest.mark.slow
def test_editing_the_held_out_words_does_not_look_like_progress(project, linguist):
    holdout_words = [
        word
        for word in TRUSTED_WORDS
        if zlib.crc32(strip_breaks(word).encode()) % 10 == 0 and word.count("-") > 1
    ]
    make_list(project, " ".join(word.replace("-", "", word in holdout_words) for word in TRUSTED_WORDS))
    first = run_round(project)
    review_words(project, linguist, *holdout_words)
    second = run_round(project)
    assert first.held_out.bad > second.held_out.bad + len(holdout_words) / 2
    error_counts = [second.held_out.bad, second.held_out.missed]
    assert second.comparable == [ComparableScore(1, *error_counts), ComparableScore(2, *error_counts)]


@pytest.mark.slow
def test_a_round_that_saw_the_validation_words_is_not_compared(project):
    make_list(project, " ".join(TRUSTED_WORDS))
    run_round(project)
    make_list(project, " ".join(TRUSTED_WORDS[:100]), name="test", use="validation")
    run_round(project)
    assert [score.round_number for score in run_round(project).comparable] == [2, 3]
