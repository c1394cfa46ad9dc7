import subprocess
import sys
from pathlib import Path

import pytest

import patterns

WORDS = ["Ba-na-na", "ba-nal", "ta-ble", "ca-ble"]


def test_train_hyphenate_and_score():
    training = patterns.train(WORDS)
    hyphenator = patterns.Hyphenator(training.patterns)
    assert patterns.hyphenate(hyphenator, ["BANANA", "", "table"]) == ["BA-NA-NA", "", "ta-ble"]
    assert hyphenator.score(patterns.read_list(WORDS)) == training.score
    assert len(patterns.cross_validate(WORDS, [(1, 3, 1, 1, 1)], folds=2)) == 2


def test_files(tmp_path):
    (tmp_path / "a.wlh").write_text("dé-but\n", encoding="latin-1")
    (tmp_path / "a.tex").write_text("\\patterns{é1b} \\hyphenation{ta-ble}", encoding="utf-8")
    hyphenator = patterns.load(tmp_path / "a.tex")
    assert hyphenator.score(patterns.read_list(tmp_path / "a.wlh", encoding="windows-1252")).good == 1
    assert patterns.hyphenate(hyphenator, ["de\u0301but", "table"]) == ["dé-but", "ta-ble"]


def test_bad_input_is_named():
    with pytest.warns(UserWarning, match="line 2: 'a!b'"):
        assert patterns.read_list(["ab-cd", "a!b"]).line_count == 1
    with pytest.warns(UserWarning, match="a!b"):
        assert patterns.hyphenate(patterns.Hyphenator(["1n"]), ["a!b", "banal"]) == ["a!b", "ba-nal"]
    with pytest.raises(patterns.InputError, match="correctopt"):
        patterns.train(WORDS, "corectopt")


@pytest.mark.slow
def test_the_package_loads_numba_on_first_use_and_never_django():
    script = (
        "import sys, patterns; assert 'numpy' not in sys.modules; "
        "patterns.train(['ab-cd']); assert 'django' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs/reference/python.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0], {})


def test_load_warns_of_dropped_patterns(tmp_path):
    (tmp_path / "a.tex").write_text("\\patterns{1ba 1na 2n/}")
    with pytest.warns(UserWarning, match="a.tex: .*not used: 1"):
        hyphenator = patterns.load(tmp_path / "a.tex")
    assert patterns.hyphenate(hyphenator, ["banana", "3-banana"]) == ["ba-na-na", "3--ba-na-na"]
