"""The web server."""

import errno
import socket
import time
from importlib import import_module
from typing import Any

from django.conf import settings
from gunicorn.app.base import BaseApplication

from hyphsite.errors import InputError


class WebServer(BaseApplication):  # type: ignore[misc]
    """gunicorn, serving the site on the open socket `listener`."""

    def __init__(self, listener: socket.socket, process_count: int) -> None:
        self.options = {
            "bind": f"fd://{listener.fileno()}",
            "workers": process_count,
            # Threads, so that a slow upload or an idle connection blocks no other request.
            "worker_class": "gthread",
            "threads": 8,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 3,
            "limit_request_line": 8190,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # Import the views now rather than in the first request.
        import_module(settings.ROOT_URLCONF)
        return import_module("hyphsite.wsgi").application


def open_listener(bind_address: str) -> socket.socket:
    """Return a socket that listens on `bind_address`: HOST:PORT, or a bare PORT on loopback.

    Raise InputError if it is invalid, cannot be bound, or is still in use after 5 seconds.
    """
    host, _, port = bind_address.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise InputError(f"“{bind_address}” is not an address such as 127.0.0.1:8000.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # A server that was just killed takes a moment to release the port.
    deadline = time.monotonic() + 5
    while True:
        try:
            return socket.create_server((host.strip("[]") or "127.0.0.1", int(port)), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"Cannot listen on {bind_address}: {error.strerror}.") from error
            if time.monotonic() > deadline:
                raise InputError(f"{bind_address} is in use. Choose another port with --bind.") from error
        time.sleep(0.2)


def get_host_and_port(listener: socket.socket) -> tuple[str, int]:
    """Return the host and port at which a browser on this machine reaches `listener`."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return (f"[{host}]" if ":" in host else host), port
