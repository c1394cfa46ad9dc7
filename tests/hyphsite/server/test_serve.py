import json
import os
import re
import signal
import socket
import stat
import subprocess
from urllib.error import HTTPError

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.installations import fetch_url, wait_until


def list_group_processes(process):
    table = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True).stdout
    return [
        row for row in map(str.split, table.splitlines()) if row[0] == str(process.pid) and "Z" not in row[1]
    ]


@pytest.mark.smoke
def test_a_first_start_is_safe_and_complete(new_site):
    site = new_site()
    server = site.serve()
    assert json.load(fetch_url(f"{server.url}/health/")) == {"ok": True, "problems": []}

    home = fetch_url(server.url)
    assert "/sign-in/" in home.url
    assert "default-src 'self'" in home.headers["Content-Security-Policy"]
    assert "unsafe" not in home.headers["Content-Security-Policy"]
    for path in re.findall(r'"(/static/[^"]+)"', home.read().decode()):
        assert fetch_url(server.url + path).status == 200

    link = re.search(r"http\S+/welcome/\S+", server.log.read_text())[0]
    assert b"Create the first maintainer" in fetch_url(link).read()
    with pytest.raises(HTTPError, match="400"):
        fetch_url(link, Host="elsewhere.example")
    for path in (
        site.data_directory,
        site.data_directory / "secret-key",
        *site.data_directory.glob("*.sqlite3*"),
    ):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path

    server.terminate()
    assert server.wait() == 0
    assert not list_group_processes(server)


@pytest.mark.database_independent
def test_no_child_process_survives_a_killed_server(migrated_site):
    server = migrated_site().serve()
    fetch_url(f"{server.url}/health/")
    assert len(list_group_processes(server)) > 4
    os.kill(server.pid, signal.SIGKILL)
    wait_until(lambda: not list_group_processes(server), 30)


@pytest.mark.database_independent
def test_a_port_in_use_gives_a_one_line_error(migrated_site):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        completed = migrated_site().run("serve", f"--bind=127.0.0.1:{listener.getsockname()[1]}", check=False)
    assert completed.returncode == 1
    assert "is in use" in completed.stderr
    assert completed.stderr.count("\n") == 1


def test_a_server_on_another_port_serves_reset_links_and_chunked_requests(migrated_site):
    site = migrated_site()
    token = site.run_python(
        "from hyphsite.accounts.models import User, create_token; from tests.factories import make_project;"
        "make_project(); print(create_token(User.objects.create_superuser('owner'), 'script'))"
    )
    server = site.serve("--workers=0", "--web=1")
    link = site.run("reset_link", "owner").stdout.strip()
    assert link.startswith(f"{server.url}/reset/")
    assert b"Choose a password for owner" in fetch_url(link).read()

    # urllib sends an iterator in chunks.
    body = iter([encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("words.wlh", b"ko-lo")})])
    headers = {"Authorization": f"Bearer {token}", "Content-Type": MULTIPART_CONTENT}
    assert fetch_url(f"{server.url}/api/projects/czech/lists/main/import", body, **headers).status == 202
