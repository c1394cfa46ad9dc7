"""Run the commands of docs/tutorials/own-file.md verbatim, with a real installation and real git."""

import re
import shlex
import subprocess

from tests.external_resources import require_program
from tests.installations import ROOT

MANUAL_PAGE = (ROOT / "docs/tutorials/own-file.md").read_text()
REVIEW_SCRIPT = """
from tests.factories import make_member, review_words
from wordlists.projects.lists import find_project
project = find_project("czech")
review_words(project, make_member(project), "se-stra", "ru-ka")"""


def test_the_workflow_prints_the_documented_output(new_site, tmp_path):
    require_program("git")
    site = new_site()
    environment = site.environment | {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    (tmp_path / "gitconfig").write_text("[user]\nname = Keeper\nemail = keeper@example.org\n")

    def run_shell(directory, command):
        script = f'hyphsite() {{ {shlex.join(map(str, site.build_command()))} "$@"; }}; {command}'
        result = subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path / directory, env=environment, capture_output=True
        )
        assert not result.returncode, result.stderr
        return result.stdout.decode()

    def run_console_block(block):
        for command, expected_output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            assert run_shell("ours", command) == expected_output, command

    first, morning, evening = re.findall(r"^```console\n(.*?)^```", MANUAL_PAGE, re.M | re.S)
    run_shell(".", "git init --bare team; git clone team theirs")
    (tmp_path / "theirs/words.wlh").write_text(re.search(r"```text\n(.*?)```", MANUAL_PAGE, re.S)[1])
    run_shell("theirs", "git add .; git commit -m Start; git push; git clone ../team ../ours")
    run_console_block(first)
    run_shell("theirs", "sed -i 's/lek-u/le-ku/; /ko-llo/d' words.wlh; git commit -am Correct; git push")
    run_console_block(morning)
    site.run_python(REVIEW_SCRIPT)
    run_console_block(evening)
    assert run_shell("ours", "git status --short") == ""
    assert "mo-le-ku-la\nru-ka\nse-stra " in run_shell("theirs", "git pull --quiet; cat words.wlh")
    assert "nothing changed" in run_shell("ours", "hyphsite import_list czech/team words.wlh --sync")
