import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from patterns.formats.writer import FORMATS
from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import run_round
from patterns.training import pattern_sets
from patterns.training.pattern_sets import collect_set_credits
from tests.factories import make_list, make_member, make_project
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set
from wordlists.models import Role


def test_a_dic_file_is_read_in_its_own_encoding(client, project, maintainer):
    file = SimpleUploadedFile("hyph_cs.dic", "ISO8859-2\nRIGHTHYPHENMIN 3\n1č\n".encode("iso-8859-2"))
    response = client.post(
        build_url("import_patterns", project), {"file": file, "encoding": "utf-8"}, follow=True
    )
    pattern_set = response.context["pattern_set"]
    assert (pattern_set.name, pattern_set.patterns, pattern_set.left, pattern_set.right) == (
        "hyph_cs.dic",
        "1č",
        2,
        3,
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"a1b\nc{2d\n", "line 2"), (b"% nothing\n", "has no patterns"), (b"\xe8a1", "encoding")],
)
def test_a_bad_file_is_refused_with_its_cause(client, project, maintainer, data, message):
    response = client.post(build_url("import_patterns", project), {"file": SimpleUploadedFile("x.pat", data)})
    assert message in str(response.context["upload_form"].errors)
    assert not project.pattern_sets.exists()


def test_existing_patterns_are_imported_once(client, project, maintainer):
    for _attempt in range(2):
        client.post(build_url("import_patterns", project), {"tag": "cs"})
    pattern_set = project.pattern_sets.get()
    assert pattern_set.get_hyphenator().hyphenate("počítač") == "po-čí-tač"
    assert pattern_set.notice


def test_search_by_letters_pattern_and_level(project):
    pattern_set = make_pattern_set(project, "1n .ba2n a3n1a o1x")
    assert pattern_sets.search_patterns(pattern_set, "AN") == [".ba2n", "a3n1a"]
    assert pattern_sets.search_patterns(pattern_set, "3n") == ["a3n1a"]
    assert pattern_sets.search_patterns(pattern_set, "n", "1") == ["a3n1a", "1n"]


@pytest.mark.slow
@pytest.mark.parametrize("format", [name for name in FORMATS if name != "pat"])
def test_downloads_credit_the_lists_and_the_patterns_that_hyphenated_them(
    client, project, maintainer, format
):
    make_list(project, generate_word_text(50), citation="A dictionary", licence="CC BY 4.0")
    make_list(project, "ba-nal", name="held", use="validation", citation="Never trained on")
    pinned_set = make_pattern_set(project, "1n", licence="GPL")
    pinned_set.notice = "Keep this notice"
    pinned_set.save()
    pin_word_list(make_list(project, "banana", name="bare", file="bare.wls"), pinned_set)
    trained_set = run_round(project).pattern_set
    data = client.get(build_url("download_patterns", project, trained_set.pk, format)).content
    assert [text in data for text in (b"A dictionary", b"Keep this notice", b"Never")] == [True, True, False]
    assert [credit.name for credit in collect_set_credits(trained_set)] == ["words.wlh", "bare.wls", "set"]


def test_a_format_that_cannot_be_written_says_why(client, superuser):
    client.force_login(superuser)
    project = make_project(language="")
    response = client.get(
        build_url("download_patterns", project, make_pattern_set(project, "1n").pk, "oxt"), follow=True
    )
    assert "language" in str(*response.context["messages"])


def test_pattmp(client, project, maintainer, run_jobs):
    make_list(project, "ba-na-na bans ko-lo")
    download = build_url("download_patterns", project, make_pattern_set(project, "1n").pk, "pattmp")
    client.post(client.get(download).url)
    run_jobs()
    assert client.get(download).content == b"ba*na*na\nba.ns\nko-lo\n"


def test_viewers_read_but_change_nothing(client, project):
    pattern_set = make_pattern_set(project, "1n")
    client.force_login(make_member(project, Role.VIEWER))
    for name in "lab", "recipe", "scores", "tune", "compare", "playground", "releases":
        assert client.get(build_url(name, project)).status_code == 200
    assert client.get(build_url("pattern", project, pattern_set.pk), {"p": "1n"}).status_code == 200
    for name in "import_patterns", "recipe", "new_profile", "scores", "tune", "dispute", "new_release":
        assert client.post(build_url(name, project)).status_code == 403


def test_another_projects_set_is_not_found(client, project, maintainer):
    foreign_set = make_pattern_set(make_project("Slovak"), "1n")
    assert client.get(build_url("pattern_set", project, foreign_set.pk)).status_code == 404
    assert client.get(build_url("download_patterns", project, foreign_set.pk, "pat")).status_code == 404
    assert (
        client.get(build_url("explain", project), {"w": "banana", "set": foreign_set.pk}).status_code == 404
    )
    assert (
        "first"
        in client.post(build_url("playground", project), {"text": "a", "first": foreign_set.pk})
        .context["form"]
        .errors
    )
