"""Rounds of a project that patches a base file."""

import io
from importlib import import_module
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection

from hyphsite.errors import InputError
from patterns.engine.corpus import encode
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from patterns.formats.bundled import load_bundled_file
from patterns.lab.comparison.sets import compare_sets, compare_with_retrained
from patterns.loop.bootstrap import bootstrap_language
from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import repeat, run_round
from patterns.loop.status import load_project_status, serialise_round
from patterns.loop.stream import refresh_stream
from patterns.models import Pool, RoundKind, SetFile, Setup
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.training import base_file
from patterns.training.pattern_sets import export_set, import_bundled_patterns, import_patterns
from patterns.training.recipes import load_recipes, set_active_recipe
from tests.external_resources import require_shared_file
from tests.factories import load_texts, make_list, make_member, make_project, review_words
from tests.patterns.engine.word_lists import load_real_words
from tests.patterns.lab.helpers import build_url
from tests.synthetic_words import generate_words
from tests.upgrades.migration_state import migrate_back_to
from wordlists.core.text.spelling import strip_breaks
from wordlists.formats.options import ReadOptions
from wordlists.history.undo import undo, undo_all
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import Queue, Role
from wordlists.projects.lists import build_list, find_project
from wordlists.review.items.queries import find_open_items
from wordlists.store import analyses

pytestmark = pytest.mark.django_db

FILE = b"% Mine\r\n\\patterns{\r\n1nh 1m\r\n1b2l % first\r\n1-\r\n}\r\n"
WORDS = b"sublinhar 50\nsublinham 2\nsublime 30\nsublinhou 7\n"


@pytest.fixture
def project():
    project = make_project("Patched", "xx")
    base_file.set_base_file(import_patterns(project, FILE, "hyph-xx.tex")[0])
    make_list(project, WORDS, file="words.txt")
    return project


@pytest.fixture
def maintainer(project, client):
    user = make_member(project, Role.MAINTAINER)
    client.force_login(user)
    return user


def export_current_file(project):
    return export_set(base_file.get_current_set(project), "tex")[1]


def append_pattern_line(line):
    return FILE.replace(b"}", line + b"\r\n}")


def test_with_no_decision_the_export_is_the_same_bytes(project):
    assert export_current_file(project) == FILE
    round_ = run_round(project)
    assert export_current_file(project) == FILE
    assert base_file.export_diff(round_.pattern_set)[1] == b""
    assert run_round(project).predictions == 0
    assert load_project_status(project).recommendation.action == "patch"


@pytest.mark.parametrize("is_base_file", [True, False])
def test_the_notice_says_that_an_unused_pattern_stays_in_the_base_file(
    project, maintainer, client, is_base_file
):
    form = {"file": SimpleUploadedFile("hyph-xx.tex", FILE), "keep": is_base_file}
    page = client.post(build_url("import_patterns", project), form, follow=True)
    (notice,) = map(str, page.context["messages"])
    assert "“1-”" in notice
    assert notice.startswith("Your file keeps every line.") == is_base_file


@pytest.mark.slow
def test_a_decision_adds_a_line_and_related_words_are_assigned_first_and_refine_it(project, maintainer):
    run_round(project)
    review_words(project, maintainer, "sub-li-nhar")
    assert load_project_status(project).recommendation.action == "retrain"
    round_ = run_round(project)
    assert export_current_file(project) == append_pattern_line(b".su2b3lin")
    assert load_texts(project.lists.get()) == ["su-bli-me", "sub-li-nham", "sub-li-nhar", "sub-li-nhou"]
    assert b"su-bli-nhar -> sub-li-nhar" in base_file.export_diff(round_.pattern_set)[1]
    assert load_project_status(project).recommendation.action == "review"
    refresh_stream(project, 3)
    assigned = [(row.text, row.alternative) for row in find_open_items(project, Queue.NEXT)]
    # Frequency counts too, so `sublime` may come before the words that have changed.
    assert [pair for pair in assigned if "nh" in pair[0]][:2] == [
        ("sub-li-nhou", "su-bli-nhou"),
        ("sub-li-nham", "su-bli-nham"),
    ]
    assert all(
        row.proposal == row.text and row.priority > 0 for row in find_open_items(project, Queue.CHANGED)
    )

    review_words(project, maintainer, "su-bli-nhou")
    assert (
        run_round(project).pattern_set.get_hyphenator().hyphenate("sublinhou sublinhar")
        == "su-bli-nhou sub-li-nhar"
    )
    assert repeat(round_).patterns == tuple(round_.pattern_set.patterns.split())

    undo_all(list(project.changes.filter(kind="decision")), maintainer, "")
    run_round(project)
    assert export_current_file(project) == FILE
    assert not find_open_items(project, Queue.CHANGED)


def test_sourced_words_correct_nothing_and_never_get_worse(project, maintainer):
    make_list(project, "su-bli-nham ab-lar", "trusted")
    run_round(project)
    assert export_current_file(project) == FILE
    review_words(project, maintainer, "sub-li-nhar")
    assert (
        run_round(project).pattern_set.get_hyphenator().hyphenate("sublinhar sublinham")
        == "sub-li-nhar su-bli-nham"
    )


@pytest.mark.slow
def test_an_edit_is_a_change_like_any_other(project, maintainer, client):
    change = base_file.save_edit(project, maintainer, "1b3l", "1m", "A report")
    assert load_project_status(project).recommendation.action == "retrain"
    run_round(project)
    edited_file = FILE.replace(b"1b2l", b"1b3l").replace(b" 1m", b"")
    assert export_current_file(project) == edited_file
    for page in (
        build_url("activity", project),
        build_url("change", project, change.pk),
        build_url("kept_file", project),
    ):
        assert "[− 1m, 1b2l → 1b3l] A report" in client.get(page).text

    reversal = undo(change, maintainer).change
    assert undo(change, maintainer).change is None
    assert client.get(build_url("change", project, reversal.pk)).status_code == 200
    run_round(project)
    assert export_current_file(project) == FILE
    undo(reversal, maintainer)
    run_round(project)
    assert export_current_file(project) == edited_file


def test_a_pattern_that_was_removed_by_hand_is_not_added_again(project, maintainer):
    review_words(project, maintainer, "sub-li-nhar")
    run_round(project)
    base_file.save_edit(project, maintainer, "", ".su2b3lin")
    assert run_round(project).pattern_set.get_hyphenator().hyphenate("sublinhar") == "sub-li-nhar"
    assert b".su2b3lin\r" not in export_current_file(project)


def test_a_rejected_edit_saves_nothing(project, maintainer):
    for add_text, remove_text in ("1m", ""), ("a12b", ""), ("", "x1y"):
        with pytest.raises(InputError):
            base_file.save_edit(project, maintainer, add_text, remove_text)
    assert not project.changes.filter(kind="patterns")


def test_the_preview_follows_decisions_and_changes_nothing(project, maintainer, client):
    def request_preview():
        return client.post(build_url("preview_edit", project), {"write": "u2b3l"}).context["preview"]

    assert (request_preview().changed_count, request_preview().examples[0]) == (
        4,
        ("su-bli-nhar", "sub-li-nhar"),
    )
    review_words(project, maintainer, "sub-li-nhar", "su-bli-me")
    result = request_preview()
    assert (result.fixed.rows[0].after, result.broken.rows[0].after, result.changed_count) == (
        "sub-li-nhar",
        "sub-li-me",
        2,
    )
    assert "&lt;b&gt;" in client.post(build_url("preview_edit", project), {"write": "<b>1"}).text
    assert export_current_file(project) == FILE


@pytest.mark.slow
def test_a_release_is_the_patched_base_file_and_a_later_decision_changes_one_word(project, maintainer):
    review_words(project, maintainer, "sub-li-nhar")
    draft = builder.create_draft(project, ReleasePlan("1", run_round(project).pattern_set_id, 2, 2))
    assert draft.result["totals"] == {"fixed": 1, "broken": 0, "changed": 2, "unlisted": 0, "libreoffice": 0}
    review_words(project, maintainer, "sub-li-me")
    release = builder.publish_draft(draft, maintainer)
    data = bytes(release.files.get(format="tex").data)
    assert data == append_pattern_line(b".su2b3lin") + b"\\hyphenation{\r\nsub-li-me\r\n}\r\n"
    assert b"+sub-li-me" in base_file.export_diff(release.pattern_set)[1]
    assert release.pattern_set.get_hyphenator().hyphenate("sublime sublimes") == "sub-li-me su-bli-mes"


def test_a_draft_does_not_call_a_base_file_unlicensed(project, maintainer, client):
    draft = builder.create_draft(project, ReleasePlan("1", run_round(project).pattern_set_id, 2, 2))
    page = client.get(build_url("release_draft", project, draft.pk)).text
    assert "the other formats have only the notice" in page
    assert "others cannot ship it" not in page


@pytest.mark.slow
def test_compare_sees_lexicons_and_the_languages_common_words():
    pytest.importorskip("wordfreq")
    project = make_project("Portuguese", "pt")
    make_list(project, "sublinhou", file="words.wls")
    make_list(project, "sublinhudo", "lexicon", "lexicon", "words.wls")
    old, new = (import_patterns(project, data, "x.pat")[0] for data in (b"1b2l", b"1b2l .su2b3linh"))
    analysis = compare_sets(old, new)
    unlisted = [strip_breaks(text) for _old, text in analyses.load_rows(analysis, "unlisted")]
    assert {"sublinhudo", "sublinhar"} <= set(unlisted)
    assert analyses.load_rows(analysis, "changed") == [["su-blinhou", "sub-linhou"]]
    assert "sublinhou" not in unlisted


def test_retraining_from_scratch_is_previewed_before_it_can_be_chosen(project, maintainer, client):
    run_round(project)
    client.post(build_url("learn_anew", project), {"confirm": ""})
    assert base_file.get_base_file_set(project)
    compare_with_retrained(base_file.get_current_set(project), "anew")
    assert "Words that break differently" in client.get(build_url("learn_anew", project)).text
    client.post(build_url("learn_anew", project), {"confirm": ""})
    assert run_round(project).kind == RoundKind.TRAIN
    assert project.lists.get().pinned


def start_from_words(project, tag, words):
    file = read_file("\n".join(words).encode(), "words.wls", ReadOptions(language=tag))
    return bootstrap_language(build_list(project, "frequent"), tag, file, ImportSettings())


@pytest.mark.slow
def test_starting_from_existing_patterns_keeps_their_file():
    project = make_project("Dutch", "nl")
    assert (
        export_set(start_from_words(project, "nl", ["praktijk", "examen"]).pattern_set, "dic")[1]
        == load_bundled_file("nl").data
    )


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["correctopt", "automatic"])
@pytest.mark.database_independent
def test_machine_made_breaks_do_not_outvote_a_trusted_list(recipe):
    project, words = make_project("Ukrainian", "uk"), sorted(set(load_real_words("uk-wiktionary")))
    make_list(project, " ".join(words[::4]))
    set_active_recipe(project, recipe, load_recipes(project)[recipe])
    trusted_score = run_round(project).held_out
    mixed_score = start_from_words(project, "uk", map(strip_breaks, words)).held_out
    assert mixed_score.words == trusted_score.words
    assert mixed_score.bad + mixed_score.missed < 1.15 * (trusted_score.bad + trusted_score.missed)


@pytest.mark.slow
def test_a_round_that_did_not_overrule_repeats_without_overruling():
    project, words = make_project("Mixed"), generate_words(600)
    make_list(project, " ".join(words[:300]))
    predicted_words = [f"{strip_breaks(word)[:3]}-{strip_breaks(word)[3:]}" for word in words[300:]]
    make_list(project, " ".join(predicted_words), name="machine", predicted=True)
    round_ = run_round(project, profile=("correctopt", PROFILES["correctopt"]))
    plain_patterns = train(encode("\n".join(words[:300] + predicted_words)), PROFILES["correctopt"]).patterns
    assert "\n".join(repeat(round_).patterns) == round_.pattern_set.patterns != "\n".join(plain_patterns)
    round_.overrules = False
    with pytest.raises(InputError, match="Round 1 cannot be repeated"):
        repeat(round_)
    round_.pattern_set.patterns = "\n".join(plain_patterns)
    assert repeat(round_).patterns == plain_patterns


@pytest.mark.slow
@pytest.mark.parametrize("language", ["pt", "nb", "eo"])
def test_from_the_shell(language, tmp_path):
    path, output_path = require_shared_file(f"data/hyph-utf8/hyph-{language}.tex"), tmp_path / "out.tex"
    for command in (
        ["import_patterns", "mine", path],
        ["retrain", "mine"],
        ["export_patterns", "mine", "-o", output_path],
    ):
        call_command(*map(str, command), stdout=io.StringIO())
    assert output_path.read_bytes() == path.read_bytes()
    assert find_project("mine").language == language


def test_a_rejected_file_makes_no_project(tmp_path):
    Path(tmp_path, "x.tex").write_text("\\patterns{}")
    with pytest.raises(CommandError, match="no patterns"):
        call_command("import_patterns", "mine", str(tmp_path / "x.tex"))
    with pytest.raises(InputError):
        find_project("mine")


def test_a_patch_round_has_a_score_but_no_recipe_or_levels(project, maintainer, client):
    review_words(project, maintainer, "sub-li-nhar")
    run_round(project)
    round_ = project.rounds.get()
    assert (round_.kind, round_.recipe_name, round_.recipe, round_.levels) == (RoundKind.PATCH, "", None, [])
    metrics = serialise_round(round_)
    assert (metrics["recipe"], metrics["training"]["good"]) == ("corrections", 2)
    assert metrics["correction"] == {"mended": [["su-bli-nhar", "sub-li-nhar"]], "changed": 2}
    page = client.get(round_.get_absolute_url()).text
    assert "Words corrected <small>1</small>" in page and "Other words that change <small>2</small>" in page
    assert "+.su2b3lin" in page


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_migration_converts_patch_rounds_and_deletes_pools(project, maintainer):
    review_words(project, maintainer, "sub-li-nhar")
    round_ = run_round(project)
    with migrate_back_to("patterns", "0013_standard_names") as apps:
        old_round = apps.get_model("patterns", "Round").objects.get()
        assert (old_round.recipe, old_round.levels) == ({}, serialise_round(round_)["levels"])
        apps.get_model("patterns", "Pool").objects.create(
            project_id=project.pk, revision=0, settings={}, first_vote=0, created=round_.created, packed=b""
        )
    migrated_round = project.rounds.get()
    for field_name in "kind", "recipe_name", "recipe", "levels", "correction":
        assert getattr(migrated_round, field_name) == getattr(round_, field_name)
    assert not Pool.objects.exists()


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_upgrade_patches_the_patterns_that_a_project_was_started_from():
    started, trusted = make_project("Started", "nl"), make_project("Trusted", "nl")
    make_list(trusted, " ".join(generate_words(1200)))
    for project in started, trusted:
        pin_word_list(
            make_list(project, "praktijk", "frequent", file="words.wls"),
            import_bundled_patterns(project, "nl")[0],
        )
        Setup.objects.create(project=project, name="correctopt")
    SetFile.objects.all().delete()  # Release 0.1.0 stored no files.
    migration = import_module("patterns.migrations.0008_keep_existing_patterns")
    with (
        migrate_back_to("patterns", "0012_stream_turns"),
        migrate_back_to("wordlists", "0017_fill_pending") as apps,
    ):
        migration.keep_existing_patterns(apps, connection.schema_editor())
    base_set = base_file.get_base_file_set(started)
    round_ = run_round(started)
    assert round_.is_patch and export_set(round_.pattern_set, "dic")[1] == load_bundled_file("nl").data
    assert sorted(round_.pattern_set.patterns.split()) == sorted(base_set.patterns.split())
    assert base_file.get_base_file_set(trusted) is None
