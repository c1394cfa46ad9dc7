"""A data directory on a small file system that runs out of space."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.error import HTTPError

import pytest

from hyphsite.errors import DISK_FULL_MESSAGE
from tests.external_resources import require_program
from tests.faults.sites import InstrumentedSite
from tests.installations import fetch_url, wait_until
from tests.synthetic_words import generate_words

TOKEN_SCRIPT = (
    "from hyphsite.accounts.models import *; print(create_token(User.objects.create_superuser('owner'), 't'))"
)


class SmallDiskSite(InstrumentedSite):
    """A site on a tmpfs in private namespaces, which need no root and end with their last process."""

    def __init__(self, directory):
        super().__init__(directory, postgresql="")
        self.data_directory.mkdir()
        script = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec cat'
        self.namespace_process = subprocess.Popen(
            [require_program("unshare"), "-rm", "sh", "-c", script, self.data_directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def build_command(self, *arguments):
        enter = [
            f"--target={self.namespace_process.pid}",
            "--user",
            "--mount",
            "--wd",
            "--preserve-credentials",
        ]
        return [require_program("nsenter"), *enter, *super().build_command(*arguments)]


@pytest.fixture
def site(tmp_path):
    site = SmallDiskSite(tmp_path / "site")
    with site.namespace_process:
        if not site.namespace_process.stdout.readline():
            pytest.skip("needs user namespaces, to mount a tmpfs")
        try:
            site.run("migrate")
            yield site
        finally:
            site.remove()


def fill_disk(site, free_bytes):
    filler = Path(f"/proc/{site.namespace_process.pid}/root{site.data_directory}/filler")
    # A job's heartbeats keep using disk space, so the free space cannot be measured first.
    with pytest.raises(OSError, match="No space left"):
        filler.write_bytes(bytes(shutil.disk_usage(filler.parent).total))
    os.truncate(filler, filler.stat().st_size - free_bytes)
    return filler


@pytest.mark.slow
def test_a_command_reports_a_full_disk_and_can_be_run_again(site, tmp_path):
    base_revision, before = site.call_in_site(
        "(revision := create_project('full'))", "take_snapshot('full', revision)"
    )
    file = tmp_path / "many.wlh"
    file.write_text("\n".join(generate_words(20_000, seed=1)))
    # Too little space to open the database; enough to begin; enough for part of the change.
    for free_bytes in 0, 40_000, 300_000:
        filler = fill_disk(site, free_bytes=free_bytes)
        completed = site.run("import_list", "full/main", file, check=False)
        assert completed.returncode and completed.stderr.strip().endswith(DISK_FULL_MESSAGE), completed.stderr
        assert "Traceback" not in completed.stderr
        filler.unlink()
        assert (
            site.call_in_site(f"take_snapshot('full', {base_revision}, wait=False)")[0]["change"]
            == before["change"]
        )
    site.run("import_list", "full/main", file)
    assert len(site.call_in_site(f"take_snapshot('full', {base_revision})")[0]["change"]["change sets"]) == 1


@pytest.mark.slow
def test_a_server_reports_a_full_disk_and_recovers_once_space_is_free(site):
    base_revision, before = site.call_in_site(
        "(revision := create_project('full'))", "take_snapshot('full', revision)"
    )
    token, server = site.run_python(TOKEN_SCRIPT), site.serve("--web=1", "--workers=1")

    def add_word():
        body = {"decisions": [{"word": "lopata", "readings": ["lo-pa-ta"]}], "add": True}
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        with fetch_url(
            f"{server.url}/api/projects/full/decisions", json.dumps(body).encode(), **headers
        ) as response:
            return json.load(response)["saved"]

    # The job is stalled at its first statement, so that the disk fills up while it runs.
    site.configure_injector(0, action="stall")
    site.call_in_site("start_operation('full', 'import')")
    site.wait_for_trigger()
    site.call_in_site("truncate_wal()")
    filler = fill_disk(site, free_bytes=0)
    (site.directory / "triggered").unlink()
    with pytest.raises(HTTPError) as raised:
        add_word()
    assert (raised.value.code, json.load(raised.value)) == (507, {"detail": DISK_FULL_MESSAGE})
    wait_until(lambda: "cannot record that it is failed" in server.log.read_text())

    filler.unlink()
    [snapshot] = site.call_in_site(f"take_snapshot('full', {base_revision})")
    assert snapshot == before | {"job": {"state": "failed", "attempt": 1, "error": DISK_FULL_MESSAGE}}
    assert add_word() == ["lopata"]
