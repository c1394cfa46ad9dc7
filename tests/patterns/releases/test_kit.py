"""patgen, run as the kit's README says, must give the same patterns as the engine."""

import io
import re
import subprocess
import zipfile

import pytest
from django.core.management import call_command
from django.urls import reverse

from hyphsite.errors import InputError
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from patterns.loop.rounds import run_round
from patterns.models import PatternSet, Setup
from patterns.releases.kit import PatgenKit
from patterns.training.training_set import load_merged_words
from tests.external_resources import require_program, require_shared_file
from tests.factories import add_words, make_list, make_member, make_project
from wordlists.models import Role, Upload

pytestmark = pytest.mark.django_db


def sample_lines(name, step, start=0):
    return b"\n".join(require_shared_file(f"data/{name}").read_bytes().split(b"\n")[start::step])


def extract_kit(kit):
    with zipfile.ZipFile(io.BytesIO(b"".join(kit.iter_archive()))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def run_patgen(tmp_path):
    def run_kit(files):
        require_program("patgen")
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        command = re.search("patgen ./.*", files["README.txt"])[0]
        completed = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True)
        assert completed.returncode == 0, completed.stdout[-300:] + completed.stderr
        return set((tmp_path / "patterns.pat").read_text().split())

    return run_kit


def get_round_patterns(round_):
    return set(round_.pattern_set.patterns.split())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["uk-wiktionary.wlh", "th-orchid.wlh", "la-liturgical.wlh"])
@pytest.mark.database_independent
def test_real_lists_with_unknown_edges(run_patgen, name):
    project = make_project(language="", left=1, right=1)
    word_list = make_list(project, sample_lines(name, 8))
    add_words(word_list, sample_lines(name, 7), "with-edges.wlh", left=1, right=1)
    files = extract_kit(PatgenKit(project, word_list))
    corpus = load_merged_words([word_list], project.changes.last().pk).corpus
    assert run_patgen(files) == set(train(corpus, PROFILES["correctopt"], 1, 1).patterns)
    assert re.search(r"\D0", files["words.wlh"])


@pytest.mark.slow
def test_a_past_round_with_heavy_weights_conflicts_predictions_and_validation(run_patgen):
    project = make_project()
    Setup.objects.create(project=project, name="sizeopt")
    main_list = make_list(project, sample_lines("cs-ujc.wlh", 40), left=3, right=3)
    add_words(main_list, "do-mi-nus 3ab-cde fg-5hij 0qr-stu", "a.wlh")
    add_words(main_list, "dom-inus Noord--Hol-land", "b.wlh")
    weighted_list = make_list(project, sample_lines("cs-ujc.wlh", 300, 1) + b"\n7ko-0lo-9to-ce", "heavy")
    weighted_list.weight = 23
    weighted_list.save()
    make_list(project, sample_lines("cs-ujc.wlh", 200, 2).replace(b"-", b""), "bare", file="bare.wls")
    make_list(project, sample_lines("cs-ujc.wlh", 400), "held", use="validation")
    round_ = run_round(project)

    add_words(main_list, sample_lines("cs-ujc.wlh", 100, 3), "later.wlh")
    weighted_list.weight = 1
    weighted_list.save()
    assert run_patgen(extract_kit(PatgenKit(project, round_number=round_.number))) == get_round_patterns(
        round_
    )
    assert run_patgen(extract_kit(PatgenKit(project))) != get_round_patterns(round_)


@pytest.mark.slow
def test_base_patterns_with_letters_of_their_own(run_patgen):
    project = make_project()
    base = PatternSet.objects.create(
        project=project, name="old", patterns="a1\n2ß\no2s", size=3, left=2, right=2
    )
    Setup.objects.create(project=project, name="correctopt", base=base)
    make_list(project, sample_lines("cs-ujc.wlh", 100))
    round_ = run_round(project)
    assert run_patgen(extract_kit(PatgenKit(project))) == get_round_patterns(round_)


def test_what_is_written():
    project = make_project()
    word_list = make_list(project, "do-mi-nus Noord--Hol-land 0qr-stu", licence="MIT")
    add_words(word_list, "dom-inus", "other.wlh")
    word_list.weight = 11
    word_list.save()
    files = extract_kit(PatgenKit(project))
    assert files["words.wlh"].split() == [
        "9do0m0i0nus",
        "9noord",
        "9hol-land",
        "2do0m0i0nus",
        "2noord",
        "2hol-land",
    ]
    assert "Licence: MIT" in files["CREDITS.txt"]


def test_long_words_are_named(run_patgen):
    words = ["ba-" * 23 + "na", *("ba-" * 2 + "n" * (size - 4) for size in (49, 64, 100))]
    kit = PatgenKit(make_list(make_project(), " ".join(words)).project)
    files = extract_kit(kit)
    assert files["words.wlh"] == f"1{words[0]}\n"
    assert files["left-out.txt"].splitlines() == [f"{word}\tmore than 48 letters" for word in words[1:]]
    assert words[1] in kit.notes[0]
    assert run_patgen(files)


def test_words_with_the_rarest_of_too_many_letters_are_named(run_patgen):
    words = [f"ab-c{chr(0x4E00 + number)}" for number in range(260)]
    files = extract_kit(PatgenKit(make_list(make_project(), " ".join(words)).project))
    assert len(files["left-out.txt"].splitlines()) == 3 + 260 - 254
    assert run_patgen(files)


def test_bare_words_make_no_kit():
    with pytest.raises(InputError, match="no hyphenated words"):
        PatgenKit(make_list(make_project(), "kolo", file="bare.wls").project)


def test_command_gives_the_same_bytes_each_time(tmp_path):
    project = make_list(make_project(), "ko-lo au-to").project
    call_command("export_kit", "czech/main", "-o", tmp_path / "kit.zip")
    assert (tmp_path / "kit.zip").read_bytes() == b"".join(PatgenKit(project).iter_archive())


def test_page_serves_kits_but_no_other_stored_file(client, run_jobs):
    project = make_list(make_project(), "ko-lo au-to").project
    upload = Upload.create_from_bytes(project, "czech-patgen.zip", b"private")
    client.force_login(make_member(project, Role.LINGUIST))
    job = client.post(reverse("make_kit", args=["czech", "main"]))
    run_jobs()
    page = client.get(job.url, follow=True)
    archive = client.get(page.request["PATH_INFO"] + "download/").content
    assert zipfile.ZipFile(io.BytesIO(archive)).read("words.wlh") == b"1au-to\n1ko-lo\n"
    assert client.get(reverse("download_kit", args=["czech", upload.pk])).status_code == 404
