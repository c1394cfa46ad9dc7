"""Time Hyphsite against the tools that it replaces: `python -m benchmarks [PART...]`.

Each module of `parts` is one part, whose `iter_rows()` yields `Row`s. The exit status is 1 only if a result
differs from its reference. Use an idle machine.
"""

import argparse
import os
import pkgutil
import platform
import sys
from importlib import import_module

import pytest

from benchmarks import parts


def main():
    names = [module.name for module in pkgutil.iter_modules(parts.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(names)} (default: all)")
    selected_names = parser.parse_args().parts or names
    if unknown_names := set(selected_names) - set(names):
        parser.error(f"no such part: {', '.join(sorted(unknown_names))}")
    from patterns.engine.warmup import warm_up

    warm_up()
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, ", end="")
    print(f"load {os.getloadavg()[0]:.1f}\n")
    print("| Part | Case | Measured | Reference |\n| --- | --- | --- | --- |", flush=True)
    exit_status = 0
    for name in selected_names:
        try:
            for row in import_module(f"{parts.__name__}.{name}").iter_rows():
                comparison = {True: "matches", False: "DIFFERS", None: ""}[row.matches_reference]
                print(f"| {name} | {row.title} | {row.measured} | {comparison} |", flush=True)
                if comparison == "DIFFERS":
                    exit_status = 1
        except pytest.skip.Exception as reason:
            print(f"| {name} | | skipped: {reason} | |", flush=True)
    return exit_status


sys.exit(main())
