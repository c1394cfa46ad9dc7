from argparse import ArgumentParser
from functools import partial
from socket import socket
from typing import Any

from django.conf import settings

from hyphsite.accounts.links import create_first_maintainer_link
from hyphsite.jobs.worker import build_worker_targets
from hyphsite.management.commands import worker
from hyphsite.server.database import share_secret_key
from hyphsite.server.processes import Target
from hyphsite.server.site_url import DEFAULT_BIND_ADDRESS, save_server_url
from hyphsite.server.startup import supervise_with_startup
from hyphsite.server.web import WebServer, get_host_and_port, open_listener


class Command(worker.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--bind", default=DEFAULT_BIND_ADDRESS, metavar="HOST:PORT", help="default: %(default)s"
        )
        parser.add_argument("--example", action="store_true", help="build the two example projects")
        parser.add_argument("--web", type=int, default=2, metavar="N", help="web processes (default: 2)")
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        with open_listener(options["bind"]) as listener:
            host, port = get_host_and_port(listener)
            settings.ALLOWED_HOSTS += [host]
            # Created here, so that a setting that gunicorn rejects ends the command instead of every child.
            web_server = WebServer(listener, max(1, options["web"]))
            share_secret_key()
            self.prepare_queue()
            url = settings.SITE_URL or f"http://{host}:{port}"
            save_server_url(url)
            self.write_startup_message(url)
            if listener.getsockname()[0] in ("0.0.0.0", "::") and not settings.SITE_URL:
                self.stderr.write("Set HYPHSITE_URL to the URL that other machines will use.")
            worker_targets = build_worker_targets(options["workers"]) if options["workers"] else {}
            supervise_with_startup(
                {"the web server": web_server.run}
                | {
                    name: partial(run_without_listener, listener, target)
                    for name, target in worker_targets.items()
                },
                builds_examples=options["example"],
            )

    def write_startup_message(self, url: str) -> None:
        """Write the site's `url` and, if it has no maintainer, the link that creates one."""
        path = create_first_maintainer_link()
        self.stderr.write(f"Data is kept in {settings.DATA_DIR}. Ctrl-C stops the server.")
        self.stdout.write(f"Hyphsite is at {url}/")
        if path:
            self.stdout.write(f"Create the first maintainer with this one-time link:\n\n    {url}{path}\n\n")
        self.stdout.flush()


def run_without_listener(listener: socket, target: Target) -> None:
    """Close the web server's `listener` in this child process, and run `target`."""
    listener.close()  # inherited from the parent, and only for the web server
    target()
