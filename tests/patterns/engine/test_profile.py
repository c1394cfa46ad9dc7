import pytest

from hyphsite.errors import InputError
from patterns.engine.recipe import PROFILES, build_profile
from patterns.engine.score import Score
from tests.external_resources import import_reference_tool, require_shared_file


def test_the_built_in_profiles_are_the_published_ones():
    read = import_reference_tool("patgen_oracle").read_profile
    assert {path.stem: tuple(read(path)) for path in require_shared_file("profiles").glob("*.in")} == PROFILES


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "1 to 9 levels"),
        ([[1, 3, 1, 1, 1]] * 10, "1 to 9 levels"),
        ([[1, 3, 1, 1]], "five numbers"),
        ([[1, 3, 1, 1, 1], [4, 3, 1, 1, 1]], "Level 2: pattern lengths"),
        ([[1, 16, 1, 1, 1]], "pattern lengths"),
        ([[1, 3, 1, 1, 0]], "threshold"),
    ],
)
def test_what_patgen_would_not_take_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        build_profile(rows)


def test_the_f_score_weights_precision_over_recall():
    assert Score(90, 10, 0).f_score == pytest.approx(50 * 90 / (50 * 90 + 49 * 10))
    assert Score(90, 0, 10).f_score == pytest.approx(50 * 90 / (50 * 90 + 10))
    assert Score().f_score == 0
