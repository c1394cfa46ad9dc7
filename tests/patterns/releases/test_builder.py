import io
import zipfile

import msgspec
import pytest
from django.core.management import call_command

from hyphsite.errors import InputError
from patterns.formats.writer import FORMATS
from patterns.loop.rounds import run_round
from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from tests.factories import add_words, make_list, review_words
from tests.patterns.formats.programs import run_libhyphen
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from wordlists.core.text.spelling import insert_breaks, strip_breaks
from wordlists.store import analyses


def make_plan(origin, name="1.0", left=2, right=2, **options):
    return ReleasePlan(name, origin.pk, left, right, **options)


def make_release(origin, *args, **options):
    return publish_draft(create_draft(origin.project, make_plan(origin, *args, **options)), None)


def hyphenate_with_release(release, texts, directory):
    path = directory / "hyph.dic"
    path.write_bytes(release.files.get(format="dic").data)
    words = [strip_breaks(text) for text in texts]
    return list(map(insert_breaks, words, run_libhyphen(path, words)))


@pytest.mark.slow
def test_words_reviewed_after_the_draft_are_also_reproduced(project, maintainer, tmp_path):
    make_list(project, "ba-na-na ca-nal ca-non tu-nes")
    review_words(project, maintainer, "ban-ana", "ca-non")
    draft = create_draft(project, make_plan(make_pattern_set(project, "1n")))
    assert analyses.load_rows(draft, "wrong") == [["ban-ana", "ba-na-na"]]
    review_words(project, maintainer, "tunes")
    release = publish_draft(draft, maintainer)
    expected = ["ban-ana", "ca-nal", "ca-non", "tunes"]
    assert hyphenate_with_release(release, expected, tmp_path) == expected
    assert release.pattern_set.exceptions.split() == ["ban-ana", "tunes"]
    assert [file.format for file in release.files.all()] == list(FORMATS)


@pytest.mark.slow
def test_a_decision_that_was_changed_leaves_no_exception_behind(project, maintainer):
    make_list(project, generate_word_text(300, error_rate=0))
    review_words(project, maintainer, "bababababa")
    origin = run_round(project, profile=("coarse", ((1, 1, 1, 1, 5),))).pattern_set
    assert origin.exceptions == "bababababa"
    review_words(project, maintainer, "ba-ba-ba-ba-ba")
    assert make_release(origin).pattern_set.exceptions == ""


@pytest.mark.slow
def test_a_compound_cannot_override_a_reviewed_word(project, maintainer):
    make_list(project, "ca-nal")
    review_words(project, maintainer, "ba-na-na", "ko-lo--ban-ana")
    draft = create_draft(project, make_plan(make_pattern_set(project, "1n")))
    assert analyses.load_rows(draft, "lost") == [["ko-lo--ban-ana", "ko-lo--ba-na-na"]]
    release = publish_draft(draft, None)
    assert release.pattern_set.get_hyphenator().hyphenate("banana") == "ba-na-na"
    assert release.facts["lost"] == 1


@pytest.mark.slow
@pytest.mark.database_independent
def test_lossless_reproduces_every_sourced_word(project, tmp_path):
    words = generate_word_text(1500, error_rate=0.1).split()
    make_list(project, " ".join(words[:1400]))
    make_list(project, " ".join(words[1400:]), name="held", use="validation", citation="Held words")
    origin = run_round(project, profile=("coarse", ((1, 2, 1, 1, 5),))).pattern_set
    assert hyphenate_with_release(make_release(origin, "plain"), words, tmp_path) != words
    release = make_release(origin, lossless=True)
    assert hyphenate_with_release(release, words, tmp_path) == words
    packed = release.pattern_set.patterns.split() + release.pattern_set.exceptions.split()
    assert release.facts["compression"] == pytest.approx(
        len(" ".join([*words, ""])) / len(" ".join([*packed, ""]))
    )
    tex = bytes(release.files.get(format="tex").data).decode()
    assert "validation words were then added" in tex
    assert "Held words" in tex


@pytest.mark.slow
def test_validation_words_train_only_on_request_and_then_it_says_so(project):
    make_list(project, generate_word_text(200))
    make_list(project, "qa-qa-qa qo-qo-qo", name="held", use="validation", citation="Held words")
    round_ = run_round(project)
    plain_release, extended_release = (
        make_release(round_.pattern_set),
        make_release(round_.pattern_set, "1.1", with_validation=True),
    )
    assert plain_release.pattern_set.patterns == round_.pattern_set.patterns
    assert extended_release.pattern_set.get_hyphenator().hyphenate("qaqaqa") == "qa-qa-qa"
    assert plain_release.pattern_set.get_hyphenator().hyphenate("qaqaqa") != "qa-qa-qa"
    for release, is_disclosed in (plain_release, False), (extended_release, True):
        tex = bytes(release.files.get(format="tex").data).decode()
        assert ("validation words were then added" in tex, "Held words" in tex) == (
            is_disclosed,
            is_disclosed,
        )
        assert release.facts["training"]["held_out"] == msgspec.to_builtins(round_.held_out)


@pytest.mark.slow
def test_typesetting_minimums_are_independent_of_generation_minimums(project, tmp_path):
    release = make_release(make_pattern_set(project, "1n"), right=3)
    assert hyphenate_with_release(release, ["banana"], tmp_path) == ["ba-nana"]
    assert release.facts["generation"] == [2, 2]


@pytest.mark.slow
def test_the_draft_lists_regressions_since_the_last_release(project):
    make_list(project, "ba-na-na ca-nal")
    make_release(make_pattern_set(project, "1n"))
    draft = create_draft(project, make_plan(make_pattern_set(project, "1n .ba2n"), "2.0"))
    assert [row[0] for row in analyses.load_rows(draft, "broken")] == ["ba-na-na"]
    assert draft.result["last"] == "1.0"


@pytest.mark.slow
def test_invalid_plans_are_rejected(project):
    origin = make_pattern_set(project, "1n")
    release = make_release(origin, "V 1.10")
    make_release(origin, "v 11.0")
    for plan, message in [
        (make_plan(origin, "v 1.10"), "never changes"),
        (make_plan(origin, ".."), "needs a letter"),
        (make_plan(origin, left=1), "can only be larger"),
        (make_plan(origin, with_validation=True), "nothing to add"),
        (make_plan(origin, lossless=True), "no sourced or reviewed words"),
        (make_plan(release.pattern_set), "from a round"),
    ]:
        with pytest.raises(InputError, match=message):
            create_draft(project, plan)


@pytest.mark.slow
def test_a_format_that_would_overflow_is_detected_and_omitted(client, project, maintainer):
    draft = create_draft(project, make_plan(make_pattern_set(project, "1n " + "ž" * 55 + "1a")))
    page = client.get(build_url("release_draft", project, draft.pk)).text
    assert "Not available as .oxt, .dic:</strong> libhyphen cannot" in page
    assert "Make the release" not in page
    release = publish_draft(draft, None)
    assert [file.format for file in release.files.all()] == ["tex", "zip", "xml", "pat"]
    assert "Not available as .oxt, .dic" in client.get(release.get_absolute_url()).text


@pytest.mark.slow
def test_a_late_decision_that_overflows_stops_the_release(project, maintainer):
    make_list(project, "ba-nal")
    draft = create_draft(project, make_plan(make_pattern_set(project, "1n")))
    review_words(project, maintainer, "ž" * 55 + "-ba")
    with pytest.raises(InputError, match="libhyphen cannot"):
        publish_draft(draft, None)
    assert not project.releases.exists()


@pytest.mark.slow
def test_a_source_that_nobody_was_shown_stops_a_lossless_release(project):
    word_list = make_list(project, "ba-nal")
    draft = create_draft(project, make_plan(make_pattern_set(project, "1n"), lossless=True))
    add_words(word_list, "ko-lo", "other.wlh", licence="CC BY-NC")
    with pytest.raises(InputError, match="sources have changed"):
        publish_draft(draft, None)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_command_writes_a_releases_own_bytes(project, tmp_path):
    word_list = make_list(project, generate_word_text(50), citation="First")
    release = make_release(run_round(project).pattern_set)
    add_words(word_list, "no-vum", "later.wlh", citation="Later")
    run_round(project)
    call_command("export_patterns", project.slug, "--release", "1.0", "-o", str(tmp_path / "a.zip"))
    call_command("export_patterns", project.slug, "-o", str(tmp_path / "b.zip"))
    assert (tmp_path / "a.zip").read_bytes() == bytes(release.files.get(format="zip").data)
    credits = [
        zipfile.ZipFile(io.BytesIO((tmp_path / n).read_bytes())).read("hyph-cs.lic.txt")
        for n in ("a.zip", "b.zip")
    ]
    assert [b"Later" in text for text in credits] == [False, True]


@pytest.mark.slow
def test_the_stored_metadata_keeps_the_keys_of_release_0_2_0(project):
    make_list(project, generate_word_text(50))
    stored_metadata = make_release(run_round(project).pattern_set).facts
    assert {"generation", "applied_with", "held", "lost", "left_out"} <= stored_metadata.keys()
    assert "state" in stored_metadata["training"]
