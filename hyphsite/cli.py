"""The `hyphsite` command, which is also `python manage.py`."""

import ctypes
import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec

from hyphsite.management import DATABASE_COMMANDS, FILE_COMMANDS

# Django's own commands that need the data directory to exist.
DJANGO_DATABASE_COMMANDS = ("dbshell", "makemigrations", "shell", "showmigrations")
LONG_RUNNING_COMMANDS = {"serve", "worker", "runserver"}
M_ARENA_MAX = -8


def configure_process(*, is_long_running: bool) -> None:
    """Configure garbage collection and the allocators.

    Call it before numpy and Arrow are imported.
    """
    # Work on a large list creates millions of short-lived objects but few cycles, so collect less often. Most
    # commands then exit before the first collection, which saves 13% of a short `train`. A long-running one
    # needs short pauses instead.
    gc.set_threshold(50_000 if is_long_running else 500_000)
    # numpy would start threads for linear algebra, which the engine does not use: 6% of a short `train`.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # With the system allocator, Arrow and numpy can reuse each other's freed memory: 17% of an import's peak.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # glibc would let each thread keep up to 64 MB of freed memory for itself: 17% of a round's peak.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, 1)


def main() -> None:
    """Run the command in `sys.argv`, or print the usage or the version."""
    configure_process(is_long_running=not LONG_RUNNING_COMMANDS.isdisjoint(sys.argv[1:2]))
    os.environ["DJANGO_SETTINGS_MODULE"] = "hyphsite.settings"
    match sys.argv[1:]:
        case [] | ["-h" | "--help" | "help"]:
            print(format_usage())
        case ["--version"]:
            from importlib.metadata import version

            print(version("hyphsite"))
        case [name, *_]:
            run_command(name)


def run_command(name: str) -> None:
    """Run the command `name`. One in FILE_COMMANDS runs without loading Django's apps."""
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        if name in FILE_COMMANDS:
            import_module(f"hyphsite.management.commands.{name}").Command().run_from_argv(sys.argv)
            return
        if not find_spec("fcntl"):
            sys.exit("On Windows, only the commands on files can run. Use WSL for the site and its database.")
        if settings.DATABASE_URL.startswith("postgres") and not find_spec("psycopg"):
            sys.exit("PostgreSQL needs the `cluster` extra: pip install '.[cluster]'")
        if name in DJANGO_DATABASE_COMMANDS:
            import_module("hyphsite.server.database").create_data_directory()
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))


def format_usage() -> str:
    """Return the text of `hyphsite --help`, with a line for each command."""
    groups = {"On files alone:": FILE_COMMANDS, "On the database in HYPHSITE_DATA:": DATABASE_COMMANDS}
    lines = ["usage: hyphsite COMMAND [options]"]
    for heading, commands in groups.items():
        first_sentences = {name: text.split(". ")[0].removesuffix(".") for name, text in commands.items()}
        lines += ["", heading, *(f"  {name:<17}{text}" for name, text in first_sentences.items())]
    return "\n".join([*lines, "", "`hyphsite COMMAND --help` lists a command's options."])
