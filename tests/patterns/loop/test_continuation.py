"""Rounds that continue from the previous one."""

from zlib import crc32

import pytest

from patterns.engine.corpus import encode
from patterns.loop.rounds import repeat, run_round
from patterns.models import StoredTagger
from patterns.models.round_data import RoundStart, StartKind
from tests.factories import add_words, load_texts, make_list, review_words
from tests.synthetic_words import generate_words
from wordlists.core.text.spelling import strip_breaks
from wordlists.history.undo import undo

pytestmark = pytest.mark.slow

WORDS = generate_words(2500)
TRUSTED_WORDS, NEW_WORDS, BARE_WORDS, TEST_WORDS = WORDS[:600], WORDS[600:700], WORDS[700:1000], WORDS[1000:]
# The model breaks this stem as `lu-bo-sta`.
DECIDED_FORM, OTHER_FORMS = "lu-bos-ta-ne-mi", ["lu-bos-ta-ne-ta", "lu-bos-ta-ne-ku"]


def get_patterns(round_):
    return set(round_.pattern_set.patterns.split())


def count_errors(round_):
    score = round_.pattern_set.get_hyphenator().score(encode("\n".join(TEST_WORDS)))
    return score.bad + score.missed


@pytest.fixture
def lists(project):
    bare_words = map(strip_breaks, [*BARE_WORDS, DECIDED_FORM, *OTHER_FORMS])
    return (
        make_list(project, " ".join(TRUSTED_WORDS)),
        make_list(project, " ".join(bare_words), name="bare", file="bare.wls"),
    )


def test_a_decision_changes_only_its_own_forms_and_an_undo_restores_them(project, linguist, lists):
    first_round = run_round(project)
    first_texts = load_texts(lists[1])
    assert first_round.start is None and not {DECIDED_FORM, *OTHER_FORMS} & set(first_texts)

    unchanged_round = run_round(project)
    assert get_patterns(unchanged_round) == get_patterns(first_round) and not unchanged_round.predictions

    review_words(project, linguist, DECIDED_FORM)
    decision = project.changes.latest("pk")
    round_ = run_round(project)
    assert round_.start == RoundStart(2, StartKind.REPAIR)
    assert set(load_texts(lists[1])) - set(first_texts) == {DECIDED_FORM, *OTHER_FORMS}
    assert 0 < len(get_patterns(round_) - get_patterns(first_round)) <= 2
    assert not round_.pattern_set.exceptions
    assert round_.pattern_set.get_hyphenator().hyphenate("lubostaneta") == "lu-bos-ta-ne-ta"
    assert count_errors(round_) <= count_errors(first_round) + 2
    assert set(repeat(round_).patterns) == get_patterns(round_)

    undo(decision, linguist)
    hyphenator = run_round(project).pattern_set.get_hyphenator()
    assert load_texts(lists[1]) == first_texts
    assert hyphenator.hyphenate("lubostanemi") == "lu-bo-sta-ne-mi"
    assert StoredTagger.objects.get().round == first_round


@pytest.mark.database_independent
def test_many_new_words_revise_the_patterns_and_replace_fewer_than_a_new_start(project, lists):
    first_round = run_round(project)
    add_words(lists[0], " ".join(NEW_WORDS), file="new.wlh")
    round_, scratch_round = run_round(project), run_round(project, from_scratch=True)
    assert (round_.start, scratch_round.start) == (RoundStart(1, StartKind.REVISION), None)
    removed_counts = [
        len(get_patterns(first_round) - get_patterns(later)) for later in (round_, scratch_round)
    ]
    assert removed_counts[0] < 0.6 * removed_counts[1]
    assert count_errors(round_) <= 1.15 * count_errors(scratch_round)
    assert set(repeat(round_).patterns) == get_patterns(round_)
    assert StoredTagger.objects.get().round == scratch_round


@pytest.mark.database_independent
def test_a_repair_does_not_teach_the_held_out_patterns_a_held_out_word(project, linguist):
    make_list(project, " ".join(TRUSTED_WORDS))
    first_round = run_round(project)
    endings = (f"{consonant}{vowel}" for consonant in "bdklmnprstvz" for vowel in "aeiou")
    word = next(f"lub-ora-{end}" for end in endings if crc32(f"lubora{end}".encode()) % 10 == 0)
    review_words(project, linguist, word)
    round_ = run_round(project)
    assert get_patterns(round_) != get_patterns(first_round)
    assert round_.held_out_patterns.patterns == first_round.held_out_patterns.patterns
    assert round_.held_out.missed == first_round.held_out.missed + 1


@pytest.mark.database_independent
def test_a_round_starts_again_if_the_earlier_patterns_learnt_from_other_inputs(project):
    make_list(project, " ".join(TRUSTED_WORDS))
    extra_list = make_list(project, " ".join(NEW_WORDS[:3]), name="extra")
    run_round(project)
    make_list(project, TRUSTED_WORDS[0], name="test", use="validation")
    assert run_round(project).start is None
    extra_list.use = "lexicon"
    extra_list.save()
    assert run_round(project).start is None
    project.right = 3
    project.save()
    assert run_round(project).start is None
    assert run_round(project).start == RoundStart(4, StartKind.REPAIR)
