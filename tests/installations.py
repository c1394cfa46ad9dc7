"""Complete Hyphsite installations, driven through real commands, servers and workers."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).parent.parent
POSTGRESQL = os.environ.get("TEST_DATABASE_URL", "")
QUEUE_URL = os.environ.get("TEST_QUEUE_URL", "")
if QUEUE_URL and (worker := os.environ.get("PYTEST_XDIST_WORKER")):
    # Each of pytest's workers has its own numbered database of the Redis server.
    QUEUE_URL += f"/{int(worker.removeprefix('gw')) + 2}"
NO_PROXY_OPENER = build_opener(ProxyHandler({}))


def wait_until(condition, timeout=120):
    """Poll `condition` and return its first truthy value. Fail after `timeout` seconds.

    The interval grows, so that polling a server does not take the CPU from its low-priority workers.
    """
    deadline, interval = time.monotonic() + timeout, 0.02
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting for the condition"
        time.sleep(interval)
        interval = min(1.3 * interval, 0.2)
    return value


def fetch_url(url, body=None, **headers):
    """Open `url` directly, ignoring any proxy in the environment."""
    return NO_PROXY_OPENER.open(Request(url, body, headers), timeout=60)


class Installation:
    """An installation with its own data directory and, if `postgresql` is a server URL, its own database
    there.
    """

    startup_code = ""  # Python code that runs before each command, in its process.

    def __init__(self, directory, postgresql=POSTGRESQL, copy_of=None, **environment):
        self.directory, self.postgresql, self.processes = directory, postgresql, []
        self.data_directory = directory / "data"
        directory.mkdir()
        if copy_of:
            shutil.copytree(copy_of.data_directory, self.data_directory)
        self.environment = {**os.environ, "HYPHSITE_DATA": str(self.data_directory), "PYTHONPATH": str(ROOT)}
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        if postgresql:
            self.database_name = f"hyphsite_test_{secrets.token_hex(6)}"
            template_name = copy_of.database_name if copy_of else "template1"
            self.execute_admin_sql(f"CREATE DATABASE {self.database_name} TEMPLATE {template_name}")
            self.environment["DATABASE_URL"] = (
                urlsplit(postgresql)._replace(path=f"/{self.database_name}").geturl()
            )
            self.environment["HYPHSITE_QUEUE_URL"] = QUEUE_URL
        self.environment.update(environment)

    def get_shared_options(self):
        """Return the options with which another installation shares this one's database and job queue."""
        return {"postgresql": ""} | {
            name: self.environment[name] for name in ("DATABASE_URL", "HYPHSITE_QUEUE_URL")
        }

    def execute_admin_sql(self, statement):
        import psycopg

        with psycopg.connect(self.postgresql, autocommit=True) as connection:
            connection.execute(statement)

    def build_command(self, *arguments):
        if self.startup_code:
            script = f"{self.startup_code}\nfrom hyphsite import cli\ncli.main()"
            return [sys.executable, "-c", script, *map(str, arguments)]
        return [sys.executable, ROOT / "manage.py", *map(str, arguments)]

    def run(self, *arguments, check=True, **options):
        result = subprocess.run(
            self.build_command(*arguments), env=self.environment, capture_output=True, text=True, **options
        )
        assert not (check and result.returncode), result.stderr
        return result

    def run_python(self, code):
        """Run code in `hyphsite shell` and return what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def start(self, *arguments):
        """Start a command in a process group of its own. `process.log` is the file of its output."""
        log = self.directory / f"{len(self.processes)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                self.build_command(*arguments),
                env=self.environment,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        process.log = log
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        """Start a server on a free port, which is then `process.url`."""
        process = self.start("serve", "--bind=127.0.0.1:0", *arguments)

        def find_server_url():
            assert process.poll() is None, process.log.read_text()
            return re.search(r"Hyphsite is at (\S+)/\n", process.log.read_text())

        process.url = wait_until(find_server_url, 600)[1]
        return process

    def kill(self, process):
        """`kill -9` a command and all its children."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.processes[self.processes.index(process)] = None

    def remove(self):
        for process in filter(None, self.processes):
            self.kill(process)
        if self.postgresql:
            self.execute_admin_sql(f"DROP DATABASE {self.database_name} WITH (FORCE)")
