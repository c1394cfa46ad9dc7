"""Downloads, drafts and the overview agree on whether a set is stale."""

import pytest
from django.core.management import CommandError, call_command

from hyphsite.accounts.models import create_token
from hyphsite.errors import InputError
from patterns.engine.recipe import PROFILES, Recipe
from patterns.loop import rounds
from patterns.loop.patch_builder import PatchBuilder
from patterns.loop.status import load_project_status
from patterns.loop.tasks import retrain_project
from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from patterns.training import base_file
from patterns.training.freshness import StaleReason, assess_freshness
from patterns.training.pattern_sets import export_set, import_patterns
from patterns.training.recipes import set_active_recipe
from tests.factories import make_list, make_project, review_words
from tests.patterns.lab.helpers import build_url
from tests.upgrades.migration_state import migrate_back_to
from wordlists.history.undo import undo

pytestmark = pytest.mark.django_db

OLD_FILE = b"\\patterns{\n1nh\n1m\n1b2l\n}\n"
NEW_FILE = OLD_FILE.replace(b"1m\n", b"1m\n1k\n")


@pytest.fixture
def project():
    project = make_project("Patched", "xx")
    import_base_file(project, OLD_FILE)
    make_list(project, b"sublinhar 50\nsublinham 2\nsublime 30\nsublinhou 7\n", file="words.txt")
    return project


def import_base_file(project, data, name="hyph-xx.tex"):
    pattern_set = import_patterns(project, data, name)[0]
    return pattern_set, base_file.set_base_file(pattern_set)


def draft_release(pattern_set):
    return create_draft(pattern_set.project, ReleasePlan("1", pattern_set.pk, 2, 2))


def export_current_file(project):
    return export_set(base_file.get_current_set(project), "tex")[1]


def make_trained_project():
    project = make_project("Trained")
    make_list(project, "ko-mo ru-ma sa-mi-ma to-mu")
    set_active_recipe(project, "init1", Recipe(PROFILES["init1"]))
    return project, rounds.run_round(project).pattern_set


@pytest.mark.slow
def test_a_newer_file_is_preselected_and_the_old_round_is_marked(project, maintainer, client):
    old_set = rounds.run_round(project).pattern_set
    new_set, _notes = import_base_file(project, NEW_FILE)
    assert client.get(build_url("new_release", project)).context["form"].initial["origin"] == new_set
    assert load_project_status(project).recommendation.action == "retrain"
    draft_url = build_url("release_draft", project, draft_release(old_set).pk)
    for url in draft_url, old_set.get_absolute_url(), old_set.round.get_absolute_url():
        assert "The choice of base file has changed." in client.get(url).text


@pytest.mark.slow
@pytest.mark.parametrize("has_round", [True, False])
def test_a_draft_of_a_replaced_file_is_not_published(project, has_round):
    if has_round:
        rounds.run_round(project)
    draft = draft_release(base_file.get_current_set(project))
    import_base_file(project, NEW_FILE)
    with pytest.raises(InputError, match="base file has changed"):
        publish_draft(draft, None)


@pytest.mark.slow
def test_returning_to_an_earlier_file_makes_its_round_current(project):
    first_round = rounds.run_round(project)
    import_base_file(project, NEW_FILE)
    rounds.run_round(project)
    base_file.set_base_file(first_round.base)
    assert base_file.get_current_set(project) == first_round.pattern_set


@pytest.mark.slow
def test_manual_edits_are_replayed_on_a_newer_file_and_can_be_undone(project, maintainer):
    change = base_file.save_edit(project, maintainer, "1b3l 1k", "1nh", "A report")
    old_round = rounds.run_round(project)
    _new_set, (note,) = import_base_file(project, NEW_FILE)
    assert "A report" in note
    assert sorted(rounds.run_round(project).pattern_set.patterns.split()) == ["1b3l", "1k", "1m"]
    rounds.repeat(old_round)
    undo(change, maintainer)
    rounds.run_round(project)
    assert export_current_file(project) == NEW_FILE


def test_a_file_that_cannot_take_an_edit_is_rejected_until_the_edit_is_undone(project, maintainer):
    old_set, latin_file = base_file.get_base_file_set(project), b"ISO8859-1\n1m\n"
    change = base_file.save_edit(project, maintainer, "1ž", "", "Czech names")
    with pytest.raises(InputError, match="Czech names"):
        import_base_file(project, latin_file, "hyph_xx.dic")
    assert base_file.get_base_file_set(project) == old_set
    assert len(base_file.load_active_edits(old_set)) == 1
    undo(change, maintainer)
    assert import_base_file(project, latin_file, "hyph_xx.dic")[1] == ()


@pytest.mark.slow
def test_an_edit_during_a_round_is_applied_by_the_same_job(project, maintainer, monkeypatch):
    build_patterns = PatchBuilder.build_patterns

    def edit_and_build(builder, submit):
        if not builder.edits:
            base_file.save_edit(project, maintainer, "1t", "")
        return build_patterns(builder, submit)

    monkeypatch.setattr(PatchBuilder, "build_patterns", edit_and_build)
    assert retrain_project(project.pk, None) == {"run": 2}
    assert b"1t" in export_current_file(project)


@pytest.mark.slow
@pytest.mark.parametrize("has_round", [True, False])
def test_a_set_without_an_edit_is_not_released(project, maintainer, has_round):
    if has_round:
        rounds.run_round(project)
    current_set = base_file.get_current_set(project)
    draft = draft_release(current_set)
    base_file.save_edit(project, maintainer, "1t", "")
    with pytest.raises(InputError, match="manual edits have changed"):
        publish_draft(draft, None)
    with pytest.raises(InputError, match="manual edits have changed"):
        draft_release(current_set)


@pytest.mark.slow
@pytest.mark.parametrize("has_round", [True, False])
def test_a_file_without_a_decided_word_is_not_offered(project, maintainer, client, tmp_path, has_round):
    if has_round:
        rounds.run_round(project)
    page_url, output_path = build_url("kept_file", project), tmp_path / "out.tex"
    api_url = f"/api/projects/{project.slug}/patterns/%s/export/tex"
    assert "Download the file" in client.get(page_url).text
    review_words(project, maintainer, "sub-li-nhar")
    page = client.get(page_url).text
    assert "Download the" not in page and "More words have been decided." in page
    with pytest.raises(CommandError, match="Retrain first"):
        call_command("export_patterns", project.slug, "-o", str(output_path))
    assert not output_path.exists()
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(maintainer, 'script')}"
    assert client.get(api_url % "latest").status_code == 422
    assert client.get(api_url % base_file.get_current_set(project).pk)["Hyphsite-Stale"] == "decisions"
    rounds.run_round(project)
    assert "Download the diff" in client.get(page_url).text


def test_a_decision_that_is_undone_and_restored_makes_the_file_stale(project, maintainer):
    pattern_set = rounds.run_round(project).pattern_set
    review_words(project, maintainer, "sub-li-nhar")
    reversal = undo(project.changes.get(kind="decision"), maintainer).change
    assert not assess_freshness(pattern_set).reasons
    undo(reversal, maintainer)
    assert assess_freshness(pattern_set).reasons


def test_new_minimums_make_trained_patterns_stale():
    project, pattern_set = make_trained_project()
    assert not assess_freshness(pattern_set).reasons
    project.left = 1
    project.save()
    assert load_project_status(project).recommendation == ("retrain", "The hyphen minimums have changed.")
    with pytest.raises(InputError, match="minimums have changed"):
        draft_release(pattern_set)
    # The lists' margins widen the minimums again, which is not a change of settings.
    assert not assess_freshness(rounds.run_round(project).pattern_set).reasons


def test_a_new_recipe_makes_trained_patterns_stale_but_releasable():
    project, pattern_set = make_trained_project()
    set_active_recipe(project, "init2", Recipe(PROFILES["init2"]))
    assert assess_freshness(pattern_set).reasons == (StaleReason.RECIPE,)
    assert publish_draft(draft_release(pattern_set), None).origin == pattern_set


@pytest.mark.slow
def test_a_releases_diff_names_every_word_that_it_corrects(project, maintainer):
    review_words(project, maintainer, "sub-li-nhar")
    draft = draft_release(rounds.run_round(project).pattern_set)
    review_words(project, maintainer, "sub-li-me", "su-bli-nhou")
    diff = base_file.export_diff(publish_draft(draft, None).pattern_set)[1].decode()
    assert "of 2 words" in diff and "known to change: 1\n" in diff
    assert "su-bli-me -> sub-li-me" in diff and "su-bli-nhar -> sub-li-nhar" in diff


def test_choosing_a_recipe_does_not_claim_to_affect_a_patch_round(project, maintainer, client):
    page = client.post(build_url("recipe", project), {"name": "init1"}, follow=True).text
    assert "Until then, Retrain patches" in page
    assert "Use for Retrain" not in page and "The next round uses" not in page


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_migration_leaves_current_rounds_up_to_date(project, maintainer):
    review_words(project, maintainer, "sub-li-nhar")
    release = publish_draft(draft_release(rounds.run_round(project).pattern_set), None)
    diff = base_file.export_diff(release.pattern_set)
    trained_project, _pattern_set = make_trained_project()
    trained_project.left = 1
    trained_project.save()
    rounds.run_round(trained_project)
    with migrate_back_to("patterns", "0016_bundled_files") as apps:
        old_release = apps.get_model("patterns", "Release").objects.get()
        del old_release.facts["fixed_words"], old_release.facts["changed_count"]
        old_release.save()
    assert base_file.export_diff(project.releases.get().pattern_set) == diff
    for migrated_project in project, trained_project:
        assert not assess_freshness(base_file.get_current_set(migrated_project)).reasons
