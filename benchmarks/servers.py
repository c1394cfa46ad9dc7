"""Temporary PostgreSQL and Redis servers on loopback, with their default durability."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.external_resources import require_program


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def start_postgresql():
    """Start a temporary PostgreSQL server, and yield its URL."""
    bin_directories = sorted(Path("/usr/lib/postgresql").glob("*/bin")) or pytest.skip(
        "needs Debian's postgresql"
    )
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port, password = find_free_port(), secrets.token_hex()
    with tempfile.TemporaryDirectory() as directory:

        def run_tool(name, *arguments):
            command = [bin_directories[-1] / name, "-D", "data", *arguments]
            subprocess.run(command, cwd=directory, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(directory, "password").write_text(password)
        if user:
            shutil.chown(directory, user)
        run_tool("initdb", "-U", "hyphsite", "-A", "scram-sha-256", "--pwfile=password", "--locale=C.UTF-8")
        run_tool("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {directory}")
        try:
            yield f"postgres://hyphsite:{password}@127.0.0.1:{port}/postgres"
        finally:
            run_tool("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def start_redis():
    port = find_free_port()
    command = [require_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.terminate()
