"""A project with a set that has two levels or changes of spelling."""

import io
import zipfile

import pytest

from hyphsite.errors import InputError
from patterns.lab import edit_preview
from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import run_round
from patterns.models import PatternSet
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.training import base_file
from patterns.training.pattern_sets import export_set, import_bundled_patterns, import_patterns
from patterns.training.recipes import load_recipes, set_active_recipe
from tests.factories import load_texts, make_list, make_member, make_project, review_words
from tests.patterns.formats.dic_files import GERMAN, HUNGARIAN, hyphenate_with_libhyphen
from tests.patterns.lab.helpers import build_url
from wordlists.models import Role

pytestmark = [pytest.mark.django_db, pytest.mark.database_independent]


@pytest.fixture
def project():
    return make_project("Compounds", "de")


@pytest.fixture
def maintainer(project, client):
    user = make_member(project, Role.MAINTAINER)
    client.force_login(user)
    return user


def import_dic(project, data):
    return PatternSet.objects.get(pk=import_patterns(project, data, "x.dic")[0].pk)


def extract_dic(data):
    return zipfile.ZipFile(io.BytesIO(data)).read("hyph_de.dic")


def test_a_stored_set_keeps_its_levels_and_changes(project, tmp_path):
    stored = import_dic(project, GERMAN)
    assert stored.get_hyphenator().hyphenate("motorzucker", changes=True) == "mo-tor-zu{ck/k-k}er"
    assert export_set(stored, "dic")[1] == GERMAN
    extension = extract_dic(export_set(stored, "oxt")[1])
    assert hyphenate_with_libhyphen(extension, ["motorzucker"], tmp_path) == ["mo-tor-zuk-ker"]
    with pytest.raises(InputError, match="splits compounds"):
        export_set(stored, "tex")


@pytest.mark.slow
def test_a_pinned_list_gets_the_plain_breaks():
    project = make_project("Hungarian", "hu")
    word_list = make_list(project, "asszonyok\nkalap", file="words.wls")
    pin_word_list(word_list, import_bundled_patterns(project, "hu")[0], None)
    assert sorted(load_texts(word_list)) == ["asszo-nyok", "ka-lap"]


@pytest.mark.parametrize("data", [GERMAN, HUNGARIAN])
def test_a_set_with_rules_cannot_be_a_training_base(project, data):
    stored = import_dic(project, data)
    with pytest.raises(InputError, match="Nothing can be trained on top"):
        set_active_recipe(project, "init1", load_recipes(project)["init1"], stored)
    with pytest.raises(InputError, match="lossless"):
        builder.create_draft(project, ReleasePlan("1", stored.pk, 2, 2, lossless=True))


@pytest.mark.slow
@pytest.mark.parametrize("is_base_file", [True, False])
def test_decisions_hold_in_a_release(project, maintainer, is_base_file, tmp_path):
    origin = import_dic(project, GERMAN)
    make_list(project, "hausen\nmotorzucker\nhauswagen", file="words.wls")
    if is_base_file:
        base_file.set_base_file(origin)
        assert export_set(run_round(project).pattern_set, "dic")[1] == GERMAN
    review_words(project, maintainer, "hau-sen")
    origin = run_round(project).pattern_set if is_base_file else origin
    draft = builder.create_draft(project, ReleasePlan("1", origin.pk, 2, 2))
    review_words(project, maintainer, "haus-wa-gen")
    release = builder.publish_draft(draft, maintainer)
    files = {file.format: bytes(file.data) for file in release.files.all()}
    assert files.keys() == {"dic", "oxt"}
    words, expected = ["hausen", "motorzucker", "hauswagen"], ["hau-sen", "mo-tor-zuk-ker", "haus-wa-gen"]
    for data in files["dic"], extract_dic(files["oxt"]):
        assert hyphenate_with_libhyphen(data, words, tmp_path) == expected
    assert release.pattern_set.get_hyphenator().hyphenate("hausen motorzucker") == "hau-sen mo-tor-zucker"


@pytest.mark.slow
def test_a_manual_edit_goes_into_the_second_level(project, maintainer):
    base_file.set_base_file(base_set := import_dic(project, GERMAN))
    make_list(project, "hauswagen", file="words.wls")
    file = base_file.load_current_file(base_set)
    tried_words = edit_preview.compute_edit_preview(
        base_set, file, base_file.parse_manual_edit(file, ".wa1g", "")
    )
    assert ("haus-wagen", "haus-wa-gen") in tried_words.examples
    for typed, reason in ("hau-sen", "Decide the word"), ("c3k", "changes the spelling"):
        with pytest.raises(InputError, match=reason):
            base_file.parse_manual_edit(file, typed, "")


def test_the_pages_show_joints_and_changes(project, maintainer, client):
    stored = import_dic(project, GERMAN)
    explanation_page = client.get(build_url("why", project), {"w": "motorzucker", "set": stored.pk}).text
    assert "<code>motor1</code> makes a joint" in explanation_page
    assert "motorzuk-ker" in explanation_page
    assert 'value="mo-tor-zucker"' in explanation_page
    playground_page = client.post(
        build_url("playground", project), {"text": "Zucker", "first": stored.pk}
    ).text
    assert "Zuk-ker" in playground_page
    assert "schif1fahrt/ff=f,5,2" in client.get(stored.get_absolute_url()).text
