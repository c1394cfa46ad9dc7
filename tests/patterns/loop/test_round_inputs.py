"""What rounds and votes record of their inputs: inferred letters, lexicon lists and existing patterns."""

import pytest

from patterns.engine.recipe import LetterClasses
from patterns.loop.rounds import repeat, run_round
from patterns.loop.scorer import CandidateSelector
from patterns.loop.stream import refresh_stream
from patterns.training.base_file import set_base_file
from patterns.training.freshness import StaleReason, assess_freshness
from patterns.training.recipes import save_language_priors
from tests.factories import add_words, make_list, make_member, review_words
from tests.patterns.loop.test_lexicon_rounds import WORDS, import_file, make_frequency_list
from wordlists.models import AUDIT_SAMPLE, Queue
from wordlists.review.items.queries import find_open_items


@pytest.mark.parametrize("is_patch", [False, True])
def test_a_round_records_its_letters_and_depends_on_its_lexicons(project, monkeypatch, is_patch):
    make_list(project, " ".join(WORDS))
    lexicon = make_frequency_list(project, WORDS[:20], name="text", use="lexicon")
    if is_patch:
        set_base_file(import_file(project, "x.tex"))
    round_ = run_round(project)
    assert round_.has_inferred_letters and round_.letters.vowels == "aeiou"
    assert not assess_freshness(round_.pattern_set).reasons

    monkeypatch.setattr("patterns.engine.opinion.model.infer_letter_classes", None)
    assert list(repeat(project.rounds.get()).patterns) == round_.pattern_set.patterns.split()

    add_words(lexicon, b"kalimato 7\n", file="more.txt")
    assert assess_freshness(round_.pattern_set).reasons == (StaleReason.LISTS,)
    save_language_priors(project, LetterClasses("aei"), None)
    assert StaleReason.RECIPE in assess_freshness(round_.pattern_set).reasons


def test_the_vote_on_a_random_check_records_what_the_existing_patterns_gave(project):
    make_frequency_list(project, WORDS)
    pattern_set = import_file(project, "x.tex")
    set_base_file(pattern_set)
    refresh_stream(project, 10)
    key = find_open_items(project, Queue.NEXT).filter(reason=AUDIT_SAMPLE).first().key
    review_words(project, make_member(project), key)
    [decision] = CandidateSelector(project).counted_decisions
    assert (decision.was_listed, decision.alternative) == (False, pattern_set.get_hyphenator().hyphenate(key))
