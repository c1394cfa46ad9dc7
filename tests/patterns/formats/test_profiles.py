import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from patterns.engine.recipe import PROFILES
from patterns.formats.profiles import format_in_profile, format_par_profile, read_profile
from tests.external_resources import require_shared_file

TWO_LEVELS = ((1, 3, 1, 5, 1), (2, 6, 1, 3, 2))
PAR_SCRIPT = """#!/bin/bash
hyph_start_finish[1]='5 5'
hyph_start_finish[2]="6 6"  # on top of four levels
# hyph_start_finish[3]='7 7'
pat_start_finish[1]='1 3'; pat_start_finish[2]='2 6'
good_bad_thres[2]='1 3 2'
good_bad_thres[1]='1 5 1'
"""


@pytest.mark.parametrize("name", PROFILES)
def test_published_profiles(name):
    assert (
        read_profile(require_shared_file(f"profiles/{name}.in").read_bytes(), f"{name}.in") == PROFILES[name]
    )


@pytest.mark.parametrize(
    ("write", "name"),
    [(format_in_profile, "x.in"), (format_par_profile, "x.par"), (format_par_profile, "pasted")],
)
def test_round_trip(write, name):
    assert all(read_profile(write(profile).encode(), name) == profile for profile in PROFILES.values())


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1 3 1 5 1\r\n\r\n 2\t6  1 3 2 ",
        "# 2 levels\n1 3 1 5 1 # first\n% second\n2 6 1 3 2",
        "My profile\nshortest;longest;good;bad;threshold\n1;3;1;5;1\n;;;;\n2,6,1,3,2\n",
        PAR_SCRIPT,
    ],
)
def test_common_file_variants_are_parsed(text):
    assert read_profile(text.encode(), "x.in") == TWO_LEVELS


def test_a_par_file_is_never_run(tmp_path):
    script = f'{PAR_SCRIPT}touch {tmp_path}/ran\necho "${{good_bad_thres[$i]}}" | patgen\n'
    assert read_profile(script.encode(), "x.par") == TWO_LEVELS
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.in", "", "no level"),
        ("x.in", "1 3 1 5 1\n\n1 3 1 5", "line 3: .*five numbers"),
        ("x.in", "1 3 1 5 1\n3 1 1 5 1", "line 2: .*shortest first"),
        ("x.in", "1 3 1 1.5 1", "line 1: .*whole number"),
        ("x.in", "1 3 1 5 1\n" * 10, "line 10: .*1 to 9 levels"),
        ("x.in", "1 " * 60_000, "too long"),
        ("x.par", PAR_SCRIPT.replace("'1 3 2'", '"$(id) 3 2"'), "line 6: .*whole number"),
        ("x.par", PAR_SCRIPT.replace("'1 3 2'", "1 3 2"), "line 6: .*not an assignment"),
        ("x.par", PAR_SCRIPT.replace("'1 3 2'", "'1 3'"), "line 6: .*needs 3 numbers"),
        ("x.par", PAR_SCRIPT.replace("good_bad_thres[2]", "other"), r"good_bad_thres\[2\] is missing"),
        ("x.par", PAR_SCRIPT.replace("6 6", "7 7"), "one level"),
        ("x.par", PAR_SCRIPT.replace("6 6", "6 7"), "one level"),
        ("x.par", PAR_SCRIPT.replace("5 5", "4 4").replace("6 6", "5 5"), "odd"),
    ],
)
def test_errors_name_the_file_and_line(name, text, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read_profile(text.encode(), name)


FRAGMENTS = [
    *"0129 '\"[]=#;,\n-٣²",
    "1 3 1 5 1\n",
    "pat_start_finish[1]=",
    "'1 3'",
    *PAR_SCRIPT.splitlines(keepends=True),
]


@pytest.mark.slow
@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.sampled_from(["x.in", "x.par"]))
def test_any_text_is_a_profile_or_is_refused_in_one_line(text, name):
    try:
        profile = read_profile(text.encode(), name)
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert read_profile(format_par_profile(profile).encode(), "x.par") == profile


def test_a_profile_saved_as_utf_16_is_read():
    assert read_profile(format_par_profile(PROFILES["liang"]).encode("utf-16"), "x.par") == PROFILES["liang"]


@pytest.mark.parametrize(
    "text", ["1 2\n2 4\n1 1 1\n2 5\n1 2 1\ny\n", "3 4\n2 4\n1 1 1\n2 5\n1 2 1", "1 2 2 4 1 1 1\n2 5 1 2 1\nN"]
)
def test_the_answers_typed_to_patgen_are_a_profile(text):
    assert read_profile(text.encode(), "answers.txt") == ((2, 4, 1, 1, 1), (2, 5, 1, 2, 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n2 4\n1 1 1\ny", "line 4: .*need 10 numbers.* there are 5"),
        ("2 2\n2 4\n1 1 1\ny", "line 1: .*odd"),
        ("1 1\n4 2\n1 1 1\ny", "line 2: .*shortest first"),
    ],
)
def test_invalid_answers_are_named_by_line(text, message):
    with pytest.raises(InputError, match=message):
        read_profile(text.encode(), "answers.txt")
