"""Runs every Python block of docs/reference/python.md, in order and verbatim."""

import os
import re
import subprocess
import sys

import pytest

from tests.installations import ROOT
from tests.synthetic_words import generate_words

PAGE = (ROOT / "docs/reference/python.md").read_text()
# The blocks before this heading work on files, and those after it on a site.
SITE_SECTION_START = PAGE.index("\n## Working on a site's projects\n")
BLOCK_PATTERN = re.compile(r"^```python\n(.*?)^```$", re.M | re.S)
SETUP_SCRIPT = """
from tests.factories import Role, make_member, review_words
project = Project.objects.get()
review_words(project, make_member(project, Role.MAINTAINER, "maintainer"), "kol-o")"""


def build_script(start, end):
    """Return the blocks of `PAGE[start:end]` as one script, whose line numbers are those of the page."""
    blocks = list(BLOCK_PATTERN.finditer(PAGE, start, end))
    assert len(blocks) == PAGE.count("```py", start, end) > 0
    script = ""
    for block in blocks:
        script += "\n" * (PAGE.count("\n", 0, block.start(1)) - script.count("\n")) + block[1]
    return script


def run_script(script, directory, environment):
    """Run `script` in a new process in `directory`, assert that it succeeds, and return its output."""
    command = [sys.executable, "-c", script]
    completed = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr
    return completed.stdout


def write_words(directory):
    path = directory / "words.wlh"
    path.write_text("".join(f"{word}\n" for word in [*generate_words(500), "ko-lo", "hor-ský"]))
    return path


@pytest.mark.slow
def test_the_file_examples_run_without_django(tmp_path):
    write_words(tmp_path)
    script = build_script(0, SITE_SECTION_START) + 'import sys; assert "django" not in sys.modules'
    run_script(script, tmp_path, {**os.environ, "PYTHONPATH": str(ROOT)})
    assert (tmp_path / "hyph_hu.dic").exists()


def test_the_site_examples_run_on_a_project(migrated_site, tmp_path):
    site = migrated_site()
    site.run("import_list", "czech/trusted", write_words(tmp_path), "--language=cs")
    site.run("retrain", "czech", "--profile=correctopt")
    site.run_python(SETUP_SCRIPT)
    output = run_script(build_script(SITE_SECTION_START, len(PAGE)), tmp_path, site.environment)
    assert "'hor-ský'" in output
    assert "ko-lo" in site.run("export_list", "czech/trusted").stdout.split()  # The decision was undone.
