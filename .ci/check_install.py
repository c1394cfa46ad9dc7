"""Install Hyphsite outside the checkout, and check that it serves, runs a job and trains.

It is installed from a wheel and from a git URL with the locked versions, and with the lowest allowed
versions. The arguments are the URLs of an empty PostgreSQL database and of Redis, which the last installation
also uses.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from hyphsite.directories import resolve_cache_directory

ROOT = Path(__file__).resolve().parent.parent
UV = Path(sys.executable).with_name("uv")
EXTRAS = ["frequencies", "cluster"]
TOKEN_SCRIPT = """
from hyphsite.accounts.models import create_token
print(create_token(User.objects.create_superuser("checker"), "check"))"""
fetch = build_opener(ProxyHandler({})).open


def install_locked(requirement: str, directory: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", directory], check=True)
    install = [directory / "bin/pip", "install", "-q", "--no-compile", "-c", ROOT / "requirements.lock"]
    subprocess.run([*install, requirement], check=True)

    [package] = directory.glob("lib/*/site-packages/hyphsite")
    list_files = ["git", "ls-files", "templates", "static", "docs"]
    tracked = subprocess.check_output(list_files, cwd=ROOT, text=True).split()
    assert not [path for path in tracked if not (package / path).exists()], "files are missing"


def install_lowest(directory: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", directory], check=True)
    python = ["--quiet", "--python", directory / "bin/python"]
    direct_options = ["-r", ROOT / "pyproject.toml", *(f"--extra={extra}" for extra in EXTRAS)]
    subprocess.run(
        [UV, "pip", "install", *python, "--resolution=lowest-direct", *direct_options, ROOT], check=True
    )

    packages = json.loads(subprocess.check_output([UV, "pip", "list", *python, "--format=json"]))
    installed = {canonicalize_name(package["name"]): Version(package["version"]) for package in packages}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    optional = [line for extra in EXTRAS for line in project["optional-dependencies"][extra]]
    for requirement in map(Requirement, project["dependencies"] + optional):
        bounds = [
            Version(specifier.version) for specifier in requirement.specifier if specifier.operator == ">="
        ]
        version = installed[canonicalize_name(requirement.name)]
        assert bounds == [version], f"{requirement}: the lowest version that installs is {version}"


def check_installation(directory: Path, **settings: str) -> None:
    hyphsite = directory / "bin/hyphsite"
    environment = {"PATH": os.defpath, "HOME": str(directory), **settings}
    options: dict[str, Any] = {"cwd": directory, "env": environment, "text": True}
    serve = [hyphsite, "serve", "--bind", "127.0.0.1:0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, **options) as server:
        try:
            link = next(line.strip() for line in server.stdout if "/welcome/" in line)
            site, page = link.partition("/welcome/")[0], fetch(link, timeout=60).read().decode()
            assert "Create the first maintainer" in page
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert "/static/hyphsite.css" in assets
            for path in [*assets, "/health/"]:
                assert fetch(site + path, timeout=60).read()
            assert b"/docs/guides/reviewing/" in fetch(f"{site}/docs/search/?q=desk", timeout=60).read()
            czech_request = Request(f"{site}/sign-in/", headers={"Accept-Language": "cs"})
            assert "Zapomněli jste heslo" in fetch(czech_request, timeout=60).read().decode()

            (directory / "words.wlh").write_text("ko-le-no\nko-lo\nmo-le-ku-la\nse-stra\n")
            subprocess.run([hyphsite, "import_list", "czech/main", "words.wlh"], check=True, **options)
            token = subprocess.check_output([hyphsite, "shell", "-v0", "-c", TOKEN_SCRIPT], **options)
            check_round(f"{site}/api/projects/czech/", token.strip())
        finally:
            server.terminate()
    print(f"ok: {directory.name}", *settings)


def check_round(project_url: str, token: str) -> None:
    def call_api(route: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        return json.load(fetch(Request(project_url + route, data, headers), timeout=60))

    job, deadline = call_api("retrain", {}), time.monotonic() + 900  # It waits for the compiler.
    while job["is_active"] and time.monotonic() < deadline:
        time.sleep(0.5)
        job = call_api(f"jobs/{job['id']}")
    assert job["state"] == "done", job
    assert call_api("patterns/latest/hyphenate", {"words": ["molekula"]})[0]["text"] == "mo-le-ku-la"


def check_locked(requirement: str, directory: Path) -> None:
    """Check `requirement` in `directory`, with the checkout's kernels: numba's version is the same."""
    install_locked(requirement, directory)
    check_installation(directory, NUMBA_CACHE_DIR=str(resolve_cache_directory()))


def check_lowest(directory: Path, postgresql_url: str, redis_url: str) -> None:
    install_lowest(directory)
    check_installation(directory)
    check_installation(directory, DATABASE_URL=postgresql_url, HYPHSITE_QUEUE_URL=redis_url)


# In parallel, because the lowest versions compile the engine into an empty cache, on one core.
with tempfile.TemporaryDirectory() as directory_name, ThreadPoolExecutor() as pool:
    scratch_directory = Path(directory_name)
    futures = [pool.submit(check_lowest, scratch_directory / "lowest", *sys.argv[1:])]
    subprocess.run(
        [sys.executable, "-m", "build", "--quiet", "--outdir", scratch_directory, ROOT], check=True
    )
    futures += [
        pool.submit(check_locked, str(*scratch_directory.glob("*.whl")), scratch_directory / "from-wheel"),
        pool.submit(check_locked, f"git+{ROOT.as_uri()}", scratch_directory / "from-git"),
    ]
    for future in futures:
        future.result()
