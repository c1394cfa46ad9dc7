"""A trained set treats an apostrophe on the site as its exported files do."""

import pytest

from patterns.engine.recipe import PROFILES
from patterns.formats.reader import read_patterns
from patterns.loop.rounds import run_round
from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import export_set
from tests.factories import make_list
from tests.patterns.formats.programs import run_libhyphen
from tests.patterns.formats.tex_live import _typeset_words, find_tex_file

pytestmark = pytest.mark.slow

TRAINING_TEXT = "ba-na-na ca-na-da ma-na sa-na ta-na ba-ta-na"
WORD = "banan's"


def train_pattern_set(project, text):
    make_list(project, text)
    return run_round(project, profile=("correctopt", PROFILES["correctopt"])).pattern_set


@pytest.mark.parametrize(("extra_text", "expected"), [("", (2,)), (" pa-n'a", (2, 4))])
def test_exported_files_give_the_breaks_of_the_site(project, tmp_path, extra_text, expected):
    trained_set = train_pattern_set(project, TRAINING_TEXT + extra_text)
    assert "'" not in trained_set.patterns
    release = publish_draft(create_draft(project, ReleasePlan("1", trained_set.pk, 2, 2)), None)
    for pattern_set in trained_set, release.pattern_set:
        breaks = pattern_set.get_hyphenator().breaks(WORD)
        assert breaks == expected
        for format in "tex", "pat":
            name, data = export_set(pattern_set, format)
            assert read_patterns(data, name).build_hyphenator((2, 2)).breaks(WORD) == breaks
        (tmp_path / "x.dic").write_bytes(export_set(pattern_set, "dic")[1])
        assert run_libhyphen(tmp_path / "x.dic", [WORD]) == [breaks]

    find_tex_file("ec-lmr10.tfm")
    (tmp_path / "x.tex").write_bytes(export_set(trained_set, "tex")[1])
    setup = r"\input ./x.tex \font\f=ec-lmr10 " + r"\lccode39=39 " * bool(extra_text)
    assert _typeset_words("pdftex", [], setup, [WORD], (2, 2), tmp_path) == [expected]
