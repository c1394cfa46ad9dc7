import json
import random
import re
import zlib

import pytest
from django.core.management import CommandError, call_command

from patterns.engine.recipe import PROFILES, Recipe
from patterns.loop.bootstrap import bootstrap_language, load_frequent_words
from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import repeat, run_round
from patterns.loop.status import load_project_status
from patterns.models import RoundKind
from patterns.training.pattern_sets import delete_pin, import_patterns
from patterns.training.recipes import set_active_recipe
from patterns.training.training_set import load_training_words
from tests.external_resources import require_patgen
from tests.factories import add_words, load_texts, make_list, make_member
from wordlists import store
from wordlists.history.undo import undo
from wordlists.projects.lists import build_list
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions


def generate_words(count, seed):
    """Return words of a language with a few irregular breaks, so that patterns make errors."""
    rng = random.Random(seed)
    syllables = [
        c + v + end for c in ["k", "r", "t", "st", "tr"] for v in "aeo" for end in ["", "", "s", "t"]
    ]
    words = ("-".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(count))
    return sorted({word.replace("-", ""): word for word in words}.values())


def strip_hyphens(words):
    return [word.replace("-", "") for word in words]


def hyphenate_with_patgen(patterns, words):
    marked = require_patgen().run(strip_hyphens(words), [(1, 1, 1, 1, 10**9)], base=patterns).marked
    return [word.replace(".", "-") for word in marked]


def run_loop_with_patgen(trusted_words, bare_words):
    first_patterns = require_patgen().run(trusted_words, PROFILES["correctopt"]).patterns
    predicted = hyphenate_with_patgen(first_patterns, bare_words)
    return predicted, require_patgen().run(trusted_words + predicted, PROFILES["correctopt"])


def save_decision(project, text):
    user = project.memberships.first().user if project.memberships.exists() else make_member(project)
    return save_decisions(project, user, [Decision(text.replace("-", ""), Verdict.BREAKS, (text,))]).change


TRUSTED_WORDS = generate_words(1500, 1)
BARE_WORDS = sorted(set(strip_hyphens(generate_words(2000, 2))) - set(strip_hyphens(TRUSTED_WORDS)))


@pytest.fixture
def project(project):
    """The project, with the profile correctopt. test_automatic.py covers the default recipe."""
    set_active_recipe(project, "correctopt", Recipe(PROFILES["correctopt"]))
    return project


@pytest.fixture
def big_list(project):
    make_list(project, " ".join(TRUSTED_WORDS), name="trusted")
    return make_list(project, " ".join(BARE_WORDS), name="big", file="big.wls")


@pytest.mark.slow
@pytest.mark.smoke
def test_a_round_is_the_published_loop_run_with_patgen(project, big_list):
    round_ = run_round(project)
    predicted, final = run_loop_with_patgen(TRUSTED_WORDS, BARE_WORDS)
    assert load_texts(big_list) == predicted
    assert round_.pattern_set.patterns.split() == final.patterns
    score = round_.training_score
    assert (score.good, score.bad, score.missed) == (final.good, final.bad, final.missed)


@pytest.mark.slow
def test_the_holdout_does_not_leak_into_the_scored_patterns(project, big_list):
    holdout_words = [word for word in TRUSTED_WORDS if zlib.crc32(word.replace("-", "").encode()) % 10 == 0]
    patterns = run_loop_with_patgen(
        [word for word in TRUSTED_WORDS if word not in holdout_words], BARE_WORDS
    )[1].patterns
    expected = require_patgen().run(holdout_words, [(1, 1, 1, 1, 10**9)], base=patterns)
    score = run_round(project).held_out
    assert (score.words, score.validation) == (len(holdout_words), False)
    assert (score.good, score.bad, score.missed) == (expected.good, expected.bad, expected.missed)


@pytest.mark.slow
def test_a_validation_word_never_trains_even_if_another_list_holds_it(project):
    make_list(project, " ".join(TRUSTED_WORDS))
    make_list(project, " ".join(TRUSTED_WORDS[:100]), name="test", use="validation")
    round_ = run_round(project)
    assert (
        round_.pattern_set.patterns.split()
        == require_patgen().run(TRUSTED_WORDS[100:], PROFILES["correctopt"]).patterns
    )
    assert (round_.held_out.words, round_.held_out.validation) == (100, True)


@pytest.mark.slow
def test_the_json_fields_of_a_round_load_as_the_saved_structs(project, big_list):
    round_ = run_round(project)
    loaded_round = project.rounds.get()
    for field_name in "lists", "recipe", "levels", "held_out", "comparable":
        assert getattr(loaded_round, field_name) == getattr(round_, field_name)
    assert (loaded_round.kind, loaded_round.correction) == (RoundKind.TRAIN, None)


@pytest.mark.slow
def test_the_pages_show_the_levels_and_the_trends(project, big_list, client):
    run_round(project)
    round_ = run_round(project)
    client.force_login(make_member(project))
    page = client.get(round_.get_absolute_url()).text
    assert f'<th scope="row">1</th><td class="number">{round_.levels[0].pattern_count:,}</td>' in page
    assert "Compare with Round 1" in page
    assert re.search(
        r'<text class="axis" x="\d+" y="\d+">2</text>', client.get(project.get_absolute_url()).text
    )


@pytest.mark.slow
def test_a_round_with_nothing_new_writes_no_change(project, big_list):
    first = run_round(project)
    second = run_round(project)
    assert (first.predictions, second.predictions, second.revision) == (len(BARE_WORDS), 0, first.revision)


@pytest.mark.slow
def test_a_round_repeats_after_the_lists_have_changed(project, big_list):
    round_ = run_round(project)
    add_words(big_list, " ".join(generate_words(500, 3)))
    big_list.weight = 5
    big_list.save()
    assert run_round(project).pattern_set.patterns != round_.pattern_set.patterns
    assert "\n".join(repeat(round_).patterns) == round_.pattern_set.patterns


@pytest.mark.slow
def test_a_decision_holds_in_the_list_and_in_the_patterns(project, big_list):
    run_round(project)
    word = max(BARE_WORDS, key=len)
    irregular_text = f"{word[:3]}-{word[3:]}"
    save_decision(project, irregular_text)
    round_ = run_round(project)
    assert store.get_entry(big_list, word).text == irregular_text
    assert round_.pattern_set.get_hyphenator().hyphenate(word) == irregular_text


@pytest.mark.slow
def test_a_pinned_list_keeps_its_own_patterns_until_it_is_unpinned(project, big_list):
    pin_word_list(big_list, import_patterns(project, b"a1", "a.pat")[0])
    pinned = load_texts(big_list)
    assert all(part.endswith("a") for text in pinned for part in text.split("-")[:-1])
    run_round(project)
    assert load_texts(big_list) == pinned
    delete_pin(big_list)
    run_round(project)
    assert load_texts(big_list) == run_loop_with_patgen(TRUSTED_WORDS, BARE_WORDS)[0]


@pytest.mark.slow
def test_ten_decisions_neither_replace_imported_predictions_nor_train_for_a_new_list(project):
    predicted_list = make_list(project, " ".join(TRUSTED_WORDS), predicted=True)
    for text in TRUSTED_WORDS[:10]:
        save_decision(project, text)
    bare_list = make_list(project, " ".join(BARE_WORDS), name="big", file="big.wls")
    run_round(project)
    assert sorted(load_texts(predicted_list)) == TRUSTED_WORDS
    assert load_texts(bare_list) == run_loop_with_patgen(TRUSTED_WORDS, BARE_WORDS)[0]


def load_line_weights(project):
    words = load_training_words(project.lists, store.get_latest_revision(project))
    return dict(zip(words.lines, words.columns["weight"].tolist(), strict=True))


def test_conflicting_gaps_are_not_trained_on_within_a_list_or_between_two(project):
    make_list(project, "do-mi-nus dom-i-nus ses-tra 3ko-lo")
    make_list(project, "se-stra ko-lo", name="other")
    make_list(project, "kol-o vo-da", name="machine", predicted=True)
    make_list(project, "ruka", name="bare", file="bare.wls")
    assert load_line_weights(project) == {"do0m0i-nus": 1, "se0s0tra": 1, "ko-lo": 3, "vo-da": 1}


def test_word_and_gap_weights_count_as_in_patgen(project):
    make_list(project, "3ab-cde fg-5hij kl*m.nop 0qr-stu ab-cd")
    project.right = 3
    round_ = run_round(project, profile=("nothing", ((1, 1, 1, 1, 10**9),)))
    assert round_.levels[-1].missed == 11


@pytest.mark.slow
def test_the_overview_says_what_to_do_next(project):
    assert load_project_status(project).recommendation.action == "import"
    word_list = make_list(project, " ".join(TRUSTED_WORDS))
    assert load_project_status(project).recommendation.action == "retrain"
    run_round(project)
    assert load_project_status(project).recommendation.action == "review"
    add_words(word_list, "no-vé")
    assert load_project_status(project).recommendation.action == "retrain"
    decision = save_decision(project, "nové")
    run_round(project)
    undo(save_decision(project, "no-vé"), None)
    assert load_project_status(project).recommendation.action == "review"
    undo(decision, None)
    assert load_project_status(project).recommendation.action == "retrain"


@pytest.mark.slow
def test_the_command_prints_the_metrics(project, big_list, capsys):
    call_command("retrain", "czech", "--profile", "sizeopt", "--json")
    metrics = json.loads(capsys.readouterr().out)
    assert (metrics["recipe"], metrics["training"]["words"]) == (
        "sizeopt",
        len(TRUSTED_WORDS) + len(BARE_WORDS),
    )
    call_command("retrain", "czech")
    assert "held-out words" in capsys.readouterr().out


def test_a_profile_cannot_train_on_bare_words_alone(project):
    make_list(project, "kolo voda", file="bare.wls")
    with pytest.raises(CommandError, match="nothing to learn"):
        call_command("retrain", "czech")


@pytest.mark.slow
def test_a_language_starts_from_its_existing_patterns_with_full_queues(project, monkeypatch):
    pytest.importorskip("wordfreq")
    monkeypatch.setattr("patterns.loop.bootstrap.FREQUENT_WORD_COUNT", 8000)
    word_list = build_list(project, "frequent")
    round_ = bootstrap_language(word_list, "cs", *load_frequent_words("cs"))
    assert (word_list.counts["predicted"], word_list.pinned) == (8000, True)
    assert store.get_entry(word_list, "protože").text == "pro-to-že"
    words, patterns = project.sources.order_by("pk")
    assert "wordfreq" in words.citation and "LibreOffice" in patterns.name
    patch = round_.correction
    assert round_.queues["unsure"]
    assert (patch.edit_ids, patch.lexicon_ids, patch.fixed_words, patch.changed_count) == ([], [], [], 0)
