"""The lists that the benchmark runs on."""

import os
import random
import sys
from functools import cache
from pathlib import Path

import platformdirs

from benchmarks.measurement import run_process
from patterns.engine.recipe import PROFILES
from tests.external_resources import require_patgen, require_program, require_shared_file


def get_big_list_path(extension="wlh"):
    """Return the path of cs-3m, 3.1 million Czech word forms.

    It is built on first use, in HYPHSITE_BENCH_LISTS or the cache directory.
    """
    directory = Path(
        os.environ.get("HYPHSITE_BENCH_LISTS") or platformdirs.user_cache_path("hyphsite") / "lists"
    )
    if not (directory / "cs-3m.wls").exists():
        require_program("aspell")
        require_program("patgen")
        run_process(sys.executable, require_shared_file("tools/big_list.py"), directory)
    return directory / f"cs-3m.{extension}"


def load_big_words(count=None):
    """Return the lines of cs-3m, or a seeded sample of `count` lines in the same order."""
    words = get_big_list_path().read_text(encoding="utf-8").split()
    return [words[i] for i in sorted(random.Random(1).sample(range(len(words)), count))] if count else words


@cache
def run_patgen_on_big_list():
    """Return patgen's result on cs-3m. It takes minutes, so it is cached for all parts of one run."""
    return require_patgen().run(load_big_words(), PROFILES["correctopt"])


def list_real_lists():
    return sorted(path.stem for path in require_shared_file("data").glob("*.wlh"))


def write_list(path, words):
    path.write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
    return path
