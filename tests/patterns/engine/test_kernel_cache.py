"""Each test runs one small kernel of a copy of the engine in new processes, with a cache of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import patterns
from patterns.engine.kernel_cache import select_kernel_sources

COMPILE_NOTICE = "Compiling the engine. This happens once for an install.\n"
# The kernel `_find_positions` is in gaps.py, and has LISTED from corpus.py compiled into it.
SCRIPT = """
import numpy as np
from patterns.engine.gaps import Gaps
print(Gaps(np.array([6], np.uint8), np.empty(0)).find_positions(2))
"""


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(Path(patterns.__file__).parent, tmp_path / "patterns", ignore=lambda *_: ["__pycache__"])
    return tmp_path


def run_kernel(checkout):
    """Run SCRIPT in `checkout`, and return its standard output and standard error."""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(checkout / "cache")}
    command = [sys.executable, "-Bc", SCRIPT]
    result = subprocess.run(
        command, cwd=checkout, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout, result.stderr


def edit_module(checkout, name, old, new):
    path = checkout / "patterns/engine" / name
    source = path.read_text()
    assert old in source
    path.write_text(source.replace(old, new))


@pytest.mark.slow
def test_a_changed_constant_in_another_file_is_compiled_in(checkout):
    assert run_kernel(checkout) == ("[0]\n", COMPILE_NOTICE)
    edit_module(checkout, "corpus.py", "LISTED = 2", "LISTED = 4")
    assert run_kernel(checkout) == ("[]\n", COMPILE_NOTICE)


@pytest.mark.slow
def test_a_changed_comment_or_docstring_is_not_compiled_again(checkout):
    assert run_kernel(checkout) == ("[0]\n", COMPILE_NOTICE)
    edit_module(checkout, "corpus.py", "LISTED = 2", "LISTED = 2  # A comment.")
    edit_module(checkout, "gaps.py", "@kernel\n", "# A comment that shifts the line numbers.\n@kernel\n")
    edit_module(checkout, "gaps.py", '"""Write the positions', '"""A new summary.\n\n    Write the positions')
    assert run_kernel(checkout) == ("[0]\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file_pattern", "expected_stderr"),
    [("source-*", ""), ("*.nbi", COMPILE_NOTICE), ("*.nbc", COMPILE_NOTICE)],
    ids=["record", "index", "code"],
)
def test_a_truncated_cache_file_is_replaced(checkout, file_pattern, expected_stderr):
    run_kernel(checkout)
    [path] = (checkout / "cache").rglob(file_pattern)
    path.write_bytes(path.read_bytes()[:9])
    assert run_kernel(checkout) == ("[0]\n", expected_stderr)
    assert path.stat().st_size > 9
    assert run_kernel(checkout) == ("[0]\n", "")


@pytest.mark.slow
def test_an_unwritable_cache_gives_one_warning(checkout):
    (checkout / "cache").touch()  # A file in place of the directory stops root too, unlike permissions.
    stdout, stderr = run_kernel(checkout)
    assert stdout == "[0]\n"
    assert stderr.count("Set NUMBA_CACHE_DIR to a writable directory.") == 1


def test_only_modules_that_kernels_can_reach_are_in_the_key():
    sources = {
        "engine.caller": b"from engine.loops import run",
        "engine.constants": b"from engine import limits",
        "engine.limits": b"LIMIT = 1",
        "engine.loops": b"from engine.constants import limits\n@kernel\ndef run(): pass",
    }
    assert select_kernel_sources(sources) == list(sources.values())[1:]
